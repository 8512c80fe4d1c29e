"""Those whom the study leaves out, although they had a test's result and no reference standard."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rocreport.data.assembly import lacks_state
from rocreport.data.cells.labels import read_labels
from rocreport.data.cells.numbers import read_numbers
from rocreport.data.cohort import OUTSIDE_STUDY, Cohort, Predictor, Readings, Status
from rocreport.data.roles.predictors import unfitted
from rocreport.data.table import DataTable
from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.study.columns import indeterminate_codes, picked_name
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import StudySettings


@dataclass(frozen=True)
class LeftOut:
    """Rows that the study leaves out, and that have no state. In a reader study, `case` has each one's identifier.

    `with_verified` marks those whose exclusion, such as one by age, removes verified rows too.
    """

    count: Ints
    readings: Mapping[str, Readings]
    with_verified: Mask
    case: NDArray[np.object_] | None = None


def left_out_unverified(
    study: StudySettings, table: DataTable, cohort: Cohort, among: Mask | bool = True
) -> LeftOut | None:
    """Of the table's rows `among`. Such rows need not be readable, so whatever is no result counts as missing."""
    ledger, dataset = cohort.ledger, study.dataset
    if ledger.included.all():
        return None
    has_no_state = lacks_state(study, table)
    outside = ledger.fate == OUTSIDE_STUDY
    # Rows beyond `where` are another study's, unless it was their want of a state that put them there.
    rows = among & has_no_state & ~ledger.included & (~outside | has_no_state[outside].all())
    if dataset.weight and rows.any():
        # In a two-phase sample the weights already stand for those who have none.
        rows &= read_numbers(table.columns[dataset.weight], dataset).value > 0
    if not rows.any():
        return None

    def numbers(name: str) -> Floats:
        return read_numbers(table.columns[name].only(rows), dataset, indeterminate_codes(study, name)).value

    def places(name: str, classes: list[tuple[str, ...]]) -> Floats:
        labels = read_labels(table.columns[name].only(rows))
        matches = [labels.matching(each, ()) for each in classes]
        by_cell: Floats = np.select(matches, np.arange(len(classes), dtype=float).tolist(), np.nan)
        return by_cell[labels.codes]

    def predictor(read: Predictor) -> Predictor:
        values = places(read.name, [(label,) for label in read.labels]) if read.labels else numbers(read.name)
        return Predictor(read.name, values, read.labels)

    def readings(test: IndexTest) -> Readings:
        name = picked_name(test.column, test.where)
        if test.model:
            return unfitted(list(map(predictor, cohort.readings[test.name].predictors)))
        if test.kind == "binary":
            negative = test.negative or tuple(filter(None, [cohort.negative_labels.get(name)]))
            value = places(name, [negative, test.positive])
        else:
            value = places(name, [(level,) for level in test.levels]) if test.levels else numbers(name)
        return Readings(value, np.where(np.isnan(value), Status.MISSING, Status.USABLE).astype(np.int8))

    count = np.nan_to_num(numbers(dataset.count), posinf=0).clip(0) if dataset.count else np.ones(rows.sum())
    case = ledger.id[rows] if dataset.reader and ledger.id is not None else None
    with_verified = np.isin(ledger.fate[rows], ledger.fate[among & ~has_no_state])
    return LeftOut(count.astype(np.int64), {test.name: readings(test) for test in study.tests}, with_verified, case)
