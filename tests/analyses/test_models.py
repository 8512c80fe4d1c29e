"""Fitted panels, predicted risks and fixed rates."""

import io
import re
from math import exp
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import rocreport
from rocreport.errors import InputError
from rocreport.results.serialise import to_json
from rocreport.stats.regression import internal_validation
from rocreport.stats.regression.calibration import Risks, band
from rocreport.stats.regression.internal_validation import Patterns
from rocreport.stats.regression.panel import FittedPanel
from rocreport.stats.roc.curve import Sample
from rocreport.studies import DIRECTORY
from tests.report.designs import page_of, text_of
from tests.support import example_results, results_of

# Rows 285 to 569 of wdbc.csv (CC BY 4.0), with risks from a model that was fitted to the rows before them.
RISKS = Path(__file__).with_name("wdbc_risk.csv").read_text(encoding="utf-8")
HEAD = "state: {column: y, positive: 1}\nanalysis: {resamples: 200}\n"


def study(model="[a, b]", more="", dataset="d.csv", keys=""):
    return f"dataset: {dataset}\n{HEAD}tests: [{{name: panel, model: {model}, {keys}}}]\n{more}"


def simulated(rows=160, seed=0):
    rng = np.random.default_rng(seed)
    y = 1 * (rng.random(rows) < 0.4)
    frame = pd.DataFrame({"y": y, "a": rng.normal(y).round(2), "b": rng.normal(50 + 5 * y, 9).round()})
    return frame.assign(sex=rng.choice(["F", "M"], rows), part=np.arange(rows) % 2, flag=1 * (frame.a > 0.5))


def panel_of(frame, *arguments, **keys):
    return results_of(study(*arguments, **keys), frame.to_csv(index=False)).tests[0]


def test_the_example_agrees_with_glm_and_rms():
    # R 4.2: glm(binomial), anova(test = "LRT") and rms::validate over three seeds. Smoothness is in hundredths here.
    found = example_results("breast_panel").tests[0]
    model = found.model
    assert model.intercept == pytest.approx(-42.019408, abs=1e-6)
    assert [each.value for each in model.coefficients] == pytest.approx([1.396992, 0.380559, 1.44674227], abs=1e-6)
    assert [each.se for each in model.coefficients] == pytest.approx([0.154032, 0.057113, 0.19046875], abs=1e-6)
    assert (model.added_value[2].chi_squared, model.added_value[2].p) == pytest.approx(
        (103.833084, 2.20099e-24), 1e-5, 0
    )
    assert model.apparent_auc == pytest.approx(0.981106, abs=1e-6)
    assert 0.9799 < model.optimism_corrected_auc < 0.9807
    # Ten fixed folds around glm gave 0.980114.
    assert found.auc.value == pytest.approx(0.980114, abs=1e-3)


def test_the_folds_give_what_glm_and_cvauc_give_in_them():
    # R 4.2's glm in the same 200 folds; cvAUC 1.1.4 for their mean AUC, and pROC 1.18.0 for the mean log odds.
    frame = simulated()
    patterns = Patterns.of(frame[["a", "b"]].to_numpy().T, frame.y.to_numpy() == 1, np.ones(len(frame), np.int64))
    found = FittedPanel.of(patterns, seed=1)
    assert found.cross_validation.auc == pytest.approx(0.788125000, abs=1e-8)
    assert found.cross_validated_risk[:3] == pytest.approx(expit([-3.449256150, -4.041227070, -1.293608074]), rel=1e-4)
    analysed = results_of(study().replace("200", "200, seed: 1"), frame.to_csv(index=False)).tests[0]
    assert (analysed.auc.value, analysed.auc.se) == pytest.approx((0.788125000, 0.039270987), abs=1e-8)


def test_only_an_overfitted_model_gets_nadeau_and_bengios_factor():
    frame = simulated().assign(noise=np.random.default_rng(1).normal(size=160))
    for model, factor in (("[a, b]", 1), ("[noise, sex]", 1 + 10 / 9)):
        results = results_of(study(model), frame.to_csv(index=False))
        text = text_of(page_of(results))
        assert results.tests[0].model.variance_factor == pytest.approx(factor)
        assert ("Nadeau and Bengio’s factor" in text) == (factor > 1)
        assert "quantiles were first matched" not in text


@pytest.mark.parametrize(("cases", "expected"), [(7, True), (8, False)])
def test_results_are_matched_to_the_equation_under_two_cases_for_each_term(cases, expected):
    patterns = Patterns.of(np.random.default_rng(0).normal(size=(4, 60)), np.arange(60) < cases, np.ones(60, np.int64))
    assert FittedPanel.of(patterns, seed=1).is_matched is expected


def test_people_whom_the_equation_ties_stay_tied():
    frame = simulated()
    results = results_of(study("[flag]", keys="cutoffs: youden"), frame.to_csv(index=False))
    found, cases, controls = results.tests[0], frame.flag[frame.y == 1], frame.flag[frame.y == 0]
    # The area under a curve of one point.
    assert found.model.curve_auc == pytest.approx((cases.mean() + 1 - controls.mean()) / 2)
    assert (found.primary.apparent.tp, found.primary.apparent.fp) == (cases.sum(), controls.sum())
    assert "quantiles were first matched" in text_of(page_of(results))


@pytest.mark.parametrize(("model", "are_alike"), [("[twice, sex]", True), ("[twice, b]", False), ("[b, sex]", False)])
def test_a_model_that_adds_nothing_to_a_marker_is_compared_as_independent_of_it(model, are_alike):
    text = f"dataset: d.csv\n{HEAD}variables: {{twice: {{formula: 2 * a}}}}\n"
    text += f"tests: [{{name: panel, model: {model}}}, {{column: a, direction: higher}}]\n"
    results = results_of(text, simulated().to_csv(index=False))
    independent = np.hypot(*(test.auc.se for test in results.tests))
    assert (results.comparisons[0].auc_difference.se == pytest.approx(independent)) == are_alike
    assert ("compared as independent AUCs" in text_of(page_of(results))) == are_alike


def test_the_equation_on_the_page_gives_the_table_on_the_page():
    results, data = example_results("breast_panel"), pd.read_csv(DIRECTORY / "data" / "wdbc.csv")
    page = page_of(results)
    intercept, *slopes = map(float, re.findall(r"-?[\d.]+", page.select_one(".equation").text.replace("−", "-")))
    risk = expit(intercept + data[["mean radius", "mean texture", "mean smoothness"]] * [1, 1, 100] @ slopes)
    counts = pd.crosstab(risk < results.tests[0].primary.value, data.diagnosis == "B").to_numpy()
    printed = [[int(cell.text) for cell in row.select("td")[:2]] for row in page.select("#table-cross tbody tr")[1:3]]
    assert printed == counts.tolist()


def test_separated_rows_get_firths_fit_with_its_profile_limits():
    # logistf 1.26.1; the standard error is brglm2's.
    results = results_of(study("x"), pd.DataFrame({"x": range(1, 11), "y": [0] * 5 + [1] * 5}).to_csv(index=False))
    model = results.tests[0].model
    (slope,) = model.coefficients
    assert (model.intercept, slope.value, slope.se) == pytest.approx((-5.338573, 0.970650, 0.576541), abs=1e-6)
    assert (slope.low, slope.high, slope.p) == pytest.approx((0.196158, 5.564239, 0.00534529), rel=1e-4)
    assert {"separated_model", "few_per_term"} <= {caveat.code for caveat in results.caveats}


def test_a_level_that_only_cases_have_is_separation_too():
    frame = simulated().assign(sign=lambda rows: np.where((rows.y == 1) & (rows.a > 1.2), "yes", "no"))
    model = panel_of(frame, "[sign, b]").model
    assert model.firth
    assert (model.coefficients[0].level, model.coefficients[0].reference) == ("yes", "no")
    assert 1 < model.coefficients[0].odds_ratio.low < model.coefficients[0].odds_ratio.value < 1000


def test_noise_looks_good_only_in_the_rows_that_it_was_fitted_to():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.normal(size=(80, 12)), columns=list("abcdefghijkl")).assign(y=np.arange(80) % 2)
    results = results_of(study(list("abcdefghijkl"), keys="cutoffs: 0.5"), frame.to_csv(index=False))
    found, published = results.tests[0], to_json(results)["tests"][0]["cutoffs"][0]
    assert found.auc.low < 0.5 < found.auc.high
    assert found.auc.value + 0.1 < found.model.apparent_auc
    assert published["corrected"]["sensitivity"]["value"] == found.headline.sensitivity.value
    assert published["cross_validated"]["youden"]["value"] + 0.1 < published["youden"]["value"]
    assert found.mann_whitney.p is None


def test_neither_the_order_of_the_rows_nor_the_number_of_cores_moves_a_digit(monkeypatch):
    frame, text = simulated(900), study("[a, b, sex]", "subgroups: sex")
    first = to_json(results_of(text, frame.to_csv(index=False)))
    monkeypatch.setattr(internal_validation, "_MOST_THREADS", 1)
    assert to_json(results_of(text, frame.sample(frac=1, random_state=1).to_csv(index=False))) == first


def test_counted_rows_are_their_participants():
    frame = simulated()[["y", "flag", "sex"]]
    listed = panel_of(frame, "[flag, sex]")
    counted = panel_of(frame.value_counts().reset_index(), "[flag, sex]", dataset="{path: d.csv, count: count}")
    assert (counted.model, counted.auc, counted.cutoffs) == (listed.model, listed.auc, listed.cutoffs)


def test_copies_of_a_patient_stay_in_one_fold():
    rng = np.random.default_rng(1)
    once = pd.DataFrame(rng.normal(size=(60, 8)), columns=list("abcdefgh")).assign(y=np.arange(60) % 2, id=range(60))
    found = panel_of(pd.concat([once] * 4), list("abcdefgh"), dataset="{path: d.csv, cluster: id}")
    alone = panel_of(once, list("abcdefgh"))
    assert found.auc.value == pytest.approx(alone.auc.value, abs=0.04)
    assert found.auc.high - found.auc.low > 0.9 * (alone.auc.high - alone.auc.low)
    assert found.model.coefficients[0].se == pytest.approx(alone.model.coefficients[0].se, rel=0.25)


def test_held_out_rows_are_judged_by_the_equation_and_never_shape_it():
    frame, split = simulated(300), "validation: {column: part, values: 1}"
    found, alone = panel_of(frame, more=split), panel_of(frame[frame.part == 0])
    assert (found.model, found.auc) == (alone.model, alone.auc)
    held, (a, b) = frame[frame.part == 1], found.model.coefficients
    expected = rocreport.auc(a.printed * held.a + b.printed * held.b, held.y, positive=1, direction="higher")
    assert found.validation.auc == expected.auc
    assert not found.validation.is_cross_validated


def test_a_secondary_analysis_keeps_the_model_unless_it_chooses_again():
    frame, women = simulated(), "exclude: {column: sex, values: M, reason: Man}"
    more = f"secondary: [{{name: Kept, {women}}}, {{name: Again, choose_again: true, {women}}}]"
    results = results_of(study(more=more), frame.to_csv(index=False))
    kept, again = (each.tests[0] for each in results.secondary)
    assert kept.model is None
    assert kept.primary.value == results.tests[0].primary.value
    assert again.model == panel_of(frame[frame.sex == "F"]).model
    assert len(page_of(results).select(".equation")) == 2


def test_a_case_control_sample_gives_a_risk_only_at_a_stated_prevalence():
    frame = simulated()
    unknown, stated = (panel_of(frame, more=f"design: case-control\n{more}") for more in ("", "prevalence: 2%"))
    assert (unknown.calibration, unknown.net_benefit, unknown.model.is_risk) == (None, (), False)
    sample_odds = frame.y.sum() / (1 - frame.y).sum()
    assert exp(stated.model.intercept - unknown.model.intercept) == pytest.approx(2 / 98 / sample_odds)
    assert stated.calibration.expected == pytest.approx(0.02, abs=0.004)


def test_rows_that_lack_a_predictor_are_counted():
    frame = simulated()
    frame.loc[:6, "a"], frame.loc[5:9, "b"] = np.nan, np.nan
    found = panel_of(frame)
    assert (found.n_missing, [each.n_missing for each in found.model.added_value]) == (10, [7, 5])
    assert found.n_positive + found.n_negative == 150


@pytest.mark.parametrize(
    ("model", "changes", "said"),
    [
        ("[a, b, c]", {"c": lambda rows: 2 * rows.a - rows.b}, '"c" is a linear function of "a", "b"'),
        ("[a, c]", {"c": 7}, '"c" is the same in all'),
        ("[sex, c]", {"c": lambda rows: rows.sex + "x"}, '"c" is a linear function of "sex"'),
        ("[a, y]", {}, "state's own column"),
        ("[a, A]", {}, "listed twice"),
        ("[a, c]", {"c": lambda rows: rows.b.astype(str).mask(rows.index == 3, ">90")}, "censored: limit"),
        ("[a, c]", {"c": lambda rows: rows.b.astype(str).mask(rows.index == 3, "lost")}, '"lost"'),
        ("[a, c]", {"c": lambda rows: rows.sex.mask(rows.index == 3, "Xavier")}, "min_cell"),
        ("[a, c]", {"c": lambda rows: 1 * (rows.index == 3)}, '"c" singles out 1 of the 5'),
        ("[a, b]", {"y": lambda rows: 1 * (rows.index < 2)}, "fewer than 3 participants"),
    ],
)
def test_a_model_that_cannot_be_fitted_is_refused_by_name(model, changes, said):
    with pytest.raises(InputError, match=re.escape(said)):
        panel_of(simulated().assign(**changes), model)


def judged(data=RISKS, more="", keys=""):
    return results_of(f"dataset: d.csv\n{HEAD}tests: {{column: risk, probability: true, {keys}}}\n{more}", data)


def test_calibration_and_net_benefit_agree_with_r():
    # CalibrationCurves 2.0.7 and dcurves 0.5.1.
    results = judged()
    found, own = results.tests[0], results.tests[0].calibration
    for estimate, expected in (
        (own.intercept, (-2.245579, -2.761465, -1.729694)),
        (own.slope, (1.099121, 0.777716, 1.420525)),
    ):
        assert (estimate.value, estimate.low, estimate.high) == pytest.approx(expected, abs=1e-5)
    assert (own.observed_expected.value, own.brier.value) == pytest.approx((0.601672, 0.100183), abs=1e-6)
    expected = [0.204247, 0.183236, 0.158772, 0.136341, 0.105263]
    assert [each.value for each in found.net_benefit] == pytest.approx(expected, abs=1e-6)
    assert judged(more="prevalence: 0.1\ndesign: cohort").tests[0].net_benefit[1].value == pytest.approx(
        0.044263, abs=1e-6
    )
    assert "risks are too high" in text_of(page_of(results).find(id="summary"))


def test_the_smooth_curve_agrees_with_glm_on_a_spline_of_four_knots():
    rows = pd.read_csv(io.StringIO(RISKS))
    risks = Risks.of(Sample(rows.risk.to_numpy(), rows.y.to_numpy() == 1, np.ones(len(rows), np.int64)))
    expected = [(0.018540, 0.041371, 0.214681), (0.00452572, 0.017307, 0.111459), (0.072779, 0.095638, 0.373333)]
    assert np.array(band(*risks.smooth(np.array([0.1, 0.4, 0.8])), 1.959964)) == pytest.approx(
        np.array(expected), abs=1e-5
    )


def test_right_risks_raise_no_caveat_and_fitted_ones_get_no_calibration():
    rng = np.random.default_rng(0)
    risk = rng.beta(2, 3, 2000).round(2)
    data = pd.DataFrame({"risk": risk, "y": 1 * (rng.random(2000) < risk)}).to_csv(index=False)
    assert "miscalibrated" not in {caveat.code for caveat in judged(data).caveats}
    assert judged(data, keys="fitted: true").tests[0].withheld["calibration"] == "fitted_score"


@pytest.mark.parametrize("cell", ["1.7", "-0.1", "40%"])
def test_what_is_no_probability_is_refused(cell):
    with pytest.raises(InputError, match=r"no probability|percent sign"):
        judged(f"y,risk\n0,0.1\n1,0.9\n1,{cell}\n")


def test_a_cutoff_a_hair_under_one_is_printed_as_its_distance_from_one():
    risks = [0.1, 0.5, 0.99, 0.999999999, 0.999999999997, 0.999999999998, 0.9999999999995, 0.9999999999999, 1, 1]
    results = judged(pd.DataFrame({"risk": risks, "y": [0] * 5 + [1] * 5}).to_csv(index=False))
    text = text_of(page_of(results)).replace("\xa0", " ")
    assert results.tests[0].primary.value == 0.999999999998
    assert "≥ 1 − 2e−12" in text
    assert "9999999" not in text


def test_risks_that_crowd_against_one_are_drawn_as_log_odds():
    frame = simulated().assign(risk=lambda rows: expit(25 + 6 * rows.a))
    found = judged(frame.to_csv(index=False)).tests[0]
    view, cutoff = found.distribution, found.primary.value
    above = np.array(view.edges[:-1]) > np.log(cutoff / (1 - cutoff)) - 1e-9
    assert (above @ view.positive, above @ view.negative) == (found.primary.tp, found.primary.fp)
    assert max(view.positive) < 0.4 * sum(view.positive) == 0.4 * frame.y.sum()


def test_the_api_tabulates_a_panel():
    keys = {"state": {"column": "y", "positive": 1}, "analysis": {"resamples": 200, "at_specificity": 0.9}}
    analysis = rocreport.Study.from_frame(simulated(), tests={"name": "p", "model": ["a", "sex"]}, **keys).analyse()
    coefficients = analysis.coefficients()
    assert coefficients.name.tolist() == ["a", "sex"]
    assert coefficients.odds_ratio_low.tolist() == pytest.approx(np.exp(coefficients.low).tolist())
    assert analysis.net_benefit().threshold.tolist() == [0.05, 0.1, 0.2, 0.3, 0.5]
    assert analysis.fixed_rates()[["fixed", "at"]].values.tolist() == [["specificity", 0.9]]
    assert analysis.to_dict()["tests"][0]["model"]["apparent_auc"] == analysis.tests().model_apparent_auc[0]


@pytest.mark.parametrize("code", ["-99", "invalid"])
def test_an_indeterminate_result_is_no_value_wherever_its_column_is_used(code):
    text = f"""dataset: d.csv
{HEAD}
tests:
  - {{name: panel, model: [a, b]}}
  - {{column: b, direction: higher, adjust_for: a, cutoffs: 50}}
  - {{column: a, direction: higher, indeterminate: {code}, cutoffs: 0}}
subgroups: [{{column: a, breaks: 0}}]
characteristics: [{{column: a, summary: mean}}]
"""
    frame = simulated()
    coded, blank = (
        results_of(text, frame.assign(a=frame.a.astype(str).where(frame.index % 8 > 0, cell)).to_csv(index=False))
        for cell in (code, "")
    )
    assert coded.tests[0].n_missing == coded.tests[1].adjustment.n_missing == coded.tests[2].n_indeterminate == 20
    assert to_json(coded)["tests"][:2] == to_json(blank)["tests"][:2]
    assert coded.baseline == blank.baseline


def test_a_fitted_score_cannot_be_cross_validated_inside_a_model():
    text = f"dataset: d.csv\n{HEAD}variables: {{twice: {{formula: 2 * a}}}}\n"
    text += "tests: [{name: panel, model: [twice, b]}, {column: a, direction: higher, fitted: true}]\n"
    data = simulated().to_csv(index=False)
    with pytest.raises(InputError, match='"twice" is a score that was fitted to these rows'):
        results_of(text, data)
    assert results_of(text + "validation: {column: part, values: 1}", data).tests[0].validation.auc


def test_a_risk_that_is_only_a_bound_is_refused():
    with pytest.raises(InputError, match="is only a bound"):
        judged("y,risk\n0,<0.01\n0,0.2\n1,0.4\n1,0.9\n")


def test_overconfident_risks_that_are_right_on_average_are_not_called_too_high():
    """The log odds are six times the true ones, which are symmetrical about 0. So the true intercept is 0."""
    rng = np.random.default_rng(0)
    odds = rng.normal(0, 1.5, (40, 400))
    samples = [Sample(expit(6 * each), rng.random(400) < expit(each), np.ones(400, np.int64)) for each in odds]
    intercepts, errors = np.array([Risks.of(each).intercept() for each in samples]).T
    assert np.mean(abs(intercepts) < 1.96 * errors) >= 0.9
    worst = samples[np.argsort(abs(intercepts))[-6]]
    (caveat,) = judged(
        pd.DataFrame({"y": 1 * worst.is_case, "risk": worst.score}).to_csv(), keys="cutoffs: 0.5"
    ).caveats
    assert caveat.values["spread"] == "extreme"
    assert "mean" not in caveat.values


def test_a_risk_at_a_stated_prevalence_needs_the_design():
    """Two normal curves 1 apart give these risks where 2% are ill, and 40% of the sample are."""
    data = simulated(400).assign(risk=lambda rows: expit(np.log(2 / 98) + rows.a - 0.5)).to_csv(index=False)
    with pytest.raises(InputError, match="design: cohort, or design: case-control"):
        judged(data, "prevalence: 2%")
    for design, is_wrong in (("cohort", True), ("case-control", False)):
        caveats = judged(data, f"prevalence: 2%\ndesign: {design}").caveats
        assert ("miscalibrated" in {caveat.code for caveat in caveats}) == is_wrong
