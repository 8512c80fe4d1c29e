"""From a study and its table to results: the design is chosen, and each analysis is run on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from rocreport.analyses.caveats import caveats_of
from rocreport.analyses.comparisons.held_out import in_every_set
from rocreport.analyses.comparisons.subgroups import subgroups_of
from rocreport.analyses.curve.adjusted import adjusted_curve
from rocreport.analyses.curve.distribution import spread_of
from rocreport.analyses.curve.fixed_rates import at_fixed_rates
from rocreport.analyses.curve.summaries import summarise_curve
from rocreport.analyses.decisions.costs import consequences_of
from rocreport.analyses.decisions.predictive import by_interval, predictive_of
from rocreport.analyses.decisions.risks import summarise_risk
from rocreport.analyses.goals import goals_of
from rocreport.analyses.panel.coefficients import model_of
from rocreport.analyses.panel.fitting import scored
from rocreport.analyses.participants.baseline import baseline_of, count_participants
from rocreport.analyses.participants.indeterminate import indeterminate_rate
from rocreport.analyses.planning import plan
from rocreport.analyses.secondary import SecondaryAnalysis
from rocreport.core.design import Design
from rocreport.core.estimator import Output
from rocreport.core.evaluate import evaluate, prepare
from rocreport.core.prepared import PreparedTest
from rocreport.core.refusals import rule_faults
from rocreport.core.resampled import Resampled, resample
from rocreport.core.scorer import StudyData
from rocreport.data.assembly import assemble
from rocreport.data.cohort import Cohort
from rocreport.data.table import DataTable
from rocreport.designs.choose import design_of
from rocreport.errors import refuse
from rocreport.progress import Progress, no_progress
from rocreport.results.evaluation import Evaluation
from rocreport.results.study import Costs, Prevalence, Results, SecondaryResults
from rocreport.stats.estimate import Reason
from rocreport.study.model import StudySettings
from rocreport.study.secondary import blaming_secondary


@dataclass(frozen=True, eq=False)
class LoadedStudy:
    """`as_read` has a row for each included row of the table, whatever the design makes of them."""

    as_read: StudyData
    design: Design
    secondary: tuple[SecondaryAnalysis, ...]

    @property
    def cohort(self) -> Cohort:
        return self.as_read.cohort


def load(study: StudySettings, table: DataTable, progress: Progress = no_progress) -> LoadedStudy:
    """Reads the cohort, fits any panel and chooses the design. The table is not needed again."""
    cohort = assemble(study, table)
    if any(test.model for test in study.tests):
        progress("Fitting", 0, 0)
    data = scored(study, cohort)
    design, secondary = design_of(data, table), []
    for index in range(len(study.secondary)):
        with blaming_secondary(study, index):
            secondary.append(SecondaryAnalysis.of(design, data, index, table))
    return LoadedStudy(data, design, tuple(secondary))


def settle_rules(loaded: LoadedStudy) -> tuple[list[PreparedTest], list[list[PreparedTest] | Reason]]:
    """Of the main analysis, and of each secondary one. It raises whatever `analyse` would, without resampling."""
    refuse(rule_faults(loaded.design.data))
    main, secondary = prepare(loaded.design), []
    for index, analysis in enumerate(loaded.secondary):
        with blaming_secondary(loaded.as_read.study, index):
            secondary.append(analysis.prepare(main))
    return main, secondary


def analyse(loaded: LoadedStudy, progress: Progress = no_progress) -> Results:
    prepared, of_secondary = settle_rules(loaded)
    context, design = prepared[0].context, loaded.design
    study, resamples = context.study, context.study.analysis.resamples

    def report(tests_done: int, resamples_done: int) -> None:
        progress("Resampling", tests_done * resamples + resamples_done, len(study.tests) * resamples)

    def in_held_out_rows(test: PreparedTest) -> Evaluation:
        return evaluate_in_full(test, lambda done: progress("Validating", done, resamples))

    tests = tuple(evaluate_in_full(test, partial(report, done)) for done, test in enumerate(prepared))
    tests, comparisons, omnibus = in_every_set(prepared, tests, in_held_out_rows)
    secondary: list[SecondaryResults] = []
    for analysis, its_tests in zip(loaded.secondary, of_secondary, strict=True):
        progress("Secondary analyses", len(secondary), len(of_secondary))
        secondary.append(analysis.results(its_tests))
    summary, prevalence = design.summary(), context.prevalence
    ratio = context.utilities.cost_ratio if context.utilities else None
    results = Results(
        participants=count_participants(design) if study.state else None,
        baseline=baseline_of(study, context.cohort) if study.state else None,
        readers=summary.readers,
        weights=summary.weights,
        prevalence=Prevalence(float(prevalence), study.prevalence is not None) if prevalence else None,
        costs=Costs(float(ratio), float(1 / (1 + ratio))) if ratio else None,
        tests=tests,
        comparisons=comparisons,
        omnibus=omnibus,
        secondary=tuple(secondary),
        sample_size=plan(study.sample_size, study.analysis.proportion_interval) if study.sample_size else None,
        study=study,
        source=loaded.cohort.source,
    )
    return replace(results, caveats=caveats_of(results, prepared))


def evaluate_in_full(test: PreparedTest, on_progress: Callable[[int], None] = lambda _: None) -> Evaluation:
    """With the block of every analysis. `on_progress` is told how many resamples are done."""
    is_resampled = test.offers(Output.CURVE_SUMMARIES) or not all(request.typed for request in test.requests)
    resampled = resample(test, on_progress) if is_resampled else Resampled()
    found = evaluate(test, resampled, in_full=True)
    return replace(
        found,
        spread=spread_of(test),
        curve=summarise_curve(test, resampled),
        predictive=predictive_of(test, found),
        costs=consequences_of(test, found.primary),
        adjusted=adjusted_curve(test),
        fixed_rates=at_fixed_rates(test),
        risk=summarise_risk(test),
        by_interval=by_interval(test),
        indeterminate_rate=indeterminate_rate(test),
        model=model_of(test.scorer, test.context.cohort),
        goals=tuple(goals_of(test, found)),
        subgroups=tuple(subgroups_of(test)),
        observed_curve=test.curve if test.estimator.has_curve else None,
    )
