"""pair_tails.csv holds exact tails, from sums over profiles and from a recursion over values."""

import csv
import itertools
import math
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evenly import InputError, pair_distribution

ROWS = list(csv.DictReader(Path(__file__).with_name("pair_tails.csv").read_text().splitlines()))


@pytest.mark.parametrize("domain", sorted({int(row["domain"]) for row in ROWS}))
def test_both_tails_match_the_reference_table(domain):
    for row in (row for row in ROWS if int(row["domain"]) == domain):
        pairs, law = int(row["pairs"]), pair_distribution(domain, int(row["samples"]))
        for found, name in (law.at_least(pairs), "p_at_least"), (law.at_most(pairs), "p_at_most"):
            assert found == pytest.approx(float(row[name]), rel=0.02, abs=1e-25), row


@pytest.mark.parametrize(("size", "samples"), [(1, 4), (2, 11), (3, 8), (4, 7), (5, 6), (9, 5)])
def test_both_tails_match_enumeration(size, samples):
    ways = Counter(
        sum(math.comb(count, 2) for count in Counter(draws).values())
        for draws in itertools.product(range(size), repeat=samples)
    )
    law = pair_distribution(size, samples)
    assert law.mean == pytest.approx(sum(p * w for p, w in ways.items()) / size**samples)
    for pairs in range(-1, math.comb(samples, 2) + 2):
        above = sum(w for p, w in ways.items() if p >= pairs) / size**samples
        below = sum(w for p, w in ways.items() if p <= pairs) / size**samples
        assert law.at_least(pairs) == pytest.approx(above, rel=1e-4)
        assert law.at_most(pairs) == pytest.approx(below, rel=1e-4)


def test_the_birthday_problem():
    assert pair_distribution(365, 23).at_least(1) == pytest.approx(0.507297, abs=1e-6)


@pytest.mark.parametrize(("size", "samples"), [(2**128, 2**66), (2**128, 10**9), (2**90, 10**15)])
def test_a_vast_domain_has_poisson_tails(size, samples):
    law = pair_distribution(size, samples)
    pairs = math.ceil(law.mean + 5 * math.sqrt(law.mean))
    assert law.at_least(pairs) == pytest.approx(stats.poisson.sf(pairs - 1, law.mean), rel=0.01)


@pytest.mark.parametrize("size", [2, 3, 4, 6, 50, 10**4])
@pytest.mark.parametrize("samples", [10**12, 10**17, 10**30])
def test_a_vast_sample_has_chi_square_tails(size, samples):
    for tail in 0.3, 1e-9:
        excess = round((stats.chi2.isf(tail, size - 1) - size + 1) * samples / (2 * size))
        pairs = math.comb(samples, 2) // size + excess
        assert pair_distribution(size, samples).at_least(pairs) == pytest.approx(tail, rel=0.02)


@given(st.floats(1, 128), st.floats(0, 14), st.floats(-3, 9))
def test_the_two_tails_make_a_whole(bits, digits, deviations):
    law = pair_distribution(int(2**bits), int(10**digits))
    pairs = int(law.mean) + round(deviations * math.sqrt(law.variance))
    assert law.at_least(pairs + 1) + law.at_most(pairs) == pytest.approx(1, abs=0.011)


@pytest.mark.parametrize("arguments", [(0, 5), (6, -1), (2.5, 5), (6, "5"), (float(2**60), 5)])
def test_sizes_must_be_whole(arguments):
    with pytest.raises(InputError, match="whole number"):
        pair_distribution(*arguments)
