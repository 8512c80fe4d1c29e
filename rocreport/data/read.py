"""From the bytes of a data file, or from a DataFrame, to a table. Each library is imported only when needed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from rocreport.data.formats.checkboxes import CheckboxRequest, with_unfilled_marked, with_unfilled_pending
from rocreport.data.formats.delimited import read_delimited
from rocreport.data.formats.encoding import refuse_garbled_labels
from rocreport.data.formats.frames import read_frame
from rocreport.data.layout.header import Header, Request
from rocreport.data.layout.joining import one_row_each
from rocreport.data.table import PASSWORD_ADVICE, DataTable
from rocreport.data.variables.columns import with_variables
from rocreport.data.variables.definitions import definitions_of, refuse_printed_identifiers
from rocreport.errors import Fault, InputError, KeyPath, Origin
from rocreport.study import limits
from rocreport.study.columns import file_columns, formula_advice, named_labels
from rocreport.study.model import StudySettings
from rocreport.study.spelling import name_key, told_apart_by_case

if TYPE_CHECKING:
    import pandas as pd

_WORKBOOK = "workbook"
# Laboratory systems give text files the name .xls, so the content decides wherever it has a signature.
_SIGNATURES = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": _WORKBOOK,
    rb"\$FL[23]": "SPSS",
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": "Stata",
    rb"\x00{12}\xc2\xea\x81\x60": "SAS",
    rb"HEADER RECORD\*{7}LIB": "SAS transport",
}
_UNREADABLE = {
    rb".{8}ENCRYPTED": PASSWORD_ADVICE,
    rb"%PDF": "This is a PDF. Give the table that it was made from, as CSV or xlsx.",
    rb"\x1f\x8b|BZh\d|\xfd7zXZ": "This is a compressed file, or one of R's. Unpack it, or write it as CSV.",
    rb"PAR1|ARROW1": "This is a Parquet or Arrow file. Write it as CSV, or pass a DataFrame from Python.",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "This is HTML or XML. Save it from Excel as xlsx.",
    rb"\s*\Z": "The file is empty. It needs a row of column names, then the data.",
}


def read_table(
    study: StudySettings, content: bytes, joined: Sequence[bytes] = (), *, identifiers: bool = False
) -> DataTable:
    """The study's columns and variables and, with `identifiers`, any other columns that may identify a person.

    `joined` has the file of each table under `dataset.join`.
    """
    request = _request(study, identifiers)
    return _completed(study, read_tables(content, request)[0], request, joined)


def table_from_frame(study: StudySettings, frame: "pd.DataFrame", joined: Sequence[bytes] = ()) -> DataTable:
    request = _request(study)
    return _completed(study, read_frame(frame, request), request, joined)


def _completed(study: StudySettings, table: DataTable, request: Request, joined: Sequence[bytes]) -> DataTable:
    table = _checked(study, table, request)
    if study.dataset.id and study.dataset.is_matched_by_id:
        tables = [table, *(_joined(study, request, index, joined[index]) for index in range(len(study.dataset.join)))]
        places = Origin(f"The join of {' and '.join(each.origin.name for each in tables)}")
        request.refuse_absent(Header([*dict.fromkeys(name for each in tables for name in each.headings)], places))
        table = one_row_each(study, study.dataset.id, tables)
    table = with_variables(study, with_unfilled_pending(study, table))
    refuse_printed_identifiers(study, table)
    return replace(table, source=replace(table.source, definitions=definitions_of(study, table)))


def _joined(study: StudySettings, request: Request, index: int, content: bytes) -> DataTable:
    """With its identifiers under the main file's name for them."""
    key, dataset = ("dataset", "join", index), study.dataset.of_joined(study.dataset.join[index])
    assert request.columns and dataset.id and study.dataset.id
    others = {name: at for name, at in request.columns.items() if name_key(name) != name_key(study.dataset.id)}
    own = replace(request, dataset=dataset, columns={**others, dataset.id: ("dataset", "id")}, key=key)
    try:
        table = _checked(study.model_copy(update={"dataset": dataset}), read_tables(content, own)[0], own)
    except InputError as error:
        raise InputError(*(_about_joined(fault, key) for fault in error.faults)) from None
    columns = {study.dataset.id if name == dataset.id else name: column for name, column in table.columns.items()}
    return replace(table, columns=columns)


def _about_joined(fault: Fault, key: KeyPath) -> Fault:
    message = re.sub(r"dataset\.(sheet|encoding|skip_rows)", r"\1 in its entry under dataset.join", fault.message)
    message = message.replace("] under dataset,", "] in its entry under dataset.join,")
    if fault.key == ("dataset", "id"):
        message += " If its identifiers have another name, give that as id in its entry under dataset.join."
    return replace(fault, message=message, key=(*key, *fault.key[1:]) if fault.key[:1] == key[:1] else fault.key)


def _request(study: StudySettings, identifiers: bool = False) -> Request:
    columns, labels, advice = file_columns(study), named_labels(study), formula_advice(study)
    is_part = bool(study.dataset.join)
    return CheckboxRequest(study.dataset, columns, labels, identifiers, tuple(study.variables), advice, is_part)


def _checked(study: StudySettings, table: DataTable, request: Request) -> DataTable:
    if not len(table.row):
        raise InputError(Fault("There are no rows of data under the header.", table.origin.name))
    table = with_unfilled_marked(table)
    told_apart = {name: told_apart_by_case(request.named_labels.get(name_key(name), ())) for name in table.columns}
    columns = {name: replace(column, case_sensitive=told_apart[name]) for name, column in table.columns.items()}
    table = replace(table, columns=columns)
    if table.source.format in ("SPSS portable", "SAS transport"):
        from rocreport.data.formats.spss_stata_sas import refuse_hidden_codes

        refuse_hidden_codes(study, table)
    refuse_garbled_labels(study, table)
    return table


def _format_of(content: bytes, name: str) -> str | None:
    """None stands for delimited text."""
    if len(content) > limits.DATA_BYTES:
        raise InputError(Fault(f"The file is over the limit of {limits.DATA_BYTES // 10**6:,} MB.", name))
    for signature, message in _UNREADABLE.items():
        if re.match(signature, content, re.DOTALL):
            raise InputError(Fault(message, name))
    if PurePosixPath(name).suffix.lower() == ".por":
        return "SPSS portable"
    return next((kind for signature, kind in _SIGNATURES.items() if re.match(signature, content)), None)


def read_tables(content: bytes, request: Request) -> list[DataTable]:
    """The one table that has the requested columns, or every table where all columns are requested."""
    kind = _format_of(content, request.dataset.path)
    if kind == _WORKBOOK:
        from rocreport.data.formats.workbook import read_workbook

        return read_workbook(content, request)
    if kind:
        from rocreport.data.formats.spss_stata_sas import read_spss_stata_sas

        return [read_spss_stata_sas(content, request, kind)]
    return [read_delimited(content, request)]
