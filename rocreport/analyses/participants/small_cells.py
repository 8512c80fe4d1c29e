"""Pools the labels and subgroups that too few people share, so that the report singles nobody out."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from rocreport.core.rows import count_people
from rocreport.data.cohort import Categories, Cohort
from rocreport.data.roles.descriptors import band_names
from rocreport.stats.arrays import Ints, Mask
from rocreport.stats.roc.curve import sum_by
from rocreport.study.model import StudySettings, Subgroup
from rocreport.study.spelling import label_key, name_key


def pooled_labels(study: StudySettings, cohort: Cohort, name: str, column: Categories) -> Categories:
    """The column called `name`, with its rare labels replaced by one that comes last."""
    rare = _rare(study, cohort, name, column)
    unit = "people" if cohort.cluster is None else "clusters"
    return _pooled(column, rare, f"Other (fewer than {study.report.min_cell} {unit} each)")


def pooled_subgroups(
    study: StudySettings, cohort: Cohort, subgroup: Subgroup, column: Categories, rows: Mask
) -> Categories:
    """Levels that each hold nobody, or at least `report.min_cell` people, of the analysed `rows`.

    A pool that is still too small takes in the smallest other level. Merely leaving it out would not do: its results
    would be those of the whole study less those of the other levels. Those with no value join a pool
    only where there is no other level to take.
    """
    fewest = study.report.min_cell
    if subgroup.breaks:
        column = _widened_bands(cohort, column, subgroup.breaks, rows, fewest)
    people = _people_by_level(cohort, column, rows)
    pool = (people > 0) & (people < fewest)
    if not subgroup.breaks:
        pool |= _rare(study, cohort, subgroup.column, column)
    name, rows = "Other", rows & (column.codes >= 0)
    others = np.flatnonzero(~pool & (people > 0))
    is_small = pool.any() and 0 < count_people(cohort, rows & pool[column.codes]) < fewest
    if is_small and not len(others) and (column.codes < 0).any():
        return Categories(("Other or missing (pooled)",), np.zeros_like(column.codes))
    if is_small and len(others):
        smallest = others[people[others].argmin()]
        pool[smallest] = True
        name = f"{column.labels[smallest]} or {name.lower()}"
    return _pooled(column, pool, f"{name} (pooled)")


def safe_means(cohort: Cohort, groups: Sequence[Mask], fewest: int) -> list[int]:
    """Which of these overlapping groups may have their means printed, the earlier ones by preference.

    Sums subtract: the means of everyone, the cases and the controls give away that of the few who are neither. So a
    group is passed over if, with those before it, it would yield a sum over parts that each hold too few people.
    """
    membership = np.sum([group.astype(np.int64) << place for place, group in enumerate(groups)], axis=0)
    parts = np.flatnonzero(np.bincount(membership)[1:]) + 1
    is_large = np.array([count_people(cohort, membership == part) >= fewest for part in parts], bool)
    holds = (parts >> np.arange(len(groups))[:, None]) & 1

    def small_sums(chosen: list[int]) -> int:
        if not chosen:
            return 0
        return int(np.linalg.matrix_rank(holds[chosen]) - np.linalg.matrix_rank(holds[chosen] * is_large))

    safe: list[int] = []
    for index, group in enumerate(groups):
        is_apart = not (holds[safe] & holds[index]).any()
        if count_people(cohort, group) >= fewest and (is_apart or small_sums([*safe, index]) == small_sums(safe)):
            safe.append(index)
    return safe


def _people_by_level(cohort: Cohort, column: Categories, rows: Mask | bool = True) -> Ints:
    rows, levels = rows & (column.codes >= 0), len(column.labels)
    if cohort.cluster is None:
        return sum_by(column.codes[rows], cohort.count[rows], levels)
    pairs = np.sort(cohort.cluster[rows] * levels + column.codes[rows])  # np.unique takes many times as long
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % levels, minlength=levels)


def _rare(study: StudySettings, cohort: Cohort, name: str, column: Categories) -> Mask:
    """By level: whether too few share its label, and the study does not spell it for this column."""
    spelt = [(test.column, (*test.levels, *test.positive, *test.negative, *test.indeterminate)) for test in study.tests]
    if state := study.state:
        spelt.append((state.column, (*state.positive, *state.negative, *state.indeterminate)))
    keys = {label_key(label) for owner, labels in spelt if name_key(owner) == name_key(name) for label in labels}
    unspelt = np.array([label_key(label) not in keys for label in column.labels], bool)
    return np.asarray(unspelt & (_people_by_level(cohort, column) < study.report.min_cell))


def _pooled(column: Categories, pool: Mask, name: str) -> Categories:
    if not pool.any():
        return column
    kept = [label for label, pooled in zip(column.labels, pool, strict=True) if not pooled]
    recoded = np.append(np.where(pool, len(kept), np.cumsum(~pool) - 1), -1)  # the last is for the code −1
    return Categories((*kept, name), recoded[column.codes])


def _widened_bands(
    cohort: Cohort, column: Categories, breaks: Sequence[Decimal], rows: Mask, fewest: int
) -> Categories:
    """Drops the break between a small band and its smaller neighbour, until no band is small or two are left."""
    breaks = list(breaks)
    while len(breaks) > 1:
        people = _people_by_level(cohort, column, rows)
        small = np.flatnonzero((people > 0) & (people < fewest))
        if not len(small):
            break
        band = int(small[0])
        joins_lower = band == len(breaks) or (band > 0 and people[band - 1] <= people[band + 1])
        dropped = band - joins_lower
        del breaks[dropped]
        column = Categories(band_names(breaks), column.codes - (column.codes > dropped))
    return column
