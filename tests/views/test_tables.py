"""The tables are the same however they are counted."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenly import Draws, Permutations, Tokens
from evenly.domains.integers import Integers
from evenly.domains.tuples import Tuples
from evenly.views.builtin import ordering_tables, symbol_tables
from evenly.views.builtin.numbers import tables as integer_tables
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
def test_kernels_agree_with_numpy(monkeypatch, domain, draw):
    rng = np.random.default_rng(0)
    codes = draw(rng, 5000)
    tables = []
    monkeypatch.setattr(integer_tables, "_MOST_FOLDED", 0)
    for compiled in (False, True):
        for module in (integer_tables, symbol_tables, ordering_tables):
            monkeypatch.setattr(module, "worth_compiling", lambda *_, answer=compiled: answer)
        tables.append(views_of(domain).count(codes))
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


SIZES = st.integers(1, 64).flatmap(lambda b: st.just(2**b) | st.integers(2 ** (b - 1) + 1, 2**b))


@settings(max_examples=60)
@given(SIZES)
def test_the_three_ways_to_count_integers_agree(size):
    rng, layout = np.random.default_rng(0), integer_tables.IntegerTables(size)
    codes = np.append(rng.integers(0, size, 500, np.uint64), np.array([0, size - 1], np.uint64))
    by_numpy = layout._by_numpy(codes)
    np.testing.assert_equal(layout._by_kernels(codes), by_numpy)
    if size <= 2**20:
        np.testing.assert_equal(layout.fold(codes, None), by_numpy)


def test_a_kernel_counts_one_value_past_sixteen_bits():
    layout, codes = integer_tables.IntegerTables(2**40), np.full(140_000, 2**40 - 1, np.uint64)
    assert_same(layout._by_kernels(codes), layout.count(codes[:1], np.array([len(codes)])))
