"""What counts between a law's cuts show. docs/proofs/laws.md has the arguments."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from evenly.core import words
from evenly.core.evidence import Evidence
from evenly.core.settings import ORDER_SHARE, Settings
from evenly.core.verdict import Finding
from evenly.questions.laws.law import Law
from evenly.questions.laws.partition import Partition
from evenly.questions.laws.rounding import Grid, Rounding, possible_roundings
from evenly.questions.laws.summary import Binned
from evenly.questions.laws.ties import Ties
from evenly.tails.search import deviate
from evenly.views.intervals import patterns, views

_TIES_SHARE = 0.02
_VIEWS_SHARE = 1 - ORDER_SHARE - _TIES_SHARE


class _Fit:
    """The sample against the law, rounded in one way."""

    def __init__(self, found: Binned, rounding: Rounding) -> None:
        self._found, self.rounding, self.ties = found, rounding, Ties(found, rounding)

    @cached_property
    def partition(self) -> Partition:
        return self.rounding.partition(self._found.samples)

    @cached_property
    def views(self) -> views.IntervalViews:
        counts = self.partition.gather(self._found.counts, self.rounding.law.cuts)
        return views.IntervalViews(self.partition.cells, counts)

    @property
    def ties_pvalue(self) -> float:
        return max(self.ties.pvalue / _TIES_SHARE, words.SMALLEST_PVALUE)

    @property
    def pvalue(self) -> float:
        return min(1.0, self.views.pvalue / _VIEWS_SHARE, self.ties_pvalue)

    def rejects(self, level: float) -> bool:
        return self.ties_pvalue <= level or self.views.rejects(level * _VIEWS_SHARE)


class LawEvidence(Evidence):
    """It rejects if no possible rounding fits. Its upper bound is on the gap in an interval."""

    def __init__(self, law: Law, found: Binned, settings: Settings) -> None:
        self.law, self.found, self.settings = law, found, settings
        roundings = possible_roundings(law, found.precision, found.samples)
        self._fits = [_Fit(found, rounding) for rounding in roundings]
        fitting = next((fit for fit in self._fits if not fit.rejects(settings.delta)), None)
        self._fit = fit = fitting or self._best_fit()
        self.type, self.partition, self.views = fit.rounding.type, fit.partition, fit.views

    @cached_property
    def biased(self) -> bool:
        return self._fit.rejects(self.settings.delta)

    @property
    def rules_out_epsilon(self) -> bool:
        return self.distance_at_most < self.settings.epsilon

    @cached_property
    def pvalue(self) -> float:
        return self._best_fit().pvalue

    @cached_property
    def distance_at_most(self) -> float:
        return self.views.gap_at_most(self.settings.miss)

    @cached_property
    def distance_at_least(self) -> float:
        if not self.biased:
            return 0.0
        return min(self.views.distance_at_least(self.settings.delta), self.distance_at_most)

    @property
    def rounding(self) -> str:
        """Such as "rounded to 2 decimals", if they plainly are."""
        return str(self._grid or "")

    @property
    def name(self) -> str:
        """The law's, with its rounding if that alone moves an interval's share by epsilon."""
        grid = self._fit.rounding.grid
        if grid and grid.step_chances.max() > self.settings.epsilon:
            return f"{self.law.name} {grid}"
        return self.law.name

    def findings(self, level: float) -> tuple[Finding, ...]:
        found = [
            replace(finding, pvalue=min(1.0, finding.pvalue / _VIEWS_SHARE))
            for finding in patterns.findings(self.views, level * _VIEWS_SHARE)
        ]
        is_tied = self._fit.ties_pvalue <= level
        said = [str(self._fit.ties)] if is_tied else []
        pvalue = self._fit.ties_pvalue if is_tied else self.pvalue
        repeats = self.found.profile.samples - self.found.profile.distinct
        if not self._grid or self._grid.is_slight:
            text = "; ".join([*said, "their precision does not explain it"])
            return (*found, Finding("ties", text, pvalue, repeats, 0.0)) if is_tied else (*found,)

        samples, heaviest = self.views.samples, float(self._grid.step_chances.max())
        if not (is_tied or (found and heaviest * samples >= 1)):
            return tuple(found)
        cause = f"the values are {self._grid}, and the law's are not"
        advice = "keep all their digits, or give the weight of each rounded value"
        rounded = Finding("rounding", "; ".join([cause, *said, advice]), pvalue, repeats, 0.0)
        # It comes first if, with the noise, it could have caused the rest.
        explained = 2 * heaviest + deviate(self.settings.delta) / samples**0.5
        return (rounded, *found) if self.views.largest_gap < explained else (*found, rounded)

    def _best_fit(self) -> _Fit:
        return max(self._fits, key=lambda fit: fit.pvalue) if self._fits[1:] else self._fits[0]

    @cached_property
    def _grid(self) -> Grid | None:
        """The values' grid, if chance would not have put them on it."""
        if self.type == "int64":
            return None
        grid, (low, high) = Grid(self.law, self.found.precision), self.law.ends
        edges = np.r_[low, self.partition.cuts, high]
        return grid if grid.shows_in(self.views.counts, edges, self.type) else None


def samples_to_pass(law: Law, epsilon: float, miss: float) -> int | None:
    """For a correct source. None if the cells are too coarse."""
    room = epsilon - max(law.finest.blur - epsilon / 16, 0)
    return views.samples_needed(room, miss) if epsilon > law.finest.blur else None
