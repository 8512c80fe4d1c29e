"""Weights that vary twentyfold: known ones, and those estimated for verification. The usual method has none."""

from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np
from scipy.special import expit, ndtr, ndtri
from statsmodels.stats.proportion import proportion_confint

from rocreport.analyses.comparisons.pairs import compare
from rocreport.analyses.participants.indeterminate import indeterminate_rate
from rocreport.core.evaluate import evaluate
from rocreport.data.cohort import Status, Truth
from rocreport.designs.weighted.reading import Sampling
from rocreport.run import evaluate_in_full
from tests.validation.coverage.paired import ratio_trials
from tests.validation.coverage.product import cohort_of, prepared_in, study_of
from tests.validation.coverage.tables import measure_trial, true_measures
from tests.validation.coverage.tally import Setting, error, interval, limits_of

CUTOFF, CORRELATION, SECOND_GAP = 0.8, 0.36, 0.4
# The chance of being drawn, from the first score, the state, and a uniform number that has nothing to do with either.
CHANCES = {
    "by result, with a jump": lambda x, ill, other: np.where(x > 1.3, 1, 0.05),
    "by result, smoothly": lambda x, ill, other: 0.05 + 0.95 * expit(3 * (x - 1.3)),
    "by state": lambda x, ill, other: np.where(ill, 1, 0.05),
    "by something else, in two strata": lambda x, ill, other: np.where(other < 0.3, 1, 0.05),
    "by something else, smoothly": lambda x, ill, other: 20**-other,
}
MEASURES = ("sensitivity", "specificity", "youden", "lr_positive", "lr_negative", "dor", "ppv", "npv", "accuracy")


@cache
def _study(tests, cutoffs, weighted, clustered):
    dataset = {"path": "data.csv"} | ({"weight": "w"} if weighted else {}) | ({"cluster": "c"} if clustered else {})
    analysis = {"resamples": 200, "partial_auc": {"specificity": [0.8, 1]}}
    cutoffs = [{"min_sensitivity": 0.9} if cutoff == "sensitive" else cutoff for cutoff in cutoffs]
    return study_of(tests, cutoffs, dataset=dataset, analysis=analysis)


def _prepared(design, gap, size, prevalence, mode, rng, tests, cutoffs):
    """A cohort, of which some are drawn. Under "clusters", those are whole villages of 10 who are somewhat alike."""
    unit = np.arange(size) // (10 if mode == "clusters" else 1)
    ill, shared = rng.random(size) < prevalence, rng.normal(size=size)[unit]
    scores = [0.6 * shared + 0.8 * rng.normal(size=size) + shift * ill for shift in (gap, gap - SECOND_GAP)][:tests]
    chance = CHANCES[design](scores[0], ill, rng.random(size)[unit])
    drawn = rng.random(size)[unit] < chance
    if min(ill[drawn].sum(), (~ill[drawn]).sum()) < 2:
        return None
    sampling = None
    if mode == "verification":
        cohort = cohort_of(np.where(drawn, ill, Truth.UNVERIFIED), scores)
        cohort = replace(cohort, verified_by=(1 * (scores[0] > 1.3),))
    else:
        cluster = np.unique(unit[drawn], return_inverse=True)[1]
        # Each is drawn independently, so no stratum's size is fixed.
        stratum, units = np.zeros(len(cluster), np.int64), np.array([cluster.max() + 1])
        if mode == "strata":
            # The weights follow from each stratum's known share of the population, and the number drawn from it.
            above = prevalence * ndtr(gap - 1.3) + (1 - prevalence) * ndtr(-1.3)
            units = np.bincount(stratum := 1 * (scores[0][drawn] > 1.3))
            chance = (units / [1 - above, above])[1 * (scores[0] > 1.3)]
        cohort = cohort_of(ill[drawn], [x[drawn] for x in scores], cluster if mode == "clusters" else None)
        sampling = Sampling(1 / chance[drawn], stratum, units, np.zeros(len(units)), design == "by state")
    study = _study(tests, cutoffs, mode != "verification", mode == "clusters")
    return prepared_in(study, cohort, sampling)


def at_stated_cutoff(design, gap, size, prevalence, mode, tests, rng):
    prepared = _prepared(design, gap, size, prevalence, mode, rng, tests, (CUTOFF,))
    if not prepared:
        return
    found, area = evaluate(prepared[0]), ndtr(gap / 2**0.5)
    yield interval("AUC", area, limits_of(found.headline.auc))
    if found.headline.auc:
        yield error("AUC", area, found.headline.auc.value)
    rates = [(ndtr(shift - CUTOFF), ndtr(CUTOFF)) for shift in (gap, gap - SECOND_GAP)]
    truths, cutoff = true_measures(*rates[0], prevalence), found.primary
    for field, (count, others) in (("sensitivity", (cutoff.tp, cutoff.fn)), ("specificity", (cutoff.tn, cutoff.fp))):
        usual = proportion_confint(count, count + others, method="wilson")
        yield measure_trial(field, truths, cutoff.verification_corrected or cutoff, usual)
    for field in MEASURES[2:] if mode != "verification" else ("ppv", "npv"):
        yield measure_trial(field, truths, cutoff)
    if tests > 1:
        (pair,), _ = compare(prepared)
        yield interval("Difference in AUC", area - ndtr((gap - SECOND_GAP) / 2**0.5), limits_of(pair.auc_difference))
        yield interval("Difference in sensitivity", rates[0][0] - rates[1][0], limits_of(pair.sensitivity_difference))
        yield interval("Difference in specificity", 0, limits_of(pair.specificity_difference))
        yield from ratio_trials(pair, *rates, prevalence)


def at_chosen_cutoff(design, gap, size, prevalence, mode, rng):
    prepared = _prepared(design, gap, size, prevalence, mode, rng, 1, ("youden", "sensitive"))
    if not prepared or not (found := evaluate_in_full(prepared[0])).band:
        return
    for rate in (0.05, 0.2, 0.5):
        limits = found.band.low[round(rate * 100)], found.band.high[round(rate * 100)]
        yield interval("ROC band", ndtr(gap + ndtri(rate)), limits)
    partial_area = 0.2 * ndtr(gap + ndtri(np.linspace(0, 0.2, 2001)[1::2])).mean()
    yield interval("Partial AUC", partial_area, limits_of(found.partial_auc.area), scale=lambda area: area / 0.2)
    for cutoff in found.cutoffs:
        if cutoff.corrected:
            for field, truth in (("sensitivity", ndtr(gap - cutoff.value)), ("specificity", ndtr(cutoff.value))):
                yield interval(f"Corrected {field}", truth, limits_of(getattr(cutoff.corrected, field)))


def invalid_rate(design, size, rate, rng):
    """Cases fail twice as often as controls."""
    prepared = _prepared(design, 1, size, 0.15, "sample", rng, 1, (CUTOFF,))
    rows, test = prepared[0].rows, prepared[0].test.model_copy(update={"indeterminate": ("invalid",)})
    status = np.where(rng.random(len(rows.count)) < rate * (1 + rows.truth), Status.INDETERMINATE, rows.status)
    estimator = replace(prepared[0].estimator, rows=replace(rows, status=status))
    failing = replace(prepared[0], estimator=estimator, scale=replace(prepared[0].scale, test=test))
    found = indeterminate_rate(failing)
    for estimate, truth in ((found.overall, 1.15 * rate), (found.positive, 2 * rate), (found.negative, rate)):
        yield interval("Rate of invalid results", truth, limits_of(estimate))


def _settings(mode, designs):
    found = []
    for design, gap, cohort in product(designs, (1.0, 2.0), ((800, 0.15), (4000, 0.05), (4000, 0.3))):
        label, arguments = f"{mode}; {design}; gap {gap}; cohort {cohort}", (design, gap, *cohort, mode)
        found.append(Setting(label, partial(at_stated_cutoff, *arguments, 1 if mode == "verification" else 2), 120))
        if mode == "verification":
            found.append(Setting(f"{label}; two tests", partial(at_stated_cutoff, *arguments, 2), 60))
        if cohort[1] < 0.3:
            found.append(Setting(f"{label}; chosen", partial(at_chosen_cutoff, *arguments), 80))
    return found


def settings():
    found = _settings("sample", CHANCES) + _settings("clusters", ["by something else, in two strata"])
    found += _settings("strata", ["by result, with a jump"])
    rates = product(("by state", "by something else, smoothly"), (800, 4000), (0.02, 0.2))
    return found + [Setting("invalid; {}; {}; {}".format(*each), partial(invalid_rate, *each), 120) for each in rates]


def verification_settings():
    return _settings("verification", ["by result, with a jump"])
