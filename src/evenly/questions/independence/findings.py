"""What goes together, in the user's own labels."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evenly.core import words
from evenly.core.verdict import Finding
from evenly.questions.independence.blocks import Block, Span
from evenly.questions.independence.evidence import IndependenceEvidence
from evenly.questions.independence.margin import Margin
from evenly.questions.independence.table import Joint

_MOST_BLOCKS = 3
_PLAIN_TREND = 4
"""The square of a correlation, in units of its variance under independence."""


def findings_of(evidence: IndependenceEvidence) -> tuple[Finding, ...]:
    joint, delta = evidence.joint, evidence.settings.delta
    failed = {name: pvalue for name, pvalue in evidence.pvalues.items() if pvalue <= delta}
    named = [
        _named(evidence, name, block)
        for name, blocks in (("cells", evidence.cells), ("intervals", evidence.intervals))
        for block in _apart(blocks)
        if name in failed and evidence.corrected(block.pvalue) <= delta
    ]
    found = list(_trend(joint, failed["trend"])) if "trend" in failed else []
    found += sorted(named, key=lambda finding: finding.pvalue)[:_MOST_BLOCKS]
    if "repeats" in failed:
        found.append(_repeats(joint, failed["repeats"]))
    if not named and all(finding.pvalue > evidence.pvalue for finding in found):
        found.append(_as_a_whole(evidence, min(failed, key=failed.__getitem__)))
    return tuple(sorted(found, key=lambda finding: finding.pvalue))


def _trend(joint: Joint, pvalue: float) -> Iterator[Finding]:
    correlation = rank_correlation(joint)
    # Strong dependence of any kind can fail that check, even with no correlation.
    if correlation and correlation**2 * joint.samples >= _PLAIN_TREND:
        rises = correlation > 0
        way = "the columns rise together" if rises else "one column falls as the other rises"
        text = f"{way}: their rank correlation is {correlation:.2g}"
        yield Finding("trend", text, pvalue, correlation, 0.0)


def _as_a_whole(evidence: IndependenceEvidence, check: str) -> Finding:
    """No one block need be beyond chance, but the user still wants to know where to look."""
    whole, pvalue = "the table as a whole is beyond chance", evidence.pvalue
    if not (blocks := evidence.cells + evidence.intervals):
        text = f"{whole}, though no one pair of values is"
        return Finding(check, text, pvalue, evidence.joint.distance, 0.0)
    example = _named(evidence, check, min(blocks, key=lambda block: block.pvalue))
    lead = "" if example.pvalue <= evidence.settings.delta else f"{whole}; most of all, "
    return replace(example, text=lead + example.text, pvalue=pvalue)


def rank_correlation(joint: Joint) -> float | None:
    """Spearman's, if both columns have an order."""
    if any(margin.placed < 2 for margin in joint.margins):
        return None
    first, second = (m.ranks()[at] for m, at in zip(joint.margins, joint.cells, strict=True))
    spread = math.sqrt(np.sum(joint.counts * first**2) * np.sum(joint.counts * second**2))
    return float(np.sum(joint.counts * first * second) / spread)


def _apart(blocks: list[Block]) -> Iterator[Block]:
    """Those that overlap no stronger one."""
    kept: list[Block] = []
    for block in blocks:
        pairs = (zip(block.spans, other.spans, strict=True) for other in kept)
        if not any(all(a < d and c < b for (a, b), (c, d) in each) for each in pairs):
            kept.append(block)
            yield block


def _named(evidence: IndependenceEvidence, check: str, block: Block) -> Finding:
    sides = [*zip(evidence.joint.margins, block.spans, strict=True)]
    sides = sides[::-1] if evidence.joint.is_swapped else sides
    first, second = (_span_name(*side) for side in sides)
    how = "go together" if block.observed >= block.expected else "avoid each other"
    text = (
        f"{first} in the first column and {second} in the second {how}: "
        f"{words.counted(block.observed, 'row')}, against {words.number(block.expected)} expected"
    )
    labels = tuple(margin.label(start) for margin, (start, stop) in sides if stop == start + 1)
    pvalue = evidence.corrected(block.pvalue)
    return Finding(check, text, pvalue, block.observed, block.expected, labels)


def _span_name(margin: Margin, span: Span) -> str:
    low, high = (words.label(shown(margin, at)) for at in (span[0], span[1] - 1))
    if span[1] == span[0] + 1:
        return words.label(margin.label(span[0]))
    if span[0] == 0:
        return f"values up to {high}"
    return f"values from {low} up" if span[1] == margin.placed else f"values from {low} to {high}"


def shown(margin: Margin, index: int) -> object:
    """A float has as few digits as tell it from values a hundredth of the way along."""
    label = margin.label(index)
    if not (margin.placed and isinstance(label, float)):
        return label
    step = margin.placed // 100 + 1
    beside = [margin.label(at) for at in (index - step, index + step) if 0 <= at < margin.placed]
    rounded = (float(f"{label:.{digits}g}") for digits in range(3, 18))
    gap = min((abs(label - each) for each in beside if isinstance(each, int | float)), default=0)
    return next((each for each in rounded if abs(each - label) <= gap / 2), label)


def _repeats(joint: Joint, pvalue: float) -> Finding:
    counts = joint.counts, *(margin.totals for margin in joint.margins)
    seen, first, second = (float(np.sum(each * (each - 1.0))) / 2 for each in counts)
    expected = first * second / math.comb(joint.samples, 2)
    text = (
        f"the same values keep going together: {words.number(seen)} pairs of rows agree in both "
        f"columns, against {words.number(expected)} expected"
    )
    return Finding("repeats", text, pvalue, seen, expected)
