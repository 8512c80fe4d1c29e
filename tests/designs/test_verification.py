"""Partial verification, in designs whose truth is known."""

import json

import numpy as np
import pytest

from rocreport.errors import InputError
from rocreport.results.serialise import to_json
from rocreport.stats.counts.ratios import tang
from rocreport.stats.estimate import Reason
from tests.support import results_of
from tests.validation.agreement.weighted_pairs import paired_ratio_limits

SCREENING = """
dataset: {path: data.csv, count: n}
design: cohort
state: {column: y, positive: 1, verified_by: [a, b]}
tests: [{column: a, positive: 1}, {column: b, positive: 1}]
costs: {false_negative: 9, false_positive: 1}
"""
# 400 cases and 19,600 controls. The sensitivities are 90% and 60%, and the specificities 92% and 96%.
EITHER_POSITIVE = "a,b,y,n\n1,1,1,216\n1,0,1,144\n0,1,1,24\n1,1,0,63\n1,0,0,1505\n0,1,0,721\n"
ONE_IN_16 = EITHER_POSITIVE + "0,0,1,1\n0,0,0,1082\n0,0,,16244\n"
NUMERIC = "dataset: data.csv\nstate: {column: y, positive: 1%s}\ntests: {column: x, direction: higher, cutoffs: [6, 4]}"


def numeric(chance, rows=20_000, seed=1):
    """A simulated marker, and its true sensitivity at 6 in these rows."""
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < 0.1
    x = np.round(np.exp(rng.normal(0.5 + ill, 0.8)), 2)
    state = np.where(rng.random(rows) < chance(x), ill.astype(int).astype(str), "")
    return "x,y\n" + "\n".join(map("{},{}".format, x, state)), (x[ill] >= 6).mean()


def test_two_tests_are_weighted_by_their_joint_results_and_share_one_prevalence():
    results = results_of(SCREENING, ONE_IN_16)
    found = [(test.headline.sensitivity.value, test.headline.specificity.value) for test in results.tests]
    assert found == [pytest.approx(truth, abs=1e-4) for truth in ((0.9, 0.92), (0.6, 0.96))]
    prevalences = [
        number for test in results.tests for number in (test.primary.prevalence, test.primary.cost.prevalence)
    ]
    assert [*prevalences, results.prevalence.value] == pytest.approx([0.02] * 5, abs=1e-6)
    assert results.comparisons[0].sensitivity_difference.value == pytest.approx(0.3, abs=1e-4)


def test_with_no_double_negative_verified_only_ratios_and_the_ppv_are_given():
    results = results_of(SCREENING, EITHER_POSITIVE + "0,0,,17327\n")
    test, (pair,) = results.tests[0], results.comparisons
    assert (test.headline.sensitivity, test.headline.withheld["sensitivity"]) == (None, Reason.NONE_VERIFIED)
    assert (test.primary.sensitivity.low, test.primary.npv, test.primary.cost, results.prevalence) == (None,) * 4
    assert (test.primary.ppv.count, test.primary.ppv.total) == (360, 1928)
    assert (pair.sensitivity_ratio.value, pair.false_positive_ratio.value) == (1.5, 2.0)
    assert pair.sensitivity_difference is None


def test_a_stratum_of_one_person_withholds_nothing():
    test = results_of(SCREENING, ONE_IN_16 + "0,,,1\n").tests[0]
    assert test.headline.sensitivity.value == pytest.approx(0.9, abs=1e-4)


def test_a_numeric_test_is_corrected_only_where_the_study_says_what_decided_verification():
    data, truth = numeric(lambda x: np.where(x >= 4, 0.95, 0.05))
    with pytest.raises(InputError, match=r'verified_by: \[\{column: "x", breaks'):
        results_of(NUMERIC % "", data)
    unknown = results_of(NUMERIC % ", unverified: unknown", data).tests[0]
    assert (unknown.headline.auc, unknown.headline.sensitivity, unknown.auc_delong.low) == (None, None, None)
    assert unknown.headline.withheld["sensitivity"] == Reason.VERIFICATION_UNKNOWN
    bounds = unknown.primary.verification_bounds.sensitivity
    assert bounds.low < truth < bounds.high
    stated = results_of(NUMERIC % ", verified_by: {column: x, breaks: 4}", data).tests[0]
    assert stated.headline.sensitivity.low < truth < stated.headline.sensitivity.high < stated.primary.sensitivity.value
    at_six, at_four = (cutoff.prevalence for cutoff in stated.cutoffs)
    assert at_six == pytest.approx(at_four)
    with pytest.raises(InputError, match="breaks"):
        results_of(NUMERIC % ", verified_by: x", data)


@pytest.mark.parametrize("rows", [100, 1000, 20_000])
def test_a_few_missing_references_leave_plain_counts(rows):
    for seed in range(5):
        test = results_of(NUMERIC % "" + "\nanalysis: {resamples: 200}", numeric(lambda x: 0.99, rows, seed)[0]).tests[
            0
        ]
        assert test.headline.correction is None
        assert test.headline.auc.low < test.headline.auc.value


@pytest.mark.parametrize("cells", [(1, 7, 1), (144, 24, 216), (0, 0, 9), (5, 0, 0), (0, 3, 20), (2.5, 0.5, 1e6)])
def test_the_ratio_of_paired_proportions_has_score_limits(cells):
    assert tang(*cells, 1.96) == pytest.approx(paired_ratio_limits(*cells, 1.96), rel=1e-6)


ONE_TEST = "dataset: {path: data.csv, count: n%s}\ndesign: cohort\nstate: {column: y, positive: 1%s}\n"
ONE_TEST += "tests: {column: x, positive: 1}\n"


def test_a_miss_that_a_thinly_verified_stratum_did_not_show_is_allowed_for():
    """None of 40 negatives was a case, and each stands for 20. The 100 positive cases are known to within a tenth."""
    data = "x,y,n\n1,1,100\n1,0,100\n0,0,40\n0,,760\n"
    found = results_of(ONE_TEST % ("", ", verified_by: x"), data).tests[0].headline.sensitivity
    # The mid-P upper limit of a Poisson count of 0 is ln 20.
    assert (found.value, found.low, found.high) == pytest.approx((1, 100 / (100 + 20 * np.log(20)), 1), abs=0.02)


def test_an_inconclusive_reference_counts_as_verified():
    # The truth is 80% and 90% at a prevalence of 20%. A tenth of negatives are verified; 30% are inconclusive.
    data = "x,y,n\n1,1,560\n1,0,280\n1,?,360\n0,1,14\n0,0,252\n0,?,114\n0,,3420\n"
    results = results_of(ONE_TEST % ("", ", indeterminate: '?', verified_by: x"), data)
    headline = results.tests[0].headline
    assert (headline.sensitivity.value, headline.specificity.value, results.prevalence.value) == pytest.approx(
        (0.8, 0.9, 0.2)
    )


def test_the_unverified_matter_where_they_move_only_the_prevalence():
    # Both groups have 80% and 90%. In all there are 2,020 + 8 cases among 10,000.
    data = "g,x,y,n\nhi,1,1,1600\nhi,0,1,400\nhi,1,0,300\nhi,0,0,2700\n"
    data += "lo,1,1,16\nlo,0,1,4\nlo,1,0,298\nlo,0,0,2682\nlo,1,,212\nlo,0,,1788\n"
    assert results_of(ONE_TEST % ("", ", verified_by: g"), data).prevalence.value == pytest.approx(0.203, abs=0.001)


def test_the_unverified_matter_where_they_move_only_a_difference():
    data = "a,b,y,n\n1,1,1,1500\n0,0,1,450\n1,0,1,10\n0,1,1,10\n1,1,0,200\n0,0,0,1800\n1,0,0,5\n0,1,0,5\n1,0,,12\n"
    # Two in three of the 12 stand for cases.
    assert results_of(SCREENING, data).comparisons[0].sensitivity_difference.value == pytest.approx(8 / 1978)


def test_strata_that_the_data_contradict_correct_nothing():
    data, _ = numeric(lambda x: np.where(x >= 4, 0.95, 0.2), 2000)
    headline = results_of(NUMERIC % ", verified_by: {column: x, breaks: 6}", data).tests[0].headline
    assert (headline.sensitivity, headline.withheld["sensitivity"]) == (None, Reason.VERIFICATION_CONTRADICTED)


@pytest.mark.filterwarnings("error")
def test_two_clusters_give_weighted_figures_and_no_limits():
    data = "c,x,y,n\na,1,1,20\na,1,0,12\na,0,0,4\na,0,,15\nb,1,1,18\nb,1,0,12\nb,0,0,5\nb,0,,14\n"
    results = results_of(ONE_TEST % (", cluster: c", ", verified_by: x"), data)
    assert results.tests[0].headline.specificity.value == pytest.approx(38 / 62)
    assert "NaN" not in json.dumps(to_json(results))


BY_SITE = """
dataset: {path: data.csv, count: n}
state: {column: y, positive: 1, verified_by: a}
tests: {column: a, positive: 1}
subgroups: site
"""


def test_a_site_that_verifies_more_does_not_borrow_anothers_weights():
    # At both sites 80 of 100 cases are positive. One verifies every negative, and the other one in ten.
    rows = "A,1,1,80\nA,1,0,90\nA,0,1,20\nA,0,0,810\nB,1,1,80\nB,1,0,90\nB,0,1,2\nB,0,0,81\nB,0,,747"
    (split,) = results_of(BY_SITE, "site,a,y,n\n" + rows).tests[0].subgroups
    assert [level.headline.sensitivity.value for level in split.levels] == pytest.approx([0.8, 0.8])
    assert (split.sensitivity_p, split.withheld["sensitivity_p"]) == (None, Reason.PARTIAL_VERIFICATION)


def test_a_subgroup_that_only_the_verified_have_keeps_the_weights_of_the_whole():
    rows = "".join(f"{site},1,1,80\n{site},1,0,90\n{site},0,1,2\n{site},0,0,81\n" for site in "AB") + ",0,,1494"
    (split,) = results_of(BY_SITE, "site,a,y,n\n" + rows).tests[0].subgroups
    assert [level.headline.sensitivity.value for level in split.levels[:2]] == pytest.approx([0.8, 0.8])
