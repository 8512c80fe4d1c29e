"""The rows of a reader study as a grid of readers and cases, which must have no gap."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocreport.data.cells.identifiers import missing_words, number_clusters
from rocreport.data.cells.labels import read_labels
from rocreport.data.cohort import (
    INCLUDED,
    OUTSIDE_STUDY,
    Categories,
    Cohort,
    Ledger,
    Measurements,
    Readings,
    Status,
    Truth,
)
from rocreport.data.table import DataColumn, DataTable
from rocreport.errors import Fault, InputError, refuse
from rocreport.stats.arrays import Ints, Mask
from rocreport.study import limits
from rocreport.study.columns import stard_columns
from rocreport.study.model import StudySettings
from rocreport.study.spelling import label_key, quoted

_COMPLETE = "The variance over readers needs every reader's result for every case."
_WHOLE_CASES = (
    "A subgroup or a validation set holds whole cases, each with every reader. If the column describes the case, give "
    "its readings one value. If it describes the reader, build a study for each kind of reader, with dataset.where."
)
_CODE = re.compile(r"\D*\d{1,3}|(reader|rater|observer)?[ _-]?[a-z]")


@dataclass(frozen=True, eq=False)
class ReaderGrid:
    """A row of the file is one reader's reading of one case, and `rows[reader, case]` is its place in the cohort.

    `cases` is a cohort with a row for each case, whose results have a row for each reader. `names` are those of the
    data, and `printed` those of the report.
    """

    names: tuple[str, ...]
    printed: tuple[str, ...]
    rows: Ints
    cases: Cohort


def read_readers(study: StudySettings, table: DataTable, cohort: Cohort) -> ReaderGrid:
    """Readers are in the natural order of their names, and cases in that of their identifiers."""
    dataset, included = study.dataset, cohort.ledger.included
    assert dataset.reader and dataset.id
    case, ledger = _cases(table.columns[dataset.id], cohort.ledger)
    column = table.columns[dataset.reader].needed_in(included)
    names, reader = _readers(column, dataset.missing)
    rows = np.full((len(names), int(case.max()) + 1), -1, np.int64)
    rows[reader, case] = np.arange(len(case))
    ids = table.columns[dataset.id].only(included)
    if (again := np.flatnonzero(rows[reader, case] != np.arange(len(case)))).size:
        twice = (reader == reader[again[0]]) & (case == case[again[0]])
        message = (
            f"{quoted(names[reader[again[0]]])} has {quoted(ids.cell(int(again[0])))} twice. If the rows are different "
            "tests, set dataset.layout: long and give each test its where; otherwise remove the repeat."
        )
        raise InputError(ids.fault(twice, message))
    if (gaps := np.argwhere(rows < 0)).size:
        missing = quoted(ids.cell(int(rows[:, gaps[0, 1]].max())))
        more = f", and {len(gaps) - 1:,} more readings are absent" if len(gaps) > 1 else ""
        message = (
            f"The reader {quoted(names[gaps[0, 0]])} has no row for the case {missing}{more}. {_COMPLETE} Exclude such "
            "cases, or keep the readers who read them all with dataset.where."
        )
        raise InputError(Fault(message, key=("dataset", "reader")))
    refuse(_faults(study, table, cohort, rows, names))
    first = rows[0]
    cases = replace(
        cohort,
        truth=cohort.truth[first],
        count=cohort.count[first],
        readings={name: _stacked(readings, rows) for name, readings in cohort.readings.items()},
        validation_set=None if cohort.validation_set is None else cohort.validation_set[first],
        subgroups=tuple(replace(each, codes=each.codes[first]) for each in cohort.subgroups),
        ledger=ledger,
        characteristics=tuple(_of_cases(each, first) for each in cohort.characteristics),
        stard_columns={key: _of_cases(each, first) for key, each in cohort.stard_columns.items()},
    )
    return ReaderGrid(names, _printed(study, names), rows, cases)


def _stacked(readings: Readings, rows: Ints) -> Readings:
    """A case that has a state has every reader's result, so the first reader's status stands for them all."""
    censored = None if readings.censored is None else readings.censored[rows]
    return replace(readings, value=readings.value[rows], status=readings.status[rows[0]], censored=censored)


def _printed(study: StudySettings, names: tuple[str, ...]) -> tuple[str, ...]:
    """A reader is one person, so a name is replaced by a number. Codes stay, and so do labels that the study gives."""
    variable = study.variable(study.dataset.reader or "")
    given = set(map(label_key, variable.recode.values())) if variable else set()
    if study.report.min_cell == 1 or all(key in given or _CODE.fullmatch(key) for key in map(label_key, names)):
        return names
    return tuple(str(number) for number in range(1, len(names) + 1))


def _cases(column: DataColumn, ledger: Ledger) -> tuple[Ints, Ledger]:
    """The number of each included row's case; and a ledger with an entry for each case."""
    within = ledger.fate != OUTSIDE_STUDY
    column, fate = column.needed_in(within), ledger.fate[within]
    labels = read_labels(column)
    column.refuse(labels.missing(())[labels.codes], "This reading belongs to no case. Fill the cell in.")
    case = number_clusters(column, ())
    is_included = np.bincount(case, fate == INCLUDED) > 0
    message = (
        f"This reading is excluded, and others of its case are not. {_COMPLETE} Exclude by a column that is the "
        "same for all its readings. To leave out a reader, list the others under dataset.where."
    )
    column.refuse(is_included[case] & (fate != INCLUDED), message)
    order = np.lexsort((fate, case))
    first = order[np.diff(case[order], prepend=-1) > 0]
    of_cases = replace(
        ledger, row=ledger.row[within][first], count=ledger.count[within][first], fate=fate[first], id=None
    )
    return (np.cumsum(is_included) - 1)[case[fate == INCLUDED]], of_cases


def _readers(column: DataColumn, missing_codes: tuple[str, ...]) -> tuple[tuple[str, ...], Ints]:
    labels = read_labels(column)
    absent = labels.missing(missing_words(missing_codes))
    column.refuse(absent[labels.codes], "This row has no reader. Fill the cell in.")
    groups, key = labels.groups(~absent), ("dataset", "reader")
    if len(groups) < 2:
        raise InputError(Fault(f"Column {quoted(column.name)} has only one reader. Remove dataset.reader.", key=key))
    if len(groups) > limits.READERS or max(map(len, groups)) > limits.SET_NAME:
        limit = f"{limits.READERS} readers, with {limits.SET_NAME} characters in each name"
        raise InputError(Fault(f"Column {quoted(column.name)} is over the limit of {limit}.", key=key))
    return tuple(groups), labels.group_codes(groups)


def _faults(
    study: StudySettings, table: DataTable, cohort: Cohort, rows: Ints, names: tuple[str, ...]
) -> Iterator[Fault]:
    assert study.state
    included = cohort.ledger.included

    def at(name: str, where: Mask, message: str) -> Iterator[Fault]:
        if where.any():
            yield table.columns[name].only(included).fault(where, message)

    named = [study.state.column, *(entry.column for entry in study.subgroups)]
    named += [entry.column for entry in study.characteristics]
    named += [item.column or "" for item in stard_columns(study).values()]
    described = (*cohort.subgroups, *cohort.characteristics, *cohort.stard_columns.values())
    of_a_case = list(zip(named, (cohort.truth, *map(_values, described)), strict=True))
    if study.validation and cohort.validation_set is not None:
        of_a_case.append((study.validation.column, cohort.validation_set))
    groupings = {entry.column for entry in (*study.subgroups, study.validation) if entry}
    for name, values in of_a_case:
        grid = np.nan_to_num(values[rows], nan=np.inf, posinf=np.inf)
        differing = np.isin(np.arange(len(values)), rows[:, (grid != grid[0]).any(axis=0)][:, :1])
        advice = _WHOLE_CASES if name in groupings else "Give them all one value."
        yield from at(name, differing, f"This differs between the readings of one case. {advice}")
    message = (
        "This case has no reference standard, which a reader study cannot correct for. If it is missing by chance "
        "alone, add unverified: chance under state."
    )
    if not study.state.unverified:
        yield from at(study.state.column, cohort.truth == Truth.UNVERIFIED.value, message)
    known = cohort.truth <= Truth.POSITIVE.value
    for index, test in enumerate(study.tests):
        usable = cohort.readings[test.name].status == Status.USABLE.value
        if known.any() and not (has_any := usable[rows].any(axis=1)).all():
            yield Fault(
                f"The reader {quoted(names[has_any.argmin()])} has no result at all for {quoted(test.name)}. "
                f"{_COMPLETE} A program is no reader: give its results a column of their own, repeated in every "
                "reader's rows.",
                key=("tests", index),
            )
            continue
        message = (
            f"This reading has no usable result for {quoted(test.name)}. {_COMPLETE} Fill it in, count it as one of "
            "the test's levels, or exclude the whole case."
        )
        yield from at(
            study.state.column if test.column not in table.columns else test.column,
            known & ~usable,
            message,
        )


def _values(column: Categories | Measurements) -> NDArray[Any]:
    return column.codes if isinstance(column, Categories) else column.values


def _of_cases(column: Categories | Measurements, rows: Ints) -> Categories | Measurements:
    if isinstance(column, Categories):
        return replace(column, codes=column.codes[rows])
    return replace(column, values=column.values[rows])
