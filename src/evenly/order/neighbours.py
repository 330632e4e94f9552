"""Do the last few samples predict the next one's cell?"""

import math
from collections.abc import Iterator

import numpy as np

from evenly.core.arrays import FloatArray
from evenly.core.shares import percent
from evenly.order.marks import Cells
from evenly.order.signs import (
    Sign,
    Trace,
    expected_in,
    inverse_shares,
    log_evalue,
    oddest_cell,
    places_back,
    shares_of,
    suspects,
)

LAGS = 8, 4
"""How far back the first way of making cells looks, and the second."""
_TABLES = sum(LAGS) + len(LAGS)
"""One for each lag, and those of triples."""
_TRIPLES_SCREEN = 3.0
"""Lower than most, so that a lattice is in doubt by the time that a live test could pass."""
_LONGEST_NAME = 14


def neighbours(ways: list[Cells], length: int) -> Iterator[Sign]:
    """Of the first so many cells. The simplest contexts come first."""
    for cells, lags in zip(ways, LAGS, strict=False):
        if length <= lags:
            return
        triples, count = _triples(cells, length, lags), len(cells.chances)
        ones, pairs, seen = np.ones(count), np.empty((lags, count, count)), length - lags
        pairs[0::2] = (ones @ triples.reshape(-1, count, count**2)).reshape(-1, count, count)
        pairs[1::2] = ones @ triples
        weights, used = inverse_shares(ones @ pairs[0])
        for lag in suspects(pairs**2 @ weights @ weights / seen - seen, (used - 1) ** 2):
            yield _of_pairs(pairs[lag], lag + 1, cells)
        last_two = triples[0].reshape(-1, count)
        pearson = (last_two**2 @ weights).reshape(1, count, count) @ weights @ weights / seen - seen
        if suspects(pearson, used**3 - 3 * used + 2, _TRIPLES_SCREEN):
            yield _of_triples(last_two, cells)


def _triples(cells: Cells, length: int, lags: int) -> FloatArray:
    """Counts by the cells 2 back, 1 back and here; then 4, 3 and here. One pass serves two lags."""
    count, here = len(cells.chances), cells.of[:length].astype(np.uint16)
    contexts = (here[:-1] * count + here[1:]) * count
    tables = np.empty((lags // 2, count**3))
    for row, lag in enumerate(range(2, lags + 1, 2)):
        keys = contexts[lags - lag : length - lag] + here[lags:]
        tables[row] = np.bincount(keys, minlength=count**3)
    return tables.reshape(-1, count, count, count)


def _of_pairs(table: FloatArray, lag: int, cells: Cells) -> Sign:
    before, after = oddest_cell(table)
    share, usual = shares_of(table, before, after)
    later = "next" if lag == 1 else f"{lag} places later"
    text = (
        f"after {cells.name(before)}, {cells.name(after)} comes {later} "
        f"{percent(share, usual)} of the time, against {percent(usual, share)} overall"
    )
    trace = _grid(table, "What follows what", f"the value {places_back(lag)}", cells)
    surprise = log_evalue(table, cells.chances) - math.log(_TABLES)
    return Sign("order: neighbours", surprise, text, share, usual, trace)


def _of_triples(table: FloatArray, cells: Cells) -> Sign:
    count = len(cells.chances)
    context, after = oddest_cell(table)
    first, second = divmod(context, count)
    share, usual = shares_of(table, context, after)
    text = (
        f"two values predict the next: after {cells.name(first)} and then {cells.name(second)}, "
        f"{cells.name(after)} comes {percent(share, usual)} of the time, against "
        f"{percent(usual, share)} overall"
    )
    title = f"Pairs that follow {cells.name(first)}"
    trace = _grid(table[first * count : (first + 1) * count], title, "the value before", cells)
    surprise = log_evalue(table, cells.chances) - math.log(_TABLES)
    return Sign("order: triples", surprise, text, share, usual, trace)


def alternation(ways: list[Cells], length: int) -> str:
    """Says so if the first so many cells alternate throughout, which explains any other sign."""
    cells = ways[-1]
    is_odd = cells.of[:length] & 1
    if (is_odd[1:] == is_odd[:-1]).any():
        return ""
    if len(cells.chances) == 2:
        return f"{cells.name(0)} and {cells.name(1)} alternate"
    return "odd and even values alternate" if cells.show_parity else ""


def _grid(table: FloatArray, title: str, context: str, cells: Cells) -> Trace:
    names = [cells.name(cell) for cell in range(len(table))]
    are_values = len(set(names)) == len(names) and max(map(len, names)) < _LONGEST_NAME
    shown = tuple(names if are_values else map(str, range(1, len(names) + 1)))
    group = "" if are_values else "group of "
    ratios = (table + 0.5) / (expected_in(table) + 0.5)
    return Trace(title, f"{group}the value", group + context, ratios, cells=shown)
