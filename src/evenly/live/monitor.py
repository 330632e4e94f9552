"""A test that may be read after any batch."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from evenly.core.batch import Reading
from evenly.core.errors import InputError
from evenly.core.settings import DELTA, EPSILON, Settings, one_of
from evenly.live.result import SequentialResult
from evenly.live.run import Run
from evenly.live.samplers import batches_of
from evenly.live.uniform import Uniform
from evenly.live.weighted import Weighted
from evenly.questions.identity.weights import Weights, as_weights
from evenly.questions.uniformity.function import stated_domain
from evenly.questions.uniformity.plan import SCOPES
from evenly.views.catalogue import views_of
from evenly.views.custom import View

_READING = Reading("the source")


class Monitor:
    """Tests a source while it runs. Both errors stay within delta however often you look.

    A fail or too_even is final. A pass stands until the source fails.

    Args:
        domain: The values that should be equally likely, as for `uniformity`.
        weights: In place of a domain, as for `identity`.

    The other arguments are those of `uniformity`.

    >>> monitor = Monitor(weights={"a": 5, "b": 3, "c": 2})
    >>> monitor.update({"a": 52, "b": 29, "c": 19}).verdict
    <Verdict.INCONCLUSIVE: 'inconclusive'>
    >>> monitor.update({"a": 700, "b": 300}).verdict
    <Verdict.FAIL: 'fail'>
    """

    def __init__(
        self,
        domain: Any = None,
        *,
        weights: Any = None,
        epsilon: float = EPSILON,
        delta: float = DELTA,
        power: float | None = None,
        tolerance: float | None = None,
        scope: str = "whole",
        allow_even: bool = False,
        views: View | Iterable[View] = (),
    ) -> None:
        settings = Settings.checked(epsilon, delta, power, tolerance)
        self._run = start_run(domain, weights, settings, scope, allow_even, views)

    def update(
        self,
        samples: Any,
        *,
        column: Hashable | Sequence[Hashable] | None = None,
        count_column: Hashable | None = None,
    ) -> SequentialResult:
        """Add new samples, in the order drawn, or their counts; and return the result so far.

        A batch with a value outside the domain is refused whole, and the monitor carries on.
        """
        run = self._run
        batches = batches_of(
            samples,
            run.target.numeric,
            column=column,
            count_column=count_column,
            domain=run.target.values,
        )
        for batch in list(map(run.target.encode, batches)):
            run.feed(batch)
        run.settle()
        return self.result

    @property
    def result(self) -> SequentialResult:
        return SequentialResult(self._run, _READING)


def start_run(
    domain: Any,
    weights: Any,
    settings: Settings,
    scope: str = "whole",
    allow_even: bool = False,
    views: View | Iterable[View] = (),
    source: Any = None,
) -> Run:
    one_of("scope", scope, SCOPES)
    own_views = tuple(views) if isinstance(views, Iterable) else (views,)
    if weights is None and isinstance(domain, Mapping | Weights):
        domain, weights = None, domain
    if weights is not None:
        if domain is not None:
            raise InputError("give a domain or weights, not both: the weights list the values")
        if not (prepared := as_weights(weights)).are_equal:
            if own_views:
                raise InputError("views go with a domain, not with weights")
            return Run(Weighted(prepared, settings), settings)
        domain, scope, allow_even = prepared.domain, "whole", True
    choose_views = partial(views_of, extra=own_views)
    target = Uniform(
        stated_domain(domain, source), settings, choose_views, scope=scope, allow_even=allow_even
    )
    return Run(target, settings)
