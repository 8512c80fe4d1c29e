"""What a formula, a recode or a label must not misread. Expected values are by hand, or from `naive_formulas`."""

import json
import random

import numpy as np
import pytest

from rocreport.data.cohort import Truth
from rocreport.data.read import read_table
from rocreport.data.variables import formulas
from rocreport.study.load import parse_study
from tests.data.reading import pairs, read, refusal, study_text
from tests.data.variables import naive_formulas as naive
from tests.data.variables.test_variables import cells, defining, refused, table_of


def stacked(variables, data):
    text = study_text(more=f"variables: {json.dumps(variables)}")
    return read_table(parse_study(text.encode(), "study.yaml").study, data.encode()).columns["x"]


@pytest.mark.parametrize(
    ("label", "opposite"), [("Yes", "No"), ("Negative", "Positive"), ("Reactive", "Non-reactive"), ("Ja", "Nein")]
)
def test_a_third_value_beside_opposites_must_be_declared(label, opposite):
    column, formula = [label, opposite, "NASK"], f'a == "{label}"'
    assert 'missing: ["NASK"]' in refused(formula, a=column)
    assert "NASK" in refused("a == b", a=column, b=column)
    assert cells(formula, "missing: NASK", a=column) == ["yes", "no", ""]
    assert cells(f'{formula} and a != "NASK"', a=column) == ["yes", "no", "no"]
    variables = {"r": {"from": "a", "recode": {"NASK": opposite}}, "x": {"formula": f'r == "{label}"'}}
    assert not stacked(variables, table_of(a=column)).pending


def test_several_categories_need_no_declaration():
    assert cells('a == "North"', a=["North", "South", "Northeast", "West"]) == ["yes", "no", "no", "no"]


def test_two_columns_of_labels():
    assert "no result" in refused("a == b", a=["A", "Not done"], b=["A", "Not done"])
    assert "two ways of writing" in refused("a == b", a=["pos", "B"], b=["positive", "B"])
    assert "letter case" in refused("a == b", a=["Aa", "B"], b=["AA", "B"])


@pytest.mark.parametrize(
    "use",
    [
        {"more": "exclude: {column: g, values: LABEL, reason: Out}"},
        {"more": "validation: {column: g, values: LABEL}"},
        {"dataset": "where: {g: LABEL}"},
    ],
)
@pytest.mark.parametrize(("label", "other", "words"), [("aa", "Aa", "letter case"), ("positive", "pos", "another way")])
def test_a_label_that_selects_rows_is_guarded(use, label, other, words):
    data = table_of(x=range(6), g=[label, label, other, other, "B", "B"])
    assert words in refusal(data, study_text(**{key: text.replace("LABEL", label) for key, text in use.items()}))


def test_genotypes():
    column = ["aa", "Aa", "AA", "BB"]
    assert "letter case" in refused('g == "aa"', g=column)
    assert "letter case" in refused({"from": "g", "recode": {"aa": "Risk"}}, g=column)
    assert cells('g == "aa" and g != "Aa"', g=column) == ["yes", "no", "no", "no"]


def test_asking_what_is_missing_settles_and_and_or():
    assert cells("missing(a) or a > 30", a=[None, 5, 40]) == ["yes", "no", "yes"]
    assert cells("a > 30 and not missing(a)", a=[None, 5, 40]) == ["no", "no", "yes"]
    assert cells("a > 30 or b > 30", a=[None, 5], b=[40, 40]) == ["", "yes"]


@pytest.mark.parametrize(
    ("formula", "heading"), [("CA-125 / b", "CA-125 (U/mL)"), ("CA–125", "Serum CA‑125"), ("CD4+ - b", "CD4+ (%)")]
)
def test_a_heading_is_not_taken_apart(formula, heading):
    assert f"`{heading}`" in refused(formula, **{"Ca": [1, 2], "CD4": [1, 2], "b": [1, 2], heading: [3, 4]})


def test_half_of_a_negative_limit_is_refused():
    assert "negative limit" in refused({"formula": "a * 1", "censored": "half"}, a=["<-30", "2"])


def test_a_new_value_is_no_missing_code():
    text = defining(
        {"from": "a", "recode": {"Never": "0"}}, dataset="missing: [0, 99]", state="positive: 1, negative: 0"
    )
    assert pairs(read(table_of(a=["Never", 0, 99, 5]), text)) == [(0, 1), (None, 0), (None, 1), (5, 0)]
    assert 'write ""' in refused({"from": "a", "recode": {"Clot": "99"}}, "missing: 99", a=["Clot", 1])


@pytest.mark.parametrize(
    ("formula", "hint"),
    [("AND(a > 1, a < 3)", "a > 1 and b"), ("OR(a, a)", "a > 1 or b"), ("(a)²", "^2"), ("CRP (mg/L)", "`CRP (mg/L)`")],
)
def test_hints(formula, hint):
    assert hint in refusal(table_of(a=[1, 2]), defining(formula))


def test_a_chain_of_variables_keeps_a_fault_once():
    chain = {"v0": {"formula": "1 / a"}} | {f"v{at + 1}": {"formula": f"v{at} + v{at}"} for at in range(12)}
    assert len(stacked(chain | {"x": {"formula": "v12"}}, table_of(a=[0, 1])).pending) == 1


@pytest.mark.parametrize(("shape", "each"), [("ifelse({}, a, b) == a", 1), ("0 < abs({}) < 2", 2)])
def test_each_nested_comparison_is_worked_out_once(shape, each, monkeypatch):
    formula, calls, compared = "a > 0", [], formulas.Calculation._compared
    monkeypatch.setattr(formulas.Calculation, "_compared", lambda *given: calls.append(1) or compared(*given))
    for _ in range(10):
        formula = shape.format(formula)
    assert cells(formula, a=[1, -1], b=[2, 2]) == ["yes", "no"]
    assert len(calls) == 10 * each + 1


@pytest.mark.parametrize("seed", range(25))
def test_a_stack_of_formulas_and_recodes_keeps_every_row_in_its_place(seed):
    draw = random.Random(seed)
    columns = {name: draw.choices([None, 0.0, 1.0, 2.0, -1.0, 2.5, 7.0], k=20) for name in ("a", "b", "c d")}
    columns["sex"] = ["F", "M", *draw.choices(["F", "M", None], k=18)]
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    variables, latest, undefined = {}, "a", set()
    for name in ("v1", "v2", "v3", "v4", "x"):
        if draw.random() < 0.4 and len(undefined) < len(rows):
            old = draw.choice([row["a"] for at, row in enumerate(rows) if at not in undefined])
            variables[name] = {"from": latest, "recode": {"" if old is None else str(old): "3"}}
            function = lambda row, old=old: 3.0 if row["a"] == old else row["a"]  # noqa: E731
        else:
            test = naive.condition(draw, 2)
            text = f"ifelse(missing(A), 1, A) + ifelse({test[0]}, 1, 0)"
            variables[name] = {"formula": text.replace("A", latest)}
            filled = ("", naive.ATOM, lambda row: 1.0 if row["a"] is None else row["a"])
            function = naive.applied(lambda first, second: first + second, filled, test)
        for at, row in enumerate(rows):
            try:
                row["a"] = function(row)
            except naive.UndefinedError:
                undefined.add(at)
        latest = name
    column = stacked(variables, table_of(**columns))
    assert column.row.tolist() == list(range(2, 22))
    assert {at for pending in column.pending for at in np.flatnonzero(pending.rows).tolist()} == undefined
    for at in set(range(20)) - undefined:
        assert (float(column.cell(at)) if column.cell(at) else None) == rows[at]["a"]


@pytest.mark.parametrize(("column", "third"), [([1, 0, 9], 9), ([1, 2, 7], 7), ([1, 0, -1], -1)])
def test_a_code_apart_from_two_others_must_be_declared(column, third):
    for formula in ("a == 1", "1 != a", 'a == "1"'):
        assert f'line 4, column "a": In the formula for "x", "a" is "{third}"' in refused(formula, a=column)
    assert cells("a == 1", f"missing: {third}", a=column) == ["yes", "no", ""]
    assert cells(f"a == 1 and a != {third}", a=column) == ["yes", "no", "no"]


@pytest.mark.parametrize("column", [[1, 0, 2], [1, 0, 3], [1, 2, 3, 9], [1, 0, 5, 6, 8, 12], [1, 0, 7.5]])
def test_a_scale_or_a_count_needs_no_declaration(column):
    assert cells("a == 1", a=column) == ["yes", *["no"] * (len(column) - 1)]


def with_state(dataset="", **formulas):
    variables = {name: {"formula": formula} for name, formula in formulas.items()}
    text = study_text(dataset, "positive: yes", more=f"variables: {json.dumps(variables)}")
    return text.replace("column: y", "column: ill")


@pytest.mark.parametrize(
    "formulas",
    [
        {"ill": 'dx == "malignant"'},
        {"ill": 'dx != "benign"'},
        {"ill": 'ifelse(dx == "malignant", "yes", "no")'},
        {"cancer": 'dx == "malignant"', "ill": "cancer or x > 9"},
    ],
)
def test_only_one_value_that_decides_the_state_goes_without_saying(formulas):
    data = table_of(x=[1, 2, 3], dx=["malignant", "benign", "lost"])
    assert 'missing: ["lost"]' in refusal(data, with_state(**formulas))
    assert read(data, with_state("missing: lost", **formulas)).truth.tolist() == [1, 0, Truth.UNVERIFIED]


@pytest.mark.parametrize("formula", ['stage == "II"', 'ifelse(site == "Oslo", x < 2, x > 5)', "site == home"])
def test_a_state_may_use_grades_and_sites(formula):
    sites = {"site": ["Oslo", "Bergen", "Bodø"], "home": ["Oslo", "Bodø", "Bergen"]}
    data = table_of(x=[1, 2, 3], stage=["II", "I", "III"], **sites)
    assert read(data, with_state(ill=formula)).truth.tolist() == [1, 0, 0]


def test_a_missing_code_that_swallows_the_negative_state_is_named():
    data = "y,x\n1,1\n2,2\n1,3\n2,4\n"
    message = refusal(data, dataset="missing: [2]")
    assert 'holds "2", which dataset.missing makes missing' in message
    assert 'write negative: "2" under state' in message
    assert "blank" not in message
    assert read(data, dataset="missing: [2]", state='positive: 1, negative: "2"').truth.tolist() == [1, 0, 1, 0]


def test_a_state_of_0_and_1_keeps_its_0_where_that_is_missing_in_other_columns():
    assert read(table_of(x=[1, 2, 3, 4]), dataset="missing: [0]").truth.tolist() == [1, 0, 1, 0]
    three = "y,x\n1,1\n2,2\n0,3\n"
    assert read(three, dataset="missing: [0]").truth.tolist() == [1, 0, Truth.UNVERIFIED]
