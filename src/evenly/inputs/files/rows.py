"""A table's rows, checked one by one. This defines what any text file or sheet means."""

import re
from collections.abc import Hashable, Iterable

import numpy as np

from evenly.core import words
from evenly.core.batch import Column
from evenly.core.errors import InputError
from evenly.core.headings import is_comment
from evenly.counting.lookup import Lookup
from evenly.inputs.files import cells
from evenly.inputs.files.cells import Row
from evenly.inputs.files.table import Table
from evenly.inputs.files.totals import Part, looks_like_totals, totals_at
from evenly.inputs.missing import around_missing
from evenly.inputs.roles import as_batch


def part_of(table: Table, rows: Iterable[Row]) -> Part:
    file, rules = table.file, table.file.options.rules
    samples = [row for row in rows if _is_sample(table, row)]
    lines = [row.line for row in samples]

    def place(row: int) -> str:
        return file.line(lines[row])

    def column(index: int, lenient: bool) -> Column | Lookup:
        if index in table.columns.counts:
            return np.array([table.count_in(row) for row in samples], np.int64)
        if not lenient:
            return _column(table, samples, index)
        is_gap = re.compile(cells.missing_pattern(index in table.numbers, rules)).fullmatch
        gaps = [bool(is_gap(row.cells[index])) and not looks_like_totals(row) for row in samples]
        return around_missing(
            samples, np.array(gaps, bool), place, lambda rows, _: _column(table, rows, index)
        )

    return as_batch(table.columns.read(column, rules), place, rules), samples[-1:]


def _is_sample(table: Table, row: Row) -> bool:
    file, found = table.file, row.cells
    if not found:
        file.skipped["empty row"] += 1
        return False
    is_short = len(found) < table.needed
    if (is_short or 0 in table.numbers) and is_comment(found[0]):
        file.skipped["comment line"] += 1
        return False
    if is_short or any(found[table.width :]):
        raise file.refusal(
            f"{file.line(row.line)} has {words.counted(len(found), 'cell')}, but the table has "
            f"{words.counted(table.width, 'column')}",
            "check its quotes and --separator",
        )
    if found != table.names:
        return True
    if table.width == 1 and not table.numbers:
        raise file.refusal(
            f"{file.line(row.line)} repeats the header, {words.label(found[0])}",
            f"if it is a value, pass --no-header --skip {table.first_line - 1}, "
            "or else give the files one by one",
        )
    file.skipped["repeated header"] += 1
    return False


def _column(table: Table, rows: list[Row], index: int) -> list[Hashable]:
    file, column = table.file, [row.cells[index] for row in rows]
    if not all(column):
        row = rows[column.index("")]
        if looks_like_totals(row):
            raise totals_at(file.line(row.line))
        raise cells.missing_at(file.line(row.line), f"its cell in column {index + 1} is empty")
    if index in table.decimal_commas:
        column = list(map(cells.with_decimal_point, column))
    if index in table.undecided and cells.are_mostly_numbers(column):
        raise InputError(
            f"column {index + 1} of {file.name} starts with missing values such as NA, and holds "
            "numbers only far below; leave such cells empty, or move a number to the top"
        )
    if index not in table.numbers:
        return list(column)
    integers = file.numeric and index in table.columns.values
    meanings: dict[str, str] = {}
    for row, cell in zip(rows, column, strict=True):
        if cell in meanings or (cell.isdecimal() and cell.isascii()):
            continue
        is_text = not cells.is_number(cell)
        if is_text or index not in table.amounts:
            meanings[cell] = cells.among_numbers(cell, file.line(row.line), integers)
        if is_text and not file.text_among_numbers:
            file.text_among_numbers = f"{file.line_word} {row.line} is text among numbers"
    return [meanings.get(cell, cell) for cell in column]
