"""What `plan` returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evenly.core import words
from evenly.questions.uniformity.plan import FEASIBLE_SAMPLES
from evenly.report.base import Report, Row
from evenly.report.result import json_value


@dataclass(frozen=True)
class Plan(Report):
    """`samples` are enough to tell a correct source from any at distance `epsilon` or more."""

    samples: int
    epsilon: float
    """It is 1 if the samples are too few to rule anything out."""
    delta: float
    power: float
    method: str
    """For "identity" and "closeness" the plan is an estimate. For closeness it is of one side."""
    domain_size: int
    max_samples: int | None = None
    """Set for a method that loses its power on larger samples."""
    covered: str = ""
    """The views that the plan settles, if it does not settle whole values."""

    def to_dict(self) -> dict[str, Any]:
        return dict(json_value(vars(self)))

    def __repr__(self) -> str:
        return f"Plan({', '.join(f'{name}={value!r}' for name, value in self.to_dict().items())})"

    def headline(self) -> str:
        samples = words.counted(self.samples, "sample")
        samples += " a side" if self.method == "closeness" else ""
        domain = f"{words.size(self.domain_size)} values"
        if self.epsilon >= 1:
            return f"{samples} cannot rule out any distance on {domain}"
        return f"{samples} can rule out distance {self.epsilon:.4g} on {domain}"

    def rows(self) -> Iterator[Row]:
        if self.epsilon >= 1:
            return
        yield "method", self.method
        if self.covered:
            yield "covers", f"{self.covered}; not whole values"
        yield (
            "errors",
            f"a correct source is rejected with chance at most {self.delta:g}; one that far "
            f"passes with chance at most {1 - self.power or self.delta:.3g}",
        )
        if estimate := self.method in ("identity", "closeness"):
            yield "note", "an estimate: a test of this size may still be inconclusive"
        if self.method == "closeness":
            yield "assumes", "that the test is given the domain (--domain), if there is one"
        if self.max_samples is not None:
            yield "limit", f"{self.method} loses its power past {words.number(self.max_samples)}"
        if self.samples > FEASIBLE_SAMPLES:
            views = '; scope="views" (--scope views) needs far fewer'
            yield "note", "no such sample is feasible" + ("" if estimate or self.covered else views)
