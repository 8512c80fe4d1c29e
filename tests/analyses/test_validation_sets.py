"""Held-out sets that are reported apart."""

import random

import numpy as np
import pytest
import yaml
from sklearn.metrics import average_precision_score, roc_auc_score

from rocreport.errors import InputError
from tests.report.designs import cells_of, page_of, text_of
from tests.support import results_of

GAPS = {"train": 2.0, "Leeds": 1.5, "Lyon": 0.3}
SETS = {"Internal": "Leeds", "External": "Lyon"}


def simulated():
    rng = random.Random(4)
    rows = [(site, row % 2, "FM"[row // 2 % 2]) for site in GAPS for row in range(120)]
    return [
        (site, ill, sex, round(rng.gauss(GAPS[site] * ill, 1), 3), index // 4)
        for index, (site, ill, sex) in enumerate(rows)
    ]


def analysed(rows=None, sets=SETS, **settings):
    study = {
        "dataset": "data.csv",
        "state": {"column": "y", "positive": 1},
        "tests": [{"column": "x", "direction": "higher", "goals": {"auc": 0.7}}],
        "validation": {"column": "site", "sets": sets},
        "subgroups": "sex",
        "characteristics": "sex",
        "analysis": {"resamples": 200, "partial_auc": {"specificity": [0.8, 1]}},
    }
    lines = (",".join(map(str, row)) for row in rows or simulated())
    return results_of(yaml.safe_dump(study | settings, sort_keys=False), "site,y,sex,x,family\n" + "\n".join(lines))


def test_every_analysis_runs_in_each_set_on_its_own_rows():
    site, ill, sex, score, _ = map(np.array, zip(*simulated(), strict=True))
    (test,) = analysed().tests
    for found, name in zip(test.validation_sets, SETS.values(), strict=True):
        rows = site == name
        assert found.auc.value == pytest.approx(roc_auc_score(ill[rows], score[rows]))
        assert found.precision_recall.average_precision.value == pytest.approx(
            average_precision_score(ill[rows], score[rows])
        )
        assert found.partial_auc.standardised.value == pytest.approx(roc_auc_score(ill[rows], score[rows], max_fpr=0.2))
        assert found.band is not None
        assert found.primary.tp == (score[rows & (ill == 1)] >= test.primary.value).sum()
        for level in found.subgroups[0].levels:
            inside = rows & (sex == level.name)
            assert level.auc.value == pytest.approx(roc_auc_score(ill[inside], score[inside]))
    assert [found.goals[0].met for found in test.validation_sets] == [True, False]


def test_the_sets_stand_apart_in_the_report():
    results = analysed()
    page, (pair,) = page_of(results), results.tests[0].set_comparisons
    assert [row[0] for row in cells_of(page.find(id="table-summary"))[1:]] == ["x", "Internal", "External"]
    assert cells_of(page.find(id="table-cohorts"))[:3] == [
        ["Characteristic", "Development cohort", "Internal", "External", "Standardised difference"],
        ["Internal", "External"],
        ["Participants", "120", "120", "120", "", ""],
    ]
    for name, suffix, flow in (("Internal", "-validation", 1), ("External", "-validation-2", 2)):
        for element_id in (
            f"figure-flow-{flow}",
            f"table-subgroups{suffix}-1",
            f"table-partial{suffix}",
            f"table-goals{suffix}",
        ):
            assert f"“{name}”" in text_of(page.find(id=element_id).figcaption)
    assert pair.auc_difference.low > 0
    assert f"{pair.auc_difference.value:.3f}" in text_of(page.find(id="paper"))
    assert not {"Leeds", "Lyon"} & set(text_of(page).split())


def test_a_set_without_cases_has_a_specificity_and_no_area():
    results = analysed([row for row in simulated() if row[:2] != ("Lyon", 1)])
    external = results.tests[0].validation_sets[1]
    assert (external.auc, external.sensitivity, external.specificity.total) == (None, None, 60)
    assert "External" in text_of(page_of(results).find(id="table-summary"))


def test_sets_that_share_rows_or_clusters_are_refused():
    with pytest.raises(InputError, match="earlier one"):
        analysed(sets={"A": "Leeds", "B": ["Lyon", "Leeds"]})
    shared = [(*row[:4], 40 if row[0] == "Lyon" else row[4]) for row in simulated()]
    with pytest.raises(InputError, match="not independent"):
        analysed(shared, dataset={"path": "data.csv", "cluster": "family"})


def test_a_goal_is_met_only_if_every_set_meets_it():
    test = analysed(tests=[{"column": "x", "direction": "higher", "goals": {"auc": 0.6}}]).tests[0]
    internal, external = (each.goals[0] for each in test.validation_sets)
    assert (internal.met, external.met, test.validation.goals[0].met) == (True, False, True)
    assert test.goals == (external,)


def test_a_set_that_runs_the_wrong_way_is_named_in_a_caveat():
    results = analysed([(site, ill, sex, x - 2 * ill * (site == "Lyon"), n) for site, ill, sex, x, n in simulated()])
    (caveat,) = (each for each in results.caveats if each.code == "auc_below_chance")
    assert caveat.values["set"] == "External"
    assert "The AUC in the validation set “External” is below 0.5" in text_of(page_of(results))


def test_each_sets_decision_curve_is_at_its_own_prevalence():
    rows = [row for row in simulated() if row[0] != "Lyon" or not row[1] or row[4] % 3 == 0]
    test = analysed(rows, design="cohort", costs={"false_negative": 2, "false_positive": 1}).tests[0]
    for found, site in zip(test.validation_sets, SETS.values(), strict=True):
        # At a threshold of 0, treating everyone gains one true positive for each case.
        assert found.decision_curve.everyone[0] == pytest.approx(np.mean([ill for at, ill, *_ in rows if at == site]))


def test_a_tiny_set_cannot_be_described_by_subtraction():
    results = analysed([row for row in simulated() if row[0] != "Lyon" or row[4] == 60])
    assert results.tests[0].validation_sets[1].flow.total == 4
    assert (results.baseline.characteristics[0].by_set, results.tests[0].validation.subgroups) == ((), ())
