"""A graph in any form, as the one question that a walk asks: where does this edge lead?"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.core.errors import InputError
from evenly.core.settings import whole

_NO_EDGE = -1
_MOST_PARALLEL = 1000


@dataclass(frozen=True)
class Graph:
    size: int
    degree: int
    neighbours: Callable[[IntArray, IntArray], Array]
    """Of vertices and a slot for each. An empty slot gives -1."""

    def step(self, vertices: IntArray, slots: IntArray) -> IntArray:
        ends = self.neighbours(vertices, slots)
        return np.where(ends == _NO_EDGE, vertices, ends)


def as_graph(neighbours: Any, size: int | None, degree: int | None) -> Graph:
    if callable(neighbours):
        if size is None or degree is None:
            raise InputError("a graph that is given as a function needs size= and degree=")
        size, degree = whole("size", size, 1, 2**62), whole("degree", degree, 1, 2**62)
        return _of_function(neighbours, size, degree)
    graph = _of_matrix(neighbours) if hasattr(neighbours, "tocsr") else _of_table(neighbours)
    if size not in (None, graph.size) or degree not in (None, graph.degree):
        raise InputError(
            f"the graph has size {graph.size:,} and degree {graph.degree:,}: leave out size= and "
            "degree=, which are for a function"
        )
    return graph


def _of_function(function: Callable[[IntArray, IntArray], Any], size: int, degree: int) -> Graph:
    def neighbours(vertices: IntArray, slots: IntArray) -> IntArray:
        ends = np.asarray(function(vertices, slots))
        if ends.shape != vertices.shape or ends.dtype.kind not in "iu":
            raise InputError(
                "the function is given an array of vertices and one of slots, and must return an "
                f"integer for each; it returned {ends.dtype} of shape {ends.shape}"
            )
        return _checked(ends, vertices, size)

    return Graph(size, degree, neighbours)


def _of_table(neighbours: Any) -> Graph:
    try:
        table = np.asarray(neighbours)
    except ValueError:
        raise InputError("the rows of neighbours differ in length: fill them with -1") from None
    if table.ndim != 2 or table.dtype.kind not in "iu" or not table.size:
        raise InputError(
            "neighbours must be an n by d array of integers, a SciPy sparse matrix or a function, "
            f"not {table.dtype} of shape {table.shape}"
        )
    size, degree = table.shape
    starts = np.arange(size).repeat(degree)
    ends = _checked(table.ravel(), starts, size)
    hint = ". An adjacency matrix must be a SciPy sparse one" if size == degree else ""
    _check_symmetry(starts[ends != _NO_EDGE], ends[ends != _NO_EDGE], size, hint)
    return Graph(size, degree, lambda vertices, slots: ends[vertices * degree + slots])


def _of_matrix(matrix: Any) -> Graph:
    """An entry counts parallel edges. The degree is the greatest of any vertex."""
    if len(matrix.shape) != 2 or not 0 < matrix.shape[0] == matrix.shape[1]:
        raise InputError(f"an adjacency matrix must be square, not of shape {matrix.shape}")
    size, entries = matrix.shape[0], matrix.tocsr().tocoo()
    if len(odd := np.flatnonzero(~np.isin(entries.data, np.arange(_MOST_PARALLEL + 1)))):
        raise InputError(
            f"the entry {words.label(entries.data[odd[0]])} in row {entries.row[odd[0]]} is not a "
            f"number of edges, from 0 to {_MOST_PARALLEL:,}"
        )
    copies = entries.data.real.astype(np.intp)
    starts, ends = (side.astype(np.int64).repeat(copies) for side in (entries.row, entries.col))
    _check_symmetry(starts, ends, size)
    degrees = np.bincount(starts, minlength=size)
    firsts, ends = degrees.cumsum() - degrees, np.append(ends, _NO_EDGE)

    def neighbours(vertices: IntArray, slots: IntArray) -> Array:
        return np.asarray(ends[np.where(slots < degrees[vertices], firsts[vertices] + slots, -1)])

    return Graph(size, max(int(degrees.max()), 1), neighbours)


def _checked(ends: Array, starts: IntArray, size: int) -> IntArray:
    if int(ends.min()) < _NO_EDGE or int(ends.max()) >= size:
        at = np.flatnonzero((ends < _NO_EDGE) | (ends >= size))[0]
        raise InputError(
            f"vertex {starts[at]} has the neighbour {ends[at]}, but the vertices are 0..{size - 1}"
        )
    return ends.astype(np.int64, copy=False)


def _check_symmetry(starts: IntArray, ends: IntArray, size: int, hint: str = "") -> None:
    out, back = np.sort(starts * size + ends), np.sort(ends * size + starts)
    if len(differing := np.flatnonzero(out != back)):
        at = differing[0]
        start, end = divmod(out[at], size) if out[at] < back[at] else divmod(back[at], size)[::-1]
        raise InputError(
            f"the edges are not symmetric: more lead from {start} to {end} than back{hint}"
        )
