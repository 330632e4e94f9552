"""Counts an array of keys exactly, by whichever way suits it."""

from collections.abc import Iterable, Iterator

import numpy as np

from evenly.compiled.threads import in_parallel
from evenly.core.arrays import Array, IntArray, histogram
from evenly.core.profile import Profile
from evenly.counting.dense import count_dense
from evenly.counting.key_counts import KeyCounts
from evenly.counting.numbering import hash_rows, number_keys, number_rows
from evenly.counting.sparse import count_sparse

_PROBE = 1 << 14
_GROUPS = 7
_SORTED_STEP = 1 << 17


def profile_of(codes: Array) -> Profile:
    """The profile of 1-D integer codes, or of 2-D ones with a sample in each row."""
    pieces = count_keys(np.ascontiguousarray(codes), singles=False)
    return sum((profile_of_counts(*piece[1:]) for piece in pieces), Profile((), ()))


def profile_of_counts(counts: IntArray, singles: int = 0) -> Profile:
    profile = Profile.of_counts(counts)
    return profile + Profile((1,), (singles,)) if singles else profile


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
    """For integers of few distinct values: each thread sorts steps that fit its cache."""

    def count(start: int) -> KeyCounts:
        ordered = np.sort(keys[start : start + _SORTED_STEP])
        starts = _run_starts(ordered)
        return KeyCounts(ordered[starts], np.diff(starts, append=len(ordered)))

    distinct, counts, _ = joined(in_parallel(count, range(0, len(keys), _SORTED_STEP)))
    order = distinct.argsort(kind="stable")
    starts = _run_starts(distinct[order])
    return KeyCounts(distinct[order[starts]], np.add.reduceat(counts[order], starts))


def _run_starts(ordered: Array) -> IntArray:
    return np.append(0, np.flatnonzero(ordered[1:] != ordered[:-1]) + 1)


def has_few_distinct(keys: Array, share: float = 0.25) -> bool:
    """Whether a probe suggests that counting the keys would leave far fewer."""
    probe = np.ascontiguousarray(keys[:: len(keys) // _PROBE or 1])
    return len(number_keys(probe).examples) <= share * len(probe)


def _count_rows(rows: Array, singles: bool) -> Iterator[KeyCounts]:
    hashes = hash_rows(rows)
    if len(rows) <= _PROBE or has_few_distinct(hashes):
        yield _count_hashed(rows, hashes)
        return
    chosen = np.arange(len(rows)) if singles else _sharing_a_hash(hashes)
    yield KeyCounts(rows[:0], np.empty(0, np.int64), len(rows) - len(chosen))
    # Numbering takes several times the memory of its rows, so it is given a few at a time.
    groups = hashes[chosen].astype(np.uint8) % _GROUPS
    for group in range(_GROUPS):
        some = chosen[groups == group]
        yield _count_hashed(rows.take(some, axis=0), hashes[some])


def _count_hashed(rows: Array, hashes: Array) -> KeyCounts:
    numbers, examples = number_rows(rows, hashes)
    return KeyCounts(rows.take(examples, axis=0), np.bincount(numbers))


def _sharing_a_hash(hashes: Array) -> IntArray:
    """The indices of all hashes that repeat, and of a few others."""
    repeated = joined(count_keys(hashes, singles=False)).keys
    if not len(repeated):
        return np.empty(0, np.int64)
    marks = np.zeros(1 << min(16 * len(repeated) + 4096, len(hashes)).bit_length(), bool)
    mask = np.uint64(len(marks) - 1)
    marks[repeated & mask] = True
    return np.flatnonzero(marks[(hashes & mask).view(np.int64)])
