"""Subgroups, validation sets and secondary analyses of a reader study, against a study of just those cases."""

from functools import cache

import numpy as np
import pytest
from bs4 import BeautifulSoup
from sklearn.metrics import roc_auc_score

from rocreport.report.wording import headlines
from rocreport.results.serialise import to_json
from rocreport.stats.estimate import Method, Reason
from tests.designs.test_feature_pairs import broken_text
from tests.designs.test_readers import STUDY, simulated, table
from tests.report.designs import cells_of, document_of, page_of, text_of
from tests.support import results_of

WITH_BINARY = STUDY + "  - {column: call, positive: 1}\n"
CHOSEN = STUDY.replace("[1]", "[youden]", 1) + "analysis: {resamples: 200}\n"
WITHOUT_NORTH = "exclude: {column: site, values: north, reason: North}"
SETS = "validation: {column: site, sets: {North: north, South: south}}\n"
RATES = ("sensitivity", "specificity")


@cache
def cases():
    """Cases 0 and 1 have the condition, and case 2 does not."""
    frame = simulated(readers=4, cases=90)
    number = frame.case.str[1:].astype(int)
    return frame.assign(
        site=np.array(["west", "north", "south"])[number // 30],
        call=1 * (frame.a + frame.b > 1),
        severe=frame.y * (number % 3 > 0),
        rare=np.select([number == 0, number == 2, number.isin([1, 5, 6])], ["lone", "well", "ill"], "rest"),
        known=frame.y.astype(str).where(number > 2, ""),
    )


def analysed(study, frame):
    return results_of(study, frame.to_csv(index=False))


def figures(test):
    return [test[key] for key in ("n_positive", "n_negative", "auc", "cutoffs", "readers", "reader_agreement")]


def test_a_level_a_set_and_a_secondary_analysis_equal_a_study_of_their_cases():
    frame = cases()
    north, others = (
        to_json(analysed(WITH_BINARY, frame[rows])) for rows in (frame.site == "north", frame.site != "north")
    )
    parts = to_json(analysed(WITH_BINARY + f"subgroups: site\nsecondary: [{{name: S, {WITHOUT_NORTH}}}]", frame))
    sets = to_json(analysed(WITH_BINARY + SETS, frame))
    for whole, split, alone in zip(parts["tests"], sets["tests"], north["tests"], strict=True):
        level = next(level for level in whole["subgroups"][0]["levels"] if level["name"] == "north")
        assert [level[key] for key in ("n_positive", "n_negative", "auc")] == figures(alone)[:3]
        assert [level[name] for name in RATES] == [alone["cutoffs"][0][name] for name in RATES]
        assert figures(split["validation_sets"][0]) == figures(alone)
    assert [pair["validation_sets"][0] for pair in sets["comparisons"]] == north["comparisons"]
    assert list(map(figures, parts["secondary"][0]["tests"])) == list(map(figures, others["tests"]))
    assert parts["secondary"][0]["comparisons"] == others["comparisons"]


def test_a_levels_means_are_those_of_each_readers_own_figures():
    own = cases()[cases().site == "south"]
    scores, is_case = table(own, "a"), table(own, "y")[0] == 1
    read, _, program = (test.subgroups[0] for test in analysed(STUDY + "subgroups: site", cases()).tests)
    level = next(level for level in read.levels if level.name == "south")
    assert (level.n_positive, level.n_negative) == (12, 18)
    assert level.auc.value == pytest.approx(np.mean([roc_auc_score(is_case, each) for each in scores]))
    assert level.sensitivity.value == pytest.approx(np.mean([(each[is_case] >= 1).mean() for each in scores]))
    assert read.withheld == dict.fromkeys(("auc_p", "sensitivity_p", "specificity_p"), Reason.SAME_READERS)
    assert 0 < program.sensitivity_p <= 1


def test_a_secondary_analysis_may_change_the_state_choose_again_or_name_the_program():
    entries = (
        "{name: Severe, state: {column: severe, positive: 1}, choose_again: true}",
        f"{{name: Program, tests: program, {WITHOUT_NORTH}}}",
        "{name: Controls, exclude: {column: y, values: 1, reason: Ill}}",
    )
    results = analysed(CHOSEN + f"secondary: [{', '.join(entries)}]", cases())
    severe, program, controls = results.secondary
    alone = analysed(CHOSEN.replace("column: y", "column: severe"), cases())
    assert [(test.auc, test.cutoffs) for test in severe.tests] == [(test.auc, test.cutoffs) for test in alone.tests]
    assert (program.tests[0].readers, program.tests[0].primary.tp + program.tests[0].primary.fn) == ((), 24)
    assert controls.withheld is Reason.ONE_STATE
    page = page_of(results)
    assert broken_text(page) == []
    assert "For a, the mean AUC was" in text_of(page.find(id="paper"))
    assert "means over the 4 readers, except for the program" in text_of(page.find(id="table-secondary"))


def test_readers_who_agree_on_all_of_a_secondary_analysiss_cases_are_still_readers():
    frame = cases().assign(call=lambda frame: frame.call.where(frame.site == "north", 1 * (frame.program > 0.5)))
    test = analysed(WITH_BINARY + f"secondary: [{{name: S, {WITHOUT_NORTH}}}]", frame).secondary[0].tests[3]
    assert (len(test.readers), test.sensitivity.method) == (4, Method.READERS_WILSON)


def test_a_cutoff_is_chosen_in_development_and_judged_in_the_held_out_cases():
    frame = cases()
    claims = STUDY.replace("[1]}", "[CUTOFF], goals: {sensitivity: 0.3}}", 1)
    claims += "analysis: {resamples: 200, margins: {specificity: 0.2}}\n"
    results = analysed(claims.replace("CUTOFF", "youden") + "validation: {column: site, values: [north, south]}", frame)
    test, developed = results.tests[0], analysed(CHOSEN, frame[frame.site == "west"]).tests[0]
    assert (test.primary.value, test.primary.corrected) == (developed.primary.value, developed.primary.corrected)
    alone = analysed(claims.replace("CUTOFF", str(test.primary.value)), frame[frame.site != "west"])
    assert test.goals == alone.tests[0].goals
    assert results.comparisons[0].validation == alone.comparisons[0]
    assert results.comparisons[0].withheld["specificity_non_inferior"] is Reason.CHOSEN_CUTOFF
    assert "a, in the validation cohort: Mean AUC" in headlines(results)[0]


def test_each_set_has_its_own_flow_and_sections():
    frame = cases().assign(b=lambda frame: frame.b.where((frame.site != "south") | (frame.reader != "R1"), -frame.a))
    results = analysed(STUDY + SETS, frame)
    document = document_of(results)
    page = BeautifulSoup(document.markup, "html.parser")
    flow = next(each for each in document.figures if each.id == "figure-flow-2")
    assert [box.title for box in flow.chart.trunk[1:2]] == ["South"]
    assert "n\xa0=\xa030" in flow.chart.text
    own = results.tests[0].validation_sets[1].readers[0]
    assert cells_of(page.find(id="table-cross-validation-2"))[2][2:6] == [
        str(n) for n in (own.tp, own.fp, own.fn, own.tn)
    ]
    assert "for reader “R1” in the validation set “South”." in text_of(page)
    assert results.tests[0].set_comparisons[0].withheld["p"] is Reason.SAME_READERS
    assert [row[0] for row in cells_of(page.find(id="table-sets"))[1:]] == ["program"]


def test_small_levels_are_pooled_by_their_cases_and_not_their_readings():
    levels = analysed(STUDY + "subgroups: rare", cases()).tests[0].subgroups[0].levels
    assert [(level.name, level.n_positive, level.n_negative) for level in levels] == [
        ("rest", 32, 53),
        ("Other (pooled)", 4, 1),
    ]
    assert levels[1].auc.withheld is levels[1].specificity.withheld is Reason.TOO_FEW


@pytest.mark.parametrize(("last", "reason"), [("P009", Reason.TOO_FEW), ("P010", None)])
def test_a_difference_in_auc_needs_five_cases_of_each_state(last, reason):
    frame = cases().assign(early=lambda frame: 1 * (frame.case <= last))
    pair = analysed(STUDY + "validation: {column: early, values: 1}", frame).comparisons[0].validation
    assert (pair.auc_difference.withheld, pair.withheld.get("p")) == (reason, reason)


@pytest.mark.parametrize("state", ["y", "known, unverified: chance"])
def test_a_set_with_one_case_one_state_or_nobody_is_reported(state):
    study = WITH_BINARY.replace("column: y", f"column: {state}") + "subgroups: site\n"
    results = analysed(study + "validation: {column: rare, sets: {Lone: lone, Well: well, Ill: ill}}", cases())
    lone, _, ill = results.tests[0].validation_sets
    assert (ill.auc, ill.specificity) == (None, None)
    assert lone.sensitivity.withheld is Reason.TOO_FEW if state == "y" else lone.sensitivity is None
    page = page_of(results)
    assert broken_text(page) == []
    assert "not shown" not in text_of(page)
    assert "In the validation set “Ill”, no participant without the condition was analysed." in text_of(
        page.find(id="paper")
    )
