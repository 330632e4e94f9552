"""All that a test of one sample on a domain reads: its profile, extremes and views."""

from dataclasses import replace
from functools import partial
from typing import Self

from evenly.core import words
from evenly.core.deferred import Deferred
from evenly.core.errors import OutsideDomainError
from evenly.core.profile import Profile
from evenly.core.survey import Counted, Survey
from evenly.counting.coding import Coding
from evenly.counting.summary import CountBlock, Summaries, Summary
from evenly.domains.base import Domain
from evenly.summaries.extremes import LEAST_FIRST, Entries, Extremes, first_entries
from evenly.summaries.unseen import Unseen
from evenly.summaries.view_tables import ViewTables

_MOST_WAITING_BYTES = 2**21


class ProfileSummary(Summary):
    def __init__(self) -> None:
        self.profile = Profile((), ())

    def add(self, block: CountBlock) -> None:
        self.profile = self.profile + block.profile if self.profile.samples else block.profile

    def merge(self, other: Self) -> None:
        self.profile += other.profile


class NamedValues(Summaries):
    """The fullest and emptiest values, those never seen among them.

    Small blocks are looked through only if these are asked for.
    """

    def __init__(self, domain: Domain) -> None:
        self._extremes, self._unseen = Extremes(domain.size), Unseen(domain)
        self._waiting: list[CountBlock] = []
        self._bytes = 0
        super().__init__(self._extremes, self._unseen)

    def add(self, block: CountBlock) -> None:
        self._bytes += block.keys.nbytes + block.counts.nbytes
        if self._bytes <= _MOST_WAITING_BYTES:
            # The arrays may be the caller's own.
            self._waiting.append(replace(block, keys=block.keys.copy(), counts=block.counts.copy()))
        else:
            self._catch_up()
            super().add(block)

    def shrink(self) -> None:
        self._catch_up()
        super().shrink()

    def merge(self, other: Self) -> None:
        other._catch_up()
        super().merge(other)

    def survey(self, domain: Domain, profile: Profile, tables: ViewTables) -> Survey:
        name = partial(self._named, domain, profile, tables.are_codes)
        extremes = Deferred(name) if self._waiting else Deferred(None, name())
        return Survey(profile, extremes, tables.tables)

    def _catch_up(self) -> None:
        while self._waiting:
            super().add(self._waiting.pop())

    def _named(self, domain: Domain, profile: Profile, are_codes: bool) -> tuple[Counted, Counted]:
        def named(entries: Entries) -> Counted:
            return tuple((label(found), count) for found, count in entries)

        self._catch_up()
        label, fullest, emptiest = Coding(domain).label, self._extremes.fullest, []
        if domain.size > profile.samples:
            fullest = [(found, count) for found, count in fullest if count > 1]
        else:
            has_gaps = are_codes and profile.distinct < domain.size
            unseen: Entries = [(rank, 0) for rank in self._unseen.first_ranks()] if has_gaps else []
            emptiest = first_entries(unseen + self._extremes.emptiest, LEAST_FIRST)
        return named(fullest), named(emptiest)


def check_distinct(distinct: int, domain: Domain | None, subject: str) -> None:
    """The subject comes with its verb, as in "the sample has"."""
    if domain is not None and distinct > domain.size:
        raise OutsideDomainError(
            f"{words.printable(subject)} {words.counted(distinct, 'distinct value')}, "
            f"but the domain holds only {words.number(domain.size)}"
        )
