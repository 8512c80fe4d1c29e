"""Smoothed ROC curves."""

from dataclasses import dataclass

import numpy as np

from rocreport.stats.arrays import Floats, Ints, quantiles
from rocreport.stats.roc.curve import RocCurve

_MOST_KERNELS = 2000


@dataclass(frozen=True)
class SmoothCurve:
    """A fitted ROC curve.

    Attributes
    ----------
    false_positive_rate, sensitivity
        Points for drawing it, from (0, 0) to (1, 1).
    auc
        The area under the fitted curve.
    intercept, slope
        The binormal parameters a and b. None for a kernel estimate.
    """

    false_positive_rate: Floats
    sensitivity: Floats
    auc: float
    intercept: float | None = None
    slope: float | None = None


def binormal(curve: RocCurve) -> SmoothCurve | None:
    """Binormal ROC curve: Φ⁻¹(sensitivity) = intercept + slope · Φ⁻¹(1 − specificity).

    It is fitted by least squares to the points off the edges of the unit square, so it reads only ranks. As in pROC,
    the false positive rate is the response.

    Parameters
    ----------
    curve
        The empirical curve.

    Returns
    -------
    SmoothCurve or None
        None without two such points that differ on both axes.
    """
    from scipy.special import ndtr, ndtri

    inner = (curve.tp > 0) & (curve.tp < curve.n_cases) & (curve.fp > 0) & (curve.fp < curve.n_controls)
    x, y = ndtri(curve.false_positive_rate[inner]), ndtri(curve.sensitivity[inner])
    if len(x) < 2 or x[0] == x[-1] or y[0] == y[-1]:
        return None
    centred_x, centred_y = x - x.mean(), y - y.mean()
    slope = float((centred_y**2).sum() / (centred_x * centred_y).sum())
    intercept = float(y.mean() - slope * x.mean())
    rates = np.concatenate(([0], ndtr(np.linspace(-4, 4, 161)), [1]))
    area = float(ndtr(intercept / np.hypot(1, slope)))
    return SmoothCurve(rates, ndtr(intercept + slope * ndtri(rates)), area, intercept, slope)


def kernel(curve: RocCurve) -> SmoothCurve | None:
    """ROC curve from Gaussian kernel estimates of the two distributions (Zou, Hall and Shapiro 1997; Lloyd 1998).

    Cases and controls each have Silverman's bandwidth.

    Parameters
    ----------
    curve
        The empirical curve, whose thresholds are the scores.

    Returns
    -------
    SmoothCurve or None
        None where all the cases, or all the controls, have the same score.
    """
    from scipy.special import ndtr

    fits = [_kernels(curve.threshold[:0:-1], np.diff(reached)[::-1]) for reached in (curve.tp, curve.fp)]
    if fits[0] is None or fits[1] is None:
        return None
    (cases, case_shares, case_width), (controls, control_shares, control_width) = fits[0], fits[1]
    beats = ndtr((cases[:, None] - controls) / np.hypot(case_width, control_width))
    area = float((beats * case_shares[:, None] * control_shares).sum())

    spread = np.linspace(-3, 3, 7)[:, None]
    near_scores = np.append(cases + spread * case_width, controls + spread * control_width)
    thresholds = np.quantile(near_scores, np.linspace(1, 0, 300))[:, None]
    x = (ndtr((controls - thresholds) / control_width) * control_shares).sum(axis=1)
    y = (ndtr((cases - thresholds) / case_width) * case_shares).sum(axis=1)
    return SmoothCurve(np.concatenate(([0], x, [1])), np.concatenate(([0], y, [1])), area)


def _kernels(scores: Floats, count: Ints) -> tuple[Floats, Floats, float] | None:
    """The kernels' centres and weights, and their bandwidth. Many scores are stood for by evenly spaced quantiles."""
    scores, count = scores[count > 0], count[count > 0]
    if len(scores) < 2:
        return None
    n = int(count.sum())
    deviation = np.sqrt((count * (scores - np.average(scores, weights=count)) ** 2).sum() / (n - 1))
    lower, upper = quantiles(scores, count, np.array([0.25, 0.75]))
    width = float(0.9 * (min(deviation, (upper - lower) / 1.34) or deviation) * n**-0.2)
    if not 0 < width < np.inf:
        return None
    if len(scores) <= _MOST_KERNELS:
        return scores, count / n, width
    centres = quantiles(scores, count, (np.arange(_MOST_KERNELS) + 0.5) / _MOST_KERNELS)
    return centres, np.full(_MOST_KERNELS, 1 / _MOST_KERNELS), width
