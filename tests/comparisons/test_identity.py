import json
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import evenly
from evenly import Counts, InputError, identity

SPLIT = {"a": 5, "b": 3, "c": 2}


def test_an_empty_arm_is_named():
    for weights in ({"a": 1, "b": 1, "c": 1}, SPLIT):
        result = identity({"a": 0, "b": 500, "c": 500}, weights)
        assert result.verdict == "fail"
        assert result.findings[0].labels == ("a",)


def test_a_small_sure_difference_fails_unless_tolerated():
    counts, weights = {"old": 948_000, "new": 52_000}, {"old": 95, "new": 5}
    result = identity(counts, weights)
    assert result.verdict == "fail"
    assert 0.001 < result.distance_at_least < 0.002 < result.distance_at_most < 0.004
    assert identity(counts, weights, tolerance=0.01).passed
    assert identity(counts, weights, tolerance=0.0005).verdict == "fail"


def test_a_rare_value_may_turn_up_once():
    counts, weights = [500, 499, 1], [0.5, 0.5 - 1e-5, 1e-5]
    result = identity(Counts(counts), weights, delta=1e-9)
    assert result.verdict != "fail"
    assert result.pvalue > 0.005
    assert stats.chisquare(counts, 1000 * np.array(weights)).pvalue < 1e-9


@pytest.mark.parametrize("values", [2, 100])
def test_a_value_of_weight_zero_fails_by_name(values):
    weights = {**dict.fromkeys(range(values), 1), "retired": 0}
    counts = dict.fromkeys(range(values), 10_000)
    assert identity(counts, weights).passed
    result = identity({**counts, "retired": 1}, weights)
    assert result.verdict == "fail"
    assert "'retired' has weight 0" in str(result.findings[0])
    json.dumps(result.to_dict(), allow_nan=False)


def test_weights_are_normalised_and_the_report_says_so():
    result = identity(Counts([100, 60, 40]), [99.86, 59.916, 39.944])
    assert "sum to 199.72 and were normalised" in str(result)
    assert result.pvalue == pytest.approx(1)
    assert "normalised" not in str(identity(Counts([100, 60, 40]), [0.5, 0.3, 0.2]))


def test_an_unlisted_value_is_an_error():
    with pytest.raises(InputError, match="'d' at index 2"):
        identity(["a", "b", "d"], SPLIT)
    with pytest.raises(InputError, match="3 at index 5000"):
        identity(np.append(np.arange(5000) % 3, 3), [5, 3, 2])
    with pytest.raises(InputError, match="-1 at index 0"):
        identity(np.append(-1, np.arange(5000) % 3), [5, 3, 2])


def test_equal_weights_are_a_test_of_uniformity():
    samples = np.arange(6000) % 6
    expected = evenly.uniformity(samples, range(6), allow_even=True, epsilon=0.2).to_dict()
    assert identity(samples, [2.5] * 6, epsilon=0.2).to_dict().items() >= expected.items()


def test_a_perfect_split_passes_and_states_its_bound():
    result = identity({"a": 500, "b": 300, "c": 200}, SPLIT)
    assert result.passed
    assert "within 3.8 points of its weight" in dict(result.rows())["rules out"]
    assert "order" in str(result)


def test_every_form_of_the_samples_gives_one_result():
    rng = np.random.default_rng(0)
    weights = evenly.Weights(np.arange(1, 61))
    samples = rng.choice(60, 3000, p=weights.probabilities)
    frame = pd.DataFrame({"value": samples, "user": np.arange(3000)})
    results = [
        identity(rng.permutation(samples).astype(np.uint8), weights),
        identity(map(str, samples), weights),
        identity(evenly.count(samples), weights),
        identity(pd.concat([frame, frame]), weights, column="value", unit="user"),
    ]
    assert all(result.to_dict() == identity(samples, weights).to_dict() for result in results)


def test_the_values_that_moved_most_come_with_their_shares():
    weights = np.arange(100, 200)
    counts = 10 * weights
    counts[[7, 70]] += [600, -600]
    result = identity(Counts(counts), weights)
    assert [finding.labels for finding in result.findings] == [(7,), (70,)]
    assert result.moved[0].observed_share == pytest.approx(1670 / counts.sum())
    assert result.moved[0].expected_share == pytest.approx(107 / weights.sum())


def test_the_samples_needed_are_enough():
    result = identity({"a": 26, "b": 14, "c": 10}, SPLIT)
    assert result.verdict == "inconclusive"
    rng = np.random.default_rng(0)
    tables = rng.multinomial(result.samples_needed, [0.5, 0.3, 0.2], 300)
    verdicts = [
        identity(Counts(table), [5, 3, 2], delta=1e-9, power=0.99).verdict for table in tables
    ]
    assert verdicts.count("pass") >= 290
    assert result.samples_needed < 1500


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 1, 3, 50, 10**6, 10**16]),
            st.sampled_from([0, 1e-300, 1e-9, 0.3, 1, 7]),
        ),
        min_size=1,
        max_size=60,
    ).filter(lambda rows: all(map(any, zip(*rows, strict=True))))
)
def test_any_table_gives_a_consistent_result(rows):
    counts, weights = zip(*rows, strict=True)
    result = identity(Counts(counts), weights)
    assert 0 < result.pvalue <= 1
    assert (result.verdict == "fail") == (result.pvalue <= 0.01)
    assert 0 <= result.distance_at_least <= result.distance_at_most <= 1
    assert bool(result.findings) == (result.verdict == "fail")
    assert math.isfinite(result.statistic)
    assert "nan" not in str(result) + json.dumps(result.to_dict(), allow_nan=False)


def test_weights_whose_sum_overflows_are_not_said_to_sum_to_infinity():
    result = evenly.identity([0, 1, 2], [1e308, 1e308, 5e307])
    assert "sum to over 1e308" in str(result)
