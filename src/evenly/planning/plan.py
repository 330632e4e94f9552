"""How many samples does a test need, and what can a given number find?"""

from typing import Any

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.settings import DELTA, EPSILON, Settings, whole
from evenly.domains.base import CodedDomain
from evenly.domains.coerce import as_domain
from evenly.domains.integers import Integers
from evenly.planning.plan_result import Plan
from evenly.questions.closeness.plan import EqualSources
from evenly.questions.identity.plan import identity_epsilon, identity_samples
from evenly.questions.identity.weights import Weights, as_weights
from evenly.questions.uniformity.plan import UniformitySetup, check_choices
from evenly.views.catalogue import no_views, views_of

_MOST_COMPARED = 2**256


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
