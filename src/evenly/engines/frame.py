"""A user's samples that stay in an engine. Nothing here loads one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

from evenly.core.batch import Batch
from evenly.counting.cells import Grouping

if TYPE_CHECKING:
    from evenly.engines.engine import Engine

_ENGINES = {"_duckdb": "DuckDB", "duckdb": "DuckDB", "dask": "Dask", "pyspark": "Spark"}


@dataclass
class Dropped:
    rows: int = 0
    units: int = 0


@dataclass(frozen=True)
class Frame:
    engine: "Engine"
    positions: Sequence[int]
    """Of the columns to read; none if the data is a single column."""
    as_batch: Callable[[list[Any]], Batch]
    """Of those columns in one partition. It is sent to the workers."""
    has_units: bool = False
    """Whether a batch's last column is a unit, which counts once."""
    drops_mixed: bool = False
    grouping: Grouping = field(default_factory=Grouping)
    dropped: Dropped = field(default_factory=Dropped)
    """Known once a job has run."""


def engine_of(data: object, library: str) -> "Engine | None":
    """The engine that holds the data, unless it is in memory."""
    is_lazy = library == "polars" and hasattr(type(data), "collect")
    if not (name := "Polars" if is_lazy else _ENGINES.get(library)):
        return None
    extra = name.lower()
    try:
        adapter = import_module(f"{__package__}.on_{extra}")
    except ImportError as error:
        missing = (error.name or "more packages").partition(".")[0]
        raise ImportError(
            f"testing a {type(data).__name__} needs {missing}: pip install 'evenly[{extra}]'"
        ) from None
    engine: Engine = getattr(adapter, name)(data)
    return engine
