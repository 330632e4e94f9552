"""The survey for a test of closeness: one shuffle of both samples, and two looks at the result."""

from collections.abc import Hashable, Iterator
from functools import partial
from heapq import nsmallest

import numpy as np

from evenly.core.arrays import IntArray
from evenly.core.batch import Source
from evenly.core.errors import InputError
from evenly.core.labels import sort_key
from evenly.counting.repeats import MOST_SAMPLES, counted_batches, total
from evenly.domains.base import CodedDomain, Domain
from evenly.engines import job, keys
from evenly.engines.engine import Engine, Rows
from evenly.engines.keying import Coding, Keying
from evenly.engines.rows import Layout
from evenly.inputs.on_engine import EngineSource
from evenly.questions.closeness.evidence import most_moved_rows
from evenly.questions.closeness.profile import MOVED_VALUES, JointProfile, JointSurvey
from evenly.summaries.extremes import smallest_rows
from evenly.summaries.spellings.summary import Spellings

Pair = tuple[int, int]
Entry = tuple[Hashable, int, int]


def joint_survey(first: Source, second: Source, domain: Domain | None) -> JointSurvey:
    """At least one of the two is on an engine. The other is sent there, if it is elsewhere."""
    engines = [source.engine for source in (first, second) if isinstance(source, EngineSource)]
    engine = max(engines, key=lambda each: each.spans_machines)
    coded = domain if isinstance(domain, CodedDomain) else None
    coding = Coding(coded.encode, coded.decode) if coded else Coding()
    numeric, schema = bool(coded and coded.numeric), Layout(2).schema
    both = engine.union(
        _keyed(first, engine, Keying(coding, Layout(2, 0)), numeric),
        _keyed(second, engine, Keying(coding, Layout(2, 1)), numeric),
    )
    with engine.kept(engine.group(both, schema), schema) as rows:
        partitions = job.run(engine, rows, partial(_summary, coded is None))
        samples = [sum(sizes[side] for sizes, _, _ in partitions) for side in (0, 1)]
        if sum(samples) > MOST_SAMPLES:
            raise InputError("the counts of the two samples add up to 2^63 or more")
        job.check_total(min(samples))
        profile = _added([profile for _, profile, _ in partitions])
        spellings = Spellings()
        for *_, some in partitions:
            spellings.merge(some)
        spellings.check(domain.size if domain else None, profile.distinct)
        chosen = most_moved_rows(profile)
        pairs = np.array([profile.first[chosen], profile.second[chosen]])
        found = job.run(engine, rows, partial(_least_labels, pairs)) if len(chosen) else []
    moved = tuple((coding.label(label), ours, theirs) for label, ours, theirs in _least(found))
    return JointSurvey(profile, moved)


def _keyed(source: Source, engine: Engine, keying: Keying, numeric: bool) -> Rows:
    if isinstance(source, EngineSource) and type(source.engine) is type(engine):
        return source.keyed(keying.coding, keying.layout)
    batches = counted_batches(source, numeric=numeric)
    return engine.upload(keying.layout.joined(t for b in batches for t in keying.of_batch(b)))


def _summary(
    check_spellings: bool, pieces: job.Pieces
) -> Iterator[tuple[Pair, JointProfile, Spellings]]:
    sizes, profiles, spellings = (0, 0), [], Spellings()  # type: ignore[var-annotated]
    for piece, (ours, theirs) in pieces:
        sizes = sizes[0] + total(ours), sizes[1] + total(theirs)
        profiles = [_added([*profiles, JointProfile.of_rows(ours, theirs)])]
        if check_spellings:
            spellings.add((keys.column_of(piece),), ours, theirs)
    if profiles:
        yield sizes, profiles[0], spellings


def _added(profiles: list[JointProfile]) -> JointProfile:
    columns = zip(*((each.first, each.second, each.values) for each in profiles), strict=True)
    return JointProfile.of_rows(*map(np.concatenate, columns))


def _least_labels(pairs: IntArray, pieces: job.Pieces) -> list[Entry]:
    found: list[Entry] = []
    for piece, counts in pieces:
        near = np.isin(counts[0], pairs[0]) & np.isin(counts[1], pairs[1])
        piece, counts = piece[near], counts[:, near]
        for ours, theirs in pairs.T.tolist():
            if len(some := piece[(counts[0] == ours) & (counts[1] == theirs)]):
                order = keys.sortable(some)
                least = some[smallest_rows(list(order.reshape(len(some), -1).T))]
                found += [(label, ours, theirs) for label in keys.labels_of(least)]
        found = _least(found)
    return found


def _least(entries: list[Entry]) -> list[Entry]:
    """The first labels for each pair of counts."""
    by_pair: dict[Pair, list[Entry]] = {}
    for entry in entries:
        by_pair.setdefault(entry[1:], []).append(entry)
    first = partial(nsmallest, MOVED_VALUES, key=lambda entry: sort_key(entry[0]))
    return [entry for same in by_pair.values() for entry in first(same)]
