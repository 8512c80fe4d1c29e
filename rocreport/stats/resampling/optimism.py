"""How much a chosen cut-off's sensitivity and specificity flatter it, by the double bootstrap (Efron 1983).

A resample's optimism is its own rule's accuracy there, less that rule's accuracy in the data that it was drawn from.
From this is taken the same difference for the printed rule, which averages zero and holds most of the noise.
"""

from math import inf, sqrt

import numpy as np

from rocreport.stats.arrays import Floats, Ints, Limits
from rocreport.stats.resampling.bootstrap import Resamples, Statistic
from rocreport.stats.roc.curve import RocCurve


def rates_at(points: Ints, resamples: Resamples) -> Floats:
    """Sensitivity and specificity of given cut-offs in each resample.

    Parameters
    ----------
    points
        Points of the sample's curve: one row for all resamples, or a row for each.
    resamples
        Drawn from that sample.

    Returns
    -------
    ndarray of shape (resamples, points, 2)
        Sensitivity, then specificity.
    """
    cases, controls = resamples.cases, resamples.controls
    return np.stack((cases.at(points) / cases.total, 1 - controls.at(points) / controls.total), axis=-1)


def first_level(curve: RocCurve, printed: Ints, choices: Floats, at_printed: Floats) -> Floats:
    """Optimism of the cut-offs that were chosen in each resample, judged against the sample.

    Parameters
    ----------
    curve, printed
        The sample's curve, and the point that each criterion chose on it.
    choices, at_printed
        The resamples' `choose_again`, and their `rates_at` the printed points.

    Returns
    -------
    ndarray of shape (resamples, criteria, 2)
        In sensitivity, then in specificity.
    """

    def in_sample(points: Ints) -> Floats:
        return np.stack((curve.tp[points] / curve.n_cases, 1 - curve.fp[points] / curve.n_controls), axis=-1)

    return choices[..., 1:] - in_sample(choices[..., 0].astype(np.int64)) - (at_printed - in_sample(printed))


def second_level(choose: Statistic, printed: Ints, first: Resamples, second: Resamples) -> Floats:
    """Optimism of the cut-offs that are chosen in a resample of each resample, judged against its parent.

    Parameters
    ----------
    choose
        `choose_again`, given all but its resamples.
    printed
        The point that each criterion chose in the sample.
    first, second
        Resamples, and one drawn from each of them.

    Returns
    -------
    ndarray of shape (resamples, criteria, 2)
        In sensitivity, then in specificity.
    """
    choices = choose(second)
    in_first = rates_at(choices[..., 0].astype(np.int64), first)
    return choices[..., 1:] - in_first - (rates_at(printed, second) - rates_at(printed, first))


def double_bootstrap(first: Floats, second: Floats) -> Floats:
    """Efron's (1983) double-bootstrap estimate of optimism.

    The first level falls short of the true optimism by about as much as the second falls short of the first.

    Parameters
    ----------
    first, second
        From `first_level` and `second_level`. Their numbers of resamples may differ.

    Returns
    -------
    ndarray of shape (criteria, 2)
        What to subtract from the observed sensitivity and specificity.
    """
    return np.asarray(2 * first.mean(axis=0) - second.mean(axis=0))


def shifted_limits(observed: Limits, shift: float) -> Limits:
    """The wider, at each end, of a rate's uncorrected interval and its location-shifted one (Noma et al. 2021).

    Alone, the shifted interval leaves out a true rate near 100% after even a slight correction.

    Parameters
    ----------
    observed
        The limits of the uncorrected rate.
    shift
        The corrected rate less the uncorrected one.

    Returns
    -------
    low, high
        Within 0 and 1.
    """
    low, high = observed
    return max(low + min(shift, 0), 0.0), min(high + max(shift, 0), 1.0)


def recovered_ratio_limits(above: tuple[float, float, float], below: tuple[float, float, float]) -> Limits:
    """Limits for a ratio of two independent rates, recovered from the limits of each (MOVER-R; Donner and Zou 2012).

    Parameters
    ----------
    above, below
        The numerator and the denominator, each as its value, lower limit and upper limit. Not both values 0.

    Returns
    -------
    low, high
        `low` is 0 where the numerator's lower limit is, and `high` is infinite where the denominator's is 0.
    """

    def least(top: float, top_low: float, bottom: float, bottom_high: float) -> float:
        """The smaller root of Fieller's quadratic, in the form that survives a denominator of 0."""
        linear, constant = top * bottom, top_low * (2 * top - top_low)
        square = bottom_high * (2 * bottom - bottom_high)
        return constant / (linear + sqrt(max(linear**2 - constant * square, 0))) if constant else 0.0

    inverse = least(below[0], below[1], above[0], above[2])
    return least(above[0], above[1], below[0], below[2]), 1 / inverse if inverse else inf
