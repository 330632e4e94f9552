"""How often a table of 1,000 correct groups fails. Run it with `python -m benchmarks.groups`."""

import sys

import numpy as np

import evenly

GROUPS, DELTA = 1000, 0.2


def main(runs):
    rng, chances = np.random.default_rng(0), [0.5, 0.3, 0.2]
    table = {"group": np.repeat(np.arange(GROUPS), 3), "arm": np.tile([0, 1, 2], GROUPS)}
    options = {"column": "arm", "count_column": "n", "by": "group", "delta": DELTA}
    fails = np.zeros(2, int)
    for _ in range(runs):
        table["n"] = rng.multinomial(rng.integers(20, 3000, GROUPS), chances).ravel()
        results = evenly.identity(table, chances, **options), evenly.closeness(table, **options)
        fails += [result.verdict == "fail" for result in results]
    print(f"Of {runs} runs at delta {DELTA}, identity failed {fails[0]} and closeness {fails[1]}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
