"""Several files, one after another, as one source."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from itertools import accumulate
from typing import Any

from evenly.core import words
from evenly.core.batch import Batch, Reading
from evenly.core.errors import InputError
from evenly.domains.base import Domain
from evenly.inputs.counts import Counts
from evenly.inputs.files import formats
from evenly.inputs.files.ahead import read_ahead
from evenly.inputs.files.file import File
from evenly.inputs.files.options import Options
from evenly.inputs.files.totals import without_totals
from evenly.inputs.missing import Rules, dropped_notes
from evenly.inputs.roles import Roles
from evenly.inputs.source import RowOrder, Source
from evenly.inputs.units import OncePerUnit

# Imported on use, so that no format waits for another's libraries.
_READERS = {
    **dict.fromkeys(("text", "lines", "csv", "tsv", "uniq"), "delimited"),
    **dict.fromkeys(formats.DOMAINS, "raw"),
    "json": "json_document",
    "jsonl": "json_lines",
    "npy": "npy",
    "parquet": "parquet",
    "xlsx": "workbook",
}
_BINARY = {"parquet", "npy", *formats.RAW}
_MOST_NAMED = 3


@dataclass
class Files(Source):
    formats: dict[str, str]
    """Each path's format."""
    options: Options
    memory: int | None = None

    def __post_init__(self) -> None:
        self._last_pass = self._files(numeric=False)
        self.grouping = self.options.columns.grouping(self.options.rules)
        self.readers = frozenset(_READERS.get(each, each) for each in self.formats.values())

    @property
    def may_be_table(self) -> bool:
        columns = self.options.columns
        return not (columns.values or columns.by or self.options.whole_rows)

    def per_unit(self) -> Source:
        return OncePerUnit(self, self.options.rules) if self.options.columns.unit else self

    def choosing(self, wanted: Roles[Any], rules: Rules) -> Source:
        pairs = list(zip(self.options.columns, wanted, strict=True))
        if any(map(all, pairs)):
            return super().choosing(wanted, rules)
        columns = Roles(*(named or more for named, more in pairs))
        options = replace(self.options, columns=columns, rules=rules.over(self.options.rules))
        return replace(self, options=options).per_unit()

    @cached_property
    def implied_domain(self) -> int | None:
        """The number of values that the files' format can hold, if it is raw, bits or digits."""
        implied = {
            _saved_counts(file, beside=Counts()).implied_domain
            if file.format == "counts"
            else formats.DOMAINS.get(file.format)
            for file in self._files(numeric=False)
        }
        return implied.pop() if len(implied) == 1 else None

    def batches(self, *, numeric: bool = False) -> Iterator[Batch]:
        self._last_pass[:] = files = self._files(numeric)
        first_saved, columns = Counts(), tuple[Hashable, ...]()
        for file in files:
            file.earlier_columns = columns
            if file.format == "counts":
                saved = _saved_counts(file, beside=first_saved)
                first_saved = first_saved or saved
                batches = saved.choosing(Roles(()), self.options.rules).batches()
            else:
                batches = self._read(file)
            for batch in batches:
                file.dropped += batch.dropped
                if len(batch) or batch.dropped:
                    yield batch
                    file.rows += len(batch)
            if file.is_empty:
                # A job may write a part with no rows. One with no bytes has gone wrong.
                if not file.size or (file is files[-1] and all(each.is_empty for each in files)):
                    raise file.no_values()
                file.skipped["empty file"] += 1
            else:
                columns = columns or file.columns

    def _read(self, file: File) -> Iterator[Batch]:
        reader = import_module(f"{__package__}.{_READERS[file.format]}")
        batches = without_totals(reader.batches(file))
        is_worth_a_thread = file.format in _BINARY and file.size >= 1 << 20
        return read_ahead(batches) if is_worth_a_thread else batches

    def within(self, domain: Domain) -> "Files":
        told = replace(self, options=replace(self.options, domain=domain))
        told._last_pass = self._last_pass  # So this source, too, can say what was read.
        return told

    @property
    def row_order(self) -> RowOrder:
        has_table = any(file.is_table for file in self._last_pass)
        return RowOrder.STORED if has_table else RowOrder.DRAWN

    @property
    def file_starts(self) -> list[int]:
        return [0, *accumulate(file.rows for file in self._last_pass[:-1])]

    def _files(self, numeric: bool) -> list[File]:
        return [File(path, format, self.options, numeric) for path, format in self.formats.items()]

    @property
    def reading(self) -> Reading:
        files = self._last_pass
        names = [file.name for file in files]
        name = ", ".join(names) if len(names) <= _MOST_NAMED else f"{len(names):,} files"
        name = f"the data in {name}" if len(names) > 1 else name
        hows = dict.fromkeys(file.how for file in files if file.how)
        notes = list(dict.fromkeys(note for file in files for note in file.notes))
        skipped = sum((file.skipped for file in files), Counter[str]())
        notes += [f"skipped {words.counted(rows, kind)}" for kind, rows in sorted(skipped.items())]
        notes += [file.text_among_numbers for file in files if file.text_among_numbers][:1]
        notes += [str(file.spans) for file in files if file.spans.cells]
        notes += dropped_notes(sum(file.dropped for file in files))
        columns = next((file.columns for file in files if file.columns), ())
        return Reading(name, " and ".join(hows), tuple(notes), columns)


def _saved_counts(file: File, beside: Counts) -> Counts:
    """--column is let be, so that counts can be given beside the tables that need it."""
    if file.options.columns.unit:
        raise InputError(f"{file.name} holds counts, and no units; give --unit to evenly count")
    if file.options.columns.by:
        raise InputError(f"{file.name} holds counts, and no groups; give --by the table itself")
    if file.compression or not file.size:
        raise InputError(f"{file.name} is empty, piped or compressed, as no counts file may be")
    file.how = "saved as counts"
    counts = Counts.load(file.path)
    try:
        beside.check_mergeable(counts)
    except InputError as error:
        raise InputError(f"{error} in {file.name}") from None
    return counts
