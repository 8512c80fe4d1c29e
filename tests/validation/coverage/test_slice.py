"""A seeded slice of the coverage study: mostly settings so hard that the usual method fails."""

from functools import partial
from statistics import NormalDist

import pytest

from tests.validation.coverage import (
    areas,
    clusters,
    covariates,
    markdown,
    models,
    nulls,
    readers,
    resampled,
    rules,
    tables,
    verification,
    weights,
)
from tests.validation.coverage.populations import population, states
from tests.validation.coverage.tally import Run, Setting, interval, run

pytestmark = pytest.mark.slow

NEARLY_PERFECT = population("equal spread", 0.98)


@pytest.fixture
def rough_ratios(monkeypatch):
    """For slices that do not read the ratios between two tests, whose simulated limits take most of the time."""
    monkeypatch.setattr("rocreport.stats.counts.contingency._DRAWS", 100)


def totals(draw, samples=None):
    found = Run(Setting("slice", draw, samples))
    found.add_batch(seed=1, share=1)
    # Where an interval and its estimate share a name, the interval came first.
    return {name: pair for (kind, name), pair in reversed(found.totals.items()) if kind != "agreement"}


def assert_keeps_promise(pair, widest, usual_below, least_given=0.9):
    """The goal of 90%, less two standard errors. `widest` fails an interval that covers by saying nothing."""
    ours, usual = pair
    covered, width = ours.means
    assert ours.given > least_given * ours.tried
    assert covered > markdown.GOAL - 2 * (markdown.GOAL * (1 - markdown.GOAL) / ours.given) ** 0.5
    assert width < widest
    assert usual.means[0] < usual_below


def test_the_populations_agree_with_the_binormal_formulas():
    truth, normal = population("equal spread", 0.9), NormalDist()
    assert truth.auc == pytest.approx(normal.cdf(truth.shift / 2**0.5), abs=1e-4)
    assert truth.sensitivity_at(0.1) == pytest.approx(normal.cdf(truth.shift + normal.inv_cdf(0.1)), abs=1e-4)
    assert truth.partial_area("sensitivity", 0, 1) == pytest.approx(0.9, abs=1e-3)
    assert truth.cutoff == pytest.approx(truth.shift / 2, abs=0.02)


def test_a_shortfall_and_a_withheld_interval_reach_the_table():
    def outcomes():
        return [
            (chance, [interval("X", 0.5, limits)]) for chance, limits in ((0.6, (0, 1)), (0.2, (0, 0.2)), (0.2, None))
        ]

    runs = run([Setting("by hand", outcomes)], seed=1)
    assert next(markdown.tables(runs)).endswith("| X | 1 | 75.0 | 75.0 | 1 | 0.800 | 20.0 |  |  |  |")
    assert list(markdown.shortfalls(runs)) == ["- X; by hand: 75.0"]


def test_an_auc_near_one():
    assert_keeps_promise(totals(partial(areas.single, NEARLY_PERFECT, states(10, 10)), 1000)["AUC"], 0.3, 0.7)


def test_a_difference_between_aucs_from_ten_cases(rough_ratios):
    truths = [population("exponential", auc) for auc in (0.98, 0.9)]
    found = totals(partial(areas.paired, truths, 0.8, states(10, 100)), 400)
    assert_keeps_promise(found["Difference in AUC"], 0.35, 0.88)


def test_every_table_of_twenty_and_forty():
    for name, (ours, _) in totals(partial(tables.every_table, 0.9, 0.95, 20, 40)).items():
        assert ours.given == pytest.approx(1, abs=1e-3)
        assert 0.92 < ours.means[0] < 0.98, name


def test_what_rests_on_ten_controls():
    study = resampled.study_with({"specificity": [0.8, 1]})
    found = totals(partial(resampled.independent, study, population("equal spread", 0.9), states(100, 10)), 150)
    assert_keeps_promise(found["ROC band at specificity 99%"], 0.95, 0.9)
    assert_keeps_promise(found["Corrected PPV and its likelihood ratio"], 0.5, 1)
    assert found["Partial AUC"][0].given == 0


def test_a_partial_area_near_its_greatest():
    study = resampled.study_with({"specificity": [0.5, 1]})
    found = totals(partial(resampled.partial_alone, study, population("exponential", 0.98), states(20, 40)), 80)
    assert_keeps_promise(found["Partial AUC"], 0.3, 0.85)


def test_the_correction_removes_most_optimism():
    study = resampled.study_with({"specificity": [0.8, 1]})
    found = totals(partial(resampled.independent, study, population("equal spread", 0.6), states(10, 100)), 150)
    apparent, plain, corrected = (
        found[f"Sensitivity, Youden: {version}"][0].means for version in ("apparent", "Harrell’s", "corrected")
    )
    assert abs(corrected[0]) < plain[0] - 0.01 < apparent[0] / 2
    assert corrected[1] < apparent[1]
    assert_keeps_promise(found["Corrected sensitivity, Youden"], 0.65, 0.88, least_given=0.8)


def test_ten_clusters():
    truths = [population("equal spread", auc) for auc in (0.8, 0.7)]
    found = totals(partial(clusters.closed_forms, truths, partial(clusters.clustered_rows, (10, 20), 0.5, False)), 150)
    for name in ("AUC", "Sensitivity", "Youden’s J"):
        assert_keeps_promise(found[name], 0.8, 0.85)


def test_partial_verification():
    for design in ("either test", "a covariate"):
        draw = partial(verification.partly_verified, design, verification.TESTS["middling"], 600, 0.2, False)
        assert_keeps_promise(totals(draw, 40)["Sensitivity"], 0.5, 0.5)


def test_three_readers_who_differ():
    found = totals(partial(readers.reader_study, 3, (50, 100), 1.2, 0.24, "reading"), 60)
    assert_keeps_promise(found["Mean AUC"], widest=0.4, usual_below=0.85)


def test_weights_that_vary_twentyfold():
    draw = partial(weights.at_stated_cutoff, "by result, with a jump", 1.0, 4000, 0.3, "sample", 1)
    assert_keeps_promise(totals(draw, 25)["Sensitivity"], widest=0.3, usual_below=0.1)


def test_a_covariate_of_the_state():
    found = totals(partial(covariates.adjusted, "linear", 1, 1.0, (60, 300)), 60)
    assert_keeps_promise(found["Adjusted AUC"], widest=0.3, usual_below=0.5)


def test_small_subgroups_are_seldom_found_to_differ(rough_ratios):
    found = totals(partial(nulls.independent, population("cases twice as spread", 0.8), states(10, 100)), 150)
    assert found["AUCs of subgroups"][0].means[0] > 0.92


def test_cutoffs_chosen_in_five_small_groups_are_corrected_for_their_choice():
    found = totals(rules.by_group_setting([(10, 15)] * 5, 0.7).draw, 60)
    assert_keeps_promise(found["Corrected sensitivity, by group"], widest=0.45, usual_below=0.75, least_given=0.6)


def test_levels_that_share_their_controls_seldom_differ_by_chance():
    (ours, _), *_ = totals(partial(rules.shared_controls, (8, 100), (1, 1), 200, 1), 400).values()
    assert ours.means[0] > 0.93


def test_a_panel_of_noise_is_seldom_found_useful():
    runs = Run(Setting("slice", partial(models.panel, "normal", 5, 0.5, (20, 20)), 60))
    runs.add_batch(seed=1, share=1)
    assert_keeps_promise(runs.totals["interval", "AUC, pure noise"], widest=0.6, usual_below=0.6)
    ours, apparent = (runs.totals["error", f"AUC, pure noise{which}"][0].means[0] for which in ("", ": apparent"))
    assert abs(ours) < 0.04 < 0.15 < apparent


def test_a_partial_area_where_the_few_heavy_cases_are_often_not_drawn():
    found = totals(partial(weights.at_chosen_cutoff, "by result, with a jump", 2.0, 4000, 0.05, "strata"), 60)
    ours, _ = found["Partial AUC"]
    covered, width = ours.means
    assert ours.given == ours.tried
    assert covered > markdown.GOAL
    assert width < 0.7
