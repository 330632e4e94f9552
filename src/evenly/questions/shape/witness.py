"""What a check found."""

import math
from dataclasses import dataclass, replace
from typing import Self

from evenly.core import words
from evenly.core.evidence import pvalue_from_log
from evenly.core.verdict import Finding


@dataclass(frozen=True)
class Witness:
    check: str
    log_pvalue: float
    text: str
    observed: float
    expected: float
    stretches: tuple[range, ...] = ()
    """The values that the text names."""
    gap: float = 0.0
    """The distance from the shape that it shows, if the sample's shares were the source's."""
    period: int = 0
    """Of heaping: one value in so many is heaped."""

    def with_share(self, share: float) -> Self:
        """As one check of several, with this share of the level."""
        return replace(self, log_pvalue=self.log_pvalue - math.log(share))

    @property
    def pvalue(self) -> float:
        return pvalue_from_log(self.log_pvalue)

    def finding(self) -> Finding:
        ends = tuple(end for values in self.stretches for end in (values[0], values[-1]))
        return Finding(self.check, self.text, self.pvalue, self.observed, self.expected, ends)


def span(values: range) -> str:
    """Such as "600 to 649"."""
    first, last = words.label(values[0]), words.label(values[-1])
    return f"{first} to {last}" if values[1:] else first


def named(values: range) -> str:
    return f"{'values' if values[1:] else 'value'} {span(values)}"
