"""Choosing a cut-off on a curve, choosing again in each resample, and the spread of those choices."""

from dataclasses import dataclass
from math import inf, isqrt

import numpy as np

from rocreport.stats.arrays import Floats, Ints
from rocreport.stats.resampling.bootstrap import Resamples
from rocreport.stats.roc.criteria import Loss
from rocreport.stats.roc.curve import RocCurve

# Far wider than the rounding error of any loss; whatever comes this close is compared exactly.
_NEAR = 1 + 1e-9


@dataclass(frozen=True)
class Candidates:
    """The points of a curve at which a criterion can be best.

    Attributes
    ----------
    points
        Their indices, most sensitive first.
    strictest
        The first point after "nobody is positive" whose threshold is allowed.
    """

    points: Ints
    strictest: int


def candidates(curve: RocCurve, floor: float = -inf, ceiling: float = inf) -> Candidates:
    """The points of a curve that no other equals on one measure and beats on the other.

    Parameters
    ----------
    curve
        With a case and a control.
    floor, ceiling
        A threshold must lie above `floor` and at most at `ceiling`, as where results are censored. Calling everyone or
        nobody positive is always allowed.

    Returns
    -------
    Candidates
        Never empty.
    """
    allowed = (curve.threshold > floor) & (curve.threshold <= ceiling)
    allowed[[0, -1]] = True
    points = np.flatnonzero(allowed)
    strictest = int(points[1])
    points = points[np.diff(curve.fp[points], append=curve.n_controls + 1) > 0]
    points = points[np.diff(curve.tp[points], prepend=-1) > 0]
    return Candidates(points[::-1], strictest)


def losses_along(curve: RocCurve, loss: Loss, points: Ints | slice = slice(None)) -> Floats:
    """A criterion's loss at many points of a curve, in floating point.

    Parameters
    ----------
    curve, loss
        The curve and the criterion.
    points
        Indices into the curve. By default, all.

    Returns
    -------
    ndarray
        A loss for each point. Settle near ties with `exact_loss`.
    """
    fn, fp = (curve.n_cases - curve.tp[points]).astype(np.float64), curve.fp[points].astype(np.float64)
    return np.asarray(loss(fn, fp, float(curve.n_cases), float(curve.n_controls)))


def exact_loss(curve: RocCurve, loss: Loss, point: int) -> int:
    """A criterion's loss at one point of a curve, with no rounding.

    Parameters
    ----------
    curve, loss
        The curve and the criterion.
    point
        An index into the curve.

    Returns
    -------
    int
        Comparable only with the same loss on the same curve.
    """
    return int(loss(curve.n_cases - int(curve.tp[point]), int(curve.fp[point]), curve.n_cases, curve.n_controls))


def optima(curve: RocCurve, among: Candidates, loss: Loss) -> list[int]:
    """Every point of a curve at which a criterion is best, compared exactly.

    Parameters
    ----------
    curve, among
        The curve and its `candidates`.
    loss
        The criterion.

    Returns
    -------
    list of int
        The tied points in order of preference: everyone positive, nobody positive, then the most sensitive.
    """
    rough = losses_along(curve, loss, among.points)
    exact = {point: exact_loss(curve, loss, point) for point in among.points[rough <= rough.min() * _NEAR].tolist()}
    least = min(exact.values())
    best = [point for point, value in exact.items() if value == least]
    return sorted(best, key=lambda point: (curve.fp[point] < curve.n_controls, curve.tp[point] > 0))


def choose_again(resamples: Resamples, curve: RocCurve, among: Candidates, losses: list[Loss]) -> Floats:
    """Repeat the choice of cut-offs in each bootstrap resample, breaking ties as `optima` does.

    Parameters
    ----------
    resamples
        Drawn from the sample behind `curve`.
    curve, among
        That sample's curve and its `candidates`.
    losses
        A criterion for each cut-off.

    Returns
    -------
    ndarray of shape (resamples, losses, 3)
        The point of `curve` that was chosen, then its sensitivity and specificity in that resample.
    """
    cases, controls = resamples.cases.total, resamples.controls.total
    errors = _errors(resamples, _in_contention(resamples, among.points, losses))
    tp, fp = np.stack([_best_counts(loss, *errors) for loss in losses], axis=-1)
    # The rule is the resample's own: its threshold is the lowest score among the cases that it detects.
    point = np.maximum(resamples.cases.point_reaching(tp), among.strictest)
    point = np.where(fp == controls, curve.last, np.where(tp == 0, 0, point))
    return np.stack((point, tp / cases, 1 - fp / controls), axis=-1)


def _errors(resamples: Resamples, points: Ints) -> tuple[Floats, Floats, Floats, Floats]:
    """The arguments of a loss, at these points in each resample."""
    cases, controls = resamples.cases.total, resamples.controls.total
    return cases - resamples.cases.at(points), resamples.controls.at(points), cases, controls


def _in_contention(resamples: Resamples, points: Ints, losses: list[Loss]) -> Ints:
    """The stretch of `points` outside which none can win or tie, found from about √n evenly spaced probes.

    Between two neighbouring probes no point has fewer misses than the first, or fewer false alarms than the second.
    """
    probes = np.append(np.arange(0, len(points), max(1, isqrt(len(points)))), len(points) - 1)
    fn, fp, *totals = _errors(resamples, points[probes])
    best_between = fn[:, :-1], fp[:, 1:], *totals
    could_win = [loss(*best_between) <= loss(fn, fp, *totals).min(axis=1, keepdims=True) for loss in losses]
    possible = np.flatnonzero(np.any(could_win, axis=(0, 1)))
    return points[probes[possible[0]] : probes[possible[-1] + 1] + 1]


def _best_counts(loss: Loss, fn: Floats, fp: Floats, cases: Floats, controls: Floats) -> Floats:
    """Each resample's tp and fp at its best point, with ties broken as in `optima`."""
    value, rows = loss(fn, fp, cases, controls), np.arange(len(fn))
    first = value.argmin(axis=1)
    nobody_ties = (fn[:, -1] == cases[:, 0]) & (value[:, -1] == value[rows, first]) & (fp[rows, first] < controls[:, 0])
    best = np.where(nobody_ties, -1, first)
    return np.array([cases[:, 0] - fn[rows, best], fp[rows, best]])


def share_with_no_cutoff(curve: RocCurve, choices: Floats) -> float:
    """How often a criterion found it best to call everyone, or nobody, positive.

    Parameters
    ----------
    curve
        The sample's curve.
    choices
        One criterion's part of `choose_again`, of shape (resamples, 3).

    Returns
    -------
    float
        A share of the resamples.
    """
    return float(np.isin(choices[:, 0], (0, curve.last)).mean())


def middle_choices(choices: Floats, tail: float) -> tuple[int, int]:
    """The middle of the resampled choices, rounded outwards to points of the curve.

    It is no confidence interval: a resample can choose only among the values that were observed.

    Parameters
    ----------
    choices
        One criterion's part of `choose_again`, of shape (resamples, 3).
    tail
        The share to leave out at each end, such as 0.025.

    Returns
    -------
    strictest, most_lenient
        Indices into the curve.
    """
    chosen = choices[:, 0]
    return int(np.quantile(chosen, tail, method="lower")), int(np.quantile(chosen, 1 - tail, method="higher"))
