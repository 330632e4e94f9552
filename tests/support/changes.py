"""Monitors that meet a change after a fair history, and sources that are not independent."""

import itertools

import numpy as np

import evenly


def delay(rng, history=10**7, batch=5000, share=0.55, most=10**5, **options):
    """A 50:50 monitor's result once the split has shifted, and the samples that it took."""
    monitor = evenly.Monitor(weights={"a": 1, "b": 1}, **options)
    for number in range((history + most) // batch):
        heads = int(rng.binomial(batch, 0.5 if number * batch < history else share))
        if (result := monitor.update({"a": heads, "b": batch - heads})).verdict == "fail":
            break
    return result, result.samples - history


def _lcg(state, multiplier, increment, modulus):
    while True:
        yield (state := (state * multiplier + increment) % modulus)


def _echo(rng, size, chance, lag=1):
    recent = rng.integers(size, size=lag).tolist()
    while True:
        for fresh, echoes in zip(
            rng.integers(size, size=999).tolist(), (rng.random(999) < chance).tolist(), strict=True
        ):
            recent = [*recent[1:], recent[0] if echoes else fresh]
            yield recent[-1]


def _never_repeats(rng, size):
    steps = (step for _ in itertools.count() for step in rng.integers(1, size, 999).tolist())
    return (total % size for total in itertools.accumulate(steps))


def _seed(rng):
    return int(rng.integers(2**30)) * 2 + 1


DEPENDENT = {
    "parity": (6, lambda rng: (x % 6 for x in _lcg(_seed(rng), 1103515245, 12345, 2**31))),
    "randu": (1000, lambda rng: (x * 1000 >> 31 for x in _lcg(_seed(rng), 65539, 0, 2**31))),
    "sticky die": (6, lambda rng: _echo(rng, 6, 0.05)),
    "sticky thousand": (1000, lambda rng: _echo(rng, 1000, 0.01)),
    "never repeats": (20, lambda rng: _never_repeats(rng, 20)),
    "seven back": (6, lambda rng: _echo(rng, 6, 0.1, 7)),
    "period": (6, lambda rng: itertools.cycle(rng.integers(6, size=20_000).tolist())),
}
"""By name: the number of values, and what makes an endless stream of them."""


def sampler(stream):
    return evenly.batched(lambda size: np.fromiter(stream, np.int64, size))
