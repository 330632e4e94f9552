"""The survey of a die's rolls, where plain Python beats the set-up of the general path."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from evenly.core.batch import Batch
from evenly.core.profile import Profile
from evenly.core.survey import EXTREME_VALUES, Survey
from evenly.domains.base import CodedDomain, Domain
from evenly.domains.integers import Integers

if TYPE_CHECKING:
    from evenly.views.examination import Views


def survey_few(
    batch: Batch, domain: Domain, views_of: Callable[[Domain], "Views"]
) -> tuple[Survey, "Views"] | None:
    """None unless `condense` has counted the batch, and it holds only integers of the domain."""
    keys = batch.columns[0]
    if batch.counts is None or not isinstance(keys, np.ndarray) or keys.dtype.kind not in "iu":
        return None
    integers = domain if isinstance(domain, CodedDomain) else Integers(range(domain.size))
    seen = dict(zip(keys.tolist(), batch.counts.tolist(), strict=True))
    if not isinstance(integers, Integers) or not all(key in integers.values for key in seen):
        return None
    views = views_of(integers)
    listed = [(value, seen.get(value, 0)) for value in integers.values]
    fullest = sorted((entry for entry in listed if entry[1]), key=lambda entry: -entry[1])
    emptiest = sorted(listed, key=lambda entry: entry[1])
    codes = np.array([integers.values.index(key) for key in seen], np.uint8)
    found = Survey(
        Profile.of_counts(batch.counts),
        tuple(fullest[:EXTREME_VALUES]),
        tuple(emptiest[:EXTREME_VALUES]),
        views.count(codes, batch.counts),
    )
    return found, views
