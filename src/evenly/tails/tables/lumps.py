"""What it costs that random numbers are seeded from the counts: more, the likelier one outcome is.

Tables are one outcome if they only swap cells of one size. docs/proofs/comparisons.md says why.
"""

import math
from collections import Counter

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.tails import poisson
from evenly.tails.tables.laws import Law

UNLUCKY_SEEDS = 1e-6
"""The share of all seeds with which a margin would fall short."""

_LARGEST_GROUPS = 4
_COUNTS_EACH_SIDE = 256
_WIDE = 50.0


def with_margin(pvalue: float, likeliest: float) -> float:
    """Adds Bernstein's margin to a p-value that is valid on average over seeds."""
    reach = -math.log(UNLUCKY_SEEDS) * likeliest
    return pvalue + math.sqrt(2 * reach * pvalue) + 2 * reach / 3


def outcome_chance(law: Law, sizes: Array, counts: IntArray) -> float:
    log_chance = -law.log_mass_at(law.total, law.size)
    for size in np.unique(sizes):
        group = counts[sizes == size]
        repeats = sum(math.lgamma(cells + 1) for cells in Counter(group.tolist()).values())
        log_chance += math.lgamma(len(group) + 1) - repeats
        log_chance += law.log_mass(group.astype(float), size).sum()
    return math.exp(min(0.0, log_chance))


def likeliest_outcome(law: Law, sizes: Array, negligible: float) -> float:
    """An upper bound on any outcome's chance. Below `negligible` it is not worth tightening."""
    sizes, cells = np.unique(sizes, return_counts=True)
    log_total = law.log_mass_at(law.total, law.size)
    variances = sizes * law.rate * law.dispersion
    # An outcome fixes the total of each group of equal cells.
    logs = _log_peak(variances * cells)
    # It is also each cell's count, in one of at most cells! <= cells^cells orders.
    logs = np.minimum(logs, cells * (_log_peak(variances) + np.log(cells)))
    for group in np.argsort(-cells, kind="stable")[:_LARGEST_GROUPS]:
        if cells[group] == 1 or logs.sum() - log_total < math.log(negligible):
            break
        logs[group] = min(logs[group], _log_profile_peak(law, sizes[group], int(cells[group])))
    return math.exp(min(0.0, logs.sum() - log_total))


def _log_profile_peak(law: Law, size: float, cells: int) -> float:
    """It also fixes how many cells hold each count: Poisson numbers, given their sum."""
    middle = np.floor(size * law.rate)
    counts = middle + np.arange(-_COUNTS_EACH_SIDE, _COUNTS_EACH_SIDE)
    counts = np.unique(counts[(counts >= 0) & (counts <= law.capacity(size))])
    means = cells * np.exp(law.log_mass(counts, size))
    peaks = np.where(means < 1, -means, -np.log(2 * math.pi * np.maximum(means // 1, 1)) / 2)
    return float(peaks.sum()) - poisson.log_pmf_at_mean(cells)


def _log_peak(variances: FloatArray) -> FloatArray:
    """No value of a Poisson or binomial count of variance v is likelier than exp(-v) I0(v)."""
    # I0 would overflow, and the bound falls faster than 1 / sqrt(v) from here on.
    narrow = np.minimum(variances, _WIDE)
    logs: FloatArray = np.log(np.i0(narrow)) - narrow - np.log(np.maximum(variances / _WIDE, 1)) / 2
    return logs
