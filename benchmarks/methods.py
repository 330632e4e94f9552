"""Compares auto with the best method, and fits the growth: `python -m benchmarks.methods`."""

import itertools
import math

import numpy as np

import evenly
from evenly.questions.uniformity.methods import METHODS

SIZES = (2, 3, 4, 6, 10, 16, 52, 256, 1000, 10**4, 10**6, 2**32, 2**64)
EPSILONS = (0.01, 0.1, 0.25, 0.5)
DELTAS = (0.05, 0.01, 1e-6, 1e-12)


def needed(size, method, **settings):
    try:
        return evenly.plan(size, method=method, **settings).samples
    except evenly.InputError:
        return math.inf


def auto_against_the_best():
    print("| n | auto over the best method, at worst | epsilon | delta | auto | best |")
    print("|---" * 6 + "|")
    for size in SIZES:
        rows = []
        for epsilon, delta in itertools.product(EPSILONS, DELTAS):
            auto, *others = (
                needed(size, m, epsilon=epsilon, delta=delta) for m in ("auto", *METHODS)
            )
            rows.append((round(auto / min(others), 3), epsilon, delta, auto, min(others)))
        print(f"| {size} | {' | '.join(map(str, max(rows)))} |", flush=True)


def growth():
    def exponent(steps, samples):
        return np.polyfit(np.log(steps), np.log(samples), 1)[0]

    sizes, epsilons = [10**digits for digits in range(4, 9)], np.geomspace(0.01, 0.1, 5).tolist()
    for method in "collisions", "learning":
        fitted = exponent(sizes, [needed(size, method) for size in sizes])
        print(f"{method}: exponent {fitted:.3f} in n, from 10^4 to 10^8")
    fitted = exponent(epsilons, [needed(2**32, "collisions", epsilon=e) for e in epsilons])
    print(f"collisions: exponent {fitted:.3f} in epsilon, from 0.01 to 0.1 at n = 2^32")


if __name__ == "__main__":
    growth()
    auto_against_the_best()
