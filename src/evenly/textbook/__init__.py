"""The classic uniformity testers, with the fixed thresholds and sample sizes of their proofs.

They are for study; `evenly.uniformity` needs far fewer samples. Epsilon is total variation
distance, and a tester returns True for "uniform".
"""

from evenly.textbook.boosting import boost
from evenly.textbook.collisions import (
    chebyshev_samples,
    collision_tester,
    midpoint,
    pair_mean,
    pair_variance,
    pairs,
    tight_samples,
)
from evenly.textbook.instances import HalfSupport, Paninski
from evenly.textbook.learning import empirical, learning_samples, learning_tester
from evenly.textbook.pair_laws import separation
from evenly.textbook.walks import expansion

__all__ = [
    "HalfSupport",
    "Paninski",
    "boost",
    "chebyshev_samples",
    "collision_tester",
    "empirical",
    "expansion",
    "learning_samples",
    "learning_tester",
    "midpoint",
    "pair_mean",
    "pair_variance",
    "pairs",
    "separation",
    "tight_samples",
]
