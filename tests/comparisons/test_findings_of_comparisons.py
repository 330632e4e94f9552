import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from evenly import Counts, closeness, identity

FIELDS = [
    "moved",
    "empirical_distance",
    "noise_distance",
    "weights",
    "scope",
    "domain",
    "repeats",
    "effective_size",
    "pairs",
    "distinct",
    "samples_needed",
    "findings",
]


def report(result):
    return " ".join(str(result).split())


def against_weights(counts, expected, **options):
    return identity(Counts(counts), expected, **options)


def against_a_sample(counts, expected, **options):
    return closeness(Counts(expected), Counts(counts), **options)


either = pytest.mark.parametrize("compare", [against_weights, against_a_sample])


@pytest.mark.parametrize("counts", [[7], [5100, 4900], [900, 0, 30], [1, 0, 0, 3] + [0] * 5000])
def test_all_weights_give_the_same_fields(counts):
    equal = identity(Counts(counts), [1] * len(counts))
    unequal = identity(Counts([*counts, 1]), np.arange(len(counts) + 1) + 1)
    assert equal.to_dict().keys() == unequal.to_dict().keys()
    for result in (equal, unequal):
        assert all(hasattr(result, field) for field in FIELDS)
        assert result.scope == result.to_dict()["scope"] == "whole"
        json.dumps(result.to_dict(), allow_nan=False)


@pytest.mark.parametrize("values", [2, 5, 40, 300])
def test_equal_weights_give_the_figures_of_nearly_equal_ones(values):
    counts = Counts(np.random.default_rng(0).permutation(values) * 3 + 50)
    equal = identity(counts, np.ones(values))
    nearly = identity(counts, np.append(np.ones(values - 1), 1 + 1e-12))
    for key in ("empirical_distance", "noise_distance", "expected_pairs", "effective_size"):
        assert equal.to_dict()[key] == pytest.approx(nearly.to_dict()[key])
    assert [move.label for move in equal.moved] == [move.label for move in nearly.moved]
    assert equal.moved[0].pvalue == pytest.approx(nearly.moved[0].pvalue)


def test_two_samples_have_a_scope():
    result = closeness([1, 2], [2, 1])
    assert result.scope == result.to_dict()["scope"] == "whole"


@either
def test_the_most_deviant_leads_even_when_every_pvalue_is_tiny(compare):
    result = compare([115_000, 140_000, 145_000, 60_000, 40_001], [100_000] * 4 + [100_001])
    named = [finding.labels[0] for finding in result.findings]
    assert (named[0], named[-1], len(named)) == (4, 0, 5)


@either
def test_both_sides_are_named_and_the_rest_are_counted(compare):
    expected = np.full(100, 100_000) + np.arange(100)
    counts = expected.copy()
    counts[:20] += 8000 + 10 * np.arange(20)
    counts[20:60] -= 4000 + 5 * np.arange(40)
    result = compare(counts, expected)
    assert [label for finding in result.findings for label in finding.labels] == [
        19,
        18,
        17,
        59,
        58,
    ]
    assert re.findall(r"at least (\d+) more", result.findings[-1].text) == ["17", "38"]
    assert [move.label for move in result.moved] == [*range(19, 11, -1), 59, 58, 57, 56]


def test_fallers_are_listed_whichever_sample_is_the_smaller():
    before = np.full(500, 1000)
    after = np.concatenate([np.full(30, 2000), np.full(470, 1000)])
    for first, second in ((before, after), (after, before)):
        result = closeness(Counts(first), Counts(second))
        assert sorted([move.label < 30 for move in result.moved]) == [False] * 4 + [True] * 8
        direction = "rose" if second is after else "fell"
        assert f"25 more values {direction}" in result.findings[-1].text


def test_a_split_in_two_gives_both_shares():
    [finding] = identity({"old": 9560, "new": 440}, {"old": 95, "new": 5}).findings
    assert finding.text.startswith("'new' came up 440 times (4.4%), against 500 expected (5%)")
    assert "'old' came up 9,560 times (95.6%)" in finding.text


def test_shares_that_differ_are_not_printed_alike():
    first, second = {"a": 10**9, "b": 10**9}, {"a": 10**9 + 400_000, "b": 10**9 - 400_000}
    assert "(49.98%)" in closeness(first, second).findings[0].text


@either
@pytest.mark.parametrize(
    ("counts", "verdict"),
    [([6, 3, 1], "inconclusive"), ([6000, 3000, 1000], "pass"), ([600, 100, 300], "fail")],
)
def test_a_few_values_are_all_listed(compare, counts, verdict):
    result = compare(counts, [6000, 3000, 1000])
    assert result.verdict == verdict
    for label, count in enumerate(counts):
        assert f"{label}: {count:,} ({100 * count // sum(counts)}%)" in report(result)


def test_values_that_do_not_repeat_are_not_listed():
    assert "secret" not in str(closeness(["secret1", "secret2"], ["secret3"]))


@either
def test_what_was_tolerated_is_named(compare):
    expected = 1000 + np.arange(1000) % 2
    counts = expected.copy()
    counts[[17, 400]] = 0, 8000
    result = compare(counts, expected, tolerance=0.01)
    assert (result.verdict, result.findings) == ("pass", ())
    assert re.search("tolerated 400 .* tolerated 17 ", report(result))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 400), st.integers(1, 400)), min_size=2, max_size=30))
def test_values_said_to_be_off_are_off(rows):
    counts, weights = np.array([(1, 401), *rows]).T
    result = identity(Counts(counts), weights)
    law = stats.binom(counts.sum(), weights / weights.sum())
    level = 0.01 / (2 * len(counts))
    assert bool(result.findings) == (result.verdict == "fail")
    for word, off in (("often", law.sf(counts - 1) <= level), ("seldom", law.cdf(counts) <= level)):
        text = " ".join(finding.text for finding in result.findings)
        if more := re.search(rf"(at least )?(\d+) more values? came up too {word}", text):
            claimed = int(more[2]) + sum(off[finding.labels[0]] for finding in result.findings)
            assert claimed <= off.sum() if more[1] else claimed == off.sum()
