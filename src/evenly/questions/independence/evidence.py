"""The checks of a table. Its margins alone say which of them run, and their shares of delta."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

from evenly.core.arrays import FloatArray, IntArray
from evenly.core.evidence import Evidence
from evenly.core.settings import Settings
from evenly.core.words import SMALLEST_PVALUE
from evenly.questions.independence import distance, shuffles
from evenly.questions.independence.blocks import Block, odd_cells, odd_intervals
from evenly.questions.independence.chain import MOST_CELLS, Chain
from evenly.questions.independence.table import Joint
from evenly.tails.seeds import with_margin

_MOST_SIMULATED_ROWS, _MOST_SIMULATED_RANKS = 2000, 100
_COARSE_BINS = 256


class _Check(NamedTuple):
    name: str
    weight: float
    tail: Callable[[], float]
    least: float = 0.0
    """The least tail that it can give, if it is slow enough to be worth skipping."""


class IndependenceEvidence(Evidence):
    def __init__(self, joint: Joint, settings: Settings, scope: str | None) -> None:
        self.joint, self.settings = joint, settings
        ordered = [margin for margin in joint.margins if margin.is_ordered]
        self.is_ordered = bool(ordered)
        is_wanted = scope == "views" if scope else any(margin.is_continuous for margin in ordered)
        self._may_use_views = self.is_ordered and is_wanted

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
        factor *= with_margin(1, shuffles.OWN_SHARE) if len(self._checks) > 1 else 1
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
        checks, chain = [], Chain(joint)
        repeats, fill = len(first) < n, n / (len(first) * len(second))
        if (exact := shuffles.exact_tail(joint)) is not None:
            checks.append(_Check("table", 6, lambda: exact))
        else:
            simulates = repeats and fill < 10 and n <= _MOST_SIMULATED_ROWS
            checks.append(
                _Check("table", 6 if fill >= 1 and not simulates else 1, chain.table_tail)
            )
            checks.append(_Check("cells", 1, lambda: _least(self.cells)))
            if repeats and (fill < 2 or len(first) * len(second) > MOST_CELLS):
                betting = partial(shuffles.repeats_pvalue, joint)
                checks.append(_Check("repeats", 1 if simulates else 3, betting))
            if simulates:
                checks.append(self._simulated("table", 6, partial(shuffles.damped_pearson, joint)))
        if self.is_ordered:
            checks.append(_Check("intervals", 1, lambda: _least(self.intervals)))
            checks.append(_Check("trend", 2, partial(chain.trend_tail, 1)))
            checks.append(_Check("curve", 1, partial(chain.trend_tail, 2)))
        if first.is_ordered and second.placed and n <= _MOST_SIMULATED_RANKS:
            ours, theirs = first.ranks(), second.ranks()
            checks.append(self._simulated("trend", 2, lambda x, y: abs(theirs[y] @ ours[x])))
        return checks

    def _simulated(
        self, name: str, weight: float, statistic: Callable[[IntArray, IntArray], FloatArray]
    ) -> _Check:
        tail = partial(shuffles.simulated_tail, self.joint, statistic)
        return _Check(name, weight, tail, 1 / (shuffles.draws_for(self.joint) + 1))

    @property
    def rules_out_epsilon(self) -> bool:
        """The quickest bounds come first."""
        epsilon = self.settings.epsilon
        return (
            self._counted < epsilon
            or (self._may_use_views and self._in_coarse_views < epsilon)
            or self.distance_at_most < epsilon
        )

    @property
    def by_views(self) -> bool:
        return self._may_use_views and self._whole >= self.settings.epsilon

    @cached_property
    def distance_at_most(self) -> float:
        if not self.by_views:
            return self._whole
        fine = self._by_counting(distance.gap_in_views(self.joint))
        return min(self._whole, self._in_coarse_views, fine)

    @cached_property
    def _in_coarse_views(self) -> float:
        return self._by_counting(distance.gap_in_views(self.joint, _COARSE_BINS))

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


def _least(blocks: list[Block]) -> float:
    return min((block.pvalue for block in blocks), default=1.0)
