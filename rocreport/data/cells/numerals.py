"""One number as people write it, and the decimal mark of a column of them."""

import math
import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from rocreport.data.table import DataColumn, number_text
from rocreport.errors import Cure, InputError
from rocreport.study.spelling import plain_signs, quoted

DECIMAL_MARKS = {".": "point", ",": "comma"}
_DECIMAL_KEY = ("dataset", "decimal")
_MOST_CODES = 20


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<group>[{other} '])(?:\d{{3}}(?P=group))*\d{{3}}"
    in_lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if other == "," else ""
    digits = rf"(?=[{mark}]?\d)(?P<whole>{grouped}{in_lakhs}|\d*)(?:[{mark}](?P<fraction>\d*))?(?P<power>e[+-]?\d+)?"
    shape = rf"'?(?P<bound>[<>]=?)? ?(?P<sign>[+-]?)(?:{digits}|(?P<infinite>inf|infinity|∞)) ?(?P<percent>%)?"
    return re.compile(shape, re.ASCII | re.IGNORECASE)


_NUMERAL = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_THREE_DECIMALS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)


class Numeral(NamedTuple):
    value: float
    bound: str
    percent: bool


def read_numeral(cell: str, mark: str) -> Numeral | None:
    found = _NUMERAL[mark].fullmatch(plain_signs(cell))
    if not found:
        return None
    whole = re.sub(r"\D", "", found["whole"] or "")
    digits = "inf" if found["infinite"] else f"{whole}.{found['fraction'] or ''}{found['power'] or ''}"
    return Numeral(float(found["sign"] + digits), found["bound"] or "", bool(found["percent"]))


def any_number(cell: str) -> float | None:
    """The finite value of a cell with either decimal mark, for judging what kind of cell it is."""
    numeral = read_numeral(cell, ".") or read_numeral(cell, ",")
    return numeral.value if numeral and math.isfinite(numeral.value) else None


def decimal_mark(column: DataColumn) -> str:
    """The first cell that can be read only one way settles it; any cell that disagrees is refused when it is read."""
    mark, doubtful, has_whole = _evidence(column)
    if not mark and doubtful and column.whole:
        mark = _evidence(column.whole)[0]
    if mark == "," and (lists := _lists_of_codes(column.whole or column)):
        _refuse_lists(column, lists)
        return "."
    if mark:
        return mark
    # Files that use a point for thousands have semicolons, or mix 950 with 1.250. A comma-separated file is neither.
    separator = column.origin.separator
    point_may_group = separator == "semicolon" or (has_whole and separator != "comma")
    if example := doubtful.get(",") or (doubtful.get(".") if point_may_group else None):
        raise _either_way(column, example)
    return "."


def _evidence(column: DataColumn) -> tuple[str | None, dict[str, str], bool]:
    """The mark if a cell settles it; else a doubtful cell for each sign, and whether any number has neither."""
    doubtful: dict[str, str] = {}
    has_whole = bool(column.is_stored.any())
    for _, cells in column.text_blocks():
        for cell in dict.fromkeys(cells):
            if "." not in cell and "," not in cell:
                has_whole = has_whole or cell.strip().isdigit()
                continue
            readings = [mark for mark in DECIMAL_MARKS if _THREE_DECIMALS.fullmatch(cell) or read_numeral(cell, mark)]
            if len(readings) == 1:
                return readings[0], {}, has_whole
            if readings:
                doubtful.setdefault("," if "," in cell else ".", cell)
    return None, doubtful, has_whole


def _lists_of_codes(column: DataColumn) -> list[str]:
    """The cells such as "2,5", where each of them could be two of the few whole numbers that fill the column."""
    cells: Counter[str] = Counter()
    for _, texts in column.text_blocks():
        cells.update(map(str.strip, texts))
        if len(cells) > _MOST_CODES**2:
            return []
    if column.stored is not None:
        cells.update(map(number_text, column.stored[~np.isnan(column.stored)].tolist()))
    numbers = {cell: rows for cell, rows in cells.items() if any_number(cell) is not None}
    codes = {int(cell) for cell in numbers if cell.isdecimal()}
    lists = [cell for cell in numbers if not cell.isdecimal()]
    if not 2 <= len(codes) <= _MOST_CODES or 3 * sum(map(numbers.__getitem__, lists)) > 2 * sum(numbers.values()):
        return []
    if len(lists) > 3 and all(cell.endswith(",5") for cell in lists):  # a scale in half steps
        return []
    scale = {str(code) for code in range(min(codes), min(max(codes), 99) + 1)}
    return lists if all(set(cell.split(",")) <= scale for cell in lists) else []


def _refuse_lists(column: DataColumn, lists: list[str]) -> None:
    if column.text is not None and (found := np.isin(np.strings.strip(column.text), lists)).any():
        cell = column.cell(int(found.argmax())).strip()
        readings = f"the number {cell.replace(',', '.')}, or a list of the codes {cell.replace(',', ' and ')}"
        message = f"{quoted(cell)} could be {readings}. If it is a list, keep one code in each cell."
        raise InputError(column.fault(found, message, [Cure.setting("It is a number", _DECIMAL_KEY, ",")]))


def _either_way(column: DataColumn, cell: str) -> InputError:
    readings = {mark: f"{numeral.value:g}" for mark in DECIMAL_MARKS if (numeral := read_numeral(cell, mark))}
    message = f"{quoted(cell)} could be {' or '.join(readings.values())}, and no other cell of the column settles it."
    cures = (Cure.setting(f"It is {number}", _DECIMAL_KEY, mark) for mark, number in readings.items())
    return InputError(column.fault(np.asarray(column.text == cell), message, cures))
