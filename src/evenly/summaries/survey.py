"""One pass over a source, which leaves all that the tests of uniformity need."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from evenly.compiled.policy import note_input
from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch, Source
from evenly.core.errors import InputError, OutsideDomainError
from evenly.core.labels import sort_key
from evenly.core.profile import Profile
from evenly.core.survey import EXTREME_VALUES, Survey
from evenly.counting.key_counts import Counted
from evenly.counting.keys import count_keys, profile_of_piece
from evenly.counting.kinds import INTEGERS, Family, Keyer, Kind
from evenly.counting.repeats import condense, counted_batches
from evenly.counting.spill import Chunk
from evenly.counting.store import Piles
from evenly.domains.base import CodedDomain, Domain
from evenly.domains.integers import Integers
from evenly.domains.size import Size
from evenly.domains.tuples import Tuples
from evenly.inputs import runs
from evenly.inputs.few_values import survey_few
from evenly.inputs.source import Held
from evenly.inputs.tally import memory_of, pile_up, tally
from evenly.summaries.extremes import Extremes, find_extremes
from evenly.summaries.spellings.piles import SpelledPiles

if TYPE_CHECKING:
    from evenly.views.examination import Views

ViewsOf = Callable[[Domain], "Views"]
Listed = tuple[tuple[Hashable, int], ...]

# Wide codes of a domain up to this size are counted by rank, which can name the unseen values.
LARGEST_RANKED = 2**32
_MOST_FACES = 16
_LONGEST_SHORT = 2**16


def survey(
    source: Source, domain: Domain, views_of: ViewsOf, tuples: int = 1
) -> tuple[Survey, "Views"]:
    """The survey, and the views whose tables it holds."""
    if own := getattr(source, "survey", None):
        if tuples != 1:
            raise InputError(
                "tuples needs the samples in the order drawn, which an engine does not keep: "
                "sort the frame and collect it into memory first"
            )
        surveyed: tuple[Survey, Views] = own(domain, views_of)
        _check_distinct(surveyed[0].profile.distinct, domain, source)
        return surveyed
    if isinstance(source, Held):
        source.compare_length(domain.size)
        note_input(source.rows)
    if not isinstance(domain, CodedDomain) and getattr(source, "implied_domain", 0) == domain.size:
        domain = Integers(range(domain.size))
    if tuples != 1:
        return _survey_runs(source, domain, views_of, tuples)
    short = isinstance(source, Held) and 0 < (source.array_length or 0) <= _LONGEST_SHORT
    if short and domain.size <= _MOST_FACES and views_of(domain).names_values:
        [batch] = counted_batches(source)
        if batch.counts is None and (few := survey_few(condense(batch), domain, views_of)):
            return few
    if not isinstance(domain, CodedDomain):
        return _survey_labels(source, domain, views_of)
    batches = map(condense, counted_batches(source, numeric=domain.numeric))
    views = views_of(domain)
    if isinstance(source, Held) and source.array_length and isinstance(domain, Integers):
        [batch] = batches
        return _survey_array(batch, domain, views), views
    chunks = ((domain.encode(batch), batch.counts) for batch in batches)
    return _survey_codes(chunks, domain, views, memory_of(source)), views


def _survey_array(batch: Batch, domain: Integers, views: "Views") -> Survey:
    """Integers are counted as they are, so that their codes, often a copy, need not be kept.

    If the batch has counts, `condense` made them, and so its values are distinct.
    """
    [values] = batch.columns
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "iu":
        return _survey_codes([(domain.encode(batch), batch.counts)], domain, views, sys.maxsize)
    if not views.names_values:
        if not domain.spans(values):
            domain.encode(batch)
        if batch.counts is not None:
            return Survey(Profile.of_counts(batch.counts))
        return Survey(_profile(count_keys(values, singles=False)))
    tables = dict(views.count(domain.encode(batch), batch.counts))
    samples = len(values) if batch.counts is None else int(batch.counts.sum())
    pieces = (
        piece._replace(keys=domain.encode(Batch((piece.keys,))))
        for piece in count_keys(values, batch.counts, singles=domain.size <= samples)
    )
    return replace(_summary(pieces, domain, views, samples, len(values)), view_counts=tables)


def _survey_codes(
    chunks: Iterable[Chunk], domain: CodedDomain, views: "Views", memory: int | None
) -> Survey:
    tables: dict[str, IntArray] = {}
    samples = 0
    with Piles[None](memory) as piles:
        for codes, counts in chunks:
            _add_tables(tables, views, codes, counts)
            piles.add(None, domain.rank(codes) if domain.size <= LARGEST_RANKED else codes, counts)
            samples += len(codes) if counts is None else int(counts.sum())
        pieces = piles.count(None, singles=views.names_values and domain.size <= samples)
        found = _summary(pieces, domain, views, samples, piles.rows(None))
    return replace(found, view_counts=tables)


def _summary(
    pieces: Iterable[Counted], domain: CodedDomain, views: "Views", samples: int, rows: int
) -> Survey:
    """Only views read the extreme labels. `rows` is at least the number of distinct codes."""
    if not views.names_values:
        return Survey(_profile(pieces))
    ranked, crowded = domain.size <= LARGEST_RANKED, domain.size <= samples
    known = min(domain.size, rows + EXTREME_VALUES) if crowded and ranked else 0
    found = find_extremes(pieces, np.asarray, crowded=crowded, known_keys=known)

    def labels(keys: Array) -> list[Hashable]:
        codes = map(domain.unrank, keys.tolist()) if ranked else keys
        return list(map(domain.decode, codes))

    return Survey(found.profile, *_listed(found, labels))


def _survey_labels(source: Source, domain: Domain, views_of: ViewsOf) -> tuple[Survey, "Views"]:
    """A bare size. The views of 0..n-1 are counted for as long as every value is one of those."""
    integers, keyer, samples = Integers(range(domain.size)), Keyer(), 0
    views, tables = views_of(integers), {}  # type: ignore[var-annotated]
    numbered = True
    with SpelledPiles(memory_of(source), keyer) as piles:
        for batch in map(condense, counted_batches(source)):
            pile_up(batch, keyer, piles)
            samples += len(batch) if batch.counts is None else int(batch.counts.sum())
            if numbered and views.names_values:
                numbered = _count_as_integers(batch, piles, integers, views, tables)
        if not numbered:
            views, tables = views_of(domain), {}
        if not views.names_values:
            found = Survey(_profile(p for kind in piles for p in piles.count(kind, singles=False)))
        else:
            crowded = domain.size <= samples
            found = _extremes_of_kinds(piles, keyer, crowded, domain.size * (numbered and crowded))
    piles.spellings.check(domain.size)
    _check_distinct(found.profile.distinct, domain, source)
    return replace(found, view_counts=tables), views


def _count_as_integers(
    batch: Batch,
    kinds: Iterable[Kind],
    integers: Integers,
    views: "Views",
    tables: dict[str, Array],
) -> bool:
    # Asking first keeps "07", which the range would take for 7, apart from it.
    if any(kind.family not in (Family.INTEGER, Family.LONG) for kind in kinds):
        return False
    try:
        codes = integers.encode(replace(batch, place=str))
    except InputError:
        return False
    _add_tables(tables, views, codes, batch.counts)
    return True


def _extremes_of_kinds(piles: Piles[Kind], keyer: Keyer, crowded: bool, named: int) -> Survey:
    profile, fullest, emptiest = Profile((), ()), [], []  # type: ignore[var-annotated]
    for kind in piles:
        found = find_extremes(
            piles.count(kind, singles=crowded),
            partial(keyer.sortable, kind),
            crowded=crowded,
            known_keys=min(named, piles.rows(kind) + EXTREME_VALUES) if kind == INTEGERS else 0,
        )
        profile += found.profile
        most, least = _listed(found, partial(keyer.labels, kind))
        fullest += most
        emptiest += least
    fullest.sort(key=lambda entry: (-entry[1], sort_key(entry[0])))
    emptiest.sort(key=lambda entry: (entry[1], sort_key(entry[0])))
    return Survey(profile, tuple(fullest[:EXTREME_VALUES]), tuple(emptiest[:EXTREME_VALUES]))


def _survey_runs(
    source: Source, domain: Domain, views_of: ViewsOf, length: int
) -> tuple[Survey, "Views"]:
    grouped = runs.Runs(source, length)
    if not isinstance(domain, CodedDomain):
        # Whether the labels are 0..n-1 is known only at the end, so they are read twice.
        source = grouped.replayable()
        labels = tally(source)
        _check_distinct(len(labels), domain, source)
        if not runs.all_below(labels, domain.size):
            found, views = _survey_labels(grouped, Size(domain.size**length), views_of)
            return replace(found, notes=grouped.notes), views
        domain = Integers(range(domain.size))
    joined = Tuples(domain, length)
    views = views_of(joined)
    chunks: Iterator[Chunk] = ((codes, None) for codes in grouped.codes(joined))
    found = _survey_codes(chunks, joined, views, memory_of(source))
    return replace(found, notes=grouped.notes), views


def _add_tables(
    tables: dict[str, IntArray], views: "Views", codes: Array, counts: IntArray | None
) -> None:
    for name, table in views.count(codes, counts).items() if views.names_values else ():
        tables[name] = tables[name] + table if name in tables else table


def _profile(pieces: Iterable[Counted]) -> Profile:
    profiles = map(profile_of_piece, pieces)
    return sum(profiles, next(profiles))


def _listed(found: Extremes, labels: Callable[[Array], list[Hashable]]) -> tuple[Listed, Listed]:
    def entries(piece: Counted) -> Listed:
        return tuple(zip(labels(piece.keys), piece.counts.tolist(), strict=True))

    return entries(found.fullest), entries(found.emptiest)


def _check_distinct(distinct: int, domain: Domain, source: Source) -> None:
    if distinct > domain.size:
        raise OutsideDomainError(
            f"{words.printable(source.reading.name)} has "
            f"{words.counted(distinct, 'distinct value')}, "
            f"but the domain holds only {words.number(domain.size)}"
        )
