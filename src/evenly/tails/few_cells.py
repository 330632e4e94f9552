"""Tails of a convex score on two to four values, by direct summation."""

import math

import numpy as np

from evenly.core.arrays import FloatArray
from evenly.tails import binomial, poisson
from evenly.tails.cells import Levels
from evenly.tails.scores import Score, counts_within

_MOST_SAMPLES = {2: math.inf, 3: math.inf, 4: 1000}
"""By the number of values. Past these, the sum's distribution is smooth enough to invert."""
_LOG_NEGLIGIBLE = -85
_MOST_TERMS = 2000
_NEARLY_NORMAL = 10**6


def applies(score: Score) -> bool:
    return score.convex and score.samples <= _MOST_SAMPLES.get(score.domain_size, 0)


def tail(score: Score, levels: Levels, threshold: int, side: int) -> float:
    probabilities = sorted(p for values, p in levels for _ in range(values))
    summed = _tail_of_four if score.domain_size == 4 else _tail_of_last_two
    return summed(score, probabilities, threshold, side)


def _tail_of_four(score: Score, probabilities: list[float], threshold: int, side: int) -> float:
    """Given how many samples fall on the first two values, the two halves are independent."""
    samples, counts = score.samples, np.arange(score.samples + 1.0)
    scores = score.of_excess(counts - score.centre)
    chances = [np.exp(poisson.log_pmf(counts, samples * p)) for p in probabilities]

    def splits(total: int, first: FloatArray, second: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The score and chance of each split of a total, from the most uneven to the evenest."""
        half, both = total // 2 + 1, first[: total + 1] * second[total::-1]
        folded = both[:half] + both[::-1][:half]
        folded[-1] /= 2 - total % 2
        return scores[:half] + scores[total::-1][:half], folded

    low, high = poisson.likely_range(samples * sum(probabilities[:2]), _LOG_NEGLIGIBLE)
    tail = 0.0
    for total in range(low, min(high, samples) + 1):
        own_scores, own_chances = splits(total, *chances[:2])
        other_scores, other_chances = splits(samples - total, *chances[2:])
        order = slice(None, None, side)
        beyond = np.append(0, np.cumsum(other_chances[order]))
        reached = np.searchsorted(
            -side * other_scores[order], side * (own_scores - threshold), "right"
        )
        tail += own_chances @ beyond[reached]
    return tail / math.exp(poisson.log_pmf_at_mean(samples))


def _tail_of_last_two(score: Score, probabilities: list[float], threshold: int, side: int) -> float:
    *rest, second, first = probabilities
    left, room, chances = np.array([float(score.samples)]), np.array([float(threshold)]), np.ones(1)
    if rest:
        rate = score.samples * rest[0]
        low, high = poisson.likely_range(rate, _LOG_NEGLIGIBLE)
        if side < 0:
            least, most = counts_within(score, threshold)
            low, high = max(low, least), min(high, most)
        # The stride is odd, since the parity of what is left matters.
        stride = (high - low) // _MOST_TERMS | 1
        counts = np.arange(low, min(high, score.samples) + 1, stride).astype(float)
        left, room = left - counts, room - score.of_excess(counts - score.centre)
        log_chances = poisson.log_pmf(counts, rate) + poisson.log_pmf(left, score.samples - rate)
        chances = stride * np.exp(log_chances - poisson.log_pmf_at_mean(score.samples))
    # Given their total, the last two counts score less the more evenly they split it.
    edge = _last_uneven_split(score, left, room + (side < 0))
    share = first / (first + second)
    below = _at_most(edge, left, share)
    if side < 0:
        return float(chances @ np.maximum(_at_most(left - edge - 1, left, share) - below, 0))
    return float(chances @ np.minimum(below + _at_most(edge, left, second / (first + second)), 1))


def _at_most(counts: FloatArray, totals: FloatArray, chance: float) -> FloatArray:
    """The exact tail slows as the variance grows, while the deviance's normal tail closes in."""
    if not len(totals) or totals.min() * chance * (1 - chance) < _NEARLY_NORMAL:
        return binomial.at_most(counts, totals, chance)
    edges = np.clip(counts + 0.5, 0, totals)
    deviates = np.sign(totals * chance - edges) * np.sqrt(binomial.deviance(edges, totals, chance))
    return np.array([math.erfc(deviate) / 2 for deviate in deviates.tolist()])


def _last_uneven_split(score: Score, totals: FloatArray, least_score: FloatArray) -> FloatArray:
    """The largest count, up to half the total, whose split scores at least so much; or -1."""
    low, high = np.full_like(totals, -1), totals // 2 + 1
    for _ in range(int(high.max(initial=0)).bit_length() + 1):
        middle = (low + high) // 2
        scores = score.of_excess(middle - score.centre)
        scores += score.of_excess(totals - middle - score.centre)
        reached = (scores >= least_score) | (middle == low)
        low, high = np.where(reached, middle, low), np.where(reached, high, middle)
    return low
