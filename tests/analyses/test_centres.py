"""A panel in a few large clusters, and limits that too few clusters make meaningless."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from rocreport.report import formatting
from rocreport.results.serialise import to_json
from rocreport.stats.estimate import Estimate, Reason
from rocreport.stats.regression.internal_validation import Patterns
from tests.report.designs import page_of, text_of
from tests.support import results_of

MARKERS = list("abcdefgh")
HEAD = "design: cohort\nstate: {column: y, positive: 1}\nanalysis: {resamples: 200}\n"
PANEL = f"{{name: panel, model: [{', '.join(MARKERS)}]}}"
STUDY = f"dataset: {{path: d.csv, cluster: centre}}\n{HEAD}tests: [{PANEL}, {{column: a, direction: higher}}]\n"


def centres(sizes=(60,) * 10):
    """They differ in prevalence and in eight markers, none of which is related to the state within a centre."""
    rng, centre = np.random.default_rng(3), np.repeat(np.arange(len(sizes)), sizes)
    values = rng.normal(rng.normal(size=(len(sizes), len(MARKERS)))[centre]).round(3)
    y = rng.random(len(centre)) < expit(rng.normal(size=len(sizes)))[centre]
    return pd.DataFrame(values, columns=MARKERS).assign(y=1 * y, centre=centre, half=np.arange(len(centre)) % 2)


def left_out_by_scikit_learn(frame, among=True):
    """The AUC in each centre, or in its rows `among`, by a fit to the other centres."""
    for own in (frame.centre == each for each in frame.centre.unique()):
        fit = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-10).fit(frame[~own][MARKERS], frame.y[~own])
        if (rows := frame[own & among]).y.nunique() == 2:
            yield roc_auc_score(rows.y, fit.decision_function(rows[MARKERS]))


@pytest.fixture(scope="module")
def results():
    more = "subgroups: [half]\nsecondary: [{name: Even, exclude: [{column: half, values: 1, reason: odd}]}]"
    return results_of(STUDY + more, centres().to_csv(index=False))


def test_useless_markers_get_the_mean_auc_within_the_centres_left_out(results):
    frame, found = centres(), results.tests[0]
    areas = list(left_out_by_scikit_learn(frame))
    assert sorted(each.auc for each in found.model.clusters) == pytest.approx(sorted(areas))
    assert found.auc.value == pytest.approx(np.mean(areas))
    assert found.auc.low < 0.5 < found.auc.high < found.model.apparent_auc
    in_half = pytest.approx(np.mean(list(left_out_by_scikit_learn(frame, frame.half == 0))))
    assert found.subgroups[0].levels[0].auc.value == in_half
    assert results.secondary[0].tests[0].auc.value == in_half


def test_what_needs_a_pooled_auc_is_withheld_and_the_report_says_so(results):
    pair, text = results.comparisons[0], text_of(page_of(results))
    assert (pair.auc_difference, pair.p, pair.withheld["auc_difference"]) == (None, None, Reason.WITHIN_CLUSTERS)
    assert results.tests[0].model.optimism_corrected_auc is None
    area = formatting.point(results.tests[0].auc, "share")
    assert f"curve (AUC) of the panel within clusters was {area}" in text
    assert f"The cross-validated AUC of the panel within clusters was {area}" in text
    assert "No difference in AUC is given for a model" in text
    assert "-fold" not in text


def test_small_centres_are_not_listed_and_neither_labels_nor_row_order_matter():
    frame = centres((50, 40, 30, 20, 3))
    shuffled = frame.sample(frac=1, random_state=0).assign(centre=lambda rows: 9 - rows.centre)
    first, second = (to_json(results_of(STUDY, each.to_csv(index=False)))["tests"][0] for each in (frame, shuffled))
    # The centre of 3 would follow by subtraction, so that of 20 goes too.
    assert [each["n_positive"] + each["n_negative"] for each in first["model"]["clusters"]] == [50, 40, 30]
    assert (first["auc"], first["model"]["clusters"]) == (second["auc"], second["model"]["clusters"])


@pytest.mark.parametrize(
    ("clusters", "size", "are_mixed", "expected"),
    [(20, 10, True, True), (20, 9, True, False), (29, 99, True, True), (30, 99, True, False), (10, 60, False, False)],
)
def test_which_clusters_are_few_and_large(clusters, size, are_mixed, expected):
    place = np.arange(clusters * size)
    is_case = (place if are_mixed else place // size) % 2 == 0
    assert Patterns.of(1.0 * place[None], is_case, np.ones_like(place), place // size).has_large_clusters is expected


def test_weights_in_two_clusters_give_no_limit_of_dozens_of_digits():
    cells = {"1,1": 20, "1,0": 5, "0,0": 30}
    rows = [f"{cell},{centre},{1 + each % 3}" for centre in "AB" for cell, n in cells.items() for each in range(n)]
    study = f"dataset: {{path: d.csv, cluster: centre, weight: w}}\n{HEAD}tests: [{{column: t, positive: 1}}]"
    results = results_of(study, "\n".join(["y,t,centre,w", *rows, "0,1,A,2"]))
    found = results.tests[0].primary
    # By hand: weighted, 78 of 96 cases and 2 of 122 controls are positive.
    assert found.lr_positive == Estimate(pytest.approx(78 / 96 / (2 / 122)), withheld=Reason.ONE_CLUSTER)
    assert found.sensitivity.low is not None
    assert not re.search(r"(,\d{3}){3}|\de\+\d", text_of(page_of(results).find(id="summary").parent).split("SHA")[0])


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        (Estimate(12.0, 0.5, 3.21e70), "12.0 (0.5 to 3.21e+70)"),
        (Estimate(2e-70, 1e-90, 1e300), "2e−70 (<1e−72 to 1e+300)"),
    ],
)
def test_a_number_too_long_to_read_takes_an_exponent(estimate, text):
    assert formatting.with_limits(estimate, "ratio") == text


@pytest.mark.parametrize("sign", [1, -1])
def test_a_predictor_on_a_tiny_scale_has_no_odds_ratio(sign):
    frame = centres((100,)).assign(tiny=lambda rows: sign * (rows.a + rows.y) * 1e-6)
    results = results_of(f"dataset: d.csv\n{HEAD}tests: [{{name: panel, model: [tiny, b]}}]", frame.to_csv(index=False))
    tiny, plain = results.tests[0].model.coefficients
    assert (tiny.odds_ratio, tiny.withheld) == (None, {"odds_ratio": Reason.TINY_SCALE})
    assert plain.odds_ratio.value == pytest.approx(np.exp(plain.value))
    assert "it needs a smaller unit" in text_of(page_of(results))
