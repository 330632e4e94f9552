"""Goldreich and Ron's test of expansion: do short random walks end uniformly?

docs/theory.md has the proof.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from evenly.core import words
from evenly.core.arrays import IntArray
from evenly.core.errors import InputError
from evenly.core.settings import DELTA, EPSILON, Settings, random_generator
from evenly.core.verdict import Verdict
from evenly.counting.dispatch import profile_of
from evenly.questions.uniformity.sizes import SettledSizes
from evenly.report.base import Judged, Panel, Row
from evenly.tails.critical_values import usual_pairs
from evenly.tails.pairs import PairDistribution
from evenly.tails.scores import Pairs
from evenly.textbook.graphs import Graph, as_graph

_TRAPPED_DISTANCE = 0.4
"""How far from uniform the walks end, if they stay in half the graph 9 times in 10."""
_LEAK = 0.05
"""A set traps them if a whole walk from within it leaves it with at most this chance."""
_MOST_QUERIES = 10**11
_MOST_WALKS = 10**8
"""From one start. Their ends must fit in memory."""
_WALKS_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Walks:
    """`each` walks of `steps` lazy steps from each of `starts` vertices."""

    starts: int
    each: int
    steps: int
    level: float
    """The chance of a false alarm at one start."""

    @classmethod
    def planned(cls, size: int, gap: float, epsilon: float, delta: float) -> Self:
        starts = math.ceil(math.log(delta / 2) / math.log1p(-epsilon / 2))
        level = delta / 2 / starts
        sizes = SettledSizes(Pairs, size, level, delta / 2).least(_TRAPPED_DISTANCE)
        assert sizes
        # By then all the ends together are within delta / 2 of uniform ones.
        surprise = math.log(starts * sizes[0] * math.sqrt(size) / delta)
        steps = math.ceil(surprise / -math.log1p(-gap)) if gap < 1 else 1
        if (queries := starts * sizes[0] * steps // 2) > _MOST_QUERIES:
            raise InputError(
                f"the walks would follow {words.number(queries)} edges, past the limit of 10^11: "
                "raise the gap or epsilon"
            )
        if sizes[0] > _MOST_WALKS:
            raise InputError(
                f"a graph of this size needs {words.number(sizes[0])} walks at once, past the "
                "limit of 10^8"
            )
        return cls(starts, sizes[0], steps, level)


@dataclass(frozen=True)
class ExpansionResult(Judged):
    verdict: Verdict
    queries: int
    """How many times an edge was followed."""
    size: int
    gap: float
    settings: Settings
    walks: Walks
    start: int
    """The vertex whose walks ended least evenly."""
    pairs: int
    """How many pairs of those walks ended together."""

    @property
    def smallest_set(self) -> int:
        """A pass speaks for sets of at least this many vertices, and at most half of them."""
        return math.ceil(self.settings.epsilon * self.size)

    @property
    def leaving(self) -> float:
        """It rules out one whose edge slots lead out of it in no more than this share."""
        return 2 * _LEAK / self.walks.steps

    def to_dict(self) -> dict[str, Any]:
        names = "passed", "queries", "size", "gap", "smallest_set", "leaving", "start", "pairs"
        budget = {"epsilon": self.settings.epsilon, "delta": self.settings.delta}
        return {"verdict": self.verdict.value} | budget | {n: getattr(self, n) for n in names}

    def headline(self) -> str:
        if self.passed:
            return "the graph has no large set with few edges leaving it"
        return f"the graph's gap is below {self.gap:g}"

    def rows(self) -> Iterator[Row]:
        walks, expected = self.walks, PairDistribution(self.size, self.walks.each).mean
        yield "read", f"{words.counted(self.queries, 'edge')}, among {self.size:,} vertices"
        yield "walks", f"{walks.each:,} of {walks.steps:,} steps from up to {walks.starts:,} starts"
        if self.passed and self.smallest_set > self.size // 2:
            yield "rules out", "nothing, as no set has from epsilon to half of the vertices"
        elif self.passed:
            sizes = f"{self.smallest_set:,} to {self.size // 2:,} vertices"
            share = words.rounded_down(100 * self.leaving)
            yield "rules out", f"a set of {sizes} with at most {share}% of its edges leaving it"
        else:
            found = f"{words.counted(self.pairs, 'pair')} of the walks from vertex {self.start}"
            yield "finding", f"{found} ended together, against {words.number(expected)} expected"

    def panels(self) -> list[Panel]:
        from evenly.report.pictures.pairs import pairs_panel

        return [pairs_panel(self.size, self.walks.each, self.pairs, 2 * self.walks.level)]


def expansion(
    neighbours: Any,
    gap: float,
    *,
    size: int | None = None,
    degree: int | None = None,
    epsilon: float = EPSILON,
    delta: float = DELTA,
    rng: int | np.random.Generator = 0,
) -> ExpansionResult:
    """Test whether an undirected graph expands, by following about sqrt(n) edges.

    Args:
        neighbours: An n by d array of each vertex's neighbours, with -1 for none; a SciPy sparse
            adjacency matrix; or a function `f(vertices, slots)` of two arrays, whose edges are
            taken to be symmetric.
        gap: Of the lazy walk: half the usual spectral gap. A graph that has it is rejected with
            chance at most delta.
        size, degree: The n and d of a function.
        epsilon: A pass rules out a nearly closed set that holds from this share of the vertices to
            half of them. A graph that has one passes with chance at most delta.
        rng: A seed or a NumPy generator.

    >>> cycle = (np.arange(1000)[:, None] + [-1, 1]) % 1000
    >>> print(expansion(cycle, gap=0.1).verdict)
    fail
    """
    settings = Settings.checked(epsilon, delta)
    if not isinstance(gap, Real) or not 1e-9 <= float(gap) <= 1:
        raise InputError(f"gap must be from 1e-9 to 1, not {words.label(gap)}")
    if settings.epsilon > 0.5:
        raise InputError(f"epsilon must be at most 0.5, as the sets are, not {epsilon:g}")
    generator = random_generator(rng)
    graph = as_graph(neighbours, size, degree)
    walks = Walks.planned(graph.size, float(gap), settings.epsilon, settings.delta)
    _, allowed = usual_pairs(graph.size, walks.each, walks.level)
    at_once, queries, most, start = max(_WALKS_AT_ONCE // walks.each, 1), 0, 0, 0
    for done in range(0, walks.starts, at_once):
        starts = generator.integers(graph.size, size=min(at_once, walks.starts - done))
        ends, moves = _walked(graph, starts.repeat(walks.each), walks.steps, generator)
        queries += moves
        pairs = [profile_of(own).pairs for own in ends.reshape(len(starts), -1)]
        most, start = max((most, start), *zip(pairs, starts.tolist(), strict=True))
        if most > allowed:
            break
    verdict = Verdict.FAIL if most > allowed else Verdict.PASS
    return ExpansionResult(verdict, queries, graph.size, float(gap), settings, walks, start, most)


def _walked(
    graph: Graph, vertices: IntArray, steps: int, rng: np.random.Generator
) -> tuple[IntArray, int]:
    """The ends of lazy walks, and how often they moved. Each moves on half its steps, by chance."""
    moves = rng.binomial(steps, 0.5, len(vertices))
    # With the longest walks first, those that are still going are always a prefix.
    order = np.argsort(-moves, kind="stable")
    places = vertices[order]
    for going in len(moves) - np.bincount(moves).cumsum()[:-1]:
        places[:going] = graph.step(places[:going], rng.integers(graph.degree, size=going))
    vertices[order] = places
    return vertices, int(moves.sum())
