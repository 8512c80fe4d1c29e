"""Variances and covariances of AUCs, from placement values (DeLong 1988; Obuchowski 1997 for clusters)."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rocreport.stats.arrays import Floats, Ints
from rocreport.stats.roc.curve import RocCurve, Sample, sum_by


@dataclass(frozen=True)
class Covariance:
    """The covariance matrix of some AUCs, or of differences between AUCs.

    Attributes
    ----------
    matrix
        Allowing for clusters, if there are any.
    independent
        What it would be if the rows were independent.
    df
        The degrees of freedom that the clusters give: one fewer than hold the rarer state. None without clusters.
    of_cases
        The part of `independent` that comes from the cases. The rest comes from the controls.
    """

    matrix: Floats
    independent: Floats
    df: float | None = None
    of_cases: Floats | None = None

    @classmethod
    def of_one(cls, variance: float, df: float | None = None, independent: float | None = None) -> Self:
        """Of a single estimate. By default, `independent` is the same as its variance."""
        return cls(np.array([[variance]]), np.array([[variance if independent is None else independent]]), df)

    @property
    def variance(self) -> float:
        """Of the first AUC or difference."""
        return max(float(self.matrix[0, 0]), 0.0)

    @property
    def design_effect(self) -> float:
        """`variance` over that of independent rows, and at least 1: clusters that happen to agree add no precision."""
        independent = float(self.independent[0, 0])
        return max(1.0, self.variance / independent) if independent else 1.0

    @property
    def cautious_variance(self) -> float:
        """The larger of `variance` and that of independent rows."""
        return max(self.variance, float(self.independent[0, 0]))

    def times(self, factor: float) -> "Covariance":
        """With every part multiplied."""
        of_cases = None if self.of_cases is None else self.of_cases * factor
        return Covariance(self.matrix * factor, self.independent * factor, self.df, of_cases)

    def plus(self, excess: Floats) -> "Covariance":
        """With a further source of error, which leaves the cases' share of the whole as it was."""
        if not excess.any():
            return self
        total = float(self.independent.trace())
        share = float(self.of_cases.trace()) / total if self.of_cases is not None and total else 0.5
        of_cases = None if self.of_cases is None else self.of_cases + share * excess
        return Covariance(self.matrix + excess, self.independent + excess, self.df, of_cases)


def _placements_at_points(curve: RocCurve) -> tuple[Ints, Ints]:
    """Twice the controls that a case at each point beats, and twice the cases that beat a control there."""
    return 2 * curve.n_controls - curve.fp[1:] - curve.fp[:-1], curve.tp[1:] + curve.tp[:-1]


def placements(sample: Sample, curve: RocCurve) -> Ints:
    """Placement values (DeLong 1988), scaled to whole numbers.

    A case's is the share of controls who score lower, and a control's the share of cases who score higher. Ties count
    half.

    Parameters
    ----------
    sample, curve
        A sample and its own ROC curve.

    Returns
    -------
    ndarray
        Each row's value, times twice the size of the other group.
    """
    of_case, of_control = _placements_at_points(curve)
    step = curve.points_at(sample.score) - 1
    return np.where(sample.is_case, of_case[step], of_control[step])


def auc_variance(sample: Sample, curve: RocCurve) -> Covariance | None:
    """Variance of one AUC (DeLong 1988; Obuchowski 1997 for clusters).

    Parameters
    ----------
    sample, curve
        A sample and its own ROC curve.

    Returns
    -------
    Covariance or None
        Of size 1 × 1. None without two cases and two controls, or without two clusters that hold each.
    """
    if sample.cluster is not None:
        return auc_covariance(placements(sample, curve)[None], sample)
    of_case, of_control = _placements_at_points(curve)
    return _delong(of_case[None], np.diff(curve.tp), of_control[None], np.diff(curve.fp))


def auc_covariance(values: Ints, sample: Sample) -> Covariance | None:
    """Covariance of AUCs in the same participants (DeLong 1988; Obuchowski 1997 for clusters).

    Parameters
    ----------
    values
        A row of `placements` for each AUC, or a difference of two such rows for each difference of AUCs.
    sample
        The participants. Their scores are not read.

    Returns
    -------
    Covariance or None
        None without two cases and two controls, or without two clusters that hold each.
    """
    cases, controls = sample.is_case, ~sample.is_case
    independent = _delong(values[:, cases], sample.count[cases], values[:, controls], sample.count[controls])
    if independent is None or sample.cluster is None:
        return independent

    _, cluster = np.unique(sample.cluster, return_inverse=True)
    clusters = int(cluster.max()) + 1
    of_cases, with_cases = _cluster_residuals(values, sample.count * cases, cluster, clusters)
    of_controls, with_controls = _cluster_residuals(values, sample.count * controls, cluster, clusters)
    if min(with_cases, with_controls) < 2:
        return None
    between = _products(of_cases, of_controls)
    matrix = (
        _products(of_cases, of_cases) * with_cases / (with_cases - 1)
        + _products(of_controls, of_controls) * with_controls / (with_controls - 1)
        + (between + between.T) * clusters / (clusters - 1)
    )
    pairs = float(sample.count[cases].sum()) * float(sample.count[controls].sum())
    # Each state's share of the variance rests only on the clusters that hold it.
    return replace(independent, matrix=matrix / (2 * pairs) ** 2, df=min(with_cases, with_controls) - 1)


def _delong(of_cases: Ints, cases: Ints, of_controls: Ints, controls: Ints) -> Covariance | None:
    """In whole numbers to the last step, so that the order of the rows moves no digit and a zero is exact."""
    n_cases, n_controls = int(cases.sum()), int(controls.sum())
    if min(n_cases, n_controls) < 2:
        return None
    in_cases = _scatter(of_cases, cases) * (n_controls - 1)
    spread = in_cases + _scatter(of_controls, controls) * (n_cases - 1)
    divisor = (2 * n_cases * n_controls) ** 2 * (n_cases - 1) * (n_controls - 1)
    matrix = np.asarray(spread / divisor, dtype=np.float64)
    return Covariance(matrix, matrix, of_cases=np.asarray(in_cases / divisor, dtype=np.float64))


def _scatter(values: Ints, count: Ints) -> NDArray[Any]:
    """n times the sums of products about the means, as Python integers."""
    weighted = values * count
    total = weighted.sum(axis=1).astype(object)
    spare_bits = 62 - (int(count.sum()) * _largest(values)).bit_length()
    return np.asarray(int(count.sum()) * _exact_products(weighted, values, spare_bits) - np.outer(total, total))


def _exact_products(left: Ints, right: Ints, spare_bits: int) -> NDArray[Any]:
    """left · rightᵀ, with `right` cut into pieces small enough that no sum overflows."""
    if _largest(right) <= 2**spare_bits:
        return (left @ right.T).astype(object)
    low = (left @ (right & (2**spare_bits - 1)).T).astype(object)
    return np.asarray(_exact_products(left, right >> spare_bits, spare_bits) * 2**spare_bits + low)


def _largest(values: Ints) -> int:
    return int(max(values.max(), -values.min()))


def _cluster_residuals(values: Ints, count: Ints, cluster: Ints, clusters: int) -> tuple[Floats, int]:
    """Each cluster's sum of placements less its share of the total, and how many clusters hold this state."""
    size = sum_by(cluster, count, clusters)
    sums = np.array([sum_by(cluster, row * count, clusters) for row in values])
    return sums - np.outer(sums.sum(axis=1) / size.sum(), size), int(np.count_nonzero(size))


def _products(left: Floats, right: Floats) -> Floats:
    # Not a matrix product: BLAS adds in an order that depends on the number of cores.
    return np.array([(row * right).sum(axis=1) for row in left])
