"""Do two samples come from the same source?"""

from collections.abc import Hashable, Sequence
from typing import Any

from evenly.core.batch import Reading
from evenly.core.errors import InputError
from evenly.core.settings import DELTA, EPSILON, Settings
from evenly.domains.base import CodedDomain
from evenly.domains.coerce import as_finite_domain
from evenly.inputs.coerce import as_source
from evenly.inputs.source import Source
from evenly.inputs.tables import as_samples_or_tables
from evenly.questions.closeness.result import ClosenessResult
from evenly.questions.closeness.summary import joint_survey, surveys_within
from evenly.questions.closeness.views import check_scope
from evenly.questions.tables.by import AgainstRest, against_the_rest, within_each_group
from evenly.questions.tables.columns import each_column
from evenly.questions.tables.formats import typed_alike
from evenly.questions.tables.result import PartsResult

_REST = Reading("the other groups", "in the other groups")


def closeness(
    first: Any,
    second: Any = None,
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
    by: Hashable | Sequence[Hashable] | None = None,
    missing: str | None = None,
    mixed: str = "refuse",
) -> ClosenessResult | PartsResult:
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
        column: Of both frames: the column of values, or several that make one value. Without it,
            two tables of several columns are compared in each column that they share.
        count_column: Of both frames: how often each row was seen.
        unit: Of both frames: users or keys, each of which then counts once.
        by: One or more columns that make groups. Two tables are compared within each group; in one
            table, each group is compared with the rest. One delta covers all groups.
        missing: "refuse", "value" (one more label, None) or "drop". By default a missing value is
            refused, but makes a group.
        mixed: "refuse", or "drop" to leave out the units that are seen with two values.

    >>> print(closeness({"a": 900, "b": 100}, {"a": 400, "b": 100, "c": 25}).verdict)
    fail
    """
    settings = Settings.checked(epsilon, delta, power, tolerance)
    check_scope(scope)
    stated = None if domain is None else as_finite_domain(domain)
    given = [first] if second is None else [first, second]
    if second is not None and all(named is None for named in (domain, column, unit, by)):
        sources = as_samples_or_tables(given, count_column, missing=missing, mixed=mixed)
    else:
        sources = [
            as_source(each, column, count_column, unit, stated, by=by, missing=missing, mixed=mixed)
            for each in given
        ]
    implied = {source.implied_domain for source in sources}
    if stated is None and len(implied) == 1 and None not in implied:
        stated = as_finite_domain(implied.pop())

    size = None if stated is None else stated.size

    def test(one: Source, other: Source, settings: Settings) -> ClosenessResult:
        survey = joint_survey(one, other, stated, scope)
        return ClosenessResult(survey, size, settings, (one.reading, other.reading), scope)

    def test_within(whole: Source, groups: int) -> AgainstRest:
        survey_of = surveys_within(whole, groups, stated, scope)
        return lambda group, settings: ClosenessResult(
            survey_of(group), size, settings, (_REST, group.reading), scope
        )

    if second is not None:
        one, other = sources
        if one.grouping.apart:
            return each_column(test, one, other, settings)
        if not isinstance(stated, CodedDomain):
            one, other = typed_alike(one, other)
        if one.grouping or other.grouping:
            return within_each_group(test, one, other, settings, stated)
        return test(one, other, settings)
    if not sources[0].grouping:
        raise InputError("give a second sample, or by= (--by) to compare the groups of this one")
    return against_the_rest(test_within, sources[0], settings, stated)
