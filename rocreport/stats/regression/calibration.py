"""Whether predicted risks are as high as what was observed (Cox 1958; Van Calster and others 2016)."""

from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt, ulp

import numpy as np

from rocreport.stats.arrays import Floats, Ints, quantiles
from rocreport.stats.auc.limits import logit
from rocreport.stats.regression.internal_validation import Patterns
from rocreport.stats.regression.logistic import Fit, Likelihood, expit, first_dependent
from rocreport.stats.roc.curve import Sample

# Harrell's places for three knots and for four, and how many of the rarer state it takes to afford four.
_KNOTS = {0: (), 3: (0.1, 0.5, 0.9), 4: (0.05, 0.35, 0.65, 0.95)}
_FOR_FOUR_KNOTS = 30
# A risk rounded to two decimals that reads 0 is under this.
_NEAREST_TO_CERTAIN = 0.005

# A value and its standard error.
WithError = tuple[float, float]


@dataclass(frozen=True)
class Risks:
    """Predicted risks with what happened. Needs both states and, if the rows are clustered, two clusters.

    `prevalence` is that of the population from which cases and controls were sampled apart; None for a cohort.
    """

    patterns: Patterns
    prevalence: float | None = None

    @classmethod
    def of(cls, sample: Sample, prevalence: float | None = None) -> "Risks":
        return cls(Patterns.of(sample.score[None], sample.is_case, sample.count, sample.cluster), prevalence)

    @property
    def risk(self) -> Floats:
        return np.asarray(self.patterns.predictors[0])

    @property
    def certain(self) -> int:
        """How many risks are exactly 0 or 1."""
        return int(self.patterns.count[(self.risk == 0) | (self.risk == 1)].sum())

    @cached_property
    def log_odds(self) -> Floats:
        """A risk of 0 or 1 has none, so it is put halfway to the nearest other risk, and within 0.005 of its end."""

        def log_of(shares: Floats) -> Floats:
            nearest = shares[shares > 0].min(initial=2 * _NEAREST_TO_CERTAIN)
            return np.log(np.where(shares > 0, shares, max(nearest / 2, ulp(0))))

        return log_of(self.risk) - log_of(1 - self.risk)

    @cached_property
    def _share_of_cases(self) -> float:
        return float(self.patterns.count[self.patterns.is_case].sum() / self.patterns.count.sum())

    @property
    def _sampling_shift(self) -> float:
        """What sampling by state adds to everyone's log odds (Prentice and Pyke 1979)."""
        return logit(self._share_of_cases) - logit(self.prevalence) if self.prevalence else 0.0

    @cached_property
    def weight(self) -> Floats:
        """Each pattern's share of the population."""
        share, sampled = self.prevalence or self._share_of_cases, self._share_of_cases
        by_state = np.where(self.patterns.is_case, share / sampled, (1 - share) / (1 - sampled))
        return np.asarray(by_state * self.patterns.count / self.patterns.count.sum())

    @property
    def observed(self) -> float:
        return self.prevalence or self._share_of_cases

    @property
    def expected(self) -> float:
        return float((self.weight * self.risk).sum())

    def intercept(self) -> WithError | None:
        """What must be added to the log odds to make them right on average. None if no fit is found.

        The usual error takes the slope to be 1, and is far too small for risks that are too extreme. So it is
        no less than the sandwich estimate from the residuals (White 1982).
        """
        no_terms, offset = np.empty((0, len(self.risk))), self.log_odds + self._sampling_shift
        if not (fit := self._fit(no_terms, offset)):
            return None
        value, error = float(fit.coefficients[0]), float(self._errors(fit, np.eye(1))[0])
        squares = self.patterns.count * (self.patterns.is_case - expit(value + offset)) ** 2
        return value, max(error, sqrt(squares.sum()) * float(fit.covariance[0, 0]))

    def slope(self) -> WithError | None:
        """None where the risks are all alike, or separate the states."""
        fit = self._fit(self.log_odds[None])
        return (float(fit.coefficients[1]), float(self._errors(fit, np.eye(2))[1])) if fit else None

    def log_observed_over_expected(self) -> WithError | None:
        """In a cohort, the error is that of the observed count (Debray and others 2017). None if every risk is 0."""
        if not self.expected:
            return None
        _, error = self._mean(self.risk / self.expected if self.prevalence else self.patterns.is_case / self.observed)
        return log(self.observed / self.expected), error

    def brier(self) -> WithError:
        """The mean squared difference between the risk and the state (Brier 1950)."""
        return self._mean((self.patterns.is_case - self.risk) ** 2)

    def smooth(self, risks: Floats) -> tuple[Floats, Floats] | None:
        """The observed log odds at these predicted risks, and their errors, from a restricted cubic spline.

        It has fewer knots where the data cannot support four, and may come down to a line. None where that fails too.
        """
        order, count = np.argsort(self.log_odds), self.patterns.count
        rarer = min(count[self.patterns.is_case].sum(), count[~self.patterns.is_case].sum())
        for n_knots in (4, 3, 0) if rarer >= _FOR_FOUR_KNOTS else (3, 0):
            knots = np.unique(quantiles(self.log_odds[order], count[order], np.array(_KNOTS[n_knots])))
            if fit := self._fit(spline_terms(self.log_odds, knots)):
                at = np.vstack((np.ones(len(risks)), spline_terms(np.log(risks / (1 - risks)), knots)))
                return np.einsum("i,in->n", fit.coefficients, at) - self._sampling_shift, self._errors(fit, at)
        return None

    def groups(self, most: int, fewest: int) -> tuple[Floats, Floats]:
        """The mean risk and the observed share in up to `most` groups of rising risk, each of at least `fewest`."""
        _, place = np.unique(self.risk, return_inverse=True)
        running = np.cumsum(np.bincount(place, self.patterns.count))
        size, grouped, ends = max(fewest, running[-1] // most), 0, []
        while (end := np.searchsorted(running, size + grouped)) < len(running):
            ends.append(int(end))
            grouped = running[end]
        if not ends:
            return np.empty(0), np.empty(0)
        group = np.searchsorted(ends[:-1], place)
        total, risk, cases = (np.bincount(group, self.weight * each) for each in (1, self.risk, self.patterns.is_case))
        return risk / total, cases / total

    def _fit(self, terms: Floats, offset: Floats | None = None) -> Fit | None:
        count = self.patterns.count
        if len(terms) and first_dependent(terms, count):
            return None
        return Fit.of(Likelihood(np.vstack((np.ones(len(count)), terms)), self.patterns.is_case, offset=offset), count)

    def _errors(self, fit: Fit, combinations: Floats) -> Floats:
        """Of each column's combination of the coefficients. Clusters never make an error smaller."""
        cluster = self.patterns.cluster
        matrices = [fit.covariance, *([] if cluster is None else [fit.clustered_covariance(cluster)])]
        variances = [np.einsum("in,ij,jn->n", combinations, matrix, combinations) for matrix in matrices]
        return np.asarray(np.sqrt(np.max(variances, axis=0)))

    def _mean(self, values: Floats) -> WithError:
        """In the population. Where the states were sampled apart, only the variation within each counts."""
        patterns, weight = self.patterns, self.weight
        stratum: Ints = patterns.is_case.astype(np.int64) if self.prevalence else np.zeros(len(values), np.int64)
        centres = np.bincount(stratum, weight * values) / np.bincount(stratum, weight)
        influence = weight * (values - centres[stratum])
        variance = float((influence**2 / patterns.count).sum())
        if patterns.cluster is not None:
            totals = np.bincount(patterns.cluster, influence)
            variance = max(variance, float((totals**2).sum()) * len(totals) / (len(totals) - 1))
        return float((weight * values).sum()), sqrt(variance)


def spline_terms(x: Floats, knots: Floats) -> Floats:
    """x, and the terms that make a cubic spline which is straight beyond the outer knots. Under three add none."""
    if len(knots) < 3:
        return x[None]
    beyond = np.maximum(x - knots[:, None], 0) ** 3 / (knots[-1] - knots[0]) ** 2
    to_last = (knots[-1] - knots[:-2, None]) / (knots[-1] - knots[-2])
    return np.vstack((x, beyond[:-2] - to_last * beyond[-2] + (to_last - 1) * beyond[-1]))


def band(log_odds: Floats, errors: Floats, critical: float) -> tuple[Floats, Floats, Floats]:
    """A curve from `Risks.smooth` as risks, with its lower and upper pointwise limits."""
    return expit(log_odds), expit(log_odds - critical * errors), expit(log_odds + critical * errors)
