"""The `tests` section: each index test and the cut-offs asked of it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Any, Literal, Self, cast

from pydantic import Discriminator, Field, Tag, model_validator

from rocreport.errors import Fault, KeyPath, refuse
from rocreport.study import limits
from rocreport.study.cutoffs import CriterionName, CutoffRequest, ResultScale, ZoneName
from rocreport.study.fields import KEYWORD, ONE_OR_MORE, Label, Labels, Name, Probability, Settings, Share, Unit, Where
from rocreport.study.formulas import FormulaText
from rocreport.study.spelling import label_key, name_key, quoted

IndexTestKind = Literal["numeric", "ordinal", "binary", "curve"]
PredictorForm = Literal["categories", "linear"]
_PERCENTAGE = re.compile(r"([<>=≤≥ ]*)(\d+\.?\d*|\.\d+)\s*%")


class CurveColumns(Settings):
    sensitivity: Name
    """Column of sensitivities."""
    specificity: Name | None = None
    """Column of specificities."""
    false_positive_rate: Name | None = None
    """Column of 1 − specificity, in place of `specificity`."""

    def _faults(self) -> Iterator[Fault]:
        return self.exactly_one("specificity", "false_positive_rate")


class Minimum(Settings):
    min_sensitivity: Share | None = None
    """Choose the most specific cut-off that has at least this sensitivity."""
    min_specificity: Share | None = None
    """Choose the most sensitive cut-off that has at least this specificity."""

    def _faults(self) -> Iterator[Fault]:
        return self.exactly_one("min_sensitivity", "min_specificity")

    @property
    def request(self) -> CutoffRequest:
        if self.min_sensitivity is not None:
            return CutoffRequest("min_sensitivity", minimum=self.min_sensitivity)
        return CutoffRequest("min_specificity", minimum=self.min_specificity)


class TypedCutoff(Settings):
    value: Name
    """A number, a level, or a rule such as `"> 0.5"`."""
    prespecified: bool | None = None
    """`true`: fixed before the data were seen. `false`: settled afterwards, and so treated as chosen from them."""


def _form(cutoff: Any) -> str:
    for tag, model, keys in (
        ("<groups>", GroupCutoffs, {"by", "values"}),
        ("<formula>", FormulaCutoff, {"formula"}),
        ("<value>", TypedCutoff, {"value", "prespecified"}),
    ):
        if isinstance(cutoff, model) or (isinstance(cutoff, dict) and keys & set(cutoff)):
            return tag
    return _plain_form(cutoff)


def _plain_form(cutoff: Any) -> str:
    return "<minimum>" if isinstance(cutoff, dict | Minimum) else "<rule>"


_PlainCutoff = Annotated[str, Tag("<rule>")] | Annotated[Minimum, Tag("<minimum>")]
_GroupCutoff = Annotated[_PlainCutoff, Discriminator(_plain_form)]


class GroupCutoffs(Settings):
    by: Name
    """Column whose value decides which cut-off applies."""
    values: Annotated[dict[Label, _GroupCutoff], Field(max_length=limits.SUBGROUP_LEVELS)]
    """`{value of that column: cut-off or criterion}`, for every value that it holds. `""` stands for a missing one."""
    prespecified: bool | None = None
    """As for a single cut-off."""

    def _faults(self) -> Iterator[Fault]:
        if len(self.values) < 2:
            yield Fault("Give a cut-off for each of two or more groups, as in {F: 16, M: 34}.", key=("values",))


class FormulaCutoff(Settings):
    formula: FormulaText
    """Each row's threshold, such as `max(500, 10 * age)`. Start it with `>` or `<` to make that value negative."""
    prespecified: bool | None = None
    """As for a single cut-off."""


CutoffEntry = Annotated[
    _PlainCutoff
    | Annotated[TypedCutoff, Tag("<value>")]
    | Annotated[GroupCutoffs, Tag("<groups>")]
    | Annotated[FormulaCutoff, Tag("<formula>")],
    Discriminator(_form),
]


class ZoneCutoffs(Settings):
    rule_out: CutoffEntry
    """A result that is negative at this cut-off, or criterion, rules the condition out."""
    rule_in: CutoffEntry
    """A result that is positive at this one rules it in. The rest are the grey zone."""


class Goals(Settings):
    sensitivity: Probability | None = None
    """Met if the lower confidence limit reaches it. Needs a prespecified cut-off or validation rows."""
    specificity: Probability | None = None
    """Met if the lower confidence limit reaches it. Needs a prespecified cut-off or validation rows."""
    auc: Probability | None = None
    """Met if the lower confidence limit reaches it."""


class IndexTest(Settings):
    column: str = ""
    """Column of the test's results. Required, unless `model` is given."""
    model: Annotated[tuple[Name, ...], Field(max_length=limits.MODEL_TERMS), ONE_OR_MORE] = ()
    """Predictors of a logistic model, in place of `column`. It needs a `name`, and its result is a probability."""
    categories: Annotated[tuple[Name, ...], Field(max_length=limits.MODEL_TERMS), ONE_OR_MORE] = ()
    """Predictors of the `model` whose numbers, such as 1 to 4, are codes. Each code gets its own coefficient."""
    linear: Annotated[tuple[Name, ...], Field(max_length=limits.MODEL_TERMS), ONE_OR_MORE] = ()
    """Predictors of the `model` that look like codes, and are counts or scores. Each enters as a line."""
    probability: bool = False
    """`true` where the column is a predicted risk, from 0 to 1. It implies `direction: higher`."""
    where: Where = Field(default_factory=dict)
    """`{column: value or list}`: in a long layout, the rows that hold this test's result."""
    name: Label = ""
    """Identifies the test in results and file names. Default: the column."""
    label: Label = ""
    """The test's name as printed. Default: its name."""
    unit: Unit = ""
    """Unit of measurement, printed after each cut-off."""
    direction: Annotated[Literal["higher", "lower"], KEYWORD] | None = None
    """Numeric test: whether `higher` or `lower` values indicate the condition."""
    levels: Annotated[tuple[Label, ...], Field(max_length=limits.LEVELS), ONE_OR_MORE] = ()
    """Ordinal test: its labels, from least to most suggestive."""
    positive: Labels = ()
    """Binary test: the value or values of a positive result."""
    negative: Labels = ()
    """Binary test: the values of a negative result. May be left out when exactly one other value occurs."""
    indeterminate: Labels = ()
    """Values that mean "no usable result"."""
    curve: CurveColumns | None = None
    """The file holds the points of a curve and no participants. `column` then holds the threshold."""
    cutoffs: Annotated[tuple[CutoffEntry, ...], Field(max_length=limits.CUTOFFS), ONE_OR_MORE] = ()
    """A number or level, a rule such as `"> 0.5"`, `{value: 0.5, prespecified: true}`, `youden`, `closest`, `cost`,
    `{min_sensitivity: 0.95}` or `{min_specificity: 0.9}`; `{by, values}` for a cut-off in each group; or `{formula}`.
    The first is primary. Default: `youden`, `closest`, then `cost` where costs are given."""
    zones: ZoneCutoffs | None = None
    """Two cut-offs with a grey zone between them. They are primary, and any `cutoffs` come after them."""
    intervals: Annotated[tuple[str, ...], Field(max_length=limits.CUTOFFS), ONE_OR_MORE] = ()
    """Edges for interval likelihood ratios. An edge belongs to its more suggestive side."""
    goals: Goals | None = None
    """Prespecified minimum accuracy."""
    adjust_for: Annotated[tuple[Name, ...], Field(max_length=limits.COVARIATES), ONE_OR_MORE] = ()
    """Covariates, such as age or site, for an adjusted ROC curve beside the pooled one."""
    fitted: bool = False
    """`true` where the score is a model fitted on these same rows."""

    @model_validator(mode="after")
    def _settled(self) -> Self:
        """Fills in the names, and gives each cut-off and edge the one spelling that `ResultScale` reads."""
        object.__setattr__(self, "name", self.name.strip() or self.column.strip())
        object.__setattr__(self, "label", self.label.strip() or self.name)
        refuse(_risk_faults(self))
        if self.is_risk:
            object.__setattr__(self, "direction", "higher")
        refuse(_index_test_faults(self))
        refuse(self._respell())
        refuse(_edge_faults(self))
        return self

    def _respell(self) -> list[Fault]:
        scale, faults = self._scale, []

        def text(spelt: Callable[[str], Any], typed: str, key: KeyPath) -> Any:
            try:
                return spelt(_as_fraction(typed) if self.is_risk else typed)
            except ValueError as problem:
                faults.append(Fault(f"{quoted(typed)} under {key[0]} {problem}", key=key))
                return typed

        def cutoff(entry: CutoffEntry, key: KeyPath) -> CutoffEntry:
            if isinstance(entry, TypedCutoff):
                return entry.model_copy(update={"value": text(scale.spelt_rule, entry.value, key)})
            if isinstance(entry, GroupCutoffs):
                values = {name: cutoff(each, (*key, "values", name)) for name, each in entry.values.items()}
                return entry.model_copy(update={"values": values})
            if isinstance(entry, FormulaCutoff):
                text(scale.operator_and_formula, entry.formula, key)
            return text(scale.spelt_cutoff, entry, key) if isinstance(entry, str) else entry

        if self.zones:
            zones = {name: cutoff(entry, ("zones", name)) for name, entry in self.zones}
            object.__setattr__(self, "zones", self.zones.model_copy(update=zones))
        cutoffs = (cutoff(entry, ("cutoffs", index)) for index, entry in enumerate(self.cutoffs))
        edges = (text(scale.spelt_value, edge, ("intervals", index)) for index, edge in enumerate(self.intervals))
        object.__setattr__(self, "cutoffs", tuple(cutoffs))
        object.__setattr__(self, "intervals", tuple(edges))
        return faults

    @property
    def _scale(self) -> ResultScale:
        return ResultScale(self.levels, self.direction)

    @property
    def is_risk(self) -> bool:
        """Whether the result is a probability."""
        return self.probability or bool(self.model)

    def form_of(self, predictor: str) -> PredictorForm | None:
        if name_key(predictor) in map(name_key, self.categories):
            return "categories"
        return "linear" if name_key(predictor) in map(name_key, self.linear) else None

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns that the result comes from."""
        return self.model or (self.column,)

    @property
    def kind(self) -> IndexTestKind:
        if self.curve:
            return "curve"
        return "binary" if self.positive else "ordinal" if self.levels else "numeric"

    def position(self, text: str) -> float:
        return self._scale.position(text)

    @property
    def interval_edges(self) -> tuple[float, ...]:
        return tuple(map(self.position, self.intervals))

    def cutoff_requests(self, has_costs: bool) -> tuple[CutoffRequest, ...]:
        if self.kind == "binary":
            return (CutoffRequest("prespecified", ">=", 1.0),)
        defaults: tuple[CriterionName, ...] = ("youden", "closest", "cost") if has_costs else ("youden", "closest")
        by_zone = {cast(ZoneName, name): self._request(entry, ("zones", name)) for name, entry in self.zones or ()}
        zones = (replace(request, zone=zone) for zone, request in by_zone.items())
        listed = (self._request(entry, ("cutoffs", index)) for index, entry in enumerate(self.cutoffs))
        return (*zones, *listed) or tuple(map(CutoffRequest, defaults))

    def _request(self, entry: CutoffEntry, key: KeyPath) -> CutoffRequest:
        if isinstance(entry, str | Minimum):
            return replace(self._scale.request(entry) if isinstance(entry, str) else entry.request, key=key)
        if isinstance(entry, TypedCutoff):
            found = self._scale.request(entry.value)
        elif isinstance(entry, FormulaCutoff):
            operator, formula = self._scale.operator_and_formula(entry.formula)
            found = CutoffRequest("prespecified", operator, formula=formula)
        else:
            groups = tuple(
                (name, replace(self._request(each, (*key, "values", name)), prespecified=entry.prespecified))
                for name, each in entry.values.items()
            )
            criteria = (request.criterion for _, request in groups if not request.typed)
            found = CutoffRequest(next(criteria, "prespecified"), by=entry.by, groups=groups)
        return replace(found, prespecified=entry.prespecified, key=key)


def _as_fraction(typed: str) -> str:
    """`> 7.5%` as `> 0.075`."""
    found = _PERCENTAGE.fullmatch(typed.strip())
    return f"{found[1]}{(Decimal(found[2]) / 100).normalize():f}" if found else typed


def _risk_faults(test: IndexTest) -> Iterator[Fault]:
    if not (test.model or test.column.strip()):
        yield Fault("column is missing (column of the test's results). Fill it in.", key=("column",))
    for form in ("categories", "linear"):
        for name in getattr(test, form):
            if name_key(name) not in map(name_key, test.model):
                yield Fault(f"{quoted(name)} is not under this test's model. Add it there, or remove it.", key=(form,))
            elif test.form_of(name) != form:
                yield Fault(f"{quoted(name)} is under both categories and linear. Keep one.", key=(form,))
    if not test.is_risk:
        return
    own = "model" if test.model else "probability"
    reasons = dict.fromkeys(("levels", "positive", "negative", "curve"), "its result is a number from 0 to 1")
    if test.model:
        reasons |= {
            "column": "its result comes from the predictors",
            "where": "each predictor can have its own where, as a variable",
            "indeterminate": "a row that lacks a predictor has no result: list such values under dataset.missing",
            "fitted": "a model is fitted here, and its accuracy allows for that",
            "adjust_for": "no adjusted curve here allows for the fitting: add the covariates to the model instead",
        }
        if not test.name:
            yield Fault("A model needs a name, such as name: panel. Add one.", key=("name",))
        if len(set(map(name_key, test.model))) < len(test.model):
            yield Fault("A predictor of the model is listed twice. Keep one.", key=("model",))
    for key, reason in reasons.items():
        if getattr(test, key):
            yield Fault(f"{key} cannot go with {own}, since {reason}. Remove it.", key=(key,))
    if test.direction == "lower":
        yield Fault(f"With {own}, higher values indicate the condition. Remove direction.", key=("direction",))


def _index_test_faults(test: IndexTest) -> Iterator[Fault]:
    kinds = [key for key in ("direction", "levels", "positive") if getattr(test, key)]
    if not kinds:
        yield Fault(
            f"The test {quoted(test.name)} needs a direction: higher or lower, for the values that indicate the "
            "condition. It is never guessed. For an ordinal test give levels instead, and for a binary one positive."
        )
    elif len(kinds) > 1:
        choice = "direction for a numeric test, levels (least to most suggestive) for an ordinal one, or positive"
        message = f"A test cannot have both {kinds[0]} and {kinds[1]}. Give {choice} for a binary one."
        yield Fault(message, key=(kinds[0],))
    elif test.curve and not test.direction:
        message = f"The points of a curve have numeric thresholds. Give direction in place of {kinds[0]}."
        yield Fault(message, key=(kinds[0],))
    if test.negative and not test.positive:
        yield Fault("negative belongs to a binary test. Add positive, or remove it.", key=("negative",))
    if len(test.levels) == 1 or "" in map(label_key, test.levels):
        yield Fault("List two or more levels, none of them empty, such as [low, medium, high].", key=("levels",))
    yield from test.repeated_labels("levels", "positive", "negative", "indeterminate")
    if test.kind == "binary":
        yield from _needs_a_curve(test)


def _needs_a_curve(test: IndexTest) -> Iterator[Fault]:
    reason = "A binary test has one cut-off and no ROC curve"
    for key in ("cutoffs", "zones", "intervals"):
        if getattr(test, key):
            yield Fault(f"{reason}. Remove {key}, or give direction or levels in place of positive.", key=(key,))
    if test.goals and test.goals.auc:
        yield Fault(f"{reason}, so it has no AUC. Remove that goal.", key=("goals", "auc"))


def _edge_faults(test: IndexTest) -> Iterator[Fault]:
    """For a test whose cut-offs and edges are already in their one spelling."""
    requests = test.cutoff_requests(has_costs=False)
    for request in requests:
        if request.prespecified and not request.typed:
            yield Fault("A criterion chooses from these data. Remove prespecified, or give values.", key=request.key)
    if test.zones and replace(requests[0], zone="rule_in") == requests[1]:
        yield Fault("rule_out and rule_in are the same, which leaves no grey zone. Use cutoffs.", key=("zones",))
    for request in requests if test.is_risk else ():
        if any(part.position is not None and not 0 <= part.position <= 1 for part in request.parts):
            yield Fault("A cut-off for a probability lies from 0 to 1. Write 0.2, or 20%.", key=request.key)
    if max(Counter(requests).values()) > 1:
        yield Fault("The same cut-off is listed twice. Keep one.", key=("cutoffs",))
    if len(set(test.interval_edges)) < len(test.intervals):
        yield Fault("The same edge is listed twice. Keep one.", key=("intervals",))
    if test.levels and 0 in test.interval_edges:
        message = f"An edge starts an interval, and nothing lies below {quoted(test.levels[0])}. Remove that edge."
        yield Fault(message, key=("intervals",))
