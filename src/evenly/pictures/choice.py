"""Which pictures explain a result, the most telling first."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from evenly.core import words
from evenly.core.survey import Survey
from evenly.core.verdict import Verdict
from evenly.live.result import SequentialResult
from evenly.pictures.band import Band
from evenly.pictures.counts import counts_panel, histogram_panel
from evenly.pictures.departures import moves_panel
from evenly.pictures.distance import distance_panel
from evenly.pictures.evidence import evidence_panel
from evenly.pictures.pairs import pairs_panel
from evenly.pictures.panel import Panel
from evenly.pictures.power import power_panels
from evenly.pictures.tables import BY_VALUE, view_panels
from evenly.planning.power_result import PowerTable
from evenly.questions.comparison.result import ComparisonResult
from evenly.questions.uniformity.result import UniformityResult
from evenly.report.result import Result
from evenly.tails.pairs import PairDistribution
from evenly.views.examination import ViewEvidence

_MOST_RANKED = 64
_MOST_PANELS = 4
_FEWEST_PAIRS_DUE = 0.05


def panels_of(result: Result | PowerTable) -> list[Panel]:
    if isinstance(result, PowerTable):
        return power_panels(result)
    panels: list[Panel] = []
    if isinstance(result, UniformityResult):
        panels += _of_sample(result, result.survey, result.domain.size, result.examination)
    elif isinstance(result, SequentialResult):
        panels.append(evidence_panel(result))
        if result.domain and result.samples > 1:
            panels += _of_running(result, result.domain.size)
        if result.findings:
            panels.sort(key=lambda panel: not panel.alarming)
    elif isinstance(result, ComparisonResult):
        panels += [moves_panel(result)] if result.moved else []
        return [*panels, distance_panel(result)]
    if result.verdict in (Verdict.PASS, Verdict.INCONCLUSIVE) or result.settings.tolerance:
        return [*panels[: _MOST_PANELS - 1], distance_panel(result)]
    return panels[:_MOST_PANELS]


def _of_running(result: SequentialResult, size: int) -> list[Panel]:
    """The views were counted at the last checkpoint or finding, which may be some way back."""
    examination = result.examination
    survey = examination.survey if examination else Survey(result.profile)
    panels, samples = _of_sample(result, survey, size, examination), survey.profile.samples
    when = f"After {words.counted(samples, 'sample')}, as if that size had been fixed beforehand."
    return [replace(panel, caption=f"{when} {panel.caption}") for panel in panels]


def _of_sample(
    result: Result, survey: Survey, size: int, examination: ViewEvidence | None
) -> list[Panel]:
    delta, profile, findings = result.settings.delta, survey.profile, result.findings
    explaining, others = view_panels(examination, findings, delta) if examination else ([], [])
    if not any(panel.title == BY_VALUE for panel in explaining + others):
        others = [*_of_counts(survey, size, delta), *others]
    # Among few values the counts are plainer than the pairs that they make.
    by_pairs = size > profile.samples or result.verdict is Verdict.TOO_EVEN
    # Seeing no pairs says nothing unless some were due.
    due = PairDistribution(size, profile.samples).mean >= _FEWEST_PAIRS_DUE
    if profile.pairs or due or not (explaining or others):
        others.insert(0 if by_pairs else 1, pairs_panel(profile, size, delta))
    if findings:
        others.sort(key=lambda panel: not panel.alarming)
    return explaining + others


def _of_counts(survey: Survey, size: int, delta: float) -> Iterator[Panel]:
    """For a domain with no table of its values."""
    profile = survey.profile
    if size <= _MOST_RANKED:
        counts = np.repeat([0, *profile.counts], [size - profile.distinct, *profile.values])[::-1]
        named = dict(survey.fullest + survey.emptiest)
        labels: Sequence[Hashable] = [f"#{rank + 1}" for rank in range(size)]
        axis = "values by rank, the most seen first"
        if survey.emptiest and len(named) >= profile.distinct and size <= 2 * len(named):
            ranked = sorted(named, key=lambda label: -named[label])
            if sum(named.values()) == profile.samples:
                labels, axis = [*ranked, *["(unseen)"] * (size - len(ranked))], ""
        band = Band.of(profile.samples, np.full(size, 1 / size), size, delta)
        yield counts_panel(BY_VALUE, axis, labels, counts.astype(float), band, delta)
    elif size <= profile.samples or profile.counts[-1] > 2:
        histogram = histogram_panel(profile, size, delta)
        if size <= profile.samples or histogram.alarming:
            yield histogram
