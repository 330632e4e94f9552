"""Which of a run's batches the order checks read, and when the checks are made."""

from dataclasses import dataclass, replace

import numpy as np

from evenly.core import words
from evenly.core.batch import Batch
from evenly.core.settings import Settings
from evenly.counting.rows import rows_between, select
from evenly.inputs.source import RowOrder, Source
from evenly.live.hypothesis import Hypothesis
from evenly.order.check import Dependence, OrderCheck
from evenly.order.drift import DRIFT
from evenly.order.marks import Marker
from evenly.order.sorting import is_sorted
from evenly.order.stored import check_asked, is_checked

AT_ONCE, SOON, SELDOM = 0, 1.25, 2
"""The factor by which the samples must have grown for the whole run to be examined again."""
_FEWEST = 16
_PLAINLY_SORTED = 64
"""Rows. Fewer may well be sorted by chance."""
_SPREAD_ROWS = 256
_SPOT_SHARE = 0.1
"""Of the order checks' level."""
_SPOT_LENGTH, _SPOTS_APART = 1 << 10, 1 << 15


@dataclass(frozen=True)
class OrderChoice:
    asked: bool | None
    """The user's `order`."""
    for_samplers: bool
    for_stored: bool
    """Whether each kind of input is checked unasked."""


class RunningOrder:
    """A long run also has spots: short pieces, checked alone so that its history hides nothing."""

    def __init__(self, hypothesis: Hypothesis, settings: Settings, choice: OrderChoice) -> None:
        check_asked(choice.asked)
        self._codes, self._settings, self.choice = hypothesis.order_codes(), settings, choice
        self.check = OrderCheck(*self._codes)
        self.is_sorted: bool | None = None
        """Whether the first stored batch that was long enough to tell was sorted."""
        self.unspent = 1.0
        """Less for a monitor that was stored before it checked order."""
        self.checks_spots = False
        self._spot: OrderCheck | None = None
        """The latest to have begun."""

    def wants(self, batch: Batch, source: Source | None, is_function: bool = False) -> bool:
        """Whether the order of this batch is checked. It is not encoded."""
        choice, rows = self.choice, source.row_order if source else RowOrder.DRAWN
        by_default = choice.for_samplers if is_function else choice.for_stored
        if not is_checked(batch, rows, choice.asked, by_default):
            return False
        if choice.asked or not source:
            return True
        # One batch settles it for all. Picking out the unsorted ones would bias what is read.
        if self.is_sorted is None and len(batch) >= _PLAINLY_SORTED:
            self.is_sorted = _looks_sorted(batch, Marker(*self._codes))
        return not self.is_sorted

    def add(self, encoded: Batch) -> None:
        self.check.add(encoded, encoded=True)
        if not self.checks_spots or not self._spot_number:
            return
        first = self._spot_number * _SPOTS_APART - (self.check.samples - len(encoded))
        if first >= 0:
            self._spot = OrderCheck(*self._codes)
        if self._spot and self._spot.samples < _SPOT_LENGTH:
            self._spot.add(rows_between(encoded, max(first, 0), first + _SPOT_LENGTH), encoded=True)

    def examine(self, growth: float) -> Dependence | None:
        check, found = self.check, None
        growth = min(growth, SOON) if check.is_doubtful else growth
        if check.samples >= growth * max(check.examined, _FEWEST):
            found = self._examine(check, 1 - _SPOT_SHARE)
        if found and not found.excused:
            return found
        return self._examine_spot() or found

    def is_dependent_alone(self, batch: Batch) -> bool:
        """The batch is not encoded. No verdict rests on this."""
        check = OrderCheck(*self._codes)
        check.add(batch)
        found = self._examine(check, 1)
        return found is not None and not found.excused

    @property
    def _spot_number(self) -> int:
        return (self.check.samples - 1) // _SPOTS_APART

    def _examine_spot(self) -> Dependence | None:
        """A drift is left to the search for a change, which can date it."""
        if not (spot := self._spot):
            return None
        number = self._spot_number
        found = self._examine(spot, _SPOT_SHARE / (number * (number + 1)))
        if not found or found.finding.check == DRIFT:
            return None
        size, start = words.number(spot.samples), words.number(number * _SPOTS_APART)
        text = f"in {size} values, counted from index {start}: {found.finding.text}"
        return replace(found, finding=replace(found.finding, text=text))

    def _examine(self, check: OrderCheck, share: float) -> Dependence | None:
        """At this share of the level, which the p-value then allows for."""
        delta, share = self._settings.delta, share * self.unspent
        if not (found := check.examine(delta * share, self._settings.tolerance)):
            return None
        pvalue = min(found.finding.pvalue / share, delta)
        return replace(found, finding=replace(found.finding, pvalue=pvalue))


def _looks_sorted(batch: Batch, marker: Marker) -> bool:
    """By its first rows, and then by those with some that are spread over the rest."""
    head = np.arange(_PLAINLY_SORTED)
    spread = np.append(head, np.arange(len(head), len(batch), 1 + len(batch) // _SPREAD_ROWS))
    parts = (select(batch, rows) for rows in (head, spread))
    return all(is_sorted([p], marker.marks(p, encoded=False)) for p in parts)
