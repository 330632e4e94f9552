"""Python values, columns and frames, against collections.Counter."""

import datetime
import enum
import random
import uuid
from array import array
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evenly
from evenly.core.labels import canonical

pytestmark = pytest.mark.usefixtures("either_path")

EDGES = [sign * 2**bits + step for sign in (1, -1) for bits in (63, 64, 128) for step in (-1, 0)]
integers = st.integers(-3, 3) | st.sampled_from(EDGES) | st.integers(0, 2**300)
texts = st.text("-017aé\0", max_size=4) | st.text() | integers.map(str)
atoms = [integers, texts, st.binary(max_size=20), st.floats(allow_nan=False), st.uuids()]
kinds = [*atoms, st.dates(), st.tuples(integers, integers), st.lists(st.one_of(atoms)).map(tuple)]


@st.composite
def samples_of(draw, labels):
    pool = draw(st.lists(labels, min_size=1, max_size=12))
    return random.Random(0).choices(pool, k=draw(st.sampled_from([1, 20, 100, 300])))


def check(samples, values):
    expected = Counter(map(canonical, values))
    counts = evenly.count(samples)
    assert len(counts) == len(expected)
    assert dict(counts.items()) == expected


@pytest.mark.parametrize("labels", [*kinds, st.one_of(kinds)], ids=range(len(kinds) + 1))
@given(data=st.data())
def test_lists_of_any_values(labels, data):
    values = data.draw(samples_of(labels))
    check(values, values)


@given(samples_of(st.text("ab", max_size=3) | st.text("a", max_size=40).map("{}b".format) | texts))
def test_arrow_text(values):
    check(pa.array(["skipped", *values])[1:], values)


@pytest.mark.parametrize("last", [3.0, 2.5, 1e30, np.inf])
def test_a_long_column_of_whole_floats_is_counted_exactly(last):
    values = np.append(np.arange(600.0) % 6, last)
    assert evenly.count(values) == Counter(values.tolist())


def test_long_strings_that_differ_in_one_byte():
    pool = ["a" * at + "b" + "a" * (size - at) for size in range(42) for at in range(size + 1)]
    values = random.Random(0).choices(pool, k=5000)
    check(pa.array(values), values)


def test_text_that_spells_integers_near_64_bits():
    numbers = [*EDGES, -(2**63) + 1, 10**19 - 1, 10**19, 10**20 - 1, 1 - 10**19, -(10**18)]
    check(pa.array(map(str, numbers)), numbers)
    longest = [sign + "9" * digits for sign in ("", "-") for digits in (4299, 4300, 4301)]
    check(pa.array(longest), longest)
    check([*map(str, numbers * 9), *numbers], numbers * 10)


@given(samples_of(st.tuples(texts, st.integers(-(2**63), 2**63 - 1), st.sampled_from("ab"))))
def test_several_columns_are_one_value(rows):
    text, number, category = map(pa.array, zip(*rows, strict=True))
    table = pa.table({"a": text, "b": number, "c": category.dictionary_encode()})
    assert evenly.count(table, column=["a", "b", "c"]) == Counter(map(canonical, rows))


def test_text_that_repeats_only_at_first():
    values = ["same"] * 5000 + [f"id{number}" for number in range(300_000)]
    result = evenly.uniformity(pa.array(values), 2**40, method="collisions")
    assert (result.distinct, result.pairs) == (300_001, 5000 * 4999 // 2)


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.getrandbits(rng.choice([8, 64, 65, 128])),
        lambda rng: rng.getrandbits(rng.choice([60, 128, 129, 256])),
        lambda rng: f"{rng.getrandbits(16):x}",
        lambda rng: "é" * rng.randrange(3) + str(rng.randrange(10**6)),
        lambda rng: rng.randbytes(rng.randrange(4)),
        lambda rng: uuid.UUID(int=rng.getrandbits(20)),
    ],
)
def test_long_lists(make):
    rng = random.Random(0)
    values = [make(rng) for _ in range(20_000)]
    check(values + values[:100], values + values[:100])


def test_equal_values_of_different_types_are_one():
    sevens = [7, "7", 7.0, np.int8(7), np.float32(7), Decimal(7), Fraction(14, 2), np.str_("7")]
    assert evenly.count([*sevens, "07", "7.0", b"7"]) == {7: 8, "07": 1, "7.0": 1, b"7": 1}


def test_integers_never_pass_through_a_float():
    check([2**63 + 1, 2**63, -1, 0.5], [2**63 + 1, 2**63, -1, 0.5])
    frame = {"a": np.array([2**63, 2**63 + 1], np.uint64), "b": np.array([-1, -1])}
    assert evenly.count(frame, column=["a", "b"]) == {(2**63, -1): 1, (2**63 + 1, -1): 1}


def in_chunks(column):
    return pa.chunked_array([column[:7], column[7:7], column[7:]])


FORMS = {
    "tuple": tuple,
    "generator": iter,
    "array": np.array,
    "object array": lambda values: np.array(values, object),
    "masked array": np.ma.array,
    "Counter": Counter,
    "Counts": evenly.count,
    "pandas": lambda values: pd.Series(values, index=range(5, len(values) + 5)),
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "pandas nullable": lambda values: pd.Series(values).convert_dtypes(),
    "pandas index": pd.Index,
    "pandas categories": lambda values: pd.Series(values, dtype="category"),
    "pandas Categorical": pd.Categorical,
    "pandas frame": lambda values: pd.DataFrame({"x": values}),
    "Polars": pl.Series,
    "Polars frame": lambda values: pl.DataFrame({"x": values}),
    "Polars categories": lambda values: pl.Series(map(str, values), dtype=pl.Categorical),
    "Arrow": pa.array,
    "Arrow chunks": lambda values: in_chunks(pa.array(values)),
    "Arrow views": lambda values: pa.array(map(str, values), pa.string_view()),
    "Arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
    "Arrow dictionaries": lambda values: pa.chunked_array(
        pa.array(part).dictionary_encode() for part in (values[:3], values[3:])
    ),
    "Arrow table": lambda values: pa.table({"x": values}),
}
NAMES = ["red", "green", "blue", "a longer name than the others"]
TOKENS = [a + b for a in "abc" for b in "abc"]


def answer(samples, domain, **options):
    result = evenly.uniformity(samples, domain, **options)
    return result.verdict, result.pairs, result.distinct, result.pvalue, result.findings


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_one_result(form):
    rng = random.Random(0)
    for labels, domain in [
        (range(-2, 4), range(-2, 5)),
        (range(30), 32),
        (NAMES, [*NAMES, "unseen"]),
        (NAMES, 5),
        (TOKENS, evenly.Tokens("abcd", 2)),
    ]:
        for rows in (40, 400):
            values = rng.choices(labels, k=rows)
            check(FORMS[form](values), values)
            assert answer(FORMS[form](values), domain) == answer(values, domain)
        if form not in ("Counter", "Counts"):
            assert answer(FORMS[form](values), domain, tuples=2) == answer(values, domain, tuples=2)


@pytest.mark.parametrize("dtype", ["U", "S", ">U5", "T"])
def test_long_arrays_of_text(dtype):
    values = np.array([f"{number % 9000:x}" for number in range(20_000)], dtype)
    check(values, values.tolist())


def test_rarer_containers():
    check(b"abca", [97, 98, 99, 97])
    check(array("h", [-1, -1, 2]), [-1, -1, 2])
    check(range(9, -9, -4), range(9, -9, -4))
    check(range(2**70, 2**70 + 3), range(2**70, 2**70 + 3))
    check({"a": 1, "b": 2}.keys(), "ab")
    check(pl.Series([2**100, 2**100, 1], dtype=pl.Int128), [2**100, 2**100, 1])
    check(pl.Series([[1, 2], [1, 2], [2, 1]]), [(1, 2), (1, 2), (2, 1)])
    check(pl.Series([True, False, True]), [1, 0, 1])
    check(np.array([(1, 2.5), (1, 2.5)], "i4,f8")["f1"], [2.5, 2.5])
    days = [datetime.date(2020, 1, day) for day in (1, 2, 1)]
    check(pa.array(days), days)
    check(np.array(days, "M8[D]"), days)
    suits = list(enum.Enum("Suit", "HEARTS SPADES")) * 2
    check(suits, suits)


def test_a_generator_may_reuse_its_row():
    def shuffles():
        deck = [0, 1, 2]
        for _ in range(4):
            deck.append(deck.pop(0))
            yield deck

    assert evenly.count(shuffles()) == {(1, 2, 0): 2, (2, 0, 1): 1, (0, 1, 2): 1}


def test_wide_values_against_their_domains():
    rng = random.Random(0)
    ids = [uuid.UUID(int=rng.getrandbits(128), version=4) for _ in range(100)] * 2
    assert answer(ids, evenly.UUID4) == answer(list(map(str, ids)), evenly.UUID4)
    numbers = [rng.getrandbits(70) for _ in range(100)] * 2
    assert answer(numbers, range(2**70)) == answer(list(map(str, numbers)), range(2**70))
    with pytest.raises(evenly.InputError, match="index 200 is outside"):
        evenly.uniformity([*numbers, 2**70], range(2**70))


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_columns_counts_and_units_of_a_frame(frame):
    log = frame({"User": ["u", "v", "u", "w"], "arm": ["a", "b", "a", "a"], "n": [2, 0, 3, 1]})
    assert evenly.count(log, column="arm", count_column="n") == {"a": 6}
    assert evenly.count(log, column="arm", unit="user") == {"a": 2, "b": 1}
    assert evenly.count(log, column=["arm", "n"])["a", 3] == 1
    with pytest.raises(
        evenly.InputError, match="'u' has two values: 2 at index 0 and 3 at index 2"
    ):
        evenly.count(log, column="n", unit="user")
    with pytest.raises(evenly.InputError, match=r"no column 'shard'.* 'User' .* 'arm' .* 'n'"):
        evenly.count(log, column="shard")
