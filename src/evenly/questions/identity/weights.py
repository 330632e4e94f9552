"""The weights that a sample is tested against."""

import math
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cached_property, lru_cache, partial
from numbers import Real
from os import PathLike
from typing import Any, Self

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.core.labels import canonical
from evenly.counting.key_counts import as_span
from evenly.counting.kinds import rows_of
from evenly.counting.summary import AllCounts
from evenly.domains.base import CodedDomain
from evenly.domains.first_digits import FirstDigits
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels
from evenly.domains.listed import from_top_of
from evenly.domains.reals import Interval, Reals
from evenly.domains.whole_numbers import machine_integers
from evenly.inputs import frames
from evenly.inputs.passes import summarise
from evenly.inputs.source import Source
from evenly.inputs.value_counts import labelled_numbers
from evenly.questions.identity import distributions
from evenly.questions.identity.statistic import Reference
from evenly.questions.laws.curve import curve_of, is_distribution
from evenly.questions.laws.law import Law, uniform_law
from evenly.questions.laws.partition import Partition

_SHOWN = 8


class Weights:
    """Weights by value, checked, normalised and prepared once for any number of tests.

    Give a mapping, an array for the values 0..n-1, the path of a file, a SciPy distribution or
    an `Interval`. A law with too many values to list gets the positions of a few slices.

    >>> Weights({"a": 5, "b": 3, "c": 2}).probabilities
    array([0.5, 0.3, 0.2])
    """

    domain: Integers | Labels | Reals
    """The values that may be seen."""
    probabilities: FloatArray
    """By position. They sum to 1."""
    total: float
    """What the weights summed to as given."""
    reference: Reference
    law: Law | None = None
    """Set if the values are too many to list."""
    _listing: distributions.Listing | Partition | None = None

    def __init__(self, weights: Any) -> None:
        if isinstance(weights, Weights):
            vars(self).update(vars(weights))
        elif isinstance(weights, str | PathLike):
            from evenly.inputs.files.weights import read_weights

            table = read_weights(weights)
            self._prepare(table.labels, table.weights)
            # pandas heads two unnamed columns 0,1.
            if table.labels and (table.labels[0], table.weights[0], self.label(0)) == (0, 1, 0):
                assert not isinstance(self.domain, Reals)
                self.domain = replace(self.domain, top_of=table.top_of)
            elif table.top_of and not isinstance(self.domain, Reals):
                self.domain = from_top_of(table.top_of, self.domain)
        elif isinstance(weights, Law | Interval):
            self._prepare_law(weights if isinstance(weights, Law) else uniform_law(weights))
        elif is_distribution(weights):
            self._prepare_distribution(weights)
        elif labelled := labelled_numbers(weights):
            columns = [rows_of(frames.column_of(each, _weight_place)) for each in labelled[0]]
            labels: list[Any] = (
                columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
            )
            self._prepare(labels, labelled[1])
        elif frames.column_names(weights) is not None and not isinstance(weights, Mapping):
            raise InputError("for weights in a frame, pass dict(zip(labels, weights))")
        elif hasattr(weights, "items"):
            self._prepare(list(weights.keys()), [weight for _, weight in weights.items()])
        elif isinstance(weights, Iterable) and not isinstance(weights, set | frozenset | bytes):
            self._prepare(None, weights)
        else:
            raise InputError(
                "weights must be a mapping, an array, a file or a SciPy "
                f"distribution, not {words.label(weights)}"
            )

    @classmethod
    def of_pairs(cls, labels: list[Hashable], weights: Iterable[Any]) -> Self:
        """Unlike a mapping, this refuses a label that is listed twice."""
        prepared = cls.__new__(cls)
        prepared._prepare(labels, weights)
        return prepared

    @classmethod
    def restored(
        cls, domain: Any, chances: FloatArray, total: float, lumped: float, listed: range | None
    ) -> Self:
        """From a stored monitor. Normalising them again could change their last bits."""
        weights = cls.__new__(cls)
        weights.domain, weights.probabilities, weights.total = domain, chances, total
        weights.reference, weights.are_equal = Reference(chances, lumped), False
        if listed:
            weights._listing = distributions.Listing(domain.values, listed, chances)
        return weights

    @property
    def listed(self) -> range | None:
        """Of a discrete distribution: the values that have a position each."""
        return self._listing.listed if isinstance(self._listing, distributions.Listing) else None

    def __len__(self) -> int:
        return len(self.probabilities)

    def __repr__(self) -> str:
        if self.law:
            return f"Weights({self.law.name})"
        shown = enumerate(self.probabilities[:_SHOWN])
        entries = [f"{self.label(position)!r}: {chance:.4g}" for position, chance in shown]
        return f"Weights({{{', '.join(entries)}{', ...' * (len(self) > _SHOWN)}}})"

    @cached_property
    def labels(self) -> tuple[Hashable, ...]:
        """By position. A distribution's far tails share the last one."""
        return tuple(map(self.label, range(len(self))))

    @property
    def finite_total(self) -> float | None:
        return self.total if math.isfinite(self.total) else None

    @property
    def scaling(self) -> str:
        """Follows "the weights" in a report, unless they summed to 1."""
        if math.isclose(self.total, 1, rel_tol=1e-9):
            return ""
        total = f"{self.total:,.10g}" if self.finite_total else "over 1e308"
        return f"sum to {total} and were normalised"

    def label(self, position: int) -> Hashable:
        return self._listing.label(position) if self._listing else self.domain.decode(position)

    def positions(self, rows: Batch) -> Array:
        """Each row's position. A value that is not listed is an InputError."""
        try:
            codes = self.domain.encode(rows)
        except InputError as error:
            advice = "the weights must list every value, with 0 for one that should not occur"
            is_listed = not (self._listing or isinstance(self.domain, FirstDigits))
            raise (type(error)(f"{error}; {advice}") if is_listed else error) from None
        return self._listing.positions(codes).view(np.uint64) if self._listing else codes

    def count(self, source: Source) -> Array:
        """How often each position was seen, in some integer type."""
        pieces = summarise(source, Positions(self), partial(AllCounts, takes_gaps=True)).pieces
        counts = np.zeros(len(self), pieces[0][1].dtype if len(pieces) == 1 else np.int64)
        for column, seen in pieces:
            positions = np.asarray(column)
            counts[as_span(positions) or positions] = seen
        return counts

    def missed_first(self, counts: Array) -> bool:
        """Whether the first value was expected at least once, and never seen."""
        return bool(not counts[0] and self.probabilities[0] * counts.sum() >= 1)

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
        if curve := curve_of(distribution):
            self._prepare_law(Law.of(curve))
            return
        listing = distributions.listing_of(distribution)
        self.domain, self._listing = Integers(listing.support), listing
        self._normalise(listing.chances, listing.lumped)
        self.total = 1.0

    def _prepare_law(self, law: Law) -> None:
        self.law, self.domain, self._listing = law, law.domain, law.shared
        self._normalise(law.shared.chances)
        self.total, self.are_equal = 1.0, False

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


class Positions(CodedDomain):
    """The weights' positions as a domain, so that they are counted like any other codes."""

    def __init__(self, weights: Weights) -> None:
        self._weights, self.numeric = weights, weights.domain.numeric

    @property
    def size(self) -> int:
        return len(self._weights)

    @property
    def is_interval(self) -> bool:
        return self._weights.domain.is_interval

    def __str__(self) -> str:
        return "the weights"

    def encode(self, batch: Batch) -> Array:
        return self._weights.positions(batch)

    def decode(self, code: int | Array) -> Hashable:
        return self._weights.label(int(code))


def as_weights(weights: Any) -> Weights:
    if type(weights) is dict and _is_plain_split(weights):
        return _split(tuple(weights.items()))
    return weights if isinstance(weights, Weights) else Weights(weights)


def _is_plain_split(weights: dict[Any, Any]) -> bool:
    """Labels of other types can be equal and yet be shown differently, as 1 and True are."""
    return len(weights) <= _SHOWN and all(
        type(label) is str and type(weight) in (int, float) for label, weight in weights.items()
    )


@lru_cache(maxsize=64)
def _split(arms: tuple[tuple[str, float], ...]) -> Weights:
    """One split is often tested many times, and preparing it is a fifth of a test."""
    return Weights(dict(arms))


def _weight_place(row: int) -> str:
    return f"entry {row + 1} of the weights"


def _as_floats(weights: Any, labels: list[Hashable] | None) -> FloatArray:
    if np.ma.isMaskedArray(weights):
        weights = weights.tolist()
    elif hasattr(weights, "__array__"):
        weights = np.asarray(weights)
        if weights.ndim != 1:
            raise InputError(
                f"an array of weights must be 1-D, not of shape {weights.shape}; only identity "
                "(evenly test) takes a row for each draw"
            )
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


Benford = Weights(np.log10(1 + 1 / np.arange(1, 10)))
"""Benford's law, for the first significant digit of each number."""
Benford.domain = FirstDigits()
