"""What the figures draw. No view of a continuous test pairs an observed value with a participant's state."""

from dataclasses import dataclass, field

from rocreport.results import UNPUBLISHED
from rocreport.results.cutoffs import OperatingPoint
from rocreport.stats.arrays import Floats
from rocreport.stats.estimate import Estimate


@dataclass(frozen=True)
class Line:
    """The vertices of a line, thinned to what print can show. For a ROC curve, x is 1 − specificity."""

    x: Floats
    y: Floats


@dataclass(frozen=True)
class Band:
    """Pointwise limits for sensitivity at each false positive rate."""

    x: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Distribution:
    """Results by state, in ascending order of the test's own scale.

    A continuous test has `edges`, one more than its bins, and one of them is the primary cut-off. Any other test
    has `categories`: its values or levels. With `includes_zero`, the lowest logarithmic bin also holds the zeros.
    With `log_odds`, the edges are those of a risk on that scale.
    """

    positive: tuple[int, ...]
    negative: tuple[int, ...]
    edges: tuple[float, ...] = ()
    categories: tuple[float | str, ...] = ()
    logarithmic: bool = False
    includes_zero: bool = False
    log_odds: bool = False


@dataclass(frozen=True)
class Profile:
    """Accuracy and expected cost at ascending cut-offs: on a grid for a continuous test, by index for levels."""

    cutoff: Floats
    sensitivity: Floats
    specificity: Floats
    cost: Floats | None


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


@dataclass(frozen=True)
class PredictiveCurves:
    """The primary cut-off's predictive values at each prevalence. NaN where one is undefined."""

    prevalence: Floats
    ppv: Floats
    npv: Floats


@dataclass(frozen=True)
class DecisionCurve:
    """Net benefit of the primary rule, and of treating everyone, at each threshold probability."""

    prevalence: float
    threshold: Floats
    test: Floats
    everyone: Floats


@dataclass(frozen=True)
class Indifference:
    """The test pays above the line of this slope and intercept. The parallel at `best_intercept` touches the curve."""

    slope: float
    intercept: float
    best_intercept: float


@dataclass(frozen=True)
class UsefulRange:
    """The cut-offs that cost less than both "everyone" and "nobody", in the test's units or levels, `low` first.

    A limit is None where it runs to the end of the observed range. With `gaps`, some cut-offs between do not pay.
    """

    low: float | str | None
    high: float | str | None
    gaps: bool


@dataclass(frozen=True)
class CostShift:
    """The cheapest rule if a miss did `cost_ratio` times the harm of a false alarm, at this prevalence."""

    cost_ratio: float
    prevalence: float
    stated: bool
    best: OperatingPoint
