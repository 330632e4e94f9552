"""Runs a summary on each partition, and brings its findings or its error to the driver."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import pyarrow as pa

from evenly.core.arrays import Array, IntArray
from evenly.core.errors import InputError
from evenly.counting.repeats import MOST_SAMPLES
from evenly.engines.engine import Engine, Outcome, Rows
from evenly.engines.rows import counted

Pieces = Iterator[tuple[Array, IntArray]]
"""Distinct keys, and their counts with a row for each sample."""


def run(
    engine: Engine, rows: Rows, summary: Callable[[Pieces], Iterable[Outcome]]
) -> list[Outcome]:
    outcomes = list(engine.gather(rows, partial(_caught, summary)))
    if errors := [outcome for outcome in outcomes if isinstance(outcome, InputError)]:
        raise min(errors, key=str)
    return outcomes  # type: ignore[return-value]


def check_total(samples: int) -> None:
    if not samples:
        raise InputError("the sample is empty: it holds no samples")
    if samples > MOST_SAMPLES:
        raise InputError("the counts of the sample add up to 2^63 or more")


def _caught(
    summary: Callable[[Pieces], Iterable[Outcome]], blocks: Iterator[pa.Table]
) -> Iterator[Outcome | InputError]:
    try:
        yield from summary(counted(blocks))
    except InputError as error:
        yield type(error)(str(error))
