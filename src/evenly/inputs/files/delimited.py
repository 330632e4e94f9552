"""Text with one row a line: a table, a single column, or the output of `uniq -c`.

Python's csv module defines what a table means, and knows its line numbers. Much faster parsers
take each large block in which every line is simply one full row.
"""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import dropwhile
from typing import Any

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.core import words
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.core.headings import is_comment
from evenly.counting.rows import samples_in
from evenly.inputs.files import lines, rows
from evenly.inputs.files.cells import trimmed
from evenly.inputs.files.file import File
from evenly.inputs.files.header import HEAD_ROWS, Row, TableShape, shape_of, usual_width
from evenly.inputs.files.lines import Block
from evenly.inputs.roles import Roles
from evenly.inputs.values import narrowed

_SEPARATORS = "\t;,|"
_ENOUGH_LINES = 8
_LARGE_BLOCK = 1 << 16
"""Below this many bytes, Python is done before Arrow has loaded."""

_BRACKETED = re.compile(r"\s*[\[({].*,.*[\])}]\s*")
_QUOTED = re.compile(r'\s*"[^"]*"\s*')
_PADDED_COUNT = re.compile(r" +\d+ (?=\S)")
_UNIQ_MARGINS = ({5}, {8})
"""Where the values start in the output of BSD's uniq -c, and of GNU's."""
_UNIQ_SHAPE = TableShape(1, Roles((1,), counts=(0,)), width=2, needed=2)

Head = list[tuple[int, str]]


def batches(file: File) -> Iterator[Batch]:
    head, blocks = lines.peek(lines.blocks(file), HEAD_ROWS, _ENOUGH_LINES)
    margins = {found.end() if (found := _PADDED_COUNT.match(line)) else 0 for _, line in head}
    is_told = file.options.whole_rows or any(file.options.columns) or file.options.separator
    if file.format == "text" and margins in _UNIQ_MARGINS and not is_told:
        raise file.refusal(
            f"{file.name} looks like the output of uniq -c",
            "pass --format uniq if it is, or --format lines to take each line as one value",
        )
    separator = _separator(file, head)
    shape = shape_of(file, _head_rows(file, head, separator))
    if shape.width == 1:
        file.announce(file.stored_bytes)
    if separator != "," and shape.width > 1:
        file.notes.append(f"separated by {words.label(separator)}")
    return _batches(file, shape, separator, lines.starting_at(shape.first_line, blocks))


def uniq_batches(file: File) -> Iterator[Batch]:
    file.refuse_columns()
    file.how = "as counts from uniq -c"
    return _batches(file, _UNIQ_SHAPE, None, lines.blocks(file))


def _separator(file: File, head: Head) -> str | None:
    """The separator that splits most rows alike, or None to take each line as one value."""
    options = file.options
    if file.format == "lines" or options.separator:
        return options.separator
    body = list(dropwhile(lambda line: is_comment(line[1]), head))
    if options.whole_rows and all(_BRACKETED.fullmatch(line[:10_000]) for _, line in body[:2]):
        return None
    wants_several = options.columns.all not in ([], [1], ["1"])
    for candidates in (_SEPARATORS, " ") if wants_several else (_SEPARATORS,):
        votes = {separator: _rows_alike(file, body, separator) for separator in candidates}
        if any(votes.values()):
            return max(votes, key=votes.__getitem__)
    if file.format != "text" or any(_QUOTED.fullmatch(line) for _, line in body):
        return "\t" if file.format == "tsv" else ","
    return None


def _rows_alike(file: File, head: Head, separator: str) -> int:
    if not any(separator in line.strip(" ") for _, line in head):
        return 0
    found = _head_rows(file, head, separator)
    width, alike = usual_width(found)
    # In a column of phrases under a one-word name, the spaces separate nothing.
    named_alone = (
        separator == " " and len(file.options.columns.all) == 1 and len(found[0].cells) == 1
    )
    return alike if width > 1 and 2 * alike >= len(found) and not named_alone else 0


def _reader(texts: Iterable[str], separator: str, strict: bool) -> Any:
    def unpadded() -> Iterator[str]:
        quotes = 0
        for line in texts:
            quotes += line.count('"')
            yield (line if quotes % 2 else line.rstrip(" ")) + "\n"

    return csv.reader(unpadded(), delimiter=separator, skipinitialspace=True, strict=strict)


def _head_rows(file: File, head: Head, separator: str | None) -> list[Row]:
    if separator is None:
        return [Row(number, [trimmed(line)]) for number, line in head]
    reader = _reader((line for _, line in head), separator, strict=False)
    found = []
    start = 0
    try:
        for row in reader:
            found.append(Row(head[start][0], [trimmed(cell) for cell in row]))
            start = reader.line_num
    except csv.Error as error:
        raise _malformed(file, head[start][0], error) from None
    return [row for row in found if any(row.cells)] or found[:1]


def _malformed(file: File, line: int, error: csv.Error) -> InputError:
    return file.refusal(
        f"{file.line(line)} has a stray quote or too long a cell ({error})",
        "to take each line as one value, pass --format lines",
    )


def _batches(
    file: File, shape: TableShape, separator: str | None, blocks: Iterator[Block]
) -> Iterator[Batch]:
    def parse(block: Block) -> tuple[Block, Batch | None]:
        return block, _parse_quickly(file, shape, separator, block)

    parsed = (lines.map_ahead if file.size else map)(parse, blocks)
    samples = 0
    last: list[Row] = []
    for block, batch in parsed:
        if batch is None:
            later = (block for block, _ in parsed)
            found = list(
                _table_rows(file, separator, block, later) if separator else _line_rows(file, block)
            )
            batch, last = rows.batch_of(file, shape, found, separator), found[-1:] or last
        elif separator:
            number = block.first_line + block.line_count - 1
            last = _head_rows(file, [(number, block.last_line)], separator)
        samples += samples_in(batch) + batch.dropped
        yield batch
    if last and separator:
        rows.refuse_totals(file, shape, last[0], samples, separator)


def _line_rows(file: File, block: Block) -> Iterator[Row]:
    for number, line in enumerate(map(trimmed, block.lines()), block.first_line):
        if not line:
            file.skipped["empty row"] += 1
        elif file.format != "uniq":
            yield Row(number, [line])
        elif len(parts := line.split(maxsplit=1)) == 2:
            yield Row(number, parts)
        else:
            raise InputError(
                f"{file.line(number)} is not a count and a value, as uniq -c writes them: "
                f"{words.label(line)}"
            )


def _table_rows(file: File, separator: str, block: Block, later: Iterator[Block]) -> Iterator[Row]:
    """The block's rows. A quoted cell that runs past its end draws on the later blocks."""
    waiting = deque(block.lines())

    def feed() -> Iterator[str]:
        while waiting:
            yield waiting.popleft()
            if not waiting and (following := next(later, None)):
                waiting.extend(following.lines())

    reader = _reader(feed(), separator, strict=True)
    while waiting:
        line, quoted = block.first_line + reader.line_num, '"' in waiting[0]
        try:
            written = next(reader)
        except csv.Error as error:
            raise _malformed(file, line, error) from None
        if block.first_line + reader.line_num > line + 1:
            file.spans.add(written, separator, file.line(line))
        row = [trimmed(cell) for cell in written]
        # "" alone on a line is how a missing value is written in a single column.
        if any(row) or (quoted and len(row) == 1):
            yield Row(line, row)
        else:
            file.skipped["empty row"] += 1


def _parse_quickly(
    file: File, shape: TableShape, separator: str | None, block: Block
) -> Batch | None:
    def place(row: int) -> str:
        return file.line(block.first_line + row)

    if len(block.data) < _LARGE_BLOCK:
        return None
    if shape.width == 1 and shape.numbers and worth_compiling(block.line_count):
        from evenly.inputs.files.kernels import parse_integers

        values = np.empty(block.line_count, np.uint64)
        if parse_integers(np.frombuffer(block.data, np.uint8), values):
            return Batch((narrowed(values),), None, place)
    from evenly.inputs.files import fast_rows

    return fast_rows.parse(shape, block, place, separator, file.options.rules)
