import copy
import itertools
import math
import pickle
import random

import numpy as np
import pytest
from scipy.stats import binom

import evenly
from evenly import Monitor
from evenly.core.batch import Batch
from evenly.core.settings import Settings
from evenly.live.change import ChangeDetector
from evenly.live.sets import Slices
from evenly.live.start import start_run
from tests.support.changes import delay


def test_an_outage_after_a_long_history_fails_and_is_dated(rng):
    result, taken = delay(rng, batch=10_000, share=1.0)
    assert (result.verdict, taken, result.changed_at) == ("fail", 10_000, 10**7)
    assert result.findings[0].text.startswith("a change began after about 10,000,000 samples: 'a'")
    assert "since about sample 10,000,000" in result.headline()
    assert 0.45 < result.distance_at_least < 0.5
    assert result.panels()[0].title == "When it changed"
    assert len(evenly.plot(result).axes) > 1


@pytest.mark.parametrize("history", [10**4, 10**7, 10**15])
def test_a_small_shift_shows_as_soon_at_any_age(rng, history):
    for _ in range(5):
        monitor = Monitor(weights=[1, 1])
        heads = int(rng.binomial(history, 0.5))
        monitor.update({0: heads, 1: history - heads})
        for heads in rng.binomial(5000, 0.55, 3).tolist():
            result = monitor.update({0: heads, 1: 5000 - heads})
        assert result.verdict == "fail"


def shuffles(rng, size, fixed=0):
    rows = np.tile(np.arange(12), (size, 1))
    rows[:, fixed:] = rng.permuted(rows[:, fixed:], axis=1)
    return rows


def tokens(rng, size, alphabet):
    return rng.choice(list(alphabet), (size, 16)).view("U16").ravel().tolist()


ZIPF = 1 / np.arange(1, 10_001) / (1 / np.arange(1, 10_001)).sum()
SCATTERED = np.random.default_rng(1).permutation(10**4)
LATE_FAULTS = {
    "a dead value": (range(50), lambda r, n, bad: r.integers(50 - bad, size=n), "49 came up"),
    "a bare size": (3, lambda r, n, bad: r.choice(list("xyz")[bad:], n).tolist(), "'x' came up"),
    "a lost range": (2**32, lambda r, n, bad: r.integers(2**32 >> bad, size=n), "values from 0"),
    "a stuck bit": (range(2**40), lambda r, n, bad: r.integers(2**40, size=n) | bad << 9, "bit 9"),
    "floats": (evenly.Floats(), lambda r, n, bad: r.integers(2**53 >> bad, size=n) / 2**53, "0.0"),
    "shuffles": (evenly.Permutations(12), shuffles, "item 0 in position 1"),
    "tokens": (evenly.Tokens("abcd", 16), lambda r, n, bad: tokens(r, n, "abcd"[bad:]), "'a'"),
    "a lost tail": (
        dict(enumerate(ZIPF)),
        lambda r, n, bad: r.choice(10**4, n, p=ZIPF) % (10**4 >> bad),
        "values from",
    ),
    "a scattered tenth": (
        range(10**4),
        lambda r, n, bad: SCATTERED[r.integers(10 ** (4 - bad), size=n)],
        "came up again",
    ),
}


@pytest.mark.parametrize("name", LATE_FAULTS)
def test_every_kind_of_domain_is_watched_and_stored(name, rng, tmp_path):
    reference, draw, words = LATE_FAULTS[name]
    monitor = Monitor(reference, order=False)
    for _ in range(4):
        assert monitor.update(draw(rng, 10_000, 0)).verdict != "fail"
    monitor.save(tmp_path / "fair")
    monitors = [monitor, Monitor.load(tmp_path / "fair"), copy.copy(monitor)]
    for batch in (draw(rng, 1000, 1) for _ in range(3)):
        result, *others = (each.update(batch) for each in monitors)
    assert result.verdict == "fail"
    assert 39_000 <= result.changed_at <= 41_000
    assert words in result.findings[0].text
    monitor.save(tmp_path / "failed")
    others.append(Monitor.load(tmp_path / "failed").result)
    assert all(other.to_dict() == result.to_dict() for other in others)


def test_a_brief_fault_within_one_long_batch_is_found(rng):
    flips = rng.integers(2, size=10**6)
    flips[800_000:801_000] = 1
    result = Monitor(weights=[1, 1]).update(flips)
    assert result.verdict == "fail"
    assert 780_000 < result.changed_at <= 800_000


def test_watch_notices_a_change_past_a_pass(rng):
    flips = (rng.random(2 * 10**6) < np.repeat([0.5, 0.55], 10**6)).astype(int)
    result = evenly.watch(flips, range(2), until_fail=True)
    assert (result.verdict, result.stopped) == ("fail", "verdict")
    assert abs(result.changed_at - 10**6) < 20_000 and result.samples < 1_035_000


def test_a_fault_that_was_always_there_is_no_change():
    source = random.Random(0)
    for size, pool in [(6, 5), (1000, 900), (2**32, 3000)]:
        result = Monitor(range(size)).update([source.randrange(pool) for _ in range(9000)])
        assert (result.verdict, result.changed_at) == ("fail", None)


@pytest.mark.parametrize("domain", [range(1000), 1000, evenly.Tokens("ab", 8)])
def test_round_robin_is_no_change_in_batches_of_part_of_a_round(domain):
    values = list(range(1000))
    if isinstance(domain, evenly.Tokens):
        values = list(map("".join, itertools.product("ab", repeat=8)))
    monitor, turns = Monitor(domain, allow_even=True), itertools.cycle(values)
    for _ in range(40):
        result = monitor.update(list(itertools.islice(turns, 170)))
    assert result.passed


def test_a_tolerance_excuses_a_change_until_a_period_is_beyond_it(rng):
    assert delay(rng, 10**5, most=10**6, tolerance=0.05)[0].passed
    result, _ = delay(rng, 10**6, tolerance=0.02)
    assert result.verdict == "fail"
    assert 0.02 < result.distance_at_least < 0.05


def detector(chance, tolerance=0.0):
    chances = np.array([chance, 1 - chance])
    sets = [Slices(chances, lambda batch: [(batch.columns[0], batch.counts)], None)]
    return ChangeDetector(sets, Settings(delta=0.5, tolerance=tolerance), 1.0)


def fires(detector, heads, samples):
    detector.add(Batch((np.arange(2),), np.array([heads, samples - heads])), samples)
    return detector.pvalue < 1


@pytest.mark.parametrize(("chance", "tolerance"), [(0.5, 0), (0.01, 0), (0.3, 0.1)])
def test_one_start_fires_only_where_its_exact_martingale_is_past_the_threshold(chance, tolerance):
    threshold = 4 / 0.5 * (1 + math.e) * math.log(1 + math.e) ** 2
    fired = 0
    for heads in range(201):
        nearest = np.clip(heads / 200, chance - tolerance, chance + tolerance)
        evidence = -math.log(201 * threshold) - binom.logpmf(heads, 200, nearest)
        fired += (found := fires(detector(chance, tolerance), heads, 200))
        assert evidence > 0 if found else evidence < 3
    assert fired > 50


def test_false_alarms_stay_within_the_level(rng):
    runs = [(detector(0.2), rng.binomial(30, 0.2, 60).tolist()) for _ in range(100)]
    alarms = sum(any(fires(each, heads, 30) for heads in counts) for each, counts in runs)
    assert binom.sf(alarms - 1, 100, 0.5) > 1e-3


def test_the_state_grows_with_the_logarithm_of_the_age(rng):
    watcher, sizes = detector(0.5), []
    for updates in (30, 900 - 30):
        for _ in range(updates):
            fires(watcher, 50, 100)
        sizes.append(len(watcher.state()["starts"]))
    assert sizes[1] <= 2 * math.log(900, 1.5) + 3
    assert sizes[1] < 3 * sizes[0]


def test_a_monitor_stored_without_periods_spends_only_what_it_has_left(rng):
    monitor = Monitor(weights={"a": 3, "b": 1})
    before = monitor.update({"a": 750_100, "b": 249_900})
    state, *rest = monitor.__getstate__()
    for member in ("allowance", "periods", "change", "order"):
        del state[member]
    monitor.__setstate__((state, *rest))
    monitor = pickle.loads(pickle.dumps(monitor))
    assert 0 < monitor._run.order.unspent <= math.exp(before.statistic) < 1
    assert start_run(6, None, Settings()).order.unspent == 1
    result = monitor.update({"b": 500})
    assert (result.verdict, result.changed_at) == ("fail", 10**6)
