"""Each test's rules judged in the held-out rows, and whether its AUC differs between the validation sets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from rocreport.analyses.comparisons.pairs import compare
from rocreport.core.estimator import AucEstimates, Output
from rocreport.core.prepared import PreparedTest
from rocreport.results import split_withheld
from rocreport.results.comparisons import Comparison, Omnibus, SetComparison
from rocreport.results.evaluation import Evaluation, Goal
from rocreport.stats.auc import differences
from rocreport.stats.auc.delong import Covariance
from rocreport.stats.distributions import critical_value
from rocreport.stats.estimate import Estimate, Reason
from rocreport.study.model import AnalysisSettings

Evaluator = Callable[[PreparedTest], Evaluation]


def in_every_set(
    prepared: Sequence[PreparedTest], tests: tuple[Evaluation, ...], evaluator: Evaluator
) -> tuple[tuple[Evaluation, ...], tuple[Comparison, ...], Omnibus | None]:
    """Adds the comparisons, and the held-out rows, to the `tests` as evaluated in the development rows."""
    comparisons, omnibus = compare(prepared)
    if not (held_out := prepared[0].context.held_out):
        return tests, comparisons, omnibus
    by_set = [[test.applied_to(row_set, test.scorer.in_new_rows()) for test in prepared] for row_set in held_out]
    pairs, omnibuses = zip(*map(compare, by_set), strict=True)
    tests = tuple(_with_held_out(found, sets, evaluator) for found, *sets in zip(tests, *by_set, strict=True))
    by_pair = zip(comparisons, *pairs, strict=True)
    compared = tuple(replace(own, validation=pooled, validation_sets=tuple(apart)) for own, pooled, *apart in by_pair)
    return tests, compared, omnibus and replace(omnibus, validation=omnibuses[0], validation_sets=omnibuses[1:])


def _with_held_out(found: Evaluation, held_out: Sequence[PreparedTest], evaluator: Evaluator) -> Evaluation:
    """`held_out` follows `StudyContext.held_out`. A goal is for every held-out set to meet."""
    pooled, *apart = map(evaluator, held_out)
    if apart:
        # A pooled level less the same level of the sets could be a group that is too small to print.
        pooled = replace(pooled, subgroups=())
    goals = zip(*(each.goals for each in apart or [pooled]), strict=True)
    cutoffs = zip(found.cutoffs, pooled.cutoffs, strict=True)
    return replace(
        found,
        cutoffs=tuple(replace(cutoff, validation=again) for cutoff, again in cutoffs),
        goals=tuple(min(by_set, key=_standing) for by_set in goals),
        validation=pooled,
        validation_sets=tuple(apart),
        set_comparisons=tuple(_compare_sets(held_out[1:])),
    )


def _standing(goal: Goal) -> tuple[int, float]:
    """A goal that was missed comes first, then one that could not be judged; and of those alike, the lowest limit."""
    return [False, None, True].index(goal.met), (goal.estimate and goal.estimate.low) or 0


def _compare_sets(sets: Sequence[PreparedTest]) -> Iterator[SetComparison]:
    """The difference in AUC for each pair of validation sets."""
    for first, second in combinations(sets, 2):
        if first.test.kind == "binary":
            return
        against = first.reason_against(Output.P_BETWEEN_GROUPS) or first.reason_against_p or second.reason_against_p
        difference: Estimate | Reason = against or Reason.UNDEFINED
        p: float | Reason = against or Reason.UNDEFINED
        disputed = False
        if first.area and second.area and not against:
            difference, p = unpaired_difference(first.area, second.area, first.study.analysis)
            disputed = not isinstance(p, Reason) and differences.is_disputed(difference, p, first.estimator.confidence)
        outcomes = split_withheld(auc_difference=difference, p=p)
        yield SetComparison(first.row_set.name, second.row_set.name, is_disputed=disputed, **outcomes)


def unpaired_difference(
    first: AucEstimates, second: AucEstimates, settings: AnalysisSettings
) -> tuple[Estimate, float | Reason]:
    """A difference of two AUCs in independent rows, and its P value."""
    value, one, other = first.value - second.value, first.covariance, second.covariance
    if not (one and other and (variance := one.cautious_variance + other.cautious_variance)):
        reason = Reason.NO_VARIANCE if one and other else first.withheld or second.withheld
        return Estimate(value, withheld=reason), reason or Reason.TOO_FEW
    confidence, is_plain = float(settings.confidence), settings.auc_interval == "delong"
    is_small = not is_plain and min(*first.sizes, *second.sizes) < differences.LARGE_GROUP

    def df_of(part: Covariance, sizes: tuple[int, int]) -> float:
        """In large samples, the size of the set less 1, as in pROC."""
        return part.df or (differences.variance_df(part, *sizes) if is_small else sum(sizes) - 1)

    parts = (one, first.sizes), (other, second.sizes)
    spread = sum(part.cautious_variance**2 / df_of(part, sizes) for part, sizes in parts if part.cautious_variance)
    found, p = differences.student_difference(value, variance, variance**2 / spread, confidence)
    critical = critical_value(confidence, min(one.df, other.df) if one.df and other.df else None)
    if not is_plain:
        found = differences.widened_if_very_sparse(found, (first.sized, second.sized), 0.0, critical)
    return found, p
