"""Designs in which the plain figure misleads. Expected values are counted by hand, or come from statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import yaml
from scipy.special import expit
from scipy.stats import chi2, norm
from sklearn.metrics import roc_auc_score

from rocreport.errors import InputError
from rocreport.report.wording import headlines
from tests.designs.test_unverified import texts
from tests.report.designs import page_of, text_of
from tests.support import results_of

MARKER = {"column": "x", "direction": "higher"}


def analysed(data, tests, dataset=None, analysis=None, **keys):
    study = {"dataset": {"path": "data.csv", **(dataset or {})}, "state": {"column": "d", "positive": 1}}
    study |= {"tests": tests, "analysis": {"resamples": 200, **(analysis or {})}, **keys}
    return results_of(yaml.safe_dump(study), data if isinstance(data, str) else data.to_csv(index=False))


def codes(results):
    return [caveat.code for caveat in results.caveats]


def cohort(n=400, seed=1):
    rng = np.random.default_rng(seed)
    ill = (rng.random(n) < 0.4).astype(int)
    return pd.DataFrame({"d": ill, "x": rng.normal(1.5 * ill), "z": rng.normal(0.6 * ill), "u": rng.random(n)}).round(3)


@pytest.fixture(scope="module")
def matched():
    """600 pairs of one age. At any age the marker is shifted by 1 in the cases, so the adjusted AUC is Φ(1/√2)."""
    rng = np.random.default_rng(3)
    age, ill = np.tile(rng.normal(65, 10, 600), 2), np.repeat([1, 0], 600)
    risk = expit(-4 + 0.12 * (age - 60) + rng.normal(ill))
    data = pd.DataFrame({"d": ill, "age": age.round(1), "risk": risk.round(7)})
    keys = {"design": "case-control", "matched_on": "age", "prevalence": 0.05}
    return analysed(data, [{"column": "risk", "probability": True, "cutoffs": 0.05}], **keys)


def test_a_matched_study_leads_with_the_adjusted_area(matched):
    found, truth = matched.tests[0], norm.cdf(0.5**0.5)
    assert found.adjusted_auc.low < truth < found.adjusted_auc.high and found.auc.high < truth
    for text in texts(matched):
        assert text.index(f"{found.adjusted_auc.value:.2f} (") < text.index(f"{found.auc.value:.2f} (")
    assert "specificity in matched controls" in texts(matched)[1]


def test_a_matched_study_gives_nothing_that_needs_a_prevalence(matched):
    found = matched.tests[0]
    assert found.calibration is found.primary.ppv is found.post_test is matched.prevalence is None
    assert found.predictive_values == found.net_benefit == ()
    assert codes(matched) == ["matched", "case_control"] and "predictive value" not in texts(matched)[1]


@pytest.mark.parametrize(
    ("keys", "said"),
    [({}, "Add design: case-control"), ({"design": "case-control", "analysis": {"nomogram": True}}, "no population's")],
)
def test_what_cannot_go_with_matching_is_refused(keys, said):
    with pytest.raises(InputError, match=said):
        analysed(cohort(), [MARKER], matched_on="u", **keys)


def test_calibration_is_in_the_text_only_with_a_design_and_has_no_intercept_where_it_was_fitted():
    panel = [{"name": "panel", "model": ["x", "z"]}]
    assert "calibration" not in texts(analysed(cohort(), panel))[1]
    results = analysed(cohort(), panel, design="cohort")
    assert "The calibration slope was" in texts(results)[1] and "intercept" not in texts(results)[1]
    assert results.tests[0].calibration.withheld == dict.fromkeys(("intercept", "observed_expected"), "by_construction")


@pytest.mark.parametrize(("unread", "missing", "indeterminate"), [("", 3, 0), ("blurred", 0, 3)])
def test_a_patient_with_an_unread_lesion_has_no_result(unread, missing, indeterminate):
    data = "p,d,t\n1,1,1\n1,0,0\n2,1,?\n2,0,0\n3,1,?\n3,0,1\n4,0,0\n5,0,1\n5,0,0\n6,1,1\n6,1,0\n7,0,0\n7,0,?\n8,0,0\n"
    test = {"column": "t", "positive": 1, "indeterminate": "blurred"}
    secondary = [{"name": "Patients", "per": "cluster"}]
    results = analysed(data.replace("?", unread), [test], {"cluster": "p"}, secondary=secondary)
    found = results.secondary[0].tests[0]
    assert (found.n_missing, found.n_indeterminate) == (missing, indeterminate)
    assert (found.primary.tp, found.primary.fn, found.primary.fp, found.primary.tn) == (2, 0, 1, 2)
    assert "Of the 6 clusters with more than one observation, 3 held both" in texts(results)[1]


def test_tests_of_different_people_are_compared_in_those_who_had_both():
    data = cohort()
    data.loc[(data.d == 1) & (data.x < 1.5), "z"] = np.nan  # the second test missed the hard cases
    both = data.dropna()
    results = analysed(data, [MARKER, MARKER | {"column": "z"}])
    first, second = (roc_auc_score(both.d, both[name]) for name in "xz")
    said = f"In the {len(both)} participants who had both results, the AUC was {first:.3f} for x and {second:.3f} for z"
    assert all(said in text for text in (*texts(results), " ".join(headlines(results))))
    assert "different_participants" in codes(results)


def test_binary_tests_of_different_people_get_their_rates_in_those_who_had_both():
    data = "a,b,d,n\n1,1,1,40\n1,0,1,5\n0,1,1,5\n0,,1,50\n0,0,0,80\n1,0,0,20\n"
    results = analysed(data, [{"column": name, "positive": 1, "label": name * 2} for name in "ab"], {"count": "n"})
    assert "sensitivity was 90% for aa and 90% for bb, and specificity 80% and 100%" in texts(results)[0]


def test_a_few_missing_results_do_not_make_the_people_different():
    data = cohort()
    data.loc[:5, "z"] = np.nan
    assert "different_participants" not in codes(analysed(data, [MARKER, MARKER | {"column": "z"}]))


@pytest.mark.parametrize("smaller", [{"name": "alone", "model": ["x"]}, MARKER])
def test_nested_models_get_the_likelihood_ratio_test_in_those_with_every_predictor(smaller):
    data = cohort()
    data.loc[:60, "z"] = np.nan
    full, reduced = (smf.logit(f"d ~ {terms}", data.dropna()).fit(disp=0).llf for terms in ("x + z + u", "x"))
    results = analysed(data, [smaller, {"name": "panel", "model": ["x", "z", "u"]}])
    (pair,) = results.comparisons
    found, statistic = pair.likelihood_ratio, 2 * (full - reduced)
    assert (found.chi_squared, found.df, found.p) == pytest.approx((statistic, 2, chi2.sf(statistic, 2)), rel=1e-5)
    assert pair.p is None and pair.withheld["p"] == "nested" and pair.auc_difference.low is not None
    assert f"the likelihood ratio test gave χ² = {statistic:.1f} on 2 degrees" in texts(results)[1]


def test_nested_equations_are_compared_as_any_tests_in_held_out_rows():
    data = cohort().assign(half=lambda rows: rows.index % 2)
    tests = [{"name": "panel", "model": ["x", "z"]}, MARKER]
    (pair,) = analysed(data, tests, validation={"column": "half", "values": 1}).comparisons
    assert pair.p is None and pair.validation.p is not None and pair.validation.likelihood_ratio is None


def test_non_inferiority_is_judged_with_and_without_the_equivocal_results():
    data = "new,old,d,n\n1,1,1,290\n0,0,1,10\nE,1,1,60\nE,0,1,40\n0,0,0,290\n1,1,0,10\nE,0,0,60\nE,1,0,40\n"
    tests = [{"column": "new", "positive": 1, "indeterminate": "E"}, {"column": "old", "positive": 1}]
    results = analysed(data, tests, {"count": "n"}, {"margins": {"sensitivity": 0.05}})
    (pair,) = results.comparisons
    as_errors = pair.intention_to_diagnose
    assert (as_errors.sensitivity_difference.value, as_errors.specificity_difference.value) == (-60 / 400, -60 / 400)
    assert (pair.sensitivity_non_inferior, as_errors.sensitivity_non_inferior) == (True, False)
    for text in texts(results):
        assert "With indeterminate results counted as errors, non-inferiority was not shown for sensitivity" in text


def test_an_indeterminate_result_ranks_worst_for_the_area():
    data = cohort()
    unclear = data.u < 0.2
    tests = [MARKER | {"indeterminate": "E"}, MARKER | {"column": "z"}]
    (pair,) = analysed(data.assign(x=data.x.astype(str).mask(unclear, "E")), tests, None, {"margin": 0.05}).comparisons
    worst = data.x.mask(unclear, 99 - 198 * data.d)
    assert pair.intention_to_diagnose.first_auc == pytest.approx(roc_auc_score(data.d, worst))
    assert (pair.non_inferior, pair.intention_to_diagnose.non_inferior) == (True, False)


@pytest.mark.parametrize("lacking", [2, 80])
def test_those_with_no_value_are_shown_and_are_in_no_band_or_p_value(lacking):
    data, keys = cohort(), {"subgroups": {"column": "u", "breaks": 0.5}}
    data.loc[: lacking - 1, "u"] = np.nan
    split, without = (
        analysed(rows, [MARKER | {"cutoffs": 1}], **keys).tests[0].subgroups[0] for rows in (data, data.dropna())
    )
    assert [level.name for level in split.levels] == ["< 0.5", "≥ 0.5", "Missing"]
    sizes = [level.n_positive + level.n_negative for level in split.levels]
    assert sizes == [sum(data.u < 0.5), sum(data.u >= 0.5), lacking]
    assert all(
        getattr(split, p) == getattr(without, p) is not None for p in ("auc_p", "sensitivity_p", "specificity_p")
    )


def test_a_secondary_state_is_named_on_page_one_and_warned_of_if_it_holds_the_test():
    entry = {"name": "Composite", "state": {"column": "either", "positive": "yes", "label": "any infection"}}
    variables = {"either": {"formula": "d == 1 or x > 2"}}
    first_page, _ = texts(analysed(cohort(), [MARKER], variables=variables, secondary=[entry]))
    assert "In the secondary analysis “Composite”, which is for any infection, the AUC of x was" in first_page
    assert "In the secondary analysis “Composite”, the reference standard is not independent of the test" in first_page


@pytest.mark.parametrize("choose_again", [False, True])
@pytest.mark.parametrize("test", [MARKER, {"name": "panel", "model": ["x", "z"]}])
def test_a_secondary_analysis_with_no_cases_is_counted_and_withheld(test, choose_again):
    data = cohort()
    entry = {"name": "Well", "exclude": {"column": "d", "values": 1, "reason": "Ill"}, "choose_again": choose_again}
    results = analysed(data, [test], secondary=[entry])
    (found,) = results.secondary
    assert (found.participants.negative, found.tests, found.withheld) == (sum(data.d == 0), (), "one_state")
    assert "No figure is given, because it lacks either cases or controls" in text_of(page_of(results))
    assert headlines(results)[-1].startswith("Well: not given")


def test_a_misspelt_secondary_state_is_still_refused():
    with pytest.raises(InputError, match='No row has "2"'):
        analysed(cohort().eval("e = d"), [MARKER], secondary=[{"name": "A", "state": {"column": "e", "positive": 2}}])


def test_chosen_zones_that_overlap_are_withheld_and_their_cutoffs_kept():
    data = cohort().eval("x = x + 2 * d")
    zones = {"rule_out": {"min_sensitivity": 0.9}, "rule_in": {"min_specificity": 0.9}}
    secondary = [{"name": "Some", "exclude": {"column": "u", "below": 0.2, "reason": "Low"}}]
    results = analysed(data, [MARKER | {"zones": zones}], secondary=secondary)
    found = results.tests[0]
    assert found.zones is None is results.secondary[0].tests[0].zones and found.withheld["zones"] == "zones_overlap"
    assert found.cutoffs[0].sensitivity.value >= 0.9 and found.cutoffs[1].specificity.value >= 0.9
    assert "No zones are given" in texts(results)[0]


def test_a_validation_set_with_no_cases_leaves_no_empty_brackets():
    data = cohort().assign(site=lambda rows: np.where((rows.d == 0) & (rows.u < 0.3), "b", "a"))
    for test in (MARKER | {"zones": {"rule_out": 0, "rule_in": 2}}, {"column": "high", "positive": "yes"}):
        keys = {"variables": {"high": {"formula": "x > 1"}}, "validation": {"column": "site", "values": "b"}}
        assert "()" not in text_of(page_of(analysed(data, [test], design="cohort", **keys)))
