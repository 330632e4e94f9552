"""How a table of text is laid out, from its first rows: its titles, header and chosen columns."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.headings import is_comment, is_usual_name
from evenly.domains.base import CodedDomain
from evenly.inputs.files import cells, header
from evenly.inputs.files.cells import Row, is_number
from evenly.inputs.files.file import File
from evenly.inputs.files.header import cells_in, columns_of, empty_columns
from evenly.inputs.roles import Chooser, Roles, matches, position

HEAD_ROWS = 1000
_MOST_TITLES = 3


@dataclass(frozen=True)
class Table:
    file: File
    separator: str | None
    first_line: int
    """Where the data starts."""
    columns: Roles[int]
    width: int
    """The cells in a row."""
    needed: int
    """The same, less any empty columns at the end, which a row may leave out."""
    names: list[str] | None = None
    """The header's cells, unless they could be a row of numbers."""
    numbers: tuple[int, ...] = ()
    """The chosen columns whose first rows hold numbers, with little else."""
    decimal_commas: tuple[int, ...] = ()
    """Those of them that write 0.5 as 0,5."""
    amounts: tuple[int, ...] = ()
    """The columns whose numbers may have been rounded."""
    undecided: tuple[int, ...] = ()
    """The columns whose first rows hold only NA or the like, which numbers would make missing."""
    top: Row | None = None
    """The first row of data."""

    def count_in(self, row: Row) -> int:
        cell = row.cells[self.columns.counts[0]]
        return cells.parse_count(cell, self.file.line(row.line), self.separator)


def table_of(file: File, head: list[Row], separator: str | None = None) -> Table:
    """Decide from the first rows that are not empty."""
    start, has_header = _top_of_table(file, head)
    rows, (line, first) = head[start:], head[start]
    unused = empty_columns(rows)
    # Beside one column of weights, row numbers are the labels.
    labels_weights = callable(file.options.header) and len(first) - len(unused) == 2
    row_names = [0] if has_header and header.has_row_numbers(rows) and not labels_weights else []
    columns = file.choose(first, named=has_header, unused=unused, row_names=row_names)
    if start:
        file.notes.append(f"skipped {words.counted(start, 'title or comment line')}")
    names = None
    if has_header:
        file.notes.append(f"{file.line_word} {line} is the header")
        line += 1 + sum(cell.count("\n") for cell in first)
        names = None if all(map(is_number, first)) else first
        rows = [row for row in rows[1:] if row.cells != names]
    written = {index: cells_in(rows, index) for index in columns.all}
    commas = _decimal_commas(file, separator, columns, written)
    written |= {index: list(map(cells.with_decimal_point, written[index])) for index in commas}
    return Table(
        file,
        separator,
        first_line=line,
        columns=columns,
        width=len(first),
        needed=max({*range(len(first))} - {*unused} | {*columns.all}) + 1,
        names=names,
        numbers=tuple(index for index in columns.all if cells.are_mostly_numbers(written[index])),
        decimal_commas=commas,
        amounts=_amounts(file, columns, written),
        undecided=_undecided(file, columns, written),
        top=next((row for row in rows if not is_comment(row.cells[0])), None),
    )


def usual_width(rows: list[Row]) -> tuple[int, int]:
    """The commonest number of cells, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths.items(), key=lambda item: item[::-1], default=(1, 0))


def _decimal_commas(
    file: File, separator: str | None, columns: Roles[int], written: dict[int, list[str]]
) -> tuple[int, ...]:
    """In a domain of labels, orderings or draws, 3,17 is no number."""
    domain = file.options.domain
    may_be_numbers = not isinstance(domain, CodedDomain) or domain.numeric or domain.takes_rounded
    if separator in (None, ",") or file.options.whole_rows or not may_be_numbers:
        return ()
    return tuple(i for i in columns.values + columns.by if cells.have_decimal_commas(written[i]))


def _amounts(file: File, columns: Roles[int], written: dict[int, list[str]]) -> tuple[int, ...]:
    domain = file.options.domain
    # In a whole table, one column of amounts must not keep the others from being tested.
    if (domain and domain.takes_rounded) or columns.is_apart(file.options.rules):
        return columns.values
    if file.numeric:
        return ()
    # No ID has a fraction, however it was rounded.
    return tuple(i for i in columns.values if any(map(cells.has_fraction, written[i])))


def _undecided(file: File, columns: Roles[int], written: dict[int, list[str]]) -> tuple[int, ...]:
    """A whole table lists such a column as untested, and so need not be refused."""
    rules = file.options.rules
    is_taken = re.compile(cells.missing_pattern(False, rules)).fullmatch
    return tuple(
        index
        for index in (() if columns.is_apart(rules) else columns.values)
        if all(map(cells.means_missing, written[index])) and not all(map(is_taken, written[index]))
    )


def _top_of_table(file: File, head: list[Row]) -> tuple[int, bool]:
    """The first row below any comments and titles, and whether it is a header."""
    comments = len(list(takewhile(lambda row: is_comment(row.cells[0]), head)))
    if comments == len(head):
        raise file.no_values()
    width, _ = usual_width(head[comments:])
    top = comments + (_count_titles if width > 1 else _count_titles_of_column)(head[comments:])
    keys, has_header = file.options.columns.all, file.options.header
    if names := [key for key in keys if isinstance(key, str) and position(key, width) is None]:
        if has_header is False:
            raise InputError(f"with --no-header, choose columns by position, not as {names[0]!r}")
        return _row_naming(file, head, names, top), True
    if has_header is None:
        has_header = header.starts_with_header(file, head[top:])
    elif callable(has_header):
        has_header = has_header([column.top for column in columns_of(head[top:]) if any(column)])
    if not has_header and top > comments and len(head[comments].cells) < width:
        raise file.refusal(
            f"{file.line(head[comments].line)} has fewer cells than the {file.line_word}s below it",
            f"if it is a title, pass --skip {head[top].line - 1}",
        )
    return (top, True) if has_header else (comments, False)


def _count_titles(rows: list[Row]) -> int:
    """A title fills only the first cell, above rows that mostly fill several."""
    titles = len(list(takewhile(lambda row: not any(row.cells[1:]), rows)))
    several = sum(_filled(row) > 1 for row in rows)
    if titles in (0, len(rows)) or 2 * several < len(rows) - titles:
        return 0
    columns = columns_of(rows[titles:])
    # With all its cells, it may be a row that lacks values, or a header that lacks names.
    is_full = len(rows[titles - 1].cells) == len(columns)
    names_follow = all(column.could_be_name() for column in columns)
    recurs = rows[0].cells[0] in columns[0].below
    return 0 if recurs or (is_full and not names_follow) else titles


def _count_titles_of_column(rows: list[Row]) -> int:
    """In a single column, a title shows only above a usual name and then numbers."""
    texts = len(list(takewhile(lambda row: not is_number(row.cells[0]), rows)))
    named = texts > 1 and is_usual_name(rows[texts - 1].cells[0])
    return texts - 1 if named and cells.are_figures(cells_in(rows[texts:], 0)) else 0


def _row_naming(file: File, head: list[Row], names: list[str], likely: int) -> int:
    """The first row that holds all the names. Only titles and comments may come before it."""
    for index, row in enumerate(head):
        if all(matches(name, row.cells) for name in names):
            if not _follows_titles(head, index):
                raise InputError(
                    f"{file.name} has no column {words.label(names[0])} at its top, where the "
                    f"columns are {', '.join(map(words.label, head[likely].cells[:10]))}; if the "
                    f"header is {file.line_word} {row.line}, pass --skip {row.line - 1}"
                )
            return index
    for name in names:
        Chooser(file.name, head[likely].cells).find(name)  # Refuses the one that is not there.
    return likely


def _follows_titles(head: list[Row], index: int) -> bool:
    """Whether each earlier row is a comment, is narrower, or is text that cannot be a value."""
    above_numbers = all(is_number(cell) for row in head[index + 1 :] for cell in row.cells)
    set_apart = index <= _MOST_TITLES and head[index].line > head[index - 1].line + 1
    return all(
        is_comment(title.cells[0])
        or _filled(title) < len(head[index].cells)
        or ((above_numbers or set_apart) and not is_number(title.cells[0]))
        for title in head[:index]
    )


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))
