"""The result of a test of shape."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from evenly.core.batch import Reading
from evenly.core.profile import Profile
from evenly.core.verdict import Finding, Verdict
from evenly.questions.shape.evidence import ShapeEvidence
from evenly.report import phrases
from evenly.report.base import Panel, Row
from evenly.report.composite import CompositeResult
from evenly.report.result import reading_row


class ShapeResult(CompositeResult):
    _evidence: ShapeEvidence

    def __init__(self, shape: str, evidence: ShapeEvidence, reading: Reading) -> None:
        self.shape, self.reading, self._histogram = shape, reading, evidence.histogram
        self.domain, self.samples = self._histogram.domain, self._histogram.samples
        self.method = "family" if evidence.family else "shape"
        self._kind = evidence.family.name if evidence.family else shape
        super().__init__(evidence)

    @cached_property
    def parameter(self) -> float | None:
        """Of a family's likeliest member: the mean, the chance or the exponent."""
        family = self._evidence.family
        return family.usual(family.fit(self._histogram)) if family else None

    @cached_property
    def profile(self) -> Profile:
        return Profile.of_counts(self._histogram.counts)

    @cached_property
    def statistic(self) -> float:
        """The sample's distance from the member fitted to it, noise and all."""
        histogram, member = self._histogram, self._evidence.member
        chances = member.chances[histogram.places - member.start]
        return float(np.maximum(histogram.counts / self.samples - chances, 0).sum())

    def _samples_to_pass(self) -> float:
        """For a source that is the fitted member."""
        return max(self._evidence.samples_to_pass, 2 * self.samples)

    def headline(self) -> str:
        name, kind, settings = self.reading.name, self._kind, self.settings
        where = "" if self.shape == "poisson" else f" on {self.domain}"
        article = "an" if kind == "increasing" else "a"
        if self.verdict is Verdict.PASS:
            return f"{name} is within {settings.epsilon:g} of {article} {kind} law{where}"
        if self.verdict is Verdict.INCONCLUSIVE:
            return f"too few samples to say whether {name} is {kind}{where}"
        if settings.tolerance:
            return f"{name} is more than {settings.tolerance:g} from every {kind} law{where}"
        return f"{name} is not {kind}{where}"

    def rows(self) -> Iterator[Row]:
        yield reading_row(self.reading, self.samples)
        if family := self._evidence.family:
            yield "fitted", family.described(family.fit(self._histogram))
        yield from self._conclusion_rows(
            laws="every such law", clean="nothing against the shape", share="share in such a law"
        )
        yield phrases.untested_row()

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"shape": self.shape, "parameter": self.parameter}

    def panels(self) -> list[Panel]:
        from evenly.questions.shape.panels import shape_panels
        from evenly.report.pictures.distance import with_distance

        member, witnesses = self._evidence.member, self._evidence.witnesses
        panels = shape_panels(self._histogram, member, self._kind, witnesses)
        return with_distance(panels, self)

    @property
    def _found(self) -> tuple[Finding, ...]:
        return tuple(witness.finding() for witness in self._evidence.witnesses)
