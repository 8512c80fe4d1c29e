"""The readers' mean accuracy, each reader's own, and the differences between tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocreport.core.context import StudyContext
from rocreport.core.estimator import AucEstimates, BootstrapPlan, ComparisonFields, Estimator, Output
from rocreport.core.pairs import Pair, compare_pair
from rocreport.core.prepared import PreparedTest
from rocreport.core.rows import Rows
from rocreport.core.two_by_two import RATES, TwoByTwo
from rocreport.designs.clustered.estimator import InClusters
from rocreport.designs.independent.design import Counted
from rocreport.designs.readers.formulas import (
    ReaderMean,
    agreement,
    concordance,
    difference_interval,
    mean_interval,
    reader_mean,
    student_interval,
)
from rocreport.results.comparisons import Comparison, DeLong
from rocreport.results.cutoffs import Accuracy, Cutoff
from rocreport.results.designs import (
    COMPARED,
    DesignFindings,
    FixedReaders,
    ReaderAgreement,
    ReaderDifference,
    ReaderResult,
)
from rocreport.results.plot_data import Line
from rocreport.stats.arrays import Ints, Mask
from rocreport.stats.auc.differences import is_disputed
from rocreport.stats.counts.contingency import CellStatistic
from rocreport.stats.estimate import Estimate, Reason
from rocreport.stats.roc.curve import RocCurve

_GRID = np.linspace(0, 1, 401)
# With fewer cases of either state, the 95% interval of a difference in AUC held the truth as seldom as 82% of the time.
_FEWEST_TO_COMPARE_AREAS = 5
# Nothing here would make these allow for the readers.
_OMITTED = frozenset(
    {
        Output.FLOW,
        Output.CURVE_SUMMARIES,
        Output.TIED_CUTOFFS,
        Output.PREDICTIVE_VALUES,
        Output.PAIRED_RATIOS,
        Output.OMNIBUS,
    }
)


@dataclass(frozen=True, eq=False)
class ReaderMeans(Estimator):
    """For the readers with these `names`, taken as a sample of readers or, if they are `fixed`, as all that matter."""

    names: tuple[str, ...]
    fixed: bool = False

    omitted = _OMITTED | {Output.CUTOFF_RANGE, Output.BOOTSTRAP_AUC}

    @cached_property
    def each(self) -> list[Counted]:
        return [Counted(replace(self.rows, score=score), self.settings, 0.0) for score in self.rows.score]

    @cached_property
    def pooled(self) -> Counted:
        """All the readings, clustered by case. It settles the cut-offs, and its rates are the readers' means."""
        readers, cases = self.rows.score.shape
        own, case = self.rows, np.tile(np.arange(cases), readers)
        rows = Rows(own.score.ravel(), own.status[case], own.truth[case], own.count[case], cluster=case)
        return InClusters(rows, self.settings, 0.0)

    @property
    def curve(self) -> RocCurve:
        return self.pooled.curve

    @property
    def line(self) -> Line:
        """The mean sensitivity at each false positive rate, so that the area under it is the mean AUC."""
        heights = [np.interp(_GRID, each.curve.false_positive_rate, each.curve.sensitivity) for each in self.each]
        return Line(np.append(0.0, _GRID), np.append(0.0, np.mean(heights, axis=0)))

    @cached_property
    def placements(self) -> Ints:
        return np.array([reader.placements for reader in self.each])

    def reason_against(self, output: Output) -> Reason | None:
        return Reason.SAME_READERS if output in (Output.P_OF_COUNTS, Output.P_BETWEEN_GROUPS) else None

    def area(self, value: float | None = None) -> AucEstimates:
        mean = self._area_mean(self.placements)
        if isinstance(mean, Estimate):
            return AucEstimates(mean, mean)
        return AucEstimates(mean_interval(mean, self.confidence), student_interval(mean, self.confidence, least=0))

    def table(self, positive: Mask, negative: Mask) -> TwoByTwo:
        means = self._rate_means(self._correct(positive))
        rates = {
            name: mean_interval(mean, self.confidence) if isinstance(mean, ReaderMean) else mean
            for name, mean in means.items()
        }
        return _MeanRates(rates)

    def bootstrap_plan(self, area: AucEstimates) -> BootstrapPlan | Reason:
        return Reason.TOO_FEW if area.withheld is Reason.TOO_FEW else self.pooled.bootstrap_plan(self.pooled.area())

    def findings(self, test: PreparedTest, cutoffs: Sequence[Cutoff], in_full: bool) -> DesignFindings:
        """Always in full, since having `readers` is what marks any figure as their mean."""
        fixed = with_fixed_readers(test)
        scores, is_binary = self.rows.sample.score, test.test.kind == "binary"
        agreed = None
        if scores.shape[1] > 1:
            cases = np.bincount((scores >= test.primary.score).sum(axis=0), minlength=len(self.names) + 1)
            agreed = ReaderAgreement(*agreement(cases, self.confidence), None if is_binary else concordance(scores))
        return DesignFindings(
            readers=tuple(
                _one_reader(replace(test, estimator=each), name)
                for each, name in zip(self.each, self.names, strict=True)
            ),
            fixed_readers=FixedReaders(
                fixed.area.chosen if fixed.area else None, **fixed.estimator.table_at(test.primary).measures(*RATES)
            ),
            reader_agreement=agreed,
        )

    def compare_areas(self, pair: Pair) -> ComparisonFields:
        first, second = (self._of_each_reader(test.estimator.placements) for test in (pair.first, pair.second))
        gap, one, other = map(self._area_mean, (first - second, first, second))
        if isinstance(gap, ReaderMean) and min(gap.sizes) < _FEWEST_TO_COMPARE_AREAS:
            gap = Estimate(gap.value, withheld=Reason.TOO_FEW)
        estimate, p = self._difference(gap, one, other, pair.first.reason_against_p or pair.second.reason_against_p)
        outcomes: ComparisonFields = {
            "first_auc": one.value,
            "second_auc": other.value,
            "auc_difference": estimate,
            "p": p,
        }
        if isinstance(gap, ReaderMean) and isinstance(p, float) and estimate.se:
            z = outcomes["z"] = estimate.value / estimate.se
            if not self.fixed:
                plain = student_interval(gap, self.confidence)
                outcomes |= {"df": gap.df, "delong": DeLong(z, p, plain.low, plain.high, plain.method)}
        return outcomes

    def compare_rates(self, pair: Pair, place: int, ratios: Mapping[str, CellStatistic] | None) -> ComparisonFields:
        first, second = (self._correct(test.results_at(test.primary)[0]) for test in (pair.first, pair.second))
        gaps, ones, others = map(self._rate_means, (first - second, first, second))
        outcomes: ComparisonFields = {}
        for name in RATES:
            compared: tuple[Estimate | None, float | Reason] = None, Reason.UNDEFINED
            if name in gaps:
                compared = self._difference(gaps[name], ones[name], others[name], pair.reason_against_p_at_cutoff)
            outcomes[f"{name}_difference"], outcomes[f"{name}_p"] = compared
        return outcomes

    def pair_findings(self, pair: Pair) -> ComparisonFields:
        def each_reader(test: PreparedTest) -> list[PreparedTest]:
            own = test.estimator
            estimators = own.each if isinstance(own, ReaderMeans) else [own] * len(self.names)
            return [replace(test, estimator=estimator) for estimator in estimators]

        fixed = Pair(with_fixed_readers(pair.first), with_fixed_readers(pair.second))
        readers: tuple[ReaderDifference, ...] = ()
        if pair.shown and pair.has_areas:
            pairs = map(Pair, each_reader(pair.first), each_reader(pair.second))
            readers = tuple(map(ReaderDifference, self.names, (compare_pair(own).auc_difference for own in pairs)))
        return {
            "readers": readers,
            "fixed_readers": compare_pair(fixed),
        }

    def dispute(self, comparison: Comparison, measure: str) -> Reason | None:
        difference, p, _ = (getattr(comparison, name) for name in COMPARED[measure])
        return Reason.HILLIS_DISAGREES if is_disputed(difference, p, self.confidence) else None

    def _of_each_reader(self, values: NDArray[Any]) -> Ints:
        """A test with no readers has the same values for them all."""
        return np.broadcast_to(values, (len(self.names), values.shape[-1])).astype(np.int64)

    def _correct(self, positive: Mask) -> Ints:
        return self._of_each_reader(positive[..., self.rows.analysable] == self.rows.sample.is_case)

    def _mean(self, groups: Sequence[Ints], divisors: Sequence[int]) -> ReaderMean | Estimate:
        """A group of one has no variance, and gives a bare estimate."""
        if min(group.shape[1] for group in groups) < 2:
            return Estimate(float(groups[0].mean()) / divisors[0], withheld=Reason.TOO_FEW)
        mean = reader_mean(groups, divisors)
        return mean.fixed if self.fixed else mean

    def _area_mean(self, placed: Ints) -> ReaderMean | Estimate:
        is_case = self.rows.sample.is_case
        cases, controls = placed[:, is_case], placed[:, ~is_case]
        return self._mean([cases, controls], [2 * controls.shape[1], 2 * cases.shape[1]])

    def _rate_means(self, correct: Ints) -> dict[str, ReaderMean | Estimate]:
        """Of each state that anyone has."""
        states = zip(RATES, (self.rows.sample.is_case, ~self.rows.sample.is_case), strict=True)
        return {name: self._mean([correct[:, state]], [1]) for name, state in states if state.any()}

    def _difference(
        self,
        gap: ReaderMean | Estimate,
        first: ReaderMean | Estimate,
        second: ReaderMean | Estimate,
        against: Reason | None,
    ) -> tuple[Estimate, float | Reason]:
        if isinstance(gap, ReaderMean) and isinstance(first, ReaderMean) and isinstance(second, ReaderMean):
            return difference_interval(gap, first, second, self.confidence), against or gap.p
        return Estimate(gap.value, withheld=Reason.TOO_FEW), Reason.TOO_FEW


class Unread(Counted):
    """A program or a laboratory test. Against a test that has readers, their methods apply."""

    omitted = _OMITTED

    def compare_areas(self, pair: Pair) -> ComparisonFields:
        means = _readers_of(pair)
        return means.compare_areas(pair) if means else super().compare_areas(pair)

    def compare_rates(self, pair: Pair, place: int, ratios: Mapping[str, CellStatistic] | None) -> ComparisonFields:
        means = _readers_of(pair)
        return means.compare_rates(pair, place, ratios) if means else super().compare_rates(pair, place, ratios)

    def pair_findings(self, pair: Pair) -> ComparisonFields:
        means = _readers_of(pair)
        return means.pair_findings(pair) if means else {}


def _readers_of(pair: Pair) -> ReaderMeans | None:
    return pair.second.estimator if isinstance(pair.second.estimator, ReaderMeans) else None


def with_fixed_readers(test: PreparedTest) -> PreparedTest:
    own = test.estimator
    return replace(test, estimator=replace(own, fixed=True)) if isinstance(own, ReaderMeans) else test


@dataclass(frozen=True)
class _MeanRates(TwoByTwo):
    """The pooled readings' counts are not of people, so it has the two rates alone."""

    rates: Mapping[str, Estimate]

    @property
    def counts(self) -> None:
        return None

    def measure(self, name: str, prevalence: float | None = None) -> Estimate | None:
        return self.rates.get(name)

    def accuracy(self, context: StudyContext) -> Accuracy:
        return Accuracy(**self.measures("tp", "fp", "fn", "tn", *RATES, "false_positive_rate", "youden"))


def _one_reader(test: PreparedTest, name: str) -> ReaderResult:
    table = test.estimator.table_at(test.primary)
    tp, fn, fp, tn = table.counts or (None,) * 4
    return ReaderResult(
        name=name,
        auc=test.area.chosen if test.area else None,
        **table.measures(*RATES),
        tp=tp,
        fp=fp,
        fn=fn,
        tn=tn,
        roc=test.estimator.line if test.area else None,
    )
