"""What one pass over the samples leaves for the tests."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from evenly.core.arrays import IntArray
from evenly.core.labels import as_written
from evenly.core.profile import Profile

EXTREME_VALUES = 12
Counted = tuple[tuple[Hashable, int], ...]


class Extremes:
    """The fullest and the emptiest values, or a function that finds them if they are read."""

    def __init__(self, found: tuple[Counted, Counted] | Callable[[], tuple[Counted, Counted]]):
        self._found = found

    @property
    def value(self) -> tuple[Counted, Counted]:
        found = self._found
        self._found = value = found() if callable(found) else found
        return value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Extremes) and self.value == other.value

    def __reduce__(self) -> tuple[object, ...]:
        return Extremes, (self.value,)


@dataclass(frozen=True)
class Survey:
    """It is small, holds no reference to the samples, and does not depend on their order."""

    profile: Profile
    extremes: Extremes = field(default_factory=lambda: Extremes(((), ())))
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
        return replace(self, extremes=Extremes(self._extremes_as_written))

    def _extremes_as_written(self) -> tuple[Counted, Counted]:
        entries = self.fullest + self.emptiest
        labels = as_written([label for label, _ in entries])
        shown = tuple(zip(labels, (count for _, count in entries), strict=True))
        return shown[: len(self.fullest)], shown[len(self.fullest) :]
