"""REDCap exports a checkbox as unticked even where its form was never filled, so such a cell is no answer yet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rocreport.data.cells.labels import read_labels
from rocreport.data.layout.header import Header, Request
from rocreport.data.table import DataColumn, DataTable
from rocreport.stats.arrays import Mask
from rocreport.study.columns import keys_naming
from rocreport.study.model import StudySettings
from rocreport.study.spelling import label_key, quoted, recode_advice

UNFILLED = "Form not filled"
_BOX = re.compile(r"(\w+?)___\w+|(.*)\(choice=.*\)", re.DOTALL)
# A form's status is its last column. A labelled export gives every form's the same heading.
_STATUS = re.compile(r"\w+_complete|Complete\?", re.IGNORECASE)
_STATUS_KEY, _CHOICE_KEY = "\0status", "\0choice"


@dataclass(frozen=True)
class CheckboxRequest(Request):
    """Also gets, for each checkbox that the study names, its form's status and the other choices of its question."""

    def positions(self, header: Header) -> dict[str, int]:
        positions = super().positions(header)
        for name in self.columns or ():
            if name in positions:
                positions |= {name + key: at for key, at in _companions(header.names, positions[name])}
        return positions


def _question(heading: str) -> str | None:
    found = _BOX.fullmatch(heading.strip())
    return found[1] or found[2] if found else None


def _companions(headings: Sequence[str], box: int) -> Iterator[tuple[str, int]]:
    if (question := _question(headings[box])) is None:
        return
    statuses = [at for at, heading in enumerate(headings) if _STATUS.fullmatch(heading.strip())]
    if later := [at for at in statuses if at > box]:
        yield _STATUS_KEY, later[0]
        form = range(max((at + 1 for at in statuses if at < box), default=0), later[0])
        yield from ((f"{_CHOICE_KEY}{at}", at) for at in form if at != box and _question(headings[at]) == question)


def with_unfilled_marked(table: DataTable) -> DataTable:
    """One file's table, with `UNFILLED` where no choice is ticked and the form is incomplete or has no status."""
    columns = {name: column for name, column in table.columns.items() if "\0" not in name}
    for name, box in columns.items():
        if name + _STATUS_KEY in table.columns:
            unfilled = _holds(box, "0", "Unchecked") & _holds(table.columns[name + _STATUS_KEY], "0", "Incomplete", "")
            for key, choice in table.columns.items():
                if key.startswith(name + _CHOICE_KEY):
                    unfilled &= ~_holds(choice, "1", "Checked")
            columns[name] = box.with_cells(unfilled, UNFILLED) if unfilled.any() else box
    return replace(table, columns=columns)


def with_unfilled_pending(study: StudySettings, table: DataTable) -> DataTable:
    """Marked cells are refused wherever they are needed, unless each use of their column recodes them."""
    columns = dict(table.columns)
    for key, box in table.columns.items():
        name = key.partition("\0")[0]
        if _question(box.name) is None or _is_recoded(study, name) or not (unfilled := _holds(box, UNFILLED)).any():
            continue
        is_labelled = _holds(box, "Checked", "Unchecked").any() or "(choice=" in box.name
        unticked = "Unchecked" if is_labelled and not _holds(box, "0", "1").any() else "0"
        columns[key] = box.with_cells(unfilled, unticked).doubting(unfilled, _advice(box.name, unticked))
        if name in study.dataset.where:  # it would put these rows outside the study before any is needed
            columns[key].refuse_pending(unfilled)
    return replace(table, columns=columns)


def _is_recoded(study: StudySettings, name: str) -> bool:
    unfilled = label_key(UNFILLED)
    recoding = [other for other, variable in study.variables.items() if unfilled in map(label_key, variable.recode)]
    return {("variables", other, "from") for other in recoding}.issuperset(keys_naming(study, name))


def _advice(name: str, unticked: str) -> str:
    as_missing, as_unticked = (recode_advice("answer", name, {UNFILLED: new}) for new in (quoted(""), unticked))
    return (
        "No choice is ticked here and the form is not marked complete. REDCap exports a form that was never filled "
        f"in just this way. If the question was not asked, so that the answer is missing, add {as_missing}. "
        f"If the box was truly left unticked, add {as_unticked}. Then use answer wherever the study names this "
        "column, and move any where into the variable. If there are both kinds, mark the filled forms complete in "
        "REDCap and export again."
    )


def _holds(column: DataColumn, *values: str) -> Mask:
    labels = read_labels(column)
    return labels.matching(values, ())[labels.codes]
