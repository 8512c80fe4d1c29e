"""Confidence intervals for an AUC."""

from math import exp, log, sqrt

from rocreport.stats.arrays import Limits
from rocreport.stats.auc.delong import Covariance
from rocreport.stats.distributions import critical_value, score_limit
from rocreport.stats.estimate import Estimate, Method, widened

# Data are sparse where `misranked` is under the first, and very sparse under the second: the customary bounds for an
# expected count. DeLong's variance is then itself too uncertain to stand alone.
SPARSE, VERY_SPARSE = 5, 1


def logit(probability: float) -> float:
    """Log odds.

    Parameters
    ----------
    probability
        Strictly between 0 and 1.

    Returns
    -------
    float
        ln(p / (1 − p)).
    """
    return log(probability / (1 - probability))


def _expit(log_odds: float) -> float:
    return 1 / (1 + exp(-max(log_odds, -700.0)))


def logit_limits(value: float, se: float, critical: float) -> Limits:
    """Wald's limits on the logit scale, by the delta method.

    Parameters
    ----------
    value, se
        An estimate strictly between 0 and 1, and its standard error.
    critical
        The two-sided critical value, such as 1.96.

    Returns
    -------
    low, high
    """
    margin = critical * se / (value * (1 - value))
    return _expit(logit(value) - margin), _expit(logit(value) + margin)


def misranked(area: float, n_cases: float, n_controls: float) -> float:
    """How many of the smaller group an AUC misranks, in effect. DeLong's variance rests on these.

    Parameters
    ----------
    area
        The AUC.
    n_cases, n_controls
        The sizes of the groups.

    Returns
    -------
    float
        The smaller group, times the AUC's distance from the nearer of 0 and 1.
    """
    # Rounded, so that 10 × (1 − 0.9) is not under 1.
    return round(min(n_cases, n_controls) * min(area, 1 - area), 9)


def model_variance(area: float, n_cases: float, n_controls: float) -> float:
    """Variance of an estimated AUC: Hanley and McNeil's (1982), made symmetrical by Newcombe (2006, method 5).

    Parameters
    ----------
    area
        The true AUC.
    n_cases, n_controls
        The sizes of the groups, above 0.

    Returns
    -------
    float
        0 at an AUC of 0 or 1.
    """
    others = max((n_cases + n_controls) / 2 - 1, 0)
    shape = (1 - area) / (2 - area) + area / (1 + area)
    return area * (1 - area) * (1 + others * shape) / (n_cases * n_controls)


def plain_interval(area: float, covariance: Covariance, confidence: float) -> Estimate:
    """Wald's interval for an AUC (DeLong 1988; Obuchowski 1997 for clusters), as pROC prints it.

    Parameters
    ----------
    area, covariance
        The AUC and its variance.
    confidence
        Such as 0.95.

    Returns
    -------
    Estimate
        With limits cut off at 0 and 1. They coincide where the variance is 0.
    """
    return wald_interval(area, covariance.variance, covariance.df, confidence, lowest=0.0)


def wald_interval(value: float, variance: float, df: float | None, confidence: float, lowest: float) -> Estimate:
    """An estimate, plus and minus a multiple of its standard error.

    Parameters
    ----------
    value, variance
        An AUC or a difference of two, and its variance.
    df
        Degrees of freedom for Student's t, which clusters give. None for the normal distribution.
    confidence
        Such as 0.95.
    lowest
        The least that the value can be. The most is 1.

    Returns
    -------
    Estimate
        With limits cut off at those bounds.
    """
    margin = critical_value(confidence, df) * sqrt(variance)
    method = Method.DELONG if df is None else Method.OBUCHOWSKI
    return Estimate(value, max(lowest, value - margin), min(1.0, value + margin), method, sqrt(variance))


def logit_interval(
    area: float, covariance: Covariance | None, n_cases: float, n_controls: float, confidence: float
) -> Estimate:
    """DeLong's interval for an AUC on the logit scale; in sparse data, the wider of that and `newcombe_limits`.

    Parameters
    ----------
    area, covariance
        The AUC and its variance. Where that is None or 0, Newcombe's limits stand alone.
    n_cases, n_controls
        The sizes of the groups, divided by the design effect if there are clusters.
    confidence
        Such as 0.95.

    Returns
    -------
    Estimate
        Its method names Newcombe only if a limit is his.
    """
    z = critical_value(confidence, covariance.df if covariance else None)
    if covariance is None or not covariance.cautious_variance or area in (0, 1):
        return Estimate(area, *newcombe_limits(area, n_cases, n_controls, z), Method.NEWCOMBE_AUC)
    se = sqrt(covariance.cautious_variance)
    wald = Estimate(area, *logit_limits(area, se, z), Method.LOGIT_DELONG, se)
    if misranked(area, n_cases, n_controls) < SPARSE:
        return widened(wald, *newcombe_limits(area, n_cases, n_controls, z), Method.LOGIT_DELONG_NEWCOMBE)
    return wald


def newcombe_limits(area: float, n_cases: float, n_controls: float, z: float) -> Limits:
    """Score limits for an AUC (Newcombe 2006, method 5). They exist at an AUC of 0 or 1 too.

    Parameters
    ----------
    area
        The estimated AUC.
    n_cases, n_controls
        The sizes of the groups, above 0.
    z
        The two-sided critical value, such as 1.96.

    Returns
    -------
    low, high
        The confidence limits.
    """

    def is_inside(theta: float) -> bool:
        return (area - theta) ** 2 <= z**2 * model_variance(theta, n_cases, n_controls)

    return score_limit(is_inside, area, 0.0), score_limit(is_inside, area, 1.0)
