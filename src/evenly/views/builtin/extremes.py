"""The view that every domain has: its fullest and emptiest values."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from evenly.core import words
from evenly.core.arrays import FloatArray
from evenly.core.survey import Survey
from evenly.domains.base import Domain
from evenly.domains.text.symbols import SymbolDomain
from evenly.domains.tuples import Tuples
from evenly.tails import binomial
from evenly.views.builtin.values import MOST_FACES
from evenly.views.check import Check, Spread, Subject

OTHER_SHARES = 20
"""However many the other views are, single values are weighed against no more than this."""
_MOST_NAMED = 4
_LARGEST_DOMAIN = 10**100
"""A larger one is tested as if it had this size, which makes a repeat no less likely."""


@dataclass(eq=False, kw_only=True)
class Extremes(Check):
    """A cell for each value that the survey names, then one for each count among the others."""

    size: int
    values: list[int]

    @property
    def cells(self) -> int:
        return self.size

    @property
    def copies(self) -> FloatArray:
        return np.array([self.values], float)

    def explains(self) -> float:
        gains = self.deviances - np.log(2 * float(self.size) / self.copies)
        plain = self.deviances > np.log(2 * float(self.size))
        return float(max(gains.max(), (gains * self.copies)[plain].sum()))


@dataclass(eq=False, kw_only=True)
class UnevenValues(Spread, Extremes):
    """The whole-value test sees this too. It is here so that no other view takes the blame."""


def with_single_values(domain: Domain, survey: Survey, others: list[Check]) -> list[Check]:
    """The extremes come first. All the counts together come last, if the sample is dense."""
    scale = max(1, sum(check.share for check in others) / OTHER_SHARES)
    extremes = replace(extremes_of(domain, survey), share=4 * scale)
    if MOST_FACES < domain.size <= survey.profile.samples:
        return [extremes, *others, UnevenValues(**vars(replace(extremes, share=scale / 5)))]
    return [extremes, *others]


def extremes_of(domain: Domain, survey: Survey) -> Extremes:
    profile = survey.profile
    others = Counter(profile.as_mapping())
    others[0] = domain.size - profile.distinct
    named = dict(survey.fullest + survey.emptiest)
    others.subtract(named.values())
    cells: list[tuple[int, int, tuple[Hashable, ...]]]
    cells = [(count, 1, (label,)) for label, count in named.items()]
    cells += [(count, values, ()) for count, values in sorted(others.items()) if values > 0]
    if domain.size > profile.samples:
        # Here single pairs are the collision test's evidence, and no value is expected to be seen.
        cells = [cell for cell in cells if cell[0] > 2] or [(0, 1, ())]

    def subject(_: int, column: int) -> Subject:
        _, values, labels = cells[column]
        if not labels:
            return ("one of the values" if values == 1 else f"each of {values:,} values"), ()
        label = _discreet(domain, labels[0])
        return words.label(label), (label,)

    def remark(_: object) -> Subject | None:
        unseen, each = domain.size - profile.distinct, profile.samples / domain.size
        # Together they have a deviance of about `each` apiece, which a full value may outdo.
        fullest = binomial.deviance(profile.counts[-1], profile.samples, 1 / size)
        if unseen > 1 and each > np.log(100 * float(size)) and unseen * each >= fullest:
            text = f"{unseen:,} of {words.counted(domain.size, 'value')} were never seen"
            labels = tuple(label for label, count in survey.emptiest if not count)
            if _MOST_NAMED < unseen == len(labels):
                return f"{text} ({', '.join(map(words.label, labels))})", labels
            return text, ()
        return None

    size = min(domain.size, _LARGEST_DOMAIN)
    return Extremes(
        "single values",
        np.array([[count for count, _, _ in cells]]),
        profile.samples,
        1 / size,
        subject,
        partition=True,
        most_named=_MOST_NAMED if domain.size <= 2**64 else 1,
        remark=remark if domain.size <= profile.samples else None,
        size=size,
        values=[values for _, values, _ in cells],
    )


def _discreet(domain: Domain, label: Hashable) -> Hashable:
    """Of a value that may be a secret, enough to search for and too little to use."""
    if isinstance(domain, Tuples) and isinstance(label, tuple):
        return tuple(_discreet(domain.base, part) for part in label)
    if isinstance(domain, SymbolDomain) and domain.size > 2**32:
        text, start = label.hex() if isinstance(label, bytes) else str(label), len(domain.prefix)
        return text[: start + min(8, (len(text) - start) // 3)] + "..."
    if isinstance(label, int) and label.bit_length() > 64:
        return f"{label:#x}"[:10] + "..."
    return label
