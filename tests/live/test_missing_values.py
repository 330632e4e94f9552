import itertools

import numpy as np
import pandas as pd
import pytest

import evenly
from evenly import InputError, Monitor, watch
from evenly.testing import assert_matches, assert_same, assert_uniform


@pytest.fixture
def flips(rng):
    return [(0, 1, None)[at] for at in rng.integers(3, size=6000)]


def test_a_monitor_counts_all_that_it_dropped(tmp_path):
    monitor = Monitor(range(2))
    with pytest.raises(InputError, match="missing"):
        monitor.update([0, None])
    monitor.update([0, None, 1], missing="drop")
    monitor.update([None], missing="drop")
    monitor.save(tmp_path / "monitor")
    result = Monitor.load(tmp_path / "monitor").update({1: 2, None: 3}, missing="drop")
    assert result.samples == 4
    assert "dropped 5 rows" in " ".join(str(result).split())


def forms(values):
    one, many = iter(values), iter(values)
    in_batches = evenly.batched(lambda size: list(itertools.islice(many, size)))
    return [values, pd.Series(values), iter(values), lambda: next(one), in_batches]


def test_watch_drops_alike_from_every_form(flips):
    clean = watch([flip for flip in flips if flip is not None], range(2))
    for form in forms(flips):
        result = watch(form, range(2), missing="drop")
        assert (result.verdict, result.samples) == ("pass", clean.samples)
        assert "dropped" in str(result)


def test_missing_may_be_a_value(flips):
    for form in forms(flips):
        assert watch(form, [0, 1, None], missing="value").passed
    assert Monitor([0, 1, None]).update(flips, missing="value").passed


def test_a_sampler_that_gives_nothing_else_is_refused():
    with pytest.raises(InputError, match="all missing"):
        watch(lambda: None, range(2), missing="drop")


def test_assertions_take_the_options_of_their_tests(rng, flips):
    assert assert_uniform(iter(flips), range(2), epsilon=0.2, missing="drop").passed
    assert assert_matches(flips, {0: 1, 1: 1, None: 1}, missing="value").passed
    frame = pd.DataFrame(rng.integers(2, size=(40_000, 2)), columns=["arm", "land"])
    assert len(assert_uniform(frame, range(2), column="arm", by="land").parts) == 2
    assert len(assert_same(frame, column="arm", by="land").parts) == 2
    frame["user"] = np.arange(len(frame)).clip(100)
    result = assert_uniform(frame, range(2), column="arm", unit="user", mixed="drop")
    assert result.samples == len(frame) - 101
