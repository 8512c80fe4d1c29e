"""Any measure of a table of weighted totals, with the variance of its design."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from rocreport.core.two_by_two import PROPORTIONS, Counts, TwoByTwo, share
from rocreport.designs.independent.intervals import is_boundless, value_of
from rocreport.designs.independent.two_by_two import CountedTable
from rocreport.designs.weighted.formulas import gamma_limits
from rocreport.stats.arrays import Floats
from rocreport.stats.counts import ratios
from rocreport.stats.counts.contingency import CellStatistic, gradient, kappa
from rocreport.stats.distributions import critical_value
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.resampling.streams import stream
from rocreport.stats.roc.precision import f1_at
from rocreport.study.model import AnalysisSettings

# Strata can fix a figure by design, such as the prevalence. Its variance is then taken as this small, and not as 0.
_LEAST_EFFECT = 1e-6

_OTHER_MEASURES: dict[str, CellStatistic] = {
    "youden": lambda tp, fn, fp, tn: share(tp, fn) - share(fp, tn),
    "lr_positive": ratios.likelihood_ratio,
    "lr_negative": lambda tp, fn, fp, tn: ratios.likelihood_ratio(fn, tp, tn, fp),
    "dor": ratios.odds_ratio,
    "kappa": kappa,
    "positive_share": lambda tp, fn, fp, tn: (tp + fp) / (tp + fn + fp + tn),
}


def _statistic(name: str, prevalence: float | None = None) -> CellStatistic:
    if name == "f1":
        return partial(f1_at, prevalence)
    if prevalence:
        return lambda tp, fn, fp, tn: prevalence * share(tp, fn) + (1 - prevalence) * share(tn, fp)
    return _OTHER_MEASURES.get(name) or (lambda *cells: share(*PROPORTIONS[name](*cells)))


@dataclass(frozen=True, eq=False)
class WeightedCells:
    """Weighted totals: a cell for each result in the cases, then the same in the controls.

    `squares` sums the squared weights, and `heaviest` is the most that one more participant in a cell could weigh.
    `covariance` is that of the totals under the design, and `independent` is the same without its clusters. `df` is
    None if there are none. `if_alike` is the design effect if the rows of a cluster never differ.
    """

    totals: Floats
    squares: Floats
    heaviest: Floats
    covariance: Floats
    independent: Floats
    df: int | None
    if_alike: float

    def spread(self, statistic: CellStatistic) -> tuple[float | None, float]:
        """The standard error, if it shows; and the factor by which strata and clusters change the variance."""
        slopes = gradient(statistic, self.totals)
        with np.errstate(all="ignore"):
            from_weights = float((self.squares * slopes**2).sum())
        if not (np.isfinite(from_weights) and from_weights > 1e-30):
            return None, self.if_alike
        products, matrices = np.outer(slopes, slopes), (self.covariance, self.independent)
        variance, independent = (max(float((matrix * products).sum()), 0.0) for matrix in matrices)
        # A few clusters that happen to agree do not make an estimate more precise.
        return variance**0.5, max(variance / from_weights, independent / from_weights, _LEAST_EFFECT)

    def estimate(self, statistic: CellStatistic, settings: AnalysisSettings) -> Estimate | None:
        """Multiplying the variance by (t/z)² is the same as using t (Korn and Graubard 1998)."""
        if (value := value_of(statistic, self.totals)) is None:
            return None
        if self.df is not None and self.df < 1:
            return Estimate(value, withheld=Reason.ONE_CLUSTER)
        confidence, (se, effect) = float(settings.confidence), self.spread(statistic)
        effect *= (critical_value(confidence, self.df) / critical_value(confidence)) ** 2
        heaviest, rng = self.heaviest * max(effect, 1), stream(settings.seed, "sampling")
        low, high = gamma_limits(statistic, self.totals, self.squares * effect, heaviest, confidence, rng)
        if self.df is not None and is_boundless(value, high):
            return Estimate(value, withheld=Reason.ONE_CLUSTER)
        return Estimate(value, min(low, value), max(high, value), Method.MELDED_GAMMA, se)


@dataclass(frozen=True, eq=False)
class WeightedTable(TwoByTwo):
    """The head counts are those of `counted`."""

    cells: WeightedCells
    counted: CountedTable
    _estimated: dict[tuple[str, float | None], Estimate | None] = field(default_factory=dict)

    @property
    def counts(self) -> Counts | None:
        return self.counted.counts

    @property
    def design_effect(self) -> float:
        return self.cells.spread(_statistic("sensitivity"))[1]

    def measure(self, name: str, prevalence: float | None = None) -> Estimate | None:
        """Each takes thousands of random draws, so none is estimated twice."""
        if (key := (name, prevalence)) not in self._estimated:
            self._estimated[key] = self.cells.estimate(_statistic(*key), self.counted.intervals.settings)
        return self._estimated[key]
