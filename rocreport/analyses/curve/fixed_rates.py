"""Sensitivity at each specificity that the study names, the reverse, and their differences between two tests."""

from decimal import Decimal
from fractions import Fraction
from math import sqrt
from typing import Any

import numpy as np

from rocreport.core.estimator import ComparisonFields, Output
from rocreport.core.pairs import Pair
from rocreport.core.prepared import PreparedTest
from rocreport.results import split_withheld
from rocreport.results.curves import FixedRate, FixedRates
from rocreport.stats.arrays import Floats
from rocreport.stats.counts.proportions import tango
from rocreport.stats.distributions import critical_value, two_sided_p
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.resampling.streams import stream
from rocreport.stats.roc import fixed_rate
from rocreport.stats.roc.curve import roc_curve

_FIELDS = ("at_specificity", "at_sensitivity")
# A standard error under this is only rounding.
_NO_SPREAD = 1e-12


class _Point:
    """One test at one fixed rate. For a fixed sensitivity the rows are mirrored, and the rest is the same."""

    def __init__(self, prepared: PreparedTest, field: str, rate: Decimal) -> None:
        assert prepared.area
        is_mirrored, area = field == "at_sensitivity", prepared.area
        self.field, self.rate, self.estimator = field, Fraction(rate), prepared.estimator
        self.sample = fixed_rate.mirrored(prepared.rows.sample) if is_mirrored else prepared.rows.sample
        self.curve = roc_curve(self.sample) if is_mirrored else prepared.curve
        self.value = float(fixed_rate.sensitivity_at(self.rate, self.curve.tp[None], self.curve.fp[None])[0])
        self.df = area.covariance.df if area.covariance else None
        self.cases, controls = self.curve.n_cases / area.design_effect, self.curve.n_controls / area.design_effect
        is_bounded = fixed_rate.bounds_threshold(self.rate, controls, self.estimator.confidence)
        self.withheld = area.withheld or (None if is_bounded else Reason.TOO_FEW)


def _resampled(*points: _Point) -> Floats:
    first, settings = points[0], points[0].estimator.settings
    tests, rng = [(each.sample, each.curve) for each in points], stream(settings.seed, first.field, str(first.rate))
    return fixed_rate.resampled_sensitivities(tests, first.rate, settings.resamples, rng)


def _estimate(point: _Point) -> Estimate:
    if point.withheld:
        return Estimate(point.value, withheld=point.withheld)
    # Few clusters make resamples too alike, so the percentiles reach as far out as Student's t does.
    z = critical_value(point.estimator.confidence, point.df) * sqrt(1 + point.estimator.fitting)
    limits = fixed_rate.sensitivity_limits(point.value, _resampled(point)[0], point.cases, z)
    return Estimate(point.value, *limits, Method.FIXED_RATE)


def _difference(one: _Point, other: _Point) -> tuple[Estimate, float | Reason]:
    """Wald's interval and test with the bootstrap's standard error (Pepe, Longton and Janes 2009), as in pROC.

    The limits are Tango's where those are further, since Wald's are too close where few cases tell the tests apart.
    """
    value = one.value - other.value
    if reason := one.withheld or other.withheld:
        return Estimate(value, withheld=reason), reason
    first, second = _resampled(one, other)
    # What fitting adds to each variance is shared with no other test.
    of_fitting = one.estimator.fitting * first.var(ddof=1) + other.estimator.fitting * second.var(ddof=1)
    se, z = sqrt((first - second).var(ddof=1) + of_fitting), critical_value(one.estimator.confidence, one.df)
    limits = max(-1.0, value - z * se), min(1.0, value + z * se), *tango(*_paired_cases(one, other), z)
    p = two_sided_p(value / se, one.df) if se > _NO_SPREAD else Reason.NO_VARIANCE
    return Estimate(value, min(limits), max(limits), Method.FIXED_RATE_DIFFERENCE), p


def _paired_cases(one: _Point, other: _Point) -> tuple[float, float, float]:
    """The effective numbers of cases found by the first test alone, by the second alone, and by both or neither."""
    first, second = (fixed_rate.called_positive(each.sample, each.curve, each.rate) for each in (one, other))
    weights, cases = one.sample.count * one.sample.is_case, min(one.cases, other.cases)
    first_only, second_only = (
        cases * float(np.average(np.maximum(excess, 0), weights=weights)) for excess in (first - second, second - first)
    )
    return first_only, second_only, cases - first_only - second_only


def _asked(prepared: PreparedTest) -> dict[str, tuple[Decimal, ...]]:
    return {field: rates for field in _FIELDS if (rates := getattr(prepared.study.analysis, field))}


def at_fixed_rates(prepared: PreparedTest) -> FixedRates:
    if not (prepared.area and (asked := _asked(prepared))):
        return FixedRates()
    if reason := prepared.reason_against(Output.FIXED_RATES):
        return FixedRates.withholding(reason, *asked)
    fields: dict[str, Any] = {
        field: tuple(FixedRate(float(rate), _estimate(_Point(prepared, field, rate))) for rate in rates)
        for field, rates in asked.items()
    }
    return FixedRates(**fields)


def compared_at_fixed_rates(pair: Pair) -> ComparisonFields:
    if not (asked := _asked(pair.first)) or pair.first.reason_against(Output.FIXED_RATES):
        return {}
    first, second = pair.in_shared_rows
    if not (first.area and second.area):
        return {}

    def at(field: str, rate: Decimal) -> FixedRate:
        estimate, p = _difference(_Point(first, field, rate), _Point(second, field, rate))
        p = estimate.withheld or first.reason_against_p or second.reason_against_p or p
        return FixedRate(float(rate), estimate, **split_withheld(p=p))

    return {field: tuple(at(field, rate) for rate in rates) for field, rates in asked.items()}
