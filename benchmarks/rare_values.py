"""The samples that rare values take, for docs/comparisons.md."""

import numpy as np

import evenly
from evenly import Counts
from evenly.testing import assert_matches

RUNS = 400


def samples_for(verdict, test, chances, start):
    """The first size, in steps of 3%, with this verdict in 9 seeded runs of 10."""
    rng, size = np.random.default_rng(0), start
    while True:
        pairs = rng.multinomial(size, chances, (RUNS, 2))
        if np.mean([test(Counts(a), Counts(b)).verdict == verdict for a, b in pairs]) >= 0.9:
            return size
        size += size // 33 + 1


def against(weights, **options):
    prepared = evenly.Weights(weights)
    return lambda counts, _: evenly.identity(counts, prepared, **options)


def compare(first, second):
    return evenly.closeness(first, second, epsilon=0.005)


def live_median():
    rng = np.random.default_rng(0)
    sampler = evenly.batched(lambda size: (rng.random(size) > 0.01).astype(int))
    runs = (assert_matches(sampler, [1, 99], epsilon=0.005, delta=0.01) for _ in range(41))
    return int(np.median([run.samples for run in runs]))


def main():
    canary, tenth = [0.01, 0.99], [0.1, 0.9]
    rows = {
        "Pass 1:99, epsilon 0.005": ("pass", against(canary, epsilon=0.005), canary, 6000),
        "Pass 10:90, epsilon 0.02": ("pass", against(tenth, epsilon=0.02), tenth, 3000),
        "Pass two samples at a rate of 1%, epsilon 0.005, a side": ("pass", compare, canary, 15000),
        "Fail 45:45:10 if the last arm is dead": ("fail", against([45, 45, 10]), [0.5, 0.5, 0], 45),
    }
    sizes = {name: samples_for(*case) for name, case in rows.items()}
    sizes["`assert_matches` on 1:99, epsilon 0.005: the median run"] = live_median()
    nearly_equal = 1 + 1e-9 * np.arange(100)
    sizes["The plan for 100 weights that step by 1e-9"] = evenly.plan(weights=nearly_equal).samples
    print("| Case | Samples |\n|---|---|")
    for name, size in sizes.items():
        print(f"| {name} | {size:,} |")


if __name__ == "__main__":
    main()
