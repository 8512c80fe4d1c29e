"""What differs between two records or tables, such as two results.json or two ledgers, and how to say it."""

import csv
import io
import json
import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import IO, Any

from rocreport.build.formats import Content, pieces

ABSENT: Any = object()
RELATIVE_TOLERANCE = 1e-8

# An entry of a list is matched by the first of these that it has, so that a new test does not shift all the others.
_IDENTIFIERS = (("name",), ("first", "second"), ("code", "test"), ("criterion",), ("column",), ("label",), ("reason",))
_LIMITS = ("value", "low", "high")


@dataclass(frozen=True)
class Change:
    """`is_entry` where a list gained or lost an entry, as opposed to a mapping a key.

    `within` holds the mappings of the new record that lie around the change, outermost first.
    """

    path: tuple[str, ...]
    old: Any
    new: Any
    is_entry: bool = False
    within: tuple[dict[str, Any], ...] = field(default=(), repr=False, compare=False)

    @property
    def parts(self) -> dict[str, tuple[Any, Any]]:
        """Both sides by their path without list entries, as `tests.auc.low`: an estimate has up to three."""
        path = ".".join(part for part in self.path if not part.startswith("["))
        if not (isinstance(self.old, dict) and isinstance(self.new, dict)):
            return {path: (self.old, self.new)}
        sides = {f"{path}.{key}": (self.old[key], self.new[key]) for key in _LIMITS}
        return {key: pair for key, pair in sides.items() if not _same(*pair)}

    @property
    def is_new_or_retired_key(self) -> bool:
        return not self.is_entry and (self.old is ABSENT or self.new is ABSENT)

    @property
    def place(self) -> str:
        return ".".join(self.path).replace(".[", "[")

    def texts(self) -> tuple[str, str]:
        """Both sides, with as many digits as it takes to show the difference."""
        for digits in range(4, 17):
            if (old := _text(self.old, digits)) != (new := _text(self.new, digits)):
                break
        return old, new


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
        yield from (replace(change, within=(new, *change.within)) for change in _compare_mappings(old, new, path))
    elif isinstance(old, list) and isinstance(new, list) and all(isinstance(entry, dict) for entry in old + new):
        yield from _compare_lists(_by_identity(old), _by_identity(new), path)
    elif not _same(old, new):
        yield Change(path, old, new)


def _compare_mappings(old: dict[str, Any], new: dict[str, Any], path: tuple[str, ...]) -> Iterator[Change]:
    keys = list(old | new)
    if _is_estimate(old) and _is_estimate(new):
        keys = [key for key in keys if key not in _LIMITS]
        if not all(_same(old[key], new[key]) for key in _LIMITS):
            yield Change(path, old, new)
            keys = [key for key in keys if key not in ("se", "count", "total")]
    for key in keys:
        yield from _compare(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key))


def _compare_lists(old: dict[str, Any], new: dict[str, Any], path: tuple[str, ...]) -> Iterator[Change]:
    if (before := [key for key in old if key in new]) != (after := [key for key in new if key in old]):
        yield Change((*path, "order"), before, after)
    for key in old | new:
        if key in old and key in new:
            yield from _compare(old[key], new[key], (*path, f"[{key}]"))
        else:
            yield Change((*path, f"[{key}]"), old.get(key, ABSENT), new.get(key, ABSENT), is_entry=True)


def _by_identity(entries: Sequence[dict[str, Any]]) -> dict[str, Any]:
    named: dict[str, Any] = {}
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


def _is_estimate(record: dict[str, Any]) -> bool:
    return all(key in record for key in _LIMITS)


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
        centre, low, high = (_text(value[key], digits) for key in _LIMITS)
        return centre if low == high == "none" else f"{centre} ({low} to {high})"
    if isinstance(value, dict):
        plain = {key: entry for key, entry in value.items() if entry and not isinstance(entry, dict | list)}
        return "{" + ", ".join(f"{key}: {_text(plain[key], digits)}" for key in list(plain)[:5]) + "}"
    return value or '""' if isinstance(value, str) else json.dumps(value)


def compare_tables(
    file: IO[bytes], rebuilt: Content, *, same_columns: bool, moved: Collection[str] = ()
) -> tuple[str, list[str]]:
    """Gives the first difference in the columns that both have, and the columns that only `file` has.

    Those that are `moved` now mean something else, and so count as its own.
    """
    found = csv.reader(io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace", newline=""))
    expected = csv.reader(_lines(rebuilt))
    try:
        theirs, ours = next(found, []), next(expected)
        if theirs != ours and (same_columns or set(theirs).isdisjoint(ours) or len(set(theirs)) < len(theirs)):
            return "Its headings differ.", []
        ours = [f"{name}, anew" if name in moved else name for name in ours]
        return _first_difference(found, expected, theirs, ours), [name for name in theirs if name not in ours]
    except csv.Error as error:
        return f"It is no table: {error}.", []


def _first_difference(
    found: Iterator[list[str]], expected: Iterator[list[str]], theirs: list[str], ours: list[str]
) -> str:
    shared = [(name, theirs.index(name), at) for at, name in enumerate(ours) if name in theirs]
    for line, (old, new) in enumerate(zip_longest(found, expected, fillvalue=list[str]()), start=2):
        if (len(old), len(new)) != (len(theirs), len(ours)):
            return f"Its rows differ from line {line}."
        for name, old_at, new_at in () if old == new and theirs == ours else shared:
            if not _same_cell(old[old_at], new[new_at]):
                return f'In line {line}, {name} is "{old[old_at]}" in place of "{new[new_at]}".'
    return ""


def _lines(content: Content) -> Iterator[str]:
    for piece in pieces(content):
        yield from io.StringIO(piece.decode("utf-8-sig"), newline="")


def _same_cell(old: str, new: str) -> bool:
    try:
        return old == new or (not new.isdecimal() and same_number(float(old), float(new)))
    except ValueError:
        return False
