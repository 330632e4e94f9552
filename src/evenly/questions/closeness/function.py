"""Do two samples come from the same source?"""

from collections.abc import Hashable, Sequence
from typing import Any

from evenly.core.settings import DELTA, EPSILON, Settings
from evenly.domains.coerce import as_domain
from evenly.inputs.coerce import as_source
from evenly.questions.closeness.result import ClosenessResult
from evenly.questions.closeness.summary import joint_survey
from evenly.questions.closeness.views import check_scope


def closeness(
    first: Any,
    second: Any,
    domain: Any = None,
    *,
    epsilon: float = EPSILON,
    delta: float = DELTA,
    power: float | None = None,
    tolerance: float | None = None,
    scope: str | None = None,
    column: Hashable | Sequence[Hashable] | None = None,
    count_column: Hashable | None = None,
    unit: Hashable | None = None,
) -> ClosenessResult:
    """Test whether two independent samples, of any sizes, have the same distribution.

    Args:
        first: Values or counts, in any form that `uniformity` takes.
        second: Likewise. Swapping the two changes neither the verdict nor the p-value.
        domain: The possible values, if known. Others are then an error, and samples in which most
            values are seen once can pass sooner. Two files of one raw format imply it.
        epsilon: The total variation distance that a pass rules out.
        delta: Bounds the chance that equal sources fail, and that far ones pass.
        power: Sets the second of those alone, to 1 - power.
        tolerance: Fail only a distance shown to exceed this.
        scope: With "views", values that have an order may pass on the share of every interval.
            By default floats and timestamps do so, where they do not pass whole.
        column: Of both frames: the column of values, or several that make one value.
        count_column: Of both frames: how often each row was seen.
        unit: Of both frames: users or keys, each of which then counts once.

    >>> print(closeness({"a": 900, "b": 100}, {"a": 400, "b": 100, "c": 25}).verdict)
    fail
    """
    settings = Settings.checked(epsilon, delta, power, tolerance)
    check_scope(scope)
    stated = None if domain is None else as_domain(domain)
    one, other = (as_source(each, column, count_column, unit, stated) for each in (first, second))
    implied = {source.implied_domain for source in (one, other)}
    if stated is None and len(implied) == 1 and None not in implied:
        stated = as_domain(implied.pop())
    survey = joint_survey(one, other, stated, scope)
    size = None if stated is None else stated.size
    return ClosenessResult(survey, size, settings, (one.reading, other.reading), scope)
