"""The one place that picks an interval, and the P value that goes with it, for the design."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf, isnan, sqrt
from typing import Any

import numpy as np

from rocreport.analysis.weights import WeightedArea, WeightedTable
from rocreport.stats.arrays import Floats, Ints, Limits
from rocreport.stats.auc import differences
from rocreport.stats.auc.delong import Covariance, auc_variance
from rocreport.stats.auc.limits import logit_interval, newcombe_limits, plain_interval, wald_interval
from rocreport.stats.counts import contingency, paired_ratios, proportions, ratios
from rocreport.stats.counts.contingency import CellStatistic, design_effect, jeffreys_limits, kappa, mean_cluster_size
from rocreport.stats.counts.proportions import homogeneity_p
from rocreport.stats.distributions import critical_value, two_sided_p
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.resampling.streams import stream
from rocreport.stats.roc.area import auc
from rocreport.stats.roc.curve import RocCurve, Sample, sum_by
from rocreport.stats.weighting import gamma_limits
from rocreport.study.model import Analysis

_BOUNDLESS = 1e6


@dataclass(frozen=True)
class AucEstimates:
    """An AUC with the interval asked for, with the plain one, and what lies behind them."""

    chosen: Estimate
    plain: Estimate
    covariance: Covariance | None
    design_effect: float
    effective_sizes: tuple[float, float]
    sizes: tuple[int, int]

    @property
    def sized(self) -> differences.SizedArea:
        return self.plain.value, *self.effective_sizes


def share(count: Any, others: Any) -> Any:
    return count / (count + others)


# The measures of a 2×2 table, by their names in the results.
MEASURES: dict[str, CellStatistic] = {
    "sensitivity": lambda tp, fn, fp, tn: share(tp, fn),
    "specificity": lambda tp, fn, fp, tn: share(tn, fp),
    "false_positive_rate": lambda tp, fn, fp, tn: share(fp, tn),
    "youden": lambda tp, fn, fp, tn: share(tp, fn) - share(fp, tn),
    "lr_positive": ratios.likelihood_ratio,
    "lr_negative": lambda tp, fn, fp, tn: ratios.likelihood_ratio(fn, tp, tn, fp),
    "dor": ratios.odds_ratio,
    "accuracy": lambda tp, fn, fp, tn: share(tp + tn, fn + fp),
    "prevalence": lambda tp, fn, fp, tn: share(tp + fn, fp + tn),
    "ppv": lambda tp, fn, fp, tn: share(tp, fp),
    "npv": lambda tp, fn, fp, tn: share(tn, fn),
    "kappa": kappa,
}


def _paired_difference(first_only: Any, second_only: Any, agreeing: Any) -> Any:
    return (first_only - second_only) / (first_only + second_only + agreeing)


@dataclass(frozen=True)
class Intervals:
    """Each cell of a table is an array of counts: one for each cluster, or a single one where rows are independent.

    Every method gives None for an estimate that is undefined. `withheld` says why no estimate may have limits.
    `fitting` is what fitting a model to these rows adds to every variance, as a share of it.
    """

    settings: Analysis
    clustered: bool
    withheld: Reason | None = None
    fitting: float = 0.0

    @property
    def confidence(self) -> float:
        return float(self.settings.confidence)

    @property
    def z(self) -> float:
        return critical_value(self.confidence)

    @property
    def counted(self) -> bool:
        """False where the cells hold only the rates of a published curve."""
        return self.withheld is not Reason.CURVE_POINTS

    def among_verified(self, biased: bool) -> "Intervals":
        return replace(self, withheld=Reason.PARTIAL_VERIFICATION) if biased else self

    def area(
        self, sample: Sample, curve: RocCurve, many_unverified: bool = False, value: float | None = None
    ) -> AucEstimates:
        """A bootstrap interval, where one was asked for, later takes the place of `chosen`.

        With `many_unverified`, the area is biased by an unknown amount, so it gets no interval.
        A `value` stands in for the curve's own area.
        """
        value, covariance = auc(curve) if value is None else value, auc_variance(sample, curve)
        effect = covariance.design_effect if covariance else 1.0
        if sample.cluster is not None and not (covariance and covariance.cautious_variance):
            effect = mean_cluster_size(sum_by(sample.cluster, sample.count, 0))
        if covariance:
            covariance = covariance.times(1 + self.fitting)
            plain = plain_interval(value, covariance, self.confidence)
        else:
            plain = Estimate(value, withheld=Reason.ONE_CLUSTER if self.clustered else Reason.TOO_FEW)
        divisor = effect * (1 + self.fitting)
        sizes = curve.n_cases / divisor, curve.n_controls / divisor
        if many_unverified:
            chosen = plain = Estimate(value, withheld=Reason.PARTIAL_VERIFICATION)
        elif self.settings.auc_interval == "delong" or (self.clustered and covariance is None):
            chosen = plain
        else:
            chosen = logit_interval(value, covariance, *sizes, self.confidence)
        return AucEstimates(chosen, plain, covariance, effect, sizes, (curve.n_cases, curve.n_controls))

    def sampled_area(self, area: WeightedArea, curve: RocCurve) -> AucEstimates:
        chosen = plain = self.weighted_auc(area)
        covariance = None if chosen.withheld else area.covariance
        if covariance:
            plain = replace(plain_interval(area.value, covariance, self.confidence), method=Method.DESIGN_PLAIN)
        sizes = curve.n_cases, curve.n_controls
        return AucEstimates(chosen, plain, covariance, area.covariance.design_effect, area.effective_sizes, sizes)

    def area_difference(
        self, first: AucEstimates, second: AucEstimates, covariance: Covariance
    ) -> tuple[Estimate, float]:
        """A difference of two AUCs in the same rows, and its P value. `covariance` is the difference's, and not 0."""
        assert first.covariance and second.covariance
        plain = differences.difference_interval(first.plain.value - second.plain.value, covariance, self.confidence)
        p = two_sided_p(plain.value / sqrt(covariance.cautious_variance), covariance.df)
        if self.settings.auc_interval == "delong":
            return plain, p
        if covariance.df is None and min(first.sizes) < differences.LARGE_GROUP:
            df = differences.variance_df(covariance, *first.sizes)
            plain, p = differences.student_difference(plain.value, covariance.variance, df, self.confidence)
        correlation = differences.correlation_of(first.covariance, second.covariance, covariance)
        critical = critical_value(self.confidence, covariance.df)
        return differences.widened_if_very_sparse(plain, (first.sized, second.sized), correlation, critical), p

    def unpaired_area_difference(self, first: AucEstimates, second: AucEstimates) -> tuple[Estimate, float | Reason]:
        """A difference of two AUCs in independent rows, and its P value."""
        value, one, other = first.plain.value - second.plain.value, first.covariance, second.covariance
        if not (one and other and (variance := one.cautious_variance + other.cautious_variance)):
            reason = Reason.NO_VARIANCE if one and other else first.plain.withheld or second.plain.withheld
            return Estimate(value, withheld=reason), reason or Reason.TOO_FEW
        is_plain = self.settings.auc_interval == "delong"
        is_small = not is_plain and min(*first.sizes, *second.sizes) < differences.LARGE_GROUP

        def df_of(part: Covariance, sizes: tuple[int, int]) -> float:
            """In large samples, the size of the set less 1, as in pROC."""
            return part.df or (differences.variance_df(part, *sizes) if is_small else sum(sizes) - 1)

        parts = (one, first.sizes), (other, second.sizes)
        spread = sum(part.cautious_variance**2 / df_of(part, sizes) for part, sizes in parts if part.cautious_variance)
        found, p = differences.student_difference(value, variance, variance**2 / spread, self.confidence)
        critical = critical_value(self.confidence, min(one.df, other.df) if one.df and other.df else None)
        if not is_plain:
            found = differences.widened_if_very_sparse(found, (first.sized, second.sized), 0.0, critical)
        return found, p

    def proportion(self, count: Ints, others: Ints) -> Estimate | None:
        method = Method.CLOPPER_PEARSON if self.settings.proportion_interval == "exact" else Method.WILSON
        estimate = self.estimate(share, self._proportion_limits, method, (count, others))
        if estimate and self.counted:
            return replace(estimate, count=int(count.sum()), total=int(count.sum() + others.sum()))
        return estimate

    def likelihood_ratio(self, tp: Ints, fn: Ints, fp: Ints, tn: Ints) -> Estimate | None:
        by_log = self._by_log(tp, fn, fp, tn)
        limits, method = (ratios.simel, Method.SIMEL) if by_log else (ratios.koopman, Method.KOOPMAN)
        return self.estimate(ratios.likelihood_ratio, self._at_z(limits), method, (tp, fn), (fp, tn))

    def odds_ratio(self, tp: Ints, fn: Ints, fp: Ints, tn: Ints) -> Estimate | None:
        by_log = self._by_log(tp, fn, fp, tn)
        limits = ratios.woolf if by_log else ratios.miettinen_nurminen
        method = Method.WOOLF if by_log else Method.MIETTINEN_NURMINEN
        return self.estimate(ratios.odds_ratio, self._at_z(limits), method, (tp, fn), (fp, tn))

    def weighted_accuracy(self, weights: Limits, tp: Ints, fn: Ints, fp: Ints, tn: Ints) -> Estimate | None:
        """Sensitivity times the first weight, plus specificity times the second."""
        in_cases, in_controls = weights
        return self.estimate(
            lambda tp, fn, fp, tn: in_cases * share(tp, fn) + in_controls * share(tn, fp),
            lambda tp, fn, fp, tn: proportions.weighted_sum_limits(
                [(in_cases, tp, tp + fn), (in_controls, tn, tn + fp)], self.z
            ),
            Method.MOVER_WILSON,
            (tp, fn),
            (fp, tn),
        )

    def paired_difference(self, first_only: Ints, second_only: Ints, agreeing: Ints) -> Estimate | None:
        cells = first_only, second_only, agreeing
        return self.estimate(_paired_difference, self._at_z(proportions.tango), Method.TANGO, cells)

    def paired_p(self, first_only: Ints, second_only: Ints, agreeing: Ints) -> tuple[float | Reason, Method | None]:
        """Of two paired proportions, with the test that gave it."""
        if not (first_only + second_only).any():
            return Reason.NO_VARIANCE, None
        if self.fitting:
            return Reason.FITTED_SCORE, None
        if not self.clustered:
            return proportions.mcnemar_p(int(first_only.sum()), int(second_only.sum()))
        is_occupied = first_only + second_only + agreeing > 0
        return proportions.clustered_mcnemar_p((first_only - second_only)[is_occupied]), Method.MCNEMAR_CLUSTERED

    def cohens_kappa(self, *cells: Ints) -> Estimate | None:
        if min(cell.sum() for cell in cells) < contingency.FEW_FOR_KAPPA:
            return self._by_posterior(kappa, cells)
        return self.estimate(kappa, self._at_z(contingency.kappa_limits), Method.FLEISS_COHEN_EVERITT, cells)

    def _by_posterior(self, statistic: CellStatistic, *groups: tuple[Ints, ...]) -> Estimate | None:
        def limits(*counts: float) -> Limits:
            rng = stream(self.settings.seed, "posterior", *(int(cell.sum()) for group in groups for cell in group))
            return jeffreys_limits(statistic, np.array(counts), self.confidence, rng)

        return self.estimate(statistic, limits, Method.JEFFREYS, *groups)

    def weighted(self, statistic: CellStatistic, table: WeightedTable) -> Estimate | None:
        """A function of the cells once they are weighted, for the sampling or for verification.

        Multiplying the variance by (t/z)² is the same as using t (Korn and Graubard 1998).
        """
        if (cells := table.cells) is None or (value := _value_of(statistic, cells.totals)) is None:
            return None
        if cells.df is not None and cells.df < 1:
            return Estimate(value, withheld=Reason.ONE_CLUSTER)
        se, effect = cells.spread(statistic)
        effect *= (critical_value(self.confidence, cells.df) / self.z) ** 2
        heaviest, rng = cells.heaviest * max(effect, 1), stream(self.settings.seed, "sampling")
        low, high = gamma_limits(statistic, cells.totals, cells.squares * effect, heaviest, self.confidence, rng)
        if cells.df is not None and _is_boundless(value, high):
            return Estimate(value, withheld=Reason.ONE_CLUSTER)
        return Estimate(value, min(low, value), max(high, value), Method.MELDED_GAMMA, se)

    def weighted_measures(self, table: WeightedTable, *names: str) -> dict[str, Any]:
        """Those of `MEASURES` with these names."""
        return {name: self.weighted(MEASURES[name], table) for name in names}

    def paired_ratio(self, first_only: Ints, second_only: Ints, both: Ints, neither: Ints) -> Estimate | None:
        """Of two tests' positive results. `neither` counts only towards the design effect, as for their difference."""
        first, second = (int((both + only).sum()) for only in (first_only, second_only))
        if not first + second:
            return None
        value = first / second if second else inf
        if self.clustered and np.count_nonzero(first_only + second_only + both) < 2:
            return Estimate(value, withheld=Reason.ONE_CLUSTER)
        inflation = self._inflation(_paired_difference, (first_only, second_only, both + neither))
        counts = [int(cell.sum()) / inflation for cell in (first_only, second_only, both)]
        return Estimate(value, *self._at_z(ratios.tang)(*counts), Method.TANG)

    def ratio_of_measures(
        self, ratio: CellStatistic, cases: tuple[Ints, ...], controls: tuple[Ints, ...]
    ) -> Estimate | None:
        """Of two tests' predictive values or likelihood ratios, from the cells of their paired table."""
        if not all(cell.any() for cell in (*cases, *controls)):
            return self._by_posterior(ratio, cases, controls)

        def limits(*counts: float) -> Limits:
            return paired_ratios.log_limits(ratio, np.array(counts), self.z)

        return self.estimate(ratio, limits, Method.LOG_RATIO, cases, controls)

    def weighted_auc(self, area: WeightedArea) -> Estimate:
        if area.covariance.df is not None and area.covariance.df < 1:
            return Estimate(area.value, withheld=Reason.ONE_CLUSTER)
        found = logit_interval(area.value, area.covariance, *area.least_sizes, self.confidence)
        method = Method.WEIGHTED_LOGIT if found.method is Method.LOGIT_DELONG else Method.WEIGHTED_NEWCOMBE
        return replace(found, method=method, se=sqrt(area.covariance.cautious_variance))

    def weighted_auc_difference(
        self, first: WeightedArea, second: WeightedArea, difference: WeightedArea
    ) -> tuple[Estimate, float | Reason]:
        """Wald's interval and test. In a small group both fail, and the limits span Zou and Donner's (2008)."""
        se, df = sqrt(difference.covariance.cautious_variance), difference.covariance.df
        wald = wald_interval(difference.value, se**2, df, self.confidence, lowest=-1.0)
        if min(*first.least_sizes, *second.least_sizes) >= differences.LARGE_GROUP:
            return replace(wald, method=Method.WEIGHTED_DIFFERENCE), two_sided_p(difference.value / se, df)
        correlation = differences.correlation_of(first.covariance, second.covariance, difference.covariance)
        critical = critical_value(self.confidence, df)
        one, other = (
            (area.value, *newcombe_limits(area.value, *area.least_sizes, critical)) for area in (first, second)
        )
        limits = differences.recovered_limits(one, other, correlation, critical * se)
        return Estimate(difference.value, *limits, Method.WEIGHTED_RECOVERED, se), Reason.FEW_EFFECTIVE

    def design_effect(self, statistic: CellStatistic, cells: Ints) -> float:
        """Needs two clusters, if there are any."""
        return design_effect(statistic, cells[:, cells.any(axis=0)]) if self.clustered else 1.0

    def estimate(
        self,
        statistic: CellStatistic,
        limits: Callable[..., Limits],
        method: Method,
        *groups: tuple[Ints, ...],
    ) -> Estimate | None:
        """`groups` are the cells of each independent sample, such as the cases and the controls."""
        cells = np.array([cell for group in groups for cell in group])
        totals = cells.sum(axis=1).astype(np.float64)
        if (value := _value_of(statistic, totals)) is None:
            return None
        if self.withheld:
            return Estimate(value, withheld=self.withheld)
        if self.clustered and any(np.count_nonzero(sum(group)) < 2 for group in groups):
            return Estimate(value, withheld=Reason.ONE_CLUSTER)
        low, high = limits(*(totals / self._inflation(statistic, *groups)).tolist())
        # So few clusters that nothing is left of the counts.
        if isnan(low) or isnan(high) or (self.clustered and _is_boundless(value, high)):
            return Estimate(value, withheld=Reason.ONE_CLUSTER)
        return Estimate(value, min(low, value), max(high, value), method)

    def _inflation(self, statistic: CellStatistic, *groups: tuple[Ints, ...]) -> float:
        """What to divide the counts by. Dividing by (t/z)² is the same as using t (Korn and Graubard 1998).

        As for any domain of a survey, the degrees of freedom count only the clusters that hold the group.
        """
        effect = self.design_effect(statistic, np.concatenate(groups))
        df = min(int(np.count_nonzero(np.sum(group, axis=0))) for group in groups) - 1 if self.clustered else None
        return effect * (critical_value(self.confidence, df) / self.z) ** 2 * (1 + self.fitting)

    def _proportion_limits(self, count: float, others: float) -> Limits:
        if self.settings.proportion_interval == "exact":
            return proportions.clopper_pearson(count, count + others, self.confidence)
        return proportions.wilson(count, count + others, self.z)

    def _by_log(self, *cells: Ints) -> bool:
        """A log interval does not survive a zero cell, so the score interval then takes over."""
        return self.settings.ratio_interval == "log" and all(cell.any() for cell in cells)

    def _at_z(self, limits: Callable[..., Limits]) -> Callable[..., Limits]:
        return lambda *counts: limits(*counts, self.z)


def transformed(estimate: Estimate, function: Callable[[float], float], method: Method | None = None) -> Estimate:
    """The estimate and its limits through a monotone function."""
    value = function(estimate.value)
    if estimate.low is None or estimate.high is None:
        return Estimate(value, withheld=estimate.withheld)
    low, high = sorted((function(estimate.low), function(estimate.high)))
    return Estimate(value, low, high, method or estimate.method)


def proportions_p(estimates: Sequence[Estimate | None]) -> float | Reason:
    """Whether these proportions, in separate groups of independent rows, differ."""
    present = [(found.count, found.total) for found in estimates if found and found.count is not None and found.total]
    p = homogeneity_p([count for count, _ in present], [total for _, total in present]) if len(present) > 1 else None
    return Reason.TOO_FEW if p is None else p


def _is_boundless(value: float, high: float) -> bool:
    """Whether a ratio's upper limit is finite, but so far off that it shows only how few the clusters are."""
    return _BOUNDLESS * max(value, 1) < high < inf


def _value_of(statistic: CellStatistic, totals: Floats) -> float | None:
    with np.errstate(all="ignore"):
        value = float(statistic(*totals))
    return None if isnan(value) else value
