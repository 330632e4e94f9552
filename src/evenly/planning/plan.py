"""How many samples does a test need, and what can a given number find?"""

from dataclasses import replace
from typing import Any

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.settings import DELTA, EPSILON, Settings, whole
from evenly.domains.base import CodedDomain
from evenly.domains.coerce import as_domain
from evenly.domains.integers import Integers
from evenly.planning.plan_result import Plan
from evenly.questions.comparison import sizes as comparison
from evenly.questions.identity.weights import Weights, as_weights
from evenly.questions.uniformity.plan import UniformitySetup, check_choices
from evenly.views.catalogue import no_views, views_of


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
    if (compare or weights is not None) and (method, scope) != ("auto", "whole"):
        raise InputError("method and scope apply only to a plan for uniformity")
    prepared = None if weights is None else as_weights(weights)
    if compare:
        return _for_closeness(domain, prepared, settings, samples)
    if prepared and not prepared.are_equal:
        return _for_identity(prepared, settings, samples)
    stated = as_domain(prepared.domain if prepared else domain)
    stated = stated if isinstance(stated, CodedDomain) else Integers(range(stated.size))
    setup = UniformitySetup(
        views_of(stated) if method == "auto" else no_views(stated), settings, method, scope
    )
    if samples is not None:
        found = setup.epsilon(samples)
        return replace(_plan_of(setup.at(found), samples, None), epsilon=found)
    if setup.settled_sizes is None:
        raise InputError(
            f"no sample size lets {method} rule out {settings.epsilon:g} on "
            f"{words.size(stated.size)} values: it needs a sparse sample. Use method auto"
        )
    return _plan_of(setup, *setup.settled_sizes)


def _plan_of(setup: UniformitySetup, samples: int, max_samples: int | None) -> Plan:
    settings = setup.settings
    return Plan(
        samples,
        settings.epsilon,
        settings.delta,
        1 - settings.miss,
        setup.method,
        setup.domain_size,
        max_samples,
        covered=setup.views.covered if setup.by_views else "",
    )


def _for_identity(weights: Weights, settings: Settings, samples: int | None) -> Plan:
    epsilon = (
        comparison.identity_epsilon(weights, samples, settings) if samples else settings.epsilon
    )
    samples = samples or comparison.identity_samples(weights, settings)
    return _estimate("identity", len(weights), settings, samples, epsilon)


def _for_closeness(
    domain: Any, weights: Weights | None, settings: Settings, samples: int | None
) -> Plan:
    size = len(weights) if weights else as_domain(domain).size
    twins = comparison.Twins.of_weights(weights) if weights else comparison.Twins.on_domain(size)
    epsilon = twins.epsilon(samples, samples, settings) if samples else settings.epsilon
    return _estimate("closeness", size, settings, samples or twins.samples(settings), epsilon)


def _estimate(method: str, size: int, settings: Settings, samples: int, epsilon: float) -> Plan:
    power = 1 - settings.miss
    return Plan(samples, min(epsilon, 1.0), settings.delta, power, method, size)
