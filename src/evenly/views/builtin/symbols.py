"""The views of tokens and UUIDs."""

import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from evenly.compiled.jit import aligned, kernel
from evenly.compiled.policy import worth_compiling
from evenly.core import words
from evenly.core.arrays import Array, IntArray, histogram
from evenly.domains.text.symbols import SymbolDomain
from evenly.domains.text.tokens import EncodedBytes, encoded_bytes_like
from evenly.tails import binomial
from evenly.views.builtin.causes import Reduction, beats_plainer_shapes, likely_reductions, row_fits
from evenly.views.builtin.numbers.tables import bit_rows
from evenly.views.check import Cell, Check, Subject, spread_of
from evenly.views.family import Coverage, RowViews, in_blocks, on_threads

_MOST_LISTED = 16
_AFFIX_CELLS = 2**16
_WIDEST_GAP = 32
_LANES = 192
"""Few enough for a count of them to fit a byte."""


class SymbolViews(RowViews):
    """Counts rows of symbol indices as these tables:

    positions  position by symbol
    affixes    a row for the first few symbols taken together, and one for the last few
    matches    for each gap from 1, how often a position matched the one that far after it
    """

    tables = ("positions", "affixes", "matches")
    names = ("symbols overall", "symbols by position", "equal symbols", "prefixes and suffixes")

    def __init__(self, domain: SymbolDomain) -> None:
        self.domain = domain
        self.places: dict[str, list[int]] = {}
        for place, alphabet in enumerate(domain.alphabets):
            self.places.setdefault(alphabet, []).append(place)
        radices = tuple(map(len, domain.alphabets))
        self.prefix, self.suffix = _fitting(radices), _fitting(radices[::-1])[::-1]
        self.symbols = max(radices)
        self.coverage = Coverage("every symbol position", len(radices), self.symbols)

    def _count(self, codes: Array) -> list[IntArray]:
        cells = max(math.prod(self.prefix), math.prod(self.suffix))
        gaps = min(_WIDEST_GAP, codes.shape[1] - 1)
        shape = self.symbols, _worths(self.prefix), _worths(self.suffix), cells, gaps
        if worth_compiling(codes.size // 4):
            return on_threads(lambda rows: _by_kernel(codes[rows], *shape), *codes.shape)
        return in_blocks(lambda rows: _by_numpy(codes[rows], *shape), *codes.shape)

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
                yield self._bits(alphabet, check)
            yield spread_of(check)
            if len(table) > 1:
                yield spread_of(check, "independent")
        yield from self._equal(groups[0][0], tables["matches"], samples)
        if len(self.prefix) > 1:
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
            used = _only_some(alphabet, table)
            return (f"the tokens use only {used}", ()) if used else _reduction(alphabet, table)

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
                remark=lambda _: _reduction(alphabet, table),
            )
        yield from (check, spread_of(check))

    def _by_position(self, alphabet: str, table: IntArray, samples: int) -> Check:
        positions = [self.domain.positions[place] for place in self.places[alphabet]]

        def subject(row: int, symbol: int) -> Subject:
            label = self._label(alphabet[symbol])
            return f"{words.label(label)} in position {positions[row]}", (positions[row], label)

        def remark(cells: list[Cell]) -> Subject | None:
            like = cells[0][0] == len(table) - 1 and encoded_bytes_like(self.domain, table[-1])
            if like and _even_on(table[-1], [alphabet.index(s) for s in like.alphabets[-1]]):
                return f"the tokens look like {like}, so use {like.usage}", ()
            fixed = np.flatnonzero(table.max(axis=1) == samples)
            if table.shape == (32, 16) and len(fixed) == 1 and _has_uuid_marks(table):
                return "the tokens look like version-4 UUIDs, so use UUID4 (uuid4)", ()
            if len(fixed) == 1 and fixed[0] == cells[0][0]:
                return f"position {positions[fixed[0]]} never changes", ()
            if len(fixed) > 1:
                first, last = positions[fixed[0]], positions[fixed[-1]]
                return f"{len(fixed)} positions, from {first} to {last}, never change", ()
            used = _only_some(alphabet, table[cells[0][0]])
            return (f"position {positions[cells[0][0]]} uses only {used}", ()) if used else None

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
            remark=remark,
            plotted=True,
        )

    def _bits(self, alphabet: str, by_position: Check) -> Check:
        """The bits of each symbol's index in the alphabet, which are what an encoding wrote."""
        width, places = len(alphabet).bit_length() - 1, self.places[alphabet]

        def subject(row: int, _: int) -> Subject:
            position, bit = self.domain.positions[places[row // width]], row % width
            return f"bit {bit} of the symbol in position {position}", (position, bit)

        def remark(cells: list[Cell]) -> Subject | None:
            assert by_position.remark
            return by_position.remark([(cells[0][0] // width, 0)])

        return Check(
            "symbols by position",
            (by_position.observed @ bit_rows(width).T).reshape(-1, 1),
            by_position.trials,
            0.5,
            subject,
            share=2,
            separate_rows=True,
            most_named=3,
            verbs=("was set", "was never set"),
            remark=remark,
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
        radices = self.prefix if at_start else self.suffix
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


def _has_uuid_marks(by_position: IntArray) -> bool:
    """Whether 32 hex digits always hold the version 4, and a variant of 8, 9, a or b."""
    return _even_on(by_position[12], [4]) and _even_on(by_position[16], [8, 9, 10, 11])


def _even_on(counts: IntArray, symbols: list[int]) -> bool:
    """Whether these symbols alone occur, and about equally often."""
    chances = np.full(len(symbols), 1 / len(symbols))
    return counts[symbols].sum() == counts.sum() and row_fits(counts[symbols], chances)


def _listed(alphabet: str, indices: Array) -> str:
    """The symbols in brackets, if that is short."""
    symbols = "".join(alphabet[index] for index in indices)
    if len(symbols) > 2 and symbols in alphabet:
        return f" ({words.label(symbols[0])} to {words.label(symbols[-1])})"
    return f" ({words.label(symbols)})" if len(symbols) <= _MOST_LISTED else ""


def _only_some(alphabet: str, counts: IntArray) -> str:
    """The symbols in use, if too many are missing to name."""
    used = np.flatnonzero(counts)
    if len(alphabet) - len(used) <= 3 or counts.sum() < 10 * len(used):
        return ""
    return f"{len(used)} of the {len(alphabet)} symbols{_listed(alphabet, used)}"


def _reduction(alphabet: str, table: IntArray) -> Subject | None:
    """The generator may list the alphabet in another order, so try the fullest symbols too."""
    for reduction in likely_reductions(len(alphabet)):
        count, indices = reduction.favoured, np.arange(len(alphabet))
        fullest = np.sort(np.argsort(-table, kind="stable")[:count])
        for which, how, favoured, choices in [
            ("the first ", "modulo", indices[:count], 1),
            ("", "scaled to", indices[-indices * count % len(alphabet) < count], 1),
            ("", "modulo", fullest, math.comb(len(alphabet), count)),
        ]:
            if count > 1 and _accounts_for(reduction, favoured, table, choices):
                named = f"{which}{count} symbols{_listed(alphabet, favoured)}"
                return f"{named} are {reduction.claim(how)}", tuple(alphabet[i] for i in favoured)
    return None


def _accounts_for(reduction: Reduction, favoured: Array, table: IntArray, choices: int) -> bool:
    """Whether it leaves only noise, and gains more than choosing the symbols costs."""
    words_each = np.full(len(table), reduction.words_each)
    words_each[favoured] += 1
    trials, seen = int(table.sum()), int(table[favoured].sum())
    chances, fair = words_each / 2**reduction.bits, np.full(len(table), 1 / len(table))
    gained = binomial.deviance(seen, trials, len(favoured) / len(table))
    return bool(
        gained > math.log(choices) + 5
        and reduction.fits(seen, trials, len(favoured))
        and row_fits(table, chances)
        and beats_plainer_shapes(table, chances, fair)
    )


def _fitting(radices: tuple[int, ...]) -> tuple[int, ...]:
    """As many of the first radices as fit a table."""
    fitting = [n for n in range(1, 17) if math.prod(radices[:n]) <= _AFFIX_CELLS]
    return radices[: fitting[-1]]


def _worths(radices: tuple[int, ...]) -> IntArray:
    return np.array([math.prod(radices[place + 1 :]) for place in range(len(radices))])


def _by_numpy(
    codes: Array, symbols: int, prefix: Array, suffix: Array, cells: int, gaps: int
) -> tuple[Array, ...]:
    length, by_place = codes.shape[1], np.ascontiguousarray(codes.T)
    affixes = codes[:, : len(prefix)] @ prefix, codes[:, length - len(suffix) :] @ suffix
    equal = np.zeros((gaps, length), np.int64)
    for gap, row in enumerate(equal, 1):
        packed = np.packbits(by_place[gap:] == by_place[:-gap], axis=1)
        row[:-gap] = np.bitwise_count(packed).sum(axis=1)
    positions = histogram(codes + np.arange(length) * symbols, length * symbols).reshape(length, -1)
    return positions, np.array([histogram(affix, cells) for affix in affixes]), equal


def _by_kernel(
    codes: Array, symbols: int, prefix: Array, suffix: Array, cells: int, gaps: int
) -> tuple[Array, ...]:
    length = codes.shape[1]
    shapes = (length, symbols), (2, cells), (gaps, length)
    tables = tuple(np.zeros(shape, np.int64) for shape in shapes)
    lanes = aligned((length, _LANES), np.uint8)
    ends = np.empty((2, _LANES), np.uint16)
    _tally(codes, prefix, suffix, *tables, lanes, lanes.view(np.uint32), ends)
    return tables


@kernel
def _tally(
    codes: Array,
    prefix: Array,
    suffix: Array,
    positions: Array,
    affixes: Array,
    equal: Array,
    lanes: Array,
    fours: Array,
    ends: Array,
) -> None:
    """Samples lie side by side, in lanes, so that one vector instruction serves many.

    `fours` is the same memory. Stores are what take the time, so four lanes are filled at once.
    """
    length = codes.shape[1]
    for start in range(0, len(codes), _LANES):
        rows = codes[start : start + _LANES]
        for four in range(len(rows) // 4):
            for place in range(length):
                word = np.uint64(0)
                for lane in range(4):
                    symbol = rows[4 * four + lane, place]
                    positions[place, symbol] += 1
                    word |= np.uint64(symbol) << np.uint64(8 * lane)
                fours[place, four] = word
        for lane in range(len(rows) // 4 * 4, _LANES):
            for place in range(length):
                # Unused lanes get symbols that differ between any two places that are compared.
                lanes[place, np.uintp(lane)] = rows[lane, place] if lane < len(rows) else place
                if lane < len(rows):
                    positions[place, rows[lane, place]] += 1
        for end in range(2):
            worths, first = (suffix, length - len(suffix)) if end else (prefix, 0)
            for lane in range(_LANES):
                ends[end, lane] = 0
            for place in range(len(worths)):
                worth = np.uint16(worths[place])
                for lane in range(_LANES):
                    ends[end, lane] += lanes[np.uintp(first + place), lane] * worth
            for lane in range(len(rows)):
                affixes[end, ends[end, lane]] += 1
        for gap in range(len(equal)):
            for place in range(length - gap - 1):
                other, same = np.uintp(place + gap + 1), np.uint8(0)
                for lane in range(_LANES):
                    same = np.uint8(same + np.uint8(lanes[place, lane] == lanes[other, lane]))
                equal[gap, place] += same
