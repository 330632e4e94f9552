"""What counts between a law's cuts show. docs/proofs/laws.md has the arguments."""

from dataclasses import replace
from functools import cached_property

from evenly.core import words
from evenly.core.evidence import Evidence
from evenly.core.settings import ORDER_SHARE, Settings
from evenly.core.verdict import Finding
from evenly.inputs.source import Source
from evenly.questions.laws.law import Law
from evenly.questions.laws.rounding import Rounding
from evenly.questions.laws.summary import Binned, binned
from evenly.questions.laws.ties import Ties
from evenly.tails.search import deviate
from evenly.views.intervals import patterns, views

_TIES_SHARE = 0.02
_VIEWS_SHARE = 1 - ORDER_SHARE - _TIES_SHARE


class LawEvidence(Evidence):
    """Its upper bound is on the largest gap in an interval's share."""

    def __init__(self, law: Law, found: Binned, settings: Settings) -> None:
        self.law, self.found, self.settings = law, found, settings
        self.type = law.type_of(found.precision)
        self._rounding = rounding = Rounding.of(law, found.precision)
        self._slight = slight = rounding if rounding and rounding.is_slight else None
        self.partition = slight.partition() if slight else law.by_type[self.type]
        self.views = views.IntervalViews(
            self.partition.cells, self.partition.gather(found.counts, law.cuts)
        )
        self._ties = Ties(law, found, slight)

    @cached_property
    def biased(self) -> bool:
        delta = self.settings.delta
        return self._ties_pvalue <= delta or self.views.rejects(delta * _VIEWS_SHARE)

    @property
    def rules_out_epsilon(self) -> bool:
        return self.distance_at_most < self.settings.epsilon

    @cached_property
    def pvalue(self) -> float:
        return min(1.0, self.views.pvalue / _VIEWS_SHARE, self._ties_pvalue)

    @cached_property
    def distance_at_most(self) -> float:
        return self.views.gap_at_most(self.settings.miss)

    @cached_property
    def distance_at_least(self) -> float:
        if not self.biased:
            return 0.0
        return min(self.views.distance_at_least(self.settings.delta), self.distance_at_most)

    def findings(self, level: float) -> tuple[Finding, ...]:
        """Rounding comes first if it is so coarse that it would cause the rest."""
        found = [
            replace(finding, pvalue=min(1.0, finding.pvalue / _VIEWS_SHARE))
            for finding in patterns.findings(self.views, level * _VIEWS_SHARE)
        ]
        is_tied = self._ties_pvalue <= level
        if not (is_tied or (found and self._rounding_shows)):
            return tuple(found)
        is_first = self._is_too_coarse and self.views.largest_gap < self._rounding_allowance
        return (self._tied(is_tied), *found) if is_first else (*found, self._tied(is_tied))

    @property
    def rounding(self) -> str:
        """Such as "rounded to 2 decimals", if they are."""
        return str(self._rounding or "")

    @property
    def _is_too_coarse(self) -> bool:
        return bool(self.rounding) and not self._slight

    def _tied(self, is_tied: bool) -> Finding:
        profile = self.found.profile
        said = [str(self._ties)] if is_tied else []
        if self._is_too_coarse:
            said.insert(0, f"the values are {self.rounding}, and the law's are not")
            said.append("keep all their digits, or give the weight of each rounded value")
        else:
            said.append("their precision does not explain it")
        pvalue = self._ties_pvalue if is_tied else self.pvalue
        check = "rounding" if self._is_too_coarse else "ties"
        return Finding(check, "; ".join(said), pvalue, profile.samples - profile.distinct, 0.0)

    @property
    def _ties_pvalue(self) -> float:
        return max(self._ties.pvalue / _TIES_SHARE, words.SMALLEST_PVALUE)

    @cached_property
    def _step_chance(self) -> float:
        """About the most that the law gives to one step of the rounding."""
        return float(self._rounding.step_chances.max()) if self._rounding else 0.0

    @property
    def _rounding_shows(self) -> bool:
        return self._is_too_coarse and self._step_chance * self.views.samples >= 1

    @property
    def _rounding_allowance(self) -> float:
        """The largest gap that rounding and noise would leave between them."""
        return 2 * self._step_chance + deviate(self.settings.delta) / float(self.views.samples**0.5)


def evidence_from(source: Source, law: Law, settings: Settings) -> LawEvidence:
    return LawEvidence(law, binned(source, law), settings)


def samples_to_pass(law: Law, epsilon: float, miss: float) -> int | None:
    """For a correct source. None if the cells are too coarse."""
    room = epsilon - max(law.finest.blur - epsilon / 16, 0)
    return views.samples_needed(room, miss) if epsilon > law.finest.blur else None
