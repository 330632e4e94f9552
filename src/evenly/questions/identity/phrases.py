"""What is said of a value against its weight, in a fixed test or a live one."""

from collections.abc import Hashable

from evenly.core import words
from evenly.core.shares import came_up
from evenly.core.verdict import Finding


def value_finding(
    label: Hashable, count: int, samples: int, chance: float, pvalue: float
) -> Finding:
    if chance:
        check, said = "single value", came_up(count, samples, chance)
    else:
        check, said = "weight 0", f"has weight 0, but came up {words.counted(count, 'time')}"
    return Finding(check, f"{words.label(label)} {said}", pvalue, count, chance * samples, (label,))
