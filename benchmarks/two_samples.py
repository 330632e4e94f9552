"""Error rates of two samples in order. `python -m benchmarks.two_samples [RUNS]` prints them."""

import sys

import numpy as np

import evenly
from benchmarks.comparisons import header, row


def off_by_epsilon(rng, size):
    """Uniform on 0 to 1, but 55% of it lies in an interval that is due 45%."""
    inside = rng.random(size) < 0.55
    return np.where(inside, rng.uniform(0.3, 0.75, size), rng.uniform(0.75, 1.3, size) % 1)


def cases(rng):
    """Each with the verdict that is counted."""

    def salaries(rise):
        return (rise * rng.lognormal(11, 0.5, 2000)).round()

    yield "Equal normal sources, 4,000 a side", "pass", lambda: rng.normal(size=(2, 4000)), {}
    loose = {"delta": 0.05}
    yield "The same, 200 a side, delta 0.05", "fail", lambda: rng.normal(size=(2, 200)), loose
    yield (
        "Equal Zipf sources, 1,000 a side, delta 0.05",
        "fail",
        lambda: rng.zipf(1.3, (2, 1000)),
        loose,
    )
    yield "Salaries up by 22%, 2,000 a side", "fail", lambda: (salaries(1), salaries(1.22)), {}
    yield (
        "One interval off by 0.1, 4,000 a side, delta 0.05, tolerance 0.9",
        "pass",
        lambda: (rng.random(4000), off_by_epsilon(rng, 4000)),
        loose | {"tolerance": 0.9},
    )


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 400
    header("Sources", "Verdict", "Rate")
    for name, verdict, draw, options in cases(np.random.default_rng(0)):
        verdicts = [evenly.closeness(*draw(), **options).verdict for _ in range(runs)]
        row(name, f"`{verdict}`", f"{verdicts.count(verdict) / runs:.1%}")
