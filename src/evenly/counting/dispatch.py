"""Counts an array of keys exactly, by whichever way suits it."""

from collections.abc import Iterable, Iterator

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.compiled.threads import in_parallel
from evenly.core.arrays import Array, IntArray, histogram
from evenly.core.profile import Profile
from evenly.counting.dense import count_dense
from evenly.counting.key_counts import KeyCounts, as_unsigned
from evenly.counting.numbering import GOLDEN, hash_rows, number_by_hashing, number_keys, number_rows
from evenly.counting.sparse import count_sorted, count_sparse

_PROBE = 1 << 14
_FEW_ROWS = 1 << 10
_GROUP = 1 << 16
_MOST_GROUPS = 7
_STEP = 1 << 18
_EFFORT = 0.5


def profile_of(codes: Array) -> Profile:
    """The profile of 1-D integer codes, or of 2-D ones with a sample in each row."""
    return joined(count_keys(np.ascontiguousarray(codes), singles=False)).profile


def count_keys(
    keys: Array, weights: IntArray | None = None, *, singles: bool = True
) -> Iterator[KeyCounts]:
    """Pieces with no key in common. Unless `singles`, keys seen once need not be listed."""
    if weights is not None and keys.ndim == 1 and (keys[1:] > keys[:-1]).all():
        yield KeyCounts(keys, weights)
    elif dense := count_dense(keys, weights):
        yield dense
    elif weights is not None:
        numbers, examples = number_keys(keys)
        counts = histogram(numbers, len(examples), weights)
        yield KeyCounts(keys.take(examples, axis=0), counts)
    elif keys.ndim == 1:
        yield from count_sparse(keys, singles)
    else:
        yield from _count_rows(keys, singles)


def joined(pieces: Iterable[KeyCounts]) -> KeyCounts:
    keys, counts, singles = zip(*pieces, strict=True)
    if len(keys) == 1:
        return KeyCounts(keys[0], counts[0], singles[0])
    return KeyCounts(np.concatenate(keys), np.concatenate(counts), sum(singles))


def count_few(keys: Array) -> KeyCounts:
    """For 1-D keys of few distinct values, each thread counts steps that fit its cache."""
    compiled = worth_compiling(len(keys), _EFFORT)

    def count(start: int) -> KeyCounts:
        step = keys[start : start + _STEP]
        if not compiled:
            return count_sorted(np.sort(step))
        numbers, examples = number_by_hashing(step)
        return KeyCounts(step[examples], joined(count_keys(numbers)).counts)

    steps = in_parallel(count, range(0, len(keys), _STEP))
    return steps[0] if len(steps) == 1 else joined(count_keys(*joined(steps)[:2]))


def has_few_distinct(keys: Array, probed: int = _PROBE) -> bool:
    """Whether a probe of about so many keys suggests that counting would leave far fewer."""
    probe = keys[:: len(keys) // probed or 1]
    ordered = np.sort(probe if probe.ndim == 1 else hash_rows(probe))
    return 4 * (1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))) <= len(probe)


def may_repeat(keys: Array) -> Array:
    """Marks all keys that repeat, and a few others."""
    hashes = hash_rows(keys) if keys.ndim == 2 else as_unsigned(keys)
    repeated = joined(count_keys(hashes, singles=False)).keys
    bits = min(16 * len(repeated) + 4096, 2 * len(hashes)).bit_length()

    def cells(some: Array) -> Array:
        return (some * np.uint64(GOLDEN) >> np.uint64(64 - bits)).view(np.int64)

    marks = np.zeros(1 << bits, bool)
    marks[cells(repeated)] = True
    steps = range(0, len(hashes), _STEP)
    return np.concatenate([marks[cells(hashes[start : start + _STEP])] for start in steps])


def _count_rows(rows: Array, singles: bool) -> Iterator[KeyCounts]:
    """Where most rows come once, only those whose hashes repeat are compared."""
    hashes = hash_rows(rows)
    if len(rows) <= _FEW_ROWS or has_few_distinct(hashes):
        yield _count_hashed(rows, hashes)
        return
    doubtful = may_repeat(hashes)
    chosen = np.flatnonzero(doubtful)
    once = rows.compress(~doubtful, axis=0) if singles else rows[:0]
    yield KeyCounts(once, np.ones(len(once), np.int64), len(rows) - len(chosen) - len(once))
    # Numbering takes several times the memory of its rows, so it is given a few at a time.
    groups = min(-(-len(chosen) // _GROUP), _MOST_GROUPS)
    group_of = hashes.astype(np.uint8)[chosen] % max(groups, 1)
    for group in range(groups):
        some = chosen.compress(group_of == group)
        yield _count_hashed(rows.take(some, axis=0), hashes[some])


def _count_hashed(rows: Array, hashes: Array) -> KeyCounts:
    numbers, examples = number_rows(rows, hashes)
    return KeyCounts(rows.take(examples, axis=0), np.bincount(numbers))
