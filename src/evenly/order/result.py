"""What the order checks add to a result."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

from evenly.core import words
from evenly.core.batch import Reading
from evenly.core.evidence import decide
from evenly.core.verdict import Finding, Verdict
from evenly.order.check import Dependence
from evenly.order.stored import OPTION, OrderOutcome
from evenly.report.base import Panel, Row
from evenly.report.result import Result, finding_rows, reading_row

_REARRANGED = "if the rows were rearranged, or need not be random, set order=False (--no-order)"


class WithOrder(Result):
    """It goes first among the bases, ahead of the result for the values."""

    reading: Reading
    _outcome = OrderOutcome()

    def with_order(self, outcome: OrderOutcome) -> Self:
        """It is called once, before anything is read from the result."""
        self._outcome = outcome
        if outcome.dependence and not outcome.dependence.excused:
            self._evidence.dependent = True
            self.verdict = decide(self._evidence)
        return self

    @property
    def order(self) -> str:
        """It is "clean", "dependent" or "untested"."""
        if self._evidence.dependent:
            return "dependent"
        return "clean" if self._outcome.is_tested else "untested"

    @property
    def _fault(self) -> Dependence | None:
        """The dependence, if the verdict is due to it. Then no test of the values holds."""
        is_cause = self._evidence.dependent and self.verdict is Verdict.FAIL
        return self._outcome.dependence if is_cause else None

    @property
    def pvalue(self) -> float:
        return self._fault.finding.pvalue if self._fault else super().pvalue

    @property
    def distance_at_least(self) -> float:
        return 0.0 if self._fault else super().distance_at_least

    @property
    def distance_at_most(self) -> float:
        return 1.0 if self._fault else super().distance_at_most

    @property
    def findings(self) -> tuple[Finding, ...]:
        if not (fault := self._fault):
            return super().findings  # type: ignore[safe-super]
        return (replace(fault.finding, text=f"{fault.finding.text}; {_REARRANGED}"),)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"order": self.order}

    def headline(self) -> str:
        if not self._fault:
            return super().headline()  # type: ignore[safe-super]
        return f"{self.reading.name} is not independent ({words.pvalue(self.pvalue)})"

    def rows(self) -> Iterator[Row]:
        if fault := self._fault:
            yield from self._opening_rows()
            yield from finding_rows((fault.finding,))
            yield "not tested", "the values' shares, since their test needs independent samples"
            yield "next", _REARRANGED
            return
        for heading, text in super().rows():
            if self._outcome.is_tested and heading == "not tested" and text.startswith("order"):
                text = text.partition("; ")[2]
            if text:
                yield heading, text
        if found := self._outcome.dependence:
            yield "tolerated" if found.excused else "order", found.finding.text
        elif self._outcome.is_sorted:
            yield (
                "order",
                f"untested, since the rows are sorted; {OPTION} checks them as they stand",
            )
        elif self._outcome.is_tested and self.passed:
            yield "order", "clean: neighbours, triples, equal values, drift and repeated stretches"

    def _opening_rows(self) -> Iterator[Row]:
        yield reading_row(self.reading, self.samples)

    def panels(self) -> list[Panel]:
        if not (found := self._outcome.dependence):
            return super().panels()  # type: ignore[safe-super]
        from evenly.order.panels import order_panel

        others = [] if self._fault else super().panels()  # type: ignore[safe-super]
        return [*others, order_panel(found)]
