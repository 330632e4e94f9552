"""Standard output and error, either of which may be closed, full or no longer read."""

import io
import json
import os
import sys
from contextlib import suppress

import click

from evenly.core.errors import InputError

_OWES_JSON = "evenly.owes_json"


def prepare(ctx: click.Context, args: list[str]) -> None:
    # Options that cannot be parsed are bad input too, so the flag is sought in the bare words.
    ctx.meta[_OWES_JSON] = "--json" in args
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def answer(text: str) -> None:
    click.get_current_context().meta[_OWES_JSON] = False
    try:
        # A reader such as head may leave early. The exit code is still the verdict's.
        with suppress(BrokenPipeError):
            _echo(text, err=False)
    except OSError as error:
        raise InputError(f"cannot write to standard output: {error.strerror}") from None


def remark(text: str) -> None:
    with suppress(OSError):
        _echo(text, err=True)


def error_as_json(ctx: click.Context, message: str) -> None:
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
