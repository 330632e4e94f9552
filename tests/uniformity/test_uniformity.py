import json
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evenly
from evenly import InputError, uniformity
from evenly.domains.syntax.parse import parse_domain
from evenly.questions.uniformity.methods import METHODS
from tests.support.uniform_sources import scattered


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def distinct_values(size, samples, rng):
    return rng.choice(size, samples, replace=False)


def test_a_short_seed_behaves_like_its_own_size(rng):
    result = uniformity(scattered(rng.integers(2**30, size=10**6, dtype=np.uint32)), 2**32)
    assert result.verdict == "fail"
    assert result.effective_size.low < 2**30 < result.effective_size.high < 2**30.4
    assert result.findings[0].check == "collisions"
    assert "behaves like about 2^" in str(result)


def test_a_scrambled_counter_is_too_even():
    result = uniformity(scattered(np.arange(10**6, dtype=np.uint32)), 2**32)
    assert (result.verdict, result.pairs, result.passed) == ("too_even", 0, False)
    assert "0 pairs; a uniform source gives 116 (90 to 145)" in str(result)


def test_one_pair_in_a_sparse_sample_is_no_alarm(rng):
    values = distinct_values(2**32, 10**4, rng)
    values[0] = values[1]
    assert uniformity(values, 2**32).verdict == "inconclusive"
    alone = uniformity(values, 2**32, method="collisions")
    tail, for_order = 1 - math.exp(-math.comb(10**4, 2) / 2**32), 0.01 / 20
    assert alone.pvalue == pytest.approx(tail + for_order, rel=1e-3)
    assert alone.samples_needed == evenly.plan(2**32, method="collisions").samples


def test_two_pairs_on_53_bits_fail(rng):
    values = distinct_values(2**53, 10**5, rng)
    values[:2] = values[2:4]
    assert uniformity(values, 2**53).verdict == "fail"
    assert uniformity(values, 2**53, method="collisions").pvalue == pytest.approx(
        1.54e-13, rel=0.01
    )


@pytest.mark.parametrize("method", ["auto", "collisions"])
def test_shards_that_get_no_keys_are_counted(rng, method):
    result = uniformity(distinct_values(1000, 125, rng).repeat(800), range(1000), method=method)
    assert result.verdict == "fail"
    assert "875 never seen" in str(result)


@pytest.mark.parametrize("keys", [1500, 5500, 100_000])
def test_round_robin_passes_only_if_even_is_allowed(keys):
    shards = np.arange(keys) % 1000
    assert uniformity(shards, 1000).verdict == "too_even"
    assert uniformity(shards, 1000, allow_even=True).verdict == "pass"


def test_round_robin_that_skips_a_shard_fails():
    result = uniformity(np.arange(100_000) % 999, range(1000), allow_even=True)
    assert (result.verdict, result.findings[0].labels) == ("fail", (999,))


def test_a_very_even_sample_of_three_values_has_a_bound():
    assert 0.2 < uniformity([0, 0, 1, 1, 2, 2], range(3)).distance_at_most <= 2 / 3


def test_a_pass_says_what_it_rules_out_and_what_it_did_not_test():
    result = uniformity(evenly.Counts([1010, 980, 1005, 1030, 960, 1015]), 6)
    assert result
    assert (result.findings, result.samples_needed, result.distance_at_least) == ((), None, 0)
    assert 0.01 < result.distance_at_most < 0.05
    assert "within 2.2 points" in str(result)
    assert "order" in str(result)


def test_tolerance_passes_a_small_real_bias():
    counts = {"heads": 502_000_000, "tails": 498_000_000}
    assert uniformity(counts, 2).verdict == "fail"
    assert uniformity(counts, 2, tolerance=0.001).verdict == "fail"
    tolerated = uniformity(counts, 2, tolerance=0.01)
    assert tolerated.verdict == "pass"
    assert tolerated.distance_at_least < 0.002 < tolerated.distance_at_most < 0.0021
    assert "a real bias" in str(tolerated)


@pytest.mark.parametrize("domain", [2, ["heads", "tails"]])
def test_a_biased_coin_names_a_side(domain):
    [finding] = uniformity(["heads"] * 600 + ["tails"] * 400, domain).findings
    assert str(finding) == "'tails' came up 400 times, against 500 expected"
    assert uniformity(["heads"] * 50, domain).findings[0].observed in (0, 50)


def test_one_sample_and_one_value():
    assert uniformity([3], range(1, 7)).verdict == "inconclusive"
    assert uniformity(["a"] * 5, 1).verdict == "pass"


def test_the_largest_counts_and_domains_are_reported():
    assert uniformity({"a": 2**62, "b": 2**61}, 2).pairs > 2**123
    result = uniformity(["a", "b"], 2**100_000)
    assert "no feasible sample" in str(result)
    assert json.loads(json.dumps(result.to_dict()))["domain_size"] == "2^100000"


def test_a_result_survives_pickling(rng):
    result = uniformity(rng.integers(900, size=5000), 1000)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"domain": None}, "never guessed"),
        ({"epsilon": 0}, "epsilon must be"),
        ({"epsilon": math.nan}, "epsilon must be"),
        ({"delta": 1}, "delta must be"),
        ({"power": "high"}, "power must be"),
        ({"tolerance": -1}, "tolerance must be"),
        ({"method": "pearson"}, "method must be one of"),
        ({"scope": "bits"}, "scope must be one of"),
        ({"tuples": 0}, "tuples must be"),
        ({"domain": 2}, "3 distinct values"),
        ({"domain": range(1, 3)}, "index 2"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        uniformity([1, 2, 3], **{"domain": 6, **options})


@settings(max_examples=40)
@given(
    st.lists(st.integers(1, 40) | st.integers(1, 10**9), min_size=1, max_size=8),
    st.sampled_from([0, 0, 1, 50, 2**40]),
    st.sampled_from(["auto", *METHODS]),
    st.sampled_from([0.05, 0.3, 0.8]),
    st.sampled_from([0.3, 0.01, 1e-9]),
)
def test_a_result_agrees_with_itself(counts, unseen, method, epsilon, delta):
    size = len(counts) + unseen
    result = uniformity(evenly.Counts(counts), size, method=method, epsilon=epsilon, delta=delta)
    rejected = result.verdict in ("fail", "too_even")
    assert 0 < result.pvalue <= 1
    assert (result.pvalue <= delta) == rejected == bool(result.findings)
    assert rejected or (result.distance_at_most <= epsilon) == result.passed
    assert result.effective_size.low <= result.effective_size <= result.effective_size.high
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["samples"] == sum(counts)
    assert len(str(result).splitlines()) <= 24


def test_a_header_among_the_labels_is_doubted_in_runs_too(tmp_path):
    (tmp_path / "labels.txt").write_text("colour\nred\nblue\ngreen\n")
    domain = parse_domain(f"@{tmp_path / 'labels.txt'}")
    draws = np.random.default_rng(0).choice(["red", "blue", "green"], 2000).tolist()
    with pytest.raises(evenly.InputError, match="'colour'"):
        evenly.uniformity(draws, domain, tuples=2)
    assert evenly.uniformity(["colour", *draws], domain, tuples=2).verdict == "fail"
