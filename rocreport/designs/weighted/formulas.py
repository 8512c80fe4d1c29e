"""Curves, areas and tables in which each participant stands for `weight` people.

Sampling weights are given, and weights for verification are estimated. They differ only in the variance of a weighted
total: `stratified_covariance` for the first and `two_phase_covariance`, under `verification/`, for the second.
"""

from math import floor, log2

import numpy as np

from rocreport.stats.arrays import Floats, Ints, Limits, real_sum, real_sum_by
from rocreport.stats.counts.contingency import CellStatistic
from rocreport.stats.roc.curve import RocCurve, Sample

# A weighted curve holds its rates as whole numbers out of about this many, so that criteria compare them exactly.
_CURVE_TOTAL = 2**30
_DRAWS = 10_000


def _reached(sample: Sample, weight: Floats, curve: RocCurve) -> tuple[Ints, Floats, Floats]:
    """Each row's point on the curve; then the weight of the cases, and of the controls, who reach each point."""
    point, amount = curve.points_at(sample.score), sample.count * weight
    states = sample.is_case, ~sample.is_case
    cases, controls = (real_sum_by(point[rows], amount[rows], curve.last + 1) for rows in states)
    return point, np.cumsum(cases), np.cumsum(controls)


def weighted_curve(sample: Sample, weight: Floats, curve: RocCurve) -> RocCurve:
    """The ROC curve of a weighted sample.

    Parameters
    ----------
    sample, curve
        A sample with both states, and its own curve.
    weight
        How many people each of a row's participants stands for.

    Returns
    -------
    RocCurve
        The same points, with weighted rates. Its `tp` and `fp` are no head counts.
    """
    # Where one state's weights are all alike, its rates stay exact, and so meet a minimum such as 90% exactly.
    lightest = np.where(sample.is_case, weight[sample.is_case].min(), weight[~sample.is_case].min())
    _, *states = _reached(sample, weight / lightest, curve)
    tp, fp = (np.rint(state * 2.0 ** floor(log2(_CURVE_TOTAL / state[-1]))).astype(np.int64) for state in states)
    return RocCurve(curve.threshold, tp, fp)


def at_effective_sizes(curve: RocCurve, cases: float, controls: float) -> tuple[RocCurve, float]:
    """A weighted curve in a form that suits methods written for counts and a design effect.

    Parameters
    ----------
    curve
        A weighted curve.
    cases, controls
        The effective numbers of each.

    Returns
    -------
    curve : RocCurve
        The same rates, as large counts.
    design_effect : float
        What to divide those counts by to get the effective numbers.
    """
    effect = _CURVE_TOTAL / max(cases, controls)
    tp = np.rint(curve.sensitivity * cases * effect).astype(np.int64)
    fp = np.rint(curve.false_positive_rate * controls * effect).astype(np.int64)
    return RocCurve(curve.threshold, tp, fp), effect


def weighted_auc(sample: Sample, weight: Floats, curve: RocCurve) -> tuple[float, Floats]:
    """The weighted share of pairs that are rightly ranked, with ties as half (Alonzo and Pepe 2005).

    Parameters
    ----------
    sample, curve
        A sample with both states, and its own curve.
    weight
        How many people each of a row's participants stands for.

    Returns
    -------
    auc : float
    influence : ndarray
        For each row, how much one more unit of its weight would add to the AUC.
    """
    point, cases, controls = _reached(sample, weight, curve)
    tp, fp = cases / cases[-1], controls / controls[-1]
    of_case, of_control = 1 - (fp[1:] + fp[:-1]) / 2, (tp[1:] + tp[:-1]) / 2
    missed = float((np.diff(tp) * (1 - of_case)).sum())
    area = 1 - missed if of_case[np.diff(tp) > 0].any() else 0.0
    as_case, as_control = (of_case[point - 1] - area) / cases[-1], (of_control[point - 1] - area) / controls[-1]
    return area, np.where(sample.is_case, as_case, as_control)


def group_sizes(count: Ints, weight: Floats, heaviest: float) -> tuple[float, float]:
    """Of one state, where `heaviest` is the greatest weight that one more could have had.

    The first is Kish's (1965) effective number of people. The second is the total over the greatest weight (Martino
    2017). Unlike Kish's, it allows for heavy people not drawn.
    """
    total, squares = real_sum(count * weight), real_sum(count * weight**2)
    return total**2 / squares, total / heaviest


def stratified_covariance(
    cell: Ints, cells: int, amount: Floats, count: Ints, stratum: Ints, units: Ints, share: Floats, cluster: Ints | None
) -> Floats:
    """Covariance of the cells' totals, where units are drawn with replacement within strata (Lumley 2004).

    Those whom they were drawn from are a sample too, so a stratum's size is known only as well as their number allows.
    That adds nothing in a survey of millions, and the first phase's variance in a subsample of a cohort.

    Parameters
    ----------
    cell, amount, count
        Each of a row's `count` participants adds its `amount` to one cell.
    stratum, cluster
        Of each row. The units are the clusters or, without any, the participants.
    units
        How many were drawn in each stratum, at least two. Those that have no row here add nothing.
    share
        The share of each stratum that was drawn, from 0 to 1.

    Returns
    -------
    ndarray
        A row and a column for each cell.
    """
    within = (1 - share) * units / np.maximum(units - 1, 1)
    factor = within + share
    by_stratum = real_sum_by(stratum * cells + cell, count * amount, len(units) * cells).reshape(-1, cells)
    if cluster is None:
        products = np.diag(real_sum_by(cell, count * amount**2 * factor[stratum], cells))
    else:
        size = (int(cluster.max(initial=0)) + 1) * cells
        totals = real_sum_by(cluster * cells + cell, count * amount * np.sqrt(factor)[stratum], size).reshape(-1, cells)
        products = np.einsum("ci,cj->ij", totals, totals)
    return np.asarray(products - np.einsum("h,hi,hj->ij", within / np.maximum(units, 1), by_stratum, by_stratum))


def gamma_limits(
    statistic: CellStatistic,
    totals: Floats,
    variances: Floats,
    heaviest: Floats,
    confidence: float,
    rng: np.random.RandomState,
) -> Limits:
    """Melded limits (Fay, Proschan and Brittain 2015) for a function of some weighted totals.

    They are its quantiles where each total has its mid-P gamma distribution (Fay and Kim 2017). Half the time, that is
    a gamma variable with the total's mean and variance; otherwise it has those with one more of the heaviest weight.

    Parameters
    ----------
    statistic
        A function of the totals.
    totals, variances
        Of each cell.
    heaviest
        The greatest weight that a participant in each cell could have had; 0 where there could be none.
    confidence, rng
        The confidence level, and the source of the draws.

    Returns
    -------
    low, high : float
    """
    more = heaviest[:, None] * (rng.random_sample((len(totals), _DRAWS)) < 0.5)
    mean, variance = totals[:, None] + more, variances[:, None] + more**2
    scale = np.divide(variance, mean, out=np.ones_like(mean), where=mean > 0)
    with np.errstate(all="ignore"):
        values = statistic(*(rng.standard_gamma(mean / scale) * scale))
    # Two empty cells can make a draw 0/0, which says nothing.
    values = np.sort(values[~np.isnan(values)])
    beyond = int(len(values) * (1 - confidence) / 2)
    return float(values[beyond]), float(values[-1 - beyond])
