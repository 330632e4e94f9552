"""Small and middling calls, and the commonest kinds of column, with `order=False`."""

from collections import Counter
from functools import partial
from itertools import count
from operator import attrgetter

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, chisquare

import evenly
from benchmarks.timing import Peer, Race
from tests.support.comparison_sources import zipf

DENSE = [(20, 500), (100, 2000), (1000, 10**4), (10**4, 10**5), (10**5, 10**6)]
TABLES = 20
"""Rows whose cost depends on the data time this many samples."""

test = partial(evenly.uniformity, order=False)


def by_bincount(values, size):
    return chisquare(np.bincount(values, minlength=size))


def by_unique(values):
    """One call on a short table stands for the p-value."""
    return np.unique(values, return_counts=True), chisquare([4, 5, 6])


def by_sorting(values):
    ordered = np.sort(values)
    return np.count_nonzero(ordered[1:] == ordered[:-1])


def by_contingency(first, second):
    table = np.stack([np.bincount(side, minlength=500) for side in (first, second)])
    return chi2_contingency(table[:, table.any(axis=0)])


def each(call, inputs):
    return lambda: [call(*arguments) for arguments in inputs]


def dense(rng):
    for size, rows in DENSE:
        samples, work = rng.integers(size, size=(TABLES, 2 * rows)), f"{rows:,} of {size:,}"
        fixed, steps = [(values[:rows], size) for values in samples], count(1)

        def at_new_sizes(read, samples=samples, size=size, rows=rows, steps=steps):
            return [read(test(values[: rows + next(steps)], size)) for values in samples]

        for name, ours, target in (
            ("verdicts", each(test, fixed), 1),
            ("verdicts at new sizes", partial(at_new_sizes, attrgetter("verdict")), 0.2),
            ("p-values at new sizes", partial(at_new_sizes, attrgetter("pvalue")), 0.1),
        ):
            peer = Peer("bincount, chisquare", each(by_bincount, fixed), target)
            yield Race(f"{TABLES} {name}, {work}", ours, [peer], 20 if target == 1 else 3)


def sparse(rng):
    for rows in (10**4, 10**5):
        values = rng.integers(2**32, size=rows, dtype=np.uint32)
        peer = Peer("np.unique, chisquare", partial(by_unique, values), 0.5)
        yield Race(f"verdict, {rows:,} of 2^32", partial(test, values, 2**32), [peer], 50)
    for bits in (32, 64):
        values = rng.integers(2**bits, size=12 * 10**6, dtype=f"u{bits // 8}")
        peer = Peer("np.sort, neighbours", partial(by_sorting, values))
        yield Race(f"verdict, 1.2x10^7 of 2^{bits}", partial(test, values, 2**bits), [peer], 7)
    values = rng.integers(10**6, size=2 * 10**7)
    peer = Peer("bincount, chisquare", partial(by_bincount, values, 10**6))
    yield Race("verdict, 2x10^7 of 10^6", partial(test, values, 10**6), [peer], 7)


def pvalues(rng):
    split = {"a": 5, "b": 3, "c": 2}
    arms = rng.multinomial(10**4, [0.5, 0.3, 0.2], TABLES).tolist()
    yield Race(
        f"{TABLES} three-arm splits, with p-values",
        each(
            lambda *seen: evenly.identity(dict(zip(split, seen, strict=True)), split).pvalue, arms
        ),
        [Peer("chisquare", each(lambda *seen: chisquare(seen, [5000, 3000, 2000]), arms), 1)],
    )
    chances = zipf(500)
    pairs = rng.choice(500, (TABLES, 2, 5000), p=chances)
    by_weights = each(lambda x, _: chisquare(np.bincount(x, minlength=500), 5000 * chances), pairs)
    yield Race(
        f"{TABLES} identity p-values, 5,000 of Zipf on 500",
        each(lambda x, _: evenly.identity(x, chances).pvalue, pairs),
        [Peer("bincount, chisquare", by_weights, 0.05)],
    )
    yield Race(
        f"{TABLES} closeness p-values, 5,000 of Zipf on 500",
        each(lambda x, y: evenly.closeness(x, y).pvalue, pairs),
        [Peer("bincount, chi2_contingency", each(by_contingency, pairs), 0.05)],
    )


def columns(rng):
    days = pd.Series(
        np.datetime64("2020-01-01", "ns") + rng.integers(1000, size=2 * 10**6) * 864 * 10**11
    )
    peer = Peer("pandas value_counts", partial(days.value_counts, sort=False), 1.5)
    yield Race("2x10^6 dates", partial(test, days, 1000), [peer], 9)

    octets = rng.integers(256, size=5 * 10**6, dtype=np.uint8)
    peer = Peer("bincount of the pairs", lambda: np.bincount(octets.view(np.uint16)), 1)
    yield Race("tuples=2 on 5x10^6 bytes", partial(test, octets, range(256), tuples=2), [peer], 9)

    names = pd.Series([f"shard-{shard}" for shard in rng.integers(1000, size=10**6)], dtype=object)
    peer = Peer("pandas value_counts", partial(names.value_counts, sort=False), 1)
    yield Race("pandas object column, 10^6 of 1,000 names", partial(test, names, 1000), [peer])

    rows = [(f"zone-{a}", f"kind-{b}") for a, b in rng.integers(30, size=(10**6, 2)).tolist()]
    peer = Peer("Counter", partial(Counter, rows), 1)
    yield Race("10^6 tuples of strings", partial(test, rows, 900), [peer])


def races(folder):
    rng = np.random.default_rng(0)
    for group in (dense, sparse, pvalues, columns):
        yield from group(rng)
