"""Whether a table's first row is a header.

It is dropped as one only on proof. A row that is merely unlike the rest is never guessed at,
either way: the user is asked.
"""

import re
from collections import Counter
from typing import Literal, NamedTuple

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.headings import is_usual_name, without_digits
from evenly.inputs.files.cells import Row, are_figures, is_figure, is_number, means_missing
from evenly.inputs.files.file import File
from evenly.inputs.roles import Roles

Ruling = Literal["header", "in doubt", "data", "data, noted"]

_ROWS_FOR_A_PATTERN = 20
_SHORTEST_SECRET = 12


class Column(NamedTuple):
    """A cell of the first row, and the filled cells below it."""

    top: str
    below: list[str]

    def could_be_name(self) -> bool:
        return not (self.top[:1].isdecimal() or is_number(self.top) or self.top in self.below)

    def has_usual_name(self) -> bool:
        """Such as id or roll, where the column holds no other."""
        top, below = self
        return is_usual_name(top) and not (self.blends_in() or any(map(is_usual_name, below)))

    def is_text_over_numbers(self) -> bool:
        top, below = self
        if not top or not below or is_figure(top) or means_missing(top) or top in below:
            return False
        if len(below) >= _ROWS_FOR_A_PATTERN:
            return are_figures(below[len(below) // 2 :])
        # A few short hex IDs may well be all digits.
        if re.fullmatch("[0-9a-fA-F]+", top):
            return self._lengths() != {len(top)} and all(map(is_number, below))
        return are_figures(below)

    def is_unnamed_series(self) -> bool:
        """pandas names such a column 0, which shows above values that are not integers."""
        is_long = len(self.below) >= _ROWS_FOR_A_PATTERN
        return self.top == "0" and is_long and not any(map(str.isdecimal, self.below))

    def blends_in(self) -> bool:
        """Whether the top recurs but for its digits, or is one more token of a fixed length."""
        top, below = self
        if means_missing(top) or without_digits(top) in map(without_digits, below):
            return True
        return self._lengths() == {len(top)} and not _is_word(top)

    def stands_out(self) -> bool:
        """Whether the top is a word above values that all repeat, or all have another length."""
        top, below = self
        if not top[:1].isalpha() or len(below) < _ROWS_FOR_A_PATTERN:
            return False
        lengths = self._lengths()
        return min(Counter(below).values()) > 1 or (len(lengths) == 1 and len(top) not in lengths)

    def _lengths(self) -> set[int]:
        return set(map(len, self.below))


def _ruling(file: File, columns: list[Column], chosen: Roles[Column]) -> Ruling:
    """The table of rules in docs/files.md, from its third row. The first that fits applies."""
    is_table = file.format in ("csv", "tsv", "xlsx") or len(columns) > 1
    all_names = all(column.could_be_name() for column in columns)
    over_numbers = [column for column in columns if column.is_text_over_numbers()]
    usual = [column for column in columns if column.has_usual_name()]

    if all_names and (len(over_numbers) > 1 or any(c in over_numbers for c in chosen.counts)):
        return "header"
    expects_numbers = file.numeric or chosen.is_apart(file.options.rules)
    if all_names and is_table and expects_numbers and any(c in over_numbers for c in chosen.values):
        return "header"
    if all_names and any(c in over_numbers or c.stands_out() for c in usual):
        return "header"
    if usual or over_numbers or (len(columns) == 1 and columns[0].is_unnamed_series()):
        return "in doubt"
    if any(is_figure(c.top) or c.blends_in() for c in chosen.values):
        return "data"
    if any(is_figure(c.top) for c in columns):
        return "data, noted"
    if is_table or columns[0].stands_out():
        return "in doubt"
    return "data, noted"


def starts_with_header(file: File, rows: list[Row]) -> bool:
    if has_row_numbers(rows):
        return True
    line, first = rows[0]
    columns = columns_of(rows)
    chosen = file.choose(first, named=False, unused=empty_columns(rows)).map(columns.__getitem__)
    ruling = _ruling(file, columns, chosen)
    if ruling == "in doubt":
        suspects = (c for c in columns if c.is_text_over_numbers() or c.has_usual_name())
        cell = next(suspects, chosen.values[0]).top
        # Anything but a word may be a secret token.
        shown = f" ({words.label(cell)})" if _is_word(cell) and len(cell) < _SHORTEST_SECRET else ""
        raise InputError(
            f"cannot tell whether {file.line(line)}{shown} is a header or a value; "
            "pass --header or --no-header, or --skip N to leave out N lines"
        )
    if ruling == "data, noted":
        file.notes.append(f"{file.line_word} {line} is a value, not a header")
    return ruling == "header"


def has_row_numbers(rows: list[Row]) -> bool:
    """pandas and R write them in a first column with no name."""
    numbers = [row.cells[0] for row in rows[1:]]
    counting = (list(map(str, range(start, start + len(numbers)))) for start in (0, 1))
    return not rows[0].cells[0] and bool(numbers) and numbers in counting


def cells_in(rows: list[Row], index: int) -> list[str]:
    return [row.cells[index] for row in rows if len(row.cells) > index and row.cells[index]]


def columns_of(rows: list[Row]) -> list[Column]:
    return [Column(top, cells_in(rows[1:], index)) for index, top in enumerate(rows[0].cells)]


def empty_columns(rows: list[Row]) -> list[int]:
    untitled = (index for index, top in enumerate(rows[0].cells) if not top)
    return [index for index in untitled if not cells_in(rows, index)]


def _is_word(cell: str) -> bool:
    return cell.replace("_", "").isalpha() and (cell.islower() or cell.istitle() or cell.isupper())
