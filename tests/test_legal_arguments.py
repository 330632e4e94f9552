"""No legal arguments, however extreme, give a traceback, a NaN or a warning.

For a wider search, multiply the examples: `WIDER=20 pytest tests/test_legal_arguments.py`.
"""

import io
import json
import math
import os
import random
import re
import tempfile
import uuid
import warnings
from collections import Counter
from contextlib import chdir, contextmanager
from itertools import cycle
from pathlib import Path

import numpy as np
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import evenly
from evenly import testing, textbook
from evenly.cli.main import main
from evenly.questions.uniformity.methods import METHODS

BELOW_ONE = math.nextafter(1, 0)
SIZES = [6, 1, 2, 3, 4, 5, 13, 17, 1000, 10**6, 2**32, 2**64, 2**64 + 1, 2**128, 3**200, 2**4096]
SAMPLE_SIZES = [1000, 1, 2, 3, 50, 20_000, 10**9, 10**18]
VAST_SAMPLE_SIZES = [10**18 + 1, 2**64, 10**33, 2**2048]
OPTIONS = {
    "epsilon": [0.1, 1e-6, 1e-3, 0.5, 0.9, BELOW_ONE],
    "delta": [0.01, 1e-18, 1e-6, 0.5, BELOW_ONE],
    "power": [0.9, 0.01, 0.5, BELOW_ONE],
    "tolerance": [0.05, 0, 5e-324, 0.5, BELOW_ONE],
    "allow_even": [True],
}
BUDGET = ["epsilon", "delta", "power", "tolerance"]
CHOICES = [{}, {"scope": "views"}, *({"method": method} for method in METHODS)]
WEIGHTS = [
    [5, 3, 2],
    [1],
    [1, 1],
    [1, 0],
    [1, 2, 0],
    [1, 1e-300],
    [1e307, 1e307, 1e306],
    [5e-324, 1e-323],
    [10**30, 1, 1],
    [1 / rank for rank in range(1, 301)],
    [0.5**rank for rank in range(60)],
]
NAMED_DOMAINS = {
    "1..6": lambda rng: rng.randint(1, 6),
    "-5..-5": lambda rng: -5,
    "red,green,blue": lambda rng: rng.choice(["red", "green", "blue"]),
    "hex:1": lambda rng: rng.choice("0123456789abcdef"),
    "hex:300": lambda rng: rng.randbytes(150).hex(),
    "chars:AB:1": lambda rng: rng.choice("AB"),
    "bytes:4:hex": lambda rng: rng.randbytes(4).hex(),
    "uuid4": lambda rng: uuid.UUID(bytes=rng.randbytes(16), version=4),
    "floats:1": lambda rng: rng.choice([0.0, 0.5]),
    "floats:53": lambda rng: rng.random(),
    "perm:1": lambda rng: (0,),
    "perm:2": lambda rng: tuple(rng.sample(range(2), 2)),
    "perm:3": lambda rng: tuple(rng.sample(range(3), 3)),
    "perm:200": lambda rng: tuple(rng.sample(range(200), 200)),
    "draws:1:1..3": lambda rng: (rng.randint(1, 3),),
    "draws:3:1..3": lambda rng: tuple(rng.sample(range(1, 4), 3)),
    "draws:6:1..49": lambda rng: tuple(rng.sample(range(1, 50), 6)),
}
STATED_LIMITS = (
    r"at most 2\^\d+|no source on|no sample size lets|(samples|m) must be a whole number, from"
    r"|no feasible samples can be compared|n must be even|further than 0\.5"
)


def examples(count):
    most = count * int(os.environ.get("WIDER", 1))
    tuned = settings(max_examples=most, suppress_health_check=list(HealthCheck))
    return lambda test: tuned(given(st.data())(test))


def pick(data, choices):
    return data.draw(st.sampled_from(choices))


def options(data, *names):
    return {name: pick(data, OPTIONS[name]) for name in names if data.draw(st.booleans())}


def source(data):
    """The text of a domain, and a function that draws from it."""
    domain = pick(data, [*SIZES, *NAMED_DOMAINS])
    if isinstance(domain, str):
        return domain, NAMED_DOMAINS[domain]
    text = f"2^{domain.bit_length() - 1}" if domain.bit_count() == 1 else str(domain)
    return text, lambda rng: rng.randrange(domain)


def weighted_source(data):
    weights = pick(data, WEIGHTS)
    shares = [weight / max(weights) for weight in weights]
    # A correct source, or one that takes the weights to be equal.
    return weights, pick(
        data,
        [
            lambda rng: rng.choices(range(len(shares)), shares)[0],
            lambda rng: rng.choice([i for i, weight in enumerate(weights) if weight]),
        ],
    )


def values(data, draw):
    """Random, constant or repeating."""
    rng, length = random.Random(pick(data, [0, 1])), pick(data, [300, 1, 2, 3, 20])
    period = min(pick(data, [length, 1, 2]), length)
    return ([draw(rng) for _ in range(period)] * length)[:length]


def sample(data, draw):
    """Values, or counts that may be huge."""
    drawn = values(data, draw)
    scale = pick(data, [None, 1, 10**4, 10**10, 2**61 // len(drawn)])
    return drawn if scale is None else {k: n * scale for k, n in Counter(drawn).items()}


@contextmanager
def quietly():
    """Only a stated limit may refuse, and only the documented warning may be given."""
    with warnings.catch_warnings(action="error"):
        warnings.simplefilter("ignore", evenly.NoPassWarning)
        try:
            yield
        except evenly.InputError as error:
            if not re.search(STATED_LIMITS, str(error)):
                raise


def check_text(text):
    assert not re.search(r"\b(nan|inf)\b", text, re.IGNORECASE), text


def check(answer):
    figures = answer.to_dict()
    assert json.loads(json.dumps(figures, allow_nan=False)) == figures
    check_text(f"{answer} {answer!r}")
    if isinstance(answer, evenly.Result):
        check_text(answer._repr_html_())
        assert 0 < answer.pvalue <= 1
        assert 0 <= answer.distance_at_least <= 1
        assert 0 <= answer.distance_at_most <= 1


def uniformity(data):
    domain, draw = source(data)
    chosen = options(data, *BUDGET, "allow_even") | pick(data, CHOICES)
    if pick(data, [False, False, True]):
        return evenly.uniformity(values(data, draw) * 2, domain, tuples=2, **chosen)
    return evenly.uniformity(sample(data, draw), domain, **chosen)


def identity(data):
    weights, draw = weighted_source(data)
    return evenly.identity(sample(data, draw), evenly.Weights(weights), **options(data, *BUDGET))


def closeness(data):
    domain, draw = source(data)
    sides = sample(data, draw), sample(data, draw)
    return evenly.closeness(*sides, pick(data, [None, domain]), **options(data, *BUDGET))


def live_target(data):
    if data.draw(st.booleans()):
        weights, draw = weighted_source(data)
        return {"weights": weights} | options(data, *BUDGET), draw
    domain, draw = source(data)
    chosen = options(data, *BUDGET, "allow_even") | pick(data, CHOICES[:2])
    return {"domain": domain} | chosen, draw


def watch(data):
    target, draw = live_target(data)
    limits = {"max_samples": pick(data, [None, 1, 2**64]), "until_fail": data.draw(st.booleans())}
    return evenly.watch(iter(values(data, draw)), **target, **limits)


def monitor(data):
    target, draw = live_target(data)
    running = evenly.Monitor(**target)
    for _ in range(pick(data, [1, 0, 2])):
        running.update(sample(data, draw))
    return running.result


def power(data):
    samples = pick(data, [None, None, *SAMPLE_SIZES, *VAST_SAMPLE_SIZES])
    chosen = options(data, *BUDGET[:3]) | {"samples": samples}
    size = pick(data, SIZES)
    simulate = size <= 1000 and data.draw(st.booleans())
    return evenly.power(size, simulate=simulate, runs=pick(data, [1, 5]), **chosen)


@examples(40)
def test_uniformity(data):
    with quietly():
        check(uniformity(data))


@examples(25)
def test_identity(data):
    with quietly():
        check(identity(data))


@examples(25)
def test_closeness(data):
    with quietly():
        check(closeness(data))


@examples(20)
def test_counts_of_a_correct_source(data):
    size, total = pick(data, [6, 1, 2, 3, 4, 5, 13, 1000]), pick(data, SAMPLE_SIZES)
    rng, weights = np.random.default_rng(pick(data, [0, 1])), np.arange(1.0, size + 1)
    weights **= pick(data, [0, 1, -8])
    chosen = options(data, *BUDGET)

    def counts(shares):
        drawn = rng.multinomial(total, shares / shares.sum())
        exact = np.ceil(total * shares / shares.sum()).astype(np.int64)
        return evenly.Counts(pick(data, [drawn, exact]))

    calls = [
        lambda: evenly.uniformity(counts(np.ones(size)), size, **chosen, **pick(data, CHOICES)),
        lambda: evenly.identity(counts(weights), weights, **chosen),
        lambda: evenly.closeness(counts(weights), counts(weights), **chosen),
        lambda: evenly.Monitor(weights=weights, **chosen).update(counts(weights)),
    ]
    with quietly():
        check(pick(data, calls)())


@examples(15)
def test_views_of_ones_own_and_batches(data):
    size, cells = pick(data, [6, 2, 1000, 2**32, 2**64]), pick(data, [2, 3])
    weights = [(size - cell + cells - 1) // cells for cell in range(cells)]
    rng, most = np.random.default_rng(0), pick(data, [2000, 1, 2])
    sampler = evenly.batched(lambda length: rng.integers(size, size=length, dtype=np.uint64))
    chosen = options(data, *BUDGET) | pick(data, CHOICES[:2])
    with quietly():
        view = evenly.View("residue", lambda value: value % cells, weights)
        check(evenly.watch(sampler, range(size), views=view, max_samples=most, **chosen))


@examples(30)
def test_watch_and_monitor(data):
    with quietly():
        check(pick(data, [watch, monitor])(data))


@examples(5)
def test_power(data):
    with quietly():
        check(power(data))


@examples(20)
def test_plan(data):
    samples = pick(data, [*SAMPLE_SIZES, *VAST_SAMPLE_SIZES])
    goal = pick(data, [options(data, "epsilon"), {"samples": samples}])
    target = pick(
        data,
        [
            {"domain": source(data)[0]} | pick(data, CHOICES),
            {"domain": source(data)[0], "compare": True},
            {"weights": pick(data, WEIGHTS), "compare": data.draw(st.booleans())},
        ],
    )
    with quietly():
        check(evenly.plan(**target, **goal, **options(data, "delta", "power")))


@examples(6)
def test_pictures(data):
    with quietly(), tempfile.TemporaryDirectory() as folder:
        result = pick(data, [uniformity, identity, closeness, watch, monitor, power])(data)
        if data.draw(st.booleans()):
            evenly.plot(result).savefig(io.BytesIO(), format="svg")
        else:
            evenly.save_report(result, Path(folder, "page.html"))
            check_text(Path(folder, "page.html").read_text())


@examples(15)
def test_assertions(data):
    (domain, draw), (weights, weighted_draw) = source(data), weighted_source(data)
    chosen = options(data, "epsilon", "delta", "tolerance")
    is_live = data.draw(st.booleans())

    def given_as(draw):
        return cycle(values(data, draw)).__next__ if is_live else sample(data, draw)

    if is_live:
        chosen["max_samples"] = pick(data, [500, 1, 2])
    assertion = pick(
        data,
        [
            lambda: testing.assert_uniform(given_as(draw), domain, **chosen),
            lambda: testing.assert_matches(given_as(weighted_draw), weights, **chosen),
            lambda: testing.assert_same(given_as(draw), given_as(draw), **chosen),
        ],
    )
    with quietly():
        try:
            result = assertion()
        except AssertionError as error:
            assert re.search("FAIL|TOO EVEN|INCONCLUSIVE", str(error))
            check_text(str(error))
        else:
            check(result)


@examples(15)
def test_counts(data):
    draw = source(data)[1]
    with quietly(), tempfile.TemporaryDirectory() as folder:
        counts = evenly.count(sample(data, draw))
        counts += evenly.Counts(dict(counts))
        counts.save(Path(folder, "saved"))
        assert evenly.Counts.load(Path(folder, "saved")).samples == counts.samples
        check_text(repr(counts))


@examples(50)
def test_pair_distribution(data):
    size, samples = pick(data, SIZES), pick(data, [*SAMPLE_SIZES, *VAST_SAMPLE_SIZES, 0])
    mean = math.comb(samples, 2) // size
    pairs = pick(data, [mean, mean + 3 * math.isqrt(mean) + 1, 0, 1, -1, 0.5, 2**4096, math.inf])
    with quietly():
        law = evenly.pair_distribution(size, samples)
        assert 0 <= law.at_least(pairs) <= 1
        assert 0 <= law.at_most(pairs) <= 1
        assert law.at_least(pairs) + law.at_most(pairs) > 0.98
        assert 0 <= law.variance <= law.mean < math.inf


@examples(100)
def test_textbook(data):
    n, m = (
        pick(data, [size for size in SIZES if size > 1]),
        pick(data, SAMPLE_SIZES + VAST_SAMPLE_SIZES),
    )
    epsilon, delta = pick(data, OPTIONS["epsilon"]), pick(data, OPTIONS["delta"])
    error = pick(data, [0.25, 5e-324, 1e-18, math.nextafter(0.5, 0)])
    drawn = values(data, lambda rng: rng.randrange(n)) * 2
    calls = [
        lambda: textbook.pairs(drawn),
        lambda: textbook.midpoint(n, epsilon, m + 1),
        lambda: textbook.collision_tester(drawn, n, epsilon),
        lambda: textbook.chebyshev_samples(n, epsilon, error),
        lambda: textbook.tight_samples(n, epsilon, error),
        lambda: textbook.learning_samples(n, epsilon, error),
        lambda: textbook.learning_tester(drawn, n, epsilon),
        lambda: textbook.empirical(drawn, n).sum(),
        lambda: textbook.pair_mean(textbook.Paninski(n, epsilon, rng=0), m),
        lambda: textbook.pair_variance(pick(data, [[1], [0.5, 0.5], [1, 1e-300]]), m),
        lambda: textbook.boost(textbook.collision_tester, error, delta).runs,
        lambda: (half := textbook.HalfSupport(n, rng=0)).probability(half.sample(1))[0],
    ]
    with quietly():
        assert 0 <= pick(data, calls)() < math.inf


def flags(chosen):
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in chosen.items()
    ]


def write(path, drawn):
    rows = (" ".join(map(str, each)) if isinstance(each, tuple) else each for each in drawn)
    Path(path).write_text("".join(f"{row}\n" for row in rows))


@examples(30)
def test_commands(data):
    name = pick(data, ["test", "compare", "watch", "plan", "power", "count"])
    text, draw = source(data)
    chosen = {"domain": text}
    if name in ("test", "watch", "plan") and data.draw(st.booleans()):
        weights, draw = weighted_source(data)
        chosen = {"weights": ",".join(map(str, weights))}
    elif name in ("test", "watch", "plan"):
        chosen |= pick(data, CHOICES[:2] if name == "watch" else CHOICES)
    chosen |= options(data, *(BUDGET[:3] if name in ("plan", "power") else BUDGET))
    if name == "count":
        chosen = {"output": "saved"}
    files = {"plan": [], "power": [], "compare": ["a.txt", "b.txt"]}.get(name, ["a.txt"])
    as_json = pick(data, [[], ["--json"]])
    with quietly(), tempfile.TemporaryDirectory() as folder, chdir(folder):
        for path in files:
            write(path, values(data, draw))
        done = CliRunner().invoke(main, [name, *files, *flags(chosen), *as_json])
    assert done.exit_code in (0, 1, 3) or re.search(STATED_LIMITS, done.stderr), done.stderr
    assert done.exception is None or isinstance(done.exception, SystemExit)
    check_text(done.stdout)
    if as_json:
        assert isinstance(json.loads(done.stdout), dict)
