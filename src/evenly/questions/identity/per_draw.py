"""Draws that each have their own weights. docs/proofs/laws.md has the argument."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.core.profile import Profile
from evenly.core.settings import Settings, random_generator
from evenly.core.shares import percent
from evenly.core.verdict import Finding
from evenly.domains.integers import Integers
from evenly.domains.reals import Interval
from evenly.inputs import frames
from evenly.inputs.source import BatchSource, Source
from evenly.order.stored import OrderReader
from evenly.questions.identity.against_law import LawIdentityResult
from evenly.questions.identity.weights import Weights
from evenly.questions.laws.evidence import LawEvidence
from evenly.questions.laws.law import Law, uniform_law
from evenly.questions.laws.precision import UNROUNDED
from evenly.questions.laws.summary import Binned
from evenly.tails.seeds import generator
from evenly.views.intervals.axis import Axis

_CHUNK = 1 << 18
"""In weights. The array may be mapped from a file that is larger than memory."""


def rows_of_weights(weights: Any) -> Array | None:
    """None unless they have a row for each draw."""
    if isinstance(weights, list | tuple):
        if not weights or not isinstance(weights[0], list | tuple | np.ndarray):
            return None
    elif getattr(weights, "ndim", 0) != 2 or frames.column_names(weights) is not None:
        return None
    try:
        rows = np.asarray(weights.toarray() if hasattr(weights, "toarray") else weights)
    except ValueError:
        raise InputError("the rows of weights differ in length: pad them with 0") from None
    if rows.ndim != 2 or rows.dtype.kind not in "biuf" or not rows.size or np.ma.is_masked(weights):
        raise InputError("weights for each draw must be a 2-D array of numbers, with a row a draw")
    return rows


def against_rows(
    source: Source, rows: Array, settings: Settings, order: bool | None, rng: Any
) -> LawIdentityResult:
    law, draws = uniform_law(Interval(0, 1)).resolving(settings.epsilon), _Draws(source, rows, rng)
    points = BatchSource([Batch((draws.points,))])
    reader = OrderReader(points, law.shared, order, False, law.shared.chances)
    list(reader.batches())
    result = LawIdentityResult(_Evidence(draws, law, settings), Weights(law), source.reading)
    return result.with_order(reader.outcome(settings))


class _Draws:
    """Each draw as a uniform point within its own step, where its row is sorted by weight."""

    def __init__(self, source: Source, rows: Array, rng: Any) -> None:
        self.values = _values(source, rows)
        length = max(1, _CHUNK // rows.shape[1])
        parts = [
            _steps(rows[start : start + length], self.values[start : start + length], start)
            for start in range(0, len(rows), length)
        ]
        starts, self.chances = steps = np.concatenate(parts, axis=1)
        if rng is None:
            rng = generator(self.values, steps.astype(np.float32).view(np.int32).ravel())
        within = random_generator(rng).random(len(rows))
        self.points: FloatArray = np.minimum(starts + within * self.chances, 1)


class _Evidence(LawEvidence):
    def __init__(self, draws: _Draws, uniform: Law, settings: Settings) -> None:
        law = Law("the weights of each draw", {"float64": replace(uniform.finest, axis=_ByWeight)})
        found = Binned(law.domain, law.cuts)
        found.add_codes(draws.points.view(np.uint64), None)
        found.profile = Profile.of_counts(np.bincount(draws.values))
        found.precision = UNROUNDED
        super().__init__(law, found, settings)
        self._values, self._impossible = draws.values, np.flatnonzero(draws.chances == 0)
        if len(self._impossible):
            self.biased, self.pvalue = True, words.SMALLEST_PVALUE

    def findings(self, level: float) -> tuple[Finding, ...]:
        if not (count := len(self._impossible)):
            return super().findings(level)
        row = int(self._impossible[0])
        value = int(self._values[row])
        text = f"{value} was drawn at index {row}, where it has weight 0"
        if count > 1:
            text += f"; so it is with {words.counted(count - 1, 'more draw')}"
        return (Finding("weight 0", text, self.pvalue, count, 0.0, (value,)),)


@dataclass(frozen=True, eq=False)
class _ByWeight(Axis):
    title = "rank by weight"

    def span(self, start: int, stop: int, cells: int) -> str:
        if start == 0:
            return f"draws from the lightest {self._share(stop)} of their row's weight"
        if stop == cells:
            top = percent(1 - self.last[start - 1])
            return f"draws from the heaviest {top} of their row's weight"
        return f"draws from {self._share(start)} to {self._share(stop)} up their row's weight"

    def outside(self, start: int, stop: int, cells: int) -> str:
        return f"draws outside {self._share(start)} to {self._share(stop)} of their row's weight"

    def nothing(self, start: int, stop: int, cells: int, *, outside: bool) -> str:
        return f"there were no {(self.outside if outside else self.span)(start, stop, cells)}"

    def moved(self, amount: str, *, up: bool, paired: bool) -> str:
        return f"the likeliest values are drawn too {'often' if up else 'seldom'}"

    def widened(self, ratio: str, *, wider: bool, paired: bool) -> str:
        return f"values of middling weight are drawn too {'seldom' if wider else 'often'}"

    def _share(self, cut: int) -> str:
        return percent(self.last[cut - 1])


def _values(source: Source, rows: Array) -> IntArray:
    def codes(batch: Batch) -> Array:
        if batch.counts is not None:
            raise InputError("weights for each draw need the draws in order, which counts lack")
        return Integers(range(rows.shape[1])).encode(batch)

    if source.grouping:
        raise InputError("weights for each draw do not go with by= (--by)")
    if source.frame:
        raise InputError("weights for each draw need the draws in order: collect the frame first")
    values = np.concatenate([*map(codes, source.checked_batches(numeric=True))]).astype(np.int64)
    if len(values) != len(rows):
        raise InputError(
            f"there are {words.counted(len(values), 'draw')} and {words.counted(len(rows), 'row')} "
            "of weights: a 2-D array needs a row for each draw, and shared weights are 1-D"
        )
    return values


def _steps(rows: Array, values: IntArray, first: int) -> FloatArray:
    """The chance of all that is lighter than each drawn value, and its own. Nothing is sorted."""
    heaviest = rows.max(axis=1)
    if not (is_valid := (rows.min(axis=1) >= 0) & (heaviest > 0) & (heaviest < np.inf)).all():
        row = int(is_valid.argmin())
        raise InputError(f"the row of weights at index {first + row} {_fault(rows[row])}")
    weights = np.divide(rows, heaviest[:, None], dtype=float)
    own = weights[np.arange(len(rows)), values][:, None]
    # Of equal weights, the lower value comes first.
    is_before = (weights < own) | ((weights == own) & (np.arange(rows.shape[1]) < values[:, None]))
    lighter = np.einsum("ij,ij->i", weights, is_before)
    return np.asarray(np.array([lighter, own[:, 0]]) / weights.sum(axis=1))


def _fault(row: Array) -> str:
    if np.isnan(row).any():
        return f"is not a number for the value {np.isnan(row).argmax()}"
    if row.min() < 0:
        return f"is negative for the value {row.argmin()}: give probabilities, and not their logs"
    return f"is infinite for the value {row.argmax()}" if row.any() else "is all 0"
