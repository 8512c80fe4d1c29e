"""The columns that describe participants: subgroups, baseline characteristics and those of the checklist."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

import numpy as np

from rocreport.data.cells.labels import read_labels
from rocreport.data.cells.numbers import read_numbers
from rocreport.data.cohort import Categories, Measurements
from rocreport.data.table import DataColumn
from rocreport.errors import Fault, InputError, KeyPath
from rocreport.stats.arrays import Floats, Ints
from rocreport.study import limits
from rocreport.study.model import Dataset
from rocreport.study.spelling import quoted

_MISSING_LEVEL = "Missing"
MOST_CODES = 6
"""A numeric column with no more distinct values than this holds codes or grades, and is counted."""
_FIVE_DIGITS, _OLDEST_AGE = 10_000, 120
_MANY_TIES = 7
"""Whole measurements that should tie this often fail to tie at all less than once in a thousand."""
_WORD_ADVICE = "If it is a mistake, correct it."
_MEAN_ADVICE = "A mean needs numbers. Correct it, or remove mean from the summary."


def with_missing_level(groups: Categories) -> Categories:
    """With a last level for those who have no value, if there are any."""
    if groups.codes.min() >= 0:
        return groups
    taken = {label.casefold() for label in groups.labels}
    name = f"{_MISSING_LEVEL} (no value)" if _MISSING_LEVEL.casefold() in taken else _MISSING_LEVEL
    return Categories((*groups.labels, name), np.where(groups.codes < 0, len(groups.labels), groups.codes))


def read_strata(column: DataColumn, dataset: Dataset, key: KeyPath) -> Ints:
    """A code in each row, and −1 where the value is missing. The labels are never printed."""
    labels = read_labels(column)
    groups = labels.groups(~labels.missing(dataset.missing))
    if len(groups) > limits.SUBGROUP_LEVELS:
        problem = f"Column {quoted(column.name)} has more than {limits.SUBGROUP_LEVELS} different values."
        advice = f"Say where the chance of verification changed, as in {{column: {quoted(column.name)}, breaks: [4]}}."
        raise InputError(Fault(f"{problem} {advice}", key=key))
    return labels.group_codes(groups)


def read_characteristic(
    column: DataColumn, dataset: Dataset, count: Ints, key: KeyPath, unit: str, averaged: bool
) -> Categories | Measurements:
    """A `unit`, or the wish for a mean (`averaged`), says that the column is measured, however few values it has."""
    numbers = read_numbers(column, dataset)
    distinct = np.unique(numbers.value[~np.isnan(numbers.value)])
    unlabelled = len(distinct) - sum(f"{value:g}" in column.value_labels for value in distinct[:1000])
    is_measured = unlabelled > min(MOST_CODES, max(2, count.sum() / 2)) or (unlabelled and unit)
    has_fractions = not numbers.unreadable.any() and not numbers.censored.any() and np.any(np.modf(distinct)[0] % 0.5)
    if is_measured or averaged or (has_fractions and unlabelled):
        values = numbers.checked(_MEAN_ADVICE if averaged else _WORD_ADVICE, cures=column.as_missing).value
        if averaged and numbers.censored.any():
            message = f"Column {quoted(column.name)} has results beyond a measuring range, so their mean is not known."
            raise InputError(Fault(f"{message} Remove mean from its summary.", key=key))
        if not unit and len(distinct) and _identifies(distinct, int(np.sum(~np.isnan(values)))):
            message = (
                f"Column {quoted(column.name)} looks like record numbers or dates, whose median and quartiles could "
                "identify people. Remove it here or, if it is a measurement, give its unit."
            )
            raise InputError(Fault(message, key=key))
        return Measurements(values, bool(numbers.censored.any()))
    return read_categories(column, dataset, count, key, "Group its values first.")


def _identifies(distinct: Floats, rows: int) -> bool:
    """Whether these ascending values are more like record numbers or dates than measurements."""
    # Dates stored as days, seconds or yyyymmdd have five digits or more. Large counts, as of platelets, are rounded.
    if distinct[0] >= _FIVE_DIGITS and np.any(distinct % 100):
        return True
    if len(distinct) < rows or np.any(distinct % 1) or distinct[-1] <= _OLDEST_AGE:
        return False
    pairs, possible_values = rows * (rows - 1) / 2, distinct[-1] - distinct[0] + 1
    expected_ties = pairs / possible_values
    is_serial = expected_ties > _MANY_TIES or bool(np.all(np.diff(distinct) == 1))
    return is_serial or bool(np.quantile(distinct, 0.25) >= _FIVE_DIGITS and np.any(distinct % 100))


def read_categories(column: DataColumn, dataset: Dataset, count: Ints, key: KeyPath, advice: str) -> Categories:
    labels = read_labels(column)
    present = ~labels.missing(dataset.missing)
    groups = labels.groups(present)
    people = int(count[present[labels.codes]].sum())
    # Labels are printed, and where most belong to one person each they are names, dates or notes.
    are_personal = len(groups) > max(MOST_CODES, people / 2) or len(groups) == people > 3
    if are_personal or len(groups) > limits.SUBGROUP_LEVELS:
        message = (
            f"Column {quoted(column.name)} has too many different values for {people:,} participants, and "
            f"printing them could identify people (the limit is {limits.SUBGROUP_LEVELS}, or half the participants). "
        )
        raise InputError(Fault(message + advice, key=key))
    return Categories(tuple(groups), labels.group_codes(groups))


def read_bands(column: DataColumn, breaks: tuple[Decimal, ...], dataset: Dataset) -> Categories:
    numbers = read_numbers(column, dataset)
    numbers.checked(_WORD_ADVICE, cures=column.as_missing)
    codes = np.searchsorted([float(edge) for edge in breaks], numbers.value, side="right").astype(np.int64)
    may_be_lower = (numbers.censored < 0) & (codes > 0)
    may_be_higher = (numbers.censored > 0) & (codes < len(breaks))
    column.refuse_value(may_be_lower | may_be_higher, "could lie on either side of a break. Move the breaks.")
    return Categories(band_names(breaks), np.where(np.isnan(numbers.value), -1, codes))


def band_names(breaks: Sequence[Decimal]) -> tuple[str, ...]:
    edges = [f"{edge:f}".replace("-", "−") for edge in breaks]
    return f"< {edges[0]}", *(f"{low} to < {high}" for low, high in pairwise(edges)), f"≥ {edges[-1]}"
