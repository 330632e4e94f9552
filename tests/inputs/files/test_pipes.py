import os
import subprocess
import sys
import threading

import pytest

import evenly

COMMAND = "from evenly.cli.main import main; main()"


@pytest.mark.parametrize(
    ("options", "first", "more"),
    [
        ({}, b"1\n2\n3", b"4\n"),
        ({"column": "arm"}, b"user,arm\n" + b"u,a\n" * 8, b"v,b\n"),
        ({"format": "jsonl"}, b"1\n", b"2\n"),
        ({"format": "uniq"}, b"2 a\n", b"3 b\n"),
        ({"format": "bits"}, b"01", b"1"),
        ({"format": "u32"}, bytes(6), bytes(2)),
    ],
)
def test_batches_come_while_the_pipe_is_open(monkeypatch, options, first, more):
    ends = os.pipe()
    with os.fdopen(ends[0]) as stdin, os.fdopen(ends[1], "wb", buffering=0) as writer:
        monkeypatch.setattr(sys, "stdin", stdin)
        sizes = []

        def listen():
            batches = evenly.read("-", **options).batches()
            for data in (first, more):
                writer.write(data)
                sizes.append(len(next(batches)))
            batches.close()

        listener = threading.Thread(target=listen)
        listener.start()
        listener.join(20)
        assert not listener.is_alive()
    assert len(sizes) == 2
    assert sizes[1] == 1


def test_stopping_early_leaves_no_thread_behind(saved, monkeypatch):
    monkeypatch.setattr("evenly.inputs.files.streams.CHUNK_BYTES", 64)
    before = set(threading.enumerate())
    batches = saved("t.txt", "12345\n" * 1000).source.batches()
    for _ in range(5):
        next(batches)
    batches.close()
    assert set(threading.enumerate()) <= before


def test_parquet_can_be_piped(tmp_path):
    path = tmp_path / "t.parquet"
    evenly.count(["a", "b", "b"]).save(path)
    arguments = ["count", "-", "--format", "parquet", "--count-column", "count", "-o", path]
    command = [sys.executable, "-c", COMMAND, *arguments]
    subprocess.run(command, input=path.read_bytes(), check=True, capture_output=True)
    assert evenly.Counts.load(path) == {"a": 1, "b": 2}


def test_a_small_file_loads_no_heavy_library():
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    command = [sys.executable, "-c", f"{listing}; {COMMAND}", "test", "-", "--domain", "1..6"]
    done = subprocess.run(command, input="1\n2\n3\n4\n5\n5\n" * 100, capture_output=True, text=True)
    assert "600 values" in done.stdout
    assert not {"pyarrow", "numba", "pandas"} & set(done.stdout.split())
