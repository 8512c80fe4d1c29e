"""Sampling weights, and the curve weighted for verification."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rocreport.errors import InputError
from rocreport.results.serialise import to_json
from rocreport.stats.estimate import Method, Reason
from rocreport.studies import DIRECTORY
from tests.support import results_of
from tests.validation.agreement.formulas import newcombe

STUDY = """
dataset: {path: data.csv, %s}
state: {column: y, positive: 1}
tests: [{column: x, direction: higher, cutoffs: [%s]}]
analysis: {resamples: 200}
"""


def simulated(rows=300, seed=1):
    rng = np.random.default_rng(seed)
    y = 1 * (rng.random(rows) < 0.3)
    x = np.round(rng.normal(1.4 * y), 2)
    return pd.DataFrame({"y": y, "x": x, "w": np.where(x > 1, 1, rng.integers(2, 21, rows)), "s": 1 * (x > 1)})


@pytest.mark.parametrize("weight", [1.1, 2.3, 3.7, 9.9, 17.3])
def test_a_minimum_is_met_exactly_where_the_cases_weigh_alike(weight):
    """Nine of ten cases lie at 2 or above."""
    data = "x,y,w\n" + "".join(f"{x},1,{weight}\n{x - 1.5},0,1\n" for x in range(1, 11))
    study = "dataset: {path: data.csv, weight: w}\nstate: {column: y, positive: 1}\nanalysis: {resamples: 200}\n"
    study += "tests: [{column: x, direction: higher, cutoffs: [{min_sensitivity: 0.9}]}]"
    assert results_of(study, data).tests[0].primary.tp == 9


def test_equal_weights_give_the_plain_estimates():
    data = simulated().assign(w=7.3).to_csv()
    weighted, plain = (results_of(STUDY % (key, "youden"), data).tests[0] for key in ("weight: w", ""))
    assert (weighted.primary.value, weighted.primary.ties) == (plain.primary.value, plain.primary.ties)
    assert (weighted.auc.low, weighted.auc.high) == pytest.approx((plain.auc.low, plain.auc.high), abs=1e-3)
    assert weighted.sensitivity.value == pytest.approx(plain.sensitivity.value)


def test_equal_weights_give_the_melded_limits_of_the_authors_package():
    """From exact2x2 1.7.0: binomMeld.test(12, 60, 41, 50, midp = TRUE), with each parmtype."""
    data = "y,x,n,w\n1,2,41,9\n1,0,9,9\n0,2,12,9\n0,0,48,9\n"
    found = results_of(STUDY % ("weight: w, count: n", 1), data).tests[0].primary
    assert (found.youden.low, found.youden.high) == pytest.approx((0.4509385, 0.7458381), abs=0.008)
    assert (found.lr_positive.low, found.lr_positive.high) == pytest.approx((2.517291, 7.274279), rel=0.03)
    assert (found.dor.low, found.dor.high) == pytest.approx((7.148085, 50.267023), rel=0.05)


def two_tests(frame):
    study = "dataset: {path: data.csv, weight: w}\nstate: {column: y, positive: 1}\n"
    study += "tests: [{column: x, direction: higher, cutoffs: [1]}, {column: z, direction: higher, cutoffs: [1]}]\n"
    second = np.random.default_rng(5).normal(frame.y).round(2)
    return results_of(study + "analysis: {resamples: 200, margin: 0.3}", frame.assign(z=second).to_csv())


def test_large_groups_have_the_logit_interval_and_walds_test():
    results = two_tests(simulated(1500))
    area, (pair,) = results.tests[0].auc, results.comparisons
    gap = pair.auc_difference
    assert (area.method, gap.method) == (Method.WEIGHTED_LOGIT, Method.WEIGHTED_DIFFERENCE)
    assert (gap.low, gap.high) == pytest.approx(stats.norm.interval(0.95, gap.value, gap.se))
    assert pair.p == pytest.approx(2 * stats.norm.sf(abs(gap.value) / gap.se))


def test_cases_who_weigh_as_few_of_the_heaviest_have_wider_limits_and_a_verdict_but_no_p_value():
    frame = simulated(150)
    results, size = two_tests(frame), frame.groupby("y").w.sum() / frame.w.max()
    area, (pair,) = results.tests[0].auc, results.comparisons
    gap = pair.auc_difference
    assert (area.method, gap.method) == (Method.WEIGHTED_NEWCOMBE, Method.WEIGHTED_RECOVERED)
    assert area.low == pytest.approx(newcombe(area.value, size[1], size[0], 1.959964)[0])
    assert gap.low < gap.value - 1.96 * gap.se
    assert (pair.p, pair.z, pair.withheld["p"], pair.non_inferior) == (None, None, Reason.FEW_EFFECTIVE, True)


def test_neither_the_order_of_the_rows_nor_the_size_of_a_vast_population_matters():
    frame = simulated().assign(w=lambda frame: frame.w * np.linspace(1, 1.7, len(frame)) * 1e6)
    study = STUDY % ("weight: w, strata: s", "youden")
    first, shuffled = (
        to_json(results_of(study, each.to_csv())) for each in (frame, frame.sample(frac=1, random_state=1))
    )
    assert first == shuffled
    scaled = results_of(study, frame.assign(w=frame.w * 1e6).to_csv()).tests[0]
    for name, found in (("auc", scaled.auc), ("sensitivity", scaled.sensitivity)):
        expected = first["tests"][0].get(name) or first["tests"][0]["cutoffs"][0][name]
        assert (found.value, found.low) == pytest.approx((expected["value"], expected["low"]), abs=1e-6)


def test_strata_drawn_from_a_cohort_have_the_variance_of_its_first_phase_too():
    """Every positive is drawn and a fifth of the negatives. Specificity is about as sure as in the whole cohort."""
    cohort = simulated(2000).assign(w=lambda frame: np.where(frame.s, 1, 5))
    cohort = cohort.drop(cohort.index[cohort.s == 0][: (cohort.s == 0).sum() % 5])
    drawn = (cohort.s == 1) | ((cohort.s == 0).cumsum() % 5 == 0)
    found = results_of(STUDY % ("weight: w, strata: s", '"> 1"'), cohort[drawn].to_csv()).tests[0]
    controls = cohort.s[cohort.y == 0]
    assert 1 < found.specificity.se / controls.sem() < 1.2
    # The agreement study holds this second route to survey::twophase.
    study = (STUDY % ("", '"> 1"')).replace("positive: 1", "positive: 1, verified_by: s")
    verified = results_of(study, cohort.assign(y=cohort.y.astype(str).where(drawn, "")).to_csv()).tests[0]
    assert found.auc.se == pytest.approx(verified.headline.auc.se)


def test_cases_drawn_whole_are_not_widened_for_the_weight_of_the_controls():
    frame = simulated().assign(w=lambda frame: np.where(frame.y, 1, 20))
    cutoff = results_of(STUDY % ("weight: w", 1), frame.to_csv()).tests[0].primary
    jeffreys = stats.beta.ppf(0.025, cutoff.tp + 0.5, cutoff.fn + 0.5)
    assert cutoff.sensitivity.low == pytest.approx(jeffreys, abs=0.01)
    assert cutoff.ppv.value == pytest.approx(cutoff.tp / (cutoff.tp + 20 * cutoff.fp))


@pytest.mark.parametrize("cell", ["", "0", "-2", "NA", "heavy", ">5"])
def test_a_weight_that_is_none_is_refused_with_its_row(cell):
    with pytest.raises(InputError, match=r'line 4, column "w"'):
        results_of(STUDY % ("weight: w", 1), f"y,x,w\n0,1,1\n0,2,2\n1,3,{cell}\n1,4,1\n")


@pytest.mark.parametrize(
    ("keys", "rows", "words"),
    [
        ("weight: w, strata: s", "1,5,1,c,5\n", "one participant"),
        ("weight: w, strata: s", "1,5,1,,5\n", "no stratum"),
        ("weight: w, strata: s, cluster: c", "1,5,1,b,1\n", "another stratum"),
        ("weight: w", ",5,1,a,5\n", "no reference standard"),
        ("weight: w", "1,5,1e9,a,5\n", "limit"),
        ("strata: s", "", "weight"),
    ],
)
def test_a_design_that_does_not_hold_together_is_refused(keys, rows, words):
    with pytest.raises(InputError, match=words):
        results_of(STUDY % (keys, 1), "y,x,w,s,c\n0,1,1,a,1\n0,2,2,a,2\n1,3,1,b,3\n1,4,1,b,4\n" + rows)


def test_a_smaller_sample_of_the_breast_cancer_data_agrees_with_the_whole():
    frame = pd.read_csv(DIRECTORY / "data" / "wdbc.csv")
    frame = pd.DataFrame({"y": 1 * (frame.diagnosis == "M"), "x": frame.iloc[:, 1]})
    whole = results_of(STUDY % ("", 14), frame.to_csv()).tests[0]
    drawn = frame[(frame.x >= 15) | (frame.index % 4 == 0)].assign(w=lambda rows: np.where(rows.x >= 15, 1, 4))
    weighted, ignored = (results_of(STUDY % (key, 14), drawn.to_csv()).tests[0] for key in ("weight: w", ""))
    assert (weighted.n_positive, weighted.primary.tp) == (ignored.n_positive, ignored.primary.tp)
    assert weighted.sensitivity.low < whole.sensitivity.value < ignored.sensitivity.low


def screening(chance, rows=20_000):
    """A cohort's file with everyone verified, and with those whom `chance` picks."""
    rng = np.random.default_rng(2)
    y = 1 * (rng.random(rows) < 0.1)
    frame = pd.DataFrame({"y": y, "x": np.round(np.exp(rng.normal(0.5 + 1.2 * y, 0.8)), 2)})
    return frame.to_csv(), frame.assign(y=frame.y.astype(str).where(rng.random(rows) < chance(frame.x), "")).to_csv()


def verified_by_bands(breaks, cutoff):
    return (STUDY % ("", cutoff)).replace("positive: 1", f"positive: 1, verified_by: {{column: x, breaks: {breaks}}}")


@pytest.mark.parametrize(
    ("chance", "breaks"),
    [
        (lambda x: np.where(x >= 4, 0.95, 0.05), [4]),
        (lambda x: np.minimum(0.05 + x / 8, 1), [1, 1.5, 2, 3, 4, 5, 6, 7]),
        (lambda x: np.where((x >= 2) & (x < 6), 0.9, 0.1), [2, 6]),
    ],
    ids=["jumps", "rises", "rises and falls"],
)
def test_the_corrected_curve_and_its_cut_off_are_those_of_the_whole_cohort(chance, breaks):
    study = verified_by_bands(breaks, "{min_sensitivity: 0.8}")
    whole, partly = (results_of(study, data).tests[0] for data in screening(chance))
    lead = partly.headline
    assert lead.auc.low < whole.auc.value < lead.auc.high
    assert abs(lead.auc.value - whole.auc.value) < abs(partly.auc.value - whole.auc.value)
    assert partly.primary.interval.low < whole.primary.value < partly.primary.interval.high
    assert lead.correction == "verification_optimism"
    assert lead.sensitivity.value == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize(
    ("chance", "reason"),
    [
        (lambda x: np.where(x >= 4, 0.95, 0), Reason.NONE_VERIFIED),
        (lambda x: np.where((x >= 2) & (x < 6), 0.9, 0.1), Reason.VERIFICATION_CONTRADICTED),
    ],
)
def test_a_chance_that_is_nil_or_changes_within_a_band_withholds_the_curve(chance, reason):
    lead = results_of(verified_by_bands([4], 6), screening(chance)[1]).tests[0].headline
    assert (lead.auc, lead.sensitivity, lead.withheld["sensitivity"]) == (None, None, reason)


def test_weights_that_follow_the_main_state_do_not_follow_that_of_a_secondary_analysis():
    """A heavy control could be a case under the other standard. The reference is a study with that standard alone."""
    data = simulated().assign(w=lambda rows: np.where(rows.y, 1, 20))
    data["other"] = data.y * (data.index % 10 > 0)
    study = STUDY % ("weight: w", "0.7")
    secondary = "secondary: [{name: other, state: {column: other, positive: 1}}]"
    (found,) = results_of(study + secondary, data.to_csv()).secondary[0].tests
    (alone,) = results_of(study.replace("column: y", "column: other"), data.to_csv()).tests
    assert (found.auc, found.sensitivity) == (alone.auc, alone.sensitivity)
