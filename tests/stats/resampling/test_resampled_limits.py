"""From resamples to limits: the band, the partial area, and the cut-off."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from rocreport.stats.resampling import resampled_limits
from rocreport.stats.resampling.bootstrap import bootstrap
from rocreport.stats.roc.choice import middle_choices
from rocreport.stats.roc.curve import roc_curve
from tests.stats.samples import random_sample
from tests.validation.agreement import formulas


def sensitivity_at(rates, tp, fp):
    """The top of the curve at each false positive rate, along a straight line through ties."""
    found = []
    for alarms in np.round(rates * fp[-1], 9):
        last = np.flatnonzero(fp <= alarms)[-1]
        found.append(np.interp(alarms, fp[last : last + 2], tp[last : last + 2]))
    return np.array(found) / tp[-1]


@pytest.mark.parametrize(
    "settings", [{"rows": 9}, {"rows": 170, "digits": 2}, {"digits": 0, "most_count": 40}, {"clusters": 8}], ids=str
)
def test_each_resamples_curve_is_read_off_at_the_grid(settings):
    sample = random_sample(1, **settings)
    curve = roc_curve(sample)
    points = np.arange(curve.last + 1)
    statistics = {
        "band": resampled_limits.resampled_sensitivity,
        "counts": lambda chunk: np.stack([chunk.cases.at(points), chunk.controls.at(points)], axis=1),
    }
    drawn = bootstrap(sample, curve, statistics, resamples=8, seed=1, name="x", on_progress=lambda done: None)
    for found, counts in zip(drawn["band"], drawn["counts"], strict=True):
        # At 100% false positives the band is set to 1, whatever the resamples say.
        assert found[:-1] == pytest.approx(sensitivity_at(np.arange(100) / 100, *counts))


@pytest.mark.parametrize(("spread", "effect"), [(0, 1), (0, 2.5), (0.1, 2.5)])
def test_the_band_is_the_widest_of_percentiles_wilson_and_the_thresholds_error(spread, effect):
    curve, rates = roc_curve(random_sample(2, 90, digits=2)), np.arange(101) / 100
    x, y = curve.false_positive_rate, curve.sensitivity
    resampled = (np.interp(rates, x, y) + np.linspace(-3, 3, 201)[:, None] * spread).clip(0, 1)
    low, high = resampled_limits.band_limits(curve, resampled, 1.7, 0.05, effect)
    cases, shift = curve.n_cases / effect, 1.7 * np.sqrt(rates * (1 - rates) * effect / curve.n_controls)
    wilson = formulas.wilson(np.interp(rates, x, y) * cases, cases, 1.7)
    moved = np.where(rates < shift, 0, np.interp(rates - shift, x, y)), np.interp(rates + shift, x, y)
    assert low[1:-1] == pytest.approx(np.min([resampled[10], wilson[0], moved[0]], axis=0)[1:-1])
    assert high == pytest.approx(np.max([resampled[190], wilson[1], moved[1]], axis=0))
    assert (low[0], low[-1]) == (0, 1)


def partial(height, sizes, over=("specificity", 0.9, 1), spread=0.01):
    """Resamples that lie evenly within `spread` of the curve's mean height, over a range a tenth wide."""
    resampled = (height + np.linspace(-spread, spread, 201)) / 10
    return resampled_limits.partial_area_interval(height / 10, resampled, over, sizes, stats.norm.isf(0.025), 0.025)


@pytest.mark.parametrize(
    ("height", "sizes", "over", "method"),
    [
        (0.5, (30, 300), ("specificity", 0.9, 1), "bootstrap"),
        (0.5, (300, 30), ("sensitivity", 0.9, 1), "bootstrap"),
        (0.5, (30, 100), ("specificity", 0.7, 0.8), "bootstrap"),
        (0.95, (100, 300), ("specificity", 0.9, 1), "bootstrap"),
        (0.96, (100, 300), ("specificity", 0.9, 1), "bootstrap_wilson"),
        (0.04, (100, 300), ("specificity", 0.9, 1), "bootstrap_wilson"),
        (0.5, (29, 300), ("specificity", 0.9, 1), "bootstrap_wilson"),
        (0.5, (30, 299), ("specificity", 0.9, 1), "bootstrap_wilson"),
        (0.5, (30, 50), ("specificity", 0.9, 1), "bootstrap_wilson"),
        (0.5, (300, 49), ("specificity", 0.9, 1), "point"),
        (0.5, (49, 300), ("sensitivity", 0.9, 1), "point"),
    ],
)
def test_a_partial_areas_method_follows_the_counts_behind_it(height, sizes, over, method):
    found = partial(height, sizes, over)
    assert found.method == method
    if method == "bootstrap":
        assert (found.low, found.high) == pytest.approx((height / 10 - 0.00095, height / 10 + 0.00095))
    if method == "point":
        assert (found.low, found.high, found.withheld) == (None, None, "too_few")


@pytest.mark.parametrize(("count", "spread"), [(20, 0), (18, 0.01), (0, 0)])
def test_a_sparse_partial_area_has_scipys_wilson_limits_in_the_smaller_group(count, spread):
    found, wilson = (
        partial(count / 20, (20, 400), spread=spread),
        stats.binomtest(count, 20).proportion_ci(0.95, "wilson"),
    )
    assert (found.low * 10, found.high * 10) == pytest.approx(wilson)


def test_resamples_that_vary_more_lower_the_effective_size():
    found = partial(0.8, (100, 100), spread=0.15)
    size = 0.8 * 0.2 / np.linspace(-0.15, 0.15, 201).var(ddof=1)
    # Ten controls are in reach, so the critical value is Student's on 9 degrees of freedom.
    low, _ = proportion_confint(0.8 * size, size, alpha=2 * stats.norm.sf(stats.t.isf(0.025, 9)), method="wilson")
    # Wilson's is the further below, and the percentile above.
    assert (found.low * 10, found.high * 10) == pytest.approx((low, 0.8 + 0.95 * 0.15))


def test_a_curve_that_hardly_a_control_in_reach_lowers_counts_as_no_more_than_those():
    # Statsmodels' Wilson limit for 98% of the 40 controls in reach, and not of the 100 cases.
    low, _ = proportion_confint(0.98 * 40, 40, method="wilson")
    assert partial(0.98, (100, 400)).low * 10 == pytest.approx(low)


def test_the_middle_choices_are_rounded_outwards():
    choices = np.column_stack([np.arange(10, 21), np.zeros((11, 2))])
    assert middle_choices(choices, 0.17) == (11, 19)
