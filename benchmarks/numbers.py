"""Samples that fail a source near N(0, 1) in 9 runs of 10, beside two classical tests.

python -m benchmarks.numbers [RUNS] [one] [two]
"""

import sys
import warnings

import numpy as np
from scipy import stats

import evenly
from benchmarks.comparisons import header, row
from tests.support.numeric_sources import NOT_NORMAL

DELTA = 0.01
NORMAL = stats.norm(0, 1)
SIZES = [int(float(f"{size:.2g}")) for size in np.geomspace(500, 200_000, 64)]
ANDERSON_DARLING_LIMIT = 3.878
"""The statistic's upper 1% point for a law given in full. SciPy's `anderson` fits the law."""


def anderson_darling(sample):
    ordered, size = np.sort(sample), len(sample)
    logs = NORMAL.logcdf(ordered) + NORMAL.logsf(ordered[::-1])
    return -size - np.arange(1, 2 * size, 2) @ logs / size > ANDERSON_DARLING_LIMIT


TESTS = {
    "one": {
        "`identity`": lambda x: evenly.identity(x, NORMAL, delta=DELTA).verdict == "fail",
        "`kstest`": lambda x: stats.kstest(x, NORMAL.cdf, method="asymp").pvalue <= DELTA,
        "Anderson-Darling": anderson_darling,
    },
    "two": {
        "`closeness`": lambda x, y: evenly.closeness(y, x, delta=DELTA).verdict == "fail",
        "`ks_2samp`": lambda x, y: stats.ks_2samp(x, y, method="asymp").pvalue <= DELTA,
        "`anderson_ksamp`": lambda x, y: stats.anderson_ksamp([x, y]).pvalue <= DELTA,
    },
}


def is_enough(rejects, source, size, runs, sides):
    misses = 0
    for run in range(runs):
        rng = np.random.default_rng([size, run])
        others = [rng.normal(size=size)] if sides == "two" else []
        misses += not rejects(source(rng, size), *others)
        if misses > runs / 10:
            return False
    return True


def samples_needed(rejects, source, runs, sides):
    """Climbs from below, since a size that is too small is soon seen to be so."""
    enough = (size for size in SIZES if is_enough(rejects, source, size, runs, sides))
    return next(enough, f"over {SIZES[-1]:,}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # anderson_ksamp says whenever it caps a p-value.
    runs, *chosen = sys.argv[1:] or [100]
    for sides in chosen or TESTS:
        header("Source", *TESTS[sides])
        for name, (source, _) in NOT_NORMAL.items():
            tests = TESTS[sides].values()
            row(name, *(samples_needed(each, source, int(runs), sides) for each in tests))
