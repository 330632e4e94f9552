"""The first line of a file of labels or weights, where only the samples can show it up."""

from collections.abc import Callable, Hashable

from evenly.core.verdict import Verdict
from evenly.domains.base import Domain
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels
from evenly.domains.syntax.label_files import header_among_labels
from evenly.report.result import Result


def refuse_header(
    result: Result, domain: Domain | None, missed: Callable[[Hashable], bool]
) -> None:
    """A fail is refused if what could be a header was expected, and never came up."""
    # A source that is stuck on one value fails on either reading.
    in_doubt = result.verdict is Verdict.FAIL and result.distinct > 1
    if not (in_doubt and isinstance(domain, Integers | Labels) and domain.top_of):
        return
    if missed(first := domain.decode(0)):
        raise header_among_labels(first, domain.top_of, "never came up, and ")
