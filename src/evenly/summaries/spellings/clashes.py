"""Finds labels that mean the same, where it would change the verdict if they were one."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from datetime import datetime
from decimal import Decimal
from types import NoneType
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.labels import sort_key
from evenly.summaries.spellings import forms
from evenly.summaries.spellings.forms import Moment, meaning, text_of

Seen = Mapping[Hashable, tuple[int, ...]]
"""Labels, with their counts in each sample."""
Group = tuple[Hashable, ...]
Roundings = Callable[[float], Iterable[float]]

_DAY_OR_MONTH = re.compile(r"\W*\d\d?[-/. ]\d\d?[-/. ]").match
_ZERO_PADDED = re.compile(r"0\d+").fullmatch
_VERSION = re.compile(r"(0|[1-9]\d*)\.[1-9]0?").fullmatch
_LETTERS = 26


def refuse_in_one(labels: Collection[Hashable], size: int) -> None:
    """Two spellings hide a value that never came, or a repeat, however seldom they occur."""
    groups = _groups(labels, forms.sure_roundings)
    # No export pads one number alone. These are IDs, and the size counts each of them.
    padded = [group for group in groups if any(map(_ZERO_PADDED, map(text_of, group)))]
    if len(padded) == 1 < len(groups) and len(labels) == size:
        return
    for may_be_an_id in (_only_zeros_differ, _has_bytes):
        if len(found := list(filter(may_be_an_id, groups))) == 1:
            groups.remove(found[0])
    for group in groups:
        letters = len(text_of(group[0]))
        are_symbols = letters <= 2 and size >= _LETTERS**letters and _only_case_differs(group)
        if not are_symbols:
            one, other = group[:2]
            raise InputError(
                f"the samples have both {_shown(one)} and {_shown(other)}. {_remedies(one, other)}"
            )


def refuse_figures_written_twice(labels: Collection[Hashable], where: str) -> None:
    """Programs write one number, truth value or date in several ways. Words are left alone."""
    figures = {label for label in labels if not isinstance(meaning(label), str)}
    figures -= set(filter(_is_minus_zero, figures))
    for one, other, *_ in _groups(figures, lambda _: ()):
        if not _only_zeros_differ((one, other)):
            raise InputError(
                f"{where} has both {_shown(one)} and {_shown(other)}. If they are one value, write "
                "them alike; if not, rename one"
            )


def refuse_between(seen: Seen) -> None:
    """Spellings that both samples use alike make no difference between them."""
    groups = _groups(seen, forms.all_roundings)
    if "" in seen and None in seen:  # CSV cannot tell them apart.
        groups.append(("", None))
    cased = list(filter(_only_case_differs, groups))
    if all(any(_uses_several(seen, group, side) for group in cased) for side in (0, 1)):
        groups = [group for group in groups if not _only_case_differs(group)]
    if not groups:
        return
    deviances = [_deviance([seen[label] for label in group]) for group in groups]
    # Where a label's sample says nothing about its spelling, each spare one adds 1.4 at most.
    spare = sum(len(group) - 1 for group in groups)
    worst = groups[deviances.index(max(deviances))]
    together = sum(deviances) > _beyond_chance(spare)
    if together or max(deviances) > _beyond_chance(len(worst) - 1) + 2 * math.log(len(groups)):
        telling = max(deviances) / 2
        shown = next(group for group, own in zip(groups, deviances, strict=True) if own >= telling)
        ours, *_, theirs = sorted(shown, key=lambda label: seen[label][1] / sum(seen[label]))
        raise InputError(
            f"the first sample has {_shown(ours)} where the second has {_shown(theirs)}. "
            + _remedies(ours, theirs)
        )


def may_be_refused_between(labels: Collection[Hashable]) -> bool:
    """If not, `refuse_between` accepts any of them, with any counts."""
    return ("" in labels and None in labels) or bool(_look_alikes(labels, forms.all_roundings))


def refuse_two_styles(seen: Seen, whole: bool) -> None:
    """What two samples share may be lost, unless they were kept `whole`, or hidden by a zone."""
    if any(map(all, seen.values())) or (whole and Moment not in map(type, map(meaning, seen))):
        return
    sides = [[label for label in seen if seen[label][side]] for side in (0, 1)]
    if not all(map(style_of, seen)):
        return
    ours, theirs = ({style for label in side if (style := style_of(label))} for side in sides)
    if not ours & theirs and dict(ours).keys() & dict(theirs).keys():
        one, other = (max(side, key=sort_key) for side in sides)
        raise InputError(
            f"the first sample has values such as {_shown(one)} where the second has "
            f"{_shown(other)}, and none is written as in the other. "
            + _remedies(one, other, "one value may be in both")
        )


def _groups(labels: Collection[Hashable], roundings: Roundings) -> list[Group]:
    """Each has several labels with one meaning."""
    groups = _look_alikes(labels, roundings)
    texts = [label for label in labels if isinstance(label, str)]
    are_tokens = bool(groups) and forms.look_random(texts)
    alike = (group for group in groups if not _differ_in_earnest(group, labels, are_tokens))
    return sorted(alike, key=sort_key)


def _look_alikes(labels: Collection[Hashable], roundings: Roundings) -> set[Group]:
    if set(map(type, labels)) <= {int, float, NoneType}:
        labels = _near(set(labels) - {None})
    meanings = {label: meaning(label) for label in labels}
    groups = _by_meaning(meanings, roundings)
    dates = (label for label in labels if isinstance(label, str) and _DAY_OR_MONTH(label))
    if day_first := {text: meaning(text, day_first=True) for text in dates}:
        groups |= _by_meaning(meanings | day_first, roundings)
    return groups


def _by_meaning(meanings: Mapping[Hashable, Hashable], roundings: Roundings) -> set[Group]:
    values = set(meanings.values())
    near = _near(n for n in values if isinstance(n, int | float))
    groups: dict[Hashable, list[Hashable]] = defaultdict(list)
    for label, value in meanings.items():
        if isinstance(value, float) and value in near:
            value = next(filter(values.__contains__, roundings(value)), value)
        groups[value.casefold() if isinstance(value, str) else value].append(label)
    return {tuple(sorted(group, key=sort_key)) for group in groups.values() if len(group) > 1}


def _near(numbers: Iterable[Any]) -> set[Any]:
    """Those with another close by. No other can be a rounding of one, and rounding is slow."""
    listed = [n for n in numbers if abs(n) < 2**63]
    sizes = np.array(listed, float)
    order = sizes.argsort()
    close = np.flatnonzero(np.diff(sizes[order]) < 2e-7 * np.abs(sizes[order[:-1]]) + 1e-10)
    return {listed[at] for at in np.append(order[close], order[close + 1]).tolist()}


def _differ_in_earnest(group: Group, labels: Collection[Hashable], are_tokens: bool) -> bool:
    kind, *others = set(map(type, group))
    if not others and not issubclass(kind, str | float | datetime):
        return True  # Raw bytes, or objects that merely print alike.
    texts = list(map(text_of, group))
    if are_tokens and all(isinstance(label, str | int) for label in group):
        return len(set(map(len, texts))) == 1 or "".join(texts).replace("+", "").isalnum()
    if not others and kind is str and all(map(_VERSION, texts)):
        # Version 1.10 follows 1.9. Among decimals, 1.90 or 1.09 would be there too.
        major = texts[0].partition(".")[0]
        return f"{major}.9" in labels and not any(major + end in labels for end in (".90", ".09"))
    return all(re.fullmatch(r"\d+,\d+", text) for text in texts)  # Pairs, as in 1,1 and 1,10.


def _only_case_differs(group: Group) -> bool:
    return all(isinstance(label, str) for label in group) and (
        len({str(label).casefold() for label in group}) == 1 and isinstance(meaning(group[0]), str)
    )


def _only_zeros_differ(group: Group) -> bool:
    return all(re.fullmatch("[0-9]+", text_of(label)) for label in group)


def _is_minus_zero(label: Hashable) -> bool:
    """One program writes both 0.0 and -0.0, when it rounds."""
    return isinstance(label, str) and label.startswith("-0") and meaning(label) == 0


def _has_bytes(group: Group) -> bool:
    return any(isinstance(label, bytes) for label in group)


def _uses_several(seen: Seen, group: Group, side: int) -> bool:
    return sum(seen[label][side] > 0 for label in group) > 1


def _deviance(table: list[tuple[int, ...]]) -> float:
    """The G statistic of spellings against samples."""
    sides = list(map(sum, zip(*table, strict=True)))
    return 2 * sum(
        count * math.log(count * sum(sides) / (sum(row) * side))
        for row in table
        for count, side in zip(row, sides, strict=True)
        if count
    )


def _beyond_chance(spare: int) -> float:
    return 1.5 * spare + 4 * math.sqrt(spare) + 3


def style_of(label: Hashable) -> tuple[type, Hashable] | None:
    """What sort of number or time it is, and how that is written."""
    value = meaning(label)
    if not isinstance(value, int | float | Moment):
        return None
    if isinstance(label, float):
        return float, forms.as_float32(label) == label
    if isinstance(label, str):
        return type(value), re.sub(r"\w+", "0", label)
    return type(value), getattr(label, "tzinfo", None)


def _remedies(one: Hashable, other: Hashable, case: str = "they are one value") -> str:
    remedy = "write them alike"
    if isinstance(one, float) and isinstance(other, float):
        remedy = "round them alike, or cast both to float32"
    elif all(re.fullmatch(r" *[+-]?\d+(\.0*)? *", text_of(label)) for label in (one, other)):
        remedy += ", or give a range of integers as the domain"
    elif isinstance(one, str) != isinstance(other, str):
        remedy += ", as by saving all the samples in one format"
    return f"If {case}, {remedy}; if not, list the values as the domain"


def _shown(label: Hashable) -> str:
    sort = {str: "the text ", Decimal: "the decimal "}.get(type(label), "")
    return sort + words.label(label)
