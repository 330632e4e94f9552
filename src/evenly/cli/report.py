"""--report FILE.html"""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from evenly.cli.endings import Answering
from evenly.core import words
from evenly.core.atomic import check_replaceable
from evenly.core.errors import InputError
from evenly.report.plot import save_report

_REQUEST = "evenly.report"


class Reporting(Answering):
    """A command that takes --report, and checks the path before its work uses up time or a pipe."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        purpose = "Also write the result, with pictures, as one HTML page."
        self.params.append(click.Option(["--report"], metavar="FILE.html", help=purpose))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given_words = list(args)
        rest = super().parse_args(ctx, args)
        if (name := ctx.params.pop("report", None)) is not None and not ctx.resilient_parsing:
            path = Path(os.path.expanduser(name))  # noqa: PTH111  It never raises.
            _check(path, self._inputs(ctx, given_words))
            command = " ".join(["evenly", str(self.name), *map(_quoted, given_words)])
            ctx.meta[_REQUEST] = path, command
        return rest

    def after_printing(self, ctx: click.Context, answer: Any) -> None:
        if request := ctx.meta.get(_REQUEST):
            save_report(answer, *request)

    def _inputs(self, ctx: click.Context, given_words: list[str]) -> Iterator[os.stat_result]:
        given = [ctx.params[p.name or ""] for p in self.params if isinstance(p, click.Argument)]
        names = [
            name for each in given for name in ([each] if isinstance(each, str) else each or ())
        ]
        for name in [*names, *(word.partition("@")[2] for word in given_words if "@" in word)]:
            with suppress(OSError, RuntimeError):
                yield Path(name).expanduser().stat()
        with suppress(OSError, AttributeError):
            yield os.fstat(sys.stdin.fileno())


def check_output(path: Path) -> None:
    name = words.printable(str(path))
    if path.name == "-":
        raise InputError(f"cannot write {name}: it is not a plain file")
    if not os.path.isdir(path.parent):  # noqa: PTH112  It never raises.
        raise InputError(f"cannot write {name}: its folder does not exist")
    check_replaceable(path)


def _check(path: Path, inputs: Iterator[os.stat_result]) -> None:
    check_output(path)
    if not path.exists():
        return
    name = words.printable(str(path))
    if any(os.path.samestat(path.stat(), each) for each in inputs):
        raise InputError(f"the report would replace the input {name}; choose another --report")
    # Otherwise `--report *.csv`, with the report's name forgotten, would cost a file.
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report would replace {name}, which is not an .html file")


def _quoted(word: str) -> str:
    """A page cannot show control characters, so they are spelled as bash and zsh read them."""
    if word.isprintable():
        return shlex.quote(word)
    plain = set(range(32, 127)) - set(b"'\\")
    return "$'" + "".join(chr(b) if b in plain else f"\\x{b:02x}" for b in os.fsencode(word)) + "'"
