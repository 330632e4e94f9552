import pickle

import pytest
from scipy import stats

import evenly


@pytest.mark.parametrize("law", [stats.norm(), stats.poisson(30)])
def test_a_live_result_draws_the_intervals_that_a_fixed_one_does(rng, law):
    samples = law.rvs(2000, random_state=rng) + 3
    fixed = {panel.title for panel in evenly.identity(samples, law).panels()}
    monitor = evenly.Monitor(weights=law)
    for result in monitor.update(samples), pickle.loads(pickle.dumps(monitor)).result:
        [panel] = [panel for panel in result.panels() if panel.caption.startswith("After 2,000")]
        assert panel.title in fixed


@pytest.mark.parametrize("law", [stats.norm(), stats.poisson(30)])
def test_later_samples_leave_the_picture_as_it_was(rng, law):
    monitor = evenly.Monitor(weights=law)
    early = monitor.update(law.rvs(2000, random_state=rng))
    samples, [views, *_] = early._intervals
    monitor.update(law.rvs(2000, random_state=rng))
    assert views.counts.sum() == samples
