"""A law's distribution function, from SciPy's objects or an interval."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from evenly.core.arrays import Array, FloatArray
from evenly.core.errors import InputError
from evenly.domains.integers import Integers
from evenly.domains.reals import Reals

Tail = Callable[[Array], Array]

FARTHEST = 2**63 - 1
_WIDE = 50_000
"""From this standard deviation on, a discrete law's values are too many to list."""
_LISTED_SUPPORT = 2**20
_NEARLY_NORMAL = ("poisson", "binom", "binomial", "nbinom", "skellam", "hypergeom")
_LITTLE_SKEW = 1e-3


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    domain: Reals | Integers
    below: Tail
    """The chance of a value or less."""
    above: Tail
    """One less that, with all its digits."""
    centre: float
    spread: float
    """With the centre, it says roughly where to look for the law's mass."""

    @property
    def ends(self) -> tuple[Any, Any]:
        if isinstance(self.domain, Reals):
            return self.domain.low, self.domain.high
        return self.domain.values[0], self.domain.values[-1]

    def tails(self, points: Array) -> FloatArray:
        """A row for `below` and one for `above`, with NaN where SciPy gives up."""
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            below = np.array(self.below(points), float)
            above = 1 - below
            if (far := above < 1e-3).any():
                above[far] = self.above(points[far])
        return np.array([below, above]).clip(0, 1)


def is_distribution(weights: object) -> bool:
    return hasattr(type(weights), "support") and hasattr(type(weights), "cdf")


def curve_of(law: Any) -> Curve | None:
    """None for a discrete law whose values can be listed."""
    low, high = ends_of(law)
    above = getattr(law, "sf", None) or law.ccdf
    if not _is_discrete(law):
        quantile = getattr(law, "ppf", None) or law.icdf
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            first, centre, third = map(float, quantile(np.array([0.25, 0.5, 0.75])))
        return Curve(
            _name(law), Reals(float(low), float(high)), law.cdf, above, centre, third - first
        )
    if high - low < _LISTED_SUPPORT or low % 1 > 0:
        return None
    family = getattr(law, "dist", law)
    kind = getattr(family, "name", type(family).__name__).lower()
    # Without a formula of its own, SciPy sums the chances of all the values below.
    if kind not in _NEARLY_NORMAL and "_cdf" not in vars(type(family)):
        return None
    domain = Integers(support_of(law))
    if kind == "randint":
        return uniform_curve(_name(law), domain, domain.values[0] - 1, domain.values[-1])
    mean, variance, skew = _moments(law)
    if not _WIDE < (spread := math.sqrt(variance)) < math.inf:
        return None
    if abs(mean) + 8 * spread > FARTHEST:
        raise InputError("the distribution is too wide: its values do not fit in 64 bits")
    if kind in _NEARLY_NORMAL and abs(skew) < _LITTLE_SKEW:
        below, above = (partial(_edgeworth, mean, spread, skew, side) for side in (1, -1))
        return Curve(_name(law), domain, below, above, mean, spread)
    return Curve(_name(law), domain, law.cdf, above, mean, spread)


def ends_of(law: Any) -> tuple[Any, Any]:
    try:
        low, high = map(np.asarray, law.support())
    except TypeError:
        raise InputError("give the distribution its parameters, as in binom(12, 0.5)") from None
    if low.ndim or np.isnan([float(low), float(high)]).any():
        raise InputError("the distribution's parameters must be valid, and single numbers")
    return low.item(), high.item()


def support_of(law: Any) -> range:
    """Of a discrete law."""
    low, high = (max(-FARTHEST, min(end, FARTHEST)) for end in ends_of(law))
    if low % 1:
        raise InputError("the distribution's values must be whole numbers")
    return range(int(low), int(high) + 1)


def _is_discrete(law: Any) -> bool:
    """SciPy's newer objects all have both a pmf and a pdf."""
    kinds = [kind.__name__ for kind in type(law).__mro__]
    return "DiscreteDistribution" in kinds or (hasattr(law, "pmf") and not hasattr(law, "pdf"))


def _moments(law: Any) -> tuple[float, ...]:
    with np.errstate(all="ignore"):
        if hasattr(law, "stats"):
            return tuple(map(float, law.stats("mvs")))
        return float(law.mean()), float(law.variance()), float(law.skewness())


def _name(law: Any) -> str:
    if not hasattr(law, "dist"):
        text = " ".join(str(law).split())
        return "the distribution" if text.startswith("<") or len(text) > 60 else text
    given = [*map(_plain, law.args), *(f"{name}={_plain(n)}" for name, n in law.kwds.items())]
    return f"{law.dist.name}({', '.join(given)})"


def _plain(number: Any) -> str:
    return str(number) if isinstance(number, int) else f"{np.asarray(number, float).item():.15g}"


def uniform_curve(name: str, domain: Reals | Integers, start: Any, end: Any) -> Curve:
    below, above = partial(_part, start, end - start), partial(_part, end, start - end)
    return Curve(name, domain, below, above, (start + end) / 2, (end - start) / 2)


def _part(origin: Any, length: Any, points: Array) -> Array:
    """Python's integers neither round nor overflow."""
    exact = points.astype(object) if points.dtype.kind == "i" else points
    return np.asarray((exact - origin) / length, float)


def _edgeworth(mean: float, spread: float, skew: float, side: int, points: Array) -> Array:
    """The normal tail with its correction for skew. SciPy's own tails are far off for such laws."""
    from scipy.special import ndtr

    whole = math.floor(mean)
    z = _part(whole, spread, points) + (0.5 - (mean - whole)) / spread
    z = np.clip(z, -40, 40)
    return np.asarray(ndtr(side * (z - skew * (z * z - 1) / 6)))
