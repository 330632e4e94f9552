"""Random numbers seeded from the data, and their cost. docs/proofs/comparisons.md says why."""

import math

import numpy as np

from evenly.core.arrays import Array

_UNLUCKY_SEEDS = 1e-6
"""The share of all seeds with which the margin would fall short."""


def generator(*numbers: Array) -> np.random.Generator:
    """Random numbers that depend on these integers alone: the same data, the same draws."""
    from hashlib import sha256

    digest = sha256(np.concatenate(numbers).astype("<i8", copy=False).data).digest()
    return np.random.default_rng(int.from_bytes(digest))


def with_margin(pvalue: float, likeliest: float) -> float:
    """Adds Bernstein's margin to a p-value that is valid on average over seeds.

    No one outcome may be likelier than `likeliest`.
    """
    reach = -math.log(_UNLUCKY_SEEDS) * likeliest
    return pvalue + math.sqrt(2 * reach * pvalue) + 2 * reach / 3
