"""What `rocreport check` points out: things that may be right, and that only the authors can judge."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from rocreport.data.cells.doubts import undeclared_codes
from rocreport.data.cells.identifiers import identifiers, near_matches, repeated_rows
from rocreport.data.cells.labels import ERROR_CELL, read_labels
from rocreport.data.cells.numbers import read_numbers
from rocreport.data.cohort import Cohort, Status
from rocreport.data.layout.header import looks_like_identifier
from rocreport.data.table import DataColumn, DataTable
from rocreport.errors import InputError
from rocreport.stats.arrays import Ints
from rocreport.study.columns import named_columns, picked_name, used_variables, with_sources
from rocreport.study.model import StudySettings
from rocreport.study.spelling import listed, name_key, quoted

_MOST_SHOWN = 5


@dataclass(frozen=True)
class ColumnSummary:
    """The counts are of participants. `span` is the least and greatest number. A formula fails for the `undefined`."""

    name: str
    labels: Mapping[str, int]
    missing: int
    span: tuple[float, float] | None = None
    censored: int = 0
    undefined: int = 0
    is_used: bool = True


def points_to_check(study: StudySettings, table: DataTable, cohort: Cohort) -> list[str]:
    """Sentences for the terminal. They quote cells, so they belong in no report."""
    return list(dict.fromkeys(_points(study, table, cohort)))


def _points(study: StudySettings, table: DataTable, cohort: Cohort) -> Iterator[str]:
    included = cohort.ledger.included
    numeric = {reading.column for reading in cohort.source.columns if reading.read_as.startswith("numbers")}
    used, selecting = named_columns(study), {*study.dataset.where, *(rule.column for rule in study.exclude)}
    used |= {picked_name(name, where): key for name, where, key in study.picks}
    recoded = [each.source for each in study.variables.values()]
    formulas = [variable for variable in study.variables.values() if variable.formula]
    in_formulas = with_sources(study, [name for variable in formulas for name in variable.inputs])
    for name, whole in table.columns.items():
        if name in (study.dataset.id, study.dataset.cluster) and whole.text is not None:
            yield from _near_matches(whole.only(included))
        if whole.is_calculated:
            continue
        column = whole if name in selecting else whole.only(included)
        if name in used:
            yield from _error_cells(column)
            if column.name in numeric:
                yield from _missing_codes(column, study)
            elif name_key(name) in in_formulas:
                with suppress(InputError):  # labels may pass for doubtful numbers
                    yield from _missing_codes(column, study)
            elif name not in (study.dataset.id, study.dataset.cluster, *recoded):
                yield from _merges(column)
        is_undeclared = study.dataset.rows_are_unexplained and study.state is not None
        if is_undeclared and (name not in used or (name in selecting and looks_like_identifier(name))):
            yield from _repeated_identifier(whole.only(included))


def variable_summaries(study: StudySettings, table: DataTable, cohort: Cohort) -> Iterator[ColumnSummary]:
    """Each variable's range or labels, and how many are missing. Those of the clusters' identifiers are not given."""
    included, used = cohort.ledger.included, used_variables(study)
    for name in study.variables:
        whole, defined = table.columns[name], included.copy()
        for pending in whole.pending:  # only an unused variable, or a branch that is not taken, still has such rows
            if (among := pending.rows & included).any() and pending.faults(among):
                defined &= ~pending.rows
        count = cohort.count[defined[included]]
        is_cluster = name == study.dataset.cluster
        summary = ColumnSummary(name, {}, 0) if is_cluster else _summary(name, whole.only(defined), count, study)
        yield replace(summary, undefined=int(cohort.count.sum() - count.sum()), is_used=name in used)


def _summary(name: str, column: DataColumn, count: Ints, study: StudySettings) -> ColumnSummary:
    words, missing, span, censored = np.ones(len(column), bool), 0, None, 0
    with suppress(InputError):  # labels may pass for doubtful numbers
        numbers = read_numbers(column, study.dataset)
        if len(values := np.unique(numbers.value[~np.isnan(numbers.value)])) > 2:
            words, missing = numbers.unreadable, int(count[numbers.status == Status.MISSING].sum())
            span, censored = (float(values[0]), float(values[-1])), int(count[numbers.censored != 0].sum())
    labels = read_labels(column.only(words))
    people, absent = np.bincount(labels.codes, count[words], len(labels.cells)), labels.missing(study.dataset.missing)
    groups = {label: int(people[cells].sum()) for label, cells in labels.groups(~absent).items()}
    return ColumnSummary(name, groups, missing + int(people[absent].sum()), span, censored)


def _error_cells(column: DataColumn) -> Iterator[str]:
    if column.text is None:
        return
    marked = np.strings.startswith(column.text, "#") | np.strings.startswith(column.text, "Err:")
    cells, rows = np.unique(column.text[marked], return_counts=True)
    counted = zip(cells, rows, strict=True)
    errors = [f"{number:,} {cell}" for cell, number in counted if ERROR_CELL.fullmatch(name_key(cell))]
    if errors:
        shown, advice = ", ".join(errors[:_MOST_SHOWN]), "If a formula failed, mend it and save the file again."
        yield f"Column {quoted(column.name)} has error cells, which count as missing: {shown}. {advice}"


def _missing_codes(column: DataColumn, study: StudySettings) -> Iterator[str]:
    tests = (test for test in study.tests if name_key(test.column) == name_key(column.name))
    declared = [code for test in tests for code in test.indeterminate]
    for found in undeclared_codes(column, study.dataset, declared, even_unlikely=True).values():
        yield f"{found} If it is a code for a missing value, list it under dataset.missing."


def _merges(column: DataColumn) -> Iterator[str]:
    labels = read_labels(column)
    for spellings in labels.merged_by_case(~labels.missing(()))[: 4 * _MOST_SHOWN]:
        yield f"In column {quoted(column.name)}, {listed(spellings)} count as one value."


def _near_matches(column: DataColumn) -> Iterator[str]:
    for group in near_matches(identifiers(column))[:_MOST_SHOWN]:
        yield f"The identifiers {listed(group)} count as different people. If they are one, write them alike."


def _repeated_identifier(column: DataColumn) -> Iterator[str]:
    """Ages and results repeat too, so the column needs the name of an identifier, or cells such as P-104."""
    cells = identifiers(column)
    repeats = repeated_rows(cells)
    filled = int(np.count_nonzero(cells != ""))
    different = filled - sum(len(rows) - 1 for rows in repeats)
    has_codes = all(re.fullmatch(r"[^\W\d]+[\W_]?\d[\w-]*", cell) for cell in cells[:100] if cell)
    if looks_like_identifier(column.name):
        is_identifier = different > 10 or 2 * different >= filled
    else:
        is_identifier = has_codes and 3 * different >= filled
    if repeats and is_identifier:
        yield (
            f"Column {quoted(column.name)} looks like an identifier, and has {different:,} different values in "
            f"{filled:,} rows. Each row counts as a person. If a person can have several, set dataset.cluster; "
            "if not, set dataset.id to find the repeats."
        )
