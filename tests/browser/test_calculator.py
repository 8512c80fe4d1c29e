"""The web page's calculator, against what Python gives for a study that states the same prevalence."""

from dataclasses import replace
from math import hypot

import pytest

from rocreport.analyses.decisions.predictive import believed_ratios
from rocreport.core.two_by_two import post_test
from rocreport.report import formatting
from rocreport.report.sections.calculator import CalculatorSection
from rocreport.report.sections.context import ReportContext
from rocreport.report.terms import terms_for
from rocreport.stats.estimate import Estimate, transformed
from tests.built import built_example, squeezed
from tests.report.designs import AWKWARD, COUNTED, SPECT, VERIFIED_BY_TEST, document_of
from tests.report.formats.test_html import html_of
from tests.support import example_results, results_of

pytestmark = pytest.mark.slow

SHOWN = """Object.fromEntries([...document.querySelectorAll('#calculator [data-part]')]
    .filter(part => part.checkVisibility()).map(part => [part.dataset.part, part.textContent]))"""
CHOICES = "[...document.querySelectorAll('#calculator option')].map(option => option.label)"
PERFECT = "x,y,n\n1,1,30\n0,1,4\n0,0,50\n"
SAMPLED = "x,y,n,w\n1,1,30,1\n0,1,6,5\n1,0,20,1\n0,0,50,5\n"


def shown(tab, typed, choice=0):
    tab.evaluate(f"document.getElementById('calculator-cutoff').selectedIndex = {choice}")
    tab.type_into("#calculator-prevalence", typed)
    return tab.evaluate(SHOWN)


def printed(estimate):
    return formatting.with_limits(estimate, "percent")


def open_page(tab, tmp_path, results):
    (page := tmp_path / "report.html").write_text(html_of(document_of(results)), "utf-8")
    assert tab.open(page, 360) == []


@pytest.mark.parametrize(
    ("study", "data"),
    [(VERIFIED_BY_TEST, SPECT), (COUNTED, PERFECT), (COUNTED.replace("count: n", "count: n, weight: w"), SAMPLED)],
    ids=["weighted for verification", "no false positive", "weighted for the sampling"],
)
def test_it_gives_what_a_study_with_that_prevalence_prints(study, data, tab, tmp_path):
    open_page(tab, tmp_path, results_of(study, data))
    for percent in ("0.001", "2", "37.5", "99.99"):
        cutoff = results_of(f"{study}prevalence: {float(percent) / 100:.7f}", data).tests[0].primary
        found = shown(tab, percent)
        assert (found["ppv"], found["npv"]) == (printed(cutoff.ppv), printed(cutoff.npv))


@pytest.mark.parametrize("stem", ["showcase", "comparison", "chest_pain"])
def test_every_cutoff_gives_the_figures_to_believe(stem, tab, tmp_path_factory):
    tab.open(built_example(stem, tmp_path_factory) / "report.html", 390)
    results = example_results(stem)
    report = ReportContext(results, terms_for(results.study).words)
    headlines = [choice.headline for choice in CalculatorSection(report, report.row_sets[0]).choices]
    assert len(headlines) >= len(results.tests)
    tables = squeezed(tab.evaluate("[...document.querySelectorAll('figure table')].map(t => t.textContent).join()"))
    for headline in headlines:
        assert printed(headline.sensitivity) in tables
        assert printed(headline.specificity) in tables
    assert len(tab.evaluate(CHOICES)) == len(headlines)
    for choice, headline in enumerate(headlines):
        for percent in ("0.03", "4", "99.7", "20"):
            found = shown(tab, percent, choice)
            positive, negative = (post_test(ratio, float(percent) / 100) for ratio in believed_ratios(headline))
            assert (found["ppv"], found["npv"]) == (printed(positive), printed(transformed(negative, lambda x: 1 - x)))
        assert int(found["tp"]) == pytest.approx(200 * headline.sensitivity.value, abs=0.5)
        assert int(found["tn"]) == pytest.approx(800 * headline.specificity.value, abs=0.5)
        assert ("corrected for optimism" in found["basis"]) == (headline.correction == "optimism")


def test_corrected_figures_give_ratios_whose_limits_are_recovered_from_theirs():
    test = example_results("simulated_biomarker").tests[0]
    headline = replace(test.headline, sensitivity=Estimate(0.8, 0.6, 0.9), specificity=Estimate(0.9, 0.8, 1.0))
    assert headline.correction == "optimism"
    positive, negative = believed_ratios(headline)
    assert (positive.value, negative.value, positive.high) == pytest.approx((0.8 / 0.1, 0.2 / 0.9, float("inf")))
    # Donner and Zou 2012: at a limit R, the recovered limit of the numerator less R times the denominator is 0.
    assert 0.8 - positive.low * 0.1 == pytest.approx(hypot(0.2, positive.low * 0.1))
    assert 0.2 - negative.low * 0.9 == pytest.approx(hypot(0.1, negative.low * 0.1))
    assert negative.high * 0.9 - 0.2 == pytest.approx(hypot(0.2, negative.high * 0.1))


def test_it_counts_people_and_suggests_no_prevalence(tab, tmp_path):
    study = COUNTED.replace("{column: x,", f"{{column: x, label: {AWKWARD!r},")
    open_page(tab, tmp_path, results_of(study, "x,y,n\n1,1,90\n0,1,10\n1,0,20\n0,0,80\n"))
    assert tab.evaluate("document.getElementById('calculator-prevalence').value") == ""
    assert tab.evaluate(SHOWN) == {}
    cells = ("people", "tp", "fn", "fp", "tn", "positive", "negative")
    for typed in ("10", " 10 %", "10,0"):
        found = shown(tab, typed)
        assert [found[cell] for cell in cells] == ["1,000", "90", "10", "180", "720", "270", "730"]
        assert (found["rule"], found["ppv"][:3]) == (AWKWARD, "33%")
    assert [shown(tab, "0.01")[cell] for cell in ("people", "present")] == ["10,000", "1"]
    for typed in ("0", "100", "-5", "1 in 10", "1e1", "1,000.5"):
        assert list(shown(tab, typed)) == ["mistake"]


def test_it_starts_from_a_prevalence_that_the_study_states(tab, tmp_path):
    results = results_of(f"{COUNTED}prevalence: 0.025", PERFECT)
    open_page(tab, tmp_path, results)
    found = tab.evaluate(SHOWN)
    assert (found["prevalence"], found["npv"]) == ("2.5%", printed(results.tests[0].primary.npv))


def test_there_is_none_for_agreement_or_where_accuracy_is_withheld():
    none_verified = results_of(VERIFIED_BY_TEST, "x,y,n\n1,1,195\n1,0,232\n0,,1221\n")
    assert none_verified.tests[0].headline.sensitivity is None
    for results in (none_verified, example_results("fda_agreement")):
        page = html_of(document_of(results))
        assert 'id="calculator"' not in page
        assert "script" not in page.partition("<style>")[0]


def test_a_mean_over_readers_is_not_offered():
    calculator = document_of(example_results("reader_study")).calculator
    assert calculator.count("<option") == 1
    assert "Program alone" in calculator


def test_figures_that_flatter_say_so():
    data = "x,y\n" + "".join(f"{number},{int(number % 3 == 0 or number > 14)}\n" for number in range(20))
    study = "dataset: data.csv\nstate: {column: y, positive: 1}\ntests: [{column: x, direction: higher, KEYS}]"
    for keys, warning in (
        ("cutoffs: [{value: 10, prespecified: true}]", None),
        ("cutoffs: [{value: 10, prespecified: false}]", "The cut-off was chosen from these data"),
        ("cutoffs: [10], fitted: true", "The score was fitted to these data"),
    ):
        calculator = document_of(results_of(study.replace("KEYS", keys), data)).calculator
        assert warning in calculator if warning else "too high" not in calculator
