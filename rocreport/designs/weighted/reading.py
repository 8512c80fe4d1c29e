"""The design of a weighted sample: each row's weight, and the strata within which the units were drawn."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rocreport.core.rows import Rows, cases_and_controls
from rocreport.data.cells.identifiers import number_clusters
from rocreport.data.cells.labels import read_labels
from rocreport.data.cells.numbers import read_numbers
from rocreport.data.cohort import OUTSIDE_STUDY, Cohort, Ledger, Truth
from rocreport.data.table import DataColumn, DataTable
from rocreport.designs.weighted.formulas import stratified_covariance
from rocreport.errors import InputError
from rocreport.stats.arrays import Floats, Ints, Mask, real_sum_by
from rocreport.study import limits
from rocreport.study.model import Dataset, StudySettings

_WEIGHT = "A weight is a number above 0: how many people the participant stands for."


@dataclass(frozen=True, eq=False)
class Sampling:
    """Each row's sampling `weight` and `stratum`, and how many `units` (participants or clusters) each stratum had.

    `share` is the part of each stratum that was drawn: the inverse of its mean weight, and at most 1.
    `by_state` says that cases and controls were drawn apart, so that neither could have had the other's weight.
    """

    weight: Floats
    stratum: Ints
    units: Ints
    share: Floats
    by_state: bool

    def where(self, kept: Mask) -> Self:
        """A subset keeps the units of the whole, since its own size was not fixed by the design."""
        return replace(self, weight=self.weight[kept], stratum=self.stratum[kept])

    @property
    def n_strata(self) -> int:
        return len(np.unique(self.stratum))

    def covariances(self, rows: Rows, cell: Ints, cells: int, amount: Floats) -> tuple[Floats, Floats]:
        strata = self.stratum, self.units, self.share
        covariance = stratified_covariance(cell, cells, amount, rows.count, *strata, rows.cluster)
        if rows.cluster is None:
            return covariance, covariance
        return covariance, np.diag(real_sum_by(cell, rows.count * amount**2, cells))


def refuse_unverified(study: StudySettings, table: DataTable, cohort: Cohort) -> None:
    assert study.state
    if (unverified := cohort.truth == Truth.UNVERIFIED.value).any() and not study.state.unverified:
        message = (
            "This participant has no reference standard, and sampling weights cannot be combined with a correction for "
            "that. If the weights are those of a second phase, and stand for such people too, keep the weighted rows "
            "with dataset.where. If it is missing by chance alone, add unverified: chance under state."
        )
        raise InputError(table.columns[study.state.column].only(cohort.ledger.included).fault(unverified, message))


def read_sampling(study: StudySettings, table: DataTable, ledger: Ledger, truth: NDArray[np.int8]) -> Sampling:
    """The excluded were drawn too, so they count among a stratum's units. Their weights are not read."""
    dataset, included = study.dataset, ledger.included
    assert dataset.weight
    weight = _weights(table.columns[dataset.weight].needed_in(included), dataset)
    drawn = ledger.fate != OUTSIDE_STUDY
    stratum = np.zeros(np.count_nonzero(drawn), np.int64)
    if dataset.strata:
        stratum = _strata(table.columns[dataset.strata].needed_in(drawn), dataset, included[drawn])
    known = stratum >= 0
    if dataset.cluster:
        units = _clusters_by_stratum(table.columns[dataset.cluster].needed_in(drawn), dataset, stratum, included[drawn])
    else:
        units = np.bincount(stratum[known], ledger.count[drawn][known]).astype(np.int64)
    stratum = stratum[included[drawn]]
    if dataset.strata and (alone := units[stratum] < 2).any():
        unit = "cluster" if dataset.cluster else "participant"
        message = f"This stratum has one {unit}, and so shows no variance. Merge it with a stratum like it."
        raise InputError(table.columns[dataset.strata].only(included).fault(alone, message))
    by_state = is_drawn_by_state(study, weight, stratum, truth)
    count = ledger.count[included].astype(np.float64)
    people, stood_for = (real_sum_by(stratum, each, len(units)) for each in (count, count * weight))
    return Sampling(weight, stratum, units, people / np.maximum(stood_for, np.maximum(people, 1)), by_state)


def _weights(column: DataColumn, dataset: Dataset) -> Floats:
    numbers = read_numbers(column, dataset).checked(_WEIGHT)
    advice = "If such rows are no part of the sample, leave them out with dataset.where."
    column.refuse_value(~(numbers.is_bare & (numbers.value > 0)), f"is not a weight. {_WEIGHT} {advice}")
    message = f"This weight is over the limit of {limits.WEIGHT_RATIO:,} times the smallest. Check both."
    column.refuse(numbers.value > limits.WEIGHT_RATIO * numbers.value.min(), message)
    return numbers.value


def _strata(column: DataColumn, dataset: Dataset, included: Mask) -> Ints:
    """−1 in an excluded row that has none."""
    labels = read_labels(column)
    by_cell = np.full(len(labels.cells), -1, np.int64)
    present = np.flatnonzero(~labels.missing(dataset.missing)).tolist()
    by_cell[present] = np.unique([labels.keys[cell] for cell in present], return_inverse=True)[1]
    stratum = by_cell[labels.codes]
    column.refuse(included & (stratum < 0), "This row belongs to no stratum. Fill the cell in.")
    return stratum


def _clusters_by_stratum(column: DataColumn, dataset: Dataset, stratum: Ints, included: Mask) -> Ints:
    labels = read_labels(column)
    known = (stratum >= 0) & (included | ~labels.missing(dataset.missing)[labels.codes])
    column, stratum = column.only(known), stratum[known]
    cluster = number_clusters(column, dataset.missing)
    of_cluster = np.full(cluster.max() + 1, stratum.max())
    np.minimum.at(of_cluster, cluster, stratum)
    message = (
        "This cluster has rows in another stratum too. If clusters are numbered afresh in each stratum, give each "
        "a number of its own, such as a variable with the formula 100 * stratum + cluster."
    )
    column.refuse(of_cluster[cluster] != stratum, message)
    return np.bincount(of_cluster)


def is_drawn_by_state(study: StudySettings, weight: Floats, stratum: Ints, truth: NDArray[np.int8]) -> bool:
    """Whether cases and controls were drawn apart: by design, or they share no stratum or range of weights."""
    if study.design == "case-control":
        return True
    cases, controls = cases_and_controls(truth)
    if not (cases.any() and controls.any()):
        return False
    is_apart = weight[cases].max() < weight[controls].min() or weight[controls].max() < weight[cases].min()
    return bool(is_apart or not np.isin(stratum[cases], stratum[controls]).any())
