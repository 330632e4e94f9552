"""Models of structured faults, each with words that its strongest finding must hold."""

import re
import string
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from evenly import UUID4, Counts, Draws, EncodedBytes, Floats, Permutations, Tokens, uniformity

BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase
BASE57 = "".join(symbol for symbol in BASE62 if symbol not in "01IOl")
BASE64URL = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"
HEX = "0123456789abcdef"


@dataclass(frozen=True)
class Fault:
    domain: object
    draw: Callable[[np.random.Generator], object]
    finding: str
    """A regular expression."""
    options: dict = field(default_factory=dict)

    def result(self, rng):
        return uniformity(self.draw(rng), self.domain, **self.options)

    def is_named_by(self, findings):
        return bool(findings) and bool(re.search(self.finding, findings[0].text))


def words(rng, count, bits=32):
    return rng.integers(0, 2**bits, count, np.uint64)


def spelled(indices, alphabet):
    characters = np.frombuffer(alphabet.encode(), np.uint8)[indices]
    return np.ascontiguousarray(characters).view(f"S{indices.shape[1]}")[:, 0]


def uuids(nibbles):
    nibbles = nibbles.copy()
    nibbles[:, 12] = 4
    nibbles[:, 16] = 8 + nibbles[:, 16] % 4
    return spelled(nibbles, HEX)


def shuffled(rng, rows, items):
    return rng.permuted(np.tile(np.arange(items, dtype=np.int16), (rows, 1)), axis=1)


def dealt(rng, rows, drawn, balls, weights=1.0):
    return np.argsort(rng.exponential(size=(rows, balls)) / weights, axis=1)[:, :drawn]


def swapped(rows, items, partner):
    """Swap each position in turn with `partner(position)`, an array with one entry a row."""
    deck, every = np.tile(np.arange(items), (rows, 1)), np.arange(rows)
    for place in range(items):
        other = partner(place)
        deck[every, place], deck[every, other] = deck[every, other], deck[every, place]
    return deck


def tilted_bit(bits, bit, chance, count, start=0):
    def draw(rng):
        cleared = words(rng, count, bits) & np.uint64(2**bits - 1 - 2**bit)
        values = cleared | (rng.random(count) < chance).astype(np.uint64) << np.uint64(bit)
        return values.astype(np.int64) + start if start else values

    return Fault(range(start, start + 2**bits), draw, rf"\bbit {bit}\b")


def tilted_wide_bit(bits, bit):
    def draw(rng):
        return [int.from_bytes(rng.bytes(bits // 8)) & ~(1 << bit) for _ in range(300)]

    return Fault(range(2**bits), draw, rf"\bbit {bit}\b")


def modulo(bits, size, count, start=0):
    def draw(rng):
        values = words(rng, count, bits) % np.uint64(size)
        return values.astype(np.int64) + start if start else values

    return Fault(range(start, start + size), draw, "low part|as .* modulo")


def byte_modulo(alphabet, length, count):
    def draw(rng):
        return spelled(rng.integers(0, 256, (count, length)) % len(alphabet), alphabet)

    return Fault(Tokens(alphabet, length), draw, rf"first {256 % len(alphabet)} symbols")


def skewed_position(alphabet, length, position, missing, common, count):
    def draw(rng):
        indices = rng.integers(0, len(alphabet), (count, length))
        column = indices[:, position - 1]
        column[(column == alphabet.index(missing)) | (rng.random(count) < 0.5)] = alphabet.index(
            common
        )
        return spelled(indices, alphabet)

    named = rf"'{common}' in position {position}\b.*'{missing}' in position {position}\b"
    return Fault(Tokens(alphabet, length), draw, named)


def edited_tokens(alphabet, length, count, edit, finding):
    def draw(rng):
        indices = rng.integers(0, len(alphabet), (count, length))
        edit(indices, rng)
        return spelled(indices, alphabet)

    return Fault(Tokens(alphabet, length), draw, finding)


def edited_uuids(count, edit, finding):
    def draw(rng):
        nibbles = rng.integers(0, 16, (count, 32))
        edit(nibbles, rng)
        return uuids(nibbles)

    return Fault(UUID4, draw, finding)


def put(where, values):
    """An edit that overwrites part of the rows with `values(rows, rng)`."""

    def edit(rows, rng):
        rows[where] = values(rows, rng)

    return edit


def naive_shuffle(items, rows):
    def draw(rng):
        return swapped(rows, items, lambda _: rng.integers(0, items, rows))

    return Fault(Permutations(items), draw, r"item \d+ in position \d+")


def sattolo(items, rows):
    def draw(rng):
        return swapped(rows, items, lambda i: rng.integers(min(i + 1, items - 1), items, rows))

    return Fault(Permutations(items), draw, "only single cycles")


def one_parity(items, rows, parity):
    def draw(rng):
        deck = shuffled(rng, rows, items)
        inversions = np.triu(deck[:, :, None] > deck[:, None, :]).sum(axis=(1, 2))
        wrong = inversions % 2 != (parity == "odd")
        deck[wrong, :2] = deck[wrong, 1::-1]
        return deck

    return Fault(Permutations(items), draw, f"only {parity} permutations")


def riffled(rng, rows, items, times):
    return np.argsort(np.argsort(rng.integers(0, 2**times, (rows, items)), kind="stable"))


def kept_together(rng):
    keys = rng.random((1000, 52))
    keys[:200, 8] = keys[:200, 7] + 1e-12
    return np.argsort(keys)


def weighted_shard(shards, keys, shard, weight, names=None):
    def draw(rng):
        weights = np.where(np.arange(shards) == shard, weight, 1.0)
        picks = rng.choice(shards, keys, p=weights / weights.sum())
        return np.array(names)[picks] if names else picks

    return Fault(names or range(shards), draw, rf"\b{names[shard] if names else shard}\b")


def weighted_ball(drawn, balls, ball, weight, rows):
    weights = np.where(np.arange(1, balls + 1) == ball, weight, 1.0)
    return Fault(
        Draws(drawn, range(1, balls + 1)),
        lambda rng: 1 + dealt(rng, rows, drawn, balls, weights),
        rf"\bball {ball}\b",
    )


def paired_balls(rng):
    keys = rng.random((3000, 49))
    keys[:600, 30] = keys[:600, 6]
    return 1 + np.argsort(keys)[:, :6]


def sticky(rng, size, count, chance):
    fresh = np.where(rng.random(count) < chance, 0, np.arange(count))
    return rng.integers(0, size, count)[np.maximum.accumulate(fresh)]


def congruential(rng, count, multiplier, increment, bits):
    state, values = int(rng.integers(2**bits)) | 1, []
    for _ in range(count):
        values.append(state := (state * multiplier + increment) % 2**bits)
    return values


def one_value(rng, values, value, times):
    values[rng.choice(len(values), times, replace=False)] = value
    return values


def copied_bit(rng):
    values = words(rng, 500, 64)
    return values & ~np.uint64(2**40) | (values >> 3 & 1) << 40


U32, U64 = range(2**32), range(2**64)
EVERY = slice(None)


def seeded_ids(rng, count=10**6):
    """128 well-mixed bits that depend only on a 32-bit seed."""
    state = words(rng, count)[:, None] * 2 + np.arange(2, dtype=np.uint64)
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        state = state * np.uint64(multiplier)
        state ^= state >> 31
    return state.view(np.uint8)


FAULTS = {
    "uint32 % 3e9": modulo(32, 3 * 10**9, 2000),
    "uint32 % 1.7e9 + 1000": modulo(32, 17 * 10**8, 3000, start=1000),
    "uint64 % 1.2e19": modulo(64, 12 * 10**18, 2000),
    "uint16 % 40,000": modulo(16, 40_000, 2000),
    "15 bits % 10,000": modulo(15, 10_000, 10_000),
    "byte % 100 + 1": modulo(8, 100, 3000, start=1),
    "byte % 10": modulo(8, 10, 300_000),
    "20 bits % 900,000 + 100,000": modulo(20, 900_000, 2000, start=100_000),
    "uint16 * 25,000 >> 16": Fault(
        range(25_000), lambda rng: words(rng, 10**6, 16) * 25_000 >> 16, "16 bits scaled"
    ),
    "byte * 100 >> 8": Fault(
        range(100), lambda rng: words(rng, 20_000, 8) * 100 >> 8, "byte scaled"
    ),
    "uint32 * 2.9e9 >> 32": Fault(
        range(29 * 10**8), lambda rng: words(rng, 2000) * (29 * 10**8) >> 32, "32 bits scaled"
    ),
    "uint32 * 3 * 2^30 >> 32": Fault(
        range(3 * 2**30), lambda rng: words(rng, 2000) * 3 >> 2, "multiples of 3"
    ),
    "a double scaled to 64 bits": Fault(
        U64, lambda rng: words(rng, 200, 53) << 11, "bits 0 to 10 are never set"
    ),
    "31 bits for 32": Fault(U32, lambda rng: words(rng, 100, 31), r"\bbit 31\b"),
    "48 bits for 64": Fault(U64, lambda rng: words(rng, 100, 48), r"\b48\b"),
    "top bit of 32 set 60%": tilted_bit(32, 31, 0.6, 2000),
    "bit 0 of 32 set 40%": tilted_bit(32, 0, 0.4, 2000),
    "bit 17 of 32 set 52%": tilted_bit(32, 17, 0.52, 50_000),
    "bit 41 of 64 stuck": tilted_bit(64, 41, 1.0, 50),
    "bit 63 of 64 set 60%": tilted_bit(64, 63, 0.6, 2000),
    "bit 3 of 8 set 60%": tilted_bit(8, 3, 0.6, 2000),
    "bit 2 of 4 set 60%": tilted_bit(4, 2, 0.6, 2000),
    "bit 9 of signed 32 set 60%": tilted_bit(32, 9, 0.6, 2000, start=-(2**31)),
    "bit 70 of 128 stuck": tilted_wide_bit(128, 70),
    "bit 5 of 256 stuck": tilted_wide_bit(256, 5),
    "bit 40 copies bit 3": Fault(U64, copied_bit, "bits 3 and 40"),
    "a zero byte is redrawn": Fault(
        U32,
        lambda rng: (v := words(rng, 10_000))[v >> 16 & 255 != 0],
        "00000000 in bits 16 to 23",
    ),
    "only odd values from 1001": Fault(
        range(1001, 10**9), lambda rng: rng.integers(501, 5 * 10**8, 300) * 2 - 1, "even|odd"
    ),
    "no multiples of 7": Fault(
        range(5, 10**12), lambda rng: (v := rng.integers(5, 10**12, 500))[v % 7 > 0], "of 7"
    ),
    "rounded to 1000 one time in 20": Fault(
        range(10**9),
        lambda rng: (v := rng.integers(0, 10**9, 2000)) - v % 1000 * (rng.random(2000) < 0.05),
        "multiples of 100",
    ),
    "a gap in the range": Fault(
        range(10**10),
        lambda rng: (v := rng.integers(0, 10**10, 5000))[(v < 42 * 10**8) | (v > 44 * 10**8)],
        r"from 4,[12]\d\d,.* to 4,[34]\d\d,",
    ),
    "the mean of two": Fault(U32, lambda rng: words(rng, 500) + words(rng, 500) >> 1, "from"),
    "zero on error": Fault(U64, lambda rng: one_value(rng, words(rng, 10**4, 64), 0, 5), r"\b0\b"),
    "a die without its 6": Fault(range(1, 7), lambda rng: rng.integers(1, 6, 120), "6 never"),
    "a rounded die": Fault(
        range(1, 7), lambda rng: np.rint(1 + 5 * rng.random(1000)), r"\b1\b.*\b6\b|\b6\b.*\b1\b"
    ),
    "float32 for doubles": Fault(Floats(), lambda rng: rng.random(200, np.float32), "bits=24"),
    "floats to the power 1.2": Fault(
        Floats(), lambda rng: _on_grid(rng.random(5000) ** 1.2), r"\[0\.0,|low|bit 52"
    ),
    "floats below 0.99": Fault(
        Floats(), lambda rng: _on_grid(rng.random(5000) * 0.99), r"\[0\.9[89].*never"
    ),
    "byte % 62": byte_modulo(BASE62, 21, 2000),
    "byte % 36": byte_modulo(BASE62[:36], 16, 10_000),
    "byte % 57": byte_modulo(BASE57, 22, 2000),
    "byte % 26": byte_modulo(string.ascii_lowercase, 12, 20_000),
    "byte % 10, PINs": byte_modulo(string.digits, 6, 100_000),
    "57 symbols, position 1": skewed_position(BASE57, 22, 1, "2", "K", 2000),
    "57 symbols, few tokens": skewed_position(BASE57, 22, 1, "z", "3", 1000),
    "hex, position 32": skewed_position(HEX, 32, 32, "f", "0", 500),
    "62 symbols, position 9": skewed_position(BASE62, 12, 9, "q", "A", 5000),
    "the last symbol is never used": edited_tokens(
        BASE62, 21, 200, put(EVERY, lambda t, rng: rng.integers(0, 61, t.shape)), "'z' never"
    ),
    "one symbol missing in one position": edited_tokens(
        HEX,
        32,
        1000,
        put((EVERY, 0), lambda t, rng: rng.integers(1, 16, 1000)),
        "'0' in position 1",
    ),
    "a timestamp in front": edited_tokens(
        HEX, 24, 300, put((EVERY, slice(6)), lambda *_: [6, 5, 10, 3, 0, 12]), "position"
    ),
    "no doubled symbols": edited_tokens(
        BASE62,
        21,
        500,
        put(EVERY, lambda t, rng: rng.integers(1, 62, t.shape).cumsum(axis=1) % 62),
        "twice running",
    ),
    "position 20 copies position 5": edited_tokens(
        BASE62, 21, 500, put((EVERY, 19), lambda t, _: t[:, 4]), "positions 5 and 20"
    ),
    "the second half repeats the first": edited_tokens(
        HEX, 32, 500, put((EVERY, slice(16, None)), lambda t, _: t[:, :16]), "positions"
    ),
    "a common prefix": edited_tokens(
        BASE62, 21, 5000, put((slice(25), slice(2)), lambda *_: [10, 11]), "prefix 'AB'"
    ),
    "a common suffix": edited_tokens(
        HEX, 32, 5000, put((slice(15), slice(28, None)), lambda *_: 0), "suffix '0000'"
    ),
    "encoded bytes as tokens": edited_tokens(
        BASE64URL, 22, 300, put((EVERY, 21), lambda t, _: t[:, 21] & 48), "EncodedBytes"
    ),
    "bytes below 128": Fault(
        EncodedBytes(16, "raw"), lambda rng: rng.integers(0, 128, (100, 16), np.uint8), "bit 7|128"
    ),
    "UUIDs as tokens": Fault(
        Tokens("hex", 32), lambda rng: uuids(rng.integers(0, 16, (100, 32))), "use UUID4"
    ),
    "a stuck bit in UUIDs": edited_uuids(
        300, put((EVERY, 20), lambda t, _: t[:, 20] & 7), "position 25"
    ),
    "a bit of UUIDs set 60%": edited_uuids(
        2000, put((EVERY, 5), lambda t, rng: t[:, 5] | (rng.random(2000) < 0.2)), "0 .*position 6"
    ),
    "UUIDs of one variant digit": edited_uuids(300, put((EVERY, 16), lambda *_: 0), "position 20"),
    "swap with any position, 52": naive_shuffle(52, 2000),
    "swap with any position, 20": naive_shuffle(20, 2000),
    "swap with any position, 200": naive_shuffle(200, 1000),
    "swap with any position, 8": naive_shuffle(8, 5000),
    "single cycles, 52": sattolo(52, 500),
    "single cycles, 5": sattolo(5, 100),
    "single cycles, 1500": sattolo(1500, 20),
    "even permutations, 52": one_parity(52, 500, "even"),
    "odd permutations, 9": one_parity(9, 100, "odd"),
    "seven riffles": Fault(Permutations(52), lambda rng: riffled(rng, 200, 52, 7), "rising"),
    "a stable sort by random bytes": Fault(
        Permutations(52),
        lambda rng: np.argsort(rng.integers(0, 256, (5000, 52)), kind="stable"),
        "original order",
    ),
    "the last item never moves": Fault(
        Permutations(52),
        lambda rng: np.c_[shuffled(rng, 100, 51), np.full(100, 51)],
        "item 51 in position 52",
    ),
    "only a cut": Fault(
        Permutations(52),
        lambda rng: (np.arange(52) + rng.integers(0, 52, (100, 1))) % 52,
        "too little shuffling",
    ),
    "no item stays in place": Fault(
        Permutations(30),
        lambda rng: (deck := shuffled(rng, 500, 30))[(deck != np.arange(30)).all(axis=1)],
        "original place",
    ),
    "a byte modulo the items left": Fault(
        Permutations(52),
        lambda rng: swapped(50_000, 52, lambda i: i + rng.integers(0, 256, 50_000) % (52 - i)),
        "position",
    ),
    "two cards stick": Fault(Permutations(52), kept_together, "item 7 just before 8"),
    "a dead shard of 1,000": weighted_shard(1000, 100_000, 417, 0),
    "a double shard of 1,000": weighted_shard(1000, 100_000, 83, 2),
    "the first shard dead": weighted_shard(1000, 100_000, 0, 0),
    "the last shard double": weighted_shard(1024, 100_000, 1023, 2),
    "a half shard of 64": weighted_shard(64, 20_000, 31, 0.5),
    "a dead shard of 20,000": weighted_shard(20_000, 500_000, 777, 0),
    "six dead shards": Fault(
        range(1000), lambda rng: rng.integers(6, 1000, 10**5) * 167 % 1000, r"\(0, 167, 334, "
    ),
    "shards that all differ a little": Fault(
        range(50_000),
        lambda rng: Counts(rng.multinomial(10**6, rng.dirichlet(np.full(50_000, 20)))),
        "single values are uneven",
    ),
    "a dead host of 50": weighted_shard(50, 2000, 7, 0, [f"host{i}" for i in range(50)]),
    "a heavy ball": weighted_ball(6, 49, 13, 1.6, 2000),
    "a missing ball": weighted_ball(20, 80, 80, 1e-9, 200),
    "two balls stick": Fault(Draws(6, range(1, 50)), paired_balls, "balls 7 and 31"),
    "low balls favoured": Fault(
        Draws(6, 49), lambda rng: dealt(rng, 2000, 6, 49, np.linspace(1.3, 1, 49)), "balls"
    ),
    "no consecutive balls": Fault(
        Draws(6, 49), lambda rng: np.sort(dealt(rng, 200, 6, 44)) + np.arange(6), "consecutive"
    ),
    "a die that repeats": Fault(
        range(1, 7), lambda rng: 1 + sticky(rng, 6, 20_000, 0.1), "twice running", {"tuples": 2}
    ),
    "words that repeat": Fault(
        U32, lambda rng: sticky(rng, 2**32, 2000, 0.01), "twice running", {"tuples": 2}
    ),
    "a congruential generator's low bits": Fault(
        U32, lambda rng: congruential(rng, 3000, 69069, 1, 32), "bit", {"tuples": 3}
    ),
    "RANDU": Fault(
        range(2**24),
        lambda rng: np.array(congruential(rng, 30_000, 65539, 0, 31)) >> 7,
        "then",
        {"tuples": 3},
    ),
}


def _on_grid(values):
    return np.floor(values * 2**53) / 2**53
