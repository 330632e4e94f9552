"""What every test returns."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

from evenly.core import words
from evenly.core.batch import Reading
from evenly.core.evidence import Evidence, decide
from evenly.core.profile import Profile
from evenly.core.verdict import Finding
from evenly.report.base import Judged, Row

_LONGEST_JSON_INTEGER = 14_000
"""In bits. Python's own parser refuses much longer ones."""


class Result(Judged):
    """A verdict with its evidence. Costly figures are computed when first read."""

    method: str
    samples: int

    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self.settings, self.verdict = evidence, evidence.settings, decide(evidence)

    @property
    def pvalue(self) -> float:
        """Allows for all the checks made, and is never 0."""
        return self._evidence.pvalue

    @property
    def distance_at_most(self) -> float:
        """An upper confidence bound on the distance, or with scope "views" on each covered one."""
        return self._evidence.distance_at_most

    @property
    def distance_at_least(self) -> float:
        """A lower confidence bound on the total variation distance."""
        return self._evidence.distance_at_least

    @property
    @abstractmethod
    def profile(self) -> Profile:
        """How many values were seen each number of times."""

    @property
    def distinct(self) -> int:
        return self.profile.distinct

    @property
    def repeats(self) -> int:
        return self.samples - self.distinct

    @property
    def pairs(self) -> int:
        return self.profile.pairs

    @property
    @abstractmethod
    def statistic(self) -> float: ...

    @property
    @abstractmethod
    def samples_needed(self) -> int | None:
        """How many samples in all would settle an inconclusive test; otherwise None."""

    @property
    @abstractmethod
    def findings(self) -> tuple[Finding, ...]:
        """What is wrong, strongest first. Empty unless the source was rejected."""

    @property
    def scope(self) -> str:
        """It is "whole", or "views" where a pass speaks only for the views that it names."""
        return "whole"

    def to_dict(self) -> dict[str, Any]:
        """The figures as JSON types. They do not depend on how the samples were read."""
        return {
            "verdict": self.verdict.value,
            "passed": self.passed,
            "method": self.method,
            "scope": self.scope,
            "epsilon": self.settings.epsilon,
            "delta": self.settings.delta,
            "power": 1 - self.settings.miss,
            "tolerance": self.settings.tolerance,
            "pvalue": self.pvalue,
            "statistic": self.statistic,
            "samples": self.samples,
            "distinct": self.distinct,
            "pairs": self.pairs,
            "distance_at_most": self.distance_at_most,
            "distance_at_least": self.distance_at_least,
            "samples_needed": json_value(self.samples_needed),
            "findings": [json_value(vars(finding)) for finding in self.findings],
        }

    def __repr__(self) -> str:
        return f"<{self.verdict} on {words.counted(self.samples, 'sample')}, by {self.method}>"


def reading_row(reading: Reading, samples: int, heading: str = "read", noun: str = "value") -> Row:
    read = f"{words.counted(samples, noun)} {reading.how}".rstrip()
    return heading, "; ".join([read, *reading.notes])


def finding_rows(findings: tuple[Finding, ...]) -> Iterator[Row]:
    for finding in findings:
        yield "finding", f"{finding.text} ({words.pvalue(finding.pvalue)})"


def json_value(value: object) -> Any:
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return json_value(value._asdict())
    if isinstance(value, dict):
        return {key: json_value(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [json_value(item) for item in value]
    if isinstance(value, int) and value.bit_length() > _LONGEST_JSON_INTEGER:
        return words.size(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value if value is None or isinstance(value, int | float | str) else str(value)
