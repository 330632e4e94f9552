"""How one pass turns values into keys, and keys back into the user's labels."""

from collections.abc import Hashable, Iterator

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.counting.keyer import Keyer
from evenly.counting.kinds import INTEGERS, Family, Kind
from evenly.counting.rows import without_zeros
from evenly.counting.summary import KeyedRows
from evenly.domains.base import CodedDomain, Domain
from evenly.domains.integers import Integers

LARGEST_RANKED = 2**32
"""Up to this size, a domain's values are counted by rank, which can name those never seen."""
STRETCHES = 2**16


class Coding:
    """A domain that lists its values says which are the same. Otherwise the labels do."""

    def __init__(self, domain: Domain | None) -> None:
        self.coded = domain if isinstance(domain, CodedDomain) else None
        self.numeric = bool(self.coded and self.coded.numeric)
        self.takes_gaps = self.coded is None or self.coded.is_interval
        self.keyer = Keyer()
        self.ranks = ranks_of(domain)

    def encode(self, batch: Batch) -> Batch:
        """The rows as `split` takes them. It refuses a value that is outside the domain."""
        if self.coded is None:
            return batch
        try:
            return Batch((self.coded.encode(batch),), batch.counts, batch.place)
        except InputError:
            if (seen := without_zeros(batch)) is batch:
                raise
        # The value at fault must be one that came, and not a gap beside it.
        return self.encode(seen)

    def copies_integers(self, batch: Batch) -> bool:
        """Whether the batch is an array of integers, each seen once, whose codes are others."""
        domain, column = self.coded, batch.columns[0]
        if batch.counts is not None or not isinstance(domain, Integers) or domain.size > 2**64:
            return False
        if not isinstance(column, np.ndarray) or column.dtype.kind not in "iu" or column.ndim > 1:
            return False
        return domain.values != range(domain.size) or domain.size - 1 > np.iinfo(column.dtype).max

    def split(self, encoded: Batch) -> Iterator[KeyedRows]:
        counts = encoded.counts
        if self.coded:
            codes = np.asarray(encoded.columns[0])
            kind = INTEGERS if codes.ndim == 1 else Kind(Family.TUPLE, codes.shape[1])
            yield KeyedRows(self.keyer, kind, codes, counts)
            return
        for kind, keys, rows in self.keyer.split(encoded.columns):
            own = counts if counts is None or rows is None else counts[..., rows]
            yield KeyedRows(self.keyer, kind, keys, own)

    def ranked(self, rows: KeyedRows) -> tuple[Kind, Array]:
        """The keys as blocks hold them."""
        if self.coded and self.ranks:
            return INTEGERS, self.coded.rank(rows.keys)
        return rows.kind, rows.keys

    def label(self, found: Hashable) -> Hashable:
        """The user's own label for one that a block gave."""
        if self.coded and self.ranks and isinstance(found, int):
            return self.coded.decode(self.coded.unrank(found))
        return self.decoded(found)

    def decoded(self, found: Hashable) -> Hashable:
        """The same for one that was not ranked."""
        if self.coded is None:
            return found
        return self.coded.decode(found if isinstance(found, int) else np.array(found))


def ranks_of(domain: Domain | None) -> int:
    """Integer keys below this are ranks. Under a bare size, 0, 1, 2... are their own."""
    if domain is None or (isinstance(domain, CodedDomain) and domain.size > LARGEST_RANKED):
        return 0
    return min(domain.size, LARGEST_RANKED)


def stretch_length(ranks: int) -> int:
    """Ranks are cut into stretches this long, and an engine keeps each in one partition."""
    return -(-ranks // STRETCHES)
