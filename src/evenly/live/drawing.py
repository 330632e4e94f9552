"""Draws from a sampler until there is a reason to stop."""

from collections.abc import Callable
from dataclasses import dataclass

from evenly.core import progress, words
from evenly.core.errors import InputError
from evenly.core.verdict import Verdict
from evenly.live.hints import add_batch_hint
from evenly.live.hypothesis import Hypothesis
from evenly.live.run import SequentialRun
from evenly.live.samplers import Sampler
from evenly.live.schedule import LONGEST_RUN

WATCH_MEMORY = 2 << 30


@dataclass(frozen=True)
class Limit:
    """The most samples to draw. The default falls if the values prove wider than was guessed."""

    hypothesis: Hypothesis
    max_samples: int | None = None
    memory: int = WATCH_MEMORY

    def __call__(self) -> int:
        return min(self.max_samples or self._default, LONGEST_RUN)

    def why_no_pass(self) -> str | None:
        plan, most = self.hypothesis.plan, max(self(), self._default)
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
    def _default(self) -> int:
        return self.hypothesis.capacity(self.memory) or LONGEST_RUN


def draw(
    run: SequentialRun, sampler: Sampler, limit: Callable[[], int], until_fail: bool = False
) -> str:
    """Returns why it stopped. It never asks for a sample beyond the look that decides."""
    open_verdicts = (Verdict.INCONCLUSIVE, Verdict.PASS) if until_fail else (Verdict.INCONCLUSIVE,)
    counting, judged, in_order = False, None, False
    try:
        while run.verdict in open_verdicts:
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


def _report(run: SequentialRun) -> None:
    if progress.listener.get():
        passed, goal = run.verdict is Verdict.PASS, run.schedule.next_pass(run.samples)
        state = "pass so far" if passed else "no verdict yet"
        near = not passed and goal < LONGEST_RUN
        task = f"watching: {words.counted(run.samples, 'sample')}, {state}"
        progress.report(task, run.samples, goal if near else None)
