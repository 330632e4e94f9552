"""Decompression that reads every stream of a file, or says that one is damaged."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any

_STEP = 1 << 16


class _Streams(io.RawIOBase):
    """bz2.open and lzma.open stop in silence at padding, or at damage to a later stream."""

    def __init__(self, stored: Any, start: Callable[[], Any]) -> None:
        self._read, self._start = partial(stored.read1, _STEP), start
        self._current = start()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        found = b""
        while not found:
            data = b""
            if self._current.eof:
                rest = chain([self._current.unused_data], iter(self._read, b""))
                if not (data := next(filter(None, (part.lstrip(b"\0") for part in rest)), b"")):
                    return 0
                self._current = self._start()
            elif self._current.needs_input and not (data := self._read()):
                raise EOFError("a compressed stream has no end")
            found = self._current.decompress(data, len(buffer))
        buffer[: len(found)] = found
        return len(found)


def decompressed(stored: Any, compression: str) -> Any:
    if compression == "gzip":
        return gzip.open(stored)
    if compression == "zstd":
        import pyarrow as pa

        return io.BufferedReader(pa.CompressedInputStream(stored, "zstd"))
    start = lzma.LZMADecompressor if compression == "xz" else bz2.BZ2Decompressor
    return io.BufferedReader(_Streams(stored, start))
