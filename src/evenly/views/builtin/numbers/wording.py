"""Codes of integers and floats, put back in the user's terms."""

from collections.abc import Hashable
from dataclasses import dataclass

from evenly.core import words
from evenly.domains.floats import Floats
from evenly.domains.integers import Integers
from evenly.views.check import Subject


@dataclass(frozen=True)
class NumberWording:
    domain: Integers | Floats
    shift: int = 0
    """The bits of a wide code that lie below the word being described."""

    def span(self, start: int, stop: int) -> Subject:
        first = self._value(start << self.shift)
        last = self._value(min(stop << self.shift, self.domain.size) - 1)
        if first == last:
            return words.label(first), (first,)
        if isinstance(self.domain, Floats):
            end = min(stop / self.domain.size, 1.0)
            return f"values in [{first}, {end})", (first, last)
        return f"values from {_number(first)} to {_number(last)}", (first, last)

    def bit(self, bit: int) -> Subject:
        bit += self.shift
        return f"bit {bit}{self._of_code(bit)}", (bit,)

    def parity(self, odd_codes: bool) -> Subject | None:
        """What an excess of odd or even codes means for consecutive integers."""
        if isinstance(self.domain, Floats) or self.domain.values.step != 1:
            return None
        odd = (self.domain.values.start + int(odd_codes)) % 2
        return f"{'odd' if odd else 'even'} values are too likely", ()

    def differing(self, low: int, high: int) -> Subject:
        low, high = low + self.shift, high + self.shift
        return f"bits {low} and {high}{self._of_code(high)}", (low, high)

    def window_name(self, low: int, width: int) -> str:
        high = low + self.shift + width - 1
        return f"bits {low + self.shift} to {high}{self._of_code(high)}"

    def window(self, low: int, width: int, pattern: int) -> Subject:
        digits = f"{pattern:0{width}b}"
        return f"{digits} in {self.window_name(low, width)}", (digits,)

    def residue(self, modulus: int, residue: int) -> Subject:
        if isinstance(self.domain, Floats) or self.domain.values.step != 1:
            return f"values with {self._code} equal to {residue} modulo {modulus}", (residue,)
        residue = (self.domain.values.start + residue) % modulus
        if residue == 0:
            return f"multiples of {modulus}", (modulus,)
        return f"values equal to {residue} modulo {modulus}", (residue, modulus)

    def _value(self, code: int) -> Hashable:
        domain = self.domain
        return domain.decode(code) if isinstance(domain, Floats) else domain.values[code]

    @property
    def _code(self) -> str:
        if isinstance(self.domain, Floats):
            return f"x * 2^{self.domain.bits}"
        start, step = self.domain.values.start, self.domain.values.step
        if step != 1:
            return "their index in the range"
        return f"x {'-' if start > 0 else '+'} {_number(abs(start))}" if start else ""

    def _of_code(self, high: int) -> str:
        """Nothing if the value and its code agree up to this bit."""
        values = self.domain.values if isinstance(self.domain, Integers) else None
        agree = values and values.step == 1 and values.start % (2 << high) == 0
        return "" if agree else f" of {self._code}"


def _number(value: Hashable) -> str:
    return (
        f"{value:,}"
        if isinstance(value, int) and 10**4 <= abs(value) < 10**21
        else words.label(value)
    )
