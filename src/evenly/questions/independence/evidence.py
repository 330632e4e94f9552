"""The checks of a table. Its margins alone say which of them run, and their shares of delta."""

from functools import cached_property, partial
from typing import NamedTuple

from evenly.core.evidence import Evidence
from evenly.core.settings import Settings
from evenly.core.words import SMALLEST_PVALUE
from evenly.questions.independence import chain, distance, shuffles
from evenly.questions.independence.blocks import Block, odd_cells, odd_intervals
from evenly.questions.independence.table import Joint
from evenly.tails.seeds import with_margin

_MOST_SIMULATED_ROWS, _MOST_SIMULATED_RANKS = 2000, 100


class _Check(NamedTuple):
    name: str
    weight: float
    tail: float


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
        for name, weight, tail in self._checks:
            found[name] = min(found.get(name, 1.0), self.corrected(tail, weight))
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
        checks: list[_Check] = []
        cells, repeats = len(first) * len(second), len(first) < n

        def simulate(name: str, weight: float, statistic: shuffles.Statistic) -> None:
            to_beat = weight * min(check.tail / check.weight for check in checks)
            checks.append(_Check(name, weight, shuffles.simulated_tail(joint, statistic, to_beat)))

        if (exact := shuffles.exact_tail(joint)) is not None:
            checks.append(_Check("table", 6, exact))
        else:
            simulates = repeats and n < 10 * cells and n <= _MOST_SIMULATED_ROWS
            weight = 6 if n >= cells and not simulates else 1
            checks.append(_Check("table", weight, chain.table_tail(joint)))
            checks.append(_Check("cells", 1, _least(self.cells)))
            if repeats and (n < 2 * cells or cells > chain.MOST_CELLS):
                weight = 1 if simulates else 3
                checks.append(_Check("repeats", weight, shuffles.repeats_pvalue(joint)))
            if simulates:
                simulate("table", 6, partial(shuffles.damped_pearson, joint))
        if self.is_ordered:
            trend, curve = chain.trend_tails(joint)
            checks.append(_Check("intervals", 1, _least(self.intervals)))
            checks += [_Check("trend", 2, trend), _Check("curve", 1, curve)]
        if first.is_ordered and second.placed and n <= _MOST_SIMULATED_RANKS:
            ours, theirs = first.ranks(), second.ranks()
            simulate("trend", 2, lambda x, y: abs(theirs[y] @ ours[x]))
        return checks

    @property
    def rules_out_epsilon(self) -> bool:
        epsilon = self.settings.epsilon
        return self._by_counting(self.joint.distance) < epsilon or self.distance_at_most < epsilon

    @property
    def by_views(self) -> bool:
        return self._may_use_views and self._whole >= self.settings.epsilon

    @cached_property
    def distance_at_most(self) -> float:
        if not self.by_views:
            return self._whole
        gap = distance.gap_in_views(self.joint, self.settings.epsilon)
        return min(self._whole, self._by_counting(gap))

    def _by_counting(self, gap: float) -> float:
        level = self.settings.miss * distance.COUNTING_SHARE
        return distance.by_counting(gap, self.joint.samples, level)

    @cached_property
    def _whole(self) -> float:
        joint, counted = self.joint, self._by_counting(self.joint.distance)
        # Pairing gains only on many thin cells, most of which hold more than one row.
        if not 500 < len(joint.counts) < 0.9 * joint.samples or joint.distance < 0.02:
            return counted
        level = self.settings.miss * (1 - distance.COUNTING_SHARE)
        return min(counted, distance.by_pairing(joint, level))

    @cached_property
    def distance_at_least(self) -> float:
        return distance.at_least(self.joint, self.settings.delta) if self.biased else 0.0


def _least(blocks: list[Block]) -> float:
    return min((block.pvalue for block in blocks), default=1.0)
