"""The command group."""

import gc
import os

from evenly.cli import start

# No matrix here is large, and OpenBLAS's idle threads spin for a tenth of a second as it loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

with start.loading():
    import click

    from evenly.cli import commands, endings


@click.group(
    cls=endings.Commands,
    commands=commands.COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="evenly")
def main() -> None:
    """Test whether a source is uniform, matches given weights, or has changed.

    Exit codes: 0 pass, 1 fail or too even, 2 bad input, 3 inconclusive, 70 a fault in evenly.
    """


def run() -> None:
    """The whole process."""
    gc.set_threshold(100_000)  # Most new objects are those of modules, which stay.
    try:
        main()
    finally:
        gc.freeze()  # Or Python would trace every object once more as it exits.
