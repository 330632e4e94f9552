"""The simplest source."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from evenly.core.batch import Batch, Reading

_PLAIN_READING = Reading()
_READ_AS_SAMPLES = (
    "the array is as long as the domain and was read as samples; "
    "if it holds counts, pass evenly.Counts(array)"
)


@dataclass
class Held:
    """Batches that are ready as they are."""

    ready: Iterable[Batch]
    reading: Reading = _PLAIN_READING
    memory: int | None = sys.maxsize
    """By default they are never spilled, since they are in memory already."""
    array_length: int = 0
    """Set if they are one array of numbers, which its owner may have meant as counts."""

    @property
    def rows(self) -> int:
        """0 for a stream, whose length is not known."""
        return sum(map(len, self.ready)) if isinstance(self.ready, list) else 0

    def compare_length(self, domain_size: int) -> None:
        if self.array_length == domain_size:
            self.reading = Reading(notes=(_READ_AS_SAMPLES,))

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        return iter(self.ready)
