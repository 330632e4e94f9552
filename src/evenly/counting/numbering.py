"""Gives equal keys the same number, exactly, however wide they are."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from zlib import crc32

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array, IntArray
from evenly.counting import kernels
from evenly.counting.dense import is_narrow
from evenly.counting.key_counts import as_unsigned

GOLDEN = 0x9E3779B97F4A7C15
"""2^64 over the golden ratio. Multiplying by it spreads nearby keys over the top bits."""
_STEP = 1 << 14
_EFFORT = 5
_FIRST_TABLE = 1 << 14
_WIDEST_BY_COLUMN = 1 << 13
"""Rows of more bytes are few, and a step for each row is quicker than one for each word."""


class Numbering(NamedTuple):
    numbers: IntArray
    """For each key, its number from 0."""
    examples: IntArray
    """For each number, the index of a key that has it."""


def number_keys(keys: Array) -> Numbering:
    if keys.ndim == 2:
        return number_rows(keys, hash_rows(keys))
    if len(keys):
        low = keys.min()
        span = int(keys.max()) - int(low) + 1
        if span <= len(keys) or is_narrow(keys, span):
            return _number_offsets(as_unsigned(keys - low), span)
    if worth_compiling(len(keys), _EFFORT):
        return number_by_hashing(keys)
    return _number_by_sorting(keys)


def number_by_hashing(keys: Array) -> Numbering:
    words = as_unsigned(as_unsigned(keys).astype(np.uint64, copy=False))
    numbers = np.empty(len(keys), np.int64)
    firsts = number_in_table(partial(kernels.number_words, (words,)), 1, numbers, len(keys))
    assert firsts is not None
    return Numbering(numbers, firsts)


def number_rows(rows: Array, hashes: Array) -> Numbering:
    """Rows are numbered by their hashes, and then each is compared with its number's example."""
    numbers, examples = number_keys(hashes)
    steps = (slice(start, start + _STEP) for start in range(0, len(rows), _STEP))
    if len(examples) == len(rows) or all(
        np.array_equal(rows[step], rows.take(examples[numbers[step]], axis=0)) for step in steps
    ):
        return Numbering(numbers, examples)
    return _number_by_sorting(rows.view(f"V{rows[0].nbytes}").ravel())


def number_in_table(
    loop: Callable[..., int], key_words: int, numbers: Array, most: int
) -> IntArray | None:
    """Fills `numbers` by a numbering kernel, and returns the first row of each number.

    None if more than `most` rows differ.
    """
    # A table that is mostly empty is quicker, but the largest must spare memory.
    largest = 1 << (most * 4 // 3 + 1).bit_length()
    size = min(_FIRST_TABLE, largest)
    while True:
        firsts = np.empty(most if size == largest else size // 8, np.int64)
        found = loop(np.zeros((size, key_words + 1), np.uint64), numbers, firsts)
        if found >= 0 or size == largest:
            return firsts[:found] if found >= 0 else None
        size = min(8 * size, largest)


def hash_rows(rows: Array) -> Array:
    """64 bits for each row. Equal rows of one type get equal hashes, in any process."""
    data = np.ascontiguousarray(rows).view(np.uint8)
    width = data.shape[1]
    if width < 8:
        padded = np.zeros((len(rows), 8), np.uint8)
        padded[:, :width] = data
        return padded.view(np.uint64).ravel()
    if width > _WIDEST_BY_COLUMN:
        return np.array(list(map(crc32, data)), np.uint64)
    # The last word overlaps the one before it, unless the width is a multiple of 8.
    words, last = data[:, : (width - 1) // 8 * 8].view(np.uint64), data[:, -8:].view(np.uint64)
    return hash_columns([*last.T, *words.T], GOLDEN)


def hash_columns(columns: list[Array], multiplier: int) -> Array:
    """A hash of each row's values, whatever types hold them. Its top bits are the best mixed."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for start in range(0, len(hashes), _STEP):  # A step fits the cache.
        step = hashes[start : start + _STEP]
        for column in columns:
            step ^= step >> np.uint64(32)
            step += column[start : start + _STEP]
            step *= np.uint64(multiplier)
            step ^= step >> np.uint64(32)
            step *= np.uint64(multiplier)
    return hashes


def _number_offsets(offsets: Array, span: int) -> Numbering:
    offsets = offsets.astype(np.intp)
    examples = np.full(span, -1)
    examples[offsets] = np.arange(len(offsets))
    seen = examples >= 0
    if seen.all():
        return Numbering(offsets, examples)
    return Numbering((seen.cumsum() - 1)[offsets], examples[seen])


def _number_by_sorting(keys: Array) -> Numbering:
    distinct, numbers = np.unique(keys, return_inverse=True)
    examples = np.empty(len(distinct), np.int64)
    examples[numbers] = np.arange(len(keys))
    return Numbering(numbers, examples)
