"""One pass over two sources, which leaves all that the test of closeness needs."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from heapq import nsmallest

import numpy as np

from evenly.compiled.policy import note_input
from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch, Reading, Source
from evenly.core.errors import InputError, OutsideDomainError
from evenly.core.labels import as_written, sort_key
from evenly.counting.labels import align, labels_in
from evenly.counting.repeats import MOST_SAMPLES, condense, counted_batches, select
from evenly.domains.base import CodedDomain, Domain
from evenly.inputs.histograms import paired_histograms
from evenly.inputs.source import Held
from evenly.inputs.tally import memory_of, tally
from evenly.questions.closeness.evidence import most_moved_rows
from evenly.questions.closeness.profile import MOVED_VALUES, JointProfile, JointSurvey
from evenly.summaries.spellings.summary import Spellings, are_integers


def joint_survey(first: Source, second: Source, domain: Domain | None) -> JointSurvey:
    """If either source is on an engine, the engine does the work."""
    own = getattr(first, "joint_survey", None) or getattr(second, "joint_survey", None)
    found: JointSurvey = (own or _counted_here)(first, second, domain)
    if domain is not None and found.profile.distinct > domain.size:
        raise OutsideDomainError(
            f"the two samples have {words.counted(found.profile.distinct, 'distinct value')}, "
            f"but the domain holds only {words.number(domain.size)}"
        )
    if isinstance(domain, CodedDomain):
        return found
    labels = as_written([label for label, _, _ in found.moved])
    moved = ((label, *entry[1:]) for label, entry in zip(labels, found.moved, strict=True))
    return replace(found, moved=tuple(moved))


class _Encoded:
    """A source's values as a domain's codes, so that every spelling of a value is the same."""

    def __init__(self, source: Source, domain: CodedDomain) -> None:
        self._source, self._domain, self.memory = source, domain, memory_of(source)

    @property
    def reading(self) -> Reading:
        return self._source.reading

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        for batch in map(condense, counted_batches(self._source, numeric=self._domain.numeric)):
            codes = self._domain.encode(batch)
            self._dtype = codes.dtype
            yield Batch((codes,), batch.counts, batch.place)

    def label(self, code: Hashable) -> Hashable:
        return self._domain.decode(code if isinstance(code, int) else np.array(code, self._dtype))


def _counted_here(first: Source, second: Source, domain: Domain | None) -> JointSurvey:
    note_input(sum(source.rows for source in (first, second) if isinstance(source, Held)))
    if isinstance(domain, CodedDomain):
        first, second = _Encoded(first, domain), _Encoded(second, domain)
    if paired := paired_histograms(first, second):
        low, ours, theirs = paired
        profile = JointProfile.of_rows(ours, theirs)
        moved = _moved(
            profile, ours, theirs, lambda rows: [low + int(r) for r in rows[:MOVED_VALUES]]
        )
        return JointSurvey(profile, tuple(moved))
    tallies = tally(first), tally(second)
    if sum(int(each.counts.sum()) for each in tallies) > MOST_SAMPLES:
        raise InputError("the counts of the two samples add up to 2^63 or more")
    both, ours, theirs = align(*tallies)
    if not isinstance(domain, CodedDomain) and not are_integers(both.labels):
        spellings = Spellings()
        spellings.add(both.labels, ours, theirs)
        spellings.check(domain.size if domain else None, len(both))

    def least_labels(rows: IntArray) -> list[Hashable]:
        columns = select(Batch(both.labels), rows).columns
        if isinstance(columns[0], np.ndarray) and columns[0].ndim == 1:
            columns = (np.sort(columns[0])[:MOVED_VALUES],)
        labels = nsmallest(MOVED_VALUES, labels_in(columns), key=sort_key)
        return list(map(first.label, labels)) if isinstance(first, _Encoded) else labels

    profile = JointProfile.of_rows(ours, theirs)
    return JointSurvey(profile, tuple(_moved(profile, ours, theirs, least_labels)))


def _moved(
    profile: JointProfile,
    ours: Array,
    theirs: Array,
    least_labels: Callable[[IntArray], list[Hashable]],
) -> Iterator[tuple[Hashable, int, int]]:
    rows = most_moved_rows(profile)
    pairs = list(zip(profile.first[rows].tolist(), profile.second[rows].tolist(), strict=True))
    chosen = np.zeros(len(ours), bool)
    for first in {first for first, _ in pairs}:
        chosen |= ours == first
    chosen &= theirs >= min((second for _, second in pairs), default=0)
    candidates = np.flatnonzero(chosen)
    ours, theirs = ours[candidates], theirs[candidates]
    for first, second in pairs:
        for label in least_labels(candidates[(ours == first) & (theirs == second)]):
            yield label, first, second
