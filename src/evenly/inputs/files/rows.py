"""A table's rows, checked one by one. This defines what any text file or sheet means."""

import re
from collections.abc import Hashable, Iterable

import numpy as np

from evenly.core import words
from evenly.core.batch import Batch, Column
from evenly.core.errors import InputError
from evenly.core.headings import is_comment
from evenly.counting.lookup import Lookup
from evenly.inputs.files import cells
from evenly.inputs.files.file import File
from evenly.inputs.files.header import Row, TableShape
from evenly.inputs.files.totals import may_name_totals, totals_at
from evenly.inputs.missing import ADVICE, around_missing
from evenly.inputs.roles import as_batch

SAFE_DIGITS = 18
"""Any number of this many digits fits an int64."""

_TOTALS = ("total", "totals", "grand total", "sum")


def batch_of(file: File, shape: TableShape, rows: Iterable[Row], separator: str | None) -> Batch:
    samples = [row for row in rows if _is_sample(file, shape, row)]
    lines = [row.line for row in samples]

    def place(row: int) -> str:
        return file.line(lines[row])

    def column(index: int, lenient: bool) -> Column | Lookup:
        if index in shape.columns.counts:
            return np.array([_count(file, row, index, separator) for row in samples], np.int64)
        if not lenient:
            return _column(file, shape, samples, index)
        pattern = cells.missing_pattern(index in shape.numbers, bool(file.options.rules.missing))
        matches = re.compile(pattern).fullmatch
        marks = [bool(matches(row.cells[index])) and not _looks_like_totals(row) for row in samples]
        missing = np.array(marks, bool)
        return around_missing(
            samples, missing, place, lambda rows, _: _column(file, shape, rows, index)
        )

    return as_batch(shape.columns.read(column, file.options.rules), place, file.options.rules)


def _is_sample(file: File, shape: TableShape, row: Row) -> bool:
    found = row.cells
    if len(found) != shape.width or 0 in shape.numbers:
        if (len(found) < shape.needed or 0 in shape.numbers) and is_comment(found[0]):
            file.skipped["comment line"] += 1
            return False
        if len(found) < shape.needed or any(found[shape.width :]):
            raise file.refusal(
                f"{file.line(row.line)} has {words.counted(len(found), 'cell')}, but the table has "
                f"{words.counted(shape.width, 'column')}",
                "check its quotes and --separator",
            )
    if found != shape.names:
        return True
    if shape.width == 1 and not shape.numbers:
        raise file.refusal(
            f"{file.line(row.line)} repeats the header, {words.label(found[0])}",
            f"if it is a value, pass --no-header --skip {shape.first_line - 1}, "
            "or else give the files one by one",
        )
    file.skipped["repeated header"] += 1
    return False


def _column(file: File, shape: TableShape, rows: list[Row], index: int) -> list[Hashable]:
    column = [row.cells[index] for row in rows]
    if not all(column):
        row = rows[column.index("")]
        if _looks_like_totals(row):
            raise totals_at(file.line(row.line))
        raise InputError(
            f"{file.line(row.line)} has a missing value: its cell in column {index + 1} is empty; "
            + ADVICE
        )
    if index in shape.numbers:
        integers = file.numeric and index in shape.columns.values
        for at, cell in enumerate(column):
            if not (cell.isdecimal() and cell.isascii()):
                if index in shape.amounts and cells.is_number(cell):
                    continue
                column[at] = cells.among_numbers(cell, file.line(rows[at].line), integers)
                if not file.text_among_numbers and not cells.is_number(cell):
                    file.text_among_numbers = (
                        f"{file.line_word} {rows[at].line} is text among numbers"
                    )
    return list(column)


def _count(file: File, row: Row, index: int, separator: str | None) -> int:
    cell = row.cells[index]
    if cell.isdecimal() and len(cell) <= SAFE_DIGITS:
        return int(cell)
    return cells.parse_count(cell, file.line(row.line), separator)


def refuse_totals(
    file: File, shape: TableShape, last: Row, samples: int, separator: str | None
) -> None:
    """A table's first or last row may sum the others, and say so in any column.

    `samples` includes that row's.
    """
    if not shape.columns.counts:
        if _looks_like_totals(last) and last.cells != shape.names:
            raise totals_at(file.line(last.line))
        return
    [count] = shape.columns.counts
    for row in (last, shape.top or last):
        is_data = (
            len(row.cells) > count and row.cells != shape.names and not is_comment(row.cells[0])
        )
        if (
            is_data
            and any(map(may_name_totals, row.cells))
            and 2 * _count(file, row, count, separator) == samples
        ):
            raise totals_at(file.line(row.line))


def _looks_like_totals(row: Row) -> bool:
    label, *sums = [cell for cell in row.cells if cell] or [""]
    numbers = bool(sums) and all(cell.lstrip("-")[:1].isdecimal() for cell in sums)
    return numbers and label.lower().rstrip(":") in _TOTALS
