"""Whatever a caller passes as samples, as a source."""

from array import array
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, islice
from os import PathLike
from typing import Any

import numpy as np

from evenly.core import progress, words
from evenly.core.batch import Batch, Column, Reading, Source, index_place
from evenly.core.errors import InputError
from evenly.core.labels import from_numpy
from evenly.domains.base import Domain
from evenly.engines import engine_of
from evenly.inputs import frames
from evenly.inputs.source import Held
from evenly.inputs.tables_of_counts import as_counts, counts_batch
from evenly.inputs.units import once_per_unit
from evenly.inputs.values import Place, array_column, list_column

_BATCH = 1 << 16
_COUNTS_READING = Reading(how="given as counts")


def as_source(
    samples: Any,
    column: Hashable | Sequence[Hashable] | None = None,
    count_column: Hashable | None = None,
    unit: Hashable | None = None,
    domain: Domain | None = None,
) -> Source:
    """A mapping means counts, unless columns are named: then it is a frame.

    The domain serves only to settle whether a Series, or its JSON, holds counts or samples.
    """
    named = column is not None or count_column is not None or unit is not None
    if not named and type(samples) in (np.ndarray, list) and frames.column_names(samples) is None:
        return _of_column(samples)
    if _is_source(samples):
        if named:
            raise InputError("this source has its columns already: name them in evenly.read")
        if domain is not None and hasattr(samples, "within"):
            samples = samples.within(domain.size)
        return samples  # type: ignore[no-any-return]
    if isinstance(samples, Mapping) and not named:
        return of_mapping(samples)
    if not named and (counts := as_counts(samples, domain)) is not None:
        return Held([counts], _COUNTS_READING)
    if (names := frames.column_names(samples)) is not None:
        return _of_frame(samples, frames.Choice.among(names, column, count_column, unit))
    if (engine := engine_of(samples)) and (engine.names is not None or not named):
        from evenly.inputs.on_engine import EngineSource

        if engine.names is None:
            return EngineSource(engine, None)
        return EngineSource(engine, frames.Choice.among(engine.names, column, count_column, unit))
    if not engine and hasattr(samples, "columns"):
        raise InputError(f"cannot read a {type(samples).__name__}: collect it into memory first")
    if named:
        raise InputError(
            f"column, count_column and unit need a frame, not a {type(samples).__name__}"
        )
    return _of_values(samples)


def of_mapping(counts: Any) -> Source:
    return Held([counts_batch([list(counts)], list(counts.values()))], _COUNTS_READING)


def _is_source(samples: Any) -> bool:
    """isinstance would evaluate the source's `reading`."""
    return hasattr(type(samples), "batches")


def _of_values(samples: Any) -> Source:
    if isinstance(samples, str | PathLike):
        raise InputError(
            f"{words.label(samples)} is one piece of text, not samples. Use evenly.read(path) for "
            "a file, or list(text) to test its characters"
        )
    if isinstance(samples, bytes | bytearray | memoryview | array):
        return _of_column(np.asarray(memoryview(samples)))
    if isinstance(samples, np.ndarray | tuple) or (
        frames.library_of(samples) in ("pandas", "polars", "pyarrow")
        and hasattr(samples, "__len__")
    ):
        return _of_column(samples)
    if hasattr(samples, "__array__") and not isinstance(samples, np.generic):
        return _of_column(np.asarray(samples))
    if not isinstance(samples, Iterable):
        raise InputError(
            "samples must be an array, an iterable, a column, a frame or counts, not "
            f"{words.label(samples)}"
        )
    return Held(_batches_of(samples), memory=None)


def _of_column(values: Any) -> Source:
    column = frames.column_of(values, index_place)
    is_array = isinstance(column, np.ndarray) and column.ndim == 1
    return Held([Batch((column,))], array_length=len(column) if is_array else 0)


def _batches_of(values: Iterable[Any]) -> Iterator[Batch]:
    for start, column in zip(count(0, _BATCH), _columns_of(values), strict=False):
        yield Batch((column,), place=_from(start))
        progress.report("Reading", start + len(column))


def _columns_of(values: Iterable[Any]) -> Iterator[Column]:
    if (
        isinstance(values, range)
        and max(map(abs, (values.start, values.stop, values.step))) < 2**62
    ):
        for start in range(0, len(values), _BATCH):
            part = values[start : start + _BATCH]
            yield array_column(np.arange(len(part)) * part.step + part.start, index_place)
        return
    rest = iter(values)
    first = list(islice(rest, 1))
    if first and isinstance(first[0], list | np.ndarray):
        # A shuffler may yield the same object each time, changed in place.
        first, rest = [_copied(first[0])], map(_copied, rest)
    for start in count(0, _BATCH):
        batch = list(islice(rest if start else chain(first, rest), _BATCH))
        if not batch:
            return
        yield list_column(batch, _from(start))


def _copied(row: Any) -> Any:
    if isinstance(row, np.ndarray):
        return from_numpy(row)
    return tuple(row) if isinstance(row, list) else row


def _from(start: int) -> Place:
    return lambda row: index_place(start + row)


def _of_frame(frame: Any, choice: frames.Choice) -> Source:
    def place_in(name: Hashable) -> Place:
        return lambda row: f"{index_place(row)} of column {words.label(name)}"

    batch = choice.batch([frame[name] for name in choice.names], place_in)
    source = Held([batch], Reading(how=choice.how))
    return once_per_unit(source) if choice.units else source
