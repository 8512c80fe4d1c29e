"""The one bootstrap: it resamples counts over the sorted scores, and never sorts again."""

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.random import RandomState

from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.stats.resampling.streams import integers_below, multinomial, stream
from rocreport.stats.roc.curve import RocCurve, Sample, sum_by

# Changing any of these five changes the random numbers, and so every stored report's resampled figures.
_CELLS_IN_A_CHUNK = 2**18
_BLOCK = 2**16
_HEAVY_TIES = 12
# Optimism and its noise both shrink as a sample grows, so a large one needs few second-level resamples.
_SECOND_LEVEL_CELLS = 2**20
_FEWEST_SECOND_LEVEL = 25

# Weights become whole numbers, with this for the lightest.
_LIGHTEST = 256
_MOST_THREADS = 8
_LARGE_BLOCK_BYTES = 30 * 2**20


@dataclass(frozen=True)
class Tallies:
    """How many cases, or controls, are positive at each point of the sample's curve, in each of some resamples.


    What is drawn is a "unit": a participant, or all those who share a score.

    Attributes
    ----------
    running
        A row for each resample. Column u counts the draws from the u highest-scoring units. Each row carries on from
        the total of the row above, so that one search serves them all.
    units_at
        The column of `running` for each point of the curve.
    """

    running: Ints
    units_at: Ints

    @property
    def total(self) -> Floats:
        """The size of the group in each resample, as a column."""
        return (self.running[:, -1:] - self.running[:, :1]).astype(np.float64)

    def at(self, points: Ints) -> Floats:
        """Counts at the same points in every resample, or at a row of points for each."""
        columns = self.units_at.take(points)
        if points.ndim == 1:
            reached = self.running.take(columns, axis=1)
        else:
            reached = self.running[np.arange(len(points))[:, None], columns]
        reached -= self.running[:, :1]
        return reached.astype(np.float64)

    def point_reaching(self, counts: Floats) -> Ints:
        """The first point at which each resample has each of its row of counts, which must be at least 1."""
        rows, width = self.running.shape
        place = np.searchsorted(self.running.ravel(), self.running[:, :1] + counts.astype(np.int64))
        return np.asarray(np.searchsorted(self.units_at, place - np.arange(rows)[:, None] * width))


@dataclass(frozen=True)
class Resamples:
    """Some bootstrap resamples of one sample.

    Attributes
    ----------
    cases, controls
        Their true positives and their false positives, at each point of the sample's curve.
    """

    cases: Tallies
    controls: Tallies


Statistic = Callable[[Resamples], Floats]
# Its arguments are some resamples, and one resample of each of those.
SecondLevelStatistic = Callable[[Resamples, Resamples], Floats]
# Gives this many resamples, then a resample of each, and so on. Each state's rows are counts by unit, behind a column
# of zeros.
_Draw = Callable[[RandomState, int], Iterator[tuple[Ints, Ints]]]


def bootstrap(
    sample: Sample,
    curve: RocCurve,
    statistics: Mapping[str, Statistic],
    second_level: Mapping[str, SecondLevelStatistic] | None = None,
    *,
    resamples: int,
    seed: int,
    name: str,
    on_progress: Callable[[int], None],
    weight: Floats | None = None,
) -> dict[str, Floats]:
    """Stratified bootstrap of statistics of a ROC curve (Efron 1979).

    Cases and controls are drawn separately. Clusters are drawn whole, within three strata: those with only cases, only
    controls, and both. Every resample therefore has a case and a control.

    Parameters
    ----------
    sample, curve
        A sample and its own ROC curve.
    statistics
        By name, functions that give a row of values for each of some resamples.
    second_level
        By name, functions of some resamples and of one resample of each. In a large sample, only the first resamples
        are drawn from again.
    resamples
        How many to draw.
    seed, name
        They fix the random numbers, whatever the number of threads.
    on_progress
        Is told how many resamples are done.
    weight
        Of each row, where there are weights. Whoever is drawn brings theirs, so the tallies are no head counts.

    Returns
    -------
    dict of ndarray
        By name, each statistic with a row for each resample.
    """
    whole = None if weight is None else _whole_weights(weight)
    if sample.cluster is not None:
        weighted = sample if whole is None else replace(sample, count=sample.count * whole)
        draw, units_at = _by_cluster(weighted, sample.cluster, curve)
    else:
        draw, units_at = _by_participant(curve) if whole is None else _by_weight(sample, whole, curve)
    cells = int(units_at[0][-1] + units_at[1][-1] + 200)
    size = max(1, _CELLS_IN_A_CHUNK // cells)
    drawn_twice = max(_FEWEST_SECOND_LEVEL, _SECOND_LEVEL_CELLS // cells)

    def tallied(drawn: tuple[Ints, Ints]) -> Resamples:
        return Resamples(*(Tallies(_running(counts), at) for counts, at in zip(drawn, units_at, strict=True)))

    def run_chunk(start: int) -> dict[str, Floats]:
        nested = second_level if second_level and start < drawn_twice else {}
        levels = draw(stream(seed, "bootstrap", name, start), min(size, resamples - start))
        # Tallying overwrites the counts, so both levels are drawn first.
        first, *second = map(tallied, list(islice(levels, 2 if nested else 1)))
        found = {key: statistic(first) for key, statistic in statistics.items()}
        return found | {key: statistic(first, *second) for key, statistic in nested.items()}

    # Once glibc has freed one large block it keeps smaller ones for reuse, which saves half the time in page faults.
    np.empty(_LARGE_BLOCK_BYTES, dtype=np.uint8)
    chunks: list[dict[str, Floats]] = []
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        for chunk in pool.map(run_chunk, range(0, resamples, size)):
            chunks.append(chunk)
            on_progress(min(len(chunks) * size, resamples))
    return {key: np.concatenate([chunk[key] for chunk in chunks if key in chunk]) for key in chunks[0]}


def redrawn_counts(
    is_case: Mask, count: Ints, cluster: Ints | None, resamples: int, rng: RandomState
) -> Iterator[Ints]:
    """Resamples in the strata of `bootstrap`, as counts of the rows, for a statistic that needs more than one curve.

    Parameters
    ----------
    is_case, count, cluster
        Of each row. `cluster` is None where the rows are independent.
    resamples, rng
        How many to draw, and the source of the draws.

    Yields
    ------
    ndarray
        Some of the resamples, with a row for each.
    """
    if cluster is None:
        stratum, members = is_case.astype(np.int64), count
    else:
        cluster, stratum = _clusters_in_strata(cluster, is_case)
        members = np.ones(len(stratum), np.int64)
    size = max(1, _CELLS_IN_A_CHUNK // len(count))
    for start in range(0, resamples, size):
        times = np.empty((min(size, resamples - start), len(members)), np.int64)
        for kind in np.unique(stratum):
            times[:, stratum == kind] = _redrawn(members[stratum == kind], len(times), rng)
        yield times if cluster is None else times[:, cluster] * count


def _redrawn(counts: Ints, rows: int, rng: RandomState) -> Ints:
    """So many resamples of a row of counts. Drawing each member is quicker, unless most are tied."""
    if counts.sum() >= _HEAVY_TIES * len(counts):
        return multinomial(rng, np.tile(counts, (rows, 1)))
    running = _draw_with_replacement(rng, rows, int(counts.sum())).cumsum(axis=1)
    return np.diff(running[:, counts.cumsum()], prepend=0)


def _clusters_in_strata(labels: Ints, is_case: Mask) -> tuple[Ints, Ints]:
    """Each row's cluster, from 0, and each cluster's stratum: 1 with only cases, 2 with only controls, 3 with both."""
    cluster = np.unique(labels, return_inverse=True)[1]
    has_case, has_control = (np.bincount(cluster, state) > 0 for state in (is_case, ~is_case))
    return cluster, has_case + 2 * has_control


def _running(counts: Ints) -> Ints:
    flat = counts.ravel()
    return np.cumsum(flat, out=flat).reshape(counts.shape)


def _by_participant(curve: RocCurve) -> tuple[_Draw, tuple[Ints, Ints]]:
    draw_cases, cases_at = _one_state(curve.tp)
    draw_controls, controls_at = _one_state(curve.fp)
    return lambda rng, rows: zip(draw_cases(rng, rows), draw_controls(rng, rows), strict=True), (cases_at, controls_at)


def _one_state(reached: Ints) -> tuple[Callable[[RandomState, int], Iterator[Ints]], Ints]:
    """Units are participants; or, where most are tied, distinct scores, so that a table of millions costs nothing."""
    n, at_each_score = int(reached[-1]), np.diff(reached)
    if n < _HEAVY_TIES * np.count_nonzero(at_each_score):
        return lambda rng, rows: _levels_of_units(rng, rows, n), reached
    counts = np.append(0, at_each_score[at_each_score > 0])
    units_at = np.cumulative_sum(at_each_score > 0, dtype=np.int64, include_initial=True)
    return lambda rng, rows: _levels_of_counts(rng, np.tile(counts, (rows, 1))), units_at


def _whole_weights(weight: Floats) -> Ints:
    return np.asarray(np.rint(weight / weight.min() * _LIGHTEST), np.int64)


def _by_weight(sample: Sample, weight: Ints, curve: RocCurve) -> tuple[_Draw, tuple[Ints, Ints]]:
    """As `_by_participant`. Where most are tied, a unit is everyone with one score and one weight."""
    point, span = curve.points_at(sample.score), int(weight.max()) + 1

    def one_state(rows: Mask) -> tuple[Callable[[RandomState, int], Iterator[Ints]], Ints]:
        keys, unit = np.unique(point[rows] * span + weight[rows], return_inverse=True)
        counts = sum_by(unit, sample.count[rows], len(keys))
        is_tied = counts.sum() >= _HEAVY_TIES * len(keys)
        keys = keys if is_tied else np.repeat(keys, counts)
        weights = np.append(0, keys % span)

        def draw(rng: RandomState, size: int) -> Iterator[Ints]:
            if is_tied:
                return (level * weights for level in _levels_of_counts(rng, np.tile(np.append(0, counts), (size, 1))))
            return (level * weights for level in _levels_of_units(rng, size, len(keys)))

        return draw, np.searchsorted(keys // span, np.arange(curve.last + 1), side="right")

    (draw_cases, cases_at), (draw_controls, controls_at) = one_state(sample.is_case), one_state(~sample.is_case)
    return lambda rng, rows: zip(draw_cases(rng, rows), draw_controls(rng, rows), strict=True), (cases_at, controls_at)


def _levels_of_counts(rng: RandomState, counts: Ints) -> Iterator[Ints]:
    while True:
        counts = multinomial(rng, counts)
        yield counts


def _levels_of_units(rng: RandomState, rows: int, n: int) -> Iterator[Ints]:
    counts = _draw_with_replacement(rng, rows, n)
    while True:
        yield counts
        # The n members of a resample stand in order of unit, so each unit gets the draws of a run of them.
        by_member = _draw_with_replacement(rng, rows, n).cumsum(axis=1)
        counts = np.diff(np.take_along_axis(by_member, counts.cumsum(axis=1), axis=1), prepend=0)


def _draw_with_replacement(rng: RandomState, rows: int, n: int) -> Ints:
    """How often each of n units is drawn in n draws, behind a column of zeros."""
    if n <= _BLOCK:
        drawn = integers_below(rng, n, rows * n).reshape(rows, n)
        drawn += np.arange(rows)[:, None] * (n + 1) + 1
        return np.bincount(drawn.ravel(), minlength=rows * (n + 1)).reshape(rows, n + 1)
    # Sharing the draws among blocks first keeps the counting inside the processor's cache.
    counts = np.zeros((rows, n + 1), dtype=np.int64)
    starts = np.arange(0, n, _BLOCK)
    sizes = np.minimum(_BLOCK, n - starts)
    for row, draws in zip(counts, multinomial(rng, np.tile(sizes, (rows, 1))), strict=True):
        for start, size, in_block in zip(starts + 1, sizes, draws, strict=True):
            row[start : start + size] = np.bincount(integers_below(rng, int(size), int(in_block)), minlength=size)
    return counts


def _by_cluster(sample: Sample, labels: Ints, curve: RocCurve) -> tuple[_Draw, tuple[Ints, Ints]]:
    """Whole clusters are drawn, within three strata: those with only cases, only controls, and both."""
    cluster, stratum = _clusters_in_strata(labels, sample.is_case)
    clusters = len(stratum)
    members = [found for kind in (1, 2, 3) if len(found := np.flatnonzero(stratum == kind))]
    point = curve.points_at(sample.score)

    def cells(rows: Mask) -> tuple[Ints, Ints, Ints]:
        """A unit for each score in each cluster, behind an empty one: its cluster and count, and `units_at`."""
        keys, cell = np.unique(point[rows] * clusters + cluster[rows], return_inverse=True)
        units_at = np.searchsorted(keys // clusters, np.arange(curve.last + 1), side="right")
        return np.append(0, keys % clusters), sum_by(cell + 1, sample.count[rows], len(keys) + 1), units_at

    cases, controls = cells(sample.is_case), cells(~sample.is_case)

    def draw(rng: RandomState, rows: int) -> Iterator[tuple[Ints, Ints]]:
        times = np.empty((rows, clusters), dtype=np.int64)
        for level in zip(*(_levels_of_units(rng, rows, len(found)) for found in members), strict=True):
            for found, counts in zip(members, level, strict=True):
                times[:, found] = counts[:, 1:]
            yield times.take(cases[0], axis=1) * cases[1], times.take(controls[0], axis=1) * controls[1]

    return draw, (cases[2], controls[2])
