"""Fourier inversion of the tilted cells' joint distribution of score and total count."""

import math
from functools import lru_cache
from operator import mul

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.tails.cells import Tilted

_LOG_ALIASING = math.log(1e-9)
_RATES = np.concatenate([-(0.5 ** np.arange(9)), 0.5 ** np.arange(9)])
_CHEAP_GRID = 40_000
_LUMPY_GRID = 400_000
_LARGEST_GRID = 1_500_000
_UNTHREADED_PRODUCT = 250_000
_MOST_MULTIPLIED = 1024
"""The product of this many cells' transforms loses only three digits, and needs no logarithm."""

_SMOOTHING_MARGIN = 1.01
"""Covers the lattice effects that a sum over low frequencies alone cannot see."""


def tail_share(point: Tilted, target: FloatArray, side: int, grain: int) -> tuple[float, float]:
    """The chance that the score is at or beyond the target and the total count is on it.

    It is given as a share of Chernoff's bound, with the factor by which it may be off. That is
    infinite if the grid would be too large.
    """
    outcomes, grid = point.cells.outcomes, _Grid(point, target, side)
    whole_scores, whole_counts = (outcomes == np.rint(outcomes)).all(axis=1).tolist()
    score_band, count_band = grid.first_bands()
    every_score, every_count = grid.score_period // 2, grid.count_period // 2
    # On few cells, so few samples score near the threshold that smoothing would mislead.
    rare = grid.cells <= 12 and point.log_bound(target) < -6
    affordable = _LUMPY_GRID if rare or (grid.cells < 30 and target[0] < 150) else _CHEAP_GRID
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
        terms, edges = grid.terms(score_band, count_band, 1 if exact else grain)
        tapers = np.ones((1, len(terms))) if exact else _tapers(score_band)
        share, *narrower = (tapers @ terms).tolist()
        if count_band < every_count and tapers[0] @ edges > 1e-6 * abs(share):
            count_band *= 2
        elif not finest and any(abs(other - share) >= 1e-3 * share for other in narrower):
            score_band *= 2
        else:
            return max(share, 0), 1 if exact or grid.cells >= 30 else _SMOOTHING_MARGIN


@lru_cache(maxsize=16)
def _tapers(band: int) -> FloatArray:
    """Smooth cut-offs, the widest first. They agree wherever the density is smooth."""
    widths = band * np.array([[1], [0.88], [0.76], [0.66]])
    return np.asarray(np.exp(-16 * (np.arange(band + 1) / widths) ** 8))


class _Grid:
    """The frequencies of score and count.

    The score's slope on the count is taken out, which keeps the peak at count frequency 0.
    """

    def __init__(self, point: Tilted, target: FloatArray, side: int) -> None:
        self.point, self.side, self.cells = point, side, sum(point.cells.numbers.tolist())
        unslope = np.array([[1, -point.slope], [0, 1]])
        self.outcomes, self.target = unslope @ point.cells.outcomes, unslope @ target
        (below, above), count_reaches = _reaches(point, unslope, target)
        below = min(below, math.ceil(target[0]))
        self.reach = (above if side > 0 else below) + 1
        """How far the score's sum can go past the target, into the tail."""
        # Odd periods have no unpaired frequency.
        self.score_period = (below + above) * 9 // 8 + 2 | 1
        self.count_period = max(count_reaches) + 1 | 1

    def first_bands(self) -> tuple[int, int]:
        """The bands that a chi-square variable would need; with few cells it decays slowly."""
        stretch = min(math.sqrt(math.expm1(50 / self.cells)), 12)
        score_frequency = 1.4 * stretch * math.sqrt(self.cells / 2 / (self.point.variance + 0.1))
        count_frequency = 6 * math.hypot(1, 0.7 * stretch)
        count_frequency /= math.sqrt(self.point.count_variance + 0.1)
        return (
            math.ceil(score_frequency * self.score_period / math.tau),
            math.ceil(count_frequency * self.count_period / math.tau),
        )

    def terms(self, score_band: int, count_band: int, grain: int) -> tuple[FloatArray, FloatArray]:
        """The summand at each score frequency, and the size of its outermost parts."""
        score_step, count_step = math.tau / self.score_period, math.tau / self.count_period
        turns = 1j * score_step * np.arange(score_band + 1)
        decay = self.side * (self.point.tilt[0] + turns)
        decay[0] += 1e-30
        steps = -(-self.reach // grain)
        tail = np.expm1(decay * -float(grain * steps)) / np.expm1(decay * -float(grain))
        tail[1:] *= 2  # Negative score frequencies give the conjugate terms.
        tail *= np.exp(turns * -self.target[0]) * (grain / self.score_period / self.count_period)
        phases = np.exp(-1j * count_step * self.target[1] * np.arange(-count_band, count_band + 1))
        transform = self._transform(
            _turns_less_one(score_step * self.outcomes[0], score_band),
            _turns_less_one(count_step * self.outcomes[1], count_band),
        )
        edges = np.abs(transform[0]) + np.abs(transform[-1])
        return ((phases[:, None] * transform).sum(axis=0) * tail).real, edges * np.abs(tail)

    def _transform(self, by_score: Array, by_count: Array) -> Array:
        """The characteristic function of the sums, with a row for each count frequency."""
        levels = [_cell_less_one(chances, by_score, by_count) for chances in self.point.chances]
        numbers = self.point.cells.numbers.tolist()
        if self.cells > _MOST_MULTIPLIED:
            return np.asarray(np.exp(sum(map(mul, numbers, map(_log1p, levels)))))
        transform = np.ones(levels[0].shape, complex)
        for less_one, number in zip(levels, numbers, strict=True):
            _multiply_by_power(transform, less_one + 1, int(number))
        return transform


def _cell_less_one(chances: FloatArray, by_score: Array, by_count: Array) -> Array:
    """One cell's characteristic function, less 1. A count frequency serves its negative too."""
    possible = chances.nonzero()[0]
    own = slice(possible[0], possible[-1] + 1)
    waves = by_count[own].view(float) * chances[own, None]
    alone = waves.sum(axis=0)
    waves[:, ::2] += chances[own, None]
    # The rows are for the cosine and the sine of each count frequency in turn.
    parts = _product(waves.T, by_score[own].view(float)).view(complex) + alone[:, None]
    even, odd = parts[::2], 1j * parts[1::2]
    return np.concatenate([(even - odd)[:0:-1], even + odd])


def _reaches(point: Tilted, unslope: FloatArray, target: FloatArray) -> list[list[int]]:
    """How far below and above the target each sum can plausibly fall, by Chernoff's bound."""
    deviations = np.sqrt([[point.variance + 0.25], [point.count_variance + 0.25]])
    rates = 6.4 / deviations * _RATES
    exponents = np.minimum(rates[..., None] * (unslope @ point.centred)[:, :, None], 600)
    less_one = (
        np.expm1(exponents).reshape(len(exponents), rates.size, -1) @ point.chances[..., None]
    )
    log_moments = (point.cells.numbers @ np.log1p(less_one[..., 0])).reshape(rates.shape)
    log_moments += rates * (unslope @ (point.mean - target))[:, None]
    reaches = ((log_moments - _LOG_ALIASING) / np.abs(rates)).reshape(2, 2, -1).min(axis=2)
    return [[max(math.ceil(reach), 1) for reach in both] for both in reaches.tolist()]


def _turns_less_one(angles: FloatArray, most: int) -> Array:
    """exp(i k angle) - 1 for k = 0..most, as a geometric sum, with no cancellation near 0."""
    jumps = np.expm1(1j * angles)
    terms = np.empty((len(angles), most + 1), complex)
    terms[:, 0], terms[:, 1], terms[:, 2:] = 0, jumps, (jumps + 1)[:, None]
    np.multiply.accumulate(terms[:, 1:], axis=1, out=terms[:, 1:])
    return np.add.accumulate(terms, axis=1, out=terms)


def _product(left: FloatArray, right: FloatArray) -> FloatArray:
    """left @ right, in tiles too small for BLAS's threads, which stall on a busy machine."""
    (rows, depth), columns = left.shape, right.shape[1]
    height = min(rows, math.isqrt(_UNTHREADED_PRODUCT // depth))
    width, product = _UNTHREADED_PRODUCT // (depth * height), np.empty((rows, columns))
    for row in range(0, rows, height):
        for column in range(0, columns, width):
            down, across = slice(row, row + height), slice(column, column + width)
            np.matmul(left[down], right[:, across], out=product[down, across])
    return product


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
