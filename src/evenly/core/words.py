"""Numbers and users' labels as they appear in messages."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

SMALLEST_PVALUE = 1e-30
"""Every p-value is at least this, so one that equals it is a bound."""

_LONGEST_LABEL = 60


def printable(text: str) -> str:
    """Escape whatever a terminal would act on."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def label(value: object) -> str:
    """A user's value on one short line, with text in quotes."""
    if isinstance(value, tuple):
        text = f"({', '.join(map(label, value))})"
    elif value is None:
        text = "None (missing)"
    elif isinstance(value, int) and value.bit_length() > 4096:
        text = f"{Decimal(value):.6e}"
    else:
        text = f"'{value}'" if isinstance(value, str) else str(value)
    text = printable(text)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 3] + "..."


def number(value: float) -> str:
    """A count or an expected count: 1,000,000, 116, 0.012 or 4.3e+37."""
    if abs(value) >= 10**18:
        return f"{Decimal(value):.1e}"
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def size(value: float) -> str:
    """The size of a domain: 1,000, 2^32 or 2^225.6."""
    if isinstance(value, int) and value >= 2**16 and value.bit_count() == 1:
        return f"2^{value.bit_length() - 1}"
    if value < (10**15 if isinstance(value, int) else 10**6):
        return number(value)
    return f"2^{math.log2(value):.1f}".removesuffix(".0")


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves names and labels as they are."""
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    """A count with its noun: 1 pair, 2 pairs."""
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def pvalue(value: float) -> str:
    return "p < 1e-12" if value < 1e-12 else f"p = {value:.2g}"


def rounded_up(bound: float) -> str:
    """An upper bound to two digits, and still an upper bound."""
    return f"{float(Context(2, ROUND_CEILING).create_decimal(f'{bound:.12g}')):g}"


def rounded_down(bound: float) -> str:
    return f"{float(Context(2, ROUND_FLOOR).create_decimal(f'{bound:.12g}')):g}"
