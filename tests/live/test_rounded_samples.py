import numpy as np
import pytest
from scipy import stats

import evenly

POLES, FAR = stats.beta(0.3, 0.3), stats.norm(1000, 1)
SAVED = {
    "4 decimals at a pole": (POLES, lambda x: x.round(4)),
    "6 decimals at a pole": (POLES, lambda x: x.round(6)),
    "float32 and then 5 decimals": (POLES, lambda x: x.astype(np.float32).round(5)),
    "float16 too narrow for the law": (FAR, lambda x: x.astype(np.float16)),
    "4 decimals": (stats.expon(), lambda x: x.round(4)),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_monitor_passes_what_the_fixed_test_does(name, rng, tmp_path):
    law, saved = SAVED[name]
    first, second = saved(law.rvs((2, 150_000), random_state=rng))
    assert evenly.identity(first, law).passed
    monitor = evenly.Monitor(weights=law)
    assert monitor.update(first).passed
    monitor.save(tmp_path / "monitor")
    assert evenly.Monitor.load(tmp_path / "monitor").update(second).passed


def test_a_function_that_rounds_passes(rng):
    result = evenly.watch(lambda: round(rng.beta(0.3, 0.3), 4), weights=POLES, epsilon=0.05)
    assert result.passed


def test_a_late_change_shows_in_rounded_samples(rng):
    monitor = evenly.Monitor(weights=POLES)
    assert monitor.update(rng.beta(0.3, 0.3, 200_000).round(4)).passed
    result = monitor.update(rng.beta(0.33, 0.3, 20_000).round(4))
    assert (result.verdict, result.changed_at) == ("fail", 200_000)


def test_the_martingale_still_sees_a_bias_in_rounded_samples(rng):
    result = evenly.Monitor(weights=POLES).update(rng.beta(0.4, 0.3, 20_000).round(4))
    assert result.statistic > result.threshold
