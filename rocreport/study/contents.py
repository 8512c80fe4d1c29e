"""What `report.omit` cannot leave out of a given study."""

from collections.abc import Iterator

from rocreport.errors import Fault
from rocreport.study.model import StudySettings


def omission_faults(study: StudySettings) -> Iterator[Fault]:
    analysis, readers = study.analysis, study.dataset.reader
    needed = {
        "roc": readers and "the readers' curves",
        "comparisons": (readers and "the comparison that a reader study is for")
        or ((analysis.margin or analysis.margins) and "the verdicts on non-inferiority")
        or (study.validation and len(study.validation.sets) > 1 and "the differences between the validation sets"),
    }
    for name in study.report.omit:
        if held := needed.get(name):
            message = f"{name} cannot be left out of this report, since that section holds {held}. Remove it from omit."
            yield Fault(message, key=("report", "omit"))
