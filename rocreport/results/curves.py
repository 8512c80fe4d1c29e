"""What is read from a whole ROC curve."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rocreport.results import OPTIONAL, UNPUBLISHED, Block
from rocreport.results.cutoffs import OperatingPoint
from rocreport.results.plot_data import Band, Distribution, Line, Profile
from rocreport.stats.estimate import Estimate, Method, Reason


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
class Resampling:
    resamples: int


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
class Smoothed:
    """`intercept` and `slope` are the binormal a and b."""

    method: str
    auc: float
    intercept: float | None
    slope: float | None
    line: Line = field(metadata=UNPUBLISHED)


@dataclass(frozen=True)
class PrecisionRecall:
    """`line` has recall as x and precision as y, at `prevalence`."""

    average_precision: Estimate
    prevalence: float
    line: Line = field(metadata=UNPUBLISHED)


@dataclass(frozen=True, kw_only=True)
class CurveSummary(Block):
    """`thresholds` is the short table for print, most lenient first."""

    auc_grade: str | None = None
    gini: Estimate | None = None
    mann_whitney: MannWhitney | None = None
    partial_auc: PartialArea | None = None
    smoothed: tuple[Smoothed, ...] = ()
    precision_recall: PrecisionRecall | None = None
    resampling: Resampling | None = None
    thresholds: tuple[OperatingPoint, ...] = ()
    roc: Line | None = field(default=None, metadata=UNPUBLISHED)
    band: Band | None = field(default=None, metadata=UNPUBLISHED)


@dataclass(frozen=True, kw_only=True)
class Spread(Block):
    """`continuous` tests have too many distinct values to list without giving away the data."""

    continuous: bool = False
    n_censored: int | None = None
    distribution: Distribution | None = field(default=None, metadata=UNPUBLISHED)
    profile: Profile | None = field(default=None, metadata=UNPUBLISHED)


@dataclass(frozen=True, kw_only=True)
class Adjusted(Block):
    adjusted_auc: Estimate | None = None
    adjustment: Adjustment | None = None


@dataclass(frozen=True)
class FixedRate:
    """The sensitivity at the specificity `at`, or the reverse. In a comparison, the difference in it, with `p`."""

    at: float
    estimate: Estimate
    p: float | None = None
    withheld: Mapping[str, Reason] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class FixedRates(Block):
    at_specificity: tuple[FixedRate, ...] = field(default=(), metadata=OPTIONAL)
    at_sensitivity: tuple[FixedRate, ...] = field(default=(), metadata=OPTIONAL)
