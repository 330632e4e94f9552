"""Each sample as one number, its mark, and as a cell of a few small tables.

Both are functions of the value alone, so independent samples have independent marks and cells.
"""

import zlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from string import ascii_uppercase

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray
from evenly.core.batch import Batch
from evenly.core.columns import distinct
from evenly.counting.keyer import Keyer
from evenly.counting.kinds import INTEGERS, Family
from evenly.counting.labels import labels_in
from evenly.counting.numbering import GOLDEN
from evenly.counting.rows import select
from evenly.domains.base import CodedDomain, Domain

CELLS = 16
_MODULUS = 12
"""Remainders by this show a pattern in the parity, the two low bits or the remainder by 3."""
_MIDDLE_BITS = np.uint64(2**60 - CELLS)
_LEAST_CHANCE = 1e-6
_GLANCE = 256
_NARROW = 128


@dataclass(frozen=True)
class Cells:
    """One way to sort marks into a few cells."""

    of: Array
    """The cell of each mark, in 8 bits."""
    chances: FloatArray
    """What a correct source would give. They steer the checks' power, and never their validity."""
    name: Callable[[int], str]
    """A cell as the subject of a sentence."""
    exact: bool
    """Whether the chances are the reference's own, and no guess."""
    show_parity: bool = False
    """Whether odd and even cells hold the integers of one parity and of the other."""


class Marker:
    def __init__(self, domain: Domain, chances: FloatArray | None) -> None:
        self.size, self.chances = domain.size, chances
        self._coded = domain if isinstance(domain, CodedDomain) else None
        self.are_rows = False
        """Whether the domain's codes have proved to be rows, whose marks are hashes."""
        self.names: dict[int, str] = {}
        """The labels of a small bare size, by mark."""

    @property
    def _are_integers(self) -> bool:
        """Whether the codes count up through the integers."""
        return self.size > 2 and (self._coded is None or self._coded.is_interval)

    def marks(self, batch: Batch, encoded: bool) -> Array:
        if self._coded is None:
            return self._of_labels(batch)
        codes = np.asarray(batch.columns[0]) if encoded else self._coded.encode(batch)
        if codes.ndim == 1:
            return codes.astype(np.min_scalar_type(self.size - 1))
        self.are_rows = True
        first, last = (codes[:, end].astype(np.uint64) % CELLS for end in (0, -1))
        marks: Array = first << 60 | _hashed(codes) & _MIDDLE_BITS | last
        return marks

    def cells(self, marks: Array) -> list[Cells]:
        if self.are_rows:
            return [
                _guessed(marks >> 60, "a value with beginning"),
                _guessed(marks & CELLS - 1, "a value with ending"),
            ]
        if self.size <= CELLS:
            return [self._each_value(marks)]
        if self._coded or int(marks.max()) < self.size < 2**64:
            return [self._slices(marks), self._remainders(marks)]
        # The labels are not 0 to n - 1. The cells stay the same, but say nothing to a reader.
        within = marks % self.size if self.size < 2**64 else marks
        return [
            Cells(cells.of, cells.chances, _lettered("a value in group"), exact=False)
            for cells in (self._slices(within), self._remainders(marks))
        ]

    def _of_labels(self, batch: Batch) -> Array:
        """Integers are their own marks. No mark depends on the batch, or on the process."""
        rows = None
        if len(batch.columns) == 1 and not isinstance(batch.columns[0], np.ndarray):
            labels, rows = distinct(batch.columns[0])
            batch = Batch((labels,))
        marks = _marks_of(batch)
        if len(self.names) < self.size <= CELLS:
            self._name(batch, marks, rows)
        marks = marks.astype(np.min_scalar_type(max(int(marks.max()), min(self.size, 2**64) - 1)))
        return marks if rows is None else marks.take(rows)

    def _name(self, batch: Batch, marks: Array, rows: Array | None) -> None:
        """Only the labels that some row has."""
        seen = np.arange(len(marks)) if rows is None else np.bincount(rows).nonzero()[0]
        for some in (seen[:_GLANCE], seen):
            if len(self.names) < self.size:
                firsts = some[np.unique(marks[some], return_index=True)[1][:CELLS]]
                names = map(words.label, labels_in(select(batch, firsts).columns))
                self.names = dict(zip(marks[firsts].tolist(), names, strict=True)) | self.names

    def _each_value(self, marks: Array) -> Cells:
        even = np.full(self.size, 1 / self.size)
        if self._coded:
            return Cells(
                marks,
                even if self.chances is None else _floored(self.chances),
                self._label,
                True,
                self._are_integers,
            )
        # The checks treat equally likely cells alike, so any numbering of the labels will do.
        known = sorted(self.names)[: self.size]
        cells = np.zeros(len(marks), np.uint8)
        for mark in known[1:]:
            cells += marks >= mark
        in_a_row = len(known) > 2 and known[-1] - known[0] < len(known)
        names = [self.names[mark] for mark in known] + ["unseen"] * (self.size - len(known))
        return Cells(cells, even, names.__getitem__, True, in_a_row)

    def _slices(self, marks: Array) -> Cells:
        """Stretches of the range that are about equally likely."""
        if self.chances is not None or self.size < _NARROW:
            # Slices of one width would leave a narrow range with as few as nine.
            each = np.full(self.size, 1 / self.size) if self.chances is None else self.chances
            middles = each.cumsum() - each / 2
            cuts = middles.searchsorted(np.arange(1, CELLS) / CELLS).tolist()
            starts = sorted({0, *cuts, self.size})
            table = np.arange(len(starts) - 1, dtype=np.uint8).repeat(np.diff(starts))
            cells, chances = table.take(marks), np.add.reduceat(each, starts[:-1])
        else:
            size = min(self.size, 2**64)
            width = -(-size // CELLS)
            starts = [*range(0, size, width), size]
            cells = (marks // width).astype(np.uint8)
            chances = np.array([(b - a) / size for a, b in pairwise(starts)])

        def name(cell: int) -> str:
            low, high = starts[cell], starts[cell + 1] - 1
            if low == high:
                return self._label(low)
            return f"a value from {self._label(low)} to {self._label(high)}"

        return Cells(cells, _floored(chances), name, True)

    def _remainders(self, marks: Array) -> Cells:
        cells = marks % _MODULUS
        if self.chances is None:
            whole, rest = divmod(self.size, _MODULUS)
            chances = np.array([(whole + (cell < rest)) / self.size for cell in range(_MODULUS)])
        else:
            chances = np.bincount(np.arange(self.size) % _MODULUS, self.chances)

        def name(cell: int) -> str:
            return f"every {_MODULUS}th value from {self._label(cell)}"

        return Cells(cells.astype(np.uint8), _floored(chances), name, True, self._are_integers)

    def _label(self, code: int) -> str:
        return words.label(self._coded.decode(code) if self._coded else code)


def _guessed(cells: Array, name: str) -> Cells:
    return Cells(cells.astype(np.uint8), np.full(CELLS, 1 / CELLS), _lettered(name), False)


def _lettered(name: str) -> Callable[[int], str]:
    """For cells that mean nothing to a reader, but must be told apart."""
    return lambda cell: f"{name} {ascii_uppercase[cell]}"


def _floored(chances: FloatArray) -> FloatArray:
    floored = np.maximum(chances, _LEAST_CHANCE)
    return floored / float(floored.sum())


def _marks_of(batch: Batch) -> Array:
    keyer, marks = Keyer(), np.empty(len(batch), np.uint64)
    for kind, keys, rows in keyer.split(batch.columns):
        if kind.family is Family.OBJECT:
            keys = np.array(list(map(_of_object, keyer.labels(kind, keys))), np.uint64)
        elif kind != INTEGERS:
            keys = _hashed(keys if keys.ndim == 2 else keys[:, None])
        marks[slice(None) if rows is None else rows] = keys
    return marks


def _of_object(label: Hashable) -> int:
    if isinstance(label, int):
        return label % 2**64
    return zlib.crc32(ascii(label).encode()) * GOLDEN % 2**64


def _hashed(rows: Array) -> Array:
    mixed = np.einsum("ij,j->i", rows, powers(rows.shape[1]), dtype=np.uint64, casting="unsafe")
    mixed = (mixed ^ mixed >> 32) * np.uint64(GOLDEN)
    hashes: Array = mixed ^ mixed >> 32
    return hashes


@lru_cache(maxsize=64)
def powers(count: int) -> Array:
    """The multipliers of a polynomial hash."""
    return np.full(count, GOLDEN, np.uint64).cumprod()
