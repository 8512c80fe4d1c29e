"""A pandas DataFrame. Numbers stay numbers, and never pass through text."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rocreport.data.cohort import Source
from rocreport.data.layout.header import Header, Request
from rocreport.data.layout.non_data_rows import filter_rows
from rocreport.data.table import DataColumn, DataTable, as_typed_in, check_row_count, typed_column
from rocreport.errors import Origin
from rocreport.stats.arrays import Ints

if TYPE_CHECKING:
    import pandas as pd


def read_frame(frame: "pd.DataFrame", request: Request) -> DataTable:
    """Rows are numbered by position, from 1."""
    wanted = request.columns or {}
    origin = Origin("the DataFrame")
    check_row_count(len(frame), origin)
    names = [str(name) for name in frame.columns]
    in_index = any(str(name) in wanted for name in frame.index.names if name is not None)
    request = request.narrowed(Header(names, origin))
    if in_index:
        request.refuse_absent(Header(names, origin), " For an index, call reset_index() first.")
    positions = request.positions(Header(names, origin))
    row = np.arange(1, len(frame) + 1)
    columns = {name: _column(names[at], origin, row, frame.iloc[:, at]) for name, at in positions.items()}
    return filter_rows(DataTable(columns, row, origin, Source("DataFrame"), headings=names), request)


def _column(name: str, origin: Origin, row: Ints, series: "pd.Series[Any]") -> DataColumn:
    kind = series.dtype.kind
    if kind in "iuf":
        stored = series.to_numpy(np.float64, na_value=np.nan)
        if kind == "f" and (size := getattr(series.dtype, "itemsize", 8)) < 8:
            stored = as_typed_in(stored.astype(f"f{size}"))
        if kind == "f" or not (np.abs(stored) >= 2**53).any():
            return DataColumn(name, origin, row, stored=stored)
    if kind == "O" and series.dtype == object:  # `factorize` would take True for 1
        cells = [None if absent else cell for cell, absent in zip(series, series.isna(), strict=True)]
        return typed_column(name, origin, row, cells)
    codes, distinct = series.factorize()
    once = typed_column(name, origin, row, [*distinct, None])  # a missing value's code is −1
    text, numbers = (None if cells is None else cells[codes] for cells in (once.text, once.stored))
    return DataColumn(name, origin, row, text, numbers)
