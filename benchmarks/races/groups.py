"""A verdict on each of many groups, beside a group-by and a loop over SciPy."""

from functools import partial

import numpy as np
import polars as pl
from scipy.stats import chisquare

import evenly
from benchmarks.timing import Peer, Race

ROWS, GROUPS = 10**7, 1000


def by_loop(table, chances):
    return min(chisquare(counts, counts.sum() * chances).pvalue for counts in table) * GROUPS


def by_polars(frame, chances):
    counts = frame.group_by("group", "arm").len().sort("arm").pivot("arm", index="group")
    return by_loop(counts.drop("group").fill_null(0).to_numpy(), chances)


def by_pandas(frame, chances):
    return by_loop(frame.groupby(["group", "arm"]).size().unstack(fill_value=0).to_numpy(), chances)


def races(folder):
    rng = np.random.default_rng(0)
    names, arms = pl.Series([f"site{n}" for n in range(GROUPS)]), pl.Series(["a", "b", "c"])
    for split, chances in {"5:3:2": np.array([0.5, 0.3, 0.2]), "even": np.full(3, 1 / 3)}.items():
        group, arm = rng.integers(GROUPS, size=ROWS), rng.choice(3, ROWS, p=chances)
        for kind, frame, labels in (
            ("integers", pl.DataFrame({"group": group, "arm": arm}), range(3)),
            ("text", pl.DataFrame({"group": names[group], "arm": arms[arm]}), arms),
        ):
            weights = dict(zip(labels, chances, strict=True))
            yield Race(
                f"1,000 groups of three arms, {split}, in 10^7 rows of {kind}",
                partial(evenly.identity, frame, weights, column="arm", by="group"),
                [
                    Peer("Polars and chisquare", partial(by_polars, frame, chances)),
                    Peer("pandas and chisquare", partial(by_pandas, frame.to_pandas(), chances)),
                ],
                rounds=3,
            )
