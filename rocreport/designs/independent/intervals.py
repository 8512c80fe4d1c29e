"""The interval for each measure of a table of counts, and the P value that goes with it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf, isnan
from typing import Any

import numpy as np

from rocreport.core.two_by_two import share
from rocreport.stats.arrays import Floats, Ints, Limits
from rocreport.stats.counts import contingency, paired_ratios, proportions, ratios
from rocreport.stats.counts.contingency import CellStatistic, jeffreys_limits, kappa
from rocreport.stats.distributions import critical_value
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.resampling.streams import stream
from rocreport.study.model import AnalysisSettings

_BOUNDLESS = 1e6


def _paired_difference(first_only: Any, second_only: Any, agreeing: Any) -> Any:
    return (first_only - second_only) / (first_only + second_only + agreeing)


@dataclass(frozen=True)
class Intervals:
    """Each cell of a table is an array of counts: one for each cluster, or a single one where rows are independent.

    Every method gives None for an estimate that is undefined. `withheld` says why no estimate may have limits.
    `fitting` is what fitting a model to these rows adds to every variance, as a share of it.
    """

    settings: AnalysisSettings
    fitting: float = 0.0
    withheld: Reason | None = None

    @property
    def confidence(self) -> float:
        return float(self.settings.confidence)

    @property
    def z(self) -> float:
        return critical_value(self.confidence)

    def proportion(self, count: Ints, others: Ints) -> Estimate | None:
        is_exact = self.settings.proportion_interval == "exact"
        method = Method.CLOPPER_PEARSON if is_exact else Method.WILSON
        limits, level = (proportions.clopper_pearson, self.confidence) if is_exact else (proportions.wilson, self.z)
        estimate = self.estimate(share, lambda some, rest: limits(some, some + rest, level), method, (count, others))
        return estimate and replace(estimate, count=int(count.sum()), total=int(count.sum() + others.sum()))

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
        return self._mcnemar(first_only, second_only, agreeing)

    def _mcnemar(self, first_only: Ints, second_only: Ints, agreeing: Ints) -> tuple[float, Method]:
        return proportions.mcnemar_p(int(first_only.sum()), int(second_only.sum()))

    def cohens_kappa(self, *cells: Ints) -> Estimate | None:
        if min(cell.sum() for cell in cells) < contingency.FEW_FOR_KAPPA:
            return self._by_posterior(kappa, cells)
        return self.estimate(kappa, self._at_z(contingency.kappa_limits), Method.FLEISS_COHEN_EVERITT, cells)

    def _by_posterior(self, statistic: CellStatistic, *groups: tuple[Ints, ...]) -> Estimate | None:
        def limits(*counts: float) -> Limits:
            rng = stream(self.settings.seed, "posterior", *(int(cell.sum()) for group in groups for cell in group))
            return jeffreys_limits(statistic, np.array(counts), self.confidence, rng)

        return self.estimate(statistic, limits, Method.JEFFREYS, *groups)

    def paired_ratio(self, first_only: Ints, second_only: Ints, both: Ints, neither: Ints) -> Estimate | None:
        """Of two tests' positive results. `neither` counts only towards the design effect, as for their difference."""
        first, second = (int((both + only).sum()) for only in (first_only, second_only))
        if not first + second:
            return None
        value = first / second if second else inf
        if self._has_too_few_units((first_only, second_only, both)):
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

    def design_effect(self, statistic: CellStatistic, cells: Ints) -> float:
        return 1.0

    def estimate(
        self, statistic: CellStatistic, limits: Callable[..., Limits], method: Method, *groups: tuple[Ints, ...]
    ) -> Estimate | None:
        """`groups` are the cells of each independent sample, such as the cases and the controls."""
        cells = np.array([cell for group in groups for cell in group])
        totals = cells.sum(axis=1).astype(np.float64)
        if (value := value_of(statistic, totals)) is None:
            return None
        if self.withheld:
            return Estimate(value, withheld=self.withheld)
        if self._has_too_few_units(*groups):
            return Estimate(value, withheld=Reason.ONE_CLUSTER)
        low, high = limits(*(totals / self._inflation(statistic, *groups)).tolist())
        has_clusters = cells.shape[1] > 1
        # So few clusters that nothing is left of the counts.
        if isnan(low) or isnan(high) or (has_clusters and is_boundless(value, high)):
            return Estimate(value, withheld=Reason.ONE_CLUSTER)
        return Estimate(value, min(low, value), max(high, value), method)

    def _inflation(self, statistic: CellStatistic, *groups: tuple[Ints, ...]) -> float:
        """What to divide the counts by."""
        return 1 + self.fitting

    def _has_too_few_units(self, *groups: tuple[Ints, ...]) -> bool:
        return False

    def _by_log(self, *cells: Ints) -> bool:
        """A log interval does not survive a zero cell, so the score interval then takes over."""
        return self.settings.ratio_interval == "log" and all(cell.any() for cell in cells)

    def _at_z(self, limits: Callable[..., Limits]) -> Callable[..., Limits]:
        return lambda *counts: limits(*counts, self.z)


def is_boundless(value: float, high: float) -> bool:
    """Whether a ratio's upper limit is finite, but so far off that it shows only how few the clusters are."""
    return _BOUNDLESS * max(value, 1) < high < inf


def value_of(statistic: CellStatistic, totals: Floats) -> float | None:
    """None where it is undefined."""
    with np.errstate(all="ignore"):
        value = float(statistic(*totals))
    return None if isnan(value) else value
