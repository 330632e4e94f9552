"""Which of a run's batches the order checks read, and when the checks are made."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Batch
from evenly.core.settings import Settings
from evenly.counting.rows import select
from evenly.domains.base import CodedDomain
from evenly.inputs.row_order import RowOrder, counts_lack_order
from evenly.inputs.source import Source
from evenly.live.hypothesis import Hypothesis
from evenly.live.spot_checks import SPOT_SHARE, SpotChecks
from evenly.order.check import Dependence, OrderCheck
from evenly.order.marks import Marker
from evenly.order.phrases import OPTION
from evenly.order.sorting import is_sorted
from evenly.order.stored import check_asked

_FEW = 2048
_FEWEST_EXAMINED = 32
_PLAINLY_SORTED = 64
"""Rows. Fewer may well be sorted by chance."""
_SPREAD_ROWS = 256
_WAITING_BYTES, _WAITING_BATCHES = 1 << 19, 64


@dataclass(frozen=True)
class OrderChoice:
    asked: bool | None = None
    """The user's `order`."""
    for_samplers: bool = True
    for_stored: bool = True
    """Whether each kind of input is checked unasked."""

    def __post_init__(self) -> None:
        check_asked(self.asked)


class RunningOrder:
    def __init__(self, hypothesis: Hypothesis, choice: OrderChoice) -> None:
        self._codes, self.choice = hypothesis.order_codes(), choice
        self.samples = self.examined = 0
        """Those that the checks were given, and those of them that they have judged."""
        self.is_sorted: bool | None = None
        """Whether the first stored batch that was long enough to tell was sorted."""
        self.is_over = False
        self.spots: SpotChecks | None = None
        self._check: OrderCheck | None = None
        self._waiting: list[Array] = []
        """The codes of short batches, which are cheaper to hand on together."""
        self._waiting_bytes = 0

    @property
    def check(self) -> OrderCheck:
        self._check = self._check or OrderCheck(*self._codes)
        if self._waiting:
            self._check.add(Batch((np.concatenate(self._waiting),)), encoded=True)
            self._waiting, self._waiting_bytes = [], 0
        return self._check

    def watch_for_change(self) -> None:
        self.spots = SpotChecks(partial(OrderCheck, *self._codes))

    def wants(self, batch: Batch, origin: Source | RowOrder | None) -> bool:
        """Whether the order of this batch is checked. It is not encoded, and None is a function."""
        choice = self.choice
        if choice.asked and batch.counts is not None:
            raise counts_lack_order(OPTION)
        rows = origin.row_order if isinstance(origin, Source) else origin
        if batch.counts is not None:
            return False
        if choice.asked is not None:
            return bool(choice.asked) and rows in (None, RowOrder.DRAWN, RowOrder.STORED)
        if origin is None:
            return choice.for_samplers
        if not choice.for_stored or rows is not RowOrder.DRAWN:
            return False
        # One batch settles it for all. Picking out the unsorted ones would bias what is read.
        if isinstance(origin, Source) and self.is_sorted is None and len(batch) >= _PLAINLY_SORTED:
            self.is_sorted = _looks_sorted(batch, Marker(*self._codes))
        return not self.is_sorted

    def add(self, encoded: Batch) -> None:
        self.samples += len(encoded)
        if self.is_over:
            return
        if self.spots:
            self.spots.add(encoded, self.samples - len(encoded))
        domain, codes = self._codes[0], encoded.columns[0]
        if isinstance(domain, CodedDomain) and len(self._waiting) < _WAITING_BATCHES:
            codes = np.asarray(codes)
            narrow = np.min_scalar_type(domain.size - 1) if codes.ndim == 1 else codes.dtype
            if (held := self._waiting_bytes + codes.size * narrow.itemsize) <= _WAITING_BYTES:
                self._waiting.append(codes.astype(narrow))
                self._waiting_bytes = held
                return
        self.check.add(encoded, encoded=True)

    @property
    def is_doubtful(self) -> bool:
        return not self.is_over and self._check is not None and self._check.is_doubtful

    def _is_due(self, ends_batch: bool) -> bool:
        """The checks wait for their samples to grow, unless a verdict waits for them."""
        growth = 1.25 if ends_batch or self.is_doubtful else 2 if self.examined < _FEW else 4
        return self.samples >= max(growth * self.examined, _FEWEST_EXAMINED)

    def examine(
        self, settings: Settings, allowance: float, at_once: bool, ends_batch: bool
    ) -> Dependence | None:
        """Unless it must be `at_once`, the whole run is examined only when that is due."""
        if self.is_over:
            return None
        found, share = None, allowance * (1 - SPOT_SHARE)
        if self.samples > self.examined and (at_once or self._is_due(ends_batch)):
            self.examined = self.samples
            found = self.check.examine(settings.delta * share, settings.tolerance)
        spots = None if found and not found.excused else self.spots
        if late := spots and spots.examine(settings.delta * allowance):
            found, share = late, allowance
        if not found:
            return None
        self.is_over = not found.excused
        pvalue = min(found.finding.pvalue / share, settings.delta)
        return replace(found, finding=replace(found.finding, pvalue=pvalue))


def _looks_sorted(batch: Batch, marker: Marker) -> bool:
    """By its first rows, and then by those with some that are spread over the rest."""
    head = np.arange(_PLAINLY_SORTED)
    spread = np.append(head, np.arange(len(head), len(batch), 1 + len(batch) // _SPREAD_ROWS))
    parts = (select(batch, rows) for rows in (head, spread))
    return all(is_sorted([p], marker.marks(p, encoded=False)) for p in parts)
