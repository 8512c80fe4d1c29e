"""Two tests at their cut-offs and at fixed rates: ratios, P values and margins; and the rate of invalid results."""

import numpy as np
import pytest
from scipy.stats import chi2, chi2_contingency, t
from statsmodels.stats.proportion import proportion_confint

from rocreport.errors import InputError
from rocreport.stats.estimate import Reason
from tests.report.designs import page_of, text_of
from tests.support import STUDIES, results_of

STUDY = """
dataset: {path: data.csv, count: n}
state: {column: d, positive: 1}
tests: [{column: a, positive: 1}, {column: b, positive: 1}]
"""
# Exercise test and chest pain history in the Coronary Artery Surgery Study (Weiner 1979).
CASS = "a,b,d,n\n1,1,1,786\n1,0,1,29\n0,1,1,183\n0,0,1,25\n1,1,0,69\n1,0,0,46\n0,1,0,176\n0,0,0,151\n"


def ends(estimate):
    return estimate.value, estimate.low, estimate.high


def test_the_ratios_are_those_of_dtcompair():
    # DTComPair 1.2.2: pv.rpv(t), which divides the second test by the first, and dlr.regtest(t).
    (pair,) = results_of(STUDY, CASS).comparisons
    assert ends(pair.ppv_ratio) == pytest.approx([1 / x for x in (0.910816, 0.935630, 0.886659)], abs=2e-6)
    assert ends(pair.npv_ratio) == pytest.approx([1 / x for x in (1.284099, 1.385948, 1.189735)], abs=2e-6)
    assert ends(pair.lr_positive_ratio) == pytest.approx((1.791852, 1.501303, 2.138631), abs=1e-6)
    assert ends(pair.lr_negative_ratio) == pytest.approx((2.320535, 1.731479, 3.109989), abs=1e-6)


def test_predictive_ratios_hold_at_the_stated_prevalence_or_are_withheld():
    results = results_of(STUDY + "design: case-control\nprevalence: 2%", CASS)
    first, second = (test.primary for test in results.tests)
    assert results.comparisons[0].ppv_ratio.value == pytest.approx(first.ppv.value / second.ppv.value)
    assert results.comparisons[0].npv_ratio.value == pytest.approx(first.npv.value / second.npv.value)
    (pair,) = results_of(STUDY + "design: case-control", CASS).comparisons
    assert (pair.ppv_ratio, pair.withheld["ppv_ratio"]) == (None, Reason.PREVALENCE_UNKNOWN)


@pytest.mark.parametrize(("margin", "verdict"), [("17%", False), ("18%", True)])
def test_a_margin_is_judged_by_the_lower_limit(margin, verdict):
    # Tango's limits for 29 against 183 of 1,023 are −0.178 to −0.125.
    (pair,) = results_of(STUDY + f"analysis: {{margins: {{sensitivity: {margin}}}}}", CASS).comparisons
    assert (pair.sensitivity_non_inferior, pair.specificity_non_inferior) == (verdict, None)


def test_the_margin_is_for_the_other_tests_where_one_is_named():
    (pair,) = results_of(
        STUDY + "analysis: {compare_with: a, margins: {sensitivity: 5%, specificity: 5%}}", CASS
    ).comparisons
    assert (pair.first, pair.sensitivity_non_inferior, pair.specificity_non_inferior) == ("b", True, False)


@pytest.mark.parametrize(
    ("tests", "words"),
    [("{column: a, positive: 1}", "two tests"), ("{column: a, direction: higher}, {column: b, positive: 1}", "chosen")],
)
def test_a_margin_that_cannot_be_judged_is_refused(tests, words):
    study = STUDY.partition("tests:")[0] + f"tests: [{tests}]\nanalysis: {{margins: {{specificity: 5%}}}}"
    with pytest.raises(InputError, match=words):
        results_of(study, CASS)


def test_an_empty_cell_gives_a_ratio_the_limits_of_jeffreys_posterior():
    (pair,) = results_of(STUDY, CASS.replace("1,0,0,46\n", "")).comparisons
    cases, controls = (
        np.random.default_rng(0).dirichlet(np.add(cells, 0.5), 100_000).T
        for cells in ((29, 183, 786, 25), (0, 176, 69, 151))
    )
    first, second = ((cases[only] + cases[2]) / (controls[only] + controls[2]) for only in (0, 1))
    assert pair.lr_positive_ratio.method == "jeffreys"
    assert ends(pair.lr_positive_ratio)[1:] == pytest.approx(np.quantile(first / second, [0.025, 0.975]), rel=0.01)


FOUR_DISCORDANT = "a,b,d,n\n1,1,1,22\n1,0,1,4\n0,0,1,2\n0,0,0,90\n1,1,0,10\n"


def test_there_is_no_verdict_where_the_interval_and_the_exact_test_disagree():
    results = results_of(STUDY + "analysis: {margins: {sensitivity: 5%, specificity: 5%}}", FOUR_DISCORDANT)
    (pair,) = results.comparisons
    # R: binom.test(4, 4).
    assert pair.sensitivity_p == 0.125 and pair.sensitivity_difference.low > 0
    assert (pair.sensitivity_non_inferior, pair.specificity_non_inferior) == (None, True)
    assert pair.withheld["sensitivity_non_inferior"] is Reason.MCNEMAR_DISAGREES
    assert "here they disagree" in text_of(page_of(results))


@pytest.mark.parametrize(
    ("data", "used", "unused"), [(FOUR_DISCORDANT, "exact test", "continuity"), (CASS, "continuity", "exact test")]
)
def test_the_report_names_the_form_of_mcnemars_test_that_it_used(data, used, unused):
    page = page_of(results_of(STUDY, data))
    for part in ("methods", "paper"):
        assert used in (text := text_of(page.find(id=part))) and unused not in text


def test_a_rate_in_clusters_has_korn_and_graubards_effective_size():
    # Only two of six clusters of five hold a miss. Rao and Scott's variance is 6/5 × Σ(x − 5p)²/30², with p = 0.8.
    found = (5, 5, 5, 5, 3, 1)
    rows = [f"{c},{d},{int(d and row < x)}" for c, x in enumerate(found) for row in range(5) for d in (0, 1)]
    study = "dataset: {path: data.csv, cluster: c}\nstate: {column: d, positive: 1}\ntests: [{column: a, positive: 1}]"
    effect = (6 / 5 * 14 / 900) / (0.8 * 0.2 / 29)
    size = 30 / effect * (1.959964 / t.ppf(0.975, 5)) ** 2
    sensitivity = results_of(study, "\n".join(["c,d,a", *rows])).tests[0].primary.sensitivity
    assert ends(sensitivity)[1:] == pytest.approx(proportion_confint(0.8 * size, size, method="wilson"))


WDBC = """
dataset: data.csv
state: {column: diagnosis, positive: M}
tests:
  - {column: mean radius, direction: higher, cutoffs: 14}
  - {column: mean concavity, direction: higher, cutoffs: 0.1}
"""


def wdbc(keys):
    return results_of(WDBC + keys, (STUDIES / "data" / "wdbc.csv").read_text(encoding="utf-8"))


def test_fixed_rates_are_those_of_proc_within_monte_carlo_error():
    results = wdbc("analysis: {at_specificity: [0.9, 0.99]}")
    (own, extreme), (gap, extreme_gap) = results.tests[0].at_specificity, results.comparisons[0].at_specificity
    # pROC 1.18.0: ci.se(a, 0.9), and roc.test(a, b, method = "specificity", specificity = 0.9).
    assert ends(own.estimate) == pytest.approx((0.8160377, 0.7547, 0.8726), abs=0.012)
    assert (gap.estimate.value, gap.p) == (
        pytest.approx(0.8160377 - 0.8537736, abs=1e-6),
        pytest.approx(0.409, abs=0.04),
    )
    # 0.99 to the power of 357 controls is 0.028, which is over 0.025.
    assert (extreme.estimate.withheld, extreme_gap.estimate.withheld, extreme_gap.p) == ("too_few", "too_few", None)


def test_with_no_spread_in_the_resamples_fixed_rates_have_wilsons_and_tangos_limits():
    study = STUDY.replace("positive: 1}, {", "direction: higher}, {").replace("positive: 1}]", "direction: higher}]")
    results = results_of(study + "analysis: {at_specificity: 0.9}", "a,b,d,n\n3,3,1,10\n4,5,1,10\n1,2,0,30\n2,1,0,30\n")
    (own,), (gap,) = results.tests[0].at_specificity, results.comparisons[0].at_specificity
    assert ends(own.estimate) == pytest.approx((1, *proportion_confint(20, 20, method="wilson")))
    # With no discordant pairs, Tango's limits are ±z²/(n + z²).
    assert ends(gap.estimate) == pytest.approx((0, -0.161125, 0.161125), abs=1e-6)
    assert (gap.p, gap.withheld["p"]) == (None, Reason.NO_VARIANCE)


@pytest.mark.parametrize(("prevalence", "reason"), [("50%", None), ("2%", Reason.RARER_THAN_SAMPLE)])
def test_average_precision_has_no_limits_where_each_control_stands_for_several(prevalence, reason):
    found = wdbc(f"prevalence: {prevalence}").tests[0].precision_recall.average_precision
    assert (found.withheld, found.low is None) == (reason, bool(reason))


INVALID = """
dataset: {path: data.csv, count: n}
state: {column: d, positive: 1}
tests: [{column: a, positive: pos, indeterminate: invalid}]
subgroups: site
"""


def by_site(*invalid):
    """100 cases and 100 controls at each of two sites, and one untested. `invalid` goes by site and then by state."""
    groups = zip([(site, state) for site in "AB" for state in (1, 0)], invalid, strict=True)
    rows = [
        f"{site},{state},{result},{count}"
        for (site, state), failed in groups
        for result, count in (("pos", 40), ("neg", 60 - failed), ("invalid", failed))
    ]
    return "\n".join(["site,d,a,n", *rows, "A,1,,1"])


def test_the_rate_of_invalid_results_by_state_and_by_site():
    test = results_of(INVALID, by_site(21, 21, 1, 2)).tests[0]
    assert ends(test.indeterminate_rate.overall) == pytest.approx(
        (45 / 400, *proportion_confint(45, 400, method="wilson"))
    )
    assert [level.indeterminate_rate.overall.value for level in test.subgroups[0].levels] == [0.21, 0.015]
    pearson = chi2_contingency([[42, 158], [3, 197]], correction=False).statistic
    assert test.subgroups[0].indeterminate_p == pytest.approx(chi2.sf(pearson * 399 / 400, 1))


@pytest.mark.parametrize(
    ("invalid", "codes"),
    [
        ((21, 21, 1, 2), {"indeterminate_by_subgroup"}),
        ((12, 2, 11, 1), {"uneven_indeterminate"}),
        ((5, 4, 4, 5), set()),
    ],
)
def test_an_uneven_rate_raises_its_caveat(invalid, codes):
    raised = {caveat.code for caveat in results_of(INVALID, by_site(*invalid)).caveats}
    assert raised == codes | {"indeterminate_results", "missing_results"}
