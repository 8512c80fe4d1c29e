"""Names for the kinds of array, and sums and quantiles of counted values."""

from math import frexp
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Limits = tuple[float, float]
Rate = TypeVar("Rate", float, Floats)


def quantiles(ascending: Floats, count: Ints, probabilities: Floats) -> Floats:
    """Sample quantiles of values with frequencies (Hyndman and Fan 1996, type 7, which is R's default).

    Parameters
    ----------
    ascending
        The values, sorted.
    count
        How often each occurs. Their sum must be above 0.
    probabilities
        From 0 to 1.

    Returns
    -------
    ndarray
        A quantile for each probability.
    """
    running = np.cumsum(count)
    rank = probabilities * (running[-1] - 1)
    below = ascending[np.searchsorted(running, np.floor(rank), side="right")]
    above = ascending[np.searchsorted(running, np.ceil(rank), side="right")]
    return np.asarray(below + (rank - np.floor(rank)) * (above - below))


def real_sum_by(group: Ints, amount: Floats, groups: int) -> Floats:
    """Totals of real numbers by group, to the same last digit in any order of the rows.

    The amounts are first rounded to a power of two so small that the loss is negligible, and yet every sum is exact.

    Parameters
    ----------
    group, amount
        Each row's group, numbered from 0, and its amount.
    groups
        The least number of groups.

    Returns
    -------
    ndarray
        A total for each group.
    """
    step = 2.0 ** (frexp(float(np.abs(amount).max(initial=0)) * len(amount))[1] - 53)
    return np.asarray(np.bincount(group, np.rint(amount / step), groups) * step, np.float64)


def real_sum(amount: Floats) -> float:
    """The total of some real numbers, to the same last digit in any order.

    Parameters
    ----------
    amount
        The numbers.

    Returns
    -------
    float
    """
    return float(real_sum_by(np.zeros(len(amount), np.int64), amount, 1)[0])
