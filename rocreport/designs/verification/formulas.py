"""Where only some participants had the reference standard: what the rates could be, and whether the others matter."""

from typing import Any

import numpy as np

from rocreport.stats.arrays import Floats, Ints, Limits, real_sum_by
from rocreport.stats.counts.proportions import wilson

# A bias of this many standard errors, found about half the time, leaves a 95% interval covering over 92%.
_TOLERATED_BIAS = 0.6
_Z = 1.96


def rate_bounds(right: int, wrong: int, unverified_right: int, unverified_wrong: int) -> Limits | None:
    """The least and the greatest sensitivity, or specificity, that the data allow (Kosinski and Barnhart 2003).

    Parameters
    ----------
    right, wrong
        The verified of one state whom the test classed rightly, and wrongly.
    unverified_right, unverified_wrong
        The unverified whose result would be right, and wrong, if they had that state.

    Returns
    -------
    low, high
        The rate if all of the latter had that state and none of the former, and the reverse. None if nobody of that
        state was verified.
    """
    if not right + wrong:
        return None
    return right / (right + wrong + unverified_wrong), (right + unverified_right) / (right + wrong + unverified_right)


def could_move_rates(level: Ints, verified: Floats, unverified: Floats, sizes: Floats) -> bool:
    """Whether verifying the unverified could materially move sensitivity or specificity at any cut-off.

    Each group's unverified are shared out as its verified were, give or take a standard error; with nobody verified
    they may all be cases, or all controls.

    Parameters
    ----------
    level
        The test's result in each group of participants, as a rank.
    verified
        Two rows: the cases in each group, then the controls. They may be weighted.
    unverified
        The unverified in each group.
    sizes
        The effective numbers of cases and of controls.

    Returns
    -------
    bool
        True if a rate could move by more than one participant could move it, and by over 0.6 of its standard error.
    """
    seen = verified.sum(axis=0)
    for known, size in zip(verified, sizes, strict=True):
        if not size:
            return bool(unverified.sum() > 1)
        share = (known + 0.5) / (seen + 1)
        parts = known, known + unverified * share, unverified**2 * share * (1 - share) / (seen + 1)
        before, after, variance = (np.cumsum(np.bincount(level, part)) for part in parts)
        rate, moved = before / before[-1], after / after[-1]
        spread = np.sqrt((1 - moved) ** 2 * variance + moved**2 * (variance[-1] - variance)) / after[-1]
        if _is_material(rate, np.abs(moved - rate) + spread, size, before[-1]):
            return True
    return False


def could_move_prevalence(verified: Floats, unverified: Floats, sizes: Floats) -> bool:
    """As `could_move_rates`, for the share of cases, on which predictive values and costs rest."""
    seen = verified.sum(axis=0)
    if not seen.sum():
        return False
    cases, everyone = verified[0], seen.sum() + unverified.sum()
    share = (cases + 0.5) / (seen + 1)
    rate, moved = cases.sum() / seen.sum(), (cases + unverified * share).sum() / everyone
    spread = np.sqrt((unverified**2 * share * (1 - share) / (seen + 1)).sum()) / everyone
    return _is_material(rate, abs(moved - rate) + spread, sizes.sum(), seen.sum())


def _is_material(rate: Any, movement: Any, size: float, total: float) -> bool:
    low, high = wilson(rate * size, size, _Z)
    error = np.maximum(rate - low, high - rate) / _Z
    return bool(np.any(movement > np.maximum(_TOLERATED_BIAS * error, 1 / total)))


def imbalance(verified: Floats, everyone: Floats) -> float:
    """How plainly verification depended on a test's result within the strata, which weighting assumes it did not.

    At each cut-off, the weighted count of the verified with a result below it is set against the known count of
    everyone there, with the variance of sampling each stratum at random (Cochran 1977, chapter 5).

    Parameters
    ----------
    verified, everyone
        Counts, with a row for each of the test's levels in order, and a column for each stratum.

    Returns
    -------
    float
        The largest difference, in standard errors.
    """
    sampled, sizes = verified.sum(axis=0), everyone.sum(axis=0)
    mixed = (sampled > 0) & (sampled < sizes)
    sampled, sizes = sampled[mixed], sizes[mixed]
    share = np.cumsum(everyone[:, mixed], axis=0) / sizes
    share_in_verified = np.cumsum(verified[:, mixed], axis=0) / sampled
    excess = ((share_in_verified - share) * sizes).sum(axis=1)
    variance = (sizes**2 * share * (1 - share) / sampled * (sizes - sampled) / (sizes - 1)).sum(axis=1)
    # One participant of the heaviest stratum is allowed for, since a rare result makes the count very skewed.
    beyond = np.abs(excess) - (sizes / sampled).max(initial=0)
    return float((beyond[variance > 0] / np.sqrt(variance[variance > 0])).max(initial=0))


def could_move_ratio(unverified: int, discordant: int) -> bool:
    """Whether verifying the unverified could materially move the ratio of two tests' true, or false, positives.

    Parameters
    ----------
    unverified
        The unverified who are positive on either test.
    discordant
        The cases, or controls, who are positive on just one. The ratio's standard error comes from them.

    Returns
    -------
    bool
        True if the unverified are more than one, and more than 0.6 √discordant.
    """
    return unverified > max(1, _TOLERATED_BIAS * discordant**0.5)


def two_phase_covariance(
    cell: Ints,
    cells: int,
    amount: Floats,
    count: Ints,
    stratum: Ints,
    verified: Ints,
    unverified: Ints,
    cluster: Ints | None,
) -> Floats:
    """Covariance of the cells' weighted totals, where the weights come from a cohort's strata (Särndal 1992, ch. 9).

    It holds for any function of the totals that doubling them all leaves unchanged.

    Parameters
    ----------
    cell, amount, count
        Each of a row's `count` participants adds its `amount`, which includes its weight, to one cell.
    stratum, cluster
        Of each row. The rows are some or all of the verified, and the others add nothing.
    verified, unverified
        The whole cohort's head counts, with a row for each stratum and a column for each cluster.

    Returns
    -------
    ndarray
        A row and a column for each cell: the error of drawing the cohort and of choosing whom to verify, together.
    """
    seen, unseen = verified.sum(axis=1), unverified.sum(axis=1)
    weight = 1 + unseen / np.maximum(seen, 1)
    by_stratum = real_sum_by(stratum * cells + cell, count * amount, len(seen) * cells).reshape(-1, cells)
    mean = by_stratum / np.maximum(seen + unseen, 1)[:, None]
    if cluster is None:
        # One verified participant shows no spread within their stratum.
        of_choosing = np.where(seen > 1, unseen * weight / np.maximum(seen - 1, 1), 0)
        squares = real_sum_by(cell, count * (amount / weight[stratum]) ** 2 * (weight + of_choosing)[stratum], cells)
        return np.asarray(np.diag(squares) - np.einsum("h,hi,hj->ij", of_choosing * seen, mean, mean))
    totals = real_sum_by(cluster * cells + cell, count * amount, verified.shape[1] * cells).reshape(-1, cells)
    totals += np.einsum("hc,hi->ci", unverified - (weight[:, None] - 1) * verified, mean)
    clusters = np.count_nonzero(verified.sum(axis=0) + unverified.sum(axis=0))
    return np.asarray(np.einsum("ci,cj->ij", totals, totals) * clusters / max(clusters - 1, 1))
