"""Every view's chances and variances, against an enumeration of its domain."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenly import Draws, EncodedBytes, Floats, Permutations, Tokens
from evenly.domains.integers import Integers
from evenly.domains.tuples import Tuples
from evenly.views.builtin.causes import Reduction
from evenly.views.catalogue import views_of
from evenly.views.check import Totals


def every_code(domain):
    if isinstance(domain, Integers | Floats | Tuples):
        return np.arange(domain.size, dtype=np.uint64)
    return np.array([domain.unrank(rank) for rank in range(domain.size)])


def checks_of(domain, codes):
    views = views_of(domain)
    tables = views.count(codes)
    return [check for family in views.families for check in family.checks(tables, len(codes))]


def assert_exact(domain):
    checks = checks_of(domain, every_code(domain))
    assert checks
    for check in checks:
        np.testing.assert_allclose(check.observed, check.expected, 1e-9, err_msg=check.name)
        assert not check.partition or (check.observed.sum(axis=1) == check.trials).all()


@given(st.integers(3, 70_000), st.integers(-(10**6), 10**6))
def test_any_range_counted_whole_is_as_expected(size, start):
    assert_exact(Integers(range(start, start + size)))


@pytest.mark.parametrize(
    "domain",
    [
        *(Integers(range(size)) for size in (4, 16, 17, 4096, 4097, 2**16, 2**20 + 1, 1_300_003)),
        Floats(3),
        Floats(14),
        Tokens("ABC", 1),
        Tokens("AB", 9),
        Tokens("ABCDEFG", 4),
        EncodedBytes(1, "base64url"),
        *map(Permutations, (3, 5, 8)),
        *(Draws(drawn, balls) for drawn, balls in [(1, 5), (2, 3), (3, 20), (19, 20), (2, 90)]),
        Tuples(Integers(range(2)), 6),
        Tuples(Integers(range(1, 7)), 3),
        Tuples(Integers(range(5, 42)), 3),
        Tuples(Integers(range(9)), 5),
        Tuples(Tokens("ABC", 2), 2),
        Tuples(Permutations(4), 2),
        Tuples(Draws(2, 6), 2),
    ],
    ids=str,
)
def test_a_domain_counted_whole_is_as_expected(domain):
    assert_exact(domain)


@pytest.mark.parametrize("domain", [Permutations(5), Draws(3, 9), Draws(7, 10)], ids=str)
def test_totals_have_their_stated_variances_and_tails(domain):
    by_value = [checks_of(domain, code[None]) for code in every_code(domain)]
    totals = [checks for checks in zip(*by_value, strict=True) if isinstance(checks[0], Totals)]
    assert len(totals) == 2
    for checks in totals:
        observed = np.array([check.observed for check in checks])
        variances = np.broadcast_to(checks[0].variances, observed.shape[1:])
        np.testing.assert_allclose(observed.var(axis=0), variances)
        pvalues = np.sort(np.exp([check.log_pvalue(0.0) for check in checks]))
        assert (np.arange(1, len(pvalues) + 1) / len(pvalues) <= pvalues).all()


def test_the_words_of_a_wide_range_count_its_bits_and_residues():
    rng, domain = np.random.default_rng(0), Integers(range(10**45))
    values = [int.from_bytes(rng.bytes(30)) % domain.size for _ in range(200)]
    checks = checks_of(domain, np.array([list(value.to_bytes(19)) for value in values], np.uint8))
    bits = np.concatenate([c.observed[:, 0] for c in checks if c.name == "single bits"])
    assert bits.tolist() == [sum(value >> bit & 1 for value in values) for bit in range(150)]
    residues = next(check for check in checks if check.name == "values modulo 13")
    assert residues.observed[0].tolist() == np.bincount([v % 13 for v in values]).tolist()


@given(st.integers(3, 2**32), st.data())
def test_the_scaling_test_finds_the_values_with_an_extra_word(size, data):
    scaling = Reduction(data.draw(st.integers(size.bit_length(), 48)), size)
    factor, bound = scaling.scaling_test
    for value in (0, size - 1, data.draw(st.integers(0, size - 1))):
        first, stop = (math.ceil(Fraction(v << scaling.bits, size)) for v in (value, value + 1))
        assert (value * factor % 2**64 < bound) == (stop - first > scaling.words_each)


def test_cycles_and_fixed_points_match_the_classic_counts():
    codes = np.array(list(itertools.permutations(range(5))), np.uint8)
    tables = views_of(Permutations(5)).count(codes)
    assert tables["cycles"].tolist() == [0, 24, 50, 35, 10, 1]
    assert tables["fixed"][:6].tolist() == [44, 45, 20, 10, 0, 1]
