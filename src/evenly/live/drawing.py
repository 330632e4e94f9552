"""Draws from a sampler until there is a reason to stop."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from evenly.core import progress, words
from evenly.core.errors import InputError
from evenly.core.verdict import Verdict
from evenly.live.hints import add_batch_hint
from evenly.live.hypothesis import Hypothesis
from evenly.live.run import SequentialRun
from evenly.live.samplers import Sampler
from evenly.live.schedule import LONGEST_RUN
from evenly.order.excerpts import WHOLE_BITS

WATCH_MEMORY = 2 << 30
_LONGEST_DOUBT = 16
"""Times the samples that the pass took."""


@dataclass(frozen=True)
class Limit:
    """The most samples to draw. The default falls if the values prove wider than was guessed."""

    hypothesis: Hypothesis
    max_samples: int | None = None
    memory: int = WATCH_MEMORY
    most_by_default: int = LONGEST_RUN

    def __call__(self) -> int:
        return min(self.max_samples or min(self._fitting, self.most_by_default), LONGEST_RUN)

    def why_no_pass(self) -> str | None:
        plan, most = self.hypothesis.plan, max(self(), self._fitting)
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
        return self.hypothesis.capacity(self.memory) or LONGEST_RUN


def draw(
    run: SequentialRun, sampler: Sampler, limit: Callable[[], int], until_fail: bool = False
) -> str:
    """Returns why it stopped. It never asks for a sample beyond the look that decides."""
    counting, judged, in_order = False, None, False
    doubt = _OrderDoubt(run, sampler)
    try:
        while run.verdict is Verdict.INCONCLUSIVE or (
            run.verdict is Verdict.PASS and (until_fail or (in_order and doubt.lasts()))
        ):
            if (left := limit() - run.samples) <= 0:
                stopped = "limit"
                break
            if (batch := sampler.take(min(run.room, left))) is None:
                stopped = "end"
                break
            if (whole := sampler.whole or batch) is not judged:
                judged, in_order = whole, run.order.wants(whole, sampler.origin)
            counting = True
            run.feed(run.hypothesis.encode(batch), in_order)
            counting = False
            _report(run)
        else:
            return "verdict"
    except InputError as error:
        add_batch_hint(error, [sampler.example], run.hypothesis.plan.domain)
        raise
    except KeyboardInterrupt:
        if counting:  # The counts may be half updated, but the last evidence is whole.
            return "interrupt"
        stopped = "interrupt"
    run.settle(is_last=True)
    return stopped


class _OrderDoubt:
    """Whether to draw on past a pass, for the order's sake. To wait adds to neither error."""

    def __init__(self, run: SequentialRun, sampler: Sampler) -> None:
        self._run, self._sampler = run, sampler
        self._until: int | None = None

    def lasts(self) -> bool:
        run = self._run
        if self._until is None:
            self._until = self._end_of_dependent_rows()
        if run.samples <= self._until and run.order.samples > run.order.examined:
            run.settle(is_last=run.samples == self._until)
        longest = min(_LONGEST_DOUBT * (run.evidence.decided_at or 0), 1 << WHOLE_BITS)
        in_doubt = run.order.is_doubtful and not run.evidence.dependence and run.samples < longest
        return run.verdict is Verdict.PASS and (in_doubt or run.samples < self._until)

    def _end_of_dependent_rows(self) -> int:
        """The end of the stored rows that are in hand, if they show a dependence."""
        run, settings = self._run, self._run.settings
        # A bad value that lies ahead is no reason to refuse those that were read.
        with suppress(InputError):
            if (rest := self._sampler.in_hand) and run.order.check.would_fail(
                rest, settings.delta, settings.tolerance
            ):
                return run.samples + len(rest)
        return 0


def _report(run: SequentialRun) -> None:
    if progress.listener.get():
        passed, goal = run.verdict is Verdict.PASS, run.schedule.next_pass(run.samples)
        state = "pass so far" if passed else "no verdict yet"
        near = not passed and goal < LONGEST_RUN
        task = f"watching: {words.counted(run.samples, 'sample')}, {state}"
        progress.report(task, run.samples, goal if near else None)
