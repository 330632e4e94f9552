"""All the checks and bounds of one shape on one sample."""

import math
from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from evenly.core.evidence import Evidence
from evenly.core.settings import Settings
from evenly.questions.shape import fits, lower_bound, upper_bound
from evenly.questions.shape.heaping import heaping
from evenly.questions.shape.histogram import Histogram
from evenly.questions.shape.misfit import misfit
from evenly.questions.shape.roughness import roughness
from evenly.questions.shape.shapes import Check, Shape
from evenly.questions.shape.witness import Witness
from evenly.tails.distance_bounds import hoeffding_margin
from evenly.tails.seeds import generator

_SLOPES_SHARE, _ROUGHNESS_SHARE, _HEAPING_SHARE = 0.5, 0.4, 0.1
_FAMILY_SHARE = 0.6
_SHAPE_EFFORT, _FAMILY_EFFORT = 2.6, 1.3
"""A member is fitted on so many times samples^(3/4)."""


class ShapeEvidence(Evidence):
    def __init__(
        self,
        histogram: Histogram,
        shape: Shape,
        settings: Settings,
        rng: np.random.Generator | None,
    ) -> None:
        self.histogram, self.shape, self.settings = histogram, shape, settings
        self.family = shape.family(histogram.domain.size) if shape.family else None
        self._effort = _FAMILY_EFFORT if self.family else _SHAPE_EFFORT
        self._convex_parts = shape.convex_parts(histogram.domain.size)
        self._miss = settings.miss / (2 if self._convex_parts else 1)
        # A seed for each use, so that the order in which figures are read changes nothing.
        rng = rng or generator(histogram.places, histogram.counts)
        self._seeds = rng.integers(2**63, size=2).tolist()

    def _checks(self) -> Iterator[tuple[Check, float]]:
        """With their shares of the level. Those that say most about the cause come first."""
        rest = 1 - _FAMILY_SHARE if self.family else 1.0
        yield heaping, rest * _HEAPING_SHARE
        if self.family:
            yield partial(misfit, family=self.family, seed=self._seeds[0]), _FAMILY_SHARE
        for check in self.shape.checks:
            yield check, rest * _SLOPES_SHARE / len(self.shape.checks)
        share = rest * _ROUGHNESS_SHARE
        yield partial(roughness, aim=share * self.settings.delta), share

    def _reaching(self, level: float) -> Iterator[Witness]:
        """The witnesses whose p-value, allowing for all checks, is at most this."""
        for check, share in self._checks():
            found = check(self.histogram, share * level)
            if found and (found := found.with_share(share)).pvalue <= level:
                yield found

    @cached_property
    def biased(self) -> bool:
        return any(self._reaching(self.settings.delta))

    @cached_property
    def witnesses(self) -> list[Witness]:
        """Those that chance does not explain, strongest first."""
        found = self._reaching(self.settings.delta) if self.biased else ()
        return sorted(found, key=lambda witness: max(witness.pvalue, 1e-12))

    @cached_property
    def pvalue(self) -> float:
        return min((one.pvalue for one in self.witnesses or self._reaching(1)), default=1.0)

    @property
    def rules_out_epsilon(self) -> bool:
        epsilon, histogram = self.settings.epsilon, self.histogram
        # Counting is quicker, but is tried last where its noise alone should exceed epsilon.
        if len(histogram.counts) > 2 * math.pi * epsilon**2 * histogram.samples:
            return self._by_member < epsilon or self._by_counting < epsilon
        return self._by_counting < epsilon or self._by_member < epsilon

    @property
    def distance_at_most(self) -> float:
        return min(self._by_counting, self._by_member, 1.0)

    @cached_property
    def distance_at_least(self) -> float:
        if not self.biased:
            return 0.0
        level = self.settings.delta / 2
        return max(
            lower_bound.by_witnesses(self.histogram, self.witnesses, self.family, level),
            lower_bound.by_cells(self.histogram, self.shape.directions, level),
        )

    @cached_property
    def member(self) -> fits.Member:
        """Fitted to all the samples, so it serves only to describe them."""
        return self.shape.member(self.histogram)

    @cached_property
    def samples_to_pass(self) -> int:
        return upper_bound.samples_for(self.member, self._effort, self.settings.epsilon, self._miss)

    @cached_property
    def _by_counting(self) -> float:
        if not self._convex_parts:
            return math.inf
        histogram, level = self.histogram, self._miss / self._convex_parts
        observed = self.shape.steps(histogram, fits.exact_edges(histogram)).distance
        return observed + hoeffding_margin(histogram.samples, level)

    @cached_property
    def _by_member(self) -> float:
        fit, rng = self.shape.member, np.random.default_rng(self._seeds[1])
        return upper_bound.through_member(self.histogram, fit, self._effort, self._miss, rng)
