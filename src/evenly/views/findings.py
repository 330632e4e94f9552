"""Turns failed views into a few findings. Nothing here affects a verdict."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from evenly.core import shares
from evenly.core.evidence import pvalue_from_log
from evenly.core.verdict import Finding
from evenly.tails import binomial
from evenly.views.check import Cell, Check, Spread, Subject, Totals

_MOST_FINDINGS = 3


def findings(failed: dict[Check, float], samples: int, level: float) -> tuple[Finding, ...]:
    """Take the simplest view that explains about the most, drop its echoes, and repeat.

    `failed` holds log p-values, simplest view first.
    """
    remaining = {check: check.explains() for check in failed}
    chosen: list[Check] = []
    least, most = 1.0, 1.0
    while remaining and len(chosen) < _MOST_FINDINGS:
        best = max(remaining.values())
        simplest = next(c for c, nats in remaining.items() if nats >= best - abs(best) / 10 - 2)
        chosen.append(simplest)
        del remaining[simplest]
        view = [check for check in failed if check.name == simplest.name]
        lower, higher = zip(*(_factors(check, samples, level) for check in view), strict=True)
        least, most = least * min(lower), most * max(higher)
        remaining = {c: nats for c, nats in remaining.items() if _exceeds(c, least, most, level)}
    by_view = {c: min(p for other, p in failed.items() if other.name == c.name) for c in chosen}
    chosen.sort(key=by_view.__getitem__)
    return tuple(
        replace(finding_of(check, level), pvalue=pvalue_from_log(by_view[check]))
        for check in chosen
    )


def _factors(check: Check, samples: int, level: float) -> tuple[float, float]:
    """The least and greatest factors by which this view's fault changes the chance of a value."""
    faulty = check.deviances >= min(_standout_deviance(check, level), check.deviances.max())
    faulty |= isinstance(check, Spread)
    inside = check.observed / np.maximum(check.expected, 1e-200)
    trials = float(check.trials)
    outside = (trials - check.observed) / np.maximum(trials - check.expected, 1e-200)
    logs = np.log(np.maximum(np.where(faulty, [inside, outside], 1), 1e-200))
    lower, higher = logs.min(axis=(0, 2)), logs.max(axis=(0, 2))
    ends = [lower.sum(), higher.sum()] if check.separate_rows else [lower.min(), higher.max()]
    least, most = np.exp(np.clip(np.multiply(ends, check.trials / samples), -200, 200))
    return float(least), float(most)


def _exceeds(check: Check, least: float, most: float, level: float) -> bool:
    """Whether some cell is clearly further out than factors in this range could put it."""
    chances = check.chance_table
    lowest = np.maximum(chances * least, 1 - (1 - chances) * most)
    highest = np.minimum(chances * most, 1 - (1 - chances) * least)
    nearest = np.clip(check.observed / check.trials, np.minimum(lowest, chances), highest)
    deviances = binomial.deviance(check.observed, check.trials, nearest)
    # A coarse account of a large fault leaves a residue, which is no second fault.
    enough = np.maximum(_standout_deviance(check, level), check.deviances / 4)
    return bool((deviances > enough).any())


def finding_of(check: Check, level: float) -> Finding:
    """Its p-value is left to the caller."""
    marked = standouts(check, level)
    cells = most_extreme(check, marked, check.most_named)
    lead = check.remark(cells) if check.remark else None
    if lead and marked.sum() > len(cells):
        cells = most_extreme(check, marked, min(check.most_named, 2))
    if isinstance(check, Spread) and not lead:
        lead = f"{check.name} are uneven, most of all", ()
    for cell in cells:
        marked[cell] = False
    # Where one cell is named, the cells overlap, and the others are the same fault again.
    others = int(check.copies[marked].sum()) if check.most_named > 1 else 0
    return described(check, cells, lead, others)


def described(check: Check, cells: list[Cell], lead: Subject | None, others: int = 0) -> Finding:
    opening, labels = lead or ("", ())
    clauses: dict[str, list[str]] = {}
    for cell in cells:
        subject, named = check.subject(*cell)
        seen = shares.times(int(check.observed[cell]), check.verbs)
        outcome = f"{seen}, {shares.against(float(check.expected[cell]))}"
        clauses.setdefault(outcome, []).append(subject)
        labels += named
    text = "; ".join(_clause(subjects, outcome) for outcome, subjects in clauses.items())
    text += and_more(others)
    return Finding(
        check.name,
        f"{opening}: {text}" if opening else text,
        1.0,
        int(check.observed[cells[0]]),
        float(check.expected[cells[0]]),
        tuple(dict.fromkeys(labels)),
    )


def _clause(subjects: list[str], outcome: str) -> str:
    if len(subjects) == 1:
        return f"{subjects[0]} {outcome}"
    each = "" if "never" in outcome else "each "
    if outcome.startswith("was "):
        each, outcome = f"were {each}", outcome.removeprefix("was ")
    return f"{', '.join(subjects[:-1])} and {subjects[-1]} {each}{outcome}"


def _standout_deviance(check: Check, level: float) -> float:
    """Enough to single out a cell."""
    return math.log(check.cells) - math.log(level)


def standouts(check: Check, level: float) -> NDArray[np.bool_]:
    """The cells that are clearly off, but for those that only make up for the others."""
    marked = check.deviances > _standout_deviance(check, level)
    if check.partition and not isinstance(check, Totals):
        for row in np.flatnonzero(marked.any(axis=1)).tolist():
            own = marked[row] & ~_background(check, row, level)
            if own.any():
                marked[row] &= check.deviances[row] >= check.deviances[row, own].min()
    return marked


def most_extreme(check: Check, marked: NDArray[np.bool_], most: int) -> list[Cell]:
    """The most deviant cells first, with one from each side if both stand out."""
    worst, (rows, columns) = check.worst[0], np.nonzero(marked)
    order = np.argsort(-check.deviances[marked], kind="stable")
    is_high = check.observed > check.expected
    opposite = order[is_high[marked][order] != is_high[worst]]
    ranked = [(int(rows[at]), int(columns[at])) for at in (*order[:most], *opposite[:1])]
    named = list(dict.fromkeys([worst, *ranked]))
    if most > 1 and len(opposite) and ranked[-1] not in named[:most]:
        return [*named[: most - 1], ranked[-1]]
    named = named[:most]
    missing = [cell for cell in _missing(check, worst[0]) if cell not in named]
    return named + missing if len(named) + len(missing) <= most else named


def and_more(others: int) -> str:
    """Ends a text that leaves this many out."""
    return f"; {others:,} more {'stands' if others == 1 else 'stand'} out" if others else ""


def _background(check: Check, row: int, level: float) -> NDArray[np.bool_]:
    """The cells at the level of the median one, if they are most of the row.

    One full cell makes all the rest look empty, which is no second fault.
    """
    observed, copies, chances = check.observed[row], check.copies[row], check.chance_table[row]
    scales = np.maximum(observed, 1) / check.expected[row]
    scale = np.quantile(scales, 0.5, weights=copies, method="inverted_cdf")
    deviances = binomial.deviance(observed, check.trials, scale * chances)
    usual = deviances <= _standout_deviance(check, level)
    return usual if 2 * copies[usual].sum() > copies.sum() else np.zeros_like(usual)


def _missing(check: Check, row: int) -> list[Cell]:
    """The empty cells of a row that is seldom left with one by chance."""
    if not check.partition:
        return []
    due = check.expected[row] >= 2 + math.log(check.cells // len(check.observed))
    return [(row, column) for column in np.flatnonzero((check.observed[row] == 0) & due).tolist()]
