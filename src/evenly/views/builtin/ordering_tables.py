"""Counts orderings into the tables that their views read.

positions   position by item, or by group of consecutive items if that would be too large
neighbours  item by the item that follows it; empty if the items are grouped
cycles      orderings by their number of cycles
fixed       orderings by their number of fixed points, up to MOST_FIXED
rises       positions followed by a later item, and items that precede the next item
"""

import numpy as np

from evenly.compiled.jit import aligned, kernel
from evenly.compiled.policy import worth_compiling
from evenly.core.arrays import Array, IntArray, histogram
from evenly.views.family import Tables, in_blocks, on_threads

MOST_FIXED = 12
_LANES = 320
"""Five vectors of bytes. With a power of two, the rows would evict one another from the cache."""


def count_orderings(group_of: IntArray, codes: Array) -> Tables:
    items, groups = len(group_of), int(group_of[-1]) + 1
    # The kernel's time for a row grows as the square of its length.
    if groups == items and worth_compiling(codes.size):
        return on_threads(_by_kernel, codes)
    return in_blocks(lambda rows: _by_numpy(rows.astype(np.intp), group_of, groups), codes, items)


def _by_numpy(codes: IntArray, group_of: IntArray, groups: int) -> Tables:
    items = len(group_of)
    places, inverse = np.arange(items), np.empty_like(codes)
    np.put_along_axis(inverse, codes, places, axis=1)
    neighbours = np.zeros((0, 0), np.int64)
    if groups == items:
        neighbours = histogram(codes[:, :-1] * items + codes[:, 1:], items**2).reshape(items, -1)
    positions = histogram(places * groups + group_of[codes], items * groups)
    return {
        "positions": positions.reshape(items, -1),
        "neighbours": neighbours,
        "cycles": histogram(_cycle_counts(codes), items + 1),
        "fixed": histogram(np.minimum((codes == places).sum(axis=1), MOST_FIXED), MOST_FIXED + 1),
        "rises": np.array([(order[:, :-1] < order[:, 1:]).sum() for order in (codes, inverse)]),
    }


def _cycle_counts(codes: IntArray) -> IntArray:
    """Count the items that are the least of their cycle, looking twice as far round each time."""
    rows, items = codes.shape
    ahead = (codes + np.arange(rows)[:, None] * items).ravel()
    least = own = np.arange(codes.size)
    for _ in range((items - 1).bit_length()):
        least, ahead = np.minimum(least, least[ahead]), ahead[ahead]
    cycles: IntArray = (least == own).reshape(rows, items).sum(axis=1)
    return cycles


def _by_kernel(codes: Array) -> Tables:
    items = codes.shape[1]
    shapes = (items, items), (items + 1, items), items + 1, MOST_FIXED + 1, 2
    tables = [np.zeros(shape, np.int64) for shape in shapes]
    image = aligned((items + 1, _LANES), codes.dtype.type)
    inverses, fixed = np.empty((_LANES, items), codes.dtype), np.empty(_LANES, np.uint16)
    _tally(codes, *tables, image[:-1], image[-1], inverses, fixed)
    tables[1] = tables[1][:items]  # The spare row took each ordering's first item.
    return dict(zip(("positions", "neighbours", "cycles", "fixed", "rises"), tables, strict=True))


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
            fixed_counts[min(fixed[lane], MOST_FIXED)] += 1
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
