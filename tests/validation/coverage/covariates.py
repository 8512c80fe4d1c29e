"""The covariate-adjusted AUC. The usual method is the pooled AUC, which a covariate of the state biases."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from scipy.special import ndtr

from rocreport.analyses.curve.adjusted import adjusted_curve
from rocreport.data.cohort import Categories, Measurements
from tests.validation.coverage.product import cohort_of, prepared_in, study_of
from tests.validation.coverage.tally import Setting, error, interval, limits_of

# The score from the covariate and a standard normal residual. The last two break the regression's assumptions.
SHAPES = {
    "linear": lambda z, e: z + e,
    "linear and a category": lambda z, e: z + e,
    "linear, in clusters": lambda z, e: z + e,
    "curved": lambda z, e: z + 0.3 * z**2 + e,
    "spreading": lambda z, e: z + e * np.exp(0.3 * z),
}
BROKEN = ("curved", "spreading")


def adjusted(shape, gap, shift, sizes, rng):
    """The cases' covariate is higher by `shift`, and their residual by `gap`."""
    ill = np.repeat([True, False], sizes)
    unit = np.arange(len(ill)) // 2 if "clusters" in shape else np.arange(len(ill))
    z = rng.normal(size=len(ill))[unit] + shift * ill
    residual = 0.7 * rng.normal(size=len(ill))[unit] + 0.51**0.5 * rng.normal(size=len(ill)) + gap * ill
    score, covariates = SHAPES[shape](z, residual), [Measurements(z)]
    if "category" in shape:
        covariates.append(Categories(("a", "b"), rng.integers(0, 2, len(ill))))
        score += covariates[1].codes
    study = study_of(clustered="clusters" in shape, analysis={"resamples": 200})
    study = study.model_copy(update={"tests": (study.tests[0].model_copy(update={"adjust_for": ("z",)}),)})
    cohort = cohort_of(ill, [score], unit if "clusters" in shape else None)
    cohort = replace(cohort, covariates={"x0": tuple(covariates)})
    (prepared,) = prepared_in(study, cohort)
    found, truth = adjusted_curve(prepared), ndtr(gap / 2**0.5)
    name = f"Adjusted AUC, {shape}" if shape in BROKEN else "Adjusted AUC"
    yield interval(name, truth, limits_of(found.adjusted_auc), limits_of(prepared.area.chosen))
    if found.adjusted_auc:
        yield error(name, truth, found.adjusted_auc.value)


def settings():
    return [
        Setting(f"{shape}; gap {gap}; shift {shift}; {sizes}", partial(adjusted, shape, gap, shift, sizes), 150)
        for shape, gap, shift, sizes in product(SHAPES, (1, 2.5), (0, 1.2), ((20, 40), (100, 40), (300, 600)))
    ]
