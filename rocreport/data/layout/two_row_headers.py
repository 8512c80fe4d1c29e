"""Headings of two rows, such as "CRP" over "Day 0" and "Day 3".

A CSV file keeps no merges, so these are found from the cells alone, and a sheet reads as its CSV does.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from rocreport.data.cells.labels import is_usual_missing
from rocreport.data.cells.numerals import any_number
from rocreport.data.layout.header import Header, Wanted
from rocreport.study.spelling import name_key, tidy

_SAMPLE = 20


def with_two_row_headers(candidates: Iterable[Header], wanted: Wanted | None) -> Iterator[Header]:
    """The candidates, with each heading of two rows as one. Of three rows, the lower two make the heading."""
    rows = [row for row in candidates if row.filled]
    at = 0
    while at < len(rows):
        if _starts_a_pair(rows, at) and not _starts_a_pair(rows, at + 1):
            yield _joined(rows[at], rows[at + 1], wanted)
            at += 2
        else:
            yield rows[at]
            at += 1


def _cell(row: Header, position: int) -> str:
    return tidy(row.names[position]) if position < len(row.names) else ""


def _groups(upper: Header, lower: Header) -> list[range]:
    """The columns under each upper name. They end at the next one, or at a gap in the lower row."""
    groups = []
    for start, limit in pairwise([*sorted(upper.filled), len(lower.names)]):
        stop = start + 1
        is_divided = _cell(lower, start) not in ("", _cell(upper, start))
        while is_divided and stop < limit and _cell(lower, stop):
            stop += 1
        groups.append(range(start, stop))
    return groups


def _is_word(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and any_number(cell) is None


def _starts_a_pair(rows: Sequence[Header], at: int) -> bool:
    """Whether a name in this row stands over several in the next, which is no row of data."""
    if at + 2 >= len(rows) or rows[at].filled == {0}:  # a title stands alone, at the left
        return False
    upper, lower, data = rows[at], rows[at + 1], rows[at + 2 : at + 2 + _SAMPLE]
    groups = _groups(upper, lower)
    shared = {group: [_cell(lower, position) for position in group] for group in groups if len(group) > 1}
    if not shared or any(any_number(upper.names[group.start]) is not None for group in shared):
        return False

    def values(position: int) -> list[str]:
        return [cell for row in data if not is_usual_missing(name_key(cell := _cell(row, position)))]

    def is_blank(position: int) -> bool:
        """A name that is merged down both rows is in both."""
        return _cell(lower, position) in ("", _cell(upper, position))

    def is_name(position: int) -> bool:
        cell = _cell(lower, position)
        return _is_word(cell) and not is_usual_missing(name_key(cell)) and cell not in values(position)

    def holds_numbers(position: int) -> bool:
        cells = values(position)
        return 2 * sum(any_number(cell) is not None for cell in cells) > len(cells)

    single = [group.start for group in groups if len(group) == 1]
    if not all(is_blank(position) or is_name(position) for position in single):
        return False
    lacks_first_cell = bool(single) and is_blank(single[0]) and 2 * len(values(single[0])) > len(data)
    if all(is_blank(position) or is_name(position) for position in lower.filled):
        names_recur = len(set(map(tuple, shared.values()))) < len(shared)
        return lacks_first_cell or names_recur or any(all(map(holds_numbers, group)) for group in shared)
    # Days or years may be bare numbers.
    are_distinct = all(len(set(cells)) == len(cells) for cells in shared.values())
    are_alike = all(all(map(is_name, group)) or all(map(str.isdigit, cells)) for group, cells in shared.items())
    return lacks_first_cell and are_distinct and are_alike


def _joined(upper: Header, lower: Header, wanted: Wanted | None) -> Header:
    """Each column goes by both its names, or by the one that the study uses."""
    over = {position: _cell(upper, group.start) for group in _groups(upper, lower) for position in group}
    width = max(len(upper.names), len(lower.names))
    parts = [(_cell(lower, position), over.get(position, "")) for position in range(width)]
    full = [below if below == above else f"{above} {below}".strip() for below, above in parts]
    short = {name_key(name) for name in wanted or ()} - set(map(name_key, full))
    in_lower = short & {name_key(below) for below, _ in parts}
    names = list(full)
    for position, (below, above) in enumerate(parts):
        if name_key(below) in in_lower:
            names[position] = below
        elif name_key(above) in short - in_lower:
            names[position] = above
    is_lower_enough = upper.absent(wanted) and not lower.absent(wanted)
    number = lower.number if is_lower_enough else upper.number
    return replace(lower, names=names, number=number, full_names=full)
