"""What rows with weights give the intervals: a table of weighted totals, or an AUC with the variance of its design."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rocreport.data.cohort import Status, Truth
from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.stats.auc.delong import Covariance
from rocreport.stats.counts.contingency import CellStatistic, gradient
from rocreport.stats.estimate import Reason
from rocreport.stats.weighting import (
    GroupWeights,
    real_sum,
    real_sum_by,
    stratified_covariance,
    two_phase_covariance,
)

if TYPE_CHECKING:
    from rocreport.analysis.rows import Rows

# Strata can fix a figure by design, such as the prevalence. Its variance is then taken as this small, and not as 0.
_LEAST_EFFECT = 1e-6


@dataclass(frozen=True, eq=False)
class WeightedCells:
    """Weighted totals: a cell for each result in the cases, then the same in the controls.

    `squares` sums the squared weights, and `heaviest` is the most that one more participant in a cell could weigh.
    `covariance` is that of the totals under the design, and `independent` is the same without its clusters. `df` is
    None if there are none. `if_alike` is the design effect if the rows of a cluster never differ.
    """

    totals: Floats
    squares: Floats
    heaviest: Floats
    covariance: Floats
    independent: Floats
    df: int | None
    if_alike: float

    def spread(self, statistic: CellStatistic) -> tuple[float | None, float]:
        """The standard error, if it shows; and the factor by which strata and clusters change the variance."""
        slopes = gradient(statistic, self.totals)
        with np.errstate(all="ignore"):
            from_weights = float((self.squares * slopes**2).sum())
        if not (np.isfinite(from_weights) and from_weights > 1e-30):
            return None, self.if_alike
        variance, independent = (
            max(float((each * np.outer(slopes, slopes)).sum()), 0.0) for each in (self.covariance, self.independent)
        )
        # A few clusters that happen to agree do not make an estimate more precise.
        return variance**0.5, max(variance / from_weights, independent / from_weights, _LEAST_EFFECT)


@dataclass(frozen=True)
class WeightedTable:
    """`cells` is None where nothing says whom the verified stand for. `is_sample` is False for verification."""

    cells: WeightedCells | None
    is_sample: bool
    withheld: Reason | None = None


def weighted_table(rows: "Rows", results: Sequence[Mask]) -> WeightedTable:
    """Each of `results` marks the rows with one result."""
    if (verification := rows.verification) is None:
        return WeightedTable(_weighted_cells(rows, results), is_sample=True)
    cells = None if verification.stratum is None else _weighted_cells(rows, results)
    return WeightedTable(cells, is_sample=False, withheld=verification.withheld)


def _weighted_cells(rows: "Rows", results: Sequence[Mask]) -> WeightedCells:
    states = [rows.truth == state.value for state in (Truth.POSITIVE, Truth.NEGATIVE)]
    members = [result & state for state in states for result in results]
    kept, cells = np.logical_or.reduce(members), len(members)
    cell, counted = np.argmax(members, axis=0)[kept], rows.where(kept)
    count, weight = counted.count, counted.weight
    squares = real_sum_by(cell, count * weight**2, cells)
    if_alike = 1.0
    if counted.cluster is not None and kept.any():
        if_alike = max(float((real_sum_by(counted.cluster, count * weight, 0) ** 2).sum() / squares.sum()), 1.0)
    covariance, independent = _covariances(counted, cell, cells, weight)
    return WeightedCells(
        totals=real_sum_by(cell, count * weight, cells),
        squares=squares,
        heaviest=np.array([_heaviest(rows, result, state) for state in states for result in results]),
        covariance=covariance,
        independent=independent,
        df=_degrees_of_freedom(counted),
        if_alike=if_alike,
    )


def _heaviest(rows: "Rows", result: Mask, state: Mask) -> float:
    """Whoever has a result could have had either state, unless the state decided the weight."""
    if rows.sampling and rows.sampling.by_state:
        return float(rows.weight[state].max(initial=0))
    return float(rows.weight[result if result.any() else rows.status == Status.USABLE.value].max(initial=0))


def _degrees_of_freedom(rows: "Rows") -> int | None:
    """The clusters less their strata, and no more than the clusters that hold either state. None without clusters."""
    if rows.cluster is None:
        return None
    strata = len(np.unique(rows.sampling.stratum)) if rows.sampling else 1
    holding = (len(np.unique(rows.cluster[rows.truth == state.value])) for state in (Truth.POSITIVE, Truth.NEGATIVE))
    return min((len(np.unique(rows.cluster)) - strata, *(count if count > 1 else 0 for count in holding if count)))


@dataclass(frozen=True)
class WeightedArea:
    """`influence` has an entry for each analysed row. `groups` describes the cases' weights, then the controls'."""

    value: float
    influence: Floats
    groups: tuple[GroupWeights, GroupWeights]
    covariance: Covariance

    @property
    def effective_sizes(self) -> tuple[float, float]:
        cases, controls = (group.effective_size / self.covariance.design_effect for group in self.groups)
        return cases, controls

    @property
    def least_sizes(self) -> tuple[float, float]:
        """The effective numbers if everyone had the heaviest weight."""
        cases, controls = (group.least_size / self.covariance.design_effect for group in self.groups)
        return cases, controls


def weighted_area(rows: "Rows", value: float, influence: Floats) -> WeightedArea:
    """From an AUC in the analysed rows, or a difference of two, and each row's influence on it."""
    analysed, usable = rows.where(rows.analysable), rows.status == Status.USABLE.value
    weight, count = analysed.weight, analysed.count
    covariances = _covariances(analysed, np.zeros(len(count), np.int64), 1, weight * influence)
    variance, independent = (max(float(each[0, 0]), 0.0) for each in covariances)

    def group(state: Truth) -> GroupWeights:
        own = analysed.truth == state.value
        total, squares = (real_sum(count[own] * weight[own] ** power) for power in (1, 2))
        return GroupWeights(total, squares, _heaviest(rows, usable, rows.truth == state.value))

    groups = group(Truth.POSITIVE), group(Truth.NEGATIVE)
    return WeightedArea(
        value, influence, groups, Covariance.of_one(variance, _degrees_of_freedom(analysed), independent)
    )


def _covariances(rows: "Rows", cell: Ints, cells: int, amount: Floats) -> tuple[Floats, Floats]:
    """Of the cells' totals of `amount`: under the design, and without its clusters."""
    terms = cell, cells, amount, rows.count
    if sampling := rows.sampling:
        covariance = stratified_covariance(*terms, sampling.stratum, sampling.units, sampling.share, rows.cluster)
        if rows.cluster is None:
            return covariance, covariance
        return covariance, np.diag(real_sum_by(cell, rows.count * amount**2, cells))
    assert rows.verification and rows.verification.stratum is not None and rows.verification.totals is not None
    totals = rows.verification.totals
    strata = rows.verification.stratum, totals[:, : Truth.UNVERIFIED].sum(axis=1), totals[:, Truth.UNVERIFIED]
    independent = two_phase_covariance(*terms, *strata, None)
    return independent if rows.cluster is None else two_phase_covariance(*terms, *strata, rows.cluster), independent
