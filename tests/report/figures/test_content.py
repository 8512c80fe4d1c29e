"""The figures say what the data say. Expected counts are read off the rows in each test."""

import re
from dataclasses import replace

import numpy as np
import pytest

from rocreport.report.figures import style
from rocreport.report.figures.roc import MOST_NAMED
from rocreport.report.formatting import plain
from rocreport.results.participants import Departure
from tests.report.designs import document_of
from tests.report.figures.drawing import figure_of, sentence
from tests.report.figures.gallery import LONG, charts, charts_of, study
from tests.support import results_of

pytestmark = pytest.mark.slow

HEAD = "dataset: {path: data.csv, count: n}\nstate: {column: d, positive: 1}\nanalysis: {resamples: 200}\n"
# Results 1 to 4: 40, 30, 20 and 10 people without the condition, and 5, 10, 15 and 20 with it.
SCORES = "x,d,n\n1,0,40\n2,0,30\n3,0,20\n4,0,10\n1,1,5\n2,1,10\n3,1,15\n4,1,20\n"


def scored(kind, test, data=SCORES, more=""):
    results = results_of(f"{HEAD}{more}tests: [{{column: x, {test}}}]", data)
    return getattr(charts_of(results), kind)(results.tests[0] if kind == "flow_diagram" else results.tests)


def axes_of(chart):
    return figure_of(chart).axes[0]


def lines(axes, look):
    """The points of each line that has this colour and width, and no markers."""
    wanted = (look["color"], look["linewidth"], "None")
    return [
        one.get_xydata() for one in axes.lines if (one.get_color(), one.get_linewidth(), one.get_marker()) == wanted
    ]


def rings(axes):
    return [tuple(one.get_xydata()[0]) for one in axes.lines if one.get_markerfacecolor() == style.WHITE]


@pytest.mark.parametrize("kind", ["roc_overlay", "roc_curves"])
def test_the_curve_and_its_cutoff(kind):
    axes = axes_of(scored(kind, "direction: higher, cutoffs: 3"))
    assert rings(axes) == [pytest.approx((30 / 100, 35 / 50))]
    assert np.allclose(lines(axes, style.FIRST)[0], [(0, 0), (0.1, 0.4), (0.3, 0.7), (0.6, 0.9), (1, 1)])
    assert axes.get_xlim() == axes.get_ylim() == (0, 1) and axes.bbox.width == pytest.approx(axes.bbox.height)


def test_page_one_shows_the_validation_rows():
    results = study("comparison")
    test = results.tests[0]
    chart, held_out = charts_of(results).roc_overlay(test.reported), test.primary.validation
    assert f"AUC {test.validation.auc.value:.2f}" in sentence(chart)
    rates = (held_out.fp / (held_out.fp + held_out.tn), held_out.tp / (held_out.tp + held_out.fn))
    assert rings(axes_of(chart)) == [pytest.approx(rates)]


# A third of the negatives and all the positives were verified, at each site. Weighted back, site A has 40 true and
# 15 false negatives, and 20 false positives and 75 true negatives.
VERIFIED = "x,d,site,n\n" + "".join(
    f"{x},{d},{site},{n}\n" for site in "AB" for x, d, n in ((2, 1, 40), (2, 0, 20), (1, 1, 5), (1, 0, 25), (1, "", 60))
)


def test_where_verification_matters_the_figures_are_the_corrected_ones():
    test, more = "direction: higher, cutoffs: 2", "subgroups: site\n"
    head = HEAD.replace("positive: 1", "positive: 1, verified_by: x")
    results = results_of(f"{head}{more}tests: [{{column: x, {test}}}]", VERIFIED)
    overlay, (forest,) = (
        charts_of(results).roc_overlay(results.tests),
        charts_of(results).subgroup_forests(results.tests[0]),
    )
    points = [line.get_xydata().tolist() for line in axes_of(overlay).lines if line.get_color() == style.BLUE]
    corner, area = pytest.approx([20 / 95, 40 / 55]), (40 / 55 + 75 / 95) / 2
    assert points == [[[0, 0], corner, [1, 1]], [corner]]
    assert f"AUC {area:.2f}" in sentence(overlay)
    for axes, expected in zip(figure_of(forest).axes, (area, 40 / 55, 75 / 95), strict=True):
        drawn = [x for line in axes.lines if line.get_marker() != "None" for x in line.get_xdata()]
        assert drawn == pytest.approx([expected] * 3)


def test_the_legend_names_no_test_that_is_not_drawn():
    chart = scored("roc_overlay", "label: Ferritin, direction: higher, cutoffs: 3")
    assert "Ferritin" in sentence(chart)
    assert "Ferritin" not in sentence(replace(chart, traces=[replace(chart.traces[0], curve=None, points=())]))


def test_the_legend_moves_below_a_curve_that_would_cross_it():
    for direction, below in (("higher", False), ("lower", True)):
        data = "x,d,n\n1,0,90\n2,0,9\n3,0,1\n1,1,1\n2,1,9\n3,1,90\n"
        figure = figure_of(scored("roc_overlay", f"direction: {direction}, cutoffs: 2", data))
        assert (figure.legends[0].get_window_extent().y1 < figure.axes[0].bbox.y0) == below


def test_the_overlay_names_the_tests_that_it_can_tell_apart():
    chart = charts(study("thirty"))["roc_overlay"]
    assert sentence(chart).count("AUC") == MOST_NAMED == len({look["linestyle"] for look in style.SERIES})
    assert "23 other tests" in sentence(chart)
    assert len(lines(axes_of(chart), style.BACKGROUND)) == 23


RULES = [
    # the test, the results below the line, the cut-off's place on the axis, and its sensitivity
    ("direction: higher, cutoffs: 3", 2, 3, 35 / 50),
    ("direction: higher, cutoffs: '> 3'", 3, 4, 20 / 50),
    ("direction: higher, cutoffs: 1.5", 1, 2, 45 / 50),
    ("direction: lower, cutoffs: 3", 3, 3, 30 / 50),
    ("direction: lower, cutoffs: '< 3'", 2, 2, 15 / 50),
    ("levels: [1, 2, 3, 4], cutoffs: '> 2'", 2, 2, 35 / 50),
]


@pytest.mark.parametrize(("test", "below", "place", "sensitivity"), RULES)
def test_the_cutoff_is_marked_where_its_rule_parts_the_results(test, below, place, sensitivity):
    axes = axes_of(scored("results_by_state", test))
    assert sum(axes.get_yticks() < lines(axes, style.CUTOFF)[0][0, 1]) == below
    axes = axes_of(scored("threshold_profile", test))
    assert lines(axes, style.DOTTED)[0][0, 0] == place
    assert np.interp(place, *lines(axes, style.FIRST)[0].T) == pytest.approx(sensitivity)


def test_a_censored_result_is_a_category_below_its_limit():
    axes = axes_of(scored("results_by_state", "direction: higher, cutoffs: 2", SCORES.replace("\n1,", "\n<2,")))
    assert [label.get_text() for label in axes.get_yticklabels()] == ["<2", "2", "3", "4"]
    assert lines(axes, style.CUTOFF)[0][0, 1] == 0.5


def test_bars_are_shares_of_each_state_on_one_scale():
    axes = axes_of(scored("results_by_state", "direction: higher, cutoffs: 3"))
    bars = sorted((path.get_extents() for one in axes.collections for path in one.get_paths()), key=lambda b: b.x0)
    lengths = np.array([bar.width for bar in bars])
    assert lengths / lengths[0] * 0.4 == pytest.approx([0.4, 0.3, 0.2, 0.1, 0.1, 0.2, 0.3, 0.4])


@pytest.mark.parametrize("index", range(3))
def test_the_dots_on_each_side_of_the_cutoff_are_the_two_by_two_table(index):
    results = study("three")
    test = results.tests[index]
    axes = axes_of(charts_of(results).results_by_state([test]))
    cutoff = lines(axes, style.CUTOFF)[0][0, 1]
    dots = {round(line.get_xdata().mean()): line.get_ydata() for line in axes.lines if line.get_marker() == "o"}
    assert [len(dots[0]), len(dots[1])] == [100, 50]
    positive = [sum((dots[state] > cutoff) == (test.direction == "higher")) for state in (0, 1)]
    assert positive == [test.primary.fp, test.primary.tp]


@pytest.mark.parametrize(
    ("miss", "region", "cheapest"),
    [
        # The slope is (100/50)/miss, through (0, 0) if it is steep and (1, 1) if not (Metz 1978).
        (1, {(0, 0), (0.5, 1), (0, 1)}, (0.1, 0.4)),
        (4, {(0, 0.5), (1, 1), (0, 1)}, (0.6, 0.9)),
    ],
)
def test_the_useful_region_and_the_touching_point(miss, region, cheapest):
    costs = f"costs: {{false_negative: {miss}, false_positive: 1}}\n"
    axes = axes_of(scored("cost_space", "direction: higher, cutoffs: 3", more=costs))
    assert set(map(tuple, axes.collections[0].get_paths()[0].vertices.round(9))) == region
    assert rings(axes) == [pytest.approx(cheapest)]


def test_utilities_are_drawn_as_gains():
    outcomes = "utilities: {false_negative: -4, false_positive: -1, true_positive: 0, true_negative: 0}\n"
    axes = axes_of(scored("cost_by_cutoff", "direction: higher, cutoffs: 3", more=outcomes))
    assert axes.get_ylabel() == "Utility per participant"
    assert lines(axes, style.FIRST)[0][:, 1] * 150 == pytest.approx([-100, -80, -90, -130])


def test_the_flow_diagram_counts_everyone():
    text = """
        dataset: {path: data.csv, count: n}
        state: {column: d, positive: 1, negative: 0, indeterminate: u}
        exclude:
          - {column: age, below: 18, reason: Children}
          - {column: age, above: 200, reason: Nobody, none: true}
        stard: {screened_out: [{reason: Declined, count: 1000}]}
        tests: [{column: x, label: Strip, positive: p, negative: m, indeterminate: void}]
    """
    rows = "x,d,age,n\np,1,9,3\n,1,40,4\np,1,40,30\np,0,40,5\np,u,40,2\nm,1,40,6\nm,0,40,50\nm,,40,7\nvoid,,40,8\n"
    results = results_of(text, rows)
    assert sentence(charts_of(results).flow_diagram(results.tests[0])) == (
        "Potentially eligible participants n = 1,115 Excluded n = 1,003 Declined 1,000 Children 3 "
        "Eligible participants n = 112 "
        "40 with the condition, 55 without it, 2 inconclusive, 15 with no reference standard "
        "No index test result n = 4 Target condition present 4 Index test n = 108 Strip Usable results, n = 100: "
        "36 with the condition, 55 without it, 2 inconclusive, 7 with no reference standard "
        "Index test negative n = 63 Index test positive n = 37 Index test indeterminate n = 8 "
        "No reference standard n = 7 Reference standard n = 56 Reference standard n = 37 No reference standard n = 8 "
        "Final diagnosis Target condition present 6 Target condition absent 50 "
        "Final diagnosis Target condition present 30 Target condition absent 5 Inconclusive 2"
    )


def test_reasons_beyond_a_page_are_counted_together():
    text = sentence(charts(study("at the limits"))["flow-0"])
    others, count = map(int, re.search(r"(\d+) other reasons (\d+)", text).groups())
    assert (text.count("Plasma") + others, count) == (200, 2 * others)


def screened_out(reasons):
    """Set after the analysis, since a study file may not hold the longest of these texts."""
    results = study("unverified")
    people = results.participants
    departures = tuple(Departure(reason, 2) for reason in reasons)
    people = replace(people, screened_out=departures, screened=people.total + 2 * len(reasons))
    return replace(results, participants=people)


def test_twelve_reasons_of_two_lines_are_all_named():
    reasons = [f"{LONG} {number}, as the protocol says" for number in range(12)]
    results = screened_out(reasons)
    assert all(reason in sentence(charts_of(results).flow_diagram(results.tests[0])) for reason in reasons)
    assert not charts_of(results).omits_reasons(results.tests)


@pytest.mark.parametrize("reasons", [["word " * 960], ["Declined", "W" * 4800], [LONG] * 70], ids=len)
def test_reasons_that_a_page_cannot_hold_are_left_to_a_table(reasons):
    results = screened_out(reasons)
    chart = charts_of(results).flow_diagram(results.tests[0])
    assert chart.height_mm <= 215 and "other reason" in sentence(chart)
    assert charts_of(results).omits_reasons(results.tests)


@pytest.mark.parametrize("count", [12, 40])
def test_the_report_prints_every_reason_somewhere(count):
    reasons = [f"{LONG} {number}, as the protocol says" for number in range(count)]
    document = document_of(screened_out(reasons))
    flow = next(figure.chart for figure in document.figures if figure.id == "figure-flow-1")
    printed = sentence(flow) + plain(document.markup)
    assert all(reason in printed for reason in reasons)
    assert ('id="table-exclusions"' in document.markup) == (count == 40)


def test_a_symbol_stands_for_one_thing():
    assert "Other cut-offs" in sentence(charts(study("at the limits"))["roc_curves-0"])
    chart = scored("roc_curves", "direction: higher, unit: g, cutoffs: [3, 2, 4]")
    assert re.findall(r": ≥ (\d) g( \(primary\))?", sentence(chart)) == [("3", " (primary)"), ("2", ""), ("4", "")]
    assert len({line.get_marker() for line in axes_of(chart).lines} - {"None"}) == 3
    assert "prespecified" not in sentence(chart).lower()


def test_the_flow_diagram_leaves_out_what_is_empty():
    chart = scored("flow_diagram", "direction: higher, cutoffs: 3")
    assert not re.search("Excluded|Potentially|No |ndeterminate", sentence(chart))


def test_the_development_rows_leave_the_flow_diagram():
    results = study("comparison")
    people = results.participants
    expected = f"Development cohort n = {people.development.total} Validation cohort n = {people.validation.total}"
    assert expected in sentence(charts_of(results).flow_diagram(results.tests[0].validation))


def test_the_forest_plot_puts_the_margin_and_the_limits_on_one_scale():
    results = study("two")
    chart, difference = charts_of(results).comparison_forest(results.comparisons), results.comparisons[0].auc_difference
    axes = axes_of(chart)
    assert [lines(axes, look)[0][0, 0] for look in (style.AXIS, style.THIN_SECOND)] == [0, -0.05]
    assert lines(axes, style.line(style.BLUE, 0.9))[0][:2, 0].tolist() == [difference.low, difference.high]
    assert axes.get_xlim()[0] < -0.05 and difference.high < axes.get_xlim()[1]


@pytest.mark.parametrize("name", ["agreement", "fda_agreement"])
def test_no_figure_claims_accuracy_against_a_comparator(name):
    for kind, chart in charts(study(name)).items():
        assert not re.search("sensitiv|specific|reference standard|diagnosis|condition", sentence(chart), re.I), kind
