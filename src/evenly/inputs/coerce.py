"""Whatever a caller passes as samples, as a source."""

from array import array
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count, islice
from os import PathLike
from typing import Any

import numpy as np

from evenly.core import progress, words
from evenly.core.batch import Batch, Column, Place, Reading, index_place
from evenly.core.errors import InputError
from evenly.core.labels import from_numpy
from evenly.domains.base import Domain
from evenly.engines.frame import Frame, engine_of
from evenly.inputs import frames
from evenly.inputs.roles import Chooser, Roles, as_batch, wanted_roles
from evenly.inputs.source import BatchSource, EngineSource, Source
from evenly.inputs.units import OncePerUnit
from evenly.inputs.value_counts import as_counts, counts_batch

_BATCH = 1 << 16
_COUNTS_READING = Reading(how="given as counts")
_MAY_BE_COUNTS = Reading(
    notes=(
        "the array is as long as the domain and was read as samples; "
        "if it holds counts, pass evenly.Counts(array)",
    )
)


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
    wanted = wanted_roles(column, count_column, unit)
    named = any(wanted)
    if not named and type(samples) in (np.ndarray, list) and frames.column_names(samples) is None:
        return _of_column(samples, domain)
    if isinstance(samples, Source):
        if named:
            raise InputError("this source has its columns already: name them in evenly.read")
        return samples.within(domain.size) if domain else samples
    if isinstance(samples, Mapping) and not named:
        return of_mapping(samples)
    if not named and (counts := as_counts(samples, domain)) is not None:
        return BatchSource([counts], _COUNTS_READING)
    if (names := frames.column_names(samples)) is not None:
        return _of_frame(samples, names, wanted)
    engine = engine_of(samples, frames.library_of(samples))
    if engine and engine.names is not None:
        chooser, chosen = _choose(engine.names, wanted)
        read = partial(_of_partition, chooser, chosen)
        notes = ("counted each unit once",) if chosen.unit else ()
        reading = Reading(how=chooser.how(chosen), notes=notes)
        return EngineSource(Frame(engine, chosen.all, read, bool(chosen.unit)), reading)
    if engine and not named:
        return EngineSource(Frame(engine, (), _of_series_partition), Reading())
    if not engine and hasattr(samples, "columns"):
        raise InputError(f"cannot read a {type(samples).__name__}: collect it into memory first")
    if named:
        raise InputError(
            f"column, count_column and unit need a frame, not a {type(samples).__name__}"
        )
    return _of_values(samples, domain)


def of_mapping(counts: Any) -> Source:
    return BatchSource([counts_batch([list(counts)], list(counts.values()))], _COUNTS_READING)


def _of_values(samples: Any, domain: Domain | None) -> Source:
    if isinstance(samples, str | PathLike):
        raise InputError(
            f"{words.label(samples)} is one piece of text, not samples. Use evenly.read(path) for "
            "a file, or list(text) to test its characters"
        )
    if isinstance(samples, bytes | bytearray | memoryview | array):
        return _of_column(np.asarray(memoryview(samples)), domain)
    if isinstance(samples, np.ndarray | tuple) or (
        frames.library_of(samples) in ("pandas", "polars", "pyarrow")
        and hasattr(samples, "__len__")
    ):
        return _of_column(samples, domain)
    if hasattr(samples, "__array__") and not isinstance(samples, np.generic):
        return _of_column(np.asarray(samples), domain)
    if not isinstance(samples, Iterable):
        raise InputError(
            "samples must be an array, an iterable, a column, a frame or counts, not "
            f"{words.label(samples)}"
        )
    return BatchSource(_batches_of(samples))


def _of_column(values: Any, domain: Domain | None) -> Source:
    column = frames.column_of(values, index_place)
    if domain and isinstance(column, np.ndarray) and column.shape == (domain.size,):
        return BatchSource([Batch((column,))], _MAY_BE_COUNTS)
    return BatchSource([Batch((column,))])


def _batches_of(values: Iterable[Any]) -> Iterator[Batch]:
    for start, part in zip(count(0, _BATCH), _parts_of(values), strict=False):
        yield Batch((frames.column_of(part, _from(start)),), place=_from(start))
        progress.report("Reading", start + len(part))


def _parts_of(values: Iterable[Any]) -> Iterator[Column]:
    if (
        isinstance(values, range)
        and max(map(abs, (values.start, values.stop, values.step))) < 2**62
    ):
        for start in range(0, len(values), _BATCH):
            part = values[start : start + _BATCH]
            yield np.arange(len(part)) * part.step + part.start
        return
    rest = iter(values)
    first = list(islice(rest, 1))
    rows: Iterator[Any] = chain(first, rest)
    if first and isinstance(first[0], list | np.ndarray):
        # A shuffler may yield the same object each time, changed in place.
        rows = map(_copied, rows)
    while some := list(islice(rows, _BATCH)):
        yield some


def _copied(row: Any) -> Any:
    if isinstance(row, np.ndarray):
        return from_numpy(row)
    return tuple(row) if isinstance(row, list) else row


def _from(start: int) -> Place:
    return lambda row: index_place(start + row)


def _choose(names: list[Hashable], wanted: Roles[Any]) -> tuple[Chooser, Roles[int]]:
    chooser = Chooser("the frame", names)
    # Unlike a file's, a frame's name "2024" is found by the number too.
    keys = wanted.map(lambda key: str(key) if key not in names and str(key) in names else key)
    chosen = chooser.choose(keys)
    if len(chosen.values) > 1 and not wanted.values:
        raise chooser.ambiguous("name the column to test with column=")
    return chooser, chosen


def _of_frame(frame: Any, names: list[Hashable], wanted: Roles[Any]) -> Source:
    chooser, chosen = _choose(names, wanted)
    data = [frames.column_at(frame, names, index) for index in chosen.all]
    batch = replace(_batch(chooser, chosen, index_place, data), place=index_place)
    source = BatchSource([batch], Reading(how=chooser.how(chosen)))
    return OncePerUnit(source) if chosen.unit else source


def _of_partition(chooser: Chooser, chosen: Roles[int], data: list[Any]) -> Batch:
    batch = _batch(chooser, chosen, _some_row, data)
    return replace(batch, place=lambda _: f"a row of {chooser.titles(chosen.values)}")


def _of_series_partition(data: list[Any]) -> Batch:
    return Batch((frames.column_of(data[0], _some_row),), place=_some_row)


def _some_row(_: int) -> str:
    """An engine's rows have no numbers."""
    return "a row"


def _batch(chooser: Chooser, chosen: Roles[int], place: Place, data: list[Any]) -> Batch:
    """From the data of each chosen column. A bad cell or count is placed in its own column."""

    def place_in(*indices: int) -> Place:
        return lambda row: f"{place(row)} of {chooser.titles(indices)}"

    pairs = zip(chosen.all, data, strict=True)
    columns = {index: frames.column_of(cells, place_in(index)) for index, cells in pairs}
    if len(set(map(len, columns.values()))) > 1:
        raise InputError(f"the {chooser.titles(chosen.all)} differ in length")
    return as_batch(chosen.map(columns.__getitem__), place_in(*chosen.counts))
