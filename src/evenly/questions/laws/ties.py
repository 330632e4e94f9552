"""Whether values repeat more than their precision explains. docs/proofs/laws.md has the proof."""

import math
from functools import cached_property

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.questions.laws.law import NARROWEST, UNDERFLOW
from evenly.questions.laws.rounding import SLIGHT_CHANCE, Rounding
from evenly.questions.laws.summary import Binned
from evenly.tails import binomial

_LIGHT = {"int64": 2.0**-18, "float16": 2.0**-22, "float32": 2.0**-22, "float64": 2.0**-30}
"""Real samplers are coarser than their floats: many start from 24 or 32 random bits."""


class Ties:
    def __init__(self, found: Binned, rounding: Rounding) -> None:
        self._found, self._rounding = found, rounding

    @cached_property
    def pvalue(self) -> float:
        times = self._unexplained[1]
        return math.exp(self._log_tails(times).min(initial=0)) if len(times) else 1.0

    def __str__(self) -> str:
        tied, times = self._unexplained
        samples, distinct = self._found.profile.samples, self._found.profile.distinct
        is_printed = self._rounding.type != self._rounding.kept_as
        value = tied[0] if is_printed else tied[0].astype(self._rounding.type)
        return (
            f"{words.number(samples - distinct)} of {words.number(samples)} values repeat another, "
            f"and {value!s} came up {words.counted(int(times[0]), 'time')}"
        )

    @cached_property
    def _light(self) -> float:
        """Only values with at most this chance are tested."""
        grid = self._rounding.grid
        usual = min(grid.usual_chance, SLIGHT_CHANCE) if grid else 0.0
        return max(_LIGHT[self._rounding.type], 4 * usual)

    @cached_property
    def _unexplained(self) -> tuple[Array, IntArray]:
        """The tied values whose own chance is too small to excuse them, and their counts."""
        tied, times = self._found.tied, self._found.times
        if not len(times) or self._log_tails(times).min() >= 0:
            return tied[:0], times[:0]
        is_light = self._chances_at_most(tied) <= self._light
        return tied[is_light], times[is_light]

    def _chances_at_most(self, values: Array) -> FloatArray:
        curve, kind, grid = self._rounding.law.curve, self._rounding.type, self._rounding.grid
        assert curve
        if kind == "int64":
            low, high = values - 1, values
        else:
            with np.errstate(over="ignore"):
                reach = np.abs(np.spacing(values.astype(kind))).astype(float)
            reach = np.maximum(NARROWEST * reach, UNDERFLOW) if kind == "float64" else 2 * reach
            reach += grid.steps(np.abs(values)) if grid else 0
            low, high = values - reach, values + reach
        return np.asarray(curve.tails(high)[0] - curve.tails(low)[0])

    def _log_tails(self, times: IntArray) -> FloatArray:
        """For each rank m, that m values or more were each seen as often as the m-th."""
        samples, often, light = self._found.profile.samples, times.astype(float), self._light
        is_many = often - 1 > (samples - 1) * light
        surprise = np.where(is_many, binomial.deviance(often - 1, samples - 1, light), 0)
        log_mean = np.log(samples / often) - surprise
        # Chernoff's bound is loose for mere pairs, where counting the sets of samples is not.
        log_sets = often * math.log(samples) - np.array([math.lgamma(k + 1) for k in often])
        log_mean = np.minimum(log_mean, log_sets + (often - 1) * math.log(light))
        ranks = np.arange(1, len(times) + 1)
        return np.asarray(ranks * log_mean - np.log(ranks).cumsum() + np.log(often * (often - 1)))
