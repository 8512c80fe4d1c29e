"""Intervals and tests for areas, against their definitions."""

import numpy as np
import pytest
from scipy import special

from rocreport.stats.auc import differences
from rocreport.stats.auc.delong import Covariance
from rocreport.stats.auc.limits import logit_interval, newcombe_limits, plain_interval
from rocreport.stats.estimate import Method
from tests.validation.agreement import formulas

Z, T_ON_4 = 1.959963984540054, 2.7764451051977934


def covariance(se, clustered_se=None):
    independent = np.array([[se**2]])
    return (
        Covariance(independent, independent)
        if clustered_se is None
        else Covariance(np.array([[clustered_se**2]]), independent, 4)
    )


def fields(estimate):
    return pytest.approx((estimate.value, estimate.low, estimate.high, estimate.se), abs=1e-6), estimate.method


def test_the_plain_interval_stops_at_0_and_1():
    # pROC: ci.auc(aSAH$outcome, aSAH$s100b)
    assert fields(plain_interval(0.7313686, covariance(0.0516593), 0.95)) == (
        (0.7313686, 0.6301182, 0.8326189, 0.0516593),
        Method.DELONG,
    )
    assert fields(plain_interval(0.5, covariance(0.3, 0.2), 0.95)) == ((0.5, 0, 1, 0.2), Method.OBUCHOWSKI)


def test_the_default_interval_is_symmetrical_on_the_logit_scale():
    for found, se, z in (
        (covariance(0.05), 0.05, Z),
        (covariance(0.05, 0.01), 0.05, T_ON_4),
        (covariance(0.05, 0.07), 0.07, T_ON_4),
    ):
        low, high = special.expit(np.log(3) + np.array([-z, z]) * se / 0.1875)
        assert ((0.75, low, high, se), Method.LOGIT_DELONG) == fields(logit_interval(0.75, found, 20, 70, 0.95))


@pytest.mark.parametrize(("area", "sizes"), [(0.75, (19, 70)), (0.25, (70, 19))])
def test_with_few_misranked_pairs_each_limit_is_the_wider_of_two(area, sizes):
    score = formulas.newcombe(area, *sizes, Z)
    assert ((area, *score, 0.01), Method.LOGIT_DELONG_NEWCOMBE) == fields(
        logit_interval(area, covariance(0.01), *sizes, 0.95)
    )
    wide = special.expit(special.logit(area) + np.array([-Z, Z]) * 0.2 / 0.1875)
    # Newcombe is not named where neither limit is his.
    assert ((area, *wide, 0.2), Method.LOGIT_DELONG) == fields(logit_interval(area, covariance(0.2), *sizes, 0.95))
    assert logit_interval(area, covariance(100), *sizes, 0.95).low < 1e-300


@pytest.mark.parametrize("found", [None, covariance(0)])
def test_with_no_variance_newcombes_limits_stand_alone(found):
    assert ((1, *formulas.newcombe(1, 5, 8, Z), None), Method.NEWCOMBE_AUC) == fields(
        logit_interval(1, found, 5, 8, 0.95)
    )


def test_newcombes_limits_for_one_pair_are_wilsons():
    for size in (1, 0.5):
        assert newcombe_limits(0, size, size, Z) == pytest.approx(formulas.wilson(0, size**2, Z))


def test_the_interval_for_a_difference():
    # pROC: roc.test(aSAH$outcome, aSAH$s100b, aSAH$ndka)
    found = differences.difference_interval(0.1194106, covariance(0.0858593), 0.95)
    assert fields(found) == ((0.1194106, -0.0488706, 0.2876917, 0.0858593), Method.DELONG)
    assert fields(differences.difference_interval(0, covariance(0.4, 0.1), 0.95)) == (
        (0, -1, 1, 0.4),
        Method.OBUCHOWSKI,
    )


def test_holms_adjustment():
    # R: p.adjust(c(0.04, 0.01, 0.7, 0.011, 0.6), "holm")
    assert differences.holm([0.04, 0.01, 0.7, 0.011, 0.6]) == pytest.approx([0.12, 0.05, 1, 0.05, 1])
    assert differences.holm([]) == []


def test_the_omnibus_statistic_has_the_rank_of_its_covariance():
    contrasts, matrix = np.array([0.1, -0.2]), np.array([[0.02, 0.005], [0.005, 0.03]])
    expected = pytest.approx((contrasts @ np.linalg.solve(matrix, contrasts), 2))
    assert differences.wald_chi_squared(contrasts, matrix) == expected
    assert differences.wald_chi_squared(contrasts * 1e-7, matrix * 1e-14) == expected
    repeated = [0, 1, 1]
    assert differences.wald_chi_squared(contrasts[repeated], matrix[repeated][:, repeated]) == expected
    assert differences.wald_chi_squared(np.array([0.1, 0.2]), np.diag([0.02, 0])) == (0, 0)
    assert differences.wald_chi_squared(np.array([0.1, 0]), np.diag([0.02, 1e-18])) == pytest.approx((0.5, 1))
    assert differences.wald_chi_squared(np.zeros(2), np.zeros((2, 2))) == (0, 0)
