"""A tail from random tables, drawn until enough of them are as extreme as this one.

The draws are seeded, so each outcome has one fixed error. A margin covers what those errors add to
the false-alarm rate. docs/proofs/comparisons.md says why.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from evenly.compiled.threads import in_parallel, thread_count
from evenly.core.arrays import FloatArray
from evenly.tails import binomial
from evenly.tails.tables.laws import CellScore, Table, generator, tie_margin
from evenly.tails.tables.lumps import UNLUCKY_SEEDS, likeliest_outcome, with_margin

_CELLS_IN_ALL = 16_000_000
_CELLS_AT_ONCE = 1 << 16
_FEWEST_DRAWS = 800
_MOST_DRAWS = 600_000
_FIRST_DRAWS = 2048


def affordable_draws(table: Table) -> int:
    """How many tables may be drawn: 0 if too few to be of use."""
    draws = min(_CELLS_IN_ALL // int(table.cells.sum()), _MOST_DRAWS)
    return draws if draws >= _FEWEST_DRAWS and table.law.can_draw else 0


class Simulation:
    def __init__(self, table: Table, score: CellScore, level: float = 1.0) -> None:
        """Drawing stops early, with some figure above the level, once the answer must be so."""
        self._level, self._floor = level, 0.0
        self._law, self._score, self._statistic = table.law, score, table.statistic(score)
        self._sizes, self._counts = table.one_by_one()
        self._draws = affordable_draws(table)

    @property
    def is_lumpy(self) -> bool:
        """Whether an outcome may be too likely for the errors to average out."""
        return self._likeliest > 1 / self._draws

    def upper_limit(self) -> float:
        """A confidence limit on the tail. All outcomes share the draws, so one limit decides."""
        enough = min(max(100, self._draws // 200), 600)
        extreme, drawn = self._count(enough, np.random.default_rng(0))
        return max(self._floor, float(binomial.chance_at_most(extreme, drawn, UNLUCKY_SEEDS)))

    def pvalue(self) -> float:
        """Besag and Clifford's, plus Bernstein's margin. Each outcome has draws of its own."""
        enough = max(100, self._draws // 1000)
        extreme, drawn = self._count(enough, generator(self._counts))
        tail = extreme / drawn if extreme == enough else (extreme + 1) / (drawn + 1)
        return max(self._floor, with_margin(tail, self._likeliest))

    @cached_property
    def _likeliest(self) -> float:
        return likeliest_outcome(self._law, self._sizes, 1e-6 / self._draws)

    def _count(self, enough: int, rng: np.random.Generator) -> tuple[int, int]:
        """The extreme tables and all tables, up to the one that makes enough."""
        extreme = drawn = 0
        for statistics in self._statistics(rng):
            places = np.flatnonzero(statistics >= self._statistic - tie_margin(self._statistic))
            places = drawn + 1 + places[: enough - extreme]
            # Each count so far, less four standard deviations, is a floor for the answer.
            fewest = np.maximum(np.sqrt(extreme + 1 + np.arange(len(places))) - 2, 0) ** 2
            self._floor = float(np.max(fewest / places, initial=self._floor))
            extreme, drawn = extreme + len(places), drawn + len(statistics)
            if extreme == enough:
                return enough, int(places[-1])
            if self._floor > self._level:
                break
        return extreme, drawn

    def _statistics(self, rng: np.random.Generator) -> Iterator[FloatArray]:
        law, sizes, draws = self._law, self._sizes, self._draws

        def of_block(block: tuple[int, np.random.Generator]) -> FloatArray:
            statistics: FloatArray = np.sum(self._score(law.draw(sizes, *block), sizes), axis=1)
            return statistics

        at_once = max(16, _CELLS_AT_ONCE // len(sizes))
        first = min(at_once, _FIRST_DRAWS)
        yield of_block((first, rng.spawn(1)[0]))
        step = at_once * thread_count()
        for done in range(first, draws, step):
            # Each block has its own generator, so the number of threads changes nothing.
            starts = range(done, min(done + step, draws), at_once)
            blocks = [(min(at_once, draws - start), rng.spawn(1)[0]) for start in starts]
            yield np.concatenate(in_parallel(of_block, blocks))
