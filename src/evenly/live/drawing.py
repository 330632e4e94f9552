"""Draws from a sampler until there is a reason to stop."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy

from evenly.core import progress, words
from evenly.core.errors import InputError
from evenly.core.settings import whole
from evenly.core.verdict import Verdict
from evenly.live.hints import add_batch_hint
from evenly.live.hypothesis import Hypothesis
from evenly.live.run import SequentialRun
from evenly.live.samplers import Sampler
from evenly.live.schedule import LONGEST_RUN
from evenly.order.excerpts import WHOLE_BITS

_MEMORY = 2 << 30
_LONGEST_DOUBT = 16
"""Times the samples that the pass took."""


class Limit:
    """The most samples to draw. The default falls if the values prove wider than was guessed."""

    def __init__(
        self,
        hypothesis: Hypothesis,
        max_samples: int | None,
        default: int,
        memory: int | None = None,
    ) -> None:
        self._stated = None if max_samples is None else whole("max_samples", max_samples, 1)
        self._hypothesis, self._default, self.memory = hypothesis, default, memory or _MEMORY

    def __call__(self) -> int:
        return min(self._stated or min(self._fitting, self._default), LONGEST_RUN)

    def why_no_pass(self) -> str | None:
        plan, most = self._hypothesis.plan, max(self(), self._fitting)
        if plan.samples <= most:
            return None
        has_views = len(plan.views) > 1 and not plan.covered
        views = ', or scope="views" (--scope views)' if has_views else ""
        return (
            f"no feasible sample can pass: that takes about {words.number(plan.samples)} samples "
            f"and the limit is {words.number(most)}, so the source can only fail. For a pass, "
            f"set a larger epsilon{views}"
        )

    @property
    def _fitting(self) -> int:
        counts = self._hypothesis.counts
        return (counts and counts.capacity(self.memory)) or LONGEST_RUN


def draw(
    run: SequentialRun, sampler: Sampler, limit: Callable[[], int], until_fail: bool = False
) -> str:
    """Returns why it stopped. It never asks for a sample beyond the look that decides."""
    stopped, last_whole = "verdict", None
    try:
        for room in _next_sizes(run, sampler, until_fail):
            if (left := limit() - run.samples) <= 0:
                stopped = "limit"
                break
            if (batch := sampler.take(min(room, left))) is None:
                stopped = "end"
                break
            in_order = run.order.wants(sampler.batch, sampler.source, sampler.is_function)
            last_whole = copy(run.evidence)
            run.feed(run.hypothesis.encode(batch), in_order)
            last_whole = None
            _report(run)
    except InputError as error:
        add_batch_hint(error, [sampler.example], run.hypothesis.plan.domain)
        raise
    except KeyboardInterrupt:
        stopped = "interrupt"
    if last_whole:  # Ctrl-C came while the counts and the evidence were half updated.
        run.evidence = last_whole
    else:
        run.end_batch(is_last=True)
    return stopped


def _next_sizes(run: SequentialRun, sampler: Sampler, until_fail: bool) -> Iterator[int]:
    """The most to draw each time, for as long as the verdict is open."""
    while run.verdict is Verdict.INCONCLUSIVE or (until_fail and run.verdict is Verdict.PASS):
        yield run.room
    check = run.order.check
    if run.verdict is not Verdict.PASS or not check.samples:
        return
    # A pass waits for dependent rows that are in hand, and for a doubt. That adds to neither error.
    end_of_rows, end_of_doubt = 0, min(_LONGEST_DOUBT * run.samples, 1 << WHOLE_BITS)
    with suppress(InputError):  # A bad value ahead is no reason to refuse those that were read.
        if sampler.source and sampler.in_hand and run.order.is_dependent_alone(sampler.batch):
            end_of_rows = run.samples + sampler.in_hand
    while run.verdict is Verdict.PASS and (
        run.samples < end_of_rows
        or (run.samples < end_of_doubt and check.is_doubtful and not run.evidence.dependence)
    ):
        yield run.room


def _report(run: SequentialRun) -> None:
    if progress.listener.get():
        passed, goal = run.verdict is Verdict.PASS, run.schedule.next_pass(run.samples)
        state = "pass so far" if passed else "no verdict yet"
        near = not passed and goal < LONGEST_RUN
        task = f"watching: {words.counted(run.samples, 'sample')}, {state}"
        progress.report(task, run.samples, goal if near else None)
