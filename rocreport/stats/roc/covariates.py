"""The covariate-adjusted ROC curve (Janes and Pepe 2009): each case is ranked among the controls who are like it.

The score is regressed on the covariates in the controls, and the curve is that of the residuals.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from rocreport.stats.arrays import Floats, Ints, real_sum, real_sum_by
from rocreport.stats.auc.delong import Covariance
from rocreport.stats.resampling.bootstrap import redrawn_counts
from rocreport.stats.roc.curve import RocCurve, Sample, roc_curve, sum_by

# Residuals that agree to this share of the scores' spread are tied: only rounding could part them.
_TIED = 1e-9
_COLLINEAR = 1e-10
# A large sample gets fewer resamples, down to the 200 that suffice for a standard error (Efron and Tibshirani 1993).
_FEWEST_RESAMPLES = 200
_ROWS_IN_ALL_RESAMPLES = 2_000_000
# In standard errors: chance alone takes one of the score statistics this far about once in 400 times.
_MISFIT = 3


@dataclass(frozen=True)
class AdjustedCurve:
    """The `residuals` with their curve, in units so small that those within one are tied.

    `axes` has a row for each of some uncorrelated combinations of the covariates.
    `fits` is False where the controls plainly show a curved relation, or a spread that changes with a covariate.
    """

    residuals: Sample
    curve: RocCurve
    axes: Floats
    fits: bool


def adjust(sample: Sample, covariates: Floats) -> AdjustedCurve | None:
    """The adjusted curve.

    Parameters
    ----------
    sample
        Needs two cases, and more controls than coefficients.
    covariates
        A row for each covariate, and a column for each row of `sample`.

    Returns
    -------
    AdjustedCurve or None
        None where the controls do not determine every slope, or the covariates determine their scores.
    """
    controls = sample.count * ~sample.is_case
    n_controls = int(controls.sum())
    x = np.array([row - real_sum(controls * row) / n_controls for row in covariates])
    y = sample.score - real_sum(controls * sample.score) / n_controls
    products = np.array([[real_sum(controls * one * other) for other in x] for one in x])
    scale = np.sqrt(np.diag(products))
    if not all(np.ptp(row[controls > 0]) for row in covariates):
        return None
    variances, directions = np.linalg.eigh(products / np.outer(scale, scale))
    if variances.min() < _COLLINEAR:
        return None
    # Uncorrelated combinations of the covariates, each with a sum of squares of 1 in the controls.
    basis = directions / np.sqrt(variances) / scale[:, None]
    axes = np.array([(column[:, None] * x).sum(axis=0) for column in basis.T])
    along = np.array([real_sum(controls * axis * y) for axis in axes])
    residual = y - (along[:, None] * axes).sum(axis=0)
    spread = np.sqrt(real_sum(controls * y**2) / n_controls)
    error = np.sqrt(real_sum(controls * residual**2) / (n_controls - len(axes) - 1))
    if error <= 1000 * _TIED * spread:
        return None
    ranked = replace(sample, score=np.rint(residual / (_TIED * spread)))
    exact = replace(sample, score=residual / (_TIED * spread))
    return AdjustedCurve(exact, roc_curve(ranked), axes, _misfit(sample, x, axes, residual) < _MISFIT)


def adjusted_variance(fit: AdjustedCurve, resamples: int, rng: np.random.RandomState) -> Covariance:
    """The bootstrap's variance of the area, with the regression refitted each time (Janes, Longton and Pepe 2009).

    Cases and controls are drawn separately. Clusters are drawn whole, within three strata: those with only cases, only
    controls, and both.

    Parameters
    ----------
    fit
        The adjusted curve.
    resamples
        How many to draw, unless the sample is large.
    rng
        The source of the draws.

    Returns
    -------
    Covariance
        On the regression's residual degrees of freedom, or on one fewer than the clusters that hold the rarer state.
    """
    sample = fit.residuals
    # Sorting the rows, and merging those that are alike, makes the draws the same however the data were laid out.
    columns = np.column_stack([sample.is_case, sample.score, *fit.axes])
    rows, place = np.unique(columns, axis=0, return_inverse=True)
    counts, is_case = sum_by(place, sample.count, len(rows)), rows[:, 0] == 1
    resamples = min(resamples, max(_FEWEST_RESAMPLES, _ROWS_IN_ALL_RESAMPLES // len(rows)))

    independent = _variance_of_areas(rows, redrawn_counts(is_case, counts, None, resamples, rng))
    if sample.cluster is None:
        return Covariance.of_one(independent, fit.curve.n_controls - len(fit.axes) - 1)
    variance = _variance_of_areas(columns, redrawn_counts(sample.is_case, sample.count, sample.cluster, resamples, rng))
    df = max(min(len(np.unique(sample.cluster[state])) for state in (sample.is_case, ~sample.is_case)) - 1, 1)
    # Drawing n of n clusters gives (n − 1) / n of their variance.
    return Covariance.of_one(variance * (df + 1) / df, df, independent)


def _variance_of_areas(rows: Floats, chunks: Iterator[Ints]) -> float:
    """Each row has its state, its residual and its axes. Each chunk has the rows' counts in some resamples."""
    is_case, residual, axes = rows[:, 0] == 1, rows[:, 1], rows[:, 2:]
    design = np.column_stack([np.ones(len(rows)), axes * sqrt(len(rows))])[~is_case]
    areas: list[float] = []
    for counts in chunks:
        case_counts, control_counts = counts[:, is_case], counts[:, ~is_case]
        weighted = control_counts[:, None, :] * design.T
        # A slope that a resample cannot determine, as for a category that it lacks, stays about as it was.
        inverse = np.linalg.pinv(weighted @ design, rtol=_COLLINEAR, hermitian=True)
        slopes = (inverse @ (weighted @ residual[~is_case])[..., None])[:, 1:, 0] * sqrt(len(rows))
        refitted = np.rint(residual - sum(slope[:, None] * axis for slope, axis in zip(slopes.T, axes.T, strict=True)))
        areas += map(_area, refitted[:, is_case], case_counts, refitted[:, ~is_case], control_counts)
    return float(np.var(np.subtract(areas, areas[0]), ddof=1))


def _area(cases: Floats, case_counts: Ints, controls: Floats, control_counts: Ints) -> float:
    order = controls.argsort()
    ordered, below = controls[order], np.append(0.0, control_counts[order].cumsum())
    beaten = below[ordered.searchsorted(cases, "left")] + below[ordered.searchsorted(cases, "right")]
    return float(case_counts @ beaten / (2 * below[-1] * case_counts.sum()))


def _misfit(sample: Sample, covariates: Floats, axes: Floats, residual: Floats) -> float:
    """The largest of the robust score statistics for a covariate's square, and for Glejser's (1969) trend in spread."""
    controls = sample.count * ~sample.is_case

    def centred(values: Floats) -> Floats:
        return values - real_sum(controls * values) / int(controls.sum())

    terms = [row * centred(np.abs(residual)) for row in covariates]
    for row in covariates:
        if len(np.unique(row[controls > 0])) > 2:
            square = centred(row**2)
            linear_part = sum(axis * real_sum(controls * axis * square) for axis in axes)
            terms.append(residual * (square - linear_part))

    def statistic(term: Floats) -> float:
        squares = real_sum(controls * term**2)
        if sample.cluster is not None:
            squares = real_sum(real_sum_by(sample.cluster, controls * term, 0) ** 2)
        return abs(real_sum(controls * term)) / sqrt(squares) if squares else 0.0

    return max(map(statistic, terms))
