"""The chance that a far source scores low, at its greatest over all sources that far."""

import math

import numpy as np

from evenly.core.arrays import FloatArray
from evenly.core.words import SMALLEST_PVALUE
from evenly.tails import score_tails
from evenly.tails.cells import Level, Levels
from evenly.tails.scores import Score

_LOG_FLOOR = math.log(10 * SMALLEST_PVALUE)
_SEARCH_MARGIN = 1.005
"""The search over two-level sources stops when it expects to gain a tenth of this."""


def two_levels(domain_size: int, heavy: int, distance: float) -> Levels:
    """The source in which `heavy` values share the whole surplus, and the rest the deficit."""
    light = domain_size - heavy
    return (
        Level(heavy, 1 / domain_size + distance / heavy),
        Level(light, max(1 / domain_size - distance / light, 0.0)),
    )


def most_heavy_values(domain_size: int, distance: float) -> int:
    """It is 0 if no source is that far from uniform."""
    # The nudge makes 0.1 mean one tenth, which the float slightly exceeds.
    far, whole = distance.as_integer_ratio()
    return min(domain_size * ((whole - far << 52) + whole) // (whole << 52), domain_size - 1)


def worst_miss(score: Score, total: int, distance: float, enough: float = math.inf) -> float:
    """max P(sum <= total) over all sources at this distance or more.

    It may stop at any source whose chance exceeds `enough`.
    """
    most = most_heavy_values(score.domain_size, distance)
    if most == 0:
        return 0.0
    if score.domain_size > score_tails.LARGEST_DOMAIN:
        return 1.0
    if not score.convex:
        return _singleton_bound(score, total, distance, most)
    return _climb(score, total, distance, enough)[1]


def worst_source(score: Score, total: int, distance: float) -> Levels:
    """The far source that is likeliest to score so low. For singletons it is only a hard one."""
    if not score.convex:
        return even_split(score.domain_size, distance)
    return two_levels(score.domain_size, _climb(score, total, distance)[0], distance)


def even_split(domain_size: int, distance: float) -> Levels:
    """The far source with the fewest collisions: half its values are heavy, if that many can be."""
    heavy = min(domain_size // 2, most_heavy_values(domain_size, distance))
    return two_levels(domain_size, heavy, distance)


def _climb(
    score: Score, total: int, distance: float, enough: float = math.inf
) -> tuple[int, float]:
    """The number of heavy values with the greatest chance, and that chance."""
    most = most_heavy_values(score.domain_size, distance)
    heavy: int | None = even_split(score.domain_size, distance)[0].values
    stride = max(min(score.domain_size // 2, most) // 8, 1)
    misses: dict[int, float] = {}

    def miss_with(heavy: int) -> float:
        levels = two_levels(score.domain_size, heavy, distance)
        # One heavy value is slow to invert, and its chance matters only at or beside the peak.
        if heavy == 1 and misses and _peak(misses) > stride + 2:
            bound = 2 * score_tails.chernoff_below(score, total, levels)
            if math.log(bound) < max(misses.values()):
                return bound
        return score_tails.at_most(score, total, levels)

    while heavy is not None:
        miss = miss_with(heavy)
        if miss > enough or miss == 1:
            return heavy, miss
        misses[heavy] = math.log(miss)
        if 1 in misses and _peak(misses) <= stride + 2:
            misses[1] = math.log(miss_with(1))
        # Nothing can be climbed on the floor, and on few values the peak need not be single.
        lost = max(misses.values()) < _LOG_FLOOR
        probes = [1, 2 * stride, 4 * stride, most] if lost else []
        if score.domain_size <= 64:
            probes.append(1)
        untried = (probe for probe in probes if probe <= most and probe not in misses)
        heavy = next(untried, None) or _next_to_try(misses, stride, most)
    best = _peak(misses)
    return best, min(math.exp(misses[best]) * (_SEARCH_MARGIN if stride > 1 else 1), 1.0)


def _peak(heights: dict[int, float]) -> int:
    return max(heights, key=heights.__getitem__)


def _next_to_try(heights: dict[int, float], stride: int, most: int) -> int | None:
    """Climbs to the single peak: by strides until it is bracketed, then by parabolas."""
    best = _peak(heights)
    left = max((heavy for heavy in heights if heavy < best), default=None)
    right = min((heavy for heavy in heights if heavy > best), default=None)
    if left is None and best > 1:
        return max(best - stride, 1)
    if right is None and best < most:
        return min(best + stride, most)
    if left is None or right is None:
        neighbour = right if left is None else left
        if neighbour is None or abs(neighbour - best) <= max(stride // 2, 1):
            return None
        return (best + neighbour) // 2
    if best - left > stride + 1 or right - best > stride + 1:
        return best - stride if best - left > right - best else best + stride
    rise = (heights[best] - heights[left]) / (best - left)
    fall = (heights[best] - heights[right]) / (right - best)
    if rise + fall == 0:
        return None
    bend = (rise + fall) / (right - left)
    shift = (rise / bend - (best - left)) / 2
    peak = best + round(shift)
    return None if peak in heights or bend * shift**2 < (_SEARCH_MARGIN - 1) / 10 else peak


def _singleton_bound(score: Score, total: int, distance: float, most: int) -> float:
    """Chernoff's bound, since singletons are not convex. See docs/proofs/uniformity.md."""
    size, samples = float(score.domain_size), float(score.samples)
    # On a dense sample the score counts values, not samples; both fix the number of singletons.
    company = total + (score.samples - score.domain_size if score.centre else 0)
    rates = np.geomspace(1e-7, 30, 400)[:, None]
    loss = -np.expm1(-rates)

    def log_moment(cells: FloatArray, mass: FloatArray) -> FloatArray:
        # ln E exp(-rate * company) for one Poisson cell, raised to its concave envelope.
        mean = mass / cells
        capped = np.minimum(mean, np.exp(rates))
        lone = capped * loss * np.exp(-capped * np.exp(-rates))
        rest = np.where(lone < 1e-5, lone**2 * (lone / 3 - 0.5), np.log1p(lone) - lone)
        shortfall = capped * np.expm1(-capped * np.exp(-rates)) - (mean - capped)
        return np.asarray(cells * (loss * shortfall + rest))

    def log_bound(heavy: FloatArray) -> FloatArray:
        mass = np.minimum(heavy / size + distance, 1) * samples
        return rates * company + log_moment(heavy, mass) + log_moment(size - heavy, samples - mass)

    low, high = np.ones_like(rates), np.full_like(rates, min(most, size * (1 - 1e-12)))
    for _ in range(30):  # The bound is concave in the number of heavy values.
        first, second = (2 * low + high) / 3, (low + 2 * high) / 3
        rising = log_bound(first) < log_bound(second)
        low, high = np.where(rising, first, low), np.where(rising, high, second)
    least = float(np.maximum(log_bound(low), log_bound(high)).min())
    return min(max(2 * _SEARCH_MARGIN * math.exp(min(least, 0)), SMALLEST_PVALUE), 1.0)
