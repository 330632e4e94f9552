"""What `uniformity` returns."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from evenly.core import words
from evenly.core.batch import Reading
from evenly.core.profile import Profile
from evenly.core.survey import Survey
from evenly.core.verdict import Finding, Verdict
from evenly.domains.base import Domain
from evenly.order.result import WithOrder
from evenly.questions.uniformity import count_findings
from evenly.questions.uniformity.effective_size import EffectiveSize
from evenly.questions.uniformity.evidence import UniformityEvidence
from evenly.questions.uniformity.methods import SCORES
from evenly.questions.uniformity.phrases import collisions_row
from evenly.questions.uniformity.plan import FEASIBLE_SAMPLES, UniformitySetup
from evenly.questions.uniformity.tolerance import Bias
from evenly.report import phrases
from evenly.report.base import Panel, Row
from evenly.report.result import Result, finding_rows, json_value, reading_row
from evenly.tails import distance_bounds
from evenly.tails.critical_values import usual_pairs
from evenly.tails.pairs import PairDistribution
from evenly.tails.scores import observed_distance

_STATISTICS = {
    "singletons": "values seen once",
    "distinct": "distinct values",
    "total_variation": "observed distance",
    "huber": "Huber score",
    "learning": "observed distance",
}
_OVERWHELMING = 1e-20


class _ValuesResult(Result):
    _evidence: UniformityEvidence

    def __init__(
        self,
        survey: Survey,
        setup: UniformitySetup,
        domain: Domain,
        reading: Reading,
        allow_even: bool,
        run_length: int = 1,
    ) -> None:
        super().__init__(UniformityEvidence(setup, survey, allow_even))
        self.survey, self.domain, self.reading = survey, domain, reading
        self._setup, self._run_length = setup, run_length
        self.method, self.samples = setup.method, survey.profile.samples
        self.examination = self._evidence.examination

    @property
    def profile(self) -> Profile:
        return self.survey.profile

    @property
    def statistic(self) -> float:
        return self._evidence.method.statistic(self.profile)

    @property
    def scope(self) -> str:
        return "views" if self._evidence.by_views else "whole"

    @cached_property
    def effective_size(self) -> EffectiveSize:
        return EffectiveSize.of(self.profile, self.domain.size, self.settings.delta)

    @cached_property
    def samples_needed(self) -> int | None:
        """It is also None where more samples cannot help, as when the method has lost its power."""
        sizes = self._setup.settled_sizes if self.verdict is Verdict.INCONCLUSIVE else None
        if sizes is None or self._faded:
            return None
        if self._evidence.biased:
            pairs_on = None if self._evidence.by_views else self.domain.size
            return self._bias.samples_needed(self.profile, pairs_on, sizes[0])
        return sizes[0] if sizes[0] > self.samples else 2 * self.samples

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        if self.verdict is Verdict.TOO_EVEN:
            check = count_findings.TOO_FEW_PAIRS
            return (count_findings.of_pairs(self.profile, self.domain.size, check, self.pvalue),)
        return self._faults() if self.verdict is Verdict.FAIL else ()

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "domain_size": json_value(self.domain.size),
            "repeats": self.repeats,
            "expected_pairs": PairDistribution(self.domain.size, self.samples).mean,
            **self.effective_size.to_dict(),
            "views": list(self._setup.views.names),
        }

    def panels(self) -> list[Panel]:
        from evenly.questions.uniformity.panels import sample_panels
        from evenly.report.pictures.distance import with_distance

        panels = sample_panels(self, self.survey, self.domain.size, self.examination)
        return with_distance(panels, self)

    def headline(self) -> str:
        domain, settings = self.domain, self.settings
        if self.verdict is Verdict.INCONCLUSIVE:
            doubt = f"cannot rule out {settings.epsilon:g}"
            said = f"shows {phrases.no_bias(settings)} on {domain}, but {doubt}"
        else:
            said = phrases.decided(self.verdict, domain, settings, self._evidence.by_views)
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
                yield phrases.untested_row(self._evidence.by_views, order)
            case Verdict.INCONCLUSIVE:
                yield from self._bound_rows()
                yield from self._advice_rows()

    @property
    def _faded(self) -> bool:
        if self.method not in SCORES or not SCORES[self.method].fades:
            return False
        sizes = self._setup.settled_sizes
        return sizes is None or self.samples > (sizes[1] or math.inf)

    @property
    def _bias(self) -> Bias:
        settings, least = self.settings, self.distance_at_least
        if self._evidence.by_views:
            cells = self._setup.views.coverage.cells
            return Bias.of_views(settings, self.samples, cells, least, self.distance_at_most)
        return Bias.of_whole_values(settings, self.profile, self.domain.size, least)

    def _faults(self) -> tuple[Finding, ...]:
        """What shows a bias, whether or not it is tolerated."""
        evidence, found = self._evidence, []
        if self.examination:
            # The views have only their share of delta.
            share = evidence.budget.views / self.settings.delta
            found = [
                replace(f, pvalue=min(f.pvalue / share, 1.0)) for f in self.examination.findings
            ]
        # Where values repeat anyway, collisions only echo what the views have named.
        if self._evidence.whole_rejected and not (found and self._dense):
            pvalue = evidence.budget.pvalue(evidence.method.tail(self.profile))
            if not found or max(pvalue, _OVERWHELMING) < found[0].pvalue:
                level = evidence.budget.whole
                found.append(count_findings.of_unevenness(self.domain, self.survey, level, pvalue))
        return tuple(sorted(found, key=lambda finding: finding.pvalue))

    @property
    def _dense(self) -> bool:
        return self.samples >= self.domain.size

    def _evidence_rows(self) -> Iterator[Row]:
        size = self.domain.size
        if self._dense and size <= phrases.FEW_VALUES:
            counts = count_findings.by_label(self.survey.fullest + self.survey.emptiest)
            yield phrases.counts_row(counts, self.samples)
        else:
            usual = usual_pairs(size, self.samples, self.settings.delta / 2)
            yield collisions_row(self.profile, size, usual)
        if self.method != "collisions":
            statistic = f"{_STATISTICS[self.method]}: {words.number(self.statistic)}"
            yield "method", f"{self.method}; {statistic}"
        if self._dense and size > self.distinct:
            expected = count_findings.expected_unseen(size, self.samples)
            few = words.number(expected) if expected >= 0.01 else "none"
            seen, unseen = words.number(self.distinct), words.number(size - self.distinct)
            yield "values", f"{seen} seen; {unseen} never seen, {few} expected"
        if self.examination:
            outcome = "" if self.examination.rejected else "clean: "
            views = self._setup.views
            assumed = (
                "" if views.domain == self.domain else f"; the values were viewed as {views.domain}"
            )
            yield "views", outcome + ", ".join(views.names) + assumed
        if self._faded:
            yield "warning", f"{self.method} has power only on sparser samples; use method auto"

    def _size_rows(self) -> Iterator[Row]:
        if self._evidence.whole_rejected:
            yield from self.effective_size.rows(self.domain.size)
        bound = self.distance_at_least
        said = [f"at least {words.rounded_down(bound)}"] if bound else []
        if self._dense:
            seen = observed_distance(self.profile, self.domain.size)
            chance = distance_bounds.noise(self.domain.size, self.samples)
            said.append(f"{seen:.3f} in this sample, where chance alone gives about {chance:.2g}")
        if said:
            yield "distance", "; ".join(said)

    def _bound_rows(self) -> Iterator[Row]:
        if self._evidence.biased:
            yield from phrases.tolerated_rows(self.settings, self._faults())
        yield from phrases.bound_rows(self.distance_at_most, self.domain, self._setup.covered)

    def _advice_rows(self) -> Iterator[Row]:
        if needed := self.samples_needed:
            yield "needs", self._needs(needed)
        elif self._evidence.biased and not self._faded:
            yield "needs", phrases.larger_epsilon(self.settings)
        if self.examination and not self._evidence.by_views and self._setup.views_are_cheaper:
            option, enough = 'scope="views" (--scope views)', self._setup.samples_for_views
            if self.examination.distance_at_most(self.settings.miss) < self.settings.epsilon:
                yield "next", f"this sample passes with {option}, which vouches for the views alone"
            elif not self._evidence.biased:
                yield "next", f"{option} settles the views alone, from {self._amount(enough)}"

    def _needs(self, needed: int) -> str:
        amount = self._amount(needed)
        if needed > FEASIBLE_SAMPLES:
            return f"{amount}: no feasible sample settles {words.size(self.domain.size)} values"
        if self._evidence.biased:
            return f"perhaps {amount}, to tell how large the bias is"
        return f"{amount} in all"

    def _amount(self, count: int) -> str:
        """The test counts runs, but its user draws single samples."""
        samples = words.counted(count * self._run_length, "sample")
        return samples if self._run_length == 1 else f"{samples} ({words.counted(count, 'run')})"


class UniformityResult(WithOrder, _ValuesResult):
    """The verdict on the values and on their order."""
