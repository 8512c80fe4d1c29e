"""Native Word tables: three rules, headers that repeat, merged cells, and columns as wide as their text needs."""

from collections.abc import Callable, Sequence

from bs4 import Tag
from docx.blkcntnr import BlockItemContainer
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Mm
from docx.table import Table, _Cell

from rocreport.report.figures.text import width_mm
from rocreport.report.formats.reading import Grid, HtmlCell, grid_of, plain_text
from rocreport.report.formats.word.inline import InlineWriter
from rocreport.report.formats.word.wordml import RunFormat, add_element, add_paragraph
from rocreport.report.table_layout import share_out

_TEXT_PT = 8.5 * 1.04  # text is measured in Source Sans, and Calibri's digits and spaces are wider
_PADDING_MM = 2.6
_MOST_SPARE_MM = 14  # further apart, the eye loses the row
_MOST_ROWS_UNBROKEN = 16


def add_table(container: BlockItemContainer, tag: Tag, inline: InlineWriter, keep_with_next: bool) -> None:
    grid = grid_of(tag)
    if not any(grid.rows):
        return
    widths = _column_widths(grid)
    table = add_grid(container, "ReportTable", widths)
    for index, row in enumerate(grid.rows):
        kept = keep_with_next if index == len(grid.rows) - 1 else _holds_on_to_next(grid, index)
        if row[0].tag.parent is not None:
            inline.bookmark(row[0].tag.parent)
        # `Table.add_row` and `_Cell.merge` search the whole table each time.
        line = table._tbl.add_tr()
        add_element(line.get_or_add_trPr(), "cantSplit")
        if index < grid.header_rows:
            add_element(line.trPr, "tblHeader")
        for column, cell in enumerate(row):
            if cell.columns.start == column:
                box = _Cell(add_element(line, "tc"), table)
                box.width = Mm(sum(widths[column : cell.columns.stop]))
                _fill(box, cell, index, grid, inline, kept)


def add_grid(container: BlockItemContainer, style: str, widths_mm: Sequence[float]) -> Table:
    """A table with fixed columns, and as yet no rows."""
    table = BlockItemContainer.add_table(container, 0, 0, Mm(0))  # a cell's own method adds a paragraph too
    table._tbl.tblStyle_val, table.autofit = style, False
    for width in widths_mm:
        table.add_column(Mm(width))
    table._tbl.tblPr.find(qn("w:tblW")).attrib.update({qn("w:type"): "dxa", qn("w:w"): str(Mm(sum(widths_mm)).twips)})
    return table


def _holds_on_to_next(grid: Grid, index: int) -> bool:
    """A short table stays on one page. A long one strands no row or subheading, and splits no merged cell."""
    first = grid.rows[index][0]
    heads_more = len(first.columns) == len(grid.rows[index]) or index + 1 in first.rows
    is_at_an_end = index <= grid.header_rows or index == len(grid.rows) - 2
    return len(grid.rows) <= _MOST_ROWS_UNBROKEN or is_at_an_end or heads_more


def _fill(box: _Cell, cell: HtmlCell, row: int, grid: Grid, inline: InlineWriter, kept: bool) -> None:
    is_header, is_first, is_wide = row < grid.header_rows, row == cell.rows.start, len(cell.columns) > 1
    paragraph = add_paragraph(box, "TableHeading" if is_header else "TableText", kept)
    inline.bookmark(cell.tag)
    form = RunFormat(bold=is_wide and cell.tag.name == "th" and not is_header)
    has_text = is_first and inline.write(paragraph, cell.tag.children, form)
    if is_wide:
        box._tc.grid_span = len(cell.columns)
    if len(cell.rows) > 1:
        box._tc.vMerge = "restart" if is_first else "continue"
    if is_header:
        ends_header = cell.rows.stop >= grid.header_rows
        if ends_header or (is_wide and has_text):
            borders = add_element(box._tc.tcPr, "tcBorders")
            add_element(borders, "bottom", val="single", sz=4, space=0, color="1A1A1A" if ends_header else "999999")
        box.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
    if cell.is_number or (is_header and is_wide):
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER if is_header and is_wide else WD_ALIGN_PARAGRAPH.RIGHT


def _column_widths(grid: Grid) -> list[float]:
    """Each column gets its longest word, then room for whole numbers, then for whole lines, while there is space."""
    stages: list[Callable[[HtmlCell], list[str]]] = [
        _words,
        lambda cell: _lines(cell) if cell.is_number and cell.rows.start >= grid.header_rows else [],
        lambda cell: _lines(cell) if cell.rows.start >= grid.header_rows else [],
        _lines,
    ]
    needs = [[0.0] * len(grid.rows[0])]
    for pieces in stages:
        needs.append(_widened(needs[-1], grid, pieces))
    return share_out(list(zip(*needs[1:], strict=True)), _MOST_SPARE_MM)


def _widened(widths: list[float], grid: Grid, pieces: Callable[[HtmlCell], list[str]]) -> list[float]:
    widths = list(widths)
    for cell in sorted((cell for row in grid.rows for cell in row), key=lambda cell: len(cell.columns)):
        bold = cell.tag.name == "th"
        needed = _PADDING_MM + max((width_mm(piece, _TEXT_PT, bold) for piece in pieces(cell)), default=0)
        short = max(needed - sum(widths[column] for column in cell.columns), 0)
        for column in cell.columns:
            widths[column] += short / len(cell.columns)
    return widths


def _lines(cell: HtmlCell) -> list[str]:
    return plain_text(cell.tag, line_break="\n").split("\n")


def _words(cell: HtmlCell) -> list[str]:
    """A very long one has to break, or it would squeeze the other columns."""
    return [word[:24] for word in plain_text(cell.tag).split(" ")]
