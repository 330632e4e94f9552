"""Parsed JSON items as batches: objects, lists with columns, or bare values."""

import json
from functools import partial
from itertools import chain
from typing import Any

from evenly.core import words
from evenly.core.batch import Batch, Place
from evenly.core.errors import InputError
from evenly.inputs import frames
from evenly.inputs.files import cells
from evenly.inputs.files.file import File
from evenly.inputs.missing import Rules
from evenly.inputs.roles import Roles

KEYS_FROM = 1000
"""The items whose keys are the columns."""
_DEEPEST = 32
_NESTED = {list, dict}


def _exact_number(text: str) -> int | float:
    """An integer written as 7.0 must not be rounded."""
    whole, point, rest = text.partition(".")
    return int(whole) if point and not rest.strip("0") else float(text)


loads = partial(json.loads, parse_float=_exact_number)


def too_deep(place: str) -> InputError:
    return InputError(f"{place} nests too deeply, or has too long a number")


def chosen_keys(file: File, first: list[Any]) -> Roles[Any] | None:
    """The keys or indices to read from items like these, or None to take each item whole."""
    if isinstance(first[0], dict):
        objects = [item for item in first[:KEYS_FROM] if isinstance(item, dict)]
        names = list(dict.fromkeys(chain.from_iterable(objects)))
        part = "the start of " if len(first) >= KEYS_FROM else ""
        return file.choose(names, part=part).map(names.__getitem__)
    if isinstance(first[0], list) and any(file.options.columns):
        return file.choose(list(map(str, first[0])), named=False)
    file.refuse_columns()
    return None


def batch_of(file: File, keys: Roles[Any] | None, items: list[Any], place: Place) -> Batch:
    rules = file.options.rules
    if keys and file.options.reads_every_column:
        _refuse_late_keys(set(keys.all), items, place)
    columns = keys.read(partial(_field, items, place), rules) if keys else Roles((items,))
    return batch_of_columns(columns, place, rules)


def _refuse_late_keys(known: set[str], items: list[Any], place: Place) -> None:
    for row, item in enumerate(items):
        if type(item) is dict and not item.keys() <= known:
            raise InputError(
                f"{place(row)} has the key {words.label(min(item.keys() - known))}, but the "
                f"columns are those of the first {KEYS_FROM:,} items; move that item to the top"
            )


def _field(items: list[Any], place: Place, key: Any, lenient: bool) -> list[Any]:
    kind = dict if isinstance(key, str) else list
    values = []
    try:
        for item in items:
            if type(item) is not kind:
                raise LookupError
            values.append(None if lenient and kind is dict and key not in item else item[key])
    except LookupError:
        name = words.label(key if isinstance(key, str) else key + 1)
        raise InputError(f"{place(len(values))} has no value for column {name}") from None
    return values


def batch_of_columns(chosen: Roles[list[Any]], place: Place, rules: Rules) -> Batch:
    for counts in chosen.counts:
        for row, count in enumerate(counts):
            if type(count) is str:
                counts[row] = cells.parse_count(count, place(row), None)
    tidied = chosen.read(partial(_tidy, place), rules)
    return frames.batch_of(tidied, place, rules)


def _nests_too_deeply(values: list[Any]) -> bool:
    for _ in range(_DEEPEST):
        nested = (v.values() if type(v) is dict else v for v in values if type(v) in _NESTED)
        values = list(chain.from_iterable(nested))
        if _NESTED.isdisjoint(map(type, values)):
            return False
    return True


def _tidy(place: Place, values: list[Any], lenient: bool) -> list[Any]:
    """Strings follow the rules of a table's cells. In a column of objects, each is its text."""
    types = set(map(type, values))
    if types & _NESTED and _nests_too_deeply(values):
        row = next(row for row, value in enumerate(values) if _nests_too_deeply([value]))
        raise InputError(f"{place(row)} nests too deeply: the limit is {_DEEPEST} lists")
    if types - {type(None)} == {dict}:
        return [value if value is None else json.dumps(value, sort_keys=True) for value in values]
    if str not in types:
        return values
    values = [cells.trimmed(value) if type(value) is str else value for value in values]
    texts = (value for value in values if type(value) is str and value)
    are_markers = len(types - {type(None)}) > 1 and all(map(cells.means_missing, texts))
    if lenient:
        return [None if type(v) is str and (are_markers or not v) else v for v in values]
    if are_markers or "" in values:
        row = list(map(type, values)).index(str) if are_markers else values.index("")
        what = words.label(values[row]) if values[row] else "its text is empty"
        raise cells.missing_at(place(row), what)
    return values
