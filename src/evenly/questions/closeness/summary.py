"""One pass over two sources, which leaves all that the test of closeness needs."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache, partial
from heapq import nsmallest
from itertools import islice
from typing import Self

import numpy as np

from evenly.core.labels import as_written, sort_key
from evenly.counting.coding import Coding
from evenly.counting.summary import CountBlock, Summaries, Summariser, Summary
from evenly.domains.base import CodedDomain, Domain
from evenly.inputs.passes import CountedWhole, counted_together, summary_of
from evenly.inputs.source import Source
from evenly.questions.closeness.coupling import Opened, Opening
from evenly.questions.closeness.profile import JointProfile, JointSurvey
from evenly.questions.closeness.sorting import Sorted, sorted_together
from evenly.questions.closeness.statistic import most_moved_rows
from evenly.questions.closeness.views import hardly_repeat
from evenly.questions.comparison.moves import MOVED_VALUES
from evenly.summaries.extremes import first_rows
from evenly.summaries.profile import check_distinct
from evenly.summaries.ranks import RankCells, cells_of_sorted, rank_cells, split_cells
from evenly.summaries.spellings.splits import Splits
from evenly.summaries.spellings.summary import Spellings
from evenly.views.intervals.views import FEW_ORDERED

Pair = tuple[int, int]


def joint_survey(
    first: Source, second: Source, domain: Domain | None, scope: str | None = None
) -> JointSurvey:
    openings = Opening(), Opening()
    if not isinstance(domain, CodedDomain) and (both := sorted_together((first, second))):
        survey = _of_sorted(both, domain)
        for opening, source in zip(openings, (first, second), strict=True):
            for batch in source.batches():
                opening.keep(batch)
    else:
        sources = list(map(Opened, (first, second), openings))
        with counted_together(sources, domain) as summarise:
            may_clash = not isinstance(domain, CodedDomain)
            ranked = partial(rank_cells, summarise, domain)
            survey = _of_counts(summarise, ranked, domain, scope, may_clash)
    return replace(survey, in_step=openings[0].follows(openings[1]))


def surveys_within(
    table: Source, groups: int, domain: Domain | None, scope: str | None
) -> Callable[[Source], JointSurvey]:
    """Of the rest of the table, as the first sample, beside any one of its groups."""
    whole = CountedWhole(table, domain)
    splits = None if isinstance(domain, CodedDomain) else Splits(whole.blocks, groups)
    # The cuts are at ranks of the pooled samples, which are the same for every group.
    pooled_cells = cache(partial(rank_cells, whole.summariser(whole.blocks), domain))

    def ranked(blocks: list[CountBlock]) -> RankCells | None:
        return split_cells(cells, blocks, domain) if (cells := pooled_cells()) else None

    def survey_of(group: Source) -> JointSurvey:
        blocks = whole.split(group)
        may_clash = splits is not None and splits.may_clash(blocks)
        summarise = whole.summariser(blocks)
        return _of_counts(summarise, partial(ranked, blocks), domain, scope, may_clash)

    return survey_of


def _of_counts(
    summarise: Summariser,
    ranked: Callable[[], RankCells | None],
    domain: Domain | None,
    scope: str | None,
    may_clash: bool,
) -> JointSurvey:
    summary = summarise(partial(_JointSummary, may_clash))
    profile = summary.counts.profile
    _check(summary.spellings, profile, domain)
    needs_order = profile.distinct > FEW_ORDERED or scope == "views" or hardly_repeat(profile)
    cells = ranked() if needs_order else None
    return JointSurvey(profile, _most_moved(summarise, profile, domain), cells)


def _of_sorted(both: Sorted, domain: Domain | None) -> JointSurvey:
    coding, profile = Coding(None), both.profile
    blocks = [CountBlock(**vars(rows)) for batch in both.listed() for rows in coding.split(batch)]
    samples = sum(profile.samples)
    summarise = partial(summary_of, blocks, samples)
    _check(summarise(Spellings) if profile.distinct < samples else Spellings(), profile, domain)
    cells = cells_of_sorted(both.pooled, both.first)
    return JointSurvey(profile, _most_moved(summarise, profile, domain), cells)


def _check(spellings: Spellings, profile: JointProfile, domain: Domain | None) -> None:
    # How floats were rounded can only make a fail through the values that repeat.
    if profile.distinct < sum(profile.samples) or not spellings.are_numbers:
        spellings.check(domain.size if domain else None, profile.distinct)
    check_distinct(profile.distinct, domain, "the two samples have")


def _most_moved(
    summarise: Summariser, profile: JointProfile, domain: Domain | None
) -> tuple[tuple[Hashable, int, int], ...]:
    """Which values moved most is known only from the whole profile, so it takes a second look."""
    rows = most_moved_rows(profile)
    pairs = list(zip(profile.first[rows].tolist(), profile.second[rows].tolist(), strict=True))
    least = summarise(partial(_LeastLabels, pairs)).labels if pairs else {}
    found = [(label, pair) for pair, labels in least.items() for label in labels]
    coding, labels = Coding(domain), [label for label, _ in found]
    shown = list(map(coding.label, labels)) if coding.coded else as_written(labels)
    return tuple((label, *pair) for label, (_, pair) in zip(shown, found, strict=True))


class _JointProfiles(Summary):
    def __init__(self) -> None:
        self._parts: list[JointProfile] = []

    @property
    def profile(self) -> JointProfile:
        if len(self._parts) == 1:
            return self._parts[0]
        columns = zip(*((p.first, p.second, p.values) for p in self._parts), strict=True)
        return JointProfile.of_rows(*map(np.concatenate, columns))

    def add(self, block: CountBlock) -> None:
        self._parts.append(JointProfile.of_rows(*block.counts))

    def shrink(self) -> None:
        self._parts = [self.profile]

    def merge(self, other: Self) -> None:
        self._parts += other._parts


class _JointSummary(Summaries):
    def __init__(self, may_clash: bool) -> None:
        self.counts, self.spellings = _JointProfiles(), Spellings()
        super().__init__(self.counts, *([self.spellings] if may_clash else []))


class _LeastLabels(Summary):
    """The first labels that have each of these pairs of counts."""

    def __init__(self, pairs: list[Pair]) -> None:
        self.labels: dict[Pair, list[Hashable]] = {pair: [] for pair in pairs}

    def add(self, block: CountBlock) -> None:
        ours, theirs = block.counts
        least = min(map(max, self.labels))
        rows = np.flatnonzero((ours >= least) | (theirs >= least))
        ours, theirs = ours[rows], theirs[rows]
        if not len(rows):
            return
        found = [first_rows(block, rows[(ours == a) & (theirs == b)]) for a, b in self.labels]
        labels = iter(block.labels(np.concatenate(found)))
        for pair, same in zip(self.labels, found, strict=True):
            self._keep(pair, list(islice(labels, len(same))))

    def merge(self, other: Self) -> None:
        for pair, labels in other.labels.items():
            self._keep(pair, labels)

    def _keep(self, pair: Pair, labels: list[Hashable]) -> None:
        labels = self.labels[pair] + labels
        self.labels[pair] = nsmallest(MOVED_VALUES, labels, sort_key) if labels[1:] else labels
