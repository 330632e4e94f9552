"""The fast way through a large block in which every line is simply one full row.

It gives None at the first sign of anything else, and Python's own parser then decides.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenly.core.batch import Batch, Column, Place
from evenly.counting.lookup import Lookup
from evenly.domains.columns import arrow_numbers, bytes_of, numbers_of
from evenly.inputs.files.cells import NUMBER, PADDING, missing_pattern
from evenly.inputs.files.header import TableShape
from evenly.inputs.files.lines import NEWLINE, Block
from evenly.inputs.files.rows import SAFE_DIGITS
from evenly.inputs.frames import stored_batch
from evenly.inputs.missing import REFUSE, Rules
from evenly.inputs.roles import Roles, as_batch
from evenly.inputs.values import narrowed

_JSON_TYPES = {
    frozenset({str}): pa.string(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
}
_QUOTE = ord('"')
_PLAIN_NUMBER = r"^[+-]?[0-9]+(\.[0-9]*)?([eE]-[0-9]+)?$"
_AMOUNT = f"^{NUMBER}$"


def parse(
    shape: TableShape, block: Block, place: Place, separator: str | None, rules: Rules
) -> Batch | None:
    if separator:
        return _table(shape, block, place, separator, rules)
    if shape.width == 1:
        return _batch(shape, [_lines(block)], place, REFUSE)
    # The output of uniq -c is the one table with no separator.
    parts = pc.ascii_split_whitespace(_trimmed(_lines(block)), max_splits=1).flatten()
    if len(parts) != 2 * block.line_count:
        return None
    sides = [arrow_numbers(np.arange(side, len(parts), 2)) for side in shape.columns.all]
    return _batch(shape, list(map(parts.take, sides)), place, REFUSE)


def parse_objects(
    fields: Roles[tuple[str, set[type]]], block: Block, line: Place, rules: Rules
) -> Batch | None:
    """JSON Lines whose chosen fields go on holding only text, or only numbers."""
    from pyarrow import json

    types = {key: _JSON_TYPES.get(frozenset(held - {type(None)})) for key, held in fields.all}
    if None in types.values() or any(str in held for _, held in fields.counts):
        return None
    try:
        found = json.read_json(
            pa.BufferReader(block.data),
            json.ReadOptions(use_threads=False, block_size=len(block.data) + 1),
            json.ParseOptions(pa.schema(types), unexpected_field_behavior="ignore"),
        )
        found.validate(full=True)
    except pa.ArrowInvalid:
        return None
    if found.num_rows != block.line_count:
        return None
    columns = {key: _json_cells(found[key].chunk(0)) for key in types}
    if any(cells is None for cells in columns.values()):
        return None
    chosen = fields.map(lambda field: columns[field[0]])
    return stored_batch(chosen, lambda row: line(block.first_line + row), rules)


def _json_cells(cells: pa.Array) -> pa.Array | None:
    """None if a cell is missing, or could be an integer that a float has rounded."""
    if cells.null_count:
        return None
    if cells.type == pa.string():
        cells = _trimmed(cells)
        return cells if np.diff(bytes_of(cells)[1]).all() else None
    is_exact = cells.type == pa.int64() or (np.abs(np.from_dlpack(cells)) < 2**53).all()
    return cells if is_exact else None


def _table(
    shape: TableShape, block: Block, place: Place, separator: str, rules: Rules
) -> Batch | None:
    from pyarrow import csv

    is_plain = b'"' not in block.data or _quotes_fill_cells(block, separator)
    if separator == " " or not (is_plain or _is_plainly_quoted(block, separator)):
        return None
    names = list(map(str, range(shape.width)))
    chosen = [names[index] for index in shape.columns.all]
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
    columns = [column.chunk(0) for column in found.combine_chunks().columns]
    # A row with no cell at all is skipped, where one with a missing cell is not.
    if rules.missing or rules.apart or shape.columns.by:
        mark = rf"\x{ord(separator):02x}"
        if _has(block, rf'(?m)^[\s"{mark}]*\n'):
            return None
    return _batch(shape, columns, place, rules)


def _has(block: Block, pattern: str) -> bool:
    text = _strings(block.data, [0, len(block.data)]).view(pa.binary())
    return bool(pc.match_substring_regex(text, pattern).true_count)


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


def _lines(block: Block) -> pa.Array:
    """With their line ends, unless all are of one length."""
    data, width = np.frombuffer(block.data, np.uint8), block.data.index(NEWLINE)
    if len(data) == block.line_count * (width + 1) and (data[width :: width + 1] == NEWLINE).all():
        cells = np.ascontiguousarray(data.reshape(-1, width + 1)[:, :width])
        return _strings(cells, np.arange(block.line_count + 1, dtype=np.int32) * width)
    return _strings(data, np.append(0, np.flatnonzero(data == NEWLINE) + 1))


def _strings(data: Any, offsets: Any) -> pa.Array:
    """pa.array would import pandas."""
    buffers = pa.py_buffer(np.asarray(offsets, np.int32)), pa.py_buffer(data)
    return pa.StringArray.from_buffers(len(offsets) - 1, *buffers)


def _trimmed(cells: pa.Array) -> pa.Array:
    data, _ = bytes_of(cells)
    if data.max(initial=0) >= 128:
        return pc.utf8_normalize(pc.utf8_trim(cells, PADDING), "NFC")
    if data.min(initial=127) > ord(" "):
        return cells
    return pc.ascii_trim(cells, PADDING[: PADDING.index(" ") + 1])


def _batch(shape: TableShape, chosen: list[pa.Array], place: Place, rules: Rules) -> Batch | None:
    pairs = list(zip(shape.columns.all, map(_trimmed, chosen), strict=True))
    if shape.names and all(_holds(cells, shape.names[index]) for index, cells in pairs):
        return None
    given = dict(pairs)
    columns = shape.columns.read(
        lambda at, lenient: _cells(shape, at, given[at], lenient, rules), rules
    )
    if any(column is None for column in columns.all):
        return None
    return as_batch(columns.map(narrowed), place, rules)


def _cells(
    shape: TableShape, index: int, cells: pa.Array, lenient: bool, rules: Rules
) -> Column | Lookup | None:
    column = _column(shape, index, cells)
    pattern = missing_pattern(index in shape.numbers, bool(rules.missing))
    if not lenient or (column is not None and (index in shape.numbers or not pattern)):
        return column
    if not (marks := pc.match_substring_regex(cells, f"^{pattern}$")).true_count:
        return column
    present = cells.filter(pc.invert(marks))
    if (column := _column(shape, index, present) if len(present) else []) is None:
        return None
    return Lookup.around(column, numbers_of(marks.cast(pa.uint8()), np.uint8).view(bool))


def _holds(cells: pa.Array, text: str) -> bool:
    data = text.encode()
    return bool(pc.equal(cells, _strings(data, [0, len(data)])[0]).true_count)


def _column(shape: TableShape, index: int, cells: pa.Array) -> Column | None:
    data, offsets = bytes_of(cells)
    lengths = np.diff(offsets)
    if not lengths.all():
        return None
    is_count = index in shape.columns.counts
    if not (is_count or index in shape.numbers):
        return cells
    if ord("0") <= data.min() <= data.max() <= ord("9"):
        if lengths.max() <= SAFE_DIGITS and (
            is_count or not ((data[offsets[:-1]] == ord("0")) & (lengths > 1)).any()
        ):
            return numbers_of(cells.cast(pa.int64()), np.int64)
        return None if is_count else cells
    pattern = _AMOUNT if index in shape.amounts else _PLAIN_NUMBER
    return None if is_count or pc.match_substring_regex(cells, pattern).false_count else cells
