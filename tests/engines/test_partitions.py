"""No result depends on how the rows are split. Dask runs in this process here, which is quick."""

import random
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from itertools import permutations
from uuid import UUID

import dask
import dask.array as da
import dask.bag as db
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evenly
from evenly.core.labels import canonical
from evenly.domains.coerce import as_domain
from evenly.engines import keys
from evenly.inputs.coerce import as_source
from evenly.questions.closeness.summary import joint_survey

MIXED = [-1, 2**63, -(2**63), -(2**70), 2**64 - 1, 2**90, 0.5, -0.5, "a", "07", "", b"a", "é"]
MIXED += [(1, 2), (-1, 2), (2**63, 1), ("a", 1), UUID(int=1), date(2020, 1, 2), "5", 5.0]
CASES = {
    "range": (range(-20, 20), range(-20, 20)),
    "steps": (range(90, 0, -3), range(90, 0, -3)),
    "size": (range(40), 40),
    "size of other numbers": (range(1, 41), 40),
    "size of mixed labels": (MIXED, 30),
    "wide size": (MIXED, 2**128),
    "wide size of integers": ([5, 2**64, 2**100], 2**128),
    "wide range": (range(2**99, 2**99 + 30), range(2**100)),
    "labels": (list("tsrqponmlkjihgfedcba"), list("tsrqponmlkjihgfedcba")),
    "floats": ([n / 32 for n in range(32)], evenly.Floats(5)),
    "tokens": ([a + b for a in "dc10" for b in "dc10"], evenly.Tokens("dc10", 2)),
    "shuffles": (list(permutations("abcd")), evenly.Permutations("abcd")),
    "draws": (list(permutations(range(7), 3)), evenly.Draws(3, 7)),
    "wide draws": (list(permutations([1, 255, 256, 999, 7], 4)), evenly.Draws(4, 1000)),
}


pytestmark = pytest.mark.filterwarnings("ignore:Running on a single-machine scheduler")


@pytest.fixture(autouse=True, scope="module")
def in_this_process():
    with dask.config.set({"scheduler": "sync", "dataframe.shuffle.method": "tasks"}):
        yield


def surveyed(samples, domain, **options):
    result = evenly.uniformity(samples, domain, **options)
    tables = {name: table.tolist() for name, table in result.survey.view_counts.items()}
    return replace(result.survey, view_counts=tables)


def compared(first, second, domain):
    found = joint_survey(as_source(first), as_source(second), as_domain(domain))
    profile = found.profile
    rows = [column.tolist() for column in (profile.first, profile.second, profile.values)]
    return rows, set(found.moved)


@pytest.mark.parametrize("case", CASES)
def test_the_same_as_a_list(case):
    values, domain = CASES[case]
    source = random.Random(0)
    few, many = (source.choices(list(values), k=samples) for samples in (15, 70))
    bags = [db.from_sequence(samples, npartitions=3) for samples in (few, many)]
    for bag, samples in zip(bags, (few, many), strict=True):
        assert surveyed(bag, domain) == surveyed(samples, domain)
    assert compared(*bags, domain) == compared(few, many, domain)


@pytest.mark.parametrize("domain", [200_001, range(200_001)])
def test_unseen_values_are_named_across_partitions(domain):
    missing = [3, 8, 9, 10, 11, 70_001, 200_000]
    values = np.tile(np.delete(np.arange(200_001), missing), 2)
    emptiest = evenly.uniformity(da.from_array(values, 90_000), domain).survey.emptiest
    assert emptiest == (*((value, 0) for value in missing), *((v, 2) for v in (0, 1, 2, 4, 5)))


def test_one_test_alone_and_too_many_values():
    values = [1, 2, 2, 5] * 9
    frame = pl.LazyFrame({"x": values})
    assert surveyed(frame, 9, method="collisions") == surveyed(values, 9, method="collisions")
    with pytest.raises(evenly.InputError, match="3 distinct values, but the domain holds only 2"):
        evenly.uniformity(frame, 2)


def test_identity_with_a_long_tail():
    from scipy import stats

    values = [*np.random.default_rng(0).geometric(0.2, 500).tolist(), 10**6, 10**7]
    found = evenly.identity(pl.LazyFrame({"x": values}), stats.geom(0.2))
    assert found.to_dict() == evenly.identity(values, stats.geom(0.2)).to_dict()


def key_of(label, neighbours=()):
    pieces = keys.label_keys(([*neighbours, label],))
    for piece, rows in pieces:
        if rows is None or len(neighbours) in rows:
            return piece[-1 if rows is None else rows.tolist().index(len(neighbours))]
    raise AssertionError("the row has no key")


CELLS = st.sampled_from(MIXED) | st.integers() | st.text("-017a", max_size=3) | st.booleans()
LABELS = CELLS | st.tuples(CELLS, CELLS)


@settings(max_examples=200)
@given(LABELS, LABELS, st.lists(LABELS, max_size=4))
def test_keys_are_equal_exactly_when_labels_are(one, other, neighbours):
    key = key_of(one)
    assert keys.labels_of(key[None]) == [canonical(one)]
    assert np.array_equal(key, key_of(one, neighbours))
    assert np.array_equal(key, key_of(other)) == (canonical(one) == canonical(other))


def test_equal_objects_share_a_key():
    noon = datetime(2020, 1, 2, 12, tzinfo=UTC)
    assert np.array_equal(key_of(noon), key_of(noon.astimezone(timezone(timedelta(hours=2)))))
    assert np.array_equal(key_of(Decimal("1.10")), key_of(Decimal("1.1")))
    with pytest.raises(evenly.InputError, match="cannot group the frozenset"):
        key_of(frozenset("ab"))
