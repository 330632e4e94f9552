"""Exact integer expressions such as 2^32-1, 1e6 and 52!, refused before they grow too large."""

import math
import re
from fractions import Fraction

from evenly.core import words
from evenly.core.errors import InputError
from evenly.domains import limits

_NUMBER = r"[0-9]+(?:_[0-9]+)*(?:\.[0-9]+)?(?:[eE]\+?[0-9]+)?"
_TOKEN = re.compile(rf"{_NUMBER}|\*\*|\S")
_CHARACTERS = re.compile(r"[-+(\s]*[0-9][-+*^!()0-9eE_.\s]*")
_DEEPEST = 20


def looks_like_arithmetic(text: str) -> bool:
    return bool(_CHARACTERS.fullmatch(text))


def evaluate(text: str) -> int:
    """The value of an expression of whole numbers, + - * ^ ** ! and brackets."""
    if len(text) > limits.EXPRESSION or text.count("(") > _DEEPEST:
        raise InputError(
            f"a number in a domain may take at most {limits.EXPRESSION} characters "
            f"and {_DEEPEST} pairs of brackets"
        )
    return _Parser(text).whole()


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[str] = _TOKEN.findall(text)[::-1]

    def whole(self) -> int:
        value = self._sum()
        if self.tokens:
            raise self._malformed()
        return value

    def _take(self, *wanted: str) -> str:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in wanted else ""

    def _sum(self) -> int:
        value = self._product()
        while sign := self._take("+", "-"):
            value += self._product() if sign == "+" else -self._product()
        return value

    def _product(self) -> int:
        value = self._power()
        while self._take("*"):
            value *= self._power()
            limits.check_bits(value.bit_length() - 1)
        return value

    def _power(self) -> int:
        if sign := self._take("+", "-"):
            return self._power() if sign == "+" else -self._power()
        base = self._factorial()
        return self._raised(base, self._power()) if self._take("^", "**") else base

    def _raised(self, base: int, exponent: int) -> int:
        if exponent < 0:
            raise self._malformed()
        if abs(base) > 1:
            limits.check_bits(exponent)
            limits.check_bits(exponent * math.log2(abs(base)))
        return int(base**exponent)

    def _factorial(self) -> int:
        value = self._atom()
        if not self._take("!"):
            return value
        if value < 0:
            raise self._malformed()
        limits.check_bits(value)
        limits.check_bits(math.lgamma(value + 1) / math.log(2))
        return math.factorial(value)

    def _atom(self) -> int:
        if self._take("("):
            value = self._sum()
            if self._take(")"):
                return value
        elif self.tokens and re.fullmatch(_NUMBER, self.tokens[-1]):
            digits, _, exponent = self.tokens.pop().lower().partition("e")
            number = Fraction(digits) * self._raised(10, int(exponent or 0))
            if number.denominator == 1:
                return number.numerator
        raise self._malformed()

    def _malformed(self) -> InputError:
        return InputError(
            f"{words.label(self.text)} is not a whole number such as 1000, 1e6, 2^32-1 or 52!"
        )
