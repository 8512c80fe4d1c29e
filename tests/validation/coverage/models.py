"""Fitted panels, judged by how the printed equation does in new participants; predicted risks; and fixed rates."""

from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np
from scipy.special import expit, logit, ndtri
from scipy.stats import rankdata

from rocreport.analyses.curve.fixed_rates import at_fixed_rates, compared_at_fixed_rates
from rocreport.analyses.curve.summaries import summarise_curve
from rocreport.analyses.decisions.risks import miscalibration, summarise_risk
from rocreport.core.evaluate import evaluate
from rocreport.core.pairs import Pair, compare_pair
from rocreport.core.resampled import Resampled, resample
from rocreport.data.cohort import Predictor
from rocreport.data.roles.predictors import unfitted
from rocreport.study.load import study_from_mapping
from tests.validation.coverage.product import cohort_of, prepared_in, subjects_of
from tests.validation.coverage.tally import Setting, Trial, error, interval, limits_of

NEW = 10_000
# How many, and of what size.
_CENTRES = ((3, 100), (10, 60), (20, 20))


def markers(shape, count, area, ill, rng):
    """A row for each. In the normal shape their best combination has this AUC, and the last of several is noise."""
    useful = np.arange(count) < max(count - 1, 1)
    gap = useful * 2**0.5 * ndtri(area) / useful.sum() ** 0.5
    if shape == "last faint":
        gap[-1] = gap[0] / 2
    noise = rng.normal(size=(count, len(ill)))
    if shape == "in clusters":
        noise = 0.7 * noise[:, np.arange(len(ill)) // 2] + 0.51**0.5 * rng.normal(size=noise.shape)
    if shape == "skewed":
        return np.exp(0.8 * noise + 0.6 * rng.normal(size=len(ill)) + gap[:, None] * ill)
    return 1.0 * (noise + gap[:, None] * ill > 0.2) if shape == "binary" else noise + gap[:, None] * ill


@cache
def newcomers(shape, count, area):
    """So many cases, and then as many controls. Under pure noise they are the same people, so every AUC is a half."""
    found = markers(shape, count, area, np.arange(2 * NEW) < NEW, np.random.default_rng(0))
    return np.tile(found[:, :NEW], 2) if area == 0.5 else found


def area_of(scores):
    return (rankdata(scores)[:NEW].mean() - (NEW + 1) / 2) / NEW


@cache
def study_with(tests, clustered=False, **analysis):
    """Each test is its keys, as pairs."""
    dataset = {"path": "data.csv", **({"cluster": "cluster"} if clustered else {})}
    sections = {"tests": [dict(test) for test in tests], "analysis": {"resamples": 200, **analysis}}
    return study_from_mapping({"dataset": dataset, "state": {"column": "state", "positive": 1}, **sections})


def model(count, cutoff):
    return ("name", f"of {count}"), ("model", tuple(f"x{i}" for i in range(count))), ("cutoffs", cutoff)


def fitted(study, shape, count, area, sizes, rng):
    """Each test, with its result in new participants."""
    ill = np.repeat([True, False], sizes)
    values, new = markers(shape, count, area, ill, rng), newcomers(shape, count, area)
    cohort = cohort_of(ill, values, np.arange(len(ill)) // 2 if shape == "in clusters" else None)
    models = {
        test.name: unfitted([Predictor(*each) for each in zip(test.model, values, strict=False)])
        for test in study.tests
        if test.model
    }
    for prepared in prepared_in(study, replace(cohort, readings={**cohort.readings, **models})):
        test = prepared.test
        yield prepared, expit(prepared.scorer.fit.printed.log_odds(new[: len(test.model)])) if test.model else new[0]


def by_equation(prepared):
    return prepared.applied_to(prepared.row_set, prepared.scorer.in_new_rows())


def rates_of(prepared, new):
    positive = new >= prepared.primary.score
    return {"sensitivity": positive[:NEW].mean(), "specificity": 1 - positive[NEW:].mean()}


def panel(shape, count, area, sizes, rng):
    study = study_with((model(count, "youden"),), shape == "in clusters")
    ((prepared, new),) = fitted(study, shape, count, area, sizes, rng)
    found, truth = evaluate(prepared, resample(prepared)), area_of(new)
    name = "AUC, pure noise" if area == 0.5 else "AUC"
    yield interval(name, truth, limits_of(found.auc), limits_of(by_equation(prepared).area.plain))
    yield error(name, truth, found.auc.value)
    yield error(f"{name}: apparent", truth, prepared.scorer.fit.apparent_auc)
    for measure, true in rates_of(prepared, new).items() if found.primary.corrected else ():
        ours, name = getattr(found.headline, measure), f"{measure.capitalize()} at Youden’s cut-off"
        yield interval(name, true, limits_of(ours), limits_of(getattr(found.primary.apparent, measure)))
        yield error(name, true, ours.value)


def panel_settings():
    small, middling = ((20, 20), (20, 80)), ((50, 100),)
    designs = [
        *product(["normal"], (2, 5, 10), (0.5, 0.75, 0.92), (*small, *middling)),
        *product(["normal"], [30], (0.5, 0.75, 0.92), ((20, 80), (100, 200))),
        *product(("skewed", "binary", "in clusters"), (2, 5), (0.5, 0.85), [(30, 60)]),
        *product(("normal", "binary"), [3], (0.62, 0.75, 0.85), [(100, 200)]),
    ]
    return [
        Setting("; ".join(map(str, each)), partial(panel, *each), 100 if each[1] == 30 else 150) for each in designs
    ]


def centres(count, size, terms, area, rng):
    """Centres differ in their prevalence and their markers' levels. The truth is the AUC within a new one."""
    centre = np.repeat(np.arange(count), size)
    ill = rng.random(len(centre)) < expit(rng.normal(-0.5, 0.7, count))[centre]
    values = markers("normal", terms, area, ill, rng) + rng.normal(0, 0.7, (terms, count))[:, centre]
    study, cohort = study_with((model(terms, "0.4"),), True), cohort_of(ill, values, centre)
    (test,) = study.tests
    readings = {test.name: unfitted([Predictor(*each) for each in zip(test.model, values, strict=True)])}
    (prepared,) = prepared_in(study, replace(cohort, readings=readings))
    truth = area_of(prepared.scorer.fit.printed.log_odds(newcomers("normal", terms, area)))
    yield interval("AUC within centres", truth, limits_of(prepared.area.chosen))
    yield error("AUC within centres", truth, prepared.area.chosen.value)


def centre_settings():
    designs = [(*size, *panel) for size in _CENTRES for panel in ((2, 0.5), (8, 0.5), (3, 0.8), (3, 0.97))]
    return [Setting("centres; " + "; ".join(map(str, each)), partial(centres, *each), 200) for each in designs]


def comparison(shape, count, area, sizes, rng):
    """The panel against itself without its last marker, which is noise or faint; and against its first marker."""
    cutoff = str(round(sizes[0] / sum(sizes), 2))
    marker = ("column", "x0"), ("direction", "higher"), ("cutoffs", "0.5")
    study = study_with((model(count, cutoff), model(count - 1, cutoff), marker))
    (whole, new), *others = fitted(study, shape, count, area, sizes, rng)
    for name, (other, its_new) in zip(("a smaller panel", "one of its markers"), others, strict=True):
        pair, usual = (
            compare_pair(Pair(whole, other)),
            compare_pair(Pair(by_equation(whole), by_equation(other))),
        )
        truth = area_of(new) - area_of(its_new)
        yield interval(f"AUC, minus {name}", truth, limits_of(pair.auc_difference), limits_of(usual.auc_difference))
        truth = rates_of(whole, new)["sensitivity"] - rates_of(other, its_new)["sensitivity"]
        limits = (limits_of(each.sensitivity_difference) for each in (pair, usual))
        yield interval(f"Sensitivity, minus {name}", truth, *limits)


def comparison_settings():
    sizes = (20, 40), (100, 150)
    designs = [
        *product(["normal"], (2, 3, 8), (0.5, 0.85), sizes),
        *product(("last faint", "binary"), (2, 3), [0.85], sizes),
    ]
    return [Setting("; ".join(map(str, each)), partial(comparison, *each), 120) for each in designs]


def risk_rows(rows, mean, spread, slope, rng):
    """The states, the predicted risks, and a second marker. The true log odds are `slope` times as spread."""
    odds = rng.normal(size=rows) * spread
    ill = rng.random(rows) < expit(logit(mean) + slope * odds)
    return ill, expit(logit(mean) + odds), odds + rng.normal(size=rows) * spread / 2


@cache
def risk_truths(*population):
    ill, risk, other = risk_rows(1_000_000, *population, np.random.default_rng(0))
    shifts = np.linspace(-1, 1, 21)
    order, called = np.argsort(-risk), risk >= 0.3
    at = [(score[ill] > np.quantile(score[~ill], 0.9)).mean() for score in (risk, other)]
    return {
        "Calibration intercept": np.interp(ill.mean(), [expit(logit(risk) + s).mean() for s in shifts], shifts),
        "Calibration slope": population[-1],
        "Observed over expected": ill.mean() / risk.mean(),
        "Brier score": ((ill - risk) ** 2).mean(),
        "Average precision": (np.cumsum(ill[order]) / np.arange(1, len(ill) + 1))[ill[order]].mean(),
        "F1": 2 * (called & ill).sum() / (called.sum() + ill.sum()),
        "Sensitivity at 90% specificity": at[0],
        "Specificity at 95% sensitivity": (risk[~ill] < np.quantile(risk[ill], 0.05)).mean(),
        "Difference in sensitivity at 90% specificity": at[0] - at[1],
    }


def risks(rows, population, rng):
    ill, *scores = risk_rows(rows, *population, rng)
    if min(ill.sum(), (~ill).sum()) < 5:
        return
    tests = (
        (("column", "x0"), ("probability", True), ("cutoffs", "0.3")),
        (("column", "x1"), ("direction", "higher"), ("cutoffs", "0")),
    )
    first, second = subjects_of(study_with(tests, at_specificity="0.9", at_sensitivity="0.95"), ill, scores)
    found = replace(
        evaluate(first),
        curve=summarise_curve(first, Resampled()),
        risk=summarise_risk(first),
        fixed_rates=at_fixed_rates(first),
    )
    own = found.calibration
    fixed = (
        found.at_specificity[0],
        found.at_sensitivity[0],
        compared_at_fixed_rates(Pair(first, second))["at_specificity"][0],
    )
    estimates = own.intercept, own.slope, own.observed_expected, own.brier, found.precision_recall.average_precision
    estimates += found.primary.f1, *(each.estimate for each in fixed)
    for (name, truth), estimate in zip(risk_truths(*population).items(), estimates, strict=True):
        yield interval(name, truth, limits_of(estimate))
    if population[-1] == 1:
        yield Trial("test", "Calibrated risks called miscalibrated", (not miscalibration(own), 0))


def risk_settings():
    designs = product((100, 600), product((0.08, 0.4), (0.8, 2.5), (1, 0.6)))
    return [Setting("; ".join(map(str, each)), partial(risks, *each), 200) for each in designs]
