"""The AUC within each cluster, and the mean of those AUCs."""

from dataclasses import dataclass
from math import sqrt
from statistics import fmean, variance

import numpy as np

from rocreport.stats.auc.delong import Covariance
from rocreport.stats.auc.limits import logit_limits
from rocreport.stats.distributions import critical_value
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.roc.area import auc
from rocreport.stats.roc.curve import Sample, roc_curve


@dataclass(frozen=True)
class ClusterArea:
    """`auc` is None in a cluster that lacks a state."""

    n_positive: int
    n_negative: int
    auc: float | None

    @property
    def size(self) -> int:
        return self.n_positive + self.n_negative


@dataclass(frozen=True)
class MeanArea:
    """Over the clusters that hold both states. One alone has no `covariance`."""

    value: float
    covariance: Covariance | None

    def estimate(self, confidence: float) -> Estimate:
        """With Student's limits, on the logit scale."""
        mean, covariance = self.value, self.covariance
        if not (covariance and covariance.variance):
            reason = Reason.NO_VARIANCE if covariance else Reason.ONE_CLUSTER
            return Estimate(mean, method=Method.WITHIN_CLUSTERS, withheld=reason)
        se = sqrt(covariance.variance)
        low, high = logit_limits(mean, se, critical_value(confidence, covariance.df))
        return Estimate(mean, low, high, Method.WITHIN_CLUSTERS, se)


def cluster_areas(sample: Sample) -> list[ClusterArea]:
    """From the largest cluster down, in an order that owes nothing to their labels or to that of the rows."""
    cluster_of_row = np.zeros_like(sample.count) if sample.cluster is None else sample.cluster
    found = []
    for cluster in np.unique(cluster_of_row):
        rows = cluster_of_row == cluster
        own = Sample(sample.score[rows], sample.is_case[rows], sample.count[rows])
        cases, controls = (int(own.count[state].sum()) for state in (own.is_case, ~own.is_case))
        found.append(ClusterArea(cases, controls, auc(roc_curve(own)) if cases and controls else None))
    return sorted(found, key=lambda each: (each.size, each.n_positive, each.auc or 0), reverse=True)


def mean_area(sample: Sample, variance_factor: float) -> MeanArea | None:
    """Every cluster counts alike, and their spread gives the variance, for Student's t (Ibragimov and Müller 2010).

    None if no cluster holds both states.
    """
    areas = [each.auc for each in cluster_areas(sample) if each.auc is not None]
    if len(areas) < 2:
        return MeanArea(areas[0], None) if areas else None
    variance_of_mean = variance_factor * variance(areas) / len(areas)
    return MeanArea(fmean(areas), Covariance.of_one(variance_of_mean, df=len(areas) - 1))
