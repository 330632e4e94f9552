"""Text as numbered blocks of whole lines."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from evenly.core import words
from evenly.inputs.files import streams
from evenly.inputs.files.cells import trimmed
from evenly.inputs.files.file import File
from evenly.inputs.files.options import DEFAULT_ENCODING

LONGEST_LINE = 8 << 20
NEWLINE = ord("\n")

_NOT_TEXT = (
    "name its encoding with --encoding or, for binary data, its --format, such as u32; "
    "compressed data needs a file name that ends with .gz, .zst, .bz2 or .xz"
)


Line = tuple[int, str]
"""Its number and its text."""


class Block(NamedTuple):
    """UTF-8 text. Those of `blocks` end with a line feed."""

    data: bytes
    first_line: int
    line_count: int

    def lines(self) -> Iterator[Line]:
        return enumerate(self.data.decode().split("\n")[:-1], self.first_line)

    def last_line(self) -> Line:
        text = self.data[self.data.rfind(b"\n", 0, -1) + 1 : -1].decode()
        return self.first_line + self.line_count - 1, text

    def pieces(self, size: int) -> Iterator["Block"]:
        stream, line = io.BytesIO(self.data), self.first_line
        while data := stream.read(size) + stream.readline():
            yield (piece := Block(data, line, _count_line_ends(data)))
            line += piece.line_count


def text_chunks(file: File) -> Iterator[Block]:
    """The text as UTF-8 with plain line feeds, in pieces that may end within a line."""
    line = 1
    try:
        for data in _recoded(file):
            if (nul := data.find(0)) >= 0:
                place = file.line(line + data.count(NEWLINE, 0, nul))
                raise file.refusal(f"{place} holds a NUL byte, so it is not plain text", _NOT_TEXT)
            ends = _count_line_ends(data)
            yield Block(data, line, ends)
            line += ends
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(NEWLINE, 0, error.start)
        encoding = file.options.encoding.replace(DEFAULT_ENCODING, "UTF-8")
        raise file.refusal(
            f"{file.line(line)} is not {words.printable(encoding)} text", _NOT_TEXT
        ) from None


def _count_line_ends(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == NEWLINE))  # bytes.count is slow.


def _recoded(file: File) -> Iterator[bytes]:
    encoding = file.options.encoding
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    with streams.opened(file) as stream:
        for chunk in streams.chunks(file, stream):
            yield decoder.decode(chunk).encode()
    yield decoder.decode(b"", final=True).encode()


def blocks(file: File) -> Iterator[Block]:
    """The lines after those that the user asked to skip."""
    return starting_at(file.skipped_lines() + 1, _whole_lines(file))


def _whole_lines(file: File) -> Iterator[Block]:
    unfinished = bytearray()
    next_line = 1
    for data, line, ends in text_chunks(file):
        if len(unfinished) + (data.find(NEWLINE) if ends else len(data)) > LONGEST_LINE:
            raise file.refusal(
                f"{file.line(line)} is longer than the limit of {LONGEST_LINE >> 20} MiB",
                "for unbroken bits or digits, pass --format bits or --format digits",
            )
        cut = data.rfind(NEWLINE) + 1
        if ends:
            yield Block(b"".join((unfinished, memoryview(data)[:cut])), line, ends)
            unfinished.clear()
        unfinished += data[cut:]
        next_line = line + ends
    if unfinished:
        yield Block(bytes(unfinished + b"\n"), next_line, 1)


def starting_at(line: int, source: Iterator[Block]) -> Iterator[Block]:
    for block in source:
        unwanted = max(line - block.first_line, 0)
        if unwanted <= block.line_count and (data := block.data.split(b"\n", unwanted)[-1]):
            yield Block(data, block.first_line + unwanted, block.line_count - unwanted)


def peek(source: Iterator[Block], most: int, enough: int) -> tuple[list[Line], Iterator[Block]]:
    """Up to `most` of the first lines that are not blank, numbered, and the blocks all over again.

    No more is awaited once there are `enough` lines, or the first is a plain number.
    """
    seen: list[Block] = []
    head: list[Line] = []
    for block in source:
        for number, line in enumerate(io.BytesIO(block.data), block.first_line):
            if len(head) == most:
                break
            if trimmed(text := line.decode()[:-1]):
                head.append((number, text))
        seen.append(block)
        if len(head) >= enough or (head and head[0][1].isdecimal()):
            break
    return head, chain(seen, source)
