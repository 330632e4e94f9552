"""The views of runs of samples: those of the samples themselves, and of how neighbours relate."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from evenly.core.arrays import Array, IntArray, histogram
from evenly.domains.floats import Floats
from evenly.domains.integers import Integers
from evenly.domains.tuples import Tuples
from evenly.views.builtin.numbers.wording import NumberWording
from evenly.views.check import Check, Subject, spread_of
from evenly.views.family import Tables, ViewFamily

_GRID_BITS = 12
_MOST_GRID_PLACES = 4


class RunViews(ViewFamily):
    def __init__(self, domain: Tuples, base_views: ViewFamily | None) -> None:
        self.domain, self.base_views = domain, base_views
        self.grid_places = min(domain.length, _MOST_GRID_PLACES)
        self.grid_bits = min(4, _GRID_BITS // self.grid_places)
        base = domain.base
        self.shift = (base.size - 1).bit_length() - self.grid_bits
        self.names = ("equal neighbours",)
        self.wording: NumberWording | None = None
        """Only numbers have grids: the high bits of a run's first samples, and the low bits."""
        if isinstance(base, Integers | Floats) and 2**self.grid_bits < base.size <= 2**64:
            self.names += ("neighbours' high and low bits",)
            self.wording = NumberWording(base)
        if base_views:
            self.names += base_views.names
            self.coverage = base_views.coverage

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        places = self._split(codes)
        equal = (places[1:] == places[:-1]).all(axis=tuple(range(2, places.ndim))).sum(axis=0)
        tables = {"equal": np.array([[equal.sum() if counts is None else equal @ counts]])}
        if self.wording:
            side, first = 2**self.grid_bits, places[: self.grid_places]
            for name, digits in {"high": first >> self.shift, "low": first & side - 1}.items():
                cells = reduce(lambda cell, digit: cell * side + digit, digits.astype(np.uint16))
                tables[name] = histogram(cells, side**self.grid_places, counts)
        if self.base_views:
            each = None if counts is None else np.tile(counts, self.domain.length)
            tables |= self.base_views.count(places.reshape(-1, *places.shape[2:]), each)
        return tables

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        size, length = self.domain.base.size, self.domain.length
        if self.base_views:
            for check in self.base_views.checks(tables, samples * length):
                yield replace(check, share=check.share or 1)
        what, equal = "the same value twice running", tables["equal"].item()
        trials, chance = samples * (length - 1), 1 / min(size, 10**100)
        yield Check.of("equal neighbours", what, equal, trials, chance, share=3)
        if wording := self.wording:
            side, width = 2**self.grid_bits, 1 << self.shift
            high = [min(width, size - start) / size for start in range(0, size, width)]
            low = [(size // side + (digit < size % side)) / size for digit in range(side)]
            yield from self._grid(
                "high", tables, samples, high, lambda d: wording.span(d * width, (d + 1) * width)
            )
            yield from self._grid(
                "low", tables, samples, low, partial(wording.window, 0, self.grid_bits)
            )

    def _split(self, codes: Array) -> Array:
        """The base codes, indexed by place in the run and then by run."""
        base, length = self.domain.base, self.domain.length
        if codes.ndim == 2:
            if base.size > 2**64 or np.ndim(base.unrank(0)):
                codes = codes.reshape(len(codes), length, codes.shape[1] // length)
            return codes.swapaxes(0, 1)
        codes = codes.astype(np.min_scalar_type(self.domain.size - 1), copy=False)
        ranks: Array = np.array([codes // base.size**place for place in reversed(range(length))])
        ranks[1:] -= ranks[:-1] * base.size
        return np.asarray(base.unrank(ranks))

    def _grid(
        self,
        end: str,
        tables: Mapping[str, IntArray],
        samples: int,
        chances: list[float],
        describe: Callable[[int], Subject],
    ) -> Iterator[Check]:
        """The high or the low bits of a run's first samples together, given one's chances."""
        possible = (slice(len(chances)),) * self.grid_places
        grid = tables[end].reshape((2**self.grid_bits,) * self.grid_places)[possible]

        def subject(_: int, cell: int) -> Subject:
            digits = np.unravel_index(cell, grid.shape)
            return ", then ".join(describe(int(digit))[0] for digit in digits), ()

        name, joint = f"neighbours' {end} bits", reduce(np.kron, [np.array(chances)] * grid.ndim)
        check = Check(name, grid.reshape(1, -1), samples, joint, subject, partition=True)
        yield from (replace(each, most_named=1) for each in (check, spread_of(check)))
