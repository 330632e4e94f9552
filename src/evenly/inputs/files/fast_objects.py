"""Arrow's way through a large block of JSON Lines, as fast_rows.py is through a table."""

from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json

from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.inputs.files.fast_rows import has_empty, trimmed
from evenly.inputs.files.file import File
from evenly.inputs.files.lines import Block
from evenly.inputs.frames import stored_batch
from evenly.inputs.roles import Roles

_EXACT_FLOATS = 2**53


def _type_of(values: list[Any]) -> pa.DataType | None:
    """Integers that a float can hold are parsed as floats, since pandas may write 7 as 7.0."""
    present = [value for value in values if value is not None]
    types = set(map(type, present))
    if types == {int} and max(map(abs, present)) >= _EXACT_FLOATS:
        return pa.int64() if min(present) < 0 else pa.uint64()
    if types in ({int}, {float}, {int, float}):
        return pa.float64()
    return {str: pa.string(), bool: pa.bool_()}.get(types.pop()) if len(types) == 1 else None


def parse(file: File, keys: Roles[str], first: list[Any], block: Block) -> Batch | None:
    """The chosen fields must keep the types that they have in the `first` items."""
    objects = [item for item in first if isinstance(item, dict)]
    types = {key: _type_of([item.get(key) for item in objects]) for key in keys.all}
    if None in types.values() or any(types[key] == pa.string() for key in keys.counts):
        return None
    other_keys = "error" if file.options.reads_every_column else "ignore"
    with suppress(pa.ArrowInvalid, InputError):
        found = json.read_json(
            pa.BufferReader(block.data),
            json.ReadOptions(use_threads=False, block_size=len(block.data) + 1),
            json.ParseOptions(pa.schema(types), unexpected_field_behavior=other_keys),
        )
        found.validate(full=True)
        columns = keys.map(lambda key: _cells(found[key].chunk(0)))
        if found.num_rows == block.line_count and all(cells is not None for cells in columns.all):
            line, rules = block.first_line, file.options.rules
            return stored_batch(columns, lambda row: file.line(line + row), rules)
    return None


def _cells(cells: pa.Array) -> pa.Array | None:
    """None if a text is empty, or a number could be an integer that a float has rounded."""
    if cells.type == pa.string():
        return None if has_empty(cells := trimmed(cells)) else cells
    if cells.type == pa.float64():
        if (pc.max(pc.abs(cells)).as_py() or 0) >= _EXACT_FLOATS:
            return None
        with suppress(pa.ArrowInvalid):  # Some have fractions.
            return cells.cast(pa.int64())
    return cells
