"""Reads a pickled monitor without running it. Only this module knows the first release's classes.

Each class or function that the file names, but for arrays and standard values, becomes an inert
record of the arguments and attributes that it was given.
"""

import codecs
import pickle
from collections.abc import Callable, Hashable, Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cached_property
from typing import Any, BinaryIO, ClassVar
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.profile import Profile
from evenly.core.survey import Survey
from evenly.core.times import with_nanoseconds
from evenly.live.hypothesis import Checkpoint
from evenly.live.run import SequentialRun
from evenly.live.storage.counts import Piece, piece
from evenly.live.storage.own_labels import OwnLabels, not_given
from evenly.live.storage.reference import State
from evenly.live.storage.state import check_format, facts_of_checkpoint, run_from, to_json
from evenly.live.uniform import Uniform
from evenly.live.weighted import Weighted
from evenly.questions.identity.ordered import OrderedTest
from evenly.views.catalogue import Views
from evenly.views.custom import View
from evenly.views.evidence import ViewEvidence


class _Record:
    path: ClassVar[str]
    arguments: tuple[Any, ...]
    state: Any = None

    def __new__(cls, *arguments: Any) -> "_Record":
        record = super().__new__(cls)
        record.arguments = arguments
        return record

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __getitem__(self, attribute: str) -> Any:
        return self.state[attribute]


def _member(owner: type[_Record], name: str) -> Any:
    """Stands for `getattr`, by which zones, nested classes and some enums are pickled."""
    if owner.path == "zoneinfo.ZoneInfo":
        return lambda key, _: ZoneInfo(key)
    return type(name, (_Record,), {"path": owner.path, "owner": owner})


_VALUES: dict[str, Callable[..., Any]] = {
    **{
        f"{kind.__module__}.{kind.__name__}": kind
        for kind in (date, datetime, time, timedelta, timezone, Decimal, Fraction, np.dtype)
    },
    **{f"builtins.{kind.__name__}": kind for kind in (range, set, frozenset, complex)},
    "builtins.xrange": range,
    "builtins.long": int,
    "builtins.bytes": lambda: b"",
    "builtins.getattr": _member,
    "_codecs.encode": lambda text, _: codecs.latin_1_encode(text)[0],
    "copyreg._reconstructor": lambda kind, _, items: kind(*items or ()),
    "numpy._core.multiarray._reconstruct": lambda *_: np.empty(0),
    "numpy._core.multiarray.scalar": lambda dtype, data: np.frombuffer(data, dtype)[0],
    "numpy._core.numeric._frombuffer": lambda data, dtype, shape, order, *_: np.frombuffer(
        data, dtype
    ).reshape(shape, order=order),
}
_INERT = {"numpy.ndarray", "uuid.UUID", "zoneinfo.ZoneInfo", "builtins.object", "builtins.tuple"}
_MODULES = {"__builtin__": "builtins", "copy_reg": "copyreg"}
_NANOSECONDS = {7: 10**9, 8: 10**6, 9: 1000, 10: 1}
"""By the number that pandas gives a unit."""
_FAMILIES = ("INTEGER", "TUPLE", "LONG", "FRACTION", "TEXT", "BYTES", "UUID", "OBJECT")
_ROWS_OF_BYTES = {"LONG": "integers", "TEXT": "text", "BYTES": "bytes", "UUID": "uuids"}


class _Reader(pickle.Unpickler):
    def __init__(self, file: BinaryIO, labels: OwnLabels) -> None:
        super().__init__(file)
        self.labels = labels
        self._unexplained: set[str] = set()

    def find_class(self, module: str, name: str) -> Any:
        path = f"{_MODULES.get(module, module)}.{name}".replace("numpy.core.", "numpy._core.")
        if make := _VALUES.get(path):
            # A pickle can set attributes on what it names, so it never gets the thing itself.
            return lambda *arguments: make(*arguments)
        if path not in _INERT and not path.startswith("evenly."):
            self._unexplained.add(path)
        return type(name.rpartition(".")[2], (_Record,), {"path": path})

    def explain(self, item: Any) -> None:
        """Accept the names in a view's function or in a label, which the user gives again."""
        if isinstance(item, dict):
            self.explain(list(item.items()))
        elif isinstance(item, tuple | list | set | frozenset):
            for part in item:
                self.explain(part)
        elif isinstance(item, _Record):
            self.explain([type(item), item.arguments, item.state])
        elif isinstance(item, type) and issubclass(item, _Record):
            self._unexplained.discard(item.path)

    def refuse_other_names(self) -> None:
        if self._unexplained:
            name = words.printable(min(self._unexplained))
            raise InputError(f"it names {name}, which is no part of a monitor. Nothing was run")

    def label(self, old: Any) -> Any:
        if isinstance(old, tuple | frozenset):
            return type(old)(map(self.label, old))
        if not isinstance(old, _Record | type):
            return old
        self.explain(old)
        if isinstance(old, type):
            return self.labels.from_json({"object": [vars(old)["owner"].__name__, old.__name__]})
        if old.path == "uuid.UUID":
            return UUID(int=old["int"])
        if old.path.endswith(("._unpickle_timestamp", "._timedelta_unpickle")):
            return _pandas_time(*old.arguments)
        kind = type(old).__name__
        key = repr((kind, self.label(old.arguments), self._attributes(old.state)))
        if key not in self._given:
            raise not_given(kind, ", ".join(map(repr, self.label(old.arguments))) or "an object")
        return self._given[key]

    def _attributes(self, state: Any) -> Any:
        if isinstance(state, dict):
            return {name: self.label(value) for name, value in state.items()}
        return state

    @cached_property
    def _given(self) -> dict[str, Hashable]:
        """The user's own labels, by what a pickle holds of each."""
        given = {}
        for label in self.labels.by_name.values():
            kind = type(label)
            reduced: Any = (
                (kind, (label.value,)) if isinstance(label, Enum) else label.__reduce_ex__(4)
            )
            arguments, state = reduced[1], reduced[2] if len(reduced) > 2 else None
            own = tuple(each for each in arguments if each is not kind)
            given[repr((kind.__name__, own, state))] = label
        return given


def _pandas_time(ticks: int, *rest: Any) -> Hashable:
    """A timestamp has (frequency, zone, unit) and a duration has only the unit."""
    microseconds, nanoseconds = divmod(ticks * _NANOSECONDS[rest[-1]], 1000)
    since = timedelta(microseconds=microseconds)
    if len(rest) == 1:
        return with_nanoseconds(since, nanoseconds)
    epoch = datetime(1970, 1, 1, tzinfo=None if rest[1] is None else UTC)
    return with_nanoseconds(epoch + since, nanoseconds)


def run_in(file: BinaryIO, labels: OwnLabels, views: Sequence[View]) -> SequentialRun:
    reader = _Reader(file, labels)
    monitor = reader.load()
    path = monitor.path if isinstance(monitor, _Record) else ""
    if path == "evenly.Monitor":
        state, *by_reference = monitor.state
        reader.explain(by_reference)
        reader.refuse_other_names()
        return run_from(check_format(state), labels, views)
    if path != "evenly.api.monitor.Monitor":
        reader.refuse_other_names()
        raise ValueError("the pickle holds something else")
    state = _state_of(monitor["_run"], reader)
    reader.refuse_other_names()
    run, standing = run_from(state, labels, views), monitor["_run"]["standing"]
    run.evidence.checkpoint = _checkpoint(standing["checkpoint"], run)
    run.evidence.passed_by = standing["passed_by"] and _checkpoint(standing["passed_by"], run)
    return run


def _state_of(run: _Record, reader: _Reader) -> State:
    """In format 1, but for the checkpoints."""
    target, standing, labels = run["target"], run["standing"], reader.labels
    same = ("log_evidence", "least_pvalue", "biased", "decided_at", "found_at")
    verdict = standing["verdict"]
    verdict = verdict.__name__.lower() if isinstance(verdict, type) else verdict.arguments[0]
    state: State = {
        "settings": run["settings"].state,
        "schedule": [run["schedule"]["anchor"], target.state.get("stride", 1)],
        "samples": run["samples"],
        "evidence": {name: standing[name] for name in same}
        | {
            "too_even": verdict == "too_even",
            "distance_at_least": standing["shown_distance"],
            "described_at": run["_described"],
        },
        "history": standing["history"],
        "findings": [
            to_json({k: reader.label(v) for k, v in found.state.items()}, labels)
            for found in standing["findings"]
        ],
        "checkpoint": {},
        "passed_by": None,
    }
    if type(target).__name__ == "Weighted":
        weights, listing = target["_weights"], target["_weights"]["_listing"]
        state["weights"] = {
            "chances": weights["probabilities"],
            "total": weights["total"],
            "lumped": weights["reference"]["lumped"],
            "listed": listing and [listing["listed"].start, listing["listed"].stop],
        }
        domain = weights["domain"]
        state["counts"] = [piece("positions", *each) for each in _counted(target["_counts"])]
    else:
        domain, counter = target["_domain"], target["_counter"]
        state |= {"scope": target["_scope"], "allow_even": not target["_too_even_share"]}
        state["counts"] = list(_pieces(counter, reader))
        state["views"] = list(_own_views(counter, reader))
    return state | {"domain": labels.to_json(reader.label(_description(domain)))}


def _description(domain: _Record) -> tuple[Any, ...]:
    match type(domain).__name__:
        case "Size":
            return "size", domain["n"]
        case "Integers":
            return "range", domain["values"].start, domain["values"].stop, domain["values"].step
        case "Labels":
            return "labels", *domain["labels"]
        case "Floats":
            return "floats", domain["bits"]
        case "Tokens":
            alphabet = domain["name"] or tuple(domain["alphabet"])
            return "tokens", alphabet, domain["length"], domain["prefix"]
        case "EncodedBytes":
            return "bytes", domain["n"], domain["encoding"], domain["prefix"]
        case "RandomUuids":
            return "uuid4", domain["prefix"]
        case "Permutations":
            return "permutations", _description(domain["pool"])
    return "draws", domain["drawn"], _description(domain["pool"])


def _own_views(counter: _Record, reader: _Reader) -> Iterator[State]:
    for lens in counter["views"]["lenses"]:
        if type(lens).__name__ == "CustomLens":
            view = lens["view"]
            reader.explain(view["function"])
            yield {
                "name": view["name"],
                "cells": reader.labels.to_json(reader.label(view["cells"])),
                "chances": view["chances"],
                "counts": counter["_tables"].get(lens["table"]),
            }


def _pieces(counter: _Record, reader: _Reader) -> Iterator[Piece]:
    for kind, running in counter["_counts"].items():
        for keys, counts in _counted(running):
            if "_keyer" not in counter.state:
                yield piece("ranks" if counter["_ranked"] else "codes", keys, counts)
                continue
            keyer, family = counter["_keyer"], _family(kind)
            if family in _ROWS_OF_BYTES:
                yield piece(_ROWS_OF_BYTES[family], keys, counts)
            elif family == "OBJECT":
                objects = [reader.labels.to_json(reader.label(old)) for old in keyer["_objects"]]
                yield piece("labels", [objects[key] for key in keys.tolist()], counts)
            elif family == "FRACTION":
                yield piece("array", keys.view(np.float64), counts)
            else:
                signed = keyer["_top_bit"] == "negative"
                yield piece("array", keys.astype(np.int64) if signed else keys, counts)


def _family(kind: _Record | None) -> str:
    if kind is None:
        return "INTEGER"
    family = kind.arguments[0]
    return family.__name__ if isinstance(family, type) else str(_FAMILIES[family.arguments[0] - 1])


def _counted(running: _Record) -> list[tuple[Any, Any]]:
    """The keys and their counts, if there are any."""
    return [_keys_and_counts(running["_store"])] if running["profile"]["samples"] else []


def _keys_and_counts(store: _Record) -> tuple[Any, Any]:
    match type(store).__name__:
        case "_Array":
            seen = np.flatnonzero(store["counts"])
            return seen.astype(np.uint64), store["counts"][seen]
        case "_Bitmap":
            repeated, later = _keys_and_counts(store["_later"])
            keys = np.flatnonzero(np.unpackbits(store["_bits"], bitorder="little"))
            counts = np.ones(len(keys), np.int64)
            counts[keys.searchsorted(repeated)] += later
            return keys.astype(repeated.dtype), counts
        case "_Dictionary":
            data = np.frombuffer(b"".join(store["counts"]), np.uint8).copy()
            counts = np.fromiter(store["counts"].values(), np.int64)
        case _:
            slots = store["_parts"].reshape(-1, len(store["_words"]) + 1)
            rows = slots[slots[:, -1] > 0]
            data = rows[:, :-1].astype(np.uint32).view(np.uint8)[:, : store["_example"].nbytes]
            counts = rows[:, -1].astype(np.int64)
    example = store["_example"]
    keys = np.ascontiguousarray(data).view(example.dtype)
    return keys.reshape(len(counts), *example.shape[1:]), counts


def _checkpoint(old: _Record, run: SequentialRun) -> Checkpoint:
    """Its bounds, worked out from the counts that it had."""
    hypothesis, new = run.hypothesis, Checkpoint.known()
    if old.state and isinstance(hypothesis, Weighted):
        test = OrderedTest(old["distance"]["_evidence"]["counts"], hypothesis.weights)
        new = hypothesis.bounds(test, old["miss"], old["level"])
    elif old.state and isinstance(hypothesis, Uniform):
        _, survey, level = old["views"].arguments
        profile = Profile(survey["profile"]["counts"], survey["profile"]["values"])
        views, tables = hypothesis.counts.views, survey["view_counts"]
        if not _shapes(hypothesis.counts.survey().view_counts).items() <= _shapes(tables).items():
            views = Views(views.domain)  # The bounds are then wider until the next checkpoint.
        seen = ViewEvidence(views, Survey(profile, view_counts=tables), level)
        new = hypothesis.bounds(seen, old["miss"], old["level"], old["covered"])
    return Checkpoint.known(**facts_of_checkpoint(new))


def _shapes(tables: Any) -> dict[str, tuple[int, ...]]:
    return {name: table.shape for name, table in tables.items()}
