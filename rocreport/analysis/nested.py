"""Comparisons of a model with a test that shares its predictors."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from rocreport.analysis.intervals import AucEstimates
from rocreport.analysis.models import tests_of_terms
from rocreport.analysis.prepared import PreparedTest
from rocreport.data.cohort import Cohort
from rocreport.results.comparisons import LikelihoodRatio
from rocreport.stats.auc.delong import Covariance
from rocreport.stats.estimate import Reason
from rocreport.study.columns import with_sources
from rocreport.study.index_tests import IndexTest
from rocreport.study.spelling import name_key

_SIGNIFICANT = 0.05


def are_nested(first: PreparedTest, second: PreparedTest) -> bool:
    """In the rows that the larger was fitted to, where DeLong's test is not valid (Demler 2012)."""
    return any(larger.panel and _added(larger.test, smaller.test) for larger, smaller in _either_way(first, second))


def likelihood_ratio(first: PreparedTest, second: PreparedTest, cohort: Cohort) -> LikelihoodRatio | Reason | None:
    """Whether the larger's other predictors add anything. Whoever has them all has both results."""
    for larger, smaller in _either_way(first, second):
        # An inherited fit is that of other rows.
        if larger.panel and not larger.inherited and (added := _added(larger.test, smaller.test)):
            terms = cohort.readings[larger.test.name].terms
            group = tuple(place for place, term in enumerate(terms, 1) if name_key(term.name) in added)
            tested = tests_of_terms(larger.panel, [group])[group]
            if isinstance(tested, Reason):
                return tested
            statistic, p = tested
            return LikelihoodRatio(larger.test.name, statistic, len(group), p, int(larger.panel.patterns.count.sum()))
    return None


def are_alike(first: PreparedTest, second: PreparedTest) -> bool:
    """Whether a model shares a predictor with the other test, and nothing else in either is shown to add to it."""
    return bool(first.panel or second.panel) and not any(_stands_apart(*pair) for pair in _either_way(first, second))


def _stands_apart(one: PreparedTest, other: PreparedTest) -> bool:
    """Whether `one` shares no column with the other, or is a model whose further predictors add to those shared."""
    study = one.design.study
    theirs = with_sources(study, other.test.inputs)
    if not with_sources(study, one.test.inputs) & theirs:
        return True
    group = tuple(place for place, term in enumerate(one.terms, 1) if not with_sources(study, [term.name]) & theirs)
    if not (one.panel and group):
        return False
    tested = tests_of_terms(one.panel, [group])[group]
    return not isinstance(tested, Reason) and tested[1] < _SIGNIFICANT


def allowing_for_fits(paired: Covariance, tests: Sequence[PreparedTest], areas: Sequence[AucEstimates]) -> Covariance:
    """The covariance of the first AUC's differences from the others, with the greatest of the tests' variance factors.

    Between tests that are alike, the paired variance tends to zero faster than the error of the difference does,
    since it leaves out the fitting (Bates 2024). The AUCs are then taken as independent, where that is more cautious.
    """
    paired = paired.times(1 + max(test.design.intervals.fitting for test in tests))
    if not any(are_alike(*pair) for pair in combinations(tests, 2)):
        return paired
    first, *others = (area.covariance.cautious_variance if area.covariance else 0.0 for area in areas)
    excess = first + np.diag(others) - paired.matrix
    return paired.plus(excess) if excess.trace() > 0 else paired


def _either_way(first: PreparedTest, second: PreparedTest) -> list[tuple[PreparedTest, PreparedTest]]:
    return [(first, second), (second, first)]


def _added(larger: IndexTest, smaller: IndexTest) -> set[str]:
    """The further predictors, if `larger` has all of `smaller`'s. A marker ranks people as a model of it alone does."""
    own, others = (set(map(name_key, test.inputs)) for test in (larger, smaller))
    return own - others if others < own and smaller.kind != "binary" and not smaller.where else set()
