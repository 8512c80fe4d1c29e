"""From the bytes of a study file, or from a mapping, to `StudySettings`. Data files are decoded in the same way."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from rocreport.errors import Fault, InputError, KeyPath, refuse
from rocreport.study import limits
from rocreport.study.checks import study_faults
from rocreport.study.messages import faults_of
from rocreport.study.model import StudySettings
from rocreport.study.syntax import read_yaml

_SettingsT = TypeVar("_SettingsT", bound=BaseModel)
_START_ONE = "A study file has the keys dataset, state and tests. `rocreport init DATA` drafts one."
# No Western language has such words, and Cyrillic or Chinese text that is read as Windows-1252 has little else.
# The last is one Chinese character in GBK, as a label for male or female is.
_GARBLED = re.compile(r"[¡-ÿ]{4}|(?<![A-Za-z])[À-ÿ]{3}(?![A-Za-z])|(?<![A-Za-z¡-ÿ])[°-÷][¡-þ](?![A-Za-z¡-ÿ])")
_NAMES = {"utf-8": "UTF-8", "utf-16le": "UTF-16", "utf-16be": "UTF-16", "windows-1252": "Windows-1252"}


@dataclass(frozen=True)
class StudyFile:
    study: StudySettings
    content: bytes
    name: str
    lines: Mapping[KeyPath, int]

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Gives this file's name and line to each fault that has only a `key`."""
        try:
            yield
        except InputError as error:
            raise InputError(*(_located(fault, self.name, self.lines) for fault in error.faults)) from None


def parse_study(content: bytes, name: str) -> StudyFile:
    text, encoding = study_text(content, name)
    document, lines, faults = read_yaml(text, name)
    refuse(garbled(text, encoding, name, printed=repr(document)))
    if not isinstance(document, dict):
        what = "The file is empty." if document is None else "This is not a study file."
        raise InputError(*faults, Fault(f"{what} {_START_ONE}", name))
    try:
        study = _study(document)
    except InputError as error:
        faults += [_located(fault, name, lines) for fault in sorted(error.faults, key=lambda f: _line(f.key, lines))]
    refuse(faults)
    return StudyFile(study, content, name, lines)


def study_from_mapping(mapping: Mapping[str, Any]) -> StudySettings:
    """Takes the keys of a study file, with Python's numbers, booleans and paths where it has text."""
    return _study(_as_typed(mapping))


def _study(document: Any) -> StudySettings:
    study = validated(StudySettings, document)
    refuse(dict.fromkeys(study_faults(study)))
    return study


def decode(content: bytes) -> tuple[str, str] | None:
    """The text and the name of its encoding, or None where it is not text in one of the usual encodings."""
    from bs4.dammit import UnicodeDammit

    if not content:  # the library would log a warning
        return "", "UTF-8"
    # Latin-1 decodes any bytes, so the library never goes on to guess.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
    text, name = decoded.unicode_markup, _NAMES.get(decoded.original_encoding or "utf-8")
    return (text, name) if name and text is not None else None


def garbled(text: str, encoding: str, name: str, printed: str | None = None) -> Iterator[Fault]:
    """Where a file is plainly in some other code page. Only what is `printed` counts, and so no comment."""
    if encoding == "Windows-1252" and (found := _GARBLED.search(printed or text)):
        line = text.count("\n", 0, max(text.find(found[0]), 0)) + 1
        message = f"The file is not in UTF-8, and would print as “{found[0]}”. It may be in GBK or Windows-1251."
        yield Fault(f"{message} Save it as UTF-8.", f"{name}, line {line}")


def study_text(content: bytes, name: str) -> tuple[str, str]:
    if len(content) > limits.STUDY_BYTES:
        raise InputError(Fault(f"The file is over the limit of {limits.STUDY_BYTES:,} bytes. {_START_ONE}", name))
    decoded = decode(content)
    if decoded is None and b"\0" not in content:
        raise InputError(Fault("The file is not in UTF-8. It may be in GBK or Shift JIS. Save it as UTF-8.", name))
    if decoded is None or "\0" in decoded[0] or decoded[0].startswith("{\\rtf"):
        raise InputError(Fault(f"The file is not plain text. Save it as plain text in UTF-8. {_START_ONE}", name))
    return decoded


def validated(model: type[_SettingsT], document: Any) -> _SettingsT:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        raise InputError(*dict.fromkeys(faults_of(error, model))) from None


def _as_typed(value: Any, depth: int = 0) -> Any:
    if depth > limits.STUDY_DEPTH:
        raise InputError(Fault(f"The entries are nested deeper than the limit of {limits.STUDY_DEPTH}."))
    if value is None or isinstance(value, str | BaseModel):
        return value
    if isinstance(value, Mapping):
        return {str(key): _as_typed(entry, depth + 1) for key, entry in value.items()}
    if isinstance(value, set | frozenset):
        raise InputError(Fault("A set has no order. Give a list."))
    if isinstance(value, Iterable):
        return [_as_typed(entry, depth + 1) for entry in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _line(key: KeyPath, lines: Mapping[KeyPath, int]) -> int:
    """The line of the deepest part of `key` that was written out, or 0. A single entry may stand for a list of one."""
    found: KeyPath = ()
    for part in key:
        if (*found, part) in lines:
            found = (*found, part)
        elif part != 0:
            break
    return lines[found] if found else 0


def _located(fault: Fault, name: str, lines: Mapping[KeyPath, int]) -> Fault:
    if fault.place or not fault.key:
        return fault
    line = _line(fault.key, lines)
    return replace(fault, place=f"{name}, line {line}" if line else name)
