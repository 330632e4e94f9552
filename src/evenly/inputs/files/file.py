"""One pass over one file or pipe: its bytes, and what there is to say about it."""

import io
import lzma
import os
import select
import stat
import sys
import time
import zlib
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from evenly.compiled.policy import announce_input
from evenly.core import progress, words
from evenly.core.errors import InputError
from evenly.inputs.files.compressed import decompressed
from evenly.inputs.files.formats import COMPRESSIONS
from evenly.inputs.files.options import Options
from evenly.inputs.roles import Chooser, Roles

STANDARD_INPUT = "-"
CHUNK_BYTES = 4 << 20
MOST_BYTES_AT_ONCE = 256 << 20
LARGE_INPUT = 40 << 20
_GATHER_SECONDS = 0.02


@dataclass
class Spans:
    """Quoted cells that span lines, and could be rows that a stray quote has swallowed."""

    cells: int = 0
    lines: int = 0
    first: str = ""

    def add(self, row: list[str], separator: str, place: str) -> None:
        for cell in row:
            # With fewer separators it is only text, such as an address.
            if "\n" in cell and cell.count(separator) >= len(row) - 1:
                self.cells += 1
                self.lines += cell.count("\n") + 1
                self.first = self.first or place

    def __str__(self) -> str:
        cells = "1 quoted cell spans" if self.cells == 1 else f"{self.cells:,} quoted cells span"
        return f"{cells} {self.lines:,} lines, from {self.first}: check for a stray quote"


@dataclass
class File:
    path: str
    format: str
    options: Options
    numeric: bool = False
    how: str = ""
    notes: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    """How many rows of each kind, such as "empty row", held no sample."""
    dropped: int = 0
    """How many samples were left out for a missing value."""
    columns: tuple[Hashable, ...] = ()
    """The names of those that hold the values."""
    text_among_numbers: str = ""
    """A note on the first text in a column of numbers."""
    spans: Spans = field(default_factory=Spans)
    rows: int = 0
    is_table: bool = False
    """Whether it has columns besides the values."""
    size: int | None = None
    """The stored bytes of an open regular file; None for a pipe."""

    @cached_property
    def name(self) -> str:
        return "standard input" if self.path == STANDARD_INPUT else words.printable(self.path)

    @cached_property
    def compression(self) -> str | None:
        return COMPRESSIONS.get(Path(self.path).suffix.lower())

    @property
    def stored_bytes(self) -> int:
        """0 for a pipe, and for a file that has gone, which opening it will report."""
        with suppress(OSError):
            return 0 if self.path == STANDARD_INPUT else Path(self.path).stat().st_size
        return 0

    def announce(self, size: int) -> None:
        """Say how many bytes will need the kernels, so that the first batches can have them."""
        if size >= LARGE_INPUT:
            announce_input(size, effort=1)

    def line(self, number: int) -> str:
        return f"{self.line_word} {number} of {self.name}"

    def index(self, start: int, row: int) -> str:
        return f"index {start + row} of {self.name}"

    @property
    def line_word(self) -> str:
        return "row" if self.format == "xlsx" else "line"

    @contextmanager
    def opened(self) -> Iterator[Any]:
        """The decompressed bytes, as a buffered stream."""
        try:
            with ExitStack() as stack:
                stream: Any
                if self.path == STANDARD_INPUT:
                    stream = sys.stdin.buffer if sys.stdin else io.BytesIO()
                else:
                    stream = stack.enter_context(Path(self.path).open("rb"))
                    status = os.fstat(stream.fileno())
                    self.size = status.st_size if stat.S_ISREG(status.st_mode) else None
                # pandas compresses x.parquet.gz inside, and not as a whole.
                if self.compression and self.format == "parquet" and stream.peek()[:4] == b"PAR1":
                    self.compression = None
                if self.compression:
                    stream = stack.enter_context(decompressed(stream, self.compression))
                yield stream
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            damage = f"it is damaged or cut short ({str(error).strip()})"
            cause = getattr(error, "strerror", None) or damage
            raise InputError(f"cannot read {self.name}: {cause}") from None

    @contextmanager
    def seekable(self) -> Iterator[Any]:
        """For formats that keep their index at the end."""
        with self.opened() as stream:
            yield stream if self.size and not self.compression else io.BytesIO(self.rest(stream))

    def rest(self, stream: Any) -> bytes:
        data: bytes = stream.read(MOST_BYTES_AT_ONCE + 1)
        self.check_fits(len(data))
        if not data:
            raise self.no_values()
        return data

    def check_fits(self, size: int) -> None:
        if size > MOST_BYTES_AT_ONCE:
            raise InputError(
                f"{self.name} has to be read in one piece, and is over the limit of "
                f"{MOST_BYTES_AT_ONCE >> 20} MiB; use JSON Lines, CSV or a plain Parquet file"
            )

    def chunks(self, stream: Any) -> Iterator[bytes]:
        # Once glibc has freed a block this large, it reuses smaller ones, and stops asking the
        # system for fresh pages at each chunk. That would take a quarter of the time.
        bytes(6 * CHUNK_BYTES)
        done = 0
        while chunk := _arrivals(stream) if self.size is None else stream.read(CHUNK_BYTES):
            done += len(chunk)
            self.report(done, None if self.compression else self.size)
            yield chunk

    def report(self, done: int, total: int | None) -> None:
        progress.report(f"reading {self.name}", done, total)

    def skipped_lines(self) -> int:
        """How many lines the user asked to skip, which this notes for the report."""
        if skip := self.options.skip:
            self.notes.append(f"skipped the first {words.counted(skip, self.line_word)}")
        return skip

    def no_values(self) -> InputError:
        skipped = f" ({'; '.join(self.notes)})" if self.notes else ""
        return InputError(f"{self.name} is empty: it holds no values{skipped}")

    def refusal(self, cause: str, advice: str) -> InputError:
        """For a fault that one of the reading options may mend."""
        return InputError(f"{cause}; {self.options.advice or advice}")

    def choose(
        self,
        names: Sequence[str],
        *,
        named: bool = True,
        unused: Sequence[int] = (),
        row_names: Sequence[int] = (),
    ) -> Roles[int]:
        """The columns that the options mean, which this notes for the report."""
        chooser, wanted = Chooser(self.name, names, named), self.options.columns
        chosen = chooser.choose(wanted, unused, row_names)
        takes_all = self.options.whole_rows or self.options.rules.apart
        if len(chosen.values) > 1 and not (wanted.values or takes_all):
            is_text = self.format in ("text", "csv", "tsv")
            whole = ", or read each line as one value with --format lines" if is_text else ""
            raise chooser.ambiguous(f"choose with --column{whole}")
        self.is_table = bool(set(range(len(names))) - {*chosen.values, *unused, *row_names})
        if len(set(chosen.all)) < len(chosen.all):
            raise InputError(f"a column of {self.name} is chosen twice")
        if len(names) > 1 or named:
            self.how = chooser.how(chosen)
        self.columns = chooser.reading(chosen).columns
        return chosen

    def refuse_columns(self) -> None:
        if any(self.options.columns):
            raise InputError(
                f"{self.name} has no columns to choose from when read as {self.format}; "
                "leave out --column, --count-column, --unit and --by"
            )


def _arrivals(pipe: Any) -> bytes:
    """Wait for some bytes, then gather for a moment, so that a fast pipe gives large batches."""
    pieces = [pipe.read1(CHUNK_BYTES)]
    room = CHUNK_BYTES - len(pieces[0])
    deadline = time.monotonic() + _GATHER_SECONDS
    while pieces[-1] and room and _ready(pipe, deadline - time.monotonic()):
        pieces.append(pipe.read1(min(room, 1 << 16)))
        room -= len(pieces[-1])
    return b"".join(pieces)


def _ready(pipe: Any, seconds: float) -> bool:
    try:
        return seconds > 0 and bool(select.select([pipe], [], [], seconds)[0])
    except (OSError, ValueError):  # An in-memory stream, or any pipe on Windows.
        return False
