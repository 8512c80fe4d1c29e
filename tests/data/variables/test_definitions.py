"""What Methods says of the variables, and what it costs. The data are simulated."""

import json

import pytest

from rocreport.data.variables import definitions, formulas
from tests.data.reading import read, study_text
from tests.data.variables.test_variables import defining, table_of
from tests.report.designs import page_of, text_of
from tests.support import results_of

DATA = table_of(a=[3, 4] * 10, b=[5, 6] * 10)
RULE = "A formula’s result was missing if any value that it used was missing"


def counting(monkeypatch, owner, name):
    calls, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(1) or method(*given))
    return calls


@pytest.mark.parametrize(
    ("shape", "each"), [("ifelse({}, a, b) == 3", 1), ("ifelse({}, a, b) != 77", 1), ("0 < abs({}) < 2", 2)]
)
def test_a_nested_comparison_is_worked_out_once_more_for_methods(shape, each, monkeypatch):
    formula, depth = "a > 2", 10
    for _ in range(depth):
        formula = shape.format(formula)
    compared = counting(monkeypatch, formulas.Calculation, "_compared")
    visited = counting(monkeypatch, definitions._FormulaPrivacy, "_hidden_values")
    (definition,) = read(DATA, defining(f"ifelse({formula}, a, b)")).source.definitions
    assert "77" not in definition.formula
    assert len(compared) <= 2 * (depth * each + 1)
    assert len(visited) <= 6 * depth + 6  # the parts of the formula


def test_the_longest_chain_is_judged_once_and_conceals_to_its_end(monkeypatch):
    chain = {"v0": {"formula": "a == 77"}} | {f"v{at + 1}": {"formula": f"not v{at}"} for at in range(198)}
    judged = counting(monkeypatch, definitions._FormulaPrivacy, "secrets")
    text = study_text(more=f"variables: {json.dumps(chain | {'x': {'formula': 'ifelse(v198, 1951, a)'}})}")
    assert read(DATA, text).source.definitions[-1].formula == "ifelse(v198, …, a)"
    assert len(judged) == 200


@pytest.mark.parametrize(
    ("formula", "ending", "included"),
    [
        ("missing(wait) or wait > 30", ", unless the formula’s own check for a missing value decided the result.", 12),
        ("wait > 30", ".", 18),
        ("`missing (days)` > 30", ".", 18),
    ],
)
def test_methods_says_when_a_missing_value_gives_a_result(formula, ending, included):
    waits = [None] * 6 + [40] * 6 + [5] * 12
    more = f"variables: {{late: {{formula: '{formula}'}}}}\nexclude: {{column: late, values: yes, reason: Late}}"
    results = results_of(study_text(more=more), data := table_of(x=range(24), wait=waits, **{"missing (days)": waits}))
    paragraph = page_of(results).find(id="methods-definitions")
    assert text_of(paragraph) == f"Definitions. This was derived from the recorded columns. {RULE}{ending}"
    assert text_of(paragraph.find_next("li")) == f"“late” = {formula}."
    assert read(data, study_text(more=more)).ledger.included.sum() == included
