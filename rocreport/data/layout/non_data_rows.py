"""Rows that are not data: those that the study skips, and the units, totals and notes that it has yet to."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, count
from operator import itemgetter
from typing import TypeVar

import numpy as np

from rocreport.data.cells.labels import is_usual_missing
from rocreport.data.cells.numerals import any_number
from rocreport.data.layout.header import Header, Request, Wanted
from rocreport.data.layout.summary_rows import EDGE_ROWS, Caption, Suspect, decimals, find_summaries
from rocreport.data.table import DataTable, cell_text
from rocreport.errors import Cure, Fault, InputError, KeyPath
from rocreport.stats.arrays import Ints
from rocreport.study import limits
from rocreport.study.spelling import label_key, name_key, quoted

RawRow = Sequence[object]
_RawRowT = TypeVar("_RawRowT", bound=RawRow)
ROWS_AT_ONCE = 2_000
_REMARK = r" ?([(±:].*)?"
_TOTAL = re.compile(rf"((\w+ |sub)?totals?|sum|summe|gesamt){_REMARK}", re.IGNORECASE)
_STATISTIC = re.compile(
    rf"(mean|average|median|st(andar)?d\.? ?dev\w*|mittelwert|moyenne|promedio){_REMARK}", re.IGNORECASE
)
_DIGIT, _NOT_LETTERS = re.compile(r"\d"), re.compile(r"[\W\d_]+")
_NUMERALS = "0123456789.,-"
_SKIP_KEY = ("dataset", "skip_rows")
_MOST_SHOWN = 10
_SAMPLE = 200
_SUBHEADINGS = 3


@dataclass(frozen=True)
class _UsualCells:
    """What a column holds in a sample of the rows that have an ordinary state."""

    cells: list[str]

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if not is_usual_missing(name_key(cell))]

    @cached_property
    def keys(self) -> set[str]:
        return set(map(label_key, self.filled))

    @cached_property
    def letters(self) -> set[str]:
        return set(map(_letters, self.filled))

    @cached_property
    def numbers(self) -> list[float]:
        return [number for number in map(any_number, self.filled) if number is not None]

    @cached_property
    def are_identifiers(self) -> bool:
        return len(self.keys) > 2 and 4 * len(self.keys) > len(self.cells) and all(map(_DIGIT.search, self.filled))

    @property
    def are_numbers(self) -> bool:
        return 2 * len(self.numbers) > len(self.filled)

    def resemble(self, cell: str) -> bool:
        is_like_an_identifier = bool(_DIGIT.search(cell)) and _letters(cell) in self.letters - {""}
        return any_number(cell) is not None or label_key(cell) in self.keys or is_like_an_identifier

    def are_outdone_by(self, cell: str) -> bool:
        """Whether it is a number that is far larger than these, or has more decimals."""
        if (number := any_number(cell)) is None or not self.numbers:
            return False
        return abs(number) > 1.5 * max(map(abs, self.numbers)) or decimals(number) > max(map(decimals, self.numbers))


class RowFilter:
    """A reader passes each block of rows through `skip` and then `inspect`, and the table through `finish`."""

    def __init__(self, header: Header, request: Request) -> None:
        self.header, self.dataset = header, request.dataset
        self.skipped: dict[int, str] = {}
        self.finder = _NonDataFinder(header, request, request.columns) if request.columns else None

    def skip(self, rows: list[_RawRowT], numbers: Ints) -> tuple[list[_RawRowT], Ints]:
        if not self.dataset.skip_rows:
            return rows, numbers
        skipped = np.isin(numbers, self.dataset.skip_rows)
        for at in np.flatnonzero(skipped).tolist():
            self.skipped[int(numbers[at])] = ", ".join(filter(None, map(_text, rows[at])))
        return list(compress(rows, (~skipped).tolist())), numbers[~skipped]

    def inspect(self, rows: Sequence[RawRow], numbers: Ints) -> None:
        """The rows are as wide as the header, and none is empty."""
        if self.finder and rows:
            self.finder.inspect(rows, numbers)

    def finish(self, table: DataTable) -> DataTable:
        self._refuse_impossible_skips(max([*table.row[-1:].tolist(), *self.skipped], default=0))
        found = self.finder.conclude(table) if self.finder and len(table.row) else {}
        if not found:
            return replace(table, source=replace(table.source, skipped_rows=tuple(self.skipped)), skipped=self.skipped)
        origin, shown = table.origin, sorted(found)[:_MOST_SHOWN]
        faults = [Fault(found[row], origin.at(row), cures=(origin.skipping(row, is_in_message=True),)) for row in shown]
        numbers = sorted({*found, *self.dataset.skip_rows})
        advice = "Delete every such row."
        if len(numbers) <= 10 * _MOST_SHOWN:
            advice = f"Leave such rows out with skip_rows: {numbers} under dataset, or delete them."
        key = (*origin.key, "skip_rows")
        skip_all = Cure.setting("None of them is a participant", key, numbers, is_in_message=True)
        cures = (skip_all,) if len(numbers) <= limits.SKIPPED_ROWS else ()
        raise InputError(*faults, Fault(advice, key=_SKIP_KEY, cures=cures))

    def _refuse_impossible_skips(self, last: int) -> None:
        unit = self.header.origin.unit.capitalize()
        for number in self.dataset.skip_rows:
            if number == self.header.number:
                problem = f"{unit} {number} is the header. skip_rows takes the rows' own numbers, and not how many."
            elif number > last:
                problem = f"{unit} {number} lies beyond the data, which end at {last}."
            else:
                continue
            raise InputError(Fault(f"{problem} Correct it, or remove it.", key=_SKIP_KEY))


def filter_rows(table: DataTable, request: Request) -> DataTable:
    """For a table that was read by column. Only its two ends are searched."""
    columns = list({column.name: column for column in table.columns.values()}.values())
    row_filter = RowFilter(Header([column.name for column in columns], table.origin), request)
    size, skipped = len(table.row), np.isin(table.row, request.dataset.skip_rows)
    looked_at = sorted({*range(min(size, _SAMPLE)), *range(max(size - EDGE_ROWS, 0), size), *np.flatnonzero(skipped)})
    cells = [[column.cell(at) for column in columns] for at in looked_at]
    rows, numbers = row_filter.skip(cells, table.row[looked_at])
    filled = list(map(any, rows))
    row_filter.inspect(list(compress(rows, filled)), numbers[np.array(filled, bool)])
    return row_filter.finish(table.only(~skipped))


class _NonDataFinder:
    """Beside those at the table's ends, only a row whose state is missing or one of a kind needs a closer look.

    In a long layout or a join most rows have no state, and an identifier without a digit takes the place of that sign.
    """

    def __init__(self, header: Header, request: Request, wanted: Wanted) -> None:
        self.header, self.request = header, request
        positions = header.positions(wanted)
        self.roles = {position: wanted[name] for name, position in reversed(positions.items())}
        self.by_identifier = request.dataset.is_matched_by_id
        identifier = request.dataset.id if self.by_identifier else None
        self.state = positions[identifier or next(iter(wanted))]
        self.names = {name_key(header.names[position]) for position in positions.values()}
        identifying = ("id",), ("cluster",)
        self.measured = {at: name for name, at in positions.items() if self.roles[at][1:] not in identifying}
        # What lies beyond an empty column to the right is another table.
        named = header.filled
        edge = next(position for position in count(max(self.roles)) if position not in named)
        self.named = sorted(position for position in named if position < edge)
        self.usual: list[RawRow] = []
        self.samples: dict[int, _UsualCells] = {}
        self.found: dict[int, str] = {}
        self.suspects: dict[int, Suspect] = {}
        self.last: list[tuple[int, RawRow, bool]] = []

    def inspect(self, rows: Sequence[RawRow], numbers: Ints) -> None:
        states = Counter(map(itemgetter(self.state), rows))
        if self.by_identifier:
            words = _without_digits(states)
            states = Counter(dict.fromkeys(words, 1 if 2 * len(words) < len(states) else 2))
        elif 2 * len(states) > len(rows) >= _SAMPLE:
            # A state that is made from a measurement is always one of a kind, so go by how each row starts.
            stems = [str(row[0]).strip(_NUMERALS) for row in rows]
            rare = {stem for stem, times in Counter(stems).items() if times <= _MOST_SHOWN}
            unusual = (row[self.state] for row in compress(rows, map(rare.__contains__, stems)))
            states = Counter({state: states[state] for state in (*_without_digits(states), *unusual)})
        keys = {state: name_key(cell_text(state)) for state in states}
        headings = {state for state, key in keys.items() if key in self.names}
        odd = {state for state, key in keys.items() if states[state] == 1 or is_usual_missing(key)} | headings
        if odd:
            odd -= {row[self.state] for row in self.usual[:_SAMPLE]}
        usual = [row for row in rows if row[self.state] not in odd] if odd else list(rows[:_SAMPLE])
        self.usual, self.samples = usual if len(usual) >= _SAMPLE else usual + self.usual[:_SAMPLE], {}
        if not self.last:
            self._inspect_start(rows, numbers.tolist(), odd)
        end = zip(numbers[-EDGE_ROWS:].tolist(), rows[-EDGE_ROWS:], strict=True)
        self.last = [*self.last, *((number, row, row[self.state] in odd) for number, row in end)][-EDGE_ROWS:]
        for row, number in self._unusual(rows, numbers.tolist(), odd) if odd else ():
            if len(self.found) > limits.SKIPPED_ROWS:
                return
            at, first = _first_cell(row)
            if row[self.state] in headings and self._repeats_header(row):
                self.found[number] = "This row repeats the header. See that the rows below have the same columns."
            elif message := self._remark(row, at, first):
                self.found[number] = message
            elif len(self.suspects) < limits.SKIPPED_ROWS and self._caption(at, first):
                self._suspect(number, row)

    def conclude(self, table: DataTable) -> dict[int, str]:
        """What to say of each row that is no data, by its number."""
        # A row of maxima has an ordinary state, and must not pass for a sample of the others.
        captioned = {id(row) for _, row, _ in self.last if not _DIGIT.search(_first_cell(row)[1])}
        if 2 * len(captioned) < len(self.usual):
            self.usual, self.samples = [row for row in self.usual if id(row) not in captioned], {}
        for number, row, is_odd in self.last:
            if is_odd or self._caption(*_first_cell(row)) == Caption.WORD_AMONG_IDENTIFIERS:
                self._suspect(number, row)
        if suspects := [self.suspects[number] for number in sorted(self.suspects) if number not in self.found]:
            columns = [table.columns[name] for name in self.measured.values()]
            for number, held in find_summaries(suspects, list(self.found), table, columns, self.request.dataset):
                self.found[number] = f"This row holds {held}, so it sums up the others."
                if self.request.dataset.count:
                    self.found[number] += " If it counts further people, divide its count between two rows."
        for number, row, is_odd in reversed(self.last):
            at, first = _first_cell(row)
            if not is_odd and number not in self.found:
                break
            if number not in self.found and self._caption(at, first) == Caption.WORD_AMONG_IDENTIFIERS:
                problem = f"This row, {quoted(first)}, looks like a summary or a note."
                self.found[number] = f"{problem} If it is a participant, give it an identifier like the others."
        return self.found

    def _repeats_header(self, row: RawRow) -> bool:
        return not Header(list(map(cell_text, row)), self.header.origin).absent(self.request.columns)

    def _unusual(self, rows: Sequence[RawRow], numbers: list[int], odd: set[object]) -> Iterator[tuple[RawRow, int]]:
        """The rows with an odd state. Half a study may be unverified, so those that start as usual are passed over."""
        at = int(self.state == 0 and len(self.header.names) > 1)
        blank = {state for state in odd if is_usual_missing(name_key(cell_text(state)))}
        stems = {str(row[at]).strip(_NUMERALS) for row in self.usual[:_SAMPLE]}
        for row, number in zip(rows, numbers, strict=True):
            if (state := row[self.state]) in odd:
                start = str(row[at])
                if not (state in blank and start[-1:].isalnum() and start.strip(_NUMERALS) in stems):
                    yield row, number

    def _inspect_start(self, rows: Sequence[RawRow], numbers: list[int], odd: set[object]) -> None:
        for row, number in zip(rows[:EDGE_ROWS], numbers, strict=False):
            if row[self.state] not in odd:
                return
            is_under_header = len(self.found) == numbers.index(number)  # with only subheadings between
            if is_under_header and len(self.found) < _SUBHEADINGS and (word := self._subheading(row)):
                remedy = "list that word under indeterminate or dataset.missing"
                if self._lacks_identifier(row):
                    remedy = f"give it an identifier like the others, and {remedy}"
                held = f"words such as {quoted(word)} and no data, as a row of units or questions does"
                self.found[number] = f"This row holds {held}. If it is a participant, {remedy}."
            else:
                self._suspect(number, row)

    def _sample(self, position: int) -> _UsualCells:
        if position not in self.samples:
            self.samples[position] = _UsualCells([_text(row[position]) for row in self.usual[:_SAMPLE]])
        return self.samples[position]

    def _is_named(self, position: int, cell: str) -> bool:
        """Whether the study says what this value means, or it is a usual way to write a missing one."""
        return is_usual_missing(name_key(cell)) or label_key(cell) in self.request.labels(self.header.names[position])

    def _lacks_identifier(self, row: RawRow) -> bool:
        """Whether its first column is blank, where every usual row has an identifier."""
        first, usual = self.named[0], self._sample(self.named[0])
        return first not in self.measured and not _text(row[first]) and usual.are_identifiers and all(usual.cells)

    def _subheading(self, row: RawRow) -> str:
        """A word that shows this row to belong to the header, where none of its cells is like a participant's."""
        cells = {at: cell for at in self.named if not is_usual_missing(name_key(cell := _text(row[at])))}
        if len(self._sample(self.state).keys) < 2:
            return ""
        if any(self._sample(at).resemble(cell) for at, cell in cells.items()):
            return ""
        if any(self._is_named(at, cell) for at, cell in cells.items()) and not self._lacks_identifier(row):
            return ""
        telling = (at for at in cells if self._sample(at).are_numbers or _is_result(self.roles.get(at, ())))
        return next((cells[at] for at in telling), "")

    def _remark(self, row: RawRow, at: int, first: str) -> str:
        """What to say of a row that calls itself a total, or is a note. A cell like the usual ones is neither."""
        role = self.roles.get(at, ())
        if _is_declared(role):
            return ""
        if _is_summary(first, role) and all(name_key(cell_text(other[at])) != name_key(first) for other in self.usual):
            return f"This row, {quoted(first)}, sums up the others."
        # An identifier alone is a participant of whom nothing is known, even where identifiers are long names.
        is_note = _is_prose(first) and not any(map(_text, row[at + 1 :])) and not _mostly_prose(self._sample(at).cells)
        if is_note or not any(_text(row[position]) for position in self.named):
            return f"This row, {quoted(first)}, is a note and no data."
        return ""

    def _caption(self, at: int, first: str) -> Caption:
        if first[:1].isdigit() or not (letters := _letters(first)):
            return Caption.NONE
        usual = self._sample(at)
        if letters in usual.letters or not usual.filled or any_number(first) is not None or self._is_named(at, first):
            return Caption.NONE
        if usual.are_identifiers and not _DIGIT.search(first) and not _is_declared(self.roles.get(at, ())):
            return Caption.WORD_AMONG_IDENTIFIERS
        return Caption.NEW_LABEL if 2 * len(usual.letters) <= len(usual.filled) else Caption.NONE

    def _suspect(self, number: int, row: RawRow) -> None:
        least = Caption.NEW_LABEL if self._lacks_identifier(row) else Caption.NONE
        caption = max(self._caption(*_first_cell(row)), least)
        if caption < Caption.WORD_AMONG_IDENTIFIERS and any(self._signs_of_a_person(row)):
            return
        if not caption and self.request.dataset.count and self._has_a_result(row):
            return  # one cell of a table of counts may well equal the sum of the others
        stands_out = any(self._sample(position).are_outdone_by(_text(row[position])) for position in self.measured)
        if caption or stands_out:
            self.suspects[number] = Suspect(number, caption, stands_out)

    def _has_a_result(self, row: RawRow) -> bool:
        """Whether it has a state or a result that other rows have too, or that the study names."""
        cells = {at: _text(row[at]) for at in self.measured if _is_result(self.roles[at])}
        filled = {at: cell for at, cell in cells.items() if not is_usual_missing(name_key(cell))}
        return any(label_key(cell) in self._sample(at).keys or self._is_named(at, cell) for at, cell in filled.items())

    def _signs_of_a_person(self, row: RawRow) -> Iterator[bool]:
        """An identifier like the others, or a label that they have too."""
        at, first = _first_cell(row)
        usual = self._sample(at)
        if at not in self.measured and at == self.named[0] and usual.are_identifiers:
            yield usual.resemble(first) and not usual.are_outdone_by(first)
        for position in self.measured:
            yield any_number(cell := _text(row[position])) is None and label_key(cell) in self._sample(position).keys


def _without_digits(cells: Iterable[object]) -> list[str]:
    return [cell for cell in cells if isinstance(cell, str) and not cell[-1:].isdecimal() and not _DIGIT.search(cell)]


def _text(cell: object) -> str:
    return cell_text(cell).strip()


def _first_cell(row: RawRow) -> tuple[int, str]:
    return next(((at, text) for at, cell in enumerate(row) if (text := _text(cell))), (0, ""))


def _letters(cell: str) -> str:
    return _NOT_LETTERS.sub("", cell).casefold()


def _is_result(role: KeyPath) -> bool:
    return role[:1] in (("state",), ("tests",))


def _is_declared(role: KeyPath) -> bool:
    """The study accounts for every value of such a column, and "average" may well be one of them."""
    return _is_result(role) or role[:1] == ("exclude",) or role[:2] == ("dataset", "where")


def _is_summary(cell: str, role: KeyPath) -> bool:
    return bool(_TOTAL.fullmatch(cell) or (role[:1] in ((), ("dataset",)) and _STATISTIC.fullmatch(cell)))


def _is_prose(cell: str) -> bool:
    starts_with_sign = bool(cell) and not cell[0].isalnum()
    return len(cell.split()) > 2 or ": " in cell or "=" in cell or starts_with_sign


def _mostly_prose(cells: Sequence[str]) -> bool:
    return 2 * sum(map(_is_prose, cells)) > len(cells)
