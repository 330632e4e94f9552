"""Is this source uniform?"""

from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from evenly.core.errors import InputError
from evenly.core.settings import DELTA, EPSILON, Settings, whole
from evenly.domains.base import CodedDomain, Domain
from evenly.domains.coerce import as_domain
from evenly.domains.integers import Integers
from evenly.domains.reals import Interval
from evenly.inputs.coerce import as_source
from evenly.inputs.source import Source
from evenly.order.stored import OrderReader
from evenly.questions.first_line import refuse_header
from evenly.questions.uniformity.plan import UniformitySetup, check_choices
from evenly.questions.uniformity.result import UniformityResult
from evenly.questions.uniformity.summary import survey
from evenly.views.catalogue import no_views, views_of
from evenly.views.custom import View

# Groups and intervals are loaded where they are used, which keeps the command quick to start.
if TYPE_CHECKING:
    from evenly.questions.tables.result import PartsResult
    from evenly.questions.uniformity.against_law import LawResult


def uniformity(
    samples: Any,
    domain: Any = None,
    *,
    epsilon: float = EPSILON,
    delta: float = DELTA,
    power: float | None = None,
    tolerance: float | None = None,
    method: str = "auto",
    scope: str = "whole",
    allow_even: bool = False,
    order: bool | None = None,
    tuples: int = 1,
    views: View | Iterable[View] = (),
    column: Hashable | Sequence[Hashable] | None = None,
    count_column: Hashable | None = None,
    unit: Hashable | None = None,
    by: Hashable | Sequence[Hashable] | None = None,
    missing: str | None = None,
    mixed: str = "refuse",
) -> "UniformityResult | LawResult | PartsResult":
    """Test whether independent samples come from the uniform distribution on a domain.

    Args:
        samples: An array, an iterable, a column, a frame, counts, or `evenly.read(path)`.
        domain: A size, a range, labels, or a domain such as `evenly.UUID4`. It may be left out
            only for a file whose format implies it.
        epsilon: The total variation distance that a pass rules out.
        delta: Bounds the chance of each of the two errors.
        power: The least chance that a source at distance epsilon does not pass; 1 - delta.
        tolerance: Fail only a distance shown to exceed this.
        method: "auto", which adds the domain's views to the best test; or one test alone.
        scope: "views" passes once epsilon is ruled out in each covered view.
        allow_even: Accept a sample that is more even than independent draws would be.
        order: Check that the samples are independent. By default, where they seem to be in the
            order drawn, and not with allow_even, a named method or tuples.
        tuples: Test runs of this many samples as single values.
        views: Views of your own, tested beside the domain's.
        column, count_column, unit: Of a frame: the values, how often each row was seen, and a
            user or key that counts once.
        by: Of a frame: one or more columns that make groups. Each is tested, under one delta.
        missing: "refuse", "value" (one more label, None) or "drop". By default a missing value is
            refused, but makes a group.
        mixed: "refuse", or "drop" to leave out the units that are seen with two values.

    >>> uniformity([1, 2, 3, 4, 5, 5] * 100, range(1, 7)).verdict
    <Verdict.FAIL: 'fail'>
    """
    settings = Settings.checked(epsilon, delta, power, tolerance)
    own_views = as_views(views)
    check_choices(method, scope, bool(own_views))
    given = None if domain is None else as_domain(domain)
    source = as_source(
        samples, column, count_column, unit, given, by=by, missing=missing, mixed=mixed
    )
    stated, tuples = stated_domain(given, source), whole("tuples", tuples, 1)
    choose_views = partial(views_of, extra=own_views) if method == "auto" else no_views
    checks_order = method == "auto" and tuples == 1 and not (allow_even or source.grouping)

    if isinstance(stated, Interval) and (own_views or method != "auto" or tuples > 1):
        raise InputError("views, method and tuples do not go with an interval of real numbers")

    def test(source: Source, settings: Settings) -> "UniformityResult | LawResult":
        if isinstance(stated, Interval):
            from evenly.questions.uniformity.against_law import on_interval

            return on_interval(source, stated, settings, order, checks_order)
        source = reader = OrderReader(source, stated, order, checks_order)
        found, chosen = survey(source, stated, choose_views, tuples)
        found = found if isinstance(stated, CodedDomain) else found.as_written()
        setup = UniformitySetup(chosen, settings, method, scope)
        tested = stated if tuples == 1 else chosen.domain
        result = UniformityResult(found, setup, tested, source.reading, allow_even, tuples)
        refuse_header(result, stated, found.missed)
        return result.with_order(reader.outcome(settings))

    if not source.grouping:
        return test(source, settings)
    from evenly.questions.tables.by import each_group, refuse_order

    refuse_order(order or tuples > 1)
    claims = f"the samples are uniform on {stated}", f"the samples are not uniform on {stated}"
    return each_group(test, source, settings, stated, claims)


def as_views(views: View | Iterable[View]) -> tuple[View, ...]:
    return tuple(views) if isinstance(views, Iterable) else (views,)


def stated_domain(domain: Any, source: Source | None) -> Domain:
    if domain is not None:
        return as_domain(domain)
    if source and (size := source.implied_domain):
        return Integers(range(size))
    raise InputError(
        "state the domain (--domain), such as 1..6, 2^32 or red,green: it is never guessed, "
        "since values that never occur are the commonest fault"
    )
