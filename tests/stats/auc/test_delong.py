"""DeLong's and Obuchowski's covariances, against every pair written out."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from rocreport.stats.auc.delong import Covariance, auc_covariance, auc_variance, placements
from rocreport.stats.roc.curve import Sample, roc_curve
from tests.stats.samples import random_sample, sample_of, wins, written_out


def variance_of(sample):
    return auc_variance(sample, roc_curve(sample))


def two_tests(seed, **settings):
    first = random_sample(seed, **settings)
    second = replace(first, score=(first.score + np.random.default_rng(seed).normal(size=len(first.score))).round())
    values = np.array([placements(sample, roc_curve(sample)) for sample in (first, second)])
    return first, values, [wins(*written_out(sample)) for sample in (first, second)]


@pytest.mark.parametrize("seed", range(6))
def test_delongs_covariance(seed):
    sample, values, pairs = two_tests(seed, most_count=1 + seed % 3)
    cases, controls = pairs[0].shape
    expected = (
        np.cov([each.mean(axis=1) for each in pairs]) / cases + np.cov([each.mean(axis=0) for each in pairs]) / controls
    )
    assert auc_covariance(values, sample).matrix == pytest.approx(expected, rel=1e-12)
    assert variance_of(sample).variance == pytest.approx(expected[0, 0], rel=1e-12)
    assert variance_of(sample).df is None


@pytest.mark.parametrize("seed", range(6))
def test_obuchowskis_covariance(seed):
    sample, values, pairs = two_tests(seed, most_count=1 + seed % 3, clusters=(2, 5, 25)[seed // 2])
    labels = sorted(set(sample.cluster))
    residuals, holding = [], []
    for axis, rows in ((1, sample.is_case), (0, ~sample.is_case)):
        cluster = np.repeat(sample.cluster[rows], sample.count[rows])
        sums = [[(each.mean(axis) - each.mean())[cluster == label].sum() for label in labels] for each in pairs]
        residuals.append(np.array(sums) / len(cluster))
        holding.append(len(set(cluster)))
    (x, y), total = residuals, len(labels)
    expected = sum(n / (n - 1) * each @ each.T for n, each in zip(holding, residuals, strict=True))
    expected += total / (total - 1) * (x @ y.T + y @ x.T)
    found = auc_covariance(values, sample)
    assert found.matrix == pytest.approx(expected, abs=1e-15)
    assert found.independent == pytest.approx(auc_covariance(values, replace(sample, cluster=None)).matrix)
    assert (variance_of(sample).variance, found.df) == (pytest.approx(expected[0, 0]), min(holding) - 1)


@pytest.mark.parametrize("scale", [1, 10**3, 10**5, 2 * 10**6])
def test_a_hundred_million_participants_lose_no_digit(scale):
    tp, fn, fp, tn = counts = [count * scale + 1 for count in (17, 5, 3, 21)]
    sample = Sample(np.array([1.0, 0, 1, 0]), np.array([True, True, False, False]), np.array(counts))
    # With two scores the AUC is the mean of sensitivity and specificity.
    exact = sum(Fraction(a * b, (a + b) ** 2 * (a + b - 1)) for a, b in ((tp, fn), (fp, tn))) / 4
    assert variance_of(sample).variance == float(exact)
    values = placements(sample, roc_curve(sample))[None]
    for shifted in (-values, values - values.min(), values.min() - values):
        assert auc_covariance(shifted, sample).variance == float(exact)


def test_a_variance_needs_two_units_in_each_state():
    assert variance_of(sample_of([3], [1, 2, 4])) is None
    assert variance_of(sample_of([1, 2, 4], [3])) is None
    sample = sample_of([2, 4], [1, 3])
    assert variance_of(sample).variance == 0.125
    for clusters, has_variance in (([0, 0, 1, 2], False), ([1, 2, 0, 0], False), ([0, 1, 0, 1], True)):
        assert bool(variance_of(replace(sample, cluster=np.array(clusters)))) == has_variance
    assert variance_of(replace(sample_of([3], [1, 2, 4]), cluster=np.arange(4))) is None


@pytest.mark.parametrize(
    ("clustered", "independent", "expected"),
    [(0.3, 0.1, (0.3, 3, 0.3)), (0.05, 0.1, (0.05, 1, 0.1)), (-0.01, 0.1, (0, 1, 0.1)), (0, 0, (0, 1, 0))],
)
def test_clusters_never_make_an_estimate_more_precise(clustered, independent, expected):
    found = Covariance(np.array([[clustered, 7], [7, 9]]), np.array([[independent, 7], [7, 9]]), 4)
    assert (found.variance, found.design_effect, found.cautious_variance) == pytest.approx(expected)


def test_placements_are_twice_the_pairs_won():
    sample = sample_of([2, 4, 5], [1, 2, 4.5, 6])
    assert placements(sample, roc_curve(sample)).tolist() == [3, 4, 6, 6, 5, 2, 0]
