"""Decompression that reads every stream of a file, or says that one is damaged."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable
from typing import Any

_STEP = 1 << 16


class _Streams(io.RawIOBase):
    """bz2.open and lzma.open stop in silence at padding, or at damage to a later stream."""

    def __init__(self, stored: Any, start: Callable[[], Any]) -> None:
        self._stored, self._start = stored, start
        self._current = start()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        found = b""
        while not found:
            data = b""
            if self._current.eof:
                if not (data := self._after_padding()):
                    return 0
                self._current = self._start()
            elif self._current.needs_input and not (data := self._stored.read1(_STEP)):
                raise EOFError("a compressed stream has no end")
            found = self._current.decompress(data, len(buffer))
        buffer[: len(found)] = found
        return len(found)

    def _after_padding(self) -> bytes:
        data: bytes = self._current.unused_data.lstrip(b"\0")
        while not data and (more := self._stored.read1(_STEP)):
            data = more.lstrip(b"\0")
        return data


def decompressed(stored: Any, compression: str) -> Any:
    if compression == "gzip":
        return gzip.open(stored)
    if compression == "zstd":
        import pyarrow as pa

        return io.BufferedReader(pa.CompressedInputStream(stored, "zstd"))
    start = lzma.LZMADecompressor if compression == "xz" else bz2.BZ2Decompressor
    return io.BufferedReader(_Streams(stored, start))
