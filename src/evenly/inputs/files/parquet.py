"""Parquet, with each column's type kept."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.inputs.files.file import File
from evenly.inputs.files.streams import CHUNK_BYTES, seekable
from evenly.inputs.frames import stored_batch

_BATCH_ROWS = 1 << 20
_TEXT = (pa.string(), pa.large_string(), pa.string_view())
_BYTES_A_LABEL = 3
_PANDAS_INDEX = "__index_level_"


def batches(file: File) -> Iterator[Batch]:
    with seekable(file) as stream:
        try:
            yield from _batches(file, stream)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(
                f"{file.name} is not a Parquet file, or is damaged ({str(error).strip()})"
            ) from None


def _batches(file: File, stream: Any) -> Iterator[Batch]:
    table = _opened(stream)
    if not table.metadata.num_rows:
        return
    names = table.schema_arrow.names
    pandas_index = [index for index, name in enumerate(names) if name.startswith(_PANDAS_INDEX)]
    chosen = file.choose(names, row_names=pandas_index).map(names.__getitem__)
    if any(names.count(name) > 1 for name in chosen.all):
        raise InputError(f"{file.name} has several columns of one name; rename them")
    marks = (table.schema_arrow.field(name).metadata or {} for name in chosen.all)
    if any(mark.get(b"ARROW:extension:name", b"").startswith(b"pandas.") for mark in marks):
        try:
            # Without these types, a period would be read as its bare ordinal.
            import_module("pandas.core.arrays.arrow.extension_types")
        except ImportError:
            raise InputError(
                f"{file.name} holds pandas periods or intervals; install pandas to read them"
            ) from None
    sizes = _bytes_of_columns(table.metadata)
    # Few labels are stored as indices, and are far quicker to count if they stay so.
    labels = [
        name
        for name in chosen.all
        if table.schema_arrow.field(name).type in _TEXT
        and sizes[name] <= _BYTES_A_LABEL * table.metadata.num_rows
    ]
    file.announce(sum(sizes[name] for name in chosen.all if name not in labels))
    table = _opened(stream, table.metadata, labels)
    done = 0
    for rows in table.iter_batches(_BATCH_ROWS, columns=chosen.all, use_threads=False):
        rows.validate(full=True)
        yield stored_batch(chosen.map(rows.column), partial(_row, file, done), file.options.rules)
        done += len(rows)
        file.report(done, table.metadata.num_rows)


def _opened(stream: Any, metadata: Any = None, as_indices: list[str] | None = None) -> Any:
    return pyarrow.parquet.ParquetFile(
        stream,
        metadata=metadata,
        read_dictionary=as_indices,
        buffer_size=CHUNK_BYTES,
        pre_buffer=False,
        page_checksum_verification=True,
    )


def _bytes_of_columns(metadata: Any) -> Counter[str]:
    sizes = Counter[str]()
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            sizes[chunk.path_in_schema] += chunk.total_uncompressed_size
    return sizes


def _row(file: File, start: int, row: int) -> str:
    return f"row {start + row + 1} of {file.name}"
