"""All the checks and bounds of one shape on one sample."""

import math
from functools import cached_property

import numpy as np

from evenly.core.evidence import Evidence
from evenly.core.settings import Settings
from evenly.questions.shape import fits
from evenly.questions.shape.distance import samples_for, through_member
from evenly.questions.shape.histogram import Histogram
from evenly.questions.shape.misfit import misfit
from evenly.questions.shape.roughness import heaping, roughness
from evenly.questions.shape.shapes import Shape
from evenly.questions.shape.slopes import Slopes
from evenly.questions.shape.witness import Witness
from evenly.tails.distance_bounds import hoeffding_margin

_SLOPES_SHARE, _ROUGHNESS_SHARE, _HEAPING_SHARE = 0.5, 0.4, 0.1
_FAMILY_SHARE = 0.6
_SHAPE_EFFORT, _FAMILY_EFFORT = 2.6, 1.3
"""A member is fitted on so many times samples^(3/4)."""
_WATCHED_SHARES = 29
"""The two sides of the cumulative shares, and each remainder that could be heaped."""


class ShapeEvidence(Evidence):
    def __init__(
        self, histogram: Histogram, shape: Shape, settings: Settings, rng: np.random.Generator
    ) -> None:
        self.histogram, self.shape, self.settings = histogram, shape, settings
        self.family = shape.family(histogram.domain.size) if shape.family else None
        self._effort = _FAMILY_EFFORT if self.family else _SHAPE_EFFORT
        self._convex_parts = shape.convex_parts(histogram.domain.size)
        self._level = settings.miss / (2 if self._convex_parts else 1)
        # Each use has a stream of its own, so the order in which figures are read changes nothing.
        self._cells_seed, self._split_seed = rng.integers(2**63, size=2).tolist()

    @cached_property
    def _witnesses(self) -> list[Witness]:
        """Those that say most about the cause come first."""
        histogram, checks, slopes = self.histogram, self.shape.checks, Slopes(self.histogram)
        share = 1 - _FAMILY_SHARE if self.family else 1.0
        found = [(heaping(histogram), share * _HEAPING_SHARE)]
        if self.family:
            rng = np.random.default_rng(self._cells_seed)
            found.append((misfit(histogram, self.family, rng), _FAMILY_SHARE))
        found += [(check(slopes), share * _SLOPES_SHARE / len(checks)) for check in checks]
        share *= _ROUGHNESS_SHARE
        found.append((roughness(histogram, share * self.settings.delta), share))
        return [witness.with_share(part) for witness, part in found if witness]

    @property
    def witnesses(self) -> list[Witness]:
        """Those that chance does not explain, strongest first."""
        telling = (one for one in self._witnesses if one.pvalue <= self.settings.delta)
        return sorted(telling, key=lambda witness: max(witness.pvalue, 1e-12))

    @property
    def biased(self) -> bool:
        return self.pvalue <= self.settings.delta

    @property
    def pvalue(self) -> float:
        return min((witness.pvalue for witness in self._witnesses), default=1.0)

    @property
    def rules_out_epsilon(self) -> bool:
        epsilon = self.settings.epsilon
        return self._by_counting < epsilon or self._by_member < epsilon

    @property
    def distance_at_most(self) -> float:
        return min(self._by_counting, self._by_member, 1.0)

    @cached_property
    def member(self) -> fits.Member:
        """Fitted to all the samples, so it serves only to describe them."""
        return self.shape.member(self.histogram)

    @cached_property
    def samples_to_pass(self) -> int:
        return samples_for(self.member, self._effort, self.settings.epsilon, self._level)

    @property
    def distance_at_least(self) -> float:
        margin = hoeffding_margin(self.histogram.samples, self.settings.delta / _WATCHED_SHARES)
        # A cumulative share errs by one margin, and so an interval or a single value by two.
        margins = {"fit": 1, "heaping": 5}
        gaps = (one.gap - margins.get(one.check, 2) * margin for one in self.witnesses)
        return max([0.0, *gaps])

    @cached_property
    def _by_counting(self) -> float:
        if not self._convex_parts:
            return math.inf
        histogram, level = self.histogram, self._level / self._convex_parts
        observed = self.shape.steps(histogram, fits.exact_edges(histogram)).distance
        return observed + hoeffding_margin(histogram.samples, level)

    @cached_property
    def _by_member(self) -> float:
        rng = np.random.default_rng(self._split_seed)
        return through_member(self.histogram, self.shape.member, self._effort, self._level, rng)
