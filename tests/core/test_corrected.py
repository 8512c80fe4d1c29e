"""The figures corrected for optimism: their values, their limits, and which cut-offs have them."""

from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import inf

import pytest
from scipy import stats

from rocreport.stats.resampling.optimism import recovered_ratio_limits, shifted_limits
from tests.core.test_known_values import COUNTED, XY, YOUDEN, first_test, with_limits, xy
from tests.report.designs import page_of, text_of
from tests.support import results_of
from tests.validation.coverage import resampled
from tests.validation.coverage.populations import population, states
from tests.validation.coverage.test_slice import totals

# Youden's index and the distance to the corner both choose 10.
SEPARATED = xy([2, 4, 6, *range(10, 22)], [*range(9), 1.5, 2.5, 3.5, 11.5, 13.5, 16.5])
BARELY_NINETY = "x,y,n\n0,1,10\n1,1,20\n2,1,70\n0,0,70\n1,0,5\n2,0,25\n"


def cutoffs(asked, more="", data=SEPARATED):
    return first_test(XY + f"tests: [{{column: x, direction: higher, {more}cutoffs: [{asked}]}}]", data)["cutoffs"]


def rates(threshold, cases, controls):
    return Fraction(sum(x >= threshold for x in cases), len(cases)), Fraction(
        sum(x < threshold for x in controls), len(controls)
    )


@cache
def youdens(cases, controls):
    """The most sensitive of the best thresholds, unless calling everyone positive does as well."""
    return max([0, *sorted(cases)], key=lambda threshold: sum(rates(threshold, cases, controls)))


def mean_over_resamples(statistic, sample):
    drawn = product(*([tuple(sorted(each)) for each in product(state, repeat=len(state))] for state in sample))
    return tuple(sum(column) / len(column) for column in zip(*map(statistic, drawn), strict=True))


@cache
def optimism(sample):
    def gain(resample):
        there, here = (rates(youdens(*resample), *each) for each in (resample, sample))
        return there[0] - here[0], there[1] - here[1]

    return mean_over_resamples(gain, sample)


@pytest.mark.slow
def test_the_correction_is_efrons_over_every_possible_resample_of_every_resample():
    sample = (2, 5, 7), (1, 3, 4)
    once, twice = optimism(sample), mean_over_resamples(optimism, sample)
    observed = rates(youdens(*sample), *sample)
    expected = [float(rate - (2 * first - second)) for rate, first, second in zip(observed, once, twice, strict=True)]
    study = XY + "tests: [{column: x, direction: higher, cutoffs: [youden]}]\nanalysis: {resamples: 100000}"
    corrected = first_test(study, xy(*sample))["cutoffs"][0]["corrected"]
    assert [corrected[rate]["value"] for rate in ("sensitivity", "specificity")] == pytest.approx(expected, abs=0.01)
    # A single bootstrap would not pass.
    assert abs(once[0] - twice[0]) > 0.03


@pytest.mark.parametrize(
    ("data", "base", "method"),
    [
        (SEPARATED, "exact", "optimism_exact"),
        (xy(range(20, 60), range(40)) + "5,1\n" * 5 + "50,0\n" * 5, "wilson", "optimism"),
    ],
    ids=["a count under 5", "ordinary"],
)
def test_the_limits_span_scipys_interval_and_the_same_shifted(data, base, method):
    (cutoff,) = cutoffs("youden", data=data)
    for name in ("sensitivity", "specificity"):
        observed, corrected = cutoff[name], cutoff["corrected"][name]
        low, high = stats.binomtest(observed["count"], observed["total"]).proportion_ci(0.95, base)
        optimism = observed["value"] - corrected["value"]
        assert optimism > 0.001 and corrected["method"] == method
        assert (corrected["low"], corrected["high"]) == pytest.approx((low - optimism, high))


def test_shifted_limits_stay_within_0_and_1():
    assert shifted_limits((0.02, 0.3), -0.05) == (0, 0.3)
    assert shifted_limits((0.7, 0.98), 0.05) == (0.7, 1)


def with_wilson(count, total):
    return count / total, *stats.binomtest(count, total).proportion_ci(0.95, "wilson")


@pytest.mark.parametrize(
    ("above", "below", "expected"),
    [((24, 73), (53, 65), (0.282, 0.563)), ((29, 55), (11, 11), (0.398, 0.761)), ((7, 18), (1, 18), (1.277, 40.751))],
)
def test_limits_for_a_ratio_are_donner_and_zous(above, below, expected):
    # Fagerland and Newcombe's MOVER-R Wilson examples, as the tests of the R package ratesci give them.
    assert recovered_ratio_limits(with_wilson(*above), with_wilson(*below)) == pytest.approx(expected, abs=5e-4)


def test_a_rate_of_zero_leaves_one_finite_limit():
    some, none = with_wilson(15, 20), with_wilson(0, 30)
    # With no denominator, the recovered lower limit of `some` − r × `none` is 0 at this r.
    least = (some[0] ** 2 - (some[0] - some[1]) ** 2) ** 0.5 / none[2]
    assert recovered_ratio_limits(some, none) == pytest.approx((least, inf))
    assert recovered_ratio_limits(none, some) == pytest.approx((0, 1 / least))


def test_a_minimum_that_is_met_only_by_luck_seldom_gets_false_limits():
    weak, study = population("5 levels", 0.6), resampled.study_by("sensitivity ≥ 90%")
    found = totals(partial(resampled.by_luck, study, weak, states(100, 10)), 40)
    ours, usual = found["Corrected sensitivity, cut-off found by luck, with no limits read as 0 to 1"]
    assert usual.means[0] < 0.7 and ours.means[0] > 0.9


def test_a_rule_that_was_lucky_under_any_of_its_criteria_has_no_limits_and_nor_have_its_predictive_values():
    def analysed(asked):
        study = COUNTED + f"tests: [{{column: x, direction: higher, cutoffs: [{asked}]}}]"
        test = first_test(study, BARELY_NINETY)
        return test["cutoffs"][0]["corrected"]["sensitivity"], test["predictive_values"][0]["ppv"]

    for alone, shared in zip(analysed("youden"), analysed("youden, {min_sensitivity: 0.9}"), strict=True):
        assert alone["low"] < alone["value"] < alone["high"]
        assert (*with_limits(shared), shared["withheld"]) == (alone["value"], None, None, "often_no_cutoff")


@pytest.mark.parametrize(("controls", "withheld"), [(19, "too_few"), (20, None)])
def test_a_minimum_that_allows_a_small_group_no_error_gives_a_level_no_limits(controls, withheld):
    study = COUNTED + "tests: [{column: x, direction: higher, cutoffs: [{min_specificity: 0.95}]}]"
    (cutoff,) = first_test(study, f"x,y,n\n0,1,5\n1,1,10\n2,1,25\n0,0,{controls - 8}\n1,0,8\n")["cutoffs"]
    assert cutoff["corrected"]["specificity"].get("withheld") == withheld


def test_criteria_that_choose_one_rule_share_the_first_ones_figures():
    (youden,), (closest,), both = cutoffs("youden"), cutoffs("closest"), cutoffs("youden, closest")
    assert youden["value"] == closest["value"] and youden["corrected"] != closest["corrected"]
    assert [cutoff["corrected"] for cutoff in both] == [youden["corrected"]] * 2


def test_a_cutoff_typed_after_seeing_the_data_is_corrected_only_where_a_criterion_gave_its_table():
    same, other, youden = cutoffs("{value: 9, prespecified: false}, {value: 15, prespecified: false}, youden")
    assert (same["tp"], same["fp"]) == (youden["tp"], youden["fp"])
    assert same["corrected"] == youden["corrected"] is not None and same["interval"] is None
    assert (other["corrected"], other["withheld"]["corrected"]) == (None, "chosen_cutoff")


@pytest.mark.parametrize("asked", ["9", "{value: 9, prespecified: true}"])
def test_any_other_typed_cutoff_needs_no_correction(asked):
    typed, _ = cutoffs(f"{asked}, youden")
    assert typed["corrected"] is None and "corrected" not in typed["withheld"]


def test_a_fitted_score_is_not_corrected():
    (cutoff,) = cutoffs("youden", "fitted: true, ")
    assert (cutoff["corrected"], cutoff["withheld"]["corrected"]) == (None, "fitted_score")


def test_figures_of_the_verified_alone_are_not_corrected():
    data = xy(range(5, 25), range(15)) + "".join(f"{x},\n" for x in range(12, 25)) * 9
    (cutoff,) = first_test(XY.replace("positive: 1", "positive: 1, unverified: unknown") + YOUDEN, data)["cutoffs"]
    assert (cutoff["corrected"], cutoff["withheld"]["corrected"]) == (None, "partial_verification")


def test_the_text_says_why_a_lucky_rule_has_no_limits():
    study = COUNTED + "tests: [{column: x, direction: higher, cutoffs: [{min_sensitivity: 0.9}]}]"
    page = page_of(results_of(study, BARELY_NINETY))
    assert "No confidence interval is given for these rates, because resamples" in text_of(page.find(id="paper"))
