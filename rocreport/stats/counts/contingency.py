"""Any statistic of a table's cells, such as kappa: its design effect, and limits that survive zero cells."""

from collections.abc import Callable
from math import sqrt
from typing import Any

import numpy as np

from rocreport.stats.arrays import Floats, Ints, Limits

# A function of a table's cells that doubling them all leaves unchanged. It must be plain arithmetic.
CellStatistic = Callable[..., Any]

_STEP = 1e-20
# With fewer than this in a cell, kappa's large-sample limits are too close.
FEW_FOR_KAPPA = 5


def gradient(statistic: CellStatistic, totals: Floats | Ints) -> Floats:
    """The slope of a function of some totals, along each. A tiny imaginary step gives it to full precision.

    Parameters
    ----------
    statistic, totals
        The function, and where to take its slopes.

    Returns
    -------
    ndarray
        Not finite where the function is not.
    """
    step = _STEP * totals.sum()
    with np.errstate(all="ignore"):
        return np.asarray(np.imag(statistic(*(totals[:, None] + 1j * step * np.eye(len(totals))))) / step)


def standard_error(statistic: CellStatistic, counts: Floats) -> float:
    """By the delta method, for a statistic of a multinomial table.

    Parameters
    ----------
    statistic, counts
        A function of the table's cells, and their counts, which may be fractional.

    Returns
    -------
    float
        For kappa, this is the standard error of Fleiss, Cohen and Everitt (1969).
    """
    return sqrt(float((counts * gradient(statistic, counts) ** 2).sum()))


def design_effect(statistic: CellStatistic, cells: Ints) -> float:
    """Design effect of a statistic of clustered counts (Rao and Scott 1992), by linearisation.

    Parameters
    ----------
    statistic
        A function of the table's cells.
    cells
        Counts, with a row for each cell and a column for each of two or more clusters, none empty.

    Returns
    -------
    float
        The variance between clusters over that of independent rows, and at least 1. Where a zero cell hides the
        variance, it is `mean_cluster_size`.
    """
    totals = cells.sum(axis=1)
    slopes = gradient(statistic, totals)
    with np.errstate(all="ignore"):
        between_rows = float((totals * slopes**2).sum())
    if not (np.isfinite(between_rows) and between_rows > 1e-30):
        return mean_cluster_size(cells.sum(axis=0))
    clusters, rows = cells.shape[1], int(totals.sum())
    between_clusters = float(((slopes[:, None] * cells).sum(axis=0) ** 2).sum())
    return max(1.0, between_clusters * clusters / (clusters - 1) / (between_rows * rows / (rows - 1)))


def mean_cluster_size(sizes: Ints) -> float:
    """The design effect if the rows of a cluster never differ.

    Parameters
    ----------
    sizes
        The number of rows in each cluster, not all 0.

    Returns
    -------
    float
        The size of the average row's cluster, Σn² / Σn.
    """
    return int(sizes @ sizes) / int(sizes.sum())


_DRAWS = 20_000


def jeffreys_limits(statistic: CellStatistic, counts: Floats, confidence: float, rng: np.random.RandomState) -> Limits:
    """Equal-tailed posterior limits for a statistic of a multinomial table under Jeffreys' prior, by simulation.

    The posterior is Dirichlet's, with a half added to each count (Agresti and Hitchcock 2005).

    Parameters
    ----------
    statistic, counts
        A function of the table's cells, and their counts, which may be fractional or 0.
    confidence
        Such as 0.95.
    rng
        The source of the draws.

    Returns
    -------
    low, high
        The confidence limits.
    """
    # Independent gamma variables are a Dirichlet one but for its scale, which the statistic ignores.
    table = [rng.standard_gamma(count + 0.5, _DRAWS) for count in counts]
    low, high = np.quantile(statistic(*table), [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


def kappa(both: Any, second_only: Any, first_only: Any, neither: Any) -> Any:
    """Cohen's (1960) kappa for two binary methods.

    Parameters
    ----------
    both, second_only, first_only, neither
        The numbers who are positive by each method: scalars or arrays.

    Returns
    -------
    float or ndarray
        Undefined (0/0) where both methods give everyone the same one result.
    """
    first_positive, first_negative = both + first_only, second_only + neither
    second_positive, second_negative = both + second_only, first_only + neither
    by_chance = first_positive * second_negative + second_positive * first_negative
    return 2 * (both * neither - first_only * second_only) / by_chance


def kappa_limits(both: float, second_only: float, first_only: float, neither: float, z: float) -> Limits:
    """Fleiss, Cohen and Everitt's (1969) large-sample limits for kappa.

    Parameters
    ----------
    both, second_only, first_only, neither
        The numbers who are positive by each method.
    z
        The two-sided critical value, such as 1.96.

    Returns
    -------
    low, high
        Within −1 to 1.
    """
    cells = np.array([both, second_only, first_only, neither])
    value, margin = float(kappa(*cells)), z * standard_error(kappa, cells)
    return max(-1.0, value - margin), min(1.0, value + margin)
