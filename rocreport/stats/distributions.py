"""Quantiles, tail areas, and the inversion of a score test.

SciPy takes a fifth of a second to import, so the normal distribution does without it.
"""

from collections.abc import Callable
from math import erfc, sqrt
from statistics import NormalDist


def normal_quantile(probability: float) -> float:
    """Quantile of the standard normal distribution.

    Parameters
    ----------
    probability
        Strictly between 0 and 1.

    Returns
    -------
    float
        Φ⁻¹(probability).
    """
    return NormalDist().inv_cdf(probability)


def critical_value(confidence: float, df: float | None = None) -> float:
    """Critical value for a two-sided interval.

    Parameters
    ----------
    confidence
        Such as 0.95.
    df
        Degrees of freedom for Student's t. None for the normal distribution.

    Returns
    -------
    float
        Such as 1.96.
    """
    if df is None:
        return normal_quantile((1 + confidence) / 2)
    from scipy.special import stdtrit

    return float(stdtrit(df, (1 + confidence) / 2))


def two_sided_p(statistic: float, df: float | None = None) -> float:
    """Two-sided P value of a z or t statistic.

    Parameters
    ----------
    statistic
        An estimate over its standard error.
    df
        Degrees of freedom for Student's t. None for the normal distribution.

    Returns
    -------
    float
        The area of both tails.
    """
    if df is None:
        return erfc(abs(statistic) / sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(df, -abs(statistic)))


def chi_squared_p(statistic: float, df: int, denominator_df: float | None = None) -> float:
    """P value of a χ² statistic.

    Parameters
    ----------
    statistic, df
        χ² and its degrees of freedom.
    denominator_df
        Those of the variance behind it, if that is not taken as known. `statistic` / `df` is then referred to F.

    Returns
    -------
    float
        The area of the upper tail.
    """
    from scipy.special import chdtrc, fdtrc

    if denominator_df is None:
        return float(chdtrc(df, statistic))
    return float(fdtrc(df, denominator_df, statistic / df))


_HALVINGS = 60


def score_limit(is_inside: Callable[[float], bool], inside: float, outside: float) -> float:
    """One limit of a score interval, by bisection.

    Neither end is evaluated, since a score is 0/0 or infinite there. SciPy's root finders would evaluate both.

    Parameters
    ----------
    is_inside
        Whether the test accepts a value of the parameter.
    inside, outside
        A value in the interval, and the end of the parameter's range on the side wanted.

    Returns
    -------
    float
        The furthest value found that the test accepts.
    """
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        if middle in (inside, outside):
            break
        if is_inside(middle):
            inside = middle
        else:
            outside = middle
    return inside
