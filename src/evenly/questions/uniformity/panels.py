"""Which pictures explain a test of uniformity, the most telling first."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from evenly.core.survey import Survey
from evenly.core.verdict import Verdict
from evenly.report.base import Panel
from evenly.report.pictures.band import Band
from evenly.report.pictures.counts import counts_panel, histogram_panel
from evenly.report.pictures.pairs import pairs_panel
from evenly.report.pictures.views import BY_VALUE, view_panels
from evenly.report.result import Result
from evenly.tails.pairs import PairDistribution
from evenly.views.evidence import ViewEvidence

_MOST_RANKED = 64
_FEWEST_PAIRS_DUE = 0.05


def sample_panels(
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
        others.insert(
            0 if by_pairs else 1, pairs_panel(size, profile.samples, profile.pairs, delta)
        )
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
