"""Interval views of two samples: in the order of their values, and of their pooled counts."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, IntArray, histogram, running_totals
from evenly.core.settings import one_of
from evenly.questions.closeness.profile import JointProfile, JointSurvey
from evenly.questions.comparison.table_test import FEW_VALUES
from evenly.summaries.ranks import RankCells
from evenly.views.intervals.axis import Axis
from evenly.views.intervals.cells import Cells
from evenly.views.intervals.patterns import Pattern, patterns
from evenly.views.intervals.views import FEW_ORDERED, IntervalViews

_BY_VALUE, _BY_COUNT = 0.2, 0.05
_BY_VALUE_IF_UNREPEATED = 0.85
"""Shares of delta. Values that hardly repeat leave the other checks little to go on."""


@dataclass(eq=False)
class PairedViews:
    """The views in one order, with their share of delta."""

    cells: Cells
    counts: IntArray
    share: float

    @cached_property
    def described(self) -> IntervalViews:
        return IntervalViews(self.cells, self.counts[1])

    @cached_property
    def tested(self) -> IntervalViews:
        """Of the same sample whichever came first, so that swapping them changes no figure."""
        first, second = ((int(side.sum()), side.tobytes()) for side in self.counts)
        return self.described if second <= first else IntervalViews(self.cells, self.counts[0])

    def patterns(self, delta: float) -> list[Pattern]:
        return [
            Pattern(replace(finding, pvalue=finding.pvalue / self.share), explains)
            for finding, explains in patterns(self.described, self.share * delta)
        ]

    def pictured(self) -> IntervalViews:
        """A whole timestamp is too long for a tick."""
        last = self.cells.axis.last
        if not isinstance(last, _Labels) or last.positions.dtype.kind != "M":
            return self.described
        return IntervalViews(replace(self.cells, axis=_Ticks(last.positions)), self.counts[1])


def check_scope(scope: str | None) -> None:
    if scope is not None:
        one_of("scope", scope, ("whole", "views"))


def share_by_value(survey: JointSurvey) -> float:
    """It is set aside even if one side has only missing values, since the deal decides that."""
    cells, profile = survey.cells, survey.profile
    if not cells or profile.distinct <= FEW_ORDERED or len(cells.lows) < 2:
        return 0.0
    return _BY_VALUE_IF_UNREPEATED if hardly_repeat(profile) else _BY_VALUE


def by_value(survey: JointSurvey) -> PairedViews | None:
    cells, share = survey.cells, share_by_value(survey)
    if not cells or not share or not cells.counts.any(axis=1).all():
        return None
    are_exact = not (cells.is_continuous or _merged(cells, survey.profile).any())
    lows = _Labels(cells.lows, cells.label) if are_exact else None
    axis = Axis(_Labels(cells.highs, cells.label), lows)
    return PairedViews(Cells(cells.counts.sum(axis=0), axis, pooled=True), cells.counts, share)


def by_count(profile: JointProfile) -> PairedViews | None:
    if profile.distinct <= FEW_VALUES:
        return None
    times, _, places = profile.by_pooled_count
    if len(times) < 2:
        return None
    sides = profile.first, profile.second
    counts = np.array([histogram(places, len(times), seen * profile.values) for seen in sides])
    cells = Cells(counts.sum(axis=0), _ByCount(times, times), pooled=True)
    return PairedViews(cells, counts, _BY_COUNT)


def hardly_repeat(profile: JointProfile) -> bool:
    return 2 * profile.distinct > sum(profile.samples)


def _merged(cells: RankCells, profile: JointProfile) -> Array:
    """The cells at one position whose counts no value has: a float stands for several there."""
    merged = np.zeros(len(cells.lows), bool)
    if cells.lows.dtype.kind == "f":
        tied = (cells.lows == cells.highs) & (cells.counts.sum(axis=0) > 1)
        first, second = cells.counts[:, tied]
        merged[tied] = ~np.isin(first + 1j * second, profile.first + 1j * profile.second)
    return merged


class IntervalGaps:
    """How far apart the samples' shares of any interval are. Missing values lie past the end."""

    def __init__(self, cells: RankCells, profile: JointProfile) -> None:
        held = np.array(profile.samples)
        shares = np.column_stack([cells.counts, held - cells.counts.sum(axis=1)]) / held[:, None]
        gaps = running_totals(shares[1] - shares[0])
        # An interval may end inside a cell of several values, whose own order is not kept.
        inside = shares * np.append((cells.lows != cells.highs) | _merged(cells, profile), False)
        highest, lowest = gaps[:-1] + inside[1], gaps[:-1] - inside[0]
        self.seen = float(np.ptp(gaps))
        self.seen_from_an_end = float(np.abs(gaps).max())
        self.seen_at_most = float(max(highest.max(), gaps.max()) - min(lowest.min(), gaps.min()))


@dataclass(frozen=True)
class _Labels(Sequence[Hashable]):
    """Few of them are ever read."""

    positions: Array
    label: Callable[[Any], Hashable]

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, cell: Any) -> Any:
        return self.label(self.positions[cell])


class _Ticks(Axis):
    title = "time"

    def edge(self, cut: int) -> str:
        quarter = len(self.last) // 4
        days, clock = np.datetime_as_string(self.last[cut - 1], "ms").split("T")
        spread = (self.last[-1 - quarter] - self.last[quarter]) / np.timedelta64(1, "h")
        if spread >= 48:
            return str(days)
        return f"{days[5:]} {clock[:5]}" if spread >= 1 else str(clock)

    def positions(self, cuts: IntArray) -> None:
        return None


class _ByCount(Axis):
    title = "times seen in both samples"

    def span(self, start: int, stop: int, cells: int) -> str:
        least, most = self.edge(start + 1), words.counted(int(self.last[stop - 1]), "time")
        if stop - start == 1:
            return f"values seen {most} in all"
        if stop == cells:
            return f"values seen {least} times or more in all"
        return f"values seen {f'{least} to' if start else 'at most'} {most} in all"

    def outside(self, start: int, stop: int, cells: int) -> str:
        return f"values seen under {self.edge(start + 1)} or over {self.edge(stop)} times in all"

    def moved(self, amount: str, *, up: bool, paired: bool) -> str:
        return f"weight moved to the {'commoner' if up else 'rarer'} values"

    def widened(self, ratio: str, *, wider: bool, paired: bool) -> str:
        return ""

    def positions(self, cuts: IntArray) -> None:
        return None
