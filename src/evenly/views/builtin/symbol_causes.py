"""The known faults of tokens, recognised from their counts. Nothing here affects a verdict."""

import math

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.domains.text.symbols import SymbolDomain
from evenly.domains.text.tokens import encoded_bytes_like
from evenly.tails import binomial
from evenly.views.builtin.causes import Reduction, beats_plainer_shapes, likely_reductions, row_fits
from evenly.views.check import Subject

_MOST_LISTED = 16


def cause_in_position(
    domain: SymbolDomain, places: list[int], table: IntArray, worst: int
) -> Subject | None:
    """The table has a row for each of these places, which share an alphabet."""
    alphabet, positions = domain.alphabets[places[0]], [domain.positions[each] for each in places]
    like = worst == len(table) - 1 and encoded_bytes_like(domain, table[-1])
    if like and _even_on(table[-1], [alphabet.index(s) for s in like.alphabets[-1]]):
        return f"the tokens look like {like}, so use {like.usage}", ()
    fixed = np.flatnonzero(np.count_nonzero(table, axis=1) == 1).tolist()
    # A UUID's version is 4, and its variant is 8, 9, a or b.
    has_version = table.shape == (32, 16) and fixed == [12] and table[12, 4]
    if has_version and _even_on(table[16], [8, 9, 10, 11]):
        return "the tokens look like version-4 UUIDs, so use UUID4 (uuid4)", ()
    if fixed == [worst]:
        return f"position {positions[worst]} never changes", ()
    if len(fixed) > 1:
        first, last = positions[fixed[0]], positions[fixed[-1]]
        return f"{len(fixed)} positions, from {first} to {last}, never change", ()
    used = only_some(alphabet, table[worst])
    return (f"position {positions[worst]} uses only {used}", ()) if used else None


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


def only_some(alphabet: str, counts: IntArray) -> str:
    """The symbols in use, if too many are missing to name."""
    used = np.flatnonzero(counts)
    if len(alphabet) - len(used) <= 3 or counts.sum() < 10 * len(used):
        return ""
    return f"{len(used)} of the {len(alphabet)} symbols{_listed(alphabet, used)}"


def reduction_in(alphabet: str, table: IntArray) -> Subject | None:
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
