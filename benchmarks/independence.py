"""Error rates of independence, beside Pearson's test: python -m benchmarks.independence [runs]"""

import sys

import numpy as np
from scipy import stats

import evenly

rng = np.random.default_rng(0)


def table_of(chances, rows):
    return rng.multinomial(rows, chances.ravel() / chances.sum()).reshape(chances.shape)


def ours(table, **options):
    cells = table.nonzero()
    frame = {"a": cells[0], "b": cells[1], "n": table[cells]}
    return evenly.independence(frame, column=["a", "b"], count_column="n", **options)


def pearson(table):
    seen = table[table.any(axis=1)][:, table.any(axis=0)]
    return stats.chi2_contingency(seen, correction=False).pvalue


def tilted(shape, size):
    """Equal margins, and every cell off by about this part of its chance, in no order."""
    signs = rng.normal(size=shape)
    signs -= signs.mean(axis=0)
    signs -= signs.mean(axis=1, keepdims=True)
    return np.maximum(1 + size * signs / signs.std(), 0)


def main(runs):
    def report(name, happens):
        print(f"{name}: {sum(bool(happens()) for _ in range(runs))} of {runs}", flush=True)

    def fails(*columns, **options):
        return evenly.independence(*columns, **options).verdict == "fail"

    zipf = np.outer(*[1 / np.arange(1, 201)] * 2)
    report("Zipf, fails at 0.05", lambda: ours(table_of(zipf, 1000), delta=0.05).pvalue <= 0.05)
    report("  Pearson", lambda: pearson(table_of(zipf, 1000)) <= 0.05)
    report("Floats, fails at 0.05", lambda: fails(*rng.normal(size=(2, 400)), delta=0.05))
    report("10 by 10, passes", lambda: ours(table_of(np.ones((10, 10)), 10_000)).passed)
    far = 1 + 0.2 * (-1) ** np.indices((2, 2)).sum(axis=0)
    report("At 0.1, bound below it", lambda: ours(table_of(far, 2500)).distance_at_most < 0.1)
    equal = 0.9 + 100 * np.eye(1000)
    mixing = rng.permutation(1000)
    report("A tenth equal, fails", lambda: ours(table_of(equal[mixing], 5000)).pvalue <= 0.01)
    law = stats.multivariate_normal(cov=[[1, 0.3], [0.3, 1]], seed=rng)
    report("Correlation 0.3, fails", lambda: fails(law.rvs(400)))
    for shape, rows in [
        ((2, 2), 200),
        ((3, 4), 150),
        ((10, 10), 600),
        ((10, 10), 5000),
        ((50, 50), 15_000),
    ]:
        degrees = (shape[0] - 1) * (shape[1] - 1)
        shift = next(
            each
            for each in np.geomspace(5, 1000, 500)
            if stats.ncx2.sf(stats.chi2.isf(0.01, degrees), degrees, each) >= 0.8
        )
        chances = tilted(shape, (shift / rows) ** 0.5)
        report(
            f"{shape}, Pearson on {rows}", lambda c=chances, n=rows: pearson(table_of(c, n)) <= 0.01
        )
        more = rows * 13 // 10
        report(f"  ours on {more}", lambda c=chances, n=more: ours(table_of(c, n)).pvalue <= 0.01)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
