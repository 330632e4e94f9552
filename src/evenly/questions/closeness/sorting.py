"""Large arrays of numbers that hardly repeat. Sorting them gives their counts and their ranks."""

import numpy as np

from evenly.compiled.threads import in_parallel
from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch, Column
from evenly.counting.dispatch import has_few_distinct
from evenly.inputs.source import BatchSource, Source
from evenly.questions.closeness.profile import JointProfile
from evenly.questions.comparison.moves import MOVED_VALUES

LEAST_ROWS = 1 << 13
_PROBE, _STEP = 1 << 10, 1 << 15


class Sorted:
    """Of the values seen once, only those that a report could name are listed."""

    def __init__(self, pooled: Array, first: Array, missing: IntArray) -> None:
        """From both samples together and the first, sorted, and each one's missing values."""
        self.pooled, self.first, self._missing = pooled, first, missing[:, None]
        self._repeats = np.concatenate([[False], pooled[1:] == pooled[:-1], [False]])
        starts, lasts = np.flatnonzero(self._repeats[1:] != self._repeats[:-1]).reshape(-1, 2).T
        values = pooled[starts]
        ours = first.searchsorted(values, "right") - first.searchsorted(values)
        counts = np.stack([ours, lasts + 1 - starts - ours])
        self._repeated = Batch((values,), counts)
        self._once = once = np.array([len(first), len(pooled) - len(first)]) - counts.sum(axis=1)
        listed = JointProfile.of_rows(*counts)
        rest = np.array([(1, 0, once[0]), (0, 1, once[1]), (*missing, missing.any())])
        rows = np.hstack([[listed.first, listed.second, listed.values], rest[rest[:, 2] > 0].T])
        self.profile = JointProfile.of_rows(*rows)

    def listed(self) -> list[Batch]:
        missing = Batch(([None],), self._missing)
        batches = [self._repeated, self._least_singles(), missing]
        return [batch for batch in batches if batch.counts is not None and batch.counts.any()]

    def _least_singles(self) -> Batch:
        pooled, first, wanted = self.pooled, self.first, np.minimum(self._once, MOVED_VALUES)
        found: tuple[list[Array], list[Array]] = [], []
        start, stop = 0, 8 * MOVED_VALUES
        while (wanted > [len(side) for side in found]).any():
            beside = self._repeats[start : stop + 1]
            values = pooled[start:stop][~(beside[1:] | beside[:-1])]
            in_first = first.take(first.searchsorted(values), mode="clip") == values
            for side, some in zip(found, (values[in_first], values[~in_first]), strict=True):
                side.extend(some[: MOVED_VALUES - len(side)])
            start, stop = stop, stop + min(stop, _STEP)
        counts = np.eye(2, dtype=np.int64).repeat(wanted, axis=1)
        return Batch((np.array(found[0] + found[1], pooled.dtype),), counts)


def sorted_together(sources: tuple[Source, Source]) -> Sorted | None:
    """None unless both are such arrays, in memory, with perhaps a count of missing values."""
    rows = [source.rows if isinstance(source, BatchSource) else 0 for source in sources]
    if not all(rows) or sum(rows) < LEAST_ROWS:
        return None
    arrays: tuple[list[Array], list[Array]] = [], []
    missing = [0, 0]
    for side, source in enumerate(sources):
        for batch in source.batches():
            column, *more = batch.columns
            if not more and batch.counts is not None and _is_missing(column):
                missing[side] += int(batch.counts[0])
                continue
            if more or batch.counts is not None:
                return None
            if not isinstance(column, np.ndarray) or column.ndim > 1 or not _is_spread(column):
                return None
            arrays[side].append(column)
    if not all(arrays) or len({array.dtype.kind for side in arrays for array in side}) > 1:
        return None
    pooled = np.concatenate(arrays[0] + arrays[1])
    first = pooled[: sum(map(len, arrays[0]))].copy()
    in_parallel(np.ndarray.sort, (pooled, first))
    return Sorted(pooled, first, np.array(missing))


def _is_missing(column: Column) -> bool:
    return isinstance(column, list) and len(column) == 1 and column[0] is None


def _is_spread(values: Array) -> bool:
    """Integers that lie close together are quicker to count in a histogram."""
    probe = values[:: len(values) // _PROBE or 1]
    if values.dtype.kind in "iu" and int(probe.max()) - int(probe.min()) <= 2 * len(values):
        return False
    return values.dtype.kind in "iuf" and not has_few_distinct(values.view(f"u{values.itemsize}"))
