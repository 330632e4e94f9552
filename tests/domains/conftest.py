import pytest

from evenly.core.batch import Batch
from evenly.domains import orderings
from evenly.domains.text import forms


@pytest.fixture(scope="session")
def encode():
    def encode(domain, *columns):
        return domain.encode(Batch(columns, place=lambda row: f"line {row + 1}"))

    return encode


@pytest.fixture(scope="session")
def read(encode):
    """The labels that a domain makes of the columns."""
    return lambda domain, *columns: [domain.decode(code) for code in encode(domain, *columns)]


@pytest.fixture(params=[False, True], ids=["numpy", "compiled"])
def either_path(request, monkeypatch):
    for module in (forms, orderings):
        monkeypatch.setattr(module, "worth_compiling", lambda rows: request.param)
