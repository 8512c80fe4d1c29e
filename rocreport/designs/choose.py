"""The one place that knows which designs there are."""

from rocreport.core.design import Design
from rocreport.core.scorer import StudyData
from rocreport.data.table import DataTable
from rocreport.designs.clustered.design import Clustered
from rocreport.designs.curve_points.design import PublishedCurves
from rocreport.designs.independent.design import Independent
from rocreport.designs.readers.design import Readers
from rocreport.designs.verification.design import Verification
from rocreport.designs.weighted.design import Weighted


def design_of(data: StudyData, table: DataTable) -> Design:
    """Each design reads its own columns. `study/compatibility.py` has refused any that cannot combine."""
    dataset, cluster = data.study.dataset, data.cohort.cluster
    design: Design
    if data.study.state is None:
        return PublishedCurves.read(data, table)
    if dataset.reader:
        design = Readers.read(data, table)
    else:
        design = Independent(data) if cluster is None else Clustered(data, cluster)
    if dataset.weight:
        design = Weighted.over(design, table)
    return Verification.over(design, data, table)
