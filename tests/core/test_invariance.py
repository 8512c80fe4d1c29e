"""Changes to a study or its file that must move no number."""

import numpy as np
import pytest

from tests.validation.agreement.generate import Case, simulated

pytestmark = pytest.mark.slow

MIXES = [(), ("cluster", "subgroups"), ("validation", "verification"), ("comparator", "cluster", "validation")]
SHAPES = ("continuous", "censored", "ordinal", "binary")


def study_with(seed, *designs, shapes=SHAPES):
    case = simulated(seed, 60, designs, shapes, separation=1.2, prevalence=0.4)
    return case.with_settings(analysis={**case.settings["analysis"], "resamples": 200})


@pytest.mark.parametrize(("seed", "designs"), list(enumerate(MIXES)))
def test_counted_rows_equal_the_rows_written_out(seed, designs):
    counted = study_with(seed, "count", *designs)
    dataset = {key: item for key, item in counted.settings["dataset"].items() if key != "count"}
    written_out = counted.with_settings(dataset=dataset).with_rows(np.repeat(np.arange(60), counted.columns["n"]))
    assert written_out.json == counted.json


@pytest.mark.parametrize(("seed", "designs"), list(enumerate([*MIXES, ("count", "cluster")], 10)))
def test_reordering_rows_changes_no_number(seed, designs):
    case = study_with(seed, *designs)
    shuffled = case.with_rows(np.random.default_rng(seed).permutation(60))
    assert shuffled.json == case.json
    for before, after in zip(case.results.tests[:3], shuffled.results.tests, strict=False):
        assert before.band is after.band or np.array_equal(before.band.low, after.band.low)


@pytest.mark.parametrize(("seed", "designs"), list(enumerate(MIXES, 20)))
def test_adding_a_test_changes_none_of_anothers(seed, designs):
    case = study_with(seed, *designs)
    analysis = {key: item for key, item in case.settings["analysis"].items() if key not in ("margin", "margins")}
    alone = case.with_settings(tests=case.settings["tests"][1:2], analysis=analysis)
    assert alone.json["tests"] == case.json["tests"][1:2]


@pytest.mark.parametrize("seed", range(30, 33))
def test_the_order_of_the_tests_only_turns_the_differences_round(seed):
    case = study_with(seed, shapes=("continuous", "rounded", "ratings"))
    turned = case.with_settings(tests=case.settings["tests"][::-1])
    assert turned.json["omnibus"] | {"validation_sets": 0} == pytest.approx(
        case.json["omnibus"] | {"validation_sets": 0}
    )
    for pair, again in zip(case.results.comparisons, turned.results.comparisons[::-1], strict=True):
        assert (pair.p, pair.auc_difference.low) == pytest.approx((again.p, -again.auc_difference.high))


@pytest.mark.parametrize("seed", range(40, 44))
def test_clusters_of_one_row_give_the_unclustered_auc_and_variance(seed):
    case = study_with(seed, shapes=("continuous", "ratings"))
    dataset = {"path": "data.csv", "cluster": "family"}
    clustered = Case({**case.settings, "dataset": dataset}, case.columns | {"family": np.arange(60)})
    for plain, test in zip(case.results.tests, clustered.results.tests, strict=True):
        assert test.auc.value == plain.auc.value
        assert test.auc_delong.se == pytest.approx(plain.auc_delong.se, rel=1e-12)
        assert test.clusters.design_effect == pytest.approx(1)
    differences = (found.results.comparisons[0].auc_difference for found in (case, clustered))
    assert next(differences).se == pytest.approx(next(differences).se, rel=1e-12)


@pytest.mark.parametrize("seed", range(50, 53))
def test_a_monotone_transform_changes_no_count_or_area(seed):
    case = study_with(seed, shapes=("rounded",))
    test = {"column": "a", "direction": case.settings["tests"][0]["direction"], "indeterminate": "invalid"}
    case = case.with_settings(tests=[test], analysis={"smoothing": "binormal", "resamples": 200})
    cells = [cell if cell in ("", "invalid") else str(np.exp(-3 * float(cell))) for cell in case.columns["a"]]
    opposite = {**test, "direction": "lower" if test["direction"] == "higher" else "higher"}
    before, after = (
        case.json["tests"][0],
        Case({**case.settings, "tests": [opposite]}, case.columns | {"a": cells}).json["tests"][0],
    )
    for key in ("auc", "mann_whitney", "smoothed", "precision_recall", "flow"):
        assert before[key] == after[key]
    assert [cutoff["corrected"] for cutoff in before["cutoffs"]] == [cutoff["corrected"] for cutoff in after["cutoffs"]]


@pytest.mark.parametrize(("seed", "designs"), list(enumerate([*MIXES, ("count", "validation")], 60)))
def test_flows_add_up(seed, designs):
    case = study_with(seed, *designs)
    everyone = case.results.participants
    assert everyone.total == (case.columns["n"].sum() if "count" in designs else 60)
    assert everyone.screened == 7 + everyone.excluded + everyone.eligible
    for test in case.results.tests:
        flows = [test.flow, *([test.validation.flow] if test.validation else [])]
        for state in ("positive", "negative", "indeterminate", "unverified"):
            assert sum(getattr(arm, state) for flow in flows for arm in vars(flow).values()) == getattr(everyone, state)
        positive, negative, table = test.flow.positive, test.flow.negative, test.primary
        assert (positive.positive, negative.positive, positive.negative, negative.negative) == (
            table.tp,
            table.fn,
            table.fp,
            table.tn,
        )
