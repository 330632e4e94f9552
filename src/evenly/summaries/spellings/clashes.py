"""Finds labels that mean the same, where it would change the verdict if they were one."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from datetime import datetime

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.labels import sort_key
from evenly.summaries.spellings.forms import (
    Moment,
    all_roundings,
    as_float32,
    look_random,
    meaning,
    sure_roundings,
    text_of,
)

Seen = Mapping[Hashable, tuple[int, ...]]
"""Labels, with their counts in each sample."""
Group = list[Hashable]
Roundings = Callable[[float], Iterable[float]]

_DAY_OR_MONTH = re.compile(r"\W*\d\d?[-/. ]\d\d?[-/. ]").match
_ZERO_PADDED = re.compile(r"0\d+").fullmatch
_LETTERS = 26


def refuse_in_one(labels: Iterable[Hashable], size: int) -> None:
    """Two spellings hide a value that never came, or a repeat, however seldom they occur."""
    ordered = sorted(labels, key=sort_key)
    groups = list(_groups(ordered, sure_roundings))
    # No export pads one number alone. These are IDs, and the size counts each of them.
    padded = [group for group in groups if any(map(_ZERO_PADDED, map(text_of, group)))]
    if len(padded) == 1 < len(groups) and len(ordered) == size:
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


def refuse_between(seen: Seen) -> None:
    """Spellings that both samples use alike make no difference between them."""
    groups = list(_groups(sorted(seen, key=sort_key), all_roundings))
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
        shown = groups[[2 * each >= max(deviances) for each in deviances].index(True)]
        ours, *_, theirs = sorted(shown, key=lambda label: seen[label][1] / sum(seen[label]))
        raise InputError(
            f"the first sample has {_shown(ours)} where the second has {_shown(theirs)}. "
            + _remedies(ours, theirs)
        )


def refuse_two_styles(seen: Seen, whole: bool) -> None:
    """What two samples share may be lost, unless they were kept `whole`, or hidden by a zone."""
    sides = [
        sorted((label for label in seen if seen[label][side]), key=sort_key) for side in (0, 1)
    ]
    if not all(sides) or not all(_style(side[0]) for side in sides):
        return
    if whole and not isinstance(meaning(sides[0][0]), Moment):
        return
    ours, theirs = ({_style(label) for label in side} for side in sides)
    if None in ours | theirs or ours & theirs:
        return
    if {style[0] for style in ours if style} & {style[0] for style in theirs if style}:
        raise InputError(
            f"the first sample has values such as {_shown(sides[0][-1])} where the second has "
            f"{_shown(sides[1][-1])}, and none is written as in the other. If one value "
            "may be in both, write them alike; if not, list the values as the domain"
        )


def _groups(labels: list[Hashable], roundings: Roundings) -> Iterator[Group]:
    """Each has several labels with one meaning."""
    texts = [label for label in labels if isinstance(label, str)]
    are_tokens = look_random(texts)
    meanings = list(map(meaning, labels))
    groups = set(map(tuple, _by_meaning(labels, meanings, roundings)))
    if dates := [label for label in texts if _DAY_OR_MONTH(label)]:
        day_first: dict[Hashable, Hashable] = {
            label: meaning(label, day_first=True) for label in dates
        }
        meanings = [day_first.get(*pair) for pair in zip(labels, meanings, strict=True)]
        groups.update(map(tuple, _by_meaning(labels, meanings, roundings)))
    for group in sorted(groups, key=sort_key):
        if not _differ_in_earnest(list(group), are_tokens):
            yield list(group)


def _by_meaning(
    labels: list[Hashable], meanings: list[Hashable], roundings: Roundings
) -> list[Group]:
    present = set(meanings)
    groups: dict[Hashable, Group] = defaultdict(list)
    for label, value in zip(labels, meanings, strict=True):
        if isinstance(value, float):
            value = next(filter(present.__contains__, roundings(value)), value)
        groups[value.casefold() if isinstance(value, str) else value].append(label)
    return [group for group in groups.values() if len(group) > 1]


def _differ_in_earnest(group: Group, are_tokens: bool) -> bool:
    kind, *others = set(map(type, group))
    if not others and not issubclass(kind, str | float | datetime):
        return True  # Raw bytes, or objects that merely print alike.
    texts = list(map(text_of, group))
    if are_tokens and all(isinstance(label, str | int) for label in group):
        return len(set(map(len, texts))) == 1 or "".join(texts).replace("+", "").isalnum()
    return all(re.fullmatch(r"\d+,\d+", text) for text in texts)  # Pairs, as in 1,1 and 1,10.


def _only_case_differs(group: Group) -> bool:
    return all(isinstance(label, str) for label in group) and (
        len({str(label).casefold() for label in group}) == 1 and isinstance(meaning(group[0]), str)
    )


def _only_zeros_differ(group: Group) -> bool:
    return all(text_of(label).isdigit() for label in group)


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


def _style(label: Hashable) -> tuple[type, Hashable] | None:
    """What sort of number or time it is, and how that is written."""
    value = meaning(label)
    if not isinstance(value, int | float | Moment):
        return None
    if isinstance(label, float):
        return float, as_float32(label) == label
    if isinstance(label, str):
        return type(value), re.sub(r"\w+", "0", label)
    return type(value), getattr(label, "tzinfo", None)


def _remedies(one: Hashable, other: Hashable) -> str:
    remedy = "write them alike"
    if isinstance(one, float) and isinstance(other, float):
        remedy = "round them alike, or cast both to float32"
    elif all(re.fullmatch(r" *[+-]?\d+(\.0*)? *", text_of(label)) for label in (one, other)):
        remedy += ", or give a range of integers as the domain"
    return f"If they are one value, {remedy}; if not, list the values as the domain"


def _shown(label: Hashable) -> str:
    if not isinstance(label, str):
        return words.label(label)
    return f"the text {words.label(label)}"
