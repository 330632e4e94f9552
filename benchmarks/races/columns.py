"""Every column of two tables, beside a loop over SciPy."""

from functools import partial

import numpy as np
import polars as pl
from scipy.stats import chi2_contingency, ks_2samp

import evenly
from benchmarks.timing import Peer, Race

ROWS = 10**6


def table(rng):
    def labels(size):
        return pl.Series([f"label{n}" for n in range(size)]).gather(rng.integers(size, size=ROWS))

    columns = {}
    for n in range(4):
        columns[f"float{n}"] = pl.Series(rng.normal(size=ROWS))
        columns[f"price{n}"] = pl.Series(rng.lognormal(3, 1, ROWS).round(2))
        columns[f"count{n}"] = pl.Series(rng.poisson(5 * 4**n, ROWS))
        columns[f"label{n}"] = labels(3 * 6**n)
        columns[f"flag{n}"] = pl.Series(rng.random(ROWS) < 0.1 + n / 5)
    for name in ("float0", "count0", "label0"):
        columns[name] = columns[name].scatter(np.flatnonzero(rng.random(ROWS) < 0.03), None)
    return pl.DataFrame(columns)


def by_polars(first, second):
    """Kolmogorov-Smirnov for floats, and a table of counts for the rest."""

    def pvalue(ours, theirs):
        if ours.dtype.is_float():
            return ks_2samp(ours.drop_nulls().to_numpy(), theirs.drop_nulls().to_numpy()).pvalue
        both = ours.value_counts().join(theirs.value_counts(), ours.name, "full", nulls_equal=True)
        return chi2_contingency(both["count", "count_right"].fill_null(0).to_numpy()).pvalue

    return min(pvalue(first[name], second[name]) for name in first.columns) * first.width


def races(folder):
    rng = np.random.default_rng(0)
    first, second = table(rng), table(rng)
    yield Race(
        "two tables of 20 mixed columns and 10^6 rows",
        partial(evenly.closeness, first, second),
        [Peer("Polars, SciPy", partial(by_polars, first, second))],
        rounds=3,
    )
