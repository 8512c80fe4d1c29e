"""The one bootstrap, on each of its paths, against what drawing rows with replacement must give."""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import stats

from rocreport.stats.resampling import bootstrap as resampling
from rocreport.stats.roc.curve import Sample, roc_curve
from tests.stats.samples import random_sample, sample_of

PATHS = {
    "participants": lambda: random_sample(1, 40, most_count=2),
    "heavy ties": lambda: random_sample(2, 40, digits=0, most_count=50),
    "heavy ties and a lone score": lambda: sample_of([1] * 30 + [2] + [3] * 30, [1] * 40 + [0, 2]),
    "clusters": lambda: random_sample(3, 40, most_count=3, clusters=15),
}


def drawn(sample, resamples, points=None, seed=1, name="x", on_progress=lambda done: None):
    """For each resample: the cases at each point, then the controls."""
    curve = roc_curve(sample)
    points = np.arange(curve.last + 1) if points is None else points
    statistics = {"counts": lambda chunk: np.hstack([chunk.cases.at(points), chunk.controls.at(points)])}
    found = resampling.bootstrap(
        sample, curve, statistics, resamples=resamples, seed=seed, name=name, on_progress=on_progress
    )
    return found["counts"]


def counts_by_unit(sample, thresholds):
    """What each unit adds to `drawn`, by stratum."""
    reaches = sample.score[:, None] >= thresholds
    rows = np.hstack([reaches & sample.is_case[:, None], reaches & ~sample.is_case[:, None]])
    if sample.cluster is None:
        return [np.repeat(rows[state], sample.count[state], axis=0) for state in (sample.is_case, ~sample.is_case)]
    strata = {}
    for members in (sample.cluster == label for label in set(sample.cluster)):
        strata.setdefault(frozenset(sample.is_case[members]), []).append(sample.count[members] @ rows[members])
    return [np.array(units) for units in strata.values()]


def assert_moments(found, strata):
    """A sum of n draws has n times the mean and the covariance of one."""
    mean = sum(units.sum(axis=0) for units in strata)
    covariance = sum(np.cov(units.T, bias=True) * len(units) for units in strata)
    sd = np.sqrt(np.diag(covariance))
    assert (np.abs(found.mean(axis=0) - mean) <= 4.5 * sd / np.sqrt(len(found)) + 1e-9).all()
    assert (np.abs(np.cov(found.T) - covariance) <= 4.5 * np.outer(sd, sd) * np.sqrt(2 / len(found)) + 1e-9).all()


@pytest.mark.parametrize("path", PATHS)
def test_resamples_have_the_moments_of_rows_drawn_with_replacement(path):
    sample = PATHS[path]()
    found = drawn(sample, 6000)
    assert len(found) == 6000
    assert_moments(found, counts_by_unit(sample, roc_curve(sample).threshold))


def test_a_state_larger_than_one_block_is_drawn_evenly():
    sample = sample_of(np.arange(2 * 2**16 + 500), np.arange(0, 2**17, 2**12) + 0.5)
    curve = roc_curve(sample)
    points = curve.points_at(np.array([131_571, 131_000, 100_000, 66_036, 66_035, 30_000, 500, 499, 1, 0]))
    assert_moments(drawn(sample, 300, points), counts_by_unit(sample, curve.threshold[points]))


@pytest.mark.parametrize("cluster", [None, [0, 0, 1, 1, 2, 3, 4]], ids=["participants", "clusters"])
def test_every_possible_resample_is_as_frequent_as_it_should_be(cluster):
    sample = Sample(
        np.array([5.0, 1, 3, 3, 4, 2, 0]), np.array([1, 0, 1, 0, 1, 0, 0], dtype=bool), np.ones(7, dtype=np.int64)
    )
    sample = replace(sample, cluster=cluster and np.array(cluster))
    strata = counts_by_unit(sample, roc_curve(sample).threshold)
    ways = Counter(tuple(np.sum(units, axis=0)) for units in product(*(units for units in strata for _ in units)))
    seen = Counter(map(tuple, drawn(sample, 40_000)))
    assert seen.keys() <= ways.keys()
    expected = np.array(list(ways.values())) * 40_000 / ways.total()
    assert stats.chisquare([seen[key] for key in ways], expected).pvalue > 1e-4


def drawn_twice(sample, resamples, points):
    """As `drawn`: the first level, then those of its resamples that were resampled, then theirs."""

    def counts(*chunks):
        return np.stack([np.hstack([chunk.cases.at(points), chunk.controls.at(points)]) for chunk in chunks], axis=1)

    settings = {"resamples": resamples, "seed": 1, "name": "x", "on_progress": lambda done: None}
    found = resampling.bootstrap(sample, roc_curve(sample), {"all": counts}, {"both": counts}, **settings)
    return found["all"][:, 0], found["both"][:, 0], found["both"][:, 1]


@pytest.mark.parametrize("path", PATHS)
def test_the_second_level_is_drawn_from_the_first(path):
    sample = PATHS[path]()
    curve = roc_curve(sample)
    everything, first, second = drawn_twice(sample, 3000, np.arange(curve.last + 1))
    assert np.array_equal(everything, drawn(sample, 3000)) and np.array_equal(first, everything)
    assert not np.diff(second)[np.diff(first) == 0].any()
    # Its steps from the first level have mean zero, and (n − 1)/n of the first level's variance in each stratum.
    strata = counts_by_unit(sample, curve.threshold)
    assert_moments(second - first, [(units - units.mean(axis=0)) * (1 - 1 / len(units)) ** 0.5 for units in strata])


def test_a_large_sample_has_few_resamples_at_the_second_level():
    sample = sample_of(np.arange(2**16 + 500), np.arange(2**16) + 0.5)
    everything, first, second = drawn_twice(sample, 40, np.array([2**16, roc_curve(sample).last]))
    assert (len(everything), len(first)) == (40, 25)
    assert (second[:, 1::2] == [2**16 + 500, 2**16]).all()
    assert 0.6 < (second - first)[:, 0].std() / (2**16 / 4) ** 0.5 < 1.4


@pytest.mark.parametrize("path", PATHS)
def test_a_count_is_first_reached_where_it_is_said_to_be(path):
    sample = PATHS[path]()
    curve = roc_curve(sample)

    def check(chunk):
        counts = chunk.cases.at(np.arange(curve.last + 1))
        wanted = np.ceil(chunk.cases.total * [0.001, 0.5, 1])
        points = chunk.cases.point_reaching(wanted)
        assert (points == (counts[:, None, :] >= wanted[:, :, None]).argmax(axis=2)).all()
        assert (chunk.cases.at(points) == np.take_along_axis(counts, points, axis=1)).all()
        return chunk.cases.total - counts[:, -1:]

    found = resampling.bootstrap(
        sample, curve, {"rest": check}, resamples=50, seed=1, name="x", on_progress=lambda done: None
    )
    assert found["rest"].tolist() == [[0]] * 50


def test_resamples_depend_on_the_seed_and_the_name_and_not_on_the_cores(monkeypatch):
    sample, done = random_sample(4, 2000, digits=9), []
    first = drawn(sample, 300, on_progress=done.append)
    assert len(done) > 2 and done == sorted(set(done)) and done[-1] == 300
    assert len(np.unique(first, axis=0)) == 300
    for cores in (None, 1, 5):
        monkeypatch.setattr(resampling.os, "cpu_count", lambda cores=cores: cores)
        assert np.array_equal(drawn(sample, 300), first)
    assert not np.array_equal(drawn(sample, 300, seed=2), first)
    assert not np.array_equal(drawn(sample, 300, name="y"), first)


def test_a_table_of_millions_is_resampled_by_its_cells():
    sample = replace(sample_of([1, 0], [1, 0]), count=np.full(4, 10**6))
    widths = {"units": lambda chunk: np.full(len(chunk.cases.running), chunk.cases.running.shape[1])}
    found = resampling.bootstrap(
        sample, roc_curve(sample), widths, resamples=2, seed=1, name="x", on_progress=lambda done: None
    )
    assert found["units"].tolist() == [3, 3]
