"""Values that stand out from their neighbours, as e-values that hold for every unimodal law."""

import math
from functools import cache

import numpy as np

from evenly.core import words
from evenly.core.arrays import FloatArray, IntArray
from evenly.core.shares import percent
from evenly.questions.shape.histogram import Histogram
from evenly.questions.shape.witness import Witness, named
from evenly.tails import binomial

_BLOCK = 16
_SCALES = 20
_STEEP = 3.5
"""A block is left out if its neighbours differ by so many standard deviations."""
_CHUNK = 2**12
_TABLED = 64
_FULLEST = 2**44
"""Past this total, a block's means lose digits. Intervals see any roughness long before."""
_RANKS = np.arange(2, _BLOCK + 1)[:, None]
_PERIODS = (2, 3, 5, 7, 10)
_GROWTHS = (1.1, 1.3, 1.7, 3.0)
_ROUNDING = 1e-13


def roughness(histogram: Histogram, level: float) -> Witness | None:
    scales = min(max((histogram.size // _BLOCK).bit_length(), 1), _SCALES)
    best = None
    for scale in range(scales):
        width = 2**scale
        if _BLOCK * width > histogram.stop - histogram.start:
            break
        share = 0.5 if scale == 0 else 0.5 / (scales - 1)
        found = _rough_at(histogram, width, level * share)
        if found and (best is None or found.log_pvalue - math.log(share) < best.log_pvalue):
            best = found.with_share(share)
    return best


def _rough_at(histogram: Histogram, width: int, level: float) -> Witness | None:
    """Bets on each block of sums of `width` values. The stakes depend on the blocks' totals."""
    cuts = histogram.cuts(_BLOCK * width)
    cuts = cuts[cuts <= histogram.size]
    totals = np.diff(histogram.below(cuts)).astype(float)
    if not len(totals):
        return None
    padded = np.pad(totals, 1)
    if not cuts[0]:
        padded[0] = totals[0]
    reach = cuts[-1] + _BLOCK * width
    padded[-1] = totals[-1] if reach > histogram.size else 0
    before, after = padded[:-2], padded[2:]
    staked = (
        (totals > 1) & (totals < _FULLEST) & ((before - after) ** 2 <= _STEEP**2 * (before + after))
    )
    if not staked.any():
        return None
    starts, stakes = cuts[:-1][staked], np.cbrt((before + totals + after)[staked]) ** -2
    variance = 1.5 / _BLOCK * np.sum(stakes**2 * (totals * (totals - 1))[staked])
    stakes *= math.sqrt(-2 * math.log(level) / variance)
    falling, rising = np.zeros((2, len(starts)))
    for first in range(0, len(starts), _CHUNK):
        some = slice(first, first + _CHUNK)
        running = histogram.below(starts[some] + width * np.arange(_BLOCK + 1)[:, None])
        falling[some] = _log_winnings(running[1:] - running[0], stakes[some])
        rising[some] = _log_winnings(running[-1] - running[-2::-1], stakes[some])
    # The mode lies in one of these blocks, which is then left out, or between two.
    left, right = np.append(0, rising.cumsum()), np.append(falling[::-1].cumsum()[::-1], 0)
    log_evalue = float(min((left + right).min(), (left[:-1] + right[1:]).min()))
    if log_evalue <= 0:
        return None
    start = int(starts[np.minimum(falling, rising).argmax()])
    counts = np.diff(histogram.below(start + width * np.arange(_BLOCK + 1)))
    values = histogram.values(start, start + _BLOCK * width)
    units = "values" if width == 1 else f"runs of {words.number(width)} values"
    text = (
        f"the counts are too rough: neighbouring {units} differ by more than chance allows, as "
        f"among {named(values)}, where they had from {words.number(int(counts.min()))} to "
        f"{words.number(int(counts.max()))} samples"
    )
    most, mean = int(counts.max()), float(counts.mean())
    return Witness("roughness", -log_evalue, text, most, mean, (values,))


def _log_winnings(running: IntArray, stakes: FloatArray) -> FloatArray:
    """Row i - 1 holds the total of each block's first i counts. The last of them is bet on."""
    totals = running[1:]
    keys = totals * _BLOCK + (_RANKS - 1)
    if totals.max() < _TABLED:
        table = _first_excess_pairs()
    else:
        distinct, inverse = np.unique(keys, return_inverse=True)
        table, keys = _keyed_excess_pairs(distinct), inverse.reshape(keys.shape)
    floors, means = (column.take(keys) for column in table)
    above = np.maximum(totals - running[:-1] - floors, 0)
    stakes = stakes / np.maximum(2 * stakes * means, 1)
    winnings: FloatArray = np.log1p(stakes * (above * (above - 1) - means)).sum(axis=0)
    return winnings


@cache
def _first_excess_pairs() -> tuple[FloatArray, FloatArray]:
    return _keyed_excess_pairs(np.arange(_TABLED * _BLOCK))


def _keyed_excess_pairs(keys: IntArray) -> tuple[FloatArray, FloatArray]:
    return excess_pairs(keys // _BLOCK, keys % _BLOCK + 1)


def excess_pairs(totals: IntArray, ranks: IntArray) -> tuple[FloatArray, FloatArray]:
    """A floor c, and the mean of (X - c)(X - c - 1) above it, for X ~ Binomial(total, 1 / rank)."""
    chance, mean = 1 / ranks, totals / ranks
    floor = np.maximum(np.floor(mean - 0.5), 0)
    tail = binomial.at_least(floor + 1, totals, chance)
    first = (floor + 1) * (1 - chance) * (tail - binomial.at_least(floor + 2, totals, chance))
    lead = mean - floor
    second = mean * (1 - chance) * tail + first * (1 - lead - chance)
    return floor, second + (2 * lead - 1) * first + lead * (lead - 1) * tail


def heaping(histogram: Histogram) -> Witness | None:
    """Every second value, or fifth, or tenth, is more common than those between."""
    places, counts, samples = histogram.places, histogram.counts, histogram.samples
    cycle = math.lcm(*_PERIODS)
    remainders = np.bincount(places % cycle, counts, cycle)
    log_evalue, period, residue, heaped = 0.0, 0, 0, 0
    for trial in _PERIODS:
        totals = remainders.reshape(-1, trial).sum(axis=0)
        fullest = int(totals.argmax())
        for growth in _GROWTHS:
            gain, cost = math.log(growth), math.log1p((growth - 1) / trial)
            score = totals[fullest] * gain - samples * (cost + _ROUNDING)
            score -= math.log(len(_PERIODS) * len(_GROWTHS) * trial)
            if score > log_evalue:
                score -= _best_stretch(histogram, trial, fullest, gain, cost)
            if score > log_evalue:
                log_evalue, period, residue = float(score), trial, fullest
                heaped = int(counts[places % trial == fullest].sum())
    if not period:
        return None
    modulus = period * histogram.domain.values.step
    rest = histogram.values(residue, residue + 1)[0] % modulus
    which = (
        f"values that leave {rest} when divided by {modulus}" if rest else f"multiples of {modulus}"
    )
    if modulus == 2:
        which = "odd values" if rest else "even values"
    share = heaped / samples
    text = (
        f"{which} are heaped: they hold {percent(share, 1 / period)} of the samples, against "
        f"{percent(1 / period, share)} of the values"
    )
    gap = share - 1 / period - 2 * int(counts.max()) / samples
    return Witness("heaping", -log_evalue, text, heaped, samples / period, gap=gap, period=period)


def _best_stretch(
    histogram: Histogram, period: int, residue: int, gain: float, cost: float
) -> float:
    """The most that is won from one marked value to the next, which is where the mode may lie."""
    marks = (
        np.arange(histogram.start // period - 1, histogram.stop // period + 2) * period + residue
    )
    before, through = histogram.below(marks), histogram.below(marks + 1)
    marked = through - before
    winnings = (marked[1:] + marked[:-1]) * gain - (through[1:] - before[:-1]) * cost
    return float(winnings.max(initial=0))
