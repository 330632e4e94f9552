"""Closeness with no sample size chosen."""

from dataclasses import replace
from itertools import count
from typing import Any

from evenly.core.batch import Batch, Reading
from evenly.core.settings import Settings
from evenly.core.verdict import Verdict
from evenly.domains.base import Domain
from evenly.inputs.coerce import as_source
from evenly.inputs.counts import Counts
from evenly.inputs.counts import count as count_samples
from evenly.inputs.source import BatchSource
from evenly.live.samplers import Sampler
from evenly.live.schedule import share
from evenly.questions.closeness.coupling import Opened, Opening
from evenly.questions.closeness.result import ClosenessResult
from evenly.questions.closeness.summary import joint_survey
from evenly.questions.closeness.views import check_scope

_FIRST_LOOK = 1000
_GROWTH = 1.5
_PATIENCE = 100_000
"""From this size on, drawing stops if a verdict is out of reach."""
_MOST_FOR_ONE_STORED = 30
"""Beside a stored sample, more than this many times its size would add next to nothing."""


def draw_until_compared(
    sources: tuple[Any, Any],
    domain: Domain | None,
    settings: Settings,
    limit: int,
    scope: str | None,
) -> ClosenessResult:
    """A fixed-size test at sizes set in advance, each with its share of both errors.

    Each source is a Sampler, or a stored sample.
    """
    check_scope(scope)
    openings = Opening(), Opening()
    samplers = [each if isinstance(each, Sampler) else None for each in sources]
    sides = [
        Counts() if sampler else count_samples(Opened(as_source(each, domain=domain), opening))
        for each, sampler, opening in zip(sources, samplers, openings, strict=True)
    ]
    stored = max(side.samples for side in sides)
    limit = min(limit, _MOST_FOR_ONE_STORED * stored) if stored else limit
    for look in count():
        size = min(round((stored or _FIRST_LOOK) * _GROWTH**look), limit)
        ended = size == limit
        for index, sampler in enumerate(samplers):
            if sampler:
                sides[index] = _grown(sides[index], sampler, size, openings[index])
                ended |= sides[index].samples < size
        delta, miss = settings.delta * share(look), settings.miss * share(look)
        survey = joint_survey(sides[0], sides[1], domain, scope)
        result = ClosenessResult(
            replace(survey, in_step=openings[0].follows(openings[1])),
            domain.size if domain else None,
            replace(settings, delta=delta, miss=miss),
            (Reading(), Reading()),
            scope,
        )
        if result.verdict is not Verdict.INCONCLUSIVE or ended:
            break
        if size >= _PATIENCE and (not result.sizes_needed or min(result.sizes_needed) > limit):
            break
    return result


def _grown(counts: Counts, sampler: Sampler, size: int, opening: Opening) -> Counts:
    batches: list[Batch] = list(counts.batches())
    while sampler.drawn < size and (batch := sampler.take(size - sampler.drawn)):
        opening.keep(batch)
        batches.append(batch)
    return count_samples(BatchSource(batches))
