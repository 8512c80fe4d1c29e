"""The files of SPSS, Stata and SAS."""

import math
import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any

import numpy as np
import pyreadstat

from rocreport.data.cells.labels import read_labels
from rocreport.data.cohort import Source
from rocreport.data.formats.date_formats import as_displayed
from rocreport.data.layout.header import Header, Request
from rocreport.data.layout.non_data_rows import filter_rows
from rocreport.data.table import DataColumn, DataTable, as_typed_in, cell_text, check_row_count, damaged, typed_column
from rocreport.errors import Cure, Fault, InputError, Origin
from rocreport.stats.arrays import Floats, Ints
from rocreport.study import limits
from rocreport.study.model import Dataset, StudySettings
from rocreport.study.spelling import name_key, quoted

_READERS = {
    "SPSS": pyreadstat.read_sav,
    "SPSS portable": pyreadstat.read_por,
    "Stata": pyreadstat.read_dta,
    "SAS": pyreadstat.read_sas7bdat,
    "SAS transport": pyreadstat.read_xport,
}
_DOUBLE_BYTES = 8
_CARD_BYTES = 80
_TRANSPORT_CARD = re.compile(rb"HEADER RECORD\*{7}(MEMB|OBS)")
_PORTABLE_WEIGHT = re.compile(rb"4[\dA-T]+/(?:5[\dA-T]+/)?6([\dA-T]+)/(.{1,64})")
_UNICODE_STATA = re.compile(rb"<stata_dta><header><release>(?!117)")


def read_spss_stata_sas(content: bytes, request: Request, kind: str) -> DataTable:
    dataset, origin = request.dataset, Origin(request.dataset.path, key=request.key)
    _, contents = _read(content, dataset, kind, metadataonly=True)
    check_row_count(contents.number_rows or 0, origin)
    if kind == "SAS transport":
        _refuse_broken_transport(content, contents, dataset.path)
    request = request.narrowed(Header(contents.column_names, origin))
    positions = request.positions(Header(contents.column_names, origin))
    if request.columns:
        _refuse_unexplained_weight(_weight_column(content, contents, kind), dataset)
    names = {name: contents.column_names[position] for name, position in positions.items()}
    # The reader's own conversion knows few formats, and wraps a duration at 24 hours.
    options = {"disable_datetime_conversion": True}
    if kind in ("SPSS", "Stata", "SAS"):
        options["user_missing"] = True
    wanted = list(set(names.values()))
    cells, metadata = _read(content, dataset, kind, usecols=wanted, row_limit=limits.ROWS + 1, **options)
    rows = len(next(iter(cells.values()), ()))
    check_row_count(rows, origin)
    if rows < (contents.number_rows or 0):
        raise damaged(dataset.path, f"{kind} file")
    row = np.arange(1, rows + 1)
    columns = {name: _column(own, origin, row, cells[own], metadata, kind) for name, own in names.items()}
    is_old_stata = kind == "Stata" and not _UNICODE_STATA.match(content)
    assumed = "Windows-1252" if is_old_stata and not dataset.encoding else None
    return filter_rows(DataTable(columns, row, origin, Source(kind), assumed, headings=contents.column_names), request)


def refuse_hidden_codes(study: StudySettings, table: DataTable) -> None:
    """In portable and transport files, the reader gives a declared missing code as a blank, so no name can find it."""
    is_sas = table.source.format.startswith("SAS")
    for entry in filter(None, (study.state, *study.tests)):
        column = table.columns.get(entry.column)
        if not entry.indeterminate or column is None or column.stored is None or not np.isnan(column.stored).any():
            continue
        labels = read_labels(column)
        for code in entry.indeterminate:
            if (code.startswith(".") or not is_sas) and not labels.matching([code], ()).any():
                message = (
                    f"No row shows {quoted(code)} in column {quoted(column.name)}, but declared missing codes cannot "
                    f"be read from this format. Save the data as {'sas7bdat' if is_sas else 'sav'} or, if nobody has "
                    "that value, remove it from indeterminate."
                )
                raise InputError(Fault(message, table.origin.name))


def _read(content: bytes, dataset: Dataset, kind: str, **options: Any) -> tuple[Any, Any]:
    if dataset.encoding and kind != "SPSS portable":
        options["encoding"] = dataset.encoding
    try:
        cells, metadata = _READERS[kind](BytesIO(content), output_format="dict", **options)  # type: ignore[operator]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError, TypeError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
            message = "The file's text cannot be decoded. Set dataset.encoding, such as windows-1252."
            raise InputError(Fault(message, dataset.path)) from None
        raise damaged(dataset.path, f"{kind} file") from None
    if not all(isinstance(name, str) for name in metadata.column_names):
        raise damaged(dataset.path, f"{kind} file")
    return cells, metadata


def _column(name: str, origin: Origin, row: Ints, cells: list[object], metadata: Any, kind: str) -> DataColumn:
    labels = {cell_text(code): label for code, label in metadata.variable_value_labels.get(name, {}).items() if label}
    # Stata's .a and SAS's .A arrive as bare letters.
    letters = {letter: f".{letter}" for letter in metadata.missing_user_values.get(name, ())}
    labels = {letters.get(code, code): label for code, label in labels.items()}
    column = typed_column(name, origin, row, [letters.get(cell, cell) for cell in cells] if letters else cells)
    stored, width = column.stored, metadata.variable_storage_width.get(name)
    if stored is not None and metadata.readstat_variable_types[name] == "float":
        stored = as_typed_in(stored.astype(np.float32))
    elif stored is not None and kind.startswith("SAS") and 1 < (width or 0) < _DOUBLE_BYTES:
        stored = _untruncated(stored, width, hexadecimal=kind == "SAS transport")
    missing = {*letters.values(), *_codes_within(column, metadata.missing_ranges.get(name, ()))}
    column = DataColumn(name, origin, row, column.text, stored, labels, frozenset(missing))
    return as_displayed(column, kind.split()[0], metadata.original_variable_types.get(name) or "")


def _codes_within(column: DataColumn, ranges: Iterable[dict[str, Any]]) -> Iterator[str]:
    """The values that SPSS declares missing. It gives a single code as a range too."""
    for bounds in ranges:
        if not isinstance(bounds["lo"], float):
            yield cell_text(bounds["lo"])
        elif (stored := column.stored) is not None:
            yield from map(cell_text, np.unique(stored[(stored >= bounds["lo"]) & (stored <= bounds["hi"])]).tolist())


def _untruncated(stored: Floats, width: int, *, hexadecimal: bool) -> Floats:
    """SAS shortens a number by cutting bytes off, so 0.7 comes back a little low.

    This gives the shortest decimal that is cut to the same bytes. A transport file holds IBM's hexadecimal numbers,
    which keep more digits, unless they had been cut as IEEE numbers before.
    """
    distinct, codes = np.unique(stored, return_inverse=True)
    exponent = np.frexp(distinct)[1]
    fraction_bits = 8 * width - 12  # IEEE's sign and exponent take 12 bits, and IBM's a byte
    step = np.ldexp(1.0, exponent - 1 - fraction_bits)
    if hexadecimal and np.any(np.fmod(np.abs(distinct), step) > 0):
        power_of_16 = -(-exponent // 4)  # rounded up
        step = np.ldexp(1.0, 4 * power_of_16 - 8 * (width - 1))
    return np.array(list(map(_shortest_decimal, distinct.tolist(), step.tolist())), np.float64)[codes]


def _shortest_decimal(value: float, step: float) -> float:
    """From `value`, away from zero, to short of one more `step`. A whole number stays as it is."""
    if not math.isfinite(value) or value.is_integer():
        return value
    size = abs(value)
    rounded = (float(f"{near:.{digits}g}") for digits in range(1, 18) for near in (size, size + step / 2))
    return math.copysign(next(number for number in rounded if size <= number < size + step), value)


def _refuse_broken_transport(content: bytes, metadata: Any, name: str) -> None:
    """A transport file is cards of 80 bytes, the last filled up with spaces. It need not say how many rows it has."""
    cards = [(card[1], card.start()) for card in _TRANSPORT_CARD.finditer(content) if card.start() % _CARD_BYTES == 0]
    if (members := sum(kind == b"MEMB" for kind, _ in cards)) > 1:
        raise InputError(Fault(f"This transport file holds {members} data sets. Export the study's alone.", name))
    size = len(content) - cards[-1][1] - _CARD_BYTES if cards else 0
    left_over = size % max(sum(metadata.variable_storage_width.values()), 1)
    if not cards or len(content) % _CARD_BYTES or content[len(content) - left_over :].strip(b" \0"):
        raise damaged(name, "SAS transport file")


def _weight_column(content: bytes, metadata: Any, kind: str) -> str | None:
    """The variable of SPSS's WEIGHT BY, which the reader does not report."""
    if kind == "SPSS portable":
        record = _PORTABLE_WEIGHT.search(re.sub(rb"[\r\n]", b"", content[:2000]))
        return record[2][: int(record[1], 30)].decode("latin-1") if record else None
    if kind != "SPSS":
        return None
    # The header numbers it from 1, among slots of 8 bytes. Its layout code, 2 or 3, shows the byte order.
    slot = int.from_bytes(content[76:80], "little" if content[64] else "big")
    for name in metadata.column_names if slot else ():
        text = re.fullmatch(r"A(\d+)", metadata.original_variable_types[name] or "")
        width = int(text[1]) if text else _DOUBLE_BYTES
        full_segments = (width - 1) // 252 if width > 255 else 0  # a long string is stored in parts
        slot -= 32 * full_segments + math.ceil((width - 252 * full_segments) / _DOUBLE_BYTES)
        if slot <= 0:
            return str(name)
    return None


def _refuse_unexplained_weight(weight: str | None, dataset: Dataset) -> None:
    if weight and name_key(weight) not in (name_key(dataset.count or ""), name_key(dataset.weight or "")):
        message = (
            f"{dataset.path} was saved with WEIGHT BY {quoted(weight)}. If each row is one participant, and that "
            f"column has sampling weights, write weight: {quoted(weight)} under dataset. Only if each row is a cell "
            f"of a table, and that many people were really tested, write count: {quoted(weight)}. To count each row "
            "once, save the file again after WEIGHT OFF."
        )
        meanings = {"weight": "It holds sampling weights", "count": "It counts people who were really tested"}
        cures = (Cure.setting(label, ("dataset", key), weight, is_in_message=True) for key, label in meanings.items())
        raise InputError(Fault(message, key=("dataset",), cures=tuple(cures)))
