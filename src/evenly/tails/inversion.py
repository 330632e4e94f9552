"""Fourier inversion of the tilted cells' joint distribution of score and total count."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.tails.cells import Tilted

_LOG_ALIASING = math.log(1e-9)
_RATES = np.outer([-1, 1], 0.5 ** np.arange(9))
_CHEAP_GRID = 40_000
_LUMPY_GRID = 400_000
_LARGEST_GRID = 1_500_000
_UNTHREADED_PRODUCT = 30_000
_MOST_MULTIPLIED = 1024
"""The product of this many cells' transforms loses only three digits, and needs no logarithm."""

_SMOOTHING_MARGIN = 1.01
"""Covers the lattice effects that a sum over low frequencies alone cannot see."""


def tail_share(point: Tilted, side: int, grain: int, threshold: float) -> tuple[float, float]:
    """The chance that the score is at or beyond the target and the total count is on it.

    It is given as a share of Chernoff's bound, with the factor by which it may be off. That is
    infinite if the grid would be too large.
    """
    outcomes = np.concatenate([cells.outcomes for cells in point.groups], axis=1)
    whole_scores, whole_counts = (outcomes == outcomes.round()).all(axis=1)
    grid = _Grid.around(point, side, threshold)
    score_band, count_band = grid.first_bands()
    every_score, every_count = grid.score_period // 2, grid.count_period // 2
    # On few cells, so few samples score near the threshold that smoothing would mislead.
    lumpy = (grid.cells <= 12 and point.log_bound < -6) or (grid.cells < 30 and threshold < 150)
    affordable = _LUMPY_GRID if lumpy else _CHEAP_GRID
    if whole_counts and every_score * every_count * 2 <= affordable:
        score_band, count_band = every_score, every_count
    while True:
        count_band = min(count_band, every_count)
        # Between clumps there is nothing finer to see, short of every frequency.
        finest = score_band * grain >= every_score and (whole_scores or grain > 1)
        if finest:
            in_full = whole_scores and (grain == 1 or every_score * every_count * 2 <= _LUMPY_GRID)
            score_band = every_score if in_full else every_score // grain + 1
        if score_band * count_band * 2 > _LARGEST_GRID:
            return 1.0, math.inf
        exact = score_band == every_score
        terms = grid.terms(score_band, count_band, 1 if exact else grain)
        by_frequency = terms.sum(axis=1).real
        tapered = (by_frequency * _taper(score_band)).sum(axis=1)
        share = by_frequency.sum() if exact else tapered[0]
        edges = np.abs(terms[:, [0, -1]]).sum(axis=1)
        leak = (edges if exact else edges * _taper(score_band)[0]).sum()
        if count_band < every_count and leak > 1e-6 * abs(share):
            count_band *= 2
        elif not finest and (share <= 0 or np.ptp(tapered) > 1e-3 * share):
            score_band *= 2
        else:
            return max(float(share), 0), 1 if exact or grid.cells >= 30 else _SMOOTHING_MARGIN


@lru_cache(maxsize=16)
def _taper(band: int) -> FloatArray:
    """Smooth cut-offs, the widest first. They agree wherever the density is smooth."""
    widths = band * np.array([[1], [0.88], [0.76], [0.66]])
    return np.asarray(np.exp(-16 * (np.arange(band + 1) / widths) ** 8))


@dataclass(frozen=True)
class _Grid:
    point: Tilted
    side: int
    slope: float
    """Of score on count. Taking it out keeps the transform's peak at count frequency 0."""
    reach: int
    """How far the score's sum can go past the target, into the tail."""
    score_period: int
    count_period: int

    @classmethod
    def around(cls, point: Tilted, side: int, threshold: float) -> "_Grid":
        slope = point.covariance[0, 1] / (point.covariance[1, 1] + 1e-100)
        below, above = _reaches(point, np.array([1, -slope]))
        below = min(below, math.ceil(threshold))
        reach = (above if side > 0 else below) + 1
        count_period = max(_reaches(point, np.array([0.0, 1.0]))) + 1
        # Odd periods have no unpaired frequency.
        return cls(point, side, slope, reach, (below + above) * 9 // 8 + 2 | 1, count_period | 1)

    def first_bands(self) -> tuple[int, int]:
        """The bands that a chi-square variable would need; with few cells it decays slowly."""
        (score_variance, shared), (_, count_variance) = self.point.covariance.tolist()
        stretch = min(math.sqrt(math.expm1(50 / self.cells)), 12)
        score_frequency = stretch * math.sqrt(self.cells / 2) * 1.4
        score_frequency /= math.sqrt(max(score_variance - self.slope * shared, 0) + 0.1)
        count_frequency = 6 * math.hypot(1, 0.7 * stretch) / math.sqrt(count_variance + 0.1)
        return (
            math.ceil(score_frequency * self.score_period / math.tau),
            math.ceil(count_frequency * self.count_period / math.tau),
        )

    def terms(self, score_band: int, count_band: int, grain: int) -> Array:
        """The summands, for score frequencies 0..score_band and both signs of count frequency."""
        score_step, count_step = math.tau / self.score_period, math.tau / self.count_period
        score_frequencies = score_step * np.arange(score_band + 1)
        count_frequencies = count_step * np.arange(-count_band, count_band + 1)
        score_offset, count_offset = self.point.offset
        decay = self.side * (self.point.tilt[0] + 1j * score_frequencies)
        decay[0] += 1e-30
        steps = -(-self.reach // grain)
        tail = grain * np.expm1(-decay * grain * steps) / np.expm1(-decay * grain)
        tail[1:] *= 2  # Negative score frequencies give the conjugate terms.
        weights = tail / (float(self.score_period) * self.count_period)
        weights *= np.exp(1j * score_frequencies * (score_offset - self.slope * count_offset))
        terms: Array = weights[:, None] * np.exp(1j * count_frequencies * count_offset)
        exponent: Array | float = 0.0
        for cells in self.point.groups:
            scores, excesses = cells.outcomes - (cells.outcomes @ cells.chances)[:, None]
            by_score = _turns_less_one(score_step * (scores - self.slope * excesses), score_band)
            by_count = _turns_less_one(count_step * excesses, count_band)
            by_count = np.concatenate([by_count[:0:-1].conj(), by_count]) * cells.chances
            if self.cells <= _MOST_MULTIPLIED:
                each = _row_products(by_score + 1, by_count + cells.chances)
                _multiply_by_power(terms, each, int(cells.number))
                continue
            less_one = _row_products(by_score, by_count) + by_count.sum(axis=1)
            less_one += (by_score * cells.chances).sum(axis=1)[:, None]
            exponent = exponent + cells.number * _log1p(less_one)
        return terms if self.cells <= _MOST_MULTIPLIED else terms * np.exp(exponent)

    @property
    def cells(self) -> float:
        return sum(cells.number for cells in self.point.groups)


def _reaches(point: Tilted, direction: FloatArray) -> tuple[int, int]:
    """How far below and above the target a sum can plausibly fall, by Chernoff's bound."""
    deviation = math.sqrt(max(float(direction @ point.covariance @ direction), 0) + 0.25)
    rates = 6.4 / deviation * _RATES
    log_moments = rates * (direction @ point.offset)
    for cells in point.groups:
        values = direction @ cells.outcomes
        exponents = np.minimum(rates[..., None] * (values - values @ cells.chances), 600)
        log_moments += cells.number * np.log1p(np.expm1(exponents) @ cells.chances)
    below, above = ((log_moments - _LOG_ALIASING) / np.abs(rates)).min(axis=1)
    return max(math.ceil(below), 1), max(math.ceil(above), 1)


def _turns_less_one(angles: FloatArray, most: int) -> Array:
    """exp(i k angles) - 1 for k = 0..most, by doubling, with no cancellation near 0."""
    rows = np.zeros((most + 1, len(angles)), complex)
    jump, done = np.expm1(1j * angles), 1
    while done <= most:
        new = rows[done : 2 * done]
        np.multiply(rows[: len(new)], 1 + jump, out=new)
        new += jump
        jump, done = jump * (2 + jump), 2 * done
    return rows


def _row_products(left: Array, right: Array) -> Array:
    """left @ right.T, in tiles too small for BLAS's threads, which stall on a busy machine."""
    depth = left.shape[1]
    if len(left) * len(right) * depth <= _UNTHREADED_PRODUCT:
        return np.asarray(left @ right.T)
    side = max(math.isqrt(_UNTHREADED_PRODUCT // depth), 2)

    def tiles(rows: Array) -> Array:
        padded = np.zeros((-(-len(rows) // side), side, depth), complex)
        padded.reshape(-1, depth)[: len(rows)] = rows
        return padded

    products = (tiles(left)[:, None] @ tiles(right).mT).swapaxes(1, 2)
    return np.asarray(products.reshape(len(products) * side, -1)[: len(left), : len(right)])


def _multiply_by_power(product: Array, base: Array, power: int) -> None:
    """In place, by squaring, which overwrites the base."""
    while power:
        if power & 1:
            product *= base
        if power := power >> 1:
            base *= base


def _log1p(numbers: Array) -> Array:
    """NumPy's complex log1p loses the real part of small numbers."""
    real, imaginary = numbers.real, numbers.imag
    squared = np.maximum(real * (2 + real) + imaginary**2, -1 + 1e-16)
    return np.asarray(np.log1p(squared) / 2 + 1j * np.arctan2(imaginary, 1 + real))
