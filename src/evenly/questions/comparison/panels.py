"""The values that moved most."""

from collections.abc import Hashable, Mapping, Sequence

from evenly.core.shares import percent
from evenly.questions.comparison.moves import Move, from_both_sides
from evenly.report.base import Panel
from evenly.report.pictures.departures import Departure, departures_panel
from evenly.report.pictures.style import discreet, name_of

_MOST_MOVES = 8


def moves_panels(
    moved: Sequence[Move], guarded: Mapping[Hashable, int], origin: str, delta: float
) -> list[Panel]:
    rows = []
    for move in from_both_sides(moved, _MOST_MOVES):
        label = move.label
        name = discreet(label, guarded[label]) if label in guarded else name_of(label)
        before, after = move.expected_share, move.observed_share
        figures = f"{percent(before, after)} \N{RIGHTWARDS ARROW} {percent(after, before)}"
        rows.append(Departure(name, figures, 100 * (after - before), move.pvalue <= delta))
    caption = (
        f"How each value's share moved from {origin}. The order allows for noise, and a solid mark "
        "is a move that chance does not explain even taken alone."
    )
    title, axis = "The values that moved most", "change in percentage points"
    return [departures_panel(title, caption, axis, rows)] if rows else []
