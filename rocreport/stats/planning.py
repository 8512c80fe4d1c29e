"""Sample sizes: the published formulae, and what a given size delivers under the report's own intervals."""

from bisect import bisect_left
from collections.abc import Callable
from math import ceil, exp, floor, pi, sqrt

import numpy as np

from rocreport.stats.arrays import Floats, Ints, Limits
from rocreport.stats.counts.proportions import clopper_pearson, wilson
from rocreport.stats.distributions import critical_value, normal_quantile


def smallest_size(is_enough: Callable[[int], bool]) -> int:
    """The smallest sample size that meets a condition, by doubling and bisection.

    Parameters
    ----------
    is_enough
        The condition. It must hold for some size, and then for every larger one.

    Returns
    -------
    int
        The first size that is enough.
    """
    too_few, enough = 0, 1
    while not is_enough(enough):
        too_few, enough = enough, 2 * enough
    return too_few + 1 + bisect_left(range(too_few + 1, enough), True, key=is_enough)


def expected_limits(expected: float, size: int, confidence: float, exact: bool) -> Limits:
    """The interval that a proportion will have if it comes out as expected.

    Parameters
    ----------
    expected, size
        The proportion, and the size of its group.
    confidence
        Such as 0.95.
    exact
        Whether the interval is Clopper and Pearson's, in place of Wilson's.

    Returns
    -------
    low, high
        The confidence limits.
    """
    if exact:
        return clopper_pearson(expected * size, size, confidence)
    return wilson(expected * size, size, critical_value(confidence))


def goal_power(expected: float, goal: float, sizes: Ints, alpha: float, exact: bool) -> Floats:
    """Binomial power to show that a proportion reaches a goal.

    Parameters
    ----------
    expected, goal
        The true proportion, and the value that its lower confidence limit must reach.
    sizes
        The sizes of group to try.
    alpha
        The one-sided type I error rate.
    exact
        Whether the interval is Clopper and Pearson's, in place of Wilson's.

    Returns
    -------
    ndarray
        The power at each size.
    """
    # The fewest right results that do it: by the score test, which Wilson's interval inverts.
    margin = normal_quantile(1 - alpha) * np.sqrt(sizes * goal * (1 - goal))
    needed = np.maximum(np.ceil(sizes * goal + margin), 1)
    while exact and (is_short := _at_least(needed, sizes, goal) > alpha).any():
        needed += is_short
    while exact and (is_spare := _at_least(needed - 1, sizes, goal) <= alpha).any():
        needed -= is_spare
    return _at_least(needed, sizes, expected)


def assured_power(expected: float, goal: float, sizes: Ints, alpha: float, exact: bool) -> Floats:
    """Power that no larger sample falls below. Binomial power rises as a saw-tooth (Chernick and Liu 2002).

    Parameters
    ----------
    expected, goal, sizes, alpha, exact
        As for `goal_power`, with `expected` above `goal`.

    Returns
    -------
    ndarray
        The least `goal_power` at each size or any larger one.
    """
    # A tooth costs at most one right result, which 2/(expected − goal) more participants make up.
    span = np.arange(sizes.min(), sizes.max() + ceil(4 / (expected - goal)))
    least: Floats = np.minimum.accumulate(goal_power(expected, goal, span, alpha, exact)[::-1])[::-1]
    return least[sizes - int(span[0])]


def cases_in_cohort(total: int, prevalence: float) -> tuple[Ints, Floats]:
    """The binomial distribution of the number of cases in a cohort.

    Parameters
    ----------
    total, prevalence
        The size of the cohort, and each member's chance of being a case.

    Returns
    -------
    counts, probabilities
        To at least six standard deviations on each side of the mean.
    """
    centre, reach = total * prevalence, 6 * sqrt(total * prevalence * (1 - prevalence)) + 6
    counts = np.arange(max(0, floor(centre - reach)), min(total, ceil(centre + reach)) + 2)
    return counts[:-1], -np.diff(_at_least(counts, total, prevalence))


def _at_least(count: Floats | Ints, size: Ints | int, rate: float) -> Floats:
    """The upper tail of the binomial distribution."""
    from scipy.special import betainc

    tail = betainc(np.maximum(count, 1), np.maximum(size - count + 1, 1), rate)
    return np.where(count > size, 0.0, np.where(count < 1, 1.0, tail))


def size_for_precision(expected: float, half_width: float, confidence: float) -> float:
    """Sample size to estimate a sensitivity or specificity to a given precision (Buderer 1996).

    Parameters
    ----------
    expected
        The proportion.
    half_width, confidence
        Of its Wald interval.

    Returns
    -------
    float
        The number of cases, or of controls, before rounding up.
    """
    return critical_value(confidence) ** 2 * expected * (1 - expected) / half_width**2


def cases_for_one_area(expected: float, null: float, controls_per_case: float, alpha: float, power: float) -> float:
    """Sample size to tell an AUC from a null value (Obuchowski, Lieber and Wians 2004).

    Parameters
    ----------
    expected, null
        The true AUC and the value to rule out: different, and strictly between 0 and 1.
    controls_per_case
        The ratio of the groups' sizes.
    alpha, power
        The one-sided type I error rate, and the power wanted.

    Returns
    -------
    float
        The number of cases, before rounding up.
    """
    # The paper rounds its constants, and so does pROC.
    separations = (1.414 * normal_quantile(area) for area in (null, expected))
    null_variance, variance = (0.0099 * _variance_shape(separation, controls_per_case) for separation in separations)
    return _size(expected - null, null_variance, variance, alpha, power)


def cases_for_paired_areas(
    first: float, second: float, correlation: float, controls_per_case: float, alpha: float, power: float
) -> float:
    """Sample size to tell two AUCs apart in the same participants (Obuchowski and McClish 1997).

    The null hypothesis takes the variance of one test for both. That is the larger, so their order does not matter.

    Parameters
    ----------
    first, second
        The true AUCs: different, and strictly between 0 and 1.
    correlation
        Between their estimates.
    controls_per_case
        The ratio of the groups' sizes.
    alpha, power
        The one-sided type I error rate, and the power wanted.

    Returns
    -------
    float
        The number of cases, before rounding up.
    """
    separations = (sqrt(2) * normal_quantile(area) for area in (first, second))
    one, other = (_variance_shape(separation, controls_per_case) / (32 * pi) for separation in separations)
    shared = correlation * sqrt(one * other)
    return _size(first - second, 2 * (max(one, other) - shared), one + other - 2 * shared, alpha, power)


def _variance_shape(separation: float, controls_per_case: float) -> float:
    """Variance of a binormal AUC with equal spreads, times 32π and the number of cases (Obuchowski 1994)."""
    squared = separation**2
    return exp(-squared / 2) * (5 * squared + 8 + (squared + 8) / controls_per_case)


def _size(difference: float, null_variance: float, variance: float, alpha: float, power: float) -> float:
    spread = normal_quantile(1 - alpha) * sqrt(null_variance) + normal_quantile(power) * sqrt(variance)
    return (spread / difference) ** 2
