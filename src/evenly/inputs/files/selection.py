"""Which of a table's columns the options mean."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from evenly.core import words
from evenly.core.errors import InputError
from evenly.inputs.files.file import File
from evenly.inputs.files.options import Key

_MOST_LISTED = 40


@dataclass(frozen=True)
class Selection:
    values: tuple[int, ...]
    unit: int | None = None
    count: int | None = None

    @property
    def indices(self) -> list[int]:
        """The values' columns, then the unit's, then the counts'."""
        return [index for index in (*self.values, self.unit, self.count) if index is not None]


def position(key: Key, width: int) -> int | None:
    """The index that a key means, if it can be a position."""
    text = str(key).strip()
    fits = text.isdecimal() and len(text) < 10 and 1 <= int(text) <= width
    return int(text) - 1 if fits else None


def matches(key: Key, names: Sequence[str]) -> list[int]:
    """The indices of the names that equal the key, exactly or else in another letter case."""
    if not isinstance(key, str):
        return []
    exact = [index for index, name in enumerate(names) if name == key]
    return exact or [index for index, name in enumerate(names) if _folded(name) == _folded(key)]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().removeprefix("# ").casefold())


def find(file: File, key: Key, names: Sequence[str], *, named: bool, noun: str = "column") -> int:
    found = matches(key, names) if named else []
    if len(found) > 1:
        raise InputError(
            f"{file.name} has {len(found)} {noun}s named {words.label(key)}; "
            f"choose one by its position, such as {found[0] + 1}"
        )
    index = found[0] if found else position(key, len(names))
    if index is None:
        raise InputError(
            f"{file.name} has no {noun} {words.label(key)}; its {noun}s are {listed(names)}"
        )
    return index


def listed(names: Sequence[str]) -> str:
    shown = [f"{words.label(name)} ({i})" for i, name in enumerate(names[:_MOST_LISTED], 1)]
    return ", ".join(shown) + (", ..." if len(names) > _MOST_LISTED else "")


def select(
    file: File,
    names: Sequence[str],
    *,
    named: bool = True,
    unused: Sequence[int] = (),
    row_names: Sequence[int] = (),
) -> Selection:
    """Resolve the options. Unless `named`, the names are only the first row's cells.

    `row_names` are the columns of an index. They are the values only beside counts alone.
    """
    options = file.options
    unit, count = (
        None if key is None else find(file, key, names, named=named)
        for key in (options.unit, options.count_column)
    )
    values = [find(file, key, names, named=named) for key in options.columns]
    if not values:
        values = sorted(set(range(len(names))) - {unit, count, *unused, *row_names})
        if not values and count is not None:
            values = sorted(set(row_names) - {unit, count})
        if not values:
            raise InputError(f"{file.name} has no column left to hold the values")
        if len(values) > 1 and not options.whole_rows:
            whole = ", or read each line as one value with --format lines"
            raise InputError(
                f"{file.name} has {len(names)} columns: {listed(names)}; choose with --column"
                + (whole if file.format in ("text", "csv", "tsv") else "")
            )
    selection = Selection(tuple(values), unit, count)
    if len(set(selection.indices)) < len(selection.indices):
        raise InputError(f"a column of {file.name} is chosen twice")
    titles = [words.label(name) if named else str(i) for i, name in enumerate(names, 1)]
    if len(names) > 1 or named:
        file.how = _described(selection, titles)
    return selection


def _described(selection: Selection, titles: list[str]) -> str:
    chosen = [titles[index] for index in selection.values]
    how = f"from column{'s' * (len(chosen) > 1)} {', '.join(chosen)}"
    if len(chosen) > 8:
        how = f"from {len(chosen)} columns"
    if selection.count is not None:
        how += f", counted by column {titles[selection.count]}"
    return how
