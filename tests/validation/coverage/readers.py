"""Reader studies from Roe and Metz's (1997) model. The usual method takes the readers as fixed."""

from functools import cache, partial
from itertools import product

import numpy as np
from scipy.special import ndtr
from scipy.stats import multivariate_normal

from rocreport.analyses.panel.fitting import scored
from rocreport.core.pairs import Pair, compare_pair
from rocreport.designs.readers.design import Readers
from rocreport.designs.readers.estimator import with_fixed_readers
from rocreport.designs.readers.reading import ReaderGrid
from rocreport.run import evaluate_in_full
from tests.validation.coverage.product import cohort_of, study_of, subjects_in
from tests.validation.coverage.tally import Setting, interval, limits_of

SECOND_GAP = 0.4


@cache
def _study(cutoff):
    dataset = {"path": "data.csv", "id": "case", "reader": "reader"}
    return study_of(2, (cutoff,), dataset=dataset, analysis={"resamples": 200})


def _true_agreement(means, cutoff, share):
    """Of these readers. Two readings of one case correlate at 0.6. `means` goes by reader and then by state."""
    both = multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]])
    first, second = np.triu_indices(len(means), 1)
    beyond = np.stack([means[first], means[second]], axis=-1) - cutoff
    agreeing = ((both.cdf(beyond) + both.cdf(-beyond)).mean(axis=0) * [1 - share, share]).sum()
    positive = (ndtr(means - cutoff).mean(axis=0) * [1 - share, share]).sum()
    return agreeing, 1 - (1 - agreeing) / (2 * positive * (1 - positive))


def _means(test):
    """Without each reader's own figures, which take most of the time."""
    return {"auc": test.area.chosen, **test.estimator.table_at(test.primary).measures("sensitivity", "specificity")}


def reader_study(readers, sizes, gap, spread, second, rng):
    """`spread` is the SD of each of a reader's two effects. The `second` test is another reading, or a program.

    With "subgroup", the `sizes` are those of one level, in a study that has as many cases again.
    """
    sizes = 2 * np.array(sizes) if second == "subgroup" else sizes
    ill, cutoff = np.repeat([True, False], sizes), "youden" if second == "chosen" else gap / 2
    cases = len(ill)
    case, reader_case = rng.normal(size=cases) * 0.3**0.5, rng.normal(size=(readers, cases)) * 0.2**0.5
    skill = rng.normal(size=(readers, 2)) * spread
    means = [skill + rng.normal(size=(readers, 2)) * spread + [0, shift] for shift in (gap, gap - SECOND_GAP)]
    scores = [
        own[:, 1 * ill]
        + case
        + reader_case
        + rng.normal(size=cases) * 0.3**0.5
        + rng.normal(size=(readers, cases)) * 0.2**0.5
        for own in means
    ]
    spreads = [(1 + 2 * spread**2) ** 0.5] * 2
    if second == "program":
        scores[1] = np.tile(case + rng.normal(size=cases) * 0.7**0.5 + (gap - SECOND_GAP) * ill, (readers, 1))
        spreads[1] = 1
    names, rows = tuple(map(str, range(readers))), np.arange(readers * cases).reshape(readers, cases)
    grid = ReaderGrid(names, names, rows, cohort_of(ill, scores))
    tests = subjects_in(Readers.of(scored(_study(cutoff), grid.cases), grid))
    if second == "agreement":
        found = evaluate_in_full(tests[0]).reader_agreement
        pairs, kappa = _true_agreement(means[0], cutoff, ill.mean())
        yield interval("Agreeing pairs", pairs, limits_of(found.pairs))
        yield interval("Fleiss’s kappa", kappa, limits_of(found.kappa))
        return
    if second == "chosen":
        found = evaluate_in_full(tests[0])
        at = found.primary.value
        yield interval(
            "Corrected mean sensitivity", ndtr((gap - at) / spreads[0]), limits_of(found.headline.sensitivity)
        )
        yield interval("Corrected mean specificity", ndtr(at / spreads[0]), limits_of(found.headline.specificity))
        return
    shifts, fixed = np.array([gap, gap - SECOND_GAP]), list(map(with_fixed_readers, tests))
    truths = {
        "auc": ndtr(shifts / spreads / 2**0.5),
        "sensitivity": ndtr((shifts - cutoff) / spreads),
        "specificity": ndtr(cutoff / np.array(spreads)),
    }
    if second == "subgroup":
        level = [test.within(np.arange(cases) % 2 == 0) for test in tests]
        found, pair = _means(level[0]), compare_pair(Pair(*level))
        for field, (one, other) in truths.items():
            name = "AUC" if field == "auc" else field
            yield interval(f"Mean {name} in few cases", one, limits_of(found[field]))
            difference = limits_of(getattr(pair, f"{field}_difference"))
            yield interval(f"Difference in mean {name} in few cases", one - other, difference)
        return
    found, of_fixed = _means(tests[0]), _means(fixed[0])
    these = [
        {
            "auc": ndtr((own[:, 1] - own[:, 0]) / 2**0.5).mean(),
            "sensitivity": ndtr(own[:, 1] - cutoff).mean(),
            "specificity": ndtr(cutoff - own[:, 0]).mean(),
        }
        for own in (means[0], np.array([[0, gap - SECOND_GAP]]) if second == "program" else means[1])
    ]
    pairs = [compare_pair(Pair(*each)) for each in (tests, fixed)]
    of_two = ", two readers" if readers == 2 else ""
    for field, (one, other) in truths.items():
        name, plain = "AUC" if field == "auc" else field, limits_of(of_fixed[field])
        difference, for_these = (limits_of(getattr(each, f"{field}_difference")) for each in pairs)
        yield interval(f"Mean {name}{of_two}", one, limits_of(found[field]), plain)
        yield interval(f"Difference in mean {name}{of_two}", one - other, difference, for_these)
        yield interval(f"Mean {name}, these readers", these[0][field], plain)
        yield interval(f"Difference in {name}, these readers", these[0][field] - these[1][field], for_these)


def settings():
    stated = product((3, 4, 5, 10), ((25, 25), (50, 100)), (1.2, 2.5), (0.08, 0.24), ("reading", "program"))
    many = product((2, 3, 4, 5), ((200, 200),), (2.5,), (0.24,), ("reading",))
    two = product((2,), ((25, 25), (50, 100)), (1.2,), (0.08,), ("reading", "program"))
    sparse = product((3, 10), ((10, 20), (25, 25)), (3.5,), (0.24,), ("reading", "program"))
    small = product((3, 10), ((10, 20),), (2.5,), (0.24,), ("program",))
    slow = product((3, 5), ((25, 25), (50, 100)), (1.2, 2.5), (0.24,), ("chosen", "agreement"))
    return _settings((stated, 300), (many, 600), (two, 300), (sparse, 300), (small, 300), (slow, 100))


def subgroup_settings():
    sizes = (2, 2), (3, 3), (5, 5), (2, 30), (3, 30), (5, 30), (7, 7), (10, 10), (25, 25)
    return _settings((product((3, 5, 10), sizes, (1.2, 2.5), (0.08, 0.24), ("subgroup",)), 300))


def _settings(*grids):
    return [
        Setting("{} readers; {} cases; gap {}; spread {}; {}".format(*each), partial(reader_study, *each), samples)
        for grid, samples in grids
        for each in grid
    ]
