"""Ratios of two tests' predictive values and likelihood ratios, in the same participants.

A paired table has eight cells. The cases come first: positive on the first test only, on the second only, on both
and on neither. The same four of the controls follow.
"""

from math import exp, inf
from typing import Any

from rocreport.stats.arrays import Floats, Limits
from rocreport.stats.counts.contingency import CellStatistic, standard_error

_LARGEST_LOG = 100


def _with_result(cells: tuple[Any, ...], positive: bool) -> tuple[Any, Any]:
    """How many of one state have this result on the first test, and on the second."""
    first_only, second_only, both, neither = cells
    return (first_only + both, second_only + both) if positive else (second_only + neither, first_only + neither)


def ratio_of_likelihood_ratios(positive: bool) -> CellStatistic:
    """The first test's likelihood ratio for one result, over the second's.

    Parameters
    ----------
    positive
        Whether the result is a positive one.

    Returns
    -------
    callable
        The ratio as a function of a paired table's cells.
    """

    def ratio(*cells: Any) -> Any:
        cases, controls = _with_result(cells[:4], positive), _with_result(cells[4:], positive)
        return cases[0] * controls[1] / (cases[1] * controls[0])

    return ratio


def ratio_of_predictive_values(positive: bool, prevalence: float | None) -> CellStatistic:
    """The first test's predictive value for one result, over the second's.

    Parameters
    ----------
    positive
        Whether the result is a positive one.
    prevalence
        That at which both hold. None means the sample's.

    Returns
    -------
    callable
        The ratio as a function of a paired table's cells.
    """

    def ratio(*cells: Any) -> Any:
        cases, controls = _with_result(cells[:4], positive), _with_result(cells[4:], positive)
        if prevalence is not None:
            n_cases, n_controls = sum(cells[:4]), sum(cells[4:])
            cases = cases[0] * prevalence * n_controls, cases[1] * prevalence * n_controls
            controls = controls[0] * (1 - prevalence) * n_cases, controls[1] * (1 - prevalence) * n_cases
        right = cases if positive else controls
        return right[0] * (cases[1] + controls[1]) / (right[1] * (cases[0] + controls[0]))

    return ratio


def log_limits(ratio: CellStatistic, cells: Floats, z: float) -> Limits:
    """The delta method on the log scale (Moskowitz and Pepe 2006; Roldán Nofuentes and Luna del Castillo 2007).

    Parameters
    ----------
    ratio, cells
        A function of a paired table, and the table. No cell may be 0.
    z
        The critical value.

    Returns
    -------
    low, high : float
    """
    value = float(ratio(*cells))
    margin = z * standard_error(ratio, cells) / value
    return value * exp(-margin), value * exp(margin) if margin < _LARGEST_LOG else inf
