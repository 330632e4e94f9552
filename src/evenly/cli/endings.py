"""Keeps exit code 1 for verdicts: click and Python would both use it for other endings."""

import io
import json
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import click

from evenly.cli import progress, streams
from evenly.cli.start import INTERRUPTED, UNEXPECTED
from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.verdict import Verdict
from evenly.report.result import Result

_BAD_INPUT = 2
_EXIT_CODES = {Verdict.PASS: 0, Verdict.FAIL: 1, Verdict.TOO_EVEN: 1, Verdict.INCONCLUSIVE: 3}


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


class Answering(click.Command):
    """Prints what the command returns, as text or by its `to_dict`, and exits with its verdict."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(click.Option(["--json"], is_flag=True, help="Print one JSON object."))

    def invoke(self, ctx: click.Context) -> None:
        as_json = ctx.params.pop("json")
        answer = super().invoke(ctx)
        progress.clear()
        streams.answer(json.dumps(answer.to_dict(), allow_nan=False) if as_json else str(answer))
        self.after_printing(ctx, answer)
        if isinstance(answer, Result):
            raise SystemExit(_EXIT_CODES[answer.verdict])

    def after_printing(self, ctx: click.Context, answer: Any) -> None:
        pass
