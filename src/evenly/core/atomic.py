"""Writing a file so that its old contents stay whole until the new ones are."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from evenly.core import words
from evenly.core.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A draft to write to. It takes the file's place, and its mode, if the block ends well."""
    with _draft_of(Path(path)) as (draft, target):
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def check_replaceable(path: Path) -> None:
    """Refuse now what `replacing` would refuse after work that takes long, or uses up a pipe."""
    with _draft_of(path):
        pass


@contextmanager
def _draft_of(path: Path) -> Iterator[tuple[Path, Path]]:
    """An empty file beside the one that the path leads to, and that one."""
    name = words.printable(str(path))
    try:
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {name}: it is not a plain file")
        draft = target.parent / f".{secrets.token_hex(8)}.partial"
        draft.touch(exist_ok=False)
        try:
            with suppress(FileNotFoundError):
                target.open("r+b").close()  # Renaming alone would replace a read-only file.
                draft.chmod(target.stat().st_mode)
            yield draft, target
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror or error}") from error
