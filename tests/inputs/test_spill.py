"""Counting past the memory allowed."""

import os
import signal
import stat
import subprocess
import sys
import tempfile
import tracemalloc
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

import evenly
from evenly.core.batch import Batch
from evenly.counting import spill, store
from evenly.inputs.source import BatchSource

MEMORY = 1 << 20
ROWS = 200_000


@pytest.fixture
def spill_files(monkeypatch, tmp_path):
    opened = []

    def recording(**options):
        file = tempfile.TemporaryFile(dir=tmp_path, **options)  # noqa: SIM115
        opened.append((file, os.fstat(file.fileno())))
        return file

    monkeypatch.setattr(spill, "tempfile", SimpleNamespace(TemporaryFile=recording))
    return opened


def stream(batches):
    return BatchSource((Batch((values,), *counts) for values, *counts in batches), memory=MEMORY)


SHAPES = {
    "spread": lambda values: values % 10**7,
    "one value half the time": lambda values: np.where(values & 1, values, 5),
    "rows": lambda values: (values % 500).reshape(-1, 2),
    "text": lambda values: np.array([f"{value % 10**5:x}" for value in values[:40_000].tolist()]),
}


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("shape", SHAPES)
def test_spilled_counts_are_exact(shape, spill_files, tmp_path):
    values = SHAPES[shape](np.random.default_rng(0).integers(2**63, size=ROWS))
    expected = Counter(map(tuple, values.tolist()) if values.ndim == 2 else values.tolist())
    parts = [(p.tolist() if shape == "text" else p,) for p in np.array_split(values, 10)]

    result = evenly.uniformity(stream(parts), 2**64)
    assert result.distinct == len(expected)
    assert result.pairs == sum(n * (n - 1) // 2 for n in expected.values())
    assert result.findings == evenly.uniformity(values, 2**64).findings

    assert spill_files
    for file, status in spill_files:
        assert file.closed
        assert (status.st_nlink, stat.S_IMODE(status.st_mode)) == (0, 0o600)
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("either_path")
def test_a_key_is_one_key_in_any_type_with_or_without_counts(spill_files):
    keys = np.arange(100_000) * 40_000
    batches = [(keys.astype(np.uint32),), (keys,), (keys[::-1].copy(), np.full(len(keys), 3))]
    [counted] = evenly.count(stream(batches)).batches()
    assert spill_files
    assert np.array_equal(np.sort(counted.columns[0]), keys)
    assert set(counted.counts.tolist()) == {5}


@pytest.mark.parametrize("memory", [MEMORY, 1 << 30])
def test_batches_of_several_types_that_are_parted(either_path, monkeypatch, memory):
    monkeypatch.setattr(store, "_NARROWED_PAST", 1 << 16)
    monkeypatch.setattr(store, "_PARTED_STEP", 1 << 13)
    rng = np.random.default_rng(0)
    pool = np.concatenate([rng.integers(2**32, size=90_000), rng.integers(2**63, size=9000)])
    batches = [
        rng.choice(pool[: 90_000 if turn % 3 else None], 10 * turn) for turn in range(1, 200)
    ]
    batches[100] = rng.integers(200, size=3000, dtype=np.uint8)
    source = BatchSource([Batch((values,)) for values in batches], memory=memory)
    expected = Counter(np.concatenate(batches).tolist())
    assert evenly.count(source) == expected
    assert (
        evenly.uniformity(source, 2**64).to_dict() == evenly.uniformity(expected, 2**64).to_dict()
    )


def test_memory_follows_the_budget_and_not_the_samples(either_path):
    def test(batches):
        rng = np.random.default_rng(0)
        source = stream((rng.integers(2**62, size=20_000),) for _ in range(batches))
        return evenly.uniformity(source, 2**62, method="collisions")

    test(100)  # Loading and compiling are not counted.
    tracemalloc.start()
    assert test(100).distinct == 2 * 10**6
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * MEMORY


def test_an_error_closes_the_spill_file(spill_files):
    batches = [(np.arange(ROWS) * 1000,), (np.array([-1]),)]
    with pytest.raises(evenly.InputError, match="outside"):
        evenly.uniformity(stream(batches), range(2**40))
    assert [file.closed for file, _ in spill_files] == [True]


SPILLER = """
import resource, sys, numpy as np, evenly
from evenly.core.batch import Batch
from evenly.inputs.source import BatchSource

def batches():
    yield Batch((np.arange(400_000) * 1000,))
    print("spilled", flush=True)
    sys.stdin.read()

if len(sys.argv) > 1:
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
try:
    evenly.count(BatchSource(batches(), memory=1))
except evenly.InputError as error:
    print(error)
"""


def spiller(folder, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", SPILLER, *arguments],
        env={**os.environ, "TMPDIR": str(folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_nothing_behind(ending, tmp_path):
    with spiller(tmp_path) as process:
        assert process.stdout.readline() == "spilled\n"
        process.send_signal(ending)
        assert process.wait() == -ending
    assert not list(tmp_path.iterdir())


def test_a_disk_without_room_is_a_clear_error(tmp_path):
    message, _ = spiller(tmp_path, "little room").communicate()
    assert f"cannot be spilled to {tmp_path}: File too large. Set TMPDIR" in message
    assert not list(tmp_path.iterdir())
