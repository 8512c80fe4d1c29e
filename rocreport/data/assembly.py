"""From the cells of a table to the cohort, with all the faults of its columns at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from rocreport.data.cells.categorical import read_binary, read_ordinal, read_truth
from rocreport.data.cells.doubts import code_faults, repeat_faults
from rocreport.data.cells.identifiers import must_not_repeat, number_clusters, refuse_repeats
from rocreport.data.cells.labels import NO, LabelColumn, read_labels, refuse_merge_into_one, refuse_overlong
from rocreport.data.cells.numbers import read_results
from rocreport.data.cohort import Categories, Cohort, ColumnReading, Measurements, Readings, Status, Truth
from rocreport.data.roles.cutoff_columns import with_cutoff_columns
from rocreport.data.roles.descriptors import read_bands, read_categories, read_characteristic, read_strata
from rocreport.data.roles.predictors import as_risks, read_predictor, unfitted
from rocreport.data.roles.selection import rows_holding_each, select_rows
from rocreport.data.table import DataColumn, DataTable
from rocreport.errors import Fault, InputError, KeyPath, refuse
from rocreport.stats.arrays import Ints, Mask
from rocreport.study import limits
from rocreport.study.columns import indeterminate_codes, picked_name, stard_columns, used_variables
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import State, StudySettings
from rocreport.study.secondary import blaming_secondary, secondary_study
from rocreport.study.spelling import label_key, listed, name_key, quoted


def assemble(study: StudySettings, table: DataTable) -> Cohort:
    """The table is left as it is, so it serves the secondary analyses too."""
    if study.state is None:
        return _Assembly(study, table).nobody()
    cohort = _Assembly(study, table).participants(study.state)
    for index, entry in enumerate(study.secondary):
        with blaming_secondary(study, index):
            further = _secondary(secondary_study(study, entry), table, cohort)
        source = replace(cohort.source, columns=tuple(dict.fromkeys((*cohort.source.columns, *further.source.columns))))
        cohort = replace(cohort, secondary=(*cohort.secondary, further), source=source)
    return cohort


def _secondary(study: StudySettings, table: DataTable, main: Cohort) -> Cohort:
    """Of a secondary analysis's own study. It may lack a state, and is then withheld."""
    assert study.state
    cohort = _Assembly(study, table).participants(study.state, needs_both_states=False)
    for side, rows in states_not_described(study, table, main):
        if cohort.ledger.included[rows].any():
            message = (
                f"{quoted(study.state.column)} is missing for everyone who is {side.name.lower()} in the main "
                'analysis. If they are negative here, add "" under negative. If it describes only the others, as '
                "a stage does, exclude them here by the main state's column."
            )
            raise InputError(Fault(message, key=("state", "column")))
    return cohort


def states_not_described(study: StudySettings, table: DataTable, main: Cohort) -> Iterator[tuple[Truth, Ints]]:
    """Each state of the main analysis for which this study's column is blank throughout, with its rows in the table.

    A stage is blank for every control. They are not unverified, and no weights could stand in for them.
    """
    has_no_state = lacks_state(study, table)
    for side in (Truth.POSITIVE, Truth.NEGATIVE):
        rows = np.flatnonzero(main.ledger.included)[main.truth == side.value]
        if has_no_state[rows].all():
            yield side, rows


def lacks_state(study: StudySettings, table: DataTable) -> Mask:
    """Marks the table's rows with no reference standard. A study may say that a blank is a state."""
    assert study.state
    state, labels = study.state, read_labels(table.columns[study.state.column])
    named = labels.matching((*state.positive, *state.negative, *state.indeterminate), ("state",))
    return np.asarray((labels.missing(study.dataset.missing) & ~named)[labels.codes])


class _Assembly:
    """Reads only the included rows, so that an exclusion also removes a row's faults."""

    def __init__(self, study: StudySettings, table: DataTable) -> None:
        self.study, self.dataset, self.table = study, study.dataset, table
        self.ledger = select_rows(study, table)
        self.included: Mask = self.ledger.included
        self.count = self.ledger.count if self.included.all() else self.ledger.count[self.included]
        self.faults: list[Fault] = []
        self.negative_labels: dict[str, str] = {}
        self.notes: list[ColumnReading] = []
        self.measured: list[str] = []

    def participants(self, state: State, needs_both_states: bool = True) -> Cohort:
        truth = self._truth(state)
        readings = self._tests()
        cohort = Cohort(
            truth,
            self.count,
            readings,
            self.ledger,
            self.table.source,
            cluster=self._cluster(),
            validation_set=self._validation_set(),
            verified_by=tuple(self._verified_by(state)),
            subgroups=tuple(self._subgroups()),
            characteristics=tuple(self._characteristics()),
            stard_columns=dict(self._stard_columns()),
            negative_labels=self.negative_labels,
        )
        if needs_both_states and not self.faults:
            self.faults += _empty_classes(self.study, cohort, self._column(state.column))
        self._note(self.dataset.reader, "reader", "labels")
        self._note(self.dataset.weight, "sampling weight", "numbers")
        self._note(self.dataset.strata, "sampling stratum", "labels")
        cohort = replace(cohort, covariates=dict(self._covariates()))
        self.faults += self._doubts()
        return self._finished(cohort)

    def _doubts(self) -> Iterator[Fault]:
        formulas = {name: variable for name, variable in self.study.variables.items() if variable.formula}
        used = used_variables(self.study)
        inputs = [each for name, variable in formulas.items() if name in used for each in variable.inputs]
        # A formula may give 999 by chance, so its inputs are judged in its place.
        judged = {*map(name_key, (*self.measured, *inputs))} - {*map(name_key, formulas)} - self.dataset.identifying
        for name, column in self.table.columns.items():
            if name_key(name) in judged:
                with suppress(InputError):  # labels may pass for doubtful numbers
                    codes = indeterminate_codes(self.study, name)
                    yield from code_faults(column.only(self.included), self.dataset, codes)
            if must_not_repeat(name, self.dataset):
                yield from repeat_faults(column.only(self.included), self.dataset)

    def _covariates(self) -> Iterator[tuple[str, tuple[Categories | Measurements, ...]]]:
        for index, test in enumerate(self.study.tests):
            with self._collecting():
                key: KeyPath = ("tests", index, "adjust_for") if test.adjust_for else ("matched_on",)
                names = self.study.covariates_of(test)
                yield test.name, tuple(self._described(name, "", "covariate", key) for name in names)

    def nobody(self) -> Cohort:
        """For a file that holds the points of curves."""
        for test in self.study.tests:
            self._note(test.column, "threshold", "numbers")
            for rate, name in test.curve or ():
                self._note(name, rate.replace("_", " "), "rates")
        readings = {test.name: Readings(np.empty(0), np.empty(0, np.int8)) for test in self.study.tests}
        truth, count = np.empty(0, np.int8), np.empty(0, np.int64)
        return self._finished(Cohort(truth, count, readings, self.ledger, self.table.source))

    def _finished(self, cohort: Cohort) -> Cohort:
        refuse(dict.fromkeys(self.faults))
        self._note(self.dataset.count, "count", "whole numbers")
        for name in self.dataset.where:
            self._note(name, "selection of rows", "labels")
        for rule in self.study.exclude:
            self._note(rule.column, "exclusion", "labels" if rule.below is None and rule.above is None else "numbers")
        return replace(cohort, source=replace(cohort.source, columns=tuple(dict.fromkeys(self.notes))))

    @contextmanager
    def _collecting(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.faults += error.faults

    def _column(self, name: str) -> DataColumn:
        return self.table.columns[name].needed_in(self.included)

    def _usable(self, name: str, key: KeyPath) -> DataColumn:
        """The column with no value where a test calls it indeterminate: a code such as −99 is no measurement."""
        column = self._column(name)
        if not (codes := indeterminate_codes(self.study, name)):
            return column
        labels = read_labels(column)
        unusable = compress(labels.cells, labels.matching(codes, key))
        return replace(column, declared_missing=column.declared_missing.union(unusable))

    def _note(self, name: str | None, role: str, read_as: str) -> None:
        if name:
            self.notes.append(ColumnReading(self.table.columns[name].name, role, read_as))
            if read_as.startswith(("numbers", "in a formula")):
                self.measured.append(name)

    def _note_negative(self, name: str, labels: LabelColumn, rows: Mask) -> None:
        if rows.any():
            is_negative = np.bincount(labels.codes.compress(rows), minlength=len(labels.cells)) > 0
            self.negative_labels[name] = min(labels.groups(is_negative))

    def _truth(self, state: State) -> NDArray[np.int8]:
        self._note(state.column, "comparator" if state.comparator else "reference standard", "labels")
        with self._collecting():
            labels = read_labels(self._column(state.column))
            truth = read_truth(labels, state, self.dataset.missing)
            _refuse_absent_as_blank(labels, state)
            self._note_negative(state.column, labels, truth == Truth.NEGATIVE.value)
            return truth
        return np.empty(0, np.int8)

    def _tests(self) -> dict[str, Readings]:
        readings = {}
        for index, test in enumerate(self.study.tests):
            with self._collecting():
                if test.model:
                    found = self._model(test, ("tests", index, "model"))
                else:
                    found, read_as = self._test(test, ("tests", index))
                    self._note(picked_name(test.column, test.where), "index test", read_as)
                readings[test.name] = with_cutoff_columns(found, self.study, index, self.table, self.included)
                for request in self.study.cutoff_requests(test):
                    for name in request.inputs:
                        self._note(name, "cut-off", "labels" if request.by else "in a formula")
        return readings

    def _model(self, test: IndexTest, key: KeyPath) -> Readings:
        predictors = []
        for place, name in enumerate(test.model):
            with self._collecting():
                column = self._usable(name, key)
                variable = self.study.variable(name)
                form = test.form_of(name) or ("linear" if variable and variable.formula else None)
                predictors.append(found := read_predictor(name, column, self.dataset, self.count, (*key, place), form))
                self._note(name, "predictor", "labels" if found.labels else "numbers")
                if found.labels:
                    self._check_labels(column, found.labels, (*key, place))
        if len(predictors) < len(test.model):
            raise InputError(*self.faults)
        return unfitted(predictors)

    def _test(self, test: IndexTest, key: KeyPath) -> tuple[Readings, str]:
        name = picked_name(test.column, test.where)
        column = self._column(name)
        if test.kind == "binary":
            labels = read_labels(column)
            readings = read_binary(labels, test, self.dataset.missing, key)
            _refuse_absent_as_blank(labels, test)
            self._note_negative(name, labels, readings.value == 0)
            return readings, "positive or negative labels"
        if test.kind == "ordinal":
            return read_ordinal(read_labels(column), test, self.dataset.missing, key), "ordered levels"
        numbers = read_results(column, test, self.dataset, key)
        if test.probability:
            numbers = as_risks(numbers)
        censored = numbers.censored if numbers.censored.any() else None
        return Readings(numbers.value, numbers.status, censored), numbers.read_as

    def _cluster(self) -> Ints | None:
        self._note(self.dataset.id, "identifier", "text")
        self._note(self.dataset.cluster, "cluster", "text")
        with self._collecting():
            if self.dataset.cluster:
                return number_clusters(self._column(self.dataset.cluster), self.dataset.missing)
            is_distinct = self.table.person is not None and np.bincount(self.table.person).max() == 1
            may_repeat = self.dataset.reader or (self.dataset.repeats and not self.dataset.is_matched_by_id)
            if self.dataset.id and self.ledger.id is not None and not (may_repeat or is_distinct):
                refuse_repeats(self._column(self.dataset.id), self.ledger.id[self.included])
        return None

    def _validation_set(self) -> NDArray[np.int8] | None:
        if validation := self.study.validation:
            self._note(validation.column, "validation", "labels")
            with self._collecting():
                labels = read_labels(self._column(validation.column))
                keys: list[KeyPath] = [("validation", "sets", name) for name in validation.sets]
                numbers = np.zeros(len(self.count), np.int8)
                for number, values in enumerate(validation.values_by_set, 1):
                    key = keys[number - 1] if keys else ("validation", "values")
                    rows = rows_holding_each(labels, values, self.dataset, key)
                    if numbers[rows].any():
                        message = "This set has rows that an earlier one has too. Keep each in one."
                        raise InputError(Fault(message, key=key))
                    numbers[rows] = number
                return numbers
        return None

    def _verified_by(self, state: State) -> Iterator[Ints]:
        for index, entry in enumerate(state.verified_by):
            self._note(entry.column, "verification", "numbers, cut at the breaks" if entry.breaks else "labels")
            with self._collecting():
                key = ("state", "verified_by", index)
                if entry.breaks:
                    yield read_bands(self._usable(entry.column, key), entry.breaks, self.dataset).codes
                    continue
                column = self._column(entry.column)
                if (strata := read_strata(column, self.dataset, key)).max() == 0:
                    self._check_labels(column, (), key)
                yield strata

    def _subgroups(self) -> Iterator[Categories]:
        for index, subgroup in enumerate(self.study.subgroups):
            self._note(subgroup.column, "subgroup", "numbers, cut at the breaks" if subgroup.breaks else "labels")
            with self._collecting():
                key = ("subgroups", index)
                if subgroup.breaks:
                    yield read_bands(self._usable(subgroup.column, key), subgroup.breaks, self.dataset)
                    continue
                column = self._column(subgroup.column)
                advice = "If it is numeric, give breaks; otherwise group its values."
                groups = read_categories(column, self.dataset, self.count, key, advice)
                self._check_labels(column, groups.labels, key)
                yield groups

    def _characteristics(self) -> Iterator[Categories | Measurements]:
        for index, entry in enumerate(self.study.characteristics):
            with self._collecting():
                key = ("characteristics", index)
                yield self._described(entry.column, entry.unit, "characteristic", key, "mean" in entry.summary)

    def _stard_columns(self) -> Iterator[tuple[str, Categories | Measurements]]:
        for key, item in stard_columns(self.study).items():
            with self._collecting():
                yield key, self._described(item.column or "", item.unit, key.replace("_", " "), ("stard", key))

    def _check_labels(self, column: DataColumn, found: Sequence[str], key: KeyPath) -> None:
        """`found` are the column's groups, perhaps with one for missing values."""
        if column.text is None and not column.value_labels:
            return
        if len(found) <= 2 or max(map(len, found)) > limits.LABEL_LENGTH:
            labels = read_labels(column)
            advice = "If they differ, give them names that differ in more than that; if not, write them alike."
            refuse_merge_into_one(labels, ~labels.missing(self.dataset.missing), advice, key)
            refuse_overlong(labels, self.count, self.study.report.min_cell)

    def _described(
        self, name: str, unit: str, role: str, key: KeyPath, averaged: bool = False
    ) -> Categories | Measurements:
        column = self._usable(name, key)
        found = read_characteristic(column, self.dataset, self.count, key, unit, averaged)
        if isinstance(found, Categories) and role != "covariate" and indeterminate_codes(self.study, name):
            # In a table of categories, an indeterminate result is one of them.
            column = self._column(name)
            found = read_categories(column, self.dataset, self.count, key, "Group its values first.")
        self._note(name, role, "numbers" if isinstance(found, Measurements) else "labels")
        if isinstance(found, Categories):
            self._check_labels(column, found.labels, key)
        return found


def _refuse_absent_as_blank(labels: LabelColumn, declared: State | IndexTest) -> None:
    """Where a blank cell is an answer, someone whom only a joined table has would be given that answer too.

    A table with no blanks of its own, such as a register of the cases, can only mean those whom it lacks.
    """
    column = labels.column
    if "" not in (*declared.positive, *declared.negative):
        return
    absent = np.all([row == 0 for _, row in ((column.origin, column.row), *column.elsewhere)], axis=0)
    if absent.any() and (labels.matching([""], ())[labels.codes] & ~absent).any():
        message = (
            f"The study counts a blank in {quoted(column.name)} as an answer, but {absent.sum():,} of those in a "
            f"joined table have no row in {column.origin.name} at all. Exclude them by a column that they lack, with "
            'values: "". If they do count as blank, say so with a variable, such as recode: {"": No}.'
        )
        raise InputError(Fault(message, key=("dataset", "join")))


def _why_no_negatives(study: StudySettings, column: DataColumn) -> str:
    """What to append where rows without a state may be the negative ones. `column` has only those rows."""
    labels = read_labels(column)
    listed_as_missing = labels.missing(study.dataset.missing) & ~labels.missing(())
    codes = list(labels.groups(listed_as_missing))
    advice = ""
    if codes:
        code = next((code for code in codes if label_key(code) in NO), codes[0])
        advice = (
            f" Column {quoted(column.name)} holds {listed(codes)}, which dataset.missing makes missing in every column."
            f" If {quoted(code)} means here that the condition is absent, write negative: {quoted(code)} under state."
        )
    if not listed_as_missing.all():
        advice += ' If a blank means that the condition is absent, write negative: "".'
    return advice


def _empty_classes(study: StudySettings, cohort: Cohort, state_column: DataColumn) -> Iterator[Fault]:
    """Accuracy needs someone with the condition and someone without, for every test."""
    among = "" if cohort.held_out is None else " outside the validation rows"
    for truth, side in ((Truth.POSITIVE, "positive"), (Truth.NEGATIVE, "negative")):
        group = (cohort.truth == truth.value) & cohort.development
        if not group.any():
            message = f"Nobody{among} has a {side} state. The analysis needs both positive and negative participants."
            if side == "negative" and not (cohort.truth == truth).any() and (cohort.truth == Truth.UNVERIFIED).any():
                message += _why_no_negatives(study, state_column.only(cohort.truth == Truth.UNVERIFIED))
            yield Fault(message, key=("validation",) if (cohort.truth == truth).any() else ("state", side))
            continue
        for index, test in enumerate(study.tests):
            status = cohort.readings[test.name].status
            if not (group & (status == Status.USABLE.value)).any():
                result = f"a usable result in column {quoted(test.column)}"
                what = "every predictor of the model" if test.model else result
                message = f"Nobody{among} with a {side} state has {what}. Check it, or drop the test."
                yield Fault(message, key=("tests", index, "model" if test.model else "column"))
