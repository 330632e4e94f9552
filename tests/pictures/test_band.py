import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

from evenly.report.pictures.band import Band


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(1, 10**7), st.floats(1e-9, 0.99), st.integers(1, 10**6))
def test_the_band_is_the_narrowest_that_keeps_its_level(trials, chance, cells):
    band, level = Band.of(trials, [chance], cells, 0.01), 0.01 / 2 / cells
    least, most = band.low[0] + 0.5, band.high[0] - 0.5
    assert binom.sf(most, trials, chance) <= level < binom.sf(most - 1, trials, chance)
    assert binom.cdf(least - 1, trials, chance) <= level < binom.cdf(least, trials, chance)
    scores = band.scores(np.array([least - 1, least, most, most + 1]))
    assert list(abs(scores) > 1) == [True, False, False, True]


def test_a_uniform_source_seldom_leaves_the_band():
    counts = np.random.default_rng(0).multinomial(5000, np.full(50, 0.02), size=20_000)
    scores = Band.of(5000, np.full(50, 0.02), 50, 0.05).scores(counts)
    # The standard error is 0.0015. The lower limit shows that the band is not needlessly wide.
    assert 0.025 < (abs(scores) > 1).any(axis=1).mean() < 0.055
