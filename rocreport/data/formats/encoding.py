"""Keeps text that may have been decoded wrongly out of the analysis and the report."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import numpy as np

from rocreport.data.cells.labels import LabelColumn, read_labels
from rocreport.data.table import DataColumn, DataTable
from rocreport.errors import Cure, Fault, Origin, refuse
from rocreport.study.columns import named_columns, named_labels, printed_columns, with_sources
from rocreport.study.model import StudySettings
from rocreport.study.spelling import label_key, listed, name_key, plain_signs, quoted

ENCODING_ADVICE = (
    "The file is not Unicode, and was read as Windows-1252. If its letters look right, confirm that with "
    "dataset.encoding: windows-1252. If not, name its true encoding there, such as windows-1251, gbk or utf-8."
)
_SCRIPTS = {
    "utf-8": "Unicode",
    "windows-1252": "Western European",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "gbk": "Chinese",
    "shift_jis": "Japanese",
}
_BEYOND_ASCII = re.compile(r"\w{0,20}[^\0-\x7f]\w{0,20}")


def encoding_cures(content: bytes, origin: Origin) -> tuple[Cure, ...]:
    """Each common encoding in which these bytes are text, with a word as it would then read."""
    cures = []
    for encoding, script in _SCRIPTS.items():
        with suppress(UnicodeError):
            if b"\0" not in content and (word := _BEYOND_ASCII.search(content.decode(encoding))):
                cures.append(Cure.setting(f"{script}, as in {quoted(word[0])}", (*origin.key, "encoding"), encoding))
    return tuple(cures)


def refuse_garbled_labels(study: StudySettings, table: DataTable) -> None:
    """Any bytes pass for Windows-1252, so only a label that the study itself spells is known to be right."""
    encoding = table.assumed_encoding or study.dataset.encoding
    if not encoding or "utf" in encoding.lower():
        return
    named, printed = named_labels(study), with_sources(study, printed_columns(study).values())
    measured = {test.column for test in study.tests if test.direction} - set(printed_columns(study).values())
    used = named_columns(study)
    faults: list[Fault] = []
    for name, column in table.columns.items():
        if name in measured or name not in used or name == study.dataset.id or _is_ascii(column):
            continue
        labels = read_labels(column)
        spelt = {label_key(label) for meaning in named.get(name_key(name), ()) for label in meaning}
        held = set(map(label_key, labels.spellings))
        faults += _mixed_encodings(labels, held | spelt, encoding)
        is_needed = name_key(name) in printed or any(not label.isascii() for label in spelt - held)
        if table.assumed_encoding and is_needed:
            faults += _unconfirmed(labels, spelt | set(map(label_key, study.dataset.missing)))
    refuse(dict.fromkeys(faults))


def _is_ascii(column: DataColumn) -> bool:
    cells = (texts for _, texts in column.text_blocks())
    return all("".join(texts).isascii() for texts in chain([column.value_labels.values()], cells))


def _unconfirmed(labels: LabelColumn, spelt: set[str]) -> Iterator[Fault]:
    doubtful = [not plain_signs(label).isascii() and label_key(label) not in spelt for label in labels.spellings]
    if any(doubtful):
        column, found = labels.column, list(labels.groups(np.array(doubtful)))
        message = f"Column {quoted(column.name)} holds {listed(found, 5)}. {ENCODING_ADVICE}"
        cures = encoding_cures(" ".join(found).encode("windows-1252", "replace"), column.origin)
        yield Fault(message, column.place_of(np.array(doubtful)[labels.codes]), ("dataset", "encoding"), cures)


def _mixed_encodings(labels: LabelColumn, known: set[str], encoding: str) -> Iterator[Fault]:
    """Rows that were pasted from a UTF-8 file hold a known label under another spelling, whatever the study says."""
    for index, cell in enumerate(labels.cells):
        with suppress(UnicodeError):
            if not cell.isascii() and label_key(meant := cell.encode(encoding).decode()) in known:
                problem = f"{quoted(cell)} is {quoted(meant)} in UTF-8, but the file was read as {encoding}."
                message = f"{problem} Set dataset.encoding to utf-8, and retype any line that is then refused."
                key = (*labels.column.origin.key, "encoding")
                cure = Cure.setting(f"It should read {quoted(meant)}", key, "utf-8", is_in_message=True)
                yield labels.column.fault(labels.codes == index, message, [cure])
                return
