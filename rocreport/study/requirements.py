"""What a key needs of the rest of the study, such as a second test or a prespecified cut-off."""

from collections.abc import Iterator

from rocreport.errors import Fault
from rocreport.study.model import StudySettings
from rocreport.study.spelling import quoted
from rocreport.study.stard import AI_KEYS


def requirement_faults(study: StudySettings) -> Iterator[Fault]:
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
            yield Fault(
                "margins cannot be judged at a cut-off chosen from the same rows. Put a prespecified value first "
                f"under the cutoffs of {quoted(test.name)}, or add validation rows.",
                key=key,
            )


def _of_goals(study: StudySettings) -> Iterator[Fault]:
    for index, test in enumerate(study.tests):
        if test.goals is None or study.validation or test.curve:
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
