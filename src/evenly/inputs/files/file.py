"""One pass over one file or pipe: what to call its places, and what there is to say about it."""

from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from evenly.compiled.policy import announce_input
from evenly.core import progress, words
from evenly.core.errors import InputError
from evenly.inputs.files.formats import COMPRESSIONS, STANDARD_INPUT
from evenly.inputs.files.options import Options
from evenly.inputs.roles import Chooser, Roles, matches

LARGE_INPUT = 40 << 20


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
    earlier_columns: tuple[Hashable, ...] = ()
    """The same, of the first file of the sample."""
    text_among_numbers: str = ""
    """A note on the first text in a column of numbers."""
    spans: Spans = field(default_factory=Spans)
    rows: int = 0
    is_table: bool = False
    """Whether it has columns besides the values."""

    @cached_property
    def name(self) -> str:
        return "standard input" if self.path == STANDARD_INPUT else words.printable(self.path)

    @cached_property
    def compression(self) -> str | None:
        return COMPRESSIONS.get(Path(self.path).suffix.lower())

    @cached_property
    def size(self) -> int:
        """The stored bytes: 0 for a pipe, and for a file that has gone, which opening reports."""
        with suppress(OSError):
            if self.path != STANDARD_INPUT and Path(self.path).is_file():
                return Path(self.path).stat().st_size
        return 0

    @property
    def is_empty(self) -> bool:
        return not (self.rows or self.dropped)

    def announce(self, size: int) -> None:
        """Say how many bytes will need the kernels, so that the first batches can have them."""
        if size >= LARGE_INPUT:
            announce_input(size, effort=1)

    def line(self, number: int) -> str:
        return f"{self.line_word} {number} of {self.name}"

    def index(self, start: int, row: int) -> str:
        return f"index {start + row} of {self.name}"

    def key(self, key: str) -> str:
        return f"key {words.label(key)} of {self.name}"

    @property
    def line_word(self) -> str:
        return "row" if self.format == "xlsx" else "line"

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
        part: str = "",
    ) -> Roles[int]:
        """The columns that the options mean, which this notes for the report.

        `part` tells messages where the names were found, if the rest may have others.
        """
        chooser, wanted = Chooser(part + self.name, names, named), self.options.columns
        chosen = chooser.choose(wanted, unused, row_names)
        takes_all = self.options.whole_rows or self.options.rules.apart
        if len(chosen.values) > 1 and not (wanted.values or takes_all):
            is_text = self.format in ("text", "csv", "tsv")
            whole = ", or read each line as one value with --format lines" if is_text else ""
            raise chooser.ambiguous(f"choose with --column{whole}")
        if self.earlier_columns and self.options.reads_every_column:
            chosen = chosen._replace(values=self._as_earlier(chooser, chosen.values))
        self.is_table = bool(set(range(len(names))) - {*chosen.values, *unused, *row_names})
        if len(set(chosen.all)) < len(chosen.all):
            raise InputError(f"a column of {self.name} is chosen twice")
        reading = chooser.reading(chosen)
        self.how = reading.how if len(names) > 1 or named else ""
        self.columns = reading.columns
        self.notes += reading.notes
        return chosen

    def _as_earlier(self, chooser: Chooser, values: tuple[int, ...]) -> tuple[int, ...]:
        """The same columns in the first file's order, by name where both files have names."""
        earlier, own = self.earlier_columns, tuple(chooser.names[index] for index in values)
        by_name = chooser.named and isinstance(earlier[0], str) and len(own) > 1
        if own == earlier or (len(own) == len(earlier) and not by_name):
            return values
        ordered = tuple(index for name in earlier for index in matches(name, chooser.names))
        if len(own) != len(earlier) or sorted(ordered) != sorted(values):
            raise InputError(
                f"{self.name} does not have the same columns as the file before it, but "
                f"{chooser.listed}; name the one to test with --column"
            )
        return ordered

    def refuse_columns(self) -> None:
        if any(self.options.columns):
            raise InputError(
                f"{self.name} has no columns to choose from when read as {self.format}; "
                "leave out --column, --count-column, --unit and --by"
            )
