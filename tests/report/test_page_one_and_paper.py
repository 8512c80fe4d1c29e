"""What page 1, the terminal and the text for the paper say. Expected counts are read off the simulated tables."""

import re

import pytest
import yaml

from rocreport.report.wording import headlines, merged_caveat_texts
from tests.designs.features import files_of
from tests.report.designs import cells_of, document_of, page_of, random_results, text_of
from tests.report.test_claims import NUMERIC, STRIP, simulated
from tests.support import results_of

STATE = {"column": "y", "positive": 1, "negative": 0, "label": "Ovarian cancer"}
TABLE = "x,y,n\n1,1,90\n0,1,10\n1,0,40\n0,0,160\n"
FIXED = [test | {"cutoffs": 1} for test in NUMERIC]


def counted(data=TABLE, test=None, **settings):
    tests = [{"column": "x", "positive": 1, "negative": 0, "label": "Rapid test"} | (test or {})]
    study = {"dataset": {"path": "data.csv", "count": "n"}, "state": STATE, "tests": tests, "design": "cohort"}
    return results_of(yaml.safe_dump(study | settings), data)


def texts(results):
    page = page_of(results)
    return text_of(page.find(class_="first")), text_of(page.find(id="paper"))


def in_sets(rows, test=None):
    """`rows` has the four cells of each validation set, in the order of TABLE."""
    cells = {"own": (90, 10, 40, 160), **rows}
    lines = [
        f"{xy},{n},{name}"
        for name, own in cells.items()
        for xy, n in zip(("1,1", "0,1", "1,0", "0,0"), own, strict=True)
        if n
    ]
    validation = {"column": "site", "sets": {name: name for name in rows}}
    return counted("\n".join(["x,y,n,site", *lines]), test, validation=validation)


def test_the_condition_is_named_and_its_codes_are_in_the_provenance_alone():
    page = page_of(counted())
    assert "“1” in the column “y”" in text_of(page.find(id="provenance").extract())
    assert "100 with ovarian cancer and 200 without it" in text_of(page.find(id="paper"))
    assert "accuracy of the rapid test for ovarian cancer" in text_of(page.find(id="paper"))
    assert not re.findall("“1”|“y”|of Rapid", text_of(page))


def test_a_secondary_analysis_of_another_condition_is_not_given_this_ones_name():
    other = {"name": "Other", "state": {"column": "z", "positive": 1, "negative": 0}}
    page = page_of(counted("x,y,z,n\n1,1,1,50\n1,1,0,40\n0,1,1,10\n1,0,0,40\n0,0,0,160\n", secondary=[other]))
    assert "ovarian" not in text_of(page.find(id="secondary")) + text_of(page.find(id="paper")("p")[-1])


# Wilson's lower limits are 82.6% for 90/100 and 73.9% for 160/200.
@pytest.mark.parametrize(
    ("goals", "verdict", "detail"),
    [
        ({"sensitivity": 0.8, "specificity": 0.7}, "Both goals were met.", "74% for specificity (goal 70%)"),
        ({"sensitivity": 0.8, "specificity": 0.75}, "Not all goals were met.", "(goal 75%, not met)"),
        ({"sensitivity": 0.83}, "The goal was not met.", "82.6% for sensitivity (goal 83%)"),
    ],
)
def test_goals_get_one_verdict_everywhere(goals, verdict, detail):
    results = counted(test={"goals": goals})
    for text in (*texts(results), headlines(results)[-1]):
        assert verdict in text
        assert detail in text


def test_a_binary_test_gets_its_table_and_no_square():
    first = page_of(counted()).find(id="summary")
    assert not first.img
    rows = [[cell.split(" (")[0] for cell in row[:5]] for row in cells_of(first.find(id="table-overview"))[1:3]]
    assert rows == [["Positive", "90", "40", "130", "69%"], ["Negative", "10", "160", "170", "94%"]]


def test_every_count_on_page_one_is_in_the_flow_diagram():
    results = counted(TABLE + ",1,23\n2,1,7\n2,0,12\n", {"indeterminate": 2})
    page = page_of(results).find(class_="first")
    for part in page("nav") + page("a") + page("figcaption"):
        part.decompose()
    text = re.sub(r"\([\d.]+ to [\d.]+\)|[\d.]+%", "", page.get_text(" "))
    flow = next(figure for figure in document_of(results).figures if figure.id.startswith("figure-flow"))
    assert set(re.findall(r"\d+", text)) - set(re.findall(r"\d+", flow.chart.text)) == set()


def test_a_caveat_says_whose_results_were_missing_and_says_it_once():
    (caveat,) = merged_caveat_texts(counted(TABLE + ",1,23\n"))
    assert caveat.startswith("All 23 missing results were in participants with ovarian cancer.")
    (caveat,) = merged_caveat_texts(counted(TABLE + ",1,2\n,0,50\n"))
    assert "without ovarian cancer: 50 of 250 (20%), against 2 of 102 (2.0%)" in caveat


def test_only_a_case_control_study_is_cautioned_on_its_spectrum():
    assert "easier to tell apart" in texts(counted(design="case-control"))[0]
    assert "easier to tell apart" not in texts(counted())[0]


def test_many_sets_get_a_range_and_a_set_with_no_cases_a_sentence():
    rows = {"A": (8, 2, 1, 9), "B": (6, 4, 3, 7), "C": (9, 1, 2, 8), "D": (0, 0, 5, 5)}
    first, paper = texts(in_sets(rows, {"goals": {"sensitivity": 0.4}}))
    assert "sensitivity ranged from 60% to 90%, and specificity ranged from 50% to 90%" in first
    assert "The goal was missed in 1 of the 4 validation sets." in first
    for text in (first, paper):
        assert "no participant with ovarian cancer was analysed" in text
    assert "undefined" not in paper


@pytest.mark.parametrize(("cutoff", "is_fair"), [("youden", True), ({"value": 1, "prespecified": False}, False)])
def test_only_a_cutoff_from_a_criterion_is_said_to_precede_its_validation(cutoff, is_fair):
    first, paper = texts(
        simulated([NUMERIC[0] | {"cutoffs": [cutoff]}], validation={"column": "half", "values": "late"})
    )
    assert ("then measured" in paper) == ("chosen in the development cohort" in first) == is_fair


@pytest.mark.slow
def test_the_paper_reports_each_of_many_tests_and_the_comparisons_asked_for():
    tests = [test | {"name": f"T{index}"} for index, test in enumerate(FIXED * 4)]
    _, paper = texts(simulated(tests, analysis={"resamples": 200, "compare_with": "T7"}, subgroups=["site"]))
    assert all(f"The AUC of T{index} was" in paper for index in range(8))
    assert all(f"T{index} minus T7" in paper for index in range(7))
    assert "likelihood ratio was" in paper
    assert "for site N" in paper


def test_the_papers_methods_tell_sets_from_tests():
    _, paper = texts(simulated(FIXED[:1], validation={"column": "grade", "sets": {"Low": "low", "Mid": "mid"}}))
    assert "differences in AUC between validation sets" in paper
    assert not re.findall("between tests|Holm|both results", paper)


def test_a_withheld_cell_is_not_called_corrected():
    none_verified = counted("x,y,n\n1,1,90\n1,0,40\n0,,170\n", state=STATE | {"verified_by": "x"})
    unknown = simulated([STRIP, *NUMERIC], unverified=0.3)
    for results, instead in ((none_verified, "Not given"), (unknown, "least to greatest")):
        table = text_of(page_of(results).find(id="table-summary"))
        assert instead in table
        assert "corrected" not in table.lower()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_no_text_is_escaped_twice_or_left_in_pieces(seed):
    page = page_of(random_results(seed))
    assert not re.findall(r".{20}&(?:lt|gt|amp|#\d+);", text_of(page))
    for paragraph in (*page.find(id="summary")("p"), *page.find(id="paper")("p")):
        assert not re.findall(r".{0,30}(?: [,.;)]|\( |[,.;]{2}|\(\)|None|[a-z]\.[A-Z]).{0,20}", text_of(paragraph))


@pytest.mark.slow
@pytest.mark.parametrize("design", ["weight", "panel"])
def test_figures_at_a_chosen_cutoff_say_that_they_are_uncorrected_whatever_else_they_allow_for(design):
    results = results_of(*files_of((design, "chosen", "secondary exclusion", "second test", "binary test")))
    paper = texts(results)[1]
    assert re.search(
        r"“secondary exclusion” included .*? both [a-z -]+, without correction for optimism\. For the old", paper
    )
    assert re.search(r"For the marker minus c, .*? in specificity, without correction for optimism\.", paper)
    assert re.search(r"For the old test minus c, .*? in specificity\.", paper)
    assert any(
        line.startswith("secondary exclusion, marker") and "not corrected for that choice" in line
        for line in headlines(results)
    )


def test_weighted_shares_and_the_weighted_prevalence_are_called_so():
    first, paper = texts(results_of(*files_of(("weight", "costs", "zones"))))
    assert all(re.search(r"with a usable result, a weighted \d+%", text) for text in (first, paper))
    assert "At the weighted prevalence in this study" in paper
