"""What one pass over the samples leaves for the tests."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from evenly.core.arrays import IntArray
from evenly.core.deferred import Deferred
from evenly.core.labels import as_written
from evenly.core.profile import Profile

EXTREME_VALUES = 12
Counted = tuple[tuple[Hashable, int], ...]
_NO_EXTREMES: Deferred[tuple[Counted, Counted]] = Deferred(None, ((), ()))


@dataclass(frozen=True)
class Survey:
    """It is small, holds no reference to the samples, and does not depend on their order."""

    profile: Profile
    extremes: Deferred[tuple[Counted, Counted]] = _NO_EXTREMES
    """`fullest` and `emptiest`, which a verdict seldom reads."""
    view_counts: Mapping[str, IntArray] = field(default_factory=dict)
    """The tables that the views counted, by name. Tables of two batches add."""
    notes: tuple[str, ...] = ()
    """Remarks that hold however the samples were read, a short clause each."""
    runs_lack_first: bool = False
    """Of a survey of runs: whether the first single value was expected, and is in none."""

    @property
    def fullest(self) -> Counted:
        """Up to EXTREME_VALUES labels with their counts: the most frequent first, ties by label.

        Where the domain is larger than the sample, values seen once are left out.
        """
        return self.extremes.value[0]

    @property
    def emptiest(self) -> Counted:
        """Likewise the least frequent, counts of 0 included where the domain can name them.

        It is empty where the domain is larger than the sample.
        """
        return self.extremes.value[1]

    def missed(self, label: Hashable) -> bool:
        """Whether the domain's first value, which has this label, was never seen."""
        return self.runs_lack_first or (label, 0) in self.emptiest

    def as_written(self) -> Self:
        """For labels that no domain lists: beside the text "0101", 1101 is shown as text too."""
        return replace(self, extremes=Deferred(self._extremes_as_written))

    def _extremes_as_written(self) -> tuple[Counted, Counted]:
        entries = self.fullest + self.emptiest
        labels = as_written([label for label, _ in entries])
        shown = tuple(zip(labels, (count for _, count in entries), strict=True))
        return shown[: len(self.fullest)], shown[len(self.fullest) :]
