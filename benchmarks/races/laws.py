"""A verdict against a continuous law, beside SciPy's Kolmogorov-Smirnov test."""

from functools import partial

import numpy as np
from scipy import stats

import evenly
from benchmarks.timing import Peer, Race


def races(folder):
    normal, law = np.random.default_rng(0).normal(size=10**7), stats.norm()
    for name, samples in {
        "correct doubles": normal,
        "correct float32 values": normal.astype(np.float32),
        "shifted doubles": normal + 0.1,
    }.items():
        yield Race(
            f"identity, 10^7 {name}",
            partial(evenly.identity, samples, law),
            [Peer("kstest", partial(stats.kstest, samples, law.cdf))],
            rounds=3,
        )
