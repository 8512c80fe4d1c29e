"""What a reader must know before trusting the numbers."""

from collections.abc import Iterator, Sequence

import numpy as np

from rocreport.analysis.design import Design
from rocreport.analysis.participants import weights_of
from rocreport.analysis.prepared import PreparedTest
from rocreport.analysis.risks import miscalibration
from rocreport.analysis.rows import Rows, count_states
from rocreport.analysis.strata import depends_on_results
from rocreport.data.cohort import Cohort
from rocreport.results.comparisons import Comparison
from rocreport.results.cutoffs import Cutoff
from rocreport.results.evaluation import Evaluation
from rocreport.results.participants import Flow, Participants, StateCounts
from rocreport.results.study import Caveat, CaveatCode, Results, SecondaryResults
from rocreport.stats.estimate import Reason
from rocreport.study.columns import shared_with_state
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import StudySettings
from rocreport.study.secondary import secondary_study

_FEW_PARTICIPANTS = 10
_FEW_READERS = 5
_FEW_CLUSTERS = 20
_FEWEST_PER_TERM = 10
# Weights are uneven where they leave a state under half its number, and under this, in effect.
_FEW_EFFECTIVE = 30
# Results are missing unevenly where one state's share is this many times the other's, or this much higher.
_UNEVEN_RATIO, _UNEVEN_GAP, _FEWEST_UNEVEN = 2, 0.1, 5
# A cut-off is unstable where this share of the participants lies within its interval.
_UNSTABLE_SHARE = 0.6

_Raised = Iterator[tuple[CaveatCode, dict[str, float | str]]]


def caveats_of(results: Results, tests: Sequence[PreparedTest], cohort: Cohort) -> tuple[Caveat, ...]:
    """The most pressing first, and within one code in the study's order."""
    design = tests[0].design
    of_study = *_of_study(design, results.participants), *_of_subgroups(design, cohort), *_of_design(cohort)
    caveats = [Caveat(code, None, values) for code, values in of_study]
    verification = _of_verification(design, cohort)
    for prepared, found in zip(tests, results.tests, strict=True):
        raised = (*_of_curve(prepared, found), *_of_rows(prepared, found), *_of_censoring(prepared, cohort))
        raised += (*_of_indeterminate_by_subgroup(found), *_of_adjustment(found), *_of_risk(prepared, found))
        raised += (*_of_unverified(found, verification), *_of_pairs(found, results))
        raised += (*_of_incorporation(design.study, prepared.test), *_of_zones(found, results.secondary))
        raised += (*_of_disputes(found, results),)
        caveats += [Caveat(code, found.name, values) for code, values in raised]
    return tuple(sorted(caveats, key=lambda caveat: list(CaveatCode).index(caveat.code)))


def _of_incorporation(study: StudySettings, test: IndexTest) -> _Raised:
    if shared := shared_with_state(study, test):
        yield CaveatCode.INCORPORATION, {"column": shared[0]}
    for entry in study.secondary:
        variant = secondary_study(study, entry)
        is_judged_anew = entry.state and any(each.name == test.name for each in variant.tests)
        if is_judged_anew and (shared := shared_with_state(variant, test)):
            yield CaveatCode.INCORPORATION, {"column": shared[0], "secondary": entry.name}


def _of_zones(found: Evaluation, secondary: Sequence[SecondaryResults]) -> _Raised:
    if "zones" in found.withheld:
        yield CaveatCode.ZONES_OVERLAP, {}
        return
    for analysis in secondary:
        if any(test.name == found.name and "zones" in test.withheld for test in analysis.tests):
            yield CaveatCode.ZONES_OVERLAP, {"secondary": analysis.name}


def _pairs_in_each_set(found: Evaluation, results: Results) -> Iterator[tuple[Comparison, dict[str, float | str]]]:
    """The comparisons that the report shows with this test first, with the values that say which rows are meant."""
    for pair in (pair for pair in results.comparisons if pair.first == found.name and pair.shown):
        in_each_set = zip((pair, *(pair.validation_sets or [pair.validation])), _in_each_set(found), strict=False)
        yield from ((own, where) for own, (_, where) in in_each_set if own)


def _of_pairs(found: Evaluation, results: Results) -> _Raised:
    """In the rows that answer the study's question."""
    for pair, where in _pairs_in_each_set(found, results):
        if pair.shared and (where["validation"] or not found.validation):
            yield CaveatCode.DIFFERENT_PARTICIPANTS, {"other": pair.second, "n": pair.n, **where}


def _of_disputes(found: Evaluation, results: Results) -> _Raised:
    """Wherever the report prints a difference in AUC whose interval and P value disagree."""
    for pair, where in _pairs_in_each_set(found, results):
        if pair.is_disputed:
            yield CaveatCode.SPARSE_COMPARISON, {"other": pair.second, **where}
    for sets in found.set_comparisons:
        if sets.is_disputed:
            yield CaveatCode.SPARSE_COMPARISON, {"first": sets.first, "second": sets.second}
    for analysis in results.secondary:
        for pair in (pair for pair in analysis.comparisons if pair.first == found.name and pair.shown):
            if any(own and own.is_disputed for own in pair.validation_sets or [pair.validation or pair]):
                yield CaveatCode.SPARSE_COMPARISON, {"other": pair.second, "secondary": analysis.name}


def _of_verification(design: Design, cohort: Cohort) -> dict[str, float | str]:
    """What holds of the unverified for every test."""
    values: dict[str, float | str] = {
        "material": any(rows.verification for rows in (design.development, *design.held_out))
    }
    if design.n_excluded_unverified:
        values["excluded"] = design.n_excluded_unverified
    if design.study.unverified == "chance":
        values |= {"chance": True, "contradicted": depends_on_results(design.study, cohort)}
    return values


def _of_unverified(found: Evaluation, verification: dict[str, float | str]) -> _Raised:
    """About the development and validation rows together. A reader study has no flow by result."""
    flows = [rows.flow for rows in (found, found.validation) if rows and rows.flow]
    unverified = sum(rows.n_unverified or 0 for rows in (found, found.validation) if rows)
    if unverified or verification["material"] or "excluded" in verification:
        values = {"unverified": unverified, **verification}
        if flows:
            tested = sum(flow.positive.total + flow.negative.total for flow in flows)
            values |= {"tested": tested, "false_negatives": flows[-1].negative.positive}
        yield CaveatCode.PARTIAL_VERIFICATION, values


def _of_study(design: Design, participants: Participants | None) -> _Raised:
    if design.study.matched_on:
        yield CaveatCode.MATCHED, {}
    elif design.prevalence_for_curve is None and not (design.study.has_comparator or design.study.dataset.reader):
        yield CaveatCode.PREVALENCE_UNKNOWN, {}
    if design.study.design == "case-control":
        yield CaveatCode.CASE_CONTROL, {}
    if participants and participants.indeterminate:
        yield (
            CaveatCode.INDETERMINATE_REFERENCE,
            {"count": participants.indeterminate, "eligible": participants.eligible},
        )


def _of_design(cohort: Cohort) -> _Raised:
    if cohort.readers:
        if len(cohort.readers.names) < _FEW_READERS:
            yield CaveatCode.FEW_READERS, {"readers": len(cohort.readers.names)}
        cases = count_states(cohort.people)
        if min(cases.positive, cases.negative) < _FEW_PARTICIPANTS:
            sizes = {"n_positive": cases.positive, "n_negative": cases.negative}
            yield CaveatCode.FEW_PARTICIPANTS, {**sizes, "validation": False}
    if weights := weights_of(cohort):
        positive, negative = weights.positive.effective, weights.negative.effective
        counts = count_states(cohort)
        if positive < min(counts.positive / 2, _FEW_EFFECTIVE) or negative < min(counts.negative / 2, _FEW_EFFECTIVE):
            yield CaveatCode.UNEVEN_WEIGHTS, {"n_positive": round(positive), "n_negative": round(negative)}


def _of_risk(prepared: PreparedTest, found: Evaluation) -> _Raised:
    """Calibration is judged in the rows that answer the study's question."""
    if (panel := prepared.panel) and found.model:
        if (count := panel.patterns.units_of_rarer_state) < _FEWEST_PER_TERM * panel.terms:
            rarer = "positive" if (found.n_positive or 0) <= (found.n_negative or 0) else "negative"
            yield CaveatCode.FEW_PER_TERM, {"count": count, "terms": panel.terms, "rarer": rarer}
        if found.model.firth:
            yield CaveatCode.SEPARATED_MODEL, {}
    for rows, where in _in_each_set(found):
        if (
            (own := rows.calibration)
            and (where["validation"] or not found.validation)
            and (faults := miscalibration(own))
        ):
            figures = {"expected": own.expected, "observed": own.observed}
            yield (
                CaveatCode.MISCALIBRATED,
                {**faults, **figures, **({"slope": own.slope.value} if own.slope else {}), **where},
            )


def _of_adjustment(found: Evaluation) -> _Raised:
    for rows in found.reported:
        if (adjustment := rows.adjustment) and rows.adjusted_auc and rows.adjusted_auc.withheld is Reason.EXTRAPOLATED:
            yield (
                CaveatCode.COVARIATES_EXTRAPOLATED,
                {"count": adjustment.n_beyond, "total_positive": adjustment.n_positive},
            )
            return


def _of_indeterminate_by_subgroup(found: Evaluation) -> _Raised:
    """For the first level of a subgroup whose rate is clearly higher than that of the whole."""
    for rows in (*found.reported, found):
        whole = rows.indeterminate_rate and rows.indeterminate_rate.overall
        for split, level in ((each, level) for each in rows.subgroups if not each.within for level in each.tested):
            own = level.indeterminate_rate and level.indeterminate_rate.overall
            if whole and own and level.flow and (own.low or 0) > (whole.high or 1):
                tested = level.flow.total - level.flow.missing.total
                where = {"subgroup": split.label, "level": level.name}
                yield (
                    CaveatCode.INDETERMINATE_BY_SUBGROUP,
                    {**where, "count": level.flow.indeterminate.total, "tested": tested},
                )
                return


def _of_subgroups(design: Design, cohort: Cohort) -> _Raised:
    """Where the same clusters recur in several subgroups, those are readers or sites, whose variation is ignored."""
    if cohort.cluster is None:
        return
    clusters = len(np.unique(cohort.cluster))
    for subgroup, column in zip(design.study.subgroups, cohort.subgroups, strict=True):
        if len(np.unique(cohort.cluster * (len(column.labels) + 1) + column.codes + 1)) > clusters:
            yield CaveatCode.CLUSTERS_SPAN_SUBGROUPS, {"subgroup": subgroup.label or subgroup.column}


def _in_each_set(found: Evaluation) -> Iterator[tuple[Evaluation, dict[str, float | str]]]:
    """The development rows and each held-out set, with the values that tell a caveat's reader which is meant."""
    yield found, {"validation": False}
    for rows in found.reported if found.validation else ():
        yield rows, {"validation": True, **({"set": rows.name} if found.validation_sets else {})}


def _of_curve(prepared: PreparedTest, found: Evaluation) -> _Raised:
    for rows, where in _in_each_set(found):
        # A model has no stated direction to run against.
        if (auc := rows.headline.auc or rows.auc) and auc.value < 0.5 and not prepared.test.model:
            yield CaveatCode.AUC_BELOW_CHANCE, {"auc": auc.value, **where}
        if rows.auc and rows.auc.value == 1:
            yield CaveatCode.PERFECT_SEPARATION, where
    for reader in found.readers:
        if reader.auc and reader.auc.high is not None and reader.auc.high < 0.5:
            yield CaveatCode.READER_BELOW_CHANCE, {"reader": reader.name}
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
    ends = [
        sign * (limit if isinstance(limit, float) else unbounded)
        for limit, unbounded in ((primary.interval.low, -np.inf), (primary.interval.high, np.inf))
    ]
    points = curve.points_at(np.array(ends))
    return bool(np.ptp(curve.tp[points] + curve.fp[points]) > _UNSTABLE_SHARE * (curve.n_cases + curve.n_controls))


def _of_rows(prepared: PreparedTest, found: Evaluation) -> _Raised:
    if found.flow is None:
        return
    for rows, where in _in_each_set(found):
        if min(rows.n_positive or 0, rows.n_negative or 0) < _FEW_PARTICIPANTS:
            sizes = {"n_positive": rows.n_positive or 0, "n_negative": rows.n_negative or 0}
            yield CaveatCode.FEW_PARTICIPANTS, {**sizes, **where}
        if rows.clusters and rows.clusters.count < _FEW_CLUSTERS:
            yield CaveatCode.FEW_CLUSTERS, {"clusters": rows.clusters.count, **where}
    yield from _of_flows([rows.flow for rows in (found, found.validation) if rows and rows.flow])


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
    values: dict[str, float | str] = {}
    shares = []
    for state in ("positive", "negative"):
        count, total = (sum(getattr(each, state) for each in groups) for groups in (some, among))
        values |= {f"{key}_{state}": count, f"total_{state}": total}
        shares.append(count / total)
    lower, higher = sorted(shares)
    is_uneven = higher >= _UNEVEN_RATIO * lower or higher - lower >= _UNEVEN_GAP
    if is_uneven and sum(each.positive + each.negative for each in some) >= _FEWEST_UNEVEN:
        yield code, values


def _of_censoring(prepared: PreparedTest, cohort: Cohort) -> _Raised:
    readings = cohort.readings.get(prepared.test.name)
    if readings is None or readings.censored is None:
        return
    if count := int(cohort.count[readings.censored != 0].sum()):
        score, scale = Rows.of(prepared.test, cohort).score, prepared.scale
        beyond = (readings.censored == 0) & ((score < scale.floor) | (score > scale.ceiling))
        yield CaveatCode.CENSORED_VALUES, {"count": count, "uncertain": int(cohort.count[beyond].sum())}
