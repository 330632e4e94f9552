"""The exact tail of a small table: list each half's fillings, then pair them up."""

import math
from typing import NamedTuple

import numpy as np

from evenly.core.arrays import FloatArray
from evenly.tails import poisson
from evenly.tails.tables.laws import CellScore, Law, Table, tie_margin

_MOST_FILLINGS = 250_000
_LOG_CHANCE_LEFT_OUT = -85.0
_LEAST_BY_DIFFERENCE, _ROUNDING = 1e-3, 1e-9


class _Cell(NamedTuple):
    size: float
    counts: range


class _Fillings(NamedTuple):
    totals: FloatArray
    scores: FloatArray
    masses: FloatArray


def exact_tail(table: Table, score: CellScore) -> float | None:
    """The chance of a statistic this large, or None if there are too many tables to list.

    Scores are convex in the count, and never negative.
    """
    law = table.law
    cells = [_cell(law, size) for size in table.one_by_one[0].tolist()]
    halves = cells[::2], cells[1::2]
    # No filling of a half's first cell is dropped, so this much is known before any is listed.
    if any(math.prod(len(cell.counts) for cell in half[:2]) > _MOST_FILLINGS for half in halves):
        return None
    statistic = table.statistic(score)
    limit, whole = statistic - tie_margin(statistic), law.log_mass_at(law.total, law.size)
    beyond = _in_one_cell if len(cells) < 4 else _in_many_cells
    if len(cells) in (3, 4):
        # The tables below a usual statistic are far fewer than those above it.
        left, right = (_fillings(law, half, score, limit) for half in halves)
        if not (left and right and len(right.totals)):
            return 1.0
        missing, lacking = law.total - left.totals, limit - left.scores
        every, above = beyond(right, missing, np.array([np.full_like(lacking, -1), lacking]))
        tail = 1 - float((left.masses * (every - above)).sum()) / math.exp(whole)
        if tail > _LEAST_BY_DIFFERENCE:
            return min(1.0, tail + _ROUNDING)
    left = _fillings(law, halves[0], score)
    if left is None or (right := _fillings(law, halves[1], score)) is None:
        return None
    masses = left.masses * beyond(right, law.total - left.totals, limit - left.scores)
    return min(1.0, float(masses.sum()) / math.exp(whole))


def _cell(law: Law, size: float) -> _Cell:
    low, high = poisson.likely_range(law.rate * size, _LOG_CHANCE_LEFT_OUT)
    return _Cell(size, range(low, int(min(high, law.total, law.capacity(size))) + 1))


def _in_one_cell(right: _Fillings, totals: FloatArray, scores: FloatArray) -> FloatArray:
    """The chance of each total with at least its score. One cell has one filling for a total."""
    places = (totals - right.totals[0]).astype(np.intp)
    reached = right.totals.take(places, mode="clip") == totals
    reached = reached & (right.scores.take(places, mode="clip") >= scores)
    return np.where(reached, right.masses.take(places, mode="clip"), 0)


def _in_many_cells(right: _Fillings, totals: FloatArray, scores: FloatArray) -> FloatArray:
    # Complex numbers sort by their real part first: here by total, then by score.
    keys = right.totals + 1j * right.scores
    order = np.argsort(keys)
    keys = np.append(keys[order], np.inf)
    beyond = _sums_to_end_of_run(keys.real, np.append(right.masses[order], 0))
    partners = np.searchsorted(keys, totals + 1j * scores)
    return np.where(keys.real[partners] == totals, beyond[partners], 0)


def _fillings(
    law: Law, cells: list[_Cell], score: CellScore, limit: float = math.inf
) -> _Fillings | None:
    """Those in which each cell scores below the limit."""
    so_far = None
    for cell in cells:
        if len(cell.counts) * (len(so_far.totals) if so_far else 1) > _MOST_FILLINGS:
            return None
        counts = np.arange(cell.counts.start, float(cell.counts.stop))
        scores = score(counts, np.asarray(cell.size))
        kept = scores < limit
        counts, scores = counts[kept], scores[kept]
        masses = np.exp(law.log_mass(counts, cell.size))
        if so_far:
            counts = np.add.outer(so_far.totals, counts)
            possible = counts <= law.total
            counts, scores = counts[possible], np.add.outer(so_far.scores, scores)[possible]
            masses = np.multiply.outer(so_far.masses, masses)[possible]
        so_far = _Fillings(counts, scores, masses)
    return so_far


def _sums_to_end_of_run(runs: FloatArray, masses: FloatArray) -> FloatArray:
    """Differences of one running sum would round the small tails away."""
    step = 1
    while (same_run := runs[step:] == runs[:-step]).any():
        masses[:-step] += masses[step:] * same_run
        step *= 2
    return masses
