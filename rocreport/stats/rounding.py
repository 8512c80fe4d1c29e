"""Short numbers that divide the data exactly as long ones do."""

from decimal import ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from math import ceil, floor, log10

_PRINTED_AS_RECORDED = 4
_FEWEST_DIGITS = 3


def significant_digits(value: float) -> int:
    """How many significant digits a number was recorded with.

    Parameters
    ----------
    value
        A finite number.

    Returns
    -------
    int
        The digits of its shortest exact form, without leading or trailing zeros.
    """
    return len(Context(prec=17).normalize(Decimal(repr(value))).as_tuple().digits)


def shortened(threshold: float, next_below: float) -> float:
    """Round a threshold of more than four digits down, without changing anyone's classification.

    Parameters
    ----------
    threshold
        An observed score, for the rule "positive if score ≥ threshold".
    next_below
        The next lower score observed.

    Returns
    -------
    float
        The value with the fewest digits, from three on, that stays above `next_below`.
    """
    exact, digits = Decimal(repr(threshold)), significant_digits(threshold)
    if digits > _PRINTED_AS_RECORDED:
        for precision in range(_FEWEST_DIGITS, digits):
            if (short := float(Context(precision, ROUND_FLOOR).plus(exact))) > next_below:
                return short
    return threshold


def roundest(low: float, high: float) -> float:
    """A round number between two others.

    Parameters
    ----------
    low, high
        Finite, with low < high.

    Returns
    -------
    float
        A number strictly between them with as few digits as possible, or `high` if there is none.
    """
    if low < 0 < high:
        return 0.0
    largest = ceil(log10(max(abs(low), abs(high))))
    middle = (Fraction(low) + Fraction(high)) / 2
    for exponent in range(largest, largest - 17, -1):
        for step in (10, 5):
            multiple = round(middle / Fraction(10) ** (exponent - 1) / step) * step
            if low < (value := float(f"{multiple}e{exponent - 1}")) < high:
                return value
    return high


def round_step(least: float) -> float:
    """A round width for bins or ticks.

    Parameters
    ----------
    least
        The smallest width allowed, above 0.

    Returns
    -------
    float
        The smallest of 1, 2, 2.5 or 5 times a power of ten that is at least `least`.
    """
    exponent = floor(log10(least))
    return next(step for digits in (1, 2, 2.5, 5, 10, 20) if (step := float(f"{digits}e{exponent}")) >= least)
