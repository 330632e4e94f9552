"""Checks on the files that a command writes, made before its work uses up time or a pipe."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from evenly.core import words
from evenly.core.atomic import check_replaceable
from evenly.core.errors import InputError


def check_output(path: Path) -> None:
    name = words.printable(str(path))
    if path.name == "-":
        raise InputError(f"cannot write {name}: it is not a plain file")
    if not os.path.isdir(path.parent):  # noqa: PTH112  It never raises.
        raise InputError(f"cannot write {name}: its folder does not exist")
    check_replaceable(path)


def report_path(name: str, given: dict[str, Any], arguments: list[str]) -> Path:
    check_output(path := Path(os.path.expanduser(name)))  # noqa: PTH111  It never raises.
    if not path.exists():
        return path
    name = words.printable(str(path))
    if any(os.path.samestat(path.stat(), each) for each in _inputs(given, arguments)):
        raise InputError(f"the report would replace the input {name}; choose another --report")
    # Otherwise `--report *.csv`, with the report's name forgotten, would cost a file.
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report would replace {name}, which is not an .html file")
    return path


def _inputs(given: dict[str, Any], arguments: list[str]) -> Iterator[os.stat_result]:
    samples = [*given.get("files", ()), given.get("first"), given.get("second")]
    for name in filter(None, samples + [word.partition("@")[2] for word in arguments]):
        with suppress(OSError, RuntimeError):
            yield Path(name).expanduser().stat()
    with suppress(OSError, AttributeError):
        yield os.fstat(sys.stdin.fileno())
