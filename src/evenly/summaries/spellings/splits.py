"""One search of a table's labels, which spares most splits of it a search of their own."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property

from evenly.counting.summary import CountBlock
from evenly.summaries.spellings.clashes import may_be_refused_between, style_of
from evenly.summaries.spellings.forms import cells_of
from evenly.summaries.spellings.markers import is_marker
from evenly.summaries.spellings.summary import has_one_spelling

_LABELS_A_SPLIT = 1000
"""Reading this many is quicker than the search of one split."""


class Splits:
    def __init__(self, whole: list[CountBlock], splits: int) -> None:
        self._labels: list[Hashable] = []
        self._is_clear = False
        is_few = sum(len(block.keys) for block in whole) <= _LABELS_A_SPLIT * splits
        if is_few and not has_one_spelling({block.kind.family for block in whole}):
            self._labels = _in_last_sample(whole)
            self._is_clear = not any(
                any(map(is_marker, cells)) or may_be_refused_between(cells)
                for cells in _columns(self._labels)
            )

    def may_clash(self, split: list[CountBlock]) -> bool:
        """Among labels that all differ in meaning, only two sides with no style in common can."""
        if not self._is_clear:
            return True
        if any(block.counts.all(axis=0).any() for block in split):
            return False
        own = _styles(_in_last_sample(split))
        return all(count == self._all_styles[style] for style, count in own.items())

    @cached_property
    def _all_styles(self) -> Counter[Hashable]:
        return _styles(self._labels)


def _in_last_sample(blocks: list[CountBlock]) -> list[Hashable]:
    seen = ((block, block.counts[-1].nonzero()[0]) for block in blocks)
    return [label for block, rows in seen if len(rows) for label in block.labels(rows)]


def _columns(labels: list[Hashable]) -> Iterable[set[Hashable]]:
    columns = defaultdict(set)
    for label in labels:
        for position, cell in enumerate(cells_of(label)):
            columns[position].add(cell)
    return columns.values()


def _styles(labels: list[Hashable]) -> Counter[Hashable]:
    return Counter(tuple(map(style_of, cells_of(label))) for label in labels)
