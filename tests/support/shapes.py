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


def edge_members(n):
    """Each shape with laws that only just have it."""
    flat, stairs, middle = uniform(n), staircase(n), interval(n, 0.31, 0.72)
    return [
        *(("decreasing", law) for law in (flat, stairs, interval(n, 0, 0.37), point(n))),
        ("increasing", stairs[::-1]),
        ("monotone", flat),
        *(("unimodal", law) for law in (flat, normalised(np.minimum(stairs, stairs[::-1])))),
        ("unimodal", (flat + point(n, n // 2)) / 2),
        *(("log-concave", law) for law in (flat, middle, point(n, 5), geometric(n))),
        ("poisson", listed(stats.poisson(10), n)),
        ("binomial", binomial(n)),
        *(("geometric", law) for law in (flat, geometric(n))),
        ("zipf", zipf(n)),
    ]


def targets(n):
    """Sources, and by how many samples 9 runs of 10 get the verdict at epsilon 0.1, delta 0.05."""
    to_pass, for_pairs = {100: (5000, 7500), 10**4: (32_000, 48_000), 10**6: (260_000, 300_000)}[n]
    every = "decreasing", "unimodal", "log-concave"
    rows = [
        (uniform, every, "pass", to_pass),
        (geometric, every, "pass", to_pass),
        (zipf, every[:2], "pass", to_pass),
        (binomial, every[1:], "pass", to_pass),
        (triangular, every[1:], "pass", to_pass),
        (bump, every, "fail", 220),
        (box, every[:1], "fail", 400),
        (two_modes, every[1:], "fail", 500),
        (thirds, every[2:], "fail", 850),
        (sawtooth, every, "fail", 1200),
        (pairs, every, "fail", for_pairs),
    ]
    found = []
    for source, names, verdict, samples in rows:
        chances = source(n)
        found += [(source.__name__, name, chances, verdict, samples) for name in names]
    return found + (_family_targets() if n == 100 else [])


def _family_targets():
    return [
        ("poisson(10)", "poisson", listed(stats.poisson(10), 100), "pass", 2600),
        ("nbinom(18, 18/28)", "poisson", listed(stats.nbinom(18, 18 / 28), 100), "fail", 800),
        ("binom(99, 1/2)", "binomial", binomial(100), "pass", 2900),
        (
            "betabinom(99, 90, 90)",
            "binomial",
            listed(stats.betabinom(99, 90, 90), 100),
            "fail",
            900,
        ),
        ("exp(-0.1 i)", "geometric", geometric(100), "pass", 3200),
        ("nbinom(1.5, 1.5/11)", "geometric", listed(stats.nbinom(1.5, 1.5 / 11), 200), "fail", 950),
        ("1/(i + 1), n = 10^4", "zipf", zipf(10**4), "pass", 17_000),
        ("1/(i + 4), n = 10^4", "zipf", zipf(10**4, 4), "fail", 1200),
    ]
