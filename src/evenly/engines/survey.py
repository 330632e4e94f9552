"""The survey for a test of uniformity, made on the partitions and added up on the driver."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from evenly.core.arrays import Array, IntArray
from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.core.labels import sort_key
from evenly.core.profile import Profile
from evenly.core.survey import EXTREME_VALUES, Survey
from evenly.counting.key_counts import Counted
from evenly.counting.kinds import Family
from evenly.counting.labels import labels_in
from evenly.domains.base import CodedDomain, Domain
from evenly.domains.integers import Integers
from evenly.engines import job, keys
from evenly.engines.keying import Coding
from evenly.engines.rows import hashed
from evenly.summaries.extremes import Sortable, find_extremes
from evenly.summaries.spellings.summary import Spellings
from evenly.summaries.survey import LARGEST_RANKED, ViewsOf
from evenly.summaries.unseen import Gaps, Stretches
from evenly.views.examination import Views

if TYPE_CHECKING:
    from evenly.inputs.on_engine import EngineSource

Entries = list[tuple[Hashable, int]]


@dataclass
class _Share:
    """What some of the distinct values add to the survey."""

    profile: Profile = field(default_factory=lambda: Profile((), ()))
    fullest: Entries = field(default_factory=list)
    emptiest: Entries = field(default_factory=list)
    tables: dict[str, IntArray] = field(default_factory=dict)
    numbered: bool = True
    """Whether the views could read every value. For a bare size, they must all be in 0..n-1."""
    spellings: Spellings = field(default_factory=Spellings)

    def add(self, other: "_Share") -> None:
        self.profile += other.profile
        self.fullest = _first(self.fullest + other.fullest, -1)
        self.emptiest = _first(self.emptiest + other.emptiest, 1)
        self.spellings.merge(other.spellings)
        self.numbered &= other.numbered
        for name, table in other.tables.items():
            self.tables[name] = self.tables.get(name, 0) + table


def survey(source: "EngineSource", domain: Domain, views_of: ViewsOf) -> tuple[Survey, Views]:
    coded = domain if isinstance(domain, CodedDomain) else None
    ranked = coded if domain.size <= LARGEST_RANKED else None
    views, stretches = _views(domain, views_of), None
    if views.names_values and (ranked or not coded):
        stretches = Stretches(min(domain.size, LARGEST_RANKED), ranked.rank if ranked else None)
    route = stretches.route if stretches else hashed
    coding = Coding(coded.encode, coded.decode, route) if coded else Coding(route=route)
    summary = partial(_summary, domain, views_of, stretches)
    partitions = job.run(source.engine, source.grouped(coding), summary)

    whole = _Share()
    for share, _ in partitions:
        whole.add(share)
    job.check_total(whole.profile.samples)
    whole.spellings.check(domain.size)
    if not whole.numbered:
        views, whole.tables = views_of(domain), {}
    if not views.names_values:
        return Survey(whole.profile), views
    if domain.size > whole.profile.samples:
        whole.fullest, whole.emptiest = [entry for entry in whole.fullest if entry[1] > 1], []
    elif stretches and whole.numbered:
        unseen = stretches.unseen(gaps for _, gaps in partitions if gaps)
        whole.emptiest = _first([(rank, 0) for rank in unseen] + whole.emptiest, 1)

    def named(entries: Entries) -> tuple[tuple[Hashable, int], ...]:
        if ranked:
            entries = [(ranked.unrank(rank), count) for rank, count in entries]  # type: ignore[arg-type,misc]
        return tuple((coding.label(found), count) for found, count in entries)

    return Survey(whole.profile, named(whole.fullest), named(whole.emptiest), whole.tables), views


def _views(domain: Domain, views_of: ViewsOf) -> Views:
    """Made anew on each worker, since pickled Views would lose a user's lambda."""
    return views_of(domain if isinstance(domain, CodedDomain) else Integers(range(domain.size)))


def _summary(
    domain: Domain, views_of: ViewsOf, stretches: Stretches | None, pieces: job.Pieces
) -> Iterator[tuple[_Share, Gaps | None]]:
    views, whole, followed = _views(domain, views_of), _Share(), []
    for piece, [counts] in pieces:
        whole.add(_share(domain, views, piece, counts))
        if not isinstance(domain, CodedDomain):
            whole.spellings.add((keys.column_of(piece),))
        if stretches:
            followed.append(stretches.followed(piece))
    if whole.profile.samples:
        yield whole, stretches.gaps(followed) if stretches else None


def _share(domain: Domain, views: Views, piece: Array, counts: IntArray) -> _Share:
    """Extremes are listed by rank where the domain is ranked, which also settles their ties."""
    if not views.names_values:
        return _Share(Profile.of_counts(counts))
    order: Sortable
    labels: Callable[[Array], list[Hashable]]
    if not isinstance(domain, CodedDomain):
        codes, order, labels = _as_integers(piece, views), keys.sortable, keys.labels_of
    else:
        codes, order, labels = np.asarray(keys.column_of(piece)), np.asarray, _plain
        piece = domain.rank(codes) if domain.size <= LARGEST_RANKED else codes
    found = find_extremes([Counted(piece, counts)], order, crowded=True)
    fullest, emptiest = (
        list(zip(labels(some.keys), some.counts.tolist(), strict=True))
        for some in (found.fullest, found.emptiest)
    )
    tables = {} if codes is None else views.count(codes, counts)
    return _Share(found.profile, fullest, emptiest, tables, codes is not None)


def _as_integers(piece: Array, views: Views) -> Array | None:
    assert isinstance(views.domain, Integers)
    if piece[0, 0] not in (Family.INTEGER, Family.LONG):
        return None
    try:
        return views.domain.encode(Batch((keys.column_of(piece),)))
    except InputError:
        return None


def _plain(codes: Array) -> list[Hashable]:
    return labels_in((codes,))


def _first(entries: Entries, sign: int) -> Entries:
    return sorted(entries, key=lambda e: (sign * e[1], sort_key(e[0])))[:EXTREME_VALUES]
