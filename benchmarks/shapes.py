"""The power, error rates and speed of `shape`, beside testing by learning and the dip test.

Run with `python -m benchmarks.shapes [targets] [needed] [errors] [speed]`. The dip test needs the
package diptest. All runs are at epsilon 0.1 and delta 0.05.
"""

import math
import sys
import time
import tracemalloc
from functools import partial

import numpy as np
from scipy import stats
from scipy.optimize import isotonic_regression

import evenly
from tests.support import shapes

EPSILON, DELTA = 0.1, 0.05
RUNS = {100: 100, 10**4: 40, 10**6: 10}
ERROR_RUNS = 200
rng = np.random.default_rng(0)


def tested(chances, shape, samples):
    return evenly.shape(shapes.draw(chances, samples, rng), shape, len(chances), delta=DELTA)


def by_shape(chances, shape, verdict, samples):
    return tested(chances, shape, samples).verdict == verdict


def by_learning(chances, samples):
    """Passes if the whole histogram, noise and all, is near a decreasing law."""
    shares = rng.multinomial(samples, chances) / samples
    distance = np.abs(shares - isotonic_regression(shares, increasing=False).x).sum() / 2
    return distance + math.sqrt(-math.log(DELTA) / (2 * samples)) < EPSILON


def by_dip(chances, samples):
    """The dip test reads ties as modes, so each value is spread over a unit interval."""
    from diptest import diptest

    values = rng.choice(len(chances), samples, p=chances) + rng.random(samples)
    return diptest(values)[1] <= DELTA


def least_size(is_right, runs, first, most):
    """The first size, in steps of 15%, at which 9 runs of 10 are right."""
    samples = first
    while samples <= most:
        wrong = 0
        for _ in range(runs):
            if (wrong := wrong + (not is_right(round(samples)))) > runs // 10:
                break
        else:
            return f"{float(f'{samples:.2g}'):,.0f}"
        samples *= 1.15
    return f"over {most:,}"


def targets():
    print("| Source | Shape | n | Samples | Verdict | Runs |\n|---|---|--:|--:|---|--:|")
    for n, runs in RUNS.items():
        for name, shape, chances, verdict, samples in shapes.targets(n):
            right = sum(by_shape(chances, shape, verdict, samples) for _ in range(runs))
            row = name, shape, f"{len(chances):,}", f"{samples:,}", verdict, f"{right} of {runs}"
            print(f"| {' | '.join(row)} |", flush=True)


def needed():
    print("| Source | Verdict | n | `shape` | Learning | Dip test |\n|---|---|--:|--:|--:|--:|")
    for n, runs in RUNS.items():
        flat, runs = shapes.uniform(n), min(runs, 40)
        ours = least_size(partial(by_shape, flat, "decreasing", "pass"), runs, 80 * n**0.5, 10**6)
        learning = least_size(partial(by_learning, flat), runs, 10 * n, 10**8)
        print(f"| uniform | pass | {n:,} | {ours} | {learning} | no pass |", flush=True)
    for source, n in [
        *((source, 100) for source in (shapes.bump, shapes.two_modes, shapes.sawtooth)),
        *((shapes.pairs, n) for n in (100, 10**4)),
    ]:
        chances = source(n)
        ours = least_size(partial(by_shape, chances, "unimodal", "fail"), 40, 50, 10**6)
        dip = least_size(partial(by_dip, chances), 40, 50, 70_000)
        print(f"| {source.__name__} | fail | {n:,} | {ours} | | {dip} |", flush=True)


def errors():
    for n, samples in ((30, 200), (200, 3000), (200, 10**7)):
        rates = [
            (sum(by_shape(chances, shape, "fail", samples) for _ in range(ERROR_RUNS)), shape)
            for shape, chances in shapes.edge_members(n)
        ]
        most, shape = max(rates)
        print(f"n = {n}, {samples:,} samples: at most {most} of {ERROR_RUNS} fail ({shape})")
    n, flat = 40, shapes.uniform(40)
    far = {
        "sawtooth": shapes.normalised(np.arange(n) % 2),
        "pairs": shapes.normalised(shapes.pairs(n) > 1 / n),
        "two modes": shapes.normalised(shapes.interval(n, 0.1, 0.2) + shapes.interval(n, 0.8, 0.9)),
    }
    for shape in ("decreasing", "increasing", "monotone", "unimodal", "log-concave"):
        edges = [shapes.at_distance(flat, other, shape, EPSILON) for other in far.values()]
        most = max(
            sum(tested(edge, shape, m).distance_at_most < EPSILON for _ in range(ERROR_RUNS // 2))
            for edge in edges
            for m in (3000, 10**6)
        )
        print(f"{shape}, just at epsilon: at most {most} of {ERROR_RUNS // 2} bounds are below it")
    for shape, source, members in _families():
        distance = np.abs(source - members).sum(axis=1).min() / 2
        bounds = [tested(source, shape, m) for m in (3000, 10**6) for _ in range(ERROR_RUNS // 4)]
        low = sum(result.distance_at_most < distance for result in bounds)
        print(f"{shape}, at {distance:.3f}: {low} of {len(bounds)} bounds are below it", flush=True)


def _families():
    values, steps = np.arange(100), np.linspace(0.001, 0.999, 2000)[:, None]
    sources = {name: law for _, name, law, verdict, _ in shapes.targets(100) if verdict == "fail"}
    yield "poisson", sources["poisson"], stats.poisson.pmf(values, 20 * steps)
    yield "binomial", sources["binomial"], stats.binom.pmf(values, 99, steps)
    for name, source, weights in (
        ("geometric", shapes.normalised(sources["geometric"][:100]), steps**values),
        ("zipf", shapes.zipf(100, 8), (values + 1) ** (-2 * steps)),
    ):
        yield name, source, weights / weights.sum(axis=1, keepdims=True)


def speed():
    def plain(samples, n):
        values, counts = np.unique(samples, return_counts=True)
        isotonic_regression(np.bincount(values, counts, n), increasing=False)

    def seconds(call):
        times = []
        for _ in range(3):
            start = time.process_time()
            call()
            times.append(time.process_time() - start)
        return f"{min(times):.3f} s"

    samples = rng.integers(10**6, size=260_000)
    print("np.unique and isotonic_regression:", seconds(partial(plain, samples, 10**6)))
    for shape in ("decreasing", "monotone", "unimodal", "log-concave", "zipf"):
        print(f"{shape}:", seconds(partial(evenly.shape, samples, shape, range(10**6))))
    for span in (10**4, 10**6, 10**7):
        samples = 2**50 + rng.integers(span, size=260_000)
        tracemalloc.start()
        evenly.shape(samples, "log-concave", range(2**64))
        print(f"a span of {span:,} in 2^64 values: {tracemalloc.get_traced_memory()[1] >> 20} MiB")
        tracemalloc.stop()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (targets, needed, errors, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
