"""Every check of a whole study. Those of the tests' names, the costs and the secondary analyses are here."""

from collections.abc import Iterable, Iterator

from rocreport.errors import Fault, KeyPath
from rocreport.study.columns import with_sources
from rocreport.study.compatibility import compatibility_faults
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import StudySettings
from rocreport.study.requirements import requirement_faults
from rocreport.study.roles import role_faults
from rocreport.study.secondary import secondary_study
from rocreport.study.spelling import listed, name_key, quoted, suggestion


def study_faults(study: StudySettings) -> Iterator[Fault]:
    """What is wrong with sections that are each right alone."""
    for check in (compatibility_faults, requirement_faults, role_faults, _names, _costs, _secondary):
        yield from check(study)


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
