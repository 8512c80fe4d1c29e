"""Means, standard deviations and standardised differences, for a table of baseline characteristics."""

from collections.abc import Sequence
from fractions import Fraction
from math import sqrt

import numpy as np

from rocreport.stats.arrays import Floats, Ints, real_sum
from rocreport.stats.roc.curve import sum_by


def mean_and_sd(values: Floats, count: Ints) -> tuple[float, float | None]:
    """The mean and the sample standard deviation of values with frequencies.

    Parameters
    ----------
    values
        Finite numbers.
    count
        How often each occurs. Their sum must be above 0.

    Returns
    -------
    mean, sd
        The standard deviation divides by n − 1, and is None for one observation.
    """
    # Equal values are counted together first, so that counted rows give the digits of the rows written out.
    values, place = np.unique(values, return_inverse=True)
    count = sum_by(place, count, len(values))
    n, lowest = int(count.sum()), float(values[0])
    mean = lowest + real_sum((values - lowest) * count) / n
    sum_of_squares = real_sum((values - mean) ** 2 * count)
    return mean, sqrt(sum_of_squares / (n - 1)) if n > 1 else None


def difference_of_means(first: tuple[float, float], second: tuple[float, float]) -> float | None:
    """The absolute standardised difference between two groups' means (Austin 2009).

    Parameters
    ----------
    first, second
        Each group's mean and standard deviation.

    Returns
    -------
    float or None
        The difference over the root of the mean of the two variances. None where neither group varies.
    """
    spread = sqrt((first[1] ** 2 + second[1] ** 2) / 2)
    return abs(first[0] - second[0]) / spread if spread else None


def difference_of_shares(first: Sequence[int], second: Sequence[int]) -> float | None:
    """The standardised difference between two groups over any number of categories (Yang and Dalton 2012).

    It is the Mahalanobis distance between the two vectors of shares, under the mean of their multinomial covariances.
    That matrix is the covariance of the mean shares less a term of rank one, which gives the closed form used here.

    Parameters
    ----------
    first, second
        Each group's count in every category. Neither group is empty.

    Returns
    -------
    float or None
        None where the groups share no category, which makes the distance infinite.
    """
    shares = [(Fraction(a, sum(first)), Fraction(b, sum(second))) for a, b in zip(first, second, strict=True)]
    gap = sum(2 * (p - q) ** 2 / (p + q) for p, q in shares if p + q)
    return sqrt(gap / (1 - gap / 4)) if gap < 4 else None
