"""How the checks of one test share delta."""

from dataclasses import dataclass

from evenly.core.settings import ORDER_SHARE
from evenly.core.words import SMALLEST_PVALUE

_SHARES_WITH_VIEWS, _SHARES_ALONE = (0.19, 0.04), (0.0, 0.05)
"""Of the views and of evenness. Whole values keep the most, since theirs sets the plan."""
_LARGEST_LEVEL = 0.5
"""The engine bounds a tail from above only on the far side of the median."""


@dataclass(frozen=True)
class Budget:
    """The chance of a false alarm that each check may spend."""

    delta: float
    views: float
    too_even: float

    @classmethod
    def split(cls, delta: float, *, views: bool, too_even: bool) -> "Budget":
        for_views, for_evenness = _SHARES_WITH_VIEWS if views else _SHARES_ALONE
        return cls(delta, delta * for_views, delta * for_evenness if too_even else 0.0)

    @property
    def order(self) -> float:
        return self.delta * ORDER_SHARE

    @property
    def whole(self) -> float:
        """For the test of whole values."""
        return min(self.delta - self.order - self.views - self.too_even, _LARGEST_LEVEL)

    def pvalue(self, whole: float, views: float = 1.0, too_even: float = 1.0) -> float:
        """One p-value for all the checks, which is at most delta just when one of them rejects.

        Up to delta they share a level in proportion. The whole-value test alone gets what lies
        above, so a clean sample's p-value is close to that test's own.
        """
        checks = (whole, self.whole), (views, self.views), (too_even, self.too_even)
        rejecting = [tail / level * self.delta for tail, level in checks if tail <= level]
        clean = min(whole + self.delta - self.whole, 1.0)
        return max(min(rejecting, default=clean), SMALLEST_PVALUE)
