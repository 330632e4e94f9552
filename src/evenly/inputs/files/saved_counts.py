"""The files that `evenly count` writes."""

from collections.abc import Iterator
from pathlib import Path

from evenly.core.batch import Batch
from evenly.core.errors import InputError
from evenly.inputs.counts import Counts
from evenly.inputs.files.file import STANDARD_INPUT, File


class SavedCounts:
    """Reads counts files in turn, and refuses one that the first could not be added to."""

    def __init__(self) -> None:
        self._first = Counts()

    def batches(self, file: File) -> Iterator[Batch]:
        """--column is let be, so that counts can be given beside the tables that need it."""
        if file.options.unit is not None:
            raise InputError(f"{file.name} holds counts, and no units; give --unit to evenly count")
        file.how = "saved as counts"
        counts = load(file)
        if self._first and counts:
            try:
                self._first.check_mergeable(counts)
            except InputError as error:
                raise InputError(f"{error} in {file.name}") from None
        self._first = self._first or counts
        return counts.batches()


def load(file: File) -> Counts:
    if file.path == STANDARD_INPUT or file.compression or not Path(file.path).is_file():
        raise InputError(f"{file.name} is not a plain file, which a counts file must be")
    return Counts.load(file.path)
