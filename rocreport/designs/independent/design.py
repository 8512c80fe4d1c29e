"""Independent rows: DeLong's variance for an AUC, and the usual intervals for counts."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rocreport.core.design import Design
from rocreport.core.estimator import AucEstimates, BootstrapPlan, ComparisonFields, Estimator
from rocreport.core.pairs import Pair
from rocreport.core.rows import Rows
from rocreport.core.scorer import Scorer
from rocreport.core.two_by_two import RATES
from rocreport.data.cohort import Truth
from rocreport.designs.independent.areas import delong_comparison
from rocreport.designs.independent.intervals import Intervals
from rocreport.designs.independent.two_by_two import CountedTable
from rocreport.results.comparisons import Comparison
from rocreport.stats.arrays import Ints, Mask
from rocreport.stats.auc.delong import Covariance, auc_variance
from rocreport.stats.auc.limits import logit_interval, plain_interval
from rocreport.stats.counts.contingency import CellStatistic
from rocreport.stats.estimate import Estimate, Reason
from rocreport.stats.roc.area import auc
from rocreport.stats.roc.curve import sum_by


class Independent(Design):
    def estimator(self, scorer: Scorer, rows: Mask) -> Estimator:
        own = Rows.of(scorer.test, scorer.readings, self.data.cohort).where(rows)
        return Counted(own, self.data.study.analysis, scorer.fitting)


class Counted(Estimator):
    """Takes the counts as they are."""

    @property
    def intervals(self) -> Intervals:
        return Intervals(self.settings, self.fitting)

    def tally(self, group: Ints | NDArray[np.int8], groups: int) -> Ints:
        """The counts by group, state and cluster. Independent rows make a single cluster."""
        cell = group.astype(np.int64) * len(Truth) + self.rows.truth
        return sum_by(cell, self.rows.count, groups * len(Truth)).reshape(groups, len(Truth), 1)

    def tally_results(self, *results: Mask) -> Ints:
        """Likewise, where each group is marked by one of these masks."""
        group = np.zeros(len(self.rows.count), np.int8)
        for number, result in enumerate(results, 1):
            group += np.int8(number) * result
        return self.tally(group, len(results) + 1)[1:]

    def table(self, positive: Mask, negative: Mask) -> CountedTable:
        return CountedTable(self.tally_results(positive, negative), self.intervals)

    def area(self, value: float | None = None) -> AucEstimates:
        """A bootstrap interval, where one was asked for, later takes the place of `chosen`."""
        curve = self.curve
        value, covariance = auc(curve) if value is None else value, auc_variance(self.rows.sample, curve)
        effect, plain = self._design_effect(covariance), Estimate(value, withheld=Reason.TOO_FEW)
        if covariance:
            covariance = covariance.times(1 + self.fitting)
            plain = plain_interval(value, covariance, self.confidence)
        divisor = effect * (1 + self.fitting)
        sizes = curve.n_cases / divisor, curve.n_controls / divisor
        is_plain = self.settings.auc_interval == "delong"
        chosen = plain if is_plain else logit_interval(value, covariance, *sizes, self.confidence)
        return AucEstimates(chosen, plain, covariance, effect, sizes, (curve.n_cases, curve.n_controls))

    def _design_effect(self, covariance: Covariance | None) -> float:
        return covariance.design_effect if covariance else 1.0

    def bootstrap_plan(self, area: AucEstimates) -> BootstrapPlan | Reason:
        df = area.covariance.df if area.covariance else None
        return BootstrapPlan(self.rows.sample, None, self.curve, df, self.curve, area.design_effect)

    def compare_areas(self, pair: Pair) -> ComparisonFields:
        return delong_comparison(pair)

    def compare_rates(self, pair: Pair, place: int, ratios: Mapping[str, CellStatistic] | None) -> ComparisonFields:
        intervals = replace(self.intervals, fitting=max(self.fitting, pair.second.estimator.fitting))
        cells = self.tally_results(*pair.joint_results(place))
        cases, controls = (tuple(cells[:, state]) for state in (Truth.POSITIVE, Truth.NEGATIVE))
        outcomes: ComparisonFields = {}
        if ratios is not None:
            outcomes["sensitivity_ratio"] = intervals.paired_ratio(*cases)
            outcomes["false_positive_ratio"] = intervals.paired_ratio(*controls)
            outcomes |= {name: intervals.ratio_of_measures(ratio, cases, controls) for name, ratio in ratios.items()}
        for measure, (first_only, second_only, both, neither) in zip(RATES, (cases, controls), strict=True):
            # Among the controls, the test that alone is positive is the one that is wrong.
            right = (first_only, second_only) if measure == "sensitivity" else (second_only, first_only)
            difference = outcomes[f"{measure}_difference"] = intervals.paired_difference(*right, both + neither)
            reason = Reason.UNDEFINED if difference is None else pair.reason_against_p_at_cutoff or difference.withheld
            p, test = (reason, None) if reason else intervals.paired_p(*right, both + neither)
            outcomes |= {f"{measure}_p": p, f"{measure}_test": test}
        return outcomes

    def dispute(self, comparison: Comparison, measure: str) -> Reason | None:
        if measure == "auc":
            return Reason.SPARSE_COMPARISON if comparison.is_disputed else None
        return Reason.MCNEMAR_DISAGREES if comparison.disagrees(measure, self.settings.confidence) else None
