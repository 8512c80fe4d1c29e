"""Where two CSV tables differ, apart from the last digits of their decimals."""

import csv
import io
from collections.abc import Iterator
from itertools import zip_longest
from typing import IO

from rocreport.audit.compare.records import same_number
from rocreport.build.formats import Content, pieces


def table_difference(file: IO[bytes], rebuilt: Content) -> str:
    """Quotes the first difference. Neither table is held in memory."""
    found = csv.reader(io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace", newline=""))
    expected = csv.reader(_lines(rebuilt))
    try:
        headings = next(expected)
        if next(found, []) != headings:
            return "Its headings differ."
        for line, (found_row, expected_row) in enumerate(zip_longest(found, expected), start=2):
            if found_row == expected_row:
                continue
            if found_row is None or expected_row is None or len(found_row) != len(headings):
                return f"Its rows differ from line {line}."
            for heading, cell, wanted in zip(headings, found_row, expected_row, strict=True):
                if not _same_cell(cell, wanted):
                    return f'In line {line}, {heading} is "{cell}" in place of "{wanted}".'
    except csv.Error as error:
        return f"It is no table: {error}."
    return ""


def _lines(content: Content) -> Iterator[str]:
    for piece in pieces(content):
        yield from io.StringIO(piece.decode("utf-8-sig"), newline="")


def _same_cell(found: str, expected: str) -> bool:
    if found == expected or expected.isdecimal():  # a count must be exact
        return found == expected
    try:
        return same_number(float(found), float(expected))
    except ValueError:
        return False
