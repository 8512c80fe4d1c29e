"""The AUC, and differences between two tests in the same participants."""

from functools import partial
from itertools import product

from rocreport.analyses.comparisons.pairs import compare
from tests.validation.coverage import usual
from tests.validation.coverage.populations import SHAPES, SIZES, correlated, designs, population, states
from tests.validation.coverage.product import plain_area, study_of, subjects_of
from tests.validation.coverage.tally import Setting, Trial, interval, limits_of

TWO_TESTS = study_of(tests=2)
PAIRS = ((0.6, 0.6), (0.8, 0.6), (0.9, 0.8), (0.9, 0.9), (0.98, 0.8), (0.98, 0.9), (0.99, 0.97))
# Where the interval is only just widened for very sparse data, or only just not.
NEAR_THE_SWITCH = list(
    product(("equal spread", "exponential"), ((0.9, 0.8), (0.95, 0.9), (0.98, 0.96)), (0.8,), ((30, 200), (100, 300)))
)


def single(truth, is_case, rng):
    area = plain_area(truth.score(rng.normal(size=len(is_case)), is_case), is_case)
    yield interval("AUC", truth.auc, limits_of(area.chosen), limits_of(area.plain))


def single_settings():
    return [Setting(label, partial(single, truth, is_case), 1000) for label, truth, is_case in designs()]


def scores_about_cutoffs(truths, latent, is_case):
    """Moved so that each test's cut-off is 0."""
    return [truth.score(z, is_case) - truth.cutoff for truth, z in zip(truths, latent, strict=True)]


def agreement_trials(pair):
    """Whether each interval leaves out 0 exactly when the P value beside it is under 0.05, bar a stated dispute."""
    for name, difference, p in (
        ("AUC", pair.auc_difference, None if pair.is_disputed else pair.p),
        ("Sensitivity", pair.sensitivity_difference, pair.sensitivity_p),
        ("Specificity", pair.specificity_difference, pair.specificity_p),
    ):
        if p is not None:
            is_clear = difference.low > 0 or difference.high < 0
            yield Trial("agreement", name, (p < 0.05, is_clear != (p < 0.05)))


def paired(truths, correlation, is_case, rng):
    scores = scores_about_cutoffs(truths, correlated(rng, 2, len(is_case), correlation), is_case)
    (pair,), _ = compare(subjects_of(TWO_TESTS, is_case, scores))
    found = pair.auc_difference
    plain = usual.around(found.value, found.se or 0)
    yield interval("Difference in AUC", truths[0].auc - truths[1].auc, limits_of(found), plain)
    yield from agreement_trials(pair)


def paired_settings():
    return [
        Setting(
            f"{shape}, AUCs {areas}, correlation {correlation}, {sizes}",
            partial(paired, [population(shape, auc) for auc in areas], correlation, states(*sizes)),
            600,
        )
        for shape, areas, correlation, sizes in (
            *list(product(SHAPES, PAIRS, (0.2, 0.8), SIZES))[::11],
            *NEAR_THE_SWITCH,
        )
    ]
