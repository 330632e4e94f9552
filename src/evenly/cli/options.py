"""Options that the commands share."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

from evenly.cli.weights import parse_weights
from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.settings import DELTA, EPSILON
from evenly.domains.arithmetic import evaluate
from evenly.domains.base import Domain
from evenly.domains.labels import Labels
from evenly.domains.parse import header_among_labels, parse_domain
from evenly.questions.uniformity.methods import METHODS
from evenly.questions.uniformity.plan import SCOPES

Decorator = Callable[[Any], Any]


def together(*options: Decorator) -> Decorator:
    """Several options as one, in the order that the help lists them."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def _parsed(name: str, metavar: str, parse: Callable[[str], object], help: str) -> Decorator:
    def callback(_: click.Context, __: click.Parameter, text: str | None) -> object:
        return None if text is None else parse(text)

    return click.option(name, metavar=metavar, callback=callback, help=help)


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
budget = together(epsilon, delta, power, tolerance)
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
until_fail = click.option("--until-fail", is_flag=True, help="Keep watching past a pass.")
samples = _parsed("--samples", "N", evaluate, "A number of samples, such as 5000, 1e6 or 2^20.")
max_samples = _parsed(
    "--max-samples",
    "N",
    evaluate,
    "Stop here, whatever the verdict.  [default: what fits in --memory, or in 2 GiB]",
)
weights = _parsed(
    "--weights",
    "WEIGHTS",
    parse_weights,
    "The intended weights, in place of a domain: a=5,b=3,c=2 or @file.",
)


def take_domain(given: dict[str, Any]) -> Domain | None:
    """Takes --domain and --prefix out of a command's options."""
    text, prefix = given.pop("domain"), given.pop("prefix", "")
    if text is None and prefix:
        raise InputError("--prefix needs a --domain of tokens, such as hex:32")
    if text is None:
        return None
    parsed = parse_domain(text, prefix)
    if text.startswith("@") and isinstance(parsed, Labels) and isinstance(parsed.labels[0], str):
        columns = given.get("column", ())
        if parsed.labels[0].casefold() in map(str.casefold, columns):
            raise header_among_labels(parsed.labels[0], words.printable(text[1:]))
    return parsed
