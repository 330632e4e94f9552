"""Sources for the tests of shape, and their distances from the convex shapes."""

import numpy as np
from scipy import sparse, stats
from scipy.optimize import linprog

import evenly


def normalised(weights):
    return weights / np.sum(weights)


def positions(n):
    return (np.arange(n) + 0.5) / n


def uniform(n):
    return np.full(n, 1 / n)


def geometric(n):
    return normalised(np.exp(-10 * positions(n)))


def zipf(n, shift=1):
    return normalised(1 / (np.arange(n) + shift))


def binomial(n):
    return normalised(stats.binom.pmf(np.arange(n), n - 1, 0.5))


def triangular(n):
    return normalised(np.minimum(np.arange(n) + 1, n - np.arange(n)))


def staircase(n):
    return normalised(0.5 ** np.floor(5 * positions(n)))


def interval(n, low=0.6, high=0.65):
    return normalised((positions(n) > low) & (positions(n) < high))


def point(n, at=0):
    return normalised(np.arange(n) == at)


def bump(n):
    return 0.877 * geometric(n) + 0.123 * interval(n)


def box(n):
    return 0.888 * uniform(n) + 0.112 * interval(n)


def two_modes(n):
    return normalised(sum(stats.norm.pdf(positions(n), mode, 0.07) for mode in (0.35, 0.65)))


def thirds(n):
    return normalised(np.where(positions(n) < 1 / 3, 0.7, 0.15))


def sawtooth(n):
    return normalised(1 + 0.2 * (-1) ** np.arange(n))


def pairs(n):
    signs = np.random.default_rng(n).choice([-0.2, 0.2], n // 2)
    return normalised(1 + np.column_stack([signs, -signs]).ravel())


def listed(law, n):
    return normalised(law.pmf(np.arange(n)))


def draw(chances, samples, rng):
    """The counts of so many samples, quickly whether they are few or many."""
    if samples > len(chances):
        return evenly.Counts(rng.multinomial(samples, chances))
    return np.searchsorted(chances.cumsum()[:-1], np.sort(rng.random(samples)), "right")


def distance_from_mode(chances, mode):
    """From the laws that rise up to this place and fall after it, by a linear program."""
    n = len(chances)
    one = sparse.eye(n, format="csr")
    steps = sparse.diags(np.where(np.arange(n - 1) < mode, -1.0, 1.0)) @ (one[1:] - one[:-1])
    solved = linprog(
        np.append(np.zeros(n), np.ones(n)),
        sparse.bmat([[steps, None], [-one, -one]]),
        np.append(np.zeros(n - 1), -chances),
        [np.append(np.ones(n), np.zeros(n))],
        [1],
    )
    return solved.fun


def distance_from(chances, shape):
    """For log-concave laws it is a lower bound, as they are all unimodal."""
    last = len(chances) - 1
    modes = {"decreasing": [0], "increasing": [last], "monotone": [0, last]}
    return min(distance_from_mode(chances, mode) for mode in modes.get(shape, range(last + 1)))


def at_distance(member, far, shape, epsilon):
    """The mixture of the two that is just at this distance from the shape."""
    share = 1.0
    for _ in range(20):
        chances = (1 - share) * member + share * far
        distance = distance_from(chances, shape)
        if epsilon <= distance <= 1.002 * epsilon:
            return chances
        share *= 1.001 * epsilon / distance
    raise ValueError("no mixture is at that distance")
