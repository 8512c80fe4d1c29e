"""A predicted risk judged as a risk: its calibration, and the net benefit of acting on it."""

from dataclasses import replace
from math import exp, inf, log, sqrt

import numpy as np

from rocreport.core.estimator import AucEstimates
from rocreport.core.prepared import PreparedTest
from rocreport.core.rows import count_people
from rocreport.results import split_withheld
from rocreport.results.models import Calibration, NetBenefit, RiskSummary
from rocreport.results.plot_data import Band, DecisionCurve, Line
from rocreport.stats.arrays import Floats
from rocreport.stats.auc.limits import logit_limits
from rocreport.stats.distributions import critical_value
from rocreport.stats.estimate import Estimate, Method, Reason, limits_of, transformed
from rocreport.stats.regression import calibration
from rocreport.stats.roc.criteria import net_benefit

_USUAL_THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5)
_FEWEST_OF_A_STATE = 5
_MOST_GROUPS, _FEWEST_IN_A_GROUP = 10, 15
# Risks are plainly wrong where a whole interval lies beyond this factor: of the odds, or of the slope.
_TOLERANCE = 1.1


def summarise_risk(prepared: PreparedTest) -> RiskSummary:
    context = prepared.context
    if not (prepared.test.is_risk and prepared.area):
        return RiskSummary()
    if reason := context.reason_against_prevalence or prepared.reason_against_p:
        return RiskSummary.withholding(reason, "calibration", "net_benefit")
    stated = tuple(map(float, context.study.analysis.risk_thresholds)) or _USUAL_THRESHOLDS
    thresholds, curve = np.array(stated), prepared.curve
    prevalence = context.stated_prevalence or curve.n_cases / (curve.n_cases + curve.n_controls)

    def decisions(at: Floats) -> DecisionCurve:
        points = curve.points_at(at)
        rates = curve.sensitivity[points], 1 - curve.false_positive_rate[points]
        test, everyone = net_benefit(at, prevalence, *rates), net_benefit(at, prevalence, 1.0, 0.0)
        return DecisionCurve(prevalence, at, test, everyone)

    listed = decisions(thresholds)
    rows = zip(stated, listed.test.tolist(), listed.everyone.tolist(), strict=True)
    benefits = tuple(NetBenefit(*row, prevalence) for row in rows)
    drawn = decisions(np.linspace(0, min(0.99, 10 * prevalence + thresholds.max() / 2), 100))
    calibrated = split_withheld(calibration=_calibration(prepared, prepared.area))
    return RiskSummary(net_benefit=benefits, risk_decisions=drawn, **calibrated)


def _calibration(prepared: PreparedTest, area: AucEstimates) -> Calibration | Reason:
    context, estimator, covariance, curve = prepared.context, prepared.estimator, area.covariance, prepared.curve
    if covariance is None or min(curve.n_cases, curve.n_controls) < _FEWEST_OF_A_STATE:
        return Reason.TOO_FEW if covariance else area.withheld or Reason.TOO_FEW
    is_sampled_by_state = context.study.design == "case-control"
    risks = calibration.Risks.of(prepared.rows.sample, context.stated_prevalence if is_sampled_by_state else None)
    critical = critical_value(estimator.confidence, covariance.df) * sqrt(1 + estimator.fitting)

    def wald(found: calibration.WithError | None, method: Method) -> Estimate | Reason:
        if found is None:
            return Reason.NO_MAXIMUM
        value, error = found
        return Estimate(value, value - critical * error, value + critical * error, method, error)

    ratio = wald(risks.log_observed_over_expected(), Method.LOG_OBSERVED)
    slope = wald(risks.slope(), Method.WALD)
    intercept = wald(risks.intercept(), Method.ROBUST_WALD)
    ratio = Reason.UNDEFINED if isinstance(ratio, Reason) else transformed(ratio, _exp)
    if prepared.apparent:
        intercept = ratio = Reason.BY_CONSTRUCTION
    found = Calibration(
        observed=risks.observed,
        expected=risks.expected,
        brier=_brier(*risks.brier(), critical),
        n_certain=risks.certain,
        groups=Line(*risks.groups(_MOST_GROUPS, _smallest_group(prepared))),
        **split_withheld(intercept=intercept, slope=slope, observed_expected=ratio),
    )
    # The curve stops short of the most extreme risks, which are some participant's own.
    everyone = curve.tp + curve.fp
    high, low = curve.threshold[np.searchsorted(everyone, everyone[-1] * np.array([0.02, 0.98]))]
    start, end = (min(max(float(f"{each:.2g}"), 1e-6), 0.999) for each in (low, high))
    grid = np.linspace(start, end, 100)
    if smooth := risks.smooth(grid):
        middle, *limits = calibration.band(*smooth, critical)
        return replace(found, curve=Line(grid, middle), band=Band(grid, *limits))
    return found


def _exp(value: float) -> float:
    return exp(min(value, 700))


def _smallest_group(prepared: PreparedTest) -> int:
    """In rows, so with clusters as many as `report.min_cell` of the usual size have."""
    each = prepared.rows.sample.count.sum() / count_people(prepared.rows, prepared.rows.analysable)
    return max(_FEWEST_IN_A_GROUP, int(prepared.study.report.min_cell * each))


def _brier(value: float, error: float, critical: float) -> Estimate:
    """A few large errors make most of the score, so it is skewed, and its limits are found on the logit scale."""
    if not error or not 0 < value < 1:
        return Estimate(value, withheld=Reason.NO_VARIANCE)
    return Estimate(value, *logit_limits(value, error, critical), Method.LOGIT_BRIER, error)


def miscalibration(found: Calibration) -> dict[str, float | str]:
    """What is plainly wrong with the risks, if anything: their `mean` (high or low), their `spread`, or both."""
    faults: dict[str, float | str] = {}
    for key, estimate, (least, most), (if_below, if_above) in (
        ("mean", found.intercept, (-log(_TOLERANCE), log(_TOLERANCE)), ("high", "low")),
        ("spread", found.slope, (1 / _TOLERANCE, _TOLERANCE), ("extreme", "moderate")),
    ):
        low, high = limits_of(estimate) if estimate else (-inf, inf)
        if high < least or low > most:
            faults[key] = if_below if high < least else if_above
    return faults
