"""Likelihood ratios and odds ratios.

The cells are named for a positive result. For a negative one, pass fn, tp, tn, fp. Counts may be fractional.
"""

from collections.abc import Callable
from math import exp, inf, isinf, log, sqrt
from typing import Any

from rocreport.stats.arrays import Limits
from rocreport.stats.distributions import score_limit

# No ratio of counts within our limits has a logarithm this large.
_LARGEST_LOG = 100.0
_LARGEST_PAIRED_LOG = 25.0


def likelihood_ratio(tp: Any, fn: Any, fp: Any, tn: Any) -> Any:
    """Likelihood ratio of a test result.

    Parameters
    ----------
    tp, fn, fp, tn
        The cells of the 2×2 table. Scalars or arrays.

    Returns
    -------
    float or ndarray
        The result's rate in cases over that in controls. Undefined where nobody has it, or a group is empty.
    """
    return tp * (fp + tn) / (fp * (tp + fn))


def odds_ratio(tp: Any, fn: Any, fp: Any, tn: Any) -> Any:
    """Diagnostic odds ratio.

    Parameters
    ----------
    tp, fn, fp, tn
        The cells of the 2×2 table. Scalars or arrays.

    Returns
    -------
    float or ndarray
        The result's odds in cases over those in controls. Undefined where a row or column is empty.
    """
    return tp * tn / (fn * fp)


def koopman(tp: float, fn: float, fp: float, tn: float, z: float) -> Limits:
    """Koopman's (1984) score limits for a likelihood ratio.

    Parameters
    ----------
    tp, fn, fp, tn
        The cells of the 2×2 table. Needs a case, a control, and tp + fp > 0.
    z
        The two-sided critical value, such as 1.96.

    Returns
    -------
    low, high
        `low` is 0 where tp is 0, and `high` is infinite where fp is 0.
    """
    cases, controls = tp + fn, fp + tn

    def is_inside(log_ratio: float) -> bool:
        ratio = exp(log_ratio)
        linear = ratio * (cases + fp) + tp + controls
        root = sqrt(max(linear**2 - 4 * ratio * (cases + controls) * (tp + fp), 0))
        rate_in_controls = 2 * (tp + fp) / (linear + root)
        rate_in_cases = ratio * rate_in_controls
        variance = rate_in_cases * ((1 - rate_in_cases) / cases + ratio * (1 - rate_in_controls) / controls)
        return (tp / cases - ratio * fp / controls) ** 2 <= z**2 * variance

    return _score_limits(is_inside, tp * controls, fp * cases, _LARGEST_LOG)


def simel(tp: float, fn: float, fp: float, tn: float, z: float) -> Limits:
    """Simel's (1991) log limits for a likelihood ratio.

    Parameters
    ----------
    tp, fn, fp, tn
        The cells of the 2×2 table. None may be 0.
    z
        The two-sided critical value, such as 1.96.

    Returns
    -------
    low, high
        The confidence limits.
    """
    se_of_log = sqrt(1 / tp - 1 / (tp + fn) + 1 / fp - 1 / (fp + tn))
    return _log_limits(likelihood_ratio(tp, fn, fp, tn), z * se_of_log)


def miettinen_nurminen(tp: float, fn: float, fp: float, tn: float, z: float) -> Limits:
    """Miettinen and Nurminen's (1985) score limits for an odds ratio.

    Parameters
    ----------
    tp, fn, fp, tn
        The cells of the 2×2 table. No row or column may be empty.
    z
        The two-sided critical value, such as 1.96.

    Returns
    -------
    low, high
        `low` is 0 where tp or tn is 0, and `high` is infinite where fn or fp is 0.
    """
    n = max(tp + fn + fp + tn, 2)

    def shifted(shift: float) -> tuple[float, ...]:
        """The table with the same margins and `shift` more true positives."""
        return tp + shift, fn - shift, fp - shift, tn + shift

    def is_inside(shift: float) -> bool:
        return shift**2 * sum(1 / cell for cell in shifted(shift)) * (n - 1) / n <= z**2

    def limit(furthest_shift: float) -> float:
        return float(odds_ratio(*shifted(score_limit(is_inside, 0.0, furthest_shift))))

    low = limit(-min(tp, tn)) if tp and tn else 0.0
    high = limit(min(fn, fp)) if fn and fp else inf
    return low, high


def woolf(tp: float, fn: float, fp: float, tn: float, z: float) -> Limits:
    """Woolf's (1955) log limits for an odds ratio.

    Parameters
    ----------
    tp, fn, fp, tn
        The cells of the 2×2 table. None may be 0.
    z
        The two-sided critical value, such as 1.96.

    Returns
    -------
    low, high
        The confidence limits.
    """
    se_of_log = sqrt(1 / tp + 1 / fn + 1 / fp + 1 / tn)
    return _log_limits(odds_ratio(tp, fn, fp, tn), z * se_of_log)


def _log_limits(ratio: float, margin: float) -> Limits:
    return ratio * exp(-margin), ratio * exp(min(margin, _LARGEST_LOG))


def tang(first_only: float, second_only: float, both: float, z: float) -> Limits:
    """Score limits for the ratio of two paired proportions (Nam and Blackwelder 2002; Tang, Tang and Chan 2003).

    Those negative on both tests do not enter, so they need not have been verified.

    Parameters
    ----------
    first_only, second_only, both
        The numbers positive on the first test alone, on the second alone, and on both. Not all 0.
    z
        The two-sided critical value, such as 1.96.

    Returns
    -------
    low, high
        For the first over the second. They leave out 1 just when Tango's limits leave out 0.
    """
    first, second, either = first_only + both, second_only + both, first_only + second_only + both

    def is_inside(log_ratio: float) -> bool:
        ratio = exp(log_ratio)
        linear = second * ratio**2 - either - second_only
        constant = second_only * (1 - ratio) * either
        root = sqrt(max(linear**2 - 4 * (1 + ratio) * constant, 0))
        # The larger root of the quadratic, in whichever form does not cancel.
        expected = -2 * constant / (root + linear) if linear > 0 else (root - linear) / (2 * (1 + ratio))
        return (first - ratio * second) ** 2 <= z**2 * ((1 + ratio) * expected + either * (ratio - 1))

    return _score_limits(is_inside, first, second, _LARGEST_PAIRED_LOG)


def _score_limits(is_inside: Callable[[float], bool], above: float, below: float, largest: float) -> Limits:
    """For the ratio of `above` to `below`. `is_inside` takes its logarithm, which is within ±`largest`."""
    start = -largest if above == 0 else largest if below == 0 else log(above / below)
    low = exp(score_limit(is_inside, start, -largest)) if above else 0.0
    return low, exp(score_limit(is_inside, start, largest)) if below else inf


def post_test_probability(ratio: float, prevalence: float) -> float:
    """Probability of the condition after a test result, by Bayes' rule.

    Parameters
    ----------
    ratio
        The result's likelihood ratio, which may be infinite.
    prevalence
        The probability before the test, strictly between 0 and 1.

    Returns
    -------
    float
        From 0 to 1.
    """
    return 1.0 if isinf(ratio) else ratio * prevalence / (ratio * prevalence + 1 - prevalence)
