"""Decimal integers, one a line."""

import numpy as np

from evenly.compiled.jit import kernel
from evenly.core.arrays import Array

_TEN_TO_19 = np.uint64(10**19)


@kernel
def parse_integers(text: Array, values: Array) -> bool:
    """Fill `values`, or say False at the first line that is not a uint64 in plain decimal form."""
    at = np.uint64(0)
    one = np.uint64(1)
    for row in range(len(values)):
        start = at
        value = np.uint64(0)
        while 48 <= text[at] <= 57:
            value = value * np.uint64(10) + np.uint64(text[at] - 48)
            at += one
        digits = at - start
        if text[at] != 10 or digits == 0 or (text[start] == 48 and digits > 1):
            return False
        # Twenty digits that start with 1 fall below 10^19 only by wrapping around.
        if digits > 19 and (digits > 20 or text[start] != 49 or value < _TEN_TO_19):
            return False
        values[row] = value
        at += one
    return True
