"""One sheet of a spreadsheet, read like the CSV file that it would be saved as."""

import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import chain, islice
from operator import itemgetter
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from evenly.core import words
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.inputs.files import rows, streams
from evenly.inputs.files.cells import Row, trimmed
from evenly.inputs.files.file import File
from evenly.inputs.files.sheet_xml import uncomputed_cells
from evenly.inputs.files.table import HEAD_ROWS, Table, table_of
from evenly.inputs.files.totals import without_total_rows
from evenly.inputs.roles import Chooser

_BATCH_ROWS = 1 << 16
_EXACT_BELOW = 10**15
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    KeyError,
    ParseError,
)


class _Unusable(str):
    """A cell that does no harm unless its column is chosen. Its text says what is wrong."""


class _Rounded(_Unusable):
    """The same, unless its column holds amounts."""

    digits: str


def batches(file: File) -> Iterator[Batch]:
    with streams.seekable(file) as stream:
        try:
            book = CalamineWorkbook.from_filelike(stream)
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            sheets = Chooser(file.name, names, noun="sheet")
            key = 1 if file.options.sheet is None else file.options.sheet
            name = names[sheets.find(key)]
            uncomputed = uncomputed_cells(file, stream, name)
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        except _DAMAGE as error:
            raise InputError(f"{file.name} is not a spreadsheet, or is damaged ({error})") from None
    _mark_formulas(values, uncomputed)
    _spell_dates(values)
    if len(names) > 1:
        file.notes.append(f"sheet {words.label(name)} of {len(names)}")
    try:
        yield from _sheet_batches(file, _filled_rows(file, values))
    except InputError as error:
        if len(names) == 1 or file.options.sheet is not None or file.options.advice:
            raise
        raise InputError(
            f"{error}. That is its first sheet; --sheet chooses among {sheets.listed}"
        ) from None


def _mark_formulas(values: list[Any], uncomputed: list[tuple[int, int]]) -> None:
    """calamine takes a formula with no value for an empty cell, and so may leave it out."""
    if not uncomputed:
        return
    height, width = map(max, zip(*uncomputed, strict=True))
    width = max(width, len(values[0]) if values else 0)
    values += [[] for _ in range(height - len(values))]
    for cells in values:
        cells += [""] * (width - len(cells))
    formula = _Unusable(
        "a formula with no saved value; open the file in a spreadsheet program, and save it again"
    )
    for row, column in uncomputed:
        values[row - 1][column - 1] = formula


def _spell_dates(values: list[Any]) -> None:
    """As pandas writes CSV: all of a column to one precision, the least that loses nothing."""
    for index in range(len(values[0]) if values else 0):
        column = list(map(itemgetter(index), values))
        if datetime not in set(map(type, column)):
            continue
        fractions = {cell.microsecond for cell in column if type(cell) is datetime}
        precision = "milliseconds" if any(fractions) else "seconds"
        if any(fraction % 1000 for fraction in fractions):
            precision = "microseconds"
        for cells, cell in zip(values, column, strict=True):
            if isinstance(cell, date):
                # calamine gives midnight as a date.
                moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
                cells[index] = moment.isoformat(" ", precision)


def _filled_rows(file: File, values: list[Any]) -> Iterator[Row]:
    for line, row in islice(enumerate(values, 1), file.skipped_lines(), None):
        if any(cells := list(map(_text, row))):
            yield Row(line, cells)
        else:
            file.skipped["empty row"] += 1


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return _Unusable(f"the spreadsheet error {value.value}")
    if isinstance(value, float | int) and abs(value) >= _EXACT_BELOW:
        cell = _Rounded(
            "a number of more than 15 digits, which spreadsheets round; store such IDs as text"
        )
        cell.digits = str(value)
        return cell
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bool):
        return str(value).upper()
    return value if type(value) is _Unusable else trimmed(str(value))


def _sheet_batches(file: File, filled: Iterator[Row]) -> Iterator[Batch]:
    head = list(islice(filled, HEAD_ROWS))
    # To the header rule, a cell that cannot be used is still a number.
    usable = [Row(n, ["0" if isinstance(c, _Unusable) else c for c in cells]) for n, cells in head]
    table = table_of(file, usable)
    data = (_checked(table, row) for row in chain(head, filled) if row.line >= table.first_line)
    groups = iter(lambda: list(islice(data, _BATCH_ROWS)), [])
    return without_total_rows(table, (rows.part_of(table, group) for group in groups))


def _checked(table: Table, row: Row) -> Row:
    for index in table.columns.all:
        if isinstance(cell := row.cells[index], _Rounded) and index in table.amounts:
            row.cells[index] = cell.digits
        elif isinstance(cell, _Unusable):
            raise InputError(f"{table.file.line(row.line)} holds {cell}")
    return row
