"""What the command prints as it ends, and its exit code.

Code 1 is kept for verdicts, though click and Python would both use it for other endings.
Standard output and error may each be closed, full or no longer read.
"""

import io
import json
import os
import shlex
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

import click

from evenly.cli import progress
from evenly.cli.outputs import report_path
from evenly.cli.start import INTERRUPTED, UNEXPECTED
from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.verdict import Verdict
from evenly.report.plot import save_report
from evenly.report.result import Result

_BAD_INPUT = 2
_EXIT_CODES = {Verdict.PASS: 0, Verdict.FAIL: 1, Verdict.TOO_EVEN: 1, Verdict.INCONCLUSIVE: 3}
_OWES_JSON = "evenly.owes_json"
_ARGUMENTS = "evenly.arguments"


class Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Options that cannot be parsed are bad input too, so the flag is sought in the bare words.
        ctx.meta[_OWES_JSON], ctx.meta[_ARGUMENTS] = "--json" in args, list(args)
        with _handled(ctx):
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(errors="backslashreplace")
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _handled(ctx):
            return super().invoke(ctx)


@contextmanager
def _handled(ctx: click.Context) -> Iterator[None]:
    try:
        yield
    except (SystemExit, click.exceptions.Exit):
        raise
    except KeyboardInterrupt:
        _error_as_json(ctx, "interrupted")
        raise SystemExit(INTERRUPTED) from None
    except click.ClickException as error:
        error.show(usage := io.StringIO())
        remark(usage.getvalue().rstrip())
        _error_as_json(ctx, error.format_message())
        raise SystemExit(_BAD_INPUT) from None
    except (InputError, OSError) as error:
        _end(ctx, str(error), _BAD_INPUT)
    except MemoryError:
        _end(ctx, "out of memory; set a lower limit with --memory", _BAD_INPUT)
    except BaseException as error:  # A panic in a Rust library is not an Exception.
        origin = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(*Path(origin.filename).parts[-2:])}:{origin.lineno}"
        _end(ctx, f"a fault in evenly: {type(error).__name__} at {place}: {error}", UNEXPECTED)


def _end(ctx: click.Context, message: str, code: int) -> NoReturn:
    message = words.printable(message)
    remark(f"Error: {message}")
    _error_as_json(ctx, message)
    raise SystemExit(code)


class Answering(click.Command):
    """Prints what the command returns, as text or by its `to_dict`, and exits with its verdict."""

    def invoke(self, ctx: click.Context) -> None:
        as_json, report = ctx.params.pop("json"), ctx.params.pop("report", None)
        arguments = ctx.meta[_ARGUMENTS]
        page = None if report is None else report_path(report, ctx.params, arguments)
        with progress.shown():
            answer = super().invoke(ctx)
            text = json.dumps(answer.to_dict(), allow_nan=False) if as_json else str(answer)
        ctx.meta[_OWES_JSON] = False
        try:
            _echo(text, err=False)
        except BrokenPipeError:
            pass  # A reader such as head may leave early. The exit code is still the verdict's.
        except OSError as error:
            raise InputError(f"cannot write to standard output: {error.strerror}") from None
        if page:
            save_report(answer, page, " ".join(["evenly", *map(_quoted, arguments)]))
        if isinstance(answer, Result):
            raise SystemExit(_EXIT_CODES[answer.verdict])


def _quoted(word: str) -> str:
    """A page cannot show control characters, so they are spelled as bash and zsh read them."""
    if word.isprintable():
        return shlex.quote(word)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(word)) + "'"


def remark(text: str) -> None:
    with suppress(OSError):
        _echo(text, err=True)


def _error_as_json(ctx: click.Context, message: str) -> None:
    """Under --json there is one object on standard output, whatever happens."""
    if ctx.meta.get(_OWES_JSON):
        with suppress(OSError):
            _echo(json.dumps({"error": message}), err=False)


def _echo(text: str, err: bool) -> None:
    try:
        click.echo(text, err=err)
    except OSError:
        # Or Python would flush the same text, and fail again, as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())
        raise
