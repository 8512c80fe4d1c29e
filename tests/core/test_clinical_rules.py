"""Cut-offs that vary, zones, subgroups of one state, and secondary analyses."""

import random
import re

import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from rocreport.errors import InputError
from rocreport.report.terms import terms_for
from rocreport.report.wording import headlines
from rocreport.results.serialise import to_json
from rocreport.stats.estimate import Reason
from rocreport.studies import DIRECTORY
from tests.report.designs import cells_of, page_of, text_of
from tests.support import example_results, results_of
from tests.validation.agreement import rules

pytestmark = pytest.mark.slow

BY_SEX = {"by": "sex", "values": {"F": 5.5, "M": 6.5}}
CHOSEN = {"by": "sex", "values": {"F": "youden", "M": "youden"}}
ZONES = {"rule_out": 5, "rule_in": 7}
EARLY = {"name": "Early", "exclude": {"column": "stage", "values": "late", "reason": "Late stage"}}


def simulated(rows=240, verified=lambda score, rng: True):
    rng, lines = random.Random(2), ["y,x,z,sex,age,stage,band,family"]
    for row in range(rows):
        ill, sex = row % 3 == 0, "FM"[row // 2 % 2]
        stage = rng.choice(["early", "late"]) if ill else ""
        x = round(rng.gauss(5 + (sex == "M") + {"": 0, "early": 1, "late": 2}[stage], 1), 2)
        state, stage = (int(ill), stage) if verified(x, rng) else ("", "")
        lines.append(f"{state},{x},{rng.gauss(ill, 1):.2f},{sex},{40 + row % 40},{stage},{int(x >= 6)},{row // 2}")
    return "\n".join(lines)


def analysed(test, data=None, others=(), **settings):
    study = {
        "dataset": "data.csv",
        "state": {"column": "y", "positive": 1},
        "tests": [{"column": "x", "direction": "higher"} | test, *others],
        "analysis": {"resamples": 200},
    }
    return results_of(yaml.safe_dump(study | settings, sort_keys=False), data or simulated())


@pytest.mark.parametrize("seed", range(20))
def test_every_count_agrees_with_a_count_made_row_by_row(seed):
    checks = rules.checks_of(seed)
    assert len(checks) > 15
    assert [check for check in checks if not check.agrees] == []


def test_the_weights_for_a_rule_that_varies_agree_with_those_found_one_person_at_a_time():
    checks = [check for seed in range(16) for check in rules.partly_verified_checks_of(seed)]
    assert [check for check in checks if not check.agrees] == []
    assert {check.expected for check in checks if "withheld" in check.path} == {0, 1}
    assert sum("weighted" in check.path for check in checks) >= 6


def test_the_example_agrees_with_pandas_on_its_raw_exports():
    visits, samples = (pd.read_csv(DIRECTORY / f"data/chest_pain{part}.csv") for part in ("", "_laboratory"))
    values = samples.replace({"ND": "2"}).pivot(index="patient", columns="sample", values="result").astype(float)
    everyone = visits.groupby("record_id").first().join(values, how="outer")
    is_late = (pd.to_datetime(everyone.decided) - pd.to_datetime(everyone.seen)).dt.days > 90
    rows = everyone[~is_late].dropna(subset="diagnosis")
    results = example_results("chest_pain")
    assert (results.participants.total, results.participants.excluded) == (len(everyone), is_late.sum())

    def table(ill, called):
        return [(ill & called).sum(), (ill & ~called).sum(), (~ill & called).sum(), (~ill & ~called).sum()]

    analyses = (rows, "MI"), (rows[rows.diagnosis != "Injury"], "MI"), (rows, "Type 1 MI")
    for found, (own, condition) in zip((results, *results.secondary), analyses, strict=True):
        first, both = own.dropna(subset="0 h"), own.dropna(subset=["0 h", "1 h"])
        ill, also_ill, rise = (
            first.diagnosis.str.endswith(condition),
            both.diagnosis.str.endswith(condition),
            both["1 h"] - both["0 h"],
        )
        expected = [table(ill, first["0 h"] >= at) for at in (5, 52, first.sex_code.map({1: 34, 2: 16}))]
        counts = [[each.tp, each.fn, each.fp, each.tn] for test in found.tests for each in test.cutoffs]
        assert counts == [*expected, table(also_ill, rise >= 5)]
        assert found.tests[1].auc.value == pytest.approx(roc_auc_score(also_ill, rise))


def test_that_count_finds_a_wrong_number():
    record = to_json(rules.generated(0)[-1])
    record["secondary"][0]["tests"][0]["cutoffs"][0]["tp"] += 1
    assert [check.path for check in rules.checks_of(0, record) if not check.agrees] == ["study 0: tp"]


@pytest.mark.parametrize("seed", range(8))
def test_every_pointer_in_the_report_has_its_target(seed):
    text = text_of(page_of(rules.generated(seed)[-1]))
    assert "Secondary analyses" in text
    assert not re.findall(r"not shown|\bNone\b|\bnan\b", text)


def test_cutoffs_chosen_by_group_lead_page_one_with_corrected_figures():
    results = analysed({"cutoffs": [CHOSEN]})
    cutoff = results.tests[0].primary
    cases = [group.tp + group.fn for group in cutoff.by_group]
    pooled = sum(n * group.corrected.sensitivity.value for n, group in zip(cases, cutoff.by_group, strict=True))
    assert cutoff.corrected.sensitivity.value == pytest.approx(pooled / sum(cases))
    assert cutoff.corrected.sensitivity.value < cutoff.sensitivity.value
    assert "corrected for that choice" in text_of(page_of(results).find(id="summary"))


def test_chosen_zones_lead_page_one_with_corrected_figures_and_no_apparent_predictive_value():
    zones = {"rule_out": {"min_sensitivity": 0.95}, "rule_in": {"min_specificity": 0.95}}
    results = analysed({"zones": zones}, design="cohort")
    test = results.tests[0]
    assert test.headline.sensitivity == test.cutoffs[0].corrected.sensitivity
    assert test.headline.specificity == test.cutoffs[1].corrected.specificity
    table = text_of(page_of(results).find(id="table-summary"))
    assert "Corrected for optimism" in table and "Grey zone" in table and "NPV" not in table


def test_chosen_zones_that_overlap_are_withheld_and_their_cutoffs_stay():
    zones = {"rule_out": {"min_sensitivity": 0.5}, "rule_in": {"min_specificity": 0.5}}
    results = analysed({"zones": zones})
    test, plain = results.tests[0], analysed({"cutoffs": list(zones.values())}).tests[0]
    assert (test.zones, test.withheld["zones"]) == (None, Reason.ZONES_OVERLAP)
    assert [(each.value, each.tp, each.fp) for each in test.cutoffs] == [
        (each.value, each.tp, each.fp) for each in plain.cutoffs
    ]
    summary = text_of(page_of(results).find(id="summary"))
    assert "overlap" in summary and "Grey zone" not in summary


def test_least_cost_in_a_group_uses_that_groups_prevalence():
    # By hand, with equal costs: in A, "≥ 2" makes 1 + 4 errors and "≥ 3" makes 9; in B, 1 + 8 against 5.
    data = "y,x,sex,n\n1,3,A,10\n1,2,A,8\n1,1,A,1\n0,2,A,4\n0,1,A,4\n1,3,B,5\n1,2,B,4\n1,1,B,1\n0,2,B,8\n0,1,B,80\n"
    rule, costs = {"by": "sex", "values": {"A": "cost", "B": "cost"}}, {"false_negative": 1, "false_positive": 1}
    results = analysed({"cutoffs": [rule]}, data, dataset={"path": "data.csv", "count": "n"}, costs=costs)
    assert [group.value for group in results.tests[0].primary.groups] == [2, 3]
    assert "one threshold for everyone" in text_of(page_of(results).find(id="costs"))


def test_a_result_equal_to_its_formula_is_positive_despite_binary_arithmetic():
    data = "y,x,age\n1,0.57,57\n0,0.56,57\n1,0.5,30\n0,0.7,71\n"
    cutoff = analysed({"cutoffs": [{"formula": "max(0.5, age * 0.01)"}]}, data).tests[0].primary
    assert (cutoff.tp, cutoff.fn, cutoff.fp, cutoff.tn) == (2, 0, 0, 2)


def test_goals_and_comparisons_use_both_cutoffs_of_the_zones():
    other = {"column": "x", "name": "single", "direction": "higher", "cutoffs": [7]}
    results = analysed({"zones": ZONES, "goals": {"sensitivity": 0.8, "specificity": 0.8}}, others=[other])
    test, (pair,) = results.tests[0], results.comparisons
    assert [goal.estimate for goal in test.goals] == [test.cutoffs[0].sensitivity, test.cutoffs[1].specificity]
    assert pair.sensitivity_difference.value > 0 == pair.ruling_in.sensitivity_difference.value
    rows = cells_of(page_of(results).find(id="table-rate-differences"))
    assert [row[0] for row in rows[-2:]] == ["single (x ruling out)", "single (x ruling in)"]


def test_every_rule_is_corrected_for_partial_verification():
    """The truth is the same study with everyone verified."""
    state = {"column": "y", "positive": 1, "verified_by": "band"}
    test, settings = {"zones": {"rule_out": BY_SEX, "rule_in": 7.5}}, {"subgroups": "stage", "secondary": EARLY}
    whole = analysed(test, simulated(30_000), **settings)
    partly = analysed(
        test, simulated(30_000, lambda x, rng: rng.random() < (0.9 if x >= 6 else 0.2)), state=state, **settings
    )

    def figures(results):
        found = results.tests[0]
        rows = (found, *found.subgroups[0].levels, results.secondary[0].tests[0])
        rates = [rate.value for each in rows for rate in (each.headline.sensitivity, each.headline.specificity)]
        return [*rates, found.zones.grey.share.value, found.zones.grey.post_test_probability.value]

    assert figures(partly) == pytest.approx(figures(whole), abs=0.025)
    assert partly.tests[0].sensitivity.value > whole.tests[0].sensitivity.value + 0.08
    assert "corrected for those who had no reference standard" in text_of(page_of(partly).find(id="summary"))


def test_a_column_of_the_cases_has_no_missing_level_and_no_test_of_specificity():
    (split,) = analysed({"cutoffs": [6]}, subgroups="stage").tests[0].subgroups
    assert [(level.name, level.n_negative) for level in split.levels] == [("early", 160), ("late", 160)]
    assert split.auc_p < 0.01 and split.withheld == {"specificity_p": Reason.SHARED_GROUP}


def test_a_secondary_analysis_says_that_an_inherited_cutoff_is_not_corrected():
    results = analysed({"cutoffs": ["youden"]}, secondary=[EARLY, EARLY | {"name": "Again", "choose_again": True}])
    main, (kept, again) = results.tests[0].primary, (each.tests[0].primary for each in results.secondary)
    assert kept.value == main.value and kept.corrected is None and again.corrected
    assert "not corrected for that choice" in headlines(results)[1]
    assert "may be too high" in text_of(page_of(results).find(id="table-secondary"))


def test_a_secondary_analysis_with_no_controls_is_withheld_and_the_others_stand():
    cases = {"name": "Cases", "exclude": {"column": "y", "values": 0, "reason": "Well"}}
    results = analysed({"cutoffs": [6]}, secondary=[cases, EARLY])
    withheld, early = results.secondary
    assert (withheld.withheld, withheld.tests, withheld.participants.excluded) == (Reason.ONE_STATE, (), 160)
    assert early.tests[0].primary == analysed({"cutoffs": [6]}, secondary=EARLY).secondary[0].tests[0].primary
    assert terms_for(results.study).reasons[Reason.ONE_STATE] in text_of(page_of(results).find(id="secondary"))


def test_a_secondary_analysis_may_leave_a_group_empty():
    women = {"name": "Women", "exclude": {"column": "sex", "values": "M", "reason": "Man"}}
    results = analysed({"cutoffs": [CHOSEN]}, secondary=women)
    among_women, _ = results.tests[0].primary.by_group
    assert results.secondary[0].tests[0].sensitivity == among_women.sensitivity


def test_a_cutoffs_formula_is_printed_without_what_could_identify_someone():
    formula = 'ifelse(family == 117, 4.25, ifelse(sex == "Intersex", 6, ifelse(sex == "F", 5.5, 6.5)))'
    results = analysed(
        {"zones": {"rule_out": {"formula": formula}, "rule_in": 7}}, simulated().replace(",F,40,", ",Intersex,40,", 2)
    )
    assert (
        results.tests[0].primary.formula == 'ifelse(family == …, …, ifelse(sex == …, …, ifelse(sex == "F", 5.5, 6.5)))'
    )
    assert "Intersex" not in f"{page_of(results)}{to_json(results)}"
    assert text_of(page_of(results, {"report.html": "{{ study.tests[0].zones.rule_out.formula }}"})) == "`…`"


def test_a_rule_by_group_takes_its_variables_label():
    variables = {"s": {"from": "sex", "recode": {"F": "F", "M": "M"}, "label": "sex at birth"}}
    results = analysed({"cutoffs": [BY_SEX | {"by": "s"}]}, variables=variables)
    assert "depended on sex at birth" in text_of(page_of(results))


def test_a_reference_standard_that_is_made_from_the_test_has_a_caveat():
    settings = {
        "variables": {"either": {"formula": "y == 1 or x > 7"}},
        "state": {"column": "either", "positive": "yes"},
    }
    results = analysed({"cutoffs": [6]}, others=[{"column": "z", "direction": "higher"}], **settings)
    assert [(each.test, each.values) for each in results.caveats if each.code == "incorporation"] == [
        ("x", {"column": "x"})
    ]
    assert "is not independent of x." in text_of(page_of(results).find(id="summary"))


def test_a_small_group_and_a_secondary_exclusion_are_not_published():
    data = simulated().replace(",F,40,", ",X,40,", 2)
    secondary = {"name": "Without one", "exclude": {"column": "family", "values": 117, "reason": "Withdrew"}}
    results = analysed({"cutoffs": [{"by": "sex", "values": BY_SEX["values"] | {"X": 6}}]}, data, secondary=secondary)
    assert results.tests[0].primary.by_group == ()
    assert text_of(page_of(results, {"report.html": "{{ study.secondary[0].exclude[0]['values'] }}"})) == "()"


@pytest.mark.parametrize(
    ("test", "settings", "message"),
    [
        ({"zones": {"rule_out": 7, "rule_in": 5}}, {}, "overlap"),
        ({"zones": {"rule_out": BY_SEX, "rule_in": 6}}, {}, "overlap"),
        ({"zones": {"rule_out": 5, "rule_in": 5}}, {}, "no grey zone"),
        ({"zones": {"rule_out": 5}}, {}, "rule_in is missing"),
        ({"zones": {"rule_out": 5, "rule_in": "youden"}, "goals": {"specificity": 0.8}}, {}, "cannot be judged"),
        ({"cutoffs": [{"by": "sex"}]}, {}, "values is missing"),
        ({"cutoffs": [BY_SEX | {"prespecifed": True}]}, {}, "prespecified"),
        ({"cutoffs": [CHOSEN | {"prespecified": True}]}, {}, "criterion chooses"),
        ({"cutoffs": [{"by": "sex", "values": {"F": 1, "Male": 2}}]}, {}, "No row has"),
        ({"cutoffs": [{"by": "age", "values": {40: 1, 41: 2}}]}, {}, "has no cut-off"),
        ({"cutoffs": [{"by": "stage", "values": {"early": 1, "late": 2}}]}, {}, "group is missing"),
        ({"cutoffs": [{"by": "stage", "values": {"early": 1, "late": 2, "": "youden"}}]}, {}, "both states"),
        ({"cutoffs": [{"by": "y", "values": {0: 1, 1: 2}}]}, {}, "state's own column"),
        ({"cutoffs": [{"formula": "< age"}]}, {}, "opposes"),
        ({"cutoffs": [{"formula": "x > age"}]}, {}, "not a threshold"),
        ({"cutoffs": [{"formula": "age"}]}, {"data": "y,x,age\n1,5,\n0,1,2\n1,3,2\n"}, "gives no cut-off"),
        ({"cutoffs": [{"formula": "age"}]}, {"data": "y,x,age\n1,>5,6\n0,1,2\n1,3,2\n"}, "either side"),
        ({"cutoffs": [BY_SEX]}, {"data": "y,x,sex\n1,>6,M\n0,1,F\n1,3,F\n"}, "either side"),
        ({"column": "v"}, {"variables": {"v": {"formula": "x + y"}}}, "knows the answer"),
        ({}, {"secondary": {"name": "Late", "state": {"column": "stage", "positive": "late"}}}, "missing for everyone"),
        ({}, {"secondary": {"name": "Same"}}, "repeat the main"),
        ({}, {"secondary": {"name": "Patients", "per": "cluster"}}, "needs dataset.cluster"),
        ({}, {"secondary": EARLY | {"tests": "w"}}, "No test is called"),
        (
            {"cutoffs": [{"formula": "age / 10"}]},
            {"dataset": {"path": "data.csv", "cluster": "family"}, "secondary": {"name": "P", "per": "cluster"}},
            "needs one cut-off",
        ),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_reason(test, settings, message):
    with pytest.raises(InputError, match=message):
        analysed(test, **settings)
