"""What acting on a result would do."""

from dataclasses import dataclass, field

from rocreport.results import UNPUBLISHED, Block
from rocreport.results.cutoffs import OperatingPoint, Rule
from rocreport.results.plot_data import DecisionCurve, PredictiveCurves
from rocreport.stats.estimate import Estimate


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


@dataclass(frozen=True, kw_only=True)
class ByInterval(Block):
    intervals: tuple[ResultInterval, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Predictive(Block):
    predictive_values: tuple[PredictiveValues, ...] = ()
    post_test: PostTest | None = None
    predictive_curves: PredictiveCurves | None = field(default=None, metadata=UNPUBLISHED)


@dataclass(frozen=True, kw_only=True)
class Consequences(Block):
    indifference: Indifference | None = None
    useful_range: UsefulRange | None = None
    cost_shifts: tuple[CostShift, ...] = ()
    decision_curve: DecisionCurve | None = field(default=None, metadata=UNPUBLISHED)
