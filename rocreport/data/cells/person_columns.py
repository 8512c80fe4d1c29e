"""The headings that say who a row is."""

import re

from rocreport.study.model import Dataset
from rocreport.study.spelling import name_key

_PERSON = r"(pa[tc]ient[a-z]?|pat|pt|subj|subject|participant|person|record|case|study|sample|child|donor)"
_PERSON_IDENTIFIER = re.compile(
    rf"(unique|anon|anonymi[sz]ed)?({_PERSON}?(id|identifier)|id{_PERSON}|({_PERSON}|hospital|nhs)(no|nr|num|number)"
    rf"|{_PERSON}(code|name)|mrn|pid|uid|usubjid|pa[tc]ient[a-z]?|subject|participant)"
)
_OF_A_ROW = re.compile(r"record|case|study|sample|^(unique|anon\w*)?u?id(entifier)?$")


def identifies_people(name: str) -> bool:
    """True of `PatientID`, and not of `site_id` or `pair_id`, which repeat in ordinary files."""
    return _PERSON_IDENTIFIER.fullmatch(_letters(name)) is not None


def must_not_repeat(name: str, dataset: Dataset) -> bool:
    """Whether a repeat in this column would be a person whom the study counts twice.

    An `id` such as `sample_id` tells the rows apart, and says nothing of a `patient_id` beside it.
    """
    if dataset.rows_are_unexplained:
        return identifies_people(name)
    if dataset.cluster or dataset.count or dataset.repeats or dataset.reader:
        return False
    return (
        identifies_people(name) and not _OF_A_ROW.search(_letters(name)) and name_key(name) not in dataset.identifying
    )


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name_key(name))
