"""A JSON list or mapping, parsed a piece at a time: whole, it takes up to 30 times its size."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from evenly.core.errors import InputError
from evenly.inputs.files import lines
from evenly.inputs.files.file import File

Pairs = tuple[tuple[str, Any], ...]
"""A mapping's entries. A dict would drop a key that is listed twice."""

_PIECE_BYTES = 1 << 20
_STEPS = np.zeros(256, np.int8)
_STEPS[list(b"[{")], _STEPS[list(b"]}")] = 1, -1
_IS_MARK = np.isin(np.arange(256), list(b'"[]{},'))


def exact_number(text: str) -> int | float:
    """An integer written as 7.0 must not be rounded."""
    whole, point, rest = text.partition(".")
    return int(whole) if point and not rest.strip("0") else float(text)


class Document:
    def __init__(self, file: File) -> None:
        self._file = file
        self.data = bytearray()
        for text, _, _ in lines.text_chunks(file):
            self.data += text
            file.check_fits(len(self.data))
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
            return json.loads(text, parse_float=exact_number, object_pairs_hook=pairs)
        except json.JSONDecodeError as error:
            raise self._invalid(error.msg, start + len(text[: error.pos].encode())) from None
        except (RecursionError, ValueError):
            raise too_deep(self._file.name) from None

    def _invalid(self, cause: str, at: int) -> InputError:
        column = len(self.data[self.data.rfind(b"\n", 0, at) + 1 : at].decode()) + 1
        fault = f"{self._line_of(at)} is not valid JSON: {cause} at character {column}"
        if cause == "Extra data":
            return self._file.refusal(fault, "for one value a line, pass --format jsonl")
        return InputError(fault)

    def _line_of(self, at: int) -> str:
        return self._file.line(self.data.count(b"\n", 0, at) + 1)


def too_deep(place: str) -> InputError:
    return InputError(f"{place} nests too deeply, or has too long a number")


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
