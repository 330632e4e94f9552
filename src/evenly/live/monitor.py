"""A test that may be read after any batch."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from evenly.core.batch import Reading
from evenly.core.settings import DELTA, EPSILON, Settings
from evenly.live.result import SequentialResult
from evenly.live.samplers import batches_of
from evenly.live.start import start_run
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
            run.hypothesis.numeric,
            column=column,
            count_column=count_column,
            domain=run.hypothesis.values,
        )
        for batch in list(map(run.hypothesis.encode, batches)):
            run.feed(batch)
        run.settle()
        return self.result

    @property
    def result(self) -> SequentialResult:
        return SequentialResult(self._run, _READING)
