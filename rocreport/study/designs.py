"""What cannot go with readers, sampling weights, matching, covariates or margins, each with the reason."""

from collections.abc import Iterator

from rocreport.errors import Fault, KeyPath, dotted
from rocreport.study.columns import given_keys, with_sources
from rocreport.study.model import Analysis, State, StudySettings
from rocreport.study.spelling import name_key, quoted

_ONE_READER = "To analyse one reader, remove dataset.reader and pick that reader with dataset.where."
_OF_RISKS = ("tests.model", "tests.probability", "analysis.at_specificity", "analysis.at_sensitivity")
_WITH_READERS = {
    "The readers' variance here needs independent cases that each count once": ("dataset.cluster", "dataset.weight"),
    "There is no correction here for verification in a reader study": ("state.verified_by",),
    "No test here between groups of cases allows for the readers. Build one study for each group instead": (
        "subgroups",
        "validation",
        "secondary",
    ),
    "A reader study gives the AUC, sensitivity and specificity. Other figures would not allow for the readers": (
        "costs",
        "utilities",
        "prevalence",
        "tests.intervals",
        "tests.zones",
        "tests.adjust_for",
        "analysis.partial_auc",
        "analysis.smoothing",
        "analysis.decision_curve",
        *_OF_RISKS,
        "analysis.prevalences",
        "analysis.nomogram",
    ),
    "The planned sizes do not allow for readers. Describe the plan under stard.sample_size": ("sample_size",),
}
_WITH_WEIGHTS = {
    "Sampling weights cannot be combined with a correction for verification": ("state.verified_by",),
    "That method takes every participant to count alike, and so would ignore the weights": (
        "tests.adjust_for",
        "analysis.smoothing",
        "matched_on",
        *_OF_RISKS,
    ),
    "The planned sizes do not allow for weights. Describe the plan under stard.sample_size": ("sample_size",),
}
_WITH_MATCHING = {
    "Matched controls are no population's, so nothing that needs a prevalence can be estimated from them": (
        "costs",
        "utilities",
        "analysis.decision_curve",
        "analysis.risk_thresholds",
        "analysis.prevalences",
        "analysis.nomogram",
    ),
    "A comparator does not say who is a case and who a control": ("state.comparator",),
}


def design_conflicts(study: StudySettings) -> Iterator[Fault]:
    dataset = study.dataset
    if dataset.reader:
        yield from _with_readers(study)
    elif dataset.weight:
        yield from _with_weights(study)
    if dataset.strata and not dataset.weight:
        message = "strata describe a weighted sample. Add dataset.weight, or list the column under subgroups instead."
        yield Fault(message, key=("dataset", "strata"))
    if study.matched_on:
        yield from _with_matching(study)
    yield from _unknown_verification(study)
    yield from _roles(study)
    yield from _covariates(study)
    yield from _margins(study)


def _refused(study: StudySettings, design: str, reasons: dict[str, tuple[str, ...]]) -> Iterator[Fault]:
    for reason, keys in reasons.items():
        for key in given_keys(study, *keys):
            yield Fault(f"{dotted(key)} cannot go with {design}. {reason}.", key=key)


def _other_intervals(study: StudySettings, design: str, *names: str) -> Iterator[Fault]:
    for name in names:
        if getattr(study.analysis, name) != Analysis.model_fields[name].default:
            message = f"{design} has intervals of its own, and this one would ignore it. Remove analysis.{name}."
            yield Fault(message, key=("analysis", name))


def _with_readers(study: StudySettings) -> Iterator[Fault]:
    if not study.dataset.id:
        yield Fault("reader needs dataset.id, the column that says which case was read.", key=("dataset", "reader"))
    for fault in _refused(study, "dataset.reader", _WITH_READERS):
        yield Fault(f"{fault.message} {_ONE_READER}", key=fault.key)
    yield from _other_intervals(study, "dataset.reader", "auc_interval")
    for index, test in enumerate(study.tests):
        for request in study.cutoff_requests(test):
            if request.column:
                message = f"With dataset.reader, a cut-off is the same for every reading. {_ONE_READER}"
                yield Fault(message, key=("tests", index, *request.key))


def _with_weights(study: StudySettings) -> Iterator[Fault]:
    yield from _refused(study, "dataset.weight", _WITH_WEIGHTS)
    yield from _other_intervals(study, "dataset.weight", "auc_interval", "proportion_interval", "ratio_interval")
    for index, entry in enumerate(study.secondary):
        if entry.per:
            message = "per cannot go with dataset.weight. The weights are those of the rows, and a cluster has none."
            yield Fault(message, key=("secondary", index, "per"))
        if entry.state and entry.state.verified_by:
            message = f"verified_by cannot go with dataset.weight. {next(iter(_WITH_WEIGHTS))}."
            yield Fault(message, key=("secondary", index, "state"))


def _with_matching(study: StudySettings) -> Iterator[Fault]:
    key = ("matched_on",)
    if study.design != "case-control":
        yield Fault("matched_on says how controls were chosen for the cases. Add design: case-control.", key=key)
    yield from _refused(study, "matched_on", _WITH_MATCHING)
    if study.state and name_key(study.state.column) in with_sources(study, study.matched_on):
        yield Fault("Controls cannot have been matched on the state's own column. Remove it.", key=key)
    if study.dataset.identifying & set(map(name_key, study.matched_on)):
        yield Fault("List what the controls were matched on, such as age, and not the id or cluster column.", key=key)


def _unknown_verification(study: StudySettings) -> Iterator[Fault]:
    """The least and greatest rates come from plain counts of people."""
    states: dict[KeyPath, State | None] = {("state",): study.state}
    states |= {("secondary", index, "state"): entry.state for index, entry in enumerate(study.secondary)}
    for design in given_keys(study, "dataset.reader", "dataset.weight"):
        for key in (key for key, state in states.items() if state and state.unverified == "unknown"):
            message = f"unverified: unknown cannot go with {dotted(design)}, for which no bounds are known here."
            yield Fault(message, key=(*key, "unverified"))


def _roles(study: StudySettings) -> Iterator[Fault]:
    dataset = study.dataset
    taken = {name_key(name): role for role in ("id", "count", "cluster") if (name := getattr(dataset, role))}
    taken |= {name_key(study.state.column): "state's own"} if study.state else {}
    for key in ("reader", "weight"):
        if (name := getattr(dataset, key)) and name_key(name) in taken:
            yield Fault(f"{quoted(name)} is the {taken[name_key(name)]} column. Use another.", key=("dataset", key))


def _covariates(study: StudySettings) -> Iterator[Fault]:
    for index, test in enumerate(study.tests):
        if not test.adjust_for:
            continue
        key, used = ("tests", index, "adjust_for"), with_sources(study, test.adjust_for)
        if test.kind in ("binary", "ordinal"):
            message = "adjust_for regresses the result on the covariates, so it needs a numeric test. Use subgroups."
            yield Fault(message, key=key)
        if len(set(map(name_key, test.adjust_for))) < len(test.adjust_for):
            yield Fault("A covariate is listed twice. Keep one.", key=key)
        if study.state and name_key(study.state.column) in used:
            yield Fault("A covariate cannot depend on the state's own column. Remove it.", key=key)
        elif name_key(test.column) in used:
            yield Fault("A covariate cannot depend on the test's own column. Remove it.", key=key)
        elif study.dataset.identifying & set(map(name_key, test.adjust_for)):
            yield Fault("The id or cluster column cannot be a covariate. Remove it.", key=key)


def _margins(study: StudySettings) -> Iterator[Fault]:
    margins, key = study.analysis.margins, ("analysis", "margins")
    if margins is None:
        return
    if margins.sensitivity is None and margins.specificity is None:
        yield Fault("Give a margin for sensitivity, for specificity or for both.", key=key)
    if len(study.tests) < 2:
        yield Fault("margins compare two tests. Add one, or remove margins.", key=key)
    for test in study.tests:
        if test.zones:
            message = f"margins apply at one cut-off, and {quoted(test.name)} has zones. Use goals for those."
            yield Fault(message, key=key)
        elif study.cutoff_requests(test)[0].chosen and not study.validation:
            yield Fault(
                "margins cannot be judged at a cut-off chosen from the same rows. Put a prespecified value first "
                f"under the cutoffs of {quoted(test.name)}, or add validation rows.",
                key=key,
            )
