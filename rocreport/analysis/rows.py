"""One test's rows, oriented so that higher means diseased, and their cross-table at a threshold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocreport.analysis.weights import WeightedArea, WeightedTable, weighted_area, weighted_table
from rocreport.data.cohort import Cohort, Sampling, Status, Truth
from rocreport.results.participants import Flow, StateCounts
from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.stats.estimate import Reason
from rocreport.stats.roc.curve import RocCurve, Sample, roc_curve, sum_by
from rocreport.stats.weighting import real_sum, weighted_auc, weighted_curve
from rocreport.study.index_tests import IndexTest

_NEGATIVE, _POSITIVE, _MISSING, _INDETERMINATE = range(4)


def orientation(test: IndexTest) -> int:
    return -1 if test.kind in ("numeric", "curve") and test.direction == "lower" else 1


def state_counts(by_truth: Ints) -> StateCounts:
    order = Truth.POSITIVE, Truth.NEGATIVE, Truth.INDETERMINATE, Truth.UNVERIFIED
    return StateCounts(*(int(by_truth[truth]) for truth in order))


def count_states(cohort: Cohort, rows: Mask | bool = True) -> StateCounts:
    return state_counts(sum_by(cohort.truth.astype(np.int64), cohort.count * rows, len(Truth)))


@dataclass(frozen=True)
class Verification:
    """The strata that weight the verified, where the unverified matter. The arrays are None if they are not known.

    `stratum` and `left_out` have an entry for each row. Those left out are in a stratum where nobody was verified;
    `withheld` is set if they are too many to ignore. `totals` counts everyone else by stratum, state and cluster.
    """

    stratum: Ints | None = None
    left_out: Mask | None = None
    totals: Ints | None = None
    withheld: Reason | None = None

    def where(self, kept: Mask) -> "Verification":
        """A subset keeps the weights of the whole."""
        if self.stratum is None or self.left_out is None:
            return self
        return replace(self, stratum=self.stratum[kept], left_out=self.left_out[kept])

    @property
    def weight(self) -> Floats:
        """Of each row, if it is verified: the inverse of the share verified in its stratum. Needs the strata."""
        assert self.stratum is not None and self.totals is not None
        *verified, unverified = self.totals.sum(axis=2).T
        return np.asarray(1 + unverified / np.maximum(sum(verified), 1))[self.stratum]

    @property
    def prevalence(self) -> Fraction | None:
        if self.withheld or self.totals is None:
            return None
        strata = [(Fraction(sum(row), sum(row[:-1]) or 1), row) for row in self.totals.sum(axis=2).tolist()]
        controls, cases = (
            sum(weight * row[state] for weight, row in strata) for state in (Truth.NEGATIVE, Truth.POSITIVE)
        )
        return Fraction(cases, cases + controls) if cases else None


@dataclass(frozen=True)
class CrossTable:
    """Counts by result, state and cluster. Independent rows make a single cluster.

    `weighted` is set where the rows have sampling weights or the unverified matter, and the counts are then biased.
    With sampling weights, `with_indeterminate` has the table with those results as positive, and as negative.
    """

    cells: Ints
    weighted: WeightedTable | None = None
    with_indeterminate: tuple[WeightedTable, ...] = ()

    @classmethod
    def of(cls, tp: int, fn: int, fp: int, tn: int) -> "CrossTable":
        cells = np.zeros((4, len(Truth), 1), dtype=np.int64)
        cells[[_POSITIVE, _NEGATIVE], Truth.POSITIVE, 0] = tp, fn
        cells[[_POSITIVE, _NEGATIVE], Truth.NEGATIVE, 0] = fp, tn
        return cls(cells)

    @property
    def two_by_two(self) -> tuple[Ints, Ints, Ints, Ints]:
        """tp, fn, fp, tn."""
        return *self._positive_and_negative(Truth.POSITIVE), *self._positive_and_negative(Truth.NEGATIVE)

    @property
    def tested(self) -> tuple[Ints, Ints]:
        """Positive results, then negative ones, whatever the state."""
        return self.cells[_POSITIVE].sum(axis=0), self.cells[_NEGATIVE].sum(axis=0)

    @property
    def unverified(self) -> tuple[Ints, Ints]:
        """Positive results, then negative ones."""
        return self._positive_and_negative(Truth.UNVERIFIED)

    @property
    def indeterminate(self) -> tuple[Ints, Ints]:
        """In cases, then in controls."""
        return self.cells[_INDETERMINATE, Truth.POSITIVE], self.cells[_INDETERMINATE, Truth.NEGATIVE]

    @property
    def flow(self) -> Flow:
        totals = self.cells.sum(axis=2)
        return Flow(*(state_counts(totals[result]) for result in (_MISSING, _NEGATIVE, _POSITIVE, _INDETERMINATE)))

    def _positive_and_negative(self, truth: Truth) -> tuple[Ints, Ints]:
        return self.cells[_POSITIVE, truth], self.cells[_NEGATIVE, truth]


@dataclass(frozen=True)
class Rows:
    """`score` is NaN unless the row's `status` is usable.

    `count` is the whole number of people that a row records, and every head count comes from it. `weight` is how
    many people each of them stands for. `cutoff_columns` are those of `Readings`.
    """

    score: Floats
    status: NDArray[np.int8]
    truth: NDArray[np.int8]
    count: Ints
    cluster: Ints | None
    verification: Verification | None = None
    cutoff_columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    sampling: Sampling | None = None

    @classmethod
    def of(cls, test: IndexTest, cohort: Cohort) -> "Rows":
        readings = cohort.readings[test.name]
        score = readings.value if orientation(test) == 1 else -readings.value
        arrays = score, readings.status, cohort.truth, cohort.count
        return cls(*arrays, cohort.cluster, None, readings.cutoff_columns, cohort.sampling)

    def where(self, kept: Mask) -> "Rows":
        if kept.all():
            return self
        cluster = None if self.cluster is None else self.cluster[kept]
        verification = self.verification and self.verification.where(kept)
        columns = {name: values[kept] for name, values in self.cutoff_columns.items()}
        arrays = self.score[kept], self.status[kept], self.truth[kept], self.count[kept]
        return Rows(*arrays, cluster, verification, columns, self.sampling and self.sampling.where(kept))

    @cached_property
    def analysable(self) -> Mask:
        return np.asarray((self.status == Status.USABLE.value) & (self.truth <= Truth.POSITIVE.value))

    @cached_property
    def sample(self) -> Sample:
        rows = self.where(self.analysable)
        return Sample(rows.score, rows.truth == Truth.POSITIVE.value, rows.count, rows.cluster)

    @cached_property
    def curve(self) -> RocCurve:
        """Needs a case and a control."""
        curve, weight = roc_curve(self.sample), self.sample_weight
        return curve if weight is None else replace(curve, weighted=weighted_curve(self.sample, weight, curve))

    @cached_property
    def sample_weight(self) -> Floats | None:
        """Of each row of `sample`, where the rows have weights."""
        return self.weight[self.analysable] if self.is_weighted else None

    @cached_property
    def weighted_area(self) -> WeightedArea:
        """Needs weights, a case and a control."""
        return weighted_area(self, *weighted_auc(self.sample, self.weight[self.analysable], self.curve))

    @property
    def state_totals(self) -> tuple[Fraction, Fraction]:
        """How many the analysed cases stand for, and the controls."""
        sample, weight = self.sample, self.sample_weight
        amount = sample.count.astype(np.float64) if weight is None else sample.count * weight
        return Fraction(real_sum(amount[sample.is_case])), Fraction(real_sum(amount[~sample.is_case]))

    @cached_property
    def n_unverified(self) -> int:
        """Those with a usable result and no reference standard."""
        return int(self.count[(self.status == Status.USABLE.value) & (self.truth == Truth.UNVERIFIED.value)].sum())

    @property
    def weight(self) -> Floats:
        weighting = self.sampling or self.verification
        return weighting.weight if weighting else np.ones(len(self.count))

    @property
    def is_weighted(self) -> bool:
        """Whether the rows have sampling weights, or weights for verification that could be estimated."""
        return bool(self.sampling or (self.verification and not self.verification.withheld))

    def cross_table(self, threshold: float | Floats) -> CrossTable:
        """For the rule "score ≥ threshold", where each row may have its own."""
        return self.cross_table_of(self.score >= threshold)

    def cross_table_of(self, positive: Mask) -> CrossTable:
        """`positive` marks some of the usable results, and the others are negative."""
        usable = self.status == Status.USABLE.value
        cells = self.tally_by_state(np.where(usable, positive, self.status + 1), 4)
        if not (self.verification or self.sampling):
            return CrossTable(cells)
        negative, unclear = usable & ~positive, self.status == Status.INDETERMINATE.value
        ways = (
            [(positive | unclear, negative), (positive, negative | unclear)] if self.sampling and unclear.any() else []
        )
        return CrossTable(cells, self.weighted_table((positive, negative)), tuple(map(self.weighted_table, ways)))

    def results_at(self, threshold: float | Floats) -> tuple[Mask, Mask]:
        """The rows with a positive result, and those with a negative one."""
        return self.score >= threshold, self.score < threshold

    def weighted_table(self, results: Sequence[Mask]) -> WeightedTable:
        """Each of `results` marks the rows with one result. Needs `sampling` or `verification`."""
        return weighted_table(self, results)

    def tally(self, cell: Ints, cells: int) -> Ints:
        """The count in each cell, with a column for each cluster."""
        if self.cluster is None:
            return sum_by(cell, self.count, cells)[:, None]
        clusters = int(self.cluster.max(initial=0)) + 1
        return sum_by(cell.astype(np.int64) * clusters + self.cluster, self.count, cells * clusters).reshape(cells, -1)

    def tally_by_state(self, group: Ints, groups: int) -> Ints:
        """The counts by group, state and cluster."""
        return self.tally(group * len(Truth) + self.truth, groups * len(Truth)).reshape(groups, len(Truth), -1)
