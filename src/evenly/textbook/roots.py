"""Square roots of numbers that may not fit a float."""

import math
from fractions import Fraction


def square_root(number: Fraction | int) -> Fraction:
    """Rounded down to a multiple of 2^-64."""
    return Fraction(math.isqrt(math.floor(number * 2**128)), 2**64)
