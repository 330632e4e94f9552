"""A test that may be read after any batch."""

import os
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Self

from evenly.core.batch import Reading
from evenly.core.settings import DELTA, EPSILON, Settings
from evenly.inputs.coerce import as_source
from evenly.inputs.missing import dropped_notes
from evenly.live.result import SequentialResult
from evenly.live.samplers import batches_of
from evenly.live.start import start_run
from evenly.live.storage import file
from evenly.live.storage.own_labels import OwnLabels
from evenly.live.storage.reference import views_from
from evenly.live.storage.state import check_format, run_from, state_of
from evenly.questions.first_line import refuse_header
from evenly.views.custom import View


class Monitor:
    """Tests a source while it runs. Both errors stay within delta however often you look.

    A fail or too_even is final. A pass stands until the source fails. A fault that starts late
    is noticed however long the history, and `changed_at` says about when it began.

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

    __module__ = "evenly"  # A pickle then names nothing private.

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
        order: bool | None = None,
    ) -> None:
        settings = Settings.checked(epsilon, delta, power, tolerance)
        self._run = start_run(domain, weights, settings, scope, allow_even, views, order=order)
        self._run.watch_for_late_faults()

    def update(
        self,
        samples: Any,
        *,
        column: Hashable | Sequence[Hashable] | None = None,
        count_column: Hashable | None = None,
        missing: str | None = None,
    ) -> SequentialResult:
        """Add new samples, in the order drawn, or their counts; and return the result so far.

        A batch with a value outside the domain is refused whole, and the monitor carries on.
        `missing` is as for `uniformity`, and the report counts all that were ever dropped.
        """
        run = self._run
        domain = run.hypothesis.values
        source = as_source(samples, column, count_column, domain=domain, missing=missing)
        batches, dropped = batches_of(source, domain)
        encoded = list(map(run.hypothesis.encode, batches))
        for batch, rows in zip(batches, encoded, strict=True):
            run.feed(rows, run.order.wants(batch, source))
        run.dropped += dropped
        run.end_batch()
        result = self.result
        refuse_header(result, domain, run.hypothesis.missed_first)
        return result

    @property
    def result(self) -> SequentialResult:
        reading = Reading("the source", notes=dropped_notes(self._run.dropped))
        return SequentialResult(self._run, reading)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all that is needed to go on. An earlier file stays whole until this one is."""
        file.save(self._run, path)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        domain: Any = None,
        weights: Any = None,
        views: View | Iterable[View] = (),
    ) -> Self:
        """Go on from what `save` wrote, or from a pickled monitor. No code in the file is run.

        No file holds your enums or views, so give those again as you gave them to the monitor.
        Whatever is given is checked against what was stored.
        """
        monitor = cls.__new__(cls)
        monitor._run = file.load(path, domain, weights, views)
        return monitor

    def __getstate__(self) -> tuple[Any, ...]:
        labels = OwnLabels()
        state = state_of(self._run, labels)
        functions = [view.function for view in self._run.hypothesis.own_views]
        attributes = {name: value for name, value in vars(self).items() if name != "_run"}
        return state, labels.by_name, functions, attributes

    def __setstate__(self, pickled: tuple[Any, ...]) -> None:
        labels = OwnLabels()
        state, labels.by_name, functions, attributes = pickled
        views = list(views_from(check_format(state), labels, functions))
        vars(self).update(attributes, _run=run_from(state, labels, views))


__test__ = {"Monitor": Monitor.__doc__}  # doctest passes over a class that names another module.
