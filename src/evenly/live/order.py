"""Which of a run's batches the order checks read, and when the checks are made."""

from dataclasses import dataclass, replace

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.core.settings import Settings
from evenly.counting.rows import select
from evenly.domains.base import CodedDomain
from evenly.inputs.row_order import RowOrder, counts_lack_order
from evenly.inputs.source import Source
from evenly.live.hypothesis import Hypothesis
from evenly.order.check import Dependence, OrderCheck
from evenly.order.marks import Marker
from evenly.order.phrases import OPTION
from evenly.order.sorting import is_sorted
from evenly.order.stored import check_asked

GROWTH_AT_A_LOOK, GROWTH_AT_AN_END = 1.5, 1.125
"""The checks wait until their samples have grown so much, unless a verdict waits for them."""

_FEWEST_EXAMINED = 32
_PLAINLY_SORTED = 64
"""Rows. Fewer may well be sorted by chance."""
_SPOTS = 256
_SHORT, _MOST_WAITING = 1024, 32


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
        if choice.asked and not self._codes:
            raise InputError(f"{OPTION} is not available for this reference")
        self.samples = self.examined = 0
        """Those that the checks were given, and those of them that they have judged."""
        self.is_sorted: bool | None = None
        """Whether every stored batch has been sorted. None until one is long enough to tell."""
        self.is_over = False
        self._check: OrderCheck | None = None
        self._waiting: list[Array] = []
        """The codes of short batches, which are cheaper to hand on together."""

    @property
    def check(self) -> OrderCheck:
        assert self._codes
        self._check = self._check or OrderCheck(*self._codes)
        if self._waiting:
            self._check.add(Batch((np.concatenate(self._waiting),)), encoded=True)
            self._waiting = []
        return self._check

    def wants(self, batch: Batch, origin: Source | RowOrder | None) -> bool:
        """Whether the order of this batch is checked. It is not encoded, and None is a function."""
        choice = self.choice
        if choice.asked and batch.counts is not None:
            raise counts_lack_order(OPTION)
        rows = origin.row_order if isinstance(origin, Source) else origin
        if not self._codes or batch.counts is not None:
            return False
        if choice.asked is not None:
            return bool(choice.asked) and rows in (None, RowOrder.DRAWN, RowOrder.STORED)
        if origin is None:
            return choice.for_samplers
        if not choice.for_stored or rows is not RowOrder.DRAWN:
            return False
        may_be_sorted = isinstance(origin, Source) and self.is_sorted is not False
        if may_be_sorted and len(batch) >= _PLAINLY_SORTED:
            self.is_sorted = _looks_sorted(batch, Marker(*self._codes))
        return not self.is_sorted

    def add(self, encoded: Batch) -> None:
        self.samples += len(encoded)
        if self.is_over:
            return
        is_coded = self._codes and isinstance(self._codes[0], CodedDomain)
        if is_coded and len(encoded) <= _SHORT and len(self._waiting) < _MOST_WAITING:
            self._waiting.append(np.array(encoded.columns[0]))
        else:
            self.check.add(encoded, encoded=True)

    def is_due(self, growth: float) -> bool:
        return self.samples >= max(growth * self.examined, _FEWEST_EXAMINED)

    def examine(self, settings: Settings, allowance: float) -> Dependence | None:
        if self.is_over or self.samples == self.examined:
            return None
        self.examined = self.samples
        if not (found := self.check.examine(settings.delta * allowance, settings.tolerance)):
            return None
        self.is_over = not found.excused
        pvalue = min(found.finding.pvalue / allowance, settings.delta)
        return replace(found, finding=replace(found.finding, pvalue=pvalue))


def _looks_sorted(batch: Batch, marker: Marker) -> bool:
    """By its first rows, and then by those with some that are spread over the rest."""
    head = np.arange(_PLAINLY_SORTED)
    spots = np.append(head, np.arange(len(head), len(batch), 1 + len(batch) // _SPOTS))
    parts = (select(batch, rows) for rows in (head, spots))
    return all(is_sorted([p], marker.marks(p, encoded=False)) for p in parts)
