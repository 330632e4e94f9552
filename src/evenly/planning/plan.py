"""How many samples does a test need, and what can a given number find?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.settings import DELTA, EPSILON, SMALLEST_EPSILON, Settings, whole
from evenly.domains.base import CodedDomain
from evenly.domains.coerce import as_domain
from evenly.domains.integers import Integers
from evenly.domains.reals import Interval
from evenly.questions.closeness.plan import EqualSources
from evenly.questions.identity.distance import identity_epsilon, identity_samples
from evenly.questions.identity.weights import Weights, as_weights
from evenly.questions.laws.law import Law
from evenly.questions.uniformity.plan import FEASIBLE_SAMPLES, UniformitySetup, check_choices
from evenly.report.base import Report, Row
from evenly.report.result import json_value
from evenly.views.catalogue import no_views, views_of
from evenly.views.intervals.views import COVERED, samples_needed

_MOST_COMPARED = 2**256


@dataclass(frozen=True)
class Plan(Report):
    """`samples` are enough to tell a correct source from any at distance `epsilon` or more."""

    samples: int
    epsilon: float
    """It is 1 if the samples are too few to rule anything out."""
    delta: float
    power: float
    method: str
    """For "identity" and "closeness" the plan is an estimate. For closeness it is of one side."""
    domain_size: int
    max_samples: int | None = None
    """Set for a method that loses its power on larger samples."""
    covered: str = ""
    """The views that the plan settles, if it does not settle whole values."""

    def to_dict(self) -> dict[str, Any]:
        return dict(json_value(vars(self)))

    def __repr__(self) -> str:
        return f"Plan({', '.join(f'{name}={value!r}' for name, value in self.to_dict().items())})"

    def headline(self) -> str:
        samples = words.counted(self.samples, "sample")
        samples += " a side" if self.method == "closeness" else ""
        domain = (
            "any interval" if self.covered == COVERED else f"{words.size(self.domain_size)} values"
        )
        if self.epsilon >= 1:
            return f"{samples} cannot rule out any distance on {domain}"
        return f"{samples} can rule out distance {self.epsilon:.4g} on {domain}"

    def rows(self) -> Iterator[Row]:
        if self.epsilon >= 1:
            return
        yield "method", self.method
        if self.covered:
            yield "covers", f"{self.covered}; not whole values"
        yield (
            "errors",
            f"a correct source is rejected with chance at most {self.delta:g}; one that far "
            f"passes with chance at most {1 - self.power or self.delta:.3g}",
        )
        if estimate := self.method in ("identity", "closeness"):
            yield "note", "an estimate: a test of this size may still be inconclusive"
        if self.method == "closeness" and not self.covered:
            yield "assumes", "that the test is given the domain (--domain), if there is one"
        if self.max_samples is not None:
            yield "limit", f"{self.method} loses its power past {words.number(self.max_samples)}"
        if self.samples > FEASIBLE_SAMPLES:
            views = '; scope="views" (--scope views) needs far fewer'
            yield "note", "no such sample is feasible" + ("" if estimate or self.covered else views)


def plan(
    domain: Any = None,
    *,
    epsilon: float | None = None,
    samples: int | None = None,
    delta: float = DELTA,
    power: float | None = None,
    method: str = "auto",
    scope: str = "whole",
    weights: Any = None,
    compare: bool = False,
) -> Plan:
    """The samples that always give a verdict at `epsilon`, or the epsilon that `samples` settle.

    The plan holds against the worst source at that distance. Epsilon is 0.1 by default.
    `weights=` plans for `identity`. `compare=True` plans each side of `closeness`, for the
    hardest source on the domain or for one like the weights. That test must be given its domain.

    >>> 166_000 < plan(10**6, epsilon=0.1, method="collisions").samples < 170_000
    True
    """
    if epsilon is not None and samples is not None:
        raise InputError("give epsilon or samples, not both: the plan works out the other")
    settings = Settings.checked(EPSILON if epsilon is None else epsilon, delta, power)
    samples = None if samples is None else whole("samples", samples, 1)
    check_choices(method, scope)
    if (domain is None) == (weights is None):
        raise InputError("a plan needs either a domain (--domain) or weights (--weights)")
    if domain is not None and isinstance(domain := as_domain(domain), Interval):
        weights, scope = domain, "whole"
    if (compare or weights is not None) and (method, scope) != ("auto", "whole"):
        raise InputError("method and scope apply only to a plan for uniformity")
    prepared = None if weights is None else as_weights(weights)
    if prepared and prepared.law:
        return _for_law(prepared.law, compare, settings, samples)
    if compare or (prepared and not prepared.are_equal):
        return _for_comparison(domain, prepared, compare, settings, samples)
    stated = as_domain(prepared.domain if prepared else domain)
    stated = stated if isinstance(stated, CodedDomain) else Integers(range(stated.size))
    views = views_of(stated) if method == "auto" else no_views(stated)
    setup, epsilon, most = UniformitySetup(views, settings, method, scope), settings.epsilon, None
    if samples:
        epsilon = setup.epsilon(samples)
        setup = setup.at(epsilon)
    elif setup.settled_sizes:
        samples, most = setup.settled_sizes
    else:
        raise InputError(
            f"no sample size lets {method} rule out {epsilon:g} on "
            f"{words.size(stated.size)} values: it needs a sparse sample. Use method auto"
        )
    delta, power, covered = settings.delta, 1 - settings.miss, setup.covered
    return Plan(samples, epsilon, delta, power, setup.method, stated.size, most, covered)


def _for_law(law: Law, compare: bool, settings: Settings, samples: int | None) -> Plan:
    whole("samples", samples or 1, 1, _MOST_COMPARED)
    epsilon = settings.epsilon
    if samples:
        # The size goes as one over the square of epsilon.
        at_smallest = samples_needed(SMALLEST_EPSILON, settings.miss, paired=compare)
        epsilon = min(SMALLEST_EPSILON * math.sqrt(at_smallest / samples), 1.0)
    samples = samples or samples_needed(epsilon, settings.miss, paired=compare)
    method, power = "closeness" if compare else "identity", 1 - settings.miss
    return Plan(samples, epsilon, settings.delta, power, method, law.domain.size, None, COVERED)


def _for_comparison(
    domain: Any, weights: Weights | None, compare: bool, settings: Settings, samples: int | None
) -> Plan:
    whole("samples", samples or 1, 1, _MOST_COMPARED)
    size, epsilon = len(weights) if weights else as_domain(domain).size, settings.epsilon
    if weights and not compare:
        epsilon = identity_epsilon(weights, samples, settings) if samples else epsilon
        samples = samples or identity_samples(weights, settings)
    else:
        sources = (
            EqualSources.of_weights(weights.probabilities, weights.reference.lumped)
            if weights
            else EqualSources.on_domain(size)
        )
        epsilon = sources.epsilon(samples, samples, settings) if samples else epsilon
        samples = samples or sources.samples(settings)
    method = "closeness" if compare else "identity"
    return Plan(samples, min(epsilon, 1.0), settings.delta, 1 - settings.miss, method, size)
