"""Each shape: the checks of its slopes, and how a member is fitted."""

from collections.abc import Callable
from dataclasses import dataclass

from evenly.core.arrays import IntArray
from evenly.questions.shape import fits
from evenly.questions.shape.families import Binomial, Family, Geometric, Poisson, Zipf
from evenly.questions.shape.histogram import Histogram
from evenly.questions.shape.sags import sag
from evenly.questions.shape.slopes import fall, rise, rise_and_fall, valley
from evenly.questions.shape.witness import Witness

Check = Callable[[Histogram, float], Witness | None]
"""Finds its strongest witness. It may give None for one whose p-value is above the level."""


@dataclass(frozen=True)
class Shape:
    checks: tuple[Check, ...]
    directions: tuple[bool, ...] = ()
    """Of a monotone shape: True if a member may rise, and False if it may fall."""
    turns: bool = False
    """Whether every law that rises and then falls is a member."""
    family: type[Family] | None = None

    def convex_parts(self, size: int) -> int:
        """The shape is the union of so many convex sets of laws; 0 if it is no such union."""
        return size if self.turns else len(self.directions)

    def steps(self, histogram: Histogram, edges: IntArray) -> fits.Steps:
        if self.turns:
            return fits.unimodal(histogram, edges)
        fitted = [fits.monotone(histogram, edges, rising) for rising in self.directions]
        return min(fitted, key=lambda steps: steps.distance)

    def member(self, histogram: Histogram) -> fits.Member:
        if self.family:
            return self.family(histogram.domain.size).member(histogram)
        if self.turns or self.directions:
            return self.steps(histogram, fits.quantile_edges(histogram)).member
        return fits.log_concave(histogram)


SHAPES = {
    "decreasing": Shape((rise,), directions=(False,)),
    "increasing": Shape((fall,), directions=(True,)),
    "monotone": Shape((rise_and_fall,), directions=(False, True)),
    "unimodal": Shape((valley,), turns=True),
    "log-concave": Shape((valley, sag)),
    "poisson": Shape((valley, sag), family=Poisson),
    "binomial": Shape((valley, sag), family=Binomial),
    "geometric": Shape((rise, sag), family=Geometric),
    "zipf": Shape((rise,), family=Zipf),
}
