"""Findings about the counts as a whole, for a sample that no view has explained."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import replace

from evenly.core import words
from evenly.core.labels import sort_key
from evenly.core.profile import Profile
from evenly.core.survey import Survey
from evenly.core.verdict import Finding
from evenly.domains.base import Domain
from evenly.tails.pairs import PairDistribution
from evenly.views.builtin.extremes import extremes_of
from evenly.views.findings import described, finding_of, standouts

TOO_FEW_PAIRS = "too few for independent draws"


def of_pairs(profile: Profile, domain_size: int, remark: str, pvalue: float) -> Finding:
    expected = PairDistribution(domain_size, profile.samples).mean
    text = f"{words.counted(profile.pairs, 'pair')}, {words.number(expected)} expected: {remark}"
    return Finding("collisions", text, pvalue, profile.pairs, expected)


def of_unevenness(domain: Domain, survey: Survey, level: float, pvalue: float) -> Finding:
    """Names the most deviant values, or counts the repeats where few values can be seen twice."""
    if survey.profile.samples < domain.size:
        return _of_repeats(survey.profile, domain.size, pvalue)
    check = extremes_of(domain, survey)
    counts = check.observed[0]
    if domain.size == 2:
        # One side tells all. It is the rarer, unless that was never seen and so has no name.
        found = described(check, [(0, len(dict(survey.fullest + survey.emptiest)) - 1)], None)
    elif standouts(check, level).any():
        found = finding_of(check, level)
    else:
        ends = [(0, int(counts.argmin())), (0, int(counts.argmax()))]
        ends.sort(key=lambda cell: -check.deviances[cell])
        found = described(check, ends, ("the counts are uneven, most of all", ()))
    return replace(found, pvalue=pvalue)


def by_label(counts: Iterable[tuple[Hashable, int]]) -> tuple[tuple[Hashable, int], ...]:
    """Each label once, in order."""
    return tuple(sorted(dict(counts).items(), key=lambda entry: sort_key(entry[0])))


def expected_unseen(domain_size: int, samples: int) -> float:
    return domain_size * math.exp(samples * math.log1p(-1 / domain_size))


def _of_repeats(profile: Profile, domain_size: int, pvalue: float) -> Finding:
    by_pairs = of_pairs(profile, domain_size, "too many repeats", pvalue)
    if by_pairs.observed > by_pairs.expected or domain_size > 2**20 * profile.samples:
        return by_pairs
    # Many values seen just twice make many repeats, and yet few pairs.
    expected = domain_size - expected_unseen(domain_size, profile.samples)
    distinct = words.counted(profile.distinct, "distinct value")
    text = f"{distinct}, {words.number(expected)} expected: too many repeats"
    return Finding("distinct values", text, pvalue, profile.distinct, expected)
