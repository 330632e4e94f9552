"""What a test of uniformity will do and how many samples it takes, before it sees any."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from evenly.core.errors import InputError
from evenly.core.settings import SMALLEST_EPSILON, Settings, one_of, whole
from evenly.questions.uniformity.budget import Budget
from evenly.questions.uniformity.methods import METHODS, SCORES, LearningMethod, score_miss
from evenly.questions.uniformity.sizes import SettledSizes, most_samples, rough_samples
from evenly.tails import distance_bounds
from evenly.views.catalogue import Views

SCOPES = ("whole", "views")
FEASIBLE_SAMPLES = 10**13
_LARGEST_PLANNED_BITS = 90


def check_choices(method: str, scope: str, has_own_views: bool = False) -> None:
    one_of("method", method, ("auto", *METHODS))
    one_of("scope", scope, SCOPES)
    if method != "auto" and (scope == "views" or has_own_views):
        raise InputError(f"{method} runs alone, with no views: leave the method as auto")


@dataclass(frozen=True)
class UniformitySetup:
    views: Views
    settings: Settings
    asked_method: str = "auto"
    scope: str = "whole"

    @property
    def domain_size(self) -> int:
        return self.views.domain.size

    @property
    def method(self) -> str:
        if self.asked_method != "auto":
            return self.asked_method
        return best_method(self.domain_size, self.settings)

    def budget(self) -> Budget:
        return Budget.split(self.settings.delta, views=bool(self.views), too_even=True)

    @property
    def by_views(self) -> bool:
        """Where whole values take no more samples, they are settled instead: that covers more."""
        return self.scope == "views" and self.views_are_cheaper

    @property
    def covered(self) -> str:
        """The views that a pass speaks for, or "" if it speaks for whole values."""
        return self.views.covered if self.by_views else ""

    @property
    def views_are_cheaper(self) -> bool:
        if not self.views.covered:
            return False
        epsilon, miss = self.settings.epsilon, self.settings.miss
        for_whole = rough_samples(self.domain_size, epsilon, self.budget().whole, miss)
        return self.samples_for_views < for_whole

    @property
    def samples_for_views(self) -> int:
        epsilon, miss = self.settings.epsilon, self.settings.miss
        return self.views.samples_needed(epsilon, self.budget().views, miss)

    @cached_property
    def settled_sizes(self) -> tuple[int, int | None] | None:
        """The least size that always gives a verdict, and the greatest if there is one."""
        if self.by_views:
            return self.samples_for_views, None
        epsilon, miss = self.settings.epsilon, self.settings.miss
        return _settled_sizes(self.method, self.domain_size, epsilon, self.budget().whole, miss)

    def epsilon(self, samples: int) -> float:
        """The least epsilon that this many samples settle, or 1 if they settle none."""
        level, miss = self.budget().whole, self.settings.miss
        method, tried = self.method, {}
        while method not in tried:
            tried[method] = _settled_epsilon(method, self.domain_size, samples, level, miss)
            method = self.at(tried[method]).method
        found = tried[method] if method == list(tried)[-1] else max(tried.values())
        if self.scope == "views" and self.views.covered:
            # The samples needed go as one over epsilon squared.
            at_finest = self.at(1e-3).samples_for_views
            in_views = math.sqrt(at_finest / samples) * 1e-3 * (1 + 1 / samples)
            if in_views < 1 and self.at(in_views).by_views:
                return in_views
        return found

    def at(self, epsilon: float) -> "UniformitySetup":
        epsilon = min(max(epsilon, SMALLEST_EPSILON), 0.999)
        return replace(self, settings=replace(self.settings, epsilon=epsilon))


@lru_cache(maxsize=256)
def best_method(domain_size: int, settings: Settings) -> str:
    """Huber's score wins where one heavy count could fill the tail of the number of pairs.

    That takes a domain that is small beside log(1/delta)^2. On a dozen values or fewer it also
    moves in coarse steps, which only a large sample makes up for. benchmarks/methods.py checks
    the rule against every method's own plan.
    """
    epsilon, surprise = settings.epsilon, -math.log(min(settings.delta, settings.miss))
    if domain_size <= 12:
        shift = epsilon * rough_samples(domain_size, epsilon, settings.delta, settings.miss)
        wins = domain_size >= 8 and (shift >= 250 or surprise > 8)
    else:
        wins = domain_size <= surprise**2 * (2 + 400 * epsilon**2)
    return "huber" if wins else "collisions"


@lru_cache(maxsize=256)
def _settled_sizes(
    method: str, domain_size: int, epsilon: float, level: float, miss: float
) -> tuple[int, int | None] | None:
    if method == "learning":
        # Both errors of the learner must be below epsilon/2.
        margin = distance_bounds.hoeffding_margin(1, min(level, miss))
        reach = math.isqrt(domain_size << 64) + 1 + math.ceil(margin * 2**33)
        numerator, denominator = epsilon.as_integer_ratio()
        return (reach * denominator) ** 2 // (numerator << 32) ** 2 + 1, None
    halvings = _halvings(domain_size)
    sizes = SettledSizes(SCORES[method], -(-domain_size >> 2 * halvings), level, score_miss(miss))
    found = sizes.least(epsilon)
    return found and (found[0] << halvings, found[1] and found[1] << halvings)


def _settled_epsilon(
    method: str, domain_size: int, samples: int, level: float, miss: float
) -> float:
    if domain_size == 1:
        return 0.0
    if method == "learning":
        return min(2.000001 * LearningMethod(domain_size, samples, 0).error(min(level, miss)), 1.0)
    halvings = _halvings(domain_size)
    whole("samples", samples, 1, most_samples(domain_size >> 2 * halvings) << halvings)
    if samples >> halvings < 2:
        return 1.0
    sizes = SettledSizes(SCORES[method], -(-domain_size >> 2 * halvings), level, score_miss(miss))
    return sizes.epsilon(samples >> halvings)


def _halvings(domain_size: int) -> int:
    """On a vast domain only samples^2/size matters, so a smaller one stands in for it."""
    return max(domain_size.bit_length() - _LARGEST_PLANNED_BITS, 0) // 2
