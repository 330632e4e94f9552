"""A question, asked of each group."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable

from evenly.core import words
from evenly.core.batch import Reading
from evenly.core.errors import InputError
from evenly.core.labels import as_written, sort_key
from evenly.core.settings import Settings
from evenly.domains.base import Domain
from evenly.inputs.groups import Parts, parts_of
from evenly.inputs.source import Source
from evenly.questions.comparison.result import ComparisonResult
from evenly.questions.tables.evidence import share_of
from evenly.questions.tables.result import PartsResult, Subject
from evenly.report.result import Result, reading_row
from evenly.summaries.spellings.clashes import refuse_figures_written_twice
from evenly.summaries.spellings.forms import cells_of, meaning

MOST_CELLS = 10**9
"""Against the rest, each group's test reads every distinct value of the table."""

OneSample = Callable[[Source, Settings], Result]
TwoSamples = Callable[[Source, Source, Settings], ComparisonResult]
AgainstRest = Callable[[Source, Settings], ComparisonResult]


def refuse_order(asked: object) -> None:
    if asked:
        raise InputError(
            "by= (--by) keeps only each group's counts, so it cannot test order or tuples"
        )


def each_group(
    test: OneSample,
    source: Source,
    settings: Settings,
    domain: Domain | None,
    claims: tuple[str, str],
) -> PartsResult:
    """`claims` says that a group's samples are as they should be, and that they are not."""
    with parts_of(source, domain) as parts:
        groups = _several(_labels(parts), source.reading.name)
        share = share_of(settings, len(groups))
        found = {shown: test(_group(parts, label, shown), share) for label, shown in groups.items()}
    read = reading_row(source.reading, parts.samples)
    return PartsResult(found, settings, Subject("group", *claims, [read]))


def against_the_rest(
    test_within: Callable[[Source, int], AgainstRest],
    source: Source,
    settings: Settings,
    domain: Domain | None,
) -> PartsResult:
    """`test_within` takes the whole table and its number of groups, and gives the test of one."""
    with parts_of(source, domain) as parts:
        groups = _several(_labels(parts), source.reading.name)
        distinct = sum(len(rows.keys) for rows in parts.totals)
        if len(groups) * distinct > MOST_CELLS:
            raise InputError(
                f"{len(groups):,} groups of {distinct:,} distinct values are too many to "
                f"test against the rest: their product must be at most {MOST_CELLS:,}"
            )
        # Of two groups each is the other's rest, so there is only one test.
        share = share_of(settings, 1 if len(groups) == 2 else len(groups))
        test = test_within(parts.whole(), len(groups))
        found = {shown: test(_group(parts, label, shown), share) for label, shown in groups.items()}
    read = reading_row(source.reading, parts.samples)
    claims = "the samples match the rest", "the samples differ from the rest"
    sizes = {shown: part.sizes[1] for shown, part in found.items()}
    subject = Subject("group", *claims, [read], share_rows=True, sizes=sizes)
    return PartsResult(found, settings, subject)


def within_each_group(
    test: TwoSamples, first: Source, second: Source, settings: Settings, domain: Domain | None
) -> PartsResult:
    if first.grouping != second.grouping:
        raise InputError("the two tables must be grouped by the same number of columns")
    with parts_of(first, domain) as ours, parts_of(second, domain) as theirs:
        in_first = set(_labels(ours))
        in_second = matched(ours.labels, _labels(theirs), _group_meaning)
        groups = _several(sorted(in_first.union(in_second), key=sort_key), "each table")
        untested = {
            shown: f"not in the {side} table"
            for side, held in (("first", in_first), ("second", in_second))
            for label, shown in groups.items()
            if label not in held
        }
        if len(untested) == len(groups):
            raise InputError("the two tables have no group in common")
        share = share_of(settings, len(groups) - len(untested))
        found = {
            shown: test(_group(ours, label, shown), _group(theirs, in_second[label], shown), share)
            for label, shown in groups.items()
            if shown not in untested
        }
    read = [
        reading_row(first.reading, ours.samples, "first"),
        reading_row(second.reading, theirs.samples, "second"),
    ]
    claims = "the two samples match", "the two samples differ"
    return PartsResult(found, settings, Subject("group", *claims, read, untested))


def matched(
    first: Collection[Hashable], second: Collection[Hashable], fold: Callable[[Hashable], Hashable]
) -> dict[Hashable, Hashable]:
    """The second table's names, each under the first's spelling where that leaves no doubt."""
    ours, theirs = set(first), set(second)
    spellings = defaultdict(list)
    for name in dict.fromkeys([*first, *second]) if ours != theirs else ():
        spellings[fold(name)].append(name)
    renamed = {
        names[1]: names[0]
        for names in spellings.values()
        if len(names) == 2 and names[0] not in theirs and names[1] not in ours
    }
    return {renamed.get(name, name): name for name in second}


def _group_meaning(label: Hashable) -> Hashable:
    """01/02/2024 could be either of two days, and so matches neither."""
    return tuple((meaning(cell), meaning(cell, day_first=True)) for cell in cells_of(label))


def _labels(parts: Parts) -> list[Hashable]:
    labels = parts.labels
    for cells in zip(*map(cells_of, labels), strict=False):
        refuse_figures_written_twice(set(cells), "a column of by= (--by)")
    return labels


def _several(labels: list[Hashable], table: str) -> dict[Hashable, Hashable]:
    """Each label, and how it is shown."""
    if len(labels) == 1:
        raise InputError(
            f"{table} has only one group, {words.label(labels[0])}; leave out by= (--by), or "
            "choose a column that varies"
        )
    return dict(zip(labels, as_written(labels), strict=True))


def _group(parts: Parts, label: Hashable, shown: Hashable) -> Source:
    name = f"group {words.label(shown)}"
    return parts.part(label, Reading(name, f"in {name}"))
