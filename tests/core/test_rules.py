"""Printed rules: each gives its printed table, and none gives away more of the data than it must."""

import json
import re

import numpy as np
import pytest

from rocreport.analyses.curve.thresholds import full_table
from rocreport.results.serialise import to_json
from rocreport.studies import DIRECTORY
from tests.support import example_results, results_of
from tests.validation.agreement.generate import Case, simulated
from tests.validation.agreement.people import People, apply_exclusions, read_cells
from tests.validation.agreement.references import audit
from tests.validation.agreement.tables import counts

STUDY = "dataset: data.csv\nstate: {column: y, positive: 1}\ntests: [{column: x, direction: %s, cutoffs: [youden]}]\n"


def costed(seed, shape, rows=40, designs=(), separation=None):
    case = simulated(seed, rows, designs, (shape,), separation, prevalence=0.3)
    return case.with_settings(
        costs={"false_negative": 0.5, "false_positive": 1}, utilities=None, analysis={"resamples": 200}
    )


def rules_in(value):
    """Everything in results.json that has a rule and a table."""
    if isinstance(value, dict) and {"operator", "tp"} <= value.keys():
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from rules_in(item)


def people_of(case):
    cells, _ = apply_exclusions(case.study, read_cells(case.study, case.text))
    held = (cells["set"] != "first") & bool(case.study.validation)
    everyone = People.of(case.study.tests[0], case.study, cells)
    return everyone.only(~held), everyone.only(held)


def table_of(people, rule):
    return dict(zip(("tp", "fn", "fp", "tn"), counts(*people.table(people.called_positive(rule))), strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["continuous", "rounded", "ratings", "censored", "ordinal"])
def test_every_printed_rule_gives_its_printed_table(shape):
    for seed in range(8):
        case = costed(seed, shape, designs=("validation",) * (seed % 2))
        developing, held_out = people_of(case)
        (test,) = json.loads(json.dumps(case.json["tests"]))
        validation = [test.pop("validation"), *(cutoff.pop("validation") for cutoff in test["cutoffs"])]
        del test["validation_sets"]
        assert len(list(rules_in(test))) > 15
        for people, rules in ((developing, rules_in(test)), (held_out, rules_in(validation))):
            for rule in rules:
                assert table_of(people, rule).items() <= rule.items()


@pytest.mark.parametrize("shape", ["continuous", "ratings", "ordinal"])
def test_every_row_of_the_full_table_gives_its_counts(shape):
    for seed in range(3):
        case = costed(seed, shape)
        people, _ = people_of(case)
        table = full_table(case.results, case.results.tests[0], case.cohort)
        rows = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
        assert len(rows) == len(set(people.complete.rank)) + 1
        for row in rows:
            rule = {
                "operator": row["operator"],
                "value": row["threshold"] if row["operator"] else None,
                "calls": "nobody",
            }
            assert table_of(people, rule).items() <= row.items()
            assert row["youden"] == pytest.approx(row["tp"] / people.cases.sum() - row["fp"] / people.controls.sum())


# One is not a single clean file, and test_clinical_rules.py counts it from its exports. test_models.py has the panel.
@pytest.mark.slow
@pytest.mark.parametrize(
    "stem", sorted({path.stem for path in DIRECTORY.glob("*.yaml")} - {"chest_pain", "breast_panel"})
)
def test_every_number_of_an_example_follows_from_its_data(stem):
    results = example_results(stem)
    text = (DIRECTORY / results.study.dataset.path).read_text(encoding="utf-8")
    sheet = audit(results.study, text, to_json(results), resamples=100)
    assert sheet.disagreements == []
    assert sheet.unreferenced == []


@pytest.mark.parametrize(
    ("direction", "case", "control", "rule"),
    [
        ("higher", "1.305293", "1.2", (">=", 1.3)),
        ("higher", "1.305293", "1.3", (">=", 1.305)),
        ("higher", "1.305", "1.2", (">=", 1.305)),
        ("lower", "1.305293", "1.4", ("<=", 1.31)),
        ("higher", "0.30000000000000004", "0.2", (">=", 0.3)),
        ("higher", "0.30000000000000004", "0.3", (">=", 0.30000000000000004)),
        ("higher", ">5000", "5000", (">", 5000)),
        ("higher", ">10000000", "10000000", (">", 10_000_000)),
        ("higher", "≥5000", "4999", (">=", 5000)),
        ("higher", ">0", "0", (">", 0)),
        ("lower", "<0.5", "0.5", ("<", 0.5)),
        ("lower", "≤0", "1", ("<=", 0)),
        ("higher", "0.100004", "≤0.1", (">=", 0.100004)),
    ],
)
def test_a_rule_is_as_short_as_its_table_allows(direction, case, control, rule):
    cutoff = results_of(STUDY % direction, f"x,y\n{case},1\n{control},0\n").tests[0].primary
    assert (cutoff.operator, cutoff.value, cutoff.tp, cutoff.fp) == (*rule, 1, 0)


def test_only_a_censored_result_is_labelled_as_one():
    cells = ["<0.1", "0.30000000000000004", "0.7999999999999999", ">10000000"]
    data = "x,y\n" + "".join(f"{cell},{state}\n" for cell in cells for state in (0, 1, 1))
    categories = results_of(STUDY % "higher", data).tests[0].distribution.categories
    assert categories == ("<0.1", 0.30000000000000004, 0.7999999999999999, ">10000000")


def test_no_extreme_result_is_published_unless_it_is_a_cutoff():
    shifts_at_the_extreme = 0
    for seed in range(30):
        case = costed(seed, "continuous", rows=20, separation=0.7)
        # Three decimals are printed as recorded, so a leak would be the very number.
        cells = [cell if cell in ("", "invalid") else f"{float(cell):.2f}7" for cell in case.columns["a"]]
        case = Case(case.settings, case.columns | {"a": cells})
        test, values = case.json["tests"][0], people_of(case)[0].complete.value
        cutoffs = {rule["value"] for cutoff in test["cutoffs"] for rule in (cutoff, *cutoff["ties"])}
        published = set(map(float, re.findall(r"-?\d+\.\d+", json.dumps(test))))
        drawn = {*case.results.tests[0].distribution.edges, *case.results.tests[0].profile.cutoff.tolist()}
        assert {values.min(), values.max()} & (published | drawn) <= cutoffs
        shifts_at_the_extreme += any(shift["best"]["tp"] + shift["best"]["fp"] == 1 for shift in test["cost_shifts"])
    assert shifts_at_the_extreme >= 5


def test_the_short_table_of_a_continuous_test_never_lists_every_value():
    test = costed(1, "continuous", rows=400, separation=1).results.tests[0]
    reached = [row.tp + row.fp for row in test.thresholds]
    assert 10 <= len(reached) <= 15
    assert all(np.diff(reached) < 0)
