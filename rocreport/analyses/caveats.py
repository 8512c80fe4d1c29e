"""What a reader must know before trusting the numbers."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from rocreport.analyses.decisions.risks import miscalibration
from rocreport.analyses.panel.coefficients import panel_caveats
from rocreport.core.estimator import Output
from rocreport.core.prepared import PreparedTest
from rocreport.results.cutoffs import Cutoff
from rocreport.results.evaluation import Evaluation
from rocreport.results.participants import Flow, Participants, StateCounts
from rocreport.results.study import Caveat, CaveatCode, CaveatValues, Results, SecondaryResults, in_each_set
from rocreport.stats.estimate import Reason
from rocreport.study.columns import shared_with_state
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import StudySettings
from rocreport.study.secondary import secondary_study

_FEW_PARTICIPANTS = 10
# Results are missing unevenly where one state's share is this many times the other's, or this much higher.
_UNEVEN_RATIO, _UNEVEN_GAP, _FEWEST_UNEVEN = 2, 0.1, 5
# A cut-off is unstable where this share of the participants lies within its interval.
_UNSTABLE_SHARE = 0.6

_Raised = Iterator[tuple[CaveatCode, CaveatValues]]


def caveats_of(results: Results, tests: Sequence[PreparedTest]) -> tuple[Caveat, ...]:
    """The most pressing first, and within one code in the study's order."""
    caveats = [Caveat(code, None, values) for code, values in _of_study(tests[0], results.participants)]
    caveats += tests[0].context.design.caveats(results)
    for prepared, found in zip(tests, results.tests, strict=True):
        raised = chain(
            _of_curve(prepared, found),
            _of_rows(found),
            _of_censoring(prepared),
            _of_indeterminate_by_subgroup(found),
            _of_adjustment(found),
            _of_calibration(found),
            _of_pairs(found, results),
            _of_incorporation(prepared.study, prepared.test),
            _of_zones(found, results.secondary),
        )
        caveats += [Caveat(code, found.name, values) for code, values in raised]
        caveats += panel_caveats(prepared.scorer, found)
    return tuple(sorted(caveats, key=lambda caveat: list(CaveatCode).index(caveat.code)))


def _of_incorporation(study: StudySettings, test: IndexTest) -> _Raised:
    if shared := shared_with_state(study, test):
        yield CaveatCode.INCORPORATION, {"column": shared[0]}
    for entry in study.secondary:
        own = secondary_study(study, entry)
        is_judged_anew = entry.state and any(each.name == test.name for each in own.tests)
        if is_judged_anew and (shared := shared_with_state(own, test)):
            yield CaveatCode.INCORPORATION, {"column": shared[0], "secondary": entry.name}


def _of_zones(found: Evaluation, secondary: Sequence[SecondaryResults]) -> _Raised:
    if found.zones_overlap:
        yield CaveatCode.ZONES_OVERLAP, {}
        return
    for analysis in secondary:
        if any(test.name == found.name and test.zones_overlap for test in analysis.tests):
            yield CaveatCode.ZONES_OVERLAP, {"secondary": analysis.name}


def _of_pairs(found: Evaluation, results: Results) -> _Raised:
    """Of the comparisons that the report shows with this test first, with the values that say which rows are meant.

    A dispute is raised wherever the report prints a difference in AUC whose interval and P value disagree.
    """
    for pair in (pair for pair in results.comparisons if pair.first == found.name and pair.shown):
        by_set = pair, *(pair.validation_sets or [pair.validation])
        for own, (_, where) in zip(by_set, in_each_set(found), strict=False):
            # In the rows that answer the study's question.
            if own and own.shared and (where["validation"] or not found.validation):
                yield CaveatCode.DIFFERENT_PARTICIPANTS, {"other": own.second, "n": own.n, **where}
            if own and own.is_disputed:
                yield CaveatCode.SPARSE_COMPARISON, {"other": own.second, **where}
    for sets in found.set_comparisons:
        if sets.is_disputed:
            yield CaveatCode.SPARSE_COMPARISON, {"first": sets.first, "second": sets.second}
    for analysis in results.secondary:
        for pair in (pair for pair in analysis.comparisons if pair.first == found.name and pair.shown):
            if any(own and own.is_disputed for own in pair.validation_sets or [pair.validation or pair]):
                yield CaveatCode.SPARSE_COMPARISON, {"other": pair.second, "secondary": analysis.name}


def _of_study(first: PreparedTest, participants: Participants | None) -> _Raised:
    study = first.study
    needs_prevalence = first.offers(Output.PREDICTIVE_VALUES) and not study.has_comparator
    if study.matched_on:
        yield CaveatCode.MATCHED, {}
    elif needs_prevalence and first.context.prevalence_for_curve is None:
        yield CaveatCode.PREVALENCE_UNKNOWN, {}
    if study.design == "case-control":
        yield CaveatCode.CASE_CONTROL, {}
    if participants and participants.indeterminate:
        counts: CaveatValues = {"count": participants.indeterminate, "eligible": participants.eligible}
        yield CaveatCode.INDETERMINATE_REFERENCE, counts


def _of_calibration(found: Evaluation) -> _Raised:
    """In the rows that answer the study's question."""
    for rows, where in in_each_set(found):
        own, is_reported = rows.risk.calibration, where["validation"] or not found.validation
        if own and is_reported and (faults := miscalibration(own)):
            shares = {"expected": own.expected, "observed": own.observed}
            slope = {"slope": own.slope.value} if own.slope else {}
            yield CaveatCode.MISCALIBRATED, {**faults, **shares, **slope, **where}


def _of_adjustment(found: Evaluation) -> _Raised:
    for rows in found.reported:
        area, behind = rows.adjusted.adjusted_auc, rows.adjusted.adjustment
        if area and behind and area.withheld is Reason.EXTRAPOLATED:
            yield CaveatCode.COVARIATES_EXTRAPOLATED, {"count": behind.n_beyond, "total_positive": behind.n_positive}
            return


def _of_indeterminate_by_subgroup(found: Evaluation) -> _Raised:
    """For the first level of a subgroup whose rate is clearly higher than that of the whole."""
    for rows in (*found.reported, found):
        whole = rows.indeterminate_rate and rows.indeterminate_rate.overall
        for split, level in ((each, level) for each in rows.subgroups if not each.within for level in each.tested):
            own = level.indeterminate_rate and level.indeterminate_rate.overall
            if whole and own and (flow := level.counts.flow) and (own.low or 0) > (whole.high or 1):
                counts = {"count": flow.indeterminate.total, "tested": flow.total - flow.missing.total}
                yield CaveatCode.INDETERMINATE_BY_SUBGROUP, {"subgroup": split.label, "level": level.name, **counts}
                return


def _of_curve(prepared: PreparedTest, found: Evaluation) -> _Raised:
    for rows, where in in_each_set(found):
        # A model has no stated direction to run against.
        if (auc := rows.headline.auc or rows.auc) and auc.value < 0.5 and not prepared.test.model:
            yield CaveatCode.AUC_BELOW_CHANCE, {"auc": auc.value, **where}
        if rows.auc and rows.auc.value == 1:
            yield CaveatCode.PERFECT_SEPARATION, where
    if prepared.test.fitted:
        yield CaveatCode.FITTED_SCORE, {}
    chosen = [cutoff for cutoff in found.cutoffs if cutoff.chosen]
    if chosen:
        yield CaveatCode.DATA_DRIVEN_CUTOFF, {"primary": found.is_chosen}
    if _is_unstable(prepared, found.primary):
        yield CaveatCode.UNSTABLE_CUTOFF, {}
    for cutoff in chosen:
        if cutoff.calls:
            yield CaveatCode.NO_USEFUL_CUTOFF, {"criterion": cutoff.criterion, "calls": cutoff.calls}
        elif cutoff.ties:
            yield CaveatCode.TIED_CUTOFFS, {"criterion": cutoff.criterion, "count": len(cutoff.ties) + 1}


def _is_unstable(prepared: PreparedTest, primary: Cutoff) -> bool:
    if primary.interval is None or not prepared.is_continuous:
        return False
    curve, sign = prepared.curve, prepared.scale.sign
    low = primary.interval.low if isinstance(primary.interval.low, float) else -np.inf
    high = primary.interval.high if isinstance(primary.interval.high, float) else np.inf
    points = curve.points_at(sign * np.array([low, high]))
    return bool(np.ptp(curve.tp[points] + curve.fp[points]) > _UNSTABLE_SHARE * (curve.n_cases + curve.n_controls))


def _of_rows(found: Evaluation) -> _Raised:
    if found.counts.flow is None:
        return
    for rows, where in in_each_set(found):
        if min(rows.counts.n_positive or 0, rows.counts.n_negative or 0) < _FEW_PARTICIPANTS:
            sizes = {"n_positive": rows.counts.n_positive or 0, "n_negative": rows.counts.n_negative or 0}
            yield CaveatCode.FEW_PARTICIPANTS, {**sizes, **where}
    yield from _of_flows([rows.counts.flow for rows in (found, found.validation) if rows and rows.counts.flow])


def _of_flows(flows: Sequence[Flow]) -> _Raised:
    """About the development and validation rows together."""
    arms = [arm for flow in flows for arm in (flow.positive, flow.negative)]
    eligible, missing = sum(flow.total for flow in flows), sum(flow.missing.total for flow in flows)
    unclear, untested = [flow.indeterminate for flow in flows], [flow.missing for flow in flows]
    if indeterminate := sum(each.total for each in unclear):
        yield CaveatCode.INDETERMINATE_RESULTS, {"count": indeterminate, "tested": eligible - missing}
        yield from _if_uneven(CaveatCode.UNEVEN_INDETERMINATE, "count", unclear, arms + unclear)
    if missing:
        yield CaveatCode.MISSING_RESULTS, {"count": missing, "eligible": eligible}
        yield from _if_uneven(CaveatCode.UNEVEN_MISSING, "missing", untested, arms + unclear + untested)


def _if_uneven(code: CaveatCode, key: str, some: Sequence[StateCounts], among: Sequence[StateCounts]) -> _Raised:
    """Where `some` are a much larger share of one state than of the other. Their counts are named by `key`."""
    values: CaveatValues = {}
    shares = []
    for state in ("positive", "negative"):
        count, total = (sum(getattr(each, state) for each in groups) for groups in (some, among))
        values |= {f"{key}_{state}": count, f"total_{state}": total}
        shares.append(count / total)
    lower, higher = sorted(shares)
    is_uneven = higher >= _UNEVEN_RATIO * lower or higher - lower >= _UNEVEN_GAP
    if is_uneven and sum(each.positive + each.negative for each in some) >= _FEWEST_UNEVEN:
        yield code, values


def _of_censoring(prepared: PreparedTest) -> _Raised:
    data, scale, censored = prepared.context.design.data, prepared.scale, prepared.scorer.readings.censored
    if censored is not None and (count := int((data.cohort.count * (censored != 0)).sum())):
        score = data.rows(prepared.test).score
        beyond = (censored == 0) & ((score < scale.floor) | (score > scale.ceiling))
        yield CaveatCode.CENSORED_VALUES, {"count": count, "uncertain": int((data.cohort.count * beyond).sum())}
