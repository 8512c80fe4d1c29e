"""A secondary analysis in which each cluster is one unit."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocreport.core.rows import orientation
from rocreport.core.scorer import StudyData
from rocreport.data.cohort import INCLUDED, Ledger, Readings, Status, Truth
from rocreport.errors import Fault, InputError
from rocreport.stats.arrays import Ints, Mask
from rocreport.study.index_tests import IndexTest
from rocreport.study.spelling import quoted
from rocreport.study.stard import Stard


def per_cluster(data: StudyData, numbers: Ints) -> StudyData:
    """A cluster has the condition if any of its rows has, and its result is its most suggestive one.

    It has no result, or no state, if any row lacks one. Settling only those that are positive whatever that row would
    have shown would keep more positives than negatives.
    """
    study, cohort = data.study, data.cohort
    _, first, cluster = np.unique(numbers, return_index=True, return_inverse=True)

    def any_row(rows: Mask) -> Mask:
        return np.bincount(cluster[rows], minlength=len(first)) > 0

    def shared(values: NDArray[Any], what: str, advice: str, among: Mask | bool = True) -> NDArray[Any]:
        """The one value that each cluster has among these rows."""
        rows = np.broadcast_to(among, values.shape)
        found = values[first]
        found[cluster[rows]] = values[rows]
        if mixed := np.count_nonzero(any_row(rows & (values != found[cluster]))):
            raise InputError(Fault(f"In {mixed:,} of the clusters, the rows differ in {what}. {advice}"))
        return found

    def readings(test: IndexTest, own: Readings) -> Readings:
        usable, best = own.status == Status.USABLE.value, _most_suggestive(test, own, cluster)
        lacks = Status.MISSING, Status.INDETERMINATE
        status = np.select([any_row(own.status == each.value) for each in lacks], lacks, Status.USABLE)
        is_whole = status == Status.USABLE.value
        what = f"their cut-off for {quoted(test.name)}"
        advice = "A cluster needs one cut-off: leave that test out under tests."
        value = np.where(is_whole, own.value[best], np.nan)
        censored = None if own.censored is None else own.censored[best] * is_whole
        columns = {name: shared(values, what, advice, usable) for name, values in own.cutoff_columns.items()}
        return Readings(value, status.astype(np.int8), censored, columns, own.cutoff_texts)

    states = Truth.UNVERIFIED, Truth.POSITIVE, Truth.INDETERMINATE
    truth = np.select([any_row(cohort.truth == state.value) for state in states], states, Truth.NEGATIVE)
    count, advice = np.ones(len(first), np.int64), "Give this analysis a state whose verified_by describes clusters."
    rows = cohort.ledger.row[cohort.ledger.included][first]
    scorers = {name: scorer.mapped(partial(readings, scorer.test)) for name, scorer in data.scorers.items()}
    clusters = replace(
        cohort,
        truth=truth.astype(np.int8),
        count=count,
        readings={name: scorer.readings for name, scorer in scorers.items()},
        ledger=Ledger(rows, count, np.full(len(first), INCLUDED, np.int16)),
        cluster=None,
        validation_set=None if cohort.validation_set is None else cohort.validation_set[first],
        verified_by=tuple(shared(codes, "what decided verification", advice) for codes in cohort.verified_by),
    )
    dataset = study.dataset.model_copy(update={"cluster": None})
    return StudyData(study.model_copy(update={"dataset": dataset, "exclude": (), "stard": Stard()}), clusters, scorers)


def _most_suggestive(test: IndexTest, readings: Readings, cluster: Ints) -> Ints:
    """That row of each cluster. Of equal results, one that may truly be more suggestive wins."""
    sign = orientation(test)
    score = np.where(readings.status == Status.USABLE.value, sign * readings.value, -np.inf)
    side = np.zeros(len(score)) if readings.censored is None else sign * readings.censored
    return np.lexsort((side, score, cluster))[np.cumsum(np.bincount(cluster)) - 1]
