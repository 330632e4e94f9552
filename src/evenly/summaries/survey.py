"""All that a test of one sample on a domain reads: its profile, extremes and views."""

from collections.abc import Hashable
from typing import Self

from evenly.core import words
from evenly.core.errors import OutsideDomainError
from evenly.core.profile import Profile
from evenly.core.survey import Survey
from evenly.counting.coding import Coding
from evenly.counting.summary import CountBlock, Summaries, Summary
from evenly.domains.base import Domain
from evenly.summaries.extremes import LEAST_FIRST, Entries, Extremes, first_entries
from evenly.summaries.unseen import Unseen
from evenly.summaries.view_tables import ViewTables


class ProfileSummary(Summary):
    def __init__(self) -> None:
        self.profile = Profile((), ())

    def add(self, block: CountBlock) -> None:
        self.profile = self.profile + block.profile if self.profile.samples else block.profile

    def merge(self, other: Self) -> None:
        self.profile += other.profile


class NamedValues(Summaries):
    """The fullest and emptiest values, those never seen among them."""

    def __init__(self, domain: Domain) -> None:
        self._extremes, self._unseen = Extremes(domain.size), Unseen(domain)
        super().__init__(self._extremes, self._unseen)

    def survey(self, domain: Domain, profile: Profile, tables: ViewTables) -> Survey:
        def named(entries: Entries) -> tuple[tuple[Hashable, int], ...]:
            return tuple((label(found), count) for found, count in entries)

        label, fullest, emptiest = Coding(domain).label, self._extremes.fullest, []
        if domain.size > profile.samples:
            fullest = [(found, count) for found, count in fullest if count > 1]
        else:
            has_gaps = tables.are_codes and profile.distinct < domain.size
            unseen: Entries = [(rank, 0) for rank in self._unseen.first_ranks()] if has_gaps else []
            emptiest = first_entries(unseen + self._extremes.emptiest, LEAST_FIRST)
        return Survey(profile, named(fullest), named(emptiest), tables.tables)


def check_distinct(distinct: int, domain: Domain | None, subject: str) -> None:
    """The subject comes with its verb, as in "the sample has"."""
    if domain is not None and distinct > domain.size:
        raise OutsideDomainError(
            f"{words.printable(subject)} {words.counted(distinct, 'distinct value')}, "
            f"but the domain holds only {words.number(domain.size)}"
        )
