"""Bounds that settle a clear case without an inversion. docs/proofs/shortcuts.md has the proofs."""

import math

import numpy as np

from evenly.core.evidence import pvalue_from_log
from evenly.core.words import SMALLEST_PVALUE
from evenly.tails import poisson, score_tails
from evenly.tails.scores import Pairs, Score
from evenly.tails.worst_case import even_split

_MOST_SAMPLES = 10**11
"""Up to here, rounding errors in an exponent are far below 1."""
_MANY_VALUES = 64
"""From here on, the tilt of one cell is too slight to give weight to the counts left out."""
_AMPLE_NATS = 40


def least_pairs_tail(score: Pairs, total: int, side: int) -> float:
    """A lower bound on a uniform source's tail, from the first four moments of its pairs."""
    size, samples = score.domain_size, score.samples
    edges, triples, quadruples = (math.comb(samples, members) for members in (2, 3, 4))
    if size < 2 or edges < 8 * size or samples < 32 or samples > _MOST_SAMPLES:
        return 0.0
    chance = 1 / size
    each, triangles = chance * (1 - chance), triples * chance
    variance = edges * each
    third = each * (edges * (1 - 2 * chance) + 6 * triangles)
    fourth = edges * (1 - 6 * each) + 36 * triangles * (1 - 2 * chance)
    fourth = each * (fourth + 72 * quadruples * chance**2)
    deviate = ((total + score.fewest) * size - edges) / size / math.sqrt(variance)
    return _least_beyond(side * deviate, side * third / variance**1.5, 3 + fourth / variance**2)


def _least_beyond(deviate: float, skewness: float, kurtosis: float) -> float:
    """The mass above the deviate in the law on three points that has these moments."""
    point = max(deviate, 0.0)
    if (room := 1 + point * (skewness - point)) <= 0:
        return 0.0
    product = ((skewness - point) ** 2 + point * skewness - kurtosis) / room
    middle = (skewness - point - point * product) / 2
    reach = math.sqrt(middle**2 - product)
    low, high = middle - reach, middle + reach
    return (1 + point * low) / ((high - point) * (high - low))


def most_chance_of_evenest(score: Pairs) -> float:
    """An upper bound on the chance that a uniform source gives the fewest pairs possible."""
    size, samples = score.domain_size, score.samples
    if samples <= size:
        return max(math.exp(-min(math.comb(samples, 2), 99 * size) / size), SMALLEST_PVALUE)
    if samples > _MOST_SAMPLES:
        return 1.0
    each, spare = divmod(samples, size)
    ways = math.lgamma(size + 1) - math.lgamma(spare + 1) - math.lgamma(size - spare + 1)
    ways += math.lgamma(samples + 1) - size * math.lgamma(each + 1) - spare * math.log(each + 1)
    return max(1.01 * math.exp(ways - samples * math.log(size)), SMALLEST_PVALUE)


def most_miss(score: Score, total: int, distance: float) -> float:
    """An upper bound on P(sum <= total) for every source at this distance or more."""
    size, samples = score.domain_size, score.samples
    if not (score.convex and _MANY_VALUES <= size <= score_tails.LARGEST_DOMAIN):
        return 1.0
    if distance > 0.45 or not 2 <= samples <= _MOST_SAMPLES:
        return 1.0
    levels = even_split(size, distance)
    point = score_tails.untilted(score, levels)
    (variance, shared), (_, count_variance) = point.covariance.tolist()
    shortfall, slope = float(point.offset[0]) - total, shared / count_variance
    variance -= slope * shared
    log_total = poisson.log_pmf_at_mean(samples)
    if variance < 1 or shortfall <= math.sqrt(-2 * log_total * variance):
        return 1.0
    # Any tilt gives a bound. This one is best for a normal sum.
    rate = min(shortfall / variance, math.sqrt(2 * _AMPLE_NATS / variance))
    tilt, mean = np.array([-rate, rate * slope]), samples / size
    heights, slopes = [], []
    for level, group in zip(levels, point.groups, strict=True):
        cells, log_weight = group.tilted(tilt)
        own = samples * level.probability
        slopes.append((float(cells.outcomes[1] @ cells.chances) + score.centre) / own - 1)
        heights.append(log_weight / cells.number + slopes[-1] * (mean - own))
    if slopes[0] > slopes[1]:
        return 1.0
    log_bound = size * max(heights) + (slopes[0] - slopes[1]) * distance * samples
    log_bound += rate * (total - slope * (samples % size)) - log_total
    return pvalue_from_log(log_bound)
