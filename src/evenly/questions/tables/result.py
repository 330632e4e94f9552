"""One result for many groups or columns."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

from evenly.core import words
from evenly.core.labels import canonical
from evenly.core.profile import Profile
from evenly.core.settings import Settings
from evenly.core.verdict import Finding, Verdict
from evenly.questions.comparison.result import ComparisonResult
from evenly.questions.tables.evidence import PartsEvidence
from evenly.report import markup
from evenly.report.base import Panel, Row
from evenly.report.result import Result, json_value

MOST_PICTURED = 9
_MOST_PRINTED = 5
_MOST_TABULATED = 200
_MOST_NAMED = 8
_WORST_FIRST = (Verdict.FAIL, Verdict.TOO_EVEN, Verdict.INCONCLUSIVE, Verdict.PASS)
_REJECTED = _WORST_FIRST[:2]


@dataclass(frozen=True)
class Subject:
    """What the parts are, and what was asked of each."""

    noun: str
    """Such as "group" or "column"."""
    claim: str
    """What holds in a part that passes, such as "the samples match the weights"."""
    denial: str
    read: Sequence[Row]
    """The report's first rows."""
    untested: Mapping[Hashable, str] = field(default_factory=dict)
    """The parts that the verdict does not cover, with the reason."""
    share_rows: bool = False
    """Whether every part's test read all the rows."""
    sizes: Mapping[Hashable, int] = field(default_factory=dict)
    """Each part's own samples, where its test read others too."""
    is_whole: bool = True
    """False if a pass says less than the question asked, as one column at a time does."""


class PartsResult(Result):
    """It fails if a part fails, and passes if all pass. Distances are of the farthest part."""

    method = "parts"
    order = "untested"
    _evidence: PartsEvidence

    def __init__(
        self, parts: Mapping[Hashable, Result], settings: Settings, subject: Subject
    ) -> None:
        super().__init__(PartsEvidence(list(parts.values()), settings))
        self._parts, self._subject, self.untested = parts, subject, dict(subject.untested)
        self._disjoint = list(islice(parts.values(), 1 if subject.share_rows else None))
        self.samples = sum(part.samples for part in self._disjoint)

    @cached_property
    def parts(self) -> Mapping[Hashable, Result]:
        """Each group's or column's own result, worst first."""

        def rank(entry: tuple[Hashable, Result]) -> tuple[int, float, float]:
            part = entry[1]
            return _WORST_FIRST.index(part.verdict), -part.distance_at_least, part.pvalue

        return _ByLabel(sorted(self._parts.items(), key=rank))

    @cached_property
    def profile(self) -> Profile:
        return sum((part.profile for part in self._disjoint), Profile((), ()))

    @property
    def statistic(self) -> float:
        """How many parts were rejected."""
        return sum(part.verdict in _REJECTED for part in self._parts.values())

    @property
    def scope(self) -> str:
        each = all(part.scope == "whole" for part in self._parts.values())
        return "whole" if each and self._subject.is_whole and not self.untested else "views"

    @cached_property
    def samples_needed(self) -> int | None:
        """If the parts keep their shares of the rows."""
        if self.verdict is not Verdict.INCONCLUSIVE:
            return None
        growth = max(_growth(part) for part in self._parts.values() if not part.passed)
        return math.ceil(growth * self.samples) if math.isfinite(growth) else None

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The strongest of each rejected part. Its labels begin with the part's."""
        return tuple(
            replace(
                finding,
                text=f"in {self._subject.noun} {words.label(label)}, {finding.text}",
                pvalue=self._evidence.corrected(finding.pvalue, part),
                labels=(label, *finding.labels),
            )
            for label, part in self._with(*_REJECTED).items()
            for finding in part.findings[:1]
        )

    def to_dict(self) -> dict[str, Any]:
        parts, untested = self.parts.items(), self.untested.items()
        return super().to_dict() | {
            "order": self.order,
            "parts": [{"part": json_value(label)} | part.to_dict() for label, part in parts],
            "untested": [{"part": json_value(label), "reason": why} for label, why in untested],
        }

    def headline(self) -> str:
        subject, worst = self._subject, self._with(self.verdict)
        every = words.counted(len(self._parts), subject.noun)
        some = f"{len(worst):,} of {every}: {_named(list(worst), 3)}"
        if self.passed:
            tested = " tested" if self.untested else ""
            said = f"{subject.claim} to within {self.settings.epsilon:g} in each of {every}{tested}"
            if any(part.scope != "whole" for part in worst.values()):
                said += ", as far as their views show"
        elif self.verdict is Verdict.INCONCLUSIVE:
            said = f"cannot tell whether {subject.claim} in {some}"
        elif self.verdict is Verdict.TOO_EVEN:
            said = f"the samples are more even than chance allows in {some}"
        else:
            said = f"{subject.denial} in {some}"
        return f"{said} ({words.pvalue(self.pvalue)})"

    def rows(self) -> Iterator[Row]:
        yield from self._opening_rows()
        unpassed = self._with(*_WORST_FIRST[:-1])
        for label, part in islice(unpassed.items(), _MOST_PRINTED):
            figures = f"{words.counted(self._size(label), 'sample')}, distance {_distance(part)}"
            found = f"; {part.findings[0].text} ({self._pvalue(part)})" if part.findings else ""
            yield _verdict(part), f"{words.label(label)}: {figures}{found}"
        if (more := len(unpassed) - _MOST_PRINTED) > 0:
            yield "", f"and {more:,} more, which --json, --report and result.parts list"
        yield from self._closing_rows()

    def details_html(self) -> str:
        noun = self._subject.noun
        table = [[noun, "verdict", "samples", "distance", "p-value", "finding"]]
        for label, part in islice(self.parts.items(), _MOST_TABULATED):
            figures = [f"{self._size(label):,}", _distance(part), self._pvalue(part)]
            found = part.findings[0].text if part.findings else ""
            table.append([words.label(label), _verdict(part), *figures, found])
        notes = [f"Each p-value allows for all the {noun}s."]
        if len(self._parts) > _MOST_TABULATED:
            notes.append(f"The table lists the worst {_MOST_TABULATED}.")
        if self.statistic > MOST_PICTURED:
            notes.append(f"The worst {MOST_PICTURED} have a picture each.")
        rows = markup.rows([*self._opening_rows(), *self._closing_rows()])
        return rows + markup.ranking(table) + markup.notes(notes)

    def panels(self) -> list[Panel]:
        from evenly.report.pictures.distance import ranking_panel

        noun = self._subject.noun
        panels = [ranking_panel(self.parts, noun, self.settings)]
        for label, part in islice(self._with(*_REJECTED).items(), MOST_PICTURED):
            panel = part.panels()[0]
            title = f"{noun.capitalize()} {words.label(label)}: {panel.title[0].lower()}"
            panels.append(replace(panel, title=title + panel.title[1:]))
        return panels

    def _with(self, *verdicts: Verdict) -> dict[Hashable, Result]:
        return {label: part for label, part in self.parts.items() if part.verdict in verdicts}

    def _size(self, label: Hashable) -> int:
        return self._subject.sizes.get(label, self._parts[label].samples)

    def _pvalue(self, part: Result) -> str:
        return words.pvalue(self._evidence.corrected(part.pvalue, part))

    def _opening_rows(self) -> Iterator[Row]:
        yield from self._subject.read
        counts = Counter(map(_verdict, self.parts.values()))
        tally = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items())
        yield f"{self._subject.noun}s", f"{tally}; delta {self.settings.delta:g} covers them all"

    def _closing_rows(self) -> Iterator[Row]:
        noun = self._subject.noun
        if self.passed:
            yield "distance", f"at most {words.rounded_up(self.distance_at_most)} in every {noun}"
        if not self._subject.is_whole:
            yield "covers", f"each {noun} alone: {_named(list(self._parts), _MOST_TABULATED)}"
        if self.verdict is Verdict.INCONCLUSIVE and self.samples_needed:
            needed = f"about {words.number(self.samples_needed)} samples in all"
            yield "needs", f"{needed}, if the {noun}s keep their shares; or a larger epsilon"
        for reason in dict.fromkeys(self.untested.values()):
            labels = [label for label, why in self.untested.items() if why == reason]
            yield "untested", f"{_named(labels, _MOST_NAMED)}: {reason}"


class _ByLabel(dict[Hashable, Result]):
    """As everywhere, "7" finds 7."""

    def __missing__(self, label: Hashable) -> Result:
        return {canonical(own): part for own, part in self.items()}[canonical(label)]


def _growth(part: Result) -> float:
    """By what factor the samples of an inconclusive part must grow."""
    if isinstance(part, ComparisonResult) and part.sizes_needed:
        return max(size / held for size, held in zip(part.sizes_needed, part.sizes, strict=True))
    return min(part.samples_needed, 1e300) / part.samples if part.samples_needed else math.inf


def _verdict(part: Result) -> str:
    return part.verdict.replace("_", " ")


def _distance(part: Result) -> str:
    return (
        f"{words.rounded_down(part.distance_at_least)} to {words.rounded_up(part.distance_at_most)}"
    )


def _named(labels: list[Hashable], most: int) -> str:
    more = f" and {len(labels) - most:,} more" if len(labels) > most else ""
    return ", ".join(map(words.label, labels[:most])) + more
