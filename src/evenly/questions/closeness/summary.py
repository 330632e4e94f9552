"""One pass over two sources, which leaves all that the test of closeness needs."""

from collections.abc import Hashable
from functools import partial
from heapq import nsmallest
from typing import Self

import numpy as np

from evenly.core.labels import as_written, sort_key
from evenly.counting.coding import Coding
from evenly.counting.summary import CountBlock, Summaries, Summary
from evenly.domains.base import CodedDomain, Domain
from evenly.inputs.passes import counted_together
from evenly.inputs.source import Source
from evenly.questions.closeness.profile import JointProfile, JointSurvey
from evenly.questions.closeness.statistic import most_moved_rows
from evenly.questions.comparison.moves import MOVED_VALUES
from evenly.summaries.extremes import first_rows
from evenly.summaries.spellings.summary import Spellings
from evenly.summaries.survey import check_distinct

Pair = tuple[int, int]


def joint_survey(first: Source, second: Source, domain: Domain | None) -> JointSurvey:
    """Which values moved most is known only from the whole profile, so it takes a second look."""
    with counted_together([first, second], domain) as summarise:
        summary = summarise(partial(_JointSummary, domain))
        profile = summary.counts.profile
        summary.spellings.check(domain.size if domain else None, profile.distinct)
        check_distinct(profile.distinct, domain, "the two samples have")
        rows = most_moved_rows(profile)
        pairs = list(zip(profile.first[rows].tolist(), profile.second[rows].tolist(), strict=True))
        least = summarise(partial(_LeastLabels, pairs)).labels if pairs else {}
    found = [(label, pair) for pair, labels in least.items() for label in labels]
    coding, labels = Coding(domain), [label for label, _ in found]
    shown = list(map(coding.label, labels)) if coding.coded else as_written(labels)
    moved = ((label, *pair) for label, (_, pair) in zip(shown, found, strict=True))
    return JointSurvey(profile, tuple(moved))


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
    def __init__(self, domain: Domain | None) -> None:
        self.counts, self.spellings = _JointProfiles(), Spellings()
        super().__init__(
            self.counts, *([] if isinstance(domain, CodedDomain) else [self.spellings])
        )


class _LeastLabels(Summary):
    """The first labels that have each of these pairs of counts."""

    def __init__(self, pairs: list[Pair]) -> None:
        self.labels: dict[Pair, list[Hashable]] = {pair: [] for pair in pairs}

    def add(self, block: CountBlock) -> None:
        ours, theirs = block.counts
        least = min(map(max, self.labels))
        rows = np.flatnonzero((ours >= least) | (theirs >= least))
        ours, theirs = ours[rows], theirs[rows]
        for pair in self.labels:
            if len(same := rows[(ours == pair[0]) & (theirs == pair[1])]):
                self._keep(pair, block.labels(first_rows(block, same)))

    def merge(self, other: Self) -> None:
        for pair, labels in other.labels.items():
            self._keep(pair, labels)

    def _keep(self, pair: Pair, labels: list[Hashable]) -> None:
        self.labels[pair] = nsmallest(MOVED_VALUES, self.labels[pair] + labels, key=sort_key)
