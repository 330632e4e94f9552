"""Laws with one parameter. In each, a greater parameter moves every tail the same way."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from evenly.core import words
from evenly.core.arrays import FloatArray
from evenly.questions.shape.fits import Member
from evenly.questions.shape.histogram import Histogram
from evenly.tails import binomial

_SUMMED = 64
"""Zipf's first terms are added one by one, and the rest by Euler and Maclaurin's formula."""
_LARGE_COUNT = 1e6
"""Past this, SciPy's Poisson tail loses digits, and Wilson and Hilferty's errs by under 1e-8."""


@dataclass(frozen=True)
class Family(ABC):
    size: int
    name: ClassVar[str]
    greatest: ClassVar[float]
    """The parameter runs from 0 to this. Beyond it the law no longer changes on the domain."""

    @abstractmethod
    def tail(self, parameter: ArrayLike, codes: ArrayLike) -> FloatArray:
        """The chance of each code or a greater one."""

    @abstractmethod
    def fit(self, histogram: Histogram) -> float:
        """The likeliest parameter."""

    @abstractmethod
    def _log_ratios(self, parameter: float, codes: FloatArray) -> FloatArray:
        """Of the next code's chance to each code's own."""

    @abstractmethod
    def described(self, parameter: float) -> str: ...

    def usual(self, parameter: float) -> float:
        """The parameter in the form that users know."""
        return parameter

    def variance(self, parameter: float) -> float | None:
        """Where the family is known by its spread."""
        return None

    def grid(self) -> FloatArray:
        return np.append(0, np.geomspace(1e-20, self.greatest, 64))

    def member(self, histogram: Histogram) -> Member:
        parameter = self.fit(histogram)
        codes = np.arange(histogram.start, histogram.stop, dtype=float) + float(histogram.origin)
        heights = np.append(0, self._log_ratios(parameter, codes[:-1]).cumsum())
        weights = np.exp(heights - heights.max())
        reaching, beyond = self.tail(parameter, [codes[0], codes[-1] + 1])
        return Member(histogram.start, weights * (max(reaching - beyond, 0) / weights.sum()))


class Poisson(Family):
    name, greatest = "Poisson", 2.0**54

    def tail(self, parameter: ArrayLike, codes: ArrayLike) -> FloatArray:
        from scipy.special import gammainc, ndtr

        counts = np.maximum(codes, 1.0)
        tail = gammainc(np.minimum(counts, _LARGE_COUNT), parameter)
        if counts.max() > _LARGE_COUNT:
            root = np.expm1(np.log1p(np.maximum((parameter - counts) / counts, -0.5)) / 3)
            normal = ndtr((root + 1 / (9 * counts)) * 3 * np.sqrt(counts))
            tail = np.where(counts > _LARGE_COUNT, normal, tail)
        return np.where(np.asarray(codes) > 0, tail, 1.0)

    def fit(self, histogram: Histogram) -> float:
        return _mean(histogram, histogram.codes)

    def _log_ratios(self, parameter: float, codes: FloatArray) -> FloatArray:
        return np.log(parameter / (codes + 1))

    def described(self, parameter: float) -> str:
        return f"mean {parameter:,.5g}" if parameter < 1e4 else f"mean {parameter:,.0f}"

    def variance(self, parameter: float) -> float:
        return parameter


class Binomial(Family):
    name, greatest = "binomial", 1.0

    def tail(self, parameter: ArrayLike, codes: ArrayLike) -> FloatArray:
        return binomial.at_least(codes, float(self.size - 1), parameter)

    def fit(self, histogram: Histogram) -> float:
        return min(_mean(histogram, histogram.codes) / max(self.size - 1, 1), 1.0)

    def _log_ratios(self, parameter: float, codes: FloatArray) -> FloatArray:
        odds = parameter / max(1 - parameter, 1e-16)
        return np.log(odds * (self.size - 1 - codes) / (codes + 1))

    def described(self, parameter: float) -> str:
        return f"{words.counted(self.size - 1, 'trial')} with chance {parameter:.4g}"

    def variance(self, parameter: float) -> float:
        return (self.size - 1) * parameter * (1 - parameter)


class _Decaying(Family):
    """Chances in proportion to exp(-parameter * score), cut off at the end of the domain."""

    @abstractmethod
    def _score(self, codes: FloatArray) -> FloatArray: ...

    @abstractmethod
    def _weight(self, parameter: FloatArray, codes: FloatArray) -> FloatArray:
        """Of all values from each code on."""

    def tail(self, parameter: ArrayLike, codes: ArrayLike) -> FloatArray:
        rate = np.asarray(parameter, float)
        weights = self._weight(rate, np.minimum(codes, float(self.size)))
        return weights / self._weight(rate, np.zeros(1))

    def fit(self, histogram: Histogram) -> float:
        mean, trials = _mean(histogram, self._score(histogram.codes)), self.grid()
        for _ in range(7):
            best = int(np.argmin(trials * mean + np.log(self._weight(trials, np.zeros(1)))))
            low, high = trials.take([best - 1, best + 1], mode="clip").tolist()
            trials = np.linspace(low, high, 33)
        return round(float(trials[16]), 15)

    def _log_ratios(self, parameter: float, codes: FloatArray) -> FloatArray:
        return parameter * (self._score(codes) - self._score(codes + 1))


class Geometric(_Decaying):
    name, greatest = "geometric", 100.0

    def _score(self, codes: FloatArray) -> FloatArray:
        return codes

    def _weight(self, parameter: FloatArray, codes: FloatArray) -> FloatArray:
        rate = np.maximum(parameter, 1e-100)
        remaining = np.expm1(-rate * (float(self.size) - codes)) / np.expm1(-rate)
        return np.asarray(np.exp(-rate * codes) * remaining)

    def usual(self, parameter: float) -> float:
        return float(-np.expm1(-parameter))

    def described(self, parameter: float) -> str:
        return f"chance {self.usual(parameter):.4g} of stopping at each value"


class Zipf(_Decaying):
    name, greatest = "Zipf", 150.0

    def _score(self, codes: FloatArray) -> FloatArray:
        return np.log1p(codes)

    def _weight(self, parameter: FloatArray, codes: FloatArray) -> FloatArray:
        from scipy.special import exprel

        summed, end = min(_SUMMED, self.size), float(self.size + 1)
        first = np.maximum(codes, summed) + 1
        length = np.log1p((end - first) / first)
        term = first**-parameter
        weight = first * term * length * exprel((1 - parameter) * length)
        bend = parameter * (parameter + 1) * (parameter + 2) / 720
        weight += term * (0.5 + (parameter / 12 - bend / first**2) / first)
        weight -= end**-parameter * (0.5 + (parameter / 12 - bend / end**2) / end)
        ranks = np.arange(1.0, summed + 1)
        early = np.vecdot(ranks ** -parameter[..., None], (ranks > codes[..., None]).astype(float))
        return np.asarray(np.where(first < end, weight, 0) + early)

    def described(self, parameter: float) -> str:
        return f"exponent {parameter:.4g}"


def _mean(histogram: Histogram, scores: FloatArray) -> float:
    return float(np.sum(scores * histogram.counts) / histogram.samples)
