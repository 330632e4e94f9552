"""A SciPy distribution as a finite list of chances. SciPy itself is the caller's to import."""

import sys
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, FloatArray, IntArray
from evenly.core.errors import InputError
from evenly.questions.laws.curve import FARTHEST, support_of

_MOST_VALUES = 2**20
_LISTED_WHOLE = 40
_LEFT_OUT = 1e-9
_LEAST_CHANCE = 1e-300
"""A value in the support is possible, though its chance may round to 0."""


@dataclass(frozen=True, eq=False)
class Listing:
    support: range
    listed: range
    chances: FloatArray
    """Of each listed value and then, if there are others, of them all together."""

    @property
    def lumped(self) -> float:
        return float(self.chances[len(self.listed) :].sum())

    def label(self, position: int) -> Hashable:
        if position < len(self.listed):
            return self.listed[position]
        return f"outside {self.listed[0]}..{self.listed[-1]}"

    def positions(self, codes: Array) -> IntArray:
        """Codes are indices in the support. Those below the listed ones wrap round to above."""
        offsets = codes.astype(np.uint64) - np.uint64(self.listed[0] - self.support[0])
        return np.asarray(np.minimum(offsets, len(self.listed)), np.int64)


def family_of(distribution: Any) -> Any:
    """SciPy's own family, if that and the numbers given to it say all about the distribution."""
    own = getattr(distribution, "dist", None)
    # levy_stable, which has settings as well, is in a module of its own.
    if not type(own).__module__.endswith(("._continuous_distns", "._discrete_distns")):
        return None
    family = getattr(sys.modules["scipy.stats"], distribution.dist.name, None)
    given = [*distribution.args, *distribution.kwds.values()]
    are_numbers = all(isinstance(number, int | float) for number in given)
    return family if type(family) is type(own) and are_numbers else None


def stated_values(distribution: Any) -> tuple[list[Hashable], FloatArray] | None:
    """The values and chances of one made with rv_discrete(values=...)."""
    family = getattr(distribution, "dist", distribution)
    if not hasattr(family, "xk"):
        return None
    return (family.xk + (distribution.support()[0] - family.xk[0])).tolist(), family.pk


def listing_of(distribution: Any) -> Listing:
    support = support_of(distribution)
    start = support[0]
    if support[0] == -FARTHEST or distribution.pmf(start) < _LEFT_OUT:
        start = int(_median(distribution))
    reach = _LISTED_WHOLE
    while True:
        listed = range(max(support[0], start - reach), min(support[-1], start + reach) + 1)
        chances = np.maximum(distribution.pmf(np.arange(listed.start, listed.stop)), _LEAST_CHANCE)
        if len(listed) >= _MOST_VALUES or _is_enough(listed, support, chances):
            break
        reach = min(4 * reach, _MOST_VALUES)
    if not chances.sum() > 0.5:
        raise _too_wide(f"{words.number(len(listed))} values hold under half of its weight")
    trimmed = 0.0
    if listed != support or len(listed) > _LISTED_WHOLE:
        kept = np.flatnonzero(
            np.minimum(chances.cumsum(), chances[::-1].cumsum()[::-1]) > _LEFT_OUT
        )
        trimmed = float(chances[: kept[0]].sum() + chances[kept[-1] + 1 :].sum())
        listed, chances = listed[kept[0] : kept[-1] + 1], chances[kept[0] : kept[-1] + 1]
    if listed != support:
        above = getattr(distribution, "sf", None) or distribution.ccdf
        tails = float(distribution.cdf(listed[0] - 1) + above(listed[-1]))
        # SciPy's upper tail of a wide law can be ten times too small.
        chances = np.append(chances, max(tails, trimmed, _LEAST_CHANCE))
    return Listing(support, listed, chances)


def _is_enough(listed: range, support: range, chances: FloatArray) -> bool:
    """A wide law's chances round too much for their sum alone to show that little is left."""
    cut_ends = [chances[end] for end in (0, -1) if listed[end] != support[end]]
    return not cut_ends or (
        chances.sum() > 1 - _LEFT_OUT and max(cut_ends) * len(listed) < _LEFT_OUT
    )


def _median(distribution: Any) -> Any:
    median = distribution.median()
    if not abs(median) < FARTHEST:
        raise _too_wide("SciPy finds no usable median")
    return median


def _too_wide(reason: str) -> InputError:
    return InputError(
        f"the distribution is too wide: {reason}. Put the values in bins and give the bins' weights"
    )
