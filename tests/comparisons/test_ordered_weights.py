"""Listed weights get the interval views."""

import pickle
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pytest
from scipy import stats

import evenly
from evenly.questions.identity.ordered import OrderedTest

BELL = stats.norm.pdf(np.linspace(-3, 3, 2000))
BELL /= BELL.sum()


def shifted(samples=3000):
    chances = stats.norm.pdf(np.linspace(-3, 3, 2000), 0.15)
    return np.random.default_rng(0).multinomial(samples, chances / chances.sum())


@pytest.mark.parametrize(("each", "as_text"), [(21, False), (21, True), (50_000, False)])
def test_a_lost_tail_fails_and_is_named(each, as_text):
    weights = [1000] * each + [1] * each
    draws = np.random.default_rng(0).integers(each, size=100_000)
    if as_text:
        weights = {f"v{value}": weight for value, weight in enumerate(weights)}
        draws = np.char.add("v", draws.astype(str))
    result = evenly.identity(draws, weights)
    assert result.verdict == "fail"
    assert result.findings[0].text.startswith(f"the {each:,} lightest values never came up")


@pytest.mark.parametrize(
    "label",
    [
        int,
        lambda at: 3 * at - 50,
        lambda at: at / 4,
        lambda at: Decimal(at) / 100,
        lambda at: f"{at / 100:.2f}",
        lambda at: date(2020, 1, 1) + timedelta(at),
        lambda at: str(date(2020, 1, 1) + timedelta(at)),
        lambda at: timedelta(seconds=at),
    ],
)
def test_values_are_ordered_whatever_their_type_and_however_they_are_listed(label):
    counts, order = shifted(), np.random.default_rng(1).permutation(len(BELL)).tolist()
    result = evenly.identity(
        {label(at): int(counts[at]) for at in order}, {label(at): BELL[at] for at in order}
    )
    assert result.verdict == "fail"
    assert "too high" in result.findings[0].text
    assert result.pvalue == pytest.approx(evenly.identity(evenly.Counts(counts), BELL).pvalue)


def test_labels_follow_their_weights():
    weights = 1 / np.arange(1, 5001)
    flatter = weights**0.96
    counts = np.random.default_rng(0).multinomial(10_000, flatter / flatter.sum())
    names = [f"word {at}" for at in range(len(weights))]
    result = evenly.identity(
        dict(zip(names, counts.tolist(), strict=True)), dict(zip(names, weights, strict=True))
    )
    assert result.findings[0].text.startswith("the lighter values came up too often")
    assert not any("by value" in name for name in result.to_dict()["views"])


def test_a_single_value_is_still_named_alone():
    counts = np.random.default_rng(0).multinomial(20_000, BELL)
    counts[700] += 200
    assert [each.labels for each in evenly.identity(evenly.Counts(counts), BELL).findings] == [
        (700,)
    ]


def test_a_shift_past_the_listed_values_of_a_law_keeps_its_direction():
    draws = np.random.default_rng(0).poisson(850, 1000)
    assert "too low" in evenly.identity(draws, stats.poisson(1000)).findings[0].text


def test_a_small_sample_that_moved_far_is_not_called_wider():
    rng = np.random.default_rng(0)
    result = evenly.closeness(rng.normal(size=100_000), rng.normal(10, 1, 300))
    assert result.findings[0].text.startswith("the values moved up")
    assert "spread" not in [finding.check for finding in result.findings]


def test_a_handful_of_values_pay_nothing():
    test = OrderedTest(np.array([60, 25, 15]), evenly.Weights([7, 2, 1]))
    assert not test.views
    assert test.pvalue == test.whole.pvalue < 1


def test_a_correct_source_seldom_fails():
    """The margin is three standard errors."""
    weights, rng = evenly.Weights(BELL), np.random.default_rng(0)
    runs = (evenly.Counts(rng.multinomial(10**6, BELL)) for _ in range(100))
    assert sum(evenly.identity(run, weights, delta=0.1).verdict == "fail" for run in runs) <= 19


def test_an_interval_bounds_the_distance_and_the_result_is_drawn_and_stored():
    result = evenly.identity(evenly.Counts(shifted(20_000)), BELL, tolerance=0.02)
    assert result.verdict == "fail"
    assert 0.02 < result.distance_at_least < 0.06
    assert result.panels()[0].title == "The samples by value"
    evenly.plot(result).draw_without_rendering()
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_a_live_test_names_the_pattern():
    monitor = evenly.Monitor(weights=BELL)
    result = monitor.update(evenly.Counts(shifted(6000)))
    assert result.verdict == "fail"
    assert "too high" in result.findings[0].text


@pytest.mark.parametrize("size", [400, 5000])
@pytest.mark.parametrize("label", [lambda i: i / 7, lambda i: date(2000, 1, 1) + timedelta(i)])
def test_equal_weights_on_a_list_are_checked_in_the_order_of_the_values(size, label):
    rng = np.random.default_rng(0)
    listed = [label(i) for i in rng.permutation(size).tolist()]
    leaning = np.linspace(0.7, 1.3, size)
    draws = [label(i) for i in rng.choice(size, 2500, p=leaning / size).tolist()]
    result = evenly.identity(draws, dict.fromkeys(listed, 1))
    assert result.verdict == "fail"
    assert result.findings[0].check in ("intervals", "tails")
    assert result.pvalue == evenly.uniformity(draws, listed, allow_even=True, order=False).pvalue


def test_equal_weights_on_a_list_fail_no_more_than_delta_allows():
    rng, listed = np.random.default_rng(0), [i / 7 for i in range(14)]
    weights = evenly.Weights(dict.fromkeys(listed, 1))
    tables = rng.multinomial(200, weights.probabilities, 300).tolist()
    results = (
        evenly.identity(dict(zip(listed, each, strict=True)), weights, delta=0.2) for each in tables
    )
    assert sum(result.verdict == "fail" for result in results) < 60 + 3 * 7
