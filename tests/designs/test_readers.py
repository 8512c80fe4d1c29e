"""Reader studies, against a plain analysis of variance with the jackknife, and against statsmodels."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.inter_rater import fleiss_kappa

from rocreport.data.cohort import INCLUDED
from rocreport.designs.readers.formulas import agreement
from rocreport.errors import InputError
from rocreport.results.serialise import to_json
from rocreport.run import analyse
from rocreport.stats.estimate import Method, Reason
from rocreport.study.load import parse_study
from tests.report.designs import document_of
from tests.support import loaded_from, results_of
from tests.validation.agreement.references import audit

STUDY = """
dataset: {path: data.csv, id: case, reader: reader}
state: {column: y, positive: 1}
tests:
  - {column: a, direction: higher, cutoffs: [1]}
  - {column: b, direction: higher, cutoffs: [1]}
  - {column: program, direction: higher, cutoffs: [1]}
"""


def simulated(readers=5, cases=40, seed=1):
    rng = np.random.default_rng(seed)
    y, hard = 1 * (np.arange(cases) % 5 < 2), rng.normal(size=(3, cases))
    program = np.round(hard[2] + 1.3 * y, 1)
    return pd.concat(
        pd.DataFrame(
            {"case": [f"P{case:03}" for case in range(cases)], "reader": f"R{reader}", "y": y, "program": program}
            | {
                name: np.round(0.7 * own + rng.normal(rng.normal(gap, 0.4) * y, 0.7))
                for name, own, gap in (("a", hard[0], 1.8), ("b", hard[1], 1.2))
            }
        )
        for reader in range(readers)
    )


def by_seniority(frame):
    return frame.assign(senior=np.where(frame.reader < "R2", "yes", "no"))


def table(frame, name):
    return frame.pivot(index="reader", columns="case", values=name).to_numpy()


def by_anova(figures, covariance):
    """Obuchowski and Rockette's test of two modalities, from its mean squares (Hillis 2007)."""
    readers = figures.shape[1]
    interaction = figures - figures.mean(axis=0) - figures.mean(axis=1)[:, None] + figures.mean()
    mean_square = (interaction**2).sum() / (readers - 1)
    blocks = covariance.reshape(2, readers, 2, readers)
    others = list(permutations(range(readers), 2))
    cov2, cov3 = (np.mean([blocks[i, j, i ^ flip, k] for i in (0, 1) for j, k in others]) for flip in (0, 1))
    var, cov1 = (np.mean([blocks[i, j, i ^ flip, j] for i in (0, 1) for j in range(readers)]) for flip in (0, 1))
    error, shared = mean_square + readers * max(cov2 - cov3, 0), max(cov2 - cov3, 0)
    treatments = readers * figures.mean(axis=1).var(ddof=1)
    df = (readers - 1) * (error / mean_square) ** 2
    fixed = stats.chi2.sf(treatments / (var - cov1 + (readers - 1) * shared), 1)
    return (2 * error / readers) ** 0.5, df, stats.f.sf(treatments / error, 1, df), fixed


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("place", "second"), [(0, "b"), (1, "program")])
def test_differences_are_those_of_the_analysis_of_variance(seed, place, second):
    frame = simulated(cases=80, seed=seed)
    pair, y = results_of(STUDY, frame.to_csv()).comparisons[place], table(frame, "y")[0] == 1
    scores = np.concatenate([table(frame, "a"), table(frame, second)])
    wins = (np.sign(scores[:, y, None] - scores[:, None, ~y]) + 1) / 2
    delong = np.cov(wins.mean(axis=2)) / y.sum() + np.cov(wins.mean(axis=1)) / (~y).sum()
    areas = np.array([roc_auc_score(y, own) for own in scores]).reshape(2, -1)
    assert pair.auc_difference.value == pytest.approx(areas[0].mean() - areas[1].mean())
    assert (pair.auc_difference.se, pair.df, pair.p, pair.fixed_readers.p) == pytest.approx(by_anova(areas, delong))
    assert [each.auc_difference.value for each in pair.readers] == pytest.approx(areas[0] - areas[1])
    found = scores[:, y] >= 1
    without_each = np.array([np.delete(found, case, axis=1).mean(axis=1) for case in range(y.sum())])
    jackknife = np.cov(without_each.T, bias=True) * (y.sum() - 1)
    se, _, p, fixed = by_anova(found.mean(axis=1).reshape(2, -1), jackknife)
    ours = pair.sensitivity_difference.se, pair.sensitivity_p, pair.fixed_readers.sensitivity_p
    assert ours == pytest.approx((se, p, fixed))


@pytest.mark.parametrize("readers", [2, 4, 6])
def test_every_number_agrees_with_the_naive_reference(readers):
    frame = simulated(readers, seed=readers)
    text = frame.assign(call=1 * (frame.a + frame.b > 1)).to_csv(index=False)
    more = "  - {column: call, positive: 1, goals: {sensitivity: 0.5}}\n"
    more += "analysis: {margin: 0.1, margins: {specificity: 0.2}}"
    results = results_of(STUDY + more, text)
    sheet = audit(results.study, text, to_json(results))
    assert (sheet.disagreements, sheet.unreferenced) == ([], [])


def test_agreement_and_the_mean_curve():
    frame = simulated()
    test, scores = results_of(STUDY, frame.to_csv()).tests[0], table(frame, "a")
    calls = np.column_stack([(scores >= 1).sum(axis=0), (scores < 1).sum(axis=0)])
    assert test.reader_agreement.kappa.value == pytest.approx(fleiss_kappa(calls))
    pairs = [np.mean((one >= 1) == (other >= 1)) for one, other in permutations(scores, 2)]
    assert test.reader_agreement.pairs.value == pytest.approx(np.mean(pairs))
    # Friedman's statistic is m (n − 1) W.
    assert test.reader_agreement.concordance == pytest.approx(stats.friedmanchisquare(*scores.T).statistic / (5 * 39))
    assert np.trapezoid(test.roc.y, test.roc.x) == pytest.approx(test.auc.value, abs=1e-3)


def test_cases_are_counted_once_and_a_program_is_an_ordinary_test():
    frame = simulated().assign(age=lambda frame: 30 + frame.case.str[1:].astype(int))
    extra = "exclude: {column: age, above: 65, reason: Old}\ncharacteristics: age"
    results = results_of(STUDY + extra, frame.to_csv())
    people = results.participants
    assert (people.total, people.excluded, people.positive, results.baseline.characteristics[0].overall.n) == (
        40,
        4,
        15,
        36,
    )
    alone = results_of(STUDY.replace(", reader: reader", "") + extra, frame[frame.reader == "R0"].to_csv()).tests[2]
    assert (results.tests[2].auc, results.tests[2].sensitivity, results.tests[2].readers) == (
        alone.auc,
        alone.sensitivity,
        (),
    )


def test_the_order_of_the_rows_and_the_layout_do_not_matter():
    frame, study = simulated(), STUDY.replace("cutoffs: [1]}", "cutoffs: [youden]}", 1) + "analysis: {resamples: 200}"
    wide = to_json(results_of(study, frame.to_csv()))
    assert to_json(results_of(study, frame.sample(frac=1, random_state=1).to_csv())) == wide
    long = frame.melt(["case", "reader", "y"], var_name="test", value_name="rating").sample(frac=1, random_state=2)
    study = study.replace("reader: reader", "reader: reader, layout: long")
    for name in ("a", "b", "program"):
        study = study.replace(f"column: {name},", f"name: {name}, column: rating, where: {{test: {name}}},")
    found = to_json(results_of(study, long.to_csv()))
    assert [found[key] for key in ("tests", "comparisons")] == [wide[key] for key in ("tests", "comparisons")]
    assert found["participants"]["total"] == 40


def test_a_long_layout_can_leave_out_a_reader_and_join_the_cases():
    frame = simulated()
    long = frame.melt(["case", "reader"], ["a", "b"], var_name="test", value_name="rating")
    cases = frame.drop_duplicates("case")[["case", "y", "program"]]
    study = STUDY.replace("reader: reader", "reader: reader, where: {reader: [R0, R1, R3]}")
    wide = to_json(results_of(study, frame.to_csv()))
    study = study.replace("id: case", "id: case, layout: long, join: [{path: cases.csv}]")
    for name in "ab":
        study = study.replace(f"column: {name},", f"name: {name}, column: rating, where: {{test: {name}}},")
    settings = parse_study(study.encode(), "study.yaml").study
    loaded = loaded_from(settings, long.to_csv(index=False).encode(), [cases.to_csv(index=False).encode()])
    found = to_json(analyse(loaded))
    assert all(found[key] == wide[key] for key in ("readers", "participants", "tests", "comparisons"))
    readings = loaded.cohort.ledger.files[0]
    assert (readings.fate == INCLUDED).tolist() == long.reader.isin(["R0", "R1", "R3"]).tolist()
    assert np.bincount(readings.entry).tolist() == [2] * 200


def test_three_readers_get_hilliss_interval():
    results = results_of(STUDY, simulated(readers=3, cases=200, seed=3).to_csv())
    pair = results.comparisons[0]
    difference = pair.auc_difference
    assert (difference.low, difference.high) == pytest.approx(
        stats.t.interval(0.95, pair.df, difference.value, difference.se)
    )
    assert "few_readers" in [caveat.code for caveat in results.caveats]
    page = document_of(results).markup
    assert "Gwet" in page
    assert not [word for word in ("Donner", "two readers", "that test alone") if word in page]


def test_two_readers_get_one_degree_of_freedom_and_no_verdict_against_hilliss_p():
    results = results_of(STUDY + "analysis: {margin: 0.05}", simulated(readers=2, cases=200, seed=6).to_csv())
    pair = results.comparisons[0]
    difference = pair.auc_difference
    assert (difference.low, difference.high) == pytest.approx(
        stats.t.interval(0.95, 1, difference.value, difference.se)
    )
    assert pair.p == pytest.approx(2 * stats.t.sf(abs(pair.z), pair.df))
    assert pair.p < 0.05
    assert difference.low < 0 < difference.high
    assert (pair.non_inferior, pair.withheld["non_inferior"]) == (None, Reason.HILLIS_DISAGREES)
    assert "it allows for having only two readers, and P does not" in document_of(results).markup


def test_a_program_that_never_erred_gets_zou_and_donners_limit():
    frame = simulated().assign(program=lambda frame: frame.y + 0.5)
    text = frame.to_csv(index=False)
    results = results_of(STUDY, text)
    pair, readers = results.comparisons[1], results.tests[0].sensitivity
    # Wilson's lower limit for 16 of 16, with Student's t. A rate of 1 has no variance, and so no correlation.
    program_low = 16 / (16 + stats.t.ppf(0.975, 15) ** 2)
    expected = readers.value - 1 + np.hypot(readers.high - readers.value, 1 - program_low)
    assert pair.sensitivity_difference.high == pytest.approx(expected)
    assert pair.sensitivity_difference.method is Method.READERS_RECOVERED
    assert "Zou and Donner" in document_of(results).markup
    assert audit(results.study, text, to_json(results)).disagreements == []


def test_the_limits_of_agreement_are_gwets():
    # irrCAC 0.4.4 for Python: fleiss() of 40 participants whom 0, 1, 2, 3 and 4 of four readers called positive.
    pairs, kappa = agreement(np.array([14, 7, 3, 5, 11]), 0.95)
    assert (pairs.value, kappa.value, kappa.se, kappa.low, kappa.high) == pytest.approx(
        (0.8, 0.595959596, 0.084884052, 0.424265395, 0.767653797)
    )


def test_agreement_has_no_limits_from_under_five_disagreements():
    assert {each.withheld for each in agreement(np.array([20, 3, 1, 16]), 0.95)} == {Reason.FEW_DISAGREEMENTS}
    assert {each.method for each in agreement(np.array([20, 3, 2, 16]), 0.95)} == {Method.GWET}
    assert agreement(np.array([40, 0, 0]), 0.95)[1] is None


@pytest.mark.parametrize(
    ("change", "extra", "words"),
    [
        (lambda frame: frame.iloc[:-1], "", r'"R4" has no row for .*"P039"'),
        (lambda frame: pd.concat([frame, frame.iloc[:1]]), "", "twice"),
        (lambda frame: frame.assign(a=frame.a.where(np.arange(200) != 7)), "", "line 9.*no usable result"),
        (lambda frame: frame.assign(y=frame.y.where(np.arange(200) != 40, 0)), "", "differs between"),
        (lambda frame: frame.assign(y=frame.y.where(frame.case != "P001")), "", "no reference standard"),
        (lambda frame: frame[frame.reader == "R0"], "", "one reader"),
        (lambda frame: frame.assign(a=frame.program, b=frame.program), "", "same result"),
        (lambda frame: frame.assign(reader=frame.reader.where(np.arange(200) != 3)), "", "no reader"),
        (lambda frame: frame.assign(z=np.arange(200)), "characteristics: {column: z, unit: cm}", "differs between"),
        (by_seniority, "subgroups: senior", "whole cases.*describes the reader"),
        (by_seniority, "validation: {column: senior, values: yes}", "whole cases.*describes the reader"),
        (
            by_seniority,
            "secondary: [{name: S, exclude: {column: senior, values: no, reason: Junior}}]",
            '"S".*others of its',
        ),
        (
            lambda frame: frame.assign(late=frame.case > "P002"),
            "validation: {column: late, values: true}",
            "each state in the development rows",
        ),
        (lambda frame: frame, "exclude: {column: reader, values: R1, reason: Trainee}", "dataset.where"),
    ],
)
def test_an_incomplete_or_inconsistent_design_is_refused(change, extra, words):
    with pytest.raises(InputError, match=words):
        results_of(STUDY + extra, change(simulated()).to_csv(index=False))


NAMES = {"R0": "Anna Smith", "R1": "B. Okafor", "R2": "CJ"}
ROLES = "variables: {who: {from: reader, recode: {Anna Smith: Senior, B. Okafor: Junior, CJ: Trainee}}}"


@pytest.mark.parametrize(
    ("column", "extra", "printed"),
    [("reader", "", ("1", "2", "3")), ("who", ROLES, ("Junior", "Senior", "Trainee"))],
)
def test_no_readers_name_is_published(column, extra, printed):
    data = simulated(readers=3).replace({"reader": NAMES}).to_csv(index=False)
    results = results_of(STUDY.replace("reader: reader", f"reader: {column}") + extra, data)
    document = document_of(results)
    published = str(to_json(results)) + document.markup + "".join(each.chart.text for each in document.figures)
    assert results.readers == printed
    assert not [name for name in NAMES.values() if name in published]


def test_readers_codes_are_kept_and_their_names_where_the_study_prints_all():
    frame = simulated(readers=3)
    assert results_of(STUDY, frame.to_csv()).readers == tuple(NAMES)
    named = results_of(STUDY + "report: {min_cell: 1}", frame.replace({"reader": NAMES}).to_csv())
    assert named.readers == tuple(NAMES.values())


def test_a_program_entered_as_a_reader_is_told_where_it_belongs():
    frame = simulated(readers=3)
    with pytest.raises(InputError, match=r'"R1" has no result at all for "a".*A program is no reader'):
        results_of(STUDY, frame.assign(a=frame.a.where(frame.reader != "R1")).to_csv())


def test_the_calculator_offers_no_mean_over_readers_even_at_a_chosen_cutoff():
    study = STUDY.replace("[1]", "[youden]") + "analysis: {resamples: 200}"
    offered = document_of(results_of(study, simulated(readers=3).to_csv())).calculator
    assert offered.count("<option") == offered.count(">program, positive if") == 1


def test_a_reader_who_used_the_scale_backwards_is_pointed_out():
    frame = simulated()
    results = results_of(STUDY, frame.assign(a=frame.a.where(frame.reader != "R2", -frame.a)).to_csv())
    raised = [(each.test, each.values) for each in results.caveats if each.code == "reader_below_chance"]
    assert raised == [("a", {"reader": "R2"})]
    assert "is plainly below 0.5 for reader “R2”." in document_of(results).markup


def test_page_one_marks_a_corrected_mean_beside_a_test_that_needs_no_correction():
    study = STUDY.replace("a, direction: higher, cutoffs: [1]", "a, direction: higher") + "analysis: {resamples: 200}"
    first_page = document_of(results_of(study, simulated().to_csv())).markup.partition("<nav")[0]
    assert first_page.count("<small>corrected</small>") == 2
