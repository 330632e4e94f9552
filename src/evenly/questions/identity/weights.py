"""The weights that a sample is tested against."""

import math
from collections.abc import Hashable, Iterable
from datetime import date
from functools import cached_property, lru_cache, partial
from os import PathLike
from typing import Any, Self

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.counting.key_counts import as_span
from evenly.counting.summary import AllCounts
from evenly.domains.base import CodedDomain
from evenly.domains.first_digits import FirstDigits
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels
from evenly.domains.reals import Interval, Reals
from evenly.inputs.passes import summarise
from evenly.inputs.source import Source
from evenly.questions.identity import distributions
from evenly.questions.identity.given_weights import checked, from_file, labels_and_numbers
from evenly.questions.identity.statistic import Reference
from evenly.questions.laws.curve import curve_of, is_distribution
from evenly.questions.laws.law import Law, law_of, uniform_law
from evenly.questions.laws.partition import Partition

_SHOWN = 8
_FEW_ROWS = 2**12
_MOST_REMEMBERED = 2**14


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
            self._prepare(*from_file(weights))
        elif isinstance(weights, Law | Interval):
            self._prepare_law(weights if isinstance(weights, Law) else uniform_law(weights))
        elif is_distribution(weights):
            self._prepare_distribution(weights)
        else:
            self._prepare(*checked(*labels_and_numbers(weights)))

    @classmethod
    def of_pairs(cls, labels: list[Hashable], weights: Iterable[Any]) -> Self:
        """Unlike a mapping, this refuses a label that is listed twice."""
        prepared = cls.__new__(cls)
        prepared._prepare(*checked(labels, weights))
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
        if 0 < source.rows <= _FEW_ROWS:  # A counting pass would take longer to set up.
            counts = np.zeros(len(self), np.int64)
            for batch in source.checked_batches(numeric=self.domain.numeric):
                seen = 1 if batch.counts is None else batch.counts
                np.add.at(counts, self.positions(batch).astype(np.intp), seen)
            return counts
        pieces = summarise(source, Positions(self), partial(AllCounts, takes_gaps=True)).pieces
        counts = np.zeros(len(self), pieces[0][1].dtype if len(pieces) == 1 else np.int64)
        for column, times in pieces:
            positions = np.asarray(column)
            counts[as_span(positions) or positions] = times
        return counts

    def missed_first(self, counts: Array) -> bool:
        """Whether the first value was expected at least once, and never seen."""
        return bool(not counts[0] and self.probabilities[0] * counts.sum() >= 1)

    def _prepare_distribution(self, distribution: Any) -> None:
        if pairs := distributions.stated_values(distribution):
            self._prepare(*checked(*pairs))
        elif curve := curve_of(distribution):
            self._prepare_law(law_of(curve))
        else:
            self._listing = listing = distributions.listing_of(distribution)
            self._prepare(Integers(listing.support), listing.chances, listing.lumped)
            self.total = 1.0

    def _prepare_law(self, law: Law) -> None:
        self._prepare(law.domain, law.shared.chances)
        self.law, self._listing, self.total, self.are_equal = law, law.shared, 1.0, False

    def _prepare(
        self, domain: Integers | Labels | Reals, given: FloatArray, lumped: float = 0.0
    ) -> None:
        self.domain, heaviest = domain, float(given.max())
        if not heaviest:
            raise InputError("every weight is 0")
        # A power of two keeps the sum finite, and rounds nothing.
        top, power = math.frexp(heaviest)
        scaled = np.ldexp(given + 0.0, -power)  # -0.0 is 0.0.
        total = float(scaled.sum())
        self.total = total / top * heaviest
        self.probabilities = np.divide(scaled, total, out=scaled)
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
    """The same weights are often tested many times, and preparing them is much of a test."""
    if isinstance(weights, Weights):
        return weights
    is_array = type(weights) is np.ndarray and weights.ndim == 1 and weights.dtype.kind in "iuf"
    if (is_array or type(weights) in (dict, list)) and len(weights) <= _MOST_REMEMBERED:
        if is_array:
            return _remembered((), tuple(weights.tolist()))
        labels, numbers = (weights, weights.values()) if type(weights) is dict else ((), weights)
        # Labels of other types can be equal and yet be shown differently, as 1 and True are.
        if set(map(type, labels)) <= {str, int, date} and set(map(type, numbers)) <= {int, float}:
            return _remembered(tuple(labels), tuple(numbers))
    if family := distributions.family_of(weights):
        return _remembered_law(family, *weights.args, **weights.kwds)
    return Weights(weights)


@lru_cache(16)
def _remembered(labels: tuple[Hashable, ...], numbers: tuple[float, ...]) -> Weights:
    return Weights.of_pairs(list(labels), numbers) if labels else Weights(numbers)


@lru_cache(8, typed=True)
def _remembered_law(family: Any, /, *args: float, **named: float) -> Weights:
    return Weights(family(*args, **named))


Benford = Weights(np.log10(1 + 1 / np.arange(1, 10)))
"""Benford's law, for the first significant digit of each number."""
Benford.domain = FirstDigits()
