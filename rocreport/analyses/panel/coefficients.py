"""What is reported of a fitted panel: its coefficients, each predictor's added value, and its caveats."""

from collections.abc import Iterator, Sequence
from math import exp, log
from sys import float_info

import numpy as np

from rocreport.analyses.panel.scorer import Panel, cluster_df, tests_of_terms
from rocreport.core.scorer import Scorer
from rocreport.data.cohort import Cohort
from rocreport.results import split_withheld
from rocreport.results.evaluation import Evaluation
from rocreport.results.models import AddedValue, Coefficient, Model
from rocreport.results.study import Caveat, CaveatCode
from rocreport.stats.arrays import Floats
from rocreport.stats.auc.within_clusters import ClusterArea
from rocreport.stats.distributions import critical_value
from rocreport.stats.estimate import Estimate, Method, Reason, transformed
from rocreport.stats.regression.internal_validation import harrell_optimism
from rocreport.stats.regression.panel import FittedPanel
from rocreport.study.model import AnalysisSettings

_FEWEST_PER_TERM = 10
_GREATEST_EXPONENT = -log(float_info.min)


def model_of(scorer: Scorer, cohort: Cohort) -> Model | None:
    """None but for a panel, which must have been fitted in this cohort."""
    if not isinstance(scorer, Panel):
        return None
    study, readings, panel, terms = scorer.study, scorer.readings, scorer.fit, scorer.terms
    settings = study.analysis
    places = {place: term.name for place, term in enumerate(terms, 1)}
    singly, everything = [(place,) for place in places], tuple(places)
    by_predictor = [tuple(place for place in places if places[place] == each.name) for each in readings.predictors]
    tested = tests_of_terms(panel, list(dict.fromkeys([*singly, *by_predictor, everything])))
    errors, limits, method = _errors_and_limits(panel, float(settings.confidence))
    described = {each.name: study.described(each.name) for each in readings.predictors}

    def coefficient(place: int) -> Coefficient:
        term, value, found = terms[place], panel.exact.slopes[place], tested[singly[place]]
        if isinstance(found, Reason):
            slope, p = Estimate(value, withheld=found), None
        else:
            low, high = limits[place].tolist()
            slope, p = Estimate(value, low, high, method), found[1]
        label, unit = described[term.name]
        return Coefficient(
            **vars(term),
            label=label,
            unit=unit,
            value=value,
            printed=panel.printed.slopes[place],
            se=float(errors[place]),
            low=slope.low,
            high=slope.high,
            p=p,
            method=slope.method,
            **split_withheld(odds_ratio=_odds_ratio(slope)),
        )

    def added(place: int) -> AddedValue:
        predictor, group = readings.predictors[place], by_predictor[place]
        found, label = tested[group], described[predictor.name][0]
        missing = int(cohort.count[np.isnan(predictor.values)].sum())
        if isinstance(found, Reason):
            return AddedValue(predictor.name, label, None, len(group), None, missing, found)
        return AddedValue(predictor.name, label, found[0], len(group), found[1], missing)

    corrected, resamples = _harrell(panel, settings)
    overall = tested[everything]
    return Model(
        intercept=panel.exact.intercept,
        printed_intercept=panel.printed.intercept,
        coefficients=tuple(map(coefficient, range(len(terms)))),
        added_value=tuple(map(added, range(len(by_predictor)))),
        firth=panel.fit.likelihood.penalised,
        is_risk=study.design != "case-control" or study.prevalence is not None,
        chi_squared=None if isinstance(overall, Reason) else overall[0],
        p=None if isinstance(overall, Reason) else overall[1],
        apparent_auc=panel.apparent_auc,
        curve_auc=panel.curve_auc,
        resamples=resamples,
        folds=panel.cross_validation.folds,
        repeats=panel.cross_validation.repeats,
        variance_factor=1 + panel.fitting_share,
        by_cluster=panel.is_by_cluster,
        is_matched=panel.is_matched,
        clusters=_printable(panel.cluster_areas, study.report.min_cell) if panel.is_by_cluster else (),
        **split_withheld(optimism_corrected_auc=corrected),
    )


def _harrell(panel: FittedPanel, settings: AnalysisSettings) -> tuple[float | Reason, int]:
    """The corrected AUC and its resamples. Most of a few clusters are in every resample, so it would stay too high."""
    if panel.is_by_cluster:
        return Reason.ONE_CLUSTER, 0
    optimism, resamples = harrell_optimism(panel.fit, panel.patterns, settings.resamples, settings.seed)
    return min(1.0, panel.apparent_auc - optimism), resamples


def _printable(clusters: Sequence[ClusterArea], fewest: int) -> tuple[ClusterArea, ...]:
    """Of clusters from the largest down. Those left out follow by subtraction, so they too must be `fewest` in all."""
    shown = [each for each in clusters if each.size >= fewest]
    left_out = sum(each.size for each in clusters[len(shown) :])
    return tuple(shown[:-1] if 0 < left_out < fewest else shown)


def _odds_ratio(slope: Estimate) -> Estimate | Reason:
    if max(abs(each or 0) for each in (slope.value, slope.low, slope.high)) > _GREATEST_EXPONENT:
        return Reason.TINY_SCALE
    return transformed(slope, exp)


def _errors_and_limits(panel: FittedPanel, confidence: float) -> tuple[Floats, Floats, Method]:
    """Of each slope, in its predictor's units."""
    scale = np.diag(panel.to_units)[1:]
    errors = scale * np.sqrt(np.maximum(np.diag(panel.covariance), np.diag(panel.fit.covariance)))[1:]
    if panel.patterns.cluster is None:
        return errors, scale[:, None] * panel.fit.profile_limits(critical_value(confidence)), Method.PROFILE_LIKELIHOOD
    margins = np.outer(errors * critical_value(confidence, cluster_df(panel)), [-1, 1])
    return errors, np.array(panel.exact.slopes)[:, None] + margins, Method.SANDWICH


def panel_caveats(scorer: Scorer, found: Evaluation) -> Iterator[Caveat]:
    if not isinstance(scorer, Panel):
        return
    if (count := scorer.fit.patterns.units_of_rarer_state) < _FEWEST_PER_TERM * scorer.fit.terms:
        rarer = "positive" if (found.counts.n_positive or 0) <= (found.counts.n_negative or 0) else "negative"
        yield Caveat(CaveatCode.FEW_PER_TERM, found.name, {"count": count, "terms": scorer.fit.terms, "rarer": rarer})
    if found.model and found.model.firth:
        yield Caveat(CaveatCode.SEPARATED_MODEL, found.name)
