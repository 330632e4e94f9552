import json
import pickle
import random

import numpy as np
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st

import evenly
from evenly import InputError, Monitor
from evenly.tails.subsample import random_share

DIE = range(1, 7)
SPLIT = {"a": 5, "b": 3, "c": 2}


@settings(max_examples=12)
@given(
    st.lists(st.integers(0, 1500), max_size=8),
    st.sampled_from([DIE, 6, dict.fromkeys(DIE, 1) | {1: 1.1}]),
)
def test_the_result_does_not_depend_on_the_batches(cuts, reference):
    rolls = np.random.default_rng(0).integers(1, 7, 1500)
    monitor = Monitor(reference)
    for batch in np.split(rolls, sorted(cuts)):
        monitor.update(batch)
    assert monitor.result.passed
    assert monitor.result.to_dict() == Monitor(reference).update(rolls.tolist()).to_dict()


@pytest.mark.parametrize(
    ("domain", "draw"),
    [
        (range(5000), lambda r: r.randrange(300)),
        (256, lambda r: r.choice([0, 255, 256, 257])),
        (2**64, lambda r: r.randrange(300) * 2**55 - 7),
        (range(2**128), lambda r: r.randrange(300) << 110),
        (
            10**6,
            lambda r: r.choice([r.randrange(90), str(r.randrange(99)), "07", (1, 2), 0.5, b"x"]),
        ),
        (evenly.Tokens("abc", 30), lambda r: "a" * 25 + "".join(r.choices("abc", k=5))),
        (evenly.Permutations(6), lambda r: r.sample(range(6), 6)),
    ],
)
def test_it_counts_as_the_fixed_test_does(domain, draw):
    source, monitor = random.Random(0), Monitor(domain)
    values = [draw(source) for _ in range(400)]
    for start in range(0, 400, 130):
        result = monitor.update(values[start : start + 130])
    fixed = evenly.uniformity(values, domain)
    assert (result.samples, result.distinct, result.pairs) == (400, fixed.distinct, fixed.pairs)


def test_a_pass_stands_until_a_fail_and_a_fail_for_ever(rng):
    monitor = Monitor(DIE)
    assert monitor.result.verdict == "inconclusive"
    passed = monitor.update(rng.integers(1, 7, 2000))
    assert passed.passed
    assert passed.distance_at_most <= 0.1
    failed = monitor.update([6] * 300)
    assert failed.verdict == "fail"
    assert failed.findings[0].labels == (6,)
    later = monitor.update([1, 2, 3, 4, 5] * 300)
    assert (later.verdict, later.decided_at) == ("fail", failed.decided_at)
    assert later.pvalue <= 0.01


@pytest.mark.parametrize("reference", [range(100), dict(enumerate(range(1, 101)))])
def test_a_result_never_changes(rng, reference):
    values = rng.choice(100, 300, p=np.arange(1, 101) / 5050)
    monitor = Monitor(reference)
    early = monitor.update(values)
    monitor.update(np.zeros(3000, int))
    assert early.to_dict() == Monitor(reference).update(values).to_dict()
    assert str(pickle.loads(pickle.dumps(early))) == str(early)
    json.dumps(monitor.result.to_dict(), allow_nan=False)


@pytest.mark.parametrize("reference", [6, range(2**40), dict(enumerate([1, 2, 2, 2, 2, 1]))])
def test_a_pickled_monitor_carries_on(rng, reference):
    monitor, (first, second) = Monitor(reference), rng.integers(6, size=(2, 100))
    monitor.update(first)
    copy = pickle.loads(pickle.dumps(monitor))
    assert copy.update(second).to_dict() == monitor.update(second).to_dict()


def test_the_last_batch_counts_at_once(rng):
    monitor = Monitor(range(2**64))
    monitor.update(rng.integers(2**64, size=5000, dtype=np.uint64))
    assert monitor.update([7, 7]).verdict == "fail"


def test_a_refused_batch_leaves_no_trace():
    monitor = Monitor(DIE)
    monitor.update([1, 2])
    with pytest.raises(InputError, match="7 at index 900"):
        monitor.update([1] * 900 + [7])
    assert monitor.update([3]).to_dict() == Monitor(DIE).update([1, 2, 3]).to_dict()


def test_counts_need_no_order():
    assert Monitor(weights=SPLIT).update({"a": 5040, "b": 2990, "c": 1970}).passed
    assert Monitor(DIE).update(evenly.Counts({1: 980, 2: 1030, 3: 990, 4: 1041, 5: 970, 6: 989}))
    result = Monitor(weights=[1, 1, 1]).update(evenly.Counts([0, 500, 500]))
    assert result.findings[0].text == "0 never came up, against 333 expected"


def test_sorted_samples_get_a_hint():
    result = Monitor(weights=SPLIT).update(["a"] * 500 + ["b"] * 300 + ["c"] * 200)
    assert "order drawn" in str(result)


def test_a_random_share_is_hypergeometric(rng):
    counts = np.array([3, 5, 12])
    shares = np.array([random_share(counts, 7, rng) for _ in range(3000)])
    assert (shares.sum(axis=1) == 7).all()
    expected = 3000 * scipy.stats.hypergeom(20, 3, 7).pmf(range(4))
    assert scipy.stats.chisquare(np.bincount(shares[:, 0]), expected).pvalue > 1e-4
    vast = np.array([2**61, 0, 2**60, 1])
    for size in 3000, 10**16, 3 * 2**60 - 3000:
        share = random_share(vast, size, rng)
        smaller = share if size < 2**60 else vast - share
        assert share.sum() == size
        assert smaller[0] / smaller.sum() == pytest.approx(2 / 3, abs=0.04)  # 4.6 deviations.


def test_the_share_that_a_checkpoint_takes_from_counts_is_a_fair_sample(rng, monkeypatch):
    scores = []

    def noted(counts, size, generator):
        share = random_share(counts, size, generator)
        scores.append((share - size * counts / counts.sum())[0])
        return share

    monkeypatch.setattr("evenly.live.run.random_share", noted)
    for counts in rng.multinomial(210, [0.5, 0.3, 0.2], 200):
        Monitor(weights=[5, 3, 2]).update(evenly.Counts(counts))
    assert abs(np.mean(scores)) < 4 * np.std(scores) / np.sqrt(len(scores))


def test_checkpoints_take_the_plain_bound(rng, monkeypatch):
    inverted = []
    target = "evenly.questions.comparison.table_test.fourier_tail"
    monkeypatch.setattr(target, lambda *given, few: inverted.append(given))
    weights = 1 / np.arange(1, 1001)
    biased = weights * (1 + 0.1 * (-1) ** np.arange(1000))
    samples = rng.choice(1000, 60_000, p=biased / biased.sum())
    assert Monitor(weights=weights).update(samples).verdict == "fail"
    assert len(inverted) <= 1  # For the findings.


def test_a_single_value_passes_at_any_count():
    assert Monitor(["a"]).update({"a": 2_070_178_249_901}).passed
    assert all(Monitor(["a"]).update({"a": 3**power}).passed for power in range(20, 39))


def test_a_value_of_weight_zero_is_named_before_larger_faults():
    monitor = Monitor(weights={"a": 4, "b": 3, "c": 2, "d": 1, "z": 0})
    assert monitor.update({"a": 10**6, "z": 1}).findings[0].labels == ("z",)


def test_a_value_of_weight_zero_fails_and_a_rare_one_does_not():
    result = Monitor(weights={"a": 2, "b": 1, "c": 0}).update(["a", "c"])
    assert result.findings[0].text == "'c' has weight 0, but came up 1 time"
    assert Monitor(weights=[1, 1e-5], delta=1e-9).update([1] + [0] * 999).verdict != "fail"


def test_a_tolerance_spares_a_small_bias_only():
    counts, weights = {"a": 948_000, "b": 52_000}, {"a": 95, "b": 5}
    assert Monitor(weights=weights).update(counts).verdict == "fail"
    assert Monitor(weights=weights, tolerance=0.01).update(counts).passed
    result = Monitor(weights=weights, tolerance=0.0005).update(counts)
    assert result.verdict == "fail"
    assert 0.0005 < result.distance_at_least < 0.002


def test_the_history_stays_short(rng):
    monitor = Monitor(weights=SPLIT)
    for _ in range(600):
        result = monitor.update(dict(zip(SPLIT, rng.multinomial(50, [0.5, 0.3, 0.2]), strict=True)))
    assert len(result.history) < 150
    assert result.history[-1] == (30_000, result.statistic)


def test_a_view_of_your_own_is_tested(rng):
    values = rng.integers(2**40, size=3000)
    view = evenly.View("modulo 23", lambda value: value % 23, [1] * 23)
    result = Monitor(range(2**40), views=view).update(values[values % 23 > 0])
    assert result.verdict == "fail"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Monitor(), "state the domain"),
        (lambda: Monitor(DIE, weights=SPLIT), "not both"),
        (lambda: Monitor(DIE, scope="bits"), "scope must be"),
        (lambda: Monitor(DIE, delta=0), "delta must be"),
        (lambda: Monitor(2).update(["a", "b", "c"]), "3 distinct values"),
        (lambda: Monitor(weights=SPLIT).update(["d"]), "must list every value"),
        (lambda: Monitor(DIE).update({1: 2**62, 2: 1}), "add up to more"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("values", [1000, 20_000])
def test_rounding_does_not_fail_huge_counts(rng, values):
    mean = 4 * 10**18 // values
    for _ in range(3):
        counts = mean + rng.normal(0, mean**0.5, values).astype(np.int64)
        assert Monitor(values).update(evenly.Counts(counts)).passed


@pytest.mark.parametrize("empty", ["", b""])
def test_an_empty_label_is_counted(empty):
    result = Monitor(100).update([empty] * 40 + ["a"])
    assert (result.samples, result.distinct, result.findings[0].labels) == (41, 2, (empty,))


@pytest.mark.parametrize("reference", [{"domain": range(3)}, {"domain": 3}, {"weights": [2, 1, 1]}])
def test_a_result_that_is_read_late_is_that_of_its_own_time(reference, rng):
    first, second = rng.integers(3, size=(2, 37))
    monitor = Monitor(**reference)
    unread = monitor.update(first)
    monitor.update(second)
    expected = Monitor(**reference).update(first)
    for result in unread, pickle.loads(pickle.dumps(unread)):
        assert (str(result), result.to_dict()) == (str(expected), expected.to_dict())
