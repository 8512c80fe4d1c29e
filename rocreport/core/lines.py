"""Lines thinned to what print can show."""

import numpy as np

from rocreport.results.plot_data import Line
from rocreport.stats.arrays import Floats
from rocreport.stats.roc.curve import RocCurve

# Under a third of a millimetre on the largest figure.
_STEPS_ALONG_AN_AXIS = 400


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
