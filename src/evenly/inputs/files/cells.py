"""What the text of a table's cells means."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.headings import is_comment
from evenly.inputs.missing import ADVICE, Rules
from evenly.inputs.values import fault_of_count

PADDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\ufeff"
"""Files joined with cat have byte-order marks in their middle."""

NUMBER = r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?"
is_number = re.compile(NUMBER).fullmatch
_has_comma = re.compile(r"[+-]?[0-9]+,[0-9]+([eE][+-]?[0-9]+)?").fullmatch
_MISSING = r"(?i:-?nan|n/?a|<na>|null|none|nil|\\n|[-?]|#(n/a|[a-z/0]+[!?]))"
means_missing = re.compile(_MISSING).fullmatch
_SURELY_MISSING = r"-?NaN|-?nan|NaT|N/A|n/a|<NA>|NULL|null|\\N|#N/A"
is_surely_missing = re.compile(_SURELY_MISSING).fullmatch

_EXPONENT = re.compile(r"[+-]?[0-9]+(?:\.([0-9]*))?[eE]\+?([0-9]{1,3})")
GROUPED = re.compile(r"[1-9][0-9]{0,2}(?P<mark>[.,' \u00a0\u202f])[0-9]{3}((?P=mark)[0-9]{3})*")
_EXACT_FLOATS = 2**53
_DIGITS_OF_ROUNDING = 4
_ROWS_FOR_EACH_TEXT = 20
SAFE_DIGITS = 18
"""Any number of this many digits fits an int64."""


class Row(NamedTuple):
    line: int
    cells: list[str]


def missing_at(place: str, what: str) -> InputError:
    return InputError(f"{place} has a missing value: {what}; {ADVICE}")


def missing_pattern(among_numbers: bool, rules: Rules) -> str:
    """For the whole of a missing cell. NA or None may be a label, whatever the user has asked."""
    if among_numbers:
        return f"(?:{_MISSING})?"
    return f"(?:{_SURELY_MISSING})?" if rules.missing or rules.apart else ""


def is_figure(cell: str) -> bool:
    """Whether it is a number, perhaps with thousands separators or a decimal comma."""
    return bool(is_number(cell) or GROUPED.fullmatch(cell) or _has_comma(cell))


def are_figures(cells: list[str]) -> bool:
    present = _present(cells)
    return bool(present) and all(map(is_figure, present))


def are_mostly_numbers(cells: list[str]) -> bool:
    texts = sum(not is_number(cell) for cell in _present(cells))
    return any(map(is_number, cells)) and _ROWS_FOR_EACH_TEXT * texts <= len(cells)


def _present(cells: list[str]) -> list[str]:
    return [cell for cell in cells if not (means_missing(cell) or is_comment(cell))]


def has_fraction(cell: str) -> bool:
    return bool(is_number(cell)) and float(cell) % 1 > 0


def have_decimal_commas(cells: list[str]) -> bool:
    """Whether they are numbers with no point, of which one shows that its comma is decimal."""
    shows = any(_has_comma(cell) and not doubtful_mark(cell.lstrip("+-")) for cell in cells)
    has_point = any("." in cell for cell in filter(is_figure, cells))
    return shows and not has_point and are_mostly_numbers(list(map(with_decimal_point, cells)))


def with_decimal_point(cell: str) -> str:
    """0,5 as 0.5, and so 1,500 as 1.500."""
    return cell.replace(",", ".") if _has_comma(cell) else cell


def doubtful_mark(cell: str) -> str | None:
    """The . or , of 1.500 or 1,500, which may separate thousands or decimals."""
    found = re.fullmatch(r"[1-9][0-9]{0,2}([.,])[0-9]{3}", cell)
    return found[1] if found else None


def trimmed(cell: str) -> str:
    """Without padding, and with each accented letter in one spelling."""
    return cell.strip() if cell.isascii() else unicodedata.normalize("NFC", cell.strip(PADDING))


def among_numbers(cell: str, place: str, integers: bool) -> str:
    """A cell of a column of numbers. For `integers`, 1e+05 and 3.00e+00 are spelled out."""
    if means_missing(cell):
        raise missing_at(place, words.label(cell))
    if not (found := _EXPONENT.fullmatch(cell)):
        return cell
    number, decimals = Decimal(cell), len(found[1] or "")
    inexact = abs(number) >= _EXACT_FLOATS
    if decimals >= _DIGITS_OF_ROUNDING and (inexact or decimals < int(found[2])):
        raise InputError(
            f"{words.label(cell)} at {place} has been rounded, which would fake collisions; "
            "save such numbers with all their digits, or as text"
        )
    return str(int(number)) if integers and not inexact and number == int(number) else cell


def parse_count(cell: str, place: str, separator: str | None) -> int:
    if cell.isdecimal() and len(cell) <= SAFE_DIGITS:
        return int(cell)
    grouped = GROUPED.fullmatch(cell)
    # Where commas separate the cells, they are no decimal marks.
    if doubtful_mark(cell) not in (None, separator):
        fault = "may hold a thousands separator or a decimal mark; write it with digits alone"
    else:
        text = cell.replace(grouped["mark"], "") if grouped else with_decimal_point(cell)
        readable = is_number(text) and len(text.lower().partition("e")[2]) <= 5
        if not (fault := fault_of_count(Decimal(text) if readable else text)):
            return int(Decimal(text))
    raise InputError(f"the count {words.label(cell)} at {place} {fault}")
