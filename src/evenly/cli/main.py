"""The command group."""

import gc
from typing import Any

from evenly.cli import start

with start.loading():
    import click

    from evenly.cli import compare, count, endings, plan, power, progress, streams, test, watch


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with endings.handled(ctx):
            streams.prepare(ctx, args)
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with endings.handled(ctx), progress.shown():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="evenly")
def main() -> None:
    """Test whether a source is uniform, matches given weights, or has changed.

    Exit codes: 0 pass, 1 fail or too even, 2 bad input, 3 inconclusive, 70 a fault in evenly.
    """


main.add_command(compare.command)
main.add_command(count.count)
main.add_command(plan.command)
main.add_command(power.command)
main.add_command(test.command)
main.add_command(watch.command)


def run() -> None:
    """The whole process. Frozen objects are not traced, which spares a quarter of a second."""
    gc.freeze()
    try:
        main()
    finally:
        gc.freeze()
