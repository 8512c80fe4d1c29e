"""The participants as arrays, and the ledger that accounts for every row of the file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocreport.stats.arrays import Floats, Ints, Mask

INCLUDED = -1
OUTSIDE_STUDY = -2


class Truth(IntEnum):
    """What the reference standard said."""

    NEGATIVE = 0
    POSITIVE = 1
    INDETERMINATE = 2
    UNVERIFIED = 3


class Status(IntEnum):
    """Whether an index test gave a result."""

    USABLE = 0
    MISSING = 1
    INDETERMINATE = 2


@dataclass(frozen=True)
class Predictor:
    """A column of a model. NaN is missing. The `values` of a categorical one are places in its `labels`."""

    name: str
    values: Floats
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Readings:
    """One test's result in each row of the cohort.

    `value` is in the user's units; a level's index for an ordinal test; 0 or 1 for a binary one; and NaN unless the
    row is usable. `<x` is held as the float just below x and `>x` as the float just above; `≤x` and `≥x` as x.
    `censored` is −1 where the true result is at or below `value`, +1 where at or above, and 0 where it was measured.
    `cutoff_columns` has, for each cut-off that varies, the place of each row's group or the value of the formula.
    `cutoff_texts` has what the report may print for each: its column's label, or its formula without private values.

    A model has `predictors`, and no `value` until it is fitted.
    """

    value: Floats
    status: NDArray[np.int8]
    censored: NDArray[np.int8] | None = None
    cutoff_columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    cutoff_texts: Mapping[str, str] = field(default_factory=dict)
    predictors: tuple[Predictor, ...] = ()


@dataclass(frozen=True)
class Categories:
    """A column of labels. `codes` index `labels`, which are in printing order; −1 is missing."""

    labels: tuple[str, ...]
    codes: Ints


@dataclass(frozen=True)
class Measurements:
    """A column of numbers. NaN is missing. `is_censored` if any stands for a result beyond a measuring range."""

    values: Floats
    is_censored: bool = False


@dataclass(frozen=True)
class FileRows:
    """Every data row of one file that was matched by identifier, with its `entry` in the ledger and its own `fate`."""

    row: Ints
    entry: Ints
    fate: NDArray[np.int16]


@dataclass(frozen=True)
class Ledger:
    """Every data row of the file, in its order. The cohort is the rows whose fate is `INCLUDED`.

    Any other fate is `OUTSIDE_STUDY` (by `dataset.where`, or a count of 0) or the index of the exclusion that
    removed the row. `row` is the number that a spreadsheet or editor shows. `outside` rows were left out by `where`.

    In a long layout or a join, an entry is a participant, and `files` has the rows of each file. `row` is then the
    participant's first in the main file, or 0.
    """

    row: Ints
    count: Ints
    fate: NDArray[np.int16]
    id: NDArray[np.object_] | None = None
    outside: int = 0
    files: tuple[FileRows, ...] = ()

    @property
    def included(self) -> Mask:
        return np.equal(self.fate, INCLUDED)

    def kept_from(self, main: "Ledger") -> Mask:
        """For each row that the main analysis includes, whether this secondary one does too."""
        return self.included[main.included]


@dataclass(frozen=True)
class ColumnReading:
    """How one column was understood, such as "numbers with a decimal comma". It quotes no cell, so may be printed."""

    column: str
    role: str
    read_as: str


@dataclass(frozen=True)
class Values:
    """Those that may be printed, and how many others there are."""

    shown: tuple[str, ...]
    hidden: int


@dataclass(frozen=True)
class Recoding:
    """`new` is None where it may not be printed."""

    old: Values
    new: str | None


@dataclass(frozen=True)
class Definition:
    """A variable, or a test that has its own rows of a long layout. It holds no rare value, so may be printed."""

    name: str
    label: str = ""
    unit: str = ""
    formula: str = ""
    censored: str | None = None
    source: str = ""
    where: tuple[tuple[str, Values], ...] = ()
    recodings: tuple[Recoding, ...] = ()
    is_test: bool = False
    tests_for_missing: bool = False


@dataclass(frozen=True)
class Source:
    """How the file was read. It names no file, folder or sheet's content, so may be printed.

    `skipped_rows` are the numbers of the rows below the header that `dataset.skip_rows` left out, in order.
    `hidden_rows` counts the rows of data that a workbook hides or filters out, which are read like any other. It
    is None for a workbook whose format is not inspected for them.
    In a long layout or a join, the file has `rows` of data for so many `identifiers`, and the main one says how many
    there are `identifiers_in_all`, with the `joined` files.
    """

    format: str
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    columns: tuple[ColumnReading, ...] = ()
    skipped_rows: tuple[int, ...] = ()
    hidden_rows: int | None = 0
    definitions: tuple[Definition, ...] = ()
    rows: int | None = None
    identifiers: int | None = None
    identifiers_in_all: int | None = None
    joined: "tuple[Source, ...]" = ()

    @property
    def all_hidden_rows(self) -> int:
        return sum(table.hidden_rows or 0 for table in (self, *self.joined))

    @property
    def may_hide_rows(self) -> bool:
        return any(table.hidden_rows is None for table in (self, *self.joined))


@dataclass(frozen=True)
class Cohort:
    """The rows that remain after `where` and `exclude`. Every array has one entry a row; for curve points, none.

    `count` is at least 1. `cluster` numbers the clusters from 0 in the sorted order of their labels, so that the
    order of the rows does not matter. `readings` go by test name; `subgroups` and `characteristics`
    follow the study's order; `stard_columns` goes by key (`severity`, `other_diagnoses`, `interval`, ...).
    `negative_labels` has, by column, a value that was read as negative, so that a user can confirm an unnamed one.
    `validation_set` is 0 in the development rows, and numbers the held-out sets from 1.
    `verified_by` has a code in each row for each column under `state.verified_by`; −1 is missing.
    `secondary` has the cohort of each secondary analysis, whose ledger has the same rows.
    """

    truth: NDArray[np.int8]
    count: Ints
    readings: Mapping[str, Readings]
    ledger: Ledger
    source: Source
    cluster: Ints | None = None
    validation_set: NDArray[np.int8] | None = None
    verified_by: tuple[Ints, ...] = ()
    subgroups: tuple[Categories, ...] = ()
    characteristics: tuple[Categories | Measurements, ...] = ()
    stard_columns: Mapping[str, Categories | Measurements] = field(default_factory=dict)
    negative_labels: Mapping[str, str] = field(default_factory=dict)
    # By test name, the columns that its adjusted curve allows for.
    covariates: Mapping[str, tuple[Categories | Measurements, ...]] = field(default_factory=dict)
    secondary: tuple["Cohort", ...] = ()

    @property
    def development(self) -> Mask:
        return np.ones(len(self.truth), np.bool_) if self.validation_set is None else self.validation_set == 0

    @property
    def held_out(self) -> Mask | None:
        return None if self.validation_set is None else self.validation_set > 0
