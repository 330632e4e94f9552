"""Two tables, compared in every column that they share."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

import numpy as np

from evenly.compiled.threads import in_parallel
from evenly.core import words
from evenly.core.batch import Batch, Reading
from evenly.core.errors import InputError
from evenly.core.headings import may_name_counts
from evenly.core.settings import Settings
from evenly.counting.coding import Coding
from evenly.counting.kinds import Family, Kind
from evenly.counting.rows import samples_in
from evenly.counting.summary import KeyedRows
from evenly.inputs.groups import Parts, Rows, parts_of
from evenly.inputs.missing import dropped_notes
from evenly.inputs.passes import summarise
from evenly.inputs.roles import folded
from evenly.inputs.source import Source
from evenly.questions.tables.by import TwoSamples, matched
from evenly.questions.tables.evidence import share_of
from evenly.questions.tables.gaps import markers_in, without_missing
from evenly.questions.tables.numerals import as_numbers
from evenly.questions.tables.result import PartsResult, Subject
from evenly.report.result import Result, reading_row
from evenly.summaries.positions import Line, placed
from evenly.summaries.profile import ProfileSummary
from evenly.summaries.spellings.forms import is_moment, text_of

_is_period = re.compile(r"(19|20)\d\d(-0[1-9]|-1[0-2]|-?Q[1-4]|-?W[0-5]\d|-..-../.{10})").fullmatch
_WIDEST_TABLE_OF_COUNTS = 3
_ENOUGH_TO_BE_IDS = 1000
_PROBE = 100
_NUMBERS, _TIMES, _TEXT = "numbers", "dates or times", "text"
_INTEGERS_OR_TEXT = {Family.INTEGER, Family.LONG, Family.TEXT, Family.BYTES, Family.UUID}


def each_column(test: TwoSamples, first: Source, second: Source, settings: Settings) -> PartsResult:
    with parts_of(first) as ours, parts_of(second) as theirs:
        before, after = _columns(first, ours), _columns(second, theirs)
        after = {name: after[own] for name, own in matched(before, after, folded).items()}
        pairs = {name: _read_alike(before[name], after[name]) for name in before if name in after}
        untested = {
            name: f"not in the {'second' if name in before else 'first'} table"
            for name in before | after
            if name not in pairs
        }
        untested |= {name: why for name, pair in pairs.items() if (why := _why_untested(*pair))}
        names = [name for name in pairs if name not in untested]
        share = share_of(settings, max(len(names), 1))

        def outcome(name: Hashable) -> Result | str:
            one, other = pairs[name]
            try:
                return test(one.source, other.source, share)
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
        reading_row(first.reading, ours.samples // len(before), "first", "row"),
        reading_row(second.reading, theirs.samples // len(after), "second", "row"),
    ]
    claims = "the two tables match", "the two tables differ"
    subject = Subject("column", *claims, read, untested, share_rows=True, is_whole=False)
    return PartsResult(found, settings, subject)


@dataclass
class _Column:
    parts: Parts
    index: int
    name: Hashable
    drops_missing: bool
    present: Rows
    """Its cells that are not missing."""
    samples: int = 0
    """How many they are."""

    @property
    def source(self) -> Source:
        name = f"column {words.label(self.name)}"
        dropped = self.missing if self.drops_missing else 0
        gaps = Batch(([None],), np.array([self.missing], np.int64))
        kept = list(Coding(None).split(gaps)) if self.missing > dropped else []
        reading = Reading(name, f"in {name}", dropped_notes(dropped))
        return self.parts.part(self.index, reading, lambda: chain(kept, self.present()))

    @cached_property
    def missing(self) -> int:
        return sum(map(_samples, self.parts.rows_of(self.index))) - self.samples

    @cached_property
    def kinds(self) -> set[str]:
        """What it holds, however a file spells it."""
        return {_kind_on(each.line, rows) for rows in self.present() for each in placed(rows)}

    @property
    def is_all_distinct(self) -> bool:
        """Of integers or text."""
        for rows in self.present():
            if rows.kind.family not in _INTEGERS_OR_TEXT or _samples(rows) > len(rows.keys):
                return False
        present = self.parts.part(self.index, Reading(), self.present)
        return 1 < self.samples == summarise(present, None, ProfileSummary).profile.distinct

    @property
    def has_empty_text(self) -> bool:
        return any(rows.kind == Kind(Family.TEXT, 0) for rows in self.parts.rows_of(self.index))


def _columns(table: Source, parts: Parts) -> dict[Hashable, _Column]:
    reading, names = table.reading, table.reading.columns
    if len(set(names)) < len(names):
        raise InputError(f"{reading.name} has several columns of one name; rename them")
    if len(names) <= _WIDEST_TABLE_OF_COUNTS and may_name_counts(str(names[-1])):
        raise InputError(
            f"the column {words.label(names[-1])} of {reading.name} could hold counts or values. "
            "For counts, pass count_column= (--count-column); for values, name each with column="
        )
    drops = table.grouping.drops_missing
    return {
        name: _Column(parts, index, name, drops, partial(parts.rows_of, index))
        for index, name in enumerate(names)
    }


def _read_alike(first: _Column, second: _Column) -> tuple[_Column, _Column]:
    markers = markers_in(lambda: chain(first.present(), second.present()))
    for column in first, second:
        column.present = partial(without_missing, column.present, markers)
        column.samples = sum(map(_samples, column.present()))
    if numbers := as_numbers(first.present, second.present):
        first, second = replace(first, present=numbers[0]), replace(second, present=numbers[1])
        first.kinds = second.kinds = {_NUMBERS}
    return first, second


def _why_untested(first: _Column, second: _Column) -> str | None:
    if first.kinds and second.kinds and first.kinds.isdisjoint(second.kinds):
        before, after = (" and ".join(sorted(column.kinds)) for column in (first, second))
        return f"its type changed from {before} to {after}"
    if {_TIMES} in (first.kinds, second.kinds):
        return "dates or times, in which two periods always differ; column= tests one"
    for one, other in (first, second), (second, first):
        if one.drops_missing and one.missing and other.has_empty_text and not one.has_empty_text:
            return "one table has empty text where the other has missing cells; write them alike"
    # A few rows may be distinct by chance, beside a larger table in which they repeat.
    enough = min(_ENOUGH_TO_BE_IDS, max(first.samples, second.samples))
    if any(column.samples >= enough and column.is_all_distinct for column in (first, second)):
        return "all distinct, like IDs, in which two periods always differ; column= tests one"
    return None


def _kind_on(line: Line, rows: KeyedRows) -> str:
    if line is not Line.NONE:
        return {Line.NUMBERS: _NUMBERS, Line.DURATIONS: "durations"}.get(line, _TIMES)
    labels = rows.keyer.labels(rows.kind, rows.keys[:_PROBE])
    if isinstance(labels[0], tuple):
        return "lists"
    are_times = all(is_moment(label) or _is_period(text_of(label)) for label in labels)
    return _TIMES if are_times else _TEXT


def _samples(rows: KeyedRows) -> int:
    return samples_in(Batch((rows.keys,), rows.counts))
