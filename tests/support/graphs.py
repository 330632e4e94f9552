"""Graphs that expand, and graphs that do not."""

import numpy as np


def random_regular(size, rng):
    """Of degree 8. Its lazy walk has a gap near 0.169."""
    shuffles = [rng.permutation(size) for _ in range(4)]
    return np.stack([*shuffles, *map(np.argsort, shuffles)], axis=1)


def scrambled_expander(size):
    """Degree 8 on 4^k vertices, with nothing stored: four Feistel networks and their inverses."""
    half = (size.bit_length() - 1) // 2

    def neighbours(vertices, slots):
        back, mask = slots >= 4, (1 << half) - 1
        left = np.where(back, vertices & mask, vertices >> half)
        right = np.where(back, vertices >> half, vertices & mask)
        for turn in range(3):
            mixed = (
                right * 16 + slots % 4 * 4 + np.where(back, 2 - turn, turn)
            ) * 0x2545F4914F6CDD1D
            left, right = right, left ^ (mixed ^ mixed >> 29) * 0x1D8E4E27C47D124F >> 32 & mask
        return np.where(back, right << half | left, left << half | right)

    return neighbours


def torus(side):
    row, column = np.divmod(np.arange(side**2), side)
    moves = [(0, 1), (0, -1), (1, 0), (-1, 0)]
    return np.stack([(row + i) % side * side + (column + j) % side for i, j in moves], axis=1)


def joined(first, second, bridges):
    """The two graphs side by side, with one more slot that links a few vertices."""
    table = np.pad(np.vstack([first, second + len(first)]), ((0, 0), (0, 1)), constant_values=-1)
    ends = np.arange(bridges)
    table[ends, -1], table[ends + len(first), -1] = ends + len(first), ends
    return table
