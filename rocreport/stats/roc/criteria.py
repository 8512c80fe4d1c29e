"""What makes one rule better than another: expected cost, net benefit, and the criteria for a cut-off.

Each criterion is a loss, written in whole numbers. Given Python integers it is exact; given arrays of floats it serves
a thousand resamples at once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from rocreport.stats.arrays import Floats, Rate


@dataclass(frozen=True)
class Utilities:
    """The gain from each outcome of testing, in any one unit. A cost is a negative utility.

    Attributes
    ----------
    true_positive, false_negative, false_positive, true_negative
        Exact, so that cut-offs of equal cost compare equal.
    """

    true_positive: Fraction
    false_negative: Fraction
    false_positive: Fraction
    true_negative: Fraction

    @property
    def cost_ratio(self) -> Fraction:
        """The harm of a miss over that of a false alarm. Needs both to be harms."""
        return (self.true_positive - self.false_negative) / (self.true_negative - self.false_positive)


def indifference_slope(cost_ratio: Fraction, prevalence: Fraction) -> Fraction:
    """Slope of the lines of equal expected cost in ROC space (Metz 1978).

    Parameters
    ----------
    cost_ratio
        The harm of a miss over that of a false alarm, above 0.
    prevalence
        Strictly between 0 and 1.

    Returns
    -------
    Fraction
        Exact, so that cut-offs of equal cost compare equal.
    """
    return (1 - prevalence) / (prevalence * cost_ratio)


def indifference_intercept(slope: Fraction) -> Fraction:
    """Intercept of the line in ROC space above which testing costs less than not testing.

    Parameters
    ----------
    slope
        From `indifference_slope`.

    Returns
    -------
    Fraction
        It puts the line through the cheaper of calling everyone and calling nobody positive.
    """
    return max(Fraction(0), 1 - slope)


def expected_cost(utilities: Utilities, prevalence: float, sensitivity: Rate, specificity: Rate) -> Rate:
    """Expected cost of acting on a test, for each person tested (Metz 1978).

    Parameters
    ----------
    utilities
        The gain from each outcome.
    prevalence, sensitivity, specificity
        Proportions. The last two may be arrays.

    Returns
    -------
    float or ndarray
        Minus the expected utility.
    """
    in_cases = sensitivity * float(utilities.true_positive) + (1 - sensitivity) * float(utilities.false_negative)
    in_controls = specificity * float(utilities.true_negative) + (1 - specificity) * float(utilities.false_positive)
    return 0.0 - (prevalence * in_cases + (1 - prevalence) * in_controls)


def net_benefit(
    threshold: Floats, prevalence: float, sensitivity: float | Floats, specificity: float | Floats
) -> Floats:
    """Net benefit of acting on a test (Vickers and Elkin 2006).

    Parameters
    ----------
    threshold
        The risks at which treating and not treating are equally good, each under 1.
    prevalence, sensitivity, specificity
        Proportions.

    Returns
    -------
    ndarray
        True positives for each person tested, less false positives weighted by the odds of `threshold`.
    """
    return prevalence * sensitivity - (1 - prevalence) * (1 - specificity) * threshold / (1 - threshold)


# Arguments: missed cases, false alarms, all cases, all controls.
Loss = Callable[[Any, Any, Any, Any], Any]


def youden_index(sensitivity: Rate, specificity: Rate) -> Rate:
    """Youden's (1950) J.

    Parameters
    ----------
    sensitivity, specificity
        Proportions, or arrays of them.

    Returns
    -------
    float or ndarray
        Their sum, less 1.
    """
    return sensitivity + specificity - 1


def distance_to_corner(sensitivity: Rate, specificity: Rate) -> Rate:
    """Distance in ROC space from a perfect test.

    Parameters
    ----------
    sensitivity, specificity
        Proportions, or arrays of them.

    Returns
    -------
    float or ndarray
        The Euclidean distance to the corner (0, 1).
    """
    squared: Any = (1 - sensitivity) ** 2 + (1 - specificity) ** 2
    distance: Rate = squared**0.5
    return distance


def youden(fn: Any, fp: Any, cases: Any, controls: Any) -> Any:
    """The loss that is least where Youden's (1950) J is greatest.

    Parameters
    ----------
    fn, fp, cases, controls
        The numbers of false negatives, false positives, cases and controls.

    Returns
    -------
    int or ndarray
        (1 − J) × cases × controls.
    """
    return fn * controls + fp * cases


def closest(fn: Any, fp: Any, cases: Any, controls: Any) -> Any:
    """The loss that is least where the curve is nearest to the corner (0, 1).

    Parameters
    ----------
    fn, fp, cases, controls
        The numbers of false negatives, false positives, cases and controls.

    Returns
    -------
    int or ndarray
        (distance × cases × controls)².
    """
    return (fn * controls) ** 2 + (fp * cases) ** 2


def least_cost(slope: Fraction) -> Loss:
    """The criterion of least expected cost (Metz 1978).

    Parameters
    ----------
    slope
        From `indifference_slope`.

    Returns
    -------
    Loss
        Least where the highest line of this slope touches the curve.
    """
    return lambda fn, fp, cases, controls: fn * (controls * slope.denominator) + fp * (cases * slope.numerator)


def min_sensitivity(minimum: Fraction) -> Loss:
    """The criterion of greatest specificity at a required sensitivity.

    Parameters
    ----------
    minimum
        The least sensitivity allowed.

    Returns
    -------
    Loss
        Among the rules that meet it, least for the fewest false positives, and then the fewest false negatives.
    """
    return lambda fn, fp, cases, controls: _constrained(fn, cases, fp, controls, 1 - minimum)


def min_specificity(minimum: Fraction) -> Loss:
    """The criterion of greatest sensitivity at a required specificity.

    Parameters
    ----------
    minimum
        The least specificity allowed.

    Returns
    -------
    Loss
        Among the rules that meet it, least for the fewest false negatives, and then the fewest false positives.
    """
    return lambda fn, fp, cases, controls: _constrained(fp, controls, fn, cases, 1 - minimum)


def _constrained(limited: Any, limited_total: Any, other: Any, other_total: Any, allowed: Fraction) -> Any:
    breaks_limit = limited * allowed.denominator > limited_total * allowed.numerator
    return (other + breaks_limit * (other_total + 1)) * (limited_total + 1) + limited
