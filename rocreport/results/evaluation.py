"""Everything that is estimated for one test in one set of rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from rocreport.results import OPTIONAL, UNPUBLISHED
from rocreport.results.comparisons import SetComparison
from rocreport.results.cutoffs import CorrectedTest, Cutoff, OperatingPoint, Rule, VerificationBounds, Zones
from rocreport.results.models import Calibration, FixedRate, Model, NetBenefit
from rocreport.results.participants import Clusters, Flow
from rocreport.results.plot_data import (
    Band,
    CostShift,
    DecisionCurve,
    Distribution,
    Indifference,
    Line,
    PrecisionRecall,
    PredictiveCurves,
    Profile,
    Smoothed,
    UsefulRange,
)
from rocreport.results.readers import FixedReaders, ReaderAgreement, ReaderResult
from rocreport.stats.auc.subgroup_areas import AreaTest
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.roc.curve import RocCurve
from rocreport.study.index_tests import Kind

Correction = Literal[
    "optimism", "verification", "verification_optimism", "sampling", "sampling_optimism", "fitting", "fitting_optimism"
]
# What results.json has of each level of a subgroup.
_OF_A_LEVEL = (
    "name",
    "n_positive",
    "n_negative",
    "auc",
    "sensitivity",
    "specificity",
    "verification_corrected",
    "indeterminate_rate",
    "zones",
)


@dataclass(frozen=True)
class MannWhitney:
    u: float
    p: float | None
    method: Method | None
    withheld: Reason | None = None


@dataclass(frozen=True)
class PartialArea:
    """Over `measure` (specificity or sensitivity) from `start` to `end`. `standardised` is McClish's value."""

    measure: str
    start: float
    end: float
    area: Estimate
    chance: float
    standardised: Estimate | None
    withheld: Mapping[str, Reason] = field(default_factory=dict)


@dataclass(frozen=True)
class ResultInterval:
    """The results that meet the rule `start` and not the rule `end`; None is an open end."""

    start: Rule | None
    end: Rule | None
    n_positive: int
    n_negative: int
    lr: Estimate | None
    post_test_probability: Estimate | None


@dataclass(frozen=True)
class PredictiveValues:
    """Of the primary rule at one prevalence, from the headline figures."""

    prevalence: float
    ppv: Estimate | None
    npv: Estimate | None


@dataclass(frozen=True)
class PostTest:
    """The probability of the condition after each result of the primary rule, from the headline figures."""

    prevalence: float
    lr_positive: Estimate | None
    lr_negative: Estimate | None
    after_positive: Estimate | None
    after_negative: Estimate | None


@dataclass(frozen=True)
class Goal:
    """Judged by the lower limit of `estimate`, in the validation set that does worst. `met` is None where withheld."""

    measure: str
    minimum: float
    estimate: Estimate | None
    met: bool | None
    withheld: Reason | None = None


@dataclass(frozen=True)
class Subgroups:
    """`auc_p` is Wald's, in the form that `auc_test` names; the others are Pearson's chi-square in its N − 1 form.

    Where the column divides only those of one state, `within` names it, and each level has everyone of the other.
    With `has_missing`, the last level holds those who have no value, and is in no P value.
    """

    column: str
    label: str
    levels: tuple["Evaluation", ...] = field(metadata={"keys": _OF_A_LEVEL})
    auc_p: float | None
    sensitivity_p: float | None
    specificity_p: float | None
    indeterminate_p: float | None = None
    auc_test: AreaTest | None = field(default=None, metadata=UNPUBLISHED)
    within: Literal["positive", "negative"] | None = None
    has_missing: bool = field(default=False, metadata=OPTIONAL)
    withheld: Mapping[str, Reason] = field(default_factory=dict)

    @property
    def tested(self) -> tuple["Evaluation", ...]:
        """The levels that the P values compare."""
        return self.levels[:-1] if self.has_missing else self.levels


@dataclass(frozen=True)
class IndeterminateRate:
    """The share of those tested who had an indeterminate result: of all, and by state. `p` compares the two states."""

    overall: Estimate | None
    positive: Estimate | None
    negative: Estimate | None
    p: float | None
    withheld: Mapping[str, Reason]


@dataclass(frozen=True)
class Adjustment:
    """Who is behind an adjusted AUC. `n_missing` lacked a covariate, and `n_beyond` cases lie outside the controls'
    range of one. `pooled_auc` is the unadjusted area in the same rows.
    """

    n_positive: int
    n_negative: int
    n_missing: int
    n_beyond: int
    pooled_auc: Estimate
    line: Line = field(metadata=UNPUBLISHED)


@dataclass(frozen=True)
class Resampling:
    resamples: int


@dataclass(frozen=True)
class Headline:
    """The figures that a reader should believe. Page 1, the text for the paper, the terminal and the goals use them.

    `table` has the counts behind them. `correction` names what the
    sensitivity and specificity were corrected for. `withheld` says why a figure is None. With zones, the sensitivity
    is that of ruling out and the specificity that of ruling in.
    """

    auc: Estimate | None
    sensitivity: Estimate | None
    specificity: Estimate | None
    table: Cutoff
    correction: Correction | None = None
    withheld: Mapping[str, Reason] = field(default_factory=dict)

    @property
    def has_table_ratios(self) -> bool:
        """Whether the table's likelihood ratios go with these figures. None is corrected for optimism."""
        return self.correction in (None, "fitting", "verification", "sampling")

    @property
    def adjective(self) -> str:
        """The term for these figures, in one word."""
        return {"sampling": "weighted", "fitting": "fitting"}.get(self.correction or "", "corrected")

    def allows_for(self, correction: str) -> bool:
        """One correction may be two, joined by an underscore."""
        return correction in (self.correction or "").split("_")


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """One test in one set of rows: the development rows, a validation set, or a level of a subgroup.

    `name` is the test's, or else that of the validation set or level. The evaluation of the development rows holds
    the others: `validation` is that of all the held-out rows together. Counts are None for curve points.
    `n_positive` and `n_negative` have both a usable result and a state. `thresholds` is the short table for print,
    most lenient first. `continuous` tests have too many distinct values to list without giving away the data.
    """

    name: str
    label: str
    unit: str
    kind: Kind
    direction: str | None
    continuous: bool = False
    n_positive: int | None = None
    n_negative: int | None = None
    n_missing: int | None = None
    n_indeterminate: int | None = None
    n_unverified: int | None = None
    # Those who had a result and no reference standard, and whom the study leaves out; 0 unless they could matter.
    n_excluded_unverified: int = field(default=0, metadata=OPTIONAL)
    n_censored: int | None = None
    flow: Flow | None = None
    clusters: Clusters | None = None
    auc: Estimate | None = None
    auc_delong: Estimate | None = None
    verification_corrected: CorrectedTest | None = None
    adjusted_auc: Estimate | None = None
    adjustment: Adjustment | None = None
    model: Model | None = field(default=None, metadata=OPTIONAL)
    calibration: Calibration | None = field(default=None, metadata=OPTIONAL)
    net_benefit: tuple[NetBenefit, ...] = field(default=(), metadata=OPTIONAL)
    at_specificity: tuple[FixedRate, ...] = field(default=(), metadata=OPTIONAL)
    at_sensitivity: tuple[FixedRate, ...] = field(default=(), metadata=OPTIONAL)
    indeterminate_rate: IndeterminateRate | None = None
    readers: tuple[ReaderResult, ...] = ()
    fixed_readers: FixedReaders | None = None
    reader_agreement: ReaderAgreement | None = None
    auc_grade: str | None = None
    gini: Estimate | None = None
    mann_whitney: MannWhitney | None = None
    partial_auc: PartialArea | None = None
    smoothed: tuple[Smoothed, ...] = ()
    precision_recall: PrecisionRecall | None = None
    resampling: Resampling | None = None
    cutoffs: tuple[Cutoff, ...]
    zones: Zones | None = None
    thresholds: tuple[OperatingPoint, ...] = ()
    intervals: tuple[ResultInterval, ...] = ()
    predictive_values: tuple[PredictiveValues, ...] = ()
    post_test: PostTest | None = None
    goals: tuple[Goal, ...] = ()
    indifference: Indifference | None = None
    useful_range: UsefulRange | None = None
    cost_shifts: tuple[CostShift, ...] = ()
    subgroups: tuple[Subgroups, ...] = ()
    validation: "Evaluation | None" = None
    validation_sets: tuple["Evaluation", ...] = ()
    set_comparisons: tuple[SetComparison, ...] = ()
    withheld: Mapping[str, Reason] = field(default_factory=dict)

    has_sampling_weights: bool = field(default=False, metadata=UNPUBLISHED)
    roc: Line | None = field(default=None, metadata=UNPUBLISHED)
    band: Band | None = field(default=None, metadata=UNPUBLISHED)
    distribution: Distribution | None = field(default=None, metadata=UNPUBLISHED)
    profile: Profile | None = field(default=None, metadata=UNPUBLISHED)
    predictive_curves: PredictiveCurves | None = field(default=None, metadata=UNPUBLISHED)
    decision_curve: DecisionCurve | None = field(default=None, metadata=UNPUBLISHED)
    risk_decisions: DecisionCurve | None = field(default=None, metadata=UNPUBLISHED)
    # Every observed value with its counts: as sensitive as the data, and for the audit folder alone.
    curve: RocCurve | None = field(default=None, metadata=UNPUBLISHED, repr=False)

    @property
    def primary(self) -> Cutoff:
        return self.cutoffs[0]

    @property
    def leading(self) -> tuple[Cutoff, ...]:
        """The cut-offs of the primary rule: that for ruling out and that for ruling in, or else the primary one."""
        return self.cutoffs[: 2 if self.zones else 1]

    @property
    def is_chosen(self) -> bool:
        """Whether the primary rule was chosen from the data, in whole or part."""
        return any(cutoff.chosen for cutoff in self.leading)

    @property
    def is_cross_validated(self) -> bool:
        """Whether these are the rows that a model was fitted to. Its `flow` then follows the printed equation."""
        return self.primary.apparent is not None

    @property
    def is_within_clusters(self) -> bool:
        """Whether the AUC is the mean of those within the clusters."""
        return self.auc is not None and self.auc.method is Method.WITHIN_CLUSTERS

    def withholding(self, reason: Reason, *names: str) -> "Evaluation":
        return replace(self, withheld={**self.withheld, **dict.fromkeys(names, reason)})

    @property
    def sensitivity(self) -> Estimate | None:
        return self.primary.sensitivity

    @property
    def specificity(self) -> Estimate | None:
        return self.leading[-1].specificity

    @property
    def verification_bounds(self) -> VerificationBounds | None:
        """Of the primary rule."""
        first, last = self.primary.verification_bounds, self.leading[-1].verification_bounds
        return first and last and replace(first, specificity=last.specificity)

    @property
    def reported(self) -> tuple["Evaluation", ...]:
        """The evaluations that answer the study's question: each held-out set's, or else this one."""
        return self.validation_sets or (self.validation or self,)

    @property
    def headline(self) -> Headline:
        """Of these rows. For a test's answer, take it from each of `reported`."""
        first, last = self.headline_at(self.primary), self.headline_at(self.leading[-1])
        return replace(first, specificity=last.specificity, correction=first.correction or last.correction)

    def headline_at(self, table: Cutoff) -> Headline:
        if weighted := table.verification_corrected:
            auc = self.verification_corrected.auc if self.verification_corrected else None
            rates = table.corrected or weighted
            withheld = {**weighted.withheld, **({"auc": Reason.PARTIAL_VERIFICATION} if self.auc and not auc else {})}
            correction: Correction = "verification_optimism" if table.corrected else "verification"
            return Headline(auc, rates.sensitivity, rates.specificity, table, correction, withheld)
        if self.has_sampling_weights:
            fair, correction = table.corrected or table, "sampling_optimism" if table.corrected else "sampling"
            return Headline(self.auc, fair.sensitivity, fair.specificity, table, correction)
        if table.apparent:
            fair, correction = table.corrected or table, "fitting_optimism" if table.corrected else "fitting"
            return Headline(self.auc, fair.sensitivity, fair.specificity, table, correction)
        if corrected := table.corrected:
            return Headline(self.auc, corrected.sensitivity, corrected.specificity, table, "optimism")
        return Headline(self.auc, table.sensitivity, table.specificity, table)
