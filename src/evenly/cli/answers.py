"""Prints what a command returns, and exits with its verdict."""

import json
from typing import Any, Protocol

import click

from evenly.cli import progress, streams
from evenly.core.verdict import Verdict
from evenly.report.result import Result

_EXIT_CODES = {Verdict.PASS: 0, Verdict.FAIL: 1, Verdict.TOO_EVEN: 1, Verdict.INCONCLUSIVE: 3}


class Printable(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


class Answering(click.Command):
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
