"""Whatever a caller passes as samples, as a source."""

from array import array
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from os import PathLike
from typing import Any

import numpy as np

from evenly.core import progress, words
from evenly.core.batch import Batch, Place, Reading, index_place
from evenly.core.errors import InputError
from evenly.core.labels import from_numpy
from evenly.domains.base import Domain
from evenly.engines.frame import Frame, engine_of
from evenly.inputs import frames
from evenly.inputs.missing import REFUSE, Rules, dropped_notes
from evenly.inputs.roles import Chooser, Roles, as_batch, wanted_roles
from evenly.inputs.source import BatchSource, EngineSource, RowOrder, Source
from evenly.inputs.units import OncePerUnit
from evenly.inputs.value_counts import as_counts, counts_batch
from evenly.inputs.values import count_column_of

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
    *,
    by: Hashable | Sequence[Hashable] | None = None,
    missing: str | None = None,
    mixed: str = "refuse",
    apart: bool = False,
) -> Source:
    """A mapping means counts, unless columns are named: then it is a frame.

    The domain serves only to settle whether a Series, or its JSON, holds counts or samples.
    With `apart`, each column of values is a part by itself, and by default all are read.
    """
    wanted = wanted_roles(column, count_column, unit, by)
    named = any(wanted) or apart
    is_plain = missing is None and mixed == "refuse" and not apart
    rules = REFUSE if is_plain else Rules(missing, mixed, apart)
    if isinstance(samples, Source):
        source = samples.choosing(wanted, rules) if named or not is_plain else samples
        return source.within(domain) if domain else source
    if not named and type(samples) in (np.ndarray, list) and frames.column_names(samples) is None:
        return _of_values(samples, domain, rules, RowOrder.DRAWN)
    if not named and isinstance(samples, Mapping):
        return of_mapping(samples, rules)
    if not named and (counts := as_counts(samples, domain, rules)) is not None:
        return _Given([counts], _COUNTS_READING)
    if (names := frames.column_names(samples)) is not None:
        return _of_frame(samples, names, wanted, rules)
    library = frames.library_of(samples)
    engine = engine_of(samples, library)
    if engine and engine.names is not None:
        chooser, chosen = _choose(engine.names, wanted, rules)
        read = partial(_of_partition, chooser, chosen, rules)
        reading = chooser.reading(chosen)
        notes = ("counted each unit once",) if chosen.unit else reading.notes
        units = bool(chosen.unit), rules.mixed == "drop"
        frame = Frame(engine, chosen.all, read, *units, chosen.grouping(rules))
        return EngineSource(frame, replace(reading, notes=notes))
    if engine and not named:
        return EngineSource(Frame(engine, (), partial(_of_series_partition, rules)), Reading())
    if not engine and hasattr(samples, "columns"):
        raise InputError(f"cannot read a {type(samples).__name__}: collect it into memory first")
    if named:
        raise InputError(
            f"column, count_column, unit and by need a frame, not a {type(samples).__name__}"
        )
    order = RowOrder.STORED if library in frames.LIBRARIES else RowOrder.DRAWN
    return _of_values(samples, domain, rules, RowOrder.NONE if isinstance(samples, Set) else order)


def of_mapping(counts: Any, rules: Rules = REFUSE) -> Source:
    return _Given([counts_batch([list(counts)], list(counts.values()), rules)], _COUNTS_READING)


class _Given(BatchSource):
    """What the caller passed. Its reading counts the rows that were left out."""

    def __init__(self, ready: Iterable[Batch], reading: Reading) -> None:
        super().__init__(ready, reading)
        self._notes = reading.notes

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        dropped = 0
        for batch in self._ready:
            if dropped := dropped + batch.dropped:
                self.reading = replace(self.reading, notes=self._notes + dropped_notes(dropped))
            yield batch


def _of_values(samples: Any, domain: Domain | None, rules: Rules, order: RowOrder) -> Source:
    """One column, or any iterable."""
    if (values := _whole_column(samples)) is None:
        source = _Given(_batches_of(samples, rules), Reading())
    else:
        batch = frames.batch_of(Roles((values,)), index_place, rules)
        is_one_each = domain and getattr(batch.columns[0], "shape", None) == (domain.size,)
        source = _Given([batch], _MAY_BE_COUNTS if is_one_each else Reading())
    source.row_order = order
    return source


def _whole_column(samples: Any) -> Any:
    """None for an iterable that is read a batch at a time."""
    if isinstance(samples, np.ndarray | tuple) or type(samples) is list:
        return samples
    if isinstance(samples, str | PathLike):
        raise InputError(
            f"{words.label(samples)} is one piece of text, not samples. Use evenly.read(path) for "
            "a file, or list(text) to test its characters"
        )
    if isinstance(samples, bytes | bytearray | memoryview | array):
        return np.asarray(memoryview(samples))
    if frames.library_of(samples) in frames.LIBRARIES and hasattr(samples, "__len__"):
        return samples
    if hasattr(samples, "__array__") and not isinstance(samples, np.generic):
        return np.asarray(samples)
    if not isinstance(samples, Iterable):
        raise InputError(
            "samples must be an array, an iterable, a column, a frame or counts, not "
            f"{words.label(samples)}"
        )
    return None


def _batches_of(values: Iterable[Any], rules: Rules) -> Iterator[Batch]:
    rest = iter(values)
    first = list(islice(rest, 1))
    rows: Iterator[Any] = chain(first, rest)
    if first and isinstance(first[0], list | np.ndarray):
        # A shuffler may yield the same object each time, changed in place.
        rows = map(_copied, rows)
    start = 0
    while some := list(islice(rows, _BATCH)):
        yield frames.batch_of(Roles((some,)), partial(_index_from, start), rules)
        start += len(some)
        progress.report("Reading", start)


def _copied(row: Any) -> Any:
    if isinstance(row, np.ndarray):
        return from_numpy(row)
    return tuple(row) if isinstance(row, list) else row


def _index_from(start: int, row: int) -> str:
    return index_place(start + row)


def _choose(names: list[Hashable], wanted: Roles[Any], rules: Rules) -> tuple[Chooser, Roles[int]]:
    chooser = Chooser("the frame", names)
    # Unlike a file's, a frame's name "2024" is found by the number too.
    keys = wanted.map(lambda key: str(key) if key not in names and str(key) in names else key)
    chosen = chooser.choose(keys)
    if len(chosen.values) > 1 and not (wanted.values or rules.apart):
        raise chooser.ambiguous("name the column to test with column=")
    return chooser, chosen


def _of_frame(frame: Any, names: list[Hashable], wanted: Roles[Any], rules: Rules) -> Source:
    chooser, chosen = _choose(names, wanted, rules)
    data = [frames.column_at(frame, names, index) for index in chosen.all]
    source = _Given([_batch(chooser, chosen, rules, index_place, data)], chooser.reading(chosen))
    source.grouping = chosen.grouping(rules)
    return OncePerUnit(source, rules) if chosen.unit else source


def _of_partition(chooser: Chooser, chosen: Roles[int], rules: Rules, data: list[Any]) -> Batch:
    batch = _batch(chooser, chosen, rules, _some_row, data)
    return replace(batch, place=lambda _: f"a row of {chooser.titles(chosen.values)}")


def _of_series_partition(rules: Rules, data: list[Any]) -> Batch:
    return frames.batch_of(Roles((data[0],)), _some_row, rules)


def _some_row(_: int) -> str:
    """An engine's rows have no numbers."""
    return "a row"


def _batch(
    chooser: Chooser, chosen: Roles[int], rules: Rules, place: Place, data: list[Any]
) -> Batch:
    """From the data of each chosen column. A bad cell or count is placed in its own column."""

    def place_in(*indices: int) -> Place:
        return lambda row: f"{place(row)} of {chooser.titles(indices)}"

    given = dict(zip(chosen.all, data, strict=True))
    columns = chosen.read(
        lambda at, lenient: frames.cells_of(given[at], place_in(at), lenient), rules
    )
    if len(set(lengths := list(map(len, columns.all)))) > 1:
        listed = ", ".join(map(words.number, lengths))
        raise InputError(f"the {chooser.titles(chosen.all)} differ in length: {listed}")
    counts = tuple(count_column_of(each, place_in(*chosen.counts)) for each in columns.counts)
    return as_batch(columns._replace(counts=counts), place, rules)
