from itertools import combinations, permutations, product

import numpy as np
import pyarrow as pa
import pytest

from evenly import Draws, InputError, Permutations, Tokens
from evenly.domains.integers import Integers
from evenly.domains.tuples import Tuples

LOTTO = Draws(3, range(1, 150))
DRAWS = [(149, 2, 30), (7, 8, 9)]


@pytest.mark.parametrize(
    "pattern", ["{} {} {}", "{:03}-{:03}-{:03}", "[{}, {}, {}]", " ({};{};{}) ", "{}.0|{}.0|{}.0"]
)
def test_a_draw_in_one_cell(read, pattern):
    texts = [pattern.format(*draw) for draw in DRAWS]
    for column in (texts, pa.array(["1", *texts])[1:]):
        assert read(LOTTO, column) == [(2, 30, 149), (7, 8, 9)]


def test_a_draw_in_any_container(read):
    rows = np.array(DRAWS)
    for columns in (
        [DRAWS],
        [rows],
        [np.asfortranarray(rows, float)],
        [list(rows)],
        [[frozenset(draw) for draw in DRAWS]],
        [rows[:, 0], pa.array(["02", "08"]), [30, 9]],
    ):
        assert read(LOTTO, *columns) == [(2, 30, 149), (7, 8, 9)]


@pytest.mark.parametrize(
    ("items", "cell", "ordering"),
    [
        ("ABC", "CAB", ("C", "A", "B")),
        ("ABC", "['C', 'A', 'B']", ("C", "A", "B")),
        (3, "021", (0, 2, 1)),
        (3, "201", (2, 0, 1)),
        (range(-1, 2), "1 -1 0", (1, -1, 0)),
        (["ace high", "two-pair"], "two-pair, ace high", ("two-pair", "ace high")),
    ],
)
def test_an_ordering_in_one_cell(read, items, cell, ordering):
    for column in ([cell], pa.array([cell])):
        assert read(Permutations(items), column) == [ordering]


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("n", [1, 52, 300])
def test_orderings_keep_their_order(encode, n):
    rows = np.random.default_rng(0).permuted(np.tile(np.arange(n), (20, 1)), axis=1)
    for column in (rows, rows.tolist()):
        codes = encode(Permutations(n), column)
        assert codes.flags.c_contiguous
        assert (codes == rows).all()


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("domain", [Permutations(3), Draws(3, 4)])
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ((1, 0, 1), "line 2 has 1 twice"),
        ((0, 1, 9), "at line 2 is outside"),
        ((0, 1, 2**64 + 2), "at line 2 is outside"),
        ((0, 1), "line 2 has 2 items"),
    ],
)
def test_a_bad_row_is_named(encode, domain, row, message):
    for column in ([(0, 1, 2), row], pa.array(["0 1 2", " ".join(map(str, row))])):
        with pytest.raises(InputError, match=message):
            encode(domain, column)


@pytest.mark.parametrize(
    ("domain", "values"),
    [
        (Permutations(5), list(permutations(range(5)))),
        (Draws(3, 8), list(combinations(range(8), 3))),
        (Draws(68, 70), list(combinations(range(70), 68))),
        (Tokens("abc", 3), list(map("".join, product("abc", repeat=3)))),
    ],
)
def test_ranks_number_every_value_once(encode, domain, values):
    ranks = domain.rank(encode(domain, values)).tolist()
    assert sorted(ranks) == list(range(domain.size))
    assert [domain.decode(domain.unrank(rank)) for rank in ranks[:200]] == values[:200]
    np.testing.assert_array_equal(domain.unrank(np.array(ranks, np.uint64)), encode(domain, values))


@pytest.mark.parametrize(
    ("base", "values", "dimensions"),
    [
        (Integers(range(1, 7)), [1, 6, 6, 2], 1),
        (Integers(range(2**32)), [2**32 - 1, 2**32 - 1, 0, 5], 1),
        (Integers(range(2**33)), [2**33 - 1, 1, 0, 5], 2),
        (Integers(range(2**70)), [2**69, 1, 0, 5], 2),
        (Permutations(3), [(0, 1, 2), (2, 1, 0), (1, 0, 2), (1, 2, 0)], 1),
        (Tokens("hex", 9), ["0" * 9, "f" * 9, "a" * 9, "1" * 9], 2),
    ],
)
def test_tuples_are_consecutive_runs(encode, read, base, values, dimensions):
    pairs = Tuples(base, 2)
    assert encode(pairs, values).ndim == dimensions
    assert read(pairs, values) == [tuple(values[:2]), tuple(values[2:])]


def test_the_first_sample_of_a_tuple_is_most_significant():
    assert Tuples(Integers(range(10)), 3).join(np.array([9, 0, 7], np.uint8)).tolist() == [907]
