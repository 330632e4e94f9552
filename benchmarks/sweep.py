"""Races work drawn from a seed, worst ratios first: `python -m benchmarks.sweep SEED`.

Each race draws a question, a size, a domain and a form for the samples. The peer is the script that
one would write instead: the form's own library counts, and SciPy gives a p-value.
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import evenly
from benchmarks import scripts
from benchmarks.speed import duration
from benchmarks.timing import EVENLY, Peer, Race, best_times, command

SECONDS = 60
GROUPS = 8
SHARE_OF_COMMANDS = 0.1
OF_TABLES = ("independence", "by")
QUESTIONS = ("uniformity", "identity", "closeness", "shape", *OF_TABLES)
LABELS = {
    "integers": lambda codes: pl.Series(codes),
    "narrow integers": lambda codes: pl.Series(codes).shrink_dtype(),
    "text": lambda codes: "shard-" + pl.Series(codes).cast(pl.String),
    "dates": lambda codes: pl.Series(codes * 86_400 * 10**6).cast(pl.Datetime),
}
FORMS = {
    "NumPy": pl.Series.to_numpy,
    "list": pl.Series.to_list,
    "pandas": pl.Series.to_pandas,
    "Polars": lambda column: column,
}
FILES = {"csv": "csv", "parquet": "parquet", "jsonl": "ndjson"}


class Work:
    """Samples that are uniform, so that no test can stop at a glaring fault."""

    def __init__(self, rng):
        self.rng, self.in_file = rng, rng.random() < SHARE_OF_COMMANDS
        self.question = self.pick(QUESTIONS)
        self.rows = int(10 ** rng.uniform(5 if self.in_file else 3, 6.7))
        self.size = int(10 ** rng.uniform(0.4, min(np.log10(self.rows), 6) - 1))
        self.labels = self.pick(list(LABELS)[: 3 if self.in_file else None])
        if self.question == "shape":
            self.labels = self.pick(["integers", "narrow integers"])
        if self.question in ("uniformity", "closeness") and self.labels != "dates":
            self.size = self.pick([self.size, self.size, 10**7, 2**32, 2**62])
        forms = ["pandas", "Polars"] if self.question in OF_TABLES else FORMS
        self.form = self.pick(FILES if self.in_file else forms)
        if self.form == "list" or (self.form, self.labels) == ("NumPy", "text"):
            self.rows = min(self.rows, 10**6)

    def __str__(self):
        return f"{self.question}, {self.rows:,} of {self.size:,}, {self.labels}, {self.form}"

    def pick(self, choices):
        return list(choices)[self.rng.integers(len(choices))]

    def column(self):
        return LABELS[self.labels](self.rng.integers(self.size, size=self.rows)).alias("value")

    def table(self):
        return pl.DataFrame(
            {"value": self.column(), "g": self.rng.integers(GROUPS, size=self.rows)}
        )

    def weights(self):
        shares = self.rng.uniform(0.999, 1.001, self.size).tolist()
        return dict(zip(LABELS[self.labels](np.arange(self.size)), shares, strict=True))


def counted(samples):
    """Labels and their counts, as the samples' own library gives them."""
    if isinstance(samples, pd.Series):
        counts = samples.value_counts(sort=False)
        return counts.index, counts.to_numpy()
    if isinstance(samples, pl.Series):
        return scripts.counted(samples)
    if isinstance(samples, list) or samples.dtype == object:
        counts = Counter(samples)
        return list(counts), np.fromiter(counts.values(), int)
    if samples.dtype.kind in "iu" and samples.max() < len(samples):
        counts = np.bincount(samples)
        return np.arange(len(counts)), counts
    return np.unique(samples, return_counts=True)


def in_python(work):
    """Our call and the peer's."""
    size, form = work.size, FORMS[work.form]
    if work.question in OF_TABLES:
        table = work.table() if work.form == "Polars" else work.table().to_pandas()
    if work.question == "independence":
        return (
            lambda: evenly.independence(table, column=["g", "value"]),
            lambda: scripts.independence(table),
        )
    if work.question == "by":
        return (
            lambda: evenly.uniformity(table, size, column="value", by="g"),
            lambda: scripts.by(table, size),
        )
    x = form(work.column())
    match work.question:
        case "uniformity":
            return (
                lambda: evenly.uniformity(x, size, order=False),
                lambda: scripts.uniformity(counted(x), size),
            )
        case "identity":
            weights = work.weights()
            if "integers" in work.labels:
                weights = np.array(list(weights.values()))
            return (
                lambda: evenly.identity(x, weights, order=False),
                lambda: scripts.identity(counted(x), weights),
            )
        case "closeness":
            y = form(work.column())
            return lambda: evenly.closeness(x, y), lambda: scripts.closeness(counted(x), counted(y))
    return lambda: evenly.shape(x, "decreasing", range(size)), lambda: scripts.shape(counted(x))


def in_command(work, folder):
    paths = [folder / f"{name}.{work.form}" for name in ("first", "second")]
    for path in paths[: 2 if work.question == "closeness" else 1]:
        getattr(work.table(), f"write_{FILES[work.form]}")(path)
    weights = folder / "weights.csv"
    if work.question == "identity":
        pl.DataFrame(list(work.weights().items()), ["value", "weight"], orient="row").write_csv(
            weights
        )
    ours = {
        "uniformity": ["test", "--domain", work.size],
        "identity": ["test", "--weights", f"@{weights}"],
        "closeness": ["compare", paths[1]],
        "independence": ["independence", "--column", "g"],
        "shape": ["shape", "--is", "decreasing", "--domain", f"0..{work.size - 1}"],
        "by": ["test", "--domain", work.size, "--by", "g"],
    }[work.question]
    script = scripts.__file__, work.question, work.size, FILES[work.form], *paths, weights
    return (
        command(EVENLY, *ours, paths[0], "--column", "value"),
        command(sys.executable, "-P", *script),
    )


def main(seed, seconds=SECONDS):
    rng, end, rows = np.random.default_rng(seed), time.monotonic() + seconds, []
    with tempfile.TemporaryDirectory() as folder:
        while time.monotonic() < end:
            work = Work(rng)
            ours, peer = in_command(work, Path(folder)) if work.in_file else in_python(work)
            race = Race(str(work), ours, [Peer("script", peer)], rounds=1 if work.in_file else 3)
            ours, theirs = best_times(race)
            rows.append((theirs / ours, race.work, ours, theirs))
    print("| Work | evenly | Script | Ratio |\n|---|---|---|---|")
    for ratio, work, ours, theirs in sorted(rows):
        print(f"| {work} | {duration(ours)} | {duration(theirs)} | {ratio:.2f}x |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
