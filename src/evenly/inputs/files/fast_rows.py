"""Arrow's way through a large block in which every line is simply one full row.

It gives None at the first sign of anything else. rows.py then decides, since Arrow names no line
in its errors, and accepts some broken quoting.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenly.core.batch import Batch, Column, Place
from evenly.core.columns import arrow_numbers, as_list, bytes_of, numbers_of
from evenly.core.errors import InputError
from evenly.counting.key_counts import narrowed
from evenly.counting.lookup import Lookup
from evenly.counting.text import Text
from evenly.inputs.files.cells import NUMBER, PADDING, SAFE_DIGITS, among_numbers, missing_pattern
from evenly.inputs.files.lines import NEWLINE, Block
from evenly.inputs.files.table import Table
from evenly.inputs.roles import as_batch

_QUOTE = ord('"')
_PLAIN_NUMBER = r"[+-]?[0-9]+(\.[0-9]*)?([eE]-[0-9]+)?"


def parse(table: Table, block: Block, place: Place) -> Batch | None:
    chosen = _split(table, block, table.separator) if table.separator else _unsplit(table, block)
    if chosen is None:
        return None
    given = dict(zip(table.columns.all, chosen, strict=True))
    # The header may be there again.
    if table.names and all(_holds(cells, table.names[index]) for index, cells in given.items()):
        return None
    rules = table.file.options.rules
    columns = table.columns.read(
        lambda index, lenient: _column(table, index, given[index], lenient), rules
    )
    if any(column is None for column in columns.all):
        return None
    return as_batch(columns.map(narrowed), place, rules)


def _unsplit(table: Table, block: Block) -> list[pa.Array] | None:
    """One value a line, or the output of uniq -c, which is the one table with no separator."""
    ends = np.flatnonzero(np.frombuffer(block.data, np.uint8) == NEWLINE) + 1
    lines = trimmed(_strings(block.data, np.append(0, ends)))
    if table.width == 1:
        return None if has_empty(lines) else [lines]
    parts = pc.ascii_split_whitespace(lines, max_splits=1).flatten()
    if len(parts) != 2 * block.line_count:
        return None
    sides = (arrow_numbers(np.arange(side, len(parts), 2)) for side in table.columns.all)
    return [trimmed(parts.take(side)) for side in sides]


def _split(table: Table, block: Block, separator: str) -> list[pa.Array] | None:
    from pyarrow import csv

    is_plain = b'"' not in block.data or _quotes_fill_cells(block, separator)
    is_aligned = separator == " " and _has(block, "(?m)^ |  | $")
    if is_aligned or not (is_plain or _is_plainly_quoted(block, separator)):
        return None
    names = list(map(str, range(table.width)))
    chosen = [names[index] for index in table.columns.all]
    try:
        found = csv.read_csv(
            pa.BufferReader(block.data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block.data) + 1),
            csv.ParseOptions(delimiter=separator),
            csv.ConvertOptions(
                column_types=dict.fromkeys(chosen, pa.string()),
                include_columns=chosen,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if found.num_rows != block.line_count:
        return None
    columns = [trimmed(column.chunk(0)) for column in found.combine_chunks().columns]
    # A row with no cell at all is skipped, where one with a missing cell is not.
    empty_row = rf'(?m)^[{PADDING}"\x{ord(separator):02x}]*\n'
    return None if has_empty(columns[0]) and _has(block, empty_row) else columns


def _quotes_fill_cells(block: Block, separator: str) -> bool:
    """Whether each pair of quotes starts and ends a cell, or meets another as an escape does.

    It settles the usual case far sooner than the pattern below. A pair that spans lines is left
    for the count of rows to find.
    """
    data = np.frombuffer(block.data, np.uint8)
    quotes = np.flatnonzero(data == _QUOTE)
    # Before the first byte comes the last, which is a line feed.
    beside = np.concatenate([data[quotes[::2] - 1], data[quotes[1::2] + 1]])
    fits = (beside == ord(separator)) | (beside == NEWLINE) | (beside == _QUOTE)
    return len(quotes) % 2 == 0 and bool(fits.all())


def _is_plainly_quoted(block: Block, separator: str) -> bool:
    """Whether each quoted cell is just that, on one line. Arrow reads "a"b, which is refused."""
    mark = rf"\x{ord(separator):02x}"
    quoted = r'"(?:[^"\n]|"")*"'
    bare = rf' *(?:[^" \n{mark}][^\n{mark}]*)?'
    line = rf"(?:(?:{quoted}|{bare}){mark})*(?:{quoted} *|{bare})\n"
    return _has(block, rf"\A(?:{line})*\z")


def _column(table: Table, index: int, cells: pa.Array, lenient: bool) -> Column | Lookup | None:
    rules, is_numeric = table.file.options.rules, index in table.numbers
    if index in table.decimal_commas:
        cells = pc.replace_substring(cells, ",", ".")
    column = _filled_column(table, index, cells)
    missing = missing_pattern(is_numeric, rules)
    # Labels that are all filled in may yet hold NULL or the like.
    if not lenient or (column is not None and (is_numeric or not missing)):
        return column
    gaps = pc.match_substring_regex(cells, f"^{missing}$")
    if not gaps.true_count:
        return column
    present = cells.filter(pc.invert(gaps))
    if (column := _filled_column(table, index, present) if len(present) else []) is None:
        return None
    return Lookup.around(column, numbers_of(gaps.cast(pa.uint8()), np.uint8).view(bool))


def _filled_column(table: Table, index: int, cells: pa.Array) -> Column | None:
    if has_empty(cells):
        return None
    if index not in table.numbers + table.columns.counts:
        return cells
    data, offsets = bytes_of(cells)
    lengths, are_digits = np.diff(offsets), ord("0") <= data.min() <= data.max() <= ord("9")
    has_leading_zero = ((data[offsets[:-1]] == ord("0")) & (lengths > 1)).any()
    if are_digits and lengths.max() <= SAFE_DIGITS and not has_leading_zero:
        return numbers_of(cells.cast(pa.int64()), np.int64)
    if index in table.columns.counts:
        return None
    if are_digits or _all_match(cells, NUMBER if index in table.amounts else _PLAIN_NUMBER):
        return cells
    are_integers = table.file.numeric and index in table.columns.values
    return _spelled_out(cells) if are_integers and _all_match(cells, NUMBER) else None


def _spelled_out(cells: pa.Array) -> pa.Array | None:
    """Integers with exponents, as np.savetxt writes them. Python reads each distinct one."""
    encoded = cells.dictionary_encode()
    try:
        spelled = [among_numbers(cell, "", True).encode() for cell in as_list(encoded.dictionary)]
    except InputError:
        return None
    return Text.of_bytes(spelled).to_arrow().take(encoded.indices)


def _has(block: Block, pattern: str) -> bool:
    text = _strings(block.data, [0, len(block.data)])
    return bool(pc.match_substring_regex(text, pattern).true_count)


def _strings(data: bytes, offsets: Any) -> pa.Array:
    """pa.array would import pandas."""
    buffers = pa.py_buffer(np.asarray(offsets, np.int32)), pa.py_buffer(data)
    return pa.StringArray.from_buffers(len(offsets) - 1, *buffers)


def trimmed(cells: pa.Array) -> pa.Array:
    data, _ = bytes_of(cells)
    if data.max(initial=0) >= 128:
        return pc.utf8_normalize(pc.utf8_trim(cells, PADDING), "NFC")
    if data.min(initial=127) > ord(" "):
        return cells
    return pc.ascii_trim(cells, PADDING[: PADDING.index(" ") + 1])


def has_empty(cells: pa.Array) -> bool:
    return bool(pc.min(pc.binary_length(cells)).as_py() == 0)


def _holds(cells: pa.Array, text: str) -> bool:
    data = text.encode()
    return bool(pc.equal(cells, _strings(data, [0, len(data)])[0]).true_count)


def _all_match(cells: pa.Array, pattern: str) -> bool:
    return not pc.match_substring_regex(cells, f"^{pattern}$").false_count
