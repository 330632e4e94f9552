import random
import tracemalloc

import evenly


def test_the_widest_domain_takes_modest_memory():
    tracemalloc.start()
    try:
        evenly.uniformity([0], 2**131072)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 200e6


def test_a_stuck_bit_in_the_middle_of_a_very_wide_integer_is_found():
    rng = random.Random(0)
    values = [rng.getrandbits(10_000) | 1 << 5000 for _ in range(100)]
    assert "bit 5000 " in evenly.uniformity(values, range(2**10_000)).findings[0].text
