"""Small runs of the benchmark. Each margin fails a correct build with chance under 1e-3."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from tests.support import live_runs

DELTA = 0.1


def within(rate, runs, bound):
    return binom.sf(round(rate * runs) - 1, runs, bound) > 1e-3


@pytest.mark.parametrize(
    ("index", "runs", "changes"),
    [
        (0, 40, {"batch": 50, "batches": 20}),
        (1, 12, {"epsilon": 0.3, "batch": 50, "batches": 20}),
        (2, 4, {"batch": 15_000, "batches": 20}),
        (3, 40, {"batch": 50, "batches": 20}),
    ],
)
def test_both_errors_stay_within_delta_however_often_we_look(index, runs, changes):
    setting, rng = replace(live_runs.SETTINGS[index], **changes), np.random.default_rng(index)
    ours, chi_square = live_runs.false_alarms(setting, runs, rng, DELTA)
    assert within(ours, runs, DELTA)
    assert within(live_runs.misses(setting, runs, rng, DELTA), runs, DELTA)
    assert runs < 40 or chi_square > ours


def test_a_long_tail_of_weights_raises_no_more_alarms():
    setting = live_runs.Setting("1/i", 1000, 0.1, 300, 10, 1 / np.arange(1, 1001))
    ours, _ = live_runs.false_alarms(setting, 20, np.random.default_rng(0), DELTA)
    assert within(ours, 20, DELTA)


@pytest.mark.parametrize(("distance", "sooner"), [(0.1, 1.2), (0.2, 4), (0.5, 20)])
def test_a_far_source_fails_sooner_than_the_fixed_plan(distance, sooner):
    results = live_runs.stopping_times(distance, 6, np.random.default_rng(0))
    assert all(result.verdict == "fail" for result in results)
    # Stopping times vary by under 35% of their mean, so this is three standard errors.
    assert np.mean([r.samples for r in results]) < 1.43 * live_runs.FIXED_PLAN / sooner


def test_a_uniform_source_passes_near_the_fixed_plan():
    results = live_runs.stopping_times(0, 4, np.random.default_rng(0))
    assert all(result.passed for result in results)
    assert np.mean([result.samples for result in results]) < 1.25 * live_runs.FIXED_PLAN
