"""Reads and checks the labels and numbers that were given as weights."""

from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import FloatArray
from evenly.core.column_numbers import integer_array
from evenly.core.errors import InputError
from evenly.core.labels import canonical
from evenly.counting.kinds import rows_of
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels
from evenly.domains.syntax.label_files import from_top_of
from evenly.inputs import frames
from evenly.inputs.value_counts import labelled_numbers


def labels_and_numbers(weights: Any) -> tuple[list[Any] | None, Iterable[Any]]:
    """Of a mapping, a Series, a table of counts or an array, which has no labels."""
    if isinstance(weights, dict):
        return list(weights), list(weights.values())
    if type(weights) is np.ndarray and not weights.dtype.names and weights.ndim:
        return None, weights
    if labelled := labelled_numbers(weights):
        columns = [rows_of(frames.column_of(each, _place)) for each in labelled[0]]
        return columns[0] if len(columns) == 1 else list(zip(*columns, strict=True)), labelled[1]
    if frames.column_names(weights) is not None and not isinstance(weights, Mapping):
        raise InputError("for weights in a frame, pass dict(zip(labels, weights))")
    if hasattr(weights, "items"):
        return list(weights.keys()), [weight for _, weight in weights.items()]
    if isinstance(weights, Iterable) and not isinstance(weights, set | frozenset | bytes):
        return None, weights
    raise InputError(
        "weights must be a mapping, an array, a file or a SciPy "
        f"distribution, not {words.label(weights)}"
    )


def checked(
    labels: list[Hashable] | None, numbers: Iterable[Any]
) -> tuple[Integers | Labels, FloatArray]:
    """Consecutive integers, in any order, become a range, which is matched far sooner."""
    weights = _as_floats(numbers, labels)
    if not len(weights):
        raise InputError("the weights are empty")
    if labels is None:
        return Integers(range(len(weights))), weights
    spelled = isinstance(labels[0], str) and labels[0].lstrip("-").isdecimal()
    plain = list(map(canonical, labels)) if spelled else labels
    if not isinstance(labels[0], bool) and (values := integer_array(plain)) is not None:
        order = np.argsort(values, kind="stable")
        first = int(values[order[0]])
        if (np.diff(values[order]) == 1).all():
            return Integers(range(first, first + len(order))), weights[order]
    try:
        return Labels(tuple(labels)), weights
    except InputError as error:
        raise InputError(f"in the weights, {error}") from None


def from_file(path: str | PathLike[str]) -> tuple[Integers | Labels, FloatArray]:
    from evenly.inputs.files.weights import read_weights

    table = read_weights(path)
    domain, weights = checked(table.labels, table.weights)
    # pandas heads two unnamed columns 0,1.
    if table.labels and (table.labels[0], table.weights[0], domain.decode(0)) == (0, 1, 0):
        return replace(domain, top_of=table.top_of), weights
    return from_top_of(table.top_of, domain) if table.top_of else domain, weights


def _place(row: int) -> str:
    return f"entry {row + 1} of the weights"


def _as_floats(weights: Any, labels: list[Hashable] | None) -> FloatArray:
    if np.ma.isMaskedArray(weights):
        weights = weights.tolist()
    elif hasattr(weights, "__array__"):
        weights = np.asarray(weights)
        if weights.ndim != 1:
            raise InputError(
                f"an array of weights must be 1-D, not of shape {weights.shape}; only identity "
                "(evenly test) takes a row for each draw"
            )
    else:
        weights = list(weights)
    with suppress(ValueError):
        floats = np.asarray(weights)
        if floats.ndim == 1 and floats.dtype.kind in "biuf":
            floats = floats.astype(float)
            if not len(floats) or (floats.min() >= 0 and floats.max() < np.inf):
                return floats
    listed = weights if isinstance(weights, list) else rows_of(weights)
    return np.array([_weight(w, labels[i] if labels else i) for i, w in enumerate(listed)], float)


def _weight(weight: Any, label: Hashable) -> float:
    is_number = isinstance(weight, Real | Decimal)
    if not is_number or weight != weight:
        fault = "is not a number"
    elif weight < 0:
        fault = "is negative"
    elif weight > 1e308:
        fault = "is too large"
    else:
        return float(weight)
    named = words.label(canonical(label))
    raise InputError(f"the weight of {named}, {words.label(weight)}, {fault}")
