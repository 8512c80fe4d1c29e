"""What is reported of a fitted panel: its coefficients, each predictor's added value, and its apparent accuracy."""

from collections.abc import Sequence
from dataclasses import replace
from math import exp, log
from sys import float_info

import numpy as np

from rocreport.analysis.cutoffs import cutoffs_of, zones_of
from rocreport.analysis.intervals import transformed
from rocreport.analysis.prepared import PreparedTest
from rocreport.analysis.resampled import Resampled
from rocreport.data.cohort import Cohort
from rocreport.results import split_withheld
from rocreport.results.cutoffs import Cutoff, Zones
from rocreport.results.evaluation import Evaluation
from rocreport.results.models import AddedValue, Coefficient, Model
from rocreport.stats.arrays import Floats
from rocreport.stats.auc.differences import hotelling_p, wald_chi_squared
from rocreport.stats.auc.within_clusters import ClusterArea
from rocreport.stats.distributions import chi_squared_p, critical_value
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.regression.internal_validation import harrell_optimism
from rocreport.stats.regression.panel import FittedPanel
from rocreport.study.model import Analysis, StudySettings

# A statistic and its P value, or why there is none.
_Tested = tuple[float, float] | Reason
_GREATEST_EXPONENT = -log(float_info.min)


def model_of(study: StudySettings, cohort: Cohort, name: str) -> Model:
    """Of the test called `name`, which has been fitted in this cohort."""
    readings = cohort.readings[name]
    panel, terms, settings = readings.panel, readings.terms, study.analysis
    assert panel
    singly = [(place,) for place in range(1, len(terms) + 1)]
    by_predictor = [
        tuple(place for place, term in enumerate(terms, 1) if term.name == each.name) for each in readings.predictors
    ]
    everything = tuple(range(1, len(terms) + 1))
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


def _harrell(panel: FittedPanel, settings: Analysis) -> tuple[float | Reason, int]:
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


def _cluster_df(panel: FittedPanel) -> int:
    """The coefficients are only as well known as the state that fewer clusters hold."""
    assert panel.patterns.cluster is not None
    return min(int(panel.patterns.cluster.max()), panel.patterns.units_of_rarer_state)


def tests_of_terms(panel: FittedPanel, groups: Sequence[tuple[int, ...]]) -> dict[tuple[int, ...], _Tested]:
    """Whether each group of terms could be left out: by the likelihood ratio or, with clusters, by Wald's test."""
    if panel.patterns.cluster is None:
        statistics = zip(groups, panel.fit.likelihood_ratios(groups).tolist(), strict=True)
        return {group: (statistic, chi_squared_p(statistic, len(group))) for group, statistic in statistics}

    def wald(group: tuple[int, ...]) -> _Tested:
        if panel.fit.likelihood.penalised:
            return Reason.SEPARATED_CLUSTERS
        # As for an AUC, clusters that happen to agree must not give more precision than independent rows would.
        matrices = (matrix[np.ix_(group, group)] for matrix in (panel.covariance, panel.fit.covariance))
        statistic, df = min(wald_chi_squared(panel.fit.coefficients[list(group)], matrix) for matrix in matrices)
        if df < len(group) or _cluster_df(panel) <= df:
            return Reason.ONE_CLUSTER
        return statistic, hotelling_p(statistic, df, _cluster_df(panel))

    return {group: wald(group) for group in groups}


def _errors_and_limits(panel: FittedPanel, confidence: float) -> tuple[Floats, Floats, Method]:
    """Of each slope, in its predictor's units."""
    scale = np.diag(panel.to_units)[1:]
    errors = scale * np.sqrt(np.maximum(np.diag(panel.covariance), np.diag(panel.fit.covariance)))[1:]
    if panel.patterns.cluster is None:
        return errors, scale[:, None] * panel.fit.profile_limits(critical_value(confidence)), Method.PROFILE_LIKELIHOOD
    margins = np.outer(errors * critical_value(confidence, _cluster_df(panel)), [-1, 1])
    return errors, np.array(panel.exact.slopes)[:, None] + margins, Method.SANDWICH


def with_apparent(found: Evaluation, prepared: PreparedTest) -> Evaluation:
    """Adds, to a cross-validated evaluation, the counts that the printed equation gives in the same rows."""
    if prepared.apparent is None:
        return found
    apparent = prepared.by_equation()
    zones, counted = found.zones, zones_of(apparent)
    if zones and counted:
        zones = Zones(*(replace(each, states=getattr(counted, name).states) for name, each in vars(zones).items()))
    cutoffs = tuple(map(_with_counts, found.cutoffs, cutoffs_of(apparent, Resampled())))
    return replace(found, flow=apparent.cross_table(apparent.primary).flow, cutoffs=cutoffs, zones=zones)


def _with_counts(fair: Cutoff, apparent: Cutoff) -> Cutoff:
    return replace(fair, apparent=apparent, by_group=tuple(map(_with_counts, fair.by_group, apparent.by_group)))
