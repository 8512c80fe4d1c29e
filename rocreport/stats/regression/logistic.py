"""Logistic regression by maximum likelihood, or with Firth's (1993) penalty, for many sets of row counts at once.

No long sum goes through BLAS, which adds in an order that depends on the number of cores.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rocreport.stats.arrays import Floats, Ints, Mask

_MOST_STEPS, _MOST_PENALISED_STEPS, _MOST_PROFILE_STEPS = 60, 600, 40
# A step may reuse the last information matrix while each is at most this share of the one before.
_FAST_ENOUGH = 0.2
# The share of a term's variance that the terms before it must leave unexplained.
_COLLINEAR = 1e-9
_CELLS_IN_A_BATCH = 2**16
_MANY_ROWS = 5_000


def expit(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(np.minimum(-log_odds, 700))))


def cross_products(terms: Floats, weights: Floats) -> Floats:
    """X′WX for each row of `weights`. `terms` is X′."""
    products = np.empty((len(weights), len(terms), len(terms)))
    for index, term in enumerate(terms):
        products[:, index, index:] = products[:, index:, index] = np.einsum("bn,jn->bj", weights * term, terms[index:])
    return products


def standardised(predictors: Floats, count: Ints) -> tuple[Floats, Floats, Floats]:
    """A row of ones and then each predictor's z scores; and the means and standard deviations."""
    # Dividing by the largest value first keeps the squares of any finite numbers finite.
    size = np.maximum(np.abs(predictors).max(axis=1, initial=0), np.finfo(np.float64).tiny)
    scaled = predictors / size[:, None]
    mean = (scaled * count).sum(axis=1) / count.sum()
    scaled -= mean[:, None]
    sd = np.sqrt((scaled**2 * count).sum(axis=1) / count.sum())
    return np.vstack((np.ones(len(count)), scaled / sd[:, None])), mean * size, sd * size


def first_dependent(predictors: Floats, count: Ints) -> tuple[int, list[int]] | None:
    """The first predictor that is a linear function of those before it, and which of them. A constant needs none."""
    if len(constant := np.flatnonzero(predictors.min(axis=1) == predictors.max(axis=1))):
        return int(constant[0]), []
    correlation = cross_products(standardised(predictors, count)[0][1:], count[None] / count.sum())[0]
    for index in range(1, len(predictors)):
        slopes = np.linalg.solve(correlation[:index, :index], correlation[:index, index])
        if 1 - (slopes * correlation[:index, index]).sum() < _COLLINEAR:
            return index, np.flatnonzero(np.abs(slopes) > 1e-4).tolist()
    return None


@dataclass(frozen=True)
class Maxima:
    """A row for each fit. `found` is False where the likelihood kept rising, as it does under separation."""

    coefficients: Floats
    value: Floats
    gradient: Floats
    found: Mask


@dataclass(frozen=True)
class Likelihood:
    """`terms` has a row for each term, on a scale near 1, and a column for each row of data."""

    terms: Floats
    is_case: Mask
    penalised: bool = False
    offset: Floats | None = None

    @cached_property
    def _sign(self) -> Floats:
        return np.where(self.is_case, 1.0, -1.0)

    @cached_property
    def _signed_terms(self) -> Floats:
        return np.ascontiguousarray(self.terms * self._sign)

    @cached_property
    def _mean_products(self) -> Floats:
        return np.asarray(cross_products(self.terms, np.ones((1, len(self.is_case))))[0] / len(self.is_case))

    @property
    def batch(self) -> int:
        """How many fits at a time stay within the processor's cache."""
        return max(1, _CELLS_IN_A_BATCH // len(self.is_case))

    def log_odds(self, coefficients: Floats) -> Floats:
        found: Floats = np.einsum("bi,in->bn", coefficients, self.terms)
        return found if self.offset is None else found + self.offset

    def information(self, coefficients: Floats, counts: Floats) -> Floats:
        """Fisher's, for each row of `coefficients` and `counts`."""
        odds = np.exp(-np.abs(self.log_odds(coefficients)))
        return cross_products(self.terms, counts * odds / (1 + odds) ** 2)

    def _evaluate(self, coefficients: Floats, counts: Floats, pinned: Floats) -> tuple[Floats, Floats, Floats | None]:
        """The log likelihood and its gradient; and with the penalty, a matrix that stands in for its curvature."""
        against = np.einsum("bi,in->bn", -coefficients, self._signed_terms)
        if self.offset is not None:
            against -= self.offset * self._sign
        odds = np.exp(np.minimum(against, 700))
        miss = odds / (odds + 1)
        losses = np.log1p(odds, out=odds) if against.max() < 700 else np.logaddexp(0, against)
        value = -np.einsum("bn,bn->b", losses, counts)
        pull = np.einsum("bij,bj->bi", pinned, coefficients)
        value -= (pull * coefficients).sum(axis=1) / 2
        if not self.penalised:
            return value, np.einsum("bn,in->bi", miss * counts, self._signed_terms) - pull, None
        variance = miss * (1 - miss)
        information = cross_products(self.terms, counts * variance) + pinned
        inverse, leverage = _inverse(information), np.zeros_like(miss)
        for index, term in enumerate(self.terms):
            inverse[:, index, index] /= 2
            leverage += term * np.einsum("bj,jn->bn", inverse[:, index, index:], self.terms[index:])
        leverage *= 2 * counts * variance
        gradient = np.einsum("bn,in->bi", counts * miss + leverage * (miss - 0.5), self._signed_terms) - pull
        return value + np.linalg.slogdet(information)[1] / 2, gradient, information

    def maximise(
        self,
        start: Floats,
        counts: Floats,
        tolerance: float = 1e-9,
        *,
        information: Floats | None = None,
        fixed: Mask | None = None,
        pinned: Floats | None = None,
    ) -> Maxima:
        """Newton's method with step halving, for each row of `start`.

        Parameters
        ----------
        start
            Coefficients, a row for each fit.
        counts
            How often each row of data counts: a row for each fit, or one for all.
        tolerance
            The root mean square change in the log odds at which to stop.
        information
            A matrix near every fit's own, which spares working those out.
        fixed
            In each fit, the coefficients that stay as they start.
        pinned
            For each fit, the projection on the directions that its rows say nothing about. These are held at zero.
        """
        fits, size = start.shape
        counts = np.broadcast_to(counts, (fits, len(self.is_case)))
        free = np.ones((fits, size)) if fixed is None else np.where(fixed, 0.0, 1.0)
        pinned = np.zeros((fits, size, size)) if pinned is None else pinned
        batches = (slice(first, first + self.batch) for first in range(0, fits, self.batch))
        parts = [self._maximise(start[at], counts[at], free[at], pinned[at], information, tolerance) for at in batches]
        return Maxima(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))

    def _maximise(
        self, start: Floats, counts: Floats, free: Floats, pinned: Floats, shared: Floats | None, tolerance: float
    ) -> tuple[Floats, Floats, Floats, Mask]:
        best, found, active = start.copy(), np.zeros(len(start), np.bool_), np.arange(len(start))
        value, gradient, own = self._evaluate(best, counts, pinned)
        if own is None:
            own = self.information(best, counts) + pinned if shared is None else shared + pinned
        information, last, damping = own, np.full(len(start), np.inf), np.ones(len(start))
        can_separate = not self.penalised and self.offset is None and free.all()

        def step_of(fits: Ints) -> tuple[Floats, Floats]:
            moving = free[fits]
            held = (1 - moving)[:, None] * np.eye(len(best.T))
            matrix = information[fits] * moving[:, None] * moving[..., None] + held
            step = np.linalg.solve(_regular(matrix), (gradient[fits] * moving)[..., None])[..., 0]
            squared_length = np.einsum("bi,ij,bj->b", step, self._mean_products, step)
            return np.asarray(step, np.float64), np.sqrt(np.abs(squared_length))

        for _ in range(_MOST_PENALISED_STEPS if self.penalised else _MOST_STEPS):
            step, length = step_of(active)
            slow = (length > _FAST_ENOUGH * last[active]) & (length > tolerance)
            if not self.penalised and slow.any():
                stale = active[slow]
                information[stale] = self.information(best[stale], counts[stale]) + pinned[stale]
                step[slow], length[slow] = step_of(stale)
            done = length <= tolerance
            best[active[done]] += step[done]
            found[active[done]] = True
            last[active] = length
            # Any coefficients that separate the rows completely show that there is no maximum.
            going = ~done & (value[active] < -np.log(2) / 2) if can_separate else ~done
            active, step = active[going], step[going]
            if not len(active):
                break
            trial = best[active] + step * damping[active, None]
            everyone = len(active) == len(start)
            reached, slope, own = self._evaluate(trial, counts if everyone else counts[active], pinned[active])
            # Near the maximum the values differ by less than their rounding, and only the slopes show an overshoot.
            before, after = (gradient[active] * step).sum(axis=1), (slope * step).sum(axis=1)
            better = reached >= value[active] - 1e-12 * (1 + np.abs(reached))
            moved = active[better]
            best[moved], value[moved], gradient[moved] = trial[better], reached[better], slope[better]
            if own is not None:
                information[moved] = own[better]
            overshot = ~better | (after < -before / 2)
            damping[active] = np.where(overshot, damping[active] / 2, np.minimum(damping[active] * 2, 1))
        return best, value, gradient, found


def _regular(matrices: Floats) -> Floats:
    """Under separation the information tends to a singular matrix, which must not stop the other fits."""
    size = np.einsum("bii->b", matrices)[:, None, None]
    return np.asarray(matrices + (1e-15 * size + 1e-200) * np.eye(matrices.shape[1]))


def _inverse(matrices: Floats) -> Floats:
    return np.asarray(np.linalg.inv(_regular(matrices)), dtype=np.float64)


@dataclass(frozen=True)
class Fit:
    """The maximum of a likelihood. The coefficients are those of its terms, the first of which is the constant."""

    likelihood: Likelihood
    count: Floats
    coefficients: Floats
    log_likelihood: float

    @classmethod
    def of(cls, likelihood: Likelihood, count: Ints) -> "Fit | None":
        """None where there is no maximum. The terms must be linearly independent."""
        fit, converged = cls._attempt(likelihood, count)
        return fit if converged or likelihood.penalised else None

    @classmethod
    def _attempt(cls, likelihood: Likelihood, count: Ints) -> tuple["Fit", bool]:
        counts = count.astype(np.float64)
        best = likelihood.maximise(np.zeros((1, len(likelihood.terms))), counts)
        return cls(likelihood, counts, best.coefficients[0], float(best.value[0])), bool(best.found[0])

    @classmethod
    def always(cls, terms: Floats, is_case: Mask, count: Ints) -> "Fit":
        """By maximum likelihood or, where the rows are separated, with Firth's penalty."""
        plain, firth = Likelihood(terms, is_case), Likelihood(terms, is_case, penalised=True)
        return cls.of(plain, count) or cls._attempt(firth, count)[0]

    @cached_property
    def information(self) -> Floats:
        return np.asarray(self.likelihood.information(self.coefficients[None], self.count[None])[0])

    @cached_property
    def covariance(self) -> Floats:
        return np.asarray(_inverse(self.information[None])[0])

    @cached_property
    def log_odds(self) -> Floats:
        return np.asarray(self.likelihood.log_odds(self.coefficients[None])[0])

    def clustered_covariance(self, cluster: Ints) -> Floats:
        """The sandwich estimate (Liang and Zeger 1986) times G/(G − 1), for G clusters numbered from 0. Needs two."""
        residual = self.count * (self.likelihood.is_case - expit(self.log_odds))
        scores = np.array([np.bincount(cluster, term * residual) for term in self.likelihood.terms], np.float64)
        clusters = scores.shape[1]
        meat = cross_products(scores, np.full((1, clusters), clusters / (clusters - 1)))[0]
        return np.asarray(np.einsum("ik,kl->il", np.einsum("ij,jk->ik", self.covariance, meat), self.covariance))

    def likelihood_ratios(self, groups: Sequence[Sequence[int]]) -> Floats:
        """For each group of terms, twice the fall in the (penalised) log likelihood when they are held at zero."""
        fixed = np.array([np.isin(np.arange(len(self.coefficients)), group) for group in groups])
        start, information = np.zeros(fixed.shape), None
        if not self.likelihood.penalised and len(self.count) > _MANY_ROWS:
            # Where the other coefficients would go if the log likelihood were quadratic.
            for row, held in zip(start, fixed, strict=True):
                pull = np.linalg.solve(self.covariance[np.ix_(held, held)], self.coefficients[held])
                row[~held] = (self.coefficients - (self.covariance[:, held] * pull).sum(axis=1))[~held]
            information = self.information
        without = self.likelihood.maximise(start, self.count, 1e-7, information=information, fixed=fixed)
        return np.maximum(2 * (self.log_likelihood - without.value), 0)

    def profile_limits(self, z: float) -> Floats:
        """The lower and upper profile likelihood limit of each coefficient but the constant's."""
        size = len(self.coefficients)
        term, side = np.repeat(np.arange(1, size), 2), np.tile([-1.0, 1.0], size - 1)
        # How all the coefficients move with one of them, if the log likelihood is quadratic.
        along = side[:, None] * self.covariance[term] / self.covariance[term, term, None]
        distance = z * np.sqrt(self.covariance[term, term])
        inside, outside = np.zeros(len(term)), np.full(len(term), np.inf)
        active = np.arange(len(term))
        for _ in range(_MOST_PROFILE_STEPS):
            here, start = distance[active], self.coefficients + along[active] * distance[active, None]
            fixed = np.arange(size) == term[active, None]
            best = self.likelihood.maximise(start, self.count, 1e-7, information=self.information, fixed=fixed)
            along[active] = (best.coefficients - self.coefficients) / here[:, None]
            # Newton's method on the root of the likelihood ratio, which is nearly straight, within a bracket.
            root = np.sqrt(np.maximum(2 * (self.log_likelihood - best.value), 0))
            low = inside[active] = np.where(root < z, here, inside[active])
            high = outside[active] = np.where(root < z, outside[active], here)
            proposed = here + (z - root) * root / np.maximum(-side[active] * best.gradient[fixed], 1e-100)
            is_safe = (proposed >= low) & (proposed <= np.minimum(high, 4 * here))
            distance[active] = np.where(is_safe, proposed, np.minimum((low + high) / 2, 2 * here))
            if not len(active := active[np.abs(distance[active] - here) > 1e-4 * here]):
                break
        return np.asarray((self.coefficients[term] + side * distance).reshape(-1, 2))

    def refits(self, counts: Floats, tolerance: float, *, independent: bool) -> Floats:
        """The coefficients for each row of `counts`: by this fit's method, or with the penalty where that fails.

        With `independent`, nothing of this fit remains in a term that the counted rows say nothing about.
        """
        likelihood, start = self.likelihood, np.tile(self.coefficients, (len(counts), 1))
        if independent or likelihood.penalised:
            best = likelihood.maximise(start, counts, tolerance, pinned=self._unknown(counts))
        else:
            best = likelihood.maximise(start, counts, tolerance, information=self.information)
        if not likelihood.penalised and (failed := ~best.found).any():
            firth, pinned = replace(likelihood, penalised=True), self._unknown(counts[failed])
            penalised = firth.maximise(0 * start[failed], counts[failed], tolerance, pinned=pinned)
            best.coefficients[failed] = penalised.coefficients
        return best.coefficients

    def _unknown(self, counts: Floats) -> Floats:
        """The projection on the directions in which the counted rows do not vary."""
        spread, axes = np.linalg.eigh(cross_products(self.likelihood.terms, counts))
        is_flat = spread < 1e-12 * spread[:, -1:]
        return np.asarray(np.einsum("bik,bjk->bij", axes * is_flat[:, None], axes))
