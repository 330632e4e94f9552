from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenly.core.profile import Profile
from evenly.counting import running
from evenly.counting.running import RunningCounts


def labels(keys):
    return keys.tolist() if keys.ndim == 1 else list(map(tuple, keys.tolist()))


def check(counts, batches):
    expected = Counter()
    for keys, weights in batches:
        counts.add(keys, weights)
        for index, label in enumerate(labels(keys)):
            expected[label] += 1 if weights is None else int(weights[index])
        assert counts.profile == Profile.of_mapping(Counter(expected.values()))
    for least in (1, 2):
        found = counts.counted(least)
        wanted = {label: count for label, count in expected.items() if count >= least}
        assert dict(zip(labels(found.keys), found.counts.tolist(), strict=True)) == wanted


ROWS = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 2**40)), min_size=1)


@given(st.lists(st.tuples(ROWS, st.booleans()), min_size=1), st.sampled_from([41, 5000, None]))
def test_any_batches_give_the_counts_of_a_counter(batches, below):
    arrays = [(np.array(rows).T, weighted) for rows, weighted in batches]
    given_batches = [
        (keys.copy(), counts if weighted else None) for (keys, counts), weighted in arrays
    ]
    check(RunningCounts(below), given_batches)


@pytest.mark.parametrize("width", [None, 13])
def test_the_table_is_exact_as_it_grows(monkeypatch, width):
    monkeypatch.setattr(running, "_LARGEST_DICTIONARY", 300)
    rng = np.random.default_rng(0)
    pool = rng.integers(2**32, size=30_000, dtype=np.uint32)
    pool[0] = 0
    if width:  # Rows that differ only in their last two bytes.
        pool = np.pad(pool.view(np.uint8).reshape(-1, 4)[:, :2], ((0, 0), (width - 2, 0)))
    batches = [(pool[rng.integers(size * 2, size=size)], None) for size in (200, 200, 3000, 15_000)]
    batches.append((pool[:1].repeat(50, axis=0), np.arange(1, 51)))
    check(RunningCounts(), batches)


def test_a_bitmap_takes_over_and_stays_exact(monkeypatch):
    monkeypatch.setattr(running, "_LARGEST_DICTIONARY", 300)
    rng, counts = np.random.default_rng(0), RunningCounts(2**23)
    pool = np.append(rng.integers(2**23, size=40_000), [0, 2**23 - 1]).astype(np.uint32)
    batches = [(rng.choice(pool, size), None) for size in (200, 5000, 30_000, 5000)]
    check(counts, [*batches, (pool[-900:].repeat(2), rng.integers(1, 4, 1800))])
    assert isinstance(counts._store, running._Bitmap)


def test_a_count_in_the_table_may_pass_32_bits(monkeypatch):
    monkeypatch.setattr(running, "_LARGEST_DICTIONARY", 0)
    keys = np.array([7, 2**31], np.uint32)
    check(RunningCounts(), [(keys, np.array([2**31, 1]))] * 3)


def test_the_keys_that_are_said_to_fit_do(monkeypatch):
    monkeypatch.setattr(running, "_LARGEST_DICTIONARY", 0)
    memory, counts = 12 << 20, RunningCounts()
    for keys in np.array_split(np.arange(running.capacity(4, memory), dtype=np.uint32), 50):
        counts.add(keys)
    assert memory / 3 < 1.5 * counts._store._slots.nbytes <= memory
