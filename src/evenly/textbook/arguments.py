"""The arguments that the textbook's pieces share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evenly.core.arrays import FloatArray, IntArray
from evenly.core.errors import InputError
from evenly.core.settings import Settings, whole
from evenly.counting.blocks import count_labels
from evenly.inputs.coerce import as_source


def checked(n: int, epsilon: float) -> tuple[int, float]:
    return whole("n", n, 2), Settings.checked(epsilon).epsilon


def check_error(error: float) -> None:
    if not 0 < error < 0.5:
        raise InputError(f"error must be above 0 and below 0.5, not {error}")


def check_distinct(distinct: int, n: int) -> None:
    if distinct > n:
        raise InputError(f"{distinct:,} distinct values do not fit a domain of {n:,}")


def counts_of(samples: Any) -> IntArray:
    return count_labels(as_source(samples).checked_batches(), None)[1]


def probabilities(name: str, values: ArrayLike) -> FloatArray:
    chances = np.asarray(values, float)
    if chances.ndim != 1 or (chances < 0).any() or not np.isclose(chances.sum(), 1):
        raise InputError(f"{name} must be probabilities that sum to 1")
    return chances
