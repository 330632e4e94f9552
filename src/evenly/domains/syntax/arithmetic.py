"""Exact integer expressions such as 2^32-1, 1e6 and 52!, refused before they grow too large."""

import ast
import math
import re
from contextlib import suppress
from fractions import Fraction

from evenly.core import words
from evenly.core.errors import InputError
from evenly.domains import limits

_NUMBER = r"[0-9]+(?:_[0-9]+)*(?:\.[0-9]+)?(?:[eE]\+?[0-9]+)?"
_TOKEN = re.compile(rf"{_NUMBER}|\*\*|\S")
_CHARACTERS = re.compile(r"[-+(\s]*[0-9][-+*^!()0-9eE_.\s]*")
_DEEPEST = 20
_IN_PYTHON = {"^": "**", "!": ".factorial"} | {mark: mark for mark in (*"+-*()", "**")}


def looks_like_arithmetic(text: str) -> bool:
    return bool(_CHARACTERS.fullmatch(text))


def evaluate(text: str) -> int:
    """The value of an expression of whole numbers, + - * ^ ** ! and brackets."""
    if len(text) > limits.EXPRESSION or text.count("(") > _DEEPEST:
        raise InputError(
            f"a number in a domain may take at most {limits.EXPRESSION} characters "
            f"and {_DEEPEST} pairs of brackets"
        )
    # Python only parses it. Numbers are quoted, since it would read 1e30 as a float.
    source = " ".join(_IN_PYTHON.get(token, f"({token!r})") for token in _TOKEN.findall(text))
    # 5!! is not (5!)!.
    if not re.search(r"!\s*!", text):
        with suppress(SyntaxError):
            return _value(ast.parse(source, mode="eval").body)
    raise InputError(f"{words.label(text)} is not a whole number such as 1000, 1e6, 2^32-1 or 52!")


def _value(node: ast.expr) -> int:
    match node:
        case ast.Constant(str(token)) if re.fullmatch(_NUMBER, token):
            digits, _, exponent = token.lower().partition("e")
            number = Fraction(digits) * _power(10, int(exponent or 0))
            if number.denominator == 1:
                return number.numerator
        case ast.UnaryOp(sign, operand):
            return -_value(operand) if isinstance(sign, ast.USub) else _value(operand)
        case ast.BinOp(left, ast.Add(), right):
            return _value(left) + _value(right)
        case ast.BinOp(left, ast.Sub(), right):
            return _value(left) - _value(right)
        case ast.BinOp(left, ast.Mult(), right):
            product = _value(left) * _value(right)
            limits.check_bits(product.bit_length() - 1)
            return product
        case ast.BinOp(left, ast.Pow(), right) if (power := _value(right)) >= 0:
            return _power(_value(left), power)
        case ast.Attribute(operand, "factorial") if (value := _value(operand)) >= 0:
            limits.check_bits(value)
            limits.check_bits(math.lgamma(value + 1) / math.log(2))
            return math.factorial(value)
    raise SyntaxError


def _power(base: int, exponent: int) -> int:
    if abs(base) > 1:
        limits.check_bits(exponent)
        limits.check_bits(exponent * math.log2(abs(base)))
    return int(base**exponent)
