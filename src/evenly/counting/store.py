"""Holds keys until the last has arrived, within a memory budget."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.core import progress
from evenly.core.arrays import Array, IntArray
from evenly.counting.dispatch import count_keys, has_few_distinct, joined
from evenly.counting.key_counts import KeyCounts, narrowed
from evenly.counting.kinds import Kind
from evenly.counting.sparse import MOST_PARTED, count_parted, partition
from evenly.counting.spill import PARTS, Chunk, Spill, SpillFile

DEFAULT_MEMORY = 10**9

_LEAST_MEMORY = 1 << 20
_FIRST_MERGE = 1 << 22
_SPILL_STEP = 1 << 25
_DEEPEST_SPILL = 4
_PARTED_STEP = 1 << 22
_NARROWED_PAST = 1 << 25
# Counting takes a copy of the keys, and these bytes a key as well if it is wide or has a weight.
_HASHING_BYTES = 32
_NUMBERING_BYTES = 64


class KeyStore:
    """The keys of each kind. Use it in a `with` block, which removes what was spilled."""

    def __init__(self, memory: int | None, depth: int = 0) -> None:
        self._memory = max(memory or DEFAULT_MEMORY, _LEAST_MEMORY)
        self._depth = depth
        self._file = SpillFile()
        self._by_kind: dict[Kind, _Chunks] = {}
        self._cost = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    @property
    def kinds(self) -> list[Kind]:
        return list(self._by_kind)

    def add(self, kind: Kind, keys: Array, weights: IntArray | None = None) -> None:
        held = self._by_kind.setdefault(kind, _Chunks())
        self._cost -= held.cost
        held.add(keys, weights)
        self._cost += held.cost
        while self._cost > self._memory and self._depth < _DEEPEST_SPILL:
            self._relieve(max(self._by_kind.values(), key=lambda held: held.cost))

    def count(self, kind: Kind, *, singles: bool = True) -> Iterator[KeyCounts]:
        """Count and let go of the keys of one kind, in pieces with no key in common."""
        held = self._by_kind[kind]
        if not held.spill:
            self._cost -= held.cost
            yield from held.count(singles)
            return
        for other in self._by_kind.values():
            if other.spill:
                self._spill(other)
        for part in range(PARTS):
            with KeyStore(self._memory - self._cost // 2, self._depth + 1) as inner:
                for chunk in held.spill.read(part):
                    inner.add(kind, *chunk)
                if inner.kinds:
                    yield from inner.count(kind, singles=singles)
            if not self._depth:
                progress.report("Counting", part + 1, PARTS)

    def _relieve(self, held: "_Chunks") -> None:
        """No hash can split a heavy key, so keys that repeat often are counted instead."""
        before = held.cost
        held.merge_repeats()
        self._cost += held.cost - before
        if 2 * held.cost > before:
            self._spill(held)

    def _spill(self, held: "_Chunks") -> None:
        held.spill = held.spill or Spill(self._file, self._depth)
        self._cost -= held.cost
        while held.chunks:
            keys, weights = held.take(_SPILL_STEP)
            step = 2 * _SPILL_STEP // (keys[:1].nbytes or 1) + 1
            for start in range(0, len(keys), step):
                rows = slice(start, start + step)
                held.spill.write(keys[rows], None if weights is None else weights[rows])


class _Chunks:
    """The keys of one kind that are in memory, and the spill that has the rest."""

    def __init__(self) -> None:
        self.chunks: list[Chunk] = []
        self.spill: Spill | None = None
        self._rows = self._bytes = self._weighted = 0
        self._next_merge = _FIRST_MERGE

    @property
    def cost(self) -> int:
        """The bytes that counting them would take."""
        wide = bool(self.chunks) and self.chunks[0][0].ndim == 2
        extra = _NUMBERING_BYTES if self._weighted else _HASHING_BYTES if wide else 0
        return 2 * self._bytes + extra * self._rows

    def add(self, keys: Array, weights: IntArray | None) -> None:
        self._hold(narrowed(keys) if self._bytes >= _NARROWED_PAST else keys, weights)
        if self._rows >= self._next_merge and len(self.chunks) > 1 and keys.ndim == 1:
            self.merge_repeats()

    def merge_repeats(self) -> None:
        """Keys that lie close together, or of which few differ, need not be held one by one."""
        probe = self._probe()
        if (probe.ndim == 1 and 4 * _span(probe) < self._rows) or has_few_distinct(probe):
            keys, counts, _ = joined(count_keys(*self.take()))
            self._hold(keys, counts)
        self._next_merge = max(_FIRST_MERGE, 4 * self._rows)

    def count(self, singles: bool) -> Iterator[KeyCounts]:
        """Keys that are spread widely go to their parts straight from the chunks, saving a copy."""
        are_words = all(keys.ndim == 1 and keys.dtype.kind == "u" for keys, _ in self.chunks)
        are_plain = are_words and len(self.chunks) > 1 and not self._weighted
        is_spread = are_plain and _span(self._probe()) > self._rows
        if not (is_spread and self._rows <= MOST_PARTED and worth_compiling(self._rows)):
            return count_keys(*self.take(), singles=singles)
        parted = []
        while self.chunks:
            parted.append(partition(self.take(_PARTED_STEP)[0]))
        return count_parted(parted, singles)

    def take(self, enough_bytes: float = np.inf) -> Chunk:
        """Remove chunks, and join them. Each is freed as soon as it is copied."""
        taken, size = [], 0
        while self.chunks and size < enough_bytes:
            taken.append(self.chunks.pop())
            size += taken[-1][0].nbytes
            self._account(*taken[-1], -1)
        if len(taken) == 1:
            return taken[0]
        end = sum(len(keys) for keys, _ in taken)
        dtype = np.result_type(*{keys.dtype for keys, _ in taken})
        all_keys = np.empty((end, *taken[0][0].shape[1:]), dtype)
        weighted = any(weights is not None for _, weights in taken)
        all_weights = np.ones(end, np.int64) if weighted else None
        while taken:
            keys, weights = taken.pop()
            rows, end = slice(end - len(keys), end), end - len(keys)
            all_keys[rows] = keys
            if all_weights is not None and weights is not None:
                all_weights[rows] = weights
        return all_keys, all_weights

    def _probe(self) -> Array:
        step = self._rows // 16384 + 1
        return np.concatenate([keys[::step] for keys, _ in self.chunks])

    def _hold(self, keys: Array, weights: IntArray | None) -> None:
        self.chunks.append((keys, weights))
        self._account(keys, weights, 1)

    def _account(self, keys: Array, weights: IntArray | None, sign: int) -> None:
        self._rows += sign * len(keys)
        self._bytes += sign * keys.nbytes
        if weights is not None:
            self._weighted += sign


def _span(keys: Array) -> int:
    return int(keys.max()) - int(keys.min())
