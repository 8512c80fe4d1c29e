"""Observations in clusters of unequal size. The usual method here is the product's own, told of no clusters."""

from functools import partial
from itertools import product

import numpy as np

from rocreport.analyses.comparisons.pairs import compare
from tests.validation.coverage.areas import agreement_trials, scores_about_cutoffs
from tests.validation.coverage.populations import correlated, population
from tests.validation.coverage.product import accuracy_of, study_of, subjects_of
from tests.validation.coverage.resampled import bootstrap_trials, study_with
from tests.validation.coverage.tables import measure_trial, true_measures
from tests.validation.coverage.tally import Setting, interval, limits_of

PREVALENCE = 0.4
STUDIES = study_of(tests=2, clustered=True), study_of(tests=2)
WITH_BOOTSTRAP = study_with({"specificity": [0.8, 1]}, clustered=True)
FIELDS = ("sensitivity", "specificity", "youden", "lr_positive", "lr_negative", "dor", "ppv", "npv", "accuracy")
# The number of clusters, and their mean size.
LAYOUTS = ((5, 20), (10, 8), (20, 8), (50, 3), (200, 2))


def clustered_rows(layout, likeness, whole, tests, rng):
    """States, a standard normal variable for each test, and clusters. With `whole`, a cluster has one state.

    `likeness` is the correlation between two rows of one state in one cluster.
    """
    clusters, size = layout
    while True:
        cluster = np.repeat(np.arange(clusters), rng.integers(1, 2 * size, clusters))
        is_case = (rng.random(clusters)[cluster] if whole else rng.random(len(cluster))) < PREVALENCE
        if is_case.any() and not is_case.all():
            break
    effects = np.array([correlated(rng, 2, clusters, 0.5) for _ in range(tests)])[:, is_case.astype(int), cluster]
    return is_case, likeness**0.5 * effects + (1 - likeness) ** 0.5 * correlated(rng, tests, len(cluster), 0.5), cluster


def _analysed(study, is_case, scores, cluster):
    subject, _ = subjects = subjects_of(study, is_case, scores, cluster)
    area = subject.area.chosen
    return area, accuracy_of(subject), compare(subjects)[0][0]


def closed_forms(truths, rows, rng):
    is_case, latent, cluster = rows(2, rng)
    scores = scores_about_cutoffs(truths, latent, is_case)
    area, table, pair = _analysed(STUDIES[0], is_case, scores, cluster)
    plain_area, plain_table, plain_pair = _analysed(STUDIES[1], is_case, scores, None)
    first, second = (true_measures(t.sensitivity(t.cutoff), t.specificity(t.cutoff), PREVALENCE) for t in truths)
    yield interval("AUC", truths[0].auc, limits_of(area), limits_of(plain_area))
    for field in FIELDS:
        yield measure_trial(field, first, table, limits_of(getattr(plain_table, field)))
    for name, field, difference in (
        ("Difference in AUC", "auc_difference", truths[0].auc - truths[1].auc),
        ("Difference in sensitivity", "sensitivity_difference", first["sensitivity"] - second["sensitivity"]),
    ):
        yield interval(name, difference, limits_of(getattr(pair, field)), limits_of(getattr(plain_pair, field)))
    yield from agreement_trials(pair)


def by_bootstrap(truth, rows, rng):
    is_case, (latent,), cluster = rows(1, rng)
    trials = bootstrap_trials(WITH_BOOTSTRAP, truth, is_case, truth.score(latent, is_case), cluster, rng)
    return (trial for trial in trials if trial.kind == "interval")


def settings():
    found = []
    kinds = (("equal spread", 0.7, 0.2), ("exponential", 0.85, 0.5), ("10 levels", 0.95, 0.3))
    for index, (layout, whole, (shape, auc, likeness)) in enumerate(product(LAYOUTS, (False, True), kinds)):
        label = f"{layout[0]} {'whole' if whole else 'mixed'} clusters, {shape}, AUC {auc}, correlation {likeness}"
        rows, truths = (
            partial(clustered_rows, layout, likeness, whole),
            [population(shape, auc), population(shape, auc - 0.1)],
        )
        found.append(Setting(label, partial(closed_forms, truths, rows), 300))
        if index % 2 == 0:
            found.append(Setting(f"{label}, resampled", partial(by_bootstrap, truths[0], rows), 200))
    return found
