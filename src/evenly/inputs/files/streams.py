"""The bytes of a file or a pipe, decompressed."""

import bz2
import gzip
import io
import lzma
import select
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from evenly.core.errors import InputError
from evenly.inputs.files.file import File
from evenly.inputs.files.formats import STANDARD_INPUT

CHUNK_BYTES = 4 << 20
MOST_BYTES_AT_ONCE = 256 << 20
_STEP = 1 << 16
_GATHER_SECONDS = 0.02


@contextmanager
def opened(file: File) -> Iterator[Any]:
    try:
        with ExitStack() as stack:
            stream: Any
            if file.path == STANDARD_INPUT:
                stream = sys.stdin.buffer if sys.stdin else io.BytesIO()
            else:
                stream = stack.enter_context(Path(file.path).open("rb"))
            # pandas compresses x.parquet.gz inside, and not as a whole.
            if file.compression and file.format == "parquet" and stream.peek()[:4] == b"PAR1":
                file.compression = None
            if file.compression:
                stream = stack.enter_context(_decompressed(stream, file.compression))
            yield stream
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        damage = f"it is damaged or cut short ({str(error).strip()})"
        cause = getattr(error, "strerror", None) or damage
        raise InputError(f"cannot read {file.name}: {cause}") from None


@contextmanager
def seekable(file: File) -> Iterator[Any]:
    """For formats that keep their index at the end."""
    with opened(file) as stream:
        yield stream if file.size and not file.compression else io.BytesIO(rest(file, stream))


def rest(file: File, stream: Any) -> bytes:
    data: bytes = stream.read(MOST_BYTES_AT_ONCE + 1)
    check_fits(file, len(data))
    if not data:
        raise file.no_values()
    return data


def check_fits(file: File, size: int) -> None:
    if size > MOST_BYTES_AT_ONCE:
        raise InputError(
            f"{file.name} has to be read in one piece, and is over the limit of "
            f"{MOST_BYTES_AT_ONCE >> 20} MiB; use JSON Lines, CSV or a plain Parquet file"
        )


def chunks(file: File, stream: Any) -> Iterator[bytes]:
    # Once glibc has freed a block this large, it reuses smaller ones, and stops asking the
    # system for fresh pages at each chunk. That would take a quarter of the time.
    bytes(6 * CHUNK_BYTES)
    done, total = 0, file.size if file.size and not file.compression else None
    while chunk := stream.read(CHUNK_BYTES) if file.size else _arrivals(stream):
        done += len(chunk)
        file.report(done, total)
        yield chunk


def _arrivals(pipe: Any) -> bytes:
    """Wait for some bytes, then gather for a moment, so that a fast pipe gives large batches."""
    pieces = [pipe.read1(CHUNK_BYTES)]
    room = CHUNK_BYTES - len(pieces[0])
    deadline = time.monotonic() + _GATHER_SECONDS
    while pieces[-1] and room and _ready(pipe, deadline - time.monotonic()):
        pieces.append(pipe.read1(min(room, _STEP)))
        room -= len(pieces[-1])
    return b"".join(pieces)


def _ready(pipe: Any, seconds: float) -> bool:
    try:
        return seconds > 0 and bool(select.select([pipe], [], [], seconds)[0])
    except (OSError, ValueError):  # An in-memory stream, or any pipe on Windows.
        return False


def _decompressed(stored: Any, compression: str) -> Any:
    if compression == "gzip":
        return gzip.open(stored)
    if compression == "zstd":
        import pyarrow as pa

        return io.BufferedReader(pa.CompressedInputStream(stored, "zstd"))
    start = lzma.LZMADecompressor if compression == "xz" else bz2.BZ2Decompressor
    return io.BufferedReader(_Streams(stored, start))


class _Streams(io.RawIOBase):
    """bz2.open and lzma.open stop in silence at padding, or at damage to a later stream."""

    def __init__(self, stored: Any, start: Callable[[], Any]) -> None:
        self._stored, self._start, self._current = stored, start, start()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        found = b""
        while not found:
            data = b""
            if self._current.eof:
                data = self._current.unused_data
                while not (data := data.lstrip(b"\0")):
                    if not (data := self._stored.read1(_STEP)):
                        return 0
                self._current = self._start()
            elif self._current.needs_input and not (data := self._stored.read1(_STEP)):
                raise EOFError("a compressed stream has no end")
            found = self._current.decompress(data, len(buffer))
        buffer[: len(found)] = found
        return len(found)
