import pytest

from evenly.compiled import policy


@pytest.fixture(params=["numpy", "kernels"], scope="module")
def either_path(request):
    """Sends input of any size through NumPy, and then through the compiled loops."""
    import numba  # noqa: F401

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(policy, "_SMALL", 1 if request.param == "kernels" else 2**63)
        yield
