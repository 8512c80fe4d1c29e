"""Bootstrap limits for the ROC curve and a partial area."""

import numpy as np

from rocreport.stats.arrays import Floats
from rocreport.stats.counts.proportions import effective_wilson, wilson
from rocreport.stats.distributions import critical_value
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.resampling.bootstrap import Resamples
from rocreport.stats.roc.curve import RocCurve

GRID = np.linspace(0, 1, 101)
# The usual least counts for a large sample, and for a cell of a table.
_LARGE_GROUP, _SMALL_COUNT = 30, 5


def resampled_sensitivity(resamples: Resamples) -> Floats:
    """Each resample's ROC curve on a fixed grid, with straight lines through ties.

    Parameters
    ----------
    resamples
        Drawn from one sample.

    Returns
    -------
    ndarray of shape (resamples, 101)
        The sensitivity at each false positive rate of `GRID`.
    """
    cases, controls = resamples.cases, resamples.controls
    false_alarms = GRID * controls.total
    after = controls.point_reaching(np.minimum(np.floor(false_alarms + 1e-9) + 1, controls.total))
    fp, tp = controls.at(after - 1), cases.at(after - 1)
    along = (false_alarms - fp) / (controls.at(after) - fp)
    return (tp + along * (cases.at(after) - tp)) / cases.total


def band_limits(
    curve: RocCurve, resampled: Floats, z: float, tail: float, design_effect: float
) -> tuple[Floats, Floats]:
    """Pointwise percentile band for a ROC curve, widened near the corners, where resamples vary too little.

    It is at least as wide as Wilson's limits for the sensitivity alone, and as the error in the threshold alone
    implies.

    Parameters
    ----------
    curve, resampled
        The sample's curve, and its `resampled_sensitivity`.
    z, tail
        The critical value, and the matching share to leave out at each end: such as 1.96 and 0.025.
    design_effect
        1 for independent rows.

    Returns
    -------
    low, high
        Limits for the sensitivity at each false positive rate of `GRID`.
    """
    low, high = np.quantile(resampled, [tail, 1 - tail], axis=0)
    x, y = curve.false_positive_rate, curve.sensitivity
    cases, controls = curve.n_cases / design_effect, curve.n_controls / design_effect
    score_low, score_high = wilson(np.interp(GRID, x, y) * cases, np.full_like(GRID, cases), z)
    shift = z * np.sqrt(GRID * (1 - GRID) / controls)
    low = np.minimum.reduce([low, score_low, np.interp(GRID - shift, x, y, left=0)])
    high = np.maximum.reduce([high, score_high, np.interp(GRID + shift, x, y)])
    low[0], low[-1] = 0.0, 1.0
    return low, high


AreaRange = tuple[str, float, float]


def partial_area_interval(
    value: float, resampled: Floats, over: AreaRange, sizes: tuple[float, float], z: float, tail: float
) -> Estimate:
    """A partial area with its percentile interval or, in sparse data, the wider of that and Wilson's.

    A range of specificity from 90% rests on the highest tenth of the controls. Under 5 of those give no limits, since
    no resample holds a result more extreme than theirs. Data are sparse with under 30 of those, with under 30 cases,
    or where the curve's mean height stands for under 5 cases found or missed. For sensitivity, swap the states.

    Wilson's limits are for that mean height, at the effective sample size that the resamples' variance implies, and at
    most that of the smaller group (Korn and Graubard 1998). With under 30 in reach, they take Student's t.
    Where the area above the curve stands for under one of those in reach, the size is at most their number.

    Parameters
    ----------
    value, resampled
        The area in the sample, and in each resample.
    over
        The `measure`, `start` and `end` of `partial_area`.
    sizes
        The effective numbers of cases and of controls.
    z, tail
        The critical value, and the matching share to leave out at each end: such as 1.96 and 0.025.

    Returns
    -------
    Estimate
        With the resamples' standard deviation as its standard error.
    """
    measure, start, end = over
    averaged, ranged = sizes if measure == "specificity" else sizes[::-1]
    width, se = end - start, float(resampled.std(ddof=1))
    # Rounded, since a tenth of 50 must be 5.
    in_reach, height = round(ranged * (1 - start), 6), round(value / width, 12)
    if in_reach < _SMALL_COUNT:
        return Estimate(value, se=se, withheld=Reason.TOO_FEW)
    low, high = np.quantile(resampled, [tail, 1 - tail]).tolist()
    if min(in_reach, averaged) >= _LARGE_GROUP and averaged * min(height, 1 - height) >= _SMALL_COUNT:
        return Estimate(value, low, high, Method.BOOTSTRAP, se)
    critical = critical_value(1 - 2 * tail, in_reach - 1) if in_reach < _LARGE_GROUP else z
    most_effective = min(averaged, in_reach if in_reach * (1 - height) < 1 else ranged)
    score_low, score_high = effective_wilson(height, (se / width) ** 2, most_effective, critical)
    low, high = min(low, score_low * width), max(high, score_high * width, value)
    return Estimate(value, low, high, Method.BOOTSTRAP_WILSON, se)
