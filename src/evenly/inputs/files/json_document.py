"""A JSON list or mapping, parsed a piece at a time: whole, it takes up to 30 times its size."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.inputs.files import json_items, lines, streams
from evenly.inputs.files.file import File
from evenly.inputs.roles import Roles

Pairs = tuple[tuple[str, Any], ...]
"""A mapping's entries. A dict would drop a key that is listed twice."""

_FEWEST_ROWS_OF_A_SERIES = 32
_MOST_ROWS_FILTERED = 1000
"""For each row that a filter has kept, if their numbers are still to look like an index."""
_PIECE_BYTES = 1 << 20
_STEPS = np.zeros(256, np.int8)
_STEPS[list(b"[{")], _STEPS[list(b"]}")] = 1, -1
_IS_MARK = np.isin(np.arange(256), list(b'"[]{},'))


def batches(file: File) -> Iterator[Batch]:
    document, keys, start = Document(file), None, 0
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
            keys = keys if start else json_items.chosen_keys(file, items)
            yield json_items.batch_of(file, keys, items, partial(file.index, start))
        start += len(items)


class Document:
    def __init__(self, file: File) -> None:
        self._file = file
        self.data = bytearray()
        for text, _, _ in lines.text_chunks(file):
            self.data += text
            streams.check_fits(file, len(self.data))
        if not (first := re.search(rb"[^ \t\n]", self.data)):
            raise file.no_values()
        self._start, self._opener = first.start(), bytes(first[0])
        self.is_mapping = self._opener == b"{"

    def pieces(self) -> Iterator[Any]:
        """Lists of consecutive items or, of a mapping, `Pairs`."""
        start = self._start
        if self._opener not in b"[{":
            self._parse(self.data[start : start + _PIECE_BYTES].decode(errors="ignore"), start)
            raise InputError(f"{self._file.name} must hold a JSON list or mapping")
        while start < len(self.data):
            text = self._piece_at(start)
            end = start + len(text)
            closer = b"}" if self.is_mapping else b"]"
            items = self._parse((text + closer if end < len(self.data) else text).decode(), start)
            if items:
                yield items
            elif start > self._start or end < len(self.data):
                raise self._invalid("A comma with no value", start)
            start = end

    def _piece_at(self, start: int) -> bytes:
        """Whole items, with the opening bracket in place of the comma before them."""
        for size in (_PIECE_BYTES, lines.LONGEST_LINE):
            text = self._opener + self.data[start + 1 : start + size]
            if start + size >= len(self.data):
                return text
            if (cut := _last_outer_comma(text)) > 0:
                return text[:cut]
        raise InputError(
            f"an item at {self._line_of(start)} is longer than the limit of "
            f"{lines.LONGEST_LINE >> 20} MiB; the outermost list or mapping must hold the values"
        )

    def _parse(self, text: str, start: int) -> Any:
        pairs = tuple if self.is_mapping else None
        try:
            return json_items.loads(text, object_pairs_hook=pairs)
        except json.JSONDecodeError as error:
            raise self._invalid(error.msg, start + len(text[: error.pos].encode())) from None
        except (RecursionError, ValueError):
            raise json_items.too_deep(self._file.name) from None

    def _invalid(self, cause: str, at: int) -> InputError:
        column = len(self.data[self.data.rfind(b"\n", 0, at) + 1 : at].decode()) + 1
        fault = f"{self._line_of(at)} is not valid JSON: {cause} at character {column}"
        if cause == "Extra data":
            return self._file.refusal(fault, "for one value a line, pass --format jsonl")
        return InputError(fault)

    def _line_of(self, at: int) -> str:
        return self._file.line(self.data.count(b"\n", 0, at) + 1)


def _last_outer_comma(text: bytes) -> int:
    """Where the last comma of the outermost list or mapping is, or -1."""
    if not any(text.find(mark, 1) > 0 for mark in b'"[{'):
        return text.rfind(b",")
    codes = np.frombuffer(text.replace(b"\\\\", b"  ").replace(b'\\"', b"  "), np.uint8)
    places = np.flatnonzero(_IS_MARK.take(codes))
    marks = codes[places]
    unquoted = ~np.logical_xor.accumulate(marks == ord('"'))
    depths = np.where(unquoted, _STEPS.take(marks), 0).cumsum(dtype=np.int32)
    # Past the closing bracket, too, so that the parser gets to name what follows it.
    return int(places[unquoted & (depths <= 1) & (marks == ord(","))].max(initial=-1))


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
    fills_domain = (domain := file.options.domain) is not None and entries == domain.size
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
        return file.key(pairs[row][0])

    for row, (_, count) in enumerate(pairs):
        if isinstance(count, tuple | list):
            raise InputError(f"{place(row)} must hold a count, but holds a list or a mapping")
    if any(file.options.columns):
        chosen = file.choose(["key", "value"])
    else:
        chosen, file.how = Roles(values=(0,), counts=(1,)), "as a mapping of counts"
    columns = chosen.map(lambda side: [pair[side] for pair in pairs])
    return json_items.batch_of_columns(columns, place, file.options.rules)
