"""What `uniformity` returns."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from evenly.core import words
from evenly.core.batch import Reading
from evenly.core.survey import Survey
from evenly.core.verdict import Finding, Verdict
from evenly.domains.base import Domain
from evenly.questions.comparison.tolerance import Bias
from evenly.questions.uniformity.design import FEASIBLE_SAMPLES, Design
from evenly.questions.uniformity.effective_size import EffectiveSize
from evenly.questions.uniformity.evidence import Decision
from evenly.questions.uniformity.methods import SCORES
from evenly.report import phrases
from evenly.report.result import Result, Row, finding_rows, json_value, reading_row
from evenly.tails import critical_values, distance_bounds
from evenly.tails.pairs import PairDistribution
from evenly.tails.scores import Pairs, observed_distance
from evenly.views import count_findings

_STATISTICS = {
    "singletons": "values seen once",
    "distinct": "distinct values",
    "total_variation": "observed distance",
    "huber": "Huber score",
    "learning": "observed distance",
}
_OVERWHELMING = 1e-20


class UniformityResult(Result):
    def __init__(
        self,
        survey: Survey,
        design: Design,
        domain: Domain,
        allow_even: bool,
        reading: Reading,
        run_length: int,
    ) -> None:
        self._run_length = run_length
        profile = survey.profile
        self.survey, self.reading, self._design = survey, reading, design
        self.domain, self.settings, self.method = domain, design.settings, design.method
        self.samples, self.distinct, self.pairs = profile.samples, profile.distinct, profile.pairs
        self._rule = design.rule(profile.samples, allow_even)
        level = self._rule.budget.views
        self.examination = design.views.examine(survey, level) if level else None
        self._decision = Decision(self._rule, profile, self.examination)
        self.verdict = self._decision.verdict

    @property
    def statistic(self) -> float:
        return self._rule.tester.statistic(self.survey.profile)

    @property
    def pvalue(self) -> float:
        return self._decision.pvalue

    @property
    def distance_at_most(self) -> float:
        """With scope "views", it bounds the distance in each view that is covered."""
        return self._decision.distance_at_most

    @property
    def distance_at_least(self) -> float:
        return self._decision.distance_at_least

    @property
    def repeats(self) -> int:
        return self.samples - self.distinct

    @property
    def scope(self) -> str:
        return "views" if self._rule.by_views else "whole"

    @cached_property
    def effective_size(self) -> EffectiveSize:
        return EffectiveSize.of(self.survey.profile, self.domain.size, self.settings.delta)

    @cached_property
    def samples_needed(self) -> int | None:
        """It is also None where more samples cannot help, as when the method has lost its power."""
        sizes = self._design.settled_sizes if self.verdict is Verdict.INCONCLUSIVE else None
        if sizes is None or self._faded:
            return None
        if self._decision.biased:
            pairs_on = None if self._rule.by_views else self.domain.size
            return self._bias.samples_needed(self.survey.profile, pairs_on, sizes[0])
        return sizes[0] if sizes[0] > self.samples else 2 * self.samples

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        if self.verdict is Verdict.TOO_EVEN:
            profile = self.survey.profile
            return (
                count_findings.of_pairs(
                    profile, self.domain.size, count_findings.TOO_FEW_PAIRS, self.pvalue
                ),
            )
        return self._faults() if self.verdict is Verdict.FAIL else ()

    def to_dict(self) -> dict[str, Any]:
        size = self.effective_size
        return super().to_dict() | {
            "domain_size": json_value(self.domain.size),
            "repeats": self.repeats,
            "expected_pairs": self._expected_pairs,
            "effective_size": float(size),
            "effective_size_interval": [size.low, size.high],
            "views": list(self._design.views.names),
        }

    def headline(self) -> str:
        if self.verdict is Verdict.INCONCLUSIVE:
            doubt = f"cannot rule out {self.settings.epsilon:g}"
            said = f"shows {phrases.no_bias(self.settings)} on {self.domain}, but {doubt}"
        else:
            said = phrases.decided(self.verdict, self.domain, self.settings, self._rule.by_views)
        return f"{self.reading.name} {said} ({words.pvalue(self.pvalue)})"

    def rows(self) -> Iterator[Row]:
        notes = (*self.reading.notes, *self.survey.notes)
        noun = "value" if self._run_length == 1 else "run"
        yield reading_row(replace(self.reading, notes=notes), self.samples, noun=noun)
        yield from finding_rows(self.findings)
        yield from self._evidence_rows()
        match self.verdict:
            case Verdict.FAIL:
                yield from self._size_rows()
            case Verdict.TOO_EVEN:
                yield from phrases.TOO_EVEN_ROWS
            case Verdict.PASS:
                yield from self._bound_rows()
                order = "order beyond each run" if self._run_length > 1 else "order"
                yield phrases.untested_row(self._rule.by_views, order)
            case Verdict.INCONCLUSIVE:
                yield from self._bound_rows()
                yield from self._advice_rows()

    @property
    def _expected_pairs(self) -> float:
        return PairDistribution(self.domain.size, self.samples).mean

    @property
    def _faded(self) -> bool:
        if self.method not in SCORES or not SCORES[self.method].fades:
            return False
        sizes = self._design.settled_sizes
        return sizes is None or self.samples > (sizes[1] or math.inf)

    @property
    def _bias(self) -> Bias:
        settings, least = self.settings, self.distance_at_least
        if self._rule.by_views:
            cells = self._design.views.coverage.cells
            return Bias.of_views(settings, self.samples, cells, least, self.distance_at_most)
        return Bias.of_whole_values(settings, self.survey.profile, self.domain.size, least)

    def _faults(self) -> tuple[Finding, ...]:
        """What shows a bias, whether or not it is tolerated."""
        rule, found = self._rule, []
        if self.examination:
            share = rule.budget.views / self.settings.delta
            found = [_corrected(finding, share) for finding in self.examination.findings]
        # Where values repeat anyway, collisions only echo what the views have named.
        if self._decision.whole_rejected and not (found and self._dense):
            pvalue = rule.budget.pvalue(rule.tester.tail(self.survey.profile))
            if not found or max(pvalue, _OVERWHELMING) < found[0].pvalue:
                level = rule.budget.whole
                found.append(count_findings.of_unevenness(self.domain, self.survey, level, pvalue))
        return tuple(sorted(found, key=lambda finding: finding.pvalue))

    @property
    def _dense(self) -> bool:
        return self.samples >= self.domain.size

    def _unseen(self) -> Iterator[str]:
        size = self.domain.size
        if self._dense and size > self.distinct:
            expected = count_findings.expected_unseen(size, self.samples)
            few = words.number(expected) if expected >= 0.01 else "none"
            yield f"{words.number(size - self.distinct)} never seen, {few} expected"

    def _collisions_row(self) -> Row:
        score, level = Pairs(self.domain.size, self.samples), self.settings.delta / 2
        low = score.fewest + critical_values.lowest_accepted(score, level)
        high = score.fewest + critical_values.highest_accepted(score, level)
        usual = f" ({words.number(low)} to {words.number(high)})" if low < high else ""
        expected = words.number(self._expected_pairs)
        pairs = words.counted(self.pairs, "pair")
        return "collisions", f"{pairs}; a uniform source gives {expected}{usual}"

    def _evidence_rows(self) -> Iterator[Row]:
        if self._dense and self.domain.size <= phrases.FEW_VALUES:
            counts = count_findings.by_label(self.survey.fullest + self.survey.emptiest)
            yield phrases.counts_row(counts, self.samples)
        else:
            yield self._collisions_row()
        if self.method != "collisions":
            yield (
                "method",
                f"{self.method}; {_STATISTICS[self.method]}: {words.number(self.statistic)}",
            )
        for unseen in self._unseen():
            yield "values", f"{words.number(self.distinct)} seen; {unseen}"
        if self.examination:
            outcome = "" if self.examination.rejected else "clean: "
            views = self._design.views
            assumed = f"; the values were viewed as {views.domain}" * (views.domain != self.domain)
            yield "views", outcome + ", ".join(views.names) + assumed
        if self._faded:
            yield "warning", f"{self.method} has power only on sparser samples; use method auto"

    def _size_rows(self) -> Iterator[Row]:
        if self._decision.whole_rejected:
            yield from phrases.effective_size_rows(self.effective_size, self.domain.size)
        bound = self.distance_at_least
        least = [f"at least {words.rounded_down(bound)}"] if bound else []
        if self._dense:
            seen = observed_distance(self.survey.profile, self.domain.size)
            chance = distance_bounds.noise(self.domain.size, self.samples)
            raw = f"{seen:.3f} in this sample, where chance alone gives about {chance:.2g}"
            yield "distance", "; ".join([*least, raw])
        elif least:
            yield "distance", least[0]

    def _bound_rows(self) -> Iterator[Row]:
        if self._decision.biased:
            yield from phrases.tolerated_rows(self.settings, self._faults())
        covered = self._design.views.covered if self._rule.by_views else ""
        yield from phrases.bound_rows(self.distance_at_most, self.domain, covered)

    def _advice_rows(self) -> Iterator[Row]:
        if needed := self.samples_needed:
            yield "needs", self._needs(needed)
        elif self._decision.biased and not self._faded:
            yield "needs", phrases.larger_epsilon(self.settings)
        if self.examination and not self._rule.by_views and self._design.views_are_cheaper:
            option, enough = 'scope="views" (--scope views)', self._design.samples_for_views
            if self.examination.distance_at_most(self.settings.miss) < self.settings.epsilon:
                yield "next", f"this sample passes with {option}, which vouches for the views alone"
            elif not self._decision.biased:
                yield "next", f"{option} settles the views alone, from {self._amount(enough)}"

    def _needs(self, needed: int) -> str:
        amount = self._amount(needed)
        if needed > FEASIBLE_SAMPLES:
            return f"{amount}: no feasible sample settles {words.size(self.domain.size)} values"
        if self._decision.biased:
            return f"perhaps {amount}, to tell how large the bias is"
        return f"{amount} in all"

    def _amount(self, count: int) -> str:
        """The test counts runs, but its user draws single samples."""
        samples = words.counted(count * self._run_length, "sample")
        return samples if self._run_length == 1 else f"{samples} ({words.counted(count, 'run')})"


def _corrected(finding: Finding, share: float) -> Finding:
    """Allows for the checks beside the views, which have this share of delta."""
    return replace(finding, pvalue=min(finding.pvalue / share, 1.0))
