"""What the figures draw, against the raw data."""

import numpy as np
import pytest
from sklearn import metrics

from rocreport.results.plot_data import thinned
from tests.support import results_of
from tests.validation.agreement.generate import simulated

STUDY = "dataset: data.csv\nstate: {column: y, positive: 1}\nanalysis: {resamples: 200}\n"


def analysed(cases, controls, test="direction: higher", more=""):
    data = "x,y\n" + "".join(f"{x},{y}\n" for y, scores in ((1, cases), (0, controls)) for x in scores)
    return results_of(f"{STUDY}tests: [{{column: x, {test}}}]\n{more}", data).tests[0]


@pytest.fixture(scope="module")
def scores():
    rng = np.random.default_rng(1)
    return rng.normal(11, 1, 60).round(1), rng.normal(10, 1, 90).round(1)


@pytest.mark.parametrize(
    ("direction", "operator"), [("higher", ">="), ("higher", ">"), ("lower", "<="), ("lower", "<")]
)
def test_the_histogram_and_the_profile_split_at_the_cutoff_as_its_rule_does(scores, direction, operator):
    costs = "costs: {false_negative: 3, false_positive: 1}"
    test = analysed(*scores, f"direction: {direction}, cutoffs: ['{operator} 10.3']", costs)
    edges, side = np.array(test.distribution.edges), "right" if operator in (">=", "<") else "left"
    assert 10.3 in edges
    assert edges[0] < min(map(min, scores)) and max(map(max, scores)) < edges[-1]
    for heights, values in zip((test.distribution.positive, test.distribution.negative), scores, strict=True):
        assert list(heights) == np.bincount(np.searchsorted(edges, values, side) - 1, minlength=len(edges) - 1).tolist()
    compare = {">=": np.greater_equal, ">": np.greater, "<=": np.less_equal, "<": np.less}[operator]
    detected, alarmed = (compare(values[:, None], test.profile.cutoff).mean(axis=0) for values in scores)
    assert test.profile.sensitivity == pytest.approx(detected)
    assert test.profile.specificity == pytest.approx(1 - alarmed)
    assert test.profile.cost == pytest.approx(0.4 * 3 * (1 - detected) + 0.6 * alarmed)


def test_the_profile_passes_through_every_printed_cutoff(scores):
    cutoffs = "direction: higher, cutoffs: ['> 10.05', cost, closest]"
    test = analysed(*scores, cutoffs, "costs: {false_negative: 3, false_positive: 1}")
    drawn = dict(zip(test.profile.cutoff.tolist(), test.profile.cost.tolist(), strict=True))
    assert [drawn[cutoff.value] for cutoff in test.cutoffs] == pytest.approx([c.cost.test for c in test.cutoffs])
    assert test.profile.cost.min() == pytest.approx(test.cutoffs[1].cost.test)


@pytest.mark.parametrize("cutoff", ["1e20", "-1e20", "1e-90"])
@pytest.mark.parametrize("transform", [np.positive, np.exp], ids=["linear", "logarithmic"])
def test_a_cutoff_far_from_the_data_leaves_the_histogram_over_them(scores, cutoff, transform):
    cases, controls = (transform(values) for values in scores)
    bins = analysed(cases, controls, f"direction: higher, cutoffs: [{cutoff}]").distribution
    assert bins.logarithmic == (transform is np.exp)
    assert 10 < len(bins.positive) < 40
    assert list(bins.positive) == np.histogram(cases, bins.edges)[0].tolist()


def test_zeros_join_the_lowest_logarithmic_bin():
    bins = analysed(2.0 ** np.arange(5, 20), [0, 0, ">0", *2.0 ** np.arange(10)]).distribution
    assert (bins.logarithmic, bins.includes_zero, sum(bins.negative)) == (True, True, 13)
    assert 0 < bins.edges[0] < 1 and bins.negative[0] >= 3


def test_an_empty_level_keeps_its_place():
    bins = analysed("cca", "aac", "levels: [a, b, c]").distribution
    assert (bins.categories, bins.positive, bins.negative) == (("a", "b", "c"), (1, 0, 2), (2, 0, 1))


def test_the_drawn_curves_have_the_printed_areas(scores):
    test = analysed(*scores)
    x, y, _ = metrics.roc_curve(np.arange(150) < 60, np.concatenate(scores), drop_intermediate=False)
    assert set(zip(test.roc.x, test.roc.y, strict=True)) <= set(zip(x, y, strict=True))
    assert np.trapezoid(test.roc.y, test.roc.x) == pytest.approx(test.auc.value)
    steps = test.precision_recall.line
    assert np.trapezoid(steps.y, steps.x) == pytest.approx(test.precision_recall.average_precision.value)


def test_a_thinned_line_stays_within_a_hair_of_the_whole():
    x = np.sort(np.random.default_rng(2).random(50_000))
    line = thinned(x, x**0.2)
    assert len(line.x) < 1700
    assert (line.x[0], line.x[-1]) == (x[0], x[-1])
    assert np.abs(np.interp(x, line.x, line.y) - x**0.2).max() < 1 / 400


def test_net_benefit_and_predictive_values_follow_from_the_validation_table():
    case = simulated(3, 200, ("validation",), ("rounded",), separation=1.5, prevalence=0.4)
    test = case.with_settings(prevalence=0.25, analysis={"decision_curve": True, "resamples": 200}).results.tests[0]
    test = test.validation
    table, curve = test.primary, test.decision_curve
    se, sp = table.tp / (table.tp + table.fn), table.tn / (table.fp + table.tn)
    odds = curve.threshold / (1 - curve.threshold)
    assert curve.test == pytest.approx(0.25 * se - 0.75 * (1 - sp) * odds)
    assert curve.everyone == pytest.approx(0.25 - 0.75 * odds)
    p = test.predictive_curves.prevalence
    assert test.predictive_curves.ppv == pytest.approx(se * p / (se * p + (1 - sp) * (1 - p)))
    assert test.predictive_curves.npv == pytest.approx(sp * (1 - p) / (sp * (1 - p) + (1 - se) * p))
