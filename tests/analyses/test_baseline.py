"""Means and standardised differences, and what they must not give away."""

import statistics

import pytest

from rocreport.errors import InputError
from tests.report.designs import cells_of, page_of, text_of
from tests.support import results_of

STUDY = """
dataset: data.csv
state: {column: y, positive: 1, negative: 0}
tests: [{column: x, positive: 1}]
characteristics: [{column: age, summary: mean}]
"""
ILL, WELL = [61, 70, 55, 68, 73, 59, 64, 66, 71, 58], [41, 52, 47, 60, 39, 55, 44, 50, 49, 57]


def described(ill=ILL, well=WELL, unverified=(), more="", late=()):
    people = [*((1, age) for age in ill), *((0, age) for age in well), *(("", age) for age in unverified)]
    rows = [f"{y},{row % 2},{age},{'late' if row in late else 'early'}" for row, (y, age) in enumerate(people)]
    results = results_of(STUDY + more, "\n".join(["y,x,age,half", *rows]))
    return results, results.baseline.characteristics[0]


def test_the_table_has_the_mean_sd_and_standardised_difference():
    results, _ = described()
    variance = (statistics.variance(ILL) + statistics.variance(WELL)) / 2
    difference = (statistics.mean(ILL) - statistics.mean(WELL)) / variance**0.5
    cells = [f"{statistics.mean(ages):.2f} ({statistics.stdev(ages):.2f})" for ages in (ILL, WELL)]
    row = cells_of(page_of(results).find(id="table-baseline"))[-1]
    assert [*row[:3], row[-1]] == ["Mean (SD)", *cells, f"{difference:.2f}"]


def test_a_small_group_has_no_mean_and_none_follows_by_subtraction():
    _, age = described(ill=ILL[:4])
    assert (age.positive.mean, age.overall.mean, age.standardised_difference) == (None, None, None)
    assert age.negative.mean == pytest.approx(statistics.mean(WELL))


def test_the_one_person_in_neither_group_is_not_given_away():
    results, age = described(unverified=[93])
    assert (age.overall.mean, age.overall.sd) == (None, None)
    assert age.positive.mean and age.negative.mean
    assert "would give away" in text_of(page_of(results).find(id="table-baseline"))
    assert described(unverified=[93], more="report: {min_cell: 1}")[1].overall.mean
    assert described(unverified=[93, 80, 20, 31, 45])[1].overall.mean


def test_the_cohorts_means_do_not_add_up_to_a_total_that_was_withheld():
    late = {*range(5), *range(10, 15)}
    more = "validation: {column: half, values: late}"
    assert all(each.mean for each in described(more=more, late=late)[1].by_set)
    assert not all(each.mean for each in described(unverified=[93], more=more, late=late)[1].by_set)


@pytest.mark.parametrize(("value", "message"), [(">90", "beyond a measuring range"), ("old", "A mean needs numbers")])
def test_a_mean_that_cannot_be_known_is_refused(value, message):
    with pytest.raises(InputError, match=message):
        described(ill=[*ILL, value])
