"""The tables that a domain's views read."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Self

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch
from evenly.counting.kinds import Family
from evenly.counting.summary import KeyedRows, Summary
from evenly.counting.text import as_strings
from evenly.domains.base import CodedDomain, Domain
from evenly.domains.integers import Integers
from evenly.views.catalogue import Views

ViewsOf = Callable[[Domain], Views]


class ViewTables(Summary):
    """A bare size has the views of 0..n-1 for as long as every value is one of those."""

    def __init__(self, domain: Domain, views_of: ViewsOf) -> None:
        self._integers = None if isinstance(domain, CodedDomain) else _first_integers(domain.size)
        self.views = views_of(self._integers or domain)
        self.tables: Mapping[str, IntArray] = {}
        self.are_codes = True
        """Whether every value so far has a code. If not, the views and their tables are void."""

    def add_rows(self, rows: KeyedRows) -> None:
        if self.are_codes:
            codes = _as_codes(rows, self._integers) if self._integers else rows.keys
            self._add(None if codes is None else self.views.count(codes, rows.counts))

    def shrink(self) -> None:
        del self.views

    def merge(self, other: Self) -> None:
        self._add(other.tables if other.are_codes and self.are_codes else None)

    def _add(self, more: Mapping[str, IntArray] | None) -> None:
        # Never in place, since the earlier results of a live test hold the old tables.
        if more is None:
            self.are_codes, self.tables = False, {}
        elif self.tables:
            self.tables = {name: self.tables[name] + table for name, table in more.items()}
        else:
            self.tables = more


@lru_cache(64)
def _first_integers(size: int) -> Integers:
    return Integers(range(size))


def _as_codes(rows: KeyedRows, integers: Integers) -> Array | None:
    keys = rows.keys
    if rows.kind.family is Family.INTEGER:
        values = np.asarray(rows.column())
        is_negative = values.dtype.kind == "i" and values.min() < 0
        if is_negative or (integers.size < 256**keys.itemsize and keys.max() >= integers.size):
            return None
        return keys if integers.size <= 2**64 else integers.encode(Batch((keys,)))
    if rows.kind.family is not Family.LONG:
        return None
    if int.from_bytes(keys[as_strings(keys).argmax()].tobytes()) >= integers.size:
        return None
    padded = np.pad(keys, ((0, 0), (max(integers.width - rows.kind.width, 0), 0)))
    return np.ascontiguousarray(padded[:, -integers.width :])
