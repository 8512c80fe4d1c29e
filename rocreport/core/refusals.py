"""The rules that a study asks for, and that its data cannot support."""

from collections.abc import Iterator, Sequence

import numpy as np

from rocreport.core.prepared import PreparedTest
from rocreport.core.rules import Scale, Threshold
from rocreport.core.scorer import StudyData
from rocreport.errors import Fault, KeyPath
from rocreport.study.cutoffs import CutoffRequest
from rocreport.study.spelling import quoted


def rule_faults(data: StudyData) -> Iterator[Fault]:
    for index, test in enumerate(data.study.tests):
        scale = Scale.of(test, data.scorers[test.name].readings)
        if test.adjust_for and scale.censored:
            yield Fault(
                f"Some results of {quoted(test.name)} lie beyond the measuring range, and a regression on the "
                "covariates needs their values. Remove adjust_for, or make a variable that says what to take them as.",
                key=("tests", index, "adjust_for"),
            )
        for request in data.study.cutoff_requests(test):
            key = ("tests", index, *request.key)
            if request.column:
                yield from _varying_faults(scale, request, data, key)
            elif request.typed:
                yield from _censoring_faults(scale, scale.stated(request), key)
        for place, edge in enumerate(test.interval_edges):
            yield from _censoring_faults(scale, scale.at(edge), ("tests", index, "intervals", place))


def _varying_faults(scale: Scale, request: CutoffRequest, data: StudyData, key: KeyPath) -> Iterator[Fault]:
    """Of a rule by group, or a formula. A censored result has only its own row's threshold to clear."""
    cohort, rows = data.cohort, data.rows(scale.test)
    censored = cohort.readings[scale.test.name].censored
    column = rows.cutoff_columns[request.column]
    for code, (name, part) in enumerate(request.groups):
        chosen_in = rows.where((column == code) & cohort.development)
        if not (part.typed or chosen_in.sample.has_both_states):
            reason = f"The group {quoted(name)} does not have both states among the rows that choose its cut-off"
            yield Fault(f"{reason}. Give it a value, or merge it with another.", key=(*key, "values", name))
    if censored is None:
        return
    if request.groups:
        threshold = np.array([scale.stated(part).score if part.typed else np.nan for part in request.parts])[column]
    else:
        threshold = scale.stated(request).scores(rows)
    side = censored * scale.sign
    unsure = ((side < 0) & (rows.score >= threshold)) | ((side > 0) & (rows.score < threshold))
    if unsure.any():
        row = cohort.ledger.row[cohort.ledger.included][unsure.argmax()]
        yield Fault(
            f"The result of {quoted(scale.test.column)} in row {row} lies beyond the measuring range, and could be on "
            "either side of that row's cut-off. Use cut-offs within the range, or exclude such rows.",
            key=key,
        )


def zones_overlap(prepared: PreparedTest) -> bool:
    """Whether some result would be both ruled out and ruled in."""
    if not prepared.test.zones:
        return False
    rows, (rule_out, rule_in) = prepared.context.design.data.rows(prepared.test), prepared.primary_thresholds
    return bool(np.any((rule_out.scores(rows) > rule_in.scores(rows)) & rows.usable))


def zone_faults(tests: Sequence[PreparedTest]) -> Iterator[Fault]:
    """Of zones that the study types. Chosen ones that overlap are withheld instead."""
    for index, prepared in enumerate(tests):
        if not (all(request.typed for request in prepared.requests[:2]) and zones_overlap(prepared)):
            continue
        values = [each.rule.value for each in prepared.primary_thresholds]
        at = "" if None in values else f" (rule_out is at {values[0]} and rule_in at {values[1]})"
        yield Fault(
            f"The zones of {quoted(prepared.test.name)} overlap{at}, so a result could be ruled both out and in. "
            "Give rule_out the more sensitive cut-off, and rule_in the more specific.",
            key=("tests", index, "zones"),
        )


def _censoring_faults(scale: Scale, threshold: Threshold, key: KeyPath) -> Iterator[Fault]:
    if scale.allows(threshold.score):
        return
    side, limit = (-1, scale.floor) if threshold.score <= scale.floor else (1, scale.ceiling)
    result = scale.result_label(scale.sign * limit)
    if isinstance(result, float):
        result = f"{'≤' if side * scale.sign < 0 else '≥'}{result:.15g}"
    yield Fault(
        f"A result of {quoted(scale.test.column)} is known only as {result}, so it could lie on either side of the "
        f"cut-off {threshold.rule.operator} {threshold.rule.value:.15g}. Use a cut-off within the measuring range.",
        key=key,
    )
