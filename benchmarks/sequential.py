"""Stopping times and error rates of the running test: `python -m benchmarks.sequential [RUNS]`."""

import sys

import numpy as np

from tests.support.live_runs import FIXED_PLAN, SETTINGS, false_alarms, misses, stopping_times


def main(runs):
    rng = np.random.default_rng(0)
    print("| Distance | Right verdicts | Mean samples | Sooner than the plan | Within 1.25 plans |")
    print("|---|---|---|---|---|")
    for distance in (0, 0.1, 0.2, 0.5):
        results = stopping_times(distance, runs, rng)
        right = np.mean([result.verdict == ("fail" if distance else "pass") for result in results])
        samples = np.array([result.samples for result in results])
        print(
            f"| {distance} | {right:.1%} | {samples.mean():,.0f} "
            f"| {FIXED_PLAN / samples.mean():.2f}x | {np.mean(samples <= 1.25 * FIXED_PLAN):.1%} |",
            flush=True,
        )
    print("\n| Source | Epsilon | Batches | False alarms | Misses | Chi-square's false alarms |")
    print("|---|---|---|---|---|---|")
    for setting in SETTINGS:
        ours, theirs = false_alarms(setting, runs, rng)
        print(
            f"| {setting.name} | {setting.epsilon} | {setting.batches} of {setting.batch:,} "
            f"| {ours:.1%} | {misses(setting, runs, rng):.1%} | {theirs:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
