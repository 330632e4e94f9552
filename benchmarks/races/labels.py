"""The command on one column of labels among five, and its first run after an install."""

import os
import sys
import tempfile

import numpy as np
import polars as pl

from benchmarks.timing import EVENLY, Peer, Race, command

ROWS = 5 * 10**6
SCRIPT = """
import sys, polars as pl
from scipy.stats import chisquare
print(chisquare(pl.{}(sys.argv[1]).group_by("shard").len().collect()["len"].to_numpy()))
"""


def table(rng):
    def names(word, size):
        return pl.Series([f"{word}-{n}" for n in range(size)]).gather(rng.integers(size, size=ROWS))

    return pl.DataFrame(
        {
            "id": np.arange(ROWS),
            "city": names("Spring, field", 300),
            "shard": names("shard", 50),
            "amount": rng.random(ROWS).round(4),
            "device": names("device", 4),
        }
    )


def with_nothing_compiled(run):
    def first():
        with tempfile.TemporaryDirectory() as cache:
            os.environ["NUMBA_CACHE_DIR"] = cache
            try:
                run()
            finally:
                del os.environ["NUMBA_CACHE_DIR"]

    return first


def races(folder):
    rng = np.random.default_rng(0)
    frame = table(rng)
    for work, name, write, scan, target in [
        ("Parquet", "t.parquet", frame.write_parquet, "scan_parquet", 2),
        ("quoted CSV", "t.csv", frame.write_csv, "scan_csv", 1.2),
        ("JSON Lines", "t.jsonl", frame.write_ndjson, "scan_ndjson", 1),
    ]:
        write(path := folder / name)
        ours = command(EVENLY, "test", path, "--column", "shard", "--domain", "50", "--no-order")
        peer = Peer(
            "Polars, SciPy", command(sys.executable, "-c", SCRIPT.format(scan), path), target
        )
        yield Race(f"{work}, a column of 5x10^6 labels", ours, [peer], rounds=3)
        path.unlink()

    rng.integers(2**32, size=5 * 10**7, dtype=np.uint32).tofile(path := folder / "words.bin")
    run = command(EVENLY, "test", path, "--format", "u32", "--no-order")
    peer = Peer("our own second run", run, 0.3)
    yield Race("the first run after an install, 5x10^7 u32", with_nothing_compiled(run), [peer], 2)
