"""The views of tokens and UUIDs."""

import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.domains.text.symbols import SymbolDomain
from evenly.domains.text.tokens import EncodedBytes
from evenly.views.builtin.numbers.tables import bit_rows
from evenly.views.builtin.symbol_causes import cause_in_position, only_some, reduction_in
from evenly.views.builtin.symbol_tables import SymbolTables
from evenly.views.check import Cell, Check, Subject, spread_of
from evenly.views.family import Coverage, Tables, ViewFamily, by_digits


class SymbolViews(ViewFamily):
    names = ("symbols overall", "symbols by position", "equal symbols", "prefixes and suffixes")

    def __init__(self, domain: SymbolDomain) -> None:
        self.domain = domain
        self.places: dict[str, list[int]] = {}
        for place, alphabet in enumerate(domain.alphabets):
            self.places.setdefault(alphabet, []).append(place)
        radices = tuple(map(len, domain.alphabets))
        self.layout = SymbolTables(radices)
        self.coverage = Coverage("every symbol position", len(radices), max(radices))

    def count(self, codes: Array, counts: IntArray | None) -> Tables:
        return by_digits(self.layout.count, codes, counts)

    def checks(self, tables: Mapping[str, IntArray], samples: int) -> Iterator[Check]:
        groups = sorted(self.places.items(), key=lambda group: -len(group[1]))
        positions = {a: tables["positions"][places, : len(a)] for a, places in groups}
        for alphabet, table in positions.items():
            if len(table) > 1:
                yield from self._overall(alphabet, table.sum(axis=0), samples * len(table))
        for alphabet, table in positions.items():
            check = self._by_position(alphabet, table, samples)
            yield check
            if len(alphabet) > 2 and len(alphabet).bit_count() == 1:
                yield self._bits(alphabet, table, samples)
            yield spread_of(check)
            if len(table) > 1:
                yield spread_of(check, "independent")
        yield from self._equal(groups[0][0], tables["matches"], samples)
        if len(self.layout.prefix) > 1:
            yield from self._affixes("prefixes", tables["affixes"][0], samples)
            yield from self._affixes("suffixes", tables["affixes"][1], samples)

    def _label(self, symbols: str) -> Hashable:
        raw = isinstance(self.domain, EncodedBytes) and self.domain.encoding == "raw"
        return symbols.encode("latin-1") if raw else symbols

    def _overall(self, alphabet: str, table: IntArray, trials: int) -> Iterator[Check]:
        def subject(_: int, symbol: int) -> Subject:
            label = self._label(alphabet[symbol])
            return f"symbol {words.label(label)}", (label,)

        def remark(_: list[Cell]) -> Subject | None:
            used = only_some(alphabet, table)
            return (f"the tokens use only {used}", ()) if used else reduction_in(alphabet, table)

        check = Check("symbols overall", table[None], trials, 1 / len(alphabet), subject)
        check = replace(check, share=2, partition=True, most_named=3, remark=remark)
        first = 256 % len(alphabet)
        if first > 1:
            yield Check(
                check.name,
                table[:first].sum().reshape(1, 1),
                trials,
                first / len(alphabet),
                lambda *_: (f"the first {first} symbols", tuple(alphabet[:first])),
                remark=lambda _: reduction_in(alphabet, table),
            )
        yield from (check, spread_of(check))

    def _by_position(self, alphabet: str, table: IntArray, samples: int) -> Check:
        places = self.places[alphabet]
        positions = [self.domain.positions[place] for place in places]

        def subject(row: int, symbol: int) -> Subject:
            label = self._label(alphabet[symbol])
            return f"{words.label(label)} in position {positions[row]}", (positions[row], label)

        return Check(
            "symbols by position",
            table,
            samples,
            1 / len(alphabet),
            subject,
            share=2,
            covers=True,
            partition=True,
            separate_rows=True,
            remark=lambda cells: cause_in_position(self.domain, places, table, cells[0][0]),
            plotted=True,
        )

    def _bits(self, alphabet: str, table: IntArray, samples: int) -> Check:
        """The bits of each symbol's index in the alphabet, which are what an encoding wrote."""
        width, places = len(alphabet).bit_length() - 1, self.places[alphabet]

        def subject(row: int, _: int) -> Subject:
            position, bit = self.domain.positions[places[row // width]], row % width
            return f"bit {bit} of the symbol in position {position}", (position, bit)

        return Check(
            "symbols by position",
            (table @ bit_rows(width).T).reshape(-1, 1),
            samples,
            0.5,
            subject,
            share=2,
            separate_rows=True,
            most_named=3,
            verbs=("was set", "was never set"),
            remark=lambda cells: cause_in_position(
                self.domain, places, table, cells[0][0] // width
            ),
        )

    def _equal(self, alphabet: str, table: IntArray, samples: int) -> Iterator[Check]:
        """Whether each symbol repeats the one a fixed gap before is an independent coin flip."""
        inside = np.zeros(table.shape[1] + len(table), bool)
        inside[self.places[alphabet]] = True
        apart = np.arange(1, len(table) + 1)[:, None] + np.arange(table.shape[1])
        gaps, places = np.nonzero(inside[: table.shape[1]] & inside[apart])
        counts, chance = table[gaps, places], 1 / len(alphabet)

        def subject(_: int, index: int) -> Subject:
            place, other = places[index], apart[gaps[index], places[index]]
            pair = self.domain.positions[place], self.domain.positions[other]
            return f"positions {pair[0]} and {pair[1]}", pair

        if doubled := counts[gaps == 0].tolist():
            what = "the same symbol twice running"
            yield Check.of("equal symbols", what, sum(doubled), samples * len(doubled), chance)
        if len(counts):
            check = Check("equal symbols", counts[None], samples, chance, subject, most_named=2)
            yield replace(check, verbs=("matched", "never matched"))

    def _affixes(self, name: str, table: IntArray, samples: int) -> Iterator[Check]:
        """The longest prefix or suffix that was counted, and one of two symbols."""
        at_start = name == "prefixes"
        radices = self.layout.prefix if at_start else self.layout.suffix
        table = table[: math.prod(radices)].reshape(radices)
        for length in sorted({2, len(radices)}):
            dropped = range(length, table.ndim) if at_start else range(table.ndim - length)
            kept = slice(length) if at_start else slice(-length, None)
            alphabets = self.domain.alphabets[kept]
            check = self._affix(name, alphabets, table.sum(axis=tuple(dropped)), samples)
            yield from (check, spread_of(check))

    def _affix(self, name: str, alphabets: tuple[str, ...], table: IntArray, samples: int) -> Check:
        def subject(_: int, cell: int) -> Subject:
            symbols = zip(alphabets, np.unravel_index(cell, table.shape), strict=True)
            label = self._label("".join(alphabet[index] for alphabet, index in symbols))
            return f"the {name.removesuffix('es')} {words.label(label)}", (label,)

        observed = table.reshape(1, -1)
        return Check(name, observed, samples, 1 / table.size, subject, share=0.5, partition=True)
