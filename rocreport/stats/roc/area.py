"""Areas under a curve, and Mann and Whitney's test of an AUC against 0.5."""

from bisect import bisect_right
from math import comb, sqrt

import numpy as np

from rocreport.stats.arrays import Floats
from rocreport.stats.distributions import two_sided_p
from rocreport.stats.estimate import Method
from rocreport.stats.roc.curve import RocCurve

# For each scale: the areas at which a grade starts, and the grades.
GRADES = {
    "traditional": ((0.6, 0.7, 0.8, 0.9), ("fail", "poor", "fair", "good", "excellent")),
    "strict": ((0.5, 0.75, 0.92, 0.97), ("below chance", "fair", "good", "very good", "excellent")),
}


def twice_u(curve: RocCurve) -> int:
    """Twice Mann and Whitney's (1947) U, which is a whole number although ties count half.

    Parameters
    ----------
    curve
        With a case and a control.

    Returns
    -------
    int
        2 for each pair in which the case scores higher than the control, plus 1 for each tied pair.
    """
    return int(np.diff(curve.fp) @ (curve.tp[1:] + curve.tp[:-1]))


def auc(curve: RocCurve) -> float:
    """Area under the empirical ROC curve, by the trapezoidal rule (Bamber 1975).

    Parameters
    ----------
    curve
        With a case and a control.

    Returns
    -------
    float
        The share of case-control pairs in which the case scores higher. Ties count half.
    """
    return twice_u(curve) / (2 * curve.n_cases * curve.n_controls)


def partial_area(false_positive_rate: Floats, sensitivity: Floats, measure: str, start: float, end: float) -> Floats:
    """Area under part of a ROC curve, with straight lines between its points.

    Parameters
    ----------
    false_positive_rate, sensitivity
        The points, from (0, 0) to (1, 1) along the last axis. Other axes hold more curves.
    measure
        "specificity" or "sensitivity": the axis that is restricted.
    start, end
        The range of `measure`, lower end first.

    Returns
    -------
    ndarray
        The area of each curve, from 0 to `end` − `start`.
    """
    if measure == "sensitivity":
        return _area_between(sensitivity, 1 - false_positive_rate, start, end)
    return _area_between(false_positive_rate, sensitivity, 1 - end, 1 - start)


def _area_between(x: Floats, y: Floats, start: float, end: float) -> Floats:
    clipped = np.clip(x, start, end)
    run = np.diff(x)
    slope = np.divide(np.diff(y), run, out=np.zeros_like(run), where=run > 0)
    middle = (clipped[..., 1:] + clipped[..., :-1]) / 2
    return np.asarray((np.diff(clipped) * (y[..., :-1] + slope * (middle - x[..., :-1]))).sum(axis=-1))


def chance_area(start: float, end: float) -> float:
    """Partial area of a test that is no better than chance.

    Parameters
    ----------
    start, end
        The range of specificity, or of sensitivity.

    Returns
    -------
    float
        The area under the diagonal over that range.
    """
    return (end - start) * (2 - start - end) / 2


def standardised_area(area: float, start: float, end: float) -> float:
    """McClish's (1989) standardised partial area. It has no meaning below chance.

    Parameters
    ----------
    area
        The partial area.
    start, end
        Its range, with start < end.

    Returns
    -------
    float
        0.5 for chance, and 1 for a perfect test.
    """
    chance = chance_area(start, end)
    return (1 + (area - chance) / (end - start - chance)) / 2


def precision(sensitivity: Floats | float, false_positive_rate: Floats | float, prevalence: Floats | float) -> Floats:
    """Positive predictive value, by Bayes' rule.

    Parameters
    ----------
    sensitivity, false_positive_rate, prevalence
        Proportions, or arrays of them.

    Returns
    -------
    ndarray
        NaN for a rule that calls nobody positive.
    """
    detected = prevalence * sensitivity
    return np.asarray(detected / (detected + (1 - prevalence) * false_positive_rate))


def average_precision(recall: Floats, precision: Floats) -> float:
    """Average precision, with no interpolation between points, as in scikit-learn.

    Parameters
    ----------
    recall, precision
        The points of the precision-recall curve, in order of rising recall.

    Returns
    -------
    float
        The sum of each precision times the gain in recall at its point.
    """
    return float((np.diff(recall, prepend=0) * precision).sum())


def grade(area: float, scale: str) -> str:
    """The conventional word for an AUC.

    Parameters
    ----------
    area
        The AUC. One on a boundary takes the higher grade.
    scale
        A key of `GRADES`.

    Returns
    -------
    str
        Such as "good".
    """
    edges, words = GRADES[scale]
    return words[bisect_right(edges, area)]


_EXACT_BELOW = 50


def mann_whitney_p(curve: RocCurve) -> tuple[float, Method] | None:
    """Mann and Whitney's (1947) two-sided test of an AUC against 0.5.

    It is exact with no ties and under 50 in each group. Otherwise it is the normal approximation, corrected for ties
    and continuity.

    Parameters
    ----------
    curve
        Of independent participants.

    Returns
    -------
    tuple or None
        The P value and its method. None where every score is the same.
    """
    if curve.last == 1:
        return None
    n_cases, n_controls = curve.n_cases, curve.n_controls
    n, pairs, u = n_cases + n_controls, n_cases * n_controls, twice_u(curve) / 2
    if curve.last == n and max(n_cases, n_controls) < _EXACT_BELOW:
        extreme = _orderings_up_to(int(min(u, pairs - u)), n_cases, n_controls)
        return min(1.0, 2 * extreme / comb(n, n_cases)), Method.MANN_WHITNEY_EXACT
    tied = np.diff(curve.tp + curve.fp).astype(np.float64)
    tie_correction = float((tied * (tied * tied - 1)).sum()) / (n * (n - 1))
    variance = pairs / 12 * (n + 1 - tie_correction)
    return two_sided_p(max(abs(u - pairs / 2) - 0.5, 0) / sqrt(variance)), Method.MANN_WHITNEY_NORMAL


def _orderings_up_to(u: int, n_cases: int, n_controls: int) -> int:
    """How many orderings have U ≤ u: the first coefficients of the Gaussian binomial ∏ (1 − qⁿ⁺ⁱ)/(1 − qⁱ)."""
    ways = [1] + [0] * u
    for i in range(1, n_cases + 1):
        for k in range(u, n_controls + i - 1, -1):
            ways[k] -= ways[k - n_controls - i]
        for k in range(i, u + 1):
            ways[k] += ways[k - i]
    return sum(ways)
