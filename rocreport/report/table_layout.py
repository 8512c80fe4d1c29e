"""Column widths that keep a table on the page. Fixed widths also spare WeasyPrint its slowest step."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from rocreport.report.figures.chart import COLUMN_MM
from rocreport.report.figures.text import line_count, width_mm
from rocreport.report.formatting import ABSENT
from rocreport.report.table import Cell, Heading, Table
from rocreport.stats.estimate import Reason

# As in report.css.
TEXT_PT, DETAIL_PT, GAP_MM = 8.5, 7.5, 2.8
LINE_MM, ROW_PADDING_MM = 3.6, 1.0
SYMBOLS = "*†‡§¶‖"
_WIDEST_WORD_MM = 40.0
_WIDEST_LABEL_MM = 34.0
_MOST_SPARE_MM = 25.0


@dataclass(frozen=True)
class Layout:
    """Widths are percentages. With `stacked`, limits go under their value. `spans` is the upper row of headings.

    Each of the `footnotes` is a reason, its symbol, and the term for what is lacking.
    """

    width: int
    widths: tuple[float, ...]
    stacked: bool
    spans: tuple[tuple[str, tuple[Heading, ...]], ...]
    symbols: dict[Reason, str]
    footnotes: tuple[tuple[Reason, str, str], ...]
    height_mm: float


def lay_out(table: Table) -> Layout:
    columns = list(zip(table.headings, zip(*table.rows, strict=True), strict=True))
    needs = [_needs(column, cells, stacked=False) for column, cells in columns]
    stacked = sum(min(wanted, max(least, _WIDEST_LABEL_MM)) for least, wanted, _ in needs) > COLUMN_MM
    if stacked:
        needs = [_needs(column, cells, stacked=True) for column, cells in columns]
    widths = share_out(needs, _MOST_SPARE_MM)
    reasons = dict.fromkeys(cell.withheld for row in table.rows for cell in row if cell.withheld)
    symbols = {reason: SYMBOLS[i % len(SYMBOLS)] * (1 + i // len(SYMBOLS)) for i, reason in enumerate(reasons)}
    spans = tuple((group, tuple(members)) for group, members in groupby(table.headings, lambda column: column.group))
    percentages = tuple(round(100 * width / sum(widths), 2) for width in widths)
    footnotes = tuple((reason, symbol, _lacking(table, reason)) for reason, symbol in symbols.items())
    width = round(100 * sum(widths) / COLUMN_MM)
    return Layout(width, percentages, stacked, spans, symbols, footnotes, _height(table, widths, stacked))


def share_out(needs: Sequence[Sequence[float]], most_spare_mm: float = COLUMN_MM) -> list[float]:
    """Column widths in mm that fit the page, for the PDF and for Word.

    `needs` has rising widths for each column, such as its longest word and then its longest line. Every column gets
    its first before any gets its second; where room runs out, those that lack least are served first. Room left over
    is shared equally, up to `most_spare_mm` each.
    """
    least, *levels = zip(*needs, strict=True)
    widths = list(least)
    for level in levels:
        shortfalls = sorted((wanted - widths[index], index) for index, wanted in enumerate(level))
        for served, (shortfall, index) in enumerate(shortfalls):
            widths[index] += min(shortfall, max(0.0, COLUMN_MM - sum(widths)) / (len(widths) - served))
    if (spare := COLUMN_MM - sum(widths)) < 0:
        return [width * COLUMN_MM / sum(widths) for width in widths]
    return [width + min(spare / len(widths), most_spare_mm) for width in widths]


def _lacking(table: Table, reason: Reason) -> str:
    has_value = {bool(cell.text) for row in table.rows for cell in row if cell.withheld is reason}
    return "no_value_or_interval" if len(has_value) > 1 else "no_interval" if True in has_value else "no_value"


def _needs(column: Heading, cells: Sequence[Cell], stacked: bool) -> tuple[float, float, float]:
    """The widths below which numbers or words break, cells wrap, and the heading wraps."""
    least = _longest_word(column.text, bold=True)
    wanted = 0.0
    for cell in set(cells):
        first, *others = _lines(cell, stacked)
        whole = width_mm(first, TEXT_PT, cell.strong) + (2 if cell.withheld else 0)
        wanted = max(wanted, whole, *(width_mm(line, DETAIL_PT) for line in others))
        least = max(least, wanted if cell.limits else min(whole, _longest_word(first + " " + cell.detail) + 2))
    wanted = max(least, wanted)
    return least + GAP_MM, wanted + GAP_MM, max(wanted, width_mm(column.text, TEXT_PT, bold=True)) + GAP_MM


def _lines(cell: Cell, stacked: bool) -> list[str]:
    limits = f"({cell.limits})" if cell.limits else ""
    text = cell.text or ABSENT
    lines = [text, limits, cell.detail] if stacked else [f"{text} {limits}".strip(), cell.detail]
    return [lines[0], *filter(None, lines[1:])]


def _longest_word(text: str, bold: bool = False) -> float:
    return min(_WIDEST_WORD_MM, max(width_mm(word, TEXT_PT, bold) for word in text.split(" ")))


def _height(table: Table, widths: Sequence[float], stacked: bool) -> float:
    def height(texts: Sequence[Sequence[str]], bold: bool = False) -> float:
        cells = zip(texts, widths, strict=True)
        most = max(sum(line_count(line, TEXT_PT, width - GAP_MM + 0.4, bold) for line in cell) for cell, width in cells)
        return LINE_MM * most + ROW_PADDING_MM

    single_rows = any(column.group for column in table.headings) + sum(bool(group.label) for group in table.groups)
    head = height([[column.text] for column in table.headings], bold=True)
    body = sum(height([_lines(cell, stacked) for cell in row]) for row in table.rows)
    return head + body + single_rows * (LINE_MM + ROW_PADDING_MM + 1) + 2
