"""Frames that stay in Polars, DuckDB, Dask or Spark. None of them is imported to find out."""

from importlib import import_module
from typing import TYPE_CHECKING

from evenly.inputs.frames import library_of

if TYPE_CHECKING:
    from evenly.engines.engine import Engine

_EXTRAS = {"_duckdb": "duckdb", "duckdb": "duckdb", "dask": "dask", "pyspark": "spark"}


def engine_of(data: object) -> "Engine | None":
    """The engine that holds the data, unless it is in memory."""
    library = library_of(data)
    is_lazy = library == "polars" and hasattr(type(data), "collect")
    if not (extra := "polars" if is_lazy else _EXTRAS.get(library)):
        return None
    try:
        adapter = import_module(f"{__name__}.on_{extra}")
    except ImportError as error:
        missing = (error.name or "more packages").partition(".")[0]
        raise ImportError(
            f"testing a {type(data).__name__} needs {missing}: pip install 'evenly[{extra}]'"
        ) from None
    engine: Engine = adapter.ENGINE(data)
    return engine
