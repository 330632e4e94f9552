import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenly.core.profile import Profile
from evenly.live.martingale import UniformMartingale, WeightedMartingale
from evenly.live.schedule import Schedule


def profile(counts):
    return Profile.of_mapping(Counter(map(int, counts)))


def weighted(chances, counts):
    martingale = WeightedMartingale(np.array(chances), 0.1)
    martingale.add(np.arange(len(counts)), np.array(counts))
    return martingale.now().nats


@pytest.mark.parametrize("chances", [(0.5, 0.5), (0.5, 0.3, 0.2), (0.99999, 0.00001)])
def test_the_mean_over_all_samples_is_one(chances):
    samples, mean = 40, 0.0
    for counts in itertools.product(range(samples + 1), repeat=len(chances)):
        if sum(counts) == samples:
            log_chance = math.lgamma(samples + 1) + sum(
                count * math.log(p) - math.lgamma(count + 1)
                for count, p in zip(counts, chances, strict=True)
            )
            mean += math.exp(log_chance + weighted(chances, counts))
    assert mean == pytest.approx(1, abs=1e-9)


@given(
    st.lists(st.integers(1, 10**6), min_size=1, max_size=6),
    st.sampled_from([6, 1000, 2**32, 2**122]),
    st.sampled_from([1e-6, 0.01, 0.1, 0.9]),
)
def test_one_more_sample_leaves_the_mean_where_it_was(counts, size, epsilon):
    evidence = UniformMartingale(size, epsilon).of_profile
    before = evidence(profile(counts))
    steps = [(1, [*counts[:i], counts[i] + 1, *counts[i + 1 :]]) for i in range(len(counts))]
    steps.append((size - len(counts), [*counts, 1]))
    mean = sum(
        values / size * math.exp(evidence(profile(after)) - before)
        for values, after in steps
        if values
    )
    assert mean == pytest.approx(1, abs=1e-5)


def test_pooled_weights_keep_the_mean():
    chances = 1 / np.arange(1, 401)
    chances /= chances.sum()
    counts = np.random.default_rng(0).multinomial(300, chances[::-1])
    before, steps = weighted(chances, counts), np.eye(400, dtype=int)
    ratios = [math.exp(weighted(chances, counts + step) - before) for step in steps]
    assert chances @ ratios == pytest.approx(1, abs=1e-8)


@pytest.mark.parametrize("each", [10**6, 10**12, 10**17])
def test_rounding_makes_no_evidence_out_of_huge_counts(each):
    assert UniformMartingale(6, 0.1).of_profile(Profile((each,), (6,))) < 0


def test_a_vast_domain_fails_on_one_pair_and_not_without():
    evidence = UniformMartingale(2**5000, 0.1).of_profile
    assert evidence(Profile((1,), (10**6,))) <= 0
    assert evidence(Profile((1, 2), (10**6, 1))) > 100


@given(st.integers(1, 10**4) | st.integers(1, 2**80), st.sampled_from([1, 6, 1000]))
def test_the_looks_share_out_each_error_once(anchor, stride):
    looks = Schedule(anchor, stride).looks
    sizes = [look.samples for look in looks]
    assert sizes == sorted(set(sizes))
    assert sizes[-1] > 2**62
    assert sum(look.alarm_share for look in looks) <= 1
    assert sum(look.miss_share for look in looks) <= 1
    assert all(look.samples >= anchor for look in looks if look.may_pass)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 10**6), min_size=2, max_size=8).filter(any))
def test_the_quick_bound_hides_no_evidence(counts):
    size = len(counts)
    unequal = WeightedMartingale(np.arange(1, size + 1) / (size * (size + 1) / 2), 0.1)
    unequal.add(np.arange(size), np.array(counts))
    for evidence in (
        UniformMartingale(size, 0.1).at(profile(filter(None, counts))),
        unequal.now(),
    ):
        assert evidence.reaches(evidence.nats)
