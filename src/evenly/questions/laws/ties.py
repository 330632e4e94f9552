"""Whether values repeat more than their precision explains. docs/proofs/laws.md has the proof."""

import math
from functools import cached_property

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.questions.laws.law import Law
from evenly.questions.laws.rounding import Rounding
from evenly.questions.laws.summary import Binned
from evenly.tails import binomial


class Ties:
    def __init__(self, law: Law, found: Binned, allowed_for: Rounding | None) -> None:
        self._law, self._found, self._type = law, found, law.type_of(found.precision)
        # Real samplers are coarser than their floats: many start from 24 or 32 random bits.
        if self._type == "int64" or (found.precision.short and not found.precision.singles):
            self._allowed = 2.0**-18
        else:
            self._allowed = 2.0**-30 if self._type == "float64" else 2.0**-22
        self._rounding = allowed_for
        if allowed_for:
            self._allowed = max(self._allowed, 4 * allowed_for.usual_chance)

    @cached_property
    def unexplained(self) -> tuple[Array, IntArray]:
        """The tied values whose own chance is too small to excuse them, and their counts."""
        tied, times = self._found.tied, self._found.times
        if not len(times) or self._log_tails(times).min() >= 0:
            return tied[:0], times[:0]
        steps = self._rounding.steps(tied) if self._rounding else 0.0
        light = self._law.chances_near(tied, self._type, steps) <= self._allowed
        return tied[light], times[light]

    @cached_property
    def pvalue(self) -> float:
        times = self.unexplained[1]
        return math.exp(self._log_tails(times).min(initial=0)) if len(times) else 1.0

    def __str__(self) -> str:
        tied, times = self.unexplained
        samples, distinct = self._found.profile.samples, self._found.profile.distinct
        return (
            f"{words.number(samples - distinct)} of {words.number(samples)} values repeat another, "
            f"and {tied[0].astype(self._type)!s} came up {words.counted(int(times[0]), 'time')}"
        )

    def _log_tails(self, times: IntArray) -> FloatArray:
        """For each rank m, that m values or more were each seen as often as the m-th."""
        samples, often = self._found.profile.samples, times.astype(float)
        is_many = often - 1 > (samples - 1) * self._allowed
        surprise = np.where(is_many, binomial.deviance(often - 1, samples - 1, self._allowed), 0)
        log_mean = np.log(samples / often) - surprise
        # Chernoff's bound is loose for mere pairs, where counting the sets of samples is not.
        log_sets = often * math.log(samples) - np.array([math.lgamma(k + 1) for k in often])
        log_mean = np.minimum(log_mean, log_sets + (often - 1) * math.log(self._allowed))
        ranks = np.arange(1, len(times) + 1)
        return np.asarray(ranks * log_mean - np.log(ranks).cumsum() + np.log(often * (often - 1)))
