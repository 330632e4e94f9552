"""False-alarm rates summed over every outcome, and the steps that make seeded draws safe."""

import numpy as np
import pytest
from scipy.special import comb

import evenly
from evenly import Counts
from evenly.questions.closeness.distance import ClosenessDistance
from evenly.questions.closeness.profile import JointProfile
from evenly.questions.closeness.statistic import ClosenessTest
from evenly.questions.identity.statistic import IdentityTest
from evenly.tails.tables import fourier
from evenly.tails.tables.chain import chained_tail, outcome_chance
from tests.support.outcomes import (
    classes,
    closeness_outcomes,
    false_alarm_rate,
    identity_outcomes,
)

SMALL = [
    *((identity_outcomes, [(1, 1), (1, w)], m) for w in (2, 3, 9, 50) for m in range(3, 18)),
    *((identity_outcomes, [(n, 1), (1, w)], m) for n in (2, 3, 5) for w in (2, 6) for m in (3, 4)),
    *((identity_outcomes, [(n, 1)], m) for n in range(3, 9) for m in range(3, 8)),
    *(
        (closeness_outcomes, [(1, t), (1, u)], m)
        for t in (4, 6, 9, 14)
        for u in (5, 11, 20)
        for m in range(3, 9)
    ),
    *((closeness_outcomes, [(n, 2), (1, t)], m) for n in (3, 5) for t in (3, 7) for m in (3, 4, 5)),
    *((closeness_outcomes, [(n, t)], m) for n in (3, 5) for t in (3, 4) for m in range(4, 8)),
]
INVERTED = [
    (identity_outcomes, [(251, 1)], 10, 0.01),
    (identity_outcomes, [(60, 1)], 7, 0.05),
    (identity_outcomes, [(120, 1)], 9, 0.03),
    (identity_outcomes, [(30, 1), (30, 2)], 5, 0.05),
    (closeness_outcomes, [(45, 2)], 12, 0.05),
    (closeness_outcomes, [(45, 3)], 9, 0.05),
    (closeness_outcomes, [(36, 2)], 14, 0.05),
]


def test_small_cases_keep_to_delta():
    assert len(SMALL) >= 200
    shares = []
    for case, (outcomes, levels, samples) in enumerate(SMALL):
        delta = (0.01, 0.05, 0.2)[case % 3]
        shares.append(false_alarm_rate(outcomes(levels, samples), delta) / delta)
    assert 0.9 < max(shares) <= 1


@pytest.mark.parametrize(("outcomes", "levels", "samples", "delta"), INVERTED)
def test_inverted_cases_keep_to_delta(outcomes, levels, samples, delta, monkeypatch):
    proofs, prove = [], fourier._Series.proved_tail
    monkeypatch.setattr(
        fourier._Series,
        "proved_tail",
        lambda it, sharpness: proofs.append(1) or prove(it, sharpness),
    )
    assert 0 < false_alarm_rate(outcomes(levels, samples), delta, negligible=1e-4) <= delta
    assert proofs


def test_a_likely_outcome_just_above_delta_does_not_fail():
    counts = np.zeros(252, int)
    counts[15::31] = [1, 1, 2, 1, 1, 2, 1, 1]  # Spread out, so that no view sees a pattern.
    result = evenly.identity(Counts(counts), [1] * 251 + [0])
    assert 0.01098 < IdentityTest(counts, result.weights.reference).pvalue < 0.02
    assert result.verdict != "fail"


def dealt(levels, samples):
    """Each class's chance, and its two samples' profile."""
    pooled = np.array([count for values, count in levels for _ in range(values)])
    for counts, log_size in classes(samples, levels):
        chance = np.exp(log_size) * comb(pooled, counts).prod() / comb(pooled.sum(), samples)
        yield chance, ClosenessTest(JointProfile.of_rows(np.array(counts), pooled - counts)).profile


@pytest.mark.parametrize("levels", [[(3, 6)], [(3, 15)], [(2, 5), (2, 8)], [(5, 8)], [(8, 4)]])
def test_the_chain_is_valid_on_cells_of_one_size(levels):
    samples = sum(values * count for values, count in levels) * 2 // 5
    chances, profiles = zip(*dealt(levels, samples), strict=True)
    tables = [ClosenessTest(profile).table for profile in profiles]
    assert list(map(outcome_chance, tables)) == pytest.approx(chances)
    pvalues = np.array([chained_tail(each) for each in tables])
    assert all(np.sum(chances, where=pvalues <= level) <= level for level in pvalues[pvalues < 1])


@pytest.mark.parametrize("levels", [[(2, 40)], [(1, 30), (1, 60)], [(3, 16)]])
def test_the_seeded_split_seldom_shows_a_distance_between_equal_sources(levels):
    chances, profiles = zip(*dealt(levels, 24), strict=True)
    shown = [ClosenessDistance(profile, None).at_least(0.2) > 0 for profile in profiles]
    assert any(shown)
    assert np.sum(chances, where=shown) <= 0.2 / 4
