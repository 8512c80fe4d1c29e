"""The standard and the full report, sections left out, and tables that run over a page."""

import random
import re
from dataclasses import replace
from functools import cache

import pytest
import yaml
from matplotlib.figure import Figure

from rocreport.errors import InputError
from rocreport.report.figures.nomogram import Nomogram, NomogramChart
from rocreport.report.figures.render import to_svg
from rocreport.report.formats.pdf import lay_out
from tests.report.designs import COUNTED, cells_of, document_of, page_of, random_results, simulated_data, text_of
from tests.report.figures.drawing import figure_of, flaws
from tests.support import example_results, loaded_of, results_of

pytestmark = pytest.mark.slow

STUDY = {
    "dataset": "data.csv",
    "state": {"column": "y", "positive": 1},
    "tests": [
        {"column": "a", "direction": "higher"},
        {"column": "b", "direction": "higher"},
        {"column": "level", "direction": "higher"},
    ],
    "costs": {"false_negative": 3, "false_positive": 1},
    "analysis": {"resamples": 200},
}
DATA = simulated_data(random.Random(1), 113, 0, 0)
OMITTABLE = ("results", "roc", "cutoffs", "costs", "comparisons", "paper", "checklist")
# Sensitivity 80% and specificity 90%, at a prevalence of 10%.
TABLE = "x,y,n\n1,1,80\n0,1,20\n1,0,90\n0,0,810\n"


@cache
def three_tests():
    return results_of(yaml.safe_dump(STUDY), DATA)


def with_report(results, **settings):
    report = results.study.report.model_copy(update=settings)
    return replace(results, study=results.study.model_copy(update={"report": report}))


def ids(page):
    return {re.sub(r"-\d+$", "", figure["id"]) for figure in page("figure")}


def pages_of(document):
    """The text of each page, margins and all."""
    svgs = {figure.id: to_svg(figure.chart, document.fonts, figure.id) for figure in document.figures}
    boxes = (page._page_box.descendants() for page in lay_out(document, svgs).pages)
    return [" ".join(box.text for box in each if hasattr(box, "text")) for each in boxes]


def test_three_tests_with_costs_take_nine_pages_at_most():
    document = document_of(three_tests())
    assert len(pages_of(document)) <= 9
    names = [figure.id.removeprefix("figure-") for figure in document.figures]
    assert names == ["overview", "flow-1", "results-1", "roc-1", "space-1"]
    text = text_of(page_of(three_tests())).lower()
    assert all(
        words in text for words in ("gini", "closest to the corner", "at selected cut-offs", "indifference line")
    )


def test_the_full_report_adds_the_rest():
    standard, full = page_of(three_tests()), page_of(with_report(three_tests(), detail="full"))
    extras = ("precision", "profile", "predictive", "nomogram", "cost", "decision", "forest")
    assert ids(full) - ids(standard) == {
        "table-ranks",
        "table-ratios",
        "table-shifts",
        *(f"figure-{name}" for name in extras),
    }
    assert len(full.select("[id^=figure-flow]")) == 3
    for source in ("Saito", "Vickers", "Fagan"):
        assert (source in text_of(standard), source in text_of(full)) == (False, True)


def test_what_the_study_names_is_in_the_standard_report():
    tests = [{"column": "a", "direction": "higher", "cutoffs": [0.5, 1.5]}]
    analysis = {"resamples": 200, "decision_curve": True, "nomogram": True, "prevalences": ["30%", "0.2%"]}
    page = page_of(results_of(yaml.safe_dump(STUDY | {"tests": tests, "analysis": analysis}), DATA))
    assert {"figure-decision", "figure-nomogram"} <= ids(page)
    assert cells_of(page.find(id="table-prevalences"))[1] == ["0.2%", "30%"]
    assert "≥ 1.5" in text_of(page.find(id="table-rates"))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("settings", [{"detail": "full"}, {"omit": OMITTABLE[:4] + OMITTABLE[5:]}])
def test_pointers_follow_whatever_is_shown(seed, settings):
    page = page_of(with_report(random_results(seed), **settings))
    assert not re.search("not shown(?! for | apart)", text_of(page))
    linked = {link["href"][1:] for link in page("a", href=re.compile("^#"))}
    assert linked <= {tag["id"] for tag in page(id=True)}
    assert {table["id"] for table in page("figure", class_="table")} <= linked


def test_omitted_sections_are_named_and_the_answer_stays():
    whole, page = page_of(three_tests()), page_of(with_report(three_tests(), omit=OMITTABLE))
    assert not {section["id"] for section in page("section")} & set(OMITTABLE)
    assert len(page.select("nav .left-out")) == len(OMITTABLE)
    assert "“Costs”, “Comparisons”" in text_of(page.find(id="provenance"))
    assert "Holm" in text_of(whole) and "Holm" not in text_of(page)
    assert "not shown" not in text_of(page)
    for kept in ("table-summary", "table-areas", "table-criteria", "table-rates"):
        assert cells_of(page.find(id=kept)) == cells_of(whole.find(id=kept))
    assert len(page.select(".cautions p")) == len(whole.select(".cautions p"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"report": {"omit": "Subgroups"}}, "needs in order to judge the answer"),
        ({"report": {"omit": ["paper", "discussion"]}}, "needs in order to judge the answer"),
        ({"report": {"omit": "comparisons"}, "analysis": {"margin": 0.1}}, "verdicts on non-inferiority"),
        ({"design": "case-control", "analysis": {"nomogram": True}}, "nomogram cannot do without one"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(InputError, match=message):
        loaded_of(yaml.safe_dump(STUDY | settings), DATA)


def test_predictive_values_follow_the_prevalence():
    # By hand: at 1%, 0.008 / (0.008 + 0.099) and 0.891 / (0.891 + 0.002); at 50%, 0.8 / 0.9 and 0.9 / 1.1.
    ppv, npv = cells_of(page_of(results_of(COUNTED, TABLE)).find(id="table-prevalences"))[2:]
    assert [cell.split()[0] for cell in (ppv[-5], npv[-5], ppv[-1], npv[-1])] == ["7.5%", "99.78%", "89%", "82%"]


@pytest.mark.parametrize(
    ("prevalence", "ratio", "before", "through", "after"),
    [(0.5, 1, "50", "1", "50"), (0.01, 100, "1", "100", None), (0.1, 1, "10", "1", "10")],
)
def test_the_nomograms_line_passes_through_its_three_values(prevalence, ratio, before, through, after):
    figure = Figure()
    NomogramChart(170, [Nomogram("", prevalence, [(ratio, "")])], ("", "", "")).draw(figure)
    (axes,) = figure.axes
    scales = {}
    for text in axes.texts:
        scales.setdefault(text.get_position()[0], {})[text.get_text()] = text.get_position()[1]
    left, middle, right = (scales[x] for x in sorted(scales))
    start, end = axes.lines[3].get_ydata()
    assert (start, (start + end) / 2) == pytest.approx((left[before], middle[through]))
    assert end == pytest.approx(right[after or "50"], abs=0.05)  # 1 to 99 times 100 is all but even odds


def test_only_a_page_that_starts_within_a_table_says_continued():
    document = document_of(results_of(COUNTED, TABLE))

    def table(number, rows):
        body = "<tr><td>x</td></tr>" * rows
        inner = f'<table data-continued="Table {number}, continued"><tbody>{body}</tbody></table>'
        return f'<figure class="table long" style="break-before: page"><figcaption>C</figcaption>{inner}</figure>'

    pages = pages_of(replace(document, markup=table(1, 70) + table(2, 3) + table(3, 120), figures=()))
    assert [re.findall(r"Table (\d), continued", page) for page in pages] == [[], ["1"], [], [], ["3"], ["3"]]
    assert all(table.get("data-continued") for table in page_of(three_tests())("table"))


@pytest.mark.parametrize("prevalence", [1e-4, 1e-5, 1e-9])
def test_a_rare_condition_widens_the_nomograms_scales(prevalence):
    panel = Nomogram("A", prevalence, [(9, "Positive"), (0.2, "Negative")])
    assert [bool(line) for line in panel.lines] == [prevalence > 1e-9] * 2
    assert flaws(figure_of(NomogramChart(170, [panel] * 4, ("Before", "Ratio", "After")))) == []


@pytest.mark.parametrize("stem", ["showcase", "comparison", "clustered", "simulated_biomarker"])
def test_no_table_is_mostly_dashes_and_no_sentence_only_announces_one(stem):
    page = page_of(example_results(stem))
    for table in page.select("main > section table"):
        cells = [text_of(cell) for cell in table("td")]
        assert 4 * sum(cell.startswith("–") for cell in cells) < len(cells)
    prose = " ".join(map(text_of, page("p")))
    assert not re.findall(r"(?:^|\. )(?:Table|Figure)s? \d+.{30}", prose)
