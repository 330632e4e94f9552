"""Compiled loops for large batches of tokens and orderings. They only say whether all is well."""

from collections.abc import Callable

import numpy as np

from evenly.compiled.jit import kernel
from evenly.compiled.threads import in_parallel, slices
from evenly.core.arrays import Array

CELLS_A_ROW = 8
"""Looking up this many characters or items costs NumPy about as much as counting one row."""


def by_rows(loop: Callable[..., bool], *arrays: Array) -> bool:
    """Share the arrays' rows among the threads, and say whether every row was valid."""
    parts = slices(len(arrays[0]))
    return all(in_parallel(lambda part: loop(*(array[part] for array in arrays)), parts))


@kernel
def look_up_symbols(tables: Array, runs: Array, characters: Array, codes: Array) -> bool:
    highest = np.uint32(tables.shape[1] - 1)
    # Adding one to an unknown symbol's 255, and to nothing else, carries into the ninth bit.
    carries = 0
    for row in range(len(characters)):
        for run in range(len(runs)):
            table, start, length = tables[runs[run, 0]], runs[run, 1], runs[run, 2]
            target = runs[run, 3]
            for step in range(length):
                code = table[min(np.uint32(characters[row, np.uintp(start + step)]), highest)]
                carries |= code + 1
                if target >= 0:
                    codes[row, np.uintp(target + step)] = code
    return carries < 256


@kernel
def shift_symbols(spans: Array, characters: Array, codes: Array) -> bool:
    """For bytes of one alphabet. Vector instructions can subtract, where they cannot look up.

    A span is a first character, how many follow on from it, and the first one's index.
    """
    characters, codes, highest = characters.reshape(-1), codes.reshape(-1), np.uint8(0)
    for start in range(0, len(characters), 4096):
        given, found = characters[start : start + 4096], codes[start : start + 4096]
        found[:] = 255
        for span in range(len(spans)):
            first, length, index = spans[span, 0], spans[span, 1], spans[span, 2]
            for at in range(len(given)):
                offset = np.uint8(given[at] - first)
                found[at] = np.uint8(index + offset) if offset < length else found[at]
        for at in range(len(found)):
            highest = max(highest, found[at])
    return bool(highest < 255)


@kernel
def are_orderings(codes: Array) -> bool:
    """Whether no row repeats an item."""
    last_seen = np.full(codes.shape[1], -1)
    for row in range(len(codes)):
        for item in codes[row]:
            if last_seen[item] == row:
                return False
            last_seen[item] = row
    return True
