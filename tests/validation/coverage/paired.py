"""Two tests in the same participants: the ratios of their measures, and their sensitivities at a fixed specificity."""

from functools import cache, partial
from itertools import product

import numpy as np
from scipy.special import ndtr, ndtri

from rocreport.analyses.comparisons.pairs import compare
from rocreport.analyses.curve.fixed_rates import at_fixed_rates, compared_at_fixed_rates
from rocreport.core.pairs import Pair
from tests.validation.coverage.populations import correlated, states
from tests.validation.coverage.product import study_of, subjects_of
from tests.validation.coverage.tables import as_share, true_measures
from tests.validation.coverage.tally import Setting, interval, limits_of

RATIOS = {"ppv": "PPV", "npv": "NPV", "lr_positive": "LR+", "lr_negative": "LR−"}
# Each test's sensitivity and specificity.
TESTS = (((0.8, 0.7), (0.7, 0.8)), ((0.95, 0.9), (0.8, 0.97)), ((0.97, 0.97), (0.97, 0.97)))
STUDIES = {
    "cohort": study_of(2, (0.5,)),
    "stated prevalence": study_of(2, (0.5,), prevalence=0.05),
    "clusters": study_of(2, (0.5,), clustered=True),
}


def ratio_trials(pair, first, second, prevalence):
    one, other = (true_measures(*rates, prevalence) for rates in (first, second))
    truths = {f"{field}_ratio": (f"Ratio of {name}", one[field] / other[field]) for field, name in RATIOS.items()}
    truths["sensitivity_ratio"] = "Ratio of true positives", first[0] / second[0]
    truths["false_positive_ratio"] = "Ratio of false positives", (1 - first[1]) / (1 - second[1])
    for field, (name, truth) in truths.items():
        yield interval(name, truth, limits_of(getattr(pair, field)), scale=as_share)


def paired(design, tests, size, prevalence, alike, rng):
    """Each result comes from a uniform number, which with the chance `alike` is its cluster's, for both tests."""
    cluster = np.arange(size) // 3 if design == "clusters" else None
    unit = np.arange(size) if cluster is None else cluster
    ill, shared = (rng.random(size) < prevalence)[unit], rng.random(size)[unit]
    if ill.all() or not ill.any():
        return
    luck = np.where(rng.random(size) < alike, shared, rng.random((2, size)))
    scores = [1.0 * (own < np.where(ill, se, 1 - sp)) for own, (se, sp) in zip(luck, tests, strict=True)]
    (pair,), _ = compare(subjects_of(STUDIES[design], ill, scores, cluster))
    yield from ratio_trials(pair, *tests, 0.05 if design == "stated prevalence" else prevalence)


def at_fixed_rate(specificity, sizes, area, missed, cluster_size, rng):
    """Binormal tests, the second with an AUC lower by 0.07. The share `missed` of the cases are like controls."""
    ill, shifts = states(*sizes), 2**0.5 * ndtri([area, area - 0.07])
    unit = np.arange(len(ill)) // cluster_size
    noise = (correlated(rng, 2, len(ill), 0.5)[:, unit] + correlated(rng, 2, len(ill), 0.5)) / 2**0.5
    scores = noise + shifts[:, None] * (ill & (rng.random(len(ill)) >= missed))
    truths = (1 - missed) * ndtr(shifts - ndtri(specificity)) + missed * (1 - specificity)
    subjects = subjects_of(_with_fixed(specificity, cluster_size > 1), ill, scores, unit if cluster_size > 1 else None)
    (own,) = at_fixed_rates(subjects[0]).at_specificity
    (gap,) = compared_at_fixed_rates(Pair(*subjects))["at_specificity"]
    yield interval("Sensitivity at a fixed specificity", truths[0], limits_of(own.estimate))
    yield interval("Difference at a fixed specificity", truths[0] - truths[1], limits_of(gap.estimate))


@cache
def _with_fixed(specificity, clustered):
    return study_of(2, clustered=clustered, analysis={"at_specificity": specificity, "resamples": 400})


def settings():
    return ratio_settings() + fixed_rate_settings()


def fixed_rate_settings():
    """Mostly with barely enough controls for limits to be given."""
    groups = ((0.9, (10, 100), 1), (0.9, (200, 40), 1), (0.95, (100, 80), 1), (0.9, (100, 200), 1), (0.9, (60, 150), 3))
    designs = [
        (specificity, sizes, area, missed, cluster_size)
        for specificity, sizes, cluster_size in groups
        for area, missed in ((0.7, 0), (0.95, 0), (0.999, 0.15))
    ]
    return [Setting("fixed rate; " + "; ".join(map(str, each)), partial(at_fixed_rate, *each), 300) for each in designs]


def ratio_settings():
    return [
        Setting(
            f"{design}; {tests}; cohort {cohort}; alike {alike}", partial(paired, design, tests, *cohort, alike), 150
        )
        for design, tests, cohort, alike in product(STUDIES, TESTS, ((60, 0.3), (300, 0.3), (2000, 0.05)), (0, 0.7))
    ]
