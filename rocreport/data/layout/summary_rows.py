"""Knows a row of sums or means by its arithmetic, whatever it is called."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum

import numpy as np

from rocreport.data.cells.numbers import read_numbers
from rocreport.data.table import DataColumn, DataTable
from rocreport.errors import InputError
from rocreport.stats.arrays import Floats
from rocreport.study.model import Dataset

EDGE_ROWS = 12
"""Summaries of the whole table stand among this many rows at its start or its end."""


class Caption(IntEnum):
    """How unlike a participant's the first cell of a row is."""

    NONE = 0
    NEW_LABEL = 1  # one that no other row has, or a gap where all others have a value
    WORD_AMONG_IDENTIFIERS = 2


@dataclass(frozen=True)
class Suspect:
    """A row that may be a summary. It `stands_out` where a number is far larger than its column's, or more exact."""

    number: int
    caption: Caption
    stands_out: bool


@dataclass(frozen=True)
class _Match:
    statistic: str
    column: str
    is_exact: bool  # too exact to be chance


def find_summaries(
    suspects: Sequence[Suspect], known: Sequence[int], table: DataTable, columns: Sequence[DataColumn], dataset: Dataset
) -> Iterator[tuple[int, str]]:
    """The number of each summary row, with what it holds. `known` rows are no data, and `columns` start with the state.

    A row is compared with the rows since the last suspect and, at an end of the table, with all the others.
    """
    values = dict(_numeric(columns, dataset))
    is_data = ~np.isin(table.row, known)
    places = np.searchsorted(table.row, [suspect.number for suspect in suspects]).tolist()
    for suspect, previous, at in zip(suspects, [-1, *places], places, strict=False):
        spans = [slice(previous + 1, at)]
        if at >= len(table.row) - EDGE_ROWS:
            spans.append(slice(0, at))
        if at < EDGE_ROWS:
            spans.append(slice(1 + max(place for place in places if place < EDGE_ROWS), None))
        filled = {name: column for name, column in values.items() if not np.isnan(column[at])}
        for span in spans:
            found = [_match(name, column[at], column[span][is_data[span]]) for name, column in filled.items()]
            matches = [match for match in found if match]
            if matches and len(matches) == len(found) and _is_convincing(suspect, matches, columns[0].name):
                is_data[at] = False
                best = max(reversed(matches), key=lambda match: match.is_exact)
                yield suspect.number, f'the {best.statistic} of column "{best.column}"'
                break


def decimals(value: float) -> int:
    return max(0, -int(Decimal(f"{value:.15g}").as_tuple().exponent))


def _numeric(columns: Sequence[DataColumn], dataset: Dataset) -> Iterator[tuple[str, Floats]]:
    as_summed = dataset.model_copy(update={"missing": ()})  # a spreadsheet adds up the codes too
    for column in columns:
        with suppress(InputError):  # the column's own faults are reported when it is read
            value = read_numbers(column, as_summed).value
            yield column.name, np.where(np.abs(value) < 1e100, value, np.nan)


def _match(name: str, value: float, others: Floats) -> _Match | None:
    """The statistic of `others` that rounds to `value`."""
    others = others[~np.isnan(others)]
    if len(others) < 2:
        return None
    half_step = 0.5 * 10.0 ** -decimals(value)
    has_three_digits = abs(value) >= 200 * half_step
    for statistic, result, is_exact in (
        ("sum", others.sum(), has_three_digits or np.count_nonzero(others) >= 5),
        ("mean", others.mean(), has_three_digits),
        ("standard deviation", others.std(ddof=1), has_three_digits),
        ("standard deviation", others.std(), has_three_digits),
        ("median", np.median(others), False),
        ("minimum", others.min(), False),
        ("maximum", others.max(), False),
    ):
        if abs(result - value) <= half_step + 1e-9 * abs(value):
            return _Match(statistic, name, bool(is_exact))
    return None


def _is_convincing(suspect: Suspect, matches: Sequence[_Match], state: str) -> bool:
    """A participant's result may well equal the median, so a match needs two further signs."""
    is_exact = any(match.is_exact for match in matches)
    if not is_exact and all(match.column == state for match in matches):
        return False
    if suspect.caption == Caption.WORD_AMONG_IDENTIFIERS:  # which counts as both
        return True
    signs = (suspect.caption == Caption.NEW_LABEL, suspect.stands_out, is_exact)
    return signs.count(True) >= 2
