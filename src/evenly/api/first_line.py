"""The first line of a file of labels or weights, where only the samples can show it up."""

from typing import TypeVar

from evenly.domains.base import Domain
from evenly.domains.labels import Labels
from evenly.domains.parse import header_among_labels
from evenly.model.verdict import Verdict
from evenly.report.result import Result

AnyResult = TypeVar("AnyResult", bound=Result)


def unless_headed(result: AnyResult, domain: Domain | None) -> AnyResult:
    """A fail is refused if it blames what could be a header for never coming up."""
    if isinstance(domain, Labels) and domain.top_of and result.verdict is Verdict.FAIL:
        top = domain.labels[0]
        if any(top in finding.labels and not finding.observed for finding in result.findings):
            raise header_among_labels(top, domain.top_of, "never came up, and ")
    return result
