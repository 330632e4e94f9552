"""Members of each shape that lie near a sample. A poor fit costs samples, but never a promise."""

import math
from typing import NamedTuple

import numpy as np

from evenly.core.arrays import FloatArray, IntArray
from evenly.questions.shape.histogram import Histogram

_KNOTS = 17
_EVEN_BINS = 128
_MOST_BINS = 400
_MOST_STEPS = 40


class Member(NamedTuple):
    """A law's chances over the span of the samples that it was fitted to. It may go on beyond."""

    start: int
    chances: FloatArray


class Steps(NamedTuple):
    """A law that is flat between edges, beside the counts there."""

    edges: IntArray
    counts: IntArray
    chances: FloatArray
    widths: FloatArray
    """The first or last may reach on, to the end of the domain."""

    @property
    def distance(self) -> float:
        """From the counts, if each is spread evenly between its edges."""
        masses = self.counts / self.counts.sum()
        return float(np.abs(masses - self.chances * self.widths).sum()) / 2

    @property
    def member(self) -> Member:
        return Member(int(self.edges[0]), np.repeat(self.chances, np.diff(self.edges)))


def monotone(histogram: Histogram, edges: IntArray, rising: bool) -> Steps:
    """An empty bin stands for the values between the samples and where the law is highest."""
    counts, widths = _bins(histogram, edges)
    first = histogram.origin + histogram.start
    empty = histogram.domain.size - histogram.origin - histogram.stop if rising else first
    if empty:
        at = len(counts) if rising else 0
        edges = np.insert(edges, at, edges[at])
        counts, widths = np.insert(counts, at, 0), np.insert(widths, at, float(empty))
    return _pooled(edges, counts, widths, len(counts) if rising else 0)


def unimodal(histogram: Histogram, edges: IntArray) -> Steps:
    """It turns at the bin that is surely the densest, allowing for the noise in its count."""
    coarse = quantile_edges(histogram)
    counts, widths = _bins(histogram, coarse)
    mode = coarse[np.argmax((counts - 2 * np.sqrt(counts)) / widths)]
    return _pooled(edges, *_bins(histogram, edges), int(np.searchsorted(edges[:-1], mode)))


def _bins(histogram: Histogram, edges: IntArray) -> tuple[IntArray, FloatArray]:
    return histogram.between(edges), (edges[1:] - edges[:-1]).astype(float)


def _pooled(edges: IntArray, counts: IntArray, widths: FloatArray, turn: int) -> Steps:
    from scipy.optimize import isotonic_regression

    chances = counts / counts.sum() / widths
    for side, rising in ((slice(turn), True), (slice(turn, None), False)):
        if len(chances[side]):
            fit = isotonic_regression(chances[side], weights=widths[side], increasing=rising)
            chances[side] = fit.x
    return Steps(edges, counts, chances, widths)


def exact_edges(histogram: Histogram) -> IntArray:
    """Each value seen is a bin, and so is each gap."""
    edges = np.stack([histogram.places, histogram.places + 1], axis=1).ravel()
    return np.asarray(edges[np.diff(edges, prepend=-1) > 0])


def quantile_edges(histogram: Histogram) -> IntArray:
    inner = _quantiles(histogram, min(math.ceil(6 * histogram.samples ** (1 / 3)), _MOST_BINS))
    # A value that holds several quantiles is heavy enough for a bin of its own.
    heavy = inner[1:][np.diff(inner) == 0]
    return np.unique(np.concatenate([inner, heavy + 1, [histogram.start, histogram.stop]]))


def _quantiles(histogram: Histogram, parts: int) -> IntArray:
    """They lie closer in the tails."""
    return histogram.quantiles((1 - np.cos(np.linspace(0, np.pi, parts + 1)[1:-1])) / 2)


def log_concave(histogram: Histogram) -> Member:
    """The likeliest concave broken line for the log of the chances."""
    start, length = histogram.start, histogram.span
    if length <= 2:
        return Member(start, histogram.counts / histogram.samples)
    even = np.linspace(start, histogram.stop, _EVEN_BINS + 1).round().astype(np.int64)
    edges = np.union1d(quantile_edges(histogram), even)
    knots = np.union1d(_quantiles(histogram, _KNOTS - 1), [start, histogram.stop - 1]) - start
    middles = (edges[1:] + edges[:-1] - 1) / 2 - start
    counts, widths = _bins(histogram, edges)

    def basis(places: FloatArray | IntArray) -> FloatArray:
        """Any sum of these with no negative coefficient is concave."""
        ones, bends = np.ones(len(places)), -np.maximum(places[:, None] - knots[:-1], 0) / length
        return np.column_stack([ones, -ones, places / length, bends])

    heights = basis(knots) @ _concave_fit(basis(middles), counts / counts.sum(), widths / length)
    chances = np.exp(np.interp(np.arange(length), knots, heights - heights.max()))
    return Member(start, chances / chances.sum())


def _concave_fit(basis: FloatArray, masses: FloatArray, widths: FloatArray) -> FloatArray:
    """Damped Newton steps, which keep all coefficients at 0 or above."""
    from scipy.optimize import nnls

    def loss(trial: FloatArray) -> float:
        heights = basis @ trial
        return float(widths @ np.exp(np.minimum(heights, 100)) - masses @ heights)

    fit = np.zeros(basis.shape[1])
    for _ in range(_MOST_STEPS):
        heights = basis @ fit
        expected = widths * np.exp(heights)
        roots = np.sqrt(np.maximum(expected, 1e-3 * masses + 1e-14))
        target = heights * roots + (masses - expected) / roots
        aim, before = nnls(basis * roots[:, None], target, maxiter=1000)[0], loss(fit)
        trials = (fit + (aim - fit) / 2**halvings for halvings in range(20))
        fit = next((trial for trial in trials if loss(trial) < before), fit)
        if before - loss(fit) < 1e-8:
            break
    return fit
