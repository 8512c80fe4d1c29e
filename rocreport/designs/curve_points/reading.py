"""Reads the points of a published curve."""

from decimal import Decimal

import numpy as np

from rocreport.core.rules import Scale
from rocreport.data.cells.labels import read_labels
from rocreport.data.cells.numbers import NumberColumn, read_numbers
from rocreport.data.cohort import Status
from rocreport.data.table import DataColumn, DataTable
from rocreport.errors import Fault, InputError, KeyPath, refuse
from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.stats.roc.curve import RocCurve, curve_from_rates
from rocreport.study.index_tests import CurveColumns, IndexTest
from rocreport.study.model import Dataset
from rocreport.study.spelling import listed, quoted


def read_curve(
    test: IndexTest, names: CurveColumns, dataset: Dataset, table: DataTable, rows: Mask, key: KeyPath
) -> RocCurve:
    """Several curves may share a file, so a row that has neither rate of this one is no point of it."""
    rate_names = names.sensitivity, names.specificity or names.false_positive_rate or ""
    blank = [read_labels(table.columns[name]) for name in rate_names]
    rows = rows & ~np.all([labels.missing(dataset.missing)[labels.codes] for labels in blank], axis=0)
    if not rows.any():
        raise InputError(Fault(f"Columns {listed(rate_names)} are empty.", key=(*key, "curve")))
    thresholds, first, second = (
        _complete(table.columns[name].needed_in(rows), dataset) for name in (test.column, *rate_names)
    )
    _refuse_other_operators(thresholds, test)
    sensitivity, other = _rates(first, second)
    false_positive_rate = [1 - rate for rate in other] if names.specificity else other
    points = np.array([thresholds.value, sensitivity, false_positive_rate], np.float64)
    order = np.lexsort((points[2], points[1], points[0] if test.direction == "lower" else -points[0]))
    _refuse_disorder(points, order, thresholds.column, test, key)
    points = points[:, order]
    points = points[:, np.append(True, points[0, 1:] != points[0, :-1])]
    _refuse_unknown_cutoffs(test, points[0], key)
    return curve_from_rates(Scale(test).positions(points[0]), points[1], points[2])


def _complete(column: DataColumn, dataset: Dataset) -> NumberColumn:
    advice = "Every point needs a threshold and both rates."
    numbers = read_numbers(column, dataset).checked(advice, finite=False)
    column.refuse(numbers.status != Status.USABLE, f"This value is missing. {advice}")
    return numbers


def _refuse_other_operators(thresholds: NumberColumn, test: IndexTest) -> None:
    """A threshold counts as positive itself, so `≥5` may stand for 5, but `>5` may not."""
    sign = "≤" if test.direction == "lower" else "≥"
    for index in np.flatnonzero(thresholds.censored):
        cell = thresholds.column.cell(int(index))
        if not cell.strip().startswith((sign, "<=" if sign == "≤" else ">=")):
            reason = f"{quoted(cell)} is not a threshold for a rule with {sign}"
            message = f"{reason}. Write the first value that is positive."
            raise InputError(thresholds.column.fault([int(index)], message))


def _rates(*columns: NumberColumn) -> list[list[Decimal]]:
    """Decimals, so that 1 − 0.7 is 0.3. A column is in percent if it has the sign, or a value above 1."""
    rates, marked = [], [numbers.percent.any() or numbers.value.max() > 1 for numbers in columns]
    for numbers, in_percent in zip(columns, marked, strict=True):
        wrong = (numbers.value < 0) | (numbers.value > 100) | (numbers.censored != 0)
        if in_percent and not numbers.percent.any() and numbers.value.max() < 2:
            wrong |= numbers.value > 1
        numbers.column.refuse_value(wrong, "is not a rate. Write 0 to 1, or 0% to 100%.")
        rates.append([Decimal(repr(value)) / (100 if in_percent else 1) for value in numbers.value.tolist()])
    for numbers, in_percent in zip(columns, marked, strict=True):
        if any(marked) and not in_percent:
            message = "The other rate is in percent, so this one could be too. Write both alike, or add percent signs."
            numbers.column.refuse(numbers.value > 0, message)
    return rates


def _refuse_disorder(points: Floats, order: Ints, column: DataColumn, test: IndexTest, key: KeyPath) -> None:
    threshold, steps = points[0, order], np.diff(points[1:, order], axis=1)
    falls, rises = steps.min(axis=1, initial=0) < 0, steps.max(axis=1, initial=0) > 0
    if falls.all() and not rises.any():
        other = "higher" if test.direction == "lower" else "lower"
        message = (
            f"The points contradict direction: {test.direction}. They are those of a test with direction: {other}."
        )
        raise InputError(Fault(message, key=(*key, "direction")))
    if falls[1] and not rises[1] and not falls[0]:
        message = "The second rate runs the wrong way. Check whether it is the specificity or the false_positive_rate."
        raise InputError(Fault(message, key=(*key, "curve")))
    for wrong, message in (
        ((threshold[1:] == threshold[:-1]) & steps.any(axis=0), "This threshold occurs twice, with different rates."),
        ((steps < 0).any(axis=0), "A rate falls here though the threshold is more lenient, which no ROC curve does."),
    ):
        if wrong.any():
            raise InputError(column.fault(sorted(order[1:][wrong].tolist()), f"{message} Check it."))


def _refuse_unknown_cutoffs(test: IndexTest, thresholds: Floats, key: KeyPath) -> None:
    known = [f"{threshold:.15g}" for threshold in thresholds if np.isfinite(threshold)]
    refuse(
        Fault(
            f"The file has no point for the cut-off {quoted(str(entry))}. Write one of: {listed(known)}.",
            key=(*key, "cutoffs", index),
        )
        for index, (entry, request) in enumerate(zip(test.cutoffs, test.cutoff_requests(has_costs=False), strict=False))
        if request.position is not None and (request.position not in thresholds or request.operator in ("<", ">"))
    )
