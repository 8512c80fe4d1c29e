"""Rules, and how accurate they are."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from rocreport.results import OPTIONAL, UNPUBLISHED
from rocreport.results.participants import StateCounts
from rocreport.stats.estimate import Estimate, Reason
from rocreport.study.cutoffs import CriterionName, CutoffOrigin, Operator, ZoneName


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Positive if `result operator value`. Print a number with every digit of its `repr`: it is already shortened.

    `value` is a level's label for an ordinal test and the positive labels for a binary one. It is None, with no
    operator, where `calls` is "everyone" or "nobody".

    A rule that varies has no `value` either. It has `groups`, a rule for each value of the column `by`; or an
    operator and a `formula`.
    """

    operator: Operator | None
    value: float | str | None
    calls: str | None = None
    by: str = field(default="", metadata=OPTIONAL)
    groups: tuple["GroupRule", ...] = field(default=(), metadata=OPTIONAL)
    formula: str = field(default="", metadata=OPTIONAL)

    @property
    def varies(self) -> bool:
        return bool(self.groups or self.formula)


@dataclass(frozen=True, kw_only=True)
class GroupRule(Rule):
    """`name` is the group's value as the study writes it, and is empty for a missing one."""

    name: str
    criterion: CriterionName = field(compare=False)
    minimum: float | None = field(compare=False)


@dataclass(frozen=True, kw_only=True)
class OperatingPoint(Rule):
    """A rule with its counts, which are None for curve points. `cost` is the expected cost per participant."""

    tp: int | None
    fp: int | None
    fn: int | None
    tn: int | None
    sensitivity: float
    specificity: float
    youden: float
    distance: float
    cost: float | None = None


@dataclass(frozen=True)
class Rates:
    sensitivity: Estimate | None
    specificity: Estimate | None


@dataclass(frozen=True)
class Reanalyses:
    """Accuracy with the indeterminate results counted in; `positive` and `negative` count them by state."""

    positive: int
    negative: int
    as_positive: Rates
    as_negative: Rates
    as_errors: Rates


@dataclass(frozen=True)
class VerificationCorrected:
    """Figures weighted for verification, and how many on each side of the cut-off had no reference standard."""

    unverified_positive: int
    unverified_negative: int
    sensitivity: Estimate | None = None
    specificity: Estimate | None = None
    lr_positive: Estimate | None = None
    lr_negative: Estimate | None = None
    prevalence: Estimate | None = None
    withheld: Mapping[str, Reason] = field(default_factory=dict)


@dataclass(frozen=True)
class CorrectedTest(VerificationCorrected):
    """Those of the primary rule, and the area under the weighted curve."""

    auc: Estimate | None = None


@dataclass(frozen=True)
class Bounds:
    low: float
    high: float


@dataclass(frozen=True)
class VerificationBounds:
    """The least and greatest rates, whatever the states of the unverified. They allow for no sampling error."""

    sensitivity: Bounds | None
    specificity: Bounds | None


@dataclass(frozen=True)
class ExpectedCost:
    """Per participant. Always a cost: with `utilities`, the expected utility is its negative."""

    test: float
    everyone: float
    nobody: float
    prevalence: float


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """The 2×2 table of one rule in one set of rows, and its measures.

    `prevalence` is the one that `ppv`, `npv`, `accuracy` and `f1` hold at. Where the unverified matter, those four,
    `kappa` and `cost` are corrected; the other measures are then those of the verified, and have no limits.
    `kappa` needs a comparator.
    """

    tp: int | None
    fp: int | None
    fn: int | None
    tn: int | None
    sensitivity: Estimate | None
    specificity: Estimate | None
    false_positive_rate: Estimate | None
    youden: Estimate | None
    accuracy: Estimate | None = None
    ppv: Estimate | None = None
    npv: Estimate | None = None
    f1: Estimate | None = field(default=None, metadata=OPTIONAL)
    prevalence: float | None = None
    lr_positive: Estimate | None = None
    lr_negative: Estimate | None = None
    dor: Estimate | None = None
    kappa: Estimate | None = None
    cost: ExpectedCost | None = None
    indeterminate: Reanalyses | None = None
    verification_corrected: VerificationCorrected | None = None
    verification_bounds: VerificationBounds | None = field(default=None, metadata=OPTIONAL)
    withheld: Mapping[str, Reason] = field(default_factory=dict)

    @property
    def unbiased(self) -> "Accuracy | VerificationCorrected":
        """The rates and likelihood ratios that allow for the design."""
        return self.verification_corrected or self

    @property
    def unbiased_rates(self) -> tuple[float, float] | None:
        """Sensitivity and specificity, if both are known."""
        rates = self.unbiased
        return (rates.sensitivity.value, rates.specificity.value) if rates.sensitivity and rates.specificity else None


@dataclass(frozen=True)
class Corrected:
    """What the printed rule is likely to do in new participants."""

    sensitivity: Estimate
    specificity: Estimate
    cost: Estimate | None


@dataclass(frozen=True)
class CutoffInterval:
    """The middle 95% of the resampled choices, in the test's units or levels, `low` first. No confidence interval.

    The share follows the study's confidence level. An end is None where it runs to the end of the observed range.
    `same_table` is the share of resamples that chose this very cut-off, and `no_cutoff` the share that chose
    "everyone" or "nobody".
    """

    low: float | str | None
    high: float | str | None
    same_table: float
    no_cutoff: float


@dataclass(frozen=True, kw_only=True)
class Cutoff(Rule, Accuracy, CutoffOrigin):
    """`minimum` is the target of `min_sensitivity` or `min_specificity`. `ties` are the other optima.

    The criterion of every typed cut-off is "prespecified". `prespecified` is None unless the study says whether it was.
    `zone` marks the two cut-offs of a test's zones. `by_group` has each of the `groups` at its own cut-off.

    In the rows that a model was fitted to, the accuracy is cross-validated and `apparent` is that of the printed
    equation. results.json has them the other way round: see `as_published`.
    """

    criterion: CriterionName
    prespecified: bool | None = None
    minimum: float | None = None
    ties: tuple[OperatingPoint, ...] = ()
    interval: CutoffInterval | None = None
    corrected: Corrected | None = None
    validation: "Cutoff | None" = None
    zone: ZoneName | None = field(default=None, metadata=OPTIONAL)
    by_group: tuple["Cutoff", ...] = field(default=(), metadata=OPTIONAL)
    apparent: "Cutoff | None" = field(default=None, metadata=UNPUBLISHED)
    cross_validated: Accuracy | None = field(default=None, metadata=OPTIONAL)

    @property
    def counted(self) -> "Cutoff":
        """With the counts that the printed rule gives in these rows."""
        return self.apparent or self

    def as_published(self) -> "Cutoff":
        """As for any test, the counts are what the printed rule gives in these rows, and `corrected` what to expect."""
        if self.verification_bounds:
            return replace(self, verification_corrected=None)
        if self.apparent is None:
            return self
        names = Accuracy.__dataclass_fields__
        own, counted = ({name: getattr(each, name) for name in names} for each in (self, self.apparent))
        corrected = self.corrected
        if not (corrected or "corrected" in self.withheld) and self.sensitivity and self.specificity:
            corrected = Corrected(self.sensitivity, self.specificity, Estimate(self.cost.test) if self.cost else None)
        counted["withheld"] = self.withheld
        return replace(self, **counted, corrected=corrected, apparent=None, cross_validated=Accuracy(**own))


@dataclass(frozen=True, kw_only=True)
class Zone:
    """`share` is of everyone with a usable result, verified or not.

    `lr` and `post_test_probability` are corrected where the unverified matter.
    """

    n_positive: int
    n_negative: int
    share: Estimate | None
    lr: Estimate | None
    post_test_probability: Estimate | None
    withheld: Mapping[str, Reason]
    states: StateCounts = field(metadata=UNPUBLISHED)


@dataclass(frozen=True)
class Zones:
    """The accuracy of ruling out is that of the test's first cut-off, and that of ruling in its second's."""

    rule_out: Zone
    grey: Zone
    rule_in: Zone
