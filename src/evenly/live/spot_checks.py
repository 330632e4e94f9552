"""Short pieces of a long run, each checked alone, so that a fair history hides no dependence."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evenly.core import words
from evenly.core.batch import Batch
from evenly.counting.rows import select
from evenly.order.check import Dependence, OrderCheck
from evenly.order.drift import DRIFT

SPOT_SHARE = 0.1
"""Of the order checks' level."""
_APART, _LENGTH = 1 << 15, 1 << 10


class SpotChecks:
    def __init__(self, new_check: Callable[[], OrderCheck]) -> None:
        self._new_check = new_check
        self._parts: list[Batch] = []
        """Of the spot that is filling."""
        self._ready: tuple[int, list[Batch]] | None = None
        """The latest spot that is whole and has not been examined, with its number from 1."""

    def add(self, encoded: Batch, start: int) -> None:
        """`start` samples came before these."""
        last = (start + len(encoded) - 1) // _APART
        for number in range(max(start // _APART, last - 1, 1), last + 1):
            first = number * _APART - start
            if first >= 0:
                self._parts = []
            elif not self._parts:
                continue
            rows = np.arange(max(first, 0), min(first + _LENGTH, len(encoded)))
            self._parts.append(Batch(select(encoded, rows).columns))
            if first + _LENGTH <= len(encoded):
                self._ready, self._parts = (number, self._parts), []

    def examine(self, delta: float) -> Dependence | None:
        """A drift is left to the search for a change, which can date it."""
        if not self._ready:
            return None
        (number, parts), self._ready, check = self._ready, None, self._new_check()
        for part in parts:
            check.add(part, encoded=True)
        share = SPOT_SHARE / (number * (number + 1))
        if not (found := check.examine(delta * share)) or found.finding.check == DRIFT:
            return None
        start = words.number(number * _APART)
        where = f"in {words.number(_LENGTH)} values, counted from index {start}"
        text, pvalue = f"{where}: {found.finding.text}", found.finding.pvalue / share
        return replace(found, finding=replace(found.finding, text=text, pvalue=pvalue))
