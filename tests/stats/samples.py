"""Small seeded samples, with ties, counts and clusters on request."""

import numpy as np

from rocreport.stats.roc.curve import Sample, roc_curve


def sample_of(cases, controls):
    score = np.array([*cases, *controls], dtype=float)
    return Sample(score, np.arange(len(score)) < len(cases), np.ones(len(score), dtype=np.int64))


def curve_of(cases, controls):
    return roc_curve(sample_of(cases, controls))


def random_sample(seed, rows=30, *, digits=1, most_count=1, clusters=None, gap=1.0):
    rng = np.random.default_rng(seed)
    is_case = np.append([True, True, False, False], rng.random(rows - 4) < 0.4)
    cluster = clusters and np.append([0, 1, 0, 1], rng.integers(clusters, size=rows - 4))
    score = rng.normal(gap * is_case).round(digits)
    return Sample(score, is_case, rng.integers(1, most_count + 1, rows), cluster)


def written_out(sample):
    """The scores of the cases, and of the controls."""
    return tuple(np.repeat(sample.score[rows], sample.count[rows]) for rows in (sample.is_case, ~sample.is_case))


def wins(cases, controls):
    """For every pair: 1 where the case scores higher, and a half for a tie."""
    return (np.sign(cases[:, None] - controls) + 1) / 2
