"""What a test against weights and a test against another sample have in common."""

import math
from abc import abstractmethod
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from evenly.core import words
from evenly.core.settings import Settings
from evenly.core.verdict import Finding, Verdict
from evenly.questions.comparison.evidence import ComparisonEvidence, Distance
from evenly.questions.comparison.moves import MOVED_VALUES, Move, from_both_sides
from evenly.questions.comparison.sizes import least
from evenly.report import phrases
from evenly.report.base import Panel, Row
from evenly.report.result import Result, finding_rows, json_value

_MOST_FINDINGS = 5
_NAMED_TOGETHER = 3


class ResultWithMoves(Result):
    """The fields of every comparison, whichever test gave its verdict."""

    _distance: Distance

    @property
    @abstractmethod
    def moved(self) -> tuple[Move, ...]:
        """The values that moved most for their noise, the strongest first, whatever the verdict."""

    @property
    def empirical_distance(self) -> float:
        """The distance between the counts as they fell. Read it beside `noise_distance`."""
        return self._distance.empirical

    @property
    def noise_distance(self) -> float:
        """What `empirical_distance` would be on average if nothing differed."""
        return self._distance.noise

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "empirical_distance": self.empirical_distance,
            "noise_distance": self.noise_distance,
            "moved": [json_value(vars(move)) for move in self.moved],
        }


class ComparisonResult(ResultWithMoves):
    _evidence: ComparisonEvidence
    _tested_side = 1
    """Whose counts the table holds: 1 for the sample that `moved` describes, 0 for the other."""
    sizes: tuple[int, ...]
    """The size of each sample."""
    _directions: tuple[str, str]
    """What is said of values that rose, and of values that fell."""
    _origin: str
    """What the shares moved from."""
    _share: str
    """What a value's share is held against, after "its"."""

    def __init__(self, evidence: ComparisonEvidence) -> None:
        super().__init__(evidence)
        self._test, self._distance = evidence.test, evidence.distance
        self.method = evidence.test.method

    @abstractmethod
    def _planned_size(self, settings: Settings) -> int | None:
        """The size to which each smaller sample must grow, for a correct source to pass."""

    @abstractmethod
    def _finding(self, move: Move, pvalue: float) -> Finding: ...

    @abstractmethod
    def _needed_in_words(self, goal: str) -> str: ...

    @abstractmethod
    def _claims(self) -> tuple[str, str]:
        """In words, that the source matches and that it does not."""

    @property
    def statistic(self) -> float:
        return self._test.statistic

    @property
    def samples_needed(self) -> int | None:
        return sum(self.sizes_needed) if self.sizes_needed else None

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return self._differences() if self.verdict is Verdict.FAIL else ()

    def headline(self) -> str:
        matches, differs = self._claims()
        if self.verdict is Verdict.FAIL:
            said = differs
        elif self.passed:
            said = f"{matches} to within {self.settings.epsilon:g}"
        elif self._room:
            said = f"too few samples to show that {matches}"
        else:
            said = f"{differs}, by an amount that neither passes nor fails"
        return f"{said} ({words.pvalue(self.pvalue)})"

    def panels(self) -> list[Panel]:
        from evenly.questions.comparison.panels import moves_panels
        from evenly.report.pictures.distance import distance_panel

        delta = self.settings.delta
        return [*moves_panels(self.moved, self._guarded, self._origin, delta), distance_panel(self)]

    @property
    def _guarded(self) -> dict[Hashable, int]:
        """Labels that a picture must not spell out if they could be secrets, with their counts."""
        return {}

    @cached_property
    @abstractmethod
    def _patterns(self) -> tuple[Finding, ...]:
        """What the interval views found, beyond what single values account for."""

    @cached_property
    def _plain_moves(self) -> list[Move]:
        """Those that chance does not explain even taken alone."""
        return [move for move in self.moved if move.pvalue <= self.settings.delta]

    def _differences(self) -> tuple[Finding, ...]:
        if not (plain := self._plain_moves):
            return self._patterns or (self._joint_finding(),)
        named = from_both_sides(plain, _MOST_FINDINGS)
        *found, last = (self._finding(move, max(move.pvalue, self.pvalue)) for move in named)
        text = "; ".join([last.text, *self._unnamed(plain, named)])
        return (*self._patterns, *found, replace(last, text=text))

    def _joint_finding(self) -> Finding:
        named = from_both_sides(self.moved, _NAMED_TOGETHER)
        text = "; ".join(self._finding(move, self.pvalue).text for move in named)
        if len(named) != 2 or self._test.values > 2:
            text = f"the shares differ as a whole{', above all these: ' if named else ''}{text}"
        distances = self.empirical_distance, self.noise_distance
        labels = tuple(move.label for move in named)
        return Finding("all values", text, self.pvalue, *distances, labels)

    def _unnamed(self, plain: list[Move], named: tuple[Move, ...]) -> Iterator[str]:
        """Beyond `moved`, values are counted by a bound on their tails, which misses a few."""
        test, table = self._test, self._test.table
        limit = math.log(2 * test.values / self.settings.delta)
        sure = test.law.deviance(table.counts, table.sizes) >= limit
        ahead = table.counts > table.sizes * table.law.rate
        risen = ahead if self._tested_side else ~ahead
        hedge = "at least " if len(self.moved) == MOVED_VALUES else ""
        for rose, direction in zip((True, False), self._directions, strict=True):
            counted = int(table.cells[sure & (risen == rose)].sum())
            counted = max(counted, sum(move.rose == rose for move in plain))
            if more := counted - sum(move.rose == rose for move in named):
                yield f"{hedge}{words.counted(more, 'more value')} {direction}"

    @property
    def _likely_distance(self) -> float:
        """Noise and a true difference add roughly as squares."""
        excess = math.sqrt(max(self.empirical_distance**2 - self.noise_distance**2, 0))
        return min(max(excess, self.distance_at_least), self.distance_at_most)

    @property
    def _room(self) -> float:
        """How far the source seems to be from the nearest distance at which a verdict is lost."""
        epsilon, tolerance = self.settings.epsilon, self.settings.tolerance
        if not self._evidence.biased:
            return epsilon - min(tolerance, epsilon / 2)
        above, below = self._likely_distance - tolerance, epsilon - self._likely_distance
        # From epsilon to the tolerance no verdict is due, and the source may well lie there.
        if tolerance >= epsilon and max(above, below) < _standard_error(self.sizes):
            return 0.0
        # On a long tail, the noise and the difference may lie on different values and simply add.
        surely_above = self.empirical_distance - self.noise_distance - tolerance
        return max(below, min(above, max(surely_above, above / 2)))

    @cached_property
    def sizes_needed(self) -> tuple[int, ...] | None:
        """`samples_needed`, sample by sample. One that is large enough keeps its size."""
        if self.verdict is not Verdict.INCONCLUSIVE or not self._room:
            return None
        if not (size := self._planned_size(replace(self.settings, epsilon=self._room))):
            return None
        shrink = 1 / 1.05
        if size <= min(self.sizes):
            # The plan is for a correct source. This one was unlucky, or is a little way off.
            shrink = 0.8 * min(self.settings.epsilon / self.distance_at_most, 1)
        error = shrink * _standard_error(self.sizes)
        size = max(size, least(lambda each: _standard_error(self._grown(each)), error))
        return self._grown(size)

    def _grown(self, size: int) -> tuple[int, ...]:
        return tuple(max(size, held) for held in self.sizes)

    def _conclusion_rows(self) -> Iterator[Row]:
        yield from finding_rows(self.findings)
        if self._evidence.biased and self.verdict is not Verdict.FAIL:
            yield from phrases.tolerated_rows(self.settings, self._differences())
        yield from self._distance_rows()
        if self.verdict is Verdict.INCONCLUSIVE:
            yield "needs", self._advice()
        if self.passed:
            yield phrases.untested_row()

    def _distance_rows(self) -> Iterator[Row]:
        bounds = f"at most {words.rounded_up(self.distance_at_most)}"
        if self.distance_at_least:
            bounds = f"at least {words.rounded_down(self.distance_at_least)} and {bounds}"
        raw = f"the counts differ by {self.empirical_distance:.2g}"
        yield "distance", f"{bounds}; {raw}, and noise alone gives {self.noise_distance:.2g}"
        if self.verdict is not Verdict.FAIL and self.distance_at_most < 1:
            yield from phrases.bound_rows(self.distance_at_most, None, share=self._share)

    def _advice(self) -> str:
        epsilon, tolerance = self.settings.epsilon, self.settings.tolerance
        if not self._room:
            enough = words.rounded_up(self.distance_at_most)
            return f"{phrases.larger_epsilon(self.settings)}. This sample passes above {enough}"
        goal = f"to rule out a distance of {epsilon:g}"
        if self._evidence.biased and 2 * self._likely_distance > epsilon + tolerance:
            goal = f"to show a distance above {tolerance:g}"
        return self._needed_in_words(goal)


def _standard_error(sizes: tuple[int, ...]) -> float:
    """At most that of the gap on any one set of values."""
    return math.sqrt(sum(1 / size for size in sizes)) / 2
