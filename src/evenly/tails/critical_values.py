"""Tails turned round: the sum that has a given tail, and the distance that a sum rules out."""

import math
from functools import lru_cache

from evenly.tails import score_tails
from evenly.tails.scores import Pairs, Score
from evenly.tails.search import deviate, least_reaching
from evenly.tails.worst_case import worst_miss

_DISTANCE_STEPS = 4000
"""Distances are searched on a logarithmic scale, with this many steps to a factor of e."""


@lru_cache(maxsize=4096)
def highest_accepted(score: Score, level: float) -> int:
    """The greatest sum whose upper tail under uniformity exceeds the level."""
    return _crossing(score, level, score_tails.ABOVE) - 1


def lowest_accepted(score: Score, level: float) -> int:
    """The least sum whose lower tail under uniformity exceeds the level."""
    return _crossing(score, level, score_tails.BELOW)


def _crossing(score: Score, level: float, side: int) -> int:
    mean, spread = score_tails.moments(score)
    goal = side * deviate(level)
    skew = (goal**2 - 1) * max(score.grain / 6, spread**2 / (3 * mean + 1e-300))
    found = least_reaching(
        lambda total: side * deviate(score_tails.tail(score, total, side, ())) - goal,
        round(mean + goal * spread + skew),
        max(spread, 1),
        slack=spread / 2000,
    )
    assert found is not None
    return found


def distance_ruled_out(score: Score, total: int, miss: float, highest: float) -> float:
    """The least distance at which no source scores so low but with chance `miss`.

    It is `highest` if no smaller distance is ruled out.
    """
    if worst_miss(score, total, highest, miss) > miss:
        return highest

    def distance(steps: int) -> float:
        return highest * math.exp(steps / _DISTANCE_STEPS)

    goal = deviate(miss)
    mean, spread = score_tails.moments(score)
    pairs = score.samples**2 / score.domain_size / 2
    signal = max((total - mean) / (spread + 1e-9) + goal, 0.1)
    guess = math.sqrt(signal / math.sqrt(pairs)) / 2
    steps = least_reaching(
        lambda steps: deviate(worst_miss(score, total, distance(steps))) - goal,
        round(math.log(guess / highest) * _DISTANCE_STEPS),
        _DISTANCE_STEPS / (2 * max(goal, 1) + 1),
        lowest=-25 * _DISTANCE_STEPS,
        highest=0,
        slack=4,
    )
    return distance(steps or 0)


def usual_pairs(domain_size: int, samples: int, tail: float) -> tuple[int, int]:
    """The fewest and the most pairs of a uniform source, but for this chance at each end."""
    score = Pairs(domain_size, samples)
    return score.fewest + lowest_accepted(score, tail), score.fewest + highest_accepted(score, tail)
