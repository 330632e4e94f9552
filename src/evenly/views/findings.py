"""Turns failed views into a few findings. Nothing here affects a verdict."""

import math
from dataclasses import replace

import numpy as np

from evenly.core import shares, words
from evenly.core.verdict import Finding
from evenly.tails import binomial
from evenly.views.check import Cell, Check, Subject
from evenly.views.spread import Spread
from evenly.views.standouts import and_more, most_extreme, plain_deviance, standouts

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
        lower, higher = zip(*(_reach(check, samples, level) for check in view), strict=True)
        least, most = least * min(lower), most * max(higher)
        remaining = {c: nats for c, nats in remaining.items() if _exceeds(c, least, most, level)}
    by_view = {c: min(p for other, p in failed.items() if other.name == c.name) for c in chosen}
    chosen.sort(key=by_view.__getitem__)
    return tuple(
        replace(
            finding_of(check, level), pvalue=max(math.exp(by_view[check]), words.SMALLEST_PVALUE)
        )
        for check in chosen
    )


def _reach(check: Check, samples: int, level: float) -> tuple[float, float]:
    """The least and greatest factors by which this view's fault changes the chance of a value."""
    faulty = check.deviances >= min(plain_deviance(check, level), check.deviances.max())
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
    """Whether some cell is plainly further out than factors in this range could put it."""
    chances = check.chance_table
    lowest = np.maximum(chances * least, 1 - (1 - chances) * most)
    highest = np.minimum(chances * most, 1 - (1 - chances) * least)
    nearest = np.clip(check.observed / check.trials, np.minimum(lowest, chances), highest)
    deviances = binomial.deviance(check.observed, check.trials, nearest)
    # A coarse account of a large fault leaves a residue, which is no second fault.
    enough = np.maximum(plain_deviance(check, level), check.deviances / 4)
    return bool((deviances > enough).any())


def finding_of(check: Check, level: float) -> Finding:
    """Its p-value is left to the caller."""
    plain = standouts(check, level)
    cells = most_extreme(check, plain, check.most_named)
    lead = check.remark(cells) if check.remark else None
    if lead and plain.sum() > len(cells):
        cells = most_extreme(check, plain, min(check.most_named, 2))
    if isinstance(check, Spread) and not lead:
        lead = f"{check.name} are uneven, most of all", ()
    for cell in cells:
        plain[cell] = False
    # Where one cell is named, the cells overlap, and the others are the same fault again.
    others = int(check.copies[plain].sum()) if check.most_named > 1 else 0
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
