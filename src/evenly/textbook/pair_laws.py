"""The law of the number of pairs, for uniform samples and for a hard instance, to be drawn."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.settings import Settings, whole
from evenly.report.base import Drawable, Panel, Row
from evenly.tails import score_tails
from evenly.tails.pairs import PairDistribution
from evenly.tails.scores import Pairs
from evenly.tails.worst_case import even_split
from evenly.textbook.collisions import midpoint, pair_mean, pair_variance
from evenly.textbook.instances import Paninski

_MEAN_BITS = 1023
_MOST_SAMPLES = 10**15


class UniformPairs(PairDistribution, Drawable):
    settings = Settings()

    def headline(self) -> str:
        samples, mean = words.counted(self.samples, "sample"), words.number(self.mean)
        return f"{samples} of {words.size(self.domain_size)} values make {mean} pairs on average"

    def panels(self) -> list[Panel]:
        from evenly.report.pictures.pairs import pairs_panel

        samples = whole("the samples in a picture", self.samples, 1, _MOST_SAMPLES)
        return [pairs_panel(self.domain_size, samples, None, self.settings.delta)]


def pair_distribution(domain_size: int, samples: int) -> UniformPairs:
    """The number of equal pairs among `samples` independent draws from `domain_size` values.

    >>> round(pair_distribution(365, 23).at_least(1), 6)
    0.507297
    """
    domain_size, samples = whole("domain size", domain_size, 1), whole("samples", samples, 0)
    if math.comb(samples, 2) > domain_size << _MEAN_BITS:
        raise InputError(f"the mean number of pairs must be at most 2^{_MEAN_BITS}, to fit a float")
    return UniformPairs(domain_size, samples)


@dataclass(frozen=True)
class Separation(Drawable):
    uniform: PairDistribution
    instance: Paninski
    threshold: int
    """The fewest pairs that the collision tester rejects."""
    settings: Settings

    @property
    def false_alarm(self) -> float:
        return self.uniform.at_least(self.threshold)

    @property
    def miss(self) -> float:
        return self._far_below(self.threshold)

    def headline(self) -> str:
        samples, size = self.uniform.samples, words.size(self.instance.n)
        return f"The collision tester, with {words.counted(samples, 'sample')} of {size} values"

    def rows(self) -> Iterator[Row]:
        yield "threshold", words.counted(self.threshold, "pair")
        yield "false alarm", f"{self.false_alarm:.2g} for a uniform source"
        yield "miss", f"{self.miss:.2g} for Paninski's, at distance {self.instance.epsilon:g}"

    def panels(self) -> list[Panel]:
        from evenly.report.pictures.pairs import two_laws_panel

        uniform, far = self.uniform, self.instance
        low = max(uniform.mean - 4 * math.sqrt(uniform.variance), 0)
        high = pair_mean(far, uniform.samples) + 4 * math.sqrt(pair_variance(far, uniform.samples))
        laws = {
            "uniform": lambda pairs: 1 - uniform.at_least(pairs),
            f"distance {far.epsilon:g}": self._far_below,
        }
        caption = (
            "The tester rejects on the right of the line. It errs on a uniform source with chance "
            f"{self.false_alarm:.2g}, and on Paninski's with chance {self.miss:.2g}."
        )
        return [two_laws_panel(laws, range(int(low), int(high) + 3), self.threshold, caption)]

    def _far_below(self, pairs: int) -> float:
        score = Pairs(self.instance.n, self.uniform.samples)
        if pairs <= score.fewest:
            return 0.0
        levels = even_split(self.instance.n, self.instance.epsilon)
        return score_tails.at_most(score, pairs - 1 - score.fewest, levels)


def separation(n: int, epsilon: float, m: int) -> Separation:
    """How well m samples part uniform from Paninski's instance at the midpoint. `plot` draws it.

    >>> round(separation(10_000, 0.1, 12_000).false_alarm, 2)
    0.05
    """
    instance, m = Paninski(n, epsilon), whole("m", m, 2, _MOST_SAMPLES)
    threshold = math.ceil(midpoint(n, epsilon, m))
    return Separation(PairDistribution(instance.n, m), instance, threshold, Settings(epsilon))
