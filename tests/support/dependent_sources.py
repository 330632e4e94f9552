"""Sources whose values are fair but whose order is not, and sources that are independent."""

import string

import numpy as np

import evenly

DIE = range(6)


def congruential(rng, count, multiplier, increment, bits):
    state, states = int(rng.integers(2**bits)) | 1, []
    for _ in range(count):
        state = (state * multiplier + increment) % 2**bits
        states.append(state)
    return np.array(states)


def echoing(rng, count, size, chance, lag=1):
    values = rng.integers(0, size, count)
    for place in np.flatnonzero(rng.random(count - lag) < chance) + lag:
        values[place] = values[place - lag]
    return values


def drifting(rng, count, first=0.53, second=0.47):
    return (rng.random(count) < np.where(np.arange(count) < count // 2, first, second)).astype(int)


def sliding(rng, count):
    return (rng.random(count) < np.linspace(0.45, 0.55, count)).astype(int)


def workers(rng, count, size, number, batch):
    """They share a seed, and take turns to give a batch."""
    return np.tile(rng.integers(0, size, (count // number // batch, batch)), number).ravel()


DEPENDENT = {
    "a congruential die": (lambda r, n: congruential(r, n, 1103515245, 12345, 31) % 6, DIE, 300),
    "RANDU": (lambda r, n: congruential(r, n, 65539, 0, 31) * 1000 >> 31, range(1000), 10_000),
    "a die that sticks": (lambda r, n: echoing(r, n, 6, 0.05), DIE, 25_000),
    "1,000 values that stick": (lambda r, n: echoing(r, n, 1000, 0.01), range(1000), 3500),
    "never the last value": (lambda r, n: r.integers(1, 20, n).cumsum() % 20, range(20), 10_000),
    "the roll 7 back": (lambda r, n: echoing(r, n, 6, 0.1, 7), DIE, 8000),
    "a coin that drifts": (drifting, range(2), 40_000),
    "a coin that slides": (sliding, range(2), 20_000),
    "workers end to end": (lambda r, n: workers(r, n, 6, 4, n // 4), DIE, 600),
    "workers in batches": (lambda r, n: workers(r, n, 6, 4, 10), DIE, 600),
    "a period of 100,000": (lambda r, n: np.resize(r.integers(0, 6, 100_000), n), DIE, 250_000),
}
"""Each has a function of the generator and the count, its domain, and a count that shows it."""


def tokens(rng, count):
    return list(map("".join, rng.choice(list(string.ascii_lowercase), (count, 8))))


def shuffles(rng, count):
    return rng.random((count, 8)).argsort(axis=1)


INDEPENDENT = {
    "a coin": (lambda r, n: r.integers(0, 2, n), range(2), 2000),
    "a coin at 2%": (lambda r, n: (r.random(n) < 0.02).astype(int), range(2), 2000),
    "a loaded die": (lambda r, n: r.choice(6, n, p=[0.5, 0.3, 0.1, 0.05, 0.04, 0.01]), DIE, 1000),
    "a long tail": (lambda r, n: r.zipf(1.3, n) % 10**6, range(10**6), 2000),
    "a long tail of words": (lambda r, n: [f"w{k}" for k in r.zipf(1.5, n)], 10**6, 500),
    "eight rolls": (lambda r, n: r.integers(0, 6, n), DIE, 8),
    "thirty flips": (lambda r, n: r.choice(["heads", "tails"], n).tolist(), 2, 30),
    "1,000 values": (lambda r, n: r.integers(0, 1000, n), 1000, 3000),
    "a long run of rolls": (lambda r, n: r.integers(0, 6, n), DIE, 100_000),
    "tokens": (tokens, evenly.Tokens(string.ascii_lowercase, 8), 300),
    "floats": (lambda r, n: r.random(n), evenly.Floats(), 1000),
    "shuffles": (shuffles, evenly.Permutations(8), 500),
}
