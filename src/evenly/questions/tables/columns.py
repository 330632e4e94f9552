"""Two tables, compared in every column that they share."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

from evenly.compiled.threads import in_parallel
from evenly.core import words
from evenly.core.batch import Batch, Reading
from evenly.core.errors import InputError
from evenly.core.settings import Settings
from evenly.counting.kinds import Family
from evenly.counting.rows import samples_in
from evenly.counting.summary import KeyedRows
from evenly.inputs.groups import Parts, parts_of
from evenly.inputs.missing import dropped_notes
from evenly.inputs.passes import summarise
from evenly.inputs.source import Source
from evenly.questions.tables.by import TwoSamples
from evenly.questions.tables.evidence import share_of
from evenly.questions.tables.result import PartsResult, Subject
from evenly.report.result import Result, reading_row
from evenly.summaries.positions import Line, placed
from evenly.summaries.survey import ProfileSummary

_NAMES_OF_COUNTS = ("count", "counts", "n", "freq", "frequency")
_WIDEST_TABLE_OF_COUNTS = 3
_ENOUGH_TO_BE_IDS = 1000
_NUMBERS, _TIMES, _TEXT = "numbers", "dates or times", "text"
_INTEGERS_OR_TEXT = {Family.INTEGER, Family.LONG, Family.TEXT, Family.BYTES, Family.UUID}


def each_column(test: TwoSamples, first: Source, second: Source, settings: Settings) -> PartsResult:
    with parts_of(first) as ours, parts_of(second) as theirs:
        before = _columns(first, ours)
        tables = before, _named_like(before, _columns(second, theirs))
        pairs = {name: [table.get(name) for table in tables] for name in tables[0] | tables[1]}
        untested = {name: why for name, pair in pairs.items() if (why := _why_untested(*pair))}
        names = [name for name in pairs if name not in untested]
        share = share_of(settings, max(len(names), 1))

        def outcome(name: Hashable) -> Result | str:
            try:
                return test(tables[0][name].source, tables[1][name].source, share)
            except InputError as error:
                return str(error)

        # Tables that are in memory already have no allowance to keep to.
        each = in_parallel if first.rows and second.rows else map
        outcomes = dict(zip(names, each(outcome, names), strict=True))
    untested |= {name: why for name, why in outcomes.items() if isinstance(why, str)}
    found = {name: result for name, result in outcomes.items() if not isinstance(result, str)}
    if not found:
        reasons = (f"{words.label(name)}: {why}" for name, why in list(untested.items())[:5])
        raise InputError(
            f"no column can be compared; name one with column= (--column). {'; '.join(reasons)}"
        )
    read = [
        reading_row(source.reading, parts.samples // len(table), heading, "row")
        for source, parts, table, heading in zip(
            (first, second), (ours, theirs), tables, ("first", "second"), strict=True
        )
    ]
    claims = "the two tables match", "the two tables differ"
    subject = Subject("column", *claims, read, untested, share_rows=True, is_whole=False)
    return PartsResult(found, settings, subject)


@dataclass
class _Column:
    parts: Parts
    index: int
    name: Hashable
    kept_of: int | None
    """If its missing cells are dropped, how many rows the table has."""

    @property
    def source(self) -> Source:
        name = f"column {words.label(self.name)}"
        notes = dropped_notes(self.kept_of - self.samples) if self.kept_of else ()
        return self.parts.part(self.index, Reading(name, f"in {name}", notes))

    @cached_property
    def kind(self) -> str | None:
        """What it holds, however a file spells it. None if every cell is missing."""
        kinds: set[str] = set()
        for rows in self._present():
            kinds |= {_kind_on(each.line) for each in placed(rows)}
            if _TEXT in kinds or len(kinds) > 1:
                return _TEXT
        return kinds.pop() if kinds else None

    @cached_property
    def samples(self) -> int:
        return sum(samples_in(Batch((rows.keys,), rows.counts)) for rows in self._present())

    @cached_property
    def is_all_distinct(self) -> bool:
        """Of integers or text."""
        for rows in self._present():
            if rows.kind.family not in _INTEGERS_OR_TEXT:
                return False
            is_fraction = rows.kind.family is Family.TEXT and self.kind == _NUMBERS
            if (is_fraction and (rows.keys == ord(".")).any()) or _repeats(rows):
                return False
        profile = summarise(self.source, None, ProfileSummary).profile
        missing = profile.samples > self.samples
        return self.samples > 1 and profile.distinct - missing == self.samples

    def _present(self) -> Iterator[KeyedRows]:
        return self.parts.present(self.index)


def _columns(table: Source, parts: Parts) -> dict[Hashable, _Column]:
    reading, names = table.reading, table.reading.columns
    if len(set(names)) < len(names):
        raise InputError(f"{reading.name} has several columns of one name; rename them")
    if len(names) <= _WIDEST_TABLE_OF_COUNTS and str(names[-1]).lower() in _NAMES_OF_COUNTS:
        raise InputError(
            f"the column {words.label(names[-1])} of {reading.name} could hold counts or values. "
            "For counts, pass count_column= (--count-column); for values, name each with column="
        )
    rows = parts.samples // len(names) if table.grouping.drops_missing else None
    return {name: _Column(parts, index, name, rows) for index, name in enumerate(names)}


def _named_like(
    first: dict[Hashable, _Column], second: dict[Hashable, _Column]
) -> dict[Hashable, _Column]:
    """Names match in any letter case, as they do for column=, where that leaves no doubt."""
    spellings = defaultdict(list)
    for name in first | second:
        spellings[str(name).casefold()].append(name)
    renamed = {
        names[1]: names[0]
        for names in spellings.values()
        if len(names) == 2 and names[0] not in second and names[1] not in first
    }
    return {renamed.get(name, name): column for name, column in second.items()}


def _why_untested(first: _Column | None, second: _Column | None) -> str | None:
    if first is None or second is None:
        return f"not in the {'second' if first else 'first'} table"
    if first.kind and second.kind and first.kind != second.kind:
        return f"its type changed from {first.kind} to {second.kind}"
    if _TIMES in (first.kind, second.kind):
        return "dates or times, in which two periods always differ; column= tests one"
    # A few rows may be distinct by chance, beside a larger table in which they repeat.
    enough = min(_ENOUGH_TO_BE_IDS, max(first.samples, second.samples))
    if any(column.samples >= enough and column.is_all_distinct for column in (first, second)):
        return "all distinct, like IDs, in which two periods always differ; column= tests one"
    return None


def _kind_on(line: Line) -> str:
    return {Line.NUMBERS: _NUMBERS, Line.DURATIONS: "durations", Line.NONE: _TEXT}.get(line, _TIMES)


def _repeats(rows: KeyedRows) -> bool:
    return rows.counts is not None and bool((rows.counts > 1).any())
