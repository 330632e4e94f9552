"""Does a stretch come again, however much later?"""

import math

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.order.excerpts import Excerpt
from evenly.order.marks import Marker, powers
from evenly.order.signs import SHARED_SEED, Sign, Trace, any_length

_WINDOW_BITS = 44
"""Two windows of a correct source agree with a chance of about 2 to the minus this."""
_LONGEST_WINDOW = 512
_SHORTEST_PROBE = 16
_GAPS_TRIED = 3
_BY_CHANCE = 64
"""Far more than the windows whose hashes agree though they differ."""
_SHOWN = 40


def window_for(marker: Marker) -> int:
    """A power of two."""
    chances = marker.chances
    bits = math.log2(marker.size) if chances is None else -math.log2(float(chances.max()))
    wanted = _WINDOW_BITS / max(bits, _WINDOW_BITS / _LONGEST_WINDOW)
    return 1 << max(math.ceil(math.log2(wanted)), 1)


def probe_length(window: int) -> int:
    return max(window, _SHORTEST_PROBE)


def repeats(marks: Array, excerpts: list[Excerpt], window: int) -> list[Sign]:
    """The marks are those of the stretches, and then of any probes.

    Equal windows only suggest how far apart the copies lie. The marks are then compared in full.
    """
    near = len(excerpts[0].marks)
    if near <= window:
        return []
    # A window starts at each place of the stretches, and at the first of each probe.
    starts = slice(near - window + 1), slice(near, None, probe_length(window))
    every = _hashes(marks, window)
    hashes = np.concatenate([every[some] for some in starts])
    ranked = np.sort(hashes)
    if not len(twins := ranked[1:][ranked[1:] == ranked[:-1]]):
        return []
    found = np.flatnonzero(np.isin(hashes, twins))
    probe = found - starts[0].stop
    found = np.where(probe < 0, found, near + probe * probe_length(window))
    windows = {marks[start : start + window].tobytes() for start in found[:_BY_CHANCE]}
    if len(windows) == len(found):
        return []
    places = np.concatenate([excerpt.places() for excerpt in excerpts])
    gaps = _commonest_gaps(every[found], places[found])
    order = places.argsort(kind="stable")
    places, marks = places[order], marks[order]
    most = int(np.unique(marks, return_counts=True)[1].max())
    return [max((_at_gap(marks, places, gap, most) for gap in gaps), key=lambda s: s.surprise)]


def _hashes(marks: Array, window: int) -> Array:
    """Of every window, by doubling. With 32 bits they are quick to make and to sort."""
    multipliers = powers(window).astype(np.uint32)
    hashes = (marks ^ marks >> 32 if marks.itemsize > 4 else marks).astype(np.uint32)
    for length in (1 << bit for bit in range(window.bit_length() - 1)):
        later = hashes[length:] * multipliers[length - 1]
        later += hashes[:-length]
        hashes = later
    return hashes


def _commonest_gaps(hashes: Array, starts: IntArray) -> list[int]:
    order = np.lexsort((starts, hashes))
    hashes, starts = hashes[order], starts[order]
    gaps, counts = np.unique(np.diff(starts)[hashes[1:] == hashes[:-1]], return_counts=True)
    return list(gaps[np.argsort(-counts, kind="stable")[:_GAPS_TRIED]].tolist())


def _at_gap(marks: Array, places: IntArray, gap: int, most: int) -> Sign:
    """The longest run of equal pairs, among the marks that lie so far apart."""
    partners = places.searchsorted(places - gap)
    later = np.flatnonzero(places[partners] == places - gap)
    earlier = partners[later]
    breaks = np.concatenate([[-1], np.flatnonzero(marks[later] != marks[earlier]), [len(later)]])
    longest = int(np.diff(breaks).argmax())
    run = slice(breaks[longest] + 1, breaks[longest + 1])
    length, samples = int(run.stop - run.start), len(marks)
    # In a random order, the k-th pair agrees with a chance below most / (samples - 2k).
    left = samples - 2.0 * np.arange(1, length + 1)
    surprise = float(np.log(left[left > most] / most).sum())
    surprise -= 2 * math.log(samples) + any_length(samples)
    first, copy = marks[earlier[run]][:_SHOWN], marks[later[run]][:_SHOWN]
    ranks = np.unique(first, return_inverse=True)[1]
    start = int(places[later[min(run.start, len(later) - 1)]])
    title = f"The values from index {words.number(start)}, over those {words.number(gap)} before"
    steps = np.arange(len(copy))
    trace = Trace(
        title, "places on", "rank of the value", ranks, steps, ranks, "the earlier values"
    )
    text = _text(places[later[run]], gap)
    return Sign("order: repeats", surprise, text, length, 0.0, trace)


def _text(copied: IntArray, gap: int) -> str:
    if not len(copied):
        return ""
    start, span = int(copied[0]), int(copied[-1] - copied[0]) + 1
    if span > len(copied) or start >= 2 * gap + span:
        what = (
            f"values repeat those {words.number(gap)} places back, by index {words.number(start)}"
        )
    elif start == gap:
        what = (
            f"the first {words.number(min(span, gap))} values repeat from index {words.number(gap)}"
        )
    else:
        source, count = words.number(start - gap), words.number(min(span, gap))
        what = f"{count} values from index {source} repeat from index {words.number(start)}"
    return f"stretches repeat: {what}, {SHARED_SEED} or a generator's period is short"
