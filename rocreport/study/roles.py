"""Columns that a study gives two roles at odds, such as a covariate that is made from the state."""

from collections.abc import Iterable, Iterator

from rocreport.errors import Fault
from rocreport.study.columns import printed_columns, with_sources
from rocreport.study.model import StudySettings
from rocreport.study.spelling import name_key, quoted


def role_faults(study: StudySettings) -> Iterator[Fault]:
    for check in (_of_sampling, _of_tests, _of_covariates, _of_predictors):
        yield from check(study)
    for key, name in printed_columns(study).items():
        if _identifies(study, [name]):
            message = f"{quoted(name)} is the id or cluster column, and identifiers are never printed. Remove it here."
            yield Fault(message, key=key)


def _uses_state(study: StudySettings, columns: Iterable[str]) -> bool:
    return study.state is not None and name_key(study.state.column) in with_sources(study, columns)


def _identifies(study: StudySettings, columns: Iterable[str]) -> bool:
    return not study.dataset.identifying.isdisjoint(map(name_key, columns))


def _of_sampling(study: StudySettings) -> Iterator[Fault]:
    dataset = study.dataset
    taken = {name_key(name): role for role in ("id", "count", "cluster") if (name := getattr(dataset, role))}
    taken |= {name_key(study.state.column): "state's own"} if study.state else {}
    for role in ("reader", "weight"):
        if (name := getattr(dataset, role)) and name_key(name) in taken:
            yield Fault(f"{quoted(name)} is the {taken[name_key(name)]} column. Use another.", key=("dataset", role))
    key = ("matched_on",)
    if _uses_state(study, study.matched_on):
        yield Fault("Controls cannot have been matched on the state's own column. Remove it.", key=key)
    if _identifies(study, study.matched_on):
        yield Fault("List what the controls were matched on, such as age, and not the id or cluster column.", key=key)


def _of_tests(study: StudySettings) -> Iterator[Fault]:
    for index, test in enumerate(study.tests):
        for request in study.cutoff_requests(test):
            key = ("tests", index, *request.key)
            if _uses_state(study, request.inputs):
                yield Fault("A cut-off cannot depend on the state's own column. Use another.", key=key)
            if _identifies(study, request.inputs):
                yield Fault("A cut-off cannot depend on the id or cluster column, which is never printed.", key=key)
        key = ("tests", index, "column")
        if study.state and name_key(test.column) == name_key(study.state.column):
            yield Fault(f"{quoted(test.column)} is the state's own column. A test needs another.", key=key)
        elif _uses_state(study, [test.column]):
            message = f"{quoted(test.column)} is made from the state's own column, so it knows the answer."
            yield Fault(f"{message} Take that out of the variable.", key=key)


def _of_covariates(study: StudySettings) -> Iterator[Fault]:
    for index, test in enumerate(study.tests):
        key = ("tests", index, "adjust_for")
        if len(set(map(name_key, test.adjust_for))) < len(test.adjust_for):
            yield Fault("A covariate is listed twice. Keep one.", key=key)
        if _uses_state(study, test.adjust_for):
            yield Fault("A covariate cannot depend on the state's own column. Remove it.", key=key)
        elif name_key(test.column) in with_sources(study, test.adjust_for):
            yield Fault("A covariate cannot depend on the test's own column. Remove it.", key=key)
        elif _identifies(study, test.adjust_for):
            yield Fault("The id or cluster column cannot be a covariate. Remove it.", key=key)


def _of_predictors(study: StudySettings) -> Iterator[Fault]:
    fitted = {name_key(test.column) for test in study.tests if test.fitted and not study.validation}
    for index, test in enumerate(study.tests):
        for place, name in enumerate(test.model):
            key = ("tests", index, "model", place)
            if _uses_state(study, [name]):
                message = f"{quoted(name)} is the state's own column, or is made from it. Remove it from the model."
                yield Fault(message, key=key)
            elif fitted & with_sources(study, [name]):
                yield Fault(
                    f"{quoted(name)} is a score that was fitted to these rows, or is made from one, and "
                    "cross-validation cannot repeat that fit. List the score's own predictors, or add validation rows.",
                    key=key,
                )
