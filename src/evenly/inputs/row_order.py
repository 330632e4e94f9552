"""What the order of a source's rows means."""

from enum import Enum, auto

from evenly.core.errors import InputError


class RowOrder(Enum):
    DRAWN = auto()
    """The rows are taken to be in the order drawn."""
    STORED = auto()
    """They have an order, but tables are often sorted, grouped or joined."""
    NONE = auto()


def engine_lacks_order(option: str) -> InputError:
    return InputError(
        f"{option} needs the samples in the order drawn, which an engine does not keep: "
        "sort the frame and collect it into memory first"
    )


def counts_lack_order(option: str) -> InputError:
    return InputError(f"{option} needs the samples in the order drawn, which counts lack")
