"""What calamine does not tell of a workbook: its size, encryption, formulas without results and merges in ods."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, ParseError, fromstring, iterparse
from zipfile import BadZipFile, ZipFile

from rocreport.data.table import PASSWORD_ADVICE, damaged
from rocreport.errors import Fault, InputError
from rocreport.study import limits
from rocreport.study.spelling import quoted

# Given bytes, the reader tries each format in turn and loses the reason for failing. An encrypted xlsx is a compound
# file with a stream of this name; an encrypted xls has a FilePass record at the start of its workbook.
_ENCRYPTED = re.compile(
    "EncryptedPackage".encode("utf-16-le") + rb"|\x09\x08\x10\x00\x00\x06\x05\x00.{12}(\x86\x00{3})?\x2f\x00", re.DOTALL
)
Merges = list[tuple[int, int, int]]
"""Cells merged downwards: their first and last row, and their column. Rows count from 1, and columns from 0."""
_WORKBOOK_PART = "xl/workbook.xml"
_DECLARED_END = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\b[^>]*? r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>(?!</)')
_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\b(?=[^>]*\shidden=["'](?:1|true))[^>]*\sr=["'](\d{1,9})""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class SheetFacts:
    """`unsaved` has, by column, the rows whose formula has no result. `merges` are those of an ods file.

    A sheet of a binary format, xls or xlsb, is not inspected.
    """

    file: str
    name: str
    is_inspected: bool = True
    last_row: int = 0
    last_column: int = 0
    merges: Merges = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    unsaved: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))

    def reach(self, row: int, column: int) -> None:
        """The reader lays out the whole area in use, so one cell in a far corner would ask for gigabytes."""
        self.last_row, self.last_column = max(self.last_row, row), max(self.last_column, column)
        if self.last_row * (self.last_column + 1) > limits.SHEET_CELLS:
            message = (
                f"The sheet {quoted(self.name)} reaches row {self.last_row:,} and column {self.last_column + 1:,}, "
                f"which is more than the limit of {limits.SHEET_CELLS:,} cells. Delete any stray cell there, or save "
                "the sheet as CSV."
            )
            raise InputError(Fault(message, self.file))


def inspect_workbook(content: bytes, name: str) -> dict[str, SheetFacts]:
    """By sheet. Refuses a workbook that is locked or too large."""
    if not content.startswith(b"PK"):
        if _ENCRYPTED.search(content):
            raise InputError(Fault(PASSWORD_ADVICE, name))
        return {}
    try:
        with ZipFile(BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > limits.WORKBOOK_BYTES:
                message = f"The workbook unpacks to more than the limit of {limits.WORKBOOK_BYTES // 10**6:,} MB."
                raise InputError(Fault(f"{message} Save the sheet as CSV.", name))
            if "META-INF/manifest.xml" in archive.namelist():
                return _inspect_ods(archive, name)
            return _inspect_xlsx(archive, name) if _WORKBOOK_PART in archive.namelist() else {}
    except InputError:
        raise
    except (BadZipFile, zlib.error, ParseError, EOFError, LookupError, OSError, RuntimeError, ValueError):
        raise damaged(name, "workbook") from None


def _inspect_xlsx(archive: ZipFile, name: str) -> dict[str, SheetFacts]:
    sheets = {}
    for sheet, part in _sheet_parts(archive).items():
        facts = sheets[sheet] = SheetFacts(name, sheet)
        xml = archive.read(part)
        if _declared_cells(xml) > limits.SHEET_CELLS:
            for cell in _FILLED_CELL.finditer(xml):
                facts.reach(int(cell[2]), _column(cell[1].decode()))
        for row, column in _unsaved_formulas(archive, xml):
            facts.unsaved[column].append(row)
        facts.hidden_rows = [range(row, row + 1) for row in map(int, _HIDDEN_ROW.findall(xml))]
    return sheets


def _sheet_parts(archive: ZipFile) -> dict[str, str]:
    """Each worksheet's name, with its place in the archive."""
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {PurePosixPath(part).name: part for part in archive.namelist() if part.startswith("xl/worksheets/")}
    return {
        sheet.get("name", ""): parts[file]
        for sheet in fromstring(archive.read(_WORKBOOK_PART)).iterfind("{*}sheets/{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and (file := PurePosixPath(targets.get(link, "")).name) in parts
    }


def _declared_cells(xml: bytes) -> int:
    """The size of the area in use, which counts cells that are only formatted."""
    end = _DECLARED_END.search(xml[:4096])
    return (_column(end[1].decode()) + 1) * int(end[2]) if end else 0


def _unsaved_formulas(archive: ZipFile, xml: bytes) -> list[tuple[int, int]]:
    """A program that writes formulas without working them out leaves no result, or all 0 and a request to calculate."""
    if not _FORMULA.search(xml):
        return []
    formulas = list(_formulas(xml))
    asks_to_calculate = re.search(rb'fullCalcOnLoad="(1|true)"', archive.read(_WORKBOOK_PART))
    none_calculated = asks_to_calculate and all(result in (None, "0") for _, result in formulas)
    return [place for place, result in formulas if none_calculated or result is None]


def _formulas(xml: bytes) -> Iterator[tuple[tuple[int, int], str | None]]:
    """The place and the saved result of each. Only text can be an empty result."""
    number = 0
    for row in (element for _, element in iterparse(BytesIO(xml)) if element.tag.rpartition("}")[2] == "row"):
        number, column, space = int(row.get("r", number + 1)), -1, row.tag.removesuffix("row")
        for cell in row:
            column = _column(cell.attrib["r"]) if "r" in cell.attrib else column + 1
            if cell.find(f"{space}f") is not None:
                result = cell.findtext(f"{space}v")
                yield (number, column), result if result or cell.get("t") == "str" else None
        row.clear()


def _column(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789"):
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _inspect_ods(archive: ZipFile, name: str) -> dict[str, SheetFacts]:
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise InputError(Fault(PASSWORD_ADVICE, name))
    sheets: dict[str, SheetFacts] = {}
    facts, top = SheetFacts(name, ""), 1
    with archive.open("content.xml") as content:
        for event, element in iterparse(content, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                sheet, top = element.get(f"{_TABLE}name", ""), 1
                facts = sheets.setdefault(sheet, SheetFacts(name, sheet))
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                rows = range(top, top + _repeats(element, "rows-repeated"))
                _inspect_ods_row(element, rows, facts)
                top = rows.stop
                element.clear()
    return sheets


def _inspect_ods_row(row: Element, rows: range, facts: SheetFacts) -> None:
    """A run of equal rows, or of equal cells, is written once. Rows count from 1, and columns from 0."""
    if row.get(f"{_TABLE}visibility") in ("collapse", "filter"):
        facts.hidden_rows.append(rows)
    left = 0
    for cell in row:
        columns = range(left, left + _repeats(cell, "columns-repeated"))
        left = columns.stop
        has_value = _VALUE_TYPE in cell.attrib
        # A formula whose result is empty text has no value either, but has an empty paragraph.
        is_unsaved = not has_value and f"{_TABLE}formula" in cell.attrib and len(cell) == 0
        if has_value or is_unsaved:
            facts.reach(rows[-1], columns[-1])
            if (merged_rows := _repeats(cell, "rows-spanned")) > 1:
                facts.merges.append((rows[0], rows[0] + merged_rows - 1, columns[0]))
        for column in columns if is_unsaved else ():
            facts.unsaved[column].append(rows[0])


def _repeats(element: Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", 1))
