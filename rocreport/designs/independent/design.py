"""Independent rows: DeLong's variance for an AUC, and the usual intervals for counts."""

from collections.abc import Mapping
from dataclasses import replace
from math import sqrt
from typing import ClassVar

import numpy as np

from rocreport.core.design import Design
from rocreport.core.estimator import AucEstimates, BootstrapPlan, ComparisonFields, Estimator, Output
from rocreport.core.pairs import Pair, covariance_of_differences, reason_against_area_test
from rocreport.core.rows import Rows
from rocreport.core.scorer import Scorer
from rocreport.core.two_by_two import RATES
from rocreport.data.cohort import Truth
from rocreport.designs.independent.intervals import Intervals
from rocreport.designs.independent.two_by_two import CountedTable
from rocreport.results.comparisons import Comparison, DeLong
from rocreport.stats.arrays import Ints, Mask
from rocreport.stats.auc import differences
from rocreport.stats.auc.delong import Covariance, auc_variance
from rocreport.stats.auc.limits import logit_interval, plain_interval
from rocreport.stats.counts.contingency import CellStatistic
from rocreport.stats.distributions import critical_value, two_sided_p
from rocreport.stats.estimate import Estimate, Reason
from rocreport.stats.roc.area import auc


class Counted(Estimator):
    """Takes the counts as they are."""

    @property
    def intervals(self) -> Intervals:
        return Intervals(self.settings, self.fitting)

    def tally_results(self, *results: Mask) -> Ints:
        """As `Rows.tally`, where each group is marked by one of these masks."""
        group = np.zeros(len(self.rows.count), np.int8)
        for number, result in enumerate(results, 1):
            group += np.int8(number) * result
        return self.rows.tally(group, len(results) + 1)[1:]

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
        """The difference between two AUCs in the same rows, by DeLong's method."""
        tests = first, second = pair.in_shared_rows
        one, other, confidence = first.area, second.area, self.confidence
        assert one and other
        value, covariance = one.value - other.value, covariance_of_differences(tests, pair.are_alike)
        found: ComparisonFields = {"first_auc": one.value, "second_auc": other.value, "are_alike": pair.are_alike}
        if not (covariance and covariance.cautious_variance) or first.reason_against(Output.CURVE_READINGS):
            reason = one.withheld or Reason.NO_VARIANCE
            return found | {"auc_difference": Estimate(value, withheld=reason), "delong": DeLong(), "p": reason}
        plain = differences.difference_interval(value, covariance, confidence)
        z = value / sqrt(covariance.cautious_variance)
        difference, p = plain, (plain_p := two_sided_p(z, covariance.df))
        if self.settings.auc_interval != "delong":
            difference, p = _for_small_samples(plain, plain_p, one, other, covariance, confidence)
        delong = DeLong(low=plain.low, high=plain.high, method=plain.method)
        if against := reason_against_area_test(tests):
            return found | {"auc_difference": difference, "delong": delong, "p": against}
        found |= {"auc_difference": difference, "delong": replace(delong, z=z, p=plain_p), "z": z, "p": p}
        return found | {"is_disputed": differences.is_disputed(difference, p, confidence)}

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


class Independent(Design):
    estimator_class: ClassVar[type[Counted]] = Counted

    def estimator(self, scorer: Scorer, rows: Mask) -> Estimator:
        own = Rows.of(scorer.test, scorer.readings, self.data.cohort).where(rows)
        return self.estimator_class(own, self.data.study.analysis, scorer.fitting)


def _for_small_samples(
    difference: Estimate, p: float, first: AucEstimates, second: AucEstimates, covariance: Covariance, confidence: float
) -> tuple[Estimate, float]:
    """With Student's t, and wider limits in very sparse data. `covariance` is the difference's, and not 0."""
    assert first.covariance and second.covariance
    if covariance.df is None and min(first.sizes) < differences.LARGE_GROUP:
        df = differences.variance_df(covariance, *first.sizes)
        difference, p = differences.student_difference(difference.value, covariance.variance, df, confidence)
    correlation = differences.correlation_of(first.covariance, second.covariance, covariance)
    critical = critical_value(confidence, covariance.df)
    return differences.widened_if_very_sparse(difference, (first.sized, second.sized), correlation, critical), p
