"""Values that other packages gave, written out so that the tests need no R."""

import numpy as np
import pandas as pd
import pytest

from rocreport.analyses.comparisons.held_out import unpaired_difference
from rocreport.stats.auc.subgroup_areas import Component, welch_james_p
from tests.analyses.test_models import panel_of, simulated
from tests.analyses.test_paired import ends, wdbc
from tests.support import STUDIES
from tests.validation.coverage.product import study_of, subjects_of


def test_the_welch_james_test_of_unequal_groups_is_rs():
    groups = [1, 2, 4, 7], [3, 8, 9, 12, 15], [2, 3, 3, 4, 5, 6]
    components = [
        Component.of_level(level, 3, np.var(group, ddof=1) / len(group), len(group) - 1)
        for level, group in enumerate(groups)
    ]
    # R 4.2.2: oneway.test.
    assert welch_james_p(np.array([np.mean(group) for group in groups]), components) == pytest.approx(0.1122117933)


def test_small_unpaired_sets_have_procs_statistic_on_fewer_degrees_of_freedom():
    data = pd.read_csv(STUDIES / "data" / "wdbc.csv")
    sets = (
        subjects_of(study_of(), (rows["diagnosis"] == "M").to_numpy(), [rows["mean texture"].to_numpy()])[0].area
        for rows in (data[::12], data[5::12])
    )
    difference, p = unpaired_difference(*sets, study_of().analysis)
    # pROC 1.18.0: roc.test(paired = FALSE), which gives each set its size less 1 as degrees of freedom.
    assert difference.value / difference.se == pytest.approx(1.1655999632)
    assert 0 < p - 0.2467948428 < 0.001


def test_specificity_at_a_fixed_sensitivity_is_procs_within_monte_carlo_error():
    results = wdbc("analysis: {at_sensitivity: [0.9]}")
    (own,), (gap,) = results.tests[0].at_sensitivity, results.comparisons[0].at_sensitivity
    # pROC 1.18.0: coords, ci.sp(a, 0.9), and roc.test(a, b, method = "sensitivity", sensitivity = 0.9).
    assert (own.estimate.value, gap.estimate.value) == pytest.approx((0.7899159664, 0.7899159664 - 0.8599439776))
    assert ends(own.estimate)[1:] == pytest.approx((0.6947, 0.8655), abs=0.012)
    assert gap.p == pytest.approx(0.220, abs=0.04)


@pytest.mark.parametrize(("rows", "se", "tolerance"), [(60, 0.06203, 0.1), (160, 0.03772, 0.05), (600, 0.01771, 0.01)])
def test_delongs_error_of_a_cross_validated_auc_is_near_ledells(rows, se, tolerance):
    # cvAUC 1.1.4: ci.cvAUC around glm, as a mean over ten sets of ten stratified folds.
    found = panel_of(simulated(rows))
    assert found.auc.se / found.model.variance_factor**0.5 == pytest.approx(se, rel=tolerance)
