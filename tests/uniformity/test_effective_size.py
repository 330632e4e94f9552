import numpy as np
import pytest
from scipy import stats

import evenly
from tests.support.coverage import miss_rate


def test_a_sample_with_no_repeat_shows_only_a_lower_limit():
    size = evenly.uniformity(np.arange(20_000), 2**128).effective_size
    assert size == size.low
    assert 22 < size.bits < 26
    assert size.high == 2**128


@pytest.mark.parametrize(
    ("levels", "samples"),
    [
        ([(1, 4.5)], 10_000),
        ([(3, 2)], 10_000),
        ([(20, 10)], 10_000),
        ([(1, 995), (1, 5)], 1000),
        ([(6, 5)], 30),
    ],
)
def test_the_interval_covers_hard_sources(levels, samples):
    runs = 2000
    assert runs * miss_rate(levels, samples, 0.01, runs) <= stats.binom.isf(1e-3, runs, 0.01)
