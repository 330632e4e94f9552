"""The pictures of a domain's views."""

import math
from collections.abc import Iterator, Sequence
from decimal import Context, Decimal

import numpy as np

from evenly.core import words
from evenly.core.verdict import Finding
from evenly.report.base import Panel
from evenly.report.pictures import style
from evenly.report.pictures.band import Band
from evenly.report.pictures.counts import counts_panel
from evenly.report.pictures.departures import Departure, departures_panel
from evenly.report.pictures.heat import bits_panel, table_panel
from evenly.views.builtin.extremes import Extremes
from evenly.views.check import Check
from evenly.views.evidence import ViewEvidence

BY_VALUE = "Counts by value"
_BITS = "single bits"
_FEWEST_BITS = 9
"""With fewer, the counts by value say it all."""
_WELL_FILLED = 200
_MOST_EXTREMES = 6
_SYMBOLS = "symbols overall"
_TITLES = {
    "single values": BY_VALUE,
    "single balls": "Counts by ball",
    _SYMBOLS: "Symbols in all positions",
}
_MAPS = {
    "symbols by position": ("position", "symbol"),
    "items by position": ("position", "item"),
}


def view_panels(
    examination: ViewEvidence, findings: Sequence[Finding], delta: float
) -> tuple[list[Panel], list[Panel]]:
    """The pictures that show the findings, in their order, and the pictures of the other views."""
    checks = examination.checks
    drawn = dict(_tables([check for check in checks if check.plotted], findings, delta))
    explaining = []
    for finding in findings:
        if finding.check in drawn and drawn[finding.check].alarming:
            explaining.append(drawn.pop(finding.check))
        elif finding.check == _SYMBOLS:
            same = [check for check in checks if check.name == _SYMBOLS and check.partition]
            explaining.append(_most_telling(same, delta))
        elif same := [check for check in checks if check.name == finding.check]:
            found = [c for c in same if c.observed[c.worst[0]] == finding.observed] or same
            explaining.append(_extremes(found[0], delta))
    return explaining, list(drawn.values())


def _extremes(check: Check, delta: float) -> Panel:
    """The most extreme cells of any view, in the words that its findings use."""
    # Whole values may be secrets, so no more are shown than a finding would name.
    most = check.most_named if isinstance(check, Extremes) else _MOST_EXTREMES
    limit = math.sqrt(2 * (math.log(2 * check.cells) - math.log(delta)))
    rows = []
    for index in np.argsort(-check.deviances, axis=None, kind="stable")[:most].tolist():
        cell = divmod(index, check.observed.shape[1])
        seen, expected = int(check.observed[cell]), float(check.expected[cell])
        size = math.copysign(math.sqrt(2 * check.deviances[cell]), seen - expected)
        due = words.number(expected) if expected >= 1e-3 else "0"
        figures = f"{words.number(seen)} against {due}"
        rows.append(Departure(check.subject(*cell)[0], figures, size, abs(size) > limit))
    caption = "The counts in this view that are furthest from what was expected. "
    caption += style.band_promise("them all", delta)
    title = f"{words.capitalised(check.name)}: the extremes"
    return departures_panel(
        title, caption, "standard deviations from the expected count", rows, limit
    )


def _tables(
    checks: list[Check], findings: Sequence[Finding], delta: float
) -> Iterator[tuple[str, Panel]]:
    by_name: dict[str, list[Check]] = {}
    for check in checks:
        by_name.setdefault(check.name, []).append(check)
    wanted = {finding.check for finding in findings}
    if "single values" in by_name:
        by_name.pop("ranges", None)
    if bits := by_name.pop(_BITS, None):
        # Wide integers have a table for each word, from the lowest.
        counts = np.concatenate([check.observed[:, 0] for check in bits])
        chances = np.concatenate([check.chance_table[:, 0] for check in bits])
        if len(counts) >= _FEWEST_BITS or _BITS in wanted or not by_name:
            scores = Band.of(bits[0].trials, chances, len(counts), delta).scores(counts)
            yield _BITS, bits_panel(counts / float(bits[0].trials), scores, delta)
    for name, same in by_name.items():
        yield name, _most_telling(same, delta)


def _most_telling(checks: list[Check], delta: float) -> Panel:
    """Tokens have a table for each alphabet, the main one first."""
    return max((_table(check, delta) for check in checks), key=lambda panel: panel.alarming)


def _table(check: Check, delta: float) -> Panel:
    if check.name == "ranges":
        return _ranges(check, delta)
    title = _TITLES.get(check.name, words.capitalised(check.name))
    # A user's view may have the name of a map, but its cells have no positions.
    if check.name in _MAPS and len(check.subject(0, 0)[1]) > 1:
        return table_panel(title, _MAPS[check.name], check, delta)
    labels = [check.subject(*cell)[1][0] for cell in np.ndindex(check.observed.shape)]
    band = Band.of(check.trials, check.chance_table.ravel(), check.cells, delta)
    return counts_panel(title, "", labels, check.observed.ravel(), band, delta)


def _ranges(check: Check, delta: float) -> Panel:
    """Slices are joined until they hold enough for a step in the density to show."""
    step = 1
    while check.trials * step < _WELL_FILLED * check.cells and check.cells > 16 * step:
        step *= 2
    starts = np.arange(0, check.cells, step)
    counts, chances = (np.add.reduceat(t[0], starts) for t in (check.observed, check.chance_table))
    firsts = [check.subject(0, start)[1][0] for start in starts.tolist()]
    labels = [Decimal(first) for first in firsts if isinstance(first, int | float)]
    # Round only where that keeps the ends apart: a range may start far from 0.
    if len(str(labels[-1])) > 7 and abs(labels[0]) < 10 * (labels[-1] - labels[0]):
        labels = [Context(3).normalize(label) for label in labels]
    band = Band.of(check.trials, chances, len(counts), delta)
    return counts_panel(
        "Counts along the range", "start of each slice", labels, counts, band, delta
    )
