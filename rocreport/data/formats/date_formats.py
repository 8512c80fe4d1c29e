"""SPSS, Stata and SAS hold a date or a duration as a number, and only its display format says which it is."""

import datetime
import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from rocreport.data.table import DataColumn, cell_text, number_text, typed_column

Conversion = Callable[[float], object]
_SPSS_EPOCH, _EPOCH = datetime.datetime(1582, 10, 14), datetime.datetime(1960, 1, 1)
_DAY, _HOUR = 86_400, 3_600
# From the IERS's Bulletin C: the years with a leap second at the end of June, and at the end of December.
_JUNE = (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)
_DECEMBER = (*range(1972, 1980), 1987, 1989, 1990, 1995, 1998, 2005, 2008, 2016)
_AFTER_LEAPS = sorted(
    [*(datetime.datetime(year, 7, 1) for year in _JUNE), *(datetime.datetime(year + 1, 1, 1) for year in _DECEMBER)]
)
_LEAP_MILLISECONDS = [1000 * ((day - _EPOCH).total_seconds() + earlier) for earlier, day in enumerate(_AFTER_LEAPS)]


def _moment(epoch: datetime.datetime, unit_seconds: float, number: float) -> object:
    """A number that lies beyond the calendar stays a number."""
    try:
        return epoch + datetime.timedelta(seconds=number * unit_seconds)
    except OverflowError:
        return number


def _day(number: float) -> object:
    return _moment(_EPOCH, _DAY, number // 1)


def _milliseconds(number: float) -> object:
    return _moment(_EPOCH, 1, number / 1000)


def _milliseconds_with_leaps(number: float) -> object:
    return _milliseconds(number - 1000 * bisect_right(_LEAP_MILLISECONDS, number))


def _spss_day(seconds: float) -> object:
    return _moment(_SPSS_EPOCH, _DAY, seconds // _DAY)


def _hours(seconds: float) -> float:
    return seconds / _HOUR


_WIDTH = r"\d*(\.\d*)?"
_SAS_DAYS = (
    "DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(E|B|IS)8601DA|WEEKDAT[EX]|WORDDAT[EX]|MONYY|YYMON|JULIAN"
    "|NLDATE[A-Z]*|EURDF(DD|DE|MY|WDX|WKX)|MINGUO|NENGO|YEAR|QTRR?|MONTH|MONNAME|DAY|WEEKDAY|DOWNAME"
)
_SAS_MOMENTS = "DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(E|B|IS)8601(D[NTXZ]|LX)|NLDATM[A-Z]*|EURDFDT"
# By program: a pattern for the whole format, and its conversion or else the periods that it counts.
_FORMATS: dict[str, dict[str, Conversion | str]] = {
    "Stata": {
        "%-?t?d.*": _day,
        "%-?tc.*": _milliseconds,
        "%-?tC.*": _milliseconds_with_leaps,
        "%-?tw.*": "weeks",
        "%-?tm.*": "months",
        "%-?tq.*": "quarters",
        "%-?th.*": "half-years",
        "%-?ty.*": "years",
        "%-?tb.*": "business days",
    },
    "SPSS": {
        f"[AEJS]?DATE{_WIDTH}": _spss_day,
        f"(DATETIME|YMDHMS){_WIDTH}": partial(_moment, _SPSS_EPOCH, 1),
        f"D?TIME{_WIDTH}": _hours,
        f"WKYR{_WIDTH}": "weeks",
        f"MOYR{_WIDTH}": "months",
        f"QYR{_WIDTH}": "quarters",
    },
    "SAS": {
        f"(?i)({_SAS_DAYS}){_WIDTH}": _day,
        f"(?i)({_SAS_MOMENTS}){_WIDTH}": partial(_moment, _EPOCH, 1),
        f"(?i)(TIME|TIMEAMPM|HHMM|HOUR|(E|B|IS)8601(T[MXZ]|LZ)){_WIDTH}": _hours,
        # It shows the time of day of either a time or a moment.
        f"(?i)TOD{_WIDTH}": lambda seconds: _hours(seconds % _DAY),
    },
}


def as_displayed(column: DataColumn, program: str, display_format: str) -> DataColumn:
    """With dates as text and durations in hours. Missing codes and labels follow their values."""
    known = (meaning for pattern, meaning in _FORMATS[program].items() if re.fullmatch(pattern, display_format))
    convert = next(known, None)
    if convert is None or column.stored is None:
        return column
    if isinstance(convert, str):
        return replace(column, periods=convert)
    converted = {number: convert(number) for number in np.unique(column.stored[np.isfinite(column.stored)]).tolist()}
    cells = [converted.get(number) for number in column.stored.tolist()]
    cells = [column.cell(at) if cell is None else cell for at, cell in enumerate(cells)]
    shown = {number_text(number): cell_text(cell) for number, cell in converted.items()}
    # The label of a code that no row holds could otherwise land on a number of hours.
    held = shown | {code: code for code in (*column.value_labels, *column.declared_missing) if code.startswith(".")}
    return replace(
        typed_column(column.name, column.origin, column.row, cells),
        value_labels={held[code]: label for code, label in column.value_labels.items() if code in held},
        declared_missing=frozenset(held[code] for code in column.declared_missing if code in held),
    )
