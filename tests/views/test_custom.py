import math
import pickle

import numpy as np
import pytest

import evenly
from evenly import InputError, View
from tests.support.faulty_sources import HEX, shuffled, spelled, words

ONES = View("ones", int.bit_count, [math.comb(32, ones) for ones in range(33)])


def test_a_view_finds_what_the_domains_own_miss():
    values = words(np.random.default_rng(0), 4000)
    even = values[np.bitwise_count(values) % 2 == 0]
    assert evenly.uniformity(values, range(2**32), views=[ONES]).verdict == "inconclusive"
    assert evenly.uniformity(even, range(2**32)).verdict == "inconclusive"
    result = evenly.uniformity(even, range(2**32), views=[ONES])
    assert result.findings[0].check == "ones"
    assert result.distance_at_least > 0.3


def test_the_function_gets_the_users_values_and_names_its_cells():
    decks = np.array(list("ABCDEFGHIJ"))[shuffled(np.random.default_rng(0), 400, 10)]
    decks = [tuple(deck) for deck in decks.tolist() if deck.index("B") < deck.index("I")]
    order = View("first", lambda deck: min("BI", key=deck.index), {"B": 1, "I": 1})
    result = evenly.uniformity(decks, evenly.Permutations("ABCDEFGHIJ"), views=order)
    restored = pickle.loads(pickle.dumps(result))
    assert restored.findings == result.findings
    assert set(result.findings[0].labels) & {"B", "I"}


@pytest.mark.parametrize(
    ("function", "weights"),
    [
        (lambda x: x * x % 7, [1, 2, 2, 0, 2]),
        (lambda x: (x << 10) // 1024 % 3, [1, 1, 1]),
        (lambda x: "big" if x >= 2**61 else "small", {"big": 1, "small": 1}),
        (lambda x: int(str(x)[-1]), [1] * 10),
        (lambda x: x % 2 == 0, {True: 0.5, False: 0.5}),
    ],
)
def test_a_function_means_what_it_does_for_a_python_integer(function, weights):
    values = words(np.random.default_rng(0), 3000, 62)
    view = View("mine", function, weights)
    assert evenly.uniformity(values, range(2**62), views=[view]).verdict == "inconclusive"


def test_a_pass_by_views_covers_the_users_view():
    tokens = spelled(np.random.default_rng(0).integers(0, 16, (5000, 20)), HEX)
    view = View("check digit", lambda token: int(token, 16) % 15, [1] * 15)
    result = evenly.uniformity(tokens, "hex:20", views=[view], scope="views")
    assert result.passed
    assert "and the view 'check digit'" in " ".join(str(result).split())


@pytest.mark.parametrize(
    "weights", [[], [1], [1, 0], [1, -1, 2], [1, math.nan], [1, math.inf], "ab", 3, None]
)
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="'mine' needs two or more positive weights"):
        View("mine", abs, weights)


@pytest.mark.parametrize(
    ("samples", "domain", "views", "message"),
    [
        ([1, 2], range(3), [View("mine", abs, [1, 1])], "'mine' gave 2, which has no weight"),
        ([1, 2], range(3), [View("mine", lambda x: [x], [1, 1])], "which has no weight"),
        (["a", "b"], 5, [View("mine", len, [1, 1])], "needs a domain that lists its values"),
        ([1, 2], range(3), [abs], "takes evenly.View objects"),
    ],
)
def test_a_view_that_cannot_apply_is_refused(samples, domain, views, message):
    with pytest.raises(InputError, match=message):
        evenly.uniformity(samples, domain, views=views)


def test_a_series_of_weights_names_the_cells_by_its_index():
    weights = pytest.importorskip("pandas").Series([2, 1], index=[1, 0])
    view = View("positive", lambda x: int(x > 0), weights)
    rolls = np.random.default_rng(0).integers(3, size=3000)
    assert evenly.uniformity(rolls, range(3), views=view).verdict == "pass"


def test_a_set_of_weights_and_a_cell_that_cannot_be_hashed_are_refused():
    with pytest.raises(InputError, match="in order, not a set"):
        View("positive", bool, {1, 2})
    view = View("nested", lambda x: (x, [1]), [1, 1])
    with pytest.raises(InputError, match="which has no weight"):
        evenly.uniformity([0, 1, 2], range(3), views=view)
