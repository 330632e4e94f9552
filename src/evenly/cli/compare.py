"""evenly compare"""

from typing import Any

import click

from evenly.cli import options, report
from evenly.cli.reading import open_source, reading_options
from evenly.core.errors import InputError
from evenly.inputs.files.file import STANDARD_INPUT
from evenly.questions.closeness.function import closeness


@click.command("compare", cls=report.Reporting)
@click.argument("first")
@click.argument("second")
@options.domain
@options.prefix
@options.epsilon
@options.delta
@options.power
@options.tolerance
@reading_options
@options.as_json
def command(
    first: str,
    second: str,
    domain: str | None,
    prefix: str,
    epsilon: float,
    delta: float,
    power: float | None,
    tolerance: float | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Test whether two files of samples come from the same source.

    They may differ in size, and either may be a counts file, or - for standard input.
    """
    if first == second == STANDARD_INPUT:
        raise InputError("only one of the two samples can come from standard input")
    stated = options.parsed_domain(domain, prefix)
    sides = [open_source([path], stated, **reading) for path in (first, second)]
    result = closeness(
        sides[0], sides[1], stated, epsilon=epsilon, delta=delta, power=power, tolerance=tolerance
    )
    options.conclude(result, as_json)
