"""How often each test rejects a null hypothesis that is true."""

from functools import partial
from itertools import product

import numpy as np

from rocreport.analyses.comparisons.held_out import unpaired_difference
from rocreport.analyses.comparisons.pairs import compare
from rocreport.analyses.comparisons.subgroups import compare_levels
from rocreport.analyses.curve.summaries import mann_whitney
from rocreport.core.evaluate import evaluate
from rocreport.study.model import Subgroup
from tests.validation.coverage.areas import agreement_trials, scores_about_cutoffs
from tests.validation.coverage.clusters import LAYOUTS, clustered_rows
from tests.validation.coverage.populations import SIZES, correlated, population, states
from tests.validation.coverage.product import study_of, subjects_of
from tests.validation.coverage.tally import Setting, interval, limits_of, null_test

ONE_TEST, THREE_TESTS, IN_CLUSTERS = study_of(), study_of(tests=3), study_of(tests=3, clustered=True)
KINDS = (("equal spread", 0.6), ("exponential", 0.8), ("5 levels", 0.8), ("cases twice as spread", 0.95))
# The fewest cases with which subgroups stop being sparse, and with which AUCs get the large-sample tests.
AT_THE_THRESHOLDS = (15, 150), (30, 300)
UNEVEN_LEVELS = [(10, 100), (100, 200)], [(30, 200), (100, 200)], [(30, 200)] * 6


def _comparisons(subjects, suffix=""):
    pairs, omnibus = compare(subjects)
    adjusted = [pair.p_adjusted for pair in pairs if pair.p_adjusted is not None]
    yield null_test(f"Two AUCs{suffix}", pairs[0].p)
    yield null_test(f"Any of three pairs, after Holm{suffix}", min(adjusted, default=None))
    yield null_test(f"Three AUCs{suffix}", omnibus.p)
    yield null_test(f"McNemar{suffix}", pairs[0].sensitivity_p)
    yield from agreement_trials(pairs[0])


def _subgroups(subject, levels, codes):
    parts = [subject.within(codes == code) for code in range(levels)]
    return compare_levels(subject, Subgroup(column="group"), parts, tuple(map(evaluate, parts)))


def independent(truth, is_case, rng):
    latent = correlated(rng, 3, len(is_case), 0.5)
    yield from _comparisons(subjects_of(THREE_TESTS, is_case, scores_about_cutoffs([truth] * 3, latent, is_case)))
    (useless,) = subjects_of(ONE_TEST, is_case, [truth.score(latent[0], False)])
    yield null_test("AUC of 0.5 (Mann–Whitney)", mann_whitney(useless).p)
    # Three subgroups, each of the setting's size.
    everyone = np.tile(is_case, 3)
    (subject,) = subjects_of(ONE_TEST, everyone, [truth.score(rng.normal(size=len(everyone)), everyone) - truth.cutoff])
    split = _subgroups(subject, 3, np.repeat(np.arange(3), len(is_case)))
    yield null_test("AUCs of subgroups", split.auc_p)
    yield null_test("Sensitivities of subgroups", split.sensitivity_p)


def uneven_levels(truth, sizes, rng):
    """Levels with these numbers of cases and controls. The first and the last also stand for two validation sets."""
    is_case = np.concatenate([states(*size) for size in sizes])
    (subject,) = subjects_of(ONE_TEST, is_case, [truth.score(rng.normal(size=len(is_case)), is_case) - truth.cutoff])
    codes = np.repeat(np.arange(len(sizes)), np.sum(sizes, axis=1))
    yield null_test("AUCs of subgroups", _subgroups(subject, len(sizes), codes).auc_p)
    first, last = (subject.within(codes == code).area for code in (0, len(sizes) - 1))
    difference, _ = unpaired_difference(first, last, subject.study.analysis)
    yield interval("Difference in AUC between sets", 0, limits_of(difference))


def clustered(truth, rows, rng):
    is_case, latent, cluster = rows(3, rng)
    subjects = subjects_of(IN_CLUSTERS, is_case, scores_about_cutoffs([truth] * 3, latent, is_case), cluster)
    yield from _comparisons(subjects, ", clustered")
    yield null_test("AUCs of subgroups, clustered", _subgroups(subjects[0], 2, cluster % 2).auc_p)


def settings():
    found = [
        Setting(f"{kind}, {sizes}", partial(independent, population(*kind), states(*sizes)), 500)
        for kind, sizes in product(KINDS, (*SIZES[:-1], *AT_THE_THRESHOLDS))
    ]
    for kind, sizes in product((*KINDS[::2], ("cases twice as spread", 0.9), KINDS[-1]), UNEVEN_LEVELS):
        found.append(Setting(f"{kind}, levels of {sizes}", partial(uneven_levels, population(*kind), sizes), 500))
    for layout, whole in product(LAYOUTS, (False, True)):
        rows = partial(clustered_rows, layout, 0.3, whole)
        label = f"{layout[0]} {'whole' if whole else 'mixed'} clusters"
        found.append(Setting(label, partial(clustered, population("equal spread", 0.8), rows), 500))
    return found
