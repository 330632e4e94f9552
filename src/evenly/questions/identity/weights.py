"""The weights that a sample is tested against."""

from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from numbers import Real
from os import PathLike
from typing import Any, Self

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.batch import Batch, Source
from evenly.core.errors import InputError
from evenly.core.labels import canonical
from evenly.counting.kinds import rows_of
from evenly.counting.labels import Tally
from evenly.counting.repeats import condense, counted_batches
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels
from evenly.domains.listed import from_top_of
from evenly.domains.whole_numbers import machine_integers
from evenly.inputs import frames
from evenly.inputs.histograms import histogram_of
from evenly.inputs.tables_of_counts import labelled_numbers
from evenly.questions.identity import distributions
from evenly.questions.identity.evidence import Reference

_SHOWN = 8


class Weights:
    """Weights by value, checked, normalised and prepared once for any number of tests.

    Give a mapping, an array for the values 0..n-1, the path of a file, or a frozen discrete SciPy
    distribution.

    >>> Weights({"a": 5, "b": 3, "c": 2}).probabilities
    array([0.5, 0.3, 0.2])
    """

    domain: Integers | Labels
    """The values that may be seen."""
    probabilities: FloatArray
    """By position. They sum to 1."""
    total: float
    """What the weights summed to as given."""
    reference: Reference

    def __init__(self, weights: Any) -> None:
        self._listing: distributions.Listing | None = None
        if isinstance(weights, Weights):
            vars(self).update(vars(weights))
        elif isinstance(weights, str | PathLike):
            from evenly.inputs.files.weights import read_weights

            table = read_weights(weights)
            self._prepare(table.labels, table.weights)
            if table.top_of:
                self.domain = from_top_of(table.top_of, self.domain)
        elif distributions.is_distribution(weights):
            self._prepare_distribution(weights)
        elif labelled := labelled_numbers(weights):
            columns = [rows_of(frames.column_of(each, _weight_place)) for each in labelled[0]]
            labels = columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
            self._prepare(labels, labelled[1])  # type: ignore[arg-type]
        elif frames.column_names(weights) is not None and not isinstance(weights, Mapping):
            raise InputError("for weights in a frame, pass dict(zip(labels, weights))")
        elif hasattr(weights, "items"):
            self._prepare(list(weights.keys()), [weight for _, weight in weights.items()])
        elif isinstance(weights, Iterable) and not isinstance(weights, set | frozenset | bytes):
            self._prepare(None, weights)
        else:
            raise InputError(
                "weights must be a mapping, an array, a file or a frozen discrete SciPy "
                f"distribution, not {words.label(weights)}"
            )

    @classmethod
    def of_pairs(cls, labels: list[Hashable], weights: Iterable[Any]) -> Self:
        """Unlike a mapping, this refuses a label that is listed twice."""
        prepared = cls.__new__(cls)
        prepared._listing = None
        prepared._prepare(labels, weights)
        return prepared

    def __len__(self) -> int:
        return len(self.probabilities)

    def __repr__(self) -> str:
        shown = enumerate(self.probabilities[:_SHOWN])
        entries = [f"{self.label(position)!r}: {chance:.4g}" for position, chance in shown]
        return f"Weights({{{', '.join(entries)}{', ...' * (len(self) > _SHOWN)}}})"

    @cached_property
    def labels(self) -> tuple[Hashable, ...]:
        """By position. A distribution's far tails share the last one."""
        return tuple(map(self.label, range(len(self))))

    def label(self, position: int) -> Hashable:
        return self._listing.label(position) if self._listing else self.domain.decode(position)

    def positions(self, rows: Batch | Tally) -> IntArray:
        """Each row's position. A value that is not listed is an InputError."""
        if isinstance(rows, Tally):
            rows = Batch(rows.labels, place=lambda _: "an entry of the counts")
        try:
            codes = self.domain.encode(rows)
        except InputError as error:
            advice = "the weights must list every value, with 0 for one that should not occur"
            raise (error if self._listing else type(error)(f"{error}; {advice}")) from None
        if self._listing:
            return self._listing.positions(codes)
        return codes.view(np.int64) if codes.itemsize == 8 else codes.astype(np.int64)

    def count(self, source: Source) -> Array:
        """How often each position was seen, in some integer type."""
        counts: Array | None = None
        for batch in counted_batches(source, numeric=self.domain.numeric):
            table = self._histogram(batch)
            if counts is None and table is not None:
                counts = table  # kept narrow, since widening it takes half as long as counting
                continue
            counts = np.zeros(len(self), np.int64) if counts is None else counts
            counts = counts.astype(np.int64, copy=False)
            if table is not None:
                counts += table
            else:
                batch = condense(batch)
                times = 1 if batch.counts is None else batch.counts
                np.add.at(counts, self.positions(batch), times)
        return np.asarray(counts)

    def missed_first(self, counts: Array) -> bool:
        """Whether the first value was expected at least once, and never seen."""
        return bool(not counts[0] and self.probabilities[0] * counts.sum() >= 1)

    def _histogram(self, batch: Batch) -> Array | None:
        """Integers that lie within a range are counted in place, with no list of those seen."""
        if self._listing or not isinstance(self.domain, Integers):
            return None
        if not (found := histogram_of(batch)):
            return None
        start, table = found[0] - self.domain.values[0], found[1]
        first, end = max(0, -start), max(0, len(self) - start)
        if table[:first].any() or table[end:].any():
            return None
        table, before = table[first:end], start + first
        if len(table) == len(self):
            return table
        return np.pad(table, (before, len(self) - before - len(table)))

    def _prepare(self, labels: list[Hashable] | None, weights: Iterable[Any]) -> None:
        given = _as_floats(weights, labels)
        if not len(given):
            raise InputError("the weights are empty")
        self.domain, given = _ordered(labels, given)
        self._normalise(given)

    def _prepare_distribution(self, distribution: Any) -> None:
        if (pairs := distributions.stated_values(distribution)) is not None:
            self._prepare(*pairs)
            return
        listing = distributions.listing_of(distribution)
        self.domain, self._listing = Integers(listing.support), listing
        self._normalise(listing.chances, listing.lumped)
        self.total = 1.0

    def _normalise(self, given: FloatArray, lumped: float = 0.0) -> None:
        heaviest = float(given.max())
        if not heaviest:
            raise InputError("every weight is 0")
        # A power of two keeps the sum finite, and rounds nothing.
        scaled = np.ldexp(given, -np.frexp(heaviest)[1])
        total = float(scaled.sum())
        self.total = total / float(scaled.max()) * heaviest
        self.probabilities = scaled / total
        self.probabilities.flags.writeable = False
        self.are_equal = not lumped and heaviest - float(given.min()) <= 1e-14 * heaviest
        self.reference = Reference(self.probabilities, lumped)


def as_weights(weights: Any) -> Weights:
    return weights if isinstance(weights, Weights) else Weights(weights)


def _weight_place(row: int) -> str:
    return f"entry {row + 1} of the weights"


def _as_floats(weights: Any, labels: list[Hashable] | None) -> FloatArray:
    if np.ma.isMaskedArray(weights):
        weights = weights.tolist()
    elif hasattr(weights, "__array__"):
        weights = np.asarray(weights)
        if weights.ndim != 1:
            raise InputError(f"an array of weights must be 1-D, not of shape {weights.shape}")
    else:
        weights = list(weights)
    with suppress(ValueError):
        floats = np.asarray(weights)
        if floats.ndim == 1 and floats.dtype.kind in "biuf":
            floats = floats.astype(float)
            if not len(floats) or (floats.min() >= 0 and floats.max() < np.inf):
                return floats
    listed = weights if isinstance(weights, list) else rows_of(weights)
    return np.array([_weight(w, labels[i] if labels else i) for i, w in enumerate(listed)], float)


def _weight(weight: Any, label: Hashable) -> float:
    is_number = isinstance(weight, Real | Decimal)
    if not is_number or weight != weight:
        fault = "is not a number"
    elif weight < 0:
        fault = "is negative"
    elif weight > 1e308:
        fault = "is too large"
    else:
        return float(weight)
    named = words.label(canonical(label))
    raise InputError(f"the weight of {named}, {words.label(weight)}, {fault}")


def _ordered(
    labels: list[Hashable] | None, weights: FloatArray
) -> tuple[Integers | Labels, FloatArray]:
    """Consecutive integers, in any order, are a range, which is matched far sooner."""
    if labels is None:
        return Integers(range(len(weights))), weights
    spelled = isinstance(labels[0], str) and labels[0].lstrip("-").isdecimal()
    plain = list(map(canonical, labels)) if spelled else labels
    if not isinstance(labels[0], bool) and (numbers := machine_integers(plain)) is not None:
        order = np.argsort(numbers, kind="stable")
        first = int(numbers[order[0]])
        if (np.diff(numbers[order]) == 1).all():
            return Integers(range(first, first + len(order))), weights[order]
    try:
        return Labels(tuple(labels)), weights
    except InputError as error:
        raise InputError(f"in the weights, {error}") from None
