"""Arrays of numbers, against collections.Counter."""

import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import evenly
from evenly.core.profile import Profile
from evenly.counting import numbering
from evenly.counting.dispatch import profile_of

pytestmark = pytest.mark.usefixtures("either_path")

INTEGER_TYPES = [f"{order}{kind}{size}" for order in "<>" for kind in "iu" for size in (1, 2, 4, 8)]
ROWS = 150_000


def check(array):
    before = array.copy()
    rows = array.tolist()
    expected = Counter(map(tuple, rows) if array.ndim == 2 else rows)
    counts = evenly.count(array)
    assert len(counts) == len(expected)
    assert dict(counts.items()) == expected
    result = evenly.uniformity(array, 2**200, method="collisions")
    assert result.distinct == len(expected)
    assert result.pairs == sum(n * (n - 1) // 2 for n in expected.values())
    assert np.array_equal(array, before)


@given(st.sampled_from([*INTEGER_TYPES, "?"]).flatmap(lambda t: arrays(t, st.integers(1, 400))))
def test_any_integer_type(array):
    check(array)


@given(st.data(), st.sampled_from(["f2", "f4", ">f8"]))
def test_any_float_type(data, dtype):
    check(data.draw(arrays(dtype, st.integers(1, 300), elements={"allow_nan": False})))


@given(st.data(), st.sampled_from(["u1", "i2", ">u4", "i8", "u8"]))
def test_rows_are_single_values(data, dtype):
    check(data.draw(arrays(dtype, st.tuples(st.integers(1, 60), st.integers(2, 11)))))


@pytest.mark.parametrize("dtype", INTEGER_TYPES)
def test_both_ends_of_a_type_read_only_and_strided(dtype):
    held = np.iinfo(dtype)
    steps = np.random.default_rng(0).integers(20, size=6000).tolist()
    low, high = [held.min + step for step in steps], [held.max - step for step in steps]
    for values in (low, high, low + high):
        array = np.array(values, dtype)
        array.flags.writeable = False
        check(array)
        check(array[::-3])


SHAPES = {
    "spread": lambda values: values,
    "one value half the time": lambda values: np.where(values & 1, values, 12345),
    "one value always": lambda values: values * 0 + 2**63,
    "sorted runs": lambda values: np.sort((values >> 44).reshape(10, -1)).ravel(),
    "multiples of 2^20": lambda values: values >> 46 << 20,
    "only the top bits vary": lambda values: values >> 48 << 48,
    "every value twice": lambda values: np.tile(values[: ROWS // 2], 2),
    "a counter": lambda values: np.arange(ROWS),
    "narrow": lambda values: values % 1000,
    "narrow but for one": lambda values: np.append(values % 1000, np.uint64(2**60)),
    "narrow but for a near one": lambda values: np.append(values % 1000, np.uint64(3000)),
    "32 bits": lambda values: (values >> 36).astype(np.uint32),
    "rows": lambda values: (values % 40).astype(np.uint8).reshape(-1, 3),
    "wide rows, a few repeated": lambda values: np.append(values, values[:30]).reshape(-1, 3),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_long_and_skewed(shape):
    array = SHAPES[shape](np.random.default_rng(0).integers(2**64, size=ROWS, dtype=np.uint64))
    expected = Counter(map(bytes, array) if array.ndim == 2 else array.tolist())
    assert profile_of(array).as_mapping() == Counter(expected.values())
    [counted] = evenly.count(array).batches()
    [labels] = counted.columns
    labels = map(bytes, labels.astype(array.dtype)) if array.ndim == 2 else labels.tolist()
    assert dict(zip(labels, counted.counts.tolist(), strict=True)) == expected


def test_rows_that_share_a_hash_stay_apart():
    rows = np.random.default_rng(0).integers(3, size=(500, 4))
    numbers, examples = numbering.number_rows(rows, rows[:, 0].astype(np.uint64))
    assert np.array_equal(rows[examples[numbers]], rows)
    assert len(examples) == len(set(map(tuple, rows.tolist())))


def test_pairs_do_not_overflow():
    counts = evenly.Counts([2**61, 2**61 + 1])
    assert evenly.uniformity(counts, 2).pairs == 2**122
    assert Profile.of_counts(np.array([2**62] * 100)).samples == 100 * 2**62


@pytest.mark.parametrize("domain", [2**64, range(-(2**63), 2**63)])
def test_memory_beyond_the_input_is_bounded(domain):
    values = np.random.default_rng(0).integers(-(2**63), 2**63, size=2 * 10**6)
    evenly.uniformity(values, domain, method="collisions")
    tracemalloc.start()
    evenly.uniformity(values, domain, method="collisions")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= 1.5 * values.nbytes


def test_a_wide_histogram_carries_past_a_byte(either_path):
    rng = np.random.default_rng(0)
    values = np.concatenate([rng.integers(200_000, size=10**6), rng.integers(40, size=10**5)])
    [counted] = evenly.count(values).batches()
    assert np.array_equal(
        [counted.columns[0], counted.counts], np.unique(values, return_counts=True)
    )
