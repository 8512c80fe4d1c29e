"""Tests of whether several AUCs differ."""

from collections.abc import Sequence
from dataclasses import replace
from math import sqrt

import numpy as np

from rocreport.stats.arrays import Floats, Limits
from rocreport.stats.auc.delong import Covariance
from rocreport.stats.auc.limits import VERY_SPARSE, misranked, newcombe_limits, wald_interval
from rocreport.stats.distributions import chi_squared_p, two_sided_p
from rocreport.stats.estimate import Estimate, Method, widened

# An AUC, then its numbers of cases and controls. With clusters, these are the effective numbers.
SizedArea = tuple[float, float, float]

_NEGLIGIBLE_EIGENVALUE = 1e-12
_NEGLIGIBLE_CONTRAST = 1e-9
LARGE_GROUP = 30


def difference_interval(difference: float, covariance: Covariance, confidence: float) -> Estimate:
    """Wald's interval for a difference of two AUCs (DeLong 1988; Obuchowski 1997 for clusters).

    Parameters
    ----------
    difference, covariance
        The difference and its variance, of which `cautious_variance` is used.
    confidence
        Such as 0.95.

    Returns
    -------
    Estimate
        With limits cut off at −1 and 1.
    """
    return wald_interval(difference, covariance.cautious_variance, covariance.df, confidence, lowest=-1.0)


def student_difference(difference: float, variance: float, df: float, confidence: float) -> tuple[Estimate, float]:
    """DeLong's interval and test for a difference of two AUCs, with Student's t.

    Parameters
    ----------
    difference, variance
        The difference and its variance, above 0.
    df
        Satterthwaite's (1946) degrees of freedom.
    confidence
        Such as 0.95.

    Returns
    -------
    estimate, p
        With limits cut off at −1 and 1, and the two-sided P value.
    """
    estimate = replace(wald_interval(difference, variance, df, confidence, lowest=-1.0), method=Method.DELONG_T)
    return estimate, two_sided_p(difference / sqrt(variance), df)


def variance_df(covariance: Covariance, n_cases: int, n_controls: int) -> float:
    """Degrees of freedom of DeLong's covariance, which is a sum of two sample covariances.

    They are Krishnamoorthy and Yu's (2004), which for one contrast are Satterthwaite's.

    Parameters
    ----------
    covariance
        From `auc_covariance` or `auc_variance`, and not 0.
    n_cases, n_controls
        The sizes of the groups, at least 2.

    Returns
    -------
    float
        With clusters, no more than `covariance.df`.
    """
    assert covariance.of_cases is not None
    variances, directions = np.linalg.eigh(covariance.independent)
    kept = variances > variances.max() * _NEGLIGIBLE_EIGENVALUE
    whitening = directions[:, kept] / np.sqrt(variances[kept])
    # The cases' share of the variance, along each of the axes on which the two groups' covariances are diagonal.
    shares = np.linalg.eigvalsh(whitening.T @ covariance.of_cases @ whitening)
    groups = (shares, n_cases), (1 - shares, n_controls)
    spread = sum(((part**2).sum() + part.sum() ** 2) / (size - 1) for part, size in groups)
    return min(float(len(shares) * (len(shares) + 1) / spread), covariance.df or np.inf)


def widened_if_very_sparse(
    wald: Estimate, areas: tuple[SizedArea, SizedArea], correlation: float, critical: float
) -> Estimate:
    """Where an AUC is very sparse, the wider of Wald's interval for a difference and Zou and Donner's (2008).

    Theirs is recovered from the areas' score limits (Newcombe 2006). Wald's alone falls short near an AUC of 1, and
    theirs where the scores' spreads differ.

    Parameters
    ----------
    wald
        The first AUC minus the second, with limits.
    areas
        Each AUC, with its numbers of cases and controls.
    correlation
        Between the two estimated AUCs.
    critical
        The critical value for the score limits.

    Returns
    -------
    Estimate
        `wald` itself, unless a limit is Zou and Donner's.
    """
    if min(misranked(*area) for area in areas) >= VERY_SPARSE:
        return wald
    first, second = ((area[0], *newcombe_limits(*area, critical)) for area in areas)
    low, high = recovered_limits(first, second, correlation, 0.0)
    return widened(wald, low, high, Method.DELONG_ZOU_DONNER)


def is_disputed(difference: Estimate | None, p: float | None, confidence: float) -> bool:
    """Whether a test shows a difference that its interval, having been widened, does not.

    Parameters
    ----------
    difference, p
        The estimate, and its two-sided P value.
    confidence
        Of the interval.

    Returns
    -------
    bool
        True if P is under 1 − `confidence` although the interval holds 0.
    """
    if difference is None or difference.low is None or difference.high is None or p is None:
        return False
    return p < 1 - confidence and difference.low <= 0 <= difference.high


def recovered_limits(first: Sequence[float], second: Sequence[float], correlation: float, least: float) -> Limits:
    """Limits for the first of two AUCs minus the second, recovered from their own (Zou and Donner 2008).

    Parameters
    ----------
    first, second
        Each AUC, then its lower and its upper limit.
    correlation
        Between the two estimates.
    least
        The least distance from the difference to either limit.

    Returns
    -------
    low, high
        Within −1 and 1.
    """

    def distance(one: float, other: float) -> float:
        return max(least, sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0)))

    (one, one_low, one_high), (other, other_low, other_high) = first, second
    below, above = distance(one - one_low, other_high - other), distance(one_high - one, other - other_low)
    return max(-1.0, one - other - below), min(1.0, one - other + above)


def correlation_of(first: Covariance, second: Covariance, difference: Covariance) -> float:
    """Correlation between two estimates.

    Parameters
    ----------
    first, second, difference
        The variance of each, and that of their difference.

    Returns
    -------
    float
        0 where either has no variance.
    """
    both = 2 * sqrt(first.variance * second.variance)
    return (first.variance + second.variance - difference.variance) / both if both else 0.0


def hotelling_p(statistic: float, contrasts: int, df: float) -> float:
    """P value of Hotelling's (1931) T².

    Parameters
    ----------
    statistic, contrasts
        T², and the number of contrasts that it tests.
    df
        The degrees of freedom of its covariance, above `contrasts` − 1.

    Returns
    -------
    float
        The upper tail of the corresponding F distribution.
    """
    scaled, denominator_df = hotelling_scaled(statistic, contrasts, df)
    return chi_squared_p(scaled, contrasts, denominator_df)


def hotelling_scaled(statistic: float, contrasts: int, df: float) -> tuple[float, float]:
    """Hotelling's T² on the scale of an F distribution.

    Parameters
    ----------
    statistic, contrasts, df
        As for `hotelling_p`.

    Returns
    -------
    tuple of float
        The F ratio times `contrasts`, and the degrees of freedom of its denominator.
    """
    return statistic * (df - contrasts + 1) / df, df - contrasts + 1


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) step-down adjustment for multiple tests.

    Parameters
    ----------
    p_values
        One for each test of the family.

    Returns
    -------
    list of float
        The adjusted P values, in the order given.
    """
    order = np.argsort(p_values, kind="stable")
    ascending, tests_left = np.array(p_values, dtype=np.float64)[order], np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(ascending * tests_left)
    return [min(1.0, float(p)) for p in adjusted]


def wald_chi_squared(contrasts: Floats, covariance: Floats) -> tuple[float, int]:
    """Wald's test that several contrasts of AUCs are all 0 (DeLong 1988).

    Parameters
    ----------
    contrasts, covariance
        The estimated contrasts, and their covariance matrix, which may be singular.

    Returns
    -------
    statistic, df
        χ², and the rank of the covariance. Both are 0 where the contrasts depart from 0 in a direction that has no
        variance, which no test can judge.
    """
    variances, directions = np.linalg.eigh(covariance)
    kept = variances > max(variances.max(), 0) * _NEGLIGIBLE_EIGENVALUE
    along = (directions * contrasts[:, None]).sum(axis=0)
    if (np.abs(along[~kept]) > _NEGLIGIBLE_CONTRAST).any():
        return 0.0, 0
    return float((along[kept] ** 2 / variances[kept]).sum()), int(kept.sum())
