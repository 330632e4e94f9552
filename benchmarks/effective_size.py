"""How often the interval of `effective_size` misses, on sources that are hard for it."""

import numpy as np

from tests.support.coverage import miss_rate

RUNS = 20_000
SOURCES = [
    *(([(n, mean)], 10_000) for n in (1, 3, 20, 200) for mean in (0.3, 1, 2, 4.5, 10, 40)),
    *(([(1, 1000 - rare), (1, rare)], 1000) for rare in (1, 3, 5, 10, 100, 400, 500)),
    *(([(n, mean)], n * mean) for n in (6, 100) for mean in (1, 5, 100)),
    ([(1, 995)], 1000),
    ([(1, 15), (500, 1)], 515),
    ([(1, 1000 / rank / 5.2) for rank in range(1, 101)], 1000),
]
"""Levels of (values, expected count), and the sample size. Any other sample is a new value."""


def main():
    for delta in (0.05, 0.01, 0.001):
        rates = [miss_rate(*source, delta, RUNS) for source in SOURCES]
        worst = SOURCES[int(np.argmax(rates))]
        print(f"delta {delta}: at most {max(rates):.3%} over {len(rates)} sources, on {worst}")


if __name__ == "__main__":
    main()
