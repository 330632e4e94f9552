"""Two samples that share a seed: the signs of it, and a bound on the distance that survives it.

docs/proofs/two-samples.md has the argument.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Batch, Column
from evenly.counting.kinds import rows_of
from evenly.counting.labels import labels_in
from evenly.counting.rows import rows_between
from evenly.inputs.source import Relay, Source
from evenly.questions.closeness.statistic import ClosenessTest
from evenly.questions.comparison.evidence import Distance
from evenly.tails.distance_bounds import hoeffding_margin

_PLACES = 8192
_PLAIN = 6
"""In standard deviations. Independent samples go this far about once in 10^8."""
_NOISE_DEVIATION = 0.3
"""That of the empirical distance, over the root of 1/m + 1/m'."""
_FEWEST_ALIKE = 20
"""The noise on fewer values is itself less than so many deviations."""


@dataclass
class Opening:
    """The first rows of a sample, which are kept as its batches go by."""

    _batches: list[Batch] = field(default_factory=list)
    _room: int = _PLACES
    _is_counted: bool = False

    def keep(self, batch: Batch) -> None:
        if batch.counts is not None:
            self._is_counted = True
        if self._room and len(batch) and not self._is_counted:
            self._batches.append(rows_between(batch, 0, self._room))
            self._room -= len(self._batches[-1])

    def follows(self, other: "Opening") -> bool:
        """Whether the two agree place by place, in their values or in their rises and falls."""
        places = _PLACES - max(self._room, other._room)
        if places < 2 * _PLAIN**2 or self._is_counted or other._is_counted:
            return False
        ours, theirs = (side._values(places) for side in (self, other))
        kinds = {ours.dtype.kind, theirs.dtype.kind}
        if kinds <= set("iuf") or kinds in ({"M"}, {"m"}):
            return _agree(ours, theirs) or _agree(_rises(ours), _rises(theirs))
        if kinds != {"O"} or type(ours[0]) is not type(theirs[0]):
            ours, theirs = (side._labels(places) for side in (self, other))
        return _agree(ours, theirs)

    def _values(self, places: int) -> Array:
        columns = self._batches[0].columns
        if len(columns) > 1 or len(columns[0]) < places:
            return self._labels(places)
        return _array(columns[0][:places])

    def _labels(self, places: int) -> Array:
        labels = (label for batch in self._batches for label in labels_in(batch.columns))
        return _array(list(islice(labels, places)))


class Opened(Relay):
    """The same source, which leaves its first rows with an Opening as it is read."""

    def __init__(self, source: Source, opening: Opening) -> None:
        super().__init__(source)
        self._opening = opening

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        for batch in self._source.batches(numeric=numeric):
            self._opening.keep(batch)
            yield batch


def _array(column: Column) -> Array:
    if isinstance(column, np.ndarray) and column.ndim == 1:
        return column
    return np.fromiter(rows_of(column), object, len(column))


def _rises(values: Array) -> Array:
    rises: Array = values[1::2] > values[:-1:2]
    return rises


def _agree(ours: Array, theirs: Array) -> bool:
    """Whether matches in place plainly outnumber those one place off, which sorting also gives."""
    (first, second), (left, right) = ((side[:-1:2], side[1::2]) for side in (ours, theirs))
    leads = (
        (first == left).astype(np.int64) + (second == right) - (first == right) - (second == left)
    )
    return bool(leads.sum() > _PLAIN * math.sqrt(leads @ leads))


def is_too_alike(distance: Distance, test: ClosenessTest) -> bool:
    """Whether the counts differ by far less than those of one source's independent samples do."""
    if test.values < _FEWEST_ALIKE:
        return False
    # A small part of a sample is far from the whole, but shares too many rare values with it.
    if not test.few and test.statistic < -_PLAIN * max(test.spread, 1):
        return True
    deviation = _NOISE_DEVIATION * math.sqrt(sum(1 / size for size in test.profile.samples))
    return distance.empirical < distance.noise - _PLAIN * deviation


def margin(sizes: tuple[int, ...], level: float) -> float:
    """Each sample's own margin on one fixed set, so it holds however the two are related."""
    return sum(hoeffding_margin(size, level / 2) for size in sizes)


def samples_needed(room: float, level: float) -> int | None:
    """On each side, for the margin to fit this room."""
    return math.ceil((margin((1, 1), level) / room) ** 2) if room > 0 else None
