"""Counts integers that are spread widely, in parts that fit the cache."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.compiled.threads import in_parallel, slices, thread_count
from evenly.core.arrays import Array, IntArray
from evenly.counting import kernels
from evenly.counting.key_counts import KeyCounts, as_unsigned
from evenly.counting.numbering import GOLDEN

_PART = 30_000
_LARGEST_PART = 250_000
# Writing to more parts at once than this overflows the first cache.
_PART_BITS = 9
MOST_PARTED = 2 * _LARGEST_PART << _PART_BITS
"""More keys than this need more parts than `partition` makes by default."""
_LONGEST_FILTERED = 1 << 19
_ROUND = 1 << 21
_SORTED_STEP = 1 << 17


class Parted(NamedTuple):
    """Keys grouped by a hash. Part i runs from bounds[i] to bounds[i + 1]."""

    keys: Array
    bounds: IntArray


def count_sparse(keys: Array, singles: bool) -> Iterator[KeyCounts]:
    """Pieces with no key in common. Keys seen once are listed only if `singles` is set."""
    # While the keys fit the cache, sorting is as quick, so the kernels start at twice the size.
    if not worth_compiling(len(keys) // 2, effort=2):
        return _count_by_sorting(keys, singles)
    bits = min((len(keys) // _PART).bit_length(), _PART_BITS)
    return count_parted(
        [partition(keys, max(bits, (len(keys) // _LARGEST_PART).bit_length(), 4))], singles
    )


def partition(keys: Array, bits: int = _PART_BITS, multiplier: int = GOLDEN) -> Parted:
    """A copy of the keys, grouped by the top bits of key * multiplier."""
    route = np.uint64(multiplier), np.uint64(64 - bits)
    shares = [as_unsigned(keys)[rows] for rows in slices(len(keys))]
    threads, sizes = range(len(shares)), np.zeros((len(shares), 1 << bits), np.uint64)
    in_parallel(lambda i: kernels.part_sizes(shares[i], *route, sizes[i]), threads)
    ends = sizes.T.cumsum().reshape(-1, len(shares)).T
    cursors = np.ascontiguousarray(ends - sizes)
    out = np.empty_like(keys)
    unsigned = out.view(shares[0].dtype)
    in_parallel(lambda i: kernels.scatter(shares[i], *route, cursors[i], unsigned), threads)
    return Parted(out, np.append(0, ends[-1].astype(np.int64)))


def count_parted(chunks: list[Parted], singles: bool) -> Iterator[KeyCounts]:
    """Like `count_sparse`, for chunks that were parted alike. A single chunk is overwritten."""
    bounds = np.sum([chunk.bounds for chunk in chunks], axis=0)
    dtype = np.result_type(*{chunk.keys.dtype for chunk in chunks})

    def count(parts: slice) -> KeyCounts:
        run = bounds[parts] - bounds[parts.start]
        if len(chunks) == 1:
            keys = chunks[0].keys[bounds[parts.start] :][: run[-1]]
        else:
            keys, cursors = np.empty(run[-1], dtype), run[:-1].copy()
            for chunk in chunks:
                kernels.gather(chunk.keys, chunk.bounds[parts], cursors, keys)
        return _count_parts(keys, run, singles)

    # Working in rounds lets the caller reduce each piece before the next takes memory.
    threads = thread_count()
    rounds = min(int(bounds[-1]) // _ROUND + 1, 16)
    cuts = np.linspace(0, len(bounds) - 1, rounds * threads + 1).astype(int)
    runs = [slice(start, stop + 1) for start, stop in pairwise(cuts)]
    for start in range(0, len(runs), threads):
        yield from in_parallel(count, runs[start : start + threads])


def _count_parts(keys: Array, bounds: IntArray, singles: bool) -> KeyCounts:
    """A filter sets aside most of the keys that come once, and only the rest are sorted."""
    lengths = np.diff(bounds)
    longest = int(lengths.max(where=lengths <= _LONGEST_FILTERED, initial=8))
    words = 1 << (longest // 2).bit_length()
    scratch = np.empty(words, np.uint32), np.empty(4 * words, np.uint8), np.empty(longest, "u4")
    moved = kernels.repeats_first(keys.view(f"u{keys.itemsize}"), bounds.view(np.uint64), *scratch)
    keys[:moved].sort()
    found, once = count_sorted(keys[:moved], singles), keys[moved:]
    if not singles:
        return found._replace(singles=found.singles + len(once))
    counts = np.ones(len(found.keys) + len(once), np.int64)
    counts[: len(found.keys)] = found.counts
    return KeyCounts(np.concatenate([found.keys, once]), counts)


def _count_by_sorting(keys: Array, singles: bool) -> Iterator[KeyCounts]:
    ordered = np.sort(keys)
    cuts = ordered.searchsorted(ordered[_SORTED_STEP::_SORTED_STEP]).tolist()
    for start, stop in pairwise(sorted({0, *cuts, len(keys)})):
        yield count_sorted(ordered[start:stop], singles)


def count_sorted(ordered: Array, singles: bool = True) -> KeyCounts:
    same = np.zeros(len(ordered) + 1, bool)
    np.equal(ordered[1:], ordered[:-1], out=same[1:-1])
    if singles:
        edges = (~same).nonzero()[0]
        return KeyCounts(ordered[edges[:-1]], edges[1:] - edges[:-1])
    first, last = (same[1:] != same[:-1]).nonzero()[0].reshape(-1, 2).T
    counts = last - first + 1
    return KeyCounts(ordered[first], counts, len(ordered) - int(counts.sum()))
