"""evenly watch"""

import warnings
from typing import Any

import click

from evenly.cli import options, report, streams
from evenly.cli.reading import open_source, reading_options
from evenly.core.errors import InputError
from evenly.domains.arithmetic import evaluate
from evenly.live.watch import NoPassWarning, watch


@click.command("watch", cls=report.Reporting)
@click.argument("files", nargs=-1)
@options.domain
@options.prefix
@options.weights
@options.epsilon
@options.delta
@options.power
@options.tolerance
@options.scope
@options.allow_even
@click.option("--until-fail", is_flag=True, help="Keep watching past a pass.")
@click.option(
    "--max-samples",
    metavar="N",
    callback=lambda _, __, text: None if text is None else evaluate(text),
    help="Stop here, whatever the verdict.  [default: what fits in --memory, or in 2 GiB]",
)
@reading_options
@options.as_json
def command(
    files: tuple[str, ...], domain: str | None, prefix: str, as_json: bool, **given: Any
) -> None:
    """Read FILES, or standard input, until there is a verdict. Samples must be in the order drawn.

    The end of the input, or Ctrl-C, gives the result so far.
    """
    names = "weights epsilon delta power tolerance scope allow_even until_fail max_samples"
    settings = {name: given.pop(name) for name in names.split()}
    if given["unit"] is not None:
        raise InputError("--unit reads the whole input first, so it is for evenly test")
    stated = options.parsed_domain(domain, prefix)
    source = open_source(files or ["-"], stated, **given)
    with warnings.catch_warnings(action="always", category=NoPassWarning):
        warnings.showwarning = lambda message, *_, **__: streams.remark(f"Note: {message}")
        result = watch(source, stated, **settings)
    options.conclude(result, as_json)
