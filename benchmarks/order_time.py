"""What the order checks add to a call, in CPU time: python -m benchmarks.order_time"""

import string
import time

import numpy as np

import evenly

rng = np.random.default_rng(0)


def least_milliseconds(samples, domain, repeats):
    """With the checks and without, taking turns so that both meet the same machine."""
    times = {None: [], False: []}
    for _ in range(repeats):
        for order, taken in times.items():
            start = time.process_time()
            evenly.uniformity(samples, domain, order=order)
            taken.append(1000 * (time.process_time() - start))
    return min(times[None]), min(times[False])


def cases(samples):
    for size in (2, 6, 1000, 2**32):
        yield f"{size:,} values", rng.integers(0, size, samples), range(size)
    yield "a bare size of 1,000", rng.integers(0, 1000, samples), 1000
    if samples <= 1000:
        colours = ["red", "green", "blue"]
        yield "3 labels", rng.choice(colours, samples).tolist(), colours
        yield "3 labels, bare", rng.choice(colours, samples).tolist(), 3
        yield "floats", rng.random(samples), evenly.Floats()
        letters = rng.choice(list(string.ascii_letters), (samples, 21))
        yield "tokens", list(map("".join, letters)), evenly.Tokens(string.ascii_letters, 21)


if __name__ == "__main__":
    for samples, repeats in ((1000, 100), (10**7, 8)):
        for name, values, domain in cases(samples):
            checked, plain = least_milliseconds(values, domain, repeats)
            added = f"{checked - plain:.2f} ms, or {checked / plain - 1:.0%}"
            print(f"{samples:>10,} of {name:<22} {plain:7.2f} ms without; they add {added}")
