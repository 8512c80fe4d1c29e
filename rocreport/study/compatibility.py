"""Which features of a study cannot go together. The refusals, the manual's table and the test of every pair read this.

A feature is named by its key, such as `dataset.reader`, and a study has it if that key is not at its default. Under a
list, any entry counts. `key: value` stands for one value alone, and `DESCRIBED` has the few features with no one key.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rocreport.errors import Fault, KeyPath
from rocreport.study.columns import stard_columns
from rocreport.study.fields import Settings
from rocreport.study.model import StudySettings


@dataclass(frozen=True)
class Restriction:
    """What a study with this `feature` cannot have, `unless` it has that one too. `refuses` lists them by reason."""

    feature: str
    refuses: Mapping[str, tuple[str, ...]]
    advice: str = "Remove it."
    unless: str = ""
    wording: str = "{other} cannot go with {feature}. {reason}."


_FIXED_RATES = ("analysis.at_specificity", "analysis.at_sensitivity")
_RISKS = ("tests.model", "tests.probability")
_COSTS = ("costs", "utilities", "analysis.decision_curve")
_NEED_PREVALENCE = (*_COSTS, "analysis.risk_thresholds", "analysis.nomogram")
_VERIFIED_BY = ("state.verified_by", "secondary.state.verified_by")
_PARTIAL_VERIFICATION = (*_VERIFIED_BY, "state.unverified: unknown", "secondary.state.unverified: unknown")
_ONE_READER = "To analyse one reader, remove dataset.reader and pick that reader with dataset.where."
_ADD_PREVALENCE = "Add that of the intended-use population, such as prevalence: 2%."
_NO_PREVALENCE = "{reason}, and {other} cannot do without one."

# A key that several entries refuse gets the reason of the first.
RESTRICTIONS = (
    Restriction("tests.curve", advice="Put this test in a study of its own.", refuses={
        "A file holds either the points of curves or participants": ("tests without curve",),
    }),
    Restriction("tests.curve", wording="{reason}, so {other} cannot apply.", refuses={
        "The points of a curve have no participants": (
            "state", "exclude", "validation", "subgroups", "characteristics", "secondary", "matched_on",
            "dataset.count", "dataset.id", "dataset.cluster", "dataset.reader", "dataset.weight",
            "tests.indeterminate", "tests.adjust_for", "tests.zones", "cutoffs that vary", "columns under stard"),
    }),
    Restriction("tests.curve", advice="Remove it, or give counted rows with dataset.count.", refuses={
        "The points of a curve carry no counts, and so no confidence limits or fitted curve": (
            "tests.goals", "tests.intervals", "analysis.smoothing", "analysis.margin", "analysis.margins",
            *_FIXED_RATES, "analysis.auc_interval: bootstrap"),
    }),
    Restriction("tests.curve", unless="prevalence", wording=_NO_PREVALENCE, advice=_ADD_PREVALENCE, refuses={
        "The points of a curve give no prevalence": _NEED_PREVALENCE,
    }),
    Restriction("dataset.reader", advice=_ONE_READER, refuses={
        "The readers' variance here needs independent cases that each count once": (
            "dataset.cluster", "dataset.weight", "secondary.per"),
        "No correction or bounds here for verification allow for the readers": _PARTIAL_VERIFICATION,
        "A reader study gives the AUC, sensitivity and specificity. Other figures would not allow for the readers": (
            *_COSTS, "prevalence", "analysis.prevalences", "analysis.nomogram", *_RISKS, *_FIXED_RATES,
            "tests.intervals", "tests.zones", "tests.adjust_for", "analysis.partial_auc", "analysis.smoothing"),
        "A reader study has intervals of its own": ("analysis.auc_interval",),
        "A cut-off is the same for every reading": ("cutoffs that vary",),
        "The planned sizes do not allow for readers. Describe the plan under stard.sample_size": ("sample_size",),
    }),
    Restriction("dataset.weight", advice="To keep the weights, remove it.", refuses={
        "No correction or bounds here for verification allow for sampling weights": _PARTIAL_VERIFICATION,
        "That method takes every participant to count alike, and so would ignore the weights": (
            "tests.adjust_for", "analysis.smoothing", "matched_on", *_RISKS, *_FIXED_RATES),
        "The weights are those of the rows, and a cluster has none": ("secondary.per",),
        "A weighted sample has intervals of its own": (
            "analysis.auc_interval", "analysis.proportion_interval", "analysis.ratio_interval"),
        "The planned sizes do not allow for weights. Describe the plan under stard.sample_size": ("sample_size",),
    }),
    Restriction("matched_on", refuses={
        "Matched controls are no population's, so nothing that needs a prevalence can be estimated from them": (
            *_NEED_PREVALENCE, "analysis.prevalences"),
        "A comparator does not say who is a case and who a control": ("state.comparator",),
    }),
    Restriction("state.comparator", advice="Remove it, or remove state.comparator.", refuses={
        "A comparator does not say who truly has the condition": (
            *_NEED_PREVALENCE, "prevalence", "analysis.prevalences", "tests.intervals", "tests.zones", *_RISKS),
    }),
    Restriction("design: case-control", unless="prevalence", wording=_NO_PREVALENCE, advice=_ADD_PREVALENCE, refuses={
        "The share of cases in a case-control sample is no prevalence": _NEED_PREVALENCE,
    }),
    Restriction("dataset.count", {"A counted row stands for several people, so it has no id": ("dataset.id",)}),
    Restriction("costs", {"They say the same thing in two ways": ("utilities",)}, advice="Keep one."),
    Restriction("tests.zones", {"Margins apply at one cut-off": ("analysis.margins",)}, advice="Use goals for zones."),
)  # fmt: skip


def _varying_cutoffs(study: StudySettings) -> Iterator[KeyPath]:
    for index, test in enumerate(study.tests):
        yield from (("tests", index, *request.key) for request in study.cutoff_requests(test) if request.column)


DESCRIBED: dict[str, Callable[[StudySettings], Iterator[KeyPath]]] = {
    "cutoffs that vary": _varying_cutoffs,
    "tests without curve": lambda study: (("tests", index) for index, test in enumerate(study.tests) if not test.curve),
    "columns under stard": lambda study: (("stard", name, "column") for name in stard_columns(study)),
}


def keys_giving(study: StudySettings, feature: str) -> list[KeyPath]:
    """The keys that give the study this feature: none if it lacks it."""
    if feature in DESCRIBED:
        return list(DESCRIBED[feature](study))
    key, _, wanted = feature.partition(": ")
    return [path for path, value in _set_values(study, key.split(".")) if not wanted or value == wanted]


def _set_values(section: Settings, names: Sequence[str], path: KeyPath = ()) -> Iterator[tuple[KeyPath, object]]:
    """Each value at these nested names that is not the default, with its key."""
    name, *inner = names
    value, path = getattr(section, name), (*path, name)
    if value == type(section).model_fields[name].default:
        return
    if not inner:
        yield path, value
    elif isinstance(value, tuple):
        for index, entry in enumerate(value):
            yield from _set_values(entry, inner, (*path, index))
    else:
        yield from _set_values(value, inner, path)


def compatibility_faults(study: StudySettings) -> list[Fault]:
    """One fault for each key that some feature of the study refuses."""
    faults: dict[KeyPath, Fault] = {}
    for entry in RESTRICTIONS:
        if not keys_giving(study, entry.feature) or (entry.unless and keys_giving(study, entry.unless)):
            continue
        for reason, others in entry.refuses.items():
            for other in others:
                message = entry.wording.format(feature=entry.feature, other=other, reason=reason)
                for key in keys_giving(study, other):
                    faults.setdefault(key, Fault(f"{message} {entry.advice}", key=key))
    return list(faults.values())
