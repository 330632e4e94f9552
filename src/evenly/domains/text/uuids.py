"""Random UUIDs."""

from dataclasses import dataclass

import numpy as np

from evenly.core.arrays import Array
from evenly.core.batch import Column
from evenly.core.columns import byte_rows, uuid_rows
from evenly.domains.text.forms import Slot, fixed
from evenly.domains.text.symbols import SymbolDomain
from evenly.domains.text.tokens import ALPHABETS

_BYTES = 16
_DIGIT = Slot(ALPHABETS["hex"], True, "a hex digit")
_SLOTS = {
    "x": _DIGIT,
    "4": Slot("4", role="the version of a random UUID, 4"),
    "y": Slot("89ab", True, "the variant of a random UUID: 8, 9, a or b"),
    "-": Slot("-", role="a hyphen"),
}
_HYPHENATED = tuple(_SLOTS[mark] for mark in "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx")


@dataclass(frozen=True)
class RandomUuids(SymbolDomain):
    """Version-4 UUIDs, which have 122 free bits."""

    prefix: str = ""

    def __post_init__(self) -> None:
        self._check_prefix()

    def __str__(self) -> str:
        return self._after_prefix("version-4 UUIDs")

    def _forms(self) -> list[tuple[Slot, ...]]:
        return [
            _HYPHENATED,
            tuple(slot for slot in _HYPHENATED if slot.symbols != "-"),
            fixed("{", "a brace") + _HYPHENATED + fixed("}", "a brace"),
            fixed("urn:uuid:", "part of 'urn:uuid:'", any_case=True) + _HYPHENATED,
        ]

    def _text(self, value: object) -> str:
        if isinstance(value, bytes) and len(value) == _BYTES:
            return value.hex()
        if isinstance(value, tuple) and len(value) == _BYTES and set(value) <= set(range(256)):
            return bytes(map(int, value)).hex()
        return super()._text(value)

    def _encode_alike(self, column: Column) -> Array | None:
        raw = uuid_rows(column)
        raw = byte_rows(column, _BYTES) if raw is None else raw
        if raw is not None and not self.prefix:
            column = np.frombuffer(raw.data.hex().encode(), f"S{2 * _BYTES}")
        return super()._encode_alike(column)


UUID4 = RandomUuids()
