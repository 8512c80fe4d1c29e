"""Tests of whether the AUCs of a subgroup's levels are equal."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from rocreport.stats.arrays import Floats
from rocreport.stats.auc.delong import placements
from rocreport.stats.auc.differences import LARGE_GROUP, SizedArea
from rocreport.stats.auc.limits import SPARSE, VERY_SPARSE, logit, misranked
from rocreport.stats.distributions import chi_squared_p
from rocreport.stats.estimate import Reason
from rocreport.stats.roc.curve import RocCurve, Sample

# With more sparse levels than this, a true null hypothesis is rejected in over 10% of some simulated studies.
_MOST_SPARSE_LEVELS = 3


class AreaTest(StrEnum):
    """Which test gave a P value."""

    WALD = auto()  # the chi-square test with DeLong's covariance
    WALD_LOGIT = auto()  # the same on the AUCs' logits
    WELCH_JAMES = auto()  # the larger P of those two, each with the F approximation of Welch 1951 and Johansen 1980


@dataclass(frozen=True)
class Component:
    """What one independent group adds to the covariance matrix of the levels' AUCs, and its degrees of freedom."""

    matrix: Floats
    df: float

    @classmethod
    def of_level(cls, level: int, levels: int, variance: float, df: float) -> "Component":
        """Of a group that is in one level only."""
        return cls(np.diag(variance * (np.arange(levels) == level)), df)


def shared_components(samples: Sequence[tuple[Sample, RocCurve]], *, shares_controls: bool) -> list[Component]:
    """DeLong's (1988) covariance of AUCs that have one group in common.

    Parameters
    ----------
    samples : sequence of (Sample, RocCurve)
        Of independent rows. Each has the shared group's rows in one order, and at least two others.
    shares_controls : bool
        Whether the shared group is the controls.

    Returns
    -------
    list of Component
        That of each level's own group, and then that of the shared one.
    """
    components, of_shared = [], []
    for level, (sample, curve) in enumerate(samples):
        shared = sample.is_case != shares_controls
        placed, own, count = placements(sample, curve), sample.count[~shared], sample.count[shared]
        size, n = int(own.sum()), int(count.sum())
        # Centred while they are whole numbers, so that a variance of 0 is exact.
        in_own = (placed[~shared] - np.average(placed[~shared], weights=own)) / (2 * n)
        of_shared.append((placed[shared] - np.average(placed[shared], weights=count)) / (2 * size))
        variance = (own * in_own**2).sum() / (size * (size - 1))
        components.append(Component.of_level(level, len(samples), variance, size - 1))
    products = np.array([[(count * one * other).sum() for other in of_shared] for one in of_shared])
    return [*components, Component(products / (n * (n - 1)), n - 1)]


def equal_areas_p(
    areas: Sequence[SizedArea], components: Sequence[Component], clustered: bool = False
) -> tuple[float, AreaTest] | Reason:
    """Wald's test that AUCs are equal, in the form that the levels' sizes call for.

    Whether a level is sparse is judged at the common AUC, as a chi-square test's counts are under its null hypothesis.

    Parameters
    ----------
    areas
        Two or more AUCs, each with its numbers of cases and controls.
    components
        Of their covariance matrix.
    clustered
        Whether the components' degrees of freedom count clusters.

    Returns
    -------
    (float, AreaTest) or Reason
        The P value and its test, or why there is none.
    """
    values = np.array([area for area, _, _ in areas])
    common = float(np.average(values, weights=[1 / (1 / cases + 1 / controls) for _, cases, controls in areas]))
    expected = [misranked(common, cases, controls) for _, cases, controls in areas]
    n_sparse = sum(count < SPARSE for count in expected)
    if min(expected) < VERY_SPARSE or n_sparse > _MOST_SPARSE_LEVELS:
        return Reason.FEW_MISRANKED
    covariance = np.sum([each.matrix for each in components], axis=0)
    if not covariance.diagonal().all() or np.linalg.matrix_rank(_of_contrasts(covariance)) < len(areas) - 1:
        return Reason.NO_VARIANCE
    is_small = min(each.df for each in components) + 1 < LARGE_GROUP
    if not (n_sparse or is_small):
        return chi_squared_p(_wald(values, components)[0], len(areas) - 1), AreaTest.WALD
    slopes, logits = 1 / (values * (1 - values)), np.array([logit(value) for value in values])
    of_logits = [Component(each.matrix * np.outer(slopes, slopes), each.df) for each in components]
    if n_sparse or clustered:
        return max(welch_james_p(values, components), welch_james_p(logits, of_logits)), AreaTest.WELCH_JAMES
    return chi_squared_p(_wald(logits, of_logits)[0], len(areas) - 1), AreaTest.WALD_LOGIT


def welch_james_p(values: Floats, components: Sequence[Component]) -> float:
    """Johansen's (1980) test that estimates are equal. For independent means it is Welch's (1951).

    Parameters
    ----------
    values, components
        The estimates, and the parts of their covariance matrix. That of their contrasts must not be singular.

    Returns
    -------
    float
        The upper tail of the approximating F distribution.
    """
    statistic, inverse = _wald(values, components)
    df = len(values) - 1
    shares = ((inverse @ _of_contrasts(each.matrix), each.df) for each in components)
    noise = float(sum((np.trace(share @ share) + np.trace(share) ** 2) / own_df for share, own_df in shares)) / 2
    divisor = df + 2 * noise - 6 * noise / (df + 2)
    denominator_df = df * (df + 2) / (3 * noise)
    return chi_squared_p(statistic * df / divisor, df, denominator_df)


def _wald(values: Floats, components: Sequence[Component]) -> tuple[float, Floats]:
    """The statistic for each estimate's difference from the first, and the inverse of their covariance."""
    covariance = np.sum([each.matrix for each in components], axis=0)
    inverse = np.asarray(np.linalg.inv(_of_contrasts(covariance)), np.float64)
    contrasts = values[1:] - values[0]
    return float(contrasts @ inverse @ contrasts), inverse


def _of_contrasts(matrix: Floats) -> Floats:
    of_contrasts: Floats = matrix[1:, 1:] - matrix[1:, :1] - matrix[:1, 1:] + matrix[0, 0]
    return of_contrasts
