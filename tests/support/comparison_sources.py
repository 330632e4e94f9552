"""References, and sources at a given distance from them."""

import numpy as np


def zipf(values):
    return _normalised(1 / np.arange(1, values + 1))


def references(values):
    ranks = np.arange(values)
    return {
        # Exactly equal weights would be a test of uniformity.
        "flat": _normalised(1 + 1e-9 * (ranks % 2)),
        "Zipf": zipf(values),
        "geometric": _normalised(np.exp(-20 * ranks / values)),
        "one heavy": _normalised(np.where(ranks == 0, 9.0 * values, 1.0)),
    }


def alternatives(reference, distance):
    """For a reference of an even length, in descending order."""
    return {
        "neighbours trade in proportion to q": _traded(reference, 1, distance),
        "neighbours trade in proportion to q^(2/3)": _traded(reference, 2 / 3, distance),
        "the tail drains into the top": _drained(reference, distance),
    }


def _traded(reference, exponent, distance):
    """Each second value gives to the one before it, but never more than it has."""
    givers = reference[1::2]
    low, high = 0.0, 1e6
    for _ in range(100):
        scale = (low + high) / 2
        moved = np.minimum(scale * givers**exponent, givers)
        low, high = (scale, high) if moved.sum() < distance else (low, scale)
    return reference + np.stack([moved, -moved], axis=1).ravel()


def _drained(reference, distance):
    top = np.arange(len(reference)) < max(1, len(reference) // 100)
    gain, loss = distance / reference[top].sum(), distance / reference[~top].sum()
    return reference * np.where(top, 1 + gain, max(0, 1 - loss))


def _normalised(weights):
    return weights / weights.sum()
