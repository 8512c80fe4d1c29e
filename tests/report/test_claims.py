"""A sentence, a caption or a note must hold for the design that it is printed for."""

import random
import re
from dataclasses import replace

import pytest
import yaml

from rocreport.report import formatting, sandbox
from rocreport.report.checklist import open_items
from rocreport.report.formatting import percent
from rocreport.report.wording import headlines
from rocreport.stats.estimate import Method
from tests.report.designs import SPECT, VERIFIED_BY_TEST, cells_of, page_of, random_results, simulated_data, text_of
from tests.report.figures.gallery import charts_of
from tests.support import example_results, results_of

pytestmark = pytest.mark.slow

NUMERIC = [{"column": column, "direction": "higher"} for column in "ab"]
STRIP = {"column": "strip", "positive": "pos", "negative": "neg", "indeterminate": "unclear"}


def simulated(tests, unverified=0, missing=0, **settings):
    data = simulated_data(random.Random(1), 150, unverified, missing)
    state = {"column": "y", "positive": 1, "negative": 0} | ({"indeterminate": "unsure"} if missing else {})
    state |= {"unverified": "unknown"} if unverified else {}
    study = {"dataset": "data.csv", "state": state, "tests": tests, "analysis": {"resamples": 200}}
    return results_of(yaml.safe_dump(study | settings), data)


@pytest.fixture(scope="module")
def partly_verified():
    return page_of(simulated(NUMERIC, unverified=0.3, costs={"false_negative": 4, "false_positive": 1}))


def test_whatever_is_not_corrected_for_verification_says_so(partly_verified):
    for section in ("results", "roc", "cutoffs", "comparisons"):
        captions = [text_of(caption) for caption in partly_verified.find(id=section)("figcaption")]
        assert captions
        assert [caption for caption in captions if not re.search("among the verified|for verification", caption)] == []


def test_readers_are_not_sent_to_figures_that_verification_has_biased(partly_verified):
    first, paper = partly_verified.find(id="summary"), text_of(partly_verified.find(id="paper"))
    assert not re.search(r"AUC\D*\d|optimism", text_of(first) + paper)
    assert not first.img
    assert "sensitivity and specificity could not be estimated" in paper


def test_page_one_the_paper_the_terminal_and_the_goal_use_one_figure():
    # Half of the positives are unverified, so 40 true positives stand for 80, against 20 false negatives.
    study = VERIFIED_BY_TEST.replace("positive: 1}]", "positive: 1, goals: {sensitivity: 0.65}}]")
    results = results_of(study, "x,y,n\n1,1,40\n1,0,360\n1,,400\n0,1,20\n0,0,9180\n")
    page = page_of(results)
    assert results.tests[0].goals[0].estimate.value == pytest.approx(0.8)
    for text in (text_of(page.find(id="summary")), text_of(page.find(id="paper")), headlines(results)[0]):
        assert "80% (" in text
        assert "67%" not in text


def test_a_chosen_cutoff_leads_with_its_corrected_figure():
    results = simulated(NUMERIC[:1])
    page, cutoff = page_of(results), results.tests[0].primary
    corrected, apparent = (percent(rates.sensitivity.value) for rates in (cutoff.corrected, cutoff))
    assert corrected != apparent
    assert corrected in [text_of(bold) for bold in page.find(id="table-summary")("strong")]
    for text in (text_of(page.find(id="summary")), text_of(page.find(id="paper")), headlines(results)[0]):
        assert f"{corrected} (" in text
        assert f"{apparent} (" not in text
    assert f"{cutoff.tp}/{cutoff.tp + cutoff.fn}" in text_of(page.find(id="table-summary"))


@pytest.mark.parametrize(
    ("cutoff", "claimed"),
    [(1, False), ({"value": 1, "prespecified": False}, False), ({"value": 1, "prespecified": True}, True)],
)
def test_only_the_study_can_say_that_a_cutoff_was_prespecified(cutoff, claimed):
    results = simulated([NUMERIC[0] | {"cutoffs": [cutoff], "goals": {"auc": 0.6}}], subgroups=["site"])
    page = page_of(results)
    page.find(id="checklist").decompose()
    assert ("prespecified" in text_of(page).lower()) == claimed
    still_open = {item.number for item in open_items(results.study)}
    assert "17" in still_open
    assert ("12a" in still_open) == (cutoff == 1)


@pytest.mark.parametrize(
    ("settings", "given"), [({}, False), ({"design": "cohort"}, True), ({"prevalence": 0.1}, True)]
)
def test_predictive_values_reach_the_paper_only_with_a_design_or_a_prevalence(settings, given):
    page = page_of(simulated([STRIP], **settings))
    assert ("predictive value" in text_of(page.find(id="paper"))) == given


@pytest.mark.parametrize(
    ("design", "in_paper", "computed"), [(None, False, True), ("cohort", True, True), ("case-control", False, False)]
)
def test_kappa_needs_a_cohort(design, in_paper, computed):
    state = {"column": "y", "positive": 1, "comparator": True}
    results = simulated([STRIP], state=state, **({"design": design} if design else {}))
    assert ("kappa" in text_of(page_of(results).find(id="paper"))) == in_paper
    assert bool(results.tests[0].primary.kappa) == bool(results.tests[0].primary.accuracy) == computed


def test_rows_outside_the_study_are_counted_and_their_column_named():
    results = simulated([STRIP], dataset={"path": "data.csv", "where": {"half": "late"}})
    for section in ("participants", "paper"):
        text = text_of(page_of(results).find(id=section))
        assert "selected by “half”; 75 of the 150 records were not part of it" in text
        assert "late" not in text.split()


def test_a_fitted_score_is_not_said_to_be_overstated_in_validation_rows():
    page = page_of(simulated([NUMERIC[0] | {"fitted": True}], validation={"column": "half", "values": "late"}))
    assert "fitted in the development cohort" in text_of(page.find(id="summary"))
    assert "same data" not in text_of(page.find(id="summary")) + text_of(page.find(id="paper"))


@pytest.mark.parametrize(("subgroup", "said"), [("site", True), ("age_group", False)])
def test_results_hold_only_for_the_readers_that_share_the_cases(subgroup, said):
    data = simulated_data(random.Random(1), 80, 0, 0).splitlines()
    data = "\n".join([data[0] + ",age_group", *(f"{line},{row // 40}" for row, line in enumerate(data[1:]))])
    study = {"dataset": {"path": "data.csv", "cluster": "family"}, "state": {"column": "y", "positive": 1}}
    page = page_of(results_of(yaml.safe_dump(study | {"tests": NUMERIC, "subgroups": subgroup}), data))
    assert ("hold for these readers or sites only" in text_of(page)) == said
    assert ("hold for these only" in text_of(page.find(id="paper"))) == said


@pytest.mark.parametrize("seed", range(40))
def test_the_methods_name_exactly_the_intervals_that_are_printed(seed, monkeypatch):
    # Every printed interval passes through one function, which here leaves a mark of its method.
    def marked(estimate, style, limits=formatting.limits):
        return (text := limits(estimate, style)) and f"{text} [[{estimate.method}]]"

    monkeypatch.setattr(formatting, "limits", marked)
    names = "\n".join(f'{method} = ["(({method}))"]' for method in Method)
    templates = {"terms.toml": f"[methods]\n{names}"}
    monkeypatch.setitem(sandbox.environment(templates).filters, "limits", marked)
    page = page_of(random_results(seed), templates)
    paper = text_of(page.find(id="paper").extract())
    for printed, methods in ((paper, paper), (text_of(page), text_of(page.find(id="methods")))):
        used, named = set(re.findall(r"\[\[(\w+)]]", printed)), set(re.findall(r"\(\((\w+)\)\)", methods))
        # The wording of the widened interval covers the one that it widens.
        covered = {"logit_delong"} if "logit_delong_newcombe" in named else set()
        tests = {method for method in Method if method.startswith(("mann_whitney", "mcnemar"))}
        assert (used - covered) ^ (named - covered) <= tests


def test_a_binary_test_is_drawn_where_the_correction_puts_it():
    # Begg and Greenes' correction of these data is 81.9% and 59.2%.
    results = results_of(VERIFIED_BY_TEST, SPECT)
    assert charts_of(results).roc_overlay(results.tests).traces[0].points[0] == pytest.approx(
        (1 - 0.592, 0.819), abs=0.001
    )
    assert "corrected for verification" in text_of(page_of(results).find(id="table-summary")).lower()


@pytest.mark.parametrize("settings", [{}, {"validation": {"column": "half", "values": "late"}}])
def test_each_of_many_tests_accounts_for_everyone(settings):
    tests = [test | {"name": f"t{i}", "label": f"T{i}"} for i, test in enumerate([STRIP, *NUMERIC * 3])]
    results = simulated(tests, unverified=0.1, missing=0.1, **settings)
    bodies = page_of(results).find(id="table-arms" + ("-validation" if settings else ""))("tbody")
    assert len(bodies) == 6  # the first has the diagram
    for test, body in zip(results.tests[1:], bodies, strict=True):
        positive, negative, *others = ([int(cell) for cell in row[-5:]] for row in cells_of(body))
        table = test.primary.validation or test.primary
        assert (*positive[:2], *negative[:2]) == (table.tp, table.fp, table.fn, table.tn)
        assert all(sum(row[:-1]) == row[-1] for row in (positive, negative, *others))
        assert sum(row[-1] for row in (positive, negative, *others)) == (75 if settings else 150)


def test_a_column_that_is_withheld_throughout_becomes_a_note():
    chosen = page_of(simulated(NUMERIC)).find(id="table-rate-differences")
    assert "P" not in cells_of(chosen)[1]
    assert "P is not given: the cut-off was chosen from the same data." in text_of(chosen)
    assert "do not allow for the choice" in text_of(chosen)
    fixed = page_of(simulated([test | {"cutoffs": 1} for test in NUMERIC])).find(id="table-rate-differences")
    assert cells_of(fixed)[1].count("P") == 2
    assert "choice" not in text_of(fixed)


def test_a_tie_names_its_criterion():
    assert "did equally well by Youden’s index" in text_of(page_of(example_results("simulated_biomarker")))


def test_the_paper_compares_tests_that_have_no_curve():
    results = example_results("showcase")
    comparison = text_of(page_of(results).find(id="paper"))
    (pair,) = results.comparisons
    printed = [float(number.replace("−", "-")) for number in re.findall(r"(\S+) percentage points", comparison)]
    expected = [100 * pair.sensitivity_difference.value, 100 * pair.specificity_difference.value]
    assert printed == pytest.approx(expected, abs=0.05)


def test_the_methods_name_no_test_whose_p_values_are_all_withheld():
    names = ("DeLong’s test", "McNemar", "Pearson’s", "Wald")
    fixed = [test | {"cutoffs": 1} for test in NUMERIC]
    for unverified, named in ((0, names), (0.3, ())):
        methods = text_of(page_of(simulated(fixed, unverified, subgroups=["site"])).find(id="methods"))
        assert tuple(name for name in names if name in methods) == named


def test_clustered_intervals_are_not_credited_to_delong_alone():
    page = page_of(example_results("clustered"))
    for section in ("methods", "paper"):
        assert "from Obuchowski’s clustered form of DeLong’s variance" in text_of(page.find(id=section))


@pytest.mark.parametrize(
    ("main", "joined", "said"),
    [
        (0, 0, []),
        (2, 1, ["The workbook hid or filtered out 3 rows of data"]),
        (2, None, ["The workbook hid or filtered out at least 2 rows of data"]),
        (None, 0, ["If the workbook hid or filtered out any rows, they were analysed like any other"]),
    ],
)
def test_hidden_rows_are_counted_only_as_far_as_they_are_known(main, joined, said):
    results = example_results("fda_agreement")
    source = replace(results.source, hidden_rows=main, joined=(replace(results.source, hidden_rows=joined),))
    assert re.findall(r"Hidden rows\. ([^.]*)", text_of(page_of(replace(results, source=source)))) == said
