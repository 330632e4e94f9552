"""A verdict against weights or another sample, beside counting with NumPy and calling SciPy."""

import sys
from functools import partial

import numpy as np
from scipy.stats import chi2_contingency, chisquare, ks_2samp

import evenly
from benchmarks.timing import Peer, Race, command
from tests.support.comparison_sources import alternatives, zipf

SAMPLES = 10**7
CALLS = 1000


def by_chisquare(samples, chances):
    return chisquare(np.bincount(samples, minlength=len(chances)), len(samples) * chances)


def by_contingency(first, second, values):
    table = np.stack([np.bincount(side, minlength=values) for side in (first, second)])
    return chi2_contingency(table.compress(table.any(axis=0), axis=1))


def repeated(call):
    return lambda: [call() for _ in range(CALLS)]


def draw(rng, counts):
    return rng.permutation(np.repeat(np.arange(len(counts)), counts))


def correct_counts(rng, chances, *, borderline=False):
    """About 1 correct sample in 100 is near enough to failing that it needs its full p-value."""
    weights = evenly.Weights(chances)
    while True:
        counts = rng.multinomial(SAMPLES, chances)
        if evenly.identity(evenly.Counts(counts), weights, delta=0.02).passed != borderline:
            return counts


def verdicts(rng, values):
    chances = zipf(values)
    weights = evenly.Weights(chances) if values > 10**3 else chances
    first = draw(rng, correct_counts(rng, chances))
    far = next(iter(alternatives(chances, 0.1).values()))
    for source, counts in {
        "correct": correct_counts(rng, chances),
        "far": rng.multinomial(SAMPLES, far),
    }.items():
        second, work = draw(rng, counts), f"10^7 samples of {values:,} values, {source} source"
        yield Race(
            f"identity, {work}",
            partial(evenly.identity, second, weights),
            [Peer("bincount and chisquare", partial(by_chisquare, second, chances))],
        )
        yield Race(
            f"closeness, {work}",
            partial(evenly.closeness, first, second),
            [Peer("bincount and chi2_contingency", partial(by_contingency, first, second, values))],
        )


def floats():
    rng = np.random.default_rng(1)
    for dtype, shift in ((np.float64, 0), (np.float64, 0.1), (np.float32, 0)):
        sides = [(rng.normal(size=SAMPLES) + each).astype(dtype) for each in (0, shift)]
        yield Race(
            f"closeness, 10^7 {dtype.__name__} a side, {'far' if shift else 'correct'} source",
            partial(evenly.closeness, *sides),
            [Peer("ks_2samp", partial(ks_2samp, *sides))],
            rounds=3,
        )


def races(folder):
    rng = np.random.default_rng(0)
    yield from verdicts(rng, 10**3)
    yield from verdicts(rng, 10**6)
    yield from floats()

    chances = zipf(10**3)
    samples = draw(rng, correct_counts(rng, chances, borderline=True))
    yield Race(
        "identity, 10^7 samples of 1,000 values, borderline source",
        partial(evenly.identity, samples, chances, delta=0.02),
        [Peer("bincount and chisquare", partial(by_chisquare, samples, chances), None)],
        rounds=2,
    )

    chances = zipf(10**6)
    weights = evenly.Weights(chances)
    first, second = (draw(rng, counts) for counts in rng.multinomial(SAMPLES, chances, 2))
    by_label = {f"item{rank}": chance for rank, chance in enumerate(chances.tolist())}
    importing = [
        Peer("import scipy.stats", command(sys.executable, "-c", "import scipy.stats"), 0.5)
    ]
    for work, ours in {
        "preparing an array of 10^6 weights": lambda: evenly.Weights(chances),
        "preparing a mapping of 10^6 weights": lambda: evenly.Weights(by_label),
        "identity and its p-value, 10^6 values": lambda: evenly.identity(first, weights).pvalue,
        "closeness and its p-value, 10^6 values": lambda: evenly.closeness(first, second).pvalue,
    }.items():
        yield Race(work, ours, importing, rounds=3)

    arms, split = {"a": 5040, "b": 2990, "c": 1970}, {"a": 5, "b": 3, "c": 2}
    yield Race(
        f"{CALLS:,} three-arm splits",
        repeated(lambda: evenly.identity(arms, split)),
        [Peer("chisquare", repeated(lambda: chisquare([5040, 2990, 1970], [5000, 3000, 2000])), 1)],
    )
