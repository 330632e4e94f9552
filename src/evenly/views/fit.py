"""Whether the counts bear out a cause that a finding might name. Nothing here affects a verdict."""

import math

import numpy as np

from evenly.core.arrays import FloatArray, IntArray
from evenly.tails import binomial

_MISFIT_NATS = 6
"""A true cause is refused by each test below with a chance of less than exp(-this)."""
_LEAST_EXPECTED = 5


def cells_fit(observed: IntArray, trials: int, chances: FloatArray) -> bool:
    """Whether no cell is plainly off these chances."""
    deviances = binomial.deviance(observed, trials, chances)
    return bool(deviances.max() <= _MISFIT_NATS + math.log(2 * observed.size))


def row_fits(observed: IntArray, chances: FloatArray) -> bool:
    """Whether these chances leave only noise, in single cells and in coarse and fine groups."""
    trials = int(observed.sum())
    finest = max(1, min(len(observed), trials // _LEAST_EXPECTED))
    for groups in {min(most, finest) for most in (4, 16, 256, finest)}:
        starts = np.arange(groups) * len(observed) // groups
        expected = np.add.reduceat(chances, starts) * float(trials)
        pearson = (np.square(np.add.reduceat(observed, starts) - expected) / expected).sum()
        # Laurent and Massart's bound on the tail of chi-square.
        if pearson > groups - 1 + 2 * math.sqrt((groups - 1) * _MISFIT_NATS) + 2 * _MISFIT_NATS:
            return False
    return cells_fit(observed, trials, chances)


def beats_plainer_shapes(observed: IntArray, chances: FloatArray, fair: FloatArray) -> bool:
    """Whether these chances explain a row as well as a slope does, or a step at any place.

    A sample too small to refute a cause may still favour another.
    """
    trials, below = int(observed.sum()), fair.cumsum()
    gained = observed @ np.log(chances / fair)
    place = 2 * below - fair - 1
    slope = np.clip(observed @ place / (fair @ np.square(place) * float(trials)), -0.999, 0.999)
    by_slope = observed @ np.log1p(slope * place)
    by_step = binomial.deviance(observed.cumsum()[:-1], trials, below[:-1]).max()
    return bool(gained >= max(by_slope, by_step - _MISFIT_NATS))
