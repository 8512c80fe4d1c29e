"""Each table of the report as a CSV file that a spreadsheet shows as it was printed."""

import csv
import io
import re
from typing import TYPE_CHECKING

from rocreport.report.formats.reading import Grid, HtmlCell, grid_of, parse, plain_text

if TYPE_CHECKING:
    from rocreport.report.document import Document

# CSV cannot mark a cell as text. A zero-width space in front does, and unlike an apostrophe it does not show.
TEXT_MARK = "\u200b"

_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+]?[0-9]+)?%?")
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3})")
# Where Excel expects semicolons or tabs between cells, a formula can start after one of those too.
_FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])""")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_CONVERTED = re.compile(
    rf"true|false|#.*|(?=.*\d)\(?([\d\s.,:/%$€£¥+−-]|{_MONTH}|[ap]m?\b|(?<=\d)[et])++\)?", re.IGNORECASE
)


def table_files(document: "Document") -> dict[str, bytes]:
    """`table-01.csv` and so on, numbered as in the report, and their captions and notes in `captions.txt`."""
    files, captions = {}, []
    for number, figure in enumerate(parse(document.markup).select("figure.table:has(table)"), start=1):
        name = f"table-{number:02}.csv"
        files[name] = _csv(grid_of(figure.select("table")[0]))
        captions.append("\r\n".join([name, *map(plain_text, figure.select("figcaption, p.note"))]))
    return files | {"captions.txt": ("\r\n\r\n".join(captions) + "\r\n").encode("utf-8-sig")}


def as_text(cell: str) -> str:
    """The cell, changed only if a spreadsheet could take it for a formula. A negative number stays a number."""
    return cell if _NUMBER.fullmatch(cell) else _FORMULA_START.sub(rf"\1{TEXT_MARK}", cell)


def _as_printed(text: str) -> str:
    """Also keeps `6/41` and `1-2` from becoming dates, and `007` from becoming 7."""
    is_short_integer = re.fullmatch(r"0|-?[1-9][0-9]{0,10}", text)
    return TEXT_MARK + text if _CONVERTED.fullmatch(text) and not is_short_integer else as_text(text)


def _value(cell: HtmlCell) -> str:
    text = plain_text(cell.tag).replace("\u00a0", " ")
    number = _THOUSANDS.sub("", text).replace("−", "-")
    return number if cell.is_number and _NUMBER.fullmatch(number) else _as_printed(text)


def _csv(grid: Grid) -> bytes:
    """Stacked headers are joined into one row. A cell that spans rows repeats, so that each row stands alone."""
    text = io.StringIO()
    writer = csv.writer(text)
    if grid.header_rows:
        stacks = zip(*grid.rows[: grid.header_rows], strict=True)
        titles = (dict.fromkeys(plain_text(cell.tag).replace("\u00a0", " ") for cell in stack) for stack in stacks)
        writer.writerow(_as_printed(": ".join(filter(None, parts))) for parts in titles)
    for row in grid.rows[grid.header_rows :]:
        writer.writerow(_value(cell) if cell.columns.start == column else "" for column, cell in enumerate(row))
    return text.getvalue().encode("utf-8-sig")  # without the byte-order mark, Excel assumes a legacy encoding
