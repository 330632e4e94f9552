"""A user's enums and view. The pickles name them by this module's path, so it must not move."""

from dataclasses import dataclass
from enum import Enum, IntEnum

from evenly import View


class Arm(Enum):
    CONTROL = "control"
    BLUE = "blue"
    GREEN = "green"


class Level(IntEnum):
    LOW = 10
    MIDDLE = 20
    HIGH = 40


@dataclass(frozen=True)
class Shop:
    town: str


def last_digit(value):
    return value % 10


LAST_DIGIT = View("last digit", last_digit, [1] * 10)
