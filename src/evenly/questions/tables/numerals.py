"""A column of numbers or truth values is the same in two tables, however each file writes it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch
from evenly.counting.coding import Coding
from evenly.counting.kinds import Family, rows_of
from evenly.counting.numbering import number_keys
from evenly.counting.summary import KeyedRows
from evenly.inputs.groups import Rows

_TRUTHS = ("true", "false")
_EXACT = 10**15
_ONES = np.frombuffer(bytes.maketrans(b"0123456789", b"1" * 10), np.uint8)
_SPACERS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_OTHER_MARK = {".": ",", ",": "."}
# Of shapes, by the decimal mark.
# Neither 007 nor a whole part too long for a float is a number: they are IDs.
_NUMBER = {
    mark: re.compile(
        rf"[+-]?((0|1[01]{{0,14}}|1[01]{{0,2}}([{other}{_SPACERS}]11[01]){{1,4}})?"
        rf"([{mark}][01]+)?(?<=[01])(e[+-][01]{{1,3}}|e[01]{{1,2}})?|inf(inity)?)"
    ).fullmatch
    for mark, other in _OTHER_MARK.items()
}


def as_numbers(first: Rows, second: Rows) -> tuple[Rows, Rows] | None:
    """None unless both columns hold only numbers and truth values, or text that spells them."""
    if not (ours := _written(first)) or not (theirs := _written(second)):
        return None
    one, other = _parsed(first, ours.mark(theirs)), _parsed(second, theirs.mark(ours))
    if (is_narrow := _are_float32(one)) == _are_float32(other):
        return one, other
    return (one, _as_float32(other)) if is_narrow else (_as_float32(one), other)


def number_reader(ours: Rows, theirs: Rows) -> Callable[[KeyedRows], Array] | None:
    """The same for one column, judged by the first rows of each. Other cells stay as they are."""
    if not (own := _written(ours)) or not (other := _written(theirs)):
        return None
    return partial(_read_cells, own.mark(beside=other), _are_float32(theirs))


def _read_cells(mark: str, narrow: bool, rows: KeyedRows) -> Array:
    if rows.kind.family is Family.OBJECT and _are_decimals(rows):
        return np.where(np.isnan(floats := _cast(rows)), labels_of(rows), floats)
    if rows.kind.family is not Family.TEXT or not rows.kind.width:
        return labels_of(rows)
    shapes, numbers = _numbered_shapes(rows.keys)
    fits = np.array([shape in _TRUTHS or bool(_NUMBER[mark](shape)) for shape in shapes])[numbers]
    if not fits.any():
        return labels_of(rows)
    floats = _floats_of(mark, replace(rows, keys=rows.keys[fits]))
    if narrow:
        fractions = floats != np.floor(floats)
        floats[fractions] = floats[fractions].astype(np.float32)
    if fits.all():
        return floats
    cells = labels_of(rows)
    cells[fits] = floats
    return cells


def labels_of(rows: KeyedRows) -> Array:
    """As floats only if they are integers that a float holds exactly."""
    column = rows.column()
    if rows.kind.family is Family.INTEGER and (abs(floats := _cast(rows)) < _EXACT).all():
        return floats
    return np.fromiter(rows_of(column), object, len(column))


@dataclass
class _Written:
    rows: Rows
    marks: list[str]
    """The decimal marks under which all its text is numbers."""
    shapes: set[str]

    @property
    def is_doubtful(self) -> bool:
        """As are 1,500 and 1.500."""
        return len(self.marks) == 2 and bool({".", ","} & set("".join(self.shapes)))

    def mark(self, beside: "_Written") -> str:
        if not self.is_doubtful:
            return self.marks[0]
        used = "." if "." in "".join(self.shapes) else ","
        return _OTHER_MARK[used] if self._has_thousands(beside) else used

    def _has_thousands(self, beside: "_Written") -> bool:
        """The other table settles it. Failing that, 900 stands beside thousands, not decimals."""
        if beside.is_doubtful:
            return any(map(str.isdecimal, self.shapes | beside.shapes))
        numbers = _parsed(beside.rows, beside.marks[0])()
        return any((abs(_cast(rows)) >= 1000).any() for rows in numbers)


def _written(column: Rows) -> _Written | None:
    marks, shapes = [".", ","], set()
    for rows in column():
        if rows.kind.family is Family.TEXT:
            # The first cell alone shows most text to be no number.
            for cells in (rows.keys[:1], rows.keys):
                shapes |= _shapes_of(cells).difference(_TRUTHS)
                if not (marks := [mark for mark in marks if all(map(_NUMBER[mark], shapes))]):
                    return None
        elif rows.kind.family in (Family.INTEGER, Family.LONG):
            shapes.add("1")
        elif rows.kind.family is not Family.FRACTION and not _are_decimals(rows):
            return None
    return None if _are_versions(shapes, marks[0]) else _Written(column, marks, shapes)


def _are_versions(shapes: set[str], mark: str) -> bool:
    """No program writes decimals as both 1.9 and 1.10."""
    endings = set(filter(str.isdecimal, (shape.partition(mark)[2] for shape in shapes)))
    shortest = min(map(len, endings), default=0)
    return any(len(ending) > shortest and ending.endswith("0") for ending in endings)


def _shapes_of(cells: Array) -> set[str]:
    return set(_numbered_shapes(cells)[0]) if cells.size else {""}


def _numbered_shapes(cells: Array) -> tuple[list[str], IntArray]:
    """Each distinct cell in lower case, with 1 for every digit but a leading or trailing 0."""
    shapes, rows = _ONES[cells], np.arange(len(cells))
    leading = np.where(np.isin(cells[:, 0], list(b"+-")), min(1, cells.shape[1] - 1), 0)
    for place in (leading, -1):
        shapes[rows, place] = np.minimum(shapes[rows, place], cells[rows, place])
    numbers, examples = number_keys(shapes)
    return [row.tobytes().decode(errors="replace").lower() for row in shapes[examples]], numbers


def _are_decimals(rows: KeyedRows) -> bool:
    return rows.kind.family is Family.OBJECT and all(
        label is None or (isinstance(label, Decimal) and abs(label) < _EXACT)
        for label in rows.column()
    )


def _converted(column: Rows, floats_of: dict[Family, Callable[[KeyedRows], Array]]) -> Rows:
    def read() -> Iterator[KeyedRows]:
        coding = Coding(None)
        for rows in column():
            if convert := floats_of.get(rows.kind.family):
                yield from coding.split(Batch((convert(rows),), rows.counts))
            else:
                yield rows

    return read


def _parsed(column: Rows, mark: str) -> Rows:
    return _converted(column, {Family.TEXT: partial(_floats_of, mark), Family.OBJECT: _cast})


def _as_float32(column: Rows) -> Rows:
    return _converted(column, {Family.FRACTION: partial(_cast, dtype=np.float32)})


def _cast(rows: KeyedRows, dtype: type = float) -> Array:
    return np.array(rows.column(), dtype)


def _floats_of(mark: str, rows: KeyedRows) -> Array:
    text = np.ascontiguousarray(rows.keys).view(f"S{rows.kind.width}")[:, 0]
    data, separators = text.tobytes(), _SPACERS + _OTHER_MARK[mark]
    for separator in filter(data.__contains__, map(str.encode, separators)):
        text = np.strings.replace(text, separator, b"")
    if mark == ",":
        text = np.strings.replace(text, b",", b".")
    for initials, digit in ((b"tT", b"1"), (b"fF", b"0")):
        text = np.where(np.isin(rows.keys[:, 0], list(initials)), digit, text)
    with np.errstate(over="ignore"):
        return text.astype(float)


def _are_float32(column: Rows) -> bool:
    """Whether every fraction is one, and some fill its 24 bits, as 0.5 does not."""
    fills = False
    for rows in column():
        if rows.kind.family is Family.FRACTION:
            if (rows.keys % 2**29).any():
                return False
            fills = fills or bool((rows.keys % 2**37).any())
    return fills
