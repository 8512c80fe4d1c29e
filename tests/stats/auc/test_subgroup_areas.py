"""The tests between the AUCs of a subgroup's levels, against SciPy and statsmodels."""

import numpy as np
import pytest
from scipy import special, stats
from statsmodels.stats.meta_analysis import combine_effects
from statsmodels.stats.oneway import anova_generic

from rocreport.stats.auc.subgroup_areas import AreaTest, Component, equal_areas_p, shared_components, welch_james_p
from rocreport.stats.estimate import Reason
from rocreport.stats.roc.area import auc
from rocreport.stats.roc.curve import Sample, roc_curve

VARIANCES = np.array([0.002, 0.004, 0.003])


def independent(areas, size, variances=VARIANCES, clustered=False):
    components = [Component.of_level(level, len(areas), each, size - 1) for level, each in enumerate(variances)]
    return equal_areas_p([(area, size, 200) for area in areas], components, clustered)


def welch(values, variances, size):
    return anova_generic(values, variances * size, np.full(len(values), size), use_var="unequal").pvalue


def test_large_levels_get_the_chi_square_test():
    areas = np.array([0.75, 0.6, 0.8])
    expected = combine_effects(areas, VARIANCES).test_homogeneity().pvalue
    assert independent(areas, 30) == (pytest.approx(expected), AreaTest.WALD)


def test_small_levels_are_compared_as_logits_and_few_clusters_by_welchs_test():
    areas = np.array([0.75, 0.6, 0.8])
    logits = special.logit(areas), VARIANCES / (areas * (1 - areas)) ** 2
    expected = combine_effects(*logits).test_homogeneity().pvalue
    assert independent(areas, 29) == (pytest.approx(expected), AreaTest.WALD_LOGIT)
    expected = max(welch(areas, VARIANCES, 29), welch(*logits, 29))
    assert independent(areas, 29, clustered=True) == (pytest.approx(expected), AreaTest.WELCH_JAMES)


@pytest.mark.parametrize(("variances", "is_logit_larger"), [(VARIANCES, True), (np.array([1e-4, 0.02, 0.003]), False)])
def test_sparse_levels_get_the_larger_p_of_two_scales(variances, is_logit_larger):
    areas = np.array([0.97, 0.75, 0.85])
    plain = welch(areas, variances, 20)
    on_logits = welch(special.logit(areas), variances / (areas * (1 - areas)) ** 2, 20)
    assert (on_logits > plain) == is_logit_larger
    assert independent(areas, 20, variances) == (pytest.approx(max(plain, on_logits)), AreaTest.WELCH_JAMES)


def test_what_no_test_can_judge_is_withheld():
    assert independent([0.95, 0.9, 0.97], 15) is Reason.FEW_MISRANKED
    assert independent([0.9, 0.85, 0.8, 0.85], 20, [0.003] * 4) is Reason.FEW_MISRANKED
    assert independent([1, 0.6, 0.7], 40, [0, 0.004, 0.003]) is Reason.NO_VARIANCE


def test_two_levels_that_share_their_controls_get_delongs_test_with_satterthwaites_t():
    rng = np.random.default_rng(1)
    controls, levels = rng.normal(size=40), (rng.normal(0.2, 1, 20), rng.normal(0.7, 2, 25))
    samples = []
    for cases in levels:
        score = np.append(cases, controls)
        sample = Sample(score, np.arange(len(score)) < len(cases), np.ones(len(score), np.int64))
        samples.append((sample, roc_curve(sample)))
    one, other = (cases[:, None] > controls for cases in levels)
    groups = one.mean(axis=1), other.mean(axis=1), one.mean(axis=0) - other.mean(axis=0)
    parts = np.array([stats.sem(group) ** 2 for group in groups])
    df = parts.sum() ** 2 / (parts**2 / [19, 24, 39]).sum()
    expected = 2 * stats.t.sf(abs(one.mean() - other.mean()) / parts.sum() ** 0.5, df)
    areas = np.array([auc(curve) for _, curve in samples])
    assert welch_james_p(areas, shared_components(samples, shares_controls=True)) == pytest.approx(expected)
