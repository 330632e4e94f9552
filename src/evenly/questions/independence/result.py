"""The result of a test of independence."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from evenly.core import words
from evenly.core.batch import Reading
from evenly.core.profile import Profile
from evenly.core.settings import Settings
from evenly.core.verdict import Finding, Verdict
from evenly.questions.independence.evidence import IndependenceEvidence
from evenly.questions.independence.findings import findings_of, rank_correlation
from evenly.questions.independence.shuffles import pearson
from evenly.questions.independence.table import Joint
from evenly.report.base import Panel, Row
from evenly.report.composite import CompositeResult
from evenly.report.result import reading_row

_HEADROOM = 1.3


class IndependenceResult(CompositeResult):
    _evidence: IndependenceEvidence
    method = "permutation"

    def __init__(
        self, joint: Joint, settings: Settings, scope: str | None, reading: Reading
    ) -> None:
        self._joint, self.reading, self.samples = joint.as_given, reading, joint.samples
        self._names = [f"column {words.label(name)}" for name in reading.columns]
        if len(self._names) != 2:
            self._names = ["the first column", "the second column"]
        super().__init__(IndependenceEvidence(joint, settings, scope))

    @cached_property
    def profile(self) -> Profile:
        return Profile.of_counts(self._joint.counts)

    @cached_property
    def statistic(self) -> float:
        """Pearson's, on the whole table."""
        return pearson(self._evidence.joint)

    @cached_property
    def correlation(self) -> float | None:
        """Spearman's, if both columns have an order."""
        return rank_correlation(self._evidence.joint)

    @property
    def scope(self) -> str:
        return "views" if self._evidence.by_views else "whole"

    @cached_property
    def _found(self) -> tuple[Finding, ...]:
        return findings_of(self._evidence) if self._evidence.biased else ()

    def _samples_to_pass(self) -> float:
        """What counting needs, if independent columns have the values seen."""
        bound = self.distance_at_most * math.sqrt(self.samples)
        least = 2 * math.sqrt(-math.log(self.settings.miss))
        if self.scope == "whole":
            roots = (((m.totals / self.samples) ** 0.5).sum() for m in self._joint.margins)
            least += 0.4 * math.prod(math.sqrt(max(root**2 - 1, 0)) for root in roots)
        return _HEADROOM * (max(bound, least) / self.settings.epsilon) ** 2

    def headline(self) -> str:
        both, settings = " and ".join(self._names), self.settings
        if self.verdict is Verdict.PASS:
            where = ", in each view covered" if self.scope == "views" else ""
            return f"{both} are within {settings.epsilon:g} of independent{where}"
        if self.verdict is Verdict.INCONCLUSIVE:
            return f"too few rows to say whether {both} are independent"
        if settings.tolerance:
            return f"{both} are more than {settings.tolerance:g} from independent"
        return f"{both} are not independent"

    def rows(self) -> Iterator[Row]:
        yield reading_row(self.reading, self.samples, noun="row")
        first, second = self._joint.margins
        yield "table", f"{words.number(len(first))} by {words.counted(len(second), 'value')}"
        for name, margin in zip(self._names, (first, second), strict=True):
            if len(margin) == 1:
                only = words.label(margin.label(0))
                yield "constant", f"{name} is always {only}, so it can show no dependence"
        yield from self._conclusion_rows(
            laws="independent",
            clean="no dependence found",
            share="share under independence",
            covered=self._covered,
            noun="rows",
        )
        views_help = self._evidence.is_ordered and len(first) + len(second) > 40
        if self.samples_needed and self.scope == "whole" and views_help:
            yield "next", 'scope="views" (--scope views) passes sooner, on intervals alone'
        yield "not tested", "order (the rows are taken to be independent of each other)"

    @property
    def _covered(self) -> str:
        if self.scope == "whole":
            return ""
        return ", with ".join(
            f"every {'interval' if margin.is_ordered else 'set of values'} of {name}"
            for name, margin in zip(self._names, self._joint.margins, strict=True)
        )

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"correlation": self.correlation}

    def panels(self) -> list[Panel]:
        from evenly.questions.independence.panels import joint_panel
        from evenly.report.pictures.distance import with_distance

        return with_distance([joint_panel(self._joint, self._names, self.settings.delta)], self)
