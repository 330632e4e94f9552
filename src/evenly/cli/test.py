"""evenly test"""

from typing import Any

import click

from evenly.cli import options, report
from evenly.cli.reading import open_source, reading_options
from evenly.core.errors import InputError
from evenly.questions.identity.function import identity
from evenly.questions.identity.weights import Weights
from evenly.questions.uniformity.function import uniformity


@click.command("test", cls=report.Reporting)
@click.argument("files", nargs=-1, required=True)
@options.domain
@options.prefix
@options.weights
@options.epsilon
@options.delta
@options.power
@options.tolerance
@options.method
@options.scope
@options.allow_even
@options.tuples
@reading_options
@options.as_json
def command(
    files: tuple[str, ...],
    domain: str | None,
    prefix: str,
    weights: Weights | None,
    allow_even: bool,
    as_json: bool,
    **rest: Any,
) -> None:
    """Test whether the samples in FILES are uniform, or match weights. - is standard input."""
    budget = {name: rest.pop(name) for name in ("epsilon", "delta", "power", "tolerance")}
    choices = {name: rest.pop(name) for name in ("method", "scope", "tuples")}
    stated = options.parsed_domain(domain, prefix)
    source = open_source(files, stated, **rest)
    if weights is None:
        result = uniformity(source, stated, allow_even=allow_even, **choices, **budget)
        options.conclude(result, as_json)
    if stated or choices != {"method": "auto", "scope": "whole", "tuples": 1}:
        raise InputError("--weights does not go with --domain, --method, --scope or --tuples")
    options.conclude(identity(source, weights, **budget), as_json)
