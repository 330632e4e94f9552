"""Where a table's data starts.

A row is dropped as a header only on proof. A first row that is merely unlike the rest is never
guessed at, either way: the user is asked.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.headings import is_comment, is_usual_name, without_digits
from evenly.inputs.files.cells import is_figure, is_number, means_missing
from evenly.inputs.files.file import File
from evenly.inputs.files.selection import Selection, find, matches, position, select

HEAD_ROWS = 1000
_ROWS_FOR_A_PATTERN = 20
_MOST_TITLES = 3
_SHORTEST_SECRET = 12


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    first_line: int
    selection: Selection
    width: int
    """The cells in a row."""
    needed: int
    """The same, less any empty columns at the end, which a row may leave out."""
    names: list[str] | None = None
    """The header's cells, unless they could be a row of numbers."""
    numbers: frozenset[int] = frozenset()
    """The chosen columns whose first rows hold numbers, with little else."""
    top: Row | None = None
    """The first row of data."""


def usual_width(rows: Sequence[Row]) -> tuple[int, int]:
    """The commonest number of cells, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths.items(), key=lambda item: item[::-1], default=(1, 0))


def lay_out(file: File, head: list[Row]) -> Layout:
    """Decide from the first rows that are not empty."""
    comments = len(list(takewhile(lambda row: is_comment(row.cells[0]), head)))
    if comments == len(head):
        raise file.no_values()
    width, _ = usual_width(head[comments:])
    names = [key for key in file.options.keys if isinstance(key, str) and _is_name(key, width)]
    titles = (_count_titles if width > 1 else _count_titles_of_column)(head[comments:])
    header = file.options.header
    if names and header is False:
        raise InputError(f"with --no-header, choose columns by position, not as {names[0]!r}")
    if names:
        start, header = _row_naming(file, head, names, comments + titles), True
    else:
        table = head[comments + titles :]
        if header is None:
            header = _starts_with_header(file, table)
        elif callable(header):
            empty = _empty_columns(table)
            header = header([cell for i, cell in enumerate(table[0].cells) if i not in empty])
        start = comments + titles * header
    if not header and len(head[start].cells) < width and titles:
        raise InputError(
            f"{file.line(head[start].line)} has fewer cells than the {file.line_word}s below it; "
            f"if it is a title, pass --skip {head[start + titles].line - 1}"
        )
    first = head[start]
    unused = _empty_columns(head[start:])
    row_numbers = [0] if header and _has_row_numbers(head[start:]) else []
    if callable(file.options.header) and len(first.cells) - len(unused) == 2:
        row_numbers = []  # Beside one column of weights, they are the labels.
    selection = select(file, first.cells, named=header, unused=unused, row_names=row_numbers)
    if start:
        file.notes.append(f"skipped {words.counted(start, 'title or comment line')}")
    if header:
        file.notes.append(f"{file.line_word} {first.line} is the header")
    needed = max({*range(len(first.cells))} - {*unused} | {*selection.indices}) + 1
    repeatable = first.cells if header and not all(map(is_number, first.cells)) else None
    data = [row for row in head[start + header :] if row.cells != repeatable]
    numbers = frozenset(i for i in selection.indices if _is_mostly_numbers(_cells_in(data, i)))
    first_line = first.line + header * (1 + sum(cell.count("\n") for cell in first.cells))
    top = data[0] if data else None
    return Layout(first_line, selection, len(first.cells), needed, repeatable, numbers, top)


def _is_name(key: str, width: int) -> bool:
    return position(key, width) is None


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _empty_columns(rows: list[Row]) -> list[int]:
    used = {index for row in rows for index, cell in enumerate(row.cells) if cell}
    return [index for index in range(len(rows[0].cells)) if index not in used]


def _count_titles(rows: list[Row]) -> int:
    """A title fills only the first cell, above rows that fill several."""
    titles = len(list(takewhile(lambda row: not any(row.cells[1:]), rows)))
    several = sum(_filled(row) > 1 for row in rows)
    if titles == len(rows) or several < len(rows) - titles - several:
        return 0
    # With all its cells, it may be a row that lacks values, or a header that lacks names.
    is_full = titles and len(rows[titles - 1].cells) == len(rows[titles].cells)
    below = [_cells_in(rows[titles + 1 :], index) for index in range(len(rows[titles].cells))]
    names_follow = all(map(_could_be_name, rows[titles].cells, below))
    recurs = rows[0].cells[0] in below[0]
    return 0 if recurs or (is_full and not names_follow) else titles


def _count_titles_of_column(rows: list[Row]) -> int:
    """In a single column, a title shows only above a usual name and then numbers."""
    texts = len(list(takewhile(lambda row: not is_number(row.cells[0]), rows)))
    named = texts > 1 and is_usual_name(rows[texts - 1].cells[0])
    return texts - 1 if named and _holds_numbers(_cells_in(rows[texts:], 0)) else 0


def _row_naming(file: File, head: list[Row], names: list[str], likely: int) -> int:
    """The first row that holds all the names. Only titles and comments may come before it."""
    for index, row in enumerate(head):
        if all(matches(name, row.cells) for name in names):
            above_numbers = all(is_number(cell) for _, cells in head[index + 1 :] for cell in cells)
            set_apart = index <= _MOST_TITLES and row.line > head[index - 1].line + 1
            if not all(
                is_comment(title.cells[0])
                or _filled(title) < max(_filled(row), len(row.cells))
                or ((above_numbers or set_apart) and not is_number(title.cells[0]))
                for title in head[:index]
            ):
                raise InputError(
                    f"{file.name} has no column {words.label(names[0])} at its top, where the "
                    f"columns are {', '.join(map(words.label, head[likely].cells[:10]))}; if the "
                    f"header is {file.line_word} {row.line}, pass --skip {row.line - 1}"
                )
            return index
    for name in names:
        find(file, name, head[likely].cells, named=True)
    return likely


def _starts_with_header(file: File, rows: list[Row]) -> bool:
    first = rows[0].cells
    if _has_row_numbers(rows):
        return True
    selection = select(file, first, named=False, unused=_empty_columns(rows))
    below = [_cells_in(rows[1:], index) for index in range(len(first))]
    odd = {index for index, cell in enumerate(first) if _is_text_over_numbers(cell, below[index])}
    usual = {i for i, cell in enumerate(first) if _is_named(cell, below[i])}
    unlike = odd | {index for index in usual if _stands_out(first[index], below[index])}
    tabular = file.format in ("csv", "tsv", "xlsx") or len(first) > 1
    cannot_be_data = selection.count in odd or len(odd) > 1 or bool(usual & unlike)
    cannot_be_data |= file.numeric and tabular and not odd.isdisjoint(selection.values)
    if cannot_be_data and all(map(_could_be_name, first, below)):
        return True
    if not odd and not usual and not _is_unnamed_series(first, below[0]):
        if any(is_figure(first[i]) or _blends_in(first[i], below[i]) for i in selection.values):
            return False
        if any(map(is_figure, first)) or not (tabular or _stands_out(first[0], below[0])):
            file.notes.append(f"{file.line_word} {rows[0].line} is a value, not a header")
            return False
    cell = first[min(odd | usual, default=selection.values[0])]
    # Anything but a word may be a secret token.
    shown = f" ({words.label(cell)})" if _is_word(cell) and len(cell) < _SHORTEST_SECRET else ""
    raise InputError(
        f"cannot tell whether {file.line(rows[0].line)}{shown} is a header or a value; "
        "pass --header or --no-header, or --skip N to leave out N lines"
    )


def _cells_in(rows: list[Row], index: int) -> list[str]:
    return [row.cells[index] for row in rows if len(row.cells) > index and row.cells[index]]


def _holds_numbers(cells: list[str]) -> bool:
    present = [cell for cell in cells if not (means_missing(cell) or is_comment(cell))]
    return bool(present) and all(map(is_figure, present))


def _is_mostly_numbers(cells: list[str]) -> bool:
    texts = [
        cell for cell in cells if not (is_number(cell) or means_missing(cell) or is_comment(cell))
    ]
    return any(map(is_number, cells)) and _ROWS_FOR_A_PATTERN * len(texts) <= len(cells)


def _has_row_numbers(rows: list[Row]) -> bool:
    """pandas and R write them in a first column with no name."""
    numbers = [row.cells[0] for row in rows[1:]]
    counting = (list(map(str, range(start, start + len(numbers)))) for start in (0, 1))
    return not rows[0].cells[0] and bool(numbers) and numbers in counting


def _is_unnamed_series(first: list[str], below: list[str]) -> bool:
    """pandas names such a column 0, which stands out above values that are not integers."""
    return (
        first == ["0"] and len(below) >= _ROWS_FOR_A_PATTERN and not any(map(str.isdecimal, below))
    )


def _is_named(cell: str, below: list[str]) -> bool:
    return is_usual_name(cell) and not (_blends_in(cell, below) or any(map(is_usual_name, below)))


def _is_text_over_numbers(cell: str, below: list[str]) -> bool:
    if not cell or not below or is_figure(cell) or means_missing(cell) or cell in below:
        return False
    # A few short hex IDs may well be all digits.
    if len(below) < _ROWS_FOR_A_PATTERN and re.fullmatch("[0-9a-fA-F]+", cell):
        return _length(below) != len(cell) and all(map(is_number, below))
    lower_half = below[len(below) // 2 :]
    enough = len(below) >= _ROWS_FOR_A_PATTERN
    return _holds_numbers(lower_half if enough else below)


def _could_be_name(cell: str, below: list[str]) -> bool:
    return not cell[:1].isdecimal() and not is_number(cell) and cell not in below


def _length(cells: list[str]) -> int | None:
    """The length that all the cells share."""
    lengths = set(map(len, cells))
    return lengths.pop() if len(lengths) == 1 else None


def _is_word(cell: str) -> bool:
    return cell.replace("_", "").isalpha() and (cell.islower() or cell.istitle() or cell.isupper())


def _blends_in(cell: str, below: list[str]) -> bool:
    """Whether it turns up again, but for its digits, or is one more token of a fixed length."""
    if means_missing(cell) or without_digits(cell) in map(without_digits, below):
        return True
    return _length(below) == len(cell) and not _is_word(cell)


def _stands_out(cell: str, below: list[str]) -> bool:
    """Whether it is a lone word above values that all repeat, or that all have another length."""
    if not cell[:1].isalpha() or len(below) < _ROWS_FOR_A_PATTERN:
        return False
    return min(Counter(below).values()) > 1 or _length(below) not in (None, len(cell))
