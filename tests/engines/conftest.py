"""Real engines, each started once: Dask's workers are processes, and Spark runs on Java."""

import os
import shutil
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

PARTS = 3
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"


def on(name):
    return pytest.param(name, marks=pytest.mark.xdist_group(name))


@pytest.fixture(scope="package")
def dask_client(tmp_path_factory):
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="package")
def spark(tmp_path_factory):
    if not shutil.which("java") and "JAVA_HOME" not in os.environ:
        refuse = pytest.fail if os.environ.get("EVENLY_REQUIRE_SPARK") else pytest.skip
        refuse("Spark is not tested, as it needs Java 17 or later")
    from pyspark.sql import SparkSession

    scratch = tmp_path_factory.mktemp("spark")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": f"{QUICK_START} -Djava.io.tmpdir={scratch}",
        "spark.local.dir": str(scratch),
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        "spark.sql.shuffle.partitions": PARTS,
        # Otherwise so few rows would end up in one partition.
        "spark.sql.adaptive.coalescePartitions.enabled": False,
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
            yield session


@pytest.fixture(params=[on("polars"), on("duckdb"), on("dask"), on("spark")])
def engine(request):
    return request.param


@pytest.fixture
def frame_of(engine, request, tmp_path_factory):
    """Makes the engine's frame from columns, by way of a few Parquet files."""

    def frame_of(columns):
        table, folder = pa.table(columns), tmp_path_factory.mktemp("parts")
        paths = [str(folder / f"{part}.parquet") for part in range(PARTS)]
        rows = -(-len(table) // PARTS)
        for part, path in enumerate(paths):
            pq.write_table(table.slice(part * rows, rows), path)
        if engine == "polars":
            import polars

            return polars.scan_parquet(paths)
        if engine == "duckdb":
            import duckdb

            return duckdb.connect().read_parquet(paths)
        if engine == "spark":
            return request.getfixturevalue("spark").read.parquet(*paths)
        import dask.dataframe

        request.getfixturevalue("dask_client")
        return dask.dataframe.read_parquet(paths)

    return frame_of
