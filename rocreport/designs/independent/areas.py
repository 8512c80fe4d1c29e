"""The difference between two AUCs in the same rows, by DeLong's method."""

from dataclasses import replace
from math import sqrt

from rocreport.core.estimator import AucEstimates, ComparisonFields, Output
from rocreport.core.pairs import Pair, covariance_of_differences, reason_against_area_test
from rocreport.results.comparisons import DeLong
from rocreport.stats.auc import differences
from rocreport.stats.auc.delong import Covariance
from rocreport.stats.distributions import critical_value, two_sided_p
from rocreport.stats.estimate import Estimate, Reason


def delong_comparison(pair: Pair) -> ComparisonFields:
    tests = first, second = pair.in_shared_rows
    one, other, confidence = first.area, second.area, first.estimator.confidence
    assert one and other
    value, covariance = one.value - other.value, covariance_of_differences(tests, pair.are_alike)
    found: ComparisonFields = {"first_auc": one.value, "second_auc": other.value, "are_alike": pair.are_alike}
    if not (covariance and covariance.cautious_variance) or first.reason_against(Output.CURVE_READINGS):
        reason = one.withheld or Reason.NO_VARIANCE
        return found | {"auc_difference": Estimate(value, withheld=reason), "delong": DeLong(), "p": reason}
    plain = differences.difference_interval(value, covariance, confidence)
    z = value / sqrt(covariance.cautious_variance)
    difference, p = plain, (plain_p := two_sided_p(z, covariance.df))
    if first.study.analysis.auc_interval != "delong":
        difference, p = _for_small_samples(plain, plain_p, one, other, covariance, confidence)
    delong = DeLong(low=plain.low, high=plain.high, method=plain.method)
    if against := reason_against_area_test(tests):
        return found | {"auc_difference": difference, "delong": delong, "p": against}
    found |= {"auc_difference": difference, "delong": replace(delong, z=z, p=plain_p), "z": z, "p": p}
    return found | {"is_disputed": differences.is_disputed(difference, p, confidence)}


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
