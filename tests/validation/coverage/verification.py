"""Studies in which only some had the reference standard. The usual method drops the unverified."""

from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np
from scipy.special import ndtr
from statsmodels.stats.proportion import proportion_confint

from rocreport.analyses.comparisons.pairs import compare
from rocreport.data.cohort import Truth
from tests.validation.coverage.product import accuracy_of, cohort_of, prepared_in, study_of
from tests.validation.coverage.tables import as_share, measure_trial, true_measures
from tests.validation.coverage.tally import Setting, interval, limits_of

# Each of two tests is a normal score that is this much higher in cases, and positive above its threshold.
TESTS = {"middling": ((1.1, 0.55), (0.8, 0.8)), "good": ((2.7, 1.4), (2.0, 1.75))}
# The chance of verification, from the two scores over their thresholds and a covariate that goes with the state.
CHANCES = {
    "own result": lambda a, b, old: np.where(a > 0, 1, 0.1),
    "own result, mildly": lambda a, b, old: np.where(a > 0, 0.95, 0.7),
    "the other test": lambda a, b, old: np.where(b > 0, 0.95, 0.2),
    "either test": lambda a, b, old: np.where((a > 0) | (b > 0), 1, 0.1),
    "either test, with refusals": lambda a, b, old: np.where((a > 0) | (b > 0), 0.8, 0.25),
    "only if either is positive": lambda a, b, old: np.where((a > 0) | (b > 0), 1, 0),
    "only if either is positive, with refusals": lambda a, b, old: np.select([a > 0, b > 0], [0.9, 0.6], 0),
    "a covariate": lambda a, b, old: np.where(a > 0, 0.9, np.where(old, 0.5, 0.1)),
    "a numeric result, at a stated break": lambda a, b, old: np.where(a > -0.5, 0.95, 0.1),
    "a numeric result, nearly all": lambda a, b, old: np.where(a > 0, 0.99, 0.93),
    "a numeric result, 3% at random": lambda a, b, old: 0.97,
}


@cache
def _study(tests, clustered, by_chance):
    state = {"column": "state", "positive": 1} | ({"unverified": "chance"} if by_chance else {})
    return study_of(tests, (0.5,), clustered, state=state)


def _verified_by(design, a, b, old):
    """What truly decided verification, as the authors would state it."""
    if "at random" in design:
        return ()
    if "either" in design:
        return a > 0, b > 0
    if "covariate" in design:
        return old, a > 0
    return (b > 0 if "other" in design else a > -0.5 if "stated" in design else a > 0,)


def partly_verified(design, tests, size, prevalence, patients, rng):
    """With `patients`, rows come in pairs that share their state and part of their scores."""
    cluster = np.arange(size) // 2 if patients else None
    unit = np.arange(size) if cluster is None else cluster
    is_case, shared = (rng.random(size) < prevalence)[unit], rng.normal(size=size)[unit]
    a, b = (0.6 * shared + 0.8 * rng.normal(size=size) + gap * is_case - cutoff for gap, cutoff in tests)
    old = rng.random(size) < np.where(is_case, 0.7, 0.3)
    state = np.where(rng.random(size) < CHANCES[design](a, b, old), is_case, Truth.UNVERIFIED)
    if not ((state == Truth.POSITIVE).any() and (state == Truth.NEGATIVE).any()):
        return
    scores = [a + 0.5] if "numeric" in design else [1.0 * (a > 0), 1.0 * (b > 0)][: 1 if "own" in design else 2]
    stated = _verified_by(design, a, b, old)
    cohort = replace(cohort_of(state, scores, cluster), verified_by=tuple(1 * column for column in stated))
    study = _study(len(scores), patients, not stated)
    subjects = prepared_in(study, cohort)
    rates = [(ndtr(gap - cutoff), ndtr(cutoff)) for gap, cutoff in tests]
    yield from _one_test(subjects[0], true_measures(*rates[0], prevalence))
    if "numeric" in design:
        yield interval("AUC", ndtr(tests[0][0] / np.sqrt(2)), limits_of(subjects[0].area.chosen))
    if len(subjects) == 2:
        (pair,), _ = compare(subjects)
        (se, sp), (other_se, other_sp) = rates
        yield interval("Difference in sensitivity", se - other_se, limits_of(pair.sensitivity_difference))
        yield interval("Difference in specificity", sp - other_sp, limits_of(pair.specificity_difference))
        yield interval("Ratio of true positives", se / other_se, limits_of(pair.sensitivity_ratio), scale=as_share)
        ratio = (1 - sp) / (1 - other_sp)
        yield interval("Ratio of false positives", ratio, limits_of(pair.false_positive_ratio), scale=as_share)


def _one_test(subject, truths):
    """The figures that the report prints with limits, whether or not it took the unverified to matter."""
    found = accuracy_of(subject)
    printed = found.verification_corrected or found
    for field, (count, others) in (("sensitivity", (found.tp, found.fn)), ("specificity", (found.tn, found.fp))):
        yield measure_trial(field, truths, printed, proportion_confint(count, count + others, method="wilson"))
    for field in ("lr_positive", "lr_negative"):
        yield measure_trial(field, truths, printed)
    if found.verification_corrected:
        yield measure_trial("prevalence", truths, printed)
    for field in ("accuracy", "ppv", "npv"):
        yield measure_trial(field, truths, found)


def settings():
    plain = product(CHANCES, TESTS, ((150, 0.3), (2000, 0.05)), [False])
    clustered = product(("own result", "either test"), ["good"], [(400, 0.3)], [True])
    return [
        Setting(
            f"{design}; {tests} tests; cohort {cohort}{'; clustered' if patients else ''}",
            partial(partly_verified, design, TESTS[tests], *cohort, patients),
            150,
        )
        for design, tests, cohort, patients in (*plain, *clustered)
    ]
