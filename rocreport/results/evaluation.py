"""Everything that is estimated for one test in one set of rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from rocreport.results import OPTIONAL, UNPUBLISHED, Block
from rocreport.results.comparisons import SetComparison
from rocreport.results.curves import Adjusted, CurveSummary, FixedRates, Spread
from rocreport.results.cutoffs import Cutoff, VerificationBounds, Zones
from rocreport.results.decisions import ByInterval, Consequences, Predictive
from rocreport.results.designs import DesignFindings
from rocreport.results.models import Model, RiskSummary
from rocreport.results.participants import HeadCounts, IndeterminateRate
from rocreport.stats.auc.subgroup_areas import AreaTest
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.roc.curve import RocCurve
from rocreport.study.index_tests import IndexTestKind

Basis = Literal["verification", "sampling", "fitting"]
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
class Headline:
    """The figures that a reader should believe. Page 1, the text for the paper, the terminal and the goals use them.

    `table` has the counts behind them. `basis` names what the sensitivity and specificity allow for, and they may be
    corrected for optimism too. `withheld` says why a figure is None. With zones, the sensitivity is that of ruling out
    and the specificity that of ruling in.
    """

    auc: Estimate | None
    sensitivity: Estimate | None
    specificity: Estimate | None
    table: Cutoff
    basis: Basis | None
    is_less_optimism: bool
    withheld: Mapping[str, Reason]

    @property
    def corrections(self) -> tuple[str, ...]:
        """All that the figures allow for."""
        return tuple(filter(None, (self.basis, "optimism" if self.is_less_optimism else None)))

    @property
    def correction(self) -> str | None:
        """The term for those together."""
        return "_".join(self.corrections) or None

    @property
    def has_table_ratios(self) -> bool:
        """Whether the table's likelihood ratios go with these figures. None is corrected for optimism."""
        return not self.is_less_optimism

    @property
    def adjective(self) -> str:
        """The term for these figures, in one word."""
        return {"sampling": "weighted", "fitting": "fitting"}.get(self.correction or "", "corrected")

    def allows_for(self, correction: Basis | Literal["optimism"]) -> bool:
        return correction in self.corrections


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """One test in one set of rows: the development rows, a validation set, or a level of a subgroup.

    `name` is the test's, or else that of the validation set or level. The evaluation of the development rows holds
    the others: `validation` is that of all the held-out rows together.

    Each block's fields can also be read here, as results.json has them: `calibration` is `risk.calibration`.
    """

    name: str
    label: str
    unit: str
    kind: IndexTestKind
    direction: str | None

    counts: HeadCounts
    auc: Estimate | None
    auc_delong: Estimate | None
    cutoffs: tuple[Cutoff, ...]
    zones: Zones | None
    zones_overlap: bool = field(metadata=UNPUBLISHED)
    design: DesignFindings

    spread: Spread = field(default_factory=Spread)
    curve: CurveSummary = field(default_factory=CurveSummary)
    predictive: Predictive = field(default_factory=Predictive)
    costs: Consequences = field(default_factory=Consequences)
    adjusted: Adjusted = field(default_factory=Adjusted)
    fixed_rates: FixedRates = field(default_factory=FixedRates)
    risk: RiskSummary = field(default_factory=RiskSummary)
    by_interval: ByInterval = field(default_factory=ByInterval)
    indeterminate_rate: IndeterminateRate | None = None
    model: Model | None = field(default=None, metadata=OPTIONAL)
    goals: tuple[Goal, ...] = ()
    subgroups: tuple[Subgroups, ...] = ()

    validation: "Evaluation | None" = None
    validation_sets: tuple["Evaluation", ...] = ()
    set_comparisons: tuple[SetComparison, ...] = ()
    # Every observed value with its counts: as sensitive as the data, and for the audit folder alone.
    observed_curve: RocCurve | None = field(default=None, metadata=UNPUBLISHED, repr=False)

    def __getattr__(self, name: str) -> Any:
        if name not in _BLOCK_OF:
            raise AttributeError(f"A test's results have no {name!r}", name=name, obj=self)
        return getattr(getattr(self, _BLOCK_OF[name]), name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_BLOCK_OF]

    @property
    def withheld(self) -> dict[str, Reason]:
        """The reasons of all the blocks, by field name."""
        reasons = {"zones": Reason.ZONES_OVERLAP} if self.zones_overlap else {}
        for block in BLOCKS:
            reasons |= getattr(self, block).withheld
        return reasons

    @property
    def primary(self) -> Cutoff:
        return self.cutoffs[0]

    @property
    def primary_cutoffs(self) -> tuple[Cutoff, ...]:
        """The cut-offs of the primary rule: that for ruling out and that for ruling in, or else the primary one."""
        return self.cutoffs[: 2 if self.zones else 1]

    @property
    def is_chosen(self) -> bool:
        """Whether the primary rule was chosen from the data, in whole or part."""
        return any(cutoff.chosen for cutoff in self.primary_cutoffs)

    @property
    def is_cross_validated(self) -> bool:
        """Whether these are the rows that a model was fitted to. Its `flow` then follows the printed equation."""
        return self.primary.apparent is not None

    @property
    def is_within_clusters(self) -> bool:
        """Whether the AUC is the mean of those within the clusters."""
        return self.auc is not None and self.auc.method is Method.WITHIN_CLUSTERS

    @property
    def sensitivity(self) -> Estimate | None:
        return self.primary.sensitivity

    @property
    def specificity(self) -> Estimate | None:
        return self.primary_cutoffs[-1].specificity

    @property
    def verification_bounds(self) -> VerificationBounds | None:
        """Of the primary rule."""
        first, last = self.primary.verification_bounds, self.primary_cutoffs[-1].verification_bounds
        return first and last and replace(first, specificity=last.specificity)

    @property
    def reported(self) -> tuple["Evaluation", ...]:
        """The evaluations that answer the study's question: each held-out set's, or else this one."""
        return self.validation_sets or (self.validation or self,)

    @property
    def headline(self) -> Headline:
        """Of these rows. For a test's answer, take it from each of `reported`."""
        first, last = self.headline_at(self.primary), self.headline_at(self.primary_cutoffs[-1])
        is_less_optimism = first.is_less_optimism if first.correction else last.is_less_optimism
        return replace(first, specificity=last.specificity, is_less_optimism=is_less_optimism)

    def headline_at(self, table: Cutoff) -> Headline:
        auc, withheld = self.auc, {}
        basis: Basis | None = "sampling" if self.design.has_sampling_weights else "fitting" if table.apparent else None
        if weighted := table.verification_corrected:
            whole = self.design.verification_corrected
            auc, basis, withheld = whole.auc if whole else None, "verification", dict(weighted.withheld)
            if self.auc and not auc:
                withheld["auc"] = Reason.PARTIAL_VERIFICATION
        rates = table.corrected or table.unbiased
        return Headline(auc, rates.sensitivity, rates.specificity, table, basis, bool(table.corrected), withheld)


BLOCKS = {
    own.name: own.type for own in fields(Evaluation) if isinstance(own.type, type) and issubclass(own.type, Block)
}
_BLOCK_OF = {own.name: name for name, block in BLOCKS.items() for own in fields(block)}
