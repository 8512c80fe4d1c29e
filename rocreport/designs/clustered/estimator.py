"""Counts in clusters: Obuchowski's variance for an AUC, and the usual intervals at the effective counts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rocreport.core.estimator import AucEstimates, BootstrapPlan, Estimator, Output
from rocreport.core.prepared import PreparedTest
from rocreport.core.rows import cases_and_controls, count_people
from rocreport.designs.independent.design import Counted
from rocreport.designs.independent.intervals import Intervals
from rocreport.results.cutoffs import Cutoff
from rocreport.results.designs import DesignFindings
from rocreport.results.participants import Clusters
from rocreport.stats.arrays import Ints
from rocreport.stats.auc.delong import Covariance
from rocreport.stats.counts import contingency, proportions
from rocreport.stats.counts.contingency import CellStatistic
from rocreport.stats.distributions import critical_value
from rocreport.stats.estimate import Estimate, Method, Reason
from rocreport.stats.roc.curve import sum_by

# With fewer, the extreme results that a partial area rests on can all lie in one or two clusters.
_MANY_CLUSTERS = 30


class InClusters(Counted):
    @property
    def cluster(self) -> Ints:
        assert self.rows.cluster is not None
        return self.rows.cluster

    @property
    def intervals(self) -> Intervals:
        return _ClusteredIntervals(self.settings, self.fitting)

    def area(self, value: float | None = None) -> AucEstimates:
        found = super().area(value)
        alone = Estimate(found.value, withheld=Reason.ONE_CLUSTER)
        return found if found.covariance else replace(found, chosen=alone, plain=alone)

    def _design_effect(self, covariance: Covariance | None) -> float:
        if covariance and covariance.cautious_variance:
            return covariance.design_effect
        return contingency.mean_cluster_size(sum_by(self.cluster[self.rows.analysable], self.rows.sample.count, 0))

    def bootstrap_plan(self, area: AucEstimates) -> BootstrapPlan | Reason:
        return super().bootstrap_plan(area) if area.covariance else Reason.ONE_CLUSTER

    def reason_against(self, output: Output) -> Reason | None:
        if output is Output.PARTIAL_AUC_LIMITS and count_people(self.rows, self.rows.analysable) < _MANY_CLUSTERS:
            return Reason.ONE_CLUSTER
        return Reason.CLUSTERED if output is Output.P_OF_COUNTS else None

    def findings(self, test: PreparedTest, cutoffs: Sequence[Cutoff], in_full: bool) -> DesignFindings:
        """The design effect is that of the AUC or, for a binary test, of the sensitivity."""
        if not in_full:
            return DesignFindings()
        analysed = self.rows.analysable
        clusters = count_clusters(self.cluster[analysed], self.rows.truth[analysed], self.rows.count[analysed])
        effect = test.area.design_effect if test.area and test.area.covariance else None
        if test.test.kind == "binary" and clusters.with_positive > 1:
            effect = test.estimator.table_at(test.primary).design_effect
        return DesignFindings(clusters=replace(clusters, design_effect=effect))


class Overlay(Estimator):
    @cached_property
    def counted(self) -> Counted:
        """The estimator that takes these rows as they are, for a design that is laid over it."""
        return (Counted if self.rows.cluster is None else InClusters)(self.rows, self.settings, self.fitting)


def count_clusters(cluster: Ints, truth: NDArray[np.int8], count: Ints) -> Clusters:
    sizes = sum_by(cluster, count, 0)
    has_case, has_control = (sum_by(cluster, count * state, 0) > 0 for state in cases_and_controls(truth))
    kinds = sizes > 0, has_case, has_control, sizes > 1, has_case & has_control
    n, with_positive, with_negative, with_several, with_both = (int(kind.sum()) for kind in kinds)
    return Clusters(n, with_positive, with_negative, with_several, with_both)


class _ClusteredIntervals(Intervals):
    def design_effect(self, statistic: CellStatistic, cells: Ints) -> float:
        """Needs two clusters."""
        return contingency.design_effect(statistic, cells[:, cells.any(axis=0)])

    def _inflation(self, statistic: CellStatistic, *groups: tuple[Ints, ...]) -> float:
        """What to divide the counts by. Dividing by (t/z)² is the same as using t (Korn and Graubard 1998).

        As for any domain of a survey, the degrees of freedom count only the clusters that hold the group.
        """
        effect = self.design_effect(statistic, np.concatenate(groups))
        df = min(int(np.count_nonzero(np.sum(group, axis=0))) for group in groups) - 1
        return effect * (critical_value(self.confidence, df) / self.z) ** 2 * (1 + self.fitting)

    def _has_too_few_units(self, *groups: tuple[Ints, ...]) -> bool:
        return any(np.count_nonzero(sum(group)) < 2 for group in groups)

    def _mcnemar(self, first_only: Ints, second_only: Ints, agreeing: Ints) -> tuple[float, Method]:
        is_occupied = first_only + second_only + agreeing > 0
        return proportions.clustered_mcnemar_p((first_only - second_only)[is_occupied]), Method.MCNEMAR_CLUSTERED
