"""Which sets of a domain's values are watched for a change."""

from collections.abc import Hashable, Iterator
from functools import partial

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch
from evenly.counting.kinds import INTEGERS
from evenly.domains.base import CodedDomain, Domain
from evenly.domains.floats import Floats
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels
from evenly.live.running_survey import RunningSurvey, counts_in
from evenly.live.sets import (
    MOST_SINGLES,
    Recent,
    SeenLabels,
    Sets,
    ViewCells,
    even_slices,
    weighted_slices,
)
from evenly.views.builtin.integers import IntegerViews
from evenly.views.builtin.values import ValueViews
from evenly.views.check import Check

_FEW = 64
"""Among so few values, whatever `Recent` would show is plainer in single ones."""


def sets_of(domain: Domain, counts: RunningSurvey) -> Iterator[Sets]:
    size = domain.size
    if isinstance(domain, CodedDomain):

        def label_of(rank: int) -> Hashable:
            return domain.decode(domain.unrank(rank))

        if size <= MOST_SINGLES:
            yield weighted_slices(np.full(size, 1 / size), counts.by_rank, label_of)
        elif isinstance(domain, Integers | Floats | Labels) and size <= 2**64:
            yield even_slices(
                size,
                lambda batch: [(domain.rank(np.asarray(batch.columns[0])), batch.counts)],
                label_of,
            )
        if not all(isinstance(family, ValueViews) for family in counts.views.families):
            yield ViewCells(partial(_checks, counts), lambda: counts.profile.samples)
    elif size <= MOST_SINGLES:
        yield SeenLabels(size, lambda: counts_in(counts.blocks()))
    elif size < 2**63:
        slices = even_slices(size, lambda batch: _below(size, counts, batch), int)
        slices.may_be_rarer = True  # The labels need not be 0..n-1.
        yield slices
    if size > _FEW:
        yield Recent(size, counts.coding.split)


def _checks(counts: RunningSurvey, samples: int) -> Iterator[Check]:
    tables = counts.survey().view_counts
    for family in counts.views.families:
        if isinstance(family, IntegerViews):  # Its other checks take too long to make so often.
            yield family.single_bits(tables, samples)
        elif not isinstance(family, ValueViews):
            yield from family.checks(tables, samples)


def _below(
    size: int, counts: RunningSurvey, batch: Batch
) -> Iterator[tuple[Array, IntArray | None]]:
    for rows in counts.coding.split(batch):
        if rows.kind == INTEGERS:
            inside = rows.keys < size
            yield rows.keys[inside], None if rows.counts is None else rows.counts[inside]
