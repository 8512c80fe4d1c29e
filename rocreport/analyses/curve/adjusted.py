"""A test's ROC curve adjusted for covariates, in the rows that have them all."""

from dataclasses import replace

import numpy as np

from rocreport.core.estimator import Output
from rocreport.core.prepared import PreparedTest
from rocreport.core.rows import count_people
from rocreport.data.cohort import Categories
from rocreport.results.curves import Adjusted, Adjustment
from rocreport.results.plot_data import roc_line
from rocreport.stats.arrays import Floats, Mask
from rocreport.stats.auc.limits import logit_interval
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.resampling.streams import stream
from rocreport.stats.roc.area import auc
from rocreport.stats.roc.covariates import AdjustedCurve, adjust, adjusted_variance

# The regression needs this many controls, or clusters of them, for each of its coefficients.
_CONTROLS_PER_COEFFICIENT = 10
# The share of cases, over what chance gives, who may lie beyond the controls' covariates.
_MOST_BEYOND = 0.1
_METHODS = {Method.LOGIT_DELONG: Method.ADJUSTED_BOOTSTRAP, Method.LOGIT_DELONG_NEWCOMBE: Method.ADJUSTED_NEWCOMBE}


def adjusted_curve(prepared: PreparedTest) -> Adjusted:
    """The regression is fitted afresh in each set of rows: it is part of the estimate, and no rule."""
    if not prepared.study.covariates_of(prepared.test):
        return Adjusted()
    if reason := prepared.reason_against(Output.ADJUSTED_AUC):
        return Adjusted.withholding(reason, "adjusted_auc")
    if prepared.scale.censored:
        return Adjusted.withholding(Reason.CENSORED, "adjusted_auc")
    if not (prepared.estimator.has_curve and prepared.is_continuous):
        reason = Reason.FEW_VALUES if prepared.estimator.has_curve else Reason.TOO_FEW
        return Adjusted.withholding(reason, "adjusted_auc")
    columns = [
        (np.where(column.codes < 0, np.nan, column.codes), True)
        if isinstance(column, Categories)
        else (column.values, False)
        for column in prepared.context.cohort.covariates[prepared.test.name]
    ]
    inside = prepared.row_set.mask
    kept = prepared.rows.analysable & ~np.any([np.isnan(values[inside]) for values, _ in columns], axis=0)
    rows, terms = prepared.rows.where(kept), []
    sample = rows.sample
    if prepared.test.probability and np.all((sample.score > 0) & (sample.score < 1)):
        # A covariate shifts a risk's log odds in a straight line, and the curve is the same on either scale.
        sample = replace(sample, score=np.log(sample.score) - np.log1p(-sample.score))
    for values, is_categorical in columns:
        own = values[inside][kept]
        terms += [1.0 * (own == level) for level in np.unique(own)[1:]] if is_categorical else [own]
    cases, controls = (count_people(rows, state) for state in (sample.is_case, ~sample.is_case))
    if cases < 2 or controls < _CONTROLS_PER_COEFFICIENT * (len(terms) + 1):
        return Adjusted.withholding(Reason.TOO_FEW, "adjusted_auc")
    if not terms or (fit := adjust(sample, np.array(terms))) is None:
        return Adjusted.withholding(Reason.NO_ADJUSTMENT, "adjusted_auc")
    if not fit.fits:
        return Adjusted.withholding(Reason.COVARIATES_MISFIT, "adjusted_auc")
    curve = fit.curve
    n_missing = int(prepared.rows.count[prepared.rows.analysable & ~kept].sum())
    n_beyond = int(sample.count[_beyond_controls(np.array(terms), ~sample.is_case)].sum())
    pooled_auc = Estimate(auc(rows.curve))
    adjustment = Adjustment(curve.n_cases, curve.n_controls, n_missing, n_beyond, pooled_auc, roc_line(curve))
    # Of n controls and one case drawn alike, the case is the highest or lowest with a chance of 2 / (n + 1).
    is_extrapolated = n_beyond > curve.n_cases * (_MOST_BEYOND + 2 / (curve.n_controls + 1))
    area = Estimate(auc(curve), withheld=Reason.EXTRAPOLATED) if is_extrapolated else _with_limits(fit, prepared)
    return Adjusted(adjusted_auc=area, adjustment=adjustment)


def _with_limits(fit: AdjustedCurve, prepared: PreparedTest) -> Estimate:
    settings, area = prepared.study.analysis, auc(fit.curve)
    covariance = adjusted_variance(fit, settings.resamples, stream(settings.seed, "adjusted", prepared.test.name))
    sizes = fit.curve.n_cases / covariance.design_effect, fit.curve.n_controls / covariance.design_effect
    found = logit_interval(area, covariance if 0 < area < 1 else None, *sizes, prepared.estimator.confidence)
    return replace(found, method=_METHODS.get(found.method, found.method))


def _beyond_controls(terms: Floats, is_control: Mask) -> Mask:
    seen = terms[:, is_control]
    return np.asarray(((terms < seen.min(axis=1)[:, None]) | (terms > seen.max(axis=1)[:, None])).any(axis=0))
