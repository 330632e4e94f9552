"""The profile of one sample, and the check that its domain can hold it."""

from typing import Self

from evenly.core import words
from evenly.core.errors import OutsideDomainError
from evenly.core.profile import Profile
from evenly.counting.summary import CountBlock, Summary
from evenly.domains.base import Domain


class ProfileSummary(Summary):
    def __init__(self) -> None:
        self.profile = Profile((), ())

    def add(self, block: CountBlock) -> None:
        self.profile = self.profile + block.profile if self.profile.samples else block.profile

    def merge(self, other: Self) -> None:
        self.profile += other.profile


def check_distinct(distinct: int, domain: Domain | None, subject: str) -> None:
    """The subject comes with its verb, as in "the sample has"."""
    if domain is not None and distinct > domain.size:
        raise OutsideDomainError(
            f"{words.printable(subject)} {words.counted(distinct, 'distinct value')}, "
            f"but the domain holds only {words.number(domain.size)}"
        )
