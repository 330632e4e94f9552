"""The same results from many threads, after a fork, and with nowhere to write."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba  # noqa: F401  Once it is loaded, long inputs go to the kernels.
import numpy as np
import pytest

import evenly
from evenly.compiled import threads


def results(seed):
    rng = np.random.default_rng(seed)
    sparse, dense = rng.integers(2**30, size=200_000), rng.integers(1000, size=600_000)
    return [evenly.uniformity(sparse, 2**32).to_dict(), evenly.uniformity(dense, 1000).to_dict()]


def test_eight_threads_at_once():
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(results, range(8)))
    assert together == list(map(results, range(8)))


@pytest.mark.parametrize("count", [1, 3, 16])
def test_any_number_of_cores(count, monkeypatch):
    expected = results(0)
    monkeypatch.setattr(threads, "thread_count", lambda: count)
    monkeypatch.setattr("evenly.counting.sparse.thread_count", lambda: count)
    assert results(0) == expected


@pytest.mark.filterwarnings("ignore:.*fork")
def test_after_a_fork():
    expected = results(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(results, [0]).get(timeout=60) == expected


NOWHERE_TO_WRITE = """
import numba, numpy as np, evenly
result = evenly.uniformity(np.arange(600_000) % 999, 1000, method="collisions")
from evenly.counting.kernels import histogram
compiled = histogram.compiled
print(evenly.__file__, result.pairs, len(compiled.signatures), compiled.stats.cache_path)
"""


def test_a_read_only_install_with_no_home(tmp_path):
    package = tmp_path / "evenly"
    shutil.copytree(Path(evenly.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    # Permissions do not stop root, but a file where a folder is needed stops anyone.
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    (tmp_path / "home").touch()
    before = set(tmp_path.rglob("*"))
    places = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "home"), "PYTHONPATH": "."}
    printed = subprocess.check_output(
        [sys.executable, "-c", NOWHERE_TO_WRITE], cwd=tmp_path, env=places, text=True
    )
    pairs = evenly.uniformity(np.arange(600_000) % 999, 1000, method="collisions").pairs
    assert printed == f"{package / '__init__.py'} {pairs} 1 None\n"
    assert set(tmp_path.rglob("*")) == before


def test_another_process_takes_the_kernels_from_the_cache():
    values = np.arange(200_000) * 1000 % 10**8
    pairs = evenly.uniformity(values, 2**32).pairs
    code = (
        "import numba, numpy as np, evenly; from evenly.counting.kernels import repeats_first; "
        "pairs = evenly.uniformity(np.arange(200_000) * 1000 % 10**8, 2**32).pairs; "
        "stats = repeats_first.compiled.stats; "
        "print(pairs, len(stats.cache_hits), len(stats.cache_misses))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{pairs} 1 0\n"


def test_the_kernels_load_for_a_second_long_input():
    code = (
        "import sys, numpy as np, evenly\n"
        "for _ in range(2):\n"
        "    evenly.uniformity(np.zeros(5 * 10**6, int), 2, method='collisions')\n"
        "    print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\nTrue\n"


def test_small_input_loads_no_heavy_library():
    code = (
        "import sys, evenly; evenly.uniformity([1, 2, 3] * 200, range(1, 7)); "
        "evenly.count(['a', 'b'] * 300); print(*{'numba', 'pyarrow', 'pandas'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"
