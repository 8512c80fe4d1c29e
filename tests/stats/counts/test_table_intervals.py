"""Intervals and tests for counts: published values, and the definitions solved another way."""

from itertools import product
from math import inf

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit
from statsmodels.stats.inter_rater import cohens_kappa

from rocreport.stats import distributions
from rocreport.stats.counts import proportions, ratios
from rocreport.stats.counts.contingency import design_effect, jeffreys_limits, kappa_limits
from rocreport.stats.roc.precision import average_precision_limits
from tests.validation.agreement import formulas, tables

Z = 1.959963984540054
# Effective counts are fractional, and may be under 1.
TABLES = [
    cells for cells in product((0, 0.4, 7), (0, 3), (0, 1, 90), (0, 0.7, 12)) if sum(cells[:2]) and sum(cells[2:])
]


@pytest.mark.parametrize(
    ("count", "total", "wilson", "exact"),
    [
        (15, 148, (0.0624, 0.1605), (0.0578, 0.1617)),
        (0, 20, (0, 0.1611), (0, 0.1684)),
        (1, 29, (0.0061, 0.1718), (0.0009, 0.1776)),
    ],
)
def test_newcombes_1998_examples(count, total, wilson, exact):
    for limits, setting, expected in ((proportions.wilson, Z, wilson), (proportions.clopper_pearson, 0.95, exact)):
        assert limits(count, total, setting) == pytest.approx(expected, abs=5e-5)
        assert limits(total - count, total, setting) == pytest.approx([1 - end for end in expected[::-1]], abs=5e-5)


def test_wilsons_limits_reach_the_ends_exactly():
    for total in (0.3, *range(1, 60)):
        assert (proportions.wilson(0, total, Z)[0], proportions.wilson(total, total, Z)[1]) == (0, 1)
    for count, total in ((0.4, 0.9), (0.5, 3), (2.5, 3)):
        assert proportions.wilson(count, total, 2.5) == pytest.approx(formulas.wilson(count, total, 2.5))
        assert proportions.clopper_pearson(count, total, 0.9) == pytest.approx(
            formulas.clopper_pearson(count, total, 0.9)
        )


def test_a_weighted_sum_of_proportions():
    # Newcombe 1998, method 10: 56/70 − 48/80 has the limits 0.0524 and 0.3339.
    assert proportions.weighted_sum_limits([(1, 56, 70), (1, 32, 80)], Z) == pytest.approx((1.0524, 1.3339), abs=5e-5)
    expected = formulas.sum_of_proportions((0.2, 0.8), (9, 3), (9, 14), Z)
    assert proportions.weighted_sum_limits([(0.2, 9, 9), (0.8, 3, 14)], Z) == pytest.approx(expected)


def test_tangos_limits():
    # PropCIs: scoreci.mp(3, 9, 32, 0.95)
    assert proportions.tango(9, 3, 20, Z) == pytest.approx((-0.0270904, 0.3896974), abs=1e-6)
    for cells in product((0, 0.5, 6), (0, 2), (0, 30)):
        if any(cells):
            assert proportions.tango(*cells, Z) == pytest.approx(formulas.tango(*cells, Z), abs=1e-8)


@pytest.mark.parametrize(
    ("cells", "p", "method"),
    [
        # R 4: binom.test(first, first + second) under 25 discordant pairs, and otherwise mcnemar.test.
        ((4, 0), 0.125, "mcnemar_exact"),
        ((3, 3), 1, "mcnemar_exact"),
        ((7, 17), 0.06391466, "mcnemar_exact"),
        ((18, 7), 0.04550026, "mcnemar"),
        ((20, 20), 1, "mcnemar"),
    ],
)
def test_mcnemars_test_is_exact_for_few_discordant_pairs(cells, p, method):
    assert proportions.mcnemar_p(*cells) == (pytest.approx(p), method)


def test_obuchowskis_test_for_clusters():
    # By hand, in the form that clust.bin.pair takes from Yang 2010: (K − 1)/K × (Σd)²/Σd² = 4/5 × 25/15.
    assert proportions.clustered_mcnemar_p(np.array([3, 2, 0, -1, 1])) == pytest.approx(stats.chi2.sf(4 / 3, 1))
    assert proportions.clustered_mcnemar_p(np.array([0, 0])) == 1


def test_kappas_limits_are_those_of_statsmodels():
    for cells in ((20, 10, 5, 15), (40, 5, 6, 171), (5.5, 30, 21, 7)):
        found = cohens_kappa(np.reshape(cells, (2, 2)))
        assert kappa_limits(*cells, Z) == pytest.approx((found.kappa_low, found.kappa_upp))


def test_boyds_limits_for_average_precision():
    # Boyd, Eng and Page 2013: expit(logit(0.8) ± z/√(25 × 0.8 × 0.2)).
    assert average_precision_limits(0.8, 25, Z) == pytest.approx(expit(np.log(4) + np.array([-Z, Z]) / 2))
    assert average_precision_limits(1 - 1e-12, 2, Z) == pytest.approx((0, 1))


def test_homogeneity_is_pearsons_test_with_n_less_one():
    pearson = stats.chi2_contingency([[8, 3, 10], [2, 6, 11]], correction=False).statistic
    assert proportions.homogeneity_p([8, 3, 10], [10, 9, 21]) == pytest.approx(stats.chi2.sf(pearson * 39 / 40, 2))
    assert proportions.homogeneity_p([2, 0], [10, 10]) is not None
    assert proportions.homogeneity_p([2, 0], [11, 10]) is None


def test_score_limits_for_ratios_in_every_kind_of_table():
    for tp, fn, fp, tn in TABLES:
        if tp + fp:
            assert ratios.koopman(tp, fn, fp, tn, Z) == pytest.approx(formulas.koopman(tp, fn, fp, tn, Z), rel=1e-7)
        if tp + fp and fn + tn:
            expected = formulas.miettinen_nurminen(tp, fn, fp, tn, Z)
            assert ratios.miettinen_nurminen(tp, fn, fp, tn, Z) == pytest.approx(expected, rel=1e-7)


def test_ratio_limits_match_r():
    # PropCIs: riskscoreci(8, 10, 0, 10, 0.95) and orscoreci(8, 10, 0, 10, 0.95), which steps by 0.1%
    assert ratios.koopman(8, 2, 0, 10, Z) == (pytest.approx(2.781505), inf)
    assert ratios.miettinen_nurminen(8, 2, 0, 10, Z) == (pytest.approx(6.254443, rel=1e-3), inf)
    # epiR: epi.tests(c(8, 1, 2, 10))
    assert (ratios.likelihood_ratio(8, 2, 1, 10), ratios.odds_ratio(8, 2, 1, 10)) == (8.8, 40)
    assert ratios.simel(8, 2, 1, 10, Z) == pytest.approx((1.32376283, 58.4999052))
    assert ratios.woolf(8, 2, 1, 10, Z) == pytest.approx((3.04858440, 524.8337558))
    assert ratios.woolf(8, 2, 3, 10, Z) == pytest.approx(formulas.woolf(8, 2, 3, 10, Z))


def test_log_limits_stay_finite_for_minute_effective_counts():
    for limits in (ratios.simel, ratios.woolf):
        assert 1e30 < limits(1e-9, 1e-9, 1e-9, 1e-9, Z)[1] < inf


def test_bayes_rule():
    assert [ratios.post_test_probability(ratio, 0.2) for ratio in (0, 1, 12, inf)] == pytest.approx([0, 0.2, 0.75, 1])


@pytest.mark.parametrize("counts", [(6, 14), (0.4, 14), (14, 0)])
def test_posterior_limits_for_one_proportion_are_beta_quantiles(counts):
    found = jeffreys_limits(tables.share, np.array(counts), 0.9, np.random.default_rng(1))
    assert stats.beta.cdf(found, *np.add(counts, 0.5)) == pytest.approx((0.05, 0.95), abs=0.005)


@pytest.mark.parametrize("statistic", [tables.sensitivity, tables.lr_positive, tables.kappa])
def test_the_design_effect_of_any_statistic(statistic):
    effects = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        cluster = np.sort(rng.integers(7, size=60))
        cell = np.where(rng.random(60) < seed / 8, cluster % 4, rng.integers(4, size=60))
        cells = np.array([np.bincount(cluster[cell == index], minlength=7) for index in range(4)])
        effects.append(tables.design_effect(statistic, [cell == index for index in range(4)], cluster)[0])
        assert design_effect(statistic, cells) == pytest.approx(effects[-1])
    assert min(effects) < 1.5 < 3 < max(effects)


def test_where_a_zero_cell_hides_the_variance_a_cluster_counts_once():
    assert design_effect(tables.share, np.array([[1, 2, 3], [0, 0, 0]])) == pytest.approx(14 / 6)
    assert design_effect(tables.lr_positive, np.array([[1, 2], [1, 0], [0, 0], [0, 4]])) == pytest.approx(40 / 8)
    assert design_effect(tables.share, np.array([[2, 2], [1, 1]])) == 1


def test_quantiles_and_tails_match_scipy():
    for df, reference in ((None, stats.norm()), (3, stats.t(3))):
        assert distributions.critical_value(0.9, df) == pytest.approx(reference.ppf(0.95))
        for statistic in (-20, 0.3):
            assert distributions.two_sided_p(statistic, df) == pytest.approx(
                2 * reference.sf(abs(statistic)), rel=1e-9, abs=0
            )
    assert distributions.chi_squared_p(7, 3) == pytest.approx(stats.chi2.sf(7, 3))
    assert distributions.chi_squared_p(7, 3, 12) == pytest.approx(stats.f.sf(7 / 3, 3, 12))
