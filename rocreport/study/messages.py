"""Pydantic's errors as faults that say what to write instead."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

from pydantic import BaseModel, Tag, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from rocreport.errors import Cure, Edit, Fault, InputError, KeyPath, dotted
from rocreport.study.spelling import nearest, quoted, suggestion

_TAGS = ("<rule>", "<minimum>", "<value>", "<groups>", "<formula>")
_BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


def faults_of(error: ValidationError, model: type[BaseModel]) -> Iterator[Fault]:
    """Each fault has the `key` that it is about."""
    problems = error.errors()
    meant = {_meant(problem["loc"], model) for problem in problems if problem["type"] == "extra_forbidden"}
    for problem in problems:
        key, cause = _key(problem), problem.get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            yield from (replace(fault, key=(*key, *fault.key)) for fault in cause.faults)
        elif problem["type"] == "extra_forbidden":
            yield Fault(_unknown_key(problem, model), key=key, cures=_renaming(problem, model))
        elif problem["type"] == "missing" and isinstance(key[-1], str):
            if problem["loc"] not in meant:
                help_text = section_at(model, problem["loc"][:-1]).model_fields[key[-1]].description or ""
                meaning = help_text[:1].lower() + help_text[1:].split(". ")[0].rstrip(".")
                yield Fault(f"{dotted(key)} is missing ({meaning}). Fill it in.", key=key)
        elif cause and isinstance(problem["input"], dict):  # from a whole section's validator
            yield Fault(f"{dotted(key)}: {cause}" if key else str(cause), key=key)
        elif problem["type"] != "too_short" or not problem["input"]:  # else its entries have faults of their own
            yield Fault(f"{dotted(key) or 'The study'} {cause or _wrong_value(problem, model)}", key=key)


def _key(problem: ErrorDetails) -> KeyPath:
    """Without the tags, such as `<rule>`, that tell the forms of an entry apart."""
    return tuple(part for part in problem["loc"] if part not in _TAGS)


def sections_in(annotation: Any, tag: str = "") -> Iterator[type[BaseModel]]:
    """Every section that a key may hold, through any list or union, or, with a `tag`, that of one form."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    elif not tag or all(each.tag == tag for each in get_args(annotation) if isinstance(each, Tag)):
        for inner in get_args(annotation):
            yield from sections_in(inner, tag)


def keys_of(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """As they are typed: `from` cannot be the name of a field."""
    return {field.alias or name: field for name, field in model.model_fields.items()}


def section_at(model: type[BaseModel], key: KeyPath) -> type[BaseModel]:
    """`key` may hold tags."""
    annotation = None
    for previous, part in zip((None, *key), key, strict=False):
        if part in _TAGS:
            model = next(sections_in(annotation, str(part)), model)
        elif part in model.model_fields and previous != "variables":  # a variable may have any name
            annotation = model.model_fields[str(part)].annotation
            model = next(sections_in(annotation), model)
    return model


def _meant(key: KeyPath, model: type[BaseModel]) -> KeyPath:
    return (*key[:-1], nearest(str(key[-1]), keys_of(section_at(model, key[:-1]))) or "")


def _renaming(problem: ErrorDetails, model: type[BaseModel]) -> tuple[Cure, ...]:
    meant = str(_meant(problem["loc"], model)[-1])
    if not meant or ":" in str(problem["loc"][-1]):
        return ()
    return (Cure(f"{quoted(meant)} is meant", (Edit("rename", _key(problem), meant),), is_in_message=True),)


def _homes(name: str, model: type[BaseModel], path: KeyPath = ()) -> Iterator[str]:
    if name in keys_of(model):
        yield f"under {dotted(path)}" if path else "at the left margin"
    for key, field in model.model_fields.items():
        if len(path) < 2 and key != "stard" and (section := next(sections_in(field.annotation), None)):
            yield from _homes(name, section, (*path, key))


def _unknown_key(problem: ErrorDetails, model: type[BaseModel]) -> str:
    parent, name = _key(problem)[:-1], str(problem["loc"][-1])
    known = keys_of(section_at(model, problem["loc"][:-1]))
    start = f"{quoted(name)} is not a key of {dotted(parent) or 'the study file'}."
    if ":" in name:
        return f"{start} Put a space after the colon."
    if parent[-1:] == ("state",) and name in ("above", "below"):
        sign = ">" if name == "above" else "<"
        variable = f"variables: {{diseased: {{formula: score {sign} 7}}}}"
        state = "state: {column: diseased, positive: yes}"
        return f"{start} For a reference standard that is a threshold, write {variable}, and {state}."
    if homes := list(_homes(name, model))[:3]:
        return f"{start} It belongs {' or '.join(homes)}: check its indentation.{suggestion(name, known)}"
    if problem["input"] is None and parent and not nearest(name, known, 0.8):
        return f"{start} Inside {{ }} a comma ends a value: quote text that holds one, and write a decimal point."
    return start + (suggestion(name, known) or f" The keys are: {', '.join(known)}.")


def _wrong_value(problem: ErrorDetails, model: type[BaseModel]) -> str:
    kind, given, context = problem["type"], problem["input"], problem.get("ctx", {})
    found = _described(given)
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        several = " Put several in brackets: [a, b]." if "," in str(given).strip(", ") else ""
        return f"is {found}. Write {', '.join(map(quoted, choices[:-1]))} or {quoted(choices[-1])}.{several}"
    if bound := next((name for name in _BOUNDS if name in context), None):
        return f"is {found}, and must be {_BOUNDS[bound]} {context[bound]:,}."
    if kind == "too_long" and context["max_length"] > 2:
        return f"has more entries than the limit of {context['max_length']:,}."
    if kind == "too_short":
        return "is an empty list. Give at least one entry."
    if kind in ("missing", "too_long"):
        return "needs two values, such as [0.9, 1]."
    if kind in ("model_type", "model_attributes_type"):
        keys = ", ".join(list(keys_of(section_at(model, problem["loc"])))[:6])
        return f"is {found}. Write entries of the form key: value, with keys such as {keys}."
    advice = {
        "bool": "Write true or false.",
        "int": "Write a whole number, with no separators.",
        "decimal": "Write a number, with a decimal point and no unit.",
        "float": "Write a number, with a decimal point and no unit.",
        "finite": "Write a finite number.",
        "string": "Write one piece of text, in quotes if it holds a colon or a bracket.",
        "tuple": "Write a list, such as [a, b].",
        "dict": "Write entries such as {site: Leeds}.",
    }
    return f"is {found}. {advice.get(kind.split('_')[0], problem['msg'] + '.')}"


def _described(value: Any) -> str:
    if isinstance(value, dict | list | tuple):
        return "a mapping" if isinstance(value, dict) else "a list"
    return "empty" if value in (None, "") else quoted(str(value))
