"""Files as a source of samples."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from evenly.core import words
from evenly.core.errors import InputError
from evenly.inputs.files import formats
from evenly.inputs.files.formats import STANDARD_INPUT
from evenly.inputs.files.options import Key, Options, parse_encoding, parse_memory, parse_separator
from evenly.inputs.files.source import Files
from evenly.inputs.missing import Rules
from evenly.inputs.roles import wanted_roles
from evenly.inputs.source import Source

FilePath = str | os.PathLike[str]


def read(
    paths: FilePath | Iterable[FilePath],
    *more_paths: FilePath,
    format: str | None = None,
    column: Key | Iterable[Key] | None = None,
    count_column: Key | None = None,
    unit: Key | None = None,
    by: Key | Iterable[Key] | None = None,
    missing: str | None = None,
    mixed: str = "refuse",
    separator: str | None = None,
    header: bool | None = None,
    skip: int = 0,
    encoding: str | None = None,
    sheet: Key | None = None,
    byte_order: str | None = None,
    memory: int | str | None = None,
    whole_rows: bool = False,
) -> Source:
    """Samples from one or more files, to pass wherever samples go. "-" is standard input.

    Nothing is read until the samples are used, and then in batches of a bounded size.

    Args:
        format: By default, from each file's extension; "text" if that says nothing.
        column: The column that holds the samples, by name or 1-based position. Several columns
            together make one value.
        count_column: A column that says how often each row's value was seen.
        unit: A column of users or keys, each of which then counts once.
        by: One or more columns whose values make groups, which the test then takes one by one.
        missing: "refuse", "value" (one more label, None) or "drop".
        mixed: "refuse", or "drop" to leave out the units that are seen with two values.
        separator: By default, whichever of comma, semicolon, tab and pipe splits the rows alike.
        header: Whether the first row names the columns. Needed only where the file leaves doubt.
        skip: How many lines to leave out at the top of each file.
        encoding: Of text; by default UTF-8, with or without a byte-order mark.
        sheet: Of a spreadsheet, by name or 1-based position; by default the first.
        byte_order: "little" (the default) or "big", for raw integers.
        memory: What counting may use before it spills to disk: bytes, or text such as "500MB".
        whole_rows: Take all of a row's cells as one sample, as for orderings and draws.

    >>> evenly.uniformity(evenly.read("rolls.csv", column="roll"), range(1, 7))  # doctest: +SKIP
    """
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    names = [os.fspath(path) for path in (*listed, *more_paths)]
    options = Options(
        columns=wanted_roles(column, count_column, unit, by),
        separator=None if separator is None else parse_separator(separator),
        header=header,
        skip=skip,
        encoding=parse_encoding(encoding),
        sheet=sheet,
        whole_rows=whole_rows,
        rules=Rules(missing, mixed),
    )
    if skip < 0:
        raise InputError(f"--skip must be 0 or more, not {skip}")
    budget = None if memory is None else parse_memory(memory)
    return Files(formats_of(names, format, byte_order), options, budget).per_unit()


def formats_of(
    paths: list[str], format: str | None = None, byte_order: str | None = None
) -> dict[str, str]:
    """Each path's format. Refuses now what would otherwise come to light after hours of reading."""
    if not paths:
        raise InputError("no file was given; use - for standard input")
    seen = set()
    for path in paths:
        name = words.printable(path)
        try:
            status = None if path == STANDARD_INPUT else Path(path).stat()
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read {name}: {getattr(error, 'strerror', error)}") from None
        if status and stat.S_ISDIR(status.st_mode):
            raise InputError(f"cannot read {name}: it is a folder; give the files in it")
        identity = (status.st_dev, status.st_ino) if status and status.st_ino else path
        if identity in seen:
            raise InputError(f"{name} is given twice, so each of its samples would collide")
        seen.add(identity)
    return {path: formats.choose(path, format, byte_order) for path in paths}
