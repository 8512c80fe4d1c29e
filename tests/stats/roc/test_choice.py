"""Choosing a cut-off: against trying every rule in fractions, in the sample and in each resample."""

from fractions import Fraction
from math import inf

import numpy as np
import pytest

from rocreport.stats.resampling.bootstrap import bootstrap
from rocreport.stats.roc import criteria
from rocreport.stats.roc.choice import candidates, choose_again, optima
from rocreport.stats.roc.curve import RocCurve, roc_curve
from tests.stats.samples import curve_of, random_sample

FOUR_FIFTHS = Fraction(4, 5)
# Each loss, with the same criterion as a merit of sensitivity and specificity.
CRITERIA = [
    (criteria.youden, lambda se, sp: se + sp),
    (criteria.closest, lambda se, sp: -((1 - se) ** 2) - (1 - sp) ** 2),
    (criteria.least_cost(Fraction(7, 2)), lambda se, sp: se + sp * Fraction(7, 2)),
    (criteria.least_cost(Fraction(1, 3)), lambda se, sp: se + sp / 3),
    (criteria.min_sensitivity(FOUR_FIFTHS), lambda se, sp: (se >= FOUR_FIFTHS, sp)),
    (criteria.min_specificity(FOUR_FIFTHS), lambda se, sp: (sp >= FOUR_FIFTHS, se)),
    (criteria.min_sensitivity(Fraction(1)), lambda se, sp: (se == 1, sp)),
    (criteria.min_specificity(Fraction(1)), lambda se, sp: (sp == 1, se)),
]


def by_trying_every_rule(curve, merit, floor, ceiling):
    rates = {
        point: (Fraction(int(curve.tp[point]), curve.n_cases), 1 - Fraction(int(curve.fp[point]), curve.n_controls))
        for point in range(curve.last + 1)
        if point in (0, curve.last) or floor < curve.threshold[point] <= ceiling
    }
    best = max(merit(*pair) for pair in rates.values())
    tied = {point: pair for point, pair in rates.items() if merit(*pair) == best}
    kept = [
        point for point, a in tied.items() if not any(a != b and b[0] >= a[0] and b[1] >= a[1] for b in tied.values())
    ]
    return sorted(kept, key=lambda point: (point != curve.last, point != 0, -point))


@pytest.mark.parametrize(("floor", "ceiling"), [(-inf, inf), (-0.5, 1)])
def test_optima_are_all_the_best_rules_in_order(floor, ceiling):
    tied = ends = 0
    for seed in range(120):
        curve = roc_curve(random_sample(seed, 6 + seed % 10, gap=seed % 3 - 0.5))
        for loss, merit in CRITERIA:
            found = optima(curve, candidates(curve, floor, ceiling), loss)
            assert found == by_trying_every_rule(curve, merit, floor, ceiling)
            tied, ends = tied + (len(found) > 1), ends + (found[0] in (0, curve.last))
    assert min(tied, ends) > 30


def test_losses_too_close_for_floats_are_still_told_apart():
    curve = curve_of([4, 2], [3, 1])
    for nudge, expected in ((0, [3, 1]), (1, [1]), (-1, [3])):
        assert optima(curve, candidates(curve), criteria.least_cost(1 + Fraction(nudge, 10**20))) == expected


@pytest.mark.parametrize(("floor", "ceiling"), [(-inf, inf), (-0.5, 1)])
@pytest.mark.parametrize(
    "settings",
    [
        {"rows": 6, "gap": 0},
        {"rows": 12, "gap": -0.5},
        {"rows": 20, "clusters": 6},
        {"digits": 0, "most_count": 40},
        {"rows": 500, "digits": 3, "gap": 1.5},
    ],
    ids=str,
)
def test_choosing_again_is_choosing_afresh_in_each_resample(settings, floor, ceiling):
    for seed, (loss, _) in enumerate(CRITERIA):
        sample = random_sample(seed, **settings)
        curve = roc_curve(sample)
        among, points = candidates(curve, floor, ceiling), np.arange(curve.last + 1)
        statistics = {
            "counts": lambda chunk, points=points: np.stack(
                [chunk.cases.at(points), chunk.controls.at(points)], axis=1
            ),
            "choices": lambda chunk, found=(curve, among, [loss, criteria.closest][: 1 + seed % 2]): choose_again(
                chunk, *found
            ),
        }
        drawn = bootstrap(sample, curve, statistics, resamples=30, seed=1, name="x", on_progress=lambda done: None)
        for (tp, fp), (point, sensitivity, specificity) in zip(
            drawn["counts"].astype(int), drawn["choices"][:, 0], strict=True
        ):
            again = RocCurve(curve.threshold, tp, fp)
            best = optima(again, candidates(again, floor, ceiling), loss)[0]
            assert (sensitivity, specificity) == pytest.approx((tp[best] / tp[-1], 1 - fp[best] / fp[-1]))
            # The rule stands at the strictest allowed threshold that gives those counts.
            same = points[(tp == tp[best]) & (fp == fp[best]) & ((curve.threshold <= ceiling) | (points == 0))]
            assert point == (curve.last if fp[best] == fp[-1] else same[0])


def test_youdens_index_and_the_distance_to_the_corner():
    assert (criteria.youden_index(0.7, 0.6), criteria.distance_to_corner(0.7, 0.6)) == pytest.approx((0.3, 0.5))


def test_candidates_are_the_corners_of_the_curve():
    curve = curve_of([9, 8, 5, 2], [7, 6, 4, 3, 1])
    assert curve.threshold[candidates(curve).points].tolist() == [2, 5, 8]


def test_a_minimum_prefers_fewer_false_alarms_whatever_the_misses():
    loss = criteria.min_sensitivity(Fraction(0))
    assert loss(5, 2, 5, 9) < loss(0, 3, 5, 9)
