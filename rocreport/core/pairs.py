"""Two tests in the same set of rows, compared in those who have both results and a state."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import permutations

import numpy as np

from rocreport.core.context import StudyContext
from rocreport.core.estimator import ComparisonFields
from rocreport.core.prepared import PreparedTest
from rocreport.results import split_withheld
from rocreport.results.comparisons import Comparison
from rocreport.stats.arrays import Mask
from rocreport.stats.auc.delong import Covariance, auc_covariance
from rocreport.stats.counts.contingency import CellStatistic
from rocreport.stats.counts.paired_ratios import ratio_of_likelihood_ratios, ratio_of_predictive_values
from rocreport.stats.estimate import Reason


@dataclass(frozen=True)
class Pair:
    """Differences are the `first` less the `second`. A pair that is not `shown` is in results.json alone."""

    first: PreparedTest
    second: PreparedTest
    shown: bool = True

    @cached_property
    def shared(self) -> Mask:
        return self.first.rows.analysable & self.second.rows.analysable

    @cached_property
    def tested(self) -> Mask:
        """Marks those with both results, whether or not they have a state."""
        return self.first.rows.usable & self.second.rows.usable

    @cached_property
    def in_shared_rows(self) -> list[PreparedTest]:
        return in_rows([self.first, self.second], self.shared)

    @property
    def has_areas(self) -> bool:
        return "binary" not in (self.first.test.kind, self.second.test.kind)

    @cached_property
    def are_alike(self) -> bool:
        """Whether a model shares a predictor with the other test, and nothing else in either is shown to add to it."""
        one, other = self.first.scorer, self.second.scorer
        return one.resembles(other) or other.resembles(one)

    @property
    def reason_against_p_at_cutoff(self) -> Reason | None:
        return self.first.reason_against_p_at_cutoff or self.second.reason_against_p_at_cutoff

    def joint_results(self, place: int) -> list[Mask]:
        """Positive on the first test only, on the second only, on both, and on neither."""
        first_positive, first_negative = self.first.results_at(self.first.primary_thresholds[place])
        second_positive, second_negative = self.second.results_at(self.second.primary_thresholds[place])
        discordant = [first_positive & second_negative, first_negative & second_positive]
        return [*discordant, first_positive & second_positive, first_negative & second_negative]


def in_rows(tests: Sequence[PreparedTest], shared: Mask) -> list[PreparedTest]:
    """Most tests lose no row, and keep the areas that they have already worked out."""
    return [test if (shared == test.rows.analysable).all() else test.within(shared) for test in tests]


def compare_pair(pair: Pair, with_ratios: bool = False) -> Comparison:
    """With no verdict and no adjusted P value."""
    estimator, rows, outcomes = pair.first.estimator, pair.first.rows, ComparisonFields()
    if pair.has_areas:
        if not pair.in_shared_rows[0].estimator.has_curve:
            outcomes = {"p": Reason.UNDEFINED}
        elif reason := pair.first.reason_against_curve_area or pair.second.reason_against_curve_area:
            outcomes = dict.fromkeys(("auc_difference", "p"), reason)
        else:
            outcomes = estimator.compare_areas(pair)

    def at_cutoffs(place: int) -> ComparisonFields:
        withheld, ratios = _ratios(pair.first.context) if with_ratios else ({}, None)
        return withheld | estimator.compare_rates(pair, place, ratios)

    n = int(rows.count[pair.shared].sum())
    comparison = partial(Comparison, first=pair.first.test.name, second=pair.second.test.name, n=n)
    if pair.first.test.zones or pair.second.test.zones:
        outcomes["ruling_in"] = comparison(**split_withheld(**at_cutoffs(-1)))
    return comparison(**split_withheld(**outcomes, **at_cutoffs(0)))


def _ratios(context: StudyContext) -> tuple[ComparisonFields, dict[str, CellStatistic]]:
    """Of the first test's measures over the second's: those that are withheld, and those to estimate."""
    if context.study.has_comparator:
        return {}, {}
    ratios = {
        "lr_positive_ratio": ratio_of_likelihood_ratios(True),
        "lr_negative_ratio": ratio_of_likelihood_ratios(False),
    }
    if reason := context.reason_against_prevalence:
        return dict.fromkeys(("ppv_ratio", "npv_ratio"), reason), ratios
    ratios["ppv_ratio"] = ratio_of_predictive_values(True, context.stated_prevalence)
    ratios["npv_ratio"] = ratio_of_predictive_values(False, context.stated_prevalence)
    return {}, ratios


def reason_against_area_test(tests: Sequence[PreparedTest]) -> Reason | None:
    """Why these tests' AUCs cannot be tested against each other."""
    are_nested = any(one.scorer.contains(other.scorer) for one, other in permutations(tests, 2))
    reasons = [test.reason_against_curve_area for test in tests] + [test.reason_against_p for test in tests]
    return next(filter(None, reasons), Reason.NESTED if are_nested else None)


def covariance_of_differences(tests: Sequence[PreparedTest], are_alike: bool) -> Covariance | None:
    """Of the first AUC's differences from the others in the same rows, with the greatest of the variance factors.

    Between tests that `are_alike`, the paired variance tends to zero faster than the error of the difference does,
    since it leaves out the fitting (Bates 2024). The AUCs are then taken as independent, where that is more cautious.
    """
    leader, *others = (test.estimator for test in tests)
    gaps = np.array([leader.placements - other.placements for other in others])
    if (paired := auc_covariance(gaps, leader.rows.sample)) is None:
        return None
    paired = paired.times(1 + max(test.estimator.fitting for test in tests))
    if not are_alike:
        return paired
    covariances = (test.area.covariance if test.area else None for test in tests)
    first, *rest = (each.cautious_variance if each else 0.0 for each in covariances)
    excess = first + np.diag(rest) - paired.matrix
    return paired.plus(excess) if excess.trace() > 0 else paired
