"""Where a costly, increasing function crosses a level, in few evaluations."""

import math
from collections.abc import Callable
from statistics import NormalDist


def deviate(chance: float) -> float:
    """The normal deviate with this upper tail. Tails are nearly straight on this scale."""
    return -NormalDist().inv_cdf(min(max(chance, 1e-300), 1 - 1e-16))


def least_reaching(
    height: Callable[[int], float],
    guess: int,
    stride: float,
    *,
    lowest: int = 0,
    highest: float = math.inf,
    slack: float = 0,
) -> int | None:
    """The least integer whose height is 0 or more, or up to `slack` above it.

    The height should rise by about 1 over a stride. The answer is None if `highest` falls short.
    """
    below: tuple[int, float] | None = None
    above: tuple[int, float] | None = None
    last: tuple[int, float] | None = None
    point, tries = int(min(max(guess, lowest), highest)), 0
    while True:
        level, tries = height(point), tries + 1
        below, above = (below, (point, level)) if level >= 0 else ((point, level), above)
        floor = below[0] if below else lowest - 1
        ceiling = above[0] if above else highest + 1
        if ceiling - floor <= 1 or (above and ceiling - floor <= slack):
            return above[0] if above else None
        if last and (level - last[1]) * (point - last[0]) > 0:
            stride = min((point - last[0]) / (level - last[1]), 4 * stride)
        elif last:
            stride *= 4
        # A height that stays at 0 says nothing of how far its flat stretch goes.
        rise = 1 if last and level == last[1] == 0 else level
        last = point, level
        # Overshooting a little closes the bracket from both ends.
        move = -rise * stride + math.copysign(max(slack * 0.4, 0.5), -level if level else -1)
        point += round(move)
        if below and above and (not floor <= point <= ceiling or (tries > 5 and tries % 2)):
            point = (below[0] + above[0]) // 2
        point = int(min(max(point, floor + 1), ceiling - 1))
