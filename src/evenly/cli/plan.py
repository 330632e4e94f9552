"""evenly plan"""

from typing import Any

import click

from evenly.cli import options
from evenly.planning.plan import plan


@click.command("plan")
@options.domain
@click.option("--epsilon", type=float, help="The distance to rule out.  [default: 0.1]")
@options.samples
@options.weights
@click.option("--compare", is_flag=True, help="Plan each side of a comparison of two samples.")
@options.delta
@options.power
@options.method
@options.scope
@options.as_json
def command(domain: str | None, as_json: bool, **settings: Any) -> None:
    """How many samples a test needs; or, with --samples, the distance that they can find."""
    options.show(plan(options.parsed_domain(domain), **settings), as_json)
