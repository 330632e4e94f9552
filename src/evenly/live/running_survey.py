"""Counts that grow a batch at a time, and the summaries that read them."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import chain

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch
from evenly.core.profile import Profile
from evenly.core.survey import Survey
from evenly.counting.coding import Coding
from evenly.counting.kinds import INTEGERS, Family, Kind, rows_of
from evenly.counting.repeats import merge_repeats
from evenly.counting.rows import samples_in
from evenly.counting.running import RunningCounts, capacity
from evenly.counting.summary import CountBlock
from evenly.domains.base import Domain
from evenly.summaries.extremes import NamedValues
from evenly.summaries.profile import check_distinct
from evenly.summaries.spellings.summary import ONLY_INTEGERS, Spellings, are_integers
from evenly.summaries.view_tables import ViewsOf, ViewTables
from evenly.views.catalogue import Views

_FEW_LABELS = 2**20
_EARLY = 16
_EMPTY = (Kind(Family.TEXT), Kind(Family.BYTES))
"""Their keys have no bytes, and a store needs one."""


def counts_in(blocks: Iterable[CountBlock]) -> dict[Hashable, int]:
    """It is for small domains."""
    counts: dict[Hashable, int] = {}
    for block in blocks:
        counts.update(zip(rows_of(block.column()), block.counts.tolist(), strict=True))
    return counts


class RunningSurvey:
    def __init__(self, domain: Domain, views_of: ViewsOf) -> None:
        self._domain, self.coding = domain, Coding(domain)
        self.profile = Profile((), ())
        self._tables, self._label_views = ViewTables(domain, views_of), views_of(domain)
        # With one code to spare, the labels 1..n are as quick to count as 0..n-1.
        self._codes = domain.size + (not self.coding.coded and domain.size < _FEW_LABELS)
        self._counts: dict[Kind | None, RunningCounts] = {None: RunningCounts(self._codes)}
        """Under None are the integer keys below `_codes`."""
        self._key_bytes = ((domain.size - 1).bit_length() + 7) // 8
        self._spellings: Spellings | None = None
        """Made from the counts once a label is no integer, so that integers cost nothing."""

    @property
    def views(self) -> Views:
        return self._tables.views if self._tables.are_codes else self._label_views

    def capacity(self, memory: int) -> int | None:
        """How many samples surely fit in this memory, or None if any number does."""
        distinct = capacity(self._key_bytes, memory)
        return None if self._domain.size <= distinct else distinct

    def expect_long_run(self, memory: int) -> None:
        """A hint that this much memory may as well be taken early, if that is quicker."""
        self._counts[None].expect_long_run(memory)

    def encode(self, batch: Batch) -> Batch:
        """The rows as `add` takes them. A batch that is refused leaves no trace."""
        if not self.coding.coded:
            self._check_spellings(batch)
        return self.coding.encode(batch)

    def add(self, encoded: Batch) -> None:
        for rows in self.coding.split(encoded):
            self._tables.add_rows(rows)
            (kind, keys), counts = self.coding.ranked(rows), rows.counts
            if kind == INTEGERS and (self.coding.coded or self._are_codes(keys)):
                self._count(None, keys, counts)
            elif kind == INTEGERS and self._codes <= 2**63:
                inside = keys < self._codes
                for name, some in (None, inside), (kind, ~inside):
                    self._count(name, keys[some], None if counts is None else counts[some])
            else:
                self._count(kind, keys, counts)
        profiles = (counts.profile for counts in self._counts.values())
        self.profile = sum(profiles, next(profiles))
        check_distinct(self.profile.distinct, self._domain, "the source has given")

    def blocks(self, least: int = 1) -> Iterator[CountBlock]:
        """The keys seen this often or more. This takes a pass over all of them."""
        for kind, counts in self._counts.items():
            if counts.profile.samples:
                keys, seen, singles = counts.counted(least)
                keys = keys[:, :0] if kind in _EMPTY else keys
                yield CountBlock(self.coding.keyer, kind or INTEGERS, keys, seen, singles)

    def survey(self) -> Survey:
        """It names no value, which no test needs, and so takes no pass over the counts."""
        return Survey(self.profile, view_counts=self._tables.tables)

    def named_survey(self) -> Survey:
        names = NamedValues(self._domain)
        names.expect(self.profile.samples)
        for block in self.blocks(1 if names.needs_singles(INTEGERS) else 2):
            names.add(block)
        return names.survey(self._domain, self.profile, self._tables)

    def _are_codes(self, keys: Array) -> bool:
        return int(keys.max(initial=0)) < self._codes <= 2**63

    def _count(self, kind: Kind | None, keys: Array, counts: IntArray | None) -> None:
        """Each store's keys keep one type."""
        if not len(keys):
            return
        if kind is None:
            keys = keys.astype(np.min_scalar_type(self._codes - 1), copy=False)
        elif kind in _EMPTY:
            keys = np.zeros((len(keys), 1), np.uint8)
        elif kind.family in (Family.INTEGER, Family.TUPLE) and not self.coding.coded:
            keys = keys.astype(np.uint64, copy=False)
        self._key_bytes = max(self._key_bytes, keys[:1].nbytes)
        if kind not in self._counts:
            self._counts[kind] = RunningCounts()
        self._counts[kind].add(keys, counts)

    def _check_spellings(self, batch: Batch) -> None:
        families = {kind.family for kind in self._counts if kind}
        if not self._spellings and are_integers(batch.columns) and families <= ONLY_INTEGERS:
            return
        known, self._spellings = self._spellings, None
        spellings = known or Spellings()
        earlier = () if spellings is known else self.blocks()
        for rows in chain(earlier, Coding(None).split(merge_repeats(batch))):
            spellings.keep(rows)
        is_early = self.profile.samples + samples_in(batch) < _EARLY
        spellings.check(self._domain.size, early=is_early)
        self._spellings = spellings
