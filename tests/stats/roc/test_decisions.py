"""Costs, net benefit, agreement, the verification correction and sample sizes."""

from fractions import Fraction

import numpy as np
import pytest

from rocreport.stats import planning
from rocreport.stats.counts.contingency import kappa
from rocreport.stats.roc import criteria

UTILITIES = criteria.Utilities(*map(Fraction, (20, -2, -10, 1)))


def test_cost_is_constant_along_the_indifference_line():
    for prevalence, corner in ((Fraction(1, 2), (1, 0)), (Fraction(1, 5), (0, 1))):
        slope = criteria.indifference_slope(UTILITIES.cost_ratio, prevalence)
        on_the_line = float(criteria.indifference_intercept(slope) + slope / 4), 0.75
        better = criteria.expected_cost(UTILITIES, float(prevalence), *corner)
        assert criteria.expected_cost(UTILITIES, float(prevalence), *on_the_line) == pytest.approx(better)
        assert better < criteria.expected_cost(UTILITIES, float(prevalence), *corner[::-1])


def test_expected_cost_is_the_mean_loss_over_the_table():
    # TP 18, FN 2, FP 24, TN 56.
    assert criteria.expected_cost(UTILITIES, 0.2, 0.9, 0.7) == pytest.approx(-(18 * 20 - 2 * 2 - 24 * 10 + 56) / 100)


def test_net_benefit_weighs_false_positives_by_the_odds():
    assert criteria.net_benefit(np.array([0, 0.2, 0.5]), 0.2, 0.9, 0.7) == pytest.approx([0.18, 0.12, -0.06])


def test_kappa():
    # Observed agreement 0.7, and 0.5 by chance.
    assert kappa(20, 10, 5, 15) == pytest.approx(0.4)
    assert (kappa(3, 0, 0, 9), kappa(0, 4, 4, 0), kappa(6, 3, 2, 1)) == (1, -1, 0)


def test_sample_sizes_before_rounding():
    # Buderer 1996: 172.9 participants at a prevalence of 0.2.
    assert planning.size_for_precision(0.9, 0.1, 0.95) == pytest.approx(34.57313)
    # pROC: power.roc.test(auc = 0.7, power = 0.9, kappa = 3, alternative = "one.sided")$ncases
    assert planning.cases_for_one_area(0.7, 0.5, 3, 0.05, 0.9) == pytest.approx(22.29500299)


def test_paired_areas_need_the_size_at_which_their_difference_has_its_power():
    # pROC 1.18.0: power.roc.test with rn = ra = 0.6, for which the AUCs' correlation is 0.4707066.
    assert planning.cases_for_paired_areas(0.7, 0.8, 0.4707066, 1, 0.025, 0.8) == pytest.approx(124.8954, abs=1e-3)
