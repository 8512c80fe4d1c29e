"""Whole studies whose answers are published, counted by hand, or given by the R call beside them."""

import pytest

from rocreport.results.serialise import to_json
from rocreport.studies import DIRECTORY
from tests.support import results_of

XY = "dataset: data.csv\nstate: {column: y, positive: 1}\n"
COUNTED = "dataset: {path: data.csv, count: n}\nstate: {column: y, positive: 1}\n"
YOUDEN = "tests: [{column: x, direction: higher, cutoffs: [youden]}]\n"
AT_ONE = "tests: [{column: x, direction: higher, cutoffs: [1]}]\n"
BINARY = "tests: [{column: x, positive: 1}]\n"
BIOMARKER = "dataset: data.csv\nstate: {column: disease, positive: 1}\n"


def example(name):
    return (DIRECTORY / "data" / f"{name}.csv").read_bytes()


def xy(cases, controls):
    return "x,y\n" + "".join(f"{x},{y}\n" for y, scores in ((1, cases), (0, controls)) for x in scores)


def two_by_two(tp, fn, fp, tn):
    return f"x,y,n\n1,1,{tp}\n0,1,{fn}\n1,0,{fp}\n0,0,{tn}\n"


def analysed(study, data):
    return to_json(results_of(study, data))


def first_test(study, data):
    found = analysed(study, data)
    return found["tests"][0] | {"caveats": {caveat["code"] for caveat in found["caveats"]}}


def pick(found, *keys):
    return [found[key] for key in keys]


def with_limits(estimate):
    return pick(estimate, "value", "low", "high")


def near(expected, places=6):
    return pytest.approx(expected, abs=0.6 * 10**-places)


def test_the_biomarker_has_two_tied_youden_cutoffs():
    tests = "tests: [{column: test_values, direction: higher, cutoffs: [youden, closest, 0, 1]}]"
    test = first_test(BIOMARKER + tests, example("simulated_biomarker"))
    # pROC: ci.auc(roc(disease, test_values, direction = "<"), method = "delong")
    assert pick(test["auc_delong"], "value", "se", "low", "high") == near([0.938333, 0.031155, 0.877270, 0.999396])
    assert (test["gini"]["value"], test["mann_whitney"]["u"]) == near((0.876667, 563))
    assert [pick(cutoff, "tp", "fp") for cutoff in test["cutoffs"]] == [[19, 6], [17, 3], [20, 15], [17, 4]]
    assert [pick(tie, "tp", "fp") for tie in test["cutoffs"][0]["ties"]] == [[17, 3]]
    assert with_limits(test["cutoffs"][2]["sensitivity"]) == near([1, 0.838875, 1])
    assert {"tied_cutoffs", "data_driven_cutoff"} <= test["caveats"]


def test_four_utilities_give_the_indifference_line():
    study = """tests: [{column: test_values, direction: higher, cutoffs: [cost]}]
prevalence: 0.531914893617
utilities: {true_positive: 20, false_negative: -2, false_positive: -10, true_negative: 0}"""
    test = first_test(BIOMARKER + study, example("simulated_biomarker"))
    # (22/47 × 10) / (25/47 × 22)
    assert pick(test["indifference"], "slope", "intercept") == near([0.4, 0.6])
    assert pick(test["cutoffs"][0], "tp", "fp") == [20, 8]


def test_counted_rows_and_the_points_of_their_curve():
    study = """dataset: {path: data.csv, count: patients}
state: {column: disease, positive: present}
tests: [{column: risk_factors, direction: higher, cutoffs: [4, youden]}]"""
    test = first_test(study, example("risk_factors"))
    assert test["auc"]["value"] == near(0.71085)
    assert pick(test["cutoffs"][0], "tp", "fn", "fp", "tn") == [27, 73, 173, 727]
    assert [test["cutoffs"][0][key]["value"] for key in ("accuracy", "ppv", "npv")] == near([0.754, 0.135, 0.90875])

    study = """dataset: data.csv
tests:
  - column: threshold
    direction: higher
    curve: {sensitivity: sensitivity, false_positive_rate: one_minus_specificity}"""
    curve = first_test(study, example("risk_factor_curve"))
    assert with_limits(curve["auc"]) == [near(0.71175), None, None]
    for cutoff in (test["cutoffs"][1], *curve["cutoffs"]):
        assert (cutoff["value"], cutoff["youden"]["value"]) == (2, near(0.46))


def test_hanley_and_mcneils_ratings_as_named_levels():
    counts = zip("ABCDE", (3, 2, 2, 11, 33), (33, 6, 6, 11, 2), strict=True)
    data = "x,y,n\n" + "".join(f"{level},1,{ill}\n{level},0,{well}\n" for level, ill, well in counts)
    cutoffs = "[youden, {min_sensitivity: 0.9}, {min_specificity: 0.95}, E]"
    test = first_test(
        COUNTED + f"tests: [{{column: x, levels: [A, B, C, D, E], cutoffs: {cutoffs}, intervals: [B, E]}}]", data
    )
    assert pick(test["auc_delong"], "value", "se") == near([2642 / 2958, 0.030724])
    assert [pick(cutoff, "value", "tp", "fp") for cutoff in test["cutoffs"]] == [
        ["D", 44, 13],
        ["C", 46, 19],
        ["E", 33, 2],
        ["E", 33, 2],
    ]
    assert [interval["lr"]["value"] for interval in test["intervals"]] == near(
        [3 / 33 * 58 / 51, 15 / 23 * 58 / 51, 33 / 2 * 58 / 51]
    )


def test_the_fda_table_as_accuracy_and_as_agreement():
    cutoff = first_test(COUNTED + BINARY, two_by_two(44, 7, 1, 168))["cutoffs"][0]
    assert with_limits(cutoff["sensitivity"]) + with_limits(cutoff["specificity"]) == near(
        [0.863, 0.743, 0.932, 0.994, 0.967, 0.999], 3
    )
    study = COUNTED.replace("positive: 1", "positive: 1, comparator: true") + BINARY
    found = analysed(study, two_by_two(40, 4, 5, 171))
    cutoff = found["tests"][0]["cutoffs"][0]
    assert with_limits(cutoff["positive_agreement"]) == near([0.909091, 0.788408, 0.964078])
    assert with_limits(cutoff["negative_agreement"]) == near([0.971591, 0.935230, 0.987806])
    assert pick(cutoff, "ppv", "lr_positive") == [None, None]
    assert "sensitivity" not in str(found)


def test_the_intervals_that_other_packages_print():
    study = COUNTED + AT_ONE + "analysis: {auc_interval: delong, proportion_interval: exact, ratio_interval: log}"
    test = first_test(study, two_by_two(670, 74, 202, 640))
    # epiR: epi.tests(c(670, 202, 74, 640))
    assert with_limits(test["cutoffs"][0]["lr_positive"]) == near([3.75, 3.32, 4.24], 2)
    assert with_limits(test["cutoffs"][0]["sensitivity"]) == near([0.90, 0.88, 0.92], 2)
    assert test["auc"] == test["auc_delong"]
    assert test["caveats"] == set()


def test_predictive_values_need_a_prevalence_in_a_case_control_study():
    study, data = COUNTED + AT_ONE + "design: case-control\n", two_by_two(26, 15, 14, 58)
    test = first_test(study, data)
    assert pick(test["cutoffs"][0], "tp", "ppv", "npv", "accuracy") == [26, None, None, None]
    assert "prevalence_unknown" in test["caveats"]
    cutoff = first_test(study + "prevalence: 2%", data)["cutoffs"][0]
    # PropCIs: riskscoreci(26, 41, 14, 72, 0.95), then Bayes' rule
    assert with_limits(cutoff["lr_positive"]) == near([3.261, 1.958, 5.543], 3)
    assert [cutoff["ppv"]["value"], cutoff["npv"]["value"]] == near([0.062404, 0.990816])
    assert cutoff["ppv"]["low"] == near(0.0384, 4)


def test_no_false_positives_leave_one_finite_limit():
    cutoff = first_test(COUNTED + AT_ONE, two_by_two(8, 2, 0, 10))["cutoffs"][0]
    # PropCIs: riskscoreci(8, 10, 0, 10, 0.95)
    assert with_limits(cutoff["lr_positive"]) == ["Infinity", near(2.781505), "Infinity"]


def test_a_large_table_does_not_overflow():
    test = first_test(COUNTED + AT_ONE, two_by_two(37_500, 12_500, 12_500, 37_500))
    assert with_limits(test["auc_delong"]) == near([0.75, 0.747316, 0.752684])


@pytest.mark.parametrize(
    ("cases", "controls", "area", "rules", "caveat"),
    [
        pytest.param([1, 2, 3.5], [3, 4, 5], 1 / 9, [None, None], "auc_below_chance", id="never flipped"),
        pytest.param([1, 2, 3, 8, 10], [4, 5, 6, 7, 9], 9 / 25, [8, 10], "tied_cutoffs", id="a tie that floats lose"),
        pytest.param([2, 4], [1, 3], 3 / 4, [2, 4], "tied_cutoffs", id="ties are not averaged"),
        pytest.param([2e-12, 4e-12], [1e-12, 3e-12], 3 / 4, [2e-12, 4e-12], "tied_cutoffs", id="tiny values"),
        pytest.param([3], [1, 2, 4], 2 / 3, [3], "few_participants", id="one case"),
        pytest.param(range(6, 11), range(1, 6), 1, [6], "perfect_separation", id="perfect separation"),
    ],
)
def test_small_studies_counted_by_hand(cases, controls, area, rules, caveat):
    test = first_test(XY + YOUDEN, xy(cases, controls))
    assert test["auc"]["value"] == near(area)
    assert test["auc"]["low"] < area <= test["auc"]["high"]
    assert (test["auc_delong"].get("se") is None) == (len(cases) == 1)
    assert [rule["value"] for rule in (test["cutoffs"][0], *test["cutoffs"][0]["ties"])] == rules
    assert caveat in test["caveats"]


def test_lower_values_may_indicate_a_condition_coded_zero():
    study = XY.replace("1", "0") + "tests: [{column: x, direction: lower, cutoffs: [youden, '< 3']}]"
    test = first_test(study, xy([2.5, 4, 5, 6], [1, 2, 3]))
    assert test["auc"]["value"] == near(11 / 12)
    assert [pick(cutoff, "operator", "value", "tp", "fp") for cutoff in test["cutoffs"]] == [
        ["<=", 3, 3, 1],
        ["<", 3, 2, 1],
    ]


@pytest.mark.parametrize(
    ("state", "ill", "well"), [("positive: Yes, negative: No", "Yes", "No"), ("positive: 1", "1.0", "0.0")]
)
def test_states_are_labels(state, ill, well):
    data = f"x,y\n9,{ill}\n8,{ill}\n2,{well}\n8.5,{well}\n"
    assert first_test(XY.replace("positive: 1", state) + YOUDEN, data)["auc"]["value"] == 0.75


def test_a_rule_that_another_beats_is_no_tie():
    study = XY + "tests: [{column: x, direction: higher, cutoffs: [{min_specificity: 0.7}]}]"
    cutoff = first_test(study, xy([20, 19, 1], [18, 17, 16, *range(2, 9)]))["cutoffs"][0]
    assert pick(cutoff, "tp", "fp", "ties") == [2, 0, []]


def test_calling_nobody_positive_can_be_cheapest():
    study = XY + YOUDEN.replace("youden", "cost") + "costs: {false_negative: 1, false_positive: 1}"
    test = first_test(study, xy([2], [1, 3, 4, 5]))
    assert pick(test["cutoffs"][0], "value", "calls", "tp", "fp") == [None, "nobody", 0, 0]
    assert "no_useful_cutoff" in test["caveats"]


def test_exclusions_missing_results_and_a_third_state_are_all_counted():
    study = """dataset: data.csv
state: {column: y, positive: 3, negative: 2}
exclude: [{column: y, values: [1], reason: Healthy volunteer}]
tests: [{column: a, direction: higher}, {column: b, direction: higher}]"""
    found = analysed(study, "y,a,b\n1,5,5\n1,,6\n2,1,1\n2,,2\n2,3,3\n3,,4\n3,4,5\n")
    assert pick(found["participants"], "total", "excluded", "positive", "negative") == [7, 2, 2, 3]
    assert [pick(test, "n_positive", "n_negative", "n_missing") for test in found["tests"]] == [[1, 2, 2], [2, 3, 0]]
    assert [caveat["test"] for caveat in found["caveats"] if caveat["code"] == "missing_results"] == ["a"]


def test_indeterminate_results_are_analysed_three_more_ways():
    study = COUNTED + "tests: [{column: x, positive: 1, indeterminate: equivocal}]"
    test = first_test(study, two_by_two(45, 5, 8, 72) + "equivocal,1,10\nequivocal,0,20\n")
    ways = [test["cutoffs"][0], *pick(test["cutoffs"][0]["indeterminate"], "as_positive", "as_negative", "as_errors")]
    rates = [way[rate]["value"] for way in ways for rate in ("sensitivity", "specificity")]
    assert rates == near([0.9, 0.9, 55 / 60, 0.72, 0.75, 0.92, 0.75, 0.72])
    assert test["n_indeterminate"] == 30


def test_pairs_are_the_rows_that_have_both_results():
    study = XY + "tests: [{column: a, direction: higher}, {column: b, direction: higher}]"
    found = analysed(study, "y,a,b\n0,1,1\n0,2,4\n0,3,6\n0,,7\n1,4,\n1,6,3\n1,7,5\n1,8,8\n")
    assert [test["auc"]["value"] for test in found["tests"]] == near([1, 7 / 12])
    (pair,) = found["comparisons"]
    assert [pair["n"], pair["auc_difference"]["value"], pair["auc_difference"]["se"]] == near(
        [6, 1 / 3, 1 / 3 / 1.224745]
    )


def test_paired_binary_tests_match_tangos_example():
    study = COUNTED + "tests: [{column: a, positive: 1}, {column: b, positive: 1}]"
    (pair,) = analysed(study, "y,a,b,n\n1,1,1,4\n1,1,0,9\n1,0,1,3\n1,0,0,16\n0,0,0,5\n")["comparisons"]
    assert with_limits(pair["sensitivity_difference"]) == near([6 / 32, -0.027, 0.390], 3)


def test_begg_and_greenes_correction_of_cecils_table():
    study = COUNTED.replace("positive: 1", "positive: 1, verified_by: x") + BINARY
    test = first_test(study, two_by_two(195, 5, 232, 39) + "1,,996\n0,,1221\n")
    cutoff, corrected = test["cutoffs"][0], test["cutoffs"][0]["verification_corrected"]
    assert [rates[rate]["value"] for rates in (cutoff, corrected) for rate in ("sensitivity", "specificity")] == near(
        [0.975, 39 / 271, 0.818863, 0.591875]
    )
    assert "partial_verification" in test["caveats"]


def test_a_cutoff_is_chosen_in_one_cohort_and_judged_in_another():
    data = "set,x,y\na,1,0\na,2,0\na,3,1\na,4,1\nb,1,0\nb,3.5,0\nb,2.5,1\nb,5,1\nb,3,1\n"
    test = first_test(XY + YOUDEN + "validation: {column: set, values: b}", data)
    assert (test["auc"]["value"], test["validation"]["auc"]["value"]) == near((1, 4 / 6))
    assert pick(test["cutoffs"][0], "value", "tp") == [3, 2]
    assert pick(test["cutoffs"][0]["validation"], "tp", "fn", "fp", "tn") == [2, 1, 1, 1]


def test_a_cutoff_is_unstable_where_its_interval_spans_most_participants():
    weak, strong = (first_test(XY + YOUDEN, xy(range(shift, 200 + shift), range(200))) for shift in (10, 150))
    assert ["unstable_cutoff" in test["caveats"] for test in (weak, strong)] == [True, False]


def test_a_verbal_grade_is_given_only_on_request():
    scales = ("", "report: {auc_scale: traditional}", "report: {auc_scale: strict}")
    grades = [first_test(XY + YOUDEN + scale, xy([2, 4], [1, 3]))["auc_grade"] for scale in scales]
    assert grades == [None, "fair", "good"]
