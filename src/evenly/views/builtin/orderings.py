"""The views of shuffles. Positions count from 1."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import accumulate

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.domains.orderings import Permutations
from evenly.views.builtin import causes
from evenly.views.builtin.ordering_tables import MOST_FIXED, count_orderings
from evenly.views.check import Cell, Check, Subject, Totals, spread_of
from evenly.views.family import Coverage, Tables, ViewFamily, by_digits

_MOST_CELLS = 2**20
_RISES = (
    "an item placed before the next one of the original order",
    "neighbours in their original order",
)


class OrderingViews(ViewFamily):
    names = ("items by position", "neighbours", "parity", "fixed points", "cycles", "rises")

    def __init__(self, domain: Permutations) -> None:
        self.items, items = domain.items, len(domain.items)
        groups = min(items, max(4, _MOST_CELLS // items))
        self.grouped = groups < items
        self.group_of = np.arange(items) * groups // items
        self.group_sizes = np.bincount(self.group_of)
        self.group_starts = self.group_sizes.cumsum() - self.group_sizes
        how = f", with the items in {groups:,} groups" if self.grouped else ""
        self.coverage = Coverage(f"every position{how}", items, groups)

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        return by_digits(partial(count_orderings, self.group_of), codes, counts)

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        yield from self._cycles(tables["cycles"], tables["positions"], samples)
        positions = self._positions(tables["positions"], samples)
        yield positions
        yield self._fixed_points(tables["fixed"], samples)
        yield from self._rises(tables["rises"], samples)
        if not self.grouped:
            yield self._neighbours(tables["neighbours"], samples)
        if len(self.items) >= 8:
            yield self._blocks(positions, samples)
        yield from (spread_of(positions), spread_of(positions, "permutation"))

    def _positions(self, table: IntArray, samples: int) -> Check:
        def subject(place: int, group: int) -> Subject:
            start = self.group_starts[group]
            named, labels = item_span(self.items, start, start + self.group_sizes[group])
            return f"{named} in position {place + 1}", (place + 1, *labels)

        return Check(
            "items by position",
            table,
            samples,
            self.group_sizes / len(table) if self.grouped else 1 / len(table),
            subject,
            share=2,
            covers=True,
            partition=True,
            most_named=3,
            plotted=True,
        )

    def _blocks(self, positions: Check, samples: int) -> Check:
        """A quarter of the items in a quarter of the positions: a hypergeometric count."""
        items, groups = positions.observed.shape
        rows, columns = np.arange(5) * items // 4, np.arange(5) * groups // 4
        edges = np.append(self.group_starts, items)[columns]
        places, chosen = np.diff(rows)[:, None] / items, np.diff(edges) / items
        by_rows = np.add.reduceat(positions.observed, rows[:-1])

        def subject(row: int, column: int) -> Subject:
            named, _ = item_span(self.items, edges[column], edges[column + 1])
            return f"{named} in positions {rows[row] + 1} to {rows[row + 1]}", ()

        def remark(cells: list[Cell]) -> Subject:
            """The cell of the block that leans furthest the same way."""
            row, column = cells[0]
            block = slice(*rows[row : row + 2]), slice(*columns[column : column + 2])
            excess = (positions.observed - positions.expected)[block]
            place, group = np.unravel_index((excess * excess.sum()).argmax(), excess.shape)
            named, labels = positions.subject(int(rows[row] + place), int(columns[column] + group))
            how = "common" if excess.sum() > 0 else "rare"
            return f"where an item ends up depends on where it began, and {named} is {how}", labels

        return Totals(
            "items by position",
            np.add.reduceat(by_rows, columns[:-1], axis=1),
            samples * items,
            places * chosen,
            subject,
            most_named=1,
            remark=remark,
            variances=hypergeometric_variance(items, places, chosen) * samples,
        )

    def _neighbours(self, table: IntArray, samples: int) -> Check:
        items = len(table)

        def subject(first: int, other: int) -> Subject:
            pair = self.items[first], self.items[other + (other >= first)]
            return f"item {words.label(pair[0])} just before {words.label(pair[1])}", pair

        distinct = table[~np.eye(items, dtype=bool)].reshape(items, -1)
        return Check("neighbours", distinct, samples, 1 / items, subject, most_named=2)

    def _cycles(self, table: IntArray, positions: IntArray, samples: int) -> Iterator[Check]:
        items = len(self.items)
        even = int(table[items % 2 :: 2].sum())
        only = {0: "odd", samples: "even"}.get(even)
        lead = (f"only {only} permutations occur", ()) if only else None
        yield Check.of("parity", "even permutations", even, samples, 0.5, remark=lambda _: lead)

        def remark(_: list[Cell]) -> Subject | None:
            if table[1] < samples:
                return None
            # Such a shuffle puts each of the other items in a position equally often.
            own = self.group_of[:, None] == np.arange(len(self.group_sizes))
            fits = causes.cells_fit(positions, samples, (self.group_sizes - own) / (items - 1))
            cause = ", as when a shuffle never swaps an item with itself" if fits else ""
            return f"only single cycles occur{cause}", ()

        yield Check.of("cycles", "single cycles", table[1], samples, 1 / items, remark=remark)
        # The i-th item closes a cycle with chance 1/i, whatever the others do.
        closing = 1 / np.arange(1, items + 1)
        chance, variance = float(closing.mean()), float(closing @ (1 - closing)) * samples
        cycles = int(table @ np.arange(items + 1))
        yield Totals.of("cycles", "cycles", cycles, samples * items, chance, variances=variance)

    def _fixed_points(self, table: IntArray, samples: int) -> Check:
        most = min(MOST_FIXED, len(self.items))

        def subject(_: int, fewer: int) -> Subject:
            some = f"{fewer + 1} or more items in their" if fewer else "an item in its"
            return f"orderings with {some} original place", ()

        at_least = table[::-1].cumsum()[::-1][None, 1 : most + 1]
        chances = fixed_point_tails(len(self.items))[1 : most + 1]
        return Check("fixed points", at_least, samples, chances, subject, most_named=1)

    def _rises(self, table: IntArray, samples: int) -> Iterator[Check]:
        """Both counts are Eulerian. A riffle at most doubles the number of rising sequences."""
        items = len(self.items)
        rising = items - table[1] / samples
        too_few = (
            f"an ordering has {rising:.3g} rising sequences on average, not {(items + 1) / 2:g}, "
            "as after too little shuffling"
        )
        yield Totals(
            "rises",
            table[None, ::-1],
            samples * (items - 1),
            0.5,
            lambda _, by_position: (_RISES[by_position], ()),
            share=2,
            most_named=1,
            remark=lambda cells: (
                (too_few, ()) if cells[0][1] == 0 and rising < items / 2 + 0.5 else None
            ),
            variances=(items + 1) / 12 * samples,
        )


def item_span(items: Sequence[Hashable], start: int, stop: int, noun: str = "item") -> Subject:
    first, last = items[start], items[stop - 1]
    if stop - start == 1:
        return f"{noun} {words.label(first)}", (first,)
    return f"{noun}s {words.label(first)} to {words.label(last)}", (first, last)


def hypergeometric_variance(
    items: int, drawn: float | FloatArray, marked: float | FloatArray
) -> float | FloatArray:
    """For the marked items among those drawn, both given as parts of all the items."""
    return drawn * (1 - drawn) * marked * (1 - marked) * (items**2 / (items - 1))


@lru_cache(16)
def fixed_point_tails(items: int) -> FloatArray:
    """The chance of at least 0, 1, 2... fixed points. Past 60 items no float can tell a change."""
    items = min(items, 60)
    derangements = list(accumulate(range(1, items + 1), lambda d, n: n * d + (-1) ** n, initial=1))
    ways = [math.comb(items, fixed) * derangements[items - fixed] for fixed in range(items + 1)]
    return np.array([sum(ways[fixed:]) / math.factorial(items) for fixed in range(items + 1)])
