"""Assertions for tests of random code. A correct source fails one with chance at most 1e-9.

Each takes a sample, or a sampler that it draws from until it can decide: a function that returns
one sample a call, an iterator, or `evenly.batched(f)`. Only a pass counts as success. The
AssertionError has the report as its message and the result as `.result`.
"""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, ParamSpec

from evenly.core.errors import InputError, OutsideDomainError
from evenly.core.settings import EPSILON, Settings, whole
from evenly.domains.base import Domain
from evenly.domains.coerce import as_domain
from evenly.domains.orderings import Draws, Permutations
from evenly.domains.text.symbols import SymbolDomain
from evenly.live.drawing import Limit, draw
from evenly.live.hints import add_batch_hint
from evenly.live.result import SequentialResult
from evenly.live.run import SequentialRun
from evenly.live.samplers import Sampler, as_sampler, is_sampler
from evenly.live.start import start_run
from evenly.live.two_samplers import draw_until_compared
from evenly.questions.closeness.function import closeness
from evenly.questions.identity.function import identity
from evenly.questions.uniformity.function import as_views, uniformity
from evenly.report.result import Result
from evenly.views.custom import View

__all__ = ["assert_matches", "assert_same", "assert_uniform"]

DELTA = 1e-9
SAMPLER_EPSILON = 0.01
MAX_SAMPLES = 10**8

_WITHOUT_HOPE = 100_000
"""The samples drawn where no pass is in reach: enough for the report to name a plain fault."""
_QUICK = 10**7
"""Orderings, draws and tokens pass by views if whole values would take more samples than this."""

# pytest and unittest each leave a module's frames out of a failure's traceback for one of these.
__tracebackhide__ = __unittest = True

_Arguments = ParamSpec("_Arguments")


class DomainAssertionError(AssertionError, OutsideDomainError):
    """The source left its domain, so no test was finished."""

    result = None


def _assertion(test: Callable[_Arguments, Result]) -> Callable[_Arguments, Result]:
    @wraps(test)
    def assertion(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> Result:
        try:
            return test(*arguments, **options)
        except OutsideDomainError as error:
            message = f"FAIL  {error}"
        # Raised out here, it has none of the library's frames behind it.
        raise DomainAssertionError(message)

    return assertion


@_assertion
def assert_uniform(
    source: Any,
    domain: Any = None,
    *,
    epsilon: float | None = None,
    delta: float = DELTA,
    tolerance: float | None = None,
    scope: str | None = None,
    allow_even: bool = False,
    views: View | Iterable[View] = (),
    max_samples: int | None = None,
    **options: Any,
) -> Result:
    """Raise AssertionError, with the report, unless the source is shown to be near uniform.

    Args:
        source: A sampler, or samples in any form that `evenly.uniformity` takes.
        epsilon: 0.01 for a sampler and 0.1 for samples.
        scope: "whole", but "views" for a sampler whose whole values would take too many samples:
            over 10^7 for orderings, draws and tokens, or else more than `max_samples` allows.
        max_samples: The most to draw: by default 10^8, or fewer if memory calls for it.
        options: `order`, `missing` and `power`; for samples, any of `evenly.uniformity`'s.

    >>> import random
    >>> assert_uniform(lambda: random.randint(1, 6), range(1, 7)).passed
    True
    """
    settings = _settings([source], epsilon, delta, tolerance, options)
    views = as_views(views)
    if not is_sampler(source):
        options |= {"scope": scope or "whole", "allow_even": allow_even, "views": views}
        return _passed(uniformity(source, domain, **_keywords(settings), **options))
    order = options.get("order")
    run = start_run(domain, None, settings, scope or "whole", allow_even, views, order=order)
    if scope is None and _takes_too_long(run, max_samples):
        run = start_run(domain, None, settings, "views", allow_even, views, order=order)
    return _passed_by_drawing(run, source, max_samples, options.get("missing"))


@_assertion
def assert_matches(
    source: Any,
    weights: Any,
    *,
    epsilon: float | None = None,
    delta: float = DELTA,
    tolerance: float | None = None,
    max_samples: int | None = None,
    **options: Any,
) -> Result:
    """Like `assert_uniform`, against weights in any form that `evenly.identity` takes."""
    settings = _settings([source], epsilon, delta, tolerance, options)
    if not is_sampler(source):
        return _passed(identity(source, weights, **_keywords(settings), **options))
    run = start_run(None, weights, settings, order=options.get("order"))
    return _passed_by_drawing(run, source, max_samples, options.get("missing"))


@_assertion
def assert_same(
    first: Any,
    second: Any = None,
    domain: Any = None,
    *,
    epsilon: float | None = None,
    delta: float = DELTA,
    tolerance: float | None = None,
    scope: str | None = None,
    max_samples: int | None = None,
    **options: Any,
) -> Result:
    """Like `assert_uniform`, for two sources. Epsilon is 0.01 if both are samplers."""
    settings = _settings([first, second], epsilon, delta, tolerance, options)
    if not is_sampler(first) and not is_sampler(second):
        options |= {"scope": scope}
        return _passed(closeness(first, second, domain, **_keywords(settings), **options))
    if second is None:
        raise InputError("a sampler needs a second source to be compared with")
    stated = None if domain is None else as_domain(domain)
    limit = MAX_SAMPLES // 2 if max_samples is None else whole("max_samples", max_samples, 1)
    first, second = (as_sampler(s, stated) if is_sampler(s) else s for s in (first, second))
    samplers = [side for side in (first, second) if isinstance(side, Sampler)]
    try:
        result = draw_until_compared((first, second), stated, settings, limit, scope)
    except InputError as error:
        add_batch_hint(error, [sampler.example for sampler in samplers], stated)
        raise
    return _passed(result, samplers, stated)


def _settings(
    sources: list[Any],
    epsilon: float | None,
    delta: float,
    tolerance: float | None,
    options: dict[str, Any],
) -> Settings:
    live = list(map(is_sampler, sources))
    fit = {"power", "order", "missing"} if len(sources) == 1 else {"power"}
    if any(live) and (unfit := sorted(options.keys() - fit)):
        raise InputError(f"{unfit[0]}= is not an option for a sampler")
    if epsilon is None:
        epsilon = SAMPLER_EPSILON if all(live) else EPSILON
    return Settings.checked(epsilon, delta, options.get("power"), tolerance)


def _keywords(settings: Settings) -> dict[str, Any]:
    return {"epsilon": settings.epsilon, "delta": settings.delta, "tolerance": settings.tolerance}


def _takes_too_long(run: SequentialRun, max_samples: int | None) -> bool:
    plan = run.hypothesis.plan
    if isinstance(plan.domain, Permutations | Draws | SymbolDomain) and plan.samples > _QUICK:
        return True
    # A correct source has nearly always passed by twice the size of its first chance.
    return 2 * plan.samples > Limit(run.hypothesis, max_samples, MAX_SAMPLES)()


def _passed_by_drawing(
    run: SequentialRun, source: Any, max_samples: int | None, missing: str | None
) -> Result:
    limit = Limit(run.hypothesis, max_samples, MAX_SAMPLES)
    sampler = as_sampler(source, run.hypothesis.values, missing)

    def worth_drawing() -> int:
        most = limit()
        return most if run.hypothesis.plan.samples <= most else min(most, _WITHOUT_HOPE)

    if (stopped := draw(run, sampler, worth_drawing)) == "interrupt":
        raise KeyboardInterrupt
    result = SequentialResult(run, sampler.reading, stopped)
    return _passed(result, [sampler], result.domain)


def _passed(
    result: Result, samplers: Iterable[Sampler] = (), domain: Domain | None = None
) -> Result:
    # An assert statement would vanish under python -O.
    if result.passed:
        return result
    error = AssertionError(str(result))
    error.result = result  # type: ignore[attr-defined]
    # Batches that are taken for single values never repeat.
    unrepeated = [sampler.example for sampler in samplers if sampler.drawn <= result.distinct]
    add_batch_hint(error, unrepeated, domain)
    raise error
