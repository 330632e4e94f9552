"""The real generators are not seeded: that is the point. Each fails with chance under 1e-9."""

import itertools
import random
import secrets
import subprocess
import sys
import uuid

import numpy as np
import pytest

import evenly
from evenly import Floats, Permutations, Tokens, batched
from evenly.testing import assert_matches, assert_same, assert_uniform
from tests.support.faulty_sources import BASE62, swapped

rng = np.random.default_rng()
DIE = range(1, 7)
SPLIT = {"a": 5, "b": 3, "c": 2}


def shuffled(items):
    random.shuffle(deck := list(range(items)))
    return deck


def badly_shuffled(items):
    deck = list(range(items))
    for place in range(items):
        other = random.randrange(items)
        deck[place], deck[other] = deck[other], deck[place]
    return deck


GENERATORS = {
    "random.randint": (DIE, lambda: random.randint(1, 6), lambda: round(random.uniform(1, 6))),
    "random.randrange": (1000, lambda: random.randrange(1000), lambda: random.randrange(999)),
    "random.random": (Floats(), random.random, lambda: random.getrandbits(32) / 2**32),
    "random.shuffle": (Permutations(4), lambda: shuffled(4), lambda: badly_shuffled(4)),
    "secrets.randbits": (2**64, lambda: secrets.randbits(64), lambda: secrets.randbits(63)),
    "secrets.token_hex": (
        Tokens("0123456789abcdef", 32),
        lambda: secrets.token_hex(16),
        lambda: secrets.token_hex(8) * 2,
    ),
    "uuid.uuid4": (
        evenly.UUID4,
        uuid.uuid4,
        lambda: uuid.UUID(int=random.Random(secrets.randbits(16)).getrandbits(128), version=4),
    ),
    "numpy integers": (
        3 * 10**9,
        batched(lambda size: rng.integers(3 * 10**9, size=size)),
        batched(lambda size: rng.integers(2**32, size=size) % (3 * 10**9)),
    ),
    "numpy random": (
        Floats(),
        batched(rng.random),
        batched(lambda size: rng.random(size, np.float32)),
    ),
    "numpy shuffle": (
        Permutations(52),
        batched(lambda size: rng.permuted(np.tile(np.arange(52), (size, 1)), axis=1)),
        batched(lambda size: swapped(size, 52, lambda _: rng.integers(52, size=size))),
    ),
}


@pytest.mark.parametrize("name", GENERATORS)
def test_a_real_generator_passes_and_its_twin_fails(name):
    domain, real, twin = GENERATORS[name]
    assert assert_uniform(real, domain).passed
    with pytest.raises(AssertionError, match=r"^FAIL"):
        assert_uniform(twin, domain)


@pytest.mark.parametrize(
    ("domain", "twin", "named"),
    [
        (
            Tokens(BASE62, 21),
            lambda: "".join(BASE62[byte % 62] for byte in secrets.token_bytes(21)),
            "first 8 symbols",
        ),
        (Permutations(52), lambda: badly_shuffled(52), "position"),
        (DIE, itertools.cycle(DIE), "is not independent"),
    ],
)
def test_the_message_names_the_fault(domain, twin, named):
    with pytest.raises(AssertionError, match=named):
        assert_uniform(twin, domain)


def choices(*chances):
    return batched(lambda size: rng.choice(len(chances), size, p=chances))


def test_weighted_choices():
    assert assert_matches(choices(0.5, 0.3, 0.2), [5, 3, 2]).settings.epsilon == 0.01
    assert assert_matches(lambda: random.choices("abc", (5, 3, 2))[0], SPLIT).passed
    for twin in (choices(0.52, 0.28, 0.2), choices(0.3, 0.5, 0.2)):
        with pytest.raises(AssertionError, match=r"^FAIL"):
            assert_matches(twin, [5, 3, 2])


def test_two_samplers():
    assert assert_same(choices(0.5, 0.3, 0.2), choices(0.5, 0.3, 0.2)).passed
    assert assert_same(choices(0.5, 0.5), {0: 20_000, 1: 20_000}).passed
    with pytest.raises(AssertionError, match=r"^FAIL"):
        assert_same(choices(0.5, 0.3, 0.2), choices(0.53, 0.27, 0.2))


def test_samples_take_the_fixed_tests():
    result = assert_uniform(rng.integers(1, 7, 20_000), DIE)
    assert (result.settings.epsilon, result.settings.delta) == (0.1, 1e-9)
    assert assert_matches({"a": 5040, "b": 2990, "c": 1970}, SPLIT).passed
    assert assert_same(rng.integers(3, size=30_000), rng.integers(3, size=30_000)).passed


@pytest.mark.parametrize(
    "call",
    [
        lambda: assert_uniform([1, 4, 2, 6], DIE),
        lambda: assert_uniform(iter([1, 4, 2, 6]), DIE),
        lambda: assert_uniform(lambda: random.randint(1, 6), DIE, max_samples=100),
        lambda: assert_uniform(lambda: secrets.token_bytes(16), 2**128),
        lambda: assert_matches(["a", "b"], SPLIT),
        lambda: assert_same([1, 2], [2, 1]),
        lambda: assert_same(batched(rng.random), batched(rng.random), scope="whole"),
    ],
)
def test_inconclusive_is_no_success(call):
    with pytest.raises(AssertionError, match=r"^INCONCLUSIVE"):
        call()


def test_ctrl_c_stops_the_test_run():
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        assert_uniform(interrupted, DIE)


def test_it_fails_under_unittest_with_asserts_switched_off():
    script = (
        "import unittest; from evenly.testing import assert_uniform\n"
        "class Die(unittest.TestCase):\n"
        "    def test_it(self): assert_uniform(lambda: 4, range(1, 7))\n"
        "unittest.main()"
    )
    done = subprocess.run([sys.executable, "-O", "-c", script], capture_output=True, text=True)
    assert "AssertionError: FAIL" in done.stderr
    assert "failures=1" in done.stderr
