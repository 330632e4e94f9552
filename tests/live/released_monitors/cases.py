"""What each stored monitor was given. This uses the public interface alone."""

import hashlib
import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from scipy import stats

from evenly import UUID4, Draws, EncodedBytes, Floats, Permutations, Tokens, View
from tests.live.released_monitors.user_code import LAST_DIGIT, Arm, Level, Shop


@dataclass(frozen=True)
class Case:
    arguments: dict
    """Of `Monitor`."""
    sample: Callable[[int], object]
    """Makes a sample from a number of 256 random bits."""
    size: int = 300
    verdict: str = "inconclusive"
    """At saving."""
    store: str | None = None
    """Where the released code kept the counts, if that is the point of the case."""
    threads: int = 2
    """A table has a part for each."""
    protocol: int = 4
    printed: bool = False
    """Whether the result was printed before saving, which fills caches."""
    times: int = 0
    """If set, batches are counts, and each sample is counted this many times."""
    in_turn: bool = False
    """Whether the numbers are 0, 1, 2... and not random."""

    def saved_batches(self):
        half = self.size // 2
        return [self._batch(range(half)), self._batch(range(half, self.size))] if half else []

    def further_batch(self):
        """As many again, or 300 if more; then the very first sample, which must count as seen."""
        return self._batch([*range(self.size, self.size + max(self.size, 300)), 0])

    def _batch(self, indices):
        samples = [self.sample(index if self.in_turn else _bits(index)) for index in indices]
        if not self.times:
            return samples
        return {value: count * self.times for value, count in Counter(samples).items()}


def _bits(index):
    """No release of Python or NumPy can change these."""
    return int.from_bytes(hashlib.sha256(str(index).encode()).digest())


def one_of(values):
    return lambda number: values[number % len(values)]


def below(size):
    return lambda number: number % size


def dealt(count, items):
    def sample(number):
        left, hand = list(items), []
        for _ in range(count):
            number, place = divmod(number, len(left))
            hand.append(left.pop(place))
        return tuple(hand)

    return sample


def word(number):
    return f"{number % 2**64:016x}"


def day(number):
    return date(2024, 1, 1) + timedelta(number % 1000)


def on(domain, sample, *details, options=None, **named):
    return Case({"domain": domain, **(options or {})}, sample, *details, **named)


def weighted(weights, sample, *details, options=None, **named):
    return Case({"weights": weights, **(options or {})}, sample, *details, **named)


DIE = range(1, 7)
ROLL = one_of(DIE)
SPLIT = {"a": 5, "b": 3, "c": 2}
ARM = one_of("aaaaabbbcc")
COLOURS = ["red", "green", "rosé"]
MIXED = [
    7,
    -3,
    2**70,
    "07",
    "seven",
    b"\x00\xff",
    0.5,
    Decimal("0.1"),
    (1, "a"),
    frozenset({1, 2}),
    uuid.UUID(int=5),
    timedelta(hours=1),
    datetime(2024, 1, 1, 12),
    datetime(2024, 1, 1, 13, tzinfo=UTC),
]
RARE = [
    datetime(2024, 7, 1, 9, tzinfo=ZoneInfo("Europe/Paris")),
    pd.Timestamp("2024-01-01 10:00"),
    pd.Timestamp(1, tz="UTC"),
    pd.Timedelta(seconds=90),
    Fraction(1, 3),
    1j,
]
SHOPS = [Shop("Ayr"), Shop("Bath"), Shop("Crewe")]

# Many cases share a size, because the tables for a size then compress together.
CASES = {
    "weights-mapping": weighted(SPLIT, ARM, 2000, "pass"),
    "weights-array": weighted(np.array([5.0, 3.0, 2.0]), lambda n: "abc".index(ARM(n))),
    "weights-pooled": weighted([1] * 255 + [2], one_of([*range(256), 255])),
    "weights-equal": weighted(dict.fromkeys(COLOURS, 1), one_of(COLOURS), 100),
    "weights-scipy": weighted(stats.geom(0.5), lambda n: (n & -n).bit_length()),
    "weights-enum": weighted(
        {Arm.CONTROL: 5, Arm.BLUE: 3, Arm.GREEN: 2}, lambda n: [*Arm]["abc".index(ARM(n))], 100
    ),
    "weights-zero": weighted({**SPLIT, "d": 0}, one_of("aaaaabbbcd"), 100, "fail", printed=True),
    "weights-counts": weighted(SPLIT, ARM, 100, times=1),
    "weights-tolerance": weighted(SPLIT, one_of("aaaaaabbcc"), 1000, options={"tolerance": 0.2}),
    "weights-empty": weighted(SPLIT, ARM, 0),
    "size-integers": on(1000, below(1000)),
    "size-from-one": on(6, ROLL, 100),
    "size-text": on(2**64, word),
    "size-tuples": on(1000, lambda n: divmod(n % 1000, 10)),
    "size-dates": on(1000, day),
    "size-enum": on(3, one_of([*Arm]), 100),
    "size-mixed": on(1000, one_of(MIXED), 300, "fail"),
    "size-2-32": on(2**32, below(2**32), store="dictionary"),
    "size-2-64": on(2**64, below(2**64), 100),
    "size-2-128": on(2**128, below(2**128), 100),
    "range": on(range(-500, 1500, 2), one_of(range(-500, 1500, 2))),
    "labels": on(COLOURS, one_of(COLOURS), 100),
    "enum": on(Arm, one_of([*Arm]), 100),
    "enum-integers": on(Level, one_of([*Level]), 100),
    "tokens": on(Tokens("0123456789abcdef", 16, prefix="id_"), lambda n: f"id_{word(n)}", 100),
    "encoded-bytes": on(EncodedBytes(8, "hex"), word, 100),
    "uuid4": on(UUID4, lambda n: uuid.UUID(int=n % 2**128, version=4), 100),
    "floats": on(Floats(), lambda n: n % 2**53 / 2**53, 100),
    "permutations": on(Permutations("abc"), dealt(3, "abc")),
    "draws": on(Draws(6, range(1, 50)), dealt(6, range(1, 50)), 100),
    "view": on(range(1000), below(1000), options={"views": LAST_DIGIT}),
    "view-fail": on(
        range(1000),
        lambda n: n % 100 * 10 + (n >> 64) % 9,
        1000,
        "fail",
        options={"views": LAST_DIGIT},
    ),
    "scope-views": on(
        range(2**32), below(2**32), 600, "pass", options={"scope": "views", "epsilon": 0.3}
    ),
    "tolerance": on(DIE, one_of([*DIE] * 3 + [6]), 6000, "pass", options={"tolerance": 0.1}),
    "allow-even": on(DIE, ROLL, 1200, "pass", options={"allow_even": True}, in_turn=True),
    "settings": on(DIE, ROLL, options={"epsilon": 0.05, "delta": 1e-6, "power": 0.9}),
    "too-even": on(DIE, ROLL, 1200, "too_even", in_turn=True),
    "fail": on(DIE, one_of(range(1, 6)), 300, "fail"),
    "empty": on(1000, below(1000), 0),
    "counts": on(DIE, ROLL, 2000, "pass", times=1),
    "printed": on(range(1000), below(1000), 10_000, "pass", printed=True),
    **{f"protocol-{p}": on(DIE, ROLL, 2000, "pass", protocol=p) for p in range(2, 6)},
    "store-array": on(range(2000), below(2000), store="array"),
    "store-table": on(range(2**32), below(2**32), store="table", protocol=5),
    "store-table-wide": on(range(2**128), below(2**128), 150, store="table"),
    "store-table-text": on(2**64, word, 150, store="table"),
    "store-table-long-counts": on(
        range(2**40), below(2**40), 150, "fail", store="table", times=2**32
    ),
    **{
        f"store-table-{n}-parts": on(range(2**32), below(2**32), store="table", threads=n)
        for n in (1, 4)
    },
    "protocol-0": on(1000, one_of(MIXED), 300, "fail", protocol=0),
    "labels-rare": on(RARE, one_of(RARE), 100),
    "labels-objects": on(SHOPS, one_of(SHOPS[:2]), 300, "fail"),
    "view-lambda": on(
        range(1000), below(1000), options={"views": View("odd", lambda x: x % 2, [1, 1])}
    ),
    "store-bitmap": on(
        range(2**22 + 1), lambda n: n % 16_384 * 256, 25_000, "fail", store="bitmap"
    ),
}
