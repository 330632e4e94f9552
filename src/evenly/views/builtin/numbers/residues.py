"""Views of the residues of integers, with exact chances for a range of any size."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import accumulate

import numpy as np

from evenly.core.arrays import IntArray
from evenly.views.builtin.numbers.tables import PERIODS
from evenly.views.builtin.numbers.wording import NumberWording
from evenly.views.check import Check, Subject, spread_of
from evenly.views.family import Tables

_MODULI = (3, 5, 6, 7, 9, 10, 11, 13, 17, 100)
_FOLDS = (100, 126, 143, 187)
"""Two divide each period. NumPy is slow to sum short rows, so the tables are folded twice."""


def residue_checks(
    table: IntArray, samples: int, size: int, wording: NumberWording
) -> Iterator[Check]:
    def subject(modulus: int, _: int, residue: int) -> Subject:
        return wording.residue(modulus, residue)

    for modulus, (name, observed) in zip(_MODULI, residue_cells(table, size).items(), strict=False):
        each, extra = divmod(size, modulus)
        chances = np.where(np.arange(modulus) < extra, (each + 1) / size, each / size)
        named = partial(subject, modulus)
        check = Check(name, observed[None], samples, chances, named, share=0.4, partition=True)
        yield check
        if modulus >= 10:
            yield replace(spread_of(check), share=0.2)


def residue_cells(table: IntArray, size: int) -> Tables:
    """By view, the count of each residue. A modulus is tested if each has three values or more."""
    rows = (table[0],) * 2 + (table[1, : PERIODS[1]],) * 2
    folds = [np.add.reduce(row.reshape(-1, fold)) for row, fold in zip(rows, _FOLDS, strict=True)]
    entries, starts = _second_fold()
    counts = np.add.reduceat(np.concatenate(folds).take(entries), starts)
    return {name: counts[cells] for name, cells in _places(size).items()}


@lru_cache(64)
def _places(size: int) -> dict[str, slice]:
    ends = zip(_MODULI, accumulate(_MODULI), strict=True)
    return {f"values modulo {m}": slice(end - m, end) for m, end in ends if 3 * m <= size}


@cache
def _second_fold() -> tuple[IntArray, IntArray]:
    """For one residue after another, its entries in the folded rows; and where each's begin."""
    groups = []
    for modulus in _MODULI:
        fold = next(fold for fold in _FOLDS if fold % modulus == 0)
        first = sum(_FOLDS[: _FOLDS.index(fold)])
        groups += [first + np.arange(residue, fold, modulus) for residue in range(modulus)]
    return np.concatenate(groups), np.cumsum([0, *map(len, groups[:-1])])
