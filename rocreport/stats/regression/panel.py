"""A panel of markers: its logistic equation as it will be printed, and its cross-validation."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count as counting

import numpy as np

from rocreport.stats.arrays import Floats
from rocreport.stats.auc.limits import logit
from rocreport.stats.auc.within_clusters import ClusterArea, cluster_areas
from rocreport.stats.regression.internal_validation import CrossValidation, Patterns, cross_validate
from rocreport.stats.regression.logistic import Fit, expit, standardised
from rocreport.stats.roc.area import auc, twice_u
from rocreport.stats.roc.curve import RocCurve, Sample, roc_curve

_FEWEST_DIGITS = 4
# The most that rounding the coefficients may move anyone's log odds.
_ROUNDING = 0.002
# The least shrinkage factor of a model that is not overfitted (Riley and others 2019).
_LEAST_SHRINKAGE = 0.9
# A result is common where this share of the participants have it, and at least so many.
_COMMON_SHARE, _FEWEST_IF_COMMON = 0.05, 5
_FEWEST_PER_TERM = 2


@dataclass(frozen=True)
class Equation:
    """The log odds are the intercept plus each slope times its predictor."""

    intercept: float
    slopes: tuple[float, ...]

    def log_odds(self, predictors: Floats) -> Floats:
        total = np.full(predictors.shape[1], self.intercept)
        for slope, values in zip(self.slopes, predictors, strict=True):
            total += slope * values
        return total

    def rounded(self, predictors: Floats) -> "Equation":
        """With as few significant digits as leave the log odds of these rows nearly as they were."""
        exact = self.log_odds(predictors)

        def at(digits: int) -> Equation:
            intercept, *slopes = (float(f"{value:.{digits}g}") for value in (self.intercept, *self.slopes))
            return Equation(intercept, tuple(slopes))

        shorter = map(at, counting(_FEWEST_DIGITS))
        return next(each for each in shorter if np.abs(each.log_odds(predictors) - exact).max() <= _ROUNDING)


@dataclass(frozen=True, eq=False)
class FittedPanel:
    """`fit` is of the standardised predictors, and `to_units` turns its coefficients into those of `exact`.

    Every score comes from `printed`, so that a reader who applies it gets the report's counts.
    With `is_matched`, the cross-validated results were put on its scale: see `_needs_matching`.
    """

    patterns: Patterns
    fit: Fit
    to_units: Floats
    exact: Equation
    printed: Equation
    cross_validation: CrossValidation
    is_matched: bool

    @classmethod
    def of(cls, patterns: Patterns, seed: int, prevalence: float | None = None) -> "FittedPanel":
        """Needs linearly independent predictors, and two participants or clusters of each state.

        With a `prevalence`, cases and controls were sampled apart, and the intercept is moved to suit that population
        (Prentice and Pyke 1979).
        """
        terms, mean, sd = standardised(patterns.predictors, patterns.count)
        fit = Fit.always(terms, patterns.is_case, patterns.count)
        to_units = np.diag(np.append(1, 1 / sd))
        to_units[0, 1:] = -mean / sd
        intercept, *slopes = (to_units * fit.coefficients).sum(axis=1).tolist()
        sampled = patterns.count[patterns.is_case].sum() / patterns.count.sum()
        shift = logit(prevalence) - logit(sampled) if prevalence else 0.0
        exact = Equation(intercept + shift, tuple(slopes))
        printed = exact.rounded(patterns.predictors)
        log_odds = printed.log_odds(patterns.predictors)
        if is_matched := _needs_matching(patterns, log_odds):
            validation = cross_validate(fit, patterns, seed, log_odds)
        else:
            validation = cross_validate(fit, patterns, seed, None)
            validation = replace(validation, log_odds=validation.log_odds + shift)
        return cls(patterns, fit, to_units, exact, printed, validation, is_matched)

    @property
    def terms(self) -> int:
        return len(self.exact.slopes)

    @property
    def is_by_cluster(self) -> bool:
        """Whether each cluster was left out in turn."""
        return self.cross_validation.auc is None

    @cached_property
    def cross_validated_risk(self) -> Floats:
        """Of each pattern."""
        return expit(self.cross_validation.log_odds)

    @property
    def apparent_auc(self) -> float:
        return auc(self._curve(self.fit.log_odds))

    @cached_property
    def covariance(self) -> Floats:
        """Of the fit's coefficients. With clusters, the sandwich estimate."""
        cluster = self.patterns.cluster
        return self.fit.covariance if cluster is None else self.fit.clustered_covariance(cluster)

    @cached_property
    def chi_squared(self) -> float:
        """The likelihood ratio statistic for all the terms together, as if the rows were independent."""
        return float(self.fit.likelihood_ratios([range(1, self.terms + 1)])[0])

    @cached_property
    def is_overfitted(self) -> bool:
        """By the shrinkage factor (χ² − terms)/χ² (van Houwelingen and le Cessie 1990).

        Clusters divide χ² by the coefficients' mean design effect (Rao and Scott's first-order correction).
        """
        effect = float((self.covariance[1:, 1:] * np.linalg.inv(self.fit.covariance[1:, 1:])).sum()) / self.terms
        chi_squared = self.chi_squared / max(effect, 1)
        return chi_squared - self.terms < _LEAST_SHRINKAGE * chi_squared

    @property
    def fitting_share(self) -> float:
        """What fitting adds to the variance of a cross-validated estimate, as a share of that for a fixed score.

        Every row helps to score every other, so an overfitted model's errors are not independent. For K folds, Nadeau
        and Bengio (2003) multiply the variance by 1 + K/(K − 1).
        """
        folds = self.cross_validation.folds
        return folds / (folds - 1) if self.is_overfitted else 0.0

    @property
    def curve_auc(self) -> float:
        return auc(self._curve(self.cross_validated_risk))

    def auc_of(self, curve: RocCurve) -> float:
        """For the curve of all the fitted rows, the mean AUC within the folds; for any other, its own area."""
        in_folds = self.cross_validation.auc
        return in_folds if in_folds is not None and _summary(curve) == self._pooled else auc(curve)

    @property
    def cluster_areas(self) -> list[ClusterArea]:
        patterns = self.patterns
        return cluster_areas(Sample(self.cross_validated_risk, patterns.is_case, patterns.count, patterns.cluster))

    @cached_property
    def _pooled(self) -> tuple[int, int, int]:
        return _summary(self._curve(self.cross_validated_risk))

    def _curve(self, scores: Floats) -> RocCurve:
        return roc_curve(Sample(scores, self.patterns.is_case, self.patterns.count))


def _needs_matching(patterns: Patterns, printed: Floats) -> bool:
    """Whether a cut-off would mean one thing for the folds' own results, and another for the `printed` equation's.

    Where many share a result, the folds part them, with the cases under the controls. With very few participants
    for each term, the size of the coefficients swings from one fit to the next.
    """
    people = np.bincount(np.unique(printed, return_inverse=True)[1], patterns.count)
    is_coarse = people.max() >= max(_COMMON_SHARE * people.sum(), _FEWEST_IF_COMMON)
    rarer = min(patterns.count[state].sum() for state in (patterns.is_case, ~patterns.is_case))
    return bool(is_coarse or rarer < _FEWEST_PER_TERM * len(patterns.predictors))


def _summary(curve: RocCurve) -> tuple[int, int, int]:
    return curve.n_cases, curve.n_controls, twice_u(curve)
