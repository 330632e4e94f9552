"""The cost of seeding random numbers from the data. docs/proofs/comparisons.md says why."""

import math

_UNLUCKY_SEEDS = 1e-6
"""The share of all seeds with which the margin would fall short."""


def with_margin(pvalue: float, likeliest: float) -> float:
    """Adds Bernstein's margin to a p-value that is valid on average over seeds.

    No one outcome may be likelier than `likeliest`.
    """
    reach = -math.log(_UNLUCKY_SEEDS) * likeliest
    return pvalue + math.sqrt(2 * reach * pvalue) + 2 * reach / 3
