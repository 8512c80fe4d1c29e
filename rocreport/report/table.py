"""A table as data. A column that is blank in every row does not appear."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from rocreport.report import formatting
from rocreport.report.formatting import NBSP, capital
from rocreport.report.terms import Words
from rocreport.results.evaluation import Evaluation
from rocreport.stats.estimate import Estimate, Reason

LONGEST_LABEL_IN_A_COLUMN = 28
# Where one of these is withheld in every row, a note takes the place of its column of dashes.
_DISPENSABLE = ("p", "average_precision")


@dataclass(frozen=True)
class Cell:
    """`detail` goes on a second line. `withheld` says why the value or its limits are absent.

    `value` is the number behind the text. A cell that never `applies` to its row is left empty, with no dash.
    """

    text: str = ""
    limits: str = ""
    detail: str = ""
    withheld: Reason | None = None
    number: bool = True
    strong: bool = False
    applies: bool = True
    value: float | None = field(default=None, compare=False)
    # The decimals of `value` that the text shows, where they vary down a column.
    places: int | None = field(default=None, compare=False)

    @property
    def blank(self) -> bool:
        return not self.text and self.withheld is None


@dataclass(frozen=True)
class Column:
    """`term` and `group` are keys of terms.toml: the column's heading, and one that spans it and its neighbours.

    A `label` is printed in place of the term, which then only tells the column from the others.
    """

    term: str
    group: str = ""
    label: str = ""


@dataclass(frozen=True)
class Heading:
    """A column as it is printed."""

    column: Column
    text: str
    group: str
    number: bool


@dataclass(frozen=True)
class RowGroup:
    """Rows under a label that spans the table. The first cell of each row is its heading."""

    label: str
    rows: tuple[tuple[Cell, ...], ...]


@dataclass(frozen=True)
class Table:
    headings: tuple[Heading, ...]
    groups: tuple[RowGroup, ...]
    # The first column is the same throughout each group, and is printed once.
    labels_beside: bool = False
    # The headings of the columns that were withheld whole, each with its reason.
    omitted: tuple[tuple[str, Reason], ...] = ()
    # The tests that have rows here, in a table that `by_test` made.
    tests: tuple[Evaluation, ...] = field(default=(), compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return [row for group in self.groups for row in group.rows]

    @property
    def primary(self) -> "Table":
        """The rows of the primary cut-offs: those in bold, or all where there was no need to mark any."""
        bold = tuple(row for row in self.rows if any(cell.strong for cell in row))
        return replace(self, groups=(RowGroup("", bold),)) if bold else self

    def has(self, term: str) -> bool:
        """Whether a column, or a group of them, has this term."""
        return any(term in (heading.column.term, heading.column.group) for heading in self.headings)

    def ranked(self, term: str, group: str | None = None) -> list[Cell]:
        """The numbers under this term, lowest first, for the text to quote."""
        return sorted((cell for cell in self._under(term, group) if cell.value is not None), key=_order_as_printed)

    def withholds(self, term: str, group: str | None = None) -> bool:
        """Whether a number under this term is not given, so that the others do not speak for every row."""
        return any(cell.value is None and cell.withheld for cell in self._under(term, group))

    def _under(self, term: str, group: str | None) -> Iterator[Cell]:
        columns = enumerate(heading.column for heading in self.headings)
        places = [place for place, column in columns if column.term == term and group in (None, column.group)]
        return (row[place] for row in self.rows for place in places)


def _order_as_printed(cell: Cell) -> tuple[float, float]:
    """97.6% that prints as 98% comes after 97.7%, or a range would seem to run backwards."""
    value = cell.value or 0
    return value if cell.places is None else round(value, cell.places), value


Row = dict[Column, Cell]
BLANK = Cell()
EMPTY = Cell(applies=False)


def row(group: str = "", /, **cells: Cell | str) -> Row:
    """Cells by the terms of their columns, under one spanning heading if `group` is given. Join parts with `|`.

    A string stands for a cell of `text`.
    """
    return {Column(term, group): text(cell) if isinstance(cell, str) else cell for term, cell in cells.items()}


def text(label: str) -> Cell:
    return Cell(label, number=False)


def count(value: int | None) -> Cell:
    return BLANK if value is None else Cell(formatting.count(value), value=value)


def number(value: float | None, style: str, withheld: Reason | None = None) -> Cell:
    return Cell(withheld=withheld) if value is None else Cell(formatting.number(value, style), value=value)


def p_value(value: float | None, withheld: Reason | None = None) -> Cell:
    return Cell(withheld=withheld) if value is None else Cell(formatting.p_value(value))


def p_of(owner: Any, name: str = "p") -> Cell:
    """The P value in a field of `owner`, or the reason that `owner` gives for its absence."""
    return p_value(getattr(owner, name), owner.withheld.get(name))


def head_counts(owner: Any) -> dict[str, Cell]:
    """Its cases and its controls, by the terms of their columns."""
    return {"present": count(owner and owner.n_positive), "absent": count(owner and owner.n_negative)}


def limits(value: Estimate | None, style: str) -> Cell:
    return Cell(formatting.limits(value, style), withheld=value.withheld if value else None)


def plain_auc(value: Estimate | None) -> Row:
    """The unwidened limits of an AUC, and its standard error."""
    se = Cell(formatting.fixed(value.se, 4)) if value and value.se is not None else BLANK
    return row("plain", limits=limits(value, "share3"), se=se)


def verdict(words: Words, value: bool | None, withheld: Reason | None = None) -> Cell:
    return Cell(withheld=withheld) if value is None else Cell(words["yes" if value else "no"])


def estimate(value: Estimate | None, style: str, withheld: Reason | None = None, *, counts: bool = False) -> Cell:
    if value is None:
        return Cell(withheld=withheld)
    # No estimate from the points of a curve has limits, which the text says once.
    reason = None if value.withheld is Reason.CURVE_POINTS else value.withheld
    detail = formatting.fraction(value) if counts else ""
    places = formatting.places_of(value, style) + formatting.STYLES[style].scaled(1).adjusted()
    printed = formatting.point(value, style), formatting.limits(value, style)
    return Cell(*printed, detail, reason, value=value.value, places=places)


def measure(owner: Any, name: str, style: str, *, counts: bool = False) -> Cell:
    """The estimate in a field of `owner`, or the reason that `owner` gives for its absence."""
    if owner is None:
        return BLANK
    reason = getattr(owner, "withheld", {}).get(name, Reason.UNDEFINED)
    return estimate(getattr(owner, name), style, reason, counts=counts)


def measures(owner: Any, style: str, *names: str, group: str = "", counts: bool = False) -> Row:
    """Columns for fields of `owner` that have the names of their terms."""
    return {Column(name, group): measure(owner, name, style, counts=counts) for name in names}


def rates(owner: Any, style: str = "percent", *, group: str = "", counts: bool = True) -> Row:
    return measures(owner, style, "sensitivity", "specificity", group=group, counts=counts)


def grouped(words: Words, groups: Iterable[tuple[str, Iterable[Row]]]) -> Table:
    filled = [(label, listed) for label, rows in groups if (listed := list(rows))]
    cells: dict[Column, list[Cell]] = {}
    for column, cell in (item for _, rows in filled for row in rows for item in row.items()):
        cells.setdefault(column, []).extend([] if cell.blank else [cell])
    omitted = _omitted(cells)
    columns = [column for column, held in cells.items() if held and column.term not in omitted]
    headings = tuple(_heading(words, column, cells[column]) for column in columns)
    body = tuple(
        RowGroup(label, tuple(tuple(row.get(column, BLANK) for column in columns) for row in rows))
        for label, rows in filled
    )
    notes = tuple((capital(words[term]), reason) for term, reasons in omitted.items() for reason in reasons)
    return Table(headings, body, omitted=notes)


def by_test(words: Words, groups: Iterable[tuple[Evaluation, Iterable[Row]]]) -> Table:
    """Rows for each test, which is named in a first column or, if the labels are long, in a line above them."""
    shown = [(test, listed) for test, rows in groups if (listed := list(rows))]
    tests, filled = tuple(test for test, _ in shown), [(test.label, rows) for test, rows in shown]
    if any(len(label) > LONGEST_LABEL_IN_A_COLUMN for label, _ in filled) and any(len(rows) > 1 for _, rows in filled):
        return replace(grouped(words, filled), tests=tests)
    named = [("", [row(test=label) | cells for cells in rows]) for label, rows in filled]
    return replace(grouped(words, named), labels_beside=True, tests=tests)


def of_section(rows: Callable[[Any], Iterable[Row]]) -> cached_property[Table]:
    """Turns a section's method that yields rows into a property that holds their table."""
    return cached_property(lambda section: section.tabulated(rows(section)))


def of_each_test(rows: Callable[[Any, Evaluation], Iterable[Row]]) -> cached_property[Table]:
    """Like `of_section`, for a method that yields the rows of one test. A test with none is left out."""
    return cached_property(lambda section: section.by_test(partial(rows, section)))


def with_zeros(table: Table) -> Table:
    """A table of counts, with 0 in each blank cell."""
    return with_blanks(table, count(0))


def with_blanks(table: Table, filler: Cell) -> Table:
    groups = (
        RowGroup(group.label, tuple(tuple(filler if cell.blank else cell for cell in row) for row in group.rows))
        for group in table.groups
    )
    return replace(table, groups=tuple(groups))


def _omitted(columns: Mapping[Column, Sequence[Cell]]) -> dict[str, list[Reason]]:
    found = {}
    for term in _DISPENSABLE:
        held = [cell for column, cells in columns.items() if column.term == term for cell in cells]
        if held and not any(cell.text for cell in held):
            found[term] = list(dict.fromkeys(cell.withheld for cell in held if cell.withheld))
    return found


def _heading(words: Words, column: Column, cells: Sequence[Cell]) -> Heading:
    name = column.label or capital(words[column.term])
    if not column.label and any(cell.limits for cell in cells):
        name += f" ({words['ci'].replace(' ', NBSP)})"
    group = capital(words[column.group]) if column.group else ""
    return Heading(column, name, group, any(cell.number for cell in cells))
