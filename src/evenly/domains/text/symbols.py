"""Domains of fixed-length text whose free positions are independent."""

import math
from abc import abstractmethod
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.batch import Batch, Column
from evenly.core.columns import as_list, cells_of
from evenly.core.errors import InputError, OutsideDomainError
from evenly.core.settings import whole
from evenly.domains import limits
from evenly.domains.base import CodedDomain
from evenly.domains.text.forms import Slot, TextForm, characters_of, fixed


class SymbolDomain(CodedDomain):
    """A code is a row of bytes: for each free position, the index of its symbol.

    Values may be secrets, so no error shows more of one than a single character.
    """

    prefix: str

    @abstractmethod
    def _forms(self) -> list[tuple[Slot, ...]]:
        """The ways to write what follows the prefix, no two of one length, the usual first."""

    def _advice(self, text: str) -> str:
        """What to add to the error for this text."""
        return ""

    def _text(self, value: object) -> str:
        if isinstance(value, bytes | bytearray):
            return value.decode(errors="replace")
        if isinstance(value, tuple | list | np.ndarray):
            return "".join(map(self._text, value))
        if isinstance(value, int) and value.bit_length() > 3 * limits.TOKEN_LENGTH:
            return words.label(value)
        return str(value)

    def _check_prefix(self) -> None:
        if not (isinstance(self.prefix, str) and self.prefix.isprintable()):
            raise InputError(f"the prefix must be printable text, not {words.label(self.prefix)}")
        whole("the length of the prefix", len(self.prefix), 0, limits.TOKEN_LENGTH)

    def _after_prefix(self, name: str) -> str:
        return f"{name} after {words.label(self.prefix)}" if self.prefix else name

    @cached_property
    def _forms_by_length(self) -> dict[int, TextForm]:
        prefix = fixed(self.prefix, f"part of the prefix {words.label(self.prefix)}")
        return {len(prefix + form): TextForm(prefix + form) for form in self._forms()}

    @property
    def _usual(self) -> TextForm:
        return next(iter(self._forms_by_length.values()))

    @cached_property
    def alphabets(self) -> tuple[str, ...]:
        """The symbols allowed at each free position."""
        return tuple(self._usual.slots[place].symbols for place in self._usual.free)

    @cached_property
    def positions(self) -> tuple[int, ...]:
        """The 1-based place of each free position in the text as it is usually written."""
        return tuple(place + 1 for place in self._usual.free)

    @cached_property
    def size(self) -> int:
        return math.prod(map(len, self.alphabets))

    def encode(self, batch: Batch) -> Array:
        if not len(batch):
            return np.empty((0, len(self.alphabets)), np.uint8)
        if len(batch.columns) == 1 and (codes := self._encode_alike(batch.columns[0])) is not None:
            return codes
        cells = [as_list(column) for column in cells_of(batch)]
        values = cells[0] if len(cells) == 1 else [*zip(*cells, strict=True)]
        return self._encode_each(values, batch)

    def decode(self, code: int | Array) -> Hashable:
        indices = iter(np.ravel(code).tolist())
        return "".join(
            slot.symbols[next(indices) if slot.free else 0] for slot in self._usual.slots
        )

    def rank(self, codes: Array) -> Array:
        ranks = np.zeros(len(codes), np.uint64)
        for alphabet, indices in zip(self.alphabets, codes.T, strict=True):
            ranks = ranks * np.uint64(len(alphabet)) + indices
        return ranks

    def unrank(self, ranks: int | Array) -> Array:
        codes = np.empty((*np.shape(ranks), len(self.alphabets)), np.uint8)
        for place, alphabet in reversed([*enumerate(self.alphabets)]):
            ranks, codes[..., place] = divmod(ranks, len(alphabet))
        return codes

    def _encode_alike(self, column: Column) -> Array | None:
        """The codes, if all the values are valid and written in the same way."""
        characters = characters_of(column, self._usual.is_ascii)
        if characters is None or characters.shape[1] not in self._forms_by_length:
            return None
        return self._forms_by_length[characters.shape[1]].indices(characters)

    def _encode_each(self, values: list[Any], batch: Batch) -> Array:
        texts = [self._text(value) for value in values]
        if not any(slot.allows(" ") for slot in set(self._usual.slots)):
            texts = [text.strip() for text in texts]
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        codes = np.empty((len(texts), len(self.alphabets)), np.uint8)
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            found = self._encode_alike([texts[row] for row in rows.tolist()])
            if found is None:
                row = next(row for row, text in enumerate(texts) if self._fault(text))
                fault = self._fault(texts[row]) + self._advice(texts[row])
                raise OutsideDomainError(f"the value at {batch.place(row)} {fault}")
            codes[rows] = found
        return codes

    def _fault(self, text: str) -> str:
        if len(text) not in self._forms_by_length:
            length = words.counted(len(text), "character")
            return f"has {length}, but {self} have {len(self._usual.slots)}"
        form = self._forms_by_length[len(text)]
        if form.pattern.fullmatch(text):
            return ""
        place = next(i for i, slot in enumerate(form.slots) if not slot.allows(text[i]))
        return (
            f"has {words.label(text[place])} at position {place + 1}, "
            f"which is not {form.slots[place].role}"
        )
