"""The views of shuffles. Positions count from 1."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from evenly.compiled.jit import aligned, kernel
from evenly.compiled.policy import worth_compiling
from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray, histogram
from evenly.domains.orderings import Permutations
from evenly.views.builtin import causes
from evenly.views.check import Cell, Check, Subject, Totals, spread_of
from evenly.views.family import Coverage, RowViews, in_blocks, on_threads

_MOST_FIXED = 12
_MOST_CELLS = 2**20
_LANES = 320
"""Five vectors of bytes. With a power of two, the rows would evict one another from the cache."""
_RISES = (
    "an item placed before the next one of the original order",
    "neighbours in their original order",
)


class OrderingViews(RowViews):
    """Counts these tables:

    positions   position by item, or by group of consecutive items if that would be too large
    neighbours  item by the item that follows it; empty if that would be too large
    cycles      orderings by their number of cycles
    fixed       orderings by their number of fixed points, up to _MOST_FIXED
    rises       positions followed by a later item, and items that precede the next item
    """

    tables = ("positions", "neighbours", "cycles", "fixed", "rises")
    names = ("items by position", "neighbours", "parity", "fixed points", "cycles", "rises")

    def __init__(self, domain: Permutations) -> None:
        self.items, items = domain.items, len(domain.items)
        groups = min(items, max(4, _MOST_CELLS // items))
        self.grouped = groups < items
        self.group_of = (np.arange(items) * groups // items).astype(np.uint32)
        self.group_sizes = np.bincount(self.group_of)
        self.group_starts = self.group_sizes.cumsum() - self.group_sizes
        how = f", with the items in {groups:,} groups" if self.grouped else ""
        self.coverage = Coverage(f"every position{how}", items, groups)

    def _count(self, codes: Array) -> list[IntArray]:
        # The kernel's time for a row grows as the square of its length.
        if not self.grouped and worth_compiling(codes.size):
            return on_threads(lambda rows: _by_kernel(codes[rows]), *codes.shape)
        return in_blocks(lambda rows: self._by_numpy(codes[rows]), *codes.shape)

    def _by_numpy(self, codes: Array) -> tuple[Array, ...]:
        items, groups = len(self.items), len(self.group_sizes)
        codes, places = codes.astype(np.intp), np.arange(items)
        inverse = np.empty_like(codes)
        np.put_along_axis(inverse, codes, places, axis=1)
        neighbours = np.zeros((0, 0), np.int64)
        if not self.grouped:
            pairs = codes[:, :-1] * items + codes[:, 1:]
            neighbours = histogram(pairs, items**2).reshape(items, -1)
        return (
            histogram(places * groups + self.group_of[codes], items * groups).reshape(items, -1),
            neighbours,
            histogram(_cycle_counts(codes), items + 1),
            histogram(np.minimum((codes == places).sum(axis=1), _MOST_FIXED), _MOST_FIXED + 1),
            np.array([(order[:, :-1] < order[:, 1:]).sum() for order in (codes, inverse)]),
        )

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
        most = min(_MOST_FIXED, len(self.items))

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


def _cycle_counts(codes: IntArray) -> IntArray:
    """Count the items that are the least of their cycle, looking twice as far round each time."""
    rows, items = codes.shape
    ahead = (codes + np.arange(rows)[:, None] * items).ravel()
    least = own = np.arange(codes.size)
    for _ in range((items - 1).bit_length()):
        least, ahead = np.minimum(least, least[ahead]), ahead[ahead]
    cycles: IntArray = (least == own).reshape(rows, items).sum(axis=1)
    return cycles


def _by_kernel(codes: Array) -> tuple[Array, ...]:
    items = codes.shape[1]
    shapes = (items, items), (items + 1, items), items + 1, _MOST_FIXED + 1, 2
    positions, neighbours, *totals = (np.zeros(shape, np.int64) for shape in shapes)
    image = aligned((items + 1, _LANES), codes.dtype.type)
    inverses, fixed = np.empty((_LANES, items), codes.dtype), np.empty(_LANES, np.uint16)
    _tally(codes, positions, neighbours, *totals, image[:-1], image[-1], inverses, fixed)
    return positions, neighbours[:items], *totals


@kernel
def _tally(
    codes: Array,
    positions: Array,
    neighbours: Array,
    cycle_counts: Array,
    fixed_counts: Array,
    rises: Array,
    image: Array,
    after: Array,
    inverses: Array,
    fixed: Array,
) -> None:
    """Samples lie side by side, in lanes, so that one vector instruction serves many."""
    items = codes.shape[1]
    for start in range(0, len(codes), _LANES):
        rows = codes[start : start + _LANES]
        # A column at a time, each table's row stays in the first cache.
        for place in range(items):
            for lane in range(len(rows)):
                positions[place, np.uintp(rows[lane, place])] += 1
            for lane in range(len(rows)):
                image[place, lane] = rows[lane, place]
        for lane in range(len(rows)):
            before = np.uintp(items)
            for place in range(items):
                item = np.uintp(rows[lane, place])
                neighbours[before, item] += 1
                inverses[lane, item], before = place, item
        rises[0] += _ascents(rows)
        rises[1] += _ascents(inverses[: len(rows)])
        _count_fixed_points(image, fixed)
        for lane in range(len(rows)):
            fixed_counts[min(fixed[lane], _MOST_FIXED)] += 1
        _cut_out_in_turn(image, after)
        _count_fixed_points(image, fixed)
        for lane in range(len(rows)):
            cycle_counts[fixed[lane]] += 1


@kernel
def _ascents(rows: Array) -> int:
    cells, ascents = rows.reshape(-1), np.int32(0)
    for cell in range(len(cells) - 1):
        ascents = np.int32(ascents + (cells[cell] < cells[cell + 1]))
    for row in range(len(rows) - 1):
        ascents -= rows[row, -1] < rows[row + 1, 0]
    return int(ascents)


@kernel
def _count_fixed_points(image: Array, fixed: Array) -> None:
    for lane in range(_LANES):
        fixed[lane] = 0
    for place in range(len(image)):
        for lane in range(_LANES):
            fixed[lane] += image[place, lane] == image.dtype.type(place)


@kernel
def _cut_out_in_turn(image: Array, after: Array) -> None:
    """Cut each item out of its cycle, which leaves the last of a cycle pointing at itself."""
    for item in range(len(image)):
        for lane in range(_LANES):
            after[lane] = image[item, lane]
        for later in range(item + 1, len(image)):
            for lane in range(_LANES):
                old, new = image[np.uintp(later), lane], after[lane]
                image[np.uintp(later), lane] = new if old == image.dtype.type(item) else old
