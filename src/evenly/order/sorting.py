"""Whether a stored sample was sorted, which says nothing of the order that it was drawn in."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from itertools import groupby
from operator import ge, le
from typing import Any

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Batch
from evenly.counting.kinds import rows_of
from evenly.counting.rows import rows_between

_GLANCE, _LONG_GLANCE = 12, 64
"""Rows enough to see that nearly any unsorted sample is not monotone, and not grouped."""


def _letters(label: Any) -> str:
    """Most locales sort without regard to case or punctuation."""
    return "".join(filter(str.isalnum, str(label))).casefold()


def _lower_case(label: Any) -> str:
    return str(label).casefold()


_KEYS: tuple[Callable[[Any], Any], ...] = (lambda label: label, float, str, _lower_case, _letters)


def is_sorted(rows: Sequence[Batch], marks: Array) -> bool:
    """Whether an excerpt of one file is grouped by value, or rises or falls."""
    if not rows:
        return True
    glance = [rows_between(rows[0], 0, _GLANCE)]
    return _is_grouped(marks) or (_is_monotone(_labels(glance)) and _is_monotone(_labels(rows)))


def _is_grouped(marks: Array) -> bool:
    """Values that are all distinct do not count as grouped."""
    runs = [mark for mark, _ in groupby(marks[:_LONG_GLANCE].tolist())]
    if len(set(runs)) < len(runs):
        return False
    firsts = np.append(marks[:1], marks[1:][marks[1:] != marks[:-1]])
    return len(firsts) < len(marks) and len(np.unique(firsts)) == len(firsts)


def _is_monotone(labels: list[Hashable]) -> bool:
    for key in _KEYS:
        with suppress(TypeError, ValueError, ArithmeticError):
            keys = list(map(key, labels))
            if all(map(le, keys, keys[1:])) or all(map(ge, keys, keys[1:])):
                return True
    return False


def _labels(batches: Sequence[Batch]) -> list[Hashable]:
    labels: list[Hashable] = []
    for batch in batches:
        cells = list(map(rows_of, batch.columns))
        labels += cells[0] if len(cells) == 1 else zip(*cells, strict=True)
    return labels
