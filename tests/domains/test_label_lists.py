from enum import Enum

import numpy as np
import pyarrow as pa
import pytest

from evenly import InputError
from evenly.domains.coerce import as_domain
from evenly.domains.labels import Labels


class Suit(Enum):
    HEARTS = "h"
    SPADES = "s"


@pytest.mark.parametrize(
    ("labels", "column", "codes"),
    [
        (("red", "green"), pa.array(["x", "green", "red", " red "])[1:], [1, 0, 0]),
        (("red", "green"), pa.array([b"green"], pa.large_binary()), [1]),
        ((7, "a"), ["7", 7.0, "a"], [0, 0, 1]),
        (("9", "7"), np.array([7, 9], np.uint8), [1, 0]),
        ((100, -100), np.array([-100, 100], np.int8), [1, 0]),
        ((2**64 - 1, 2**64 - 2), np.array([2**64 - 2], np.uint64), [1]),
        ((9, 7), pa.array(["07", "9.0"]), [1, 0]),
        (("007", "7", "07"), pa.array(["7", "07", "007"]), [1, 2, 0]),
        ((True, False), pa.array(["False", "true", "TRUE", "0"]), [1, 0, 0, 1]),
        (("true", "false"), [False, True], [1, 0]),
        (("true", "false"), pa.array(["False", "TRUE"]), [1, 0]),
        (("0", "0.05", "1"), pa.array(["1.0", "0.05", "0.0"]), [2, 1, 0]),
        ((0.5, 1.0), pa.array(["1.0", "0.5"]), [1, 0]),
        (("0.50", "1.0"), np.array([1, 0.5]), [1, 0]),
        (tuple(Suit), [Suit.SPADES, "HEARTS", "s"], [1, 0, 1]),
        (((1, "a"), (2, "b")), [[2, "b"], ("1", "a")], [1, 0]),
        (((1, 2), (2, 1)), np.array([[2, 1], [1, 2]]), [1, 0]),
        (tuple(range(256, 0, -1)), np.array([1, 256]), [255, 0]),
    ],
)
def test_values_find_their_labels(encode, labels, column, codes):
    assert encode(Labels(labels), column).tolist() == codes


@pytest.mark.parametrize("labels", [((2, 29), (12, 25)), ("2,29", "12,25"), ("2-29", "12-25")])
def test_several_columns_are_one_key(encode, labels):
    months, days = pa.array(["12", "02"]), np.array([25, 29])
    assert encode(Labels(labels), months, days).tolist() == [1, 0]
    with pytest.raises(InputError, match=r"\('12', 29\) at line 1 is outside"):
        encode(Labels(labels), months, days[::-1])


@pytest.mark.parametrize(
    ("labels", "stranger"),
    [(("a", 7), "007"), (("a", "007"), "7"), (("a", "b"), "A"), (("1.2", "1.1"), "1.10")],
)
def test_near_misses_are_outside_the_domain(encode, labels, stranger):
    with pytest.raises(InputError, match=f"'{stranger}' at line 2 is outside"):
        encode(Labels(labels), pa.array([labels[0], stranger]))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", "a"], "'a' twice"),
        ([7, "7"], "7 twice"),
        (["a", float("nan")], "missing"),
        (["a", {}], "hashable"),
        ([], "no labels"),
    ],
)
def test_bad_lists_are_refused(labels, message):
    with pytest.raises(InputError, match=message):
        as_domain(labels)
