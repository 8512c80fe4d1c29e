"""What decides each row's cut-off, where a rule varies: the row's group, or the value of a formula."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocreport.data.cells.categorical import absent_label
from rocreport.data.cells.labels import read_labels
from rocreport.data.cells.numbers import read_numbers
from rocreport.data.cohort import Readings, Status
from rocreport.data.roles.selection import rows_holding
from rocreport.data.table import DataColumn, DataTable
from rocreport.data.variables.definitions import printable_formula
from rocreport.data.variables.formulas import Calculation
from rocreport.errors import Fault, InputError, KeyPath
from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.study.cutoffs import CutoffRequest
from rocreport.study.model import StudySettings
from rocreport.study.spelling import label_key, quoted


def with_cutoff_columns(
    readings: Readings, study: StudySettings, index: int, table: DataTable, included: Mask
) -> Readings:
    """The `readings` of the test at this place. Everyone with a usable result must have a cut-off."""
    usable = readings.status == Status.USABLE.value
    columns: dict[str, NDArray[Any]] = {}
    texts: dict[str, str] = {}
    for request in study.cutoff_requests(study.tests[index]):
        key = ("tests", index, *request.key)
        if request.groups:
            columns[request.column] = _groups(request, study, table.columns[request.by], included, usable, key)
            variable = study.variable(request.by)
            texts[request.column] = (variable.label if variable else "") or request.by
        elif request.formula:
            column = Calculation(request.formula, study, table, key, "cut-off").result()
            columns[request.column] = _thresholds(column, study, included, usable)
            texts[request.column] = printable_formula(request.formula, study, table)
    return replace(readings, cutoff_columns=columns, cutoff_texts=texts)


def _groups(
    request: CutoffRequest, study: StudySettings, whole: DataColumn, included: Mask, usable: Mask, key: KeyPath
) -> Ints:
    """Each row's place among the groups, or −1. A group whose rows were all excluded is no mistake."""
    labels, dataset = read_labels(whole), study.dataset
    codes = np.full(len(included), -1, np.int64)
    for code, (name, _) in enumerate(request.groups):
        place = (*key, "values", name)
        rows = rows_holding(labels, (name,), dataset, place)
        if label_key(name) and not rows.any():
            raise InputError(absent_label(labels, name, dataset.missing, place))
        if (codes[rows] >= 0).any():
            raise InputError(Fault(f"{quoted(name)} is the same group as an earlier one. Keep one.", key=place))
        codes[rows] = code
    codes, column = codes[included], whole.needed_in(included)
    if not (lacking := usable & (codes < 0)).any():
        return codes
    if rows_holding(labels, ("",), dataset, key)[included][lacking.argmax()]:
        message = 'The group is missing, so no cut-off applies. Exclude such rows, or give "" a cut-off under values.'
    else:
        message = f"{quoted(column.cell(int(lacking.argmax())))} has no cut-off. Give it one under values."
    raise InputError(column.fault(lacking, message))


def _thresholds(whole: DataColumn, study: StudySettings, included: Mask, usable: Mask) -> Floats:
    """NaN in the rows that have no result to judge."""
    needed = included.copy()
    needed[included] = usable
    column = whole.needed_in(needed)
    # A missing-value code of the data means nothing in what was worked out.
    dataset = study.dataset.model_copy(update={"missing": ()})
    numbers = read_numbers(column, dataset).checked("A cut-off's formula must give a number.")
    message = "The formula gives no cut-off here. Exclude such rows, or give them one with ifelse(missing(…), …)."
    column.refuse(np.isnan(numbers.value) | (numbers.censored != 0), message)
    thresholds = np.full(len(usable), np.nan)
    thresholds[usable] = numbers.value
    return thresholds
