"""A domain of which only the size is known."""

import math
from dataclasses import dataclass

from evenly.core import words
from evenly.core.errors import InputError
from evenly.domains import limits
from evenly.domains.base import Domain


@dataclass(frozen=True)
class Size(Domain):
    """n labels of any kind."""

    n: int

    def __post_init__(self) -> None:
        if self.n < 1:
            raise InputError(f"a domain needs at least 1 value, not {words.label(self.n)}")
        limits.check_bits(math.log2(self.n))

    @property
    def size(self) -> int:
        return self.n

    def __str__(self) -> str:
        return "1 value" if self.n == 1 else f"{words.size(self.n)} values"
