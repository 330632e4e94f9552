"""What one would write with SciPy in place of each question. Run as a script, it reads files.

`counts` is a pair: the labels seen, and how often each was.
"""

import sys

import numpy as np
import polars as pl
from scipy import stats


def counted(column):
    table = column.value_counts()
    return table[column.name], table["count"].to_numpy()


def uniformity(counts, size):
    seen = counts[1].astype(np.int64, copy=False)
    if len(seen) == size:
        return stats.chisquare(seen)
    rows, pairs = int(seen.sum()), int(seen @ (seen - 1)) // 2
    return stats.poisson.sf(pairs - 1, rows * (rows - 1) / 2 / size)


def identity(counts, weights):
    labels, seen = counts
    if isinstance(weights, dict):
        labels = labels.tolist() if isinstance(labels, np.ndarray) else labels
        shares = np.array([weights[label] for label in labels])
    else:
        shares = weights[np.asarray(labels)]
    return stats.chisquare(seen, shares / shares.sum() * seen.sum())


def closeness(first, second):
    sides = [pl.DataFrame({"value": labels, "seen": seen}) for labels, seen in (first, second)]
    both = sides[0].join(sides[1], "value", how="full").select("seen", "seen_right")
    table = both.fill_null(0).to_numpy()
    return stats.chi2_contingency(table[table.any(axis=1)])


def independence(table):
    if isinstance(table, pl.DataFrame):
        cells = table.group_by("g", "value").len().pivot("g", index="value")
        return stats.chi2_contingency(cells.drop("value").fill_null(0).to_numpy())
    return stats.chi2_contingency(table.groupby(["value", "g"]).size().unstack(fill_value=0))


def shape(counts):
    """The best decreasing fit, and chi-square against it."""
    from scipy.optimize import isotonic_regression

    seen = counts[1][np.argsort(np.asarray(counts[0]))]
    return stats.chisquare(seen, isotonic_regression(seen, increasing=False).x)


def by(table, size):
    if isinstance(table, pl.DataFrame):
        cells = table.group_by("g", "value").len()
        groups = [group["len"] for group in cells.partition_by("g")]
    else:
        groups = [group for _, group in table.value_counts(sort=False).groupby("g")]
    return [uniformity((None, group.to_numpy()), size) for group in groups]


def on_files(question, size, format, first, second, weights):
    def read(path, *columns):
        return getattr(pl, f"scan_{format}")(path).select("value", *columns).collect()

    if question == "by":
        return by(read(first, "g"), int(size))
    if question == "independence":
        return independence(read(first, "g"))
    column = read(first)["value"]
    match question:
        case "uniformity":
            return uniformity(counted(column), int(size))
        case "identity":
            return identity(counted(column), dict(pl.read_csv(weights).iter_rows()))
        case "closeness":
            return closeness(counted(column), counted(read(second)["value"]))
    return shape(counted(column))


if __name__ == "__main__":
    print(on_files(*sys.argv[1:]))
