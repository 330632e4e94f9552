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
from evenly.inputs.files.lines import Block, Line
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


def _table_of(file: File, head: list[Line]) -> Table:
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


def _separator(file: File, head: list[Line]) -> str | None:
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


def _rows_alike(file: File, head: list[Line], separator: str) -> int:
    if not any(separator in line.strip(" ") for _, line in head):
        return 0
    found = _head_rows(file, head, separator)
    width, alike = usual_width(found)
    if width == 1 or 2 * alike < len(found):
        return 0
    # In a column of phrases under a one-word name, the spaces separate nothing.
    named_alone = len(file.options.columns.all) == 1 and len(found[0].cells) == 1
    return 0 if separator == " " and named_alone else alike


def _head_rows(file: File, head: list[Line], separator: str | None) -> list[Row]:
    """The head may end within a quoted cell, so its quotes are not checked."""
    found = _split(file, head, separator) if separator else _unsplit(file, head)
    return [row for row in found if row.cells]


def _parts(table: Table, blocks: Iterator[Block]) -> Iterator[Part]:
    file, separator = table.file, table.separator
    parsed = parse_ahead(file, partial(_parse_quickly, table), blocks)
    for block, batch in parsed:
        if batch is not None:
            yield batch, _head_rows(file, [block.last_line()], separator) if separator else []
        elif separator:
            later = (block.lines() for block, _ in parsed)
            yield rows.part_of(table, _split(file, block.lines(), separator, later))
        else:
            yield rows.part_of(table, _unsplit(file, block.lines()))


def _unsplit(file: File, texts: Iterable[Line]) -> Iterator[Row]:
    """One value a line, or the output of uniq -c. An empty row has no cells."""
    for number, text in texts:
        if not (line := trimmed(text)):
            yield Row(number, [])
        elif file.format != "uniq":
            yield Row(number, [line])
        elif len(parts := line.split(maxsplit=1)) == 2:
            yield Row(number, parts)
        else:
            raise InputError(
                f"{file.line(number)} is not a count and a value, as uniq -c writes them: "
                f"{words.label(line)}"
            )


def _split(
    file: File, texts: Iterable[Line], separator: str, later: Iterator[Iterable[Line]] | None = None
) -> Iterator[Row]:
    """A quoted cell that runs past these lines draws on the `later` ones, which a head lacks."""
    waiting = deque(texts)

    def feed() -> Iterator[str]:
        quotes = 0
        while waiting:
            _, text = waiting.popleft()
            quotes += text.count('"')
            yield (text if quotes % 2 else text.rstrip(" ")) + "\n"
            if later and not waiting:
                waiting.extend(next(later, ()))

    reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=bool(later))
    while waiting:
        (number, text), lines_before = waiting[0], reader.line_num
        try:
            written = next(reader)
        except csv.Error as error:
            raise file.refusal(
                f"{file.line(number)} has a stray quote or too long a cell ({error})",
                "to take each line as one value, pass --format lines",
            ) from None
        if later and reader.line_num > lines_before + 1:
            file.spans.add(written, separator, file.line(number))
        cells = [trimmed(cell) for cell in written]
        # "" alone on a line is how a missing value is written in a single column.
        yield Row(number, cells if any(cells) or ('"' in text and len(cells) == 1) else [])


def _parse_quickly(table: Table, block: Block) -> Batch | None:
    def place(row: int) -> str:
        return table.file.line(block.first_line + row)

    if table.undecided:
        return None
    is_large = table.file.size >= LARGE_INPUT
    if table.width == 1 and table.numbers and (is_large or worth_compiling(block.line_count)):
        from evenly.inputs.files.kernels import parse_integers

        values = np.empty(block.line_count, np.uint64)
        if parse_integers(np.frombuffer(block.data, np.uint8), values):
            return Batch((narrowed(values),), None, place)
    from evenly.inputs.files import fast_rows

    return fast_rows.parse(table, block, place)
