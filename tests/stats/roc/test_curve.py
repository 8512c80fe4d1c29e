"""The empirical curve, its areas, and the smoothed curves."""

import numpy as np
import pytest
from scipy import special, stats

from rocreport.stats.arrays import quantiles
from rocreport.stats.estimate import Method
from rocreport.stats.roc import area, smoothing
from rocreport.stats.roc.area import mann_whitney_p
from rocreport.stats.roc.curve import curve_from_rates, roc_curve
from tests.stats.samples import curve_of, random_sample, sample_of, wins, written_out


@pytest.mark.parametrize("most_count", [1, 2, 9])
def test_the_curve_counts_those_at_or_above_each_score(most_count):
    for seed in range(10):
        sample = random_sample(seed, most_count=most_count)
        curve, (cases, controls) = roc_curve(sample), written_out(sample)
        assert curve.threshold.tolist() == [np.inf, *sorted(set(sample.score), reverse=True)]
        assert curve.tp.tolist() == [(cases >= at).sum() for at in curve.threshold]
        assert curve.fp.tolist() == [(controls >= at).sum() for at in curve.threshold]
        assert area.auc(curve) == pytest.approx(wins(cases, controls).mean())
        for at in (-9, 0, 0.05, 0.5, 9):
            assert curve.tp[curve.point_at(at)] + curve.fp[curve.point_at(at)] == sample.count[sample.score >= at].sum()


@pytest.mark.parametrize("zeros", [(0.0, -0.0), (-0.0, 0.0), (-0.0, -0.0)])
def test_the_two_zeros_are_one_score(zeros):
    assert repr(curve_of(zeros[:1], zeros[1:]).threshold.tolist()) == "[inf, 0.0]"


def test_vertices_are_the_corners():
    assert curve_of([9, 8, 7, 3], [6, 5, 4, 3, 2, 1]).vertices().tolist() == [0, 3, 6, 7, 9]


def test_published_points_gain_the_two_ends():
    curve = curve_from_rates(np.array([2.0, 1]), np.array([0.57, 0.987654321]), np.array([0.1, 0.4]))
    assert curve.threshold.tolist() == [np.inf, 2, 1, -np.inf]
    assert curve.sensitivity.tolist() == [0, 0.57, 0.987654321, 1]
    assert curve.false_positive_rate.tolist() == [0, 0.1, 0.4, 1]
    assert area.auc(curve) == pytest.approx(np.trapezoid(curve.sensitivity, curve.false_positive_rate))


@pytest.mark.parametrize(
    ("measure", "start", "end", "expected"),
    [
        ("specificity", 0, 1, 0.2 * 0.6 + 0.8 * 0.9),
        ("specificity", 0.9, 1, 0.1 * 0.5),
        ("specificity", 0.6, 0.9, 0.1 * 0.7 + 0.2 * 0.825),
        ("sensitivity", 0.9, 1, 0.1 * 0.2),
        ("sensitivity", 0.2, 0.6, 0.2 + 0.2 * 0.95),
    ],
)
def test_partial_areas_counted_by_hand(measure, start, end, expected):
    x, y = np.array([0, 0, 0.2, 1]), np.array([0, 0.4, 0.8, 1])
    assert area.partial_area(x, y, measure, start, end) == pytest.approx(expected)
    both = area.partial_area(np.array([x, x]), np.array([y, x]), measure, start, end)
    assert both == pytest.approx([expected, area.chance_area(start, end)])


def test_mcclishs_scale_runs_from_chance_to_perfection():
    assert [area.standardised_area(raw, 0.6, 0.9) for raw in (0.075, 0.3)] == pytest.approx([0.5, 1])
    # pROC: auc(aSAH$outcome, aSAH$s100b, partial.auc = c(1, 0.9), partial.auc.correct = TRUE)
    assert area.standardised_area(0.0327574526, 0.9, 1) == pytest.approx(0.6460919, abs=1e-7)


def test_precision_and_its_average():
    assert area.precision(0.9, 0.2, 0.1) == pytest.approx(0.09 / 0.27)
    assert area.average_precision(np.array([0.25, 0.25, 1]), np.array([1, 0.5, 0.6])) == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("scale", "edges", "words"),
    [
        ("traditional", [0.6, 0.7, 0.8, 0.9], ["fail", "poor", "fair", "good", "excellent"]),
        ("strict", [0.5, 0.75, 0.92, 0.97], ["below chance", "fair", "good", "very good", "excellent"]),
    ],
)
def test_a_grade_starts_at_its_edge(scale, edges, words):
    assert [area.grade(edge, scale) for edge in edges] == words[1:]
    assert [area.grade(edge - 1e-9, scale) for edge in edges] == words[:-1]


@pytest.mark.parametrize(("cases", "controls"), [(1, 1), (2, 2), (3, 12), (12, 3), (49, 20), (50, 20), (20, 50)])
@pytest.mark.parametrize("digits", [0, 9])
def test_mann_and_whitneys_p(cases, controls, digits):
    for seed, gap in enumerate((-1, 0, 0, 1, 5)):
        x, y = np.split(np.random.default_rng(seed).normal(size=cases + controls).round(digits), [cases])
        distinct = len({*(x + gap), *y})
        exact = distinct == cases + controls and max(cases, controls) < 50
        p = stats.mannwhitneyu(x + gap, y, method="exact" if exact else "asymptotic").pvalue
        method = Method.MANN_WHITNEY_EXACT if exact else Method.MANN_WHITNEY_NORMAL
        assert mann_whitney_p(curve_of(x + gap, y)) == (
            None if distinct == 1 else (pytest.approx(p, rel=1e-9, abs=0), method)
        )


def test_quantiles_of_counts_are_those_of_the_values_written_out():
    values, count, levels = np.array([1.0, 2, 4, 8, 16]), np.array([2, 0, 1, 4, 1]), np.linspace(0, 1, 21)
    assert quantiles(values, count, levels) == pytest.approx(np.quantile(np.repeat(values, count), levels))


def test_both_smoothers_recover_a_binormal_curve():
    normal = special.ndtri((np.arange(2500) + 0.5) / 2500)
    curve = curve_of(1.5 + 2 * normal, normal)
    fit = smoothing.binormal(curve)
    assert (fit.intercept, fit.slope) == pytest.approx((0.75, 0.5), abs=0.005)
    for found, tolerance in ((fit, 0.001), (smoothing.kernel(curve), 0.005)):
        x, y = found.false_positive_rate, found.sensitivity
        assert found.auc == pytest.approx(special.ndtr(1.5 / 5**0.5), abs=tolerance)
        assert np.trapezoid(y, x) == pytest.approx(found.auc, abs=0.001)
        assert [x[0], y[0], x[-1], y[-1]] == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("cases", "controls", "has_binormal", "has_kernel"),
    [
        ([4, 5, 6], [1, 2, 3], False, True),
        ([2, 2], [1, 3], False, False),
        ([1, 3], [2, 2], False, False),
        ([1, 5], [2, 3, 4], False, True),
        ([2, 3, 4], [1, 5], False, True),
        ([1, 2, 3], [1, 2, 3], True, True),
        ([1, 3, 4, 6], [0, 2, 5], True, True),
        ([1, 3, 5, 6], [0, 2, 4, 7], True, True),
        ([0, 2, 4, 7], [1, 3, 5, 6], True, True),
        ([1e-320, 2e-320], [1, 2], False, False),
    ],
)
def test_a_smoother_needs_enough_spread(cases, controls, has_binormal, has_kernel):
    curve = curve_of(cases, controls)
    assert (bool(smoothing.binormal(curve)), bool(smoothing.kernel(curve))) == (has_binormal, has_kernel)


def test_the_binormal_fit_is_procs():
    # pROC: coef(smooth(roc(cases = ..., controls = ..., direction = "<"))$model), turned round
    fit = smoothing.binormal(curve_of([12, 10, 9, 7, 7, 4, 3], [13, 8, 7, 6, 5, 5, 2, 1]))
    assert (fit.intercept, fit.slope) == pytest.approx((0.49729376, 1.03595227))


@pytest.mark.parametrize(
    "cases",
    [[3, 3, 4, 5, 5, 6, 6], [2, 4, 4.2, 4.3, 4.5, 5, 30], [1, 4, 4, 4, 4, 4, 9]],
    ids=["deviation", "quartiles", "no quartile range"],
)
@pytest.mark.parametrize("unit", [0.01, 1000])
def test_the_kernel_curve_has_silvermans_bandwidth_in_each_state(cases, unit):
    cases, controls = np.array(cases) * unit, np.array([1, 2, 2, 3, 4.5]) * unit
    # R's bw.nrd0.
    widths = [
        0.9 * (min(x.std(ddof=1), stats.iqr(x) / 1.34) or x.std(ddof=1)) / len(x) ** 0.2 for x in (cases, controls)
    ]
    found = smoothing.kernel(curve_of(cases, controls))
    assert found.auc == pytest.approx(special.ndtr((cases[:, None] - controls) / np.hypot(*widths)).mean(), rel=1e-12)
    at = np.linspace(10, -10, 2000)[:, None] * unit
    y, x = (
        special.ndtr((scores - at) / width).mean(axis=1)
        for scores, width in zip((cases, controls), widths, strict=True)
    )
    drawn = np.interp(np.arange(1, 100) / 100, found.false_positive_rate, found.sensitivity)
    assert drawn == pytest.approx(np.interp(np.arange(1, 100) / 100, x, y), abs=0.003)


def test_quantiles_stand_in_evenly_for_very_many_scores():
    scores = np.random.default_rng(1).normal(size=2100)
    assert smoothing.kernel(curve_of(scores, [-0.5, 0.5])).auc + smoothing.kernel(
        curve_of(-scores, [-0.5, 0.5])
    ).auc == pytest.approx(1)


def test_a_sample_may_lack_a_state():
    assert [sample_of(*scores).has_both_states for scores in (([1], [2]), ([1], []), ([], [2]))] == [True, False, False]
