"""The interval views of listed weights: in the order of the values, and in that of the weights."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, cast
from weakref import WeakKeyDictionary

import numpy as np

from evenly.core.arrays import IntArray
from evenly.core.settings import Settings
from evenly.core.verdict import Finding
from evenly.domains.labels import Labels
from evenly.questions.comparison.evidence import ComparisonEvidence
from evenly.questions.identity.distance import IdentityDistance
from evenly.questions.identity.statistic import IdentityTest
from evenly.questions.identity.weights import Weights
from evenly.questions.uniformity.budget import Budget
from evenly.views.intervals.axis import Axis
from evenly.views.intervals.by_weight import WeightOrder
from evenly.views.intervals.cells import Cells
from evenly.views.intervals.patterns import Pattern, patterns
from evenly.views.intervals.places import value_order
from evenly.views.intervals.views import FEW_ORDERED, NAMES, IntervalViews, least_pvalue

_BY_VALUE_SHARE, _BY_WEIGHT_SHARE = 0.18, 0.06
_LOWER_BOUND_SHARE = 0.2
_FEW_SINGLES = 3
"""A trend is named only if it explains more than this many single values do together."""


class _Orders:
    """All that depends on the weights alone."""

    def __init__(self, weights: Weights) -> None:
        chances = weights.probabilities
        self.by_weight = WeightOrder(chances)
        self.by_value: Cells | None = None
        self.sorter: IntArray | slice = slice(None)
        values: Sequence[Any]
        if not isinstance(weights.domain, Labels):
            first = cast(int, weights.label(0))
            values = range(first, first + len(chances))
        elif (order := value_order(labels := weights.domain.labels)) is None:
            return
        else:
            self.sorter, values = np.array(order), list(map(labels.__getitem__, order))
        self.by_value = Cells(chances[self.sorter], Axis(values, values))


_prepared: WeakKeyDictionary[object, _Orders] = WeakKeyDictionary()


class OrderedTest:
    """The test of the table, and the views, which take their shares of the level from it."""

    def __init__(self, counts: IntArray, weights: Weights) -> None:
        self.whole = whole = IdentityTest(counts, weights.reference)
        self.views: dict[IntervalViews, float] = {}
        """Each with its share. The order of the values, if they have one, comes first."""
        if whole.values <= FEW_ORDERED or not whole.samples:
            return
        if not (orders := _prepared.get(weights.reference)):
            orders = _prepared[weights.reference] = _Orders(weights)
        if orders.by_value:
            by_value = IntervalViews(orders.by_value, counts[orders.sorter], whole.samples)
            self.views[by_value] = _BY_VALUE_SHARE
        by_weight = IntervalViews(orders.by_weight.cells, orders.by_weight.gather(counts))
        self.views[by_weight] = _BY_WEIGHT_SHARE

    @property
    def view_names(self) -> list[str]:
        return [f"{name} by {each.cells.axis.title}" for each in self.views for name in NAMES]

    def rejects(self, level: float) -> bool:
        if any(each.rejects(level * share) for each, share in self.views.items()):
            return True
        return self.whole.rejects(level * self._table_share)

    @cached_property
    def pvalue(self) -> float:
        return least_pvalue(self.whole.pvalue / self._table_share, self.views.items())

    def patterns(self, level: float) -> tuple[Finding, ...]:
        """What the views find, unless single values account for it as well."""
        if self.views and self._many_in_far_tails:
            return self._shift_of_listed(level)
        found = [self._patterns(each, level) for each in self.views]
        if not any(found) or len(self.whole.impossible_seen):
            return ()
        chosen = _more_telling(by_value=found[0], by_weight=found[-1])
        if _explained(chosen) <= self._explained_by_singles(chosen[0], level):
            return ()
        return tuple(pattern.finding for pattern in chosen)

    def _shift_of_listed(self, level: float) -> tuple[Finding, ...]:
        """The values nearer in tell which way the others went."""
        counts = np.append(self.whole.counts[:-1], 0).astype(np.int64)
        if not counts.any():
            return ()
        found = patterns(IntervalViews(next(iter(self.views)).cells, counts), level)
        shifts = [each.finding for each in found if each.finding.check == "location"]
        return tuple(replace(each, pvalue=max(each.pvalue, self.pvalue)) for each in shifts)

    def _explained_by_singles(self, pattern: Pattern, level: float) -> float:
        """What the values that are plainly off explain. A trend or a gap may stand for many."""
        table = self.whole.table
        singles = table.law.deviance(table.counts, table.sizes)
        plain = np.sort(singles[singles >= math.log(self.whole.values / level)])
        if pattern.finding.check in ("location", "spread") or not pattern.finding.observed:
            return float(max(1.1 * plain[-_FEW_SINGLES:].sum(), plain.sum() / 2))
        return 1.1 * float(plain.sum())

    def _patterns(self, views: IntervalViews, level: float) -> list[Pattern]:
        share = self.views[views]
        return [
            Pattern(replace(finding, pvalue=max(finding.pvalue / share, self.pvalue)), explains)
            for finding, explains in patterns(views, level * share)
        ]

    @property
    def _many_in_far_tails(self) -> bool:
        """Whether many samples are in a law's far tails, whose one cell has no place in order."""
        whole = self.whole
        return bool(whole.reference.lumped and whole.counts[-1] > whole.samples / 20)

    @property
    def _table_share(self) -> float:
        return 1 - sum(self.views.values())


class OrderedDistance(IdentityDistance):
    """An interval can show a gap that the noise of many single values hides."""

    def __init__(self, test: OrderedTest) -> None:
        super().__init__(test.whole)
        self._views = test.views

    def at_least(self, level: float) -> float:
        if not self._views:
            return super().at_least(level)
        each = level * _LOWER_BOUND_SHARE / len(self._views)
        by_views = max(views.distance_at_least(each) for views in self._views)
        return max(super().at_least(level * (1 - _LOWER_BOUND_SHARE)), by_views)


class OrderedEvidence(ComparisonEvidence):
    distance: OrderedDistance

    def __init__(self, ordered: OrderedTest, settings: Settings) -> None:
        super().__init__(ordered.whole, OrderedDistance(ordered), settings)
        self._ordered = ordered
        self._budget = Budget.split(settings.delta, views=False, too_even=False)

    @cached_property
    def biased(self) -> bool:
        return self._ordered.rejects(self._budget.whole)

    @property
    def rules_out_epsilon(self) -> bool:
        return self.distance.is_below(self.settings.epsilon, self.settings.miss)

    @property
    def pvalue(self) -> float:
        return self._budget.pvalue(self._ordered.pvalue)

    @cached_property
    def distance_at_least(self) -> float:
        if not self.biased:
            return 0.0
        return min(self.distance.at_least(self._budget.whole), self.distance_at_most)


def _more_telling(by_value: list[Pattern], by_weight: list[Pattern]) -> list[Pattern]:
    """The order of values is the plainer, unless values of like weight never came up."""
    if not by_value or by_value is by_weight:
        return by_weight
    lost = [each for each in by_weight if not each.finding.observed]
    if lost and lost[0].explains >= 0.9 * _explained(by_value):
        return lost
    return by_weight if _explained(by_weight) > 2 * _explained(by_value) else by_value


def _explained(found: list[Pattern]) -> float:
    return max((pattern.explains for pattern in found), default=0.0)
