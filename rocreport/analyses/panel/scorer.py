"""A fitted panel as a scorer, and how it stands to a test that shares its predictors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rocreport.core.estimator import AucEstimates, Estimator, Output
from rocreport.core.scorer import Scorer
from rocreport.data.cohort import Readings
from rocreport.results.comparisons import LikelihoodRatio
from rocreport.stats.arrays import Floats
from rocreport.stats.auc.differences import hotelling_p, wald_chi_squared
from rocreport.stats.auc.within_clusters import mean_area
from rocreport.stats.distributions import chi_squared_p
from rocreport.stats.estimate import Estimate, Reason
from rocreport.stats.regression.logistic import expit
from rocreport.stats.regression.panel import FittedPanel
from rocreport.study.columns import with_sources
from rocreport.study.index_tests import IndexTest
from rocreport.study.model import StudySettings
from rocreport.study.spelling import name_key

# A statistic and its P value, or why there is none.
Tested = tuple[float, float] | Reason
_SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Term:
    """What one coefficient multiplies: the predictor `name`, or an indicator of its `level` against its `reference`."""

    name: str
    level: str | None = None
    reference: str | None = None


def term_values(terms: Sequence[Term], readings: Readings) -> Floats:
    """What each coefficient of a fitted model multiplies, in every row."""
    predictors = {each.name: each for each in readings.predictors}

    def of_term(term: Term) -> Floats:
        values, labels = predictors[term.name].values, predictors[term.name].labels
        return values if term.level is None else np.where(np.isnan(values), np.nan, values == labels.index(term.level))

    return np.array(list(map(of_term, terms)))


@dataclass(frozen=True, eq=False)
class Panel(Scorer):
    """`readings` are cross-validated in the rows of the `fit`, and `by_equation` are those of its printed equation."""

    by_equation: Readings
    fit: FittedPanel
    terms: tuple[Term, ...]
    study: StudySettings

    @property
    def fitting(self) -> float:
        return self.fit.fitting_share

    @property
    def apparent(self) -> Scorer:
        return Scorer(self.test, self.by_equation)

    def results_of(self, others: Readings) -> Floats:
        return expit(self.fit.printed.log_odds(term_values(self.terms, others)))

    def mapped(self, function: Callable[[Readings], Readings]) -> Self:
        return replace(super().mapped(function), by_equation=function(self.by_equation))

    def reason_against_curve_area(self, estimator: Estimator) -> Reason | None:
        """Where whole clusters were left out in turn, the AUC is the mean of those within them."""
        return Reason.WITHIN_CLUSTERS if self.fit.is_by_cluster and estimator.rows.cluster is not None else None

    def area(self, estimator: Estimator) -> AucEstimates | None:
        pooled = estimator.area(self.fit.auc_of(estimator.curve))
        if not (reason := self.reason_against_curve_area(estimator)) or estimator.reason_against(Output.P_VALUES):
            return pooled
        if not (mean := mean_area(estimator.rows.sample, 1 + self.fitting)):
            return None
        # The design effect stays that of the pooled curve, whose band and cut-offs need it.
        plain = Estimate(mean.value, withheld=reason)
        return replace(pooled, chosen=mean.estimate(estimator.confidence), plain=plain, covariance=mean.covariance)

    def contains(self, other: Scorer) -> bool:
        return bool(self._added_to(other.test))

    def resembles(self, other: Scorer) -> bool:
        if not with_sources(self.study, self.test.inputs) & with_sources(self.study, other.test.inputs):
            return False
        return not (self._stands_apart(other) or (isinstance(other, Panel) and other._stands_apart(self)))

    def likelihood_ratio(self, smaller: Scorer) -> LikelihoodRatio | Reason | None:
        """Whether the further predictors add anything, if it contains the other. Whoever has them has both results."""
        if not (added := self._added_to(smaller.test)):
            return None
        group = tuple(place for place, term in enumerate(self.terms, 1) if name_key(term.name) in added)
        if isinstance(tested := tests_of_terms(self.fit, [group])[group], Reason):
            return tested
        statistic, p = tested
        return LikelihoodRatio(self.test.name, statistic, len(group), p, int(self.fit.patterns.count.sum()))

    def _added_to(self, smaller: IndexTest) -> set[str]:
        """The further predictors, if it has all of `smaller`'s. A marker ranks people as a model of it alone does."""
        own, others = (set(map(name_key, test.inputs)) for test in (self.test, smaller))
        return own - others if others < own and smaller.kind != "binary" and not smaller.where else set()

    def _stands_apart(self, other: Scorer) -> bool:
        """Whether the predictors that the other lacks add to those that they share."""
        theirs = with_sources(self.study, other.test.inputs)
        sources = (with_sources(self.study, [term.name]) for term in self.terms)
        group = tuple(place for place, own in enumerate(sources, 1) if not own & theirs)
        tested = tests_of_terms(self.fit, [group])[group] if group else Reason.UNDEFINED
        return not isinstance(tested, Reason) and tested[1] < _SIGNIFICANT


def cluster_df(panel: FittedPanel) -> int:
    """The coefficients are only as well known as the state that fewer clusters hold."""
    assert panel.patterns.cluster is not None
    return min(int(panel.patterns.cluster.max()), panel.patterns.units_of_rarer_state)


def tests_of_terms(panel: FittedPanel, groups: Sequence[tuple[int, ...]]) -> dict[tuple[int, ...], Tested]:
    """Whether each group of terms could be left out: by the likelihood ratio or, with clusters, by Wald's test."""
    if panel.patterns.cluster is None:
        statistics = zip(groups, panel.fit.likelihood_ratios(groups).tolist(), strict=True)
        return {group: (statistic, chi_squared_p(statistic, len(group))) for group, statistic in statistics}

    def wald(group: tuple[int, ...]) -> Tested:
        if panel.fit.likelihood.penalised:
            return Reason.SEPARATED_CLUSTERS
        # As for an AUC, clusters that happen to agree must not give more precision than independent rows would.
        matrices = (matrix[np.ix_(group, group)] for matrix in (panel.covariance, panel.fit.covariance))
        statistic, df = min(wald_chi_squared(panel.fit.coefficients[list(group)], matrix) for matrix in matrices)
        if df < len(group) or cluster_df(panel) <= df:
            return Reason.ONE_CLUSTER
        return statistic, hotelling_p(statistic, df, cluster_df(panel))

    return {group: wald(group) for group in groups}
