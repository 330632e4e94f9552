"""Two samples against each other, given how often each value was seen in both together."""

import math
from functools import cached_property

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.questions.closeness.profile import MOVED_EACH_WAY, MOVED_VALUES, JointProfile
from evenly.questions.comparison.statistics import (
    NO_MOVEMENT,
    centred_pearson,
    joint_movement,
    pearson,
)
from evenly.questions.comparison.table_test import TableTest
from evenly.tails.tables.laws import Hypergeometric, Table


class ClosenessTest(TableTest):
    def __init__(self, profile: JointProfile) -> None:
        swapped = profile.swapped()
        self.is_swapped = _rank(swapped) < _rank(profile)
        self.profile = swapped if self.is_swapped else profile
        """The smaller sample comes first, so no figure can depend on the order of the two."""
        self.values = profile.distinct
        self.law = Hypergeometric(self.profile.samples[0], sum(profile.samples))

    @cached_property
    def table(self) -> Table:
        return Table(self.law, self.profile.pooled, self.profile.first, self.profile.values)

    @property
    def method(self) -> str:
        return "pearson" if self.few else "centred_pearson"

    def _uncapped_score(self, counts: Array, sizes: Array) -> FloatArray:
        return (pearson if self.few else centred_pearson)(counts, sizes, self.law.rate)

    @cached_property
    def _long_statistic(self) -> tuple[float, float]:
        variance = 2 * float(np.sum(self.table.cells * (1 - 1 / self.table.sizes)))
        return self.table.statistic(self._uncapped_score), math.sqrt(variance)


def most_moved_rows(profile: JointProfile) -> IntArray:
    """The rows that hold the values a report may name: all of a few, or those that moved most.

    Those are the first MOVED_VALUES, the first MOVED_EACH_WAY in each direction, and any tied.
    """
    if profile.distinct <= MOVED_VALUES:
        return np.arange(len(profile.values))
    movement = joint_movement(profile.first, profile.second, profile.samples)
    rose = profile.second / profile.samples[1] > profile.first / profile.samples[0]
    return np.flatnonzero(
        _foremost(movement, profile.values, MOVED_VALUES)
        | _foremost(np.where(rose, movement, 0), profile.values, MOVED_EACH_WAY)
        | _foremost(np.where(rose, 0, movement), profile.values, MOVED_EACH_WAY)
    )


def _foremost(movement: FloatArray, values: IntArray, most: int) -> Array:
    order = np.argsort(-movement)
    last = min(int(np.searchsorted(values[order].cumsum(), most)), len(order) - 1)
    # Two samples in exact proportion would tie in every row.
    foremost: Array = movement >= max(movement[order[last]], NO_MOVEMENT)
    return foremost


def _rank(profile: JointProfile) -> tuple[object, ...]:
    return profile.samples, profile.first.tolist(), profile.second.tolist(), profile.values.tolist()
