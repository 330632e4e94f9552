"""The four answers, and the evidence that goes with one."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    TOO_EVEN = "too_even"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong with a sample."""

    check: str
    """The check that found it, such as "collisions" or "bit 31"."""
    text: str
    """A clause in the user's own labels, with what was seen and what was expected."""
    pvalue: float
    """Corrected for all the checks made."""
    observed: float
    expected: float
    labels: tuple[Hashable, ...] = ()
    """The values, symbols or cells that the text names."""

    def __str__(self) -> str:
        return self.text
