"""From the arguments that `watch`, `Monitor` and the assertions share, to a run."""

from collections.abc import Iterable, Mapping
from typing import Any

from evenly.core.errors import InputError
from evenly.core.settings import Settings, one_of
from evenly.domains.reals import Interval
from evenly.inputs.source import Source
from evenly.live.on_law import OnLaw
from evenly.live.order import OrderChoice
from evenly.live.run import SequentialRun
from evenly.live.uniform import Uniform
from evenly.live.weighted import Weighted
from evenly.questions.identity.weights import Weights, as_weights
from evenly.questions.laws.curve import is_distribution
from evenly.questions.uniformity.function import as_views, stated_domain
from evenly.questions.uniformity.plan import SCOPES
from evenly.views.custom import View


def start_run(
    domain: Any,
    weights: Any,
    settings: Settings,
    scope: str = "whole",
    allow_even: bool = False,
    views: View | Iterable[View] = (),
    source: Source | None = None,
    order: bool | None = None,
) -> SequentialRun:
    """A source may imply the domain."""
    one_of("scope", scope, SCOPES)
    own_views = as_views(views)
    if weights is None and (isinstance(domain, Mapping | Weights) or is_distribution(domain)):
        domain, weights = None, domain
    choice = OrderChoice(order, not allow_even, not allow_even and weights is None)
    if weights is None:
        domain = stated_domain(domain, source)
        if not isinstance(domain, Interval):
            uniform = Uniform(domain, settings, scope, allow_even, own_views)
            return SequentialRun(uniform, settings, choice)
    elif domain is not None:
        raise InputError("give a domain or weights, not both: the weights list the values")
    prepared = as_weights(domain if weights is None else weights)
    if prepared.are_equal:
        uniform = Uniform(prepared.domain, settings, "whole", allow_even=True, views=own_views)
        return SequentialRun(uniform, settings, choice)
    if own_views:
        raise InputError("views go with a domain, not with weights or an interval")
    kind = OnLaw if prepared.law else Weighted
    return SequentialRun(kind(prepared, settings), settings, choice)
