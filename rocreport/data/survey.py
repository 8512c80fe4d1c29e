"""What each column of a data file holds, before there is a study to say what it means."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rocreport.data.cells.identifiers import identifiers, near_matches, repeated_rows
from rocreport.data.cells.labels import read_labels
from rocreport.data.cells.numbers import read_numbers
from rocreport.data.layout.header import Request
from rocreport.data.read import read_tables
from rocreport.data.roles.descriptors import MOST_CODES
from rocreport.data.table import DataColumn, no_table
from rocreport.errors import InputError
from rocreport.study.model import Dataset
from rocreport.study.spelling import listed, quoted

MOST_LABELS = 12


@dataclass(frozen=True)
class ColumnSurvey:
    """`labels` has each value with its number of rows, if there are few. `words` are those among numbers."""

    name: str
    missing: int
    is_numeric: bool
    labels: dict[str, int]
    words: tuple[str, ...]
    cells: DataColumn = field(repr=False)

    @property
    def is_measured(self) -> bool:
        """Whether it holds numbers, and too many different ones to be codes."""
        return self.is_numeric and not 0 < len(self.labels) <= MOST_CODES

    @cached_property
    def near_matches(self) -> Sequence[Sequence[str]]:
        """Groups of identifiers that may be spellings of one."""
        return near_matches(identifiers(self.cells))

    @property
    def summary(self) -> str:
        if self.labels and not self.is_measured:
            held = ", ".join(f"{label[:30]} ({rows:,})" for label, rows in self.labels.items())
        elif self.is_numeric:
            held = f"numbers, and {listed(self.words, 3)}" if self.words else "numbers"
        else:
            held = "text" if self.words else "empty"
        return f"{held}; {self.missing:,} missing" if self.missing and held != "empty" else held


@dataclass(frozen=True)
class Survey:
    """One table. `sheet` is None where the file has no other."""

    sheet: str | None
    rows: int
    columns: Sequence[ColumnSurvey]
    dataset: Dataset
    _parts: dict[tuple[str, str, str], ColumnSurvey] = field(default_factory=dict, repr=False, compare=False)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def __getitem__(self, name: str) -> ColumnSurvey:
        return self.columns[self.names.index(name)]

    def part(self, name: str, where: str, value: str) -> ColumnSurvey:
        """Of a column, the rows in which another holds `value`. It is kept, since every later question needs it."""
        if (key := (name, where, value)) not in self._parts:
            labels = read_labels(self[where].cells)
            rows = labels.matching([value], ())[labels.codes]
            self._parts[key] = _survey_column(self[name].cells.only(rows), self.dataset)
        return self._parts[key]

    def repeats_a_pair(self, first: str, second: str) -> bool:
        """Whether two rows are alike in both columns."""
        pairs = zip(identifiers(self[first].cells), identifiers(self[second].cells), strict=True)
        return len(set(pairs)) < self.rows

    def repeats(self, identifier: str, state: str) -> str:
        """Sentences on the identifiers that occur more than once, or nothing where none does."""
        column = self[identifier].cells
        cells = identifiers(column)
        if not (repeats := repeated_rows(cells)):
            return ""
        rows = " and ".join(map(str, column.row[repeats[0][:2]]))
        found = f"{len(repeats):,} of the identifiers {'is' if len(repeats) == 1 else 'are'} repeated"
        example = f"such as {quoted(cells[repeats[0][0]])} in {column.origin.unit}s {rows}"
        labels = read_labels(self[state].cells)
        states = np.where(labels.missing(()), "", labels.keys)[labels.codes].tolist()
        mixed = sum(len({states[row] for row in rows} - {""}) > 1 for rows in repeats)
        return f"{found}, {example}." + (f" For {mixed:,}, {quoted(state)} differs between the rows." if mixed else "")


def survey_file(content: bytes, dataset: Dataset) -> list[Survey]:
    tables = read_tables(content, Request(dataset))
    surveys = []
    for table in tables:
        if len(table.row) and table.columns:
            columns = [_survey_column(column, dataset) for column in table.columns.values()]
            sheet = table.source.sheet if dataset.sheet or len(tables) > 1 else None
            surveys.append(Survey(sheet, len(table.row), columns, dataset))
    if not surveys:
        raise no_table(dataset.path)
    return surveys


def _survey_column(column: DataColumn, dataset: Dataset) -> ColumnSurvey:
    try:
        numbers = read_numbers(column, dataset)
    except InputError:  # the decimal mark is in doubt, but either gives numbers
        numbers = read_numbers(column, dataset.model_copy(update={"decimal": "."}))
    values = numbers.value[~np.isnan(numbers.value)]
    is_numeric = len(values) > numbers.unreadable.sum()
    missing = len(column) - len(values) - int(numbers.unreadable.sum())
    words = read_labels(column.only(numbers.unreadable))
    spelt_words = tuple(words.groups(np.arange(len(words.cells)) < 10 * MOST_LABELS))
    labels = _few_labels(column) if len(np.unique(values)) + len(spelt_words) <= MOST_LABELS else {}
    return ColumnSurvey(column.name, missing, bool(is_numeric), labels, spelt_words, column)


def _few_labels(column: DataColumn) -> dict[str, int]:
    labels = read_labels(column)
    rows = np.bincount(labels.codes)
    found = {name: int(rows[cells].sum()) for name, cells in labels.groups(~labels.missing(())).items()}
    # Where no value recurs they are names or measurements, and do not belong in a study file.
    return found if len(found) <= 2 or max(found.values()) > 1 else {}
