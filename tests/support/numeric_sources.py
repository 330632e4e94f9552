"""Sources that differ from N(0, 1), each with the samples by which it must fail."""

import numpy as np


def redrawn(rng, size):
    draws = rng.normal(size=size + size // 50 + 50)
    return draws[np.abs(draws) < 3][:size]


def spiked(rng, size):
    return np.where(rng.random(size) < 0.01, rng.uniform(0.7, 0.71, size), rng.normal(size=size))


def six_uniforms(rng, size):
    return (rng.random((6, size)).sum(axis=0) - 3) * 2**0.5


NOT_NORMAL = {
    "Mean 0.1": (lambda rng, size: rng.normal(0.1, 1, size), 3500),
    "Deviation 1.1": (lambda rng, size: rng.normal(0, 1.1, size), 2000),
    "Student's t, 10 degrees": (lambda rng, size: rng.standard_t(10, size), 1600),
    "Redrawn beyond 3 deviations": (redrawn, 9000),
    "1% of the mass in 0.70 to 0.71": (spiked, 3600),
    "A scaled sum of six uniforms": (six_uniforms, 36_000),
}
