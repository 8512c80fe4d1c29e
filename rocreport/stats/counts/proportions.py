"""Intervals and tests for proportions. Counts may be fractional, as effective counts are."""

from collections.abc import Sequence
from math import comb, hypot, sqrt

import numpy as np

from rocreport.stats.arrays import Ints, Limits, Rate
from rocreport.stats.distributions import chi_squared_p, score_limit
from rocreport.stats.estimate import Method

# With fewer discordant pairs than this, McNemar's test is exact, as in SPSS.
_FEW_DISCORDANT = 25


def wilson(count: Rate, total: Rate, z: float) -> tuple[Rate, Rate]:
    """Wilson's (1927) score limits for a proportion, with no continuity correction.

    Parameters
    ----------
    count, total
        The numerator, and a denominator above 0: scalars or arrays.
    z
        The two-sided critical value, such as 1.96.

    Returns
    -------
    low, high
        Exactly 0 at a count of 0, and exactly 1 at a count of `total`.
    """
    centre = count + z**2 / 2
    margin = z * (abs(count * (total - count)) / total + z**2 / 4) ** 0.5
    low, high = (centre - margin) / (total + z**2), (centre + margin) / (total + z**2)
    # Exactly 0 and 1 at the ends, whatever the rounding.
    return abs(low) * (count > 0), high + (1 - high) * (count >= total)


def effective_wilson(rate: float, variance: float, most: float, z: float) -> Limits:
    """Wilson's limits at the effective sample size that a rate's variance implies (Korn and Graubard 1998).

    Parameters
    ----------
    rate, variance
        The estimate and its variance.
    most
        The greatest size allowed, which also serves where the variance implies none.
    z
        The two-sided critical value, such as 1.96.

    Returns
    -------
    low, high
    """
    binomial = rate * (1 - rate)
    size = min(binomial / variance, most) if binomial > 0 and variance else most
    return wilson(rate * size, size, z)


def clopper_pearson(count: float, total: float, confidence: float) -> Limits:
    """Clopper and Pearson's (1934) exact limits for a proportion.

    Parameters
    ----------
    count, total
        The numerator and the denominator.
    confidence
        Such as 0.95.

    Returns
    -------
    low, high
        The confidence limits.
    """
    from scipy.special import betaincinv

    tail = (1 - confidence) / 2
    low = float(betaincinv(count, total - count + 1, tail)) if count > 0 else 0.0
    high = float(betaincinv(count + 1, total - count, 1 - tail)) if count < total else 1.0
    return low, high


def weighted_sum_limits(terms: Sequence[tuple[float, float, float]], z: float) -> Limits:
    """Limits for a weighted sum of independent proportions (Newcombe 1998, method 10; Zou, Huang and Zhang 2009).

    The weighted distances to each proportion's Wilson limits are squared and added.

    Parameters
    ----------
    terms
        Each proportion as (weight, count, total), with the weight and the total above 0.
    z
        The two-sided critical value, such as 1.96.

    Returns
    -------
    low, high
        The confidence limits.
    """
    value, below, above = 0.0, 0.0, 0.0
    for weight, count, total in terms:
        low, high = wilson(count, total, z)
        value += weight * count / total
        below = hypot(below, weight * (count / total - low))
        above = hypot(above, weight * (high - count / total))
    return value - below, value + above


def tango(first_only: float, second_only: float, agreeing: float, z: float) -> Limits:
    """Tango's (1998) score limits for the first of two paired proportions minus the second.

    Parameters
    ----------
    first_only, second_only, agreeing
        The numbers of pairs with a success on the first alone, on the second alone, and on both or neither. Not all 0.
    z
        The two-sided critical value, such as 1.96.

    Returns
    -------
    low, high
        The confidence limits.
    """
    n = first_only + second_only + agreeing

    def is_inside(difference: float) -> bool:
        linear = (2 * n - first_only + second_only) * difference - first_only - second_only
        constant = -second_only * difference * (1 - difference)
        second_share = (sqrt(max(linear**2 - 8 * n * constant, 0)) - linear) / (4 * n)
        variance = n * (2 * second_share + difference * (1 - difference))
        return (first_only - second_only - n * difference) ** 2 <= z**2 * variance

    observed = (first_only - second_only) / n
    return score_limit(is_inside, observed, -1.0), score_limit(is_inside, observed, 1.0)


def mcnemar_p(first_only: int, second_only: int) -> tuple[float, Method]:
    """McNemar's (1947) test: exact with under 25 discordant pairs, and otherwise with Edwards's (1948) correction.

    Parameters
    ----------
    first_only, second_only
        The numbers of discordant pairs, not both 0.

    Returns
    -------
    p, method
        The two-sided P value, and which test gave it.
    """
    discordant = first_only + second_only
    if discordant < _FEW_DISCORDANT:
        tail = sum(comb(discordant, count) for count in range(min(first_only, second_only) + 1)) / 2**discordant
        return min(1.0, 2 * tail), Method.MCNEMAR_EXACT
    return chi_squared_p(max(abs(first_only - second_only) - 1, 0) ** 2 / discordant, 1), Method.MCNEMAR


def clustered_mcnemar_p(excess: Ints) -> float:
    """Obuchowski's (1998) test of two paired proportions in clusters.

    Parameters
    ----------
    excess
        In each of two or more clusters, the pairs with a success on the first alone less those on the second alone.

    Returns
    -------
    float
        The two-sided P value.
    """
    clusters, total, squares = len(excess), int(excess.sum()), float(np.square(excess, dtype=np.float64).sum())
    return chi_squared_p((clusters - 1) / clusters * total**2 / squares, 1) if total else 1.0


def homogeneity_p(counts: Sequence[int], totals: Sequence[int]) -> float | None:
    """Pearson's χ² test that independent proportions are equal, in its N − 1 form (Campbell 2007).

    Parameters
    ----------
    counts, totals
        The numerator and the denominator in each of two or more groups.

    Returns
    -------
    float or None
        The P value. None where an expected count is under 1, since the test then does not keep its size.
    """
    observed = np.array([counts, np.subtract(totals, counts)], dtype=np.float64)
    n = observed.sum()
    expected = np.outer(observed.sum(axis=1), totals) / n
    if expected.min() < 1:
        return None
    pearson = ((observed - expected) ** 2 / expected).sum()
    return chi_squared_p(float(pearson * (n - 1) / n), len(counts) - 1)
