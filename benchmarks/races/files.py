"""The whole command on a file, against the scripts that one would write instead.

Each script reads the file, counts, and takes a p-value from SciPy. It checks collisions alone,
while the command runs with its defaults, and so checks the domain's views as well. The scripts that
count integers with pandas, DuckDB or Polars alone are slower than those here, and are left out.
"""

import sys

from benchmarks import sample_files
from benchmarks.timing import EVENLY, Peer, Race, command

PVALUE = """
from scipy.stats import poisson
print(poisson.sf(pairs - 1, rows * (rows - 1) / 2 / float(size)))
"""
BY_NUMPY = """
import numpy as np
counts = np.unique(np.asarray(values), return_counts=True)[1]
rows, pairs = len(values), int((counts * (counts - 1)).sum()) // 2
"""
BY_POLARS = """
counts = values.value_counts()["count"].cast(pl.Int64)
rows, pairs = len(values), (counts * (counts - 1)).sum() // 2
"""
BY_DUCKDB = """
import duckdb
ids = "read_csv(?, header=false, columns={'id': 'VARCHAR'})"
query = f"select sum(n), sum(n * (n - 1)) // 2 from (select count(*) n from {ids} group by id)"
rows, pairs = duckdb.execute(query, [path]).fetchone()
"""
POLARS_TEXT = """
import polars as pl
values = pl.read_csv(path, has_header=False, schema={{"id": pl.{}}})["id"]
"""
POLARS_PARQUET = "import polars as pl; values = pl.read_parquet(path)['id']"
RAW = "import numpy as np; values = np.fromfile(path, np.uint32)"


def race(work, path, options, size, parser, scripts):
    def run(code):
        preamble = f"import sys; path, size = sys.argv[1], {size}\n"
        return command(sys.executable, "-c", preamble + code, path)

    peers = [Peer(name, run(code + PVALUE)) for name, code in scripts.items()]
    peers.append(Peer("the fastest parser alone", run(parser), target=None))
    return Race(work, command(EVENLY, "test", path, *options), peers, rounds=3)


def races(folder):
    path = folder / "ids.txt"
    sample_files.write_text(path, 5 * 10**7)
    parser = POLARS_TEXT.format("UInt32")
    scripts = {"Polars, np.unique, SciPy": parser + BY_NUMPY}
    yield race("text file, 5x10^7 integers", path, ["--domain", "2^32"], 2**32, parser, scripts)

    sample_files.write_hex_ids(path, 10**7)
    parser = POLARS_TEXT.format("String")
    scripts = {"Polars, SciPy": parser + BY_POLARS, "DuckDB, SciPy": BY_DUCKDB}
    yield race("text file, 10^7 hex IDs", path, ["--domain", "hex:32"], 2**128, parser, scripts)
    path.unlink()

    path = folder / "ids.parquet"
    sample_files.write_parquet(path, 5 * 10**7)
    scripts = {"Polars, np.unique, SciPy": POLARS_PARQUET + BY_NUMPY}
    yield race("Parquet, 5x10^7 rows", path, ["--domain", "2^32"], 2**32, POLARS_PARQUET, scripts)
    path.unlink()

    path = folder / "ids.bin"
    sample_files.write_u32(path, 10**8)
    scripts = {"np.unique, SciPy": RAW + BY_NUMPY}
    yield race("raw file, 10^8 u32", path, ["--format", "u32"], 2**32, RAW, scripts)
