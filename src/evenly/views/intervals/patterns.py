"""Names the pattern behind interval views that failed. Nothing here affects a verdict."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evenly.core import shares
from evenly.core.arrays import running_totals
from evenly.core.evidence import pvalue_from_log
from evenly.core.verdict import Finding
from evenly.views.check import Check
from evenly.views.intervals.views import IntervalViews, log_pvalue

_LEVELS = np.linspace(0.05, 0.95, 19)
"""The quantiles that are compared. Leaving out the ends suits laws that have no mean."""
_GROSS_GAP = 0.25


class Pattern(NamedTuple):
    finding: Finding
    explains: float
    """About how much likelier it makes the sample, in nats."""


def findings(views: IntervalViews, level: float) -> tuple[Finding, ...]:
    """The most telling first. There are some exactly if the views reject at this level."""
    return tuple(pattern.finding for pattern in patterns(views, level))


def patterns(views: IntervalViews, level: float) -> list[Pattern]:
    if not views.rejects(level):
        return []
    cutoff = math.log(level)
    local, broad = _interval(views, cutoff), list(_trends(views, cutoff))
    if local.finding.pvalue > level:
        # If the quantiles do not bear out what a score usually means, show the worst interval.
        return broad or [local._replace(finding=replace(local.finding, pvalue=views.pvalue))]
    if not broad:
        return [local]
    is_local = local.explains > 2 * broad[0].explains and views.largest_gap < _GROSS_GAP
    return [local, *broad] if is_local else [*broad, local]


def _interval(views: IntervalViews, cutoff: float) -> Pattern:
    layout, grid = views.layout, views.layout.grid
    tested = [
        (check, log_pvalue(check), part)
        for check, (*_, part) in zip(views.checks(), grid.groups, strict=True)
    ]
    failed = [each for each in tested if each[1] <= cutoff] or tested
    check, log_p, part = max(failed, key=lambda each: each[0].explains())
    index = check.worst[0][1]
    start, stop = int(layout.starts[part][index]), int(layout.stops[part][index])
    return Pattern(_of_interval(views, check, start, stop, pvalue_from_log(log_p)), check.worst[1])


def _of_interval(
    views: IntervalViews, check: Check, start: int, stop: int, pvalue: float
) -> Finding:
    layout, axis, samples = views.layout, views.cells.axis, views.samples
    inside = np.zeros(len(layout.sizes), bool)
    inside[start:stop] = True
    outside = not inside[0] and not inside[-1] and bool(layout.masses[inside].sum() > 0.5)
    named = ~inside if outside else inside
    seen, size = int(views.binned[named].sum()), layout.sizes[named].sum().item()
    due = (size - seen) / views.others if views.others else size
    where = int(layout.cuts[start]), int(layout.cuts[stop]), len(views.cells)
    subject = axis.outside(*where) if outside else axis.span(*where)
    if views.others:
        before, after = shares.percent(due, seen / samples), shares.percent(seen / samples, due)
        text = f"the share of {subject} went from {before} to {after}"
    elif seen:
        text = f"{subject} {shares.came_up(seen, samples, due)}"
    else:
        text = f"{axis.nothing(*where, outside=outside)}, {shares.against(samples * due)}"
    return Finding(check.name, text, pvalue, seen, samples * due)


def _trends(views: IntervalViews, cutoff: float) -> Iterator[Pattern]:
    """Location and spread, if their scores failed and the quantiles tell the same story."""
    layout, axis, paired = views.layout, views.cells.axis, views.cells.pooled
    if len(layout.sizes) < 2 or min(views.score_log_pvalues) > cutoff:
        return
    places = axis.offsets(layout.cuts[1:-1])
    numeric = places is not None
    if places is None:
        places = (layout.scores[0, 1:] + layout.scores[0, :-1]) / 2
    seen = views.below[1:-1] / views.samples
    due = running_totals(np.add.reduceat(views.reference, layout.cuts[:-1]))[1:-1]
    ours, theirs = (np.interp(_LEVELS, each, places - places[0]) for each in (seen, due))
    # The outermost cells have no far edge, so what lies in them cannot be measured.
    cut_off = any(each[0] > _LEVELS[0] or each[-1] < _LEVELS[-1] for each in (seen, due))
    shift, (lean, width) = float((ours - theirs).mean()), views.score_deviates

    def pattern(row: int, name: str, text: str, observed: float, expected: float) -> Pattern:
        pvalue = pvalue_from_log(views.score_log_pvalues[row])
        explains = views.score_deviates[row] ** 2 / 2
        return Pattern(Finding(name, text, pvalue, observed, expected), explains)

    one_way = shift * lean > 0 and abs(shift) >= 0.8 * np.abs(ours - theirs).mean()
    moved = one_way and views.score_log_pvalues[0] <= cutoff
    if moved:
        amount = f"{'at least ' if cut_off else ''}{axis.amount(abs(shift))}" if numeric else ""
        yield pattern(0, "location", axis.moved(amount, up=lean > 0, paired=paired), shift, 0.0)
    # A sample that has moved far into a tail lies in bins too wide to show its spread.
    blurred = cut_off or views.binned.max() > views.samples / 4
    if views.score_log_pvalues[1] > cutoff or not theirs.std() or (moved and blurred):
        return
    ratio = float(ours.std() / theirs.std())
    # A shift alone also carries values into a tail.
    if (ratio - 1) * width > 0 and abs(ratio - 1) > (0.15 if moved else 0.01):
        times = f"{ratio:.3g}" if numeric and not cut_off else ""
        if text := axis.widened(times, wider=width > 0, paired=paired):
            yield pattern(1, "spread", text, ratio, 1.0)
