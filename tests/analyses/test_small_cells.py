"""No label or summary of fewer than `report.min_cell` people. Expected values are counted by hand."""

import random
from collections import Counter

import pytest

from rocreport.errors import InputError
from tests.report.designs import page_of
from tests.support import results_of

OTHER = "Other (fewer than 5 people each)"


def results(values, more, dataset="", x=None):
    """Column `c` holds `values`. Odd rows are cases, and each pair of rows shares a `person`."""
    x = x or [row % 7 for row in range(len(values))]
    rows = "".join(f"{row % 2},{x[row]},{value},{row // 2},3,{row % 5}\n" for row, value in enumerate(values))
    study = f"dataset: {{path: data.csv, {dataset}}}\nstate: {{column: y, positive: 1}}\nanalysis: {{resamples: 200}}\n"
    tests = "" if "tests:" in more else "tests: [{column: x, direction: higher, cutoffs: 3}]\n"
    return results_of(study + tests + more, "y,x,c,person,n,z\n" + rows)


def repeated(**counts):
    return [label.strip("_") for label, count in counts.items() for _ in range(count)]


def described(values, more="", column="c", **keys):
    return results(values, f"characteristics: [{column}]\n{more}", **keys).baseline.characteristics[0]


def levels(values, subgroup="c", more="", test=0, **keys):
    (split,) = results(values, f"subgroups: [{subgroup}]\n{more}", **keys).tests[test].subgroups
    return {level.name: level.n_positive + level.n_negative for level in split.levels}


def test_rare_labels_are_pooled_last_and_the_totals_add_up():
    found = described(repeated(A=4, B=10, C=5, D=1, _=2))
    assert found.labels == ("B", "C", OTHER)
    assert (found.overall.counts, found.overall.missing) == ((10, 5, 5), 2)
    assert (found.positive.counts, found.negative.counts) == ((5, 2, 3), (5, 3, 2))


@pytest.mark.parametrize(("fewest", "labels"), [(1, ("A", "B", "C")), (6, ("C", "Other (fewer than 6 people each)"))])
def test_min_cell_sets_how_few(fewest, labels):
    assert described(repeated(A=1, B=5, C=6), f"report: {{min_cell: {fewest}}}").labels == labels


def test_people_are_counted_and_not_rows():
    assert described(repeated(A=2, B=12), dataset="count: n").labels == ("A", "B")
    eyes = described(repeated(A=8, B=10), dataset="cluster: person")
    assert (eyes.labels, eyes.overall.counts) == (("B", "Other (fewer than 5 clusters each)"), (10, 8))
    assert levels(repeated(A=8, B=10, C=12), dataset="cluster: person") == {"C": 12, "B or other (pooled)": 18}
    assert described(range(8), column="{column: c, unit: kg}", dataset="cluster: person").overall.median is None


def test_a_label_that_the_study_spells_for_that_column_is_printed():
    graded = "tests: [{column: c, levels: [low, high, extreme]}]"
    assert described(repeated(low=9, high=9, extreme=1), graded).labels == ("extreme", "high", "low")


@pytest.mark.parametrize(
    ("people", "expected"), [(4, (None, None, None)), (5, (None, 2, None)), (8, (None, 3.5, None)), (9, (2, 4, 6))]
)
def test_a_median_needs_five_people_and_quartiles_five_in_each_half(people, expected):
    found = described([*range(people), *[""] * 6], column="{column: c, unit: kg}").overall
    assert (found.lower_quartile, found.median, found.upper_quartile) == expected


@pytest.mark.parametrize(("people", "explained"), [(12, True), (18, False)])
def test_a_median_without_quartiles_is_explained(people, explained):
    page = page_of(results(range(people), "characteristics: [{column: c, unit: kg}]"))
    assert ("too few people for quartiles" in page.find(id="table-baseline").get_text()) == explained


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"North": 12, "South": 8, "Smallville": 1}, {"North": 12, "South or other (pooled)": 9}),
        ({"North": 12, "A": 3, "B": 2}, {"North": 12, "Other (pooled)": 5}),
        ({"F": 12, "M": 8, "_": 2}, {"F": 12, "M": 8, "Missing": 2}),
        ({"F": 12, "M": 8, "X": 1, "_": 6}, {"F": 12, "M or other (pooled)": 9, "Missing": 6}),
        ({"F": 12, "M": 8, "_": 5}, {"F": 12, "M": 8, "Missing": 5}),
        ({"F": 12, "M": 1}, {"F or other (pooled)": 13}),
        ({"F": 2, "_": 12}, {"Other or missing (pooled)": 14}),
        ({"F": 1, "_": 12}, {"Other or missing (pooled)": 13}),
    ],
)
def test_no_subgroup_is_small_or_can_be_had_by_subtraction(counts, expected):
    assert levels(repeated(**counts)) == expected


def test_a_small_band_joins_its_smaller_neighbour():
    ages = [30] * 9 + [50] * 7 + [70] * 2 + [90] * 6
    assert levels(ages, "{column: c, breaks: [40, 60, 80]}") == {"< 40": 9, "40 to < 60": 7, "≥ 60": 8}
    for missing in (2, 5):
        found = levels([*ages, *[""] * missing], "{column: c, breaks: [40, 60, 80]}")
        assert found == {"< 40": 9, "40 to < 60": 7, "≥ 60": 8, "Missing": missing}


def test_only_those_analysed_count_and_each_test_is_pooled_apart():
    sites, x = repeated(A=8, B=9, C=10), [*[""] * 7, *range(20)]
    both = "tests: [{column: x, direction: higher}, {column: z, direction: higher}]"
    assert levels(sites, more=both, x=x) == {"C": 10, "B or other (pooled)": 10}
    assert levels(sites, more=both, x=x, test=1) == {"A": 8, "B": 9, "C": 10}
    held_out = "validation: {column: z, values: [0, 1, 2]}"
    assert levels(repeated(A=10, B=15, C=20), more=held_out) == {"C": 8, "B or other (pooled)": 10}


@pytest.mark.parametrize("seed", range(30))
def test_any_pooling_keeps_everyone_and_shows_nobody(seed):
    rng = random.Random(seed)
    values = rng.choices(["10", "20", "30", "40", "50", ""], [rng.random() ** 3 for _ in range(6)], k=40)
    rare = {value for value, count in Counter(values).items() if value and count < 5}
    by_label, by_band = levels(values), levels(values, "{column: c, breaks: [15, 25, 35, 45]}")
    for found in (by_label, by_band):
        assert sum(found.values()) == 40
        # Those with no value are no subgroup, and join none unless too few are left to form one.
        assert found.pop("Missing", 0) == (values.count("") if values.count("") <= 35 else 0)
        assert not [count for count in found.values() if 0 < count < 5]
    assert not [value for value in rare if value in " ".join(by_label)]


@pytest.mark.parametrize(
    "values",
    [
        range(1001, 1031),
        random.Random(1).sample(range(10**7), 30),
        random.Random(1).sample(range(200, 240), 30),
        [19500101 + 10_000 * (row % 20) + row % 9 for row in range(30)],
        [44197.5 + row % 20 for row in range(30)],
    ],
    ids=["serial", "record numbers", "serial with gaps", "yyyymmdd", "spreadsheet dates"],
)
def test_record_numbers_and_dates_are_not_summarised_unless_a_unit_says_otherwise(values):
    with pytest.raises(InputError, match=r"record numbers or dates.*give its unit"):
        described(values)
    assert described(values, column="{column: c, unit: IU}").overall.median


@pytest.mark.parametrize(
    ("draw", "digits"),
    [
        (lambda rng: rng.gauss(60, 12), 0),
        (lambda rng: rng.gauss(3400, 500), 0),
        (lambda rng: rng.gauss(250_000, 50_000), -3),
        (lambda rng: rng.lognormvariate(8, 2), 0),
    ],
    ids=["age", "birth weight", "platelets", "viral load"],
)
@pytest.mark.parametrize("rows", [20, 60, 400])
def test_ordinary_measurements_need_no_unit(draw, digits, rows):
    rng = random.Random(rows)
    assert described([round(draw(rng), digits) for _ in range(rows)]).overall.median
