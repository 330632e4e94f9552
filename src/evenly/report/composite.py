"""What tests against a whole set of laws share, such as all those of one shape."""

from abc import abstractmethod
from collections.abc import Iterator

from evenly.core import words
from evenly.core.verdict import Finding, Verdict
from evenly.report import phrases
from evenly.report.base import Row
from evenly.report.result import Result, finding_rows


class CompositeResult(Result):
    @property
    @abstractmethod
    def _found(self) -> tuple[Finding, ...]:
        """Even if it is tolerated."""

    @abstractmethod
    def _samples_to_pass(self) -> float: ...

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self._found if self.verdict is Verdict.FAIL else ()

    @property
    def samples_needed(self) -> int | None:
        """A rough figure, since it depends on which law of the set the source is."""
        if self.verdict is not Verdict.INCONCLUSIVE or self._evidence.biased:
            return None
        return int(float(f"{self._samples_to_pass():.2g}"))

    def _conclusion_rows(
        self, *, laws: str, clean: str, share: str, covered: str = "", noun: str = "samples"
    ) -> Iterator[Row]:
        if self.verdict is Verdict.FAIL:
            yield from finding_rows(self.findings)
            if least := self.distance_at_least:
                yield "distance", f"at least {words.rounded_down(least)} from {laws}"
            return
        if self._found:
            yield from phrases.tolerated_rows(self.settings, self._found)
        else:
            yield "checks", f"{clean} ({words.pvalue(self.pvalue)})"
        yield from phrases.bound_rows(self.distance_at_most, None, covered, share)
        if needed := self.samples_needed:
            yield "needs", f"roughly {words.number(needed)} {noun} in all, or a larger epsilon"
        elif self.verdict is Verdict.INCONCLUSIVE:
            yield "needs", phrases.larger_epsilon(self.settings)
