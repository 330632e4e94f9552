"""Every fail has a finding, which is true, leads with the worst, and names only causes that fit."""

import re
import string

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import rel_entr

import evenly
from evenly import Counts, uniformity
from evenly.questions.uniformity.methods import METHODS
from tests.support.faulty_sources import BASE64URL, HEX, spelled

CLAUSE = re.compile(
    r"(?:^|: |; )((?:'v\d+'(?:, | and )?)+) (?:each )?(?:came up ([\d,]+) times?|never came up), "
    r"against ([\d,.]+) expected"
)


def printed(result):
    return " ".join(str(result).split())


def monitored(counts, domain, **options):
    return evenly.Monitor(domain, **options).update(counts)


def deviance(count, samples, size):
    return rel_entr(count, samples / size) + rel_entr(samples - count, samples - samples / size)


@st.composite
def uneven_counts(draw):
    size = draw(st.sampled_from([2, 3, 4, 5, 7, 12, 13, 40, 300]))
    samples = draw(st.sampled_from([30, 1000, 40_000]))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    weights = rng.dirichlet(np.full(size, draw(st.sampled_from([0.3, 5, 500, 5000]))))
    weights[: draw(st.integers(0, min(2, size - 1)))] *= draw(st.sampled_from([0, 0.5, 8]))
    counts = rng.multinomial(samples, weights / weights.sum())
    return {f"v{value}": int(count) for value, count in enumerate(counts)}


@settings(max_examples=120)
@given(uneven_counts(), st.sampled_from(["auto", "auto", "live", "live", *METHODS]))
def test_every_fail_prints_a_finding_whose_figures_are_true(counts, method):
    labels, samples = list(counts), sum(counts.values())
    if method == "live":
        result = monitored(counts, labels)
    else:
        result = uniformity(counts, labels, method=method)
    assert bool(result.findings) == (result.verdict in ("fail", "too_even"))
    for finding in result.findings:
        assert finding.text in printed(result)
        if finding.check == "collisions":
            assert finding.observed == sum(count * (count - 1) // 2 for count in counts.values())
            assert (finding.observed > finding.expected) == (result.verdict == "fail")
        elif finding.check == "distinct values":
            assert finding.observed == np.count_nonzero(list(counts.values())) < finding.expected
        else:
            assert finding.expected == pytest.approx(samples / len(labels))
            worst = max(deviance(count, samples, len(labels)) for count in counts.values())
            assert deviance(finding.observed, samples, len(labels)) == pytest.approx(worst)
            clauses = CLAUSE.findall(finding.text)
            assert clauses or not finding.labels
            for names, seen, expected in clauses:
                stated = int(seen.replace(",", "") or 0)
                assert {counts[name] for name in re.findall(r"v\d+", names)} == {stated}
                assert float(expected.replace(",", "")) == pytest.approx(finding.expected, 0.01)


@pytest.mark.parametrize("test", [uniformity, monitored])
@pytest.mark.parametrize(
    ("counts", "named", "more"),
    [
        ([1150, 1400, 1450, 600, 400], "ecdb", "1 more stands out"),
        ([93160, 102749, 101091, 100454, 98502, 67045, 58869], "gfbc", "3 more stand out"),
        ([0, 17000, 21000, 21000, 21000], "acde", "1 more stands out"),
        ([1000] * 5 + [11_000] * 18 + [15_000], "abcx", "2 more stand out"),
        ([1000, 990, 1010, 1005, 995, 5000], "f", "expected"),
    ],
)
def test_the_most_deviant_lead_on_both_sides(test, counts, named, more):
    labels = list(string.ascii_lowercase[: len(counts)])
    finding = test(dict(zip(labels, counts, strict=True)), labels).findings[0]
    assert "".join(finding.labels) == named
    assert finding.text.endswith(more)


def test_a_hot_shard_leads_two_dead_ones():
    counts = np.full(1000, 1000)
    counts[[12, 417, 418]] = 8000, 0, 0
    assert uniformity(Counts(counts), range(1000)).findings[0].text.startswith("12 came up 8,000")


@pytest.mark.parametrize("method", ["auto", "collisions", "huber"])
def test_a_fail_that_no_one_value_shows_names_the_furthest(method):
    result = uniformity({"a": 9950, "b": 9883, "c": 9576, "d": 10084}, 4, method=method)
    assert result.findings[0].labels == ("c", "d")
    assert "'c' came up 9,576 times, against 9,873 expected" in printed(result)


def test_many_repeats_in_few_pairs_are_not_called_many_pairs():
    [finding] = uniformity(Counts([2] * 3800 + [1] * 1400), 10_000, method="distinct").findings
    assert finding.text == "5,200 distinct values, 5,934 expected: too many repeats"


@pytest.mark.parametrize("test", [uniformity, monitored])
def test_a_few_values_are_shown_as_counts_and_shares(test):
    result = test({"a": 5030, "b": 4970}, 2)
    assert result.passed
    assert "'a': 5,030 (50.3%); 'b': 4,970 (49.7%)" in str(result)
    assert "pairs" not in str(result)


def blamed(weights, samples, runs=20):
    """In how many runs a finding names a modulo or a scaling."""
    rng, chances = np.random.default_rng(0), weights / weights.sum()
    results = (
        uniformity(Counts(rng.multinomial(samples, chances)), range(len(chances)))
        for _ in range(runs)
    )
    return sum("would make" in printed(result) for result in results)


BYTE_MODULO = np.bincount(np.arange(256) % 100)
BYTE_SCALED = np.bincount(np.arange(256) * 100 >> 8)
WAVE = 1 + 0.25 * np.sin(np.arange(100) * np.pi / 7)


@pytest.mark.parametrize(
    ("weights", "samples"),
    [
        (np.linspace(1.42, 0.58, 100), 2500),
        (0.992 ** np.arange(100), 5000),
        (np.where(np.arange(100) < 48, 1.55, 1), 10_000),
        (BYTE_MODULO * WAVE, 10_000),
        (np.where(BYTE_SCALED == 3, 3 * WAVE, 2), 20_000),
    ],
    ids=["slope", "decay", "another step", "waves on a step", "waves on a scaling"],
)
def test_a_reduction_is_not_blamed_for_another_shape(weights, samples):
    assert blamed(weights, samples) == 0


@pytest.mark.parametrize("weights", [BYTE_MODULO, BYTE_SCALED])
def test_a_reduction_is_named_where_it_is_the_cause(weights):
    assert blamed(weights, 5000) >= 18


def test_a_slope_over_an_alphabet_is_no_modulo():
    rng, weights = np.random.default_rng(0), np.linspace(1.06, 0.94, 26)
    for _ in range(10):
        indices = rng.choice(26, (10_000, 10), p=weights / 26)
        tokens = spelled(indices, string.ascii_lowercase)
        result = uniformity(tokens, evenly.Tokens(string.ascii_lowercase, 10))
        assert result.verdict == "fail"
        assert "modulo" not in str(result)


def test_rotations_are_single_cycles_for_another_reason():
    rotations = (np.arange(7) + np.random.default_rng(0).integers(1, 3, (200, 1))) % 7
    result = uniformity(rotations, evenly.Permutations(7))
    assert result.verdict == "fail"
    assert "never swaps" not in printed(result)


def test_a_constant_last_symbol_is_no_encoding():
    indices = np.random.default_rng(0).integers(0, 64, (300, 22))
    indices[:, -1] = 0
    result = uniformity(spelled(indices, BASE64URL), evenly.Tokens(BASE64URL, 22))
    assert result.findings[0].text.startswith("position 22 never changes")


def test_a_skewed_variant_digit_is_no_uuid():
    rng = np.random.default_rng(0)
    indices = rng.integers(0, 16, (300, 32))
    indices[:, 12], indices[:, 16] = 4, rng.integers(8, 10, 300)
    assert "UUID" not in str(uniformity(spelled(indices, HEX), evenly.Tokens("hex", 32)))


def test_parity_is_judged_against_the_range_and_not_against_a_half():
    # Of 0..40, 48.8% are odd. Here 49.5% are.
    counts = np.where(np.arange(41) % 2, 99_000 // 20, 101_000 // 21)
    assert uniformity(Counts(counts), range(41)).findings[0].text.startswith("odd values are")


def test_a_live_test_of_weights_names_both_sides_and_counts_the_rest():
    counts = dict(zip("abcdefg", [100, 110, 120, 130, 1400, 1300, 3840], strict=True))
    weights = dict(zip("abcdefg", [1, 1, 1, 1, 1, 1, 4.5], strict=True))
    result = evenly.Monitor(weights=weights).update(counts)
    assert [finding.labels for finding in result.findings] == [("a",), ("b",), ("e",)]
    assert result.findings[-1].text.endswith("4 more stand out")
    assert "'g': 3,840 (54.9%)" in printed(result)
