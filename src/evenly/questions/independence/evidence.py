"""The checks of a table. Its margins alone say which of them run, and their shares of delta."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from evenly.core.arrays import FloatArray, IntArray
from evenly.core.evidence import Evidence
from evenly.core.settings import Settings
from evenly.core.words import SMALLEST_PVALUE
from evenly.questions.independence import distance, shuffles
from evenly.questions.independence.blocks import Block, odd_cells, odd_intervals
from evenly.questions.independence.deviates import chained_deviates
from evenly.questions.independence.table import Joint, Margin, expected_in
from evenly.tails.tables.lumps import with_margin

_MOST_CELLS, _QUICK_CELLS = 1 << 20, 2000
_RUNS = 16
_MOST_SIMULATED_ROWS, _MOST_SIMULATED_RANKS = 2000, 100
_OWN_SHARE = 1e-3
"""No table may hold more than this of a seeded p-value of its own."""


class _Check(NamedTuple):
    name: str
    weight: float
    tail: Callable[[], float]
    least: float = 0.0
    """The least tail that it can give, if it is slow enough to be worth skipping."""


class IndependenceEvidence(Evidence):
    def __init__(self, joint: Joint, settings: Settings, scope: str | None) -> None:
        self.settings, self._scope = settings, scope
        self.is_transposed = _is_backward(joint)
        self.joint = joint.transposed if self.is_transposed else joint
        self.is_ordered = any(margin.is_ordered for margin in joint.margins)

    @property
    def biased(self) -> bool:
        return self.pvalue <= self.settings.delta

    @property
    def pvalue(self) -> float:
        return min(self.pvalues.values(), default=1.0)

    @cached_property
    def pvalues(self) -> dict[str, float]:
        """Of each kind of check, allowing for all the others."""
        found: dict[str, float] = {}
        for name, weight, tail, least in self._checks:
            if not least or self.corrected(least, weight) < min(found.values()):
                found[name] = min(found.get(name, 1.0), self.corrected(tail(), weight))
        return found

    def corrected(self, tail: float, weight: float = 1.0) -> float:
        factor = sum(check.weight for check in self._checks) / weight
        factor *= with_margin(1, _OWN_SHARE) if len(self._checks) > 1 else 1
        return min(1.0, max(SMALLEST_PVALUE, float(tail) * factor))

    @cached_property
    def cells(self) -> list[Block]:
        return odd_cells(self.joint)

    @cached_property
    def intervals(self) -> list[Block]:
        return odd_intervals(self.joint) if self.is_ordered else []

    @cached_property
    def _checks(self) -> list[_Check]:
        joint, n = self.joint, self.joint.samples
        first, second = joint.margins
        if len(second) == 1:
            return []
        checks, repeats, fill = [], len(first) < n, n / (len(first) * len(second))
        if (exact := shuffles.exact_tail(joint)) is not None:
            checks.append(_Check("table", 6, lambda: exact))
        else:
            simulates = repeats and fill < 10 and n <= _MOST_SIMULATED_ROWS
            checks.append(_Check("table", 6 if fill >= 1 and not simulates else 1, self._chain))
            checks.append(_Check("cells", 1, lambda: _least(self.cells)))
            if repeats and (fill < 2 or len(first) * len(second) > _MOST_CELLS):
                checks.append(_Check("repeats", 1 if simulates else 3, self._repeats))
            if simulates:
                checks.append(self._simulated("table", 6, partial(shuffles.damped_pearson, joint)))
        if self.is_ordered:
            checks.append(_Check("intervals", 1, lambda: _least(self.intervals)))
            checks.append(_Check("trend", 2, partial(self._components, 1)))
            checks.append(_Check("curve", 1, partial(self._components, 2)))
        if first.is_ordered and second.placed and n <= _MOST_SIMULATED_RANKS:
            ours, theirs = first.ranks(), second.ranks()
            checks.append(self._simulated("trend", 2, lambda x, y: abs(theirs[y] @ ours[x])))
        return checks

    def _simulated(
        self, name: str, weight: float, statistic: Callable[[IntArray, IntArray], FloatArray]
    ) -> _Check:
        def tail() -> float:
            return self._seeded(shuffles.simulated_tail(self.joint, statistic))

        return _Check(name, weight, tail, 1 / (shuffles.draws_for(self.joint) + 1))

    def _seeded(self, tail: float) -> float:
        return max(tail, self._chance / _OWN_SHARE)

    @cached_property
    def _chance(self) -> float:
        return shuffles.table_chance(self.joint)

    def _repeats(self) -> float:
        return self._seeded(shuffles.repeats_pvalue(self.joint))

    @cached_property
    def _edges(self) -> tuple[IntArray, IntArray]:
        """Where the cells are too thin, values are joined until there are two rows to a cell."""
        (first, second), n = self.joint.margins, self.joint.samples
        if len(first) * len(second) <= min(n, _MOST_CELLS):
            return first.edges(len(first)), second.edges(len(second))
        cells = min(max(n // 2, 16), _MOST_CELLS)
        room = cells // 4 if first.is_ordered and not second.is_ordered else 0
        columns = _joined(second, math.isqrt(cells), room)
        return _joined(first, max(cells // (len(columns) - 1), 2), 0), columns

    def _chain(self) -> float:
        table = self.joint.binned(*self._edges)
        if table.size > _QUICK_CELLS:
            expected, degrees = expected_in(table), (len(table) - 1) * (table.shape[1] - 1)
            if np.sum((table - expected) ** 2 / expected) < degrees + math.sqrt(2 * degrees):
                return 1.0
        spread, least = chained_deviates(table, self.joint.generator(0))
        return min(_squares_tail(least), self._seeded(_squares_tail(spread)))

    @cached_property
    def _coarse_edges(self) -> list[IntArray]:
        return [
            margin.edges(_RUNS) if margin.is_ordered and len(edges) > 2 * _RUNS else edges
            for margin, edges in zip(self.joint.margins, self._edges, strict=True)
        ]

    @cached_property
    def _coarse_deviates(self) -> FloatArray:
        return chained_deviates(self.joint.binned(*self._coarse_edges), self.joint.generator(0))[0]

    def _components(self, degree: int) -> float:
        """The deviates along polynomials in the ranks, in each column that has an order."""
        deviates = self._coarse_deviates
        for margin, edges in zip(self.joint.margins, self._coarse_edges, strict=True):
            deviates = (
                _basis(margin, edges, degree) @ deviates if margin.is_ordered else deviates
            ).T
        return self._seeded(_squares_tail(deviates))

    @property
    def rules_out_epsilon(self) -> bool:
        return (
            self._counted < self.settings.epsilon or self.distance_at_most < self.settings.epsilon
        )

    @property
    def by_views(self) -> bool:
        margins = self.joint.margins
        is_default = any(margin.is_ordered and margin.is_continuous for margin in margins)
        is_wanted = self._scope == "views" if self._scope else is_default
        return is_wanted and self.is_ordered and self._whole >= self.settings.epsilon

    @cached_property
    def distance_at_most(self) -> float:
        if not self.by_views:
            return self._whole
        return min(self._whole, self._by_counting(distance.gap_in_views(self.joint)))

    def _by_counting(self, gap: float) -> float:
        level = self.settings.miss * distance.COUNTING_SHARE
        return distance.by_counting(gap, self.joint.samples, level)

    @cached_property
    def _counted(self) -> float:
        return self._by_counting(self.joint.distance)

    @cached_property
    def _whole(self) -> float:
        joint = self.joint
        # Pairing gains only on many thin cells, most of which hold more than one row.
        if not 500 < len(joint.counts) < 0.9 * joint.samples or joint.distance < 0.02:
            return self._counted
        level = self.settings.miss * (1 - distance.COUNTING_SHARE)
        return min(self._counted, distance.by_pairing(joint, level))

    @cached_property
    def distance_at_least(self) -> float:
        return distance.at_least(self.joint, self.settings.delta) if self.biased else 0.0


def _is_backward(joint: Joint) -> bool:
    """The column with more values goes first, so that swapping the two changes no figure."""
    first, second = joint.margins
    if len(first) != len(second) or first.placed != second.placed:
        return (len(first), first.placed) < (len(second), second.placed)
    if (differ := first.totals != second.totals).any():
        return bool(first.totals[differ.argmax()] < second.totals[differ.argmax()])
    ours, theirs = (np.array([*t.cells, t.counts]).tobytes() for t in (joint, joint.transposed))
    return ours < theirs


def _joined(margin: Margin, bins: int, room: int) -> IntArray:
    if len(margin) <= max(bins, room) and not (margin.is_ordered and margin.totals.max() == 1):
        return margin.edges(len(margin))
    return margin.edges(min(bins, _RUNS if margin.is_ordered else 2 * _RUNS))


def _least(blocks: list[Block]) -> float:
    return min((block.pvalue for block in blocks), default=1.0)


def _squares_tail(deviates: FloatArray) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(deviates.size, np.sum(deviates**2))) if deviates.size else 1.0


def _basis(margin: Margin, edges: IntArray, degree: int) -> FloatArray:
    """Orthonormal rows. Each deviate sets a run of values against all the later ones."""
    weights = np.diff(margin.below[edges]).astype(float)
    scores = margin.ranks(edges) ** np.arange(1, degree + 1)[:, None]
    rest = weights[::-1].cumsum()[::-1]
    later = (scores * weights)[:, ::-1].cumsum(axis=1)[:, -2::-1] / rest[1:]
    contrasts = (scores[:, :-1] - later) * np.sqrt(weights[:-1] * rest[1:] / rest[:-1])
    return np.linalg.qr(contrasts.T)[0].T
