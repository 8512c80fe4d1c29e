"""Sample sizes, against the papers, and against what the report's own intervals then give."""

from functools import partial
from itertools import islice

import numpy as np
import pytest
from scipy import stats

from rocreport.analyses.planning import plan
from rocreport.study.planning import SampleSize
from tests.support import results_of
from tests.validation.agreement import formulas
from tests.validation.coverage import plans


def planned(interval="wilson", **inputs):
    found = plan(SampleSize.model_validate({key: str(value) for key, value in inputs.items()}), interval)
    assert found.total == max(need.total for need in found.requirements)
    return found.requirements


def needs(**inputs):
    return [(need.cases, need.controls, need.total) for need in planned(**inputs)]


def power_by_counting(size, expected, goal, interval):
    """The chance of every count whose lower 95% limit, from SciPy, reaches the goal."""
    lows = (stats.binomtest(count, size).proportion_ci(method=interval).low for count in range(size, -1, -1))
    errors_allowed = next(errors for errors, low in enumerate(lows) if low < goal) - 1
    return stats.binom.cdf(errors_allowed, size, 1 - expected)


def test_buderers_example():
    # Buderer 1996: sensitivity 0.90 and specificity 0.85, each ± 0.10, at a prevalence of 0.20.
    found = planned(sensitivity=0.9, specificity=0.85, half_width=0.1, prevalence=0.2)
    assert [need.formula_total for need in found] == [173, 62]


def test_a_rate_near_one_needs_more_than_buderers_formula_gives():
    (need,) = planned(sensitivity=0.98, half_width=0.05, controls_per_case=1)
    assert need.formula_total == 2 * 31
    widths = [np.ptp(formulas.wilson(0.98 * size, size, 1.959964)) for size in (need.cases - 1, need.cases)]
    assert widths[0] > 0.1 >= widths[1]


@pytest.mark.parametrize(
    ("inputs", "cases"),
    [
        # pROC 1.18.0: power.roc.test, where B1 = B2 = 1. With rn = ra = 0.6, the AUCs' correlation is 0.4707066.
        ({"auc": 0.9, "controls_per_case": 1}, 6.2528),
        ({"auc": 0.7, "second_auc": 0.85, "correlation": 0, "controls_per_case": 1}, 96.5872),
        ({"auc": 0.7, "second_auc": 0.85, "correlation": 0, "controls_per_case": 4}, 65.2441),
        ({"auc": 0.7, "second_auc": 0.8, "correlation": 0.4707066, "controls_per_case": 1}, 124.8954),
    ],
)
def test_a_plan_for_aucs_is_procs(inputs, cases):
    (need,) = planned(**inputs)
    assert (need.cases, need.controls) == (np.ceil(cases), np.ceil(cases * inputs["controls_per_case"]))


def test_a_plan_for_two_aucs_has_thirty_in_the_smaller_group():
    (need,) = planned(auc=0.8, second_auc=0.6, correlation=0.85, controls_per_case=0.25)
    assert (need.cases, need.controls) == (120, 30)
    assert need.formula_total < 50


def test_a_cohort_for_one_auc_expects_ten_cases():
    assert needs(auc=0.95, prevalence=0.2) == [(10, 40, 50)]


def test_obuchowskis_example():
    assert needs(auc=0.7, power=0.9, sides=1, controls_per_case=1) == [(33, 33, 66)]


@pytest.mark.slow
@pytest.mark.parametrize("interval", ["wilson", "exact"])
@pytest.mark.parametrize(("expected", "goal"), [(0.9, 0.8), (0.99, 0.9), (0.8, 0.5)])
def test_a_goal_keeps_its_power_at_every_size_from_the_planned_one(expected, goal, interval):
    (need,) = planned(interval, sensitivity=expected, min_sensitivity=goal, controls_per_case=2)
    one_fewer, *others = (power_by_counting(need.cases + more, expected, goal, interval) for more in range(-1, 20))
    assert one_fewer < 0.8 <= min(others)
    mirrored = needs(interval=interval, specificity=expected, min_specificity=goal, controls_per_case=0.5)
    assert mirrored == [(2 * need.cases, need.cases, need.total)]


def test_two_goals_have_the_power_together():
    goals = {"sensitivity": 0.9, "min_sensitivity": 0.8, "specificity": 0.9, "min_specificity": 0.8}
    one, _, both = planned(**goals, controls_per_case=1)
    alone, together = (power_by_counting(need.cases, 0.9, 0.8, "wilson") ** 2 for need in (one, both))
    assert alone < 0.8 <= together < 0.88


def test_a_study_is_planned_for_its_own_interval():
    study = """
        dataset: data.csv
        state: {column: y, positive: 1}
        tests: [{column: x, positive: 1}]
        sample_size: {sensitivity: 0.9, half_width: 0.1, controls_per_case: 1}
        analysis: {proportion_interval: exact}
    """
    (need,) = results_of(study, "x,y\n1,1\n0,0\n").sample_size.requirements
    assert (need.low, need.high) == pytest.approx(formulas.clopper_pearson(0.9 * need.cases, need.cases, 0.95))


@pytest.mark.slow
@pytest.mark.parametrize(
    "draw",
    [
        partial(plans.goals, {"sensitivity": (0.95, 0.75), "specificity": (0.9, 0.8)}, {"prevalence": 0.2}, "wilson"),
        partial(plans.one_area, "equal spread", 0.8, 0.5, {"prevalence": 0.2}),
        partial(plans.two_areas, "equal spread", (0.85, 0.7), 0.6, {"controls_per_case": 1}),
    ],
)
def test_a_simulated_study_of_the_planned_size_has_its_power(draw):
    rng = np.random.default_rng(1)
    shown = [trial.ours[0] for _ in range(300) for trial in islice(draw(rng), 1)]
    assert 0.8 - 2 * (0.8 * 0.2 / 300) ** 0.5 < np.mean(shown) < 0.97


@pytest.mark.parametrize("correlation", [0, 0.5])
def test_the_order_of_two_aucs_does_not_matter(correlation):
    first, second = (
        needs(auc=a, second_auc=b, correlation=correlation, prevalence=0.3) for a, b in ((0.7, 0.85), (0.85, 0.7))
    )
    assert first == second
