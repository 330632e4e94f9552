"""Error rates and sample needs of the comparisons, beside SciPy's.

`python -m benchmarks.comparisons [RUNS] [alarms|passes|power|needs ...]` prints the tables in
docs/comparisons.md.
"""

import sys

import numpy as np
from scipy.stats import chi2_contingency, chisquare

import evenly
from evenly.questions.closeness.profile import JointProfile
from evenly.questions.closeness.statistic import ClosenessTest
from evenly.questions.identity.statistic import IdentityTest, Reference
from tests.support.comparison_sources import alternatives, references, zipf

EPSILON, DELTA = 0.1, 0.05
LONG_TAIL = zipf(10**4)
TARGETS = {"identity": (6500, 0), "closeness": (13_000, 13_000), "closeness, 1:10": (10**4, 10**5)}


def draw(rng, source, reference, sizes, runs):
    """Pairs of counts. A second size of 0 means a test against the reference itself."""
    return [
        (rng.multinomial(sizes[0], source), rng.multinomial(sizes[1], reference))
        for _ in range(runs)
    ]


def rate(verdict, pairs, reference):
    weights = evenly.Weights(reference)
    results = (
        evenly.closeness(evenly.Counts(first), evenly.Counts(second), delta=DELTA)
        if second.any()
        else evenly.identity(evenly.Counts(first), weights, delta=DELTA)
        for first, second in pairs
    )
    return f"{np.mean([result.verdict == verdict for result in results]):.1%}"


def scipy_result(first, second, reference):
    if not second.any():
        return chisquare(first, first.sum() * reference)
    return chi2_contingency(np.stack([first, second]).compress(first + second > 0, axis=1))


def scipy_rate(pairs, reference):
    return f"{np.mean([scipy_result(*pair, reference).pvalue <= DELTA for pair in pairs]):.1%}"


def row(*cells):
    print("|", " | ".join(f"{cell:,}" if isinstance(cell, int) else cell for cell in cells), "|")


def header(*titles):
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def alarms(rng, runs):
    header("Reference", "Samples", "identity", "`chisquare`", "closeness", "`chi2_contingency`")
    for name, reference in references(1000).items():
        for samples in (10, 1000, 10**5, 10**7):
            cells = []
            for sizes in ((samples, 0), (samples, 10 * samples)):
                pairs = draw(rng, reference, reference, sizes, runs)
                cells += [rate("fail", pairs, reference), scipy_rate(pairs, reference)]
            row(name, samples, *cells)


def passes(rng, runs):
    header("Source", "identity, 14,000", "closeness, 50,000 a side")
    for name, source in {"correct": LONG_TAIL, **alternatives(LONG_TAIL, EPSILON)}.items():
        tests = (
            draw(rng, source, LONG_TAIL, sizes, runs) for sizes in ((14_000, 0), (50_000,) * 2)
        )
        row(name, *(rate("pass", pairs, LONG_TAIL) for pairs in tests))


def power(rng, runs):
    header("Source", "identity, 6,500", "closeness, 13,000 a side", "closeness, 10,000 and 100,000")
    for name, source in alternatives(LONG_TAIL, EPSILON).items():
        tests = (draw(rng, source, LONG_TAIL, sizes, runs) for sizes in TARGETS.values())
        row(name, *(rate("fail", pairs, LONG_TAIL) for pairs in tests))


def our_score(first, second, reference=Reference(LONG_TAIL)):  # noqa: B008
    joint = second.any() and JointProfile.of_rows(first, second)
    evidence = ClosenessTest(joint) if joint else IdentityTest(first, reference)
    return evidence.statistic / evidence.spread


def scipy_score(first, second):
    result = scipy_result(first, second, LONG_TAIL)
    degrees = getattr(result, "dof", len(first) - 1)
    return (result.statistic - degrees) / np.sqrt(2 * degrees)


def samples_for_power(rng, score, source, sizes, runs):
    """The first side's size for 90% power, with the threshold moved to a true level of DELTA."""
    sizes = np.array(sizes, float)
    for _ in range(4):
        correct, far = (
            [score(*pair) for pair in draw(rng, each, LONG_TAIL, sizes.astype(int), runs)]
            for each in (LONG_TAIL, source)
        )
        gap = np.mean(far) - np.mean(correct)
        shortfall = np.quantile(correct, 1 - DELTA) - np.quantile(far, 0.1)
        sizes *= np.clip(1 + shortfall / max(gap, 1e-9), 0.3, 3) ** 0.8
    return int(float(f"{sizes[0]:.2g}"))


def needs(rng, runs):
    header("Source", *TARGETS)
    for name, source in alternatives(LONG_TAIL, EPSILON).items():
        cells = (
            [
                samples_for_power(rng, score, source, sizes, runs)
                for score in (our_score, scipy_score)
            ]
            for sizes in TARGETS.values()
        )
        row(name, *(f"{ours:,} / {theirs:,}" for ours, theirs in cells))


if __name__ == "__main__":
    tables = {table.__name__: table for table in (alarms, passes, power, needs)}
    runs, *names = sys.argv[1:] or [200]
    for name in names or tables:
        tables[name](np.random.default_rng(0), int(runs))
