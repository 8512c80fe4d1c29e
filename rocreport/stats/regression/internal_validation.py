"""How a logistic model would do in new participants, judged from the rows that it was fitted to."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState

from rocreport.stats.arrays import Floats, Ints, Mask
from rocreport.stats.regression.logistic import Fit
from rocreport.stats.resampling.streams import multinomial, stream
from rocreport.stats.roc.curve import sum_by

# Changing any of these changes the random numbers, and so every stored panel's figures.
FOLDS = 10
# The luck of the deal matters most in a small sample. Each pair is the most distinct rows, and their repeats.
_REPEATS = ((1_000, 20), (50_000, 10))
# Optimism and its noise both shrink as a sample grows, so a large one needs few resamples.
_BOOTSTRAP_WORK, _FEWEST_RESAMPLES = 10**9, 50
_HEAVY_COUNTS = 12
# From three clusters in a fold, most of its pairs are from different clusters, as in the whole sample.
_MANY_CLUSTERS = 3 * FOLDS

_MOST_THREADS = 8


@dataclass(frozen=True)
class Patterns:
    """The distinct rows, in an order that owes nothing to that of the file. `of_row` has each row's place among them.

    `predictors` has a row for each predictor. `cluster` numbers the clusters from 0.
    """

    predictors: Floats
    is_case: Mask
    count: Ints
    cluster: Ints | None
    of_row: Ints

    @classmethod
    def of(cls, predictors: Floats, is_case: Mask, count: Ints, cluster: Ints | None = None) -> "Patterns":
        cluster = None if cluster is None else np.unique(cluster, return_inverse=True)[1]
        of_row = is_case.astype(np.int64)
        for key in (*predictors, *(() if cluster is None else (cluster,))):
            values, codes = np.unique(key, return_inverse=True)
            distinct, first, of_row = np.unique(of_row * len(values) + codes, return_index=True, return_inverse=True)
            if len(distinct) == len(of_row):
                break
        kept = np.ascontiguousarray(predictors[:, first]) + 0.0
        return cls(kept, is_case[first], sum_by(of_row, count, 0), None if cluster is None else cluster[first], of_row)

    @property
    def units_of_rarer_state(self) -> int:
        """The participants with the rarer state, or the clusters that hold it."""
        states = self.is_case, ~self.is_case
        if self.cluster is None:
            return min(int(self.count[rows].sum()) for rows in states)
        return min(len(np.unique(self.cluster[rows])) for rows in states)

    @property
    def has_large_clusters(self) -> bool:
        """Whether the clusters are like centres, and not like patients: they are few, their mean size is at least half
        their number, and most of the rarer state are in clusters that hold both states.

        A fold then has too few pairs from different clusters to show what the equation gains by telling them apart.
        """
        if self.cluster is None:
            return False
        states = [np.bincount(self.cluster, self.count * state) for state in (self.is_case, ~self.is_case)]
        clusters, rarer, holds_both = len(states[0]), min(states, key=np.sum), np.all(states, axis=0)
        are_large = self.count.sum() / clusters >= clusters / 2
        return bool(clusters < _MANY_CLUSTERS and are_large and 2 * rarer[holds_both].sum() > rarer.sum())

    def strata(self) -> tuple[Ints, list[Ints]]:
        """Each pattern's sampling unit, and the units by stratum.

        The units are participants, by state; or clusters, by whether they hold cases, controls or both. A pattern
        of several participants is listed once for each.
        """
        if self.cluster is None:
            unit = np.arange(len(self.count))
            return unit, [np.repeat(unit[state], self.count[state]) for state in (self.is_case, ~self.is_case)]
        cases, controls = (np.bincount(self.cluster, state) > 0 for state in (self.is_case, ~self.is_case))
        kinds = cases & ~controls, cases & controls, controls & ~cases
        return self.cluster, [np.flatnonzero(kind) for kind in kinds if kind.any()]

    def counts(self, unit: Ints, times: Ints) -> Floats:
        """The count of each pattern, from how many times each unit was taken."""
        return np.asarray(times if self.cluster is None else times[:, unit] * self.count, dtype=np.float64)


@dataclass(frozen=True)
class CrossValidation:
    """`auc` is the mean of the folds' AUCs. `log_odds` has each pattern's, from the fits that left it out.

    Where each fold is one cluster, there is no `auc`: it is the mean within the clusters, of whichever rows are asked.
    """

    auc: float | None
    log_odds: Floats
    folds: int
    repeats: int


def held_out_counts(patterns: Patterns, seed: int) -> Iterator[Floats]:
    """For each repeat, the count of every pattern in each fold. Units are shuffled and dealt out by stratum.

    Every fold gets both states.
    """
    unit, strata = patterns.strata()
    units, folds = int(unit.max()) + 1, min(FOLDS, patterns.units_of_rarer_state)
    n_repeats = next((repeats for most, repeats in _REPEATS if len(unit) <= most), 1)
    for repeat in range(n_repeats):
        rng = stream(seed, "folds", repeat)
        dealt = np.concatenate([rng.permutation(members) for members in strata])
        fold = np.arange(len(dealt)) % folds
        times = np.bincount(fold * units + dealt, minlength=folds * units)
        yield patterns.counts(unit, times.reshape(folds, units))


def cross_validate(fit: Fit, patterns: Patterns, seed: int, scale: Floats | None) -> CrossValidation:
    """Repeated and stratified, with whole clusters in a fold. Needs two units of each state.

    Each of a few large clusters is a fold: internal-external cross-validation (Steyerberg and Harrell 2016).
    The AUC compares only results of one fit, since pooling the folds biases it downwards (Parker and others 2007).
    With a `scale`, which is each pattern's log odds by the printed equation, every fold's results are put on it.
    """
    if by_cluster := patterns.has_large_clusters:
        cluster, _ = patterns.strata()
        repeats = [patterns.counts(cluster, np.eye(int(cluster.max()) + 1, dtype=np.int64))]
    else:
        repeats = list(held_out_counts(patterns, seed))
    held_out, entries, areas = np.concatenate(repeats), [], []
    for left_out, refit in zip(held_out, fit.refits(patterns.count - held_out, 1e-6, independent=True), strict=True):
        rows = np.flatnonzero(left_out)
        scores = _scores(refit, fit.likelihood.terms[:, rows])
        if not by_cluster:
            areas.append(_areas(scores[None], patterns.is_case[rows], left_out[rows])[0][0])
        if scale is not None:
            scores = _matched(scores, _scores(refit, fit.likelihood.terms), scale, patterns.count - left_out)
        entries.append((rows, scores, left_out[rows]))
    pattern, score, weight = (np.concatenate(parts) for parts in zip(*entries, strict=True))
    if scale is None or by_cluster:
        # Rounding keeps the counts from breaking a tie.
        log_odds = (np.bincount(pattern, weight * score) / np.bincount(pattern, weight)).round(9)
    else:
        log_odds = _without_luck(_weighted_medians(pattern, score, weight), scale, patterns)
    return CrossValidation(None if by_cluster else float(np.mean(areas)), log_odds, len(repeats[0]), len(repeats))


def _scores(refit: Floats, terms: Floats) -> Floats:
    """Rounding keeps what is left of the iteration from breaking a tie."""
    return np.asarray(np.einsum("i,in->n", refit, terms).round(5))


def _without_luck(scores: Floats, printed: Floats, patterns: Patterns) -> Floats:
    """Among rows that the equation ties, cases outscore controls only by the luck of the deal, and are tied again."""
    _, tie = np.unique(printed, return_inverse=True)
    states = patterns.count * patterns.is_case, patterns.count * ~patterns.is_case
    n_cases, n_controls = (np.bincount(tie, count) for count in states)
    case_sum, control_sum = (np.bincount(tie, count * scores) for count in states)
    is_lucky = case_sum * n_controls > control_sum * n_cases
    mean = (case_sum + control_sum) / (n_cases + n_controls)
    return np.where(is_lucky[tie], mean[tie], scores)


def _matched(new: Floats, scores: Floats, printed: Floats, training: Floats) -> Floats:
    """A fold's `new` scores on the scale of `printed`, by matching the quantiles of the two in its training rows.

    Leaving a case out lowers the scores of all who resemble it, and leaving a control out raises them. Pooled as
    they are, the folds would rank the case under the control wherever the equation ties them.
    """
    used, order = training > 0, np.argsort(printed, kind="stable")
    values, place = np.unique(scores[used], return_inverse=True)
    tied = np.bincount(place, training[used])
    targets = printed[order][np.searchsorted(np.cumsum(training[order]), np.cumsum(tied) - tied / 2)]
    slope = np.ptp(targets) / np.ptp(values) if len(values) > 1 else 0.0
    return np.asarray(np.interp(new, values, targets) + slope * (new - new.clip(values[0], values[-1])))


def _weighted_medians(group: Ints, value: Floats, weight: Floats) -> Floats:
    order = np.lexsort((value, group))
    totals, running = np.bincount(group, weight), np.cumsum(weight[order])
    middle = np.cumsum(totals) - totals / 2
    lower, upper = (value[order][np.searchsorted(running, middle, side)] for side in ("left", "right"))
    return np.asarray((lower + upper) / 2)


def harrell_optimism(fit: Fit, patterns: Patterns, resamples: int, seed: int) -> tuple[float, int]:
    """The mean of each refit's AUC in its own resample less its AUC in the sample (Harrell, Lee and Mark 1996).

    Also gives the number of resamples, which in a very large sample is fewer than asked for. Each batch has a random
    stream of its own, so the result does not depend on the number of threads.
    """
    unit, strata = patterns.strata()
    terms, batch = len(fit.coefficients), fit.likelihood.batch
    work = len(unit) * terms * (10 * terms if fit.likelihood.penalised else 1)
    resamples = min(resamples, max(_FEWEST_RESAMPLES, _BOOTSTRAP_WORK // work))
    listed = np.bincount(np.concatenate(strata))

    def run_batch(start: int) -> Floats:
        rng, rows = stream(seed, "optimism", start), min(batch, resamples - start)
        counts = patterns.counts(unit, np.sum([_drawn(rng, rows, members, listed) for members in strata], axis=0))
        scores = fit.likelihood.log_odds(fit.refits(counts, 1e-3, independent=False))
        in_resample, in_sample = _areas(scores, patterns.is_case, counts, fit.count)
        return np.asarray(in_resample - in_sample)

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return float(np.concatenate(list(pool.map(run_batch, range(0, resamples, batch)))).mean()), resamples


def _drawn(rng: RandomState, rows: int, members: Ints, listed: Ints) -> Ints:
    """How often each unit is drawn from one stratum's `members`, among which it is `listed` so many times."""
    units = len(listed)
    if len(members) > _HEAVY_COUNTS * units:
        in_stratum = (np.arange(units) >= members[0]) & (np.arange(units) <= members[-1])
        return multinomial(rng, np.tile(listed * in_stratum, (rows, 1)))
    drawn = members[rng.randint(len(members), size=(rows, len(members)), dtype=np.int64)]
    return np.bincount((drawn + units * np.arange(rows)[:, None]).ravel(), minlength=rows * units).reshape(rows, units)


def _areas(scores: Floats, is_case: Mask, *counts: Floats) -> list[Floats]:
    """For each of `counts`, which is one row or has one for each row of `scores`, the AUC of every row of `scores`."""
    order = np.argsort(scores, axis=1)
    flat = order + len(is_case) * np.arange(len(scores))[:, None]
    ranked, case = scores.take(flat), is_case.take(order)
    is_first = np.ones(scores.shape, np.bool_)
    is_first[:, 1:] = ranked[:, 1:] != ranked[:, :-1]
    runs = None if is_first.all() else np.cumsum(is_first) - 1

    def area(counts: Floats) -> Floats:
        cases = counts * case
        controls = counts - cases
        below = np.cumsum(controls, axis=1)
        pairs = cases.sum(axis=1) * below[:, -1]
        if runs is not None:
            before = (below - controls)[is_first]
            below = (before + np.bincount(runs, controls.ravel()) / 2)[runs].reshape(scores.shape)
        return np.asarray(np.einsum("bn,bn->b", cases, below) / pairs)

    return [area(each.take(order if each.ndim == 1 else flat)) for each in counts]
