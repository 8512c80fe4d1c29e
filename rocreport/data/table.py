"""The cells of the columns that a study names, whatever the format that they came from."""

import datetime
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocreport.data.cohort import Source
from rocreport.errors import Cells, Cure, Fault, InputError, KeyPath, Origin, refuse
from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.study import limits
from rocreport.study.spelling import quoted

TEXT = np.dtypes.StringDType()
BLOCK = 50_000
_OTHER_ROWS = 5
Texts = NDArray[Any]  # of `TEXT`
CuresOfValue = Callable[[str], Iterable[Cure]]
PASSWORD_ADVICE = "The file is password-protected. Save a copy without the password."


@dataclass(frozen=True)
class PendingFault:
    """The rows of a table in which a column has no proper value, and the faults of any of them.

    It is raised only if those rows are needed, so that an exclusion also removes a row's faults.
    """

    rows: Mask
    faults: Callable[[Mask], list[Fault]]


@dataclass(frozen=True)
class DataColumn:
    """One column of a file, with the number of each row.

    A cell is in `stored` where the file holds it as a number, and else in `text`. The other is NaN or empty.
    Either is None where the column has no cell of that kind. No text holds a NUL.
    `value_labels` go by the text of their codes, and `declared_missing` are the codes that the file itself marks as
    missing. `case_sensitive` has the `label_key` of the labels that the study tells apart by letter case. `whole` is
    the file's column, where this is a part of it. `periods`, such as months, are what its numbers stand for, where the
    file shows them as dates that have no day.

    A variable may settle its own `decimal` mark. One that `is_calculated` by a formula holds no missing-value codes,
    and has its numbers `unrounded` for later formulas, with yes as 1. Any other variable has its `recode`.

    After a join, `row` is 0 where the file has none for a participant. If the column is in further files too,
    `elsewhere` has the origin and the row numbers of each.
    """

    name: str
    origin: Origin
    row: Ints
    text: Texts | None = None
    stored: Floats | None = None
    value_labels: Mapping[str, str] = field(default_factory=dict)
    declared_missing: frozenset[str] = frozenset()
    case_sensitive: frozenset[str] = frozenset()
    whole: "DataColumn | None" = None
    decimal: str | None = None
    is_calculated: bool = False
    unrounded: Floats | None = None
    recode: Mapping[str, str] | None = None
    pending: tuple[PendingFault, ...] = ()
    elsewhere: tuple[tuple[Origin, Ints], ...] = ()
    periods: str | None = None

    def __len__(self) -> int:
        return len(self.row)

    @property
    def is_stored(self) -> Mask:
        """Marks the cells that the file holds as numbers."""
        return np.zeros(len(self), bool) if self.stored is None else ~np.isnan(self.stored)

    @property
    def is_filled(self) -> Mask:
        return self.is_stored if self.text is None else self.is_stored | (self.text != "")

    def text_blocks(self) -> Iterator[tuple[slice, list[str]]]:
        """Python's strings take five times the room, so a long column is never turned into them at once."""
        if self.text is not None:
            for start in range(0, len(self), BLOCK):
                yield slice(start, start + BLOCK), self.text[start : start + BLOCK].tolist()

    def only(self, keep: Mask) -> "DataColumn":
        if keep.all():
            return self
        text, stored = (None if cells is None else cells[keep] for cells in (self.text, self.stored))
        part = replace(self, row=self.row[keep], text=text, stored=stored, whole=self.whole or self, unrounded=None)
        return replace(part, elsewhere=tuple((origin, row[keep]) for origin, row in self.elsewhere))

    def with_cells(self, rows: Mask, cells: str | Texts) -> "DataColumn":
        """With this text in place of whatever these rows hold."""
        text = np.zeros(len(self), TEXT) if self.text is None else self.text.copy()
        text[rows] = cells
        return replace(self, text=text, stored=None if self.stored is None else np.where(rows, np.nan, self.stored))

    def doubting(self, rows: Mask, message: str) -> "DataColumn":
        """The column, which now refuses these rows wherever they are needed."""
        return replace(self, pending=(*self.pending, PendingFault(rows, lambda among: [self.fault(among, message)])))

    def refuse_pending(self, rows: Mask) -> None:
        needed = ((pending, pending.rows & rows) for pending in self.pending)
        faults = [fault for pending, among in needed if among.any() for fault in pending.faults(among)]
        refuse(dict.fromkeys(faults))

    def needed_in(self, rows: Mask) -> "DataColumn":
        """As `only`, for a table's column whose values in these rows are to be used."""
        self.refuse_pending(rows)
        return self.only(rows)

    def cell(self, index: int) -> str:
        if self.stored is not None and not np.isnan(self.stored[index]):
            return number_text(float(self.stored[index]))
        return "" if self.text is None else str(self.text[index])

    def skipping(self, where: Mask) -> Iterator[Cure]:
        """Where a strange value stands once, at an end of the table, as a unit or a total would."""
        every, rows = (self.whole or self).row, self.row[where]
        if len(rows) == 1 and rows[0] and rows[0] in (*every[:2], *every[-2:]):
            yield self.origin.skipping(rows[0])

    def as_missing(self, cell: str) -> Iterator[Cure]:
        if not self.is_calculated:
            yield Cure.listing("It stands for no value, in any column", ("dataset", "missing"), cell)

    def as_no_result(self, cell: str, key: KeyPath) -> Iterator[Cure]:
        """For the state or the test at `key`."""
        method = "reference standard" if key == ("state",) else "test"
        yield Cure.listing(f"The {method} gave no usable result", (*key, "indeterminate"), cell)
        yield from self.as_missing(cell)

    def place_of(self, where: Mask | list[int]) -> Cells:
        """After a join, each cell is in the first file that has a row for it."""
        found, unplaced = [], np.ones(len(self.row[where]), bool)
        for origin, row in ((self.origin, self.row), *self.elsewhere):
            rows = row[where]
            if len(own := rows[unplaced & (rows > 0)]):
                found.append(Cells(origin, int(own[0]), self.name, own))
            unplaced &= rows == 0
        return replace(found[0], elsewhere=tuple(found[1:])) if found else Cells(self.origin, None, self.name)

    def fault(self, where: Mask | list[int], message: str, cures: Iterable[Cure] = ()) -> Fault:
        """A fault at these cells, whose message says where the first few are."""
        place = self.place_of(where)
        if not place.row:
            message += " (Someone in a joined table has no row here.)"
        elif others := list(islice(place.rows, 1, 1 + _OTHER_ROWS)):
            unlisted = len(place.rows) - 1 - len(others)
            numbers = ", ".join(map(str, others)) + (f" and {unlisted:,} more" if unlisted else "")
            message += f" (Also {place.origin.unit}{'s' if len(others) > 1 else ''} {numbers}.)"
        return Fault(message, place, cures=tuple(cures))

    def refuse(self, where: Mask, message: str) -> None:
        """Raises `fault` if there are any such cells."""
        if where.any():
            raise InputError(self.fault(where, message))

    def refuse_value(self, where: Mask, problem: str) -> None:
        """As `refuse`, with a message that quotes the first of these cells and goes on with `problem`."""
        if where.any():
            cell = self.cell(int(where.argmax())).strip()
            raise InputError(self.fault(where, f"{quoted(cell) if cell else 'An empty cell'} {problem}"))


@dataclass(frozen=True)
class MatchedRows:
    """The rows of one file, with the number of each one's `person`, and whether `dataset.where` has `kept` it.

    `entry` is the row of the table that each went into. It is None where they serve all the rows of their person.
    """

    origin: Origin
    row: Ints
    person: Ints
    entry: Ints | None
    kept: Mask
    skipped: Mapping[int, str]


@dataclass(frozen=True)
class DataTable:
    """The columns that were read, under the study's spelling of their names.

    `assumed_encoding` is the code page of a file that is not Unicode, where neither the file nor the study names one.
    `skipped` has the cells of each row that `dataset.skip_rows` left out, by its number. `headings` are all the
    names in the header.

    A table that was matched by identifier has each row's `person`, and the rows of its `files`. In a long layout,
    `selected` has the rows that `dataset.where` picks, by column, and `common_values` the columns and values under any
    `where` that enough people share to be printed.
    """

    columns: Mapping[str, DataColumn]
    row: Ints
    origin: Origin
    source: Source
    assumed_encoding: str | None = None
    skipped: Mapping[int, str] = field(default_factory=dict)
    headings: Sequence[str] = ()
    person: Ints | None = None
    files: tuple[MatchedRows, ...] = ()
    selected: Mapping[str, Mask] = field(default_factory=dict)
    common_values: frozenset[tuple[str, str]] = frozenset()

    def only(self, keep: Mask) -> "DataTable":
        if keep.all():
            return self
        columns = {name: replace(column.only(keep), whole=None) for name, column in self.columns.items()}
        return replace(self, columns=columns, row=self.row[keep])


def number_text(number: float) -> str:
    return repr(number).removesuffix(".0")


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else number_text(float(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return "" if cell is None else str(cell).replace("\0", "")


def typed_column(name: str, origin: Origin, row: Ints, cells: Sequence[object]) -> DataColumn:
    """From Python's values. Booleans, dates and whole numbers too long for a float become text."""
    is_number = [type(cell) is float or _fits_a_float(cell) for cell in cells]
    stored = np.array([cell if number else np.nan for cell, number in zip(cells, is_number, strict=True)], np.float64)
    text = ["" if number else cell_text(cell) for cell, number in zip(cells, is_number, strict=True)]
    return DataColumn(name, origin, row, np.array(text, TEXT) if any(text) else None, stored)


def _fits_a_float(cell: object) -> bool:
    if isinstance(cell, str | bool) or not isinstance(cell, Real):
        return False
    return not isinstance(cell, int | np.integer) or abs(int(cell)) <= 2**53


def as_typed_in(single: NDArray[np.floating[Any]]) -> Floats:
    """A single-precision 0.7 is 0.699999988. Its shortest decimal is what was entered."""
    distinct, codes = np.unique(single, return_inverse=True)
    return np.array([float(str(value)) for value in distinct], np.float64)[codes]


def is_empty(cells: Iterable[object]) -> bool:
    return all(isinstance(cell, str) and not cell.strip() for cell in cells)


def check_row_count(rows: int, origin: Origin) -> None:
    if rows > limits.ROWS:
        message = f"There are more than the limit of {limits.ROWS:,} rows. Count equal rows, and set dataset.count."
        raise InputError(Fault(message, origin.name))


def damaged(name: str, kind: str) -> InputError:
    advice = "It may be truncated, damaged or of another kind. Copy it again, or open it and save it afresh."
    return InputError(Fault(f"This {kind} cannot be read. {advice}", name))


def no_table(name: str) -> InputError:
    return InputError(Fault("There is no table here. It needs a row of column names, then the data.", name))
