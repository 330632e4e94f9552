"""Sources on either side of uniformity's promises, and their verdicts."""

import math
from collections import Counter

import numpy as np

import evenly


def sources(size, epsilon):
    """Each source as (values, total probability) for consecutive blocks of the domain."""
    half, missing = size // 2, math.ceil(epsilon * size)
    return {
        "uniform": [(size, 1)],
        "two levels": [(half, half / size + epsilon), (size - half, 1 - half / size - epsilon)],
        "one heavy": [(1, 1 / size + epsilon), (size - 1, 1 - 1 / size - epsilon)],
        "missing": [(size - missing, 1)],
    }


def draw(blocks, size, samples, rng):
    """Counts where the sample is dense. Labels are scattered, so that no view sees the blocks."""
    shares = rng.multinomial(samples, [mass for _, mass in blocks])
    parts = list(zip((values for values, _ in blocks), shares, strict=True))
    if size <= 10**6:
        counts = np.concatenate([rng.multinomial(m, np.full(n, 1 / n)) for n, m in parts])
        return evenly.Counts(rng.permutation(np.pad(counts, (0, size - len(counts)))))
    starts = np.cumsum([0] + [values for values, _ in parts])
    values = [
        rng.integers(start, start + n, m) for start, (n, m) in zip(starts, parts, strict=False)
    ]
    return scattered(np.concatenate(values).astype(np.uint32))


def scattered(values):
    """A bijection on 32 bits."""
    for multiplier in 0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35:
        values = values * np.uint32(multiplier)
        values ^= values >> np.uint32(15)
    return values


def verdicts(blocks, size, samples, runs, rng, **options):
    return Counter(
        evenly.uniformity(draw(blocks, size, samples, rng), size, **options).verdict.value
        for _ in range(runs)
    )
