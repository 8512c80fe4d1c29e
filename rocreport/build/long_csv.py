"""Writes millions of rows as CSV, in bounded memory, and in a fifth of the time that `DataFrame.to_csv` takes."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from rocreport.report.formats.spreadsheets import as_text

CsvColumn = Callable[[slice], list[bytes]]
"""A column: gives the cells of a run of rows."""

_CELLS_AT_ONCE = 50_000
_HARMLESS = re.compile(r"\w[\w./ -]*")  # most identifiers, which then skip the slower guard


def long_csv(columns: Sequence[tuple[str, CsvColumn]], n_rows: int) -> Iterator[bytes]:
    # Without the byte-order mark, Excel does not read UTF-8.
    yield codecs.BOM_UTF8 + b",".join(_text_cell(name) for name, _ in columns) + b"\n"
    step = max(1, _CELLS_AT_ONCE // len(columns))
    for start in range(0, n_rows, step):
        rows = slice(start, start + step)
        yield b"\n".join(map(b",".join, zip(*(cells(rows) for _, cells in columns), strict=True))) + b"\n"


def plain(values: NDArray[Any]) -> CsvColumn:
    """Numbers with every digit, or text. NaN and None are blank."""
    if values.dtype.kind in "iuf":
        return lambda rows: _number_cells(values[rows])
    if values.dtype.kind == "U":  # a few labels, much repeated
        cell = cache(_text_cell)
        return lambda rows: list(map(cell, values[rows].tolist()))
    return lambda rows: list(map(_any_cell, values[rows].tolist()))


def labelled(codes: NDArray[np.integer[Any]], labels: Sequence[str]) -> CsvColumn:
    cells = np.array([_text_cell(label) for label in labels], dtype=object)
    return lambda rows: cast("list[bytes]", cells[codes[rows]].tolist())


def _number_cells(values: NDArray[Any]) -> list[bytes]:
    # This JSON writer gives the shortest digits that read back exactly, several times as fast as repr.
    return to_json(values.tolist(), inf_nan_mode="constants")[1:-1].replace(b"NaN", b"").split(b",")


def _any_cell(value: object) -> bytes:
    if isinstance(value, str):
        return value.encode() if _HARMLESS.fullmatch(value) else _text_cell(value)
    return b"" if value is None or value != value else str(value).encode()


def _text_cell(text: str) -> bytes:
    cell = as_text(text)
    if "," in cell or '"' in cell or ";" in cell or not cell.isprintable():
        cell = '"' + cell.replace('"', '""') + '"'
    return cell.encode()
