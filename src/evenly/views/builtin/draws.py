"""The views of draws without replacement."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, IntArray, histogram
from evenly.domains.orderings import Draws
from evenly.views.builtin.orderings import hypergeometric_variance, item_span
from evenly.views.check import Check, Subject, Totals, spread_of
from evenly.views.family import Coverage, Tables, ViewFamily, by_digits, in_blocks

_MOST_PAIRED_BALLS = 1024
_MOST_PAIRED_DRAWN = 64
_CUTS = 16


class DrawViews(ViewFamily):
    def __init__(self, domain: Draws) -> None:
        self.items, self.drawn, self.balls = domain.items, domain.drawn, domain.pool.size
        self.paired = self.balls <= _MOST_PAIRED_BALLS and 2 <= self.drawn <= _MOST_PAIRED_DRAWN
        self.cuts = np.array(sorted({self.balls * i // _CUTS for i in range(_CUTS)} - {0}))
        pairs = ["pairs of balls"] if self.paired else []
        self.names = ("single balls", *pairs, "ranges of balls", "consecutive balls")
        self.coverage = Coverage("every single ball", self.balls + 1, self.balls)

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        firsts, seconds = np.triu_indices(self.drawn if self.paired else 0, 1)

        def of_block(rows: Array) -> Tables:
            rows = rows.astype(np.intp)
            pairs = rows[:, firsts] * self.balls + rows[:, seconds]
            return {
                "balls": histogram(rows, self.balls),
                "pairs": histogram(pairs, self.balls**2 if self.paired else 0),
                "consecutive": np.array([(np.diff(rows) == 1).sum()]),
            }

        cells = self.drawn + len(firsts)
        return by_digits(lambda rows: in_blocks(of_block, rows, cells), codes, counts)

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        balls = Check(
            "single balls",
            tables["balls"][:, None],
            samples,
            self.drawn / self.balls,
            lambda ball, _: item_span(self.items, ball, ball + 1, "ball"),
            share=3,
            covers=True,
            separate_rows=True,
            plotted=True,
        )
        yield balls
        yield from self._arrangement(tables, samples)
        if self.paired:
            yield self._pairs(tables["pairs"], samples)
        # Drawing without replacement can only lower the mean of the Bayes factor.
        pooled = Check(
            balls.name,
            tables["balls"][None],
            samples * self.drawn,
            1 / self.balls,
            lambda _, ball: balls.subject(ball, 0),
            partition=True,
        )
        yield replace(spread_of(pooled), covers=True)

    def _arrangement(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        """The balls below a cut, and those that follow another, are hypergeometric counts."""
        drawn, balls = self.drawn, self.balls
        below = self.cuts / balls
        yield Totals(
            "ranges of balls",
            tables["balls"].cumsum()[None, self.cuts - 1],
            samples * drawn,
            below,
            lambda _, cut: item_span(self.items, 0, self.cuts[cut], "ball"),
            most_named=1,
            variances=hypergeometric_variance(balls, drawn / balls, below) * samples,
        )
        if drawn > 1:
            adjacent, seen = (drawn - 1) / balls, tables["consecutive"].item()
            variance = hypergeometric_variance(balls, drawn / balls, adjacent) * samples
            name, what = "consecutive balls", "two consecutive balls"
            yield Totals.of(name, what, seen, samples * drawn, adjacent, variances=variance)

    def _pairs(self, table: IntArray, samples: int) -> Check:
        firsts, seconds = np.triu_indices(self.balls, 1)

        def subject(_: int, index: int) -> Subject:
            pair = self.items[firsts[index]], self.items[seconds[index]]
            return f"balls {words.label(pair[0])} and {words.label(pair[1])} together", pair

        chance = self.drawn * (self.drawn - 1) / (self.balls * (self.balls - 1))
        observed = table[None, firsts * self.balls + seconds]
        return Check("pairs of balls", observed, samples, chance, subject, share=2, most_named=2)
