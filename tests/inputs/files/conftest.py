from collections import Counter

import pytest

import evenly
from evenly.core.columns import as_list
from evenly.core.labels import canonical


def labelled_rows(source, numeric=False):
    for batch in source.batches(numeric=numeric):
        rows = zip(*map(as_list, batch.columns), strict=True)
        for index, row in enumerate(rows):
            yield canonical(row[0] if len(row) == 1 else row), batch, index


class Saved:
    """A file on disk, and what evenly reads from it."""

    def __init__(self, path, options):
        self.path = path
        self.source = evenly.read(path, **options)

    def values(self, numeric=False):
        return [value for value, _, _ in labelled_rows(self.source, numeric)]

    def places(self):
        return [batch.place(index) for _, batch, index in labelled_rows(self.source)]

    def counts(self):
        counts = Counter()
        for value, batch, index in labelled_rows(self.source):
            counts[value] += 1 if batch.counts is None else int(batch.counts[index])
        return counts

    def refusal(self, numeric=False):
        with pytest.raises(evenly.InputError) as caught:
            self.values(numeric)
        return str(caught.value)


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Saves text, bytes, or whatever a function writes, under the given name."""
    folder = tmp_path_factory.mktemp("saved")

    def save(name, content, **options):
        path = folder / name
        if callable(content):
            content(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Saved(path, options)

    return save


@pytest.fixture(params=[3, 64, 1 << 22], ids="chunks of {}".format)
def any_chunk_size(request, monkeypatch):
    """Small chunks cut lines, characters and quotes in two, and take the path of large files."""
    monkeypatch.setattr("evenly.inputs.files.streams.CHUNK_BYTES", request.param)
    if request.param < 100:
        monkeypatch.setattr("evenly.inputs.files.ahead._LARGE_BLOCK", 0)
