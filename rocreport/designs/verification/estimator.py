"""Estimates where the unverified matter. The plain ones are biased, and get no limits; weights may correct them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self, cast

import numpy as np

from rocreport.core.context import StudyContext
from rocreport.core.estimator import AucEstimates, BootstrapPlan, ComparisonFields, Output
from rocreport.core.pairs import Pair
from rocreport.core.prepared import PreparedTest
from rocreport.core.rows import count_states
from rocreport.core.two_by_two import LIKELIHOOD_RATIOS, NEED_PREVALENCE, OF_AGREEMENT, RATES, TwoByTwo
from rocreport.data.cohort import Truth
from rocreport.designs.clustered.estimator import Overlay
from rocreport.designs.independent.two_by_two import CountedTable
from rocreport.designs.verification.formulas import could_move_ratio, rate_bounds
from rocreport.designs.verification.strata import Weighting
from rocreport.designs.weighted.estimator import PAIRED_MEASURES, WithWeights
from rocreport.designs.weighted.two_by_two import WeightedTable
from rocreport.results.cutoffs import Bounds, CorrectedTest, Cutoff, VerificationBounds, VerificationCorrected
from rocreport.results.designs import DesignFindings
from rocreport.stats.arrays import Mask
from rocreport.stats.counts.contingency import CellStatistic
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.roc.curve import RocCurve
from rocreport.study.model import StudySettings

# Weights would correct these, but no method here has a variance for them.
_WITHHELD = {Output.P_VALUES, Output.ADJUSTED_AUC, Output.FIXED_RATES, Output.PRECISION_RECALL}


@dataclass(frozen=True, eq=False)
class AmongVerified(Overlay):
    weighting: Weighting

    omitted = frozenset({Output.BOOTSTRAP_AUC})

    @cached_property
    def corrected(self) -> WithWeights | None:
        """None where no weights can make up for the unverified."""
        strata = self.weighting.usable_strata
        return WithWeights(self.rows, self.settings, self.fitting, strata) if strata else None

    def where(self, kept: Mask) -> Self:
        return replace(self, rows=self.rows.where(kept), weighting=self.weighting.where(kept))

    def reason_against(self, output: Output) -> Reason | None:
        if output in _WITHHELD or (output is Output.CURVE_READINGS and not self.corrected):
            return Reason.PARTIAL_VERIFICATION
        if output is Output.SMOOTHED_CURVES and self.corrected:
            return Reason.WEIGHTED
        return self.counted.reason_against(output)

    @property
    def curve(self) -> RocCurve:
        return (self.corrected or self.counted).curve

    @property
    def state_totals(self) -> tuple[Fraction, Fraction]:
        return (self.corrected or self.counted).state_totals

    def area(self, value: float | None = None) -> AucEstimates:
        found = self.counted.area(value)
        biased = Estimate(found.value, withheld=Reason.PARTIAL_VERIFICATION)
        return replace(found, chosen=biased, plain=biased)

    def bootstrap_plan(self, area: AucEstimates) -> BootstrapPlan | Reason:
        plan = (self.corrected or self.counted).bootstrap_plan(area)
        return plan if self.corrected or isinstance(plan, Reason) else Reason.PARTIAL_VERIFICATION

    def table(self, positive: Mask, negative: Mask) -> TwoByTwo:
        corrected = self.corrected.table(positive, negative) if self.corrected else None
        counted = corrected.counted if corrected else self.counted.table(positive, negative)
        reason = self.weighting.withheld or Reason.PARTIAL_VERIFICATION
        return _VerifiedTable(counted.cells, counted.intervals, corrected or reason)

    def findings(self, test: PreparedTest, cutoffs: Sequence[Cutoff], in_full: bool) -> DesignFindings:
        found = self.counted.findings(test, cutoffs, in_full)
        primary = cutoffs[: len(test.primary_thresholds)]
        first, last = primary[0].verification_corrected, primary[-1].verification_corrected
        assert first and last
        rates = replace(first, specificity=last.specificity, lr_positive=last.lr_positive)
        area = self.corrected.area().chosen if self.corrected and test.area else None
        return replace(found, verification_corrected=CorrectedTest(**vars(rates), auc=area))

    def compare_areas(self, pair: Pair) -> ComparisonFields:
        second = cast(Self, pair.second.estimator)
        if self.corrected and second.corrected:
            return self.corrected.compare_with(second.corrected, pair)
        return self.counted.compare_areas(pair)

    def compare_rates(self, pair: Pair, place: int, ratios: Mapping[str, CellStatistic] | None) -> ComparisonFields:
        if self.corrected:
            outcomes = self.corrected.compare_rates(pair, place, ratios)
        else:
            outcomes = dict.fromkeys(ratios or (), self.weighting.withheld)
            outcomes |= self.counted.compare_rates(pair, place, None)
            outcomes |= dict.fromkeys(PAIRED_MEASURES, self.weighting.withheld)
        return outcomes | self._ratios_of_positives(pair.joint_results(place))

    def _ratios_of_positives(self, results: Sequence[Mask]) -> ComparisonFields:
        """Of true, and of false. They need no reference standard in those negative on both tests (Schatzkin 1987)."""
        rows, strata, either = self.rows, self.weighting.strata, np.any(results[:3], axis=0)
        unverified, cells = count_states(rows, either).unverified, self.counted.tally_results(*results)

        def ratio(name: str, state: Truth) -> Estimate | Reason | None:
            discordant = int(cells[:2, state].sum())
            if not could_move_ratio(unverified, discordant):
                return self.counted.intervals.paired_ratio(*cells[:, state])
            if strata is None or could_move_ratio(int(rows.count[either & strata.left_out].sum()), discordant):
                return self.weighting.withheld or Reason.NONE_VERIFIED
            weighted = WithWeights(rows, self.settings, self.fitting, strata).cells(results)
            return weighted.estimate(PAIRED_MEASURES[name], self.settings)

        states = {"sensitivity_ratio": Truth.POSITIVE, "false_positive_ratio": Truth.NEGATIVE}
        return {name: ratio(name, state) for name, state in states.items()}


@dataclass(frozen=True, eq=False)
class _VerifiedTable(CountedTable):
    """`corrected` is the weighted table, or the reason why there is none."""

    corrected: WeightedTable | Reason

    @property
    def _unverified(self) -> list[int]:
        """Those with a positive result, then those with a negative one."""
        return [int(cell.sum()) for cell in self.cells[:, Truth.UNVERIFIED]]

    def measure(self, name: str, prevalence: float | None = None) -> Estimate | None:
        if name == "positive_share":  # which needs no reference standard
            return super().measure(name)
        biased = replace(self.intervals, withheld=Reason.PARTIAL_VERIFICATION)
        return CountedTable(self.cells, biased).measure(name, prevalence)

    def rates_to_correct(self, by_group: bool) -> tuple[list[Estimate | None], Method]:
        if isinstance(self.corrected, Reason):
            return super().rates_to_correct(by_group)
        return self.corrected.rates_to_correct(by_group)

    def corrections(self, study: StudySettings) -> dict[str, Any]:
        positive, negative = self._unverified
        names = [*RATES, *LIKELIHOOD_RATIOS, "prevalence"]
        if isinstance(self.corrected, Reason):
            withheld = VerificationCorrected(positive, negative, withheld=dict.fromkeys(names, self.corrected))
            bounds = self._bounds() if self.corrected is Reason.VERIFICATION_UNKNOWN else None
            return {"verification_corrected": withheld, "verification_bounds": bounds}
        if study.has_comparator:
            names = [*RATES]
        elif study.design == "case-control":
            names.remove("prevalence")
        return {"verification_corrected": VerificationCorrected(positive, negative, **self.corrected.measures(*names))}

    def _bounds(self) -> VerificationBounds:
        tp, fn, fp, tn = (int(cell.sum()) for cell in self.two_by_two)
        positive, negative = self._unverified
        sensitivity, specificity = rate_bounds(tp, fn, positive, negative), rate_bounds(tn, fp, negative, positive)
        return VerificationBounds(sensitivity and Bounds(*sensitivity), specificity and Bounds(*specificity))

    def in_population(self, context: StudyContext) -> dict[str, Any]:
        if not isinstance(self.corrected, Reason):
            return self.corrected.in_population(context)
        if context.study.has_comparator:
            return {"withheld": dict.fromkeys(OF_AGREEMENT, self.corrected)}
        # Where everyone with one result was verified, its predictive value is a plain proportion.
        arms = zip(("ppv", "npv"), self._unverified, strict=True)
        known = [name for name, unverified in arms if not (context.stated_prevalence or unverified)]
        unknown = [name for name in (*NEED_PREVALENCE, "verification_corrected") if name not in known]
        plain = CountedTable(self.cells, self.intervals).measures(*known)
        return plain | {"withheld": dict.fromkeys(unknown, self.corrected)}
