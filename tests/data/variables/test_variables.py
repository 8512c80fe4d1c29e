"""Formulas, recodes and dates. Expected values are worked out by hand unless a source is named."""

import datetime
import json
import random

import numpy as np
import pytest

from rocreport.data.read import read_table
from rocreport.errors import InputError
from rocreport.study.load import parse_study
from tests.data.reading import pairs, read, refusal, study_text
from tests.data.variables import naive_formulas as naive


def table_of(**columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return "".join(
        ",".join([*(f'"{"" if cell is None else cell}"' for cell in row), str(at % 2) if at else "y"]) + "\n"
        for at, row in enumerate(rows)
    )


def defining(definition, more="", **keys):
    definition = {"formula": definition} if isinstance(definition, str) else definition
    return study_text(more=f"variables: {{x: {json.dumps(definition)}}}\n{more}", **keys)


def column_of(definition, data, **keys):
    return read_table(parse_study(defining(definition, **keys).encode(), "study.yaml").study, data.encode()).columns[
        "x"
    ]


def cells(definition, dataset="", **columns):
    column = column_of(definition, table_of(**columns), dataset=dataset)
    column.refuse_pending(np.ones(len(column), bool))
    return [column.cell(at) for at in range(len(column))]


def refused(definition, dataset="", **columns):
    with pytest.raises(InputError) as caught:
        cells(definition, dataset, **columns)
    return str(caught.value)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_random_formulas_agree_with_a_row_by_row_evaluator(seed):
    draw = random.Random(seed)
    values = [None, 0.0, 1.0, 2.0, -1.0, 0.1, 0.3, 2.5, -3.5, 7.0, 40.0]
    columns = {name: draw.choices(values, k=30) for name in ("a", "b", "c d")}
    columns["sex"] = ["F", "M", *draw.choices(["F", "M", None], k=28)]
    rows, data = (
        [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)],
        table_of(**columns),
    )
    seen = {"value": 0, "missing": 0, "undefined": 0}
    for _ in range(100):
        text, _, function = draw.choice([naive.number, naive.condition])(draw, draw.randint(1, 4))
        if not any(name in text for name in ("A", "B", "`", "sex")):
            continue
        column = column_of(text, data)
        for at, row in enumerate(rows):
            is_refused = any(pending.rows[at] for pending in column.pending)
            try:
                expected = function(row)
            except naive.UndefinedError:
                seen["undefined"] += 1
                assert is_refused, (text, row)
                continue
            seen["missing" if expected is None else "value"] += 1
            cell = column.cell(at)
            found = float({"yes": 1, "no": 0}.get(cell, cell)) if cell else None
            assert not is_refused, (text, row)
            assert found == (None if expected is None else pytest.approx(float(expected), rel=1e-10)), (text, row)
    assert min(seen.values()) > 20


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("-a^2", ["-4", "-9"]),
        ("2^a^2", ["16", "512"]),
        ("a × 2 − 1", ["3", "5"]),
        ("1 < a ≤ 2", ["yes", "no"]),
        ("a / 10 / 0.1 >= 3", ["no", "yes"]),
        ("round(a * 0.835, 2)", ["1.67", "2.51"]),
        ("round(a * 50, -2)", ["100", "200"]),
        ("(a > 2) + 2 * (class == “B”)", ["0", "3"]),
        ("(a > 2) == flag", ["no", "no"]),
        ("flag and a > 1", ["yes", "no"]),
        ('ifelse(a > 2, "High", "")', ["", "High"]),
        ("ifelse(flag, class, a)", ["A", "3"]),
        ("class != other", ["no", "yes"]),
    ],
)
def test_the_language(formula, expected):
    assert cells(formula, a=[2, 3], flag=[1, 0], other=["a", "a"], **{"class": ["A", "B"]}) == expected


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("a.__class__", "at character 2"),
        ("__import__('os')", "no such function"),
        ("log(a)", "ln or log10"),
        ("sqr(a)", 'Did you mean "sqrt"'),
        ("a = 1", "Write =="),
        ("a * 0,5", "decimal point"),
        ("max(a, 0,5)", "decimal point"),
        ("2a", "backticks"),
        ("a b", "operator"),
        ("(a + 1", "never closed"),
        ("a) + (1", "never opened"),
        ("a +", "belongs after"),
        ("a + not a", "brackets round not"),
        ("a + 'b'", "A label takes only"),
        ("s == 'F' or 'M'", "A whole comparison"),
        ("a == 1 or 2", "A whole comparison"),
        ("1 + 2", "names no column"),
        ("ifelse(a > 1, 2)", "ifelse(test, a, b)"),
        ("1 + creatinin", 'Did you mean "creatinine"? The formula has it at character 5'),
        ("s == 'Female'", 'No row has "Female"'),
        ("s == ''", "missing(column)"),
        ("s == a", "shares no value"),
        ("s and a > 1", "where yes or no belongs"),
        ("s * 2", '"F" is not a number'),
        ("X + 1", "of its own name"),
        ("(" * 101 + "a" + ")" * 101, "nested deeper"),
        ("-" * 1500 + "a", "nested deeper"),
        ("a+" * 900 + "a", "nested deeper"),
        ("a + " * 600 + "a", "limit is 2,000"),
    ],
)
def test_a_mistake_is_named_with_its_line(formula, words):
    message = refusal(table_of(a=[1, 2], s=["F", "M"], creatinine=[1, 2]), defining(formula))
    assert words in message
    assert message.startswith(("study.yaml, line 4", "data.csv, line 2"))


def test_an_undefined_result_is_refused_unless_its_row_has_left():
    data = table_of(a=[1, 2, 3, 4], b=[1, 2, 0, 0])
    message = refusal(data, defining("1 + a / b"))
    assert 'line 4, column "b": In the formula for "x", "a / b" divides by zero' in message
    assert "Also line 5" in message
    assert pairs(read(data, defining("a / b", "exclude: {column: b, values: 0, reason: Empty}"))) == [(1, 1), (1, 0)]
    assert "divides by zero" in refusal(data, defining("a / b", "exclude: {column: x, above: 5, reason: High}"))
    assert cells("ifelse(b == 0, 99, a / b)", a=[1, 3], b=[2, 0]) == ["0.5", "99"]
    assert "divides by zero" in refused("1 / (a + 0.2 - 0.3)", a=[0.1, 1])


def test_later_variables_take_the_faults_and_the_full_precision_of_earlier_ones():
    text = study_text(more="variables: {third: {formula: 1 / a}, x: {formula: Third * 3}}")
    assert pairs(read(table_of(a=[3, 1]), text)) == [(1, 1), (3, 0)]
    assert 'formula for "third"' in refusal(table_of(a=[3, 0]), text)
    assert "defined below" in refusal("", study_text(more="variables: {x: {formula: z}, z: {formula: a}}"))


def test_censored_results():
    results = ["<2", "≤4", ">5000", "7"]
    assert '"<2", a result beyond the measuring range' in refused("a * 1", a=results)
    assert cells({"formula": "a * 1", "censored": "limit"}, a=results) == ["2", "4", "5000", "7"]
    assert cells({"formula": "a * 1", "censored": "half"}, a=results) == ["1", "2", "5000", "7"]
    assert cells("a > 4", a=results) == ["no", "no", "yes", "yes"]
    assert cells("a > 5000", a=results) == ["no", "no", "yes", "no"]
    assert cells("a == 6", a=results) == ["no"] * 4
    assert cells("ifelse(missing(a), 0, a)", a=results) == ["<2", "<=4", ">5000", "7"]
    for formula, cell in (("a < 4", "≤4"), ("a > 6000", ">5000"), ("a == 1", "<2")):
        assert f'"{cell}", a result beyond' in refused({"formula": formula, "censored": "limit"}, a=results)


def test_codes_belong_to_the_file_and_not_to_what_is_calculated():
    cohort = read(table_of(a=[100, 3, 99]), defining("a - 1", dataset="missing: 99"))
    assert pairs(cohort) == [(99, 1), (2, 0), (None, 1)]
    text = defining("a * 2").replace("tests: [", "tests: [{column: a, direction: higher, indeterminate: [-1, clot]}, ")
    assert pairs(read(table_of(a=[1, 2, -1, "clot"]), text)) == [(2, 1), (4, 0), (None, 1), (None, 0)]


def test_no_result_never_counts_as_a_negative_one():
    results = ["pos", "neg", "Not done"]
    assert "may mean that there is no result" in refused("a == 'pos'", a=results)
    assert cells("a == 'pos'", "missing: not done", a=results) == ["yes", "no", ""]
    assert cells("a == 'pos' or a == 'not done'", a=results) == ["yes", "no", "yes"]


def test_recodes():
    def recode(**changes):
        return {"from": "a", "recode": changes}

    assert cells(recode(I="Early", II="Early", IV="Late"), a=["i ", "II", "Late", None]) == [
        "Early",
        "Early",
        "Late",
        "",
    ]
    assert cells(recode(**{"1": "2", "2": "1", "": "0"}), a=["1.0", 2, None]) == ["2", "1", "0"]
    assert cells(recode(AA="Risk", Aa="Carrier"), a=["AA", "Aa"]) == ["Risk", "Carrier"]
    assert 'Did you mean "Benign"' in refused(recode(Healthy="0", Begnin="0"), a=["Healthy", "Benign"])
    assert "No row has" in refused(recode(Z="0"), a=["Healthy", "Benign"])
    readings = read(table_of(a=["ND", "2,5", "1,25"]), defining(recode(ND="< 0.125"))).readings["x"]
    assert readings.value.tolist() == [np.nextafter(0.125, 0), 2.5, 1.25]
    titres = recode(**{"<1:40": "< 40", "1:40": "40", "1:160": "160"})
    assert read(table_of(a=["<1:40", "1:160", "1:40"]), defining(titres)).readings["x"].censored.tolist() == [-1, 0, 0]


@pytest.mark.parametrize("word", ["Undetermined", "ND", "No Ct", "neg", "nicht nachweisbar"])
def test_a_word_among_numbers_is_offered_a_recode_first(word):
    message = refusal(table_of(x=[1, 2, word]))
    assert 0 < message.index("recode") < message.index("indeterminate")


def test_a_threshold_as_a_state_points_to_a_formula():
    assert 'formula: "y >= 7"' in refusal("x,y\n1,6\n2,8\n", state='positive: ">= 7"')
    assert "formula: score > 7" in refusal("x,y\n1,6\n2,8\n", state="above: 7")


def test_a_variable_lends_its_label_and_unit():
    def first_test(test):
        text = defining({"formula": "a", "label": "Ratio", "unit": "%"}, test=f"direction: higher, {test}")
        found = parse_study(text.encode(), "study.yaml").study.tests[0]
        return found.name, found.label, found.unit

    assert first_test("") == ("x", "Ratio", "%")
    assert first_test("name: Own, unit: g") == ("Own", "Own", "g")


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y/%m/%d 23:59", "%d/%m/%Y", "%m/%d/%Y 1:05 PM", "%d.%m.%Y", "%d%b%Y", "%B %d, %Y"]
)
def test_days_and_years_agree_with_the_standard_library(form):
    draw = random.Random(1)
    starts = [datetime.date(1940, 1, 1) + datetime.timedelta(draw.randrange(25_000)) for _ in range(200)]
    ends = [start + datetime.timedelta(draw.choice([365, 366, 1461, draw.randrange(9_000)])) for start in starts]
    columns = {"a": [start.strftime(form) for start in starts], "b": ends}
    spans = list(zip(starts, ends, strict=True))
    assert cells("days(a, b)", **columns) == [str((end - start).days) for start, end in spans]
    ages = [end.year - start.year - ((end.month, end.day) < (start.month, start.day)) for start, end in spans]
    assert cells("floor(years(a, b))", **columns) == list(map(str, ages))
    exact = [(start - end).days / 365.25 for start, end in spans]
    assert list(map(float, cells("years(b, a)", **columns))) == pytest.approx(exact, abs=0.005)


def test_dates_that_are_open_or_wrong():
    since = 'days("2020-01-01", a)'
    assert "date_order" in refused(since, a=["01/02/2020", "03/03/2020"])
    assert cells(since, "date_order: dmy", a=["01/02/2020", None]) == ["31", ""]
    assert cells(since, "date_order: MDY", a=["01/02/2020", "NA"]) == ["1", ""]
    assert "date_order is mdy" in refused(since, "date_order: mdy", a=["13/02/2020", "01/01/2020"])
    assert "Write all alike" in refused(since, a=["13/02/2020", "02/13/2020"])
    assert "swaps their days and months" in refused(since, a=["13/02/2020", "2020-05-02"])
    for cell in ("31/02/2020", "43831", "soon"):
        assert f'"{cell}" is not a date' in refused(since, a=["2020-01-20", cell])


@pytest.mark.parametrize("cell", ["1900-01-01", "30/12/1899", "12/31/9999 00:00"])
def test_a_date_that_stands_for_none_is_no_date(cell):
    assert "stands for no date" in refused("days(a, b)", a=["2020-01-01"] * 2, b=["2020-01-14", cell])
    assert cells("days(a, b)", f"missing: '{cell}'", a=["2020-01-01"] * 2, b=["2020-01-14", cell]) == ["13", ""]


def test_equal_ratios_are_tied():
    """In binary, the second quotient is 0.003999999999999999."""
    assert cells("a / b", a=["0.00280488", "0.00230724"], b=["0.70122", "0.57681"]) == ["0.004", "0.004"]


@pytest.mark.parametrize("heading", ["CA-125", "CA125", "CA 125"])
def test_a_name_with_a_hyphen_is_not_taken_for_a_subtraction(heading):
    columns = {"Ca": [2, 3], heading: [10, 400]}
    assert f"write `{heading}` in backticks" in refused("2 * CA-125 >= 70", **columns)
    assert cells("Ca - 125", **columns) == ["-123", "-122"]
    assert cells(f"`{heading}` >= 35", **columns) == ["no", "yes"]


def test_another_spelling_of_a_label_does_not_count_as_no():
    for cell in ("pos", "Postive", "detected"):
        assert "another way of writing" in refused('a == "positive"', a=["positive", "negative", cell])
    assert cells('a == "positive" or a == "pos"', a=["positive", "negative", "pos"]) == ["yes", "no", "yes"]
    for labels in (
        ["male", "female"],
        ["II", "III"],
        ["+", "++"],
        ["IIA", "IIB", "II", "IIIA"],
        ["Type 1 MI", "Type 2 MI"],
    ):
        assert cells(f'a == "{labels[0]}"', a=labels) == ["yes", *["no"] * len(labels[1:])]


def test_a_variable_lends_its_unit_to_a_stard_item():
    text = defining({"formula": "a * 2", "unit": "days"}, "stard: {interval: {column: x}}")
    assert parse_study(text.encode(), "study.yaml").study.stard.interval.unit == "days"


def test_a_label_may_be_escaped_as_json_does_it():
    assert cells('ifelse(a > 1, "𠮷", "\ud800")', a=[2, 1]) == ["𠮷", "\ufffd"]


@pytest.mark.parametrize("at", [150, 300])
def test_a_total_is_found_where_the_state_is_made_from_a_measurement(at):
    rows = [f"P{row},{row / 7:.3f},{row % 9}" for row in range(300)]
    text = study_text(state="positive: yes", more="variables: {y: {formula: level > 20}}")
    assert len(pairs(read("\n".join(["id,level,x", *rows]), text))) == 300
    rows.insert(at, "Total,6407.143,1191")
    assert f'line {at + 2}: This row, "Total", sums up' in refusal("\n".join(["id,level,x", *rows]), text)
