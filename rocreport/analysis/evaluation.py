"""The one evaluator: everything that is estimated for one test in one set of rows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import inf

import numpy as np

from rocreport.analysis import costs, curves
from rocreport.analysis.accuracy import accuracy_of
from rocreport.analysis.covariates import with_adjustment
from rocreport.analysis.cutoffs import cutoffs_of, zones_of
from rocreport.analysis.distribution import distribution_and_profile
from rocreport.analysis.fixed_rates import with_fixed_rates
from rocreport.analysis.indeterminate import indeterminate_rate
from rocreport.analysis.intervals import MEASURES, share
from rocreport.analysis.models import model_of, with_apparent
from rocreport.analysis.participants import count_clusters
from rocreport.analysis.predictive import with_predictive_values
from rocreport.analysis.prepared import PreparedTest
from rocreport.analysis.resampled import Resampled, resample
from rocreport.analysis.risks import with_risk
from rocreport.analysis.rows import Rows
from rocreport.analysis.small_cells import pooled_subgroups
from rocreport.analysis.subgroups import compare_levels, divided_state, is_known_for_the_unverified
from rocreport.data.cohort import Cohort
from rocreport.data.roles.descriptors import with_missing_level
from rocreport.results.cutoffs import CorrectedTest
from rocreport.results.evaluation import Evaluation, Goal, ResultInterval, Subgroups
from rocreport.stats.estimate import Reason


def evaluate(prepared: PreparedTest, cohort: Cohort, on_progress: Callable[[int], None] = lambda _: None) -> Evaluation:
    """Every analysis that the study asks for. `on_progress` is told how many resamples are done."""
    resampled = resample(prepared, on_progress)
    found = evaluate_briefly(prepared, prepared.row_set.name or prepared.test.name, resampled)
    if prepared.has_curve:
        distribution, profile = distribution_and_profile(prepared)
        found = replace(found, continuous=prepared.is_continuous, curve=prepared.curve, distribution=distribution)
        if prepared.test.kind != "binary":
            found = curves.with_curve(replace(found, profile=profile), prepared, resampled)
    found = with_predictive_values(costs.with_consequences(found, prepared), prepared.design.study)
    if (rows := prepared.rows) is None:
        return found
    found = with_risk(with_fixed_rates(with_adjustment(found, prepared, cohort), prepared), prepared)
    if prepared.panel:
        found = replace(found, model=model_of(prepared.design.study, cohort, prepared.test.name))
    censored = cohort.readings[prepared.test.name].censored
    found = replace(
        found,
        n_censored=0 if censored is None else int(cohort.count[prepared.row_set.mask & (censored != 0)].sum()),
        clusters=count_clusters(rows.where(rows.analysable), _design_effect(prepared)),
        intervals=tuple(_result_intervals(prepared, rows)),
        goals=tuple(goals_of(prepared, found)),
        subgroups=tuple(_subgroups(prepared, rows, cohort)),
    )
    if found.intervals and prepared.is_biased:
        return found.withholding(Reason.PARTIAL_VERIFICATION, "intervals")
    return found


def evaluate_secondary(prepared: PreparedTest) -> Evaluation:
    """Briefly, with resamples only where a cut-off is chosen again or the AUC's interval needs them."""
    is_choosing = not (prepared.inherited or prepared.row_set.held_out)
    is_needed = is_choosing or prepared.design.study.analysis.auc_interval == "bootstrap"
    resampled = resample(prepared) if is_needed else Resampled()
    return evaluate_briefly(prepared, prepared.row_set.name or prepared.test.name, resampled)


def evaluate_briefly(prepared: PreparedTest, name: str, resampled: Resampled | None = None) -> Evaluation:
    """The head counts, the AUC and the accuracy of each rule."""
    test, area = prepared.test, prepared.area
    found = Evaluation(
        name=name,
        label=test.label,
        unit=test.unit,
        kind=test.kind,
        direction=test.direction,
        cutoffs=cutoffs_of(prepared, resampled),
        auc=(resampled and resampled.auc) or (area.chosen if area else None),
        auc_delong=area.plain if area else None,
    )
    if prepared.rows is None:
        return found
    flow = prepared.cross_table(prepared.primary).flow
    found = replace(
        found,
        n_positive=flow.positive.positive + flow.negative.positive,
        n_negative=flow.positive.negative + flow.negative.negative,
        n_missing=flow.missing.total,
        n_indeterminate=flow.indeterminate.total,
        n_unverified=prepared.rows.n_unverified,
        n_excluded_unverified=prepared.design.n_excluded_unverified,
        flow=flow,
        zones=zones_of(prepared),
        indeterminate_rate=indeterminate_rate(prepared),
        has_sampling_weights=prepared.rows.sampling is not None,
    )
    found = with_apparent(found, prepared)
    if prepared.requests[0].zone and not test.zones:
        found = found.withholding(Reason.ZONES_OVERLAP, "zones")
    first, last = found.primary.verification_corrected, found.leading[-1].verification_corrected
    if not (first and last):
        return found
    rates = replace(first, specificity=last.specificity, lr_positive=last.lr_positive)
    auc = prepared.design.intervals.weighted_auc(prepared.rows.weighted_area) if area and prepared.is_weighted else None
    return replace(found, verification_corrected=CorrectedTest(**vars(rates), auc=auc))


def _subgroups(prepared: PreparedTest, rows: Rows, cohort: Cohort) -> Iterator[Subgroups]:
    study, inside = prepared.design.study, prepared.row_set.mask
    analysed = inside.copy()
    analysed[inside] = rows.analysable
    for subgroup, column in zip(study.subgroups, cohort.subgroups, strict=True):
        state = divided_state(cohort, column)
        divided = np.ones(len(inside), np.bool_) if state is None else cohort.truth == state.value
        pooled = pooled_subgroups(study, cohort, subgroup, column, analysed & divided)
        has_missing = bool((pooled.codes[divided] < 0).any())
        pooled = with_missing_level(pooled)
        codes = range(len(pooled.labels)) if state is None else np.unique(pooled.codes[divided]).tolist()
        # One site may verify more of its negatives than another.
        is_own = state is None and is_known_for_the_unverified(cohort, column)
        part_of = partial(prepared.with_own_weights, cohort=cohort) if is_own else prepared.within
        parts = [part_of(((pooled.codes == code) | ~divided)[inside]) for code in codes]
        levels = tuple(evaluate_briefly(part, pooled.labels[code]) for part, code in zip(parts, codes, strict=True))
        yield compare_levels(prepared, subgroup, parts, levels, state, has_missing)


def goals_of(prepared: PreparedTest, found: Evaluation) -> Iterator[Goal]:
    """Judged by the lower limits of the headline figures."""
    headline, against = found.headline, prepared.reason_against_claim or prepared.design.reason_against_verdict
    for measure, minimum in prepared.test.goals or ():
        if minimum is None:
            continue
        estimate, withheld = getattr(headline, measure), headline.withheld.get(measure) or against
        if measure != "auc" and "zones" in found.withheld:
            estimate, withheld = None, Reason.ZONES_OVERLAP
        if withheld or estimate is None or estimate.low is None:
            reason = withheld or (estimate.withheld if estimate else Reason.UNDEFINED)
            yield Goal(measure, float(minimum), estimate, None, reason)
        else:
            yield Goal(measure, float(minimum), estimate, estimate.low >= float(minimum))


def _result_intervals(prepared: PreparedTest, rows: Rows) -> Iterator[ResultInterval]:
    """From least to most suggestive. Where the curve is biased, the ratios would be too, and are left out."""
    edges = sorted(map(prepared.scale.at, set(prepared.test.interval_edges)), key=lambda edge: edge.score)
    if not edges:
        return
    rules = [None, *(edge.rule for edge in edges), None]
    scores = [-inf, *(edge.score for edge in edges), inf]
    for (start, low), (end, high) in pairwise(zip(rules, scores, strict=True)):
        table, ratio, probability = rows.cross_table_of((rows.score >= low) & (rows.score < high)), None, None
        if not prepared.is_biased:
            inside = accuracy_of(table, prepared.design)
            ratio, probability = (inside.verification_corrected or inside).lr_positive, inside.ppv
        yield ResultInterval(start, end, table.flow.positive.positive, table.flow.positive.negative, ratio, probability)


def _design_effect(prepared: PreparedTest) -> float | None:
    """Of the AUC or, for a binary test, of the sensitivity."""
    if prepared.test.kind != "binary":
        return prepared.area.design_effect if prepared.area and prepared.area.covariance else None
    table = prepared.cross_table(prepared.primary)
    tp, fn, _, _ = table.two_by_two
    if np.count_nonzero(tp + fn) < 2:
        return None
    if table.weighted and table.weighted.is_sample and table.weighted.cells:
        return table.weighted.cells.spread(MEASURES["sensitivity"])[1]
    return prepared.design.intervals.design_effect(share, np.array([tp, fn]))
