"""Comparisons between tests: the interval and P value that the data call for, and which pairs are compared."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rocreport.analyses.comparisons.held_out import unpaired_difference
from rocreport.analyses.comparisons.pairs import compare
from rocreport.stats.auc import differences
from rocreport.stats.estimate import Method, Reason
from tests.report.designs import page_of, text_of
from tests.support import STUDIES, results_of
from tests.validation.coverage import areas, clusters, nulls
from tests.validation.coverage.populations import correlated, population, states
from tests.validation.coverage.product import study_of, subjects_of


def compared(tests, sizes=(40, 40), shift=0.5, **analysis):
    is_case = states(*sizes)
    scores = correlated(np.random.default_rng(3), tests, len(is_case), 0.5) + shift * is_case
    scores[0] += 0.5 * is_case
    return compare(subjects_of(study_of(tests, analysis=analysis), is_case, scores))


def perimeters(analysis=""):
    study = f"""
        dataset: data.csv
        state: {{column: diagnosis, positive: M}}
        tests: [{{column: worst perimeter, direction: higher}}, {{column: mean perimeter, direction: higher}}]
        analysis: {{resamples: 200, {analysis}}}
    """
    return results_of(study, pd.read_csv(STUDIES / "data" / "wdbc.csv")[::4].to_csv(index=False))


def test_two_aucs_near_one_get_no_verdict_where_p_and_the_interval_disagree():
    results = perimeters("margin: 0.1")
    (pair,) = results.comparisons
    # pROC: roc.test gives P = 0.010 for every fourth row.
    assert pair.p == pytest.approx(0.010, abs=5e-4)
    assert pair.delong.low > 0 > pair.auc_difference.low > -0.1
    assert (pair.non_inferior, pair.withheld["non_inferior"]) == (None, Reason.SPARSE_COMPARISON)
    assert [caveat.test for caveat in results.caveats if caveat.code == "sparse_comparison"] == [pair.first]
    page = page_of(results)
    for part in ("summary", "paper"):
        assert text_of(page.find(id=part)).count("its interval includes zero") == 1
    assert "sparse_comparison" not in [caveat.code for caveat in perimeters("auc_interval: delong").caveats]


def test_two_validation_sets_are_compared_as_proc_compares_them():
    data = pd.read_csv(STUDIES / "data" / "wdbc.csv")
    sets = (
        subjects_of(study_of(), (rows["diagnosis"] == "M").to_numpy(), [rows["mean texture"].to_numpy()])[0].area
        for rows in (data[:300], data[300:])
    )
    difference, p = unpaired_difference(*sets, study_of().analysis)
    # pROC 1.18.0: roc.test(paired = FALSE), for the first 300 rows against the rest.
    assert (difference.value / difference.se, p) == pytest.approx((0.7827602487, 0.4341076814), rel=1e-8)


@pytest.mark.parametrize(("tests", "cases", "is_large"), [(3, 30, True), (3, 29, False), (4, 60, True), (4, 59, False)])
def test_all_the_aucs_get_delongs_chi_square_test_in_a_large_sample(tests, cases, is_large):
    _, omnibus = compared(tests, (cases, 100))
    assert omnibus.delong_p == pytest.approx(stats.chi2.sf(omnibus.chi_squared, tests - 1))
    assert omnibus.p == omnibus.delong_p if is_large else omnibus.p > omnibus.delong_p


@pytest.mark.parametrize(
    ("sizes", "shift", "analysis", "method"),
    [
        ((30, 30), 0.1, {}, Method.DELONG),
        ((29, 300), 0.1, {}, Method.DELONG_T),
        ((300, 29), 0.1, {}, Method.DELONG_T),
        ((100, 300), 2.3, {}, Method.DELONG),
        ((60, 60), 3, {}, Method.DELONG_ZOU_DONNER),
        ((10, 10), 0.1, {"auc_interval": "delong"}, Method.DELONG),
    ],
)
def test_delongs_method_stands_with_thirty_in_each_group_and_no_very_sparse_auc(sizes, shift, analysis, method):
    (pair,), _ = compared(2, sizes, shift, **analysis)
    found, plain = pair.auc_difference, pair.delong
    assert found.method is method
    assert ((found.low, found.high, pair.p) == (plain.low, plain.high, plain.p)) == (method is Method.DELONG)
    assert found.low <= plain.low and found.high >= plain.high and pair.p >= plain.p


@pytest.mark.slow
def test_no_interval_of_aucs_disagrees_with_its_p_value_unless_that_is_said():
    rng, trials = np.random.default_rng(1), []
    truths = [population("exponential", auc) for auc in (0.97, 0.85)]
    is_case, in_clusters = states(25, 40), study_of(tests=2, clustered=True)
    for _ in range(60):
        trials += areas.paired(truths, 0.8, is_case, rng)
        in_cases, latent, cluster = clusters.clustered_rows((20, 6), 0.3, False, 2, rng)
        scores = areas.scores_about_cutoffs(truths, latent, in_cases)
        trials += areas.agreement_trials(compare(subjects_of(in_clusters, in_cases, scores, cluster))[0][0])
    significant, disagreeing = np.array([trial.ours for trial in trials if trial[:2] == ("agreement", "AUC")]).T
    assert 0.1 < significant.mean() < 0.9
    assert not disagreeing.any()


def test_the_degrees_of_freedom_of_one_contrast_are_welchs():
    rng = np.random.default_rng(2)
    cases, controls = 3 * rng.normal(size=10), rng.normal(size=100)
    of_cases, of_controls = (np.array([[group.var(ddof=1) / len(group)]]) for group in (cases, controls))
    covariance = differences.Covariance(of_cases + of_controls, of_cases + of_controls, of_cases=of_cases)
    expected = stats.ttest_ind(cases, controls, equal_var=False).df
    assert differences.variance_df(covariance, 10, 100) == pytest.approx(expected)


@pytest.mark.slow
def test_three_equal_aucs_from_ten_cases_are_seldom_found_to_differ():
    rng, is_case = np.random.default_rng(4), states(10, 100)
    samples = (correlated(rng, 3, 110, 0.5) + 0.35 * is_case for _ in range(300))
    found = [compare(subjects_of(nulls.THREE_TESTS, is_case, scores))[1] for scores in samples]
    assert np.mean([each.p < 0.05 for each in found]) < 0.07 < np.mean([each.delong_p < 0.05 for each in found])


def test_p_is_adjusted_over_the_pairs_that_are_shown():
    pairs, _ = compared(5)
    shown = [pair for pair in pairs if pair.shown]
    assert (len(pairs), [pair.first for pair in shown]) == (10, ["x0"] * 4)
    best = min(shown, key=lambda pair: pair.p)
    assert best.p_adjusted == pytest.approx(4 * best.p)
    over_all = differences.holm([pair.p for pair in pairs])
    assert [pair.p_adjusted for pair in pairs[4:]] == over_all[4:]


def test_each_test_is_compared_with_the_named_one():
    pairs, omnibus = compared(5, compare_with="X1", margin=0.1)
    assert [(pair.first, pair.second, pair.shown) for pair in pairs] == [(f"x{i}", "x1", True) for i in (0, 2, 3, 4)]
    assert [pair.non_inferior for pair in pairs] == [pair.auc_difference.low > -0.1 for pair in pairs]
    assert {pair.non_inferior for pair in pairs} == {True, False}
    assert min(pair.p_adjusted for pair in pairs) == pytest.approx(min(1, 4 * min(pair.p for pair in pairs)))
    assert omnibus == compared(5)[1]


def test_without_a_named_test_only_the_first_is_judged_against_the_margin():
    pairs, _ = compared(3, margin=0.1)
    assert [pair.non_inferior is None for pair in pairs] == [False, False, True]
