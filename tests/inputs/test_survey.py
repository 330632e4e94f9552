"""A survey depends on the values alone: not on their order, their batches or the memory allowed."""

import random
from collections import Counter
from dataclasses import replace
from itertools import count, islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evenly
from evenly.core.batch import Batch, index_place
from evenly.core.labels import sort_key
from evenly.core.survey import EXTREME_VALUES
from evenly.domains.coerce import as_domain
from evenly.inputs.coerce import as_source
from evenly.inputs.source import BatchSource
from evenly.inputs.units import OncePerUnit
from evenly.inputs.values import list_column
from evenly.questions.uniformity.summary import survey
from evenly.views.catalogue import no_views, views_of

pytestmark = pytest.mark.usefixtures("either_path")

MIXED = [-1, 2**63, -(2**63), 2**64 - 1, 2**90, 0.5, "a", "07", b"a", (1, 2), (-1, 2), ("a", 1)]
CASES = {
    "range": (range(-20, 20), range(-20, 20), True),
    "steps": (range(90, 0, -3), range(90, 0, -3), True),
    "size": (range(40), 40, True),
    "size of other numbers": (range(1, 41), 40, False),
    "size of mixed labels": ([*MIXED, *range(20)], 40, False),
    "wide size": ([*MIXED, *range(20)], 2**128, False),
    "wide range": (range(2**99, 2**99 + 30), range(2**100), False),
    "small values of a wide range": (range(30), range(-5, 2**100), False),
    "labels": (list("abcdefghijklmnopqrst"), list("abcdefghijklmnopqrst"), True),
    "tokens": ([a + b for a in "abcd" for b in "abcd"], evenly.Tokens("abcd", 2), True),
}


def surveyed(source, domain, tuples=1):
    found, _ = survey(source, as_domain(domain), views_of, tuples)
    tables = {name: table.tolist() for name, table in found.view_counts.items()}
    return replace(found, view_counts=tables)


def in_batches(values, size):
    parts = (values[start : start + size] for start in range(0, len(values), size))
    return BatchSource([Batch((list_column(part, index_place),)) for part in parts])


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=15)
@given(seed=st.integers(0, 999), rows=st.sampled_from([1, 15, 60, 600]))
def test_against_a_counter_in_any_order_and_batches(case, seed, rows):
    labels, domain, names_unseen = CASES[case]
    rng = random.Random(seed)
    values = rng.choices(labels, [rng.random() ** 3 for _ in labels], k=rows)
    counter, found = Counter(values), surveyed(as_source(values), domain)

    assert found.profile.as_mapping() == Counter(counter.values())
    crowded = as_domain(domain).size <= rows
    order = labels.index if names_unseen else sort_key
    listed = [entry for entry in counter.items() if crowded or entry[1] > 1]
    listed.sort(key=lambda entry: (-entry[1], order(entry[0])))
    assert list(found.fullest) == listed[:EXTREME_VALUES]
    if crowded and names_unseen:
        emptiest = sorted(labels, key=counter.__getitem__)[:EXTREME_VALUES]
        assert list(found.emptiest) == [(label, counter[label]) for label in emptiest]

    rng.shuffle(values)
    assert surveyed(in_batches(values, rows // 3 + 1), domain) == found
    assert surveyed(as_source(counter), domain) == found


@pytest.mark.parametrize(("labels", "domain"), [(range(3), range(3)), (range(3), 3), ("abc", 3)])
def test_runs_cross_the_borders_of_batches(labels, domain):
    values = random.Random(0).choices(labels, k=302)
    found = surveyed(in_batches(values, 7), domain, tuples=3)
    runs = Counter(zip(values[::3], values[1::3], values[2::3], strict=False))
    assert found.profile.as_mapping() == Counter(runs.values())
    assert found.fullest[0][1] == runs[found.fullest[0][0]] == max(runs.values())
    assert "last 2 samples" in found.notes[0]


def test_spread_keys_in_batches_of_several_types():
    keys = np.random.default_rng(0).integers(2**32, size=150_000)
    parts = [keys.astype(np.uint32), keys[:1], keys[:70_000], np.array([2**40, 5], np.uint64)]
    found, _ = survey(BatchSource([Batch((part,)) for part in parts]), as_domain(2**64), no_views)
    counter = Counter(value for part in parts for value in part.tolist())
    assert found.profile.as_mapping() == Counter(counter.values())


def test_a_long_stream_of_few_values_is_folded_as_it_comes():
    batch = np.arange(2**16, dtype=np.uint32)
    source = BatchSource(Batch((batch,)) for _ in range(130))
    found, _ = survey(source, as_domain(range(2**16)), no_views)
    assert found.profile.as_mapping() == {130: 2**16}


@given(st.lists(st.integers(0, 30), min_size=1), st.integers(1, 9))
def test_each_unit_counts_once_in_any_batches(units, size):
    parts = [np.array(units[start : start + size]) for start in range(0, len(units), size)]
    source = OncePerUnit(BatchSource([Batch((part % 4, part)) for part in parts]))
    firsts = [value for batch in source.batches() for value in batch.columns[0].tolist()]
    assert firsts == [unit % 4 for unit in dict.fromkeys(units)]


def test_units_come_before_the_log_ends():
    endless = (Batch((np.array([0]), np.array([unit]))) for unit in count())
    assert len(list(islice(OncePerUnit(BatchSource(endless)).batches(), 50))) == 50


def test_an_array_as_long_as_the_domain_is_pointed_out():
    assert "evenly.Counts" in str(evenly.uniformity(np.array([1, 2, 2]), 3))
    assert "evenly.Counts" not in str(evenly.uniformity(np.array([1, 2, 2]), 4))


@pytest.mark.parametrize("stray", [-7, 15])
def test_a_value_outside_the_domain_is_named_and_not_a_gap_beside_it(stray):
    values = np.append(np.arange(9000) % 10, stray)
    with pytest.raises(evenly.InputError, match=f"^{stray} at index 9000 "):
        evenly.identity(values, np.arange(1, 11))
    with pytest.raises(evenly.InputError, match=f"^{stray} at index 9000 "):
        evenly.closeness(values, values, range(10))


@pytest.mark.parametrize("cells", [[1, 256, 2**40], [-256, -1, 0, 1]])
def test_ties_among_rows_go_to_the_least(cells):
    rows = {tuple(row) for row in np.random.default_rng(0).choice(cells, (9000, 8)).tolist()}
    found = surveyed(as_source([*rows] * 2), 10**6)
    assert [label for label, _ in found.fullest] == sorted(rows)[:EXTREME_VALUES]
