"""The counts file: Parquet with a `value` and a `count` column. docs/counts.md gives the layout."""

import json
import os
import zlib
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.core.atomic import replacing
from evenly.core.batch import Column, index_place
from evenly.core.columns import arrow_numbers, holds_times
from evenly.core.errors import InputError
from evenly.core.label_json import basic_to_json, from_json, is_short_integer
from evenly.counting.labels import labels_in
from evenly.counting.rows import total
from evenly.counting.text import Text
from evenly.inputs.arrow import arrow_column
from evenly.inputs.values import count_column_of, list_column, missing_in

if TYPE_CHECKING:
    import pyarrow as pa

FORMAT = 1

_KEY = b"evenly.counts"
_MAGIC = b"PAR1"


def is_counts_file(path: str | os.PathLike[str]) -> bool:
    """Whether this is a Parquet file that says it holds counts. Pipes are left unread."""
    with suppress(OSError, ValueError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                if file.read(len(_MAGIC)) == _MAGIC:
                    import pyarrow.parquet as pq

                    return _KEY in (pq.read_metadata(file).metadata or {})
    return False


def save(path: Path, labels: Column, counts: IntArray, implied_domain: int | None) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    values, encoding = _encoded(labels)
    about = {
        "format": FORMAT,
        "encoding": encoding,
        "samples": total(counts),
        "implied_domain": implied_domain,
    }
    about["check"] = _check(about, values.type)
    columns = [values, arrow_numbers(counts)]
    table = pa.Table.from_arrays(columns, ["value", "count"], metadata={_KEY: json.dumps(about)})
    with replacing(path) as file:
        pq.write_table(
            table, file, compression="zstd", use_dictionary=["count"], write_page_checksum=True
        )


def load(path: Path) -> tuple[Column, IntArray, int | None]:
    """The counts, and the domain that their raw format implied."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    name = words.printable(str(path))
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error
    try:
        with file:
            parquet = pq.ParquetFile(file, page_checksum_verification=True)
            about = json.loads(parquet.metadata.metadata[_KEY])
            if about["format"] <= FORMAT:
                return *_decoded(parquet.read(use_threads=False), about), about["implied_domain"]
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{name} is damaged, or is not a counts file") from error
    raise InputError(
        f"{name} has counts format {about['format']}, from a later version of evenly; this one "
        f"reads format {FORMAT}. Upgrade evenly to read it"
    )


def _encoded(column: Column) -> tuple["pa.Array", str]:
    import pyarrow as pa

    if isinstance(column, np.ndarray) and column.shape[1:] != (1,) and not holds_times(column):
        numbers: Array = column.astype(np.uint64) if column.dtype.kind == "u" else column
        flat = arrow_numbers(numbers.ravel())
        if column.ndim == 1:
            return flat, "plain"
        return pa.FixedSizeListArray.from_arrays(flat, column.shape[1]), "plain"
    if not isinstance(column, list | np.ndarray):
        return column, "plain"
    labels: list[Any] = labels_in((column,))
    if all(isinstance(label, bytes) for label in labels):
        return Text.of_bytes(labels).to_arrow(binary=True), "plain"
    if all(isinstance(label, str) or is_short_integer(label) for label in labels):
        with suppress(UnicodeError):
            return Text.of_bytes([str(label).encode() for label in labels]).to_arrow(), "plain"
    cells = [json.dumps(basic_to_json(label, _null)).encode() for label in labels]
    return Text.of_bytes(cells).to_arrow(), "json"


def _decoded(table: "pa.Table", about: dict[str, Any]) -> tuple[Column, IntArray]:
    counts = count_column_of(arrow_column(table["count"], index_place), index_place)
    if total(counts) != about["samples"] or about["check"] != _check(about, table["value"].type):
        raise ValueError("the counts do not match the file's own description")
    labels: Column = arrow_column(table["value"], index_place)
    if about["encoding"] == "json":
        cells = [from_json(json.loads(cell)) for cell in table["value"].to_pylist()]
        labels = cells if missing_in(cells).any() else list_column(cells, index_place)
    return labels, counts


def _check(about: dict[str, Any], kind: "pa.DataType") -> int:
    """Parquet's checksums leave out its footer, where one bit turns 2^64 - 1 into -1."""
    cell, width = getattr(kind, "value_type", kind), getattr(kind, "list_size", 1)
    fields = [about["encoding"], about["implied_domain"] or 0, cell, width]
    return zlib.crc32(" ".join(map(str, fields)).encode())


def _null(label: Hashable) -> None:
    """A missing value is JSON's null. No other type can be saved."""
    if label is None:
        return
    raise InputError(
        f"cannot save the {type(label).__name__} {words.label(label)}: a counts file holds "
        "numbers, text, bytes, UUIDs and tuples of those"
    )
