"""Dependence that shows only after the first chance to pass."""

import itertools
import pickle

import numpy as np
import pytest

import evenly
from evenly import Monitor, watch


def randu(seed, size):
    while True:
        seed = seed * 65539 % 2**31
        yield seed * size >> 31


def test_stored_workers_that_share_a_seed_do_not_pass_on_the_first_worker(rng):
    result = watch(np.tile(rng.integers(6, size=2500), 4), range(6))
    assert (result.verdict, result.order) == ("fail", "dependent")
    assert "repeat from index 2,500" in result.findings[0].text


def test_a_bad_value_beyond_a_pass_is_not_read(rng):
    assert watch(np.append(rng.integers(6, size=5000), 9), range(6)).passed


def test_a_pass_waits_while_the_order_is_in_doubt():
    results = [watch(randu(seed, 100), range(100)) for seed in range(12345, 12385, 2)]
    assert sum(result.order == "dependent" for result in results) >= 15


@pytest.mark.parametrize("power", [0, 2])
def test_a_correct_source_seldom_waits(rng, power):
    weights = np.arange(1.0, 101) ** -power
    sampler = evenly.batched(lambda size: rng.choice(100, size, p=weights / weights.sum()))
    results = [watch(sampler, weights=weights) for _ in range(40)]
    assert sum(result.samples > result.decided_at for result in results) <= 4


@pytest.mark.parametrize("size", [20, 24, 40])
def test_a_narrow_range_is_sliced_finely_enough_for_triples(size):
    samples = list(itertools.islice(randu(12345, size), 10_000))
    assert evenly.uniformity(samples, range(size)).order == "dependent"


@pytest.mark.parametrize("batch", [700, 5000, 100_000])
def test_a_monitor_finds_a_dependence_that_starts_late(rng, batch):
    monitor = Monitor(range(2))
    assert monitor.update(rng.integers(2, size=2_000_000)).order == "clean"
    monitor = pickle.loads(pickle.dumps(monitor))
    for _ in range(-(-35_000 // batch)):
        result = monitor.update(np.arange(batch) % 2)
    assert (result.verdict, result.order) == ("fail", "dependent")
    assert "0 and 1 alternate" in result.findings[0].text


def test_the_first_long_batch_settles_whether_batches_are_sorted(rng):
    monitor = Monitor(range(2**32))
    monitor.update(np.sort(rng.integers(2**32, size=100)))
    assert "sorted" in str(monitor.update(rng.integers(2**32, size=100)))
