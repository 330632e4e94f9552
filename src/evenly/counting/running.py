"""Counts that grow a batch at a time, each batch in time proportional to its own length."""

from collections import Counter

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array, IntArray, histogram
from evenly.core.profile import Profile
from evenly.counting import kernels
from evenly.counting.dispatch import count_keys, joined
from evenly.counting.key_counts import KeyCounts

_LARGEST_ARRAY = 2**22
_LARGEST_BITMAP = 2**32
_BITS_A_KEY = 350
"""From here a bitmap needs about the memory that a table would, and is far quicker."""
_SMALL_ARRAY = 1024
_LARGEST_DICTIONARY = 200_000
"""Up to here, a dictionary takes less time than numba does to load."""
_LOAD = 0.75
_MOVED_AT_ONCE = 1 << 15


def capacity(key_bytes: int, memory: int) -> int:
    """How many distinct keys fit, counting the moment when a table moves to one twice as large."""
    slots = int(memory / 1.5 / (4 * _words(key_bytes) + 4))
    return int(0.995 * _LOAD * 2 ** max(slots.bit_length() - 1, 10))


class RunningCounts:
    """Exact counts, and their profile. Every batch's keys have the same type and width."""

    def __init__(self, below: int | None = None) -> None:
        """Keys known to be integers below a modest bound may be counted in an array or a bitmap."""
        self._below = below if below and below <= _LARGEST_BITMAP else None
        self._store: _Array | _Dictionary | _Table | _Bitmap
        self._store = _Array(below) if below and below <= _LARGEST_ARRAY else _Dictionary()
        self._bits_a_key = _BITS_A_KEY
        self.profile = Profile((), ())

    def expect_long_run(self, memory: int) -> None:
        """If a bitmap fits with room to spare, skip the growth of a table that it would replace."""
        if self._below and self._below // 4 <= memory:
            self._bits_a_key = 10 * _BITS_A_KEY

    def add(self, keys: Array, weights: IntArray | None = None) -> None:
        """There is at least one key, and weights are positive."""
        store = self._store
        if isinstance(store, _Array) and len(store.counts) <= _SMALL_ARRAY:
            store.counts += histogram(keys, len(store.counts), weights)
            self.profile = Profile.of_counts(store.counts)
            return
        if isinstance(store, _Array | _Dictionary):
            keys, weights, _ = joined(count_keys(np.ascontiguousarray(keys), weights))
        if larger := self._successor(keys):
            if self.profile.samples:
                larger.add(*store.counted(1)[:2])
            self._store = larger
        before = self._store.add(keys, weights)  # type: ignore[arg-type]
        self.profile = _moved(self.profile, before, weights)

    def counted(self, least: int = 1) -> KeyCounts:
        """The keys seen this often or more. This takes a pass over all of them."""
        return self._store.counted(least)

    def in_a_row(self) -> IntArray:
        """The count of each key below the bound, which must be small."""
        if isinstance(self._store, _Array):
            return self._store.counts.copy()
        keys, counts, _ = self.counted()
        return histogram(keys, self._below or 0, counts)

    def _successor(self, keys: Array) -> "_Table | _Bitmap | None":
        distinct = self.profile.distinct + len(keys)
        if isinstance(self._store, _Dictionary):
            outgrown = distinct > _LARGEST_DICTIONARY or worth_compiling(distinct, effort=0)
            return _Table(keys) if outgrown else None
        if isinstance(self._store, _Table) and self._below:
            return _Bitmap(keys, self._below) if self._bits_a_key * distinct > self._below else None
        return None


def _moved(profile: Profile, before: IntArray, weights: IntArray | None) -> Profile:
    """The profile once each of these counts has grown by its weight."""
    values = Counter(profile.as_mapping())
    if weights is None:
        values[1] += len(before) - int(np.count_nonzero(before))
        before = before[before != 0]
    if len(before):
        values.update(Profile.of_counts(before + (1 if weights is None else weights)).as_mapping())
        values.subtract(Profile.of_counts(before).as_mapping())
    return Profile.of_mapping(values)


class _Array:
    """Each store's `add` returns the counts that the keys had before."""

    def __init__(self, size: int) -> None:
        self.counts = np.zeros(size, np.int64)

    def add(self, distinct: Array, weights: IntArray) -> IntArray:
        before: IntArray = self.counts[distinct]
        self.counts[distinct] = before + weights
        return before

    def counted(self, least: int) -> KeyCounts:
        seen = np.flatnonzero(self.counts >= least)
        return KeyCounts(seen.astype(np.uint64), self.counts[seen])


class _Dictionary:
    def __init__(self) -> None:
        self.counts: dict[bytes, int] = {}

    def add(self, distinct: Array, weights: IntArray) -> IntArray:
        self._example = distinct[:1].copy()
        keys = _as_bytes(distinct).view(f"V{self._example.nbytes}").ravel().tolist()
        before = np.array([self.counts.get(key, 0) for key in keys])
        self.counts.update(zip(keys, (before + weights).tolist(), strict=True))
        return before

    def counted(self, least: int) -> KeyCounts:
        keys = _like(self._example, np.frombuffer(b"".join(self.counts), np.uint8))
        counts = np.fromiter(self.counts.values(), np.int64)
        return KeyCounts(keys[counts >= least], counts[counts >= least])


class _Table:
    """A hash table: see kernels.add_to_table. A batch may repeat its keys."""

    def __init__(self, keys: Array) -> None:
        self._example = keys[:1].copy()
        self._slots: Array = np.zeros((1024, _words(self._example.nbytes) + 1), np.uint32)
        self._distinct = self._samples = 0

    def add(self, keys: Array, weights: IntArray | None) -> IntArray:
        self._samples += len(keys) if weights is None else int(weights.sum())
        if self._samples >= 2**32:
            self._slots = self._slots.astype(np.uint64, copy=False)
        if (needed := int((self._distinct + len(keys)) / _LOAD)) >= len(self._slots):
            self._grow(1 << needed.bit_length())
        data = _as_bytes(keys)
        words = np.pad(data, ((0, 0), (0, -data.shape[1] % 4))).view(np.uint32)
        before = self._insert(words, np.empty(0) if weights is None else weights)
        self._distinct += len(before) - int(np.count_nonzero(before))
        return before

    def counted(self, least: int) -> KeyCounts:
        rows = self._slots.compress(self._slots[:, -1] >= least, axis=0)
        data = rows[:, :-1].astype(np.uint32).view(np.uint8)[:, : self._example.nbytes]
        return KeyCounts(_like(self._example, data), rows[:, -1].astype(np.int64))

    def _grow(self, size: int) -> None:
        old = self._slots
        self._slots = np.zeros((size, old.shape[1]), old.dtype)
        for slots in np.array_split(old, len(old) // _MOVED_AT_ONCE + 1):
            rows = slots.compress(slots[:, -1] != 0, axis=0)
            self._insert(rows[:, :-1].astype(np.uint32), rows[:, -1])

    def _insert(self, words: Array, weights: Array) -> IntArray:
        shift, before = 65 - len(self._slots).bit_length(), np.empty(len(words), np.int64)
        kernels.add_to_table(self._slots, np.uint64(shift), words, weights.astype(np.int64), before)
        return before


class _Bitmap:
    """A bit for each key's first sighting, and a table for the later ones."""

    def __init__(self, keys: Array, below: int) -> None:
        self._bits, self._later = np.zeros(below // 8 + 1, np.uint8), _Table(keys)

    def add(self, keys: Array, weights: IntArray | None) -> IntArray:
        seen = np.empty(len(keys), bool)
        kernels.mark_in_bitmap(self._bits, keys.astype(np.uint32), seen)
        later = seen if weights is None else weights - ~seen
        before, rows = seen.astype(np.int64), np.flatnonzero(later)
        if len(rows):
            before[rows] += self._later.add(keys[rows], None if weights is None else later[rows])
        return before

    def counted(self, least: int) -> KeyCounts:
        repeated, later, _ = self._later.counted(max(least - 1, 1))
        if least > 1:
            return KeyCounts(repeated, later + 1)
        keys = np.flatnonzero(np.unpackbits(self._bits, bitorder="little"))
        counts = np.ones(len(keys), np.int64)
        counts[keys.searchsorted(repeated)] += later
        return KeyCounts(keys.astype(repeated.dtype), counts)


def _words(key_bytes: int) -> int:
    return -(-key_bytes // 4)


def _as_bytes(keys: Array) -> Array:
    return np.ascontiguousarray(keys).view(np.uint8).reshape(len(keys), -1)


def _like(example: Array, data: Array) -> Array:
    return np.ascontiguousarray(data).view(example.dtype).reshape(-1, *example.shape[1:])
