"""The order of a stored sample: whether it is checked, and what that shows."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from evenly.core import words
from evenly.core.arrays import FloatArray
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.core.settings import Settings
from evenly.domains.base import Domain
from evenly.inputs.source import Relay, RowOrder, Source, counts_lack_order, engine_lacks_order
from evenly.order.check import Dependence, OrderCheck
from evenly.order.sorting import is_sorted

OPTION = "order=True (--order)"


def check_asked(order: object) -> None:
    if order is not None and not isinstance(order, bool | np.bool_):
        raise InputError(f"order must be True, False or None, not {words.label(order)}")


def is_checked(batch: Batch, rows: RowOrder, asked: bool | None, by_default: bool) -> bool:
    """`asked` is the user's `order`, and `by_default` says whether the test checks it unasked."""
    if batch.counts is not None:
        if asked:
            raise counts_lack_order(OPTION)
        return False
    if asked is None:
        return by_default and rows is RowOrder.DRAWN
    return asked and rows is not RowOrder.NONE


@dataclass(frozen=True)
class OrderOutcome:
    is_tested: bool = False
    dependence: Dependence | None = None
    is_sorted: bool = False


class OrderReader(Relay):
    """The same samples, shown to the order checks as they pass."""

    def __init__(
        self,
        source: Source,
        domain: Domain,
        asked: bool | None,
        by_default: bool,
        chances: FloatArray | None = None,
    ) -> None:
        super().__init__(source)
        check_asked(asked)
        if asked and source.frame:
            raise engine_lacks_order(OPTION)
        self._asked, self._by_default = asked, by_default
        is_wanted = by_default if asked is None else asked
        self._check = OrderCheck(domain, chances) if is_wanted and not source.frame else None
        self._kept: dict[int, list[Batch]] = {}
        """Some rows as they came, by the place where their batch began."""

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        for batch in self._source.batches(numeric=numeric):
            if not is_checked(batch, self._source.row_order, self._asked, self._by_default):
                self._check = None
            # The count goes first, so that it is the one to refuse a bad value.
            yield batch
            if self._check:
                start = self._check.samples
                if kept := self._check.add(batch):
                    # A batch's `place` would keep its whole chunk of the file alive.
                    self._kept[start] = [Batch(part.columns) for part in kept]

    def outcome(self, settings: Settings) -> OrderOutcome:
        """Once the batches have been read."""
        if not (check := self._check):
            return OrderOutcome()
        if not self._asked and all(self._sorted_files(check)):
            return OrderOutcome(is_sorted=True)
        found = check.examine(settings.delta, settings.tolerance, fixed_size=True)
        return OrderOutcome(True, found)

    def _sorted_files(self, check: OrderCheck) -> Iterator[bool]:
        starts = list(self._kept)
        for edges in pairwise([*self._source.file_starts, check.samples]):
            first, last = check.stretches.count_before(np.array(edges)).tolist()
            batches = starts[bisect_left(starts, edges[0]) : bisect_left(starts, edges[1])]
            rows = [part for start in batches for part in self._kept[start]]
            yield is_sorted(rows, check.stretches.marks[first:last])
