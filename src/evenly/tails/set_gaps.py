"""How large the gap on any one set of values can be, allowing for the set's own variance.

A distance is the gap on one fixed set, so the greatest limit over all sets needs no correction
for their number. docs/proofs/rare-values.md has the proofs.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.tails.search import deviate

_TANGENTS = 7
_REFINEMENTS = 3
_ROUNDING = 1e-14
_SPREAD = 0.7
"""An empirical distance's standard deviation in plans, as a share of the noisiest set's."""


def any_set_margin(sizes: Sequence[int], level: float) -> float:
    """What a set's gap can exceed its observed one by, in one sample or between two."""
    inverse = sum(1 / size for size in sizes)
    return inverse + _radius(level, len(sizes)) * math.sqrt(inverse) / 2


def greatest_gap(
    first: FloatArray, second: FloatArray, values: Array, sizes: Sequence[int], level: float
) -> float:
    """An upper limit on the distance, which is tight if one value holds most of the samples.

    `values[i]` values have the shares `first[i]` and `second[i]`. With one size, the second
    shares are known chances. Any value may be the one that is kept whole, so the heaviest is.
    """
    heaviest = int(np.argmax(first + second))
    others = values.astype(float)
    others[heaviest] -= 1
    rest = np.stack([first * others, second * others])
    return max(
        _gap_beside(held, rest, sizes, _radius(level, len(sizes)))
        for held in (np.zeros(2), np.array([first[heaviest], second[heaviest]]))
    )


def expected_gap(
    heaviest: float, noise: float, sizes: Sequence[int], level: float, luck: float
) -> float:
    """About the limit for correct sources whose luck is so many standard deviations bad."""
    inverse, rest = sum(1 / size for size in sizes), min(1 - heaviest, 0.5)
    gap = noise + luck * _SPREAD * math.sqrt(rest * (1 - rest) * inverse)
    gap += luck**2 * (1 - 2 * rest) * inverse / 6  # A rare count leans to the right.
    plain = gap + any_set_margin(sizes, level)
    if heaviest <= 0.5 or plain >= 1:
        return plain
    low = max(rest - gap * (1 - 1 / (sizes[0] * inverse)), 0)
    shares = np.array([min(low + gap, 1), low])
    return min(plain, _gap_beside(shares, np.zeros((2, 0)), sizes, _radius(level, len(sizes))))


@lru_cache(maxsize=256)
def _radius(level: float, samples: int) -> float:
    """The positive parts of one or two normal deviates make a longer vector with this chance."""
    if samples == 1:
        return max(deviate(level), 0.0)
    short, long = 0.0, math.sqrt(-2 * math.log(level))
    for _ in range(30):
        middle = (short + long) / 2
        chance = math.erfc(middle / math.sqrt(2)) / 2 + math.exp(-(middle**2) / 2) / 4
        short, long = (short, middle) if chance <= level else (middle, long)
    return long


def _gap_beside(held: FloatArray, rest: FloatArray, sizes: Sequence[int], radius: float) -> float:
    """The limit for all sets that add some of the rest to what is held.

    It is concave in a set's shares, so each tangent plane bounds it, and a plane is highest on the
    set of the values that raise it. The point of contact moves towards that set, in halving steps.
    """
    total = rest.sum(axis=1)
    contact = held + total if held[0] < 0.5 else held
    bound = 1.0
    for step in range(_TANGENTS):
        height, slopes = _tangent(contact.tolist(), sizes, radius)
        shares = held + np.sum(rest, axis=1, where=slopes @ rest > 0)
        bound = min(bound, height + float(slopes @ shares) + _ROUNDING)
        if np.array_equal(shares, contact):
            break
        contact = contact + (shares - contact) / 2 ** max(step, 1)
    return bound


def _tangent(shares: list[float], sizes: Sequence[int], radius: float) -> tuple[float, FloatArray]:
    """The height and slopes of a plane above the limit, and close to it at these shares."""
    # An upper limit on the complement is a lower limit on the second chance.
    seen = [shares[0], 1 - shares[1]]
    points = [(min(share + 1 / size, 1), size) for share, size in zip(seen, sizes, strict=False)]
    allowed = max(radius**2 / 2, 1e-6)
    variance = sum((share * (1 - share) + 1 / size) / size for share, size in points)
    price = math.sqrt(2 * allowed / variance)
    for _ in range(_REFINEMENTS):
        spent = sum(size * _line(share, price / size)[2] for share, size in points)
        price *= math.sqrt(allowed / min(max(spent, allowed / 4), 4 * allowed))
    height, slopes = allowed / price, []
    for share, size in points:
        start, slope, _ = _line(share, price / size)
        height += start + slope / size
        slopes.append(slope)
    if len(sizes) == 1:
        return height, np.array([slopes[0], -1])
    return height + slopes[1] - 1, np.array([slopes[0], -slopes[1]])


def _line(share: float, tilt: float) -> tuple[float, float, float]:
    """The start and slope of a line in x above p - KL(x, p) / tilt, and KL where they touch."""
    root = math.sqrt((1 - tilt) ** 2 + 4 * tilt * share)
    chance = 2 * share / (1 - tilt + root) if tilt < 1 else (tilt - 1 + root) / (2 * tilt)
    lift, drop = math.log1p(tilt * chance), -math.log1p(-tilt / (1 + tilt * chance))
    return chance - lift / tilt, drop / tilt, lift - drop * share
