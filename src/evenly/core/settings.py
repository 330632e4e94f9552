"""The error budget of a test, checked once."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from evenly.core import words
from evenly.core.errors import InputError

EPSILON = 0.1
DELTA = 0.01
SMALLEST_EPSILON = 1e-6
SMALLEST_DELTA = 1e-18
ORDER_SHARE = 0.05
"""Of delta, for the order checks. It is set aside whether or not they run."""


@dataclass(frozen=True)
class Settings:
    epsilon: float = EPSILON
    delta: float = DELTA
    """Bounds the chance that a correct source is rejected."""
    miss: float = DELTA
    """Bounds the chance that a source at distance epsilon passes."""
    tolerance: float = 0.0

    @classmethod
    def checked(
        cls,
        epsilon: float = EPSILON,
        delta: float = DELTA,
        power: float | None = None,
        tolerance: float | None = None,
    ) -> Self:
        epsilon = _below_one("epsilon", epsilon, SMALLEST_EPSILON)
        delta = _below_one("delta", delta, SMALLEST_DELTA)
        miss = delta if power is None else 1 - _below_one("power", power, 0.01)
        tolerance = 0.0 if tolerance is None else _below_one("tolerance", tolerance, 0)
        return cls(epsilon, delta, miss, tolerance)


def _below_one(name: str, value: float, least: float) -> float:
    # It is checked as a float too, since a fraction just below 1 may round to 1.
    is_number = isinstance(value, float | Real) or (
        isinstance(value, Decimal) and value.is_finite()
    )
    if is_number and abs(value) < 1 and least <= float(value) < 1:
        return float(value)
    raise InputError(f"{name} must be at least {least:g} and below 1, not {words.label(value)}")


def whole(name: str, value: Any, least: int, most: float = math.inf) -> int:
    exact_float = isinstance(value, float) and value.is_integer() and value <= 2**53
    is_integer = isinstance(value, int | Integral) and not isinstance(value, bool)
    if (exact_float or is_integer) and least <= value <= most:
        return int(value)
    allowed = f"at least {least}" if most == math.inf else f"from {least} to {words.number(most)}"
    raise InputError(f"{name} must be a whole number, {allowed}, not {words.label(value)}")


def one_of(name: str, value: str, choices: Collection[str]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    raise InputError(f"{name} must be one of {', '.join(choices)}, not {words.label(value)}")


def random_generator(rng: Any) -> "np.random.Generator":
    """From the user's seed or generator."""
    is_ready = isinstance(rng, np.random.Generator)
    return np.random.default_rng(rng if is_ready else whole("rng", rng, 0))
