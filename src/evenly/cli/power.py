"""evenly power"""

from typing import Any

import click

from evenly.cli import options, report
from evenly.core.errors import InputError
from evenly.planning.power import power


@click.command("power", cls=report.Reporting)
@options.domain
@options.epsilon
@options.delta
@options.power
@options.samples
@click.option("--simulate", is_flag=True, help="Also measure the error rates.")
@click.option("--runs", type=int, default=1000, show_default=True, help="Of the simulation.")
@click.option("--seed", "rng", type=click.IntRange(0), default=0, help="Of the simulation.")
@options.as_json
def command(domain: str | None, as_json: bool, **settings: Any) -> None:
    """The testers side by side: the samples that each needs, and its error rates."""
    if domain is None:
        raise InputError("power needs a --domain, such as 10000 or 2^32")
    options.show(power(domain, **settings), as_json)
