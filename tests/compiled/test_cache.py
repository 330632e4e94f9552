"""Kernels run whatever the state of numba's cache and settings."""

import runpy

import numba
import pytest

KERNELS = """
from evenly.compiled.jit import kernel

@kernel
def inner(x):
    return x + 1

@kernel
def outer(x):
    return inner(x) * 2
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    (tmp_path / "some_kernels.py").write_text(KERNELS)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    return lambda: runpy.run_module("some_kernels")["outer"]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 30])
def test_a_damaged_cache_is_replaced(load, tmp_path, suffix, kept):
    load()(1)
    files = list(tmp_path.rglob(f"*.{suffix}"))
    assert len(files) == 1
    for file in files:
        file.write_bytes(file.read_bytes()[:kept])
    assert load()(1) == 4
    cached = load()
    assert (cached(1), len(cached.compiled.stats.cache_hits)) == (4, 1)


def test_kernels_are_compiled_though_the_user_has_turned_the_jit_off(load, monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    outer = load()
    assert (outer(1), len(outer.compiled.signatures), numba.config.DISABLE_JIT) == (4, 1, 1)
