"""Counts: merging, saving and loading."""

import datetime
import errno
import json
import os
import pickle
import signal
import stat
import subprocess
import sys
import uuid
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evenly
from evenly import Counts, InputError
from evenly.core.labels import canonical
from evenly.counting.blocks import count_by_kind, join_blocks
from evenly.counting.coding import Coding
from evenly.counting.labels import labels_in
from evenly.inputs.coerce import as_source

integers = st.integers(-5, 5) | st.integers(2**63 - 2, 2**64 + 2) | st.integers()
atoms = [
    integers,
    st.sampled_from(["7", "007", "1e10", "", "\ud800"]) | st.text(),
    st.binary(),
    st.floats(allow_nan=False),
    st.uuids(),
]
kinds = [*atoms, st.tuples(integers), st.tuples(integers, integers), st.tuples(*atoms)]
mappings = st.sampled_from([*kinds, st.one_of(kinds)]).flatmap(
    lambda labels: st.dictionaries(labels.map(canonical), st.integers(1, 2**50))
)


def test_it_is_a_mapping():
    counts = Counts({"b": 2, "7": 1, 7: 2, "never": 0})
    assert list(counts.items()) == [(7, 3), ("b", 2)]
    assert (counts["7"], counts.samples, "never" in counts) == (3, 5, False)
    assert repr(counts) == "Counts({7: 3, 'b': 2})"
    assert pickle.loads(pickle.dumps(counts)) == counts
    assert Counts(np.array([4, 0, 2.0])) == {0: 4, 2: 2}
    assert Counts(pd.Series(["a", "b", "a"]).value_counts()) == {"a": 2, "b": 1}


@given(mappings, st.data())
def test_a_sum_is_the_counts_of_both(mapping, data):
    some = {label: 3 for label in mapping if data.draw(st.booleans())}
    assert sum([Counts(some), Counts(mapping)]) == Counter(some) + Counter(mapping)


@given(mappings, mappings)
def test_joined_blocks_list_each_label_once(first, second):
    coding = Coding(None)
    sides = [as_source(mapping).checked_batches(may_be_empty=True) for mapping in (first, second)]
    blocks = list(join_blocks([count_by_kind(side, coding, None) for side in sides], coding))
    labels = [label for block in blocks for label in labels_in((block.column(),))]
    in_first, in_second = np.hstack([np.empty((2, 0), int), *(block.counts for block in blocks)])
    assert Counter(labels) == Counter(first.keys() | second.keys())
    assert in_first.tolist() == [first.get(label, 0) for label in labels]
    assert in_second.tolist() == [second.get(label, 0) for label in labels]


@pytest.mark.parametrize(
    ("first", "second", "named"),
    [
        (1, "a", "numbers with counts of text"),
        ("a", b"a", "text with counts of bytes"),
        ((1, 2), (1, 2, 3), "rows of 2 with counts of rows of 3"),
    ],
)
def test_different_kinds_refuse_to_merge(first, second, named):
    with pytest.raises(InputError, match=named):
        Counts({first: 1}) + Counts({second: 1})


def test_a_raw_format_keeps_its_domain(tmp_path):
    raw = tmp_path / "raw.bin"
    raw.write_bytes(bytes(range(256)))
    evenly.count(evenly.read(raw, format="u8")).save(tmp_path / "raw.counts")
    counts = Counts.load(tmp_path / "raw.counts")
    assert evenly.uniformity(counts + counts).pairs == 256
    with pytest.raises(InputError, match="cannot merge counts of a raw format of 256"):
        counts + evenly.count(evenly.read(raw, format="u16"))


@given(mappings)
def test_what_is_saved_is_loaded(tmp_path_factory, mapping):
    path = tmp_path_factory.getbasetemp() / "saved.counts"
    Counts(mapping).save(path)
    assert Counts.load(path) == mapping


def test_many_and_huge_labels_are_saved(tmp_path):
    for mapping in ({f"id{n}": n for n in range(1, 2000)}, {2**20_000: 1}, {2**64 - 1: 2**63 - 1}):
        Counts(mapping).save(tmp_path / "saved")
        assert Counts.load(tmp_path / "saved") == mapping


def test_a_file_of_format_1_opens():
    assert Counts.load(Path(__file__).with_name("format-1.counts")) == {
        2**64 - 1: 3,
        "007": 2,
        0.5: 1,
        b"\0\xff": 4,
        (1, "a"): 5,
        uuid.UUID(int=1): 6,
    }


def test_a_later_format_is_refused(tmp_path):
    table = pa.table({"other": [1]}, metadata={"evenly.counts": json.dumps({"format": 2})})
    pq.write_table(table, tmp_path / "later")
    with pytest.raises(InputError, match="format 2, from a later version"):
        Counts.load(tmp_path / "later")


def test_no_damage_changes_the_counts_unnoticed(tmp_path):
    raw, path = tmp_path / "raw.bin", tmp_path / "saved"
    np.array([2**64 - 1, 5, 5, 9], "<u8").tofile(raw)
    counts = evenly.count(evenly.read(raw, format="u64"))
    counts.save(path)
    whole = path.read_bytes()
    for at, byte in enumerate(whole):
        path.write_bytes(whole[:at] + bytes([byte ^ 1 << at % 3]) + whole[at + 1 :])
        try:
            loaded = Counts.load(path)
        except InputError:
            continue
        assert (loaded, loaded.implied_domain) == (counts, 2**64)
    for length in (0, 4, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="saved is damaged"):
            Counts.load(path)


def test_what_cannot_be_read_or_written(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent: No such file"):
        Counts.load(tmp_path / "absent")
    with pytest.raises(InputError, match=r"cannot write .*No such file"):
        Counts([1]).save(tmp_path / "absent" / "saved")
    with pytest.raises(InputError, match="not a plain file"):
        Counts([1]).save(tmp_path)
    with pytest.raises(InputError, match="cannot save the date"):
        Counts({datetime.date(2020, 1, 1): 1}).save(tmp_path / "saved")
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    Counts([1]).save(tmp_path / "saved")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        Counts([2]).save(tmp_path / "saved")
    assert [Counts.load(path) for path in tmp_path.iterdir()] == [{0: 1}]


KILLED_MID_WRITE = """
import os, signal, pyarrow.parquet as pq
from evenly.cli.main import main

def write_part(table, file, **options):
    file.write(b"PAR1")
    file.flush()
    os.kill(os.getpid(), signal.SIGKILL)

pq.write_table = write_part
main()
"""


def test_killing_the_command_mid_write_leaves_the_earlier_file(tmp_path):
    Counts([1]).save(tmp_path / "saved")
    command = [sys.executable, "-c", KILLED_MID_WRITE, "count", "-", "-o", tmp_path / "saved"]
    assert subprocess.run(command, input=b"1\n2\n", check=False).returncode == -signal.SIGKILL
    assert Counts.load(tmp_path / "saved") == {0: 1}


def test_saving_again_keeps_links_and_permissions(tmp_path):
    path, link = tmp_path / "saved", tmp_path / "link"
    Counts([1]).save(path)
    path.chmod(0o600)
    link.symlink_to(path)
    Counts([2]).save(link)
    assert Counts.load(path) == {0: 2}
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
