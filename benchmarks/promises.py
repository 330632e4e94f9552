"""Simulates the three promises through `uniformity`: `python -m benchmarks.promises [RUNS]`."""

import sys

import numpy as np

import evenly
from evenly.questions.uniformity.methods import METHODS
from tests.support.uniform_sources import sources, verdicts

MOST_DRAWS = 3 * 10**8


def main(runs):
    rng, delta = np.random.default_rng(0), 0.05
    print(
        f"Rates at delta = {delta}. The false alarm is for a uniform source; the rest are passes."
    )
    print("| Method | n | epsilon | Samples | Runs | False alarm | Two levels | One heavy ", end="")
    print("| Missing | Inconclusive |\n" + "|---" * 10 + "|")
    for method in "auto", *METHODS:
        for size, epsilon in (2, 0.1), (6, 0.1), (100, 0.25), (10**4, 0.25), (2**32, 0.5):
            try:
                planned = evenly.plan(size, epsilon=epsilon, delta=delta, method=method).samples
            except evenly.InputError:
                continue
            for samples in planned // 2, planned:
                done = min(runs, MOST_DRAWS // min(samples, 10 * size))
                if done < 100:
                    continue
                options = {"epsilon": epsilon, "delta": delta, "method": method}
                uniform, *far = (
                    verdicts(blocks, size, samples, done, rng, **options)
                    for blocks in sources(size, epsilon).values()
                )
                errors = [uniform["fail"] + uniform["too_even"], *(seen["pass"] for seen in far)]
                undecided = sum(seen["inconclusive"] for seen in (uniform, *far))
                rates = " | ".join(f"{error / done:.3f}" for error in errors)
                last = undecided if samples == planned else "below the plan"
                print(f"| {method} | {size} | {epsilon} | {samples} | {done} | {rates} | {last} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
