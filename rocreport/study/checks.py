"""Every check of a whole study.

Those of what each key needs, the tests' names, the costs and the secondary analyses are here.
"""

from collections.abc import Iterable, Iterator

from rocreport.errors import Fault, KeyPath
from rocreport.study.columns import with_sources
from rocreport.study.compatibility import compatibility_faults
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import StudySettings
from rocreport.study.roles import role_faults
from rocreport.study.secondary import secondary_study
from rocreport.study.spelling import listed, name_key, quoted, suggestion
from rocreport.study.stard import AI_KEYS


def study_faults(study: StudySettings) -> Iterator[Fault]:
    """What is wrong with sections that are each right alone."""
    for check in (compatibility_faults, _requirements, role_faults, _names, _costs, _secondary):
        yield from check(study)


def _requirements(study: StudySettings) -> Iterator[Fault]:
    """What a key needs of the rest of the study, such as a second test or a prespecified cut-off."""
    for check in (_of_sampling, _of_curves, _of_risks, _of_margins, _of_goals, _of_sections):
        yield from check(study)
    if study.state is None and not any(test.curve for test in study.tests):
        example = "state: {column: outcome, positive: Yes}"
        message = f"state is missing. Name the reference standard's column and its positive value: {example}."
        yield Fault(message, key=("state",))
    for name in AI_KEYS:
        if getattr(study.stard, name) and study.report.checklist != "stard-ai":
            message = f"stard.{name} is an item of STARD-AI. Add report: {{checklist: stard-ai}}, or remove it."
            yield Fault(message, key=("stard", name))


def _of_sampling(study: StudySettings) -> Iterator[Fault]:
    dataset = study.dataset
    if dataset.reader and not dataset.id:
        yield Fault("reader needs dataset.id, the column that says which case was read.", key=("dataset", "reader"))
    if dataset.strata and not dataset.weight:
        message = "strata describe a weighted sample. Add dataset.weight, or list the column under subgroups instead."
        yield Fault(message, key=("dataset", "strata"))
    if study.matched_on and study.design != "case-control":
        message = "matched_on says how controls were chosen for the cases. Add design: case-control."
        yield Fault(message, key=("matched_on",))


def _of_curves(study: StudySettings) -> Iterator[Fault]:
    n_curves = sum(test.kind != "binary" for test in study.tests)
    if study.analysis.margin and n_curves < 2:
        message = "margin compares AUCs, so it needs two numeric or ordinal tests. Add one, or remove margin."
        yield Fault(message, key=("analysis", "margin"))
    for name in ("partial_auc", "smoothing", "at_specificity", "at_sensitivity"):
        if getattr(study.analysis, name) and not n_curves:
            yield Fault(f"Binary tests have no ROC curve. Remove analysis.{name}.", key=("analysis", name))
    for index, test in enumerate(study.tests):
        if test.adjust_for and test.kind in ("binary", "ordinal"):
            message = "adjust_for regresses the result on the covariates, so it needs a numeric test. Use subgroups."
            yield Fault(message, key=("tests", index, "adjust_for"))


def _of_risks(study: StudySettings) -> Iterator[Fault]:
    has_risk = any(test.is_risk for test in study.tests)
    if has_risk and study.prevalence is not None and not study.design:
        yield Fault(
            "A risk is judged against the share of cases in a cohort, and against the stated prevalence where cases "
            "were sampled apart. Say which this is: design: cohort, or design: case-control.",
            key=("prevalence",),
        )
    if study.analysis.risk_thresholds and not has_risk:
        message = "risk_thresholds apply to a predicted risk. Give a test model or probability: true, or remove them."
        yield Fault(message, key=("analysis", "risk_thresholds"))


def _of_margins(study: StudySettings) -> Iterator[Fault]:
    margins, key = study.analysis.margins, ("analysis", "margins")
    if margins is None:
        return
    if margins.sensitivity is None and margins.specificity is None:
        yield Fault("Give a margin for sensitivity, for specificity or for both.", key=key)
    if len(study.tests) < 2:
        yield Fault("margins compare two tests. Add one, or remove margins.", key=key)
    for test in study.tests:
        if study.cutoff_requests(test)[0].chosen and not (study.validation or test.zones or test.curve):
            problem = "margins cannot be judged at a cut-off chosen from the same rows."
            advice = f"Put a prespecified value first under the cutoffs of {quoted(test.name)}, or add validation rows."
            yield Fault(f"{problem} {advice}", key=key)


def _of_goals(study: StudySettings) -> Iterator[Fault]:
    for index, test in enumerate(study.tests):
        if test.goals is None or study.validation or test.curve:
            continue
        requests = study.cutoff_requests(test)
        for_specificity = requests[1 if test.zones else 0]
        if (test.goals.sensitivity and requests[0].chosen) or (test.goals.specificity and for_specificity.chosen):
            problem = "goals for sensitivity or specificity cannot be judged at a cut-off chosen from the same rows."
            place = "under zones" if test.zones else "first under cutoffs"
            advice = f"Put a prespecified value {place}, or add validation rows."
            yield Fault(f"{problem} {advice}", key=("tests", index, "goals"))


def _of_sections(study: StudySettings) -> Iterator[Fault]:
    """What `report.omit` cannot leave out of a given study."""
    needed = {}
    if study.dataset.reader:
        needed = {"roc": "the readers' curves", "comparisons": "the comparison that a reader study is for"}
    elif study.analysis.margin or study.analysis.margins:
        needed = {"comparisons": "the verdicts on non-inferiority"}
    elif study.validation and len(study.validation.sets) > 1:
        needed = {"comparisons": "the differences between the validation sets"}
    for name in study.report.omit:
        if held := needed.get(name):
            message = f"{name} cannot be left out of this report, since that section holds {held}. Remove it from omit."
            yield Fault(message, key=("report", "omit"))


def _names(study: StudySettings) -> Iterator[Fault]:
    seen = set()
    for index, test in enumerate(study.tests):
        if name_key(test.name) in seen:
            message = f"Two tests are called {quoted(test.name)}. Give each its own name."
            yield Fault(message, key=("tests", index, "name"))
        seen.add(name_key(test.name))
    name, key = study.analysis.compare_with, ("analysis", "compare_with")
    if name and len(study.tests) < 2:
        yield Fault("compare_with needs two tests. Add one, or remove it.", key=key)
    elif name:
        yield from _unknown_tests(study, [name], key)


def _costs(study: StudySettings) -> Iterator[Fault]:
    for key, sign, order, advice in (
        ("costs", 1, "above", " Write the cost of an error as a positive number."),
        ("utilities", -1, "below", " Utilities are gains, so a harm is negative."),
    ):
        amounts = getattr(study, key)
        for wrong, right in (("false_negative", "true_positive"), ("false_positive", "true_negative")):
            if amounts and sign * (getattr(amounts, wrong) - getattr(amounts, right)) <= 0:
                message = f"{key}.{wrong} must be {order} {right}, which is {getattr(amounts, right):f}."
                yield Fault(message + advice, key=(key, wrong))
    for index, test in enumerate(study.tests):
        if not study.outcomes and _chooses_by_cost(test):
            message = "The cut-off cost needs costs, such as costs: {false_negative: 3, false_positive: 1}. Add them."
            yield Fault(message, key=("tests", index, "cutoffs"))


def _chooses_by_cost(test: IndexTest) -> bool:
    requests = test.cutoff_requests(has_costs=False)
    return any(part.criterion == "cost" for request in requests for part in request.parts)


def _unknown_tests(study: StudySettings, typed: Iterable[str], key: KeyPath) -> Iterator[Fault]:
    names = [test.name for test in study.tests]
    for name in typed:
        if name_key(name) not in map(name_key, names):
            hint = suggestion(name, names) or f" The tests are {listed(names)}."
            yield Fault(f"No test is called {quoted(name)}.{hint}", key=key)


def _secondary(study: StudySettings) -> Iterator[Fault]:
    seen = set()
    for index, entry in enumerate(study.secondary):
        key, secondary = ("secondary", index), secondary_study(study, entry)
        if name_key(entry.name) in seen:
            yield Fault(f"Two secondary analyses are called {quoted(entry.name)}. Rename one.", key=(*key, "name"))
        seen.add(name_key(entry.name))
        yield from _unknown_tests(study, entry.tests, (*key, "tests"))
        if not (entry.exclude or entry.state or entry.per):
            yield Fault(f"{quoted(entry.name)} would repeat the main analysis. Give exclude, state or per.", key=key)
        if entry.per and not study.dataset.cluster:
            yield Fault("per: cluster needs dataset.cluster, the column of the patient. Add it.", key=(*key, "per"))
        if entry.state and entry.state.comparator != study.has_comparator:
            message = "One report gives either accuracy or agreement. Give both states the same comparator."
            yield Fault(message, key=(*key, "state"))
        for test in secondary.tests:
            requests = secondary.cutoff_requests(test)
            used = with_sources(study, [*test.inputs, *(name for request in requests for name in request.inputs)])
            if entry.state and name_key(entry.state.column) in used:
                message = f"The test {quoted(test.name)} uses this state's own column. List the others under tests."
                yield Fault(message, key=(*key, "state"))
            if entry.choose_again and _chooses_by_cost(test) and not secondary.outcomes:
                reason = "The costs and the prevalence are those of the main analysis's state and unit"
                yield Fault(f"{reason}, so the cut-off cost cannot be chosen again. Remove choose_again.", key=key)
        is_chosen = any(not request.typed for test in secondary.tests for request in secondary.cutoff_requests(test))
        is_fitted = any(test.model for test in secondary.tests)
        if entry.choose_again and secondary.tests and not (is_chosen or is_fitted):
            yield Fault("No cut-off here is chosen by a criterion. Remove choose_again.", key=(*key, "choose_again"))
