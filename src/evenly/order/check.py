"""The one state behind every check of order. docs/proofs/order.md has the arguments."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.core.batch import Batch
from evenly.core.evidence import pvalue_from_log
from evenly.core.settings import ORDER_SHARE
from evenly.core.verdict import Finding
from evenly.domains.base import Domain
from evenly.order import drift
from evenly.order.equal_values import equal_values
from evenly.order.excerpts import (
    BLOCK,
    HEAD,
    WHOLE_BITS,
    Excerpt,
    is_probe,
    is_stretch,
    length_bits,
)
from evenly.order.marks import Marker
from evenly.order.neighbours import alternation, neighbours
from evenly.order.repeats import probe_length, repeats, window_for
from evenly.order.signs import Sign, Trace

_CHECKS = 4
"""Neighbours, equal values, repeats and drift share the level equally."""
_NEARLY = 0.8
"""A plainer sign is preferred if it is nearly as strong."""


@dataclass(frozen=True)
class Dependence:
    finding: Finding
    trace: Trace
    excused: bool = False
    """Whether it is only a drift, and not shown to pass the tolerance."""


class OrderCheck:
    """Keeps the samples at places fixed in advance, so batches may be cut anywhere.

    `chances` are the weights of the domain's codes, if they are not equal.
    """

    def __init__(self, domain: Domain, chances: FloatArray | None = None) -> None:
        self._marker = Marker(domain, chances)
        self._window = window_for(self._marker)
        self.stretches = Excerpt(HEAD, BLOCK, is_stretch)
        self._probes = Excerpt(0, probe_length(self._window), is_probe)
        self.samples = self.examined = 0
        """Those given, and how many there were when it was last examined."""
        self.is_doubtful = False
        """Whether something stood out then, shown or not."""

    def add(self, batch: Batch, encoded: bool = False) -> list[Batch]:
        """The next rows in order, perhaps as codes. It returns those that fell in the stretches."""
        if not len(batch):
            return []
        for excerpt in self._probes, self.stretches:
            wanted = excerpt.wanted_rows(batch, self.samples)
            excerpt.pieces += [self._marker.marks(rows, encoded) for rows in wanted]
        self.samples += len(batch)
        return wanted

    def examine(
        self, delta: float, tolerance: float = 0.0, fixed_size: bool = False
    ) -> Dependence | None:
        """However often it is asked, it errs with a chance of at most ORDER_SHARE * delta.

        With `fixed_size` it may be asked only once, at a size that does not depend on the samples.
        Asked again with no new samples, it finds nothing.
        """
        if self.samples <= max(self.examined, 1) or self._marker.size == 1:
            return None
        self.examined = self.samples
        # Each doubling of the stream has its own excerpt, and so its own share of the level.
        bits = length_bits(self.samples)
        stage = bits - WHOLE_BITS + 1
        cost = math.log(_CHECKS * stage * (stage + 1) / ORDER_SHARE)
        needed = cost - math.log(delta)

        excerpts = [self.stretches]
        marks = near = self.stretches.marks
        if stage > 1:  # No sample may be read twice.
            excerpts.append(self._probes.only(~is_stretch(self._probes.blocks, bits)))
            marks = np.concatenate([near, excerpts[1].marks])
        ways = self._marker.cells(marks)
        signs = [
            drift.Periods(ways[0], excerpts, self.samples).signs(fixed_size),
            list(neighbours(ways, len(near))),
            equal_values(near, self._marker),
            repeats(marks, excerpts, self._window),
        ]
        # Rare cells often stand out by chance, so with weights the evidence must be in favour too.
        least = -math.inf if self._marker.chances is None else 0
        self.is_doubtful = any(sign.surprise > least for some in signs for sign in some)
        if not any(signs) or not (sign := _most_telling(signs, needed)):
            return None
        excused = False
        if tolerance:
            # A drift that only the other cells show may be the cause too. It can only excuse.
            by_way = [drift.Periods(cells, excerpts, self.samples) for cells in ways]
            drifts = [each for periods in by_way for each in periods.signs(fixed_size)]
            cause = _most_telling([drifts, *signs[1:]], needed) or sign
            if cause.check == drift.DRIFT and not _is_beyond(by_way, tolerance, needed):
                # A drift makes neighbours alike too, by well under this part of its own surprise.
                part = 2 * tolerance + 8 * cause.surprise / len(marks)
                unexplained = (math.sqrt(needed) + math.sqrt(part * cause.surprise)) ** 2
                other = _most_telling([[], *signs[1:]], unexplained)
                sign, excused = other or cause, other is None
        pvalue = pvalue_from_log(cost - sign.surprise)
        text = alternation(ways, len(near)) or sign.text
        finding = Finding(sign.check, text, pvalue, sign.observed, sign.expected)
        return Dependence(finding, sign.trace, excused)

    def arrays(self) -> dict[str, Array]:
        """All that `restore` needs, in a check made with the same arguments."""
        names = self._marker.names
        return {
            "facts": np.array([self.samples, self._marker.are_rows], np.int64),
            "stretches": self.stretches.marks,
            "stretch_blocks": self.stretches.blocks,
            "probes": self._probes.marks,
            "probe_blocks": self._probes.blocks,
            "named_marks": np.array(list(names), np.uint64),
            "names": np.array(list(names.values()), str),
        }

    def restore(self, arrays: Mapping[str, Array]) -> None:
        """For a check that has read nothing. Arrays that do not fit together are a ValueError."""
        self.samples, are_rows = arrays["facts"].tolist()
        self._marker.are_rows = bool(are_rows)
        names = zip(arrays["named_marks"].tolist(), arrays["names"].tolist(), strict=True)
        self._marker.names = dict(names)
        for excerpt, marks, blocks in (
            (self.stretches, arrays["stretches"], arrays["stretch_blocks"]),
            (self._probes, arrays["probes"], arrays["probe_blocks"]),
        ):
            excerpt.pieces, excerpt.blocks = [marks], blocks
            due = excerpt.count_before(np.array([self.samples]))[0]
            if marks.dtype.kind != "u" or marks.shape != (due,):
                raise ValueError("the samples kept for the order checks do not match their number")


def _is_beyond(by_way: list[drift.Periods], tolerance: float, needed: float) -> bool:
    return any(each.are_beyond(tolerance, needed + math.log(len(by_way))) for each in by_way)


def _strongest(signs: list[Sign], needed: float) -> Sign | None:
    shown = [sign for sign in signs if sign.surprise >= needed]
    most = max((sign.surprise for sign in shown), default=0)
    return next((sign for sign in shown if sign.surprise >= _NEARLY * most), None)


def _most_telling(by_check: list[list[Sign]], needed: float) -> Sign | None:
    """One fault shows in several checks. This picks the one that names its cause."""
    moved, predicted, equal, repeated = (_strongest(signs, needed) for signs in by_check)
    shown = filter(None, (moved, predicted, equal, repeated))
    best = max(shown, key=lambda sign: sign.surprise, default=None)
    if equal and predicted and best is predicted:
        return _strongest([equal, predicted], needed)
    return best
