"""Keys kept on disk, in parts that have no key in common."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array, IntArray
from evenly.core.errors import InputError
from evenly.counting.numbering import hash_columns
from evenly.counting.sparse import partition

_PART_BITS = 7
PARTS = 1 << _PART_BITS

Chunk = tuple[Array, IntArray | None]
"""Keys, and their weights unless each counts once."""


class SpillFile:
    """A file that only its owner can read. It has no name, so it is gone after any exit."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None

    def append(self, array: Array) -> int:
        """Returns where the array starts."""
        with _disk_errors():
            self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            start = self._file.seek(0, 2)
            data = array.reshape(-1).view(np.uint8).data
            while data:
                data = data[self._file.write(data) :]
        return start

    def read_into(self, array: Array, start: int) -> None:
        assert self._file is not None
        with _disk_errors():
            self._file.seek(start)
            self._file.readinto(array.reshape(-1).view(np.uint8))  # type: ignore[attr-defined]

    def close(self) -> None:
        if self._file:
            self._file.close()


@dataclass(frozen=True)
class _Stored:
    file: SpillFile
    start: int
    no_rows: Array
    """An empty array of the same type and width."""

    @classmethod
    def of(cls, array: Array, file: SpillFile) -> "_Stored":
        return cls(file, file.append(array), array[:0].copy())

    def rows(self, start: int, stop: int) -> Array:
        array = np.empty((stop - start, *self.no_rows.shape[1:]), self.no_rows.dtype)
        self.file.read_into(array, self.start + start * array[:1].nbytes)
        return array


class Spill:
    """A part that is spilled again has a greater `depth`, and so is split in a new way."""

    def __init__(self, file: SpillFile, depth: int) -> None:
        self._file = file
        self._multiplier = pow(0xD1342543DE82EF95, depth + 1, 2**64)
        self._chunks: list[tuple[IntArray, _Stored, _Stored | None]] = []

    def write(self, keys: Array, weights: IntArray | None) -> None:
        if keys.ndim == 1 and weights is None and worth_compiling(len(keys)):
            keys, bounds = partition(keys, _PART_BITS, self._multiplier)
        else:
            parts = self._parts(keys)
            order = np.argsort(parts, kind="stable")
            bounds = np.append(0, np.bincount(parts, minlength=PARTS).cumsum())
            keys, weights = keys.take(order, axis=0), None if weights is None else weights[order]
        stored_weights = None if weights is None else _Stored.of(weights, self._file)
        self._chunks.append((bounds, _Stored.of(keys, self._file), stored_weights))

    def read(self, part: int) -> Iterator[Chunk]:
        for bounds, keys, weights in self._chunks:
            start, stop = bounds[part : part + 2].tolist()
            if start < stop:
                yield keys.rows(start, stop), weights.rows(start, stop) if weights else None

    def _parts(self, keys: Array) -> Array:
        """By value, as one key may come in several types. 1-D keys go as in `partition`."""
        if keys.ndim == 1:
            hashes = keys * np.uint64(self._multiplier)
        else:
            steps = np.array_split(keys, len(keys) // 8192 + 1)
            hashes = np.concatenate(
                [
                    hash_columns([np.zeros(len(step), np.uint8), *step.T], self._multiplier)
                    for step in steps
                ]
            )
        return (hashes >> np.uint64(64 - _PART_BITS)).astype(np.uint8)


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        folder = tempfile.tempdir or "the temporary folder"
        raise InputError(
            f"the samples exceed the memory allowed, and cannot be spilled to {folder}: "
            f"{error.strerror}. Set TMPDIR to a folder with more room, or allow more memory"
        ) from error
