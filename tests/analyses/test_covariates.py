"""The covariate-adjusted curve, against statsmodels' regression and scikit-learn's AUC."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.formula.api import ols

from rocreport.errors import InputError
from rocreport.report.wording import headlines
from rocreport.stats.estimate import Reason
from tests.report.designs import page_of, text_of
from tests.support import results_of

STUDY = """
dataset: data.csv
state: {column: y, positive: 1}
tests: [{column: x, direction: %s, cutoffs: [1], adjust_for: [%s]}]
analysis: {resamples: 200}
"""


def simulated(rows=240, seed=1, gap=1.0):
    rng = np.random.default_rng(seed)
    y = 1 * (rng.random(rows) < 0.35)
    age, site = np.round(rng.normal(55 + 8 * y, 10)), rng.choice(["north", "south", "west"], rows)
    x = np.round(0.08 * age + (site == "west") + rng.normal(gap * y), 3)
    return pd.DataFrame({"y": y, "x": x, "age": age, "site": site})


def by_statsmodels(frame):
    fit = ols("x ~ age + site", frame[frame.y == 0]).fit()
    return roc_auc_score(frame.y, np.round(frame.x - fit.predict(frame), 9))


@pytest.mark.parametrize("seed", range(3))
def test_the_area_is_that_of_the_residuals_in_the_rows_that_have_every_covariate(seed):
    frame = simulated(seed=seed)
    frame.loc[:4, "age"], frame.loc[5:6, "site"] = np.nan, None
    test, complete = results_of(STUDY % ("higher", "age, site"), frame.to_csv()).tests[0], frame.dropna()
    assert test.adjusted_auc.value == pytest.approx(by_statsmodels(complete))
    assert test.adjustment.pooled_auc.value == pytest.approx(roc_auc_score(complete.y, complete.x))
    assert test.adjustment.n_missing == 7
    mirrored = results_of(STUDY % ("lower", "site, age"), frame.assign(x=-frame.x)[::-1].to_csv()).tests[0]
    assert (mirrored.adjusted_auc.value, mirrored.adjusted_auc.low) == pytest.approx(
        (test.adjusted_auc.value, test.adjusted_auc.low), abs=2e-3
    )


def test_the_standard_error_is_the_bootstraps_with_the_regression_refitted():
    frame, rng = simulated(), np.random.default_rng(0)
    columns = np.column_stack([frame.x, frame.age, pd.get_dummies(frame.site)])
    groups, again = [columns[frame.y == state] for state in (0, 1)], []
    for _ in range(1000):
        controls, cases = (rng.choice(group, len(group)) for group in groups)
        slopes = np.linalg.lstsq(controls[:, 1:], controls[:, 0])[0]
        low, high = (rows[:, 0] - rows[:, 1:] @ slopes for rows in (controls, cases))
        again.append(np.mean(high[:, None] > low))
    study = STUDY.replace("200", "2000") % ("higher", "age, site")
    found = results_of(study, frame.to_csv()).tests[0].adjusted_auc
    assert found.se == pytest.approx(np.std(again), rel=0.1)


def test_the_resamples_do_not_depend_on_how_the_rows_are_laid_out():
    frame, study = simulated(), STUDY % ("higher", "age, site")
    doubled = results_of(study, pd.concat([frame, frame]).sample(frac=1, random_state=1).to_csv(index=False))
    counted = results_of(study.replace("data.csv", "{path: data.csv, count: n}"), frame.assign(n=2).to_csv())
    assert doubled.tests[0].adjusted_auc == counted.tests[0].adjusted_auc


def test_rows_repeated_within_clusters_add_no_precision():
    frame, study = simulated().rename_axis("patient"), STUDY.replace("200", "1000") % ("higher", "age")
    once = results_of(study, frame.to_csv()).tests[0].adjusted_auc
    clustered = study.replace("data.csv", "{path: data.csv, cluster: patient}")
    assert results_of(clustered, pd.concat([frame] * 3).to_csv()).tests[0].adjusted_auc.se == pytest.approx(
        once.se, rel=0.1
    )


def test_a_marker_that_only_reflects_age_falls_to_chance():
    test = results_of(STUDY % ("higher", "age"), simulated(2000, gap=0).to_csv()).tests[0]
    assert test.adjusted_auc.low < 0.5 < test.adjusted_auc.high < test.auc.low


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda frame: frame.assign(site=frame.site.where(frame.y == 0, "east")), Reason.NO_ADJUSTMENT),
        (lambda frame: frame.assign(age=100 * frame.x), Reason.NO_ADJUSTMENT),
        (lambda frame: frame.assign(x=frame.x.round()), Reason.FEW_VALUES),
        (lambda frame: frame[:45], Reason.TOO_FEW),
    ],
)
def test_what_the_controls_cannot_support_is_withheld(change, reason):
    test = results_of(STUDY % ("higher", "age, site"), change(simulated()).to_csv()).tests[0]
    assert (test.adjusted_auc, test.withheld["adjusted_auc"]) == (None, reason)


def test_cases_beyond_the_controls_raise_a_caveat_and_leave_no_limits():
    frame = simulated()
    for older, raised in ((0, False), (25, True)):
        results = results_of(STUDY % ("higher", "age"), frame.assign(age=frame.age + older * frame.y).to_csv())
        assert ("covariates_extrapolated" in [caveat.code for caveat in results.caveats]) is raised
        area = results.tests[0].adjusted_auc
        assert (area.low is None, area.withheld is Reason.EXTRAPOLATED) == (raised, raised)


@pytest.mark.parametrize(("covariates", "words"), [("y", "state"), ("x", "own column"), ("age, Age", "twice")])
def test_a_covariate_that_is_none_is_refused(covariates, words):
    with pytest.raises(InputError, match=words):
        results_of(STUDY % ("higher", covariates), simulated().to_csv())


def test_results_beyond_the_measuring_range_are_refused():
    frame = simulated()
    with pytest.raises(InputError, match="measuring range"):
        results_of(STUDY % ("higher", "age"), frame.assign(x=frame.x.astype(str).where(frame.x > 3, "<3")).to_csv())


@pytest.mark.parametrize(
    ("shape", "is_withheld"),
    [
        (lambda z, e: z + e, False),
        (lambda z, e: z + 0.4 * z**2 + e, True),
        (lambda z, e: z + e * np.exp(0.4 * z), True),
    ],
    ids=["linear", "curved", "spreading"],
)
def test_a_regression_that_does_not_fit_the_controls_gives_no_area(shape, is_withheld):
    y, (z, e) = np.arange(600) % 3 // 2, np.random.default_rng(1).normal(size=(2, 600))
    data = pd.DataFrame({"y": y, "x": shape(z, e + y), "age": z}).to_csv()
    found = results_of(STUDY % ("higher", "age"), data).tests[0]
    assert (found.adjusted_auc is None, found.withheld.get("adjusted_auc") is Reason.COVARIATES_MISFIT) == (
        is_withheld,
    ) * 2


def test_page_one_and_the_terminal_count_those_who_lack_a_covariate():
    frame = simulated()
    frame.loc[:79, "age"] = np.nan
    results = results_of(STUDY % ("higher", "age"), frame.to_csv())
    assert "without the 80 who lacked a covariate" in text_of(page_of(results).find(class_="first"))
    assert "without the 80 who lack a covariate" in headlines(results)[0]
