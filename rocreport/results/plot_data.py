"""What the figures draw. No view of a continuous test pairs an observed value with a participant's state."""

from dataclasses import dataclass

import numpy as np

from rocreport.stats.arrays import Floats
from rocreport.stats.roc.curve import RocCurve

# Under a third of a millimetre on the largest figure.
_STEPS_ALONG_AN_AXIS = 400


@dataclass(frozen=True)
class Line:
    """The vertices of a line, thinned to what print can show. For a ROC curve, x is 1 − specificity."""

    x: Floats
    y: Floats


@dataclass(frozen=True)
class Band:
    """Pointwise limits for sensitivity at each false positive rate."""

    x: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Distribution:
    """Results by state, in ascending order of the test's own scale.

    A continuous test has `edges`, one more than its bins, and one of them is the primary cut-off. Any other test
    has `categories`: its values or levels. With `includes_zero`, the lowest logarithmic bin also holds the zeros.
    With `log_odds`, the edges are those of a risk on that scale.
    """

    positive: tuple[int, ...]
    negative: tuple[int, ...]
    edges: tuple[float, ...] = ()
    categories: tuple[float | str, ...] = ()
    logarithmic: bool = False
    includes_zero: bool = False
    log_odds: bool = False


@dataclass(frozen=True)
class Profile:
    """Accuracy and expected cost at ascending cut-offs: on a grid for a continuous test, by index for levels."""

    cutoff: Floats
    sensitivity: Floats
    specificity: Floats
    cost: Floats | None


@dataclass(frozen=True)
class PredictiveCurves:
    """The primary cut-off's predictive values at each prevalence. NaN where one is undefined."""

    prevalence: Floats
    ppv: Floats
    npv: Floats


@dataclass(frozen=True)
class DecisionCurve:
    """Net benefit of the primary rule, and of treating everyone, at each threshold probability."""

    prevalence: float
    threshold: Floats
    test: Floats
    everyone: Floats


def thinned(x: Floats, y: Floats) -> Line:
    """Keeps the points on both sides of every move to another cell of a fine grid over the unit square."""
    if len(x) <= 2 * _STEPS_ALONG_AN_AXIS:
        return Line(x, y)
    moves = np.diff(np.floor(x * _STEPS_ALONG_AN_AXIS)).astype(np.bool_)
    moves |= np.diff(np.floor(y * _STEPS_ALONG_AN_AXIS)).astype(np.bool_)
    kept = np.append(True, moves) | np.append(moves, True)
    return Line(x[kept], y[kept])


def roc_line(curve: RocCurve) -> Line:
    vertices = curve.vertices()
    return thinned(curve.fp[vertices] / curve.n_controls, curve.tp[vertices] / curve.n_cases)
