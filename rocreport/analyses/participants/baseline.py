"""Who took part: everyone counted from the ledger, and their characteristics by state and by cohort."""

from dataclasses import replace

import numpy as np

from rocreport.analyses.participants.small_cells import pooled_labels, safe_means
from rocreport.core.design import Design
from rocreport.core.rows import cases_and_controls, count_people, count_states
from rocreport.data.cohort import Categories, Cohort, Measurements
from rocreport.results.participants import (
    Baseline,
    CharacteristicSummary,
    Departure,
    GroupSummary,
    Participants,
    ValidationSet,
)
from rocreport.stats.arrays import Mask, quantiles
from rocreport.stats.descriptive import difference_of_means, difference_of_shares, mean_and_sd
from rocreport.stats.roc.curve import sum_by
from rocreport.study.model import Characteristic, StudySettings


def baseline_of(study: StudySettings, cohort: Cohort) -> Baseline:
    groups = [*cases_and_controls(cohort.truth), np.ones(len(cohort.truth), bool)]
    numbers = cohort.validation_set
    sets = [] if numbers is None else [numbers == number for number in range(numbers.max() + 1)]
    # Leaving out a small set alone would not hide it, since the others and the whole give it away.
    if all(count_people(cohort, rows) >= study.report.min_cell for rows in sets):
        groups += sets
    columns = zip(study.characteristics, cohort.characteristics, strict=True)
    characteristics = tuple(_described(study, cohort, groups, asked, column) for asked, column in columns)
    stard = {}
    for key, column in cohort.stard_columns.items():
        statement = getattr(study.stard, key)
        asked = Characteristic.model_construct(column=statement.column, unit=statement.unit)
        found = _described(study, cohort, groups, asked, column)
        stard[key] = replace(found, standardised_difference=None, set_differences=())
    return Baseline(characteristics, stard)


def _described(
    study: StudySettings, cohort: Cohort, groups: list[Mask], asked: Characteristic, column: Categories | Measurements
) -> CharacteristicSummary:
    """`groups` are the cases, the controls, everyone, and then any cohorts."""
    fewest = study.report.min_cell
    labels: tuple[str, ...] = ()
    if isinstance(column, Measurements):
        known = [group & ~np.isnan(column.values) for group in groups]
        found = [_quartiles(column, cohort, *rows, fewest) for rows in zip(groups, known, strict=True)]
        moments = [mean_and_sd(column.values[rows], cohort.count[rows]) if rows.any() else None for rows in known]
        for index in safe_means(cohort, known, fewest) if "mean" in asked.summary else ():
            mean, sd = moments[index] or (None, None)
            found[index] = replace(found[index], mean=mean, sd=sd)
    else:
        column = pooled_labels(study, cohort, asked.column, column)
        labels, known = column.labels, [group & (column.codes >= 0) for group in groups]
        found = [_counts(column, cohort, group) for group in groups]

    def difference(a: int, b: int) -> float | None:
        if min(count_people(cohort, known[a]), count_people(cohort, known[b])) < max(fewest, 2):
            return None
        if isinstance(column, Categories):
            return difference_of_shares(found[a].counts, found[b].counts)
        first, second = ((each[0], each[1] or 0.0) for each in (moments[a], moments[b]) if each)
        return None if column.is_censored else difference_of_means(first, second)

    positive, negative, overall = found[:3]
    label, by_set = asked.label or asked.column, tuple(found[3:])
    of_states, of_sets = difference(0, 1), tuple(difference(3, held_out) for held_out in range(4, len(groups)))
    return CharacteristicSummary(label, asked.unit, labels, positive, negative, overall, by_set, of_states, of_sets)


def _counts(column: Categories, cohort: Cohort, group: Mask) -> GroupSummary:
    missing, *counts = sum_by(column.codes + 1, cohort.count * group, len(column.labels) + 1).tolist()
    return GroupSummary(sum(counts), missing, counts=tuple(counts))


def _quartiles(column: Measurements, cohort: Cohort, group: Mask, known: Mask, fewest: int) -> GroupSummary:
    """A median needs `fewest` people. A quartile is the median of a half, so each half needs as many."""
    values, count, people = column.values[known], cohort.count[known], count_people(cohort, known)
    n = int(count.sum())
    missing = int(cohort.count[group].sum()) - n
    if people < fewest:
        return GroupSummary(n, missing)
    order = np.argsort(values)
    wanted = [0.5, 0.25, 0.75] if people >= 2 * fewest - 1 else [0.5]
    return GroupSummary(n, missing, *(quantiles(values[order], count[order], np.array(wanted)) + 0.0).tolist())


def count_participants(design: Design) -> Participants:
    study, cohort = design.data.study, design.data.cohort
    ledger, held_out = cohort.ledger, cohort.held_out
    removed = [int(ledger.count[ledger.fate == index].sum()) for index in range(len(study.exclude))]
    exclusions = tuple(Departure(rule.reason, count) for rule, count in zip(study.exclude, removed, strict=True))
    screened_out = tuple(Departure(group.reason, group.count) for group in study.stard.screened_out)
    eligible, excluded = count_states(cohort), sum(removed)
    named = [(name, count_states(cohort, rows)) for name, rows in design.data.sets_of_rows if name]
    return Participants(
        outside=ledger.outside,
        screened=eligible.total + excluded + sum(departure.count for departure in screened_out),
        screened_out=screened_out,
        total=eligible.total + excluded,
        excluded=excluded,
        exclusions=exclusions,
        eligible=eligible.total,
        **vars(eligible),
        development=None if held_out is None else count_states(cohort, ~held_out),
        validation=None if held_out is None else count_states(cohort, held_out),
        validation_sets=tuple(ValidationSet(**vars(counts), name=name) for name, counts in named),
        clusters=design.summary().clusters,
    )
