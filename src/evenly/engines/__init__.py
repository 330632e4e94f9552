"""Polars, DuckDB, Dask and Spark. An engine groups rows and runs a summary, and no more."""
