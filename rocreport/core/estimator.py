"""What a design gives for one test in some rows: the area, the tables, the differences and the resamples."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from rocreport.core.rows import Rows, count_states
from rocreport.core.rules import Threshold
from rocreport.core.two_by_two import TwoByTwo
from rocreport.results.comparisons import Comparison
from rocreport.results.cutoffs import Cutoff
from rocreport.results.designs import DesignFindings
from rocreport.results.plot_data import Line, roc_line
from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.stats.auc.delong import Covariance, placements
from rocreport.stats.auc.differences import SizedArea
from rocreport.stats.counts.contingency import CellStatistic
from rocreport.stats.estimate import Estimate, Reason
from rocreport.stats.roc.curve import RocCurve, Sample
from rocreport.study.model import AnalysisSettings

if TYPE_CHECKING:
    from rocreport.core.pairs import Pair
    from rocreport.core.prepared import PreparedTest

# Some of a `Comparison`'s fields, by name. A `Reason` stands in for one that is withheld.
ComparisonFields = dict[str, Any]


class Output(Enum):
    """What not every design can give."""

    # A design may omit these: they have no meaning in it, and nothing is said of their absence.
    HEAD_COUNTS = auto()
    FLOW = auto()  # of participants, by their result
    CURVE_SUMMARIES = auto()  # all that is read from the curve but its line and its area
    MANN_WHITNEY = auto()
    BOOTSTRAP_AUC = auto()
    TIED_CUTOFFS = auto()
    CUTOFF_RANGE = auto()  # of the resampled choices
    PREDICTIVE_VALUES = auto()
    COMPARISONS = auto()
    PAIRED_RATIOS = auto()
    OMNIBUS = auto()

    # It may withhold these, for a reason that the report prints.
    P_VALUES = auto()  # all but those of its own comparisons
    P_OF_COUNTS = auto()  # those that take every row as independent and alike
    P_BETWEEN_GROUPS = auto()  # subgroups, or validation sets
    CURVE_READINGS = auto()  # whatever takes the curve to be unbiased, such as costs and resamples
    ADJUSTED_AUC = auto()
    FIXED_RATES = auto()
    SMOOTHED_CURVES = auto()
    PRECISION_RECALL = auto()
    AVERAGE_PRECISION_LIMITS = auto()
    PARTIAL_AUC_LIMITS = auto()


@dataclass(frozen=True)
class AucEstimates:
    """An AUC with the interval asked for, with the plain one, and what lies behind them."""

    chosen: Estimate
    plain: Estimate | None = None
    covariance: Covariance | None = None
    design_effect: float = 1.0
    effective_sizes: tuple[float, float] = (0.0, 0.0)
    sizes: tuple[int, int] = (0, 0)

    @property
    def value(self) -> float:
        return self.chosen.value

    @property
    def withheld(self) -> Reason | None:
        """Why its variance gives no limits."""
        return (self.plain or self.chosen).withheld

    @property
    def sized(self) -> SizedArea:
        return self.value, *self.effective_sizes


class BootstrapPlan(NamedTuple):
    """What to resample: the `sample`, any `weight` of its rows, and its `curve`, counted at their effective numbers.

    Limits rest on `df` degrees of freedom. In sparse data they are widened to those of plain proportions, whose counts
    are those of `cautious_curve`, divided by `design_effect`.
    """

    sample: Sample
    weight: Floats | None
    curve: RocCurve
    df: float | None
    cautious_curve: RocCurve
    design_effect: float


@dataclass(frozen=True, eq=False)
class Estimator(ABC):
    """One test's rows, and how to estimate from them. A fitted model raises every variance by the share `fitting`."""

    rows: Rows
    settings: AnalysisSettings
    fitting: float

    omitted: ClassVar[frozenset[Output]] = frozenset()

    @abstractmethod
    def area(self, value: float | None = None) -> AucEstimates:
        """Needs a curve. A model, where the design allows one, gives a `value` to stand in for the curve's area."""

    @abstractmethod
    def table(self, positive: Mask, negative: Mask) -> TwoByTwo:
        """Of the rows with these two results."""

    @abstractmethod
    def bootstrap_plan(self, area: AucEstimates) -> BootstrapPlan | Reason: ...

    @abstractmethod
    def compare_areas(self, pair: "Pair") -> ComparisonFields:
        """Of this test, the pair's first, against the second: at least `auc_difference` and `p`.

        The rows that they share have both states.
        """

    @abstractmethod
    def compare_rates(self, pair: "Pair", place: int, ratios: Mapping[str, CellStatistic] | None) -> ComparisonFields:
        """Likewise, `sensitivity_difference`, `specificity_p` and so on, at this index of the primary cut-offs.

        Unless `ratios` is None, it gives those of the two tests' positive results too, and each of these by its name.
        """

    def where(self, kept: Mask) -> Self:
        """For a part of these rows, which keeps the design of the whole."""
        return replace(self, rows=self.rows.where(kept))

    def offers(self, output: Output) -> bool:
        return output not in self.omitted

    def reason_against(self, output: Output) -> Reason | None:
        return None

    def findings(self, test: "PreparedTest", cutoffs: Sequence[Cutoff], in_full: bool) -> DesignFindings:
        """What the design adds to the test's results. A subgroup or a secondary analysis is not given `in_full`."""
        return DesignFindings()

    def pair_findings(self, pair: "Pair") -> ComparisonFields:
        """What the design adds to a comparison."""
        return {}

    def dispute(self, comparison: Comparison, measure: str) -> Reason | None:
        """Why there is no verdict on this measure, where the difference's interval and its P value disagree."""
        return None

    @property
    def confidence(self) -> float:
        return float(self.settings.confidence)

    @property
    def has_curve(self) -> bool:
        """Whether the rows have both a case and a control."""
        return self.rows.sample.has_both_states

    @property
    def curve(self) -> RocCurve:
        """From which cut-offs are chosen."""
        return self.rows.curve

    @property
    def line(self) -> Line:
        """The curve as it is drawn."""
        return roc_line(self.curve.estimated)

    @property
    def state_totals(self) -> tuple[Fraction, Fraction]:
        """How many the analysed cases stand for, and the controls."""
        states = count_states(self.rows, self.rows.usable)
        return Fraction(states.positive), Fraction(states.negative)

    @cached_property
    def placements(self) -> Ints:
        """DeLong's, of each analysed row."""
        return placements(self.rows.sample, self.rows.curve)

    def table_at(self, threshold: Threshold) -> TwoByTwo:
        return self.table(*self.rows.results_at(threshold.scores(self.rows)))
