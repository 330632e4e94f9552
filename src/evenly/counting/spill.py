"""Keys kept on disk, in parts that have no key in common."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import FileIO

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
Stored = Callable[[int, int], Array]
"""Reads back an array's rows, from a start to a stop."""


class SpillFile:
    """A file that only its owner can read. It has no name, so it is gone after any exit."""

    def __init__(self) -> None:
        self._file: FileIO | None = None

    def store(self, array: Array) -> Stored:
        with _disk_errors():
            file = self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            offset = file.seek(0, 2)
            data = array.reshape(-1).view(np.uint8).data
            while data:
                data = data[file.write(data) :]
        row_shape, dtype = array.shape[1:], array.dtype

        def read(start: int, stop: int) -> Array:
            rows = np.empty((stop - start, *row_shape), dtype)
            with _disk_errors():
                file.seek(offset + start * rows[:1].nbytes)
                file.readinto(rows.reshape(-1).view(np.uint8).data)
            return rows

        return read

    def close(self) -> None:
        if self._file:
            self._file.close()


class Spill:
    """A part that is spilled again has a greater `depth`, and so is split in a new way."""

    def __init__(self, file: SpillFile, depth: int) -> None:
        self._file = file
        self._multiplier = pow(0xD1342543DE82EF95, depth + 1, 2**64)
        self._chunks: list[tuple[IntArray, Stored, Stored | None]] = []

    def write(self, keys: Array, weights: IntArray | None) -> None:
        if keys.ndim == 1 and weights is None and worth_compiling(len(keys)):
            keys, bounds = partition(keys, _PART_BITS, self._multiplier)
        else:
            parts = self._parts(keys)
            order = np.argsort(parts, kind="stable")
            bounds = np.append(0, np.bincount(parts, minlength=PARTS).cumsum())
            keys, weights = keys.take(order, axis=0), None if weights is None else weights[order]
        stored_weights = None if weights is None else self._file.store(weights)
        self._chunks.append((bounds, self._file.store(keys), stored_weights))

    def read(self, part: int) -> Iterator[Chunk]:
        for bounds, keys, weights in self._chunks:
            start, stop = bounds[part : part + 2].tolist()
            if start < stop:
                yield keys(start, stop), weights(start, stop) if weights else None

    def _parts(self, keys: Array) -> Array:
        """By value, as one key may come in several types. 1-D keys go as in `partition`."""
        if keys.ndim == 1:
            hashes = keys * np.uint64(self._multiplier)
        else:
            # The zeros serve empty text, which has no column.
            hashes = hash_columns([np.zeros(len(keys), np.uint8), *keys.T], self._multiplier)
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
