"""The exact tail of a small table: list each half's fillings, then pair them up."""

import math
from typing import NamedTuple

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.tails.tables.laws import CellScore, Law, Table, tie_margin

_MOST_FILLINGS = 250_000


class _Fillings(NamedTuple):
    totals: FloatArray
    scores: FloatArray
    masses: FloatArray


def exact_tail(table: Table, score: CellScore) -> float | None:
    """The chance of a statistic this large, or None if there are too many tables to list."""
    law, (sizes, _) = table.law, table.one_by_one()
    left, right = _fillings(law, sizes[::2], score), _fillings(law, sizes[1::2], score)
    if left is None or right is None:
        return None
    statistic = table.statistic(score)
    # Complex numbers sort by their real part first: here by total, then by score.
    keys = right.totals + 1j * right.scores
    order = np.argsort(keys)
    keys = np.append(keys[order], np.inf)
    beyond = _sums_to_end_of_run(keys.real, np.append(right.masses[order], 0))
    missing = law.total - left.totals
    partners = np.searchsorted(
        keys, missing + 1j * (statistic - tie_margin(statistic) - left.scores)
    )
    mass = np.sum(left.masses * beyond[partners], where=keys.real[partners] == missing)
    return min(1.0, float(mass) / math.exp(law.log_mass_at(law.total, law.size)))


def _fillings(law: Law, sizes: Array, score: CellScore) -> _Fillings | None:
    so_far = _Fillings(np.zeros(1), np.zeros(1), np.ones(1))
    for size in sizes:
        low, high = law.likely_range(size)
        if (high - low + 1) * len(so_far.totals) > _MOST_FILLINGS:
            return None
        counts = np.arange(low, high + 1.0)
        totals = np.add.outer(so_far.totals, counts)
        possible = totals <= law.total
        so_far = _Fillings(
            totals[possible],
            np.add.outer(so_far.scores, score(counts, size))[possible],
            np.multiply.outer(so_far.masses, np.exp(law.log_mass(counts, size)))[possible],
        )
    return so_far


def _sums_to_end_of_run(runs: FloatArray, masses: FloatArray) -> FloatArray:
    """Differences of one running sum would round the small tails away."""
    step = 1
    while (same_run := runs[step:] == runs[:-step]).any():
        masses[:-step] += masses[step:] * same_run
        step *= 2
    return masses
