"""Weights from a file: a JSON object or list, or a table whose last column holds them."""

import math
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain
from os import PathLike, fspath
from typing import Any, NamedTuple

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.labels import integers_or_text
from evenly.counting.kinds import rows_of
from evenly.inputs.files.cells import (
    GROUPED,
    doubtful_mark,
    means_missing,
    trimmed,
    with_decimal_point,
)
from evenly.inputs.files.file import File
from evenly.inputs.files.json_document import Document
from evenly.inputs.files.options import Options
from evenly.inputs.files.read import formats_of
from evenly.inputs.files.source import Files
from evenly.inputs.files.totals import may_name_totals

_OPTIONS = Options(
    whole_rows=True, advice="save the weights as UTF-8 text, with a label and a weight on each line"
)
_ROUNDING_OF_TOTALS = 0.01
_GROUPED_WITH_DECIMALS = re.compile(rf"(?P<whole>{GROUPED.pattern})(?!(?P=mark))[.,](?P<part>\d+)")

_Entry = tuple[Sequence[Hashable], Callable[[], str]]
"""A label's cells and then its weight, with their place."""


class WeightTable(NamedTuple):
    labels: list[Hashable] | None
    """None for 0..n-1."""
    weights: list[float]
    top_of: str
    """The file's name, if its first row could be a header such as colour,2024."""


def read_weights(path: str | PathLike[str]) -> WeightTable:
    path = fspath(path)
    formats, name = formats_of([path]), words.printable(path)
    top: list[str] = []  # Filled with the first row of a table, unless that is a header.
    entries = _in_json(path) if formats[path] == "json" else _in_table(formats, top)
    labels, written, weights = list[Hashable](), list[Any](), list[float]()
    for (*label, cell), place in entries:
        weight = parse_weight(_in_plain_digits(cell) if isinstance(cell, str) else cell)
        if weight is None or not 0 <= weight < math.inf:
            raise InputError(
                f"the weight {words.label(cell)} at {place()} is not a number of 0 or more; "
                "each row must end with its weight"
            )
        labels.append(label[0] if len(label) == 1 else tuple(label))
        written.append(cell)
        weights.append(weight)
    if 0 < labels.count(()) < len(labels):
        raise InputError(f"some weights in {name} have no label")
    _refuse_doubtful_marks([cell for cell in written if isinstance(cell, str)], name)
    _refuse_numbered_columns(top, labels, name)
    _refuse_totals(labels, weights, name)
    if set(map(type, labels)) == {str}:
        labels = integers_or_text(list(map(str, labels)))
    # Years and the like name columns. Fractions and percentages do not.
    in_doubt = top and str(written[0]).isdecimal()
    return WeightTable(None if () in labels else labels, weights, name if in_doubt else "")


def _in_json(path: str) -> Iterator[_Entry]:
    document = Document(file := File(path, "json", _OPTIONS))
    try:
        items = list(chain.from_iterable(document.pieces()))
    except InputError as error:
        raise InputError(f"cannot read the weights: {error}") from None
    for row, item in enumerate(items):
        if document.is_mapping:
            yield (trimmed(item[0]), item[1]), partial(file.key, item[0])
        else:
            yield (item,), partial(file.index, 0, row)


def _in_table(formats: dict[str, str], top: list[str]) -> Iterator[_Entry]:
    def is_header(cells: list[str]) -> bool:
        if not (found := _is_header(cells)):
            top.extend(cells)
        return found

    for batch in Files(formats, replace(_OPTIONS, header=is_header)).batches():
        columns = batch.columns if batch.counts is None else (*batch.columns, batch.counts)
        for row, cells in enumerate(zip(*map(rows_of, columns), strict=True)):
            yield cells if len(cells) > 1 else _cells_of(cells[0]), partial(batch.place, row)


def _refuse_numbered_columns(top: list[str], labels: list[Hashable], name: str) -> None:
    """pandas heads unnamed columns 0, 1, ..., which is data only above more integer labels."""
    if top != list(map(str, range(len(top) or 1))) or len(labels) == 1:
        return
    firsts = (label[0] if label and isinstance(label, tuple) else label for label in labels[1:])
    if not any(str(first).lstrip("-").isdecimal() for first in firsts):
        raise InputError(
            f"{words.label(','.join(top))} at the top of {name} could be a weight, or a header as "
            "pandas writes it: if it is a header, remove it; if not, put a row of names above it"
        )


def _refuse_totals(labels: list[Hashable], weights: list[float], name: str) -> None:
    if len(weights) <= 2:
        return
    label = labels[weights.index(heaviest := max(weights))]
    is_sum = math.isclose(2 * heaviest, sum(weights), rel_tol=_ROUNDING_OF_TOTALS)
    if is_sum and may_name_totals(label):
        raise InputError(f"{words.label(label)} in {name} is a row of totals; remove it")


def _is_header(cells: list[str]) -> bool:
    """A name stands above the weights, or the 0, 1, ... that pandas gives unnamed columns."""
    last = str(_cells_of(cells[0])[-1]) if len(cells) == 1 else "".join(cells[-1:])
    numbered = cells == ["", *map(str, range(len(cells) - 1))]
    return numbered or (
        last[:1].isalpha() and parse_weight(last) is None and not means_missing(last)
    )


def _in_plain_digits(cell: str) -> str:
    """Without thousands separators or a decimal comma. A lone . or , is read as a decimal mark."""
    if both := _GROUPED_WITH_DECIMALS.fullmatch(cell):
        return f"{both['whole'].replace(both['mark'], '')}.{both['part']}"
    if not (grouped := GROUPED.fullmatch(cell)):
        number = cell.rstrip("% \u00a0\u202f")
        return with_decimal_point(number) + cell[len(number) :]
    return cell.replace(grouped["mark"], "." if doubtful_mark(cell) else "")


def _decimal_mark(cell: str) -> str | None:
    found = re.search(r"([.,])[^.,]*$", cell)
    return found[1] if found and not GROUPED.fullmatch(cell) else None


def _refuse_doubtful_marks(cells: list[str], name: str) -> None:
    """1.500 beside 900 is 1.5 or 1500. Beside 0.25, or only its like, there is no doubt."""
    marks = set(filter(None, map(doubtful_mark, cells)))
    others = [cell for cell in cells if cell != "0" and not doubtful_mark(cell)]
    for mark in sorted(marks):
        if mark not in map(_decimal_mark, others) and (others or len(marks) > 1):
            cell = next(cell for cell in cells if doubtful_mark(cell) == mark)
            raise InputError(
                f"the weight {words.label(cell)} in {name} may hold a thousands separator or a "
                f"decimal mark; write {cell.replace(mark, '')} or {cell.replace(mark, '.')}0"
            )


def parse_weight(cell: Any) -> float | None:
    """A number such as 5, 0.25, 1e-5, 1/3 or 95%; otherwise None."""
    try:
        if not isinstance(cell, str):
            return float(cell)
        if cell.rstrip().endswith("%"):
            return float(cell.rstrip()[:-1]) / 100
        return float(Fraction(cell) if "/" in cell else cell)
    except (ValueError, TypeError, ArithmeticError):
        return None


def _cells_of(row: Hashable) -> Sequence[Hashable]:
    """A row of numbers, a line such as a=5 or "a 5", or a bare weight."""
    if isinstance(row, str) and row.strip():
        return [cell.strip() for cell in row.rsplit("=" if "=" in row else None, 1)]
    return row if isinstance(row, tuple) else [row]
