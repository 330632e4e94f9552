"""A fair source for each kind of domain."""

import numpy as np

import evenly
from tests.support.faulty_sources import (
    BASE62,
    HEX,
    dealt,
    seeded_ids,
    shuffled,
    spelled,
    sticky,
    uuids,
    words,
)


def _integers(values, **options):
    def draw(rng, count):
        size = values.index(values[-1]) + 1
        if size > 2**63:
            indices = (int.from_bytes(rng.bytes(64)) % size for _ in range(count))
            return [values[index] for index in indices]
        return values.start + values.step * rng.integers(0, size, count)

    return values, draw, options


def _tokens(alphabet, length, **options):
    def draw(rng, count):
        return spelled(rng.integers(0, len(alphabet), (count, length), np.uint8), alphabet)

    return evenly.Tokens(alphabet, length), draw, options


def _orderings(items, **options):
    return evenly.Permutations(items), lambda rng, count: shuffled(rng, count, items), options


def _draws(drawn, balls, **options):
    return evenly.Draws(drawn, balls), lambda rng, count: dealt(rng, count, drawn, balls), options


def _uuids(rng, count):
    return uuids(rng.integers(0, 16, (count, 32), np.uint8))


FAIR = {
    "1..3": _integers(range(1, 4)),
    "1..6": _integers(range(1, 7)),
    "0..15": _integers(range(16)),
    "-8..8": _integers(range(-8, 9)),
    "1..1000": _integers(range(1, 1001)),
    "7..4103": _integers(range(7, 4104)),
    "steps of 6": _integers(range(-300_000, 10**6, 6)),
    "1000..3e9": _integers(range(1000, 3 * 10**9)),
    "2^32 + 1 values": _integers(range(2**32 + 1)),
    "2^64 values": (range(2**64), lambda rng, count: words(rng, count, 64), {}),
    "5..10^40": _integers(range(5, 10**40)),
    "a bare size": (500, lambda rng, count: rng.integers(1, 501, count), {}),
    "labels": (list(BASE62), lambda rng, count: rng.choice(list(BASE62), count), {}),
    "floats": (evenly.Floats(), lambda rng, count: rng.random(count), {}),
    "3 letters": _tokens("ABC", 3),
    "base62 tokens": _tokens(BASE62, 21),
    "encoded bytes": (
        evenly.EncodedBytes(16, "raw"),
        lambda rng, count: rng.integers(0, 256, (count, 16), np.uint8),
        {},
    ),
    "UUIDs": (evenly.UUID4, _uuids, {}),
    "orderings of 4": _orderings(4),
    "orderings of 52": _orderings(52),
    "2 of 5": _draws(2, 5),
    "6 of 49": _draws(6, 49),
    "20 of 80": _draws(20, 80),
    "19 of 20": _draws(19, 20),
    "pairs of rolls": _integers(range(1, 7), tuples=2),
    "triples of 1..10^9": _integers(range(1, 10**9 + 1), tuples=3),
    "pairs of hex tokens": _tokens(HEX, 12, tuples=2),
    "pairs of orderings": _orderings(5, tuples=2),
    "pairs of draws": _draws(3, 10, tuples=2),
}


def seeded_ids_have_32_bits(rng):
    result = evenly.uniformity(seeded_ids(rng), evenly.EncodedBytes(16, "raw"))
    return result.verdict == "fail" and 2**31 < float(result.effective_size) < 2**33


def uuids_pass_only_by_views(rng):
    counts = _uuids(rng, 10**6)
    whole = evenly.uniformity(counts, evenly.UUID4)
    by_views = evenly.uniformity(counts, evenly.UUID4, scope="views")
    return whole.verdict == "inconclusive" and "feasible" in str(whole) and by_views.passed


def repeats_pass_one_at_a_time(rng):
    return evenly.uniformity(1 + sticky(rng, 6, 20_000, 0.1), range(1, 7), order=False).passed


def fair_draws_raise_no_alarm(rng):
    result = evenly.uniformity(dealt(rng, 14_000, 20, 80), evenly.Draws(20, 80))
    return result.verdict == "inconclusive"


CLAIMS = [
    seeded_ids_have_32_bits,
    uuids_pass_only_by_views,
    repeats_pass_one_at_a_time,
    fair_draws_raise_no_alarm,
]
