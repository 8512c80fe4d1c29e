"""Sensitivity at a fixed specificity, and the reverse, with the bootstrap that allows for the threshold's error."""

from collections.abc import Sequence
from fractions import Fraction
from math import sqrt

import numpy as np
from numpy.random import RandomState

from rocreport.stats.arrays import Floats, Ints, Limits
from rocreport.stats.counts.proportions import effective_wilson
from rocreport.stats.distributions import two_sided_p
from rocreport.stats.resampling.bootstrap import redrawn_counts
from rocreport.stats.roc.curve import RocCurve, Sample, sum_by

# No resample moves the threshold by this many standard errors.
_REACH = 8


def mirrored(sample: Sample) -> Sample:
    """The states and the direction swapped, so that specificity becomes sensitivity."""
    return Sample(-sample.score, ~sample.is_case, sample.count, sample.cluster)


def sensitivity_at(specificity: Fraction, tp: Ints, fp: Ints) -> Floats:
    """Of each curve, interpolated through tied scores. `tp` and `fp` have a row of running counts for each."""
    rows, (controls, which) = np.arange(len(tp)), np.unique(fp[:, -1], return_inverse=True)
    # Exact arithmetic, since the curve may step up at just this many false alarms.
    exact = [(1 - specificity) * int(n) for n in controls]
    whole, false_alarms = np.array([int(each) for each in exact])[which], np.array(exact, np.float64)[which]
    point = (fp <= whole[:, None]).sum(axis=1) - 1
    along = (false_alarms - fp[rows, point]) / (fp[rows, point + 1] - fp[rows, point])
    return np.asarray((tp[rows, point] + along * (tp[rows, point + 1] - tp[rows, point])) / tp[:, -1])


def called_positive(sample: Sample, curve: RocCurve, specificity: Fraction) -> Floats:
    """For each row, 1 above the threshold and 0 below it. Tied scores at the threshold count in part."""
    false_alarms = (1 - specificity) * curve.n_controls
    point = int(np.searchsorted(curve.fp, int(false_alarms), side="right"))
    along = float(false_alarms - int(curve.fp[point - 1])) / int(curve.fp[point] - curve.fp[point - 1])
    return np.where(sample.score == curve.threshold[point], along, sample.score > curve.threshold[point])


def bounds_threshold(specificity: Fraction, controls: float, confidence: float) -> bool:
    """Whether the controls give the threshold both of its distribution-free confidence limits (Wilks 1941).

    At 95%, a specificity of 90% needs 36 controls and one of 95% needs 72. With fewer, no resample can show how far
    out the threshold may be.
    """
    return bool(float(max(specificity, 1 - specificity)) ** controls <= (1 - confidence) / 2)


def sensitivity_limits(value: float, resampled: Floats, cases: float, z: float) -> Limits:
    """The wider of the percentile limits and Wilson's at the effective number of cases (Korn and Graubard 1998).

    Percentile limits have no width where every case is found, and are too close where few controls set the threshold.
    """
    tail, variance = two_sided_p(z) / 2, float(resampled.var(ddof=1))
    limits = *np.quantile(resampled, [tail, 1 - tail]), *effective_wilson(value, variance, cases, z)
    return float(min(limits)), float(max(limits))


def resampled_sensitivities(
    tests: Sequence[tuple[Sample, RocCurve]], specificity: Fraction, resamples: int, rng: RandomState
) -> Floats:
    """The stratified bootstrap of one or more tests in the same rows, with the threshold found again each time.

    Parameters
    ----------
    tests
        Each test's sample and curve. Clusters are drawn whole, within three strata: those with only cases, only
        controls, and both.
    specificity, resamples, rng
        The fixed rate, the number of resamples and the source of their draws.

    Returns
    -------
    ndarray
        A row for each test, and a column for each resample.
    """
    sample = tests[0][0]
    levels = [_levels(own, curve, specificity) for own, curve in tests]
    keys = [sample.is_case, *levels] if sample.cluster is None else [sample.is_case, *levels, sample.cluster]
    # Rows that are alike are drawn as one cell. Sorting the cells makes the draws independent of the rows' order.
    order = np.lexsort(keys)
    ordered = np.array(keys, np.int64)[:, order]
    starts = np.flatnonzero(np.append(True, np.diff(ordered).any(axis=0)))
    cells, count = ordered[:, starts], np.add.reduceat(sample.count[order], starts)
    cluster = None if sample.cluster is None else cells[-1]

    def sensitivities(level: Ints, drawn: Ints) -> Floats:
        width = int(level.max()) + 2
        place = (2 * np.arange(len(drawn))[:, None] + cells[0]) * width + level + 1
        running = sum_by(place.ravel(), drawn.ravel(), 2 * len(drawn) * width).reshape(-1, 2, width).cumsum(axis=2)
        return sensitivity_at(specificity, running[:, 1], running[:, 0])

    chunks = redrawn_counts(cells[0] == 1, count, cluster, resamples, rng)
    return np.hstack([[sensitivities(level, drawn) for level in cells[1 : len(tests) + 1]] for drawn in chunks])


def _levels(sample: Sample, curve: RocCurve, specificity: Fraction) -> Ints:
    """Each row's rank from the top. Ranks beyond the threshold's reach are pooled, so a large sample costs little."""
    largest = 1 if sample.cluster is None else int(sum_by(sample.cluster, sample.count, 0).max())
    expected = float(1 - specificity) * curve.n_controls
    reach = _REACH * (sqrt(expected * float(specificity) * largest) + largest)
    first, last = np.searchsorted(curve.fp, [expected - reach, expected + reach])
    pooled = np.clip(curve.points_at(sample.score), first - 1, last + 1)
    return np.asarray(pooled - pooled.min(), np.int64)
