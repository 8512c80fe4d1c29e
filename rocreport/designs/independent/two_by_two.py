"""The measures of a 2×2 table of counts."""

from dataclasses import dataclass, replace
from functools import partial

from rocreport.core.two_by_two import PROPORTIONS, RATES, Counts, TwoByTwo, share
from rocreport.data.cohort import Truth
from rocreport.designs.independent.intervals import Intervals
from rocreport.stats.arrays import Ints
from rocreport.stats.estimate import Estimate, Method, transformed
from rocreport.stats.roc.precision import f1_at, f1_from_share, f1_limits

_SMALL_COUNT = 5


@dataclass(frozen=True, eq=False)
class CountedTable(TwoByTwo):
    """`cells` has the counts by result (positive, then negative), state and cluster."""

    cells: Ints
    intervals: Intervals

    @property
    def two_by_two(self) -> tuple[Ints, Ints, Ints, Ints]:
        """tp, fn, fp, tn."""
        (tp, fn), (fp, tn) = self.cells[:, Truth.POSITIVE], self.cells[:, Truth.NEGATIVE]
        return tp, fn, fp, tn

    @property
    def counts(self) -> Counts | None:
        tp, fn, fp, tn = (int(cell.sum()) for cell in self.two_by_two)
        return tp, fn, fp, tn

    @property
    def design_effect(self) -> float:
        return self.intervals.design_effect(share, self.cells[:, Truth.POSITIVE])

    def measure(self, name: str, prevalence: float | None = None) -> Estimate | None:
        intervals, (tp, fn, fp, tn) = self.intervals, self.two_by_two
        match name:
            case "accuracy" if prevalence:
                return intervals.weighted_accuracy((prevalence, 1 - prevalence), tp, fn, fp, tn)
            case "f1" if prevalence:
                limits = partial(f1_limits, prevalence, z=intervals.z)
                return intervals.estimate(partial(f1_at, prevalence), limits, Method.MOVER_WILSON, (tp, fn), (fp, tn))
            case "f1":
                found = intervals.proportion(tp, fn + fp)
                return found and transformed(found, f1_from_share)
            case "youden":
                summed = intervals.weighted_accuracy((1, 1), tp, fn, fp, tn)
                return summed and transformed(summed, lambda total: total - 1)
            case "lr_positive":
                return intervals.likelihood_ratio(tp, fn, fp, tn)
            case "lr_negative":
                return intervals.likelihood_ratio(fn, tp, tn, fp)
            case "dor":
                return intervals.odds_ratio(tp, fn, fp, tn)
            case "kappa":
                return intervals.cohens_kappa(tp, fn, fp, tn)
            case "positive_share":  # whatever the state
                return intervals.proportion(*self.cells.sum(axis=1))
        return intervals.proportion(*PROPORTIONS[name](tp, fn, fp, tn))

    def rates_to_correct(self, by_group: bool) -> tuple[list[Estimate | None], Method]:
        """Wilson's limits cover too little near 100%, where criteria often put a rate, and after several choices."""
        if not by_group and min(cell.sum() for cell in self.two_by_two) >= _SMALL_COUNT:
            return super().rates_to_correct(by_group)
        exact = self.intervals.settings.model_copy(update={"proportion_interval": "exact"})
        table = replace(self, intervals=replace(self.intervals, settings=exact))
        return [table.measure(name) for name in RATES], Method.OPTIMISM_EXACT
