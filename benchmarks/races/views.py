"""The default call, with all its views, against scripts that do a part of the work."""

import numpy as np
import polars as pl
import pyarrow as pa

import evenly
from benchmarks.timing import Peer, Race
from tests.support.faulty_sources import HEX, shuffled, spelled, words


def by_position(rows, symbols):
    """In blocks that stay in the cache, which is twice as fast as a bincount for each column."""
    offsets = np.arange(rows.shape[1], dtype=np.uint16) * symbols
    blocks = (rows[start : start + 2048] + offsets for start in range(0, len(rows), 2048))
    return sum(np.bincount(block.ravel(), minlength=len(offsets) * symbols) for block in blocks)


def as_series(rows):
    buffers = [None, pa.py_buffer(rows)]
    return pl.Series(pa.Array.from_buffers(pa.binary(rows.shape[1]), len(rows), buffers))


def scripts(rows, symbols, series):
    def by_numpy():
        return len(np.unique(rows.view(f"V{rows.shape[1]}"))), by_position(rows, symbols)

    def by_polars():
        return series().n_unique(), by_position(rows, symbols)

    return [Peer("np.unique, np.bincount", by_numpy), Peer("Polars, np.bincount", by_polars)]


def races(folder):
    rng = np.random.default_rng(0)

    values = words(rng, 10**7, 64)
    yield Race(
        "default call, 10^7 uint64",
        lambda: evenly.uniformity(values, 2**64),
        [Peer("np.unique", lambda: np.unique(values, return_counts=True))],
    )

    tokens = spelled(rng.integers(0, 16, (5 * 10**6, 32), np.uint8), HEX)
    column = pl.Series(tokens).cast(pl.String)
    yield Race(
        "default call, 5x10^6 hex tokens",
        lambda: evenly.uniformity(column, evenly.Tokens("hex", 32)),
        scripts(tokens.view(np.uint8).reshape(-1, 32), 128, lambda: column),
        rounds=4,
    )

    decks = shuffled(rng, 10**6, 52).astype(np.uint8)
    yield Race(
        "default call, 10^6 orderings of 52",
        lambda: evenly.uniformity(decks, evenly.Permutations(52)),
        scripts(decks, 52, lambda: as_series(decks)),
    )
