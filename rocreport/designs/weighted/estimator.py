"""Estimates from rows that have weights, whether those are given for the sampling or estimated for verification."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import sqrt
from typing import Any, Protocol, Self, cast

import numpy as np

from rocreport.core.estimator import AucEstimates, BootstrapPlan, ComparisonFields, Output
from rocreport.core.pairs import Pair
from rocreport.core.prepared import PreparedTest
from rocreport.core.rows import Rows, cases_and_controls, count_people
from rocreport.designs.clustered.estimator import Overlay
from rocreport.designs.weighted.formulas import at_effective_sizes, group_sizes, weighted_auc, weighted_curve
from rocreport.designs.weighted.two_by_two import WeightedCells, WeightedTable
from rocreport.results.cutoffs import Cutoff
from rocreport.results.designs import DesignFindings
from rocreport.stats.arrays import Floats, Ints, Mask, real_sum, real_sum_by
from rocreport.stats.auc import differences
from rocreport.stats.auc.delong import Covariance
from rocreport.stats.auc.limits import logit_interval, newcombe_limits, plain_interval, wald_interval
from rocreport.stats.counts.contingency import CellStatistic
from rocreport.stats.distributions import critical_value, two_sided_p
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.roc.curve import RocCurve

_WITHHELD = {Output.P_VALUES, Output.P_OF_COUNTS, Output.SMOOTHED_CURVES, Output.AVERAGE_PRECISION_LIMITS}


class RowWeights(Protocol):
    """How many people each participant stands for, and the variance that this gives a weighted total."""

    @property
    def weight(self) -> Floats: ...

    @property
    def by_state(self) -> bool:
        """Whether cases and controls were drawn apart, so that neither could have had the other's weight."""

    @property
    def n_strata(self) -> int:
        """How many degrees of freedom the strata take from the clusters."""

    def where(self, kept: Mask) -> Self: ...

    def covariances(self, rows: Rows, cell: Ints, cells: int, amount: Floats) -> tuple[Floats, Floats]:
        """Of the cells' totals of `amount`: under the design, and without its clusters."""


@dataclass(frozen=True)
class WeightedArea:
    """`influence` has an entry for each analysed row. The sizes are the cases', then the controls'.

    `least_sizes` are the effective numbers if everyone had the heaviest weight.
    """

    value: float
    influence: Floats
    covariance: Covariance
    effective_sizes: tuple[float, float]
    least_sizes: tuple[float, float]

    def estimate(self, confidence: float) -> Estimate:
        if self.covariance.df is not None and self.covariance.df < 1:
            return Estimate(self.value, withheld=Reason.ONE_CLUSTER)
        found = logit_interval(self.value, self.covariance, *self.least_sizes, confidence)
        method = Method.WEIGHTED_LOGIT if found.method is Method.LOGIT_DELONG else Method.WEIGHTED_NEWCOMBE
        return replace(found, method=method, se=sqrt(self.covariance.cautious_variance))


@dataclass(frozen=True, eq=False)
class WithWeights(Overlay):
    weights: RowWeights

    omitted = frozenset({Output.MANN_WHITNEY, Output.BOOTSTRAP_AUC})

    def where(self, kept: Mask) -> Self:
        return self if kept.all() else replace(self, rows=self.rows.where(kept), weights=self.weights.where(kept))

    def reason_against(self, output: Output) -> Reason | None:
        return Reason.WEIGHTED if output in _WITHHELD else self.counted.reason_against(output)

    def findings(self, test: PreparedTest, cutoffs: Sequence[Cutoff], in_full: bool) -> DesignFindings:
        return replace(self.counted.findings(test, cutoffs, in_full), has_sampling_weights=True)

    @cached_property
    def _sample_weight(self) -> Floats:
        return self.weights.weight[self.rows.analysable]

    @cached_property
    def curve(self) -> RocCurve:
        return replace(self.rows.curve, weighted=weighted_curve(self.rows.sample, self._sample_weight, self.rows.curve))

    @property
    def state_totals(self) -> tuple[Fraction, Fraction]:
        sample = self.rows.sample
        amount = sample.count * self._sample_weight
        return Fraction(real_sum(amount[sample.is_case])), Fraction(real_sum(amount[~sample.is_case]))

    def area(self, value: float | None = None) -> AucEstimates:
        own = self._weighted_area
        chosen = plain = own.estimate(self.confidence)
        covariance = None if chosen.withheld else own.covariance
        if covariance:
            plain = replace(plain_interval(own.value, covariance, self.confidence), method=Method.DESIGN_PLAIN)
        sizes = self.curve.n_cases, self.curve.n_controls
        return AucEstimates(chosen, plain, covariance, own.covariance.design_effect, own.effective_sizes, sizes)

    def bootstrap_plan(self, area: AucEstimates) -> BootstrapPlan | Reason:
        if isinstance(plan := self.counted.bootstrap_plan(area), Reason):
            return plan
        curve, _ = at_effective_sizes(self.curve.estimated, *self._weighted_area.effective_sizes)
        # The participants whom the sample may lack, and who widen the limits, could be the heaviest.
        cautious, effect = at_effective_sizes(self.curve.estimated, *self._weighted_area.least_sizes)
        return BootstrapPlan(plan.sample, self._sample_weight, curve, plan.df, cautious, effect)

    def table(self, positive: Mask, negative: Mask) -> WeightedTable:
        return WeightedTable(self.cells((positive, negative)), self.counted.table(positive, negative))

    def compare_areas(self, pair: Pair) -> ComparisonFields:
        return self.compare_with(cast(Self, pair.second.estimator), pair)

    def compare_with(self, second: "WithWeights", pair: Pair) -> ComparisonFields:
        # Rows with no state stay, since their weights say how heavy a participant could be.
        first, second = self.where(pair.tested), second.where(pair.tested)
        one, other = first._weighted_area, second._weighted_area
        gap = first._linearised(one.value - other.value, one.influence - other.influence)
        difference, p = _area_difference(one, other, gap, self.confidence)
        found: ComparisonFields = {"first_auc": one.value, "second_auc": other.value, "auc_difference": difference}
        against = difference.withheld or pair.first.reason_against_claim or pair.second.reason_against_claim
        if against or isinstance(p, Reason):
            return found | {"p": against or p}
        return found | {"z": gap.value / sqrt(gap.covariance.cautious_variance), "p": p}

    def compare_rates(self, pair: Pair, place: int, ratios: Mapping[str, CellStatistic] | None) -> ComparisonFields:
        cells, statistics = self.cells(pair.joint_results(place)), {**(ratios or {}), **PAIRED_MEASURES}
        weighted = {name: cells.estimate(statistic, self.settings) for name, statistic in statistics.items()}
        return self.counted.compare_rates(pair, place, None) | weighted

    def cells(self, results: Sequence[Mask]) -> WeightedCells:
        """Each of `results` marks the rows with one result."""
        states = cases_and_controls(self.rows.truth)
        members = [result & state for state in states for result in results]
        kept, cells = np.logical_or.reduce(members), len(members)
        cell, part = np.argmax(members, axis=0)[kept], self.where(kept)
        count, weight = part.rows.count, part.weights.weight
        squares, if_alike = real_sum_by(cell, count * weight**2, cells), 1.0
        if part.rows.cluster is not None and kept.any():
            of_clusters = real_sum_by(part.rows.cluster, count * weight, 0)
            if_alike = max(float((of_clusters**2).sum() / squares.sum()), 1.0)
        covariance, independent = part.weights.covariances(part.rows, cell, cells, weight)
        totals = real_sum_by(cell, count * weight, cells)
        heaviest = np.array([self._heaviest(result, state) for state in states for result in results])
        return WeightedCells(totals, squares, heaviest, covariance, independent, part._degrees_of_freedom(), if_alike)

    @cached_property
    def _weighted_area(self) -> WeightedArea:
        return self._linearised(*weighted_auc(self.rows.sample, self._sample_weight, self.curve))

    def _linearised(self, value: float, influence: Floats) -> WeightedArea:
        """From an AUC in the analysed rows, or a difference of two, and each row's influence on it."""
        analysed = self.where(self.rows.analysable)
        rows, weight = analysed.rows, self._sample_weight
        covariances = analysed.weights.covariances(rows, np.zeros(len(weight), np.int64), 1, weight * influence)
        variance, independent = (max(float(each[0, 0]), 0.0) for each in covariances)
        covariance = Covariance.of_one(variance, analysed._degrees_of_freedom(), independent)

        def sizes(state: Mask) -> list[float]:
            own, heaviest = state[self.rows.analysable], self._heaviest(self.rows.usable, state)
            return [size / covariance.design_effect for size in group_sizes(rows.count[own], weight[own], heaviest)]

        effective, least = zip(*map(sizes, cases_and_controls(self.rows.truth)), strict=True)
        return WeightedArea(value, influence, covariance, effective, least)

    def _heaviest(self, result: Mask, state: Mask) -> float:
        """Whoever has a result could have had either state, unless the state decided the weight."""
        with_result = result if result.any() else self.rows.usable
        return float(self.weights.weight[state if self.weights.by_state else with_result].max(initial=0))

    def _degrees_of_freedom(self) -> int | None:
        """The clusters less their strata, and no more than the clusters that hold either state. None without any."""
        if (cluster := self.rows.cluster) is None:
            return None
        holding = [count_people(self.rows, state) for state in cases_and_controls(self.rows.truth)]
        of_states = (count if count > 1 else 0 for count in holding if count)
        return min((len(np.unique(cluster)) - self.weights.n_strata, *of_states))


def _ratio(first_only: Any, second_only: Any, both: Any) -> Any:
    return (first_only + both) / (second_only + both)


def _excess(first_only: Any, second_only: Any, both: Any, neither: Any) -> Any:
    return (first_only - second_only) / (first_only + second_only + both + neither)


# Of two tests' joint results: the four cells of the cases, then those of the controls.
PAIRED_MEASURES: dict[str, CellStatistic] = {
    "sensitivity_difference": lambda *cells: _excess(*cells[:4]),
    "specificity_difference": lambda *cells: -_excess(*cells[4:]),
    "sensitivity_ratio": lambda *cells: _ratio(*cells[:3]),
    "false_positive_ratio": lambda *cells: _ratio(*cells[4:7]),
}


def _area_difference(
    first: WeightedArea, second: WeightedArea, difference: WeightedArea, confidence: float
) -> tuple[Estimate, float | Reason]:
    """Wald's interval and test. In a small group both fail, and the limits span Zou and Donner's (2008)."""
    se, df = sqrt(difference.covariance.cautious_variance), difference.covariance.df
    if reason := first.estimate(confidence).withheld or (None if se else Reason.NO_VARIANCE):
        return Estimate(difference.value, withheld=reason), reason
    if min(*first.least_sizes, *second.least_sizes) >= differences.LARGE_GROUP:
        wald = wald_interval(difference.value, se**2, df, confidence, lowest=-1.0)
        return replace(wald, method=Method.WEIGHTED_DIFFERENCE), two_sided_p(difference.value / se, df)
    correlation = differences.correlation_of(first.covariance, second.covariance, difference.covariance)
    critical = critical_value(confidence, df)
    one, other = ((area.value, *newcombe_limits(area.value, *area.least_sizes, critical)) for area in (first, second))
    limits = differences.recovered_limits(one, other, correlation, critical * se)
    return Estimate(difference.value, *limits, Method.WEIGHTED_RECOVERED, se), Reason.FEW_EFFECTIVE
