"""What the reports of several questions say, fixed or live."""

from collections.abc import Hashable, Iterable, Iterator

from evenly.core import words
from evenly.core.settings import Settings
from evenly.core.shares import percent
from evenly.core.survey import EXTREME_VALUES
from evenly.core.verdict import Finding, Verdict
from evenly.domains.base import Domain
from evenly.report.base import Row

FEW_VALUES = EXTREME_VALUES
"""Up to this many, a report lists every value's count."""
TOO_EVEN_ROWS = (
    ("cause", "perhaps a counter, round robin or de-duplicated data"),
    ("next", "if even is what you want, set allow_even=True (--allow-even)"),
)


def decided(
    verdict: Verdict, domain: Domain | None, settings: Settings, by_views: bool, law: str = ""
) -> str:
    """Follows the sample's name, for any verdict but inconclusive. No domain means weights."""
    if verdict is Verdict.TOO_EVEN:
        return f"is more even than independent draws from {domain}"
    if verdict is Verdict.PASS:
        where = ", in each view covered" if by_views else ""
        return f"is within {settings.epsilon:g} of {reference(domain, law)}{where}"
    if settings.tolerance:
        return f"is more than {settings.tolerance:g} from {reference(domain, law)}"
    return f"{'is not' if domain else 'does not follow'} {reference(domain, law)}"


def reference(domain: Domain | None, law: str = "") -> str:
    return f"uniform on {domain}" if domain else law or "the weights"


def no_bias(settings: Settings) -> str:
    return f"no bias above {settings.tolerance:g}" if settings.tolerance else "no bias"


def tolerated_rows(settings: Settings, findings: Iterable[Finding]) -> Iterator[Row]:
    yield "tolerated", f"a real bias, not shown to exceed {settings.tolerance:g}"
    for finding in findings:
        yield "tolerated", finding.text


def larger_epsilon(settings: Settings) -> str:
    """What a test needs when its source can neither pass nor fail."""
    return (
        f"a larger epsilon: the distance may be neither below {settings.epsilon:g} nor above the "
        f"tolerance of {settings.tolerance:g}, and then more samples cannot help; raise epsilon "
        "above the tolerance"
    )


def counts_row(
    counts: Iterable[tuple[Hashable, int]], samples: int, heading: str = "counts"
) -> Row:
    """Such as "'a': 5,030 (50.3%); 'b': 4,970 (49.7%)", in the order given."""
    return heading, "; ".join(
        f"{words.label(label)}: {words.number(count)} ({percent(count / samples)})"
        for label, count in counts
    )


def bound_rows(
    bound: float, domain: Domain | None, covered: str = "", share: str = "share"
) -> Iterator[Row]:
    if covered:
        yield "covers", covered
    if bound > 0.995 or (domain and bound >= 1 - 1 / domain.size > 0):
        yield "rules out", "no distance yet"
        return
    what = "outcome of a covered view" if covered else "value or set of values"
    within = (
        f"within {words.rounded_up(100 * bound)} points of its {'fair share' if domain else share}"
    )
    yield "rules out", f"a distance above {words.rounded_up(bound)}: each {what} is {within}"


def untested_row(by_views: bool = False, order: str = "order") -> Row:
    whole = "; whole values, beyond their collisions" if by_views else ""
    return "not tested", f"{order} (the samples are taken to be independent){whole}"
