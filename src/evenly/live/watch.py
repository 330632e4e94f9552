"""Draw from a source until there is a verdict."""

import warnings
from collections.abc import Iterable
from typing import Any

from evenly.core.settings import DELTA, EPSILON, Settings
from evenly.inputs.source import Source
from evenly.live.drawing import Limit, draw
from evenly.live.result import SequentialResult
from evenly.live.samplers import as_sampler
from evenly.live.schedule import LONGEST_RUN
from evenly.live.start import start_run
from evenly.questions.first_line import refuse_header
from evenly.views.custom import View

_PATIENCE = 1000
"""In first chances to pass. Between epsilon and a larger tolerance there is never a verdict."""


class NoPassWarning(UserWarning):
    """No sample within the limit can pass. The source is still watched, and can still fail."""


def watch(
    sampler: Any,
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
    missing: str | None = None,
    until_fail: bool = False,
    max_samples: int | None = None,
) -> SequentialResult:
    """Test a source with no sample size chosen. Ctrl-C gives the result so far.

    Args:
        sampler: A function that returns one sample a call, an iterable, `evenly.batched(f)` or
            `evenly.read(path)`. Samples must come in the order drawn.
        domain: The values that should be equally likely, as for `uniformity`.
        weights: In place of a domain, as for `identity`.
        until_fail: Keep watching past a pass, for a late change too.
        max_samples: Stop here, whatever the verdict. By default, before the counts take 2 GiB.

    The other arguments are those of `uniformity`.

    >>> import random
    >>> rng = random.Random(1)
    >>> watch(lambda: rng.randint(1, 5), range(1, 7)).verdict
    <Verdict.FAIL: 'fail'>
    """
    settings = Settings.checked(epsilon, delta, power, tolerance)
    stored = sampler if isinstance(sampler, Source) else None
    run = start_run(domain, weights, settings, scope, allow_even, views, stored, order=order)
    source = as_sampler(sampler, run.hypothesis.values, missing)
    may_never_end = settings.tolerance >= settings.epsilon and not until_fail
    patience = _PATIENCE * run.hypothesis.plan.samples if may_never_end else LONGEST_RUN
    limit = Limit(run.hypothesis, max_samples, patience, stored.memory if stored else None)
    if until_fail:
        run.watch_for_late_faults()
        if counts := run.hypothesis.counts:
            counts.expect_long_run(limit.memory)
    if reason := limit.why_no_pass():
        warnings.warn(reason, NoPassWarning, stacklevel=2)
    stopped = draw(run, source, limit, until_fail)
    result = SequentialResult(run, source.reading, stopped)
    refuse_header(result, run.hypothesis.values, run.hypothesis.missed_first)
    return result
