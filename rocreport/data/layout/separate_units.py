"""Refuses a join or a long layout that could take two eyes or lesions of one patient for the same one."""

from collections.abc import Sequence

import numpy as np

from rocreport.data.table import DataTable
from rocreport.stats.arrays import Ints, Mask
from rocreport.study.columns import file_columns
from rocreport.study.model import StudySettings
from rocreport.study.spelling import name_key, quoted

_OWN_IDENTIFIER = (
    "give each its own identifier, such as P1-left, in a column that you name as dataset.id, and keep the patient's as "
    "dataset.cluster"
)


def refuse_merged_units(study: StudySettings, tables: Sequence[DataTable], people: Sequence[Ints]) -> None:
    """`people` numbers the identifier of each row of each table. The first table is the main one."""
    dataset = study.dataset
    if not dataset.cluster or not dataset.id:
        return
    is_patient = name_key(dataset.cluster) == name_key(dataset.id)
    rows_of = [np.bincount(person, minlength=max(map(np.max, people)) + 1) for person in people]

    def refuse(at: int, among: Mask, problem: str) -> None:
        if (rows := among[people[at]]).any():
            first = people[at] == people[at][rows.argmax()]
            tables[at].columns[str(dataset.id)].refuse_value(first, problem)

    if dataset.layout == "long":
        if is_patient and not dataset.reader:
            problem = (
                "has several rows, which the long layout would make one. If they are eyes or lesions, "
                f"{_OWN_IDENTIFIER}. If they are parts of one record, remove dataset.cluster."
            )
            for at in range(len(tables)):
                refuse(at, rows_of[at] > 1, problem)
        return
    main = tables[0]
    names_a_patient = is_patient or rows_of[0].max() > 1
    advice = f"If the rows are eyes or lesions, put them all in {main.origin.name}, or {_OWN_IDENTIFIER}."
    for at in range(1, len(tables)):
        problem = (
            f"has several rows here, which the join would make one. {advice} If they describe the whole patient, "
            "give each patient one row here."
        )
        refuse(at, (rows_of[at] > 1) & (names_a_patient | (rows_of[0] == 0)), problem)
        for earlier in range(at) if names_a_patient else ():
            if heading := _sign_of_units(study, tables[earlier], tables[at]):
                problem = (
                    f"is in {tables[earlier].origin.name} too, and both have the column {quoted(heading)}, so this "
                    f"row may be about one eye or lesion only. {advice} If it describes the whole patient, rename "
                    "that column in one file."
                )
                refuse(at, rows_of[earlier] > 0, problem)


def _sign_of_units(study: StudySettings, earlier: DataTable, joined: DataTable) -> str:
    """A heading of both tables, where the joined one has results: a result itself, or one such as "eye".

    Other columns that the study uses are no sign, since the join checks that their values agree.
    """
    naming = {study.dataset.id, study.dataset.cluster}
    roles = {name: key[0] for name, key in file_columns(study).items() if name not in naming}
    results = {name for name in joined.columns if roles.get(name) in ("state", "tests", "variables")}
    if not results:
        return ""
    compared = {name_key(column.name) for name, column in joined.columns.items() if name not in results}
    shared = set(map(name_key, earlier.headings)) - compared
    return next((heading for heading in joined.headings if heading and name_key(heading) in shared), "")
