"""Simulates the three promises through `uniformity`: `python -m benchmarks.promises [RUNS]`."""

import math
import sys
from collections import Counter

import numpy as np

import evenly
from evenly.questions.uniformity.methods import METHODS

MOST_DRAWS = 3 * 10**8


def sources(size, epsilon):
    """Each source as (values, total probability) for consecutive blocks of the domain."""
    half, missing = size // 2, math.ceil(epsilon * size)
    return {
        "uniform": [(size, 1)],
        "two levels": [(half, half / size + epsilon), (size - half, 1 - half / size - epsilon)],
        "one heavy": [(1, 1 / size + epsilon), (size - 1, 1 - 1 / size - epsilon)],
        "missing": [(size - missing, 1)],
    }


def draw(blocks, size, samples, rng):
    """Counts where the sample is dense. Labels are scattered, so that no view sees the blocks."""
    shares = rng.multinomial(samples, [mass for _, mass in blocks])
    parts = list(zip((values for values, _ in blocks), shares, strict=True))
    if size <= 10**6:
        counts = np.concatenate([rng.multinomial(m, np.full(n, 1 / n)) for n, m in parts])
        return evenly.Counts(rng.permutation(np.pad(counts, (0, size - len(counts)))))
    starts = np.cumsum([0] + [values for values, _ in parts])
    values = [
        rng.integers(start, start + n, m) for start, (n, m) in zip(starts, parts, strict=False)
    ]
    return scattered(np.concatenate(values).astype(np.uint32))


def scattered(values):
    """A bijection on 32 bits."""
    for multiplier in 0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35:
        values = values * np.uint32(multiplier)
        values ^= values >> np.uint32(15)
    return values


def verdicts(blocks, size, samples, runs, rng, **options):
    return Counter(
        evenly.uniformity(draw(blocks, size, samples, rng), size, **options).verdict.value
        for _ in range(runs)
    )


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
