"""Error rates against laws: python -m benchmarks.laws [runs]"""

import sys
from functools import partial

import numpy as np

import evenly
from evenly.testing import assert_matches
from tests.support.law_sources import CORRECT, FAULTY_NORMALS, off_by


def count(verdict, runs, draw, weights):
    return sum(evenly.identity(draw(), weights).verdict == verdict for _ in range(runs))


def main(runs):
    rng = np.random.default_rng(0)
    print(f"Correct samplers: fails of {runs} at 2,000; passes; verdict at 10^6; draws to assert")
    for name, (law, draw) in CORRECT.items():
        weights = evenly.Weights(law)
        verdicts = [evenly.identity(draw(rng, 2000), weights).verdict for _ in range(runs)]
        large = evenly.identity(draw(rng, 10**6), weights).verdict
        drawn = assert_matches(evenly.batched(partial(draw, rng)), weights).samples
        print(f"{name:32} {verdicts.count('fail'):3} {verdicts.count('pass'):4} {large} {drawn:9,}")
    normal = evenly.Weights(CORRECT["normal, made as float32"][0])
    print(f"Faulty normal samplers: fails of {runs}")
    for name, (size, draw) in FAULTY_NORMALS.items():
        print(f"{name:32} {size:6,} {count('fail', runs, partial(draw, rng, size), normal):4}")
    print(f"Half of [0, 1] off by 0.1: passes of {10 * runs}")
    for size in (200, 400, 800, 2000):
        draw = partial(off_by, rng, size, 0.1, 0.2, 0.7)
        print(f"{size:6,} {count('pass', 10 * runs, draw, evenly.Interval(0, 1)):4}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
