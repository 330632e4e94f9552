"""Keeps exit code 1 for verdicts: click and Python would both use it for other endings."""

import io
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import click

from evenly.cli import streams
from evenly.cli.start import INTERRUPTED, UNEXPECTED
from evenly.core import words
from evenly.core.errors import InputError

_BAD_INPUT = 2


@contextmanager
def handled(ctx: click.Context) -> Iterator[None]:
    try:
        yield
    except (SystemExit, click.exceptions.Exit):
        raise
    except KeyboardInterrupt:
        streams.error_as_json(ctx, "interrupted")
        raise SystemExit(INTERRUPTED) from None
    except click.ClickException as error:
        error.show(usage := io.StringIO())
        streams.remark(usage.getvalue().rstrip())
        streams.error_as_json(ctx, error.format_message())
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
    streams.remark(f"Error: {message}")
    streams.error_as_json(ctx, message)
    raise SystemExit(code)
