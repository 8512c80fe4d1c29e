"""What a study must say of those with no reference standard. Expected values are counted from the tables."""

from itertools import product

import numpy as np
import pytest
import yaml

from rocreport.designs.verification.formulas import rate_bounds
from rocreport.errors import InputError
from rocreport.results.serialise import to_json
from tests.report.designs import page_of, text_of
from tests.support import results_of

# Half of the positives were not verified.
SCREENED = "t,d,n\n1,1,40\n1,0,360\n1,,400\n0,1,20\n0,0,9180\n"
# A fifth of the negatives were. Weighted, sensitivity is 190 / (190 + 10 × 760 / 140) = 78%.
BIOPSIED = "t,d,biopsy,n\n1,1,yes,190\n1,0,yes,170\n0,1,yes,10\n0,0,yes,130\n0,,no,620\n"
NO_BIOPSY = {"column": "biopsy", "values": "no", "reason": "No biopsy"}


def analysed(data, state=None, test=None, dataset=None, **keys):
    study = {
        "dataset": {"path": "data.csv", "count": "n", **(dataset or {})},
        "state": {"column": "d", "positive": 1, **(state or {})},
        "tests": [{"column": "t", "positive": 1, **(test or {})}],
        "analysis": {"resamples": 200},
    }
    return results_of(yaml.safe_dump(study | keys), data)


def texts(results):
    page = page_of(results)
    return text_of(page.find(class_="first")), text_of(page.find(id="paper"))


def test_each_line_that_the_refusal_offers_can_be_pasted():
    with pytest.raises(InputError) as refused:
        analysed(SCREENED)
    lines = [line for line in str(refused.value).splitlines() if line.startswith("  ")]
    assert len(lines) == 3 and "exclu" not in str(refused.value)
    sensitivities = [analysed(SCREENED, yaml.safe_load(line)).tests[0].headline.sensitivity for line in lines]
    assert [each and each.value for each in sensitivities] == [pytest.approx(80 / 100), pytest.approx(40 / 60), None]


def test_a_few_unverified_need_no_answer():
    assert analysed("t,d,n\n1,1,400\n1,0,300\n1,,1\n0,1,200\n0,0,900\n").tests[0].sensitivity.count == 400


def test_the_two_answers_exclude_each_other():
    with pytest.raises(InputError, match="two answers"):
        analysed(SCREENED, {"verified_by": "t", "unverified": "chance"})


def test_chance_is_stated_as_an_assumption_and_doubted_where_the_results_say_otherwise():
    for text in texts(analysed(SCREENED, {"unverified": "chance"})):
        assert "leave out 400 participants with no reference standard, which is assumed to be missing by" in text
    assert "The data speak against that" in texts(analysed(SCREENED, {"unverified": "chance"}))[0]
    evenly = "t,d,n\n1,1,40\n1,0,60\n1,,100\n0,1,20\n0,0,180\n0,,200\n"
    assert "speak against" not in texts(analysed(evenly, {"unverified": "chance"}))[0]


def test_the_bounds_are_the_extremes_over_every_state_that_the_unverified_could_have():
    rng = np.random.default_rng(1)
    for right, wrong, more_right, more_wrong in rng.integers(1, 9, (20, 4)).tolist():
        added = product(range(more_right + 1), range(more_wrong + 1))
        rates = [(right + a) / (right + wrong + a + b) for a, b in added]
        assert rate_bounds(right, wrong, more_right, more_wrong) == pytest.approx((min(rates), max(rates)))


def test_an_unknown_cause_gives_bounds_and_no_estimate():
    results = analysed(SCREENED, {"unverified": "unknown"})
    cutoff = to_json(results)["tests"][0]["cutoffs"][0]
    assert cutoff["verification_corrected"] is None
    assert cutoff["verification_bounds"]["sensitivity"] == pytest.approx({"low": 40 / 60, "high": 440 / 460})
    assert cutoff["verification_bounds"]["specificity"] == pytest.approx({"low": 9180 / 9940, "high": 9180 / 9540})
    for text in texts(results):
        assert "would be 67% to 96%, and specificity 92% to 96%" in text


@pytest.mark.parametrize("entry", [{"state": {"column": "again", "positive": 1}}, {"tests": "t", "exclude": None}])
def test_a_secondary_analysis_keeps_what_decided_verification(entry):
    # Whoever was positive on either test was verified, and 1 in 16 of the rest.
    data = "t,u,d,again,site,n\n1,1,1,1,a,216\n1,0,1,1,a,144\n0,1,1,1,a,24\n0,0,1,1,a,1\n0,0,,,a,16244\n"
    data += "1,1,0,0,a,63\n1,0,0,0,a,1505\n0,1,0,0,a,721\n0,0,0,0,a,1082\n"
    if "exclude" in entry:
        entry = entry | {"exclude": {"column": "site", "values": "b", "reason": "Site b", "none": True}}
    tests = [{"column": name, "positive": 1} for name in "tu"]
    results = analysed(data, {"verified_by": ["t", "u"]}, tests=tests, secondary=[{"name": "Again", **entry}])
    missed = 24 + (1083 + 16244) / 1083
    assert results.secondary[0].tests[0].headline.sensitivity.value == pytest.approx(360 / (360 + missed))


@pytest.mark.parametrize(
    "keys",
    [
        {"exclude": {"column": "d", "values": "", "reason": "No biopsy"}},
        {"exclude": NO_BIOPSY},
        {"dataset": {"where": {"biopsy": "yes"}}},
    ],
)
def test_leaving_the_unverified_out_marks_the_figures_and_meets_no_goal(keys):
    results = analysed(BIOPSIED, test={"goals": {"sensitivity": 0.85}}, **keys)
    for text in texts(results):
        assert "those of the verified alone, without the 620 who had a result and no reference standard" in text
    assert [(goal.met, goal.withheld) for goal in results.tests[0].goals] == [(None, "excluded_unverified")]
    assert "partial_verification" in [caveat.code for caveat in results.caveats]


def test_chance_lets_a_goal_be_judged_after_such_an_exclusion():
    results = analysed(BIOPSIED, {"unverified": "chance"}, {"goals": {"sensitivity": 0.85}}, exclude=NO_BIOPSY)
    assert results.tests[0].goals[0].met and "leave out 620" in texts(results)[1]


@pytest.mark.parametrize("excluded", ["0,,no,2", ",,no,620", "spilt,,no,620", "0,0,no,620"])
def test_exclusions_that_cannot_hide_verification_are_not_marked(excluded):
    results = analysed(BIOPSIED.replace("0,,no,620", excluded), exclude=NO_BIOPSY)
    assert not results.tests[0].n_excluded_unverified and "verified" not in texts(results)[0]


def test_rows_of_another_study_are_not_taken_for_its_unverified():
    results = analysed(BIOPSIED + "1,1,no,50\n", dataset={"where": {"biopsy": "yes"}})
    assert not results.tests[0].n_excluded_unverified


@pytest.mark.parametrize("test", [{"column": "x", "direction": "higher"}, {"name": "panel", "model": ["x", "z"]}])
def test_the_excluded_are_found_for_a_marker_and_for_a_model(test):
    rng = np.random.default_rng(2)
    ill = rng.random(600) < 0.3
    x, z = rng.normal(1.5 * ill), rng.normal(ill)
    verified = (x > 1) | (rng.random(600) < 0.2)
    rows = (f"{a:.3f},{b:.3f},{int(d) if v else ''},1\n" for a, b, d, v in zip(x, z, ill, verified, strict=True))
    exclude = {"column": "d", "values": "", "reason": "No biopsy"}
    results = analysed("x,z,d,n\n" + "".join(rows), tests=[test], exclude=exclude)
    assert results.tests[0].n_excluded_unverified == np.sum(~verified)


def test_a_secondary_analysis_that_excludes_its_own_unverified_says_so():
    data = "t,d,surgery,n\n1,1,1,190\n1,0,0,170\n0,1,1,10\n0,0,0,130\n0,1,,40\n0,0,,580\n"
    entry = {"name": "Surgery", "state": {"column": "surgery", "positive": 1}}
    entry["exclude"] = {"column": "surgery", "values": "", "reason": "No surgery"}
    first_page, paper = texts(analysed(data, secondary=[entry]))
    assert "95%, and its specificity was 43%, among the verified alone" in first_page and "without the 620" in paper
