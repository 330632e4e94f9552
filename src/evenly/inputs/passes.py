"""The one way from sources to summaries, in this process or on an engine."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from evenly.compiled.policy import announce_input
from evenly.counting.blocks import count_blocks, count_by_kind, join_blocks
from evenly.counting.coding import Coding
from evenly.counting.key_counts import KeyCounts
from evenly.counting.kinds import Kind
from evenly.counting.rows import check_sizes
from evenly.counting.summary import AnySummary, CountBlock, NewSummary, Summariser
from evenly.domains.base import Domain
from evenly.inputs.source import Source


def summarise(source: Source, domain: Domain | None, new: NewSummary[AnySummary]) -> AnySummary:
    """Reads the source once, within its memory."""
    if source.frame:
        from evenly.engines import grouping

        return grouping.summarise(source.frame, domain, new)
    announce_input(source.rows)
    coding, summary = Coding(domain), new()
    batches = source.checked_batches(numeric=coding.numeric)
    for block in count_blocks(batches, coding, source.spills_past, summary, source.rows):
        summary.add(block)
    return summary


@contextmanager
def counted_together(sources: Sequence[Source], domain: Domain | None) -> Iterator[Summariser]:
    """Reads each source once, and keeps the joined counts for any number of summaries."""
    coding = Coding(domain)
    frames = [source.frame for source in sources]
    if any(frames):
        from evenly.engines import grouping

        streams = [source.checked_batches(numeric=coding.numeric) for source in sources]
        with grouping.counted_together(frames, streams, domain) as summariser:
            yield summariser
        return
    announce_input(sum(source.rows for source in sources))
    samples = [_counted(source, coding) for source in sources]
    sizes = [sum(int(some.counts.sum()) for some in sample.values()) for sample in samples]
    check_sizes(sizes)
    yield partial(summary_of, list(join_blocks(samples, coding)), sum(sizes))


class CountedWhole:
    """A source that is counted once, to set any number of its parts beside what each leaves."""

    def __init__(self, source: Source, domain: Domain | None) -> None:
        self._coding = Coding(domain)
        self._counts = _counted(source, self._coding)
        self.blocks = list(join_blocks([self._counts], self._coding))
        self._samples = sum(int(block.counts.sum()) for block in self.blocks)

    def split(self, part: Source) -> list[CountBlock]:
        """With a row of counts for the rest, and one for the part."""
        blocks = list(join_blocks([self._counts, _counted(part, self._coding)], self._coding))
        for block in blocks:
            block.counts[0] -= block.counts[1]
        return blocks

    def summariser(self, blocks: list[CountBlock]) -> Summariser:
        return partial(summary_of, blocks, self._samples)


def _counted(source: Source, coding: Coding) -> dict[Kind, KeyCounts]:
    batches = source.checked_batches(numeric=coding.numeric)
    return count_by_kind(batches, coding, source.spills_past, gaps=True)


def summary_of(blocks: list[CountBlock], samples: int, new: NewSummary[AnySummary]) -> AnySummary:
    summary = new()
    for block in blocks:
        summary.add_rows(block)
    summary.expect(samples)
    for block in blocks:
        summary.add(block)
    return summary
