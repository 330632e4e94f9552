"""JSON and JSON Lines. Python's parser keeps integers of any size exact."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice, pairwise
from typing import Any

from evenly.core import words
from evenly.core.batch import Batch, Place
from evenly.core.errors import InputError
from evenly.inputs.files import cells, lines
from evenly.inputs.files.file import File
from evenly.inputs.files.json_document import Document, Pairs, exact_number, too_deep
from evenly.inputs.files.lines import Block
from evenly.inputs.frames import cells_of
from evenly.inputs.missing import ADVICE, Rules
from evenly.inputs.roles import Roles, as_batch

Picker = Callable[[list[Any], Place], Batch]

_KEYS_FROM = 1000
_FIRST_LINES = 4 * _KEYS_FROM
_DEEPEST = 32
_LARGE_BLOCK = 1 << 16
_FEWEST_ROWS_OF_A_SERIES = 32
_MOST_ROWS_FILTERED = 1000
"""For each row that a filter has kept, if their numbers are still to look like an index."""


def json_batches(file: File) -> Iterator[Batch]:
    document = Document(file)
    pick = None
    start = 0
    for items in document.pieces():
        if document.is_mapping:
            if not (start or any(file.options.columns)) and _could_be_series(file, document, items):
                raise InputError(
                    f"{file.name} could hold counts, or samples by row number as pandas' to_json "
                    "writes them; pass --count-column 2 for counts, and for samples pass "
                    "--column 2 or save a JSON list"
                )
            yield _mapping_batch(file, items)
        else:
            pick = pick or _picker(file, items)
            yield pick(items, partial(file.index, start))
        start += len(items)


def _could_be_series(file: File, document: Document, pairs: Pairs) -> bool:
    """pandas writes samples as a mapping from row numbers, which counts of 0..n-1 look like."""
    by_pandas = b'": ' not in document.data[:1000]  # It puts no space after a colon.
    is_short = len(pairs) < _FEWEST_ROWS_OF_A_SERIES
    if len(pairs) < 2 or (is_short and not by_pandas):
        return False
    if not all(key.isdecimal() and len(key) < 19 for key, _ in pairs):
        return False
    keys, values = [int(key) for key, _ in pairs], [value for _, value in pairs]
    in_order = keys == list(range(len(keys)))
    if not set(map(type, values)) <= {int, float}:
        return in_order
    entries = document.data.count(b":")
    fills_domain = entries == file.options.domain_size
    # As the numbers of value_counts() do.
    descend = values[0] > values[-1] and all(a >= b for a, b in pairwise(values))
    if is_short:
        return in_order and not (descend or fills_domain)
    if fills_domain and (max(values) > entries or not by_pandas):
        return False
    return in_order or (by_pandas and not descend and max(keys) < _MOST_ROWS_FILTERED * entries)


def _mapping_batch(file: File, pairs: Pairs) -> Batch:
    """A mapping is a table of two columns: by default, values and their counts."""

    def place(row: int) -> str:
        return f"key {words.label(pairs[row][0])} of {file.name}"

    for row, (_, count) in enumerate(pairs):
        if isinstance(count, tuple | list):
            raise InputError(f"{place(row)} must hold a count, but holds a list or a mapping")
    columns = [[key for key, _ in pairs], [count for _, count in pairs]]
    if any(file.options.columns):
        return _batch(
            file.choose(["key", "value"]).map(columns.__getitem__), place, file.options.rules
        )
    file.how = "as a mapping of counts"
    return _batch(Roles((columns[0],), counts=(columns[1],)), place, file.options.rules)


def jsonl_batches(file: File) -> Iterator[Batch]:
    pick, rows, last = None, 0, None
    fields: Roles[tuple[str, set[type]]] | None = None

    def parse(block: Block) -> tuple[Block, Batch | None]:
        if fields is None or len(block.data) < _LARGE_BLOCK:
            return block, None
        from evenly.inputs.files import fast_rows

        return block, fast_rows.parse_objects(fields, block, file.line, file.options.rules)

    blocks = _with_short_start(lines.blocks(file))
    for block, batch in (lines.map_ahead if file.stored_bytes else map)(parse, blocks):
        if batch is None:
            numbers, items = _parse_block(file, block)
            file.skipped["empty row"] += block.line_count - len(items)
            if not items:
                continue
            if pick is None:
                pick, fields = _picker(file, items), _fields(file, items)
            batch, last = pick(items, partial(_line_of, file, numbers)), items[-1]
        rows += len(batch)
        yield batch
    wants_rows = file.options.whole_rows or any(file.options.columns)
    if rows == 1 and isinstance(last, list) and not wants_rows:
        raise file.refusal(
            f"{file.name} is one JSON list, not a value a line", "pass --format json"
        )


def _with_short_start(blocks: Iterator[Block]) -> Iterator[Block]:
    """Python parses the first block, to learn the keys and their types."""
    for first in islice(blocks, 1):
        if first.line_count > 2 * _FIRST_LINES:
            [rest] = lines.starting_at(first.first_line + _FIRST_LINES, iter([first]))
            yield Block(first.data[: -len(rest.data)], first.first_line, _FIRST_LINES)
            yield rest
        else:
            yield first
    yield from blocks


def _fields(file: File, first: list[Any]) -> Roles[tuple[str, set[type]]] | None:
    """If the items are objects, the chosen keys with the types that they hold so far."""
    if not all(isinstance(item, dict) for item in first):
        return None
    return _keys(file, first).map(lambda key: (key, {type(item.get(key)) for item in first}))


def _keys(file: File, first: list[Any]) -> Roles[str]:
    objects = [item for item in first[:_KEYS_FROM] if isinstance(item, dict)]
    names = list(dict.fromkeys(key for item in objects for key in item))
    return file.choose(names).map(names.__getitem__)


def _line_of(file: File, numbers: list[int], row: int) -> str:
    return file.line(numbers[row])


def _parse_block(file: File, block: Block) -> tuple[list[int], list[Any]]:
    """The numbers of the lines that are not blank, and their values."""
    texts = {
        line: text for line, text in enumerate(block.lines(), block.first_line) if text.strip()
    }
    try:
        items = json.loads(f"[{','.join(texts.values())}]", parse_float=exact_number)
    except (RecursionError, ValueError):
        items = []
    if len(items) != len(texts):
        items = [_parse_line(file, line, text) for line, text in texts.items()]
    return list(texts), items


def _parse_line(file: File, line: int, text: str) -> Any:
    try:
        return json.loads(text, parse_float=exact_number)
    except json.JSONDecodeError as error:
        raise file.refusal(
            f"{file.line(line)} is not valid JSON: {error.msg} at character {error.colno}",
            "for one document on many lines, pass --format json",
        ) from None
    except (RecursionError, ValueError):
        raise too_deep(file.line(line)) from None


def _picker(file: File, first: list[Any]) -> Picker:
    """How to get a batch from items like these: objects, lists with columns, or bare values."""
    keys: Roles[Any]
    rules = file.options.rules
    if isinstance(first[0], dict):
        keys = _keys(file, first)
    elif isinstance(first[0], list) and any(file.options.columns):
        keys = file.choose(list(map(str, first[0])), named=False)
    else:
        file.refuse_columns()
        return lambda items, place: _batch(Roles((items,)), place, rules)
    return lambda items, place: _batch(
        keys.read(partial(_field, items, place), rules), place, rules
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


def _batch(chosen: Roles[list[Any]], place: Place, rules: Rules) -> Batch:
    for counts in chosen.counts:
        for row, count in enumerate(counts):
            if type(count) is str:
                counts[row] = cells.parse_count(count, place(row), None)
    read = chosen.read(
        lambda values, lenient: cells_of(_tidy(values, place, lenient), place, lenient), rules
    )
    return as_batch(read, place, rules)


def _nests_too_deeply(values: list[Any]) -> bool:
    for _ in range(_DEEPEST):
        values = list(chain.from_iterable(value for value in values if type(value) is list))
        if list not in set(map(type, values)):
            return False
    return True


def _tidy(values: list[Any], place: Place, lenient: bool) -> list[Any]:
    """Strings follow the rules of a table's cells."""
    types = set(map(type, values))
    if list in types and _nests_too_deeply(values):
        row = next(row for row, value in enumerate(values) if _nests_too_deeply([value]))
        raise InputError(f"{place(row)} nests too deeply: the limit is {_DEEPEST} lists")
    if str not in types:
        return values
    values = [cells.trimmed(value) if type(value) is str else value for value in values]
    texts = (value for value in values if type(value) is str)
    are_markers = len(types - {type(None)}) > 1 and all(map(cells.means_missing, texts))
    if lenient:
        return [None if type(v) is str and (are_markers or not v) else v for v in values]
    if are_markers:
        row = [type(value) for value in values].index(str)
        raise InputError(f"{place(row)} has a missing value: {words.label(values[row])}; {ADVICE}")
    if "" in values:
        raise InputError(
            f"{place(values.index(''))} has a missing value: its text is empty; {ADVICE}"
        )
    return values
