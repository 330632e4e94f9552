"""Text with one row a line: a table, a single column, or the output of `uniq -c`.

Python's csv module defines what a table means, and knows its line numbers. Much faster parsers
take each large block in which every line is simply one full row.
"""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import dropwhile
from typing import Any

import numpy as np

from evenly.compiled.policy import worth_compiling
from evenly.core import words
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.core.headings import is_comment
from evenly.counting.key_counts import narrowed
from evenly.inputs.files import lines, rows
from evenly.inputs.files.ahead import parse_ahead
from evenly.inputs.files.cells import Row, trimmed
from evenly.inputs.files.file import LARGE_INPUT, File
from evenly.inputs.files.lines import Block
from evenly.inputs.files.table import HEAD_ROWS, Table, table_of, usual_width
from evenly.inputs.files.totals import Part, without_total_rows
from evenly.inputs.roles import Roles

_SEPARATORS = "\t;,|"
_ENOUGH_LINES = 8

_BRACKETED = re.compile(r"\s*[\[({].*,.*[\])}]\s*")
_QUOTED = re.compile(r'\s*"[^"]*"\s*')
_PADDED_COUNT = re.compile(r" +\d+ (?=\S)")
_UNIQ_MARGINS = ({5}, {8})
"""Where the values start in the output of BSD's uniq -c, and of GNU's."""
_UNIQ_COLUMNS = Roles(values=(1,), counts=(0,))

Head = list[tuple[int, str]]


def batches(file: File) -> Iterator[Batch]:
    blocks = lines.blocks(file)
    if file.format == "uniq":
        file.refuse_columns()
        file.how = "as counts from uniq -c"
        table = Table(file, None, first_line=1, columns=_UNIQ_COLUMNS, width=2, needed=2)
    else:
        head, blocks = lines.peek(blocks, HEAD_ROWS, _ENOUGH_LINES)
        table = _table_of(file, head)
    return without_total_rows(table, _parts(table, lines.starting_at(table.first_line, blocks)))


def _table_of(file: File, head: Head) -> Table:
    margins = {found.end() if (found := _PADDED_COUNT.match(line)) else 0 for _, line in head}
    is_told = file.options.whole_rows or any(file.options.columns) or file.options.separator
    if file.format == "text" and margins in _UNIQ_MARGINS and not is_told:
        raise file.refusal(
            f"{file.name} looks like the output of uniq -c",
            "pass --format uniq if it is, or --format lines to take each line as one value",
        )
    separator = _separator(file, head)
    table = table_of(file, _head_rows(file, head, separator), separator)
    if table.width == 1:
        file.announce(file.size)
    elif separator != ",":
        file.notes.append(f"separated by {words.label(separator)}")
    return table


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


def _parts(table: Table, blocks: Iterator[Block]) -> Iterator[Part]:
    file, separator = table.file, table.separator
    parsed = parse_ahead(file, partial(_parse_quickly, table), blocks)
    for block, batch in parsed:
        if batch is not None:
            last = [(block.first_line + block.line_count - 1, block.last_line)]
            yield batch, _head_rows(file, last, separator) if separator else []
        elif separator:
            later = (block for block, _ in parsed)
            yield rows.part_of(table, _table_rows(file, separator, block, later))
        else:
            yield rows.part_of(table, _line_rows(file, block))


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


def _parse_quickly(table: Table, block: Block) -> Batch | None:
    def place(row: int) -> str:
        return table.file.line(block.first_line + row)

    is_large = table.file.size >= LARGE_INPUT
    if table.width == 1 and table.numbers and (is_large or worth_compiling(block.line_count)):
        from evenly.inputs.files.kernels import parse_integers

        values = np.empty(block.line_count, np.uint64)
        if parse_integers(np.frombuffer(block.data, np.uint8), values):
            return Batch((narrowed(values),), None, place)
    from evenly.inputs.files import fast_rows

    return fast_rows.parse(table, block, place)
