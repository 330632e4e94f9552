"""A verdict on two columns, beside a grouped count and SciPy's chi-square."""

from functools import partial

import numpy as np
import polars as pl
from scipy import stats

import evenly
from benchmarks.timing import Peer, Race


def with_polars(frame):
    table = frame.group_by("a", "b").len().pivot("b", index="a").drop("a").fill_null(0)
    return stats.chi2_contingency(table.to_numpy())


def with_pandas(frame):
    return stats.chi2_contingency(frame.groupby(["a", "b"]).size().unstack(fill_value=0))


def races(folder):
    rng = np.random.default_rng(0)
    arms, countries = rng.integers(3, size=10**7), rng.integers(200, size=10**7)
    names = pl.Series([f"name {each}" for each in range(200)])
    for name, columns in {
        "integers": (arms, countries),
        "strings": (names[arms], names[countries]),
    }.items():
        frame = pl.DataFrame(columns, ["a", "b"], orient="col")
        yield Race(
            f"independence, 10^7 rows of 3 by 200 {name}",
            partial(evenly.independence, frame, column=["a", "b"]),
            [
                Peer("Polars", partial(with_polars, frame)),
                Peer("pandas", partial(with_pandas, frame.to_pandas())),
            ],
        )
