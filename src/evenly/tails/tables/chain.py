"""A chi-square p-value that is valid at every size, and tight when counts are large.

Cells are revealed one at a time. Each count's exact tail, given the earlier ones, is turned into
a normal deviate that is no larger than an independent standard normal would be.
"""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from evenly.tails.search import deviate
from evenly.tails.seeds import generator, with_margin
from evenly.tails.tables.laws import Table

_ACCEPTABLE_LOSS = 0.05


def chained_tail(table: Table) -> float:
    sizes, counts = table.one_by_one
    has_equal_sizes = (sizes[1:] == sizes[:-1]).any()
    if has_equal_sizes:  # Such cells must not be revealed in an order that their counts decide.
        counts = counts[np.lexsort((generator(counts).random(len(counts)), sizes))]
    later_sizes = list(accumulate(sizes[:0:-1].tolist()))[::-1]
    squares, left = 0.0, table.law.total
    for count, size, later in zip(counts.tolist(), sizes.tolist(), later_sizes, strict=False):
        squares += deviate(min(0.5, table.law.tail(count, size, later, left))) ** 2
        left -= count
    tail = chi_square_tail(squares, len(later_sizes))
    return _allowing_for_seed(tail, table) if has_equal_sizes else tail


def _allowing_for_seed(tail: float, table: Table) -> float:
    """No outcome may be over a set share of its own p-value, so the margin is one factor."""
    law, sizes = table.law, table.one_by_one[0].tolist()
    # Any share that the sizes fix is valid. About the chance of the likeliest outcome costs least.
    peaks = (math.log1p(2 * math.pi * size * law.rate * law.dispersion) / 2 for size in sizes)
    log_likeliest = _log_orders(sizes) - sum(peaks) - law.log_mass_at(law.total, law.size)
    share = min(max(math.exp(log_likeliest), 1e-6), 1e-2)
    return min(1.0, max(tail, outcome_chance(table) / share) * with_margin(1, share))


def outcome_chance(table: Table) -> float:
    """That of this table, or of any other that only swaps its cells of one size."""
    law, (sizes, counts) = table.law, (each.tolist() for each in table.one_by_one)
    cells = list(zip(counts, sizes, strict=True))
    log_chance = sum(law.log_mass_at(*cell) for cell in cells)
    log_chance += _log_orders(sizes) - _log_orders(cells) - law.log_mass_at(law.total, law.size)
    return math.exp(min(0.0, log_chance))


def _log_orders(items: Iterable[object]) -> float:
    """Of the ways to swap equal items."""
    return sum(math.lgamma(equal + 1) for equal in Counter(items).values())


def is_tight(table: Table) -> bool:
    """Whether whole-number counts cost the sum of squares a negligible part of its spread."""
    sizes, variance = table.one_by_one[0][:-1].tolist(), table.law.rate * table.law.dispersion
    loss = sum(0.8 / math.sqrt(size * variance) for size in sizes)
    return loss <= _ACCEPTABLE_LOSS * math.sqrt(2 * len(sizes))


def chi_square_tail(statistic: float, degrees: int) -> float:
    """For a few degrees of freedom it is a short sum, which saves loading SciPy."""
    if statistic <= 0:
        return 1.0
    half, odd = statistic / 2, degrees % 2
    powers = (odd / 2 + step for step in range(degrees // 2))
    terms = (math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, odd * math.erfc(math.sqrt(half)) + sum(terms))
