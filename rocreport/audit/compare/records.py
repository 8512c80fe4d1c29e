"""What differs between two JSON records, such as two results.json or two manifests, and how to say it."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

Record = dict[str, Any]

ABSENT: Any = object()
RELATIVE_TOLERANCE = 1e-8

# An entry of a list is matched by the first of these that it has, so that a new test does not shift all the others.
_IDENTIFIERS = (("name",), ("first", "second"), ("code", "test"), ("criterion",), ("column",), ("label",), ("reason",))
_ESTIMATE_KEYS = ("value", "low", "high")


@dataclass(frozen=True)
class Change:
    """`is_entry` where a list gained or lost an entry, as opposed to a mapping a key."""

    path: tuple[str, ...]
    old: Any
    new: Any
    is_entry: bool = False

    @property
    def is_one_sided_key(self) -> bool:
        """Whether only one side has this key, as when a release adds or retires one."""
        return not self.is_entry and (self.old is ABSENT or self.new is ABSENT)

    @property
    def place(self) -> str:
        return _place(self.path)

    def texts(self) -> tuple[str, str]:
        """Both sides, with as many digits as it takes to show the difference."""
        for digits in range(4, 17):
            old, new = _text(self.old, digits), _text(self.new, digits)
            if old != new:
                break
        return old, new

    def as_recomputed(self) -> str:
        reported, recomputed = self.texts()
        return f"{self.place}: reported {reported}, recomputed {recomputed}"


def _place(path: Sequence[str]) -> str:
    return ".".join(path).replace(".[", "[")


def entries(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Every value in a record, under the name that a change in it would have."""
    if value and _is_list_of_records(value):
        value = {f"[{name}]": entry for name, entry in _by_identity(value).items()}
    if isinstance(value, dict):
        for key, entry in value.items():
            yield from entries(entry, (*path, key))
    else:
        yield _place(path), _text(value, digits=8)


def same_number(old: float, new: float) -> bool:
    if isinstance(old, int) and isinstance(new, int):
        return old == new
    try:
        return math.isclose(old, new, rel_tol=RELATIVE_TOLERANCE, abs_tol=1e-14)
    except OverflowError:
        return False


def changes(old: Any, new: Any) -> list[Change]:
    """The broadest come first, so that an AUC stands above the rows of a threshold table."""
    return sorted(_compare(old, new, ()), key=lambda change: ("thresholds" in change.path, len(change.path)))


def _compare(old: Any, new: Any, path: tuple[str, ...]) -> Iterator[Change]:
    if isinstance(old, dict) and isinstance(new, dict):
        yield from _compare_mappings(old, new, path)
    elif _is_list_of_records(old) and _is_list_of_records(new):
        yield from _compare_lists(_by_identity(old), _by_identity(new), path)
    elif not _same(old, new):
        yield Change(path, old, new)


def _compare_mappings(old: Record, new: Record, path: tuple[str, ...]) -> Iterator[Change]:
    keys = list(old | new)
    if _is_estimate(old) and _is_estimate(new):
        keys = [key for key in keys if key not in _ESTIMATE_KEYS]
        if not all(_same(old[key], new[key]) for key in _ESTIMATE_KEYS):
            yield Change(path, old, new)
            keys = [key for key in keys if key not in ("se", "count", "total")]
    for key in keys:
        yield from _compare(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key))


def _compare_lists(old: Record, new: Record, path: tuple[str, ...]) -> Iterator[Change]:
    old_order, new_order = [key for key in old if key in new], [key for key in new if key in old]
    if old_order != new_order:
        yield Change((*path, "order"), old_order, new_order)
    for key in old | new:
        if key in old and key in new:
            yield from _compare(old[key], new[key], (*path, f"[{key}]"))
        else:
            yield Change((*path, f"[{key}]"), old.get(key, ABSENT), new.get(key, ABSENT), is_entry=True)


def _by_identity(entries: Sequence[Record]) -> Record:
    named: Record = {}
    seen: Counter[str] = Counter()
    for position, entry in enumerate(entries, start=1):
        keys = next((keys for keys in _IDENTIFIERS if keys[0] in entry), ())
        name = ", ".join(str(entry[key]) for key in keys if entry.get(key)) or str(position)
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} #{seen[name]}"] = entry
    return named


def _same(old: Any, new: Any) -> bool:
    if type(old) in (int, float) and type(new) in (int, float):
        return same_number(old, new)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same, old, new))
    return type(old) is type(new) and bool(old == new)


def _is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(entry, dict) for entry in value)


def _is_estimate(record: Record) -> bool:
    return all(key in record for key in _ESTIMATE_KEYS)


def _text(value: Any, digits: int) -> str:
    if value is ABSENT:
        return "absent"
    if value is None or value == []:
        return "none"
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    if isinstance(value, list):
        return ", ".join(_text(entry, digits) for entry in value)
    if isinstance(value, dict) and _is_estimate(value):
        centre, low, high = (_text(value[key], digits) for key in _ESTIMATE_KEYS)
        return centre if low == high == "none" else f"{centre} ({low} to {high})"
    if isinstance(value, dict):
        plain = {key: entry for key, entry in value.items() if entry and not isinstance(entry, dict | list)}
        return "{" + ", ".join(f"{key}: {_text(plain[key], digits)}" for key in list(plain)[:5]) + "}"
    return value if isinstance(value, str) and value else json.dumps(value)
