"""What clusters mean for the whole study."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rocreport.core.design import AuditColumn, Design
from rocreport.core.scorer import StudyData
from rocreport.data.table import DataTable
from rocreport.designs.clustered.estimator import InClusters, count_clusters
from rocreport.designs.clustered.per_cluster import per_cluster
from rocreport.designs.independent.design import Independent
from rocreport.errors import Fault
from rocreport.results.designs import DesignSummary
from rocreport.results.study import Caveat, CaveatCode, Results, in_each_set
from rocreport.stats.arrays import Ints
from rocreport.study import limits
from rocreport.study.model import Secondary
from rocreport.study.spelling import quoted

_FEW_CLUSTERS = 20


@dataclass(frozen=True, eq=False)
class Clustered(Independent):
    """`cluster` numbers each row's."""

    cluster: Ints

    estimator_class = InClusters

    def restrict(self, data: StudyData, entry: Secondary, table: DataTable) -> Design:
        """The clusters keep their numbers, by which any weights go."""
        cluster = self.cluster[data.cohort.ledger.kept_from(self.data.cohort.ledger)]
        if entry.per:
            return Independent(per_cluster(data, cluster))
        return Clustered(replace(data, cohort=replace(data.cohort, cluster=cluster)), cluster)

    def faults(self) -> Iterator[Fault]:
        if (validation_set := self.data.cohort.validation_set) is None:
            return
        memberships = np.unique(self.cluster * (limits.VALIDATION_SETS + 1) + validation_set)
        if split := np.count_nonzero(np.bincount(memberships // (limits.VALIDATION_SETS + 1)) > 1):
            column = quoted(self.data.study.dataset.cluster or "")
            yield Fault(
                f"The validation rows are not independent: {split:,} of the clusters in {column} have rows on both "
                "sides of a split. Hold out whole clusters.",
                key=("validation",),
            )

    def caveats(self, results: Results) -> Iterator[Caveat]:
        # Where the same clusters recur in several subgroups, those are readers or sites, whose variation is ignored.
        clusters = len(np.unique(self.cluster))
        for subgroup, column in zip(self.data.study.subgroups, self.data.cohort.subgroups, strict=True):
            if len(np.unique(self.cluster * (len(column.labels) + 1) + column.codes + 1)) > clusters:
                yield Caveat(CaveatCode.CLUSTERS_SPAN_SUBGROUPS, None, {"subgroup": subgroup.label or subgroup.column})
        for test in results.tests:
            for rows, where in in_each_set(test):
                if (own := rows.design.clusters) and own.count < _FEW_CLUSTERS:
                    yield Caveat(CaveatCode.FEW_CLUSTERS, test.name, {"clusters": own.count, **where})

    def summary(self) -> DesignSummary:
        return DesignSummary(clusters=count_clusters(self.cluster, self.data.cohort.truth, self.data.cohort.count))

    def audit_columns(self) -> Iterator[AuditColumn]:
        yield "cluster", self.cluster
