"""Values that stand out from their neighbours, as an e-value that holds for every unimodal law."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from evenly.core import words
from evenly.core.arrays import FloatArray, IntArray
from evenly.questions.shape.histogram import Histogram
from evenly.questions.shape.witness import Witness, named
from evenly.tails import binomial

_BLOCK = 16
_SCALES = 20
_STEEP = 3.5
"""A block is left out if its neighbours differ by so many standard deviations."""
_FULLEST = 2**44
"""Past this total, a block's means lose digits. Intervals see any roughness long before."""
_CHUNK = 2**10
_TABLED = 2**8
"""The means for totals below this are worked out once."""
_EDGES = np.arange(_BLOCK + 1)[:, None]
_RANKS = _EDGES[2:]

Means = Callable[[IntArray, IntArray], FloatArray]


def roughness(histogram: Histogram, level: float, aim: float) -> Witness | None:
    """Bets on blocks of values, and of sums of 2^j values. The stakes suit the level `aim`."""
    scales = min((histogram.size // _BLOCK).bit_length(), _SCALES)
    if not (filled := min(scales, (histogram.span // _BLOCK).bit_length())):
        return None
    shares = np.array([0.5, *(0.5 / (scales - 1) for _ in range(filled - 1))])
    scale, starts, stakes = _stakes(histogram, aim * shares)
    # No e-value exceeds that for a mode at the start, with means that are a little low.
    ceilings = _log_winnings(histogram, starts, 2**scale, stakes, False, least_excess_pairs)
    ceilings = np.bincount(scale, ceilings, filled) + np.log(shares)
    found = []
    for hopeful in np.flatnonzero(ceilings >= -math.log(level)).tolist():
        own = scale == hopeful
        witness = _witness(histogram, starts[own], 2 ** scale[own], stakes[own])
        found.append(witness.with_share(shares[hopeful]))
    return min(found, key=lambda witness: witness.log_pvalue, default=None)


def _stakes(histogram: Histogram, aims: FloatArray) -> tuple[IntArray, IntArray, FloatArray]:
    """The scale, start and stake of each block that is bet on. Only totals have a say."""
    lengths = _BLOCK * 2 ** np.arange(len(aims))
    firsts = histogram.start // lengths
    stops = np.minimum((histogram.stop - 1) // lengths + 1, histogram.size // lengths)
    scale = np.arange(len(aims)).repeat(stops - firsts)
    blocks = np.concatenate(list(map(np.arange, firsts, stops)))
    edges = (blocks + np.arange(-1, 3)[:, None]) * lengths[scale]
    counts = histogram.between(edges).astype(float)
    totals = counts[1]
    # At an end of the domain, a block stands in for the neighbour that it lacks.
    before = np.where(edges[0] < 0, totals, counts[0])
    after = np.where(edges[3] > histogram.size, totals, counts[2])
    gentle = (before - after) ** 2 <= _STEEP**2 * (before + after)
    staked = np.flatnonzero(gentle & (totals > 1) & (totals < _FULLEST))
    scale, stakes = scale[staked], np.cbrt((before + totals + after)[staked]) ** -2
    pairs = totals[staked] * (totals[staked] - 1)
    variances = 1.5 / _BLOCK * np.bincount(scale, stakes**2 * pairs)
    return scale, edges[1, staked], stakes * np.sqrt(-2 * np.log(aims)[scale] / variances[scale])


def _witness(
    histogram: Histogram, starts: IntArray, widths: IntArray, stakes: FloatArray
) -> Witness:
    falling, rising = (
        _log_winnings(histogram, starts, widths, stakes, mirrored, excess_pairs)
        for mirrored in (False, True)
    )
    # The mode lies in one of these blocks, which is then left out, or between two.
    left, right = np.append(0, rising.cumsum()), np.append(falling[::-1].cumsum()[::-1], 0)
    log_evalue = float(min((left + right).min(), (left[:-1] + right[1:]).min()))
    width = int(widths[0])
    edges = starts[np.minimum(falling, rising).argmax()] + width * _EDGES.ravel()
    counts, values = histogram.between(edges), histogram.values(edges[0], edges[-1])
    fewest, most = int(counts.min()), int(counts.max())
    units = "values" if width == 1 else f"runs of {words.number(width)} values"
    text = (
        f"the counts are too rough: neighbouring {units} differ by more than chance allows, as "
        f"among {named(values)}, where they had from {words.number(fewest)} to "
        f"{words.number(most)} samples"
    )
    return Witness("roughness", -log_evalue, text, most, float(counts.mean()), (values,))


def _log_winnings(
    histogram: Histogram,
    starts: IntArray,
    widths: IntArray,
    stakes: FloatArray,
    mirrored: bool,
    means_of: Means,
) -> FloatArray:
    """For each block. Of its first i counts, or if mirrored its last i, the i-th is bet on."""
    winnings = np.zeros(len(starts))
    for first in range(0, len(starts), _CHUNK):
        some = slice(first, first + _CHUNK)
        below = histogram.below(starts[some] + widths[some] * _EDGES)
        running = below[-1] - below[-2::-1] if mirrored else below[1:] - below[0]
        totals = running[1:]
        means = _tabled_means().take(totals * _BLOCK + (_RANKS - 1), mode="clip")
        if len(large := np.flatnonzero(totals >= _TABLED)):
            means.put(large, means_of(totals.take(large), large // totals.shape[1] + 2))
        above = np.maximum(totals - running[:-1] - _floors(totals / _RANKS), 0)
        capped = stakes[some] / np.maximum(2 * stakes[some] * means, 1)
        winnings[some] = np.log((1 + capped * (above * (above - 1) - means)).prod(axis=0))
    return winnings


def _floors(means: FloatArray) -> FloatArray:
    return np.maximum(np.floor(means - 0.5), 0)


@cache
def _tabled_means() -> FloatArray:
    return excess_pairs(*np.meshgrid(np.arange(_TABLED), _EDGES[1:], indexing="ij")).ravel()


def excess_pairs(totals: IntArray, ranks: IntArray) -> FloatArray:
    """The mean of (X - c)(X - c - 1) above the floor c, for X ~ Binomial(total, 1 / rank)."""
    keys, inverse = np.unique(totals * _BLOCK + (ranks - 1), return_inverse=True)
    totals, ranks = keys // _BLOCK, keys % _BLOCK + 1
    chance, mean = 1 / ranks, totals / ranks
    floor = _floors(mean)
    tail, lead = binomial.at_least(floor + 1, totals, chance), mean - floor
    first = (floor + 1) * (1 - chance) * (tail - binomial.at_least(floor + 2, totals, chance))
    means = (mean * (1 - chance) + lead * (lead - 1)) * tail + (lead - chance) * first
    return np.asarray(means[inverse])


def least_excess_pairs(totals: IntArray, ranks: IntArray) -> FloatArray:
    """Just below that, for large totals, by Edgeworth's series. It serves only to skip work."""
    chance, mean = 1 / ranks, totals / ranks
    variance, lead = mean * (1 - chance), mean - _floors(mean)
    spread = np.sqrt(variance)
    skew = 2 / math.sqrt(2 * math.pi) * spread * (lead - (1 + chance) / 3)
    return np.asarray((variance + lead * (lead - 1)) / 2 + skew - 0.05 / spread)
