"""What a failed assertion looks like, and how soon a default one passes."""

import pickle
import traceback
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import evenly
from evenly import Draws, EncodedBytes, Floats, InputError, Permutations, Tokens, batched
from evenly.testing import assert_matches, assert_same, assert_uniform
from tests.support.faulty_sources import riffled, shuffled, swapped

DIE = range(1, 7)
HEX = "0123456789abcdef"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def failure(assertion, *arguments, **options):
    with pytest.raises(AssertionError) as caught:
        assertion(*arguments, **options)
    return caught.value


FORMS = {
    "list": list,
    "counts": Counter,
    "iterator": iter,
    "function": lambda values: iter(values * 10_000).__next__,
    "batched": lambda values: batched(lambda _: values),
    "lazy frame": lambda values: pl.LazyFrame({"roll": values}),
}
ASSERTIONS = {
    "uniform": lambda source: assert_uniform(source, DIE),
    "uniform on a size": lambda source: assert_uniform(source, 6),
    "matches": lambda source: assert_matches(source, {face: face for face in DIE}),
    "matches a distribution": lambda source: assert_matches(source, stats.binom(5, 0.5, loc=1)),
    "same": lambda source: assert_same(source, [*DIE] * 10, DIE),
    "same on a size": lambda source: assert_same([*DIE] * 10, source, 6),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ASSERTIONS)
def test_off_by_one_is_a_short_failure(name, form):
    error = failure(ASSERTIONS[name], FORMS[form]([*range(1, 8)] * 3))
    assert isinstance(error, InputError)
    assert error.result is None
    assert str(error).startswith("FAIL  ")
    assert ("7 distinct values" if "size" in name else "7 at ") in str(error)
    assert "\n" not in str(error)
    files = {Path(frame.filename).name for frame in traceback.extract_tb(error.__traceback__)}
    assert files == {Path(__file__).name, "testing.py"}
    assert error.__context__ is None


@pytest.mark.parametrize(
    ("domain", "value"),
    [
        (DIE, 2.5),
        (DIE, None),
        (["red", "green"], "blue"),
        (Floats(), 1.0),
        (Floats(), float("nan")),
        (Floats(8), 0.1),
        (Permutations(4), [1, 2, 3, 4]),
        (Permutations(4), [0, 1, 1, 3]),
        (Permutations(4), [0, 1, 2]),
        (Draws(2, 5), [3, 3]),
        (Tokens(HEX, 4), "abc"),
        (Tokens(HEX, 4), "abcg"),
        (EncodedBytes(4, "raw"), b"abc"),
        (evenly.UUID4, "00000000-0000-1000-8000-000000000000"),
    ],
    ids=str,
)
def test_leaving_any_domain_fails(domain, value):
    for source in (lambda: value, [value] * 10):
        error = failure(assert_uniform, source, domain)
        assert isinstance(error, InputError)
        assert "batched" not in str(error)


@pytest.mark.parametrize(
    "call",
    [
        lambda: assert_uniform([1, 2], DIE, epsilon=2),
        lambda: assert_uniform(lambda: 1),
        lambda: assert_matches([1, 2], {1: -1, 2: 1}),
        lambda: assert_uniform([1, 2], []),
    ],
)
def test_a_wrong_call_is_no_failed_assertion(call):
    with pytest.raises(InputError) as caught:
        call()
    assert not isinstance(caught.value, AssertionError)


@pytest.mark.parametrize("source", [[4] * 600, lambda: 4], ids=["samples", "sampler"])
@pytest.mark.parametrize("name", ["uniform", "matches", "same"])
def test_the_error_carries_the_result(name, source):
    error = failure(ASSERTIONS[name], source)
    assert error.result.verdict is evenly.Verdict.FAIL
    assert str(error) == str(error.result)
    # Parallel test runners send errors between processes.
    assert pickle.loads(pickle.dumps(error)).result.to_dict() == error.result.to_dict()


@pytest.mark.parametrize("name", [*ASSERTIONS, "watch"])
@pytest.mark.parametrize("container", [np.array, list, pd.Series, Counter])
def test_many_samples_a_call_get_a_hint(name, container, rng):
    call = ASSERTIONS.get(name, lambda source: evenly.watch(source, DIE))
    with pytest.raises(InputError, match=r"evenly\.batched"):
        call(lambda: container(rng.integers(1, 7, 20).tolist()))


def test_the_hint_reaches_shuffles_and_sources_with_no_domain(rng):
    def rolls():
        return rng.integers(1, 7, 20)

    for error in (
        failure(assert_uniform, lambda: shuffled(rng, 10, 4), Permutations(4)),
        failure(assert_uniform, rolls, 2**32, max_samples=100),
        failure(assert_same, rolls, lambda: rng.integers(1, 7)),
    ):
        assert "evenly.batched" in str(error)
    assert "batched" not in str(failure(assert_uniform, lambda: [0, 1, 2], 6))


@pytest.mark.parametrize("name", ASSERTIONS)
def test_a_function_of_a_size_gets_a_hint(name, rng):
    with pytest.raises(InputError, match=r"'size'.*evenly\.batched"):
        ASSERTIONS[name](lambda size: rng.integers(1, 7, size))


def test_the_samplers_own_type_error_is_unchanged():
    with pytest.raises(TypeError, match="has no len"):
        assert_uniform(lambda: len(4), DIE)


@pytest.mark.parametrize("items", [9, 10, 11, 12, 20, 52])
def test_a_shuffle_passes_within_a_million_draws(items, rng):
    result = assert_uniform(batched(lambda size: shuffled(rng, size, items)), Permutations(items))
    assert result.scope == "views"
    assert result.samples <= 10**6


def of_one_parity(rng, size, items):
    deck = shuffled(rng, size, items)
    odd = np.triu(deck[:, :, None] > deck[:, None, :]).sum(axis=(1, 2)) % 2 == 1
    deck[odd, :2] = deck[odd, 1::-1]
    return deck


FAULTY_SHUFFLES = {
    "any partner": lambda rng, size, n: swapped(size, n, lambda _: rng.integers(n, size=size)),
    "never itself": lambda rng, size, n: swapped(
        size, n, lambda place: rng.integers(min(place + 1, n - 1), n, size)
    ),
    "a byte modulo": lambda rng, size, n: swapped(
        size, n, lambda place: place + rng.integers(256, size=size) % (n - place)
    ),
    "seven riffles": lambda rng, size, n: riffled(rng, size, n, 7),
    "one parity": of_one_parity,
}


@pytest.mark.parametrize("items", [9, 10, 12, 20])
@pytest.mark.parametrize("name", FAULTY_SHUFFLES)
def test_a_faulty_shuffle_still_fails(name, items, rng):
    sampler = batched(lambda size: FAULTY_SHUFFLES[name](rng, size, items))
    error = failure(assert_uniform, sampler, Permutations(items))
    assert error.result.verdict is evenly.Verdict.FAIL


def test_a_shuffle_with_few_seeds_still_fails(rng):
    decks = shuffled(rng, 2**16, 10)
    sampler = batched(lambda size: decks[rng.integers(len(decks), size=size)])
    assert failure(assert_uniform, sampler, Permutations(10)).result.verdict is evenly.Verdict.FAIL


@pytest.mark.parametrize(
    ("domain", "value", "options", "scope"),
    [
        (Permutations(8), [*range(8)], {}, "whole"),
        (Permutations(10), [*range(10)], {"scope": "whole"}, "whole"),
        (Permutations(10), [*range(10)], {"epsilon": 0.1}, "whole"),
        (Draws(4, 20), [0, 1, 2, 3], {}, "whole"),
        (Draws(5, 52), [0, 1, 2, 3, 4], {}, "views"),
        (Tokens("0123456789", 4), "1234", {}, "whole"),
        (Tokens("0123456789", 6), "123456", {}, "views"),
        (range(10**6), 1, {}, "whole"),
        (10**6, 1, {}, "whole"),
        ([f"user{number}" for number in range(250_000)], "user1", {}, "whole"),
        (range(2**32), 1, {}, "views"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_default_scope(domain, value, options, scope):
    assert failure(assert_uniform, lambda: value, domain, **options).result.scope == scope


def test_a_sampler_of_numpy_times_keeps_them_as_times(rng):
    days = np.array(["2024-01-01", "2024-01-02", "2024-01-03"], "datetime64[ns]")
    domain = Permutations(days.astype("datetime64[us]").tolist())
    assert assert_uniform(lambda: rng.permutation(days), domain, epsilon=0.3).passed
