"""Weighted studies, and what R's survey package and scikit-learn make of them."""

import numpy as np
import pandas as pd
from sklearn import metrics

from rocreport.results.serialise import to_json
from tests.support import results_of
from tests.validation.agreement.sheet import Sheet
from tests.validation.agreement.weighted_areas import area_and_influence

# A weighted curve holds its rates to nine digits.
ON_THE_CURVE = 1e-7
STUDY = """
dataset: {path: data.csv%s}
state: {column: y, positive: 1%s}
tests: [{column: a, direction: higher, cutoffs: [0.5, youden]}, {column: b, direction: lower, cutoffs: [0]}]
analysis: {resamples: 200}
"""


def _cohort(rng):
    """Scores with ties, in three strata of villages."""
    size = int(rng.integers(150, 900))
    village = np.arange(size) // 6
    y, shared = 1 * (rng.random(size) < 0.35), rng.normal(size=size)[village]
    a, b = (np.round(0.5 * shared + rng.normal(size=size) + gap * y, rng.integers(1, 4)) for gap in (1.3, -0.9))
    return pd.DataFrame({"y": y, "a": a, "b": b, "village": village, "stratum": village % 3})


def _influence(score, y, weight):
    return area_and_influence(score, y == 1, weight)[1]


def sampled_sheet(seed):
    """A sample with weights; and by turns with strata, clusters, counted rows and an exclusion."""
    rng = np.random.default_rng(seed)
    frame = _cohort(rng)
    has_strata, has_clusters, is_counted, excludes = (seed % period == 0 for period in (2, 3, 5, 4))
    frame["w"] = np.round(20 ** rng.random(len(frame)) * (1 + frame.stratum), 3)
    frame["n"] = rng.integers(1, 4, len(frame)) if is_counted else 1
    frame["gone"] = 1 * (excludes & (rng.random(len(frame)) < 0.3))
    keys = {"weight: w": True, "strata: stratum": has_strata, "cluster: village": has_clusters, "count: n": is_counted}
    study = STUDY % ("".join(f", {key}" for key, wanted in keys.items() if wanted), "")
    study += "exclude: {column: gone, values: 1, reason: Gone}" if excludes else ""
    # svydesign takes the strata's sizes as known, as they are in a vast population.
    sheet = Sheet(to_json(results_of(study, frame.assign(w=frame.w * 2**40).to_csv(index=False))))
    everyone = frame.loc[frame.index.repeat(frame.n)].reset_index()
    kept = everyone[everyone.gone == 0]
    y, a, b, weight = (kept[name].to_numpy() for name in "yabw")
    first, second = sheet.root["tests"]
    _ask_scikit(first, first["auc"], y, a, weight)
    second["auc"]["value"].expect(metrics.roc_auc_score(y, -b, sample_weight=weight), "scikit-learn weighted AUC")
    first["precision_recall"]["average_precision"]["value"].expect(
        metrics.average_precision_score(y, a, sample_weight=weight), "scikit-learn weighted curve", ON_THE_CURVE
    )
    first["cutoffs"][0].expect({"tp": ((a >= 0.5) & (y == 1)).sum(), "tn": ((a < 0.5) & (y == 0)).sum()})
    influence = np.zeros((2, len(everyone)))
    influence[:, kept.index] = _influence(a, y, weight), _influence(-b, y, weight)
    sheet.root.ask(
        "survey_sample",
        y=everyone.y.to_numpy(),
        first=(everyone.a >= 0.5).to_numpy(),
        second=(everyone.b <= 0).to_numpy(),
        kept=(everyone.gone == 0).to_numpy(),
        weight=everyone.w.to_numpy(),
        stratum=everyone.stratum.to_numpy() * has_strata,
        unit=(everyone.village if has_clusters else everyone.index).to_numpy(),
        influence=influence[0],
        # With clusters, the product takes no less than the variance of independent rows for a difference.
        gap=None if has_clusters else influence[0] - influence[1],
    )
    return sheet


def two_phase_sheet(seed):
    """A cohort that was verified in three strata of the first test's result."""
    rng = np.random.default_rng(seed)
    frame = _cohort(rng)
    frame["stratum"] = np.digitize(frame.a, [0, 1])
    verified = (rng.random(len(frame)) < np.array([0.25, 0.5, 0.9])[frame.stratum]).astype(bool)
    weight = (1 / pd.Series(verified).groupby(frame.stratum).transform("mean")).to_numpy()[verified]
    data = frame.assign(y=frame.y.astype(str).where(verified, "")).to_csv(index=False)
    sheet = Sheet(to_json(results_of(STUDY % ("", ", verified_by: stratum"), data)))
    test, y, a = sheet.root["tests"][0], frame.y.to_numpy()[verified], frame.a.to_numpy()[verified]
    _ask_scikit(test, test["verification_corrected"]["auc"], y, a, weight)
    influence = np.zeros(len(frame))
    influence[verified] = _influence(a, y, weight)
    test["verification_corrected"].ask(
        "survey_two_phase",
        y=frame.y.to_numpy(),
        positive=(frame.a >= 0.5).to_numpy(),
        verified=verified,
        stratum=frame.stratum.to_numpy(),
        influence=influence,
    )
    return sheet


def _ask_scikit(test, area, y, score, weight):
    """The AUC, the table of thresholds, and Youden's cut-off."""
    area["value"].expect(metrics.roc_auc_score(y, score, sample_weight=weight), "scikit-learn weighted AUC")
    fpr, tpr, thresholds = metrics.roc_curve(y, score, sample_weight=weight, drop_intermediate=False)
    for row in test["thresholds"]:
        point = np.count_nonzero(thresholds >= row["value"].value) - 1
        row.expect(
            {"sensitivity": tpr[point], "specificity": 1 - fpr[point]}, "scikit-learn weighted curve", ON_THE_CURVE
        )
    chosen = np.count_nonzero(thresholds >= test["cutoffs"][1]["value"].value) - 1
    test["cutoffs"][1]["value"].confirm(
        (tpr - fpr)[chosen] > (tpr - fpr).max() - 1e-8, "the greatest Youden index", "scikit-learn weighted curve"
    )


def weighted_sheets(seeds):
    return [make(seed) for seed in seeds for make in (sampled_sheet, two_phase_sheet)]
