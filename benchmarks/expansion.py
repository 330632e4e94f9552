"""How the edges followed grow with the graph: `python -m benchmarks.expansion`."""

import math
import time

import numpy as np

from evenly import textbook
from tests.support.graphs import scrambled_expander


def main():
    print("| Vertices | Verdict | Queries | For each sqrt(n) | Seconds |\n|---|---|---|---|---|")
    sizes, queries = [2**bits for bits in range(12, 23, 2)], []
    for size in sizes:
        start = time.perf_counter()
        result = textbook.expansion(scrambled_expander(size), 0.1, size=size, degree=8)
        seconds, each = time.perf_counter() - start, result.queries / math.sqrt(size)
        print(f"| {size:,} | {result.verdict} | {result.queries:,} | {each:,.0f} | {seconds:.1f} |")
        queries.append(result.queries)
    print(f"Queries grow as n^{np.polyfit(np.log(sizes), np.log(queries), 1)[0]:.2f}.")


if __name__ == "__main__":
    main()
