"""Piles that look at the spellings of what passes through them."""

from collections.abc import Iterator

from evenly.core.arrays import Array, IntArray
from evenly.counting.key_counts import Counted
from evenly.counting.kinds import Keyer, Kind
from evenly.counting.store import Piles
from evenly.summaries.spellings.summary import ONLY_INTEGERS, Spellings


class SpelledPiles(Piles[Kind]):
    """Integers wait until they are counted, so that they cost nothing if nothing else has come."""

    def __init__(self, memory: int | None, keyer: Keyer) -> None:
        super().__init__(memory)
        self.spellings, self._keyer = Spellings(), keyer

    def add(self, name: Kind, keys: Array, weights: IntArray | None = None) -> None:
        if name.family not in ONLY_INTEGERS:
            self.spellings.add_keys(self._keyer, name, keys)
        super().add(name, keys, weights)

    def count(self, name: Kind, *, singles: bool = True) -> Iterator[Counted]:
        due = name.family in ONLY_INTEGERS and any(k.family not in ONLY_INTEGERS for k in self)
        for piece in super().count(name, singles=singles or due):
            if due and len(piece.keys):
                self.spellings.add_keys(self._keyer, name, piece.keys)
            yield piece
