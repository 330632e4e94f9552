"""Running counts of a domain's values, with the tables of its views."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import replace

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch
from evenly.core.errors import InputError, OutsideDomainError
from evenly.core.labels import sort_key
from evenly.core.profile import Profile
from evenly.core.survey import EXTREME_VALUES, Survey
from evenly.counting.key_counts import Counted
from evenly.counting.kinds import INTEGERS, Family, Keyer, Kind
from evenly.counting.repeats import condense, total
from evenly.counting.running import RunningCounts, capacity
from evenly.domains.base import CodedDomain, Domain
from evenly.domains.integers import Integers
from evenly.summaries.extremes import find_extremes
from evenly.summaries.spellings.summary import ONLY_INTEGERS, Spellings, are_integers
from evenly.views.examination import Views

_LARGEST_RANKED = 2**32
_FEW_LABELS = 2**20
_EARLY = 16


class Counter(ABC):
    numbered = True
    """Whether the domain can name the values that were never seen."""

    def __init__(self, views: Views, spare_codes: int = 0) -> None:
        self.views, self.size = views, views.domain.size
        self._codes = self.size + spare_codes
        self.profile = Profile((), ())
        self._tables: dict[str, IntArray] = {}
        self._counts: dict[Kind | None, RunningCounts] = {None: RunningCounts(self._codes)}
        """Under None are the domain's own codes."""
        self._key_bytes = ((self.size - 1).bit_length() + 7) // 8

    @abstractmethod
    def encode(self, batch: Batch) -> Batch: ...

    @abstractmethod
    def add(self, batch: Batch) -> None: ...

    @abstractmethod
    def _labels(self, kind: Kind | None, keys: Array) -> list[Hashable]: ...

    def capacity(self, memory: int) -> int | None:
        distinct = capacity(self._key_bytes, memory)
        return None if self.size <= distinct else distinct

    def expect_long_run(self, memory: int) -> None:
        self._counts[None].expect_long_run(memory)

    def survey(self) -> Survey:
        """It names no value, which no test needs, and so takes no pass over the counts."""
        return Survey(self.profile, view_counts=self._tables)

    def named_survey(self) -> Survey:
        crowded = self.size <= self.profile.samples
        fullest: list[tuple[Hashable, int]] = []
        emptiest: list[tuple[Hashable, int]] = []
        for kind, counts in self._counts.items():
            if counts.profile.samples:
                known = min(self.size, counts.profile.distinct + EXTREME_VALUES)
                known *= crowded and self.numbered and self.size <= _LARGEST_RANKED
                pieces = [counts.counted(1 if crowded else 2)]
                found = find_extremes(pieces, np.asarray, crowded=crowded, known_keys=known)
                fullest += self._entries(kind, found.fullest)
                emptiest += self._entries(kind, found.emptiest)
        fullest.sort(key=lambda entry: (-entry[1], sort_key(entry[0])))
        emptiest.sort(key=lambda entry: (entry[1], sort_key(entry[0])))
        extremes = tuple(fullest[:EXTREME_VALUES]), tuple(emptiest[:EXTREME_VALUES])
        return Survey(self.profile, *extremes, self._tables)

    def seen(self) -> list[tuple[Hashable, int]]:
        """Every value that was seen, with its count."""
        kinds = (kind for kind, counts in self._counts.items() if counts.profile.samples)
        return [
            each for kind in kinds for each in self._entries(kind, self._counts[kind].counted())
        ]

    def _entries(self, kind: Kind | None, piece: Counted) -> list[tuple[Hashable, int]]:
        return list(zip(self._labels(kind, piece.keys), piece.counts.tolist(), strict=True))

    def _count(self, kind: Kind | None, keys: Array, counts: IntArray | None) -> None:
        if not len(keys):
            return
        if kind is None and keys.ndim == 1:
            keys = keys.astype(np.min_scalar_type(self._codes - 1), copy=False)
        self._key_bytes = max(self._key_bytes, keys[:1].nbytes)
        if kind not in self._counts:
            self._counts[kind] = RunningCounts()
        self._counts[kind].add(keys, counts)

    def _count_views(self, codes: Array, counts: IntArray | None) -> None:
        # Never in place, since earlier results hold the old tables.
        more = self.views.count(codes, counts)
        self._tables = {name: self._tables.get(name, 0) + table for name, table in more.items()}


class CodeCounter(Counter):
    def __init__(self, domain: CodedDomain, views: Views) -> None:
        super().__init__(views)
        self._domain, self._ranked = domain, domain.size <= _LARGEST_RANKED

    def encode(self, batch: Batch) -> Batch:
        return Batch((self._domain.encode(batch),), batch.counts)

    def add(self, batch: Batch) -> None:
        codes = np.asarray(batch.columns[0])
        self._count_views(codes, batch.counts)
        self._count(None, self._domain.rank(codes) if self._ranked else codes, batch.counts)
        self.profile = self._counts[None].profile

    def _labels(self, kind: Kind | None, keys: Array) -> list[Hashable]:
        codes = map(self._domain.unrank, keys.tolist()) if self._ranked else keys
        return list(map(self._domain.decode, codes))


class LabelCounter(Counter):
    """A bare size. It has the views of 0..n-1 for as long as every value is one of those."""

    _spellings: Spellings | None = None
    """Made from the counts when it is needed, so integers cost nothing and it is never stored."""

    def __init__(self, domain: Domain, views_of: Callable[[Domain], Views]) -> None:
        self._integers, self._keyer = Integers(range(domain.size)), Keyer()
        self._label_views = views_of(domain)
        # With one code to spare, the labels 1..n are as quick to count as 0..n-1.
        super().__init__(views_of(self._integers), spare_codes=domain.size < _FEW_LABELS)

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_spellings": None}

    def encode(self, batch: Batch) -> Batch:
        families = {kind.family for kind in self._counts if kind}
        if self._spellings or not (are_integers(batch.columns) and families <= ONLY_INTEGERS):
            # A batch that is refused must leave no trace.
            spellings, self._spellings = self._spellings or self._spellings_so_far(), None
            spellings.add(condense(batch).columns)
            samples = len(batch) if batch.counts is None else total(batch.counts)
            spellings.check(self.size, early=self.profile.samples + samples < _EARLY)
            self._spellings = spellings
        return batch

    def _spellings_so_far(self) -> Spellings:
        spellings = Spellings()
        for kind, counts in self._counts.items():
            if counts.profile.samples:
                spellings.add_keys(self._keyer, kind or INTEGERS, counts.counted().keys)
        return spellings

    def add(self, batch: Batch) -> None:
        for kind, keys, rows in self._keyer.split(batch.columns):
            counts = batch.counts if batch.counts is None or rows is None else batch.counts[rows]
            if kind == INTEGERS and self.size <= 2**63:
                inside = keys < self._codes
                self._count(None, keys[inside], None if counts is None else counts[inside])
                keys, counts = keys[~inside], None if counts is None else counts[~inside]
            if kind.family in (Family.INTEGER, Family.TUPLE):
                keys = keys.astype(np.uint64, copy=False)
            self._count(kind, keys, counts)
        profiles = (counts.profile for counts in self._counts.values())
        self.profile = sum(profiles, next(profiles))
        if self.profile.distinct > self.size:
            raise OutsideDomainError(
                f"the source has given {words.counted(self.profile.distinct, 'distinct value')}, "
                f"but the domain holds only {words.number(self.size)}"
            )
        if self.numbered and not self._counted_as_integers(batch):
            self.numbered, self.views, self._tables = False, self._label_views, {}

    def _counted_as_integers(self, batch: Batch) -> bool:
        # Asking first keeps "07", which the range would take for 7, apart from it.
        if any(kind and kind.family not in (Family.INTEGER, Family.LONG) for kind in self._counts):
            return False
        try:
            codes = self._integers.encode(replace(batch, place=str))
        except InputError:
            return False
        self._count_views(codes, batch.counts)
        return True

    def _labels(self, kind: Kind | None, keys: Array) -> list[Hashable]:
        return keys.tolist() if kind is None else self._keyer.labels(kind, keys)
