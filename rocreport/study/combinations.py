"""Sections of a study that cannot go together, each with the reason."""

from collections.abc import Iterable, Iterator

from rocreport.errors import Fault, KeyPath
from rocreport.study.columns import given_keys, printed_columns, stard_columns, with_sources
from rocreport.study.contents import omission_conflicts
from rocreport.study.designs import design_conflicts
from rocreport.study.index_tests import IndexTest
from rocreport.study.messages import dotted
from rocreport.study.model import StudySettings
from rocreport.study.models import model_conflicts
from rocreport.study.secondary import secondary_study
from rocreport.study.spelling import listed, name_key, quoted, suggestion

_FIXED_RATES = ("analysis.at_specificity", "analysis.at_sensitivity")


def conflicts(study: StudySettings) -> Iterator[Fault]:
    yield from _names(study)
    yield from _outcomes(study)
    yield from _views(study)
    yield from _compared_with(study)
    yield from omission_conflicts(study)
    yield from design_conflicts(study)
    yield from model_conflicts(study)
    if any(test.curve for test in study.tests):
        yield from _curve_points(study)
        return
    if study.state is None:
        example = "state: {column: outcome, positive: Yes}"
        yield Fault(
            f"state is missing. Name the reference standard's column and its positive value: {example}.", key=("state",)
        )
    if study.has_comparator:
        yield from _comparator(study)
    elif study.design == "case-control" and not study.matched_on:
        yield from _without_prevalence(study, "The share of cases in a case-control sample is no prevalence")
    yield from _goals(study)
    yield from _column_roles(study)
    yield from _secondary(study)


def _names(study: StudySettings) -> Iterator[Fault]:
    seen = set()
    for index, test in enumerate(study.tests):
        if name_key(test.name) in seen:
            yield Fault(
                f"Two tests are called {quoted(test.name)}. Give each its own name.", key=("tests", index, "name")
            )
        seen.add(name_key(test.name))


def _outcomes(study: StudySettings) -> Iterator[Fault]:
    if study.costs and study.utilities:
        yield Fault("costs and utilities say the same thing in two ways. Keep one.", key=("utilities",))
    for key, sign, order, advice in (
        ("costs", 1, "above", " Write the cost of an error as a positive number."),
        ("utilities", -1, "below", " Utilities are gains, so a harm is negative."),
    ):
        for wrong, right in (("false_negative", "true_positive"), ("false_positive", "true_negative")):
            if (amounts := getattr(study, key)) and sign * (getattr(amounts, wrong) - getattr(amounts, right)) <= 0:
                message = f"{key}.{wrong} must be {order} {right}, which is {getattr(amounts, right):f}."
                yield Fault(message + advice, key=(key, wrong))
    for index, test in enumerate(study.tests):
        if not study.outcomes and _chooses_by_cost(test):
            message = "The cut-off cost needs costs, such as costs: {false_negative: 3, false_positive: 1}. Add them."
            yield Fault(message, key=("tests", index, "cutoffs"))


def _chooses_by_cost(test: IndexTest) -> bool:
    requests = test.cutoff_requests(has_costs=False)
    return any(part.criterion == "cost" for request in requests for part in request.parts)


def _views(study: StudySettings) -> Iterator[Fault]:
    curves = sum(test.kind != "binary" for test in study.tests)
    if study.analysis.margin and curves < 2:
        message = "margin compares AUCs, so it needs two numeric or ordinal tests. Add one, or remove margin."
        yield Fault(message, key=("analysis", "margin"))
    for key in given_keys(study, "analysis.partial_auc", "analysis.smoothing", *_FIXED_RATES) if not curves else ():
        yield Fault(f"Binary tests have no ROC curve. Remove {dotted(key)}.", key=key)


def _compared_with(study: StudySettings) -> Iterator[Fault]:
    name, key = study.analysis.compare_with, ("analysis", "compare_with")
    if name and len(study.tests) < 2:
        yield Fault("compare_with needs two tests. Add one, or remove it.", key=key)
    elif name:
        yield from _unknown_tests(study, [name], key)


def _unknown_tests(study: StudySettings, typed: Iterable[str], key: KeyPath) -> Iterator[Fault]:
    names = [test.name for test in study.tests]
    for name in typed:
        if name_key(name) not in map(name_key, names):
            hint = suggestion(name, names) or f" The tests are {listed(names)}."
            yield Fault(f"No test is called {quoted(name)}.{hint}", key=key)


def _curve_points(study: StudySettings) -> Iterator[Fault]:
    if plain := [index for index, test in enumerate(study.tests) if not test.curve]:
        message = "A file holds either the points of curves or participants. Put this test in a study of its own."
        yield Fault(message, key=("tests", plain[0]))
        return
    keys = given_keys(
        study,
        *("state", "exclude", "validation", "subgroups", "characteristics", "secondary", "matched_on"),
        "tests.indeterminate",
        *("dataset.count", "dataset.id", "dataset.cluster", "dataset.reader", "dataset.weight", "tests.adjust_for"),
    )
    for key in (*keys, *(("stard", name, "column") for name in stard_columns(study))):
        yield Fault(f"The points of a curve have no participants, so {dotted(key)} cannot apply. Remove it.", key=key)
    keys = given_keys(
        study, "tests.goals", "tests.intervals", "analysis.smoothing", "analysis.margin", "analysis.margins"
    )
    keys += given_keys(study, *_FIXED_RATES)
    if study.analysis.auc_interval == "bootstrap":
        keys.append(("analysis", "auc_interval"))
    for key in keys:
        reason = "The points of a curve carry no counts, and so no confidence limits or fitted curve"
        yield Fault(f"{reason}. Remove {dotted(key)}, or give counted rows with dataset.count.", key=key)
    yield from _without_prevalence(study, "The points of a curve give no prevalence")


def _without_prevalence(study: StudySettings, reason: str) -> Iterator[Fault]:
    keys = "costs", "utilities", "analysis.decision_curve", "analysis.risk_thresholds", "analysis.nomogram"
    for key in given_keys(study, *keys) if study.prevalence is None else ():
        advice = "Add that of the intended-use population, such as prevalence: 2%."
        yield Fault(f"{reason}, and {dotted(key)} cannot do without one. {advice}", key=key)


def _comparator(study: StudySettings) -> Iterator[Fault]:
    of_tests = "tests.intervals", "tests.zones", "tests.model", "tests.probability"
    views = "analysis.decision_curve", "analysis.prevalences", "analysis.nomogram"
    for key in given_keys(study, "costs", "utilities", "prevalence", *of_tests, *views):
        reason = "A comparator does not say who truly has the condition"
        yield Fault(f"{reason}, so {dotted(key)} has no meaning. Remove it, or remove state.comparator.", key=key)


def _goals(study: StudySettings) -> Iterator[Fault]:
    for index, test in enumerate(study.tests):
        if test.goals is None or study.validation:
            continue
        requests = study.cutoff_requests(test)
        for_specificity = requests[1 if test.zones else 0]
        if (test.goals.sensitivity and requests[0].chosen) or (test.goals.specificity and for_specificity.chosen):
            yield Fault(
                "goals for sensitivity or specificity cannot be judged at a cut-off chosen from the same rows. "
                f"Put a prespecified value {'under zones' if test.zones else 'first under cutoffs'}, "
                "or add validation rows.",
                key=("tests", index, "goals"),
            )


def _column_roles(study: StudySettings) -> Iterator[Fault]:
    printed = printed_columns(study)
    for index, test in enumerate(study.tests):
        for request in study.cutoff_requests(test):
            used, place = with_sources(study, request.inputs), ("tests", index, *request.key)
            if study.state and name_key(study.state.column) in used:
                yield Fault("A cut-off cannot depend on the state's own column. Use another.", key=place)
            if study.dataset.identifying & set(map(name_key, request.inputs)):
                yield Fault("A cut-off cannot depend on the id or cluster column, which is never printed.", key=place)
    for key, name in printed.items():
        if name_key(name) in study.dataset.identifying:
            message = f"{quoted(name)} is the id or cluster column, and identifiers are never printed. Remove it here."
            yield Fault(message, key=key)
    for index, test in enumerate(study.tests):
        if study.state and name_key(test.column) == name_key(study.state.column):
            message = f"{quoted(test.column)} is the state's own column. A test needs another."
            yield Fault(message, key=("tests", index, "column"))
        elif study.state and name_key(study.state.column) in with_sources(study, [test.column]):
            message = f"{quoted(test.column)} is made from the state's own column, so it knows the answer."
            yield Fault(f"{message} Take that out of the variable.", key=("tests", index, "column"))


def _secondary(study: StudySettings) -> Iterator[Fault]:
    seen = set()
    for index, entry in enumerate(study.secondary):
        key, variant = ("secondary", index), secondary_study(study, entry)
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
        for test in variant.tests:
            requests = variant.cutoff_requests(test)
            used = with_sources(study, [*test.inputs, *(name for request in requests for name in request.inputs)])
            if entry.state and name_key(entry.state.column) in used:
                message = f"The test {quoted(test.name)} uses this state's own column. List the others under tests."
                yield Fault(message, key=(*key, "state"))
            if entry.choose_again and _chooses_by_cost(test) and not variant.outcomes:
                reason = "The costs and the prevalence are those of the main analysis's state and unit"
                yield Fault(f"{reason}, so the cut-off cost cannot be chosen again. Remove choose_again.", key=key)
        is_chosen = any(not request.typed for test in variant.tests for request in variant.cutoff_requests(test))
        if entry.choose_again and variant.tests and not (is_chosen or given_keys(variant, "tests.model")):
            yield Fault("No cut-off here is chosen by a criterion. Remove choose_again.", key=(*key, "choose_again"))
