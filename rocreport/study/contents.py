"""What `report.omit` cannot leave out of a given study."""

from collections.abc import Iterator

from rocreport.errors import Fault
from rocreport.study.model import StudySettings


def omission_faults(study: StudySettings) -> Iterator[Fault]:
    analysis, readers = study.analysis, study.dataset.reader
    needed = {}
    if readers:
        needed = {"roc": "the readers' curves", "comparisons": "the comparison that a reader study is for"}
    elif analysis.margin or analysis.margins:
        needed = {"comparisons": "the verdicts on non-inferiority"}
    elif study.validation and len(study.validation.sets) > 1:
        needed = {"comparisons": "the differences between the validation sets"}
    for name in study.report.omit:
        if held := needed.get(name):
            message = f"{name} cannot be left out of this report, since that section holds {held}. Remove it from omit."
            yield Fault(message, key=("report", "omit"))
