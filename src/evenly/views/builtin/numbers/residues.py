"""Views of the residues of integers, with exact chances for a range of any size."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from evenly.core.arrays import IntArray
from evenly.views.builtin.numbers.tables import PERIODS
from evenly.views.builtin.numbers.wording import NumberWording
from evenly.views.check import Check, Subject, spread_of
from evenly.views.family import Tables

_FOLDS = {3: 126, 5: 100, 6: 126, 7: 126, 9: 126, 10: 100, 11: 143, 13: 143, 17: 187, 100: 100}
"""For each modulus, a multiple of it that divides a period."""


def residue_checks(
    table: IntArray, samples: int, size: int, wording: NumberWording
) -> Iterator[Check]:
    def subject(modulus: int, _: int, residue: int) -> Subject:
        return wording.residue(modulus, residue)

    for modulus, (name, observed) in zip(_FOLDS, residue_cells(table, size).items(), strict=False):
        each, extra = divmod(size, modulus)
        chances = np.where(np.arange(modulus) < extra, (each + 1) / size, each / size)
        named = partial(subject, modulus)
        check = Check(name, observed[None], samples, chances, named, share=0.4, partition=True)
        yield check
        if modulus >= 10:
            yield replace(spread_of(check), share=0.2)


def residue_cells(table: IntArray, size: int) -> Tables:
    """By view, the count of each residue. A modulus is tested if each has three values or more."""
    # NumPy is slow to sum short rows, so each period is folded twice.
    first, second = table[0], table[1, : PERIODS[1]]
    rows = {100: first, 126: first, 143: second, 187: second}
    folded = {fold: np.add.reduce(row.reshape(-1, fold)) for fold, row in rows.items()}
    return {
        f"values modulo {modulus}": np.add.reduce(folded[fold].reshape(-1, modulus))
        for modulus, fold in _FOLDS.items()
        if 3 * modulus <= size
    }
