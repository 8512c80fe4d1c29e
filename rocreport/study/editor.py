"""Changes a study file's entries, and leaves the rest of its text as it was typed.

Loading and dumping would lay the whole file out afresh, and drop the comments near whatever is removed. So the parser
only says where each entry is, and an edit replaces that stretch of text.
"""

import codecs
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import reduce
from operator import getitem
from typing import Any, Literal, get_args

import yaml

from rocreport.errors import Edit, Fault, InputError, KeyPath, Value, dotted
from rocreport.study.fields import Shorthand
from rocreport.study.load import study_text
from rocreport.study.messages import section_at
from rocreport.study.model import StudySettings
from rocreport.study.spelling import cased_key, quoted
from rocreport.study.syntax import read_yaml, text_of, with_plain_spaces

_NAME = "The study file"
# Bare, "1 2" would be refused as two codes run together, and an editor would take null for no value.
_NEEDS_NO_QUOTES = re.compile(r"(?![\d.]+( +-?[\d.]+)+$|(?i:null)$)[\w.][\w ./()+-]*(?<! )")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def edited(content: bytes, edits: Iterable[Edit]) -> bytes:
    """The file after these edits, in UTF-8. It must be valid YAML, and need not yet be a valid study.

    No comment is lost: those within an entry that is removed or replaced move to lines of their own.
    """
    typed, _ = study_text(content, _NAME)
    if not isinstance(read_yaml(typed, _NAME)[0], dict | None):
        raise InputError(Fault("This is not a study file, so it cannot be edited."))
    before = with_plain_spaces(typed).expandtabs(4).removesuffix("\n") + "\n"
    after = reduce(lambda text, edit: _Text(text).after(edit), edits, before)
    if after == before:
        return content
    return _with_typed_lines(typed, before, after).encode("utf-8-sig" if content[:3] == codecs.BOM_UTF8 else "utf-8")


def _with_typed_lines(typed: str, before: str, after: str) -> str:
    """Gives the lines that did not change their own tabs and endings back, and the others the file's ending."""
    ending = found[0] if (found := re.search(r"\r\n?|\n", typed)) else "\n"
    typed_lines = _LINE.findall(typed if typed.endswith(("\r", "\n")) else typed + ending)
    lines = [line.replace("\n", ending) for line in _LINE.findall(after)]
    for old, new, size in SequenceMatcher(None, _LINE.findall(before), _LINE.findall(after)).get_matching_blocks():
        lines[new : new + size] = typed_lines[old : old + size]
    return "".join(lines)


@dataclass
class _Entry:
    """Where a value is written. Its key or dash runs from `head` to `head_end`, and itself from `start` to `end`."""

    key: KeyPath
    parent: "_Entry | None"
    head: int
    head_end: int
    start: int
    end: int
    kind: Literal["empty", "text", "list", "mapping"] = "text"
    is_block: bool = False
    entries: dict[str | int, "_Entry"] = field(default_factory=dict)

    @property
    def is_in_brackets(self) -> bool:
        return self.parent is not None and not self.parent.is_block


class _Text:
    """A study file's text, with the place of every entry."""

    def __init__(self, text: str) -> None:
        self.text = text
        scanned: list[Any] = list(yaml.scan(text, yaml.BaseLoader))
        self.dashes = (token.start_mark.index for token in scanned if token.id == "-")
        self.comments = _comments(text, scanned)
        self.anchors: dict[str, KeyPath] = {}
        self.aliases: list[tuple[_Entry, KeyPath]] = []
        self.events: Iterator[Any] = yaml.parse(text, yaml.BaseLoader)
        first = next((event for event in self.events if isinstance(event, yaml.CollectionStartEvent)), None)
        self.root = self._entry(first, (), None, 0, 0) if first else None

    def _entry(self, event: Any, key: KeyPath, parent: _Entry | None, head: int, head_end: int) -> _Entry:
        entry = _Entry(key, parent, head, head_end, event.start_mark.index, event.end_mark.index)
        if isinstance(event, yaml.AliasEvent):
            self.aliases.append((entry, self.anchors[str(event.anchor)]))
        elif event.anchor:
            self.anchors[event.anchor] = key
        if isinstance(event, yaml.CollectionStartEvent):
            entry.kind = "list" if isinstance(event, yaml.SequenceStartEvent) else "mapping"
            entry.is_block = not event.flow_style
            self._read_entries(entry)
        elif isinstance(event, yaml.ScalarEvent) and not (event.value or event.style):
            colon = re.compile(r"( *:)?( +&\S+)?").match(self.text, head_end)
            entry.kind, entry.start, entry.end = "empty", head_end, colon.end() if colon else head_end
        else:  # a folded text takes in the blank lines after it
            entry.end = len(self.text[: entry.end].rstrip(" \n"))
        return entry

    def _read_entries(self, parent: _Entry) -> None:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            part: str | int = len(parent.entries)
            head = head_end = event.start_mark.index
            if parent.kind == "mapping":
                part, head_end = text_of(event), event.end_mark.index
                event = next(self.events)
            elif parent.is_block:
                head = next(self.dashes)
                head_end = head + 1
            parent.entries[part] = self._entry(event, (*parent.key, part), parent, head, head_end)
            parent.end = parent.entries[part].end
        if not parent.is_block and event.end_mark:
            parent.end = event.end_mark.index

    def after(self, edit: Edit) -> str:
        """The text with this edit made, and with any shorthand in its way spelt out."""
        adds = edit.action in ("set", "append")
        if self.root is None:
            return _Text(f"{self.text.lstrip()}{inline(str(edit.key[0]))}:\n").after(edit) if adds else self.text
        for alias, anchor in self.aliases:
            if edit.key[:1] in (alias.key[:1], anchor[:1]):  # else one edit would change two places
                return _Text(self._set(alias, self._value(alias))).after(edit)
        entry, rest = self._deepest(self.root, edit.key)
        if edit.old is not None:
            if rest or not (found := next(self._saying(edit.old, entry), None)):
                raise _misfit(edit.key, f"does not hold {quoted(edit.old)}.")
            entry = found
        if not rest and edit.action == "set":
            return self._set(entry, edit.value)
        if not rest and edit.action == "rename":
            if entry.parent and edit.value in entry.parent.entries.keys() - {edit.key[-1]}:
                raise _misfit(edit.key, f"cannot be renamed, since {quoted(str(edit.value))} would be given twice.")
            return self._splice(entry, entry.head, entry.head_end, inline(edit.value))
        if not adds:
            return self._removed(entry) if entry.parent and not rest else self.text

        value = _nested(rest[1:], [edit.value] if rest and edit.action == "append" else edit.value)
        part = rest[0] if rest else len(entry.entries)
        if entry.kind == "list" and isinstance(part, int) and part > len(entry.entries):
            raise _misfit(entry.key, f"has no entry {part + 1}.")
        if entry.kind == "empty":
            return self._set(entry, _nested((part,), value))
        if isinstance(part, int) and entry.kind != "list":
            return _Text(self._as_list(entry)).after(edit)
        if isinstance(part, str) and entry.kind != "mapping":
            return _Text(self._as_mapping(entry)).after(edit)
        return self._added(entry, part, value)

    def _deepest(self, entry: _Entry, key: KeyPath) -> tuple[_Entry, KeyPath]:
        """The last entry on the way to `key` that is written, and the rest of the key."""
        for depth, part in enumerate(key):
            is_list_of_one = part == 0 and entry.kind in ("text", "mapping")
            is_shorthand = entry.kind == "text" and part == _shorthand(key[:depth])
            if part in entry.entries:
                entry = entry.entries[part]
            elif not (is_list_of_one or is_shorthand):
                return entry, key[depth:]
        return entry, ()

    def _saying(self, text: str, entry: _Entry) -> Iterator[_Entry]:
        if entry.kind == "text" and cased_key(self._value(entry)) == cased_key(text):
            yield entry
        for inner in entry.entries.values():
            yield from self._saying(text, inner)

    def _value(self, entry: _Entry) -> Any:
        return reduce(getitem, entry.key, read_yaml(self.text, _NAME)[0])

    def _set(self, entry: _Entry, value: Value) -> str:
        lead = ":" if isinstance(entry.key[-1], str) else ""
        was_inline = entry.kind in ("list", "mapping") and not entry.is_block
        if not (entry.is_in_brackets or was_inline) and (lines := _block(value, entry.is_block, len(entry.key) == 1)):
            line_end = self.text.index("\n", entry.end)
            indent = "\n" + " " * (self._column(entry.head) + 2)
            written = lead + self.text[entry.end : line_end] + "".join(indent + line for line in lines)
            return self._splice(entry, entry.head_end, entry.end, written, resume=line_end)
        if entry.kind == "empty" or entry.is_block or value is None:
            written = f"{lead} {inline(value)}"
            return self._splice(entry, entry.head_end, entry.end, written if entry.is_in_brackets else written.rstrip())
        return self._splice(entry, entry.start, entry.end, inline(value, quote=self.text[entry.start]))

    def _added(self, parent: _Entry, part: str | int, value: Value) -> str:
        last = next(reversed(parent.entries.values()), None)
        if last and parent.is_block:
            column = self._column(last.head)
            # Comments that are indented further are about the entry above.
            below = re.compile(rf".*(\n {{{column + 1},}}#.*)*").match(self.text, last.end)
            at = below.end() if below else last.end
            head = f"{inline(part)}:" if isinstance(part, str) else "-"
            longer = _Text(f"{self.text[:at]}\n{' ' * column}{head}{self.text[at:]}")
            return longer.after(Edit("set", (*parent.key, part), value))
        written = f"{inline(part)}: {inline(value)}" if isinstance(part, str) else inline(value)
        at = last.end if last else parent.end - 1
        return self._splice(parent, at, at, f", {written}" if last else written)

    def _removed(self, entry: _Entry) -> str:
        siblings = entry.parent.entries.values() if entry.parent else ()
        following = next((other for other in siblings if other.head > entry.head), None)
        line_start = entry.head - self._column(entry.head)
        if not entry.is_in_brackets and not self.text[line_start : entry.head].strip():
            return self._splice(entry, line_start, self.text.index("\n", entry.end) + 1, "")
        if following:
            return self._splice(entry, entry.head, following.head, "")
        start = max((other.end for other in siblings if other.head < entry.head), default=entry.head)
        comma = re.compile(r"(\s|#.*)*,").match(self.text, entry.end)
        return self._splice(entry, start, comma.end() if comma else entry.end, "")

    def _as_list(self, entry: _Entry) -> str:
        if entry.is_block:
            start = next(iter(entry.entries.values())).head
            return f"{self.text[:start]}- {_indented(self.text[start : entry.end])}{self.text[entry.end :]}"
        if entry.kind == "mapping" or self.text[entry.start] in "\"'":
            return f"{self.text[: entry.start]}[{self.text[entry.start : entry.end]}]{self.text[entry.end :]}"
        return self._set(entry, [self._value(entry)])

    def _as_mapping(self, entry: _Entry) -> str:
        if entry.kind != "text" or not (name := _shorthand(entry.key)):
            raise _misfit(entry.key, "has no keys as it is written. Replace it.")
        return self._set(entry, {name: self._value(entry)})

    def _column(self, index: int) -> int:
        return index - self.text.rfind("\n", 0, index) - 1

    def _splice(self, entry: _Entry, start: int, end: int, written: str, resume: int | None = None) -> str:
        """Puts `written` in place of a stretch of `entry`, whose comments move above it."""
        while entry.parent and entry.is_in_brackets:
            entry = entry.parent
        top = entry.head - self._column(entry.head)
        indent = re.split(r"\S", self.text[top : entry.head + 1])[0]
        kept = "".join(f"{indent}{comment}\n" for at, comment in self.comments.items() if start <= at < end)
        return self.text[:top] + kept + self.text[top:start] + written + self.text[resume or end :]


def _misfit(key: KeyPath, problem: str) -> InputError:
    return InputError(Fault(f"{dotted(key)} {problem}", key=key))


def _comments(text: str, scanned: list[Any]) -> dict[int, str]:
    """By where each starts. A # within a value starts none, except on the line that opens a folded text."""
    letters = list(text)
    for token in (token for token in scanned if token.id == "<scalar>"):
        start, end = token.start_mark.index, token.end_mark.index
        start = text.index("\n", start) if token.style in ("|", ">") else start
        letters[start:end] = text[start:end].replace("#", " ")
    return {found.start(): found[0] for found in re.finditer("#.*", "".join(letters))}


def _shorthand(key: KeyPath) -> str | None:
    """The key that a bare value at `key` stands for, as `path` in `dataset: file.csv`."""
    *parents, name = (part for part in key if isinstance(part, str))
    declared = section_at(StudySettings, tuple(parents)).model_fields.get(name)
    annotations = [declared.annotation, *declared.metadata] if declared else []
    for annotation in annotations:
        if isinstance(annotation, Shorthand):
            return annotation.key
        annotations += get_args(annotation)
    return None


def _nested(key: KeyPath, value: Value) -> Value:
    for part in reversed(key):
        value = {part: value} if isinstance(part, str) else [value]
    return value


def _indented(lines: str) -> str:
    return re.sub(r"\n(?=.)", "\n  ", lines)


def _block(value: Value, was_block: bool, is_section: bool) -> list[str]:
    """A line for each entry, where that was the style or reads better: in a section, and in a list of mappings."""
    if isinstance(value, Mapping) and (was_block or is_section):
        return [f"{inline(key)}: {inline(each)}".rstrip() for key, each in value.items()]
    if isinstance(value, list | tuple) and (was_block or any(isinstance(each, Mapping) for each in value)):
        return [f"- {inline(each)}" for each in value]
    return []


def inline(value: Value, quote: str = "") -> str:
    """On one line, so that the loader reads back exactly this. `quote` is the mark that the old value started with."""
    if value is None:
        return ""
    if isinstance(value, int):
        return str(value).lower()
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{inline(key)}: {inline(each)}" for key, each in value.items()) + "}"
    if not isinstance(value, str):
        return f"[{', '.join(map(inline, value))}]"
    if quote == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    if quote != '"' and _NEEDS_NO_QUOTES.fullmatch(value):
        return value
    escaped = json.dumps(value, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else json.dumps(letter)[1:-1] for letter in escaped)
