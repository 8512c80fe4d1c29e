"""An archive is rebuilt years later, so the random numbers must be the same under every release of NumPy."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import rocreport
from rocreport.stats.resampling.streams import integers_below, multinomial, stream

# Every kind of draw that the product makes, as NumPy 2.1.3 made it. Small and large parameters take different
# algorithms, and the long sum reaches the rare branches of the binomial's.
PINNED = {
    "integers": (lambda rng: integers_below(rng, 1000, 5), [765, 877, 341, 802, 511]),
    "integers in a whole block": (lambda rng: integers_below(rng, 2**16, 5), [25684, 50164, 10710, 57484, 30053]),
    "small multinomial": (lambda rng: multinomial(rng, np.array([[0, 4, 6, 0, 10]]))[0], [0, 7, 6, 0, 7]),
    "large multinomial": (
        lambda rng: multinomial(rng, np.array([[0, 1000, 1500, 0, 2500]]))[0],
        [0, 1011, 1497, 0, 2492],
    ),
    "many multinomials": (
        lambda rng: multinomial(rng, np.tile([0, 100, 1400, 3500], (50_000, 1))).sum(axis=0),
        [0, 5004188, 69992947, 175002865],
    ),
    "gamma under 1": (lambda rng: rng.standard_gamma(0.5, 2), [1.444265817457871, 1.0103431470936775]),
    "gamma over 1": (lambda rng: rng.standard_gamma(14.5, 2), [15.040698734784154, 15.260006260987877]),
    "exponential": (lambda rng: rng.standard_exponential(2), [2.0966993996372603, 1.6244014219771359]),
}


@pytest.mark.parametrize("kind", PINNED)
def test_draws_are_those_of_the_oldest_numpy(kind):
    draw, expected = PINNED[kind]
    assert draw(stream(1, "pinned")).tolist() == pytest.approx(expected, rel=1e-13)


def test_no_source_file_draws_from_a_stream_that_numpy_may_change():
    texts = {path.name: path.read_text("utf-8") for path in Path(rocreport.__file__).parent.rglob("*.py")}
    assert "streams.py" in texts
    unfrozen = ("default_rng", "random.Generator", ".multinomial(")
    assert [name for name, text in texts.items() if any(words in text for words in unfrozen)] == []


def test_the_parts_of_a_streams_name_do_not_run_together():
    names = [(1, "a", "b"), (1, "ab"), (1, "a", "b", 0), (11, "a"), (1, "1a"), (1, "\udc80")]
    assert len({stream(*name).random() for name in names}) == len(names)


@pytest.mark.parametrize("n", [2, 7, 1000, 2**16 - 1, 2**16])
def test_integers_are_even_over_their_range(n):
    counts = np.bincount(integers_below(stream(1, n), n, 30 * n + 1))
    assert (len(counts), counts.sum()) == (n, 30 * n + 1)
    assert counts.min() > 0 and stats.chisquare(counts).pvalue > 1e-4


@pytest.mark.parametrize("cells", [1, 2, 3, 8, 9, 21])
def test_each_row_of_a_multinomial_has_the_moments_of_its_own_counts(cells):
    rows = np.random.default_rng(cells).choice([0, 1, 5, 300], (2, cells)) + np.eye(2, cells, dtype=int)
    drawn = multinomial(stream(1, cells), np.tile(rows, (4000, 1)))
    for counts, found in zip(rows, (drawn[::2], drawn[1::2]), strict=True):
        covariance = np.diag(counts) - np.outer(counts, counts) / max(counts.sum(), 1)
        sd = np.sqrt(np.diag(covariance))
        assert (found.sum(axis=1) == counts.sum()).all()
        assert (np.abs(found.mean(axis=0) - counts) <= 4.5 * sd / np.sqrt(4000)).all()
        assert (np.abs(np.cov(found.T) - covariance) <= 4.5 * np.outer(sd, sd) * np.sqrt(3 / 4000)).all()
