"""What the order of a source's rows means."""

from collections.abc import Set
from enum import Enum, auto

from evenly.inputs import frames


class RowOrder(Enum):
    DRAWN = auto()
    """The rows are taken to be in the order drawn."""
    STORED = auto()
    """They have an order, but tables are often sorted, grouped or joined."""
    NONE = auto()


def row_order_of(samples: object) -> RowOrder:
    """Of samples that are in memory."""
    if type(samples) is list:
        return RowOrder.DRAWN
    if isinstance(samples, Set):
        return RowOrder.NONE
    in_table = frames.library_of(samples) in ("pandas", "polars", "pyarrow")
    return RowOrder.STORED if in_table or frames.column_names(samples) else RowOrder.DRAWN
