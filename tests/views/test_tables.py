"""The tables are the same however they are counted."""

import numpy as np
import pytest

from evenly import Draws, Permutations, Tokens
from evenly.domains.integers import Integers
from evenly.domains.tuples import Tuples
from evenly.views import builtin
from evenly.views.catalogue import views_of
from tests.support.faulty_sources import dealt, shuffled


def integers(size):
    def codes(rng, rows):
        drawn = rng.integers(0, size, rows, np.uint64)
        drawn[:4] = 0, 5, size - 1, size - 9
        return drawn

    return Integers(range(size)), codes


def tokens(alphabet, length):
    domain = Tokens(alphabet, length)
    symbols = len(domain.alphabet)
    return domain, lambda rng, rows: rng.integers(0, symbols, (rows, length), np.uint8)


def orderings(items):
    def codes(rng, rows):
        decks = shuffled(rng, rows // 10, items)
        decks[0] = np.arange(items)
        return decks.astype(np.min_scalar_type(items - 1))

    return Permutations(items), codes


COMPILED = [
    *map(integers, (100, 5000, 25_000, 3 * 10**9, 2**53, 2**64)),
    tokens("AB", 1),
    tokens("hex", 32),
    tokens("base62", 300),
    *map(orderings, (3, 52, 256)),
]
OTHERS = [
    (Draws(3, 9), lambda rng, rows: np.sort(dealt(rng, rows, 3, 9)).astype(np.uint8)),
    (Integers(range(2**72)), lambda rng, rows: rng.integers(0, 256, (rows, 9), np.uint8)),
    (Tuples(Integers(range(50)), 2), lambda rng, rows: rng.integers(0, 2500, rows, np.uint16)),
]


def assert_same(first, second):
    assert first.keys() == second.keys()
    for name in first:
        np.testing.assert_array_equal(first[name], second[name], name)


@pytest.mark.parametrize(("domain", "draw"), COMPILED, ids=[str(d) for d, _ in COMPILED])
@pytest.mark.parametrize("weighted", [False, True])
def test_kernels_agree_with_numpy(monkeypatch, domain, draw, weighted):
    rng = np.random.default_rng(0)
    codes = draw(rng, 5000)
    counts = rng.integers(1, 9, len(codes)) if weighted else None
    tables = []
    monkeypatch.setattr(builtin.integers, "_MOST_FOLDED", 0)
    for compiled in (False, True):
        for module in (builtin.integers, builtin.symbols, builtin.orderings):
            monkeypatch.setattr(module, "worth_compiling", lambda *_, answer=compiled: answer)
        tables.append(views_of(domain).count(codes, counts))
    assert_same(*tables)


@pytest.mark.parametrize(
    ("domain", "draw"), COMPILED + OTHERS, ids=[str(d) for d, _ in COMPILED + OTHERS]
)
def test_counts_stand_for_repeated_rows_and_batches_add(domain, draw):
    rng, views = np.random.default_rng(0), views_of(domain)
    codes = draw(rng, 60)
    counts = rng.integers(1, 9, len(codes))
    whole = views.count(codes.repeat(counts, axis=0))
    first, second = views.count(codes[:2], counts[:2]), views.count(codes[2:], counts[2:])
    assert_same(whole, {name: first[name] + second[name] for name in first})
    huge = views.count(codes, counts * (2**45 + 1))
    assert_same(huge, {name: table * (2**45 + 1) for name, table in whole.items()})
