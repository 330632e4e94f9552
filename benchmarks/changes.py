"""How soon live tests notice a late change or a dependence: python -m benchmarks.changes [RUNS]."""

import pickle
import sys
import time
from collections import Counter

import numpy as np

import evenly
from evenly.testing import assert_uniform
from tests.support.changes import DEPENDENT, delay, sampler


def late_shifts(runs: int, rng: np.random.Generator) -> None:
    for history in (10**5, 10**7):
        results, delays = zip(*(delay(rng, history) for _ in range(runs)), strict=True)
        close = sum(abs((result.changed_at or 0) - history) <= 5000 for result in results)
        print(f"55:45 after {history:,}: delays {Counter(delays)}; dated within a batch: {close}")


def false_alarms(runs: int, rng: np.random.Generator) -> None:
    for size in (2, 1000):
        failed = 0
        for _ in range(runs):
            monitor = evenly.Monitor(range(size), delta=0.2)
            for batch in rng.integers(size, size=(100, 200)):
                result = monitor.update(batch)
            failed += result.verdict in ("fail", "too_even")
        print(f"{size} fair values, delta 0.2: {failed} false alarms in {runs}")


def ageing(rng: np.random.Generator) -> None:
    monitor, done = evenly.Monitor(weights={"a": 1, "b": 1}), 0
    for updates in (200, 2000, 20_000):
        start = time.process_time()
        for heads in rng.binomial(5000, 0.5, updates - done).tolist():
            monitor.update({"a": heads, "b": 5000 - heads})
        each, done = (time.process_time() - start) / (updates - done), updates
        print(f"{updates:,} updates: {each * 1e6:.0f} us, {len(pickle.dumps(monitor)):,} bytes")


def dependent_samplers(runs: int, rng: np.random.Generator) -> None:
    for name, (size, stream) in DEPENDENT.items():
        asserted = []
        for _ in range(runs):
            try:
                asserted.append(assert_uniform(sampler(stream(rng)), range(size)))
            except AssertionError as error:
                asserted.append(error.result)  # type: ignore[attr-defined]
        watched = [evenly.watch(sampler(stream(rng)), range(size), epsilon=0.01) for _ in asserted]
        for tool, results in ("assert_uniform", asserted), ("watch", watched):
            outcomes = Counter(
                f"{result.verdict}/{result.to_dict()['order']}" for result in results
            )
            print(
                name, tool, dict(outcomes), f"median {np.median([r.samples for r in results]):,.0f}"
            )


if __name__ == "__main__":
    runs, rng = int(sys.argv[1]) if sys.argv[1:] else 20, np.random.default_rng(0)
    late_shifts(runs, rng)
    false_alarms(5 * runs, rng)
    ageing(rng)
    dependent_samplers(runs, rng)
