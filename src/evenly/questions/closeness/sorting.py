"""Large arrays of numbers that hardly repeat. Sorting them gives their counts and their ranks."""

from typing import NamedTuple

import numpy as np

from evenly.compiled.threads import in_parallel
from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Column
from evenly.counting.dispatch import has_few_distinct
from evenly.inputs.source import BatchSource, Source
from evenly.questions.comparison.moves import MOVED_VALUES

LEAST_ROWS, _WORTH_THREADS = 1 << 11, 1 << 17
_PROBE = 1 << 10


class Sorted(NamedTuple):
    pooled: Array
    first: Array
    missing: IntArray
    """How many missing values each sample has besides."""

    def counted(self) -> tuple[Array, IntArray]:
        """The values that repeat, and each sample's least ones that do not, with their counts."""
        pooled, first, _ = self
        repeats = np.concatenate([[False], pooled[1:] == pooled[:-1], [False]])
        starts, lasts = np.flatnonzero(repeats[1:] != repeats[:-1]).reshape(-1, 2).T
        values, totals = pooled[starts], lasts + 1 - starts
        ours = first.searchsorted(values, "right") - first.searchsorted(values)
        once = [len(first) - ours.sum(), len(pooled) - len(first) - (totals - ours).sum()]
        singles, in_first = self._least_singles(repeats, np.minimum(once, MOVED_VALUES))
        counts = [np.append(ours, in_first), np.append(totals - ours, ~in_first)]
        return np.append(values, singles), np.stack(counts)

    def _least_singles(self, repeats: Array, wanted: IntArray) -> tuple[Array, Array]:
        """With whether each is in the first sample."""
        pooled, first, _ = self
        found: tuple[list[Array], list[Array]] = [], []
        for start in range(0, len(pooled), LEAST_ROWS):
            beside = repeats[start : start + LEAST_ROWS + 1]
            values = pooled[start : start + LEAST_ROWS][~(beside[1:] | beside[:-1])]
            in_first = first.take(first.searchsorted(values), mode="clip") == values
            for side, some in zip(found, (values[in_first], values[~in_first]), strict=True):
                side.extend(some[: MOVED_VALUES - len(side)])
            if (wanted == [len(side) for side in found]).all():
                break
        return np.array(found[0] + found[1], pooled.dtype), np.repeat([True, False], wanted)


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
    if len(pooled) >= _WORTH_THREADS:
        in_parallel(np.ndarray.sort, (pooled, first))
    else:
        pooled.sort()
        first.sort()
    return Sorted(pooled, first, np.array(missing))


def _is_missing(column: Column) -> bool:
    return isinstance(column, list) and len(column) == 1 and column[0] is None


def _is_spread(values: Array) -> bool:
    """Integers that lie close together are quicker to count in a histogram."""
    probe = values[:: len(values) // _PROBE or 1]
    if values.dtype.kind in "iu" and int(probe.max()) - int(probe.min()) <= 2 * len(values):
        return False
    return values.dtype.kind in "iuf" and not has_few_distinct(values.view(f"u{values.itemsize}"))
