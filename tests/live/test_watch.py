import itertools
import random
from collections import Counter

import numpy as np
import pytest

import evenly
from evenly import InputError, batched, watch
from evenly.live.uniform import Uniform
from tests.support.faulty_sources import BASE62, spelled
from tests.support.live_runs import scrambled

DIE = range(1, 7)


def words(rng, size, bits=32):
    return rng.integers(2**bits, size=size, dtype=np.uint32)


def test_a_short_seed_behaves_like_fewer_values(rng):
    result = watch(batched(lambda size: scrambled(words(rng, size, 30))), 2**32)
    assert result.verdict == "fail"
    assert result.samples < 10**6
    assert 29 < result.effective_size.bits < 31


@pytest.mark.parametrize(
    ("domain", "draw", "named"),
    [
        (3 * 10**9, lambda rng, n: words(rng, n) % (3 * 10**9), "low part of the range"),
        (2**32, lambda rng, n: words(rng, n, 31) + 2**31 * (rng.random(n) < 0.6), "bit 31"),
        (
            evenly.Tokens(BASE62, 21),
            lambda rng, n: spelled(rng.integers(256, size=(n, 21)) % 62, BASE62),
            "first 8 symbols",
        ),
        (dict.fromkeys("abc", 1), lambda rng, n: rng.choice(["b", "c"], n), "'a' never"),
        ({"a": 2, "b": 3, "c": 3}, lambda rng, n: rng.choice(["b", "c"], n), "'a' never"),
    ],
)
@pytest.mark.filterwarnings("ignore::evenly.NoPassWarning")
def test_a_fault_is_caught_soon_and_named(rng, domain, draw, named):
    results = [watch(batched(lambda size: draw(rng, size)), domain) for _ in range(5)]
    assert all(result.verdict == "fail" for result in results)
    assert np.mean([result.samples for result in results]) < 2000
    # At the first sign of a fault, a view that overlaps the true one may look worse.
    assert sum(named in result.findings[0].text for result in results) >= 3


def test_a_counter_is_too_even_unless_that_is_allowed():
    assert watch(itertools.cycle(range(1000)), 1000, order=False).verdict == "too_even"
    assert watch(itertools.cycle(range(1000)), 1000).order == "dependent"
    assert watch(itertools.cycle(range(1000)), 1000, allow_even=True).passed


def test_every_kind_of_sampler_gives_one_result(rng):
    rolls = rng.integers(1, 7, 5000)
    pieces, rest = iter(np.split(rolls, 50)), iter(rolls.tolist())
    samplers = [rolls, iter(rolls), rest.__next__, batched(lambda _: next(pieces))]
    first, *others = (watch(sampler, DIE).to_dict() for sampler in samplers)
    assert first["verdict"] == "pass"
    assert others == [first] * 3
    assert len(list(rest)) == 5000 - first["samples"]


def test_a_batched_sampler_may_give_counts(rng):
    sampler = batched(lambda size: Counter(rng.choice(3, size, p=[0.5, 0.3, 0.2]).tolist()))
    assert watch(sampler, weights=[5, 3, 2]).passed


def test_a_shuffler_may_return_the_same_list_each_time():
    source, deck = random.Random(0), list(range(4))
    assert watch(lambda: source.shuffle(deck) or deck, evenly.Permutations(4)).passed


def test_until_fail_watches_past_a_pass(rng):
    rolls = [*rng.integers(1, 7, 3000), *[1] * 3000]
    assert watch(iter(rolls), DIE).passed
    assert watch(iter(rolls), DIE, until_fail=True).verdict == "fail"
    result = watch(iter(rolls), DIE, until_fail=True, max_samples=3000)
    assert (result.verdict, result.samples, result.stopped) == ("pass", 3000, "limit")


@pytest.mark.parametrize(("options", "stopped"), [({"max_samples": 77}, "limit"), ({}, "end")])
def test_too_few_samples_are_inconclusive(rng, options, stopped):
    result = watch(iter(rng.integers(1, 7, 77)), DIE, **options)
    assert (result.verdict, result.samples, result.stopped) == ("inconclusive", 77, stopped)
    assert 77 < result.samples_needed < 2000


def test_it_says_at_the_start_that_no_sample_can_pass(rng):
    sampler = batched(lambda size: rng.integers(2**64, size=size, dtype=np.uint64))
    with pytest.warns(evenly.NoPassWarning, match='no feasible sample.*scope="views"'):
        assert watch(sampler, 2**64, max_samples=1).verdict == "inconclusive"
    result = watch(sampler, 2**64, scope="views")
    assert (result.verdict, result.scope) == ("pass", "views")


def test_labels_that_have_no_views_are_settled_whole(rng):
    result = watch(batched(lambda size: rng.integers(1000, size=size) + 5000), 1000, scope="views")
    assert (result.verdict, result.scope) == ("pass", "whole")


def failing_after(calls, error):
    rolls = iter(np.random.default_rng(0).integers(1, 7, calls).tolist())

    def roll():
        if value := next(rolls, None):
            return value
        raise error

    return roll


def test_ctrl_c_gives_the_result_so_far():
    result = watch(failing_after(301, KeyboardInterrupt()), DIE)
    assert (result.verdict, result.samples, result.stopped) == ("inconclusive", 301, "interrupt")


def test_ctrl_c_within_a_look_gives_the_result_before_it(rng, monkeypatch):
    checkpoint = Uniform.checkpoint

    def interrupted(hypothesis, look):
        if look.samples > 200:
            raise KeyboardInterrupt
        return checkpoint(hypothesis, look)

    rolls = rng.integers(1, 7, 1000)
    with monkeypatch.context() as patch:
        patch.setattr(Uniform, "checkpoint", interrupted)
        result = watch(rolls, DIE)
    whole = watch(rolls[: result.samples], DIE)
    assert result.stopped == "interrupt"
    assert (result.history, result.distance_at_most) == (whole.history, whole.distance_at_most)


@pytest.mark.parametrize("error", [OSError("gone"), StopIteration(), TypeError(), ValueError()])
def test_a_samplers_exception_is_unchanged(error):
    roll = failing_after(50, error)
    for sampler in (roll, batched(lambda size: [roll() for _ in range(size)])):
        with pytest.raises(type(error)) as raised:
            watch(sampler, DIE)
        assert raised.value is error


@pytest.mark.parametrize(
    ("sampler", "options", "message"),
    [
        (iter([1, 2, 3, 4, 5, 6, 2, 5, 9]), {}, "9 at index 8"),
        (iter([1, 2, None]), {}, "index 2 has a missing value"),
        ({1: 5, 2: 5}, {}, "order drawn"),
        (7, {}, "samples must be"),
        ([1], {"max_samples": 0}, "max_samples must be"),
    ],
)
def test_bad_input_is_named(sampler, options, message):
    with pytest.raises(InputError, match=message):
        watch(sampler, DIE, **options)


def test_a_source_between_epsilon_and_the_tolerance_is_not_watched_for_ever():
    rng = np.random.default_rng(0)
    coin = evenly.batched(lambda size: rng.random(size) < 0.65)
    result = evenly.watch(coin, 2, tolerance=0.2)
    assert (result.verdict, result.stopped) == ("inconclusive", "limit")


def test_a_batched_function_that_takes_no_size_is_refused():
    with pytest.raises(evenly.InputError, match="with a size alone"):
        evenly.watch(evenly.batched(lambda: 3), 6)
