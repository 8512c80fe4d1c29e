"""A whole ROC curve: its summaries, and its lines thinned to what print can show."""

from dataclasses import replace

import numpy as np

from rocreport.analysis.intervals import share, transformed
from rocreport.analysis.prepared import PreparedTest
from rocreport.analysis.resampled import Resampled, partial_range
from rocreport.analysis.thresholds import short_table
from rocreport.results.evaluation import Evaluation, MannWhitney, PartialArea
from rocreport.results.plot_data import Line, PrecisionRecall, Smoothed
from rocreport.stats.arrays import Floats
from rocreport.stats.distributions import critical_value
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.roc import area, smoothing
from rocreport.stats.roc.area import mann_whitney_p
from rocreport.stats.roc.curve import RocCurve
from rocreport.stats.roc.precision import average_precision_limits

# Under a third of a millimetre on the largest figure.
_STEPS_ALONG_AN_AXIS = 400


def with_curve(found: Evaluation, prepared: PreparedTest, resampled: Resampled) -> Evaluation:
    design, study, curve = prepared.design, prepared.design.study, prepared.curve.estimated
    estimate = found.auc or Estimate(area.auc(curve), method=Method.TRAPEZOID, withheld=Reason.CURVE_POINTS)
    found = replace(
        found,
        auc=estimate,
        auc_grade=study.report.auc_scale and area.grade(estimate.value, study.report.auc_scale),
        gini=transformed(estimate, lambda value: 2 * value - 1),
        mann_whitney=mann_whitney(prepared) if prepared.rows and not prepared.rows.sampling else None,
        partial_auc=partial_auc(prepared, resampled),
        smoothed=() if prepared.is_weighted else _smoothed(prepared),
        resampling=resampled.record,
        thresholds=short_table(prepared),
        roc=roc_line(curve),
        band=resampled.band,
    )
    if resampled.withheld:
        found = found.withholding(resampled.withheld, "band")
    if len(found.smoothed) < len(study.analysis.smoothing):
        found = found.withholding(Reason.WEIGHTED if prepared.is_weighted else Reason.NO_FIT, "smoothed")
    if study.has_comparator:
        return found
    if prepared.has_unverified:
        return found.withholding(Reason.PARTIAL_VERIFICATION, "precision_recall")
    if reason := design.reason_against_prevalence:
        return found.withholding(reason, "precision_recall")
    prevalence = design.stated_prevalence or float(share(*prepared.rows.state_totals) if prepared.rows else 0)
    return replace(found, precision_recall=_precision_recall(prepared, prevalence))


def mann_whitney(prepared: PreparedTest) -> MannWhitney:
    u = area.twice_u(prepared.curve) / 2
    if prepared.panel:
        return MannWhitney(u, None, None, Reason.FITTED_SCORE)
    if reason := prepared.reason_against_p or (Reason.CLUSTERED if prepared.design.intervals.clustered else None):
        return MannWhitney(u, None, None, reason)
    found = mann_whitney_p(prepared.curve)
    return MannWhitney(u, *found) if found else MannWhitney(u, None, None, Reason.NO_VARIANCE)


def partial_auc(prepared: PreparedTest, resampled: Resampled) -> PartialArea | None:
    if (over := partial_range(prepared.design.study.analysis)) is None:
        return None
    measure, start, end = over
    curve = prepared.curve.estimated
    value = float(area.partial_area(curve.false_positive_rate, curve.sensitivity, *over))
    estimate, chance = (
        resampled.partial_auc or Estimate(value, withheld=resampled.withheld),
        area.chance_area(start, end),
    )
    if value < chance - 1e-15:
        return PartialArea(measure, start, end, estimate, chance, None, {"standardised": Reason.BELOW_CHANCE})
    standardised = transformed(estimate, lambda raw: area.standardised_area(raw, start, end))
    return PartialArea(measure, start, end, estimate, chance, standardised)


def _smoothed(prepared: PreparedTest) -> tuple[Smoothed, ...]:
    """Those asked for that the data can support."""
    fits = {
        method: (smoothing.binormal if method == "binormal" else smoothing.kernel)(prepared.curve)
        for method in prepared.design.study.analysis.smoothing
    }
    return tuple(
        Smoothed(method, fit.auc, fit.intercept, fit.slope, Line(fit.false_positive_rate, fit.sensitivity))
        for method, fit in fits.items()
        if fit
    )


def _average_precision(prepared: PreparedTest, prevalence: float, value: float) -> Estimate:
    if (found := prepared.area) is None:
        return Estimate(value)
    if prepared.is_weighted or found.covariance is None:
        return Estimate(value, withheld=Reason.WEIGHTED if prepared.is_weighted else found.plain.withheld)
    design, curve = prepared.design, prepared.curve
    # Each control then stands for several, and Boyd's limits leave out the error that the controls add.
    if design.stated_prevalence and prevalence < share(curve.n_cases, curve.n_controls):
        return Estimate(value, withheld=Reason.RARER_THAN_SAMPLE)
    if not curve.fp[np.searchsorted(curve.tp, curve.n_cases)] or value >= 1:
        return Estimate(value, withheld=Reason.NO_VARIANCE)
    z = critical_value(design.intervals.confidence, found.covariance.df)
    return Estimate(value, *average_precision_limits(value, found.effective_sizes[0], z), Method.AVERAGE_PRECISION)


def _precision_recall(prepared: PreparedTest, prevalence: float) -> PrecisionRecall:
    curve = prepared.curve.estimated
    someone = curve.tp + curve.fp > 0
    recall = curve.sensitivity[someone]
    precision = area.precision(recall, curve.false_positive_rate[someone], prevalence)
    average = area.average_precision(recall, precision)
    # Each precision holds from the recall before it, as in the average.
    points = thinned(recall, precision)
    steps = Line(np.repeat(np.append(0.0, points.x), 2)[1:-1], np.repeat(points.y, 2))
    return PrecisionRecall(_average_precision(prepared, prevalence, average), prevalence, steps)


def thinned(x: Floats, y: Floats) -> Line:
    """Keeps the points on both sides of every move to another cell of a fine grid over the unit square."""
    if len(x) <= 2 * _STEPS_ALONG_AN_AXIS:
        return Line(x, y)
    moves = np.diff(np.floor(x * _STEPS_ALONG_AN_AXIS)).astype(np.bool_)
    moves |= np.diff(np.floor(y * _STEPS_ALONG_AN_AXIS)).astype(np.bool_)
    kept = np.append(True, moves) | np.append(moves, True)
    return Line(x[kept], y[kept])


def roc_line(curve: RocCurve) -> Line:
    vertices = curve.vertices()
    return thinned(curve.fp[vertices] / curve.n_controls, curve.tp[vertices] / curve.n_cases)
