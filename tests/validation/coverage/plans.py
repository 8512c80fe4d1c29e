"""How often a study of the planned size shows what it set out to, by the report's own methods. All plan for 80%."""

from functools import cache, partial
from itertools import product

import numpy as np

from rocreport.analyses.comparisons.pairs import compare
from rocreport.analyses.planning import plan
from rocreport.designs.independent.intervals import Intervals
from rocreport.stats.roc.area import mann_whitney_p
from rocreport.stats.roc.curve import Sample, roc_curve
from rocreport.study.model import AnalysisSettings
from rocreport.study.planning import SampleSize
from tests.validation.coverage.areas import TWO_TESTS
from tests.validation.coverage.populations import correlated, population, states
from tests.validation.coverage.product import plain_area, subjects_of
from tests.validation.coverage.tally import Setting, Trial

RECRUITMENT = {"controls_per_case": 1}, {"controls_per_case": 4}, {"controls_per_case": 0.25}, {"prevalence": 0.2}
GOALS = (0.8, 0.6), (0.9, 0.8), (0.95, 0.75), (0.98, 0.9)
ONE_AREA = (0.7, 0.5), (0.8, 0.5), (0.95, 0.5), (0.8, 0.7), (0.95, 0.8)
# Two AUCs, and the correlation between the normal variables behind their scores.
TWO_AREAS = (0.8, 0.6, 0.0), (0.8, 0.6, 0.9), (0.85, 0.7, 0.6), (0.95, 0.7, 0.9), (0.95, 0.88, 0.95), (0.98, 0.95, 0.98)


@cache
def _planned(interval="wilson", **inputs):
    return plan(SampleSize.model_validate({key: str(value) for key, value in inputs.items()}), interval).requirements[
        -1
    ]


def _recruited(need, recruitment, rng):
    if "prevalence" in recruitment:
        return rng.random(need.total) < recruitment["prevalence"]
    return states(need.cases, need.controls)


def _shown(name, estimate, threshold):
    return Trial("power", name, (bool(estimate and estimate.low is not None and estimate.low >= threshold), 0))


def goals(rates, recruitment, interval, rng):
    """`rates` gives each measure's true value and its goal."""
    inputs = {
        key: value for name, pair in rates.items() for key, value in zip((name, f"min_{name}"), pair, strict=True)
    }
    is_case = _recruited(_planned(interval, **inputs, **recruitment), recruitment, rng)
    intervals, met = Intervals(AnalysisSettings(proportion_interval=interval)), []
    for name, (rate, goal) in rates.items():
        size = (is_case == (name == "sensitivity")).sum()
        right = rng.binomial(size, rate, 1)
        found = intervals.proportion(right, size - right)
        met.append(bool(found and found.low >= goal))
    yield Trial("power", "One goal" if len(rates) == 1 else "Two goals", (all(met), 0))


def one_area(shape, auc, null, recruitment, rng):
    is_case = _recruited(_planned(auc=auc, null_auc=null, **recruitment), recruitment, rng)
    sample = Sample(
        population(shape, auc).score(rng.normal(size=len(is_case)), is_case), is_case, np.ones_like(is_case, int)
    )
    if not sample.has_both_states:
        yield Trial("power", f"One AUC, {shape}", (False, 0))
    elif null == 0.5:
        p, _ = mann_whitney_p(roc_curve(sample))
        yield Trial("power", f"One AUC, {shape}", (p < 0.05, 0))
    else:
        yield _shown(f"One AUC, {shape}", plain_area(sample.score, is_case).chosen, null)


def _two_scores(shape, areas, latent_correlation, is_case, rng):
    latent = correlated(rng, 2, len(is_case), latent_correlation)
    return [population(shape, auc).score(z, is_case) for auc, z in zip(areas, latent, strict=True)]


@cache
def _correlation_of_areas(shape, areas, latent_correlation):
    """From the placements of a large sample with equal groups."""
    is_case = states(20_000, 20_000)
    scores = _two_scores(shape, areas, latent_correlation, is_case, np.random.default_rng(0))
    parts = (
        np.cov([np.searchsorted(np.sort(each[~own]), each[own]) for each in scores]) for own in (is_case, ~is_case)
    )
    (one, shared), (_, other) = sum(parts)
    return max(0, round(shared / (one * other) ** 0.5, 2))


def two_areas(shape, areas, latent_correlation, recruitment, rng):
    correlation = _correlation_of_areas(shape, areas, latent_correlation)
    need = _planned(auc=areas[0], second_auc=areas[1], correlation=correlation, **recruitment)
    is_case = _recruited(need, recruitment, rng)
    (pair,), _ = compare(subjects_of(TWO_TESTS, is_case, _two_scores(shape, areas, latent_correlation, is_case, rng)))
    is_shown = pair.p is not None and pair.p < 0.05 and pair.auc_difference.value > 0
    yield Trial("power", f"Two AUCs, {shape}", (is_shown, 0))
    yield _shown(f"Two AUCs, {shape}, by the interval", pair.auc_difference, 0)


def settings():
    found = []
    for rates, recruitment, interval in product(GOALS, RECRUITMENT[::3], ("wilson", "exact")):
        for aims in ({"sensitivity": rates}, {"sensitivity": rates, "specificity": (0.9, 0.8)}):
            found.append(
                Setting(f"{aims}, {recruitment}, {interval}", partial(goals, aims, recruitment, interval), 4000)
            )
    for shape, recruitment in product(("equal spread", "cases twice as spread"), RECRUITMENT):
        for areas in ONE_AREA:
            found.append(
                Setting(f"{shape}, {areas}, {recruitment}", partial(one_area, shape, *areas, recruitment), 1000)
            )
        for *areas, correlation in TWO_AREAS:
            draw = partial(two_areas, shape, tuple(areas), correlation, recruitment)
            found.append(Setting(f"{shape}, {areas}, {correlation}, {recruitment}", draw, 300))
    return found
