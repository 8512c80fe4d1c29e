"""Random numbers that depend on the seed and a name, and on nothing else: not even on NumPy's version."""

import hashlib

import numpy as np

from rocreport.stats.arrays import Ints


def stream(seed: int, *name: str | int) -> np.random.RandomState:
    """A random stream of its own for one purpose.

    Parameters
    ----------
    seed
        The study's seed.
    *name
        What the stream is for. Different names give independent streams.

    Returns
    -------
    RandomState
        NumPy freezes its draws (NEP 19), whereas those of `Generator` change between releases.
    """
    digest = hashlib.sha256("\0".join(map(str, (seed, *name))).encode(errors="surrogatepass")).digest()
    return np.random.RandomState(np.random.SFC64(int.from_bytes(digest)))


def integers_below(rng: np.random.RandomState, n: int, size: int) -> Ints:
    """Uniform random integers, up to five times as fast as `randint`, which rejects as many as half of its draws.

    Parameters
    ----------
    rng
        The source of the random bits.
    n, size
        The number of possible values, at most 2¹⁶, and the number of draws.

    Returns
    -------
    ndarray
        Values from 0 to n − 1. Each has a chance of 1/n, to within one part in 65,536.
    """
    if n == 2**16:
        return rng.randint(2**64, size=size // 4 + 1, dtype=np.uint64).view(np.uint16)[:size].astype(np.int64)
    bits = rng.randint(2**64, size=size // 2 + 1, dtype=np.uint64).view(np.uint32)[:size]
    scaled = np.multiply(bits, n, dtype=np.int64)
    scaled >>= 32
    return scaled


def multinomial(rng: np.random.RandomState, counts: Ints) -> Ints:
    """Resample tables of counts with replacement, by halving the cells again and again with binomial draws.

    `RandomState.multinomial` is not as frozen as those: where a cell is empty, NumPy 2.4 and 2.6 disagree.

    Parameters
    ----------
    rng
        The source of the draws.
    counts
        A row of cells for each table.

    Returns
    -------
    ndarray
        New counts, with the same shape and row totals.
    """
    cells = counts.shape[1]
    running = np.cumulative_sum(counts, axis=1, include_initial=True)
    drawn = running.copy()
    for level in reversed(range((cells - 1).bit_length())):
        middle = np.arange(2**level, cells, 2 ** (level + 1))
        start, end = middle - 2**level, np.minimum(middle + 2**level, cells)
        share = (running[:, middle] - running[:, start]) / np.maximum(running[:, end] - running[:, start], 1)
        drawn[:, middle] = drawn[:, start] + rng.binomial(drawn[:, end] - drawn[:, start], share)
    return np.diff(drawn)
