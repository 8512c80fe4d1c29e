"""Who is in the cohort, and as what. Expected values are counted by eye."""

import pytest

from rocreport.data.cohort import INCLUDED, OUTSIDE_STUDY, Measurements
from tests.data.reading import pairs, read, refusal
from tests.support import loaded_of

BASIC = "x,y\n1,0\n2,1\n"


def with_column(*cells):
    return "x,y,z\n" + "".join(f'{row},{row % 2},"{cell}"\n' for row, cell in enumerate(cells))


def test_states():
    data = "x,y\n1,ILL \n2,very  ill\n3,well\n4,NA\n5,unsure\n6,\n7,n/a\n"
    cohort = read(data, state="positive: [ill, very ill], negative: [well, NA], indeterminate: unsure")
    assert cohort.truth.tolist() == [1, 1, 0, 0, 2, 3, 3]


def test_binary_and_ordinal_tests():
    binary = read("x,y\n+,1\n−,0\n?,1\n,0\n", test='positive: "+", indeterminate: "?"').readings["x"]
    assert (binary.value[:2].tolist(), binary.status.tolist()) == ([1, 0], [0, 0, 2, 1])
    ordinal = read("x,y\nNone,0\n≥ 5,1\n< 5,1\n", test='levels: [none, "<5", ">=5"]')
    assert pairs(ordinal) == [(0, 0), (2, 1), (1, 1)]


def test_a_test_that_is_never_positive_must_name_its_negative():
    assert "under negative" in refusal("x,y\nneg,0\nneg,1\n", test="positive: pos")
    assert pairs(read("x,y\nneg,0\nneg,1\n", test="positive: pos, negative: neg")) == [(0, 0), (0, 1)]


def test_where_and_exclusions_apply_in_order_and_take_their_faults_along():
    data = "x,y,site,age\nbad,9,B,x\n1,0,a,17\nbad,7,A,\n2,0,A,18\n3,1,A,65\n4,1,A,>90\n"
    rules = 'exclude: [{column: age, below: 18, above: 65, reason: Age}, {column: age, values: [""], reason: Unknown}]'
    cohort = read(data, dataset="where: {site: A}", more=rules)
    assert cohort.ledger.fate.tolist() == [OUTSIDE_STUDY, 0, 1, INCLUDED, INCLUDED, 0]
    assert pairs(cohort) == [(2, 0), (3, 1)]


@pytest.mark.parametrize(
    ("held", "typed"), [("Y", "yes"), ("1", "yes"), ("TRUE", "1"), ("female", "F"), ("pos", "positive"), ("a", "a, b")]
)
def test_an_exclusion_that_would_miss_its_rows_is_refused(held, typed):
    assert "No row has" in refusal(
        with_column("", "", held), more=f'exclude: {{column: z, values: "{typed}", reason: P}}'
    )


@pytest.mark.parametrize(("held", "typed"), [("N", "yes"), ("0", "1"), ("I", "IV"), ("nodule", "no"), ("2", "3")])
def test_an_exclusion_may_apply_to_nobody_if_it_says_so(held, typed):
    data, rule = with_column(held, held), f"column: z, values: {typed}, reason: P"
    assert "none: true" in refusal(data, more=f"exclude: {{{rule}}}")
    assert len(read(data, more=f"exclude: {{{rule}, none: true}}").truth) == 2


@pytest.mark.parametrize(
    ("wrong", "words", "right", "left"),
    [
        ('values: "> 80"', "Write above: 80 in its place", "above: 80", 3),
        ('values: "> 80", none: true', "Write above: 80 in its place", "above: 80", 3),
        ('values: "≥80"', "Write above: 80 and values: 80", "above: 80, values: 80", 2),
        ('values: "<=75"', "Write below: 75 and values: 75", "below: 75, values: 75", 2),
        ("above: 900", "run from 20 to 90", "above: 900, none: true", 4),
        ("values: old", 'It holds "20", "30", "80", "90"', "values: 90", 3),
        ("values: [90, old]", "If nobody has it, remove it", "values: [90, 91]", 3),
        ('values: [""]', "No value is missing", 'values: [""], none: true', 4),
        ("above: 85, none: true", 'line 5, column "z": This row meets', "above: 85", 3),
    ],
)
def test_an_exclusion_without_effect_is_refused_and_the_advice_works(wrong, words, right, left):
    data = with_column(20, 30, 80, 90)
    assert words in refusal(data, more=f"exclude: {{column: z, reason: P, {wrong}}}")
    assert len(read(data, more=f"exclude: {{column: z, reason: P, {right}}}").truth) == left


def test_each_label_of_an_exclusion_must_occur():
    rule = "exclude: {column: z, values: [UK, Spain], reason: P}"
    assert 'No row has "Spain"' in refusal(with_column("FR", "FR", "UK", "ESP"), more=rule)


def test_an_exclusion_whose_rows_have_left_already_is_met():
    rules = "exclude:" + "".join(f"\n- {{column: z, {k}, reason: P}}" for k in ("above: 50", "above: 80", "values: 90"))
    assert read(with_column(20, 30, 90), more=rules).ledger.fate.tolist() == [INCLUDED, INCLUDED, 0]


def test_a_row_that_counts_nobody_is_as_if_absent():
    cohort = read("x,y,n,z\n1,0,3,a\n9,other,0,b\n2,1,1 000,a\n", dataset="count: n", more="subgroups: z")
    assert (pairs(cohort), cohort.count.tolist(), cohort.subgroups[0].labels) == ([(1, 0), (2, 1)], [3, 1000], ("a",))


def test_clusters_are_numbered_by_label():
    cohort = read(with_column("1.10", "B", "1.1", "B "), dataset="cluster: z, id: z")
    assert cohort.cluster.tolist() == [1, 2, 0, 2]


@pytest.mark.parametrize("step", [1, -1])
def test_subgroups_do_not_depend_on_the_order_of_rows(step):
    cells = ["site 10", "SITE 2", "Site 2", "", "site 10", "site 2", "site 10"][::step]
    groups = read(with_column(*cells), more="subgroups: z").subgroups[0]
    assert groups.labels == ("Site 2", "site 10")
    assert groups.codes.tolist()[::step] == [1, 0, 0, -1, 1, 0, 1]


def test_bands_sort_by_their_numbers():
    groups = read(with_column(*["≥ 60", "40-59", "<40", "100+"] * 2), more="subgroups: z").subgroups[0]
    assert groups.labels == ("<40", "40-59", "≥ 60", "100+")


def test_a_break_belongs_to_the_group_above():
    groups = read(with_column(39.9, 40, 65, "NA"), more="subgroups: {column: z, breaks: [65, 40]}").subgroups[0]
    assert (groups.labels, groups.codes.tolist()) == (("< 40", "40 to < 65", "≥ 65"), [0, 1, 2, -1])


def test_a_characteristic_is_measured_or_counted():
    def described(*cells, entry="z"):
        return read(with_column(*cells), more=f"characteristics: [{entry}]").characteristics[0]

    assert described(1, 2, 1, "").codes.tolist() == [0, 1, 0, -1]
    assert described(*range(7)).values.tolist() == list(range(7))
    assert isinstance(described(31, 45, 52, 60), Measurements)
    assert isinstance(described(1, 2, 1, 2, entry="{column: z, unit: days}"), Measurements)


@pytest.mark.parametrize(
    ("data", "keys", "words"),
    [
        ("x,y\n1,well\n2,ill\n", {"state": "positive: il"}, 'It holds "ill", "well". Did you mean "ill"?'),
        (BASIC + "3,0\n4,unsure\n", {}, 'line 5, column "y": Besides the positive value'),
        ("x,y\n1,cancer\n2,lymphoma\n", {"state": "positive: [cancer, lymfoma]"}, 'Did you mean "lymphoma"?'),
        ("x,y\n1,1\n2,1\n", {}, "Nobody has a negative state"),
        ("x,y\n1,0\n,1\n", {}, "Nobody with a positive state has a usable result"),
        ("x,y\nlow,0\nhihg,1\n", {"test": "levels: [low, high]"}, 'line 3, column "x": "hihg" is not one of'),
        ("x,y\nlow,0\nhigh,1\n", {}, "give levels or positive"),
        (with_column("a", "b"), {"dataset": "where: {z: c}"}, 'study.yaml, line 1: No row has "c"'),
        (with_column("a", "a", "b"), {"more": "validation: {column: z, values: [b, c]}"}, 'No row has "c"'),
        (with_column("a", "b"), {"more": "validation: {column: z, values: b}"}, "outside the validation rows"),
        (with_column("", "", "pregnant"), {"more": "exclude: {column: z, values: pregnent, reason: P}"}, "Did you"),
        (with_column(20, 30, "<25"), {"more": "exclude: {column: z, below: 18, reason: P}"}, "either side"),
        (with_column(1, 2), {"more": "exclude: {column: z, below: 18, reason: P}"}, "Nobody in data.csv is left"),
        (with_column(20, "<65"), {"more": "subgroups: {column: z, breaks: 40}"}, "either side of a break"),
        (with_column("a", "b", "a "), {"dataset": "id: z"}, 'line 2, column "z": "a" is repeated'),
        (with_column("a", ""), {"dataset": "cluster: z"}, "line 3"),
        (with_column("a", "#REF!"), {"dataset": "cluster: z"}, "no cluster"),
        (with_column("a", "Unknown"), {"dataset": "cluster: z, missing: unknown"}, "no cluster"),
        (with_column(1, 2.5), {"dataset": "count: z"}, '"2.5" is not a count'),
        (with_column(1, -1), {"dataset": "count: z"}, "not a count"),
        (with_column(1, ""), {"dataset": "count: z"}, "not a count"),
        (with_column(1, 10**8), {"dataset": "count: z"}, "limit of 100,000,000"),
        (with_column("Ann", "Bo", "Cy", "Di"), {"more": "characteristics: z"}, "could identify people"),
        (with_column(*list(range(51)) * 4), {"more": "subgroups: z"}, "give breaks"),
        (with_column(*range(9), "old"), {"more": "characteristics: z"}, '"old" is not a number'),
    ],
)
def test_refusals(data, keys, words):
    assert words in refusal(data, **keys)


def curve_study(rate="specificity", direction="higher", cutoffs="youden"):
    curve = f"{{sensitivity: se, {rate}: sp}}"
    return f"dataset: a.csv\ntests: {{column: t, direction: {direction}, curve: {curve}, cutoffs: [{cutoffs}]}}"


@pytest.mark.parametrize("rows", ["1,0.9,0.7\nInf,0,1\n≥2,0.57,0.9", "2,57,90\n1,90,70\ninf,0,100\n1,90%,70%\n3,,"])
def test_the_points_of_a_curve(rows):
    points = loaded_of(curve_study(cutoffs="2"), f"t,se,sp\n{rows}\n").design.points["t"]
    # Between the two corners, which every curve is given.
    assert points.threshold[1:-1].tolist() == [float("inf"), 2, 1]
    assert points.sensitivity.tolist() == [0, 0, 0.57, 0.9, 1]
    assert points.false_positive_rate.tolist() == [0, 0, 0.1, 0.3, 1]


@pytest.mark.parametrize(
    ("more", "keys", "words"),
    [
        ("", {"direction": "lower"}, "contradict direction"),
        ("", {"rate": "false_positive_rate"}, "runs the wrong way"),
        ("", {"cutoffs": "1.5"}, 'Write one of: "2", "1"'),
        ("", {"cutoffs": '"> 1"'}, "no point for the cut-off"),
        ("0,0.8,0.1", {}, 'line 4, column "t": A rate falls'),
        ("1,0.95,0.7", {}, "occurs twice"),
        ("0,1.1,0", {}, "not a rate"),
        ("0,1,", {}, "missing"),
        (">0,1,0", {}, "not a threshold"),
    ],
)
def test_points_that_are_no_curve(more, keys, words):
    assert words in refusal(f"t,se,sp\n2,0.5,0.9\n1,0.9,0.7\n{more}\n", curve_study(**keys))
