"""Decides the fate of every row: outside the study, excluded for a reason, or included."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rocreport.data.cells.categorical import absent_label
from rocreport.data.cells.identifiers import identifiers, refuse_near_matches
from rocreport.data.cells.labels import LabelColumn, read_labels
from rocreport.data.cells.numbers import read_numbers
from rocreport.data.cohort import INCLUDED, OUTSIDE_STUDY, FileRows, Ledger
from rocreport.data.table import DataTable
from rocreport.errors import Cure, Edit, Fault, InputError, KeyPath, refuse
from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.study import limits
from rocreport.study.model import Dataset, Exclusion, StudySettings
from rocreport.study.spelling import label_key, quoted

_COMPARISON = re.compile(r"(?P<sign>[<>])(?P<equal>=?)(?P<limit>-?[\d.]+)")
_NUMBER = re.compile(r"-?[\d.]+")
_CONFIRM = "If nobody meets this exclusion, confirm that with none: true."


def select_rows(study: StudySettings, table: DataTable) -> Ledger:
    dataset = study.dataset
    remaining = _within_study(dataset, table)
    outside = int((~remaining).sum())
    count = _counts(dataset, table, remaining)
    remaining &= count > 0
    fate = np.where(remaining, np.int16(INCLUDED), np.int16(OUTSIDE_STUDY))
    for index, rule in enumerate(study.exclude):
        excluded = _excluded(rule, dataset, table, remaining, ("exclude", index))
        _check_effect(rule, dataset, table, excluded, remaining, ("exclude", index))
        fate[excluded] = index
        remaining &= ~excluded
    if not remaining.any():
        key = ("exclude",) if fate.max() >= 0 else ("dataset", "where" if dataset.where else "count")
        raise InputError(Fault(f"Nobody in {table.origin.name} is left to analyse. Check {'.'.join(key)}.", key=key))
    # A join has already compared the identifiers of all its files.
    for name in dict.fromkeys((dataset.id, dataset.cluster)):
        if name and not (name == dataset.id and dataset.is_matched_by_id):
            refuse_near_matches(table.columns[name].only(remaining), dataset)
    ids = identifiers(table.columns[dataset.id]) if dataset.id else None
    return Ledger(table.row, count, fate, ids, outside, tuple(_file_rows(table, fate)))


def _file_rows(table: DataTable, fate: NDArray[np.int16]) -> Iterator[FileRows]:
    """A row that serves several of a patient's lesions has the fate of the one that got furthest."""
    if table.person is None:
        return
    order = np.lexsort((np.where(fate == INCLUDED, fate.max() + 1, fate), table.person))
    furthest = order[np.cumsum(np.bincount(table.person)) - 1]
    for file in table.files:
        entry = furthest[file.person] if file.entry is None else file.entry
        yield FileRows(file.row, entry, np.where(file.kept, fate[entry], np.int16(OUTSIDE_STUDY)))


def rows_holding(labels: LabelColumn, values: tuple[str, ...], dataset: Dataset, key: KeyPath) -> Mask:
    """An empty value stands for every missing one."""
    found = labels.matching(values, key)
    if "" in map(label_key, values):
        found |= labels.missing(dataset.missing)
    return found[labels.codes]


def rows_holding_each(labels: LabelColumn, values: tuple[str, ...], dataset: Dataset, key: KeyPath) -> Mask:
    """As `rows_holding`, but a value that no row holds is refused."""
    absent = [value for value in values if not rows_holding(labels, (value,), dataset, key).any()]
    refuse(absent_label(labels, value, dataset.missing, key) for value in absent)
    return rows_holding(labels, values, dataset, key)


def _within_study(dataset: Dataset, table: DataTable) -> Mask:
    within = np.ones(len(table.row), bool)
    for name, values in dataset.where.items():
        if name in table.selected:
            within &= table.selected[name]
            continue
        table.columns[name].refuse_pending(within)
        within &= rows_holding_each(read_labels(table.columns[name]), values, dataset, ("dataset", "where", name))
    return within


def _counts(dataset: Dataset, table: DataTable, within: Mask) -> Ints:
    count = np.ones(len(table.row), np.int64)
    if dataset.count is None:
        return count
    column = table.columns[dataset.count].needed_in(within)
    advice = "A count is a whole number, 0 or more."
    numbers = read_numbers(column, dataset).checked(advice)
    is_whole = (numbers.value >= 0) & (numbers.value == np.floor(numbers.value))
    column.refuse_value(~(numbers.is_bare & is_whole), f"is not a count. {advice}")
    if np.minimum(numbers.value, 2 * limits.PARTICIPANTS).sum() > limits.PARTICIPANTS:
        message = f"The counts in {quoted(column.name)} add up to more than the limit of {limits.PARTICIPANTS:,}."
        raise InputError(Fault(message, key=("dataset", "count")))
    count[~within], count[within] = 0, numbers.value
    return count


def _excluded(rule: Exclusion, dataset: Dataset, table: DataTable, remaining: Mask, key: KeyPath) -> Mask:
    column = table.columns[rule.column]
    column.refuse_pending(remaining)
    excluded = np.zeros(len(remaining), bool)
    if rule.values:
        labels = read_labels(column)
        _refuse_absent_values(labels, rule, dataset, (*key, "values"))
        excluded = remaining & rows_holding(labels, rule.values, dataset, (*key, "values"))
    if rule.below is not None or rule.above is not None:
        undecided = remaining & ~excluded
        excluded[undecided] = _out_of_range(rule, dataset, table, undecided)
    return excluded


def _refuse_absent_values(labels: LabelColumn, rule: Exclusion, dataset: Dataset, key: KeyPath) -> None:
    """A value that the file spells another way would keep people in without a word."""
    absent = [value for value in rule.values if label_key(value) and not labels.matching([value], key).any()]
    if not absent:
        return
    present = [labels.keys[at] for at in np.flatnonzero(~labels.missing(dataset.missing)).tolist()]
    holds_numbers = 2 * sum(map(bool, map(_NUMBER.fullmatch, present))) > len(present)
    stands_alone = len(absent) == len(rule.values) and rule.below is None and rule.above is None
    faults = []
    for value in absent:
        if holds_numbers and (comparison := _COMPARISON.fullmatch(label_key(value))):
            message = f"{quoted(value)} is read as a label, which no row has. {_as_limit(comparison)}"
            faults.append(Fault(message, key=key))
        elif rule.none or (holds_numbers and _NUMBER.fullmatch(label_key(value)) and not stands_alone):
            continue  # a number has no other spelling
        else:
            advice = f"Write it as the file does. {_CONFIRM if stands_alone else 'If nobody has it, remove it.'}"
            removal = Cure("Nobody has it", (Edit("remove", key, old=value),), is_in_message=True)
            fault = absent_label(labels, value, dataset.missing, key, f" {advice}")
            cures = (*fault.cures, _nobody_meets(key[:-1]) if stands_alone else removal)
            faults.append(replace(fault, cures=cures))
    refuse(faults)


def _nobody_meets(exclusion: KeyPath) -> Cure:
    return Cure.setting("Nobody meets this exclusion", (*exclusion, "none"), True, is_in_message=True)


def _as_limit(comparison: re.Match[str]) -> str:
    limit = comparison["limit"]
    written = f"{'below' if comparison['sign'] == '<' else 'above'}: {limit}"
    return f"Write {written} and values: {limit}." if comparison["equal"] else f"Write {written} in its place."


def _check_effect(
    rule: Exclusion, dataset: Dataset, table: DataTable, excluded: Mask, remaining: Mask, key: KeyPath
) -> None:
    """Holds the study to what it says with `none`. Rows that have left already still show that a rule can be met."""
    column = table.columns[rule.column]
    if rule.none and excluded.any():
        message = f"This row meets the exclusion {quoted(rule.reason)}, which says none: true. Remove none."
        cure = Cure("Some people meet this exclusion", (Edit("remove", (*key, "none")),), is_in_message=True)
        raise InputError(column.fault(excluded, message, [cure]))
    if rule.none or excluded.any():
        return
    if rule.values and rows_holding(read_labels(column), rule.values, dataset, key).any():
        return
    found = "No value is missing."
    if rule.below is not None or rule.above is not None:
        values = read_numbers(column, dataset).value
        if np.any(_beyond(rule, values)):
            return
        values = values[remaining & ~np.isnan(values)]
        found = f"Its values run from {values.min():g} to {values.max():g}." if len(values) else "It is empty."
    message = f"No row meets this exclusion in column {quoted(column.name)}. {found} Check it. {_CONFIRM}"
    raise InputError(Fault(message, key=key, cures=(_nobody_meets(key),)))


def _beyond(rule: Exclusion, values: Floats) -> tuple[Mask, Mask]:
    below = -np.inf if rule.below is None else float(rule.below)
    above = np.inf if rule.above is None else float(rule.above)
    return values < below, values > above


def _out_of_range(rule: Exclusion, dataset: Dataset, table: DataTable, rows: Mask) -> Mask:
    """A missing value is neither below nor above, so its row stays."""
    column = table.columns[rule.column].only(rows)
    advice = "To exclude such rows, list it under values in this exclusion or an earlier one."
    numbers = read_numbers(column, dataset)
    numbers.checked(advice, finite=False, cures=column.as_missing)
    under, over = _beyond(rule, numbers.value)
    at_most, at_least = numbers.censored < 0, numbers.censored > 0
    maybe_under = at_most & ~under & (over | (rule.below is not None))
    maybe_over = at_least & ~over & (under | (rule.above is not None))
    problem = "could lie on either side of the exclusion's limit. Move the limit, or list it under values."
    column.refuse_value(maybe_under | maybe_over, problem)
    return under | over
