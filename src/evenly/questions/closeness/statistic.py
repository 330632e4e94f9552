"""Two samples against each other, given how often each value was seen in both together."""

import math
from functools import cached_property

import numpy as np

from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.questions.closeness.profile import JointProfile
from evenly.questions.comparison.moves import MOVED_EACH_WAY, MOVED_VALUES, NO_MOVEMENT, movement
from evenly.questions.comparison.table_test import TableTest
from evenly.tails.tables.laws import Hypergeometric, Table


def pearson(counts: Array, pooled: Array, share: float) -> FloatArray:
    """A value's part in Pearson's statistic, if the counted sample is this share of the two."""
    part: FloatArray = (counts - share * pooled) ** 2 / (share * (1 - share) * pooled)
    return part


def centred_pearson(counts: Array, pooled: Array, share: float) -> FloatArray:
    """Chan, Diakonikolas, Valiant and Valiant's score. It is 0 for a value seen once."""
    noise = (1 - share) / share * counts + share / (1 - share) * (pooled - counts)
    part: FloatArray = pearson(counts, pooled, share) - noise / pooled
    return part


def joint_movement(first: Array, second: Array, samples: tuple[int, int]) -> FloatArray:
    """The same for a value's counts in two samples of these sizes."""
    share = (first + second) / sum(samples)
    return movement(first, share * samples[0]) + movement(second, share * samples[1])


class ClosenessTest(TableTest):
    def __init__(self, profile: JointProfile) -> None:
        first, second = profile.samples
        self.is_swapped = second < first
        if first == second:
            self.is_swapped = _listed(profile.swapped()) < _listed(profile)
        self.profile = profile.swapped() if self.is_swapped else profile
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
    scores = joint_movement(profile.first, profile.second, profile.samples)
    rose = profile.shares[1] > profile.shares[0]
    return np.flatnonzero(
        _foremost(scores, profile.values, MOVED_VALUES)
        | _foremost(np.where(rose, scores, 0), profile.values, MOVED_EACH_WAY)
        | _foremost(np.where(rose, 0, scores), profile.values, MOVED_EACH_WAY)
    )


def _foremost(scores: FloatArray, values: IntArray, most: int) -> Array:
    order = np.argsort(-scores)
    last = min(int(np.searchsorted(values[order].cumsum(), most)), len(order) - 1)
    # Two samples in exact proportion would tie in every row.
    foremost: Array = scores >= max(scores[order[last]], NO_MOVEMENT)
    return foremost


def _listed(profile: JointProfile) -> list[list[int]]:
    return [profile.first.tolist(), profile.second.tolist(), profile.values.tolist()]
