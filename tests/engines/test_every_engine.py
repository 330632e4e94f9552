"""Each engine gives what a list gives, and refuses what a list is refused for."""

import random
from collections import Counter
from uuid import UUID

import pyarrow as pa
import pytest

import evenly
from evenly import InputError

pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")

RANDOM = random.Random(0)
HOSTILE = '^a.`b"; DROP TABLE t; --*$'


def drawn(values, samples):
    return RANDOM.choices(list(values), k=samples)


@pytest.fixture(autouse=True)
def same_samples_in_any_order_of_tests():
    RANDOM.seed(1)


def same(found, expected):
    assert found.to_dict() == expected.to_dict()
    if hasattr(expected, "survey"):
        ours, theirs = found.survey, expected.survey
        assert (ours.fullest, ours.emptiest) == (theirs.fullest, theirs.emptiest)


TOP = [2**64 - 1 - n for n in range(300)] + [2**64 - 1, 2**63, 2**63, 5]
UUIDS = [str(UUID(int=RANDOM.getrandbits(128), version=4)) for _ in range(200)]
UNIFORMITY = {
    "uint64": (pa.array(TOP, pa.uint64()), 2**64),
    "ids": (pa.array(drawn(["1e10", "10000000000", "007", "7", "-7", "", HOSTILE], 400)), 9),
    "spelled integers with gaps": (
        pa.array(drawn(["7", "07", *map(str, range(9, 40))], 900)),
        "0..59",
    ),
    "uuids in either case": (pa.array(UUIDS + [u.upper() for u in UUIDS[:40]]), evenly.UUID4),
}


@pytest.mark.parametrize("case", UNIFORMITY)
def test_uniformity(frame_of, case):
    values, domain = UNIFORMITY[case]
    frame = frame_of({"other": range(len(values)), HOSTILE: values})
    found = evenly.uniformity(frame, domain, column=HOSTILE)
    same(found, evenly.uniformity(values.to_pylist(), domain, order=False))


def test_draws_in_any_order_with_counts_and_a_view_of_ones_own(frame_of):
    draws = [tuple(RANDOM.sample(range(1, 8), 3)) for _ in range(60)]
    seen = drawn([0, 1, 2, 2**40], 60)
    columns = dict(zip("abc", map(list, zip(*draws, strict=True)), strict=True))
    view = evenly.View("holds 1", lambda draw: int(1 in draw), [4, 3])
    options = {"column": list("abc"), "count_column": "n", "views": view}
    found, expected = (
        evenly.uniformity(frame, evenly.Draws(3, range(1, 8)), **options)
        for frame in (frame_of(columns | {"n": seen}), columns | {"n": seen})
    )
    same(found, expected)


def test_identity_counts_each_unit_once(frame_of):
    arms = dict(enumerate(drawn("aaabbc", 500)))
    users = drawn(arms, 2000)
    frame = frame_of({"user": users, "arm": [arms[user] for user in users]})
    weights = {"a": 5, "b": 3, "c": 2, "d": 0}
    found = evenly.identity(frame, weights, unit="user")
    same(found, evenly.identity([arms[user] for user in set(users)], weights))


def test_closeness_of_text_and_integers(frame_of):
    first, second = drawn(range(-40, 60), 700), drawn(range(90), 500)
    found = evenly.closeness(frame_of({"x": first}), frame_of({"y": list(map(str, second))}))
    same(found, evenly.closeness(first, second))


def test_closeness_with_a_sample_in_memory(frame_of):
    first, second = [u.upper() for u in drawn(UUIDS, 600)], drawn(UUIDS[:50], 400)
    found = evenly.closeness(first, frame_of({"id": second}), evenly.UUID4)
    same(found, evenly.closeness(first, second, evenly.UUID4))


def test_count_of_several_columns(frame_of):
    names, numbers = drawn(["007", "7", HOSTILE], 300), drawn([-1, 2**63 - 1], 300)
    found = evenly.count(frame_of({"a": names, "b": numbers}), column=["a", "b"])
    plain = [7 if name == "7" else name for name in names]
    assert dict(found) == Counter(zip(plain, numbers, strict=True))


REFUSED = {
    "null": ({"x": ["1", "2", None]}, {}, "a row of column 'x' has a missing value"),
    "nan": ({"x": [1.0, float("nan"), 2.0]}, {}, "a row of column 'x' has a missing value"),
    "outside": ({"x": [1, 2, 7]}, {}, "7 at a row of column 'x' is outside the domain 1..6"),
    "empty": ({"x": pa.array([], pa.int64())}, {}, "the sample is empty"),
    "two values": (
        {"x": [1, 2, 3], "user": ["ab", "c", "ab"]},
        {"unit": "user"},
        "the unit 'ab' has two values: 1 and 3",
    ),
    "overflow": ({"x": [1] * 5, "n": [2**62 - 1] * 5}, {"count_column": "n"}, "add up to 2\\^63"),
    "tuples": ({"x": [1, 2, 3]}, {"tuples": 2}, "order drawn, which an engine does not keep"),
    "no column": ({"x": [1]}, {"column": "y"}, "has no column 'y'; its columns are 'x'"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(frame_of, case):
    columns, options, message = REFUSED[case]
    with pytest.raises(InputError, match=message) as caught:
        evenly.uniformity(frame_of(columns), range(1, 7), **options)
    assert "\n" not in str(caught.value)
