"""The measures of a 2×2 table at a fixed cut-off, summed over every possible table where that is quick."""

from functools import cache, partial
from itertools import product
from math import isinf

import numpy as np
from scipy.stats import binom, multinomial

from rocreport.designs.independent.intervals import Intervals
from rocreport.designs.independent.two_by_two import CountedTable
from tests.validation.coverage import usual
from tests.validation.coverage.populations import states
from tests.validation.coverage.product import study_of, subjects_of
from tests.validation.coverage.tally import Setting, interval, limits_of

STATED = 0.05
RATES = (0.6, 0.8, 0.9, 0.95, 0.98)
# Tables less likely than this are left out. In no setting do they add up to 0.1%.
NEGLIGIBLE = 2e-6


def context_for(study):
    return subjects_of(study, states(1, 1), [np.zeros(2)])[0].context


def accuracy_of(counts, context):
    tp, fn, fp, tn = counts
    cells = np.array([[fp, tp], [tn, fn]])[:, :, None]
    return CountedTable(cells, Intervals(context.study.analysis)).accuracy(context)


AT_STATED, AT_SAMPLES = context_for(study_of(prevalence=STATED)), context_for(study_of())
WITH_COMPARATOR = context_for(study_of(comparator=True))


def as_share(ratio):
    """The scale on which a ratio's interval has a finite width."""
    return 1.0 if isinf(ratio) else ratio / (1 + ratio)


def true_cells(sensitivity, specificity, prevalence):
    """The shares of tp, fn, fp and tn."""
    return np.repeat([prevalence, 1 - prevalence], 2) * [sensitivity, 1 - sensitivity, 1 - specificity, specificity]


def true_measures(sensitivity, specificity, prevalence):
    tp, fn, fp, tn = true_cells(sensitivity, specificity, prevalence)
    chance = (tp + fn) * (tp + fp) + (fp + tn) * (fn + tn)
    return {
        "sensitivity": sensitivity,
        "specificity": specificity,
        "youden": sensitivity + specificity - 1,
        "lr_positive": sensitivity / (1 - specificity),
        "lr_negative": (1 - sensitivity) / specificity,
        "dor": tp * tn / (fn * fp),
        "ppv": tp / (tp + fp),
        "npv": tn / (tn + fn),
        "accuracy": tp + tn,
        "prevalence": prevalence,
        "kappa": (tp + tn - chance) / (1 - chance),
    }


NAMES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "youden": "Youden’s J",
    "lr_positive": "LR+",
    "lr_negative": "LR−",
    "dor": "Odds ratio",
    "ppv": "PPV",
    "npv": "NPV",
    "accuracy": "Accuracy",
    "prevalence": "Prevalence",
    "kappa": "Kappa",
}


def measure_trial(field, truths, found, by_usual=None, suffix="", kind="interval"):
    scale = as_share if field in ("lr_positive", "lr_negative", "dor") else float
    return interval(NAMES[field] + suffix, truths[field], limits_of(getattr(found, field)), by_usual, scale, kind)


@cache
def _at_stated_prevalence(tp, fn, fp, tn):
    positive, negative = usual.likelihood_ratio(tp, fn, fp, tn), usual.likelihood_ratio(fn, tp, tn, fp)
    odds = STATED / (1 - STATED)
    return accuracy_of((tp, fn, fp, tn), AT_STATED), {
        "sensitivity": usual.wald(tp, fn),
        "specificity": usual.wald(tn, fp),
        "youden": tuple(limit - 1 for limit in usual.weighted_sum((1, 1), tp, fn, fp, tn)),
        "lr_positive": positive,
        "lr_negative": negative,
        "dor": usual.odds_ratio(tp, fn, fp, tn),
        "ppv": positive and [as_share(odds * limit) for limit in positive],
        "npv": negative and [1 - as_share(odds * limit) for limit in negative[::-1]],
        "accuracy": usual.weighted_sum((STATED, 1 - STATED), tp, fn, fp, tn),
    }


def every_table(sensitivity, specificity, cases, controls):
    truths = true_measures(sensitivity, specificity, STATED)
    chances = np.outer(
        binom.pmf(range(cases + 1), cases, sensitivity), binom.pmf(range(controls + 1), controls, specificity)
    )
    for tp, tn in np.argwhere(chances > NEGLIGIBLE).tolist():
        found, by_usual = _at_stated_prevalence(tp, cases - tp, controls - tn, tn)
        suffixes = dict.fromkeys(("ppv", "npv", "accuracy"), ", stated prevalence")
        yield (
            chances[tp, tn],
            [
                measure_trial(field, truths, found, limits, suffixes.get(field, ""))
                for field, limits in by_usual.items()
            ],
        )


@cache
def _in_cohort(cells):
    return accuracy_of(cells, AT_SAMPLES)


@cache
def _against_comparator(cells):
    return accuracy_of(cells, WITH_COMPARATOR)


def cohort(sensitivity, specificity, prevalence, size, rng):
    """Here the numbers of cases and controls vary too."""
    truths = true_measures(sensitivity, specificity, prevalence)
    tp, fn, fp, tn = cells = tuple(rng.multinomial(size, true_cells(sensitivity, specificity, prevalence)).tolist())
    if not (tp + fn and fp + tn):
        return
    for field, counts in (("ppv", (tp, fp)), ("npv", (tn, fn)), ("accuracy", (tp + tn, fn + fp))):
        yield measure_trial(field, truths, _in_cohort(cells), usual.wald(*counts), ", sample’s prevalence")
    yield measure_trial("kappa", truths, _against_comparator(cells), usual.kappa(*cells))


def every_paired_table(first_only, second_only, size):
    tables = np.array([(b, c, size - b - c) for b in range(size + 1) for c in range(size + 1 - b)])
    chances = multinomial.pmf(tables, size, [first_only, second_only, 1 - first_only - second_only])
    for cells, chance in zip(tables[chances > NEGLIGIBLE], chances[chances > NEGLIGIBLE], strict=True):
        found = limits_of(AT_SAMPLES.intervals.paired_difference(*cells[:, None]))
        name = "Paired difference in sensitivity or specificity"
        yield chance, [interval(name, first_only - second_only, found, usual.paired_difference(*cells.tolist()))]


def every_count(rate, size):
    """On a fine grid, which finds the dips that the coverage of any count has."""
    chances = binom.pmf(range(size + 1), size, rate)
    for count in np.flatnonzero(chances > NEGLIGIBLE).tolist():
        ours = limits_of(AT_SAMPLES.intervals.proportion(np.array([count]), np.array([size - count])))
        by_usual = usual.wald(count, size - count)
        both = interval("Proportion, 50% to 99.5% in steps of 0.5", rate, ours, by_usual)
        yield (
            chances[count],
            [both, interval("The same, lower limit alone (97.5%)", rate, (ours[0], 1), (by_usual[0], 1))],
        )


def settings():
    counts = product(np.arange(100, 200) / 200, (10, 20, 50, 100, 400))
    fixed = product(RATES, RATES, ((10, 10), (10, 100), (100, 10), (20, 40), (50, 50), (40, 400)))
    cohorts = product(
        ((0.6, 0.6), (0.8, 0.9), (0.95, 0.8), (0.98, 0.98)), ((0.5, 20), (0.1, 100), (0.3, 100), (0.1, 800))
    )
    pairs = product(((0.02, 0.02), (0.05, 0.01), (0.1, 0.1), (0.2, 0.02), (0.3, 0.1)), (10, 20, 50, 100, 400))
    return [
        *(Setting(f"rate {rate}, {size}", partial(every_count, rate, size)) for rate, size in counts),
        *(Setting(f"rates {a} and {b}, groups {sizes}", partial(every_table, a, b, *sizes)) for a, b, sizes in fixed),
        *(Setting(f"rates {rates}, cohort {of}", partial(cohort, *rates, *of), 1000) for rates, of in cohorts),
        *(
            Setting(f"discordant {shares}, {size}", partial(every_paired_table, *shares, size))
            for shares, size in pairs
        ),
    ]
