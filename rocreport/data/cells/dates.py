"""Reads a column as calendar days, and counts the years between two."""

import datetime
import re

import numpy as np
from numpy.typing import NDArray

from rocreport.data.cells.labels import LabelColumn
from rocreport.errors import Cure, Fault, InputError
from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.study.spelling import quoted, tidy

_TIME = r"(?:(?:[t:]|,? )\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m|z|utc|[+-]\d\d:?\d\d)?)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_TIME}", re.ASCII)
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{{4}}){_TIME}", re.ASCII)
_IN_WORDS = (
    re.compile(rf"(?P<day>\d\d?)[-/. ]*(?P<month>[a-z]{{3,}})[-/., ]*(?P<year>\d{{4}}){_TIME}", re.ASCII),
    re.compile(rf"(?P<month>[a-z]{{3,}})[-. ]+(?P<day>\d\d?)[-, ]+(?P<year>\d{{4}}){_TIME}", re.ASCII),
)
_SHORT_YEAR = re.compile(
    rf"(\d\d?[-/.] ?\d\d?[-/.] ?|\d\d?[-/. ]*[a-z]{{3,}}[-/., ]*|[a-z]{{3,}}[-. ]+\d\d?[-, ]+)(\d\d)({_TIME})", re.ASCII
)
_SHORT_YEAR_FIRST = re.compile(rf"\d\d[-/.](0?[1-9]|1[0-2])[-/.](0[1-9]|[12]\d|3[01]){_TIME}", re.ASCII)
# As for `dataset.earliest_year`. They are fixed, since a result must not depend on the day that it is worked out.
_FIRST_YEAR, _LAST_YEAR = 1800, 2100
# De-identified data, as in MIMIC, have their dates shifted past 2100. `earliest_year` allows this many years after it.
_LIFETIME = 120
# Those of `calendar` follow the locale.
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_EPOCH = datetime.date(1970, 1, 1)
# What databases and spreadsheets hold where there is no date. So is any day of the year 9999.
_PLACEHOLDERS = ("0001-01-01", "1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01")
_ORDERS = {"dmy": "day", "mdy": "month"}
_ORDER_KEY = ("dataset", "date_order")
_ORDER_CURES = {order: Cure.setting(f"The {first} comes first", _ORDER_KEY, order) for order, first in _ORDERS.items()}


def read_dates(labels: LabelColumn, missing: Mask, date_order: str | None, earliest_year: int | None) -> Floats:
    """Days count from 1970, and are NaN in a missing or unreadable cell. A time of day is ignored.

    `missing` is by distinct cell.
    """
    cells = ["" if absent else tidy(cell).lower() for cell, absent in zip(labels.cells, missing, strict=True)]
    if earliest_year:
        if not date_order:
            _refuse_year_first(labels, cells)
        cells = [_with_century(cell, earliest_year) for cell in cells]
    order = _order(labels, cells, date_order)
    last_year = max(_LAST_YEAR, (earliest_year or 0) + _LIFETIME)
    days = np.array([day_number(cell, order, last_year) for cell in cells], np.float64)
    days[np.isin(days, list(map(day_number, _PLACEHOLDERS)))] = np.nan
    return days[labels.codes]


def _with_century(cell: str, earliest_year: int) -> str:
    if not (found := _SHORT_YEAR.fullmatch(cell)):
        return cell
    year = earliest_year + (int(found[2]) - earliest_year) % 100
    return f"{found[1]}{year}{found[3]}"


def _refuse_year_first(labels: LabelColumn, cells: list[str]) -> None:
    """21-01-13 is a date from either end."""
    short = [at for at, cell in enumerate(cells) if _SHORT_YEAR.fullmatch(cell) and not any(map(str.isalpha, cell[:6]))]
    if short and all(_SHORT_YEAR_FIRST.fullmatch(cells[at]) for at in short):
        problem = "could have the year first or last. If it is first, write it with four digits."
        message = f"{quoted(labels.cells[short[0]])} {problem}"
        raise InputError(labels.column.fault(labels.codes == short[0], message, _ORDER_CURES.values()))


def day_number(cell: str, order: str | None = None, last_year: int = _LAST_YEAR) -> float:
    """NaN where the cell, in lower case, is no date, or has an implausible year."""
    date = _date(cell, order)
    return (date - _EPOCH).days if date and _FIRST_YEAR <= date.year <= last_year else np.nan


def _date(cell: str, order: str | None) -> datetime.date | None:
    if found := _YEAR_FIRST.fullmatch(cell):
        year, month, day = map(int, found.groups())
    elif order and (found := _YEAR_LAST.fullmatch(cell)):
        day, month, year = map(int, found.group(1, 2, 3) if order == "dmy" else found.group(2, 1, 3))
    elif found := _IN_WORDS[0].fullmatch(cell) or _IN_WORDS[1].fullmatch(cell):
        day, year = int(found["day"]), int(found["year"])
        month = next((number for number, name in enumerate(_MONTHS, 1) if name.startswith(found["month"])), 0)
    else:
        return None
    try:
        return datetime.date(year, month, day)
    except ValueError:
        return None


def _order(labels: LabelColumn, cells: list[str], stated: str | None) -> str:
    """The order that is stated, or else the one that the column's own cells leave."""
    pairs = {at: (int(found[1]), int(found[2])) for at, found in enumerate(map(_YEAR_LAST.fullmatch, cells)) if found}
    orders = {at: "dmy" if pair[0] > 12 else "mdy" for at, pair in pairs.items() if min(pair) <= 12 < max(pair)}
    shown_by = {order: at for at, order in reversed(orders.items())}  # the first cell that shows each
    doubtful = [at for at, pair in pairs.items() if min(pair) < max(pair) <= 12]

    def refusal(at: int, problem: str, *cures: Cure) -> InputError:
        return InputError(labels.column.fault(labels.codes == at, f"{quoted(labels.cells[at])} {problem}", cures))

    if len(shown_by) > 1:
        other = quoted(labels.cells[shown_by["dmy"]])
        raise refusal(shown_by["mdy"], f"has the month first, and {other} has the day first. Write all alike.")
    if not shown_by:
        if doubtful and not stated:
            problem = "could have the day or the month first, and no other cell of the column settles it."
            raise refusal(doubtful[0], problem, *_ORDER_CURES.values())
        return stated or "dmy"
    order, at = shown_by.popitem()
    if stated and stated != order:
        problem = f"has the {_ORDERS[order]} first, but dataset.date_order is {stated}. Correct one of them."
        raise refusal(at, problem, _ORDER_CURES[order])
    converted = [(int(found[2]), int(found[3])) for found in map(_YEAR_FIRST.fullmatch, cells) if found]
    may_be_swapped = any(month != day for month, day in converted) and all(day <= 12 for _, day in converted)
    if may_be_swapped and not doubtful:
        raise refusal(
            at,
            "is text, but every date up to the 12th of a month was converted. A spreadsheet does that when it expects "
            "the other order, and then swaps their days and months. Import the dates again, all alike.",
        )
    return order


def date_faults(labels: LabelColumn, rows: Mask) -> list[Fault]:
    cell = labels.cells[labels.codes[rows.argmax()]]
    return [labels.column.fault(rows, f"{quoted(cell)} {_problem(tidy(cell).lower(), labels.column.periods)}")]


def _problem(cell: str, periods: str | None) -> str:
    def as_date(text: str) -> datetime.date | None:
        return _date(text, "dmy") or _date(text, "mdy")

    if periods:
        return f"is no calendar day: the format of this column shows {periods}. Save it as a daily date, and use that."
    if date := as_date(cell):
        if date.isoformat() in _PLACEHOLDERS or date.year == datetime.MAXYEAR:
            return "stands for no date. List it under dataset.missing."
        return (
            f"has a year outside {_FIRST_YEAR} to {_LAST_YEAR}. Correct it or, if it stands for no date, list it under "
            f"dataset.missing. If all dates were shifted into the future, write earliest_year: {_LAST_YEAR} under "
            f"dataset, which allows them up to {_LAST_YEAR + _LIFETIME}."
        )
    if as_date(_with_century(cell, 2000)):
        return (
            "has a year of two digits. Set dataset.earliest_year, as in earliest_year: 1930 for the years 1930 to "
            "2029, or write four digits. If it stands for no date, list it under dataset.missing."
        )
    return (
        "is not a date. Write it as 2020-12-31 or 31/12/2020, or list it under dataset.missing. In a workbook, give a "
        "number the format of a date."
    )


def years_between(start: Floats, end: Floats) -> Floats:
    """Whole on each anniversary, as an age is, and the share of the year in between. 29 February's is 1 March."""
    in_order = np.minimum(start, end), np.maximum(start, end)
    first, last = (np.nan_to_num(days).astype(np.int64).astype("datetime64[D]") for days in in_order)
    month = first.astype("datetime64[M]")

    def anniversary(years: Ints) -> NDArray[np.datetime64]:
        later = month + (12 * years).astype("timedelta64[M]")
        day: NDArray[np.datetime64] = later.astype("datetime64[D]") + (first - month)
        return day

    whole = (last.astype("datetime64[Y]") - first.astype("datetime64[Y]")).astype(np.int64)
    whole -= anniversary(whole) > last
    latest = anniversary(whole)
    years: Floats = np.sign(end - start) * (whole + (last - latest) / (anniversary(whole + 1) - latest))
    return years
