"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import islice
from typing import cast

import numpy as np
import python_calamine as calamine
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from rocreport.data.cohort import Source
from rocreport.data.formats.workbook_facts import Merges, SheetFacts, inspect_workbook
from rocreport.data.layout.header import Header, Request, Wanted, likeliest
from rocreport.data.layout.non_data_rows import ROWS_AT_ONCE, RowFilter
from rocreport.data.layout.two_row_headers import with_two_row_headers
from rocreport.data.table import DataColumn, DataTable, cell_text, damaged, is_empty, no_table, typed_column
from rocreport.errors import Cure, Fault, InputError, Origin, refuse
from rocreport.study import limits
from rocreport.study.spelling import listed, name_key, quoted, suggestion, tidy

_UNSAVED = "This formula was saved without its result. Open the workbook in Excel, let it calculate, and save it."
_DIGITS = 15


@dataclass(frozen=True)
class _Sheet:
    """In `merges` and `unsaved`, a column is its position in a row of `cells`."""

    cells: CalamineSheet
    merges: Merges
    unsaved: dict[int, list[int]]
    header: Header
    hidden_rows: list[range] | None


def read_workbook(content: bytes, request: Request) -> list[DataTable]:
    """The sheet that has the study's columns or, for when there is no study yet, each sheet with all its columns."""
    name = request.dataset.path
    facts = inspect_workbook(content, name)
    try:
        with CalamineWorkbook.from_filelike(BytesIO(content)) as workbook:
            sheets = _sheets(workbook, facts, request)
            wanted = [_likeliest(sheets, request)] if request.columns else sheets
            return [_table(sheet, request.narrowed(sheet.header)) for sheet in wanted]
    except BaseException as error:
        # A panic in the reader's Rust code is no `Exception`, and its class cannot be imported.
        if isinstance(error, CalamineError | OSError) or type(error).__name__ == "PanicException":
            raise damaged(name, "workbook") from None
        raise


def _load(workbook: CalamineWorkbook, facts: SheetFacts, origin: Origin, wanted: Wanted | None) -> _Sheet | None:
    """None where the sheet is empty. The reader gives merged cells for Excel's formats only, and counts from 0."""
    try:
        cells = workbook.get_sheet_by_name(facts.name, load_merged_cells=True)
        areas = [(top + 1, bottom + 1, left) for (top, left), (bottom, _) in cells.merged_cell_ranges if bottom > top]
    except calamine.MergedCellsNotSupported:
        cells, areas = workbook.get_sheet_by_name(facts.name, load_merged_cells=False), facts.merges
    first_column = cells.start[1] if cells.start else 0
    merges = [(top, bottom, column - first_column) for top, bottom, column in areas]
    unsaved = {column - first_column: rows for column, rows in facts.unsaved.items()}
    header = likeliest(with_two_row_headers(_candidates(cells, merges, origin), wanted), wanted)
    hidden_rows = facts.hidden_rows if facts.is_inspected else None
    return _Sheet(cells, merges, unsaved, header, hidden_rows) if header else None


def _choice_of_sheet(message: str, names: list[str], request: Request) -> InputError:
    key = (*request.key, "sheet")
    cures = tuple(Cure.setting(f"The data are in {quoted(name)}", key, name, is_in_message=True) for name in names)
    return InputError(Fault(message, key=("dataset", "sheet"), cures=cures))


def _sheets(workbook: CalamineWorkbook, facts: dict[str, SheetFacts], request: Request) -> Iterator[_Sheet]:
    dataset = request.dataset
    names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    if (typed := dataset.sheet) is not None:
        chosen = [name for name in names if name == typed] or [n for n in names if name_key(n) == name_key(typed)]
        if not chosen:
            message = f"{dataset.path} has no sheet {quoted(typed)}. Its sheets are {listed(names)}."
            raise _choice_of_sheet(message + suggestion(typed, names), names, request)
        names = chosen
    for name in names:
        origin = Origin(dataset.path, sheet=name, key=request.key)
        known = facts.get(name, SheetFacts(dataset.path, name, is_inspected=False))
        if sheet := _load(workbook, known, origin, request.columns):
            yield sheet


def _likeliest(sheets: Iterator[_Sheet], request: Request) -> _Sheet:
    def likeness(sheet: _Sheet) -> tuple[int, ...]:
        """Sheets with as many of the columns of a join are equally likely, whatever else they hold."""
        return sheet.header.likeness(request.columns)[: 1 if request.is_part else None]

    best: list[_Sheet] = []
    for sheet in sheets:
        if not best or likeness(sheet) > likeness(best[0]):
            best = [sheet]
        elif likeness(sheet) == likeness(best[0]):
            best.append(sheet)
    if not best:
        raise no_table(request.dataset.path)
    if len(best) > 1 and not best[0].header.absent(request.narrowed(best[0].header).columns):
        names = [sheet.cells.name for sheet in best]
        problem = f"In {request.dataset.path}, the sheets {listed(names)} all have the study's columns."
        raise _choice_of_sheet(f"{problem} Name one with dataset.sheet.", names, request)
    return best[0]


def _candidates(sheet: CalamineSheet, merges: Merges, origin: Origin) -> Iterator[Header]:
    """In a header of two rows, a name that is merged down both belongs to the second as well."""
    rows = {number: list(map(cell_text, row)) for number, row in islice(_rows(sheet), limits.HEADER_ROWS)}
    early = [merge for merge in merges if merge[0] in rows and 0 <= merge[2] < sheet.width]
    for number, names in rows.items():
        for top, bottom, position in early:
            if top < number <= bottom:
                names[position] = rows[top][position]
        yield Header(names, origin, number, number)


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[object]]]:
    """Each row that is not empty, with its number. The reader starts at row 1, but at the first column in use."""
    if sheet.start is None:
        return
    for number, row in enumerate(cast(Iterator[list[object]], sheet.iter_rows(preserve_errors=True)), 1):
        if CellError not in map(type, row):
            if not is_empty(row):
                yield number, row
        # Formulas that were filled down past the last participant leave rows of nothing but errors.
        elif not is_empty(cell for cell in row if not isinstance(cell, CellError)):
            yield number, [cell.value if isinstance(cell, CellError) else cell for cell in row]


def _table(sheet: _Sheet, request: Request) -> DataTable:
    header = sheet.header
    positions, used = request.positions(header), sorted(set(header.positions(request.columns).values()))
    merged_ends = (bottom for top, bottom, at in sheet.merges if top <= header.end < bottom and at in used)
    header_end = max(merged_ends, default=header.end)
    if request.columns:
        _refuse_unsaved(sheet, used, header_end, set(request.dataset.skip_rows))
    row_filter = RowFilter(header, request)
    numbers: list[int] = []
    by_position: dict[int, list[object]] = {position: [] for position in positions.values()}
    below = ((number, row) for number, row in _rows(sheet.cells) if number > header_end)
    while block := dict(islice(below, ROWS_AT_ONCE)):
        rows, kept = row_filter.skip(list(block.values()), np.array(list(block), np.int64))
        row_filter.inspect(rows, kept)
        numbers += kept.tolist()
        for position, cells in by_position.items():
            cells += (_as_calculated(row[position]) for row in rows)
    row_numbers = np.array(numbers, np.int64)
    _fill_merged(sheet.merges, numbers, by_position)
    origin = header.origin
    typed = {at: typed_column(tidy(header.names[at]), origin, row_numbers, cells) for at, cells in by_position.items()}
    columns = {name: typed[position] for name, position in positions.items()}
    hidden = np.searchsorted(row_numbers, [(rows.start, rows.stop) for rows in sheet.hidden_rows or ()])
    hidden_rows = None if sheet.hidden_rows is None else int(np.diff(hidden).sum())
    source = Source("workbook", sheet=sheet.cells.name, header_row=header.number, hidden_rows=hidden_rows)
    return row_filter.finish(DataTable(columns, row_numbers, origin, source, headings=header.names))


def _refuse_unsaved(sheet: _Sheet, used: list[int], header_end: int, skipped: set[int]) -> None:
    """The reader would give such a formula as an empty cell, or as 0."""
    faults, origin = [], sheet.header.origin
    for position in used:
        if rows := [row for row in sheet.unsaved.get(position, ()) if row > header_end and row not in skipped]:
            column = DataColumn(tidy(sheet.header.names[position]), origin, np.array(rows))
            faults.append(column.fault(np.ones(len(rows), bool), _UNSAVED))
    refuse(faults)


def _as_calculated(cell: object) -> object:
    """A spreadsheet shows, compares and exports 15 digits, so its 0.7 − 0.4 is 0.3 and not 0.2999999999999999."""
    return float(f"{cell:.{_DIGITS}g}") if isinstance(cell, float) and not cell.is_integer() else cell


def _fill_merged(merges: Merges, numbers: list[int], columns: dict[int, list[object]]) -> None:
    """A cell merged down several rows shows its value for all of them, but the file has it in the first only."""
    index_of = {number: index for index, number in enumerate(numbers)}
    for top, bottom, position in merges:
        if top in index_of and (cells := columns.get(position)):
            for number in filter(index_of.__contains__, range(top + 1, min(bottom, numbers[-1]) + 1)):
                cells[index_of[number]] = cells[index_of[top]]
