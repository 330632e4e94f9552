"""Where a table's data starts.

A row is dropped as a header only on proof. A first row that is merely unlike the rest is never
guessed at, either way: the user is asked.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import filterfalse, takewhile
from typing import NamedTuple

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.headings import is_comment, is_usual_name, without_digits
from evenly.inputs.files.cells import is_figure, is_number, means_missing
from evenly.inputs.files.file import File
from evenly.inputs.roles import Chooser, Roles, matches, position

HEAD_ROWS = 1000
_ROWS_FOR_A_PATTERN = 20
_MOST_TITLES = 3
_SHORTEST_SECRET = 12


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class TableShape:
    first_line: int
    columns: Roles[int]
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
    amounts: tuple[int, ...] = ()
    """The columns whose numbers may have been rounded."""


def usual_width(rows: Sequence[Row]) -> tuple[int, int]:
    """The commonest number of cells, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths.items(), key=lambda item: item[::-1], default=(1, 0))


def shape_of(file: File, head: list[Row]) -> TableShape:
    """Decide from the first rows that are not empty."""
    start, has_header = _top_of_table(file, head)
    table, (line, cells) = head[start:], head[start]
    unused = _empty_columns(table)
    # Beside one column of weights, row numbers are the labels.
    labels_weights = callable(file.options.header) and len(cells) - len(unused) == 2
    row_names = [0] if has_header and _has_row_numbers(table) and not labels_weights else []
    columns = file.choose(cells, named=has_header, unused=unused, row_names=row_names)
    needed = max({*range(len(cells))} - {*unused} | {*columns.all}) + 1
    if start:
        file.notes.append(f"skipped {words.counted(start, 'title or comment line')}")
    names = None
    if has_header:
        file.notes.append(f"{file.line_word} {line} is the header")
        line += 1 + sum(cell.count("\n") for cell in cells)
        names = None if all(map(is_number, cells)) else cells
        table = [row for row in table[1:] if row.cells != names]
    numbers = frozenset(i for i in columns.all if _is_mostly_numbers(_cells_in(table, i)))
    # In a whole table, one column of amounts must not keep the others from being tested.
    is_whole = file.options.rules.apart and len(columns.values) > 1
    amounts = tuple(
        index
        for index in columns.values
        if file.options.takes_rounded
        or is_whole
        or (not file.numeric and any(map(_has_fraction, _cells_in(table, index))))
    )
    top = next(iter(table), None)
    return TableShape(line, columns, len(cells), needed, names, numbers, top, amounts)


def _has_fraction(cell: str) -> bool:
    """No ID does, however it was rounded."""
    return bool(is_number(cell)) and float(cell) % 1 > 0


def _top_of_table(file: File, head: list[Row]) -> tuple[int, bool]:
    """The first row below any comments and titles, and whether it is a header."""
    comments = len(list(takewhile(lambda row: is_comment(row.cells[0]), head)))
    if comments == len(head):
        raise file.no_values()
    width, _ = usual_width(head[comments:])
    top = comments + (_count_titles if width > 1 else _count_titles_of_column)(head[comments:])
    keys, header = file.options.columns.all, file.options.header
    if names := [key for key in keys if isinstance(key, str) and position(key, width) is None]:
        if header is False:
            raise InputError(f"with --no-header, choose columns by position, not as {names[0]!r}")
        return _row_naming(file, head, names, top), True
    if header is None:
        header = _starts_with_header(file, head[top:])
    elif callable(header):
        empty = _empty_columns(head[top:])
        header = header([cell for i, cell in enumerate(head[top].cells) if i not in empty])
    if not header and top > comments and len(head[comments].cells) < width:
        raise file.refusal(
            f"{file.line(head[comments].line)} has fewer cells than the {file.line_word}s below it",
            f"if it is a title, pass --skip {head[top].line - 1}",
        )
    return (top, True) if header else (comments, False)


def _starts_with_header(file: File, rows: list[Row]) -> bool:
    """The table of rules in docs/files.md, from its second row. The first that fits applies."""
    if _has_row_numbers(rows):
        return True
    line, first = rows[0]
    chosen = file.choose(first, named=False, unused=_empty_columns(rows))
    below = [_cells_in(rows[1:], index) for index in range(len(first))]

    def where(holds: Callable[[str, list[str]], bool]) -> set[int]:
        return {index for index, cell in enumerate(first) if holds(cell, below[index])}

    all_names = all(map(_could_be_name, first, below))
    over_numbers, usual_names = where(_is_text_over_numbers), where(_is_named)
    stands_out = where(_stands_out)
    is_table = file.format in ("csv", "tsv", "xlsx") or len(first) > 1
    values = set(chosen.values)
    rules = [
        (all_names and (over_numbers & set(chosen.counts) or len(over_numbers) > 1), "header"),
        (all_names and over_numbers & values and is_table and file.numeric, "header"),
        (all_names and usual_names & (over_numbers | stands_out), "header"),
        (usual_names or over_numbers or _is_unnamed_series(first, below[0]), "in doubt"),
        (any(is_figure(first[i]) or _blends_in(first[i], below[i]) for i in values), "data"),
        (any(map(is_figure, first)), "data, noted"),
        (is_table or stands_out, "in doubt"),
    ]
    ruling = next((ruling for fits, ruling in rules if fits), "data, noted")
    if ruling == "in doubt":
        cell = first[min(over_numbers | usual_names, default=chosen.values[0])]
        # Anything but a word may be a secret token.
        shown = f" ({words.label(cell)})" if _is_word(cell) and len(cell) < _SHORTEST_SECRET else ""
        raise InputError(
            f"cannot tell whether {file.line(line)}{shown} is a header or a value; "
            "pass --header or --no-header, or --skip N to leave out N lines"
        )
    if ruling == "data, noted":
        file.notes.append(f"{file.line_word} {line} is a value, not a header")
    return ruling == "header"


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
        Chooser(file.name, head[likely].cells).find(name)
    return likely


def _cells_in(rows: list[Row], index: int) -> list[str]:
    return [row.cells[index] for row in rows if len(row.cells) > index and row.cells[index]]


def _present(cells: list[str]) -> list[str]:
    return [cell for cell in cells if not (means_missing(cell) or is_comment(cell))]


def _holds_numbers(cells: list[str]) -> bool:
    present = _present(cells)
    return bool(present) and all(map(is_figure, present))


def _is_mostly_numbers(cells: list[str]) -> bool:
    texts = list(filterfalse(is_number, _present(cells)))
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
    if len(below) >= _ROWS_FOR_A_PATTERN:
        return _holds_numbers(below[len(below) // 2 :])
    # A few short hex IDs may well be all digits.
    if re.fullmatch("[0-9a-fA-F]+", cell):
        return _length(below) != len(cell) and all(map(is_number, below))
    return _holds_numbers(below)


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
