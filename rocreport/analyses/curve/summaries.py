"""The summaries of a whole ROC curve."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rocreport.analyses.curve.thresholds import short_table
from rocreport.core.estimator import Output
from rocreport.core.prepared import PreparedTest
from rocreport.core.resampled import Resampled, partial_range
from rocreport.core.two_by_two import share
from rocreport.results.curves import CurveSummary, MannWhitney, PartialArea, PrecisionRecall, Smoothed
from rocreport.results.plot_data import Line, thinned
from rocreport.stats.distributions import critical_value
from rocreport.stats.estimate import Estimate, Method, Reason, transformed
from rocreport.stats.roc import area, smoothing
from rocreport.stats.roc.area import mann_whitney_p
from rocreport.stats.roc.precision import average_precision_limits


def summarise_curve(prepared: PreparedTest, resampled: Resampled) -> CurveSummary:
    if prepared.area is None:
        return CurveSummary()
    drawn = CurveSummary(roc=prepared.estimator.line, resampling=resampled.record)
    if not prepared.offers(Output.CURVE_SUMMARIES):
        return drawn
    study, against_smoothing = prepared.study, prepared.reason_against(Output.SMOOTHED_CURVES)
    estimate = resampled.auc or prepared.area.chosen
    smoothed = () if against_smoothing else tuple(_smoothed(prepared))
    withheld = {"band": resampled.withheld} if resampled.withheld else {}
    if len(smoothed) < len(study.analysis.smoothing):
        withheld["smoothed"] = against_smoothing or Reason.NO_FIT
    precision_recall = None if study.has_comparator else _precision_recall(prepared)
    if isinstance(precision_recall, Reason):
        withheld["precision_recall"], precision_recall = precision_recall, None
    return replace(
        drawn,
        auc_grade=study.report.auc_scale and area.grade(estimate.value, study.report.auc_scale),
        gini=transformed(estimate, lambda value: 2 * value - 1),
        mann_whitney=mann_whitney(prepared) if prepared.offers(Output.MANN_WHITNEY) else None,
        partial_auc=partial_auc(prepared, resampled),
        smoothed=smoothed,
        precision_recall=precision_recall,
        thresholds=short_table(prepared),
        band=resampled.band,
        withheld=withheld,
    )


def mann_whitney(prepared: PreparedTest) -> MannWhitney:
    u = area.twice_u(prepared.curve) / 2
    if prepared.apparent:
        return MannWhitney(u, None, None, Reason.FITTED_SCORE)
    if reason := prepared.reason_against_p or prepared.reason_against(Output.P_OF_COUNTS):
        return MannWhitney(u, None, None, reason)
    found = mann_whitney_p(prepared.curve)
    return MannWhitney(u, *found) if found else MannWhitney(u, None, None, Reason.NO_VARIANCE)


def partial_auc(prepared: PreparedTest, resampled: Resampled) -> PartialArea | None:
    if (over := partial_range(prepared.study.analysis)) is None:
        return None
    measure, start, end = over
    curve = prepared.curve.estimated
    value = float(area.partial_area(curve.false_positive_rate, curve.sensitivity, *over))
    estimate = resampled.partial_auc or Estimate(value, withheld=resampled.withheld)
    chance = area.chance_area(start, end)
    if value < chance - 1e-15:
        return PartialArea(measure, start, end, estimate, chance, None, {"standardised": Reason.BELOW_CHANCE})
    standardised = transformed(estimate, lambda raw: area.standardised_area(raw, start, end))
    return PartialArea(measure, start, end, estimate, chance, standardised)


def _smoothed(prepared: PreparedTest) -> Iterator[Smoothed]:
    """Those asked for that the data can support."""
    for method in dict.fromkeys(prepared.study.analysis.smoothing):
        smooth = smoothing.binormal if method == "binormal" else smoothing.kernel
        if fit := smooth(prepared.curve):
            yield Smoothed(method, fit.auc, fit.intercept, fit.slope, Line(fit.false_positive_rate, fit.sensitivity))


def _average_precision(prepared: PreparedTest, prevalence: float, value: float) -> Estimate:
    found, curve, limits = prepared.area, prepared.curve, Output.AVERAGE_PRECISION_LIMITS
    if found is None or not prepared.offers(limits):
        return Estimate(value)
    if (reason := prepared.reason_against(limits)) or found.covariance is None:
        return Estimate(value, withheld=reason or found.withheld)
    # Each control then stands for several, and Boyd's limits leave out the error that the controls add.
    if prepared.context.stated_prevalence and prevalence < share(curve.n_cases, curve.n_controls):
        return Estimate(value, withheld=Reason.RARER_THAN_SAMPLE)
    if not curve.fp[np.searchsorted(curve.tp, curve.n_cases)] or value >= 1:
        return Estimate(value, withheld=Reason.NO_VARIANCE)
    z = critical_value(prepared.estimator.confidence, found.covariance.df)
    return Estimate(value, *average_precision_limits(value, found.effective_sizes[0], z), Method.AVERAGE_PRECISION)


def _precision_recall(prepared: PreparedTest) -> PrecisionRecall | Reason:
    if reason := prepared.reason_against(Output.PRECISION_RECALL) or prepared.context.reason_against_prevalence:
        return reason
    prevalence = prepared.context.stated_prevalence or float(share(*prepared.estimator.state_totals))
    curve = prepared.curve.estimated
    someone = curve.tp + curve.fp > 0
    recall = curve.sensitivity[someone]
    precision = area.precision(recall, curve.false_positive_rate[someone], prevalence)
    average = area.average_precision(recall, precision)
    # Each precision holds from the recall before it, as in the average.
    points = thinned(recall, precision)
    steps = Line(np.repeat(np.append(0.0, points.x), 2)[1:-1], np.repeat(points.y, 2))
    return PrecisionRecall(_average_precision(prepared, prevalence, average), prevalence, steps)
