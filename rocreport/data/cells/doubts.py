"""Data that are refused until the study says what they are: a code among results, and a person in several rows."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from rocreport.data.cells.identifiers import DIFFERENT_PEOPLE, identifiers, missing_words, repeat_cures, repeated_rows
from rocreport.data.cells.numbers import read_numbers
from rocreport.data.table import DataColumn, number_text
from rocreport.errors import Cure, Fault
from rocreport.stats.arrays import Floats, Ints
from rocreport.study.model import Dataset
from rocreport.study.spelling import quoted

_MISSING_CODE = re.compile(r"-?(9+|9+[78]|88+|77+|666+)(\.9+)?|-1")


def outlying_codes(distinct: Floats) -> list[int]:
    """The places of values such as 999 and −99 that lie at an end of these ascending ones, and apart from the rest."""
    places = range(len(distinct))
    ends = sorted({*places[:3], *places[-3:]})
    codes = [at for at in ends if _MISSING_CODE.fullmatch(number_text(distinct[at].item()))]
    if not codes or len(rest := np.delete(distinct, codes)) < 2:
        return []
    low, high, step = rest[0], rest[-1], np.diff(rest[-10:]).max()
    for at in codes:  # oxygen saturations run on through 97 and 98 to 99
        if high < distinct[at] <= high + step:
            high = distinct[at]
    width = high - low
    lowest_usual, highest_usual = min(low - width, 0), high + max(2 * step, width / 10)
    is_far = (distinct < lowest_usual) | (distinct > highest_usual)
    is_lone_negative = (distinct < 0) & (low >= 0) & (len(rest) > 5)
    return [at for at in codes if is_far[at] or is_lone_negative[at]]


def likely_codes(distinct: Floats, rows: Ints) -> list[int]:
    """The outlying codes that no tail explains: they are heaped up, or further from the rest than the rest are wide."""
    if not (codes := outlying_codes(distinct)):
        return []
    rest, rest_rows = np.delete(distinct, codes), np.delete(rows, codes)
    low, middle, high = rest[0], np.median(rest), rest[-1]
    gap, is_above = np.maximum(distinct - high, low - distinct), distinct > high
    by_chance = np.where((distinct > 9) & (distinct < 100), 2, 1)  # the two oldest may both be 88
    rows_of_neighbours = np.where(is_above, rest_rows[-1], rest_rows[:3].max())
    is_heaped = rows > np.maximum(rows_of_neighbours, by_chance)
    is_lone_negative = (distinct < 0) & (low >= 0) & (gap > 1)
    # A skewed marker's tail is even on the log scale, so it may rise again by the ratio of its top to its middle.
    is_in_tail = is_above & (middle > 0) & (distinct * middle <= high**2)
    is_single_nine = (distinct == 9) & (rows == 1)  # counts reach 9
    is_remote = (gap > high - low) & ~is_in_tail & ~is_single_nine
    return [at for at in codes if is_heaped[at] or is_lone_negative[at] or is_remote[at]]


def undeclared_codes(
    column: DataColumn, dataset: Dataset, indeterminate: Sequence[str] = (), *, even_unlikely: bool = False
) -> dict[str, str]:
    """Each likely code, or each outlying one, that the study has not explained, with a sentence that describes it."""
    values = read_numbers(column, dataset, indeterminate).value
    distinct, rows = np.unique(values[np.isfinite(values)], return_counts=True)
    outlying, described = outlying_codes(distinct), {}
    for at in outlying if even_unlikely else likely_codes(distinct, rows):
        if distinct[at] not in map(float, dataset.real_values):
            code, rest = number_text(distinct[at].item()), np.delete(distinct, outlying)
            described[code] = (
                f"Column {quoted(column.name)} has {code} in {rows[at]:,} {'row' if rows[at] == 1 else 'rows'}, "
                f"and other values from {rest[0]:.10g} to {rest[-1]:.10g}."
            )
    return described


def code_faults(column: DataColumn, dataset: Dataset, indeterminate: Sequence[str]) -> Iterator[Fault]:
    for code, found in undeclared_codes(column, dataset, indeterminate).items():
        rows = read_numbers(column, dataset, indeterminate).value == float(code)
        message = (
            f"{found} If it is a result, write real_values: [{code}] under dataset. If it means that a test gave no "
            "usable result, list it under that test's indeterminate."
        )
        is_real = Cure.listing("It is a result", ("dataset", "real_values"), code, is_in_message=True)
        yield Fault(message, column.place_of(rows), ("dataset", "missing"), (*column.as_missing(code), is_real))


def repeat_faults(column: DataColumn, dataset: Dataset) -> Iterator[Fault]:
    """A few values that fill many rows, as 0 and 1 under `patient`, are groups."""
    cells = identifiers(column)
    named = np.flatnonzero(~np.isin(cells, ["", "NA", "N/A", ".", "-", "–", "?", *missing_words(dataset.missing)]))
    repeats = repeated_rows(cells[named])
    different = len(named) - sum(len(rows) - 1 for rows in repeats)
    are_groups = different <= 2 or (different <= 10 and 2 * different < len(named))
    if repeats and not are_groups:
        message = (
            f"Column {quoted(column.name)} looks like an identifier, and has {different:,} different values in "
            f"{len(named):,} rows. Say what rows that share one are."
        )
        mistakes = Cure.setting("They are mistakes, to be listed", ("dataset", "id"), column.name)
        place = column.place_of(np.sort(named[np.concatenate(repeats)]).tolist())
        yield Fault(message, place, ("dataset", "repeats"), (*repeat_cures(column), mistakes, DIFFERENT_PEOPLE))
