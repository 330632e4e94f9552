"""Options and output that the commands share."""

import json
from typing import Any, NoReturn, Protocol

import click

from evenly.cli import progress, report, streams
from evenly.cli.weights import parse_weights
from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.settings import DELTA, EPSILON
from evenly.core.verdict import Verdict
from evenly.domains.arithmetic import evaluate
from evenly.domains.base import Domain
from evenly.domains.labels import Labels
from evenly.domains.parse import header_among_labels, parse_domain
from evenly.questions.uniformity.methods import METHODS
from evenly.questions.uniformity.plan import SCOPES
from evenly.report.result import Result

_EXIT_CODES = {Verdict.PASS: 0, Verdict.FAIL: 1, Verdict.TOO_EVEN: 1, Verdict.INCONCLUSIVE: 3}

domain = click.option(
    "--domain",
    help="The possible values: 1000, 2^64, 1..6, red,green, @file, hex:32, uuid4, perm:52, ...",
)
epsilon = click.option(
    "--epsilon",
    type=float,
    default=EPSILON,
    show_default=True,
    help="The total variation distance that a pass rules out.",
)
delta = click.option(
    "--delta", type=float, default=DELTA, show_default=True, help="The bound on each error rate."
)
power = click.option(
    "--power", type=float, help="The chance that a source at distance epsilon does not pass."
)
tolerance = click.option(
    "--tolerance", type=float, help="Fail only a distance shown to exceed this."
)
prefix = click.option("--prefix", default="", help="A fixed start of every token, to skip.")
method = click.option(
    "--method",
    type=click.Choice(["auto", *METHODS]),
    default="auto",
    metavar="METHOD",
    help=f"auto (the best test, with the domain's views), or one alone: {', '.join(METHODS)}.",
)
scope = click.option(
    "--scope",
    type=click.Choice(SCOPES),
    default="whole",
    help="With views, a pass speaks for each single bit, symbol or position alone.",
)
allow_even = click.option(
    "--allow-even", is_flag=True, help="Accept a sample more even than chance, as for shards."
)
tuples = click.option(
    "--tuples", type=int, default=1, metavar="K", help="Test runs of K samples as single values."
)
samples = click.option(
    "--samples",
    metavar="N",
    callback=lambda _, __, text: None if text is None else evaluate(text),
    help="A number of samples, such as 5000, 1e6 or 2^20.",
)
weights = click.option(
    "--weights",
    metavar="WEIGHTS",
    callback=lambda _, __, text: None if text is None else parse_weights(text),
    help="The intended weights, in place of a domain: a=5,b=3,c=2 or @file.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def parsed_domain(text: str | None, prefix: str = "") -> Domain | None:
    if text is None and prefix:
        raise InputError("--prefix needs a --domain of tokens, such as hex:32")
    if text is None:
        return None
    parsed = parse_domain(text, prefix)
    if text.startswith("@") and isinstance(parsed, Labels) and isinstance(parsed.labels[0], str):
        columns = click.get_current_context().params.get("column", ())
        if parsed.labels[0].casefold() in map(str.casefold, columns):
            raise header_among_labels(parsed.labels[0], words.printable(text[1:]))
    return parsed


class Printable(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


def show(answer: Printable, as_json: bool) -> None:
    progress.clear()
    streams.answer(json.dumps(answer.to_dict(), allow_nan=False) if as_json else str(answer))
    report.write_if_asked(answer)


def conclude(result: Result, as_json: bool) -> NoReturn:
    show(result, as_json)
    raise SystemExit(_EXIT_CODES[result.verdict])
