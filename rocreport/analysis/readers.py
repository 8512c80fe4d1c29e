"""A study in which every reader reads every case: each reader's accuracy, their mean, and the tests' differences."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from rocreport.analysis.accuracy import RATES
from rocreport.analysis.comparisons import compare_pair, in_pairs
from rocreport.analysis.curves import roc_line
from rocreport.analysis.cutoffs import cutoffs_of, less_optimism
from rocreport.analysis.design import Design, design_of
from rocreport.analysis.evaluation import evaluate_briefly, goals_of
from rocreport.analysis.prepared import PreparedTest
from rocreport.analysis.resampled import Resampled, resample
from rocreport.analysis.scale import Threshold
from rocreport.data.cohort import Cohort
from rocreport.designs.readers.formulas import (
    ReaderMean,
    agreement,
    concordance,
    difference_interval,
    mean_interval,
    reader_mean,
    student_interval,
)
from rocreport.results import split_withheld
from rocreport.results.comparisons import Comparison, DeLong
from rocreport.results.cutoffs import Corrected, Cutoff
from rocreport.results.evaluation import Evaluation
from rocreport.results.plot_data import Line
from rocreport.results.readers import COMPARED, FixedReaders, ReaderAgreement, ReaderDifference, ReaderResult
from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.stats.auc.delong import placements
from rocreport.stats.auc.differences import is_disputed
from rocreport.stats.estimate import Estimate, Reason
from rocreport.study.index_tests import IndexTest

_GRID = np.linspace(0, 1, 401)


@dataclass(frozen=True)
class ReadTest:
    """`pooled` has all the readings, clustered by case, and settles the cut-offs. Its rates are the readers' means.

    `each` has one reader's cases, in the same order for every reader.
    """

    pooled: PreparedTest
    each: tuple[PreparedTest, ...]

    @classmethod
    def of(cls, test: IndexTest, cohort: Cohort, pooled_design: Design, design: Design) -> "ReadTest":
        assert cohort.readers
        pooled = PreparedTest.of(test, replace(cohort, cluster=cohort.readers.case), pooled_design)
        readings, each = cohort.readings[test.name], []
        for rows in cohort.readers.rows:
            own = replace(readings, value=readings.value[rows], status=readings.status[rows], censored=None)
            cases = replace(cohort.readers.cases, readings={test.name: own})
            each.append(replace(pooled, design=design).applied_to(design.development, cases))
        return cls(pooled, tuple(each))

    @cached_property
    def scores(self) -> Floats:
        return np.array([reader.rows.sample.score for reader in self.each if reader.rows])

    @property
    def is_case(self) -> Mask:
        assert self.each[0].rows
        return self.each[0].rows.sample.is_case

    @property
    def has_readers(self) -> bool:
        """False for a program or a laboratory test, whose one result stands beside every reader's."""
        return bool((self.scores != self.scores[0]).any())

    @property
    def confidence(self) -> float:
        return self.each[0].design.intervals.confidence

    @cached_property
    def placed(self) -> Ints:
        return np.array([placements(reader.rows.sample, reader.curve) for reader in self.each if reader.rows])

    def correct(self, threshold: Threshold) -> Ints:
        return np.asarray((self.scores >= threshold.score) == self.is_case, np.int64)

    def mean_area(self, placed: Ints) -> ReaderMean:
        cases, controls = placed[:, self.is_case], placed[:, ~self.is_case]
        return reader_mean([cases, controls], [2 * controls.shape[1], 2 * cases.shape[1]])

    def mean_rates(self, correct: Ints) -> dict[str, ReaderMean]:
        states = zip(RATES, (self.is_case, ~self.is_case), strict=True)
        return {measure: reader_mean([correct[:, state]], [1]) for measure, state in states}


def prepare_readers(cohort: Cohort, design: Design) -> list[ReadTest]:
    """`design` is that of the cases."""
    pooled = design_of(design.study, cohort)
    pooled = replace(pooled, intervals=replace(pooled.intervals, clustered=True))
    return [ReadTest.of(test, cohort, pooled, design) for test in design.study.tests]


def evaluate_readers(test: ReadTest, names: Sequence[str], on_progress: Callable[[int], None]) -> Evaluation:
    first, pooled = test.each[0], test.pooled
    prepared = pooled if test.has_readers else first
    is_choosing = not all(request.typed for request in pooled.requests)
    resampled = resample(prepared, on_progress) if is_choosing else Resampled()
    found = evaluate_briefly(first, first.test.name, None if test.has_readers else resampled)
    found = replace(found, flow=None, indeterminate_rate=None, curve=prepared.curve)
    if test.has_readers:
        found = _with_readers(found, test, names, cutoffs_of(pooled, resampled))
    if found.kind != "binary":
        found = replace(found, roc=_mean_curve(test) if test.has_readers else roc_line(first.curve))
    return replace(found, resampling=resampled.record, goals=tuple(goals_of(first, found)))


def _with_readers(found: Evaluation, test: ReadTest, names: Sequence[str], pooled: Sequence[Cutoff]) -> Evaluation:
    confidence, thresholds = test.confidence, [tied[0] for tied in test.pooled.thresholds]
    rates = test.mean_rates(test.correct(thresholds[0]))
    fixed = {measure: mean_interval(mean.fixed, confidence) for measure, mean in rates.items()}
    fixed_auc = None
    if found.kind != "binary":
        mean = test.mean_area(test.placed)
        plain = student_interval(mean, confidence, least=0)
        found = replace(found, auc=mean_interval(mean, confidence), auc_delong=plain)
        fixed_auc = mean_interval(mean.fixed, confidence)
    return replace(
        found,
        cutoffs=tuple(map(partial(_mean_cutoff, test), pooled, thresholds)),
        readers=tuple(map(_one_reader, test.each, names)),
        fixed_readers=FixedReaders(fixed_auc, **fixed),
        reader_agreement=_agreement(test),
    )


def _mean_cutoff(test: ReadTest, pooled: Cutoff, threshold: Threshold) -> Cutoff:
    """Only the rule and the optimism come from the pooled readings, whose counts are not of people."""
    means = test.mean_rates(test.correct(threshold))
    rates = {name: mean_interval(mean, test.confidence) for name, mean in means.items()}
    corrected = None
    if pooled.corrected:
        optimism = {name: rates[name].value - getattr(pooled.corrected, name).value for name in RATES}
        withheld = pooled.corrected.sensitivity.withheld
        fair = (less_optimism(rates[name], optimism[name], withheld) for name in RATES)
        corrected = Corrected(next(fair), next(fair), None)
    measures: dict[str, Any] = {**dict.fromkeys(("tp", "fp", "fn", "tn", "false_positive_rate", "youden")), **rates}
    return Cutoff(
        **vars(threshold.rule),
        **measures,
        criterion=pooled.criterion,
        prespecified=pooled.prespecified,
        minimum=pooled.minimum,
        corrected=corrected,
        withheld={name: reason for name, reason in pooled.withheld.items() if name == "corrected"},
    )


def _one_reader(reader: PreparedTest, name: str) -> ReaderResult:
    intervals = reader.design.intervals
    tp, fn, fp, tn = reader.cross_table(reader.primary).two_by_two
    return ReaderResult(
        name=name,
        auc=reader.area.chosen if reader.area else None,
        sensitivity=intervals.proportion(tp, fn),
        specificity=intervals.proportion(tn, fp),
        tp=int(tp.sum()),
        fp=int(fp.sum()),
        fn=int(fn.sum()),
        tn=int(tn.sum()),
        roc=roc_line(reader.curve) if reader.area else None,
    )


def _mean_curve(test: ReadTest) -> Line:
    """The mean sensitivity at each false positive rate, so that the area under it is the mean AUC."""
    heights = [np.interp(_GRID, each.curve.false_positive_rate, each.curve.sensitivity) for each in test.each]
    return Line(np.append(0.0, _GRID), np.append(0.0, np.mean(heights, axis=0)))


def _agreement(test: ReadTest) -> ReaderAgreement:
    cases = np.bincount((test.scores >= test.pooled.primary.score).sum(axis=0), minlength=len(test.each) + 1)
    pairs, kappa = agreement(cases, test.confidence)
    return ReaderAgreement(pairs, kappa, None if test.pooled.test.kind == "binary" else concordance(test.scores))


def compare_readers(tests: Sequence[ReadTest], names: Sequence[str]) -> tuple[Comparison, ...]:
    def pair(one: int, other: int, shown: bool) -> Comparison:
        first, second = tests[one], tests[other]
        if not (first.has_readers or second.has_readers):
            return compare_pair(first.each[0], second.each[0])
        readers: tuple[ReaderDifference, ...] = ()
        if shown and "binary" not in (first.pooled.test.kind, second.pooled.test.kind):
            each = (compare_pair(*own).auc_difference for own in zip(first.each, second.each, strict=True))
            readers = tuple(map(ReaderDifference, names, each))
        found = compared_means(first, second, fixed=False)
        return replace(found, readers=readers, fixed_readers=compared_means(first, second, fixed=True))

    pairs = in_pairs([test.each[0] for test in tests], pair)
    return tuple(_without_disputed_verdicts(each, tests[0].confidence) for each in pairs)


def _without_disputed_verdicts(pair: Comparison, confidence: float) -> Comparison:
    disputed = [
        verdict
        for difference, p, verdict in COMPARED.values()
        if getattr(pair, verdict) is not None and is_disputed(getattr(pair, difference), getattr(pair, p), confidence)
    ]
    verdicts: dict[str, Any] = dict.fromkeys(disputed)
    return replace(pair, **verdicts, withheld={**pair.withheld, **dict.fromkeys(disputed, Reason.HILLIS_DISAGREES)})


def compared_means(first: ReadTest, second: ReadTest, *, fixed: bool) -> Comparison:
    one, other = first.each[0], second.each[0]
    confidence, outcomes = first.confidence, dict[str, Any]()

    def difference(means: Sequence[ReaderMean], against: Reason | None) -> tuple[Estimate, float | Reason]:
        gap, of_first, of_second = (mean.fixed if fixed else mean for mean in means)
        return difference_interval(gap, of_first, of_second, confidence), against or gap.p

    if "binary" not in (one.test.kind, other.test.kind):
        areas = [first.mean_area(placed) for placed in (first.placed - second.placed, first.placed, second.placed)]
        estimate, p = difference(areas, one.reason_against_p or other.reason_against_p)
        outcomes |= {"first_auc": areas[1].value, "second_auc": areas[2].value, "auc_difference": estimate, "p": p}
        if isinstance(p, float) and estimate.se:
            z = outcomes["z"] = estimate.value / estimate.se
            if not fixed:
                plain = student_interval(areas[0], confidence)
                outcomes |= {"df": areas[0].df, "delong": DeLong(z, p, plain.low, plain.high, plain.method)}
    against = one.reason_against_p_at_cutoff or other.reason_against_p_at_cutoff
    right = first.correct(one.primary), second.correct(other.primary)
    rates = [first.mean_rates(correct) for correct in (right[0] - right[1], *right)]
    for measure in RATES:
        means = [each[measure] for each in rates]
        outcomes[f"{measure}_difference"], outcomes[f"{measure}_p"] = difference(means, against)
    return Comparison(first=one.test.name, second=other.test.name, n=len(first.is_case), **split_withheld(**outcomes))
