"""From a study and its cohort to results."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from rocreport.analysis.baseline import baseline_of
from rocreport.analysis.caveats import caveats_of
from rocreport.analysis.comparisons import compare
from rocreport.analysis.design import Design, design_of
from rocreport.analysis.evaluation import evaluate, evaluate_secondary
from rocreport.analysis.models import model_of
from rocreport.analysis.panels import with_panels
from rocreport.analysis.participants import count_participants, weights_of
from rocreport.analysis.planning import plan
from rocreport.analysis.prepared import PreparedTest
from rocreport.analysis.readers import compare_readers, evaluate_readers, prepare_readers
from rocreport.analysis.refusals import design_faults, verification_faults, zone_faults, zones_overlap
from rocreport.analysis.secondary import reason_against_secondary, secondary_design
from rocreport.analysis.subgroups import compare_sets
from rocreport.data.cohort import Cohort
from rocreport.errors import refuse
from rocreport.progress import Progress, no_progress
from rocreport.results.comparisons import Comparison, Omnibus
from rocreport.results.evaluation import Evaluation, Goal
from rocreport.results.study import Costs, Prevalence, Results, SecondaryResults
from rocreport.stats.estimate import Reason
from rocreport.study.model import Secondary, StudySettings
from rocreport.study.secondary import blaming_secondary, secondary_study

_Evaluator = Callable[[PreparedTest], Evaluation]


def check_design(study: StudySettings, cohort: Cohort) -> None:
    """Raises what `analyse` would, without resampling."""
    cohort = with_panels(study, cohort)
    _prepare_secondary(study, cohort, _prepare_main(study, cohort))


def analyse(study: StudySettings, cohort: Cohort, progress: Progress = no_progress) -> Results:
    cohort = with_panels(study, cohort)
    prepared = _prepare_main(study, cohort)
    secondary = _prepare_secondary(study, cohort, prepared)
    participants, design = count_participants(study, cohort), prepared[0].design
    study, resamples = design.study, study.analysis.resamples

    def report(tests_done: int, resamples_done: int) -> None:
        progress("Resampling", tests_done * resamples + resamples_done, len(study.tests) * resamples)

    if cohort.readers:
        of_cases = replace(design_of(study, cohort.people), n_excluded_unverified=design.n_excluded_unverified)
        read, names, omnibus = prepare_readers(cohort, of_cases), cohort.readers.printed, None
        tests = tuple(evaluate_readers(test, names, partial(report, done)) for done, test in enumerate(read))
        comparisons = compare_readers(read, names)
    else:
        tests = tuple(evaluate(test, cohort, partial(report, done)) for done, test in enumerate(prepared))
        tests, comparisons, omnibus = _in_every_set(prepared, tests, cohort, partial(evaluate, cohort=cohort))
    ratio = design.utilities.cost_ratio if design.utilities else None
    results = Results(
        participants=participants,
        baseline=baseline_of(study, cohort.people) if participants else None,
        readers=cohort.readers.printed if cohort.readers else (),
        weights=weights_of(cohort),
        prevalence=Prevalence(float(design.prevalence), study.prevalence is not None) if design.prevalence else None,
        costs=Costs(float(ratio), float(1 / (1 + ratio))) if ratio else None,
        tests=tests,
        comparisons=comparisons,
        omnibus=omnibus,
        secondary=tuple(
            _secondary(study, entry, rows, each)
            for entry, rows, each in zip(study.secondary, cohort.secondary, secondary, strict=True)
        ),
        sample_size=plan(study.sample_size, study.analysis.proportion_interval) if study.sample_size else None,
        study=study,
        source=cohort.source,
    )
    return replace(results, caveats=caveats_of(results, prepared, cohort))


def _prepare_main(study: StudySettings, cohort: Cohort) -> list[PreparedTest]:
    refuse(design_faults(study, cohort))
    return _prepare(design_of(study, cohort), cohort)


def _prepare(design: Design, cohort: Cohort, main: Sequence[PreparedTest] = ()) -> list[PreparedTest]:
    """With the rules of `main`, where it is given."""
    refuse(verification_faults(design))
    settled = {each.test.name: each for each in main}
    prepared = [PreparedTest.of(test, cohort, design, settled.get(test.name)) for test in design.study.tests]
    refuse(zone_faults(prepared, cohort))

    def has_zones(test: PreparedTest) -> bool:
        return bool(settled[test.test.name].test.zones) if main else not zones_overlap(test, cohort)

    return [test if has_zones(test) else _without_zones(test) for test in prepared]


def _without_zones(prepared: PreparedTest) -> PreparedTest:
    """Its two cut-offs become ordinary ones."""
    if not prepared.test.zones:
        return prepared
    return replace(prepared, scale=replace(prepared.scale, test=prepared.test.model_copy(update={"zones": None})))


class _Secondary(NamedTuple):
    """`units` are the analysis's rows, or their clusters. `tests` is a reason where the analysis is withheld."""

    design: Design
    units: Cohort
    tests: list[PreparedTest] | Reason


def _prepare_secondary(study: StudySettings, cohort: Cohort, main: Sequence[PreparedTest]) -> list[_Secondary]:
    found = []
    for index, entry in enumerate(study.secondary):
        with blaming_secondary(study, index):
            design, units = secondary_design(main[0].design, cohort, index)
            withheld = reason_against_secondary(design, units, entry.choose_again)
            tests = withheld or _prepare(design, units, () if entry.choose_again else main)
            found.append(_Secondary(design, units, tests))
    return found


def _secondary(study: StudySettings, entry: Secondary, rows: Cohort, prepared: _Secondary) -> SecondaryResults:
    design, units, tests = prepared
    participants = count_participants(design.study, units)
    assert participants
    counted = SecondaryResults(
        name=entry.name,
        participants=participants,
        observations=count_participants(secondary_study(study, entry), rows) if entry.per else None,
        choose_again=entry.choose_again,
    )
    if isinstance(tests, Reason):
        return replace(counted, withheld=tests)
    found, comparisons, _ = _in_every_set(tests, tuple(map(evaluate_secondary, tests)), units, evaluate_secondary)
    if entry.choose_again:
        found = tuple(
            replace(each, model=model_of(secondary_study(study, entry), rows, each.name)) if test.panel else each
            for each, test in zip(found, tests, strict=True)
        )
    return replace(counted, tests=found, comparisons=comparisons)


def _in_every_set(
    prepared: Sequence[PreparedTest], tests: tuple[Evaluation, ...], cohort: Cohort, evaluator: _Evaluator
) -> tuple[tuple[Evaluation, ...], tuple[Comparison, ...], Omnibus | None]:
    """Adds the comparisons, and the held-out rows, to the `tests` as evaluated in the development rows."""
    comparisons, omnibus = compare(prepared, cohort)
    if not (held_out := prepared[0].design.held_out):
        return tests, comparisons, omnibus
    by_set = [[test.applied_to(row_set, cohort) for test in prepared] for row_set in held_out]
    pairs, omnibuses = zip(*(compare(each, cohort) for each in by_set), strict=True)
    return (
        tuple(_with_held_out(found, sets, evaluator) for found, *sets in zip(tests, *by_set, strict=True)),
        tuple(
            replace(pair, validation=pooled, validation_sets=tuple(apart))
            for pair, pooled, *apart in zip(comparisons, *pairs, strict=True)
        ),
        omnibus and replace(omnibus, validation=omnibuses[0], validation_sets=omnibuses[1:]),
    )


def _with_held_out(found: Evaluation, held_out: Sequence[PreparedTest], evaluator: _Evaluator) -> Evaluation:
    """`held_out` follows `Design.held_out`. A goal is for every held-out set to meet."""
    pooled, *apart = map(evaluator, held_out)
    if apart:
        # A pooled level less the same level of the sets could be a group that is too small to print.
        pooled = replace(pooled, subgroups=())
    goals = zip(*(each.goals for each in apart or [pooled]), strict=True)
    cutoffs = zip(found.cutoffs, pooled.cutoffs, strict=True)
    return replace(
        found,
        cutoffs=tuple(replace(cutoff, validation=again) for cutoff, again in cutoffs),
        goals=tuple(min(by_set, key=_standing) for by_set in goals),
        validation=pooled,
        validation_sets=tuple(apart),
        set_comparisons=tuple(compare_sets(held_out[1:])),
    )


def _standing(goal: Goal) -> tuple[int, float]:
    """A goal that was missed comes first, then one that could not be judged; and of those alike, the lowest limit."""
    return [False, None, True].index(goal.met), (goal.estimate and goal.estimate.low) or 0
