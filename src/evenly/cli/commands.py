"""The commands. Each returns its answer, which its class prints.

Questions are reached through `evenly`, which loads only the one that is asked.
"""

import warnings
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import click

import evenly
from evenly.cli import options
from evenly.cli.endings import Answering, remark
from evenly.cli.outputs import check_output
from evenly.core import words
from evenly.core.batch import Reading
from evenly.core.errors import InputError
from evenly.inputs.counts import count
from evenly.inputs.counts_file import is_counts_file
from evenly.inputs.files.formats import STANDARD_INPUT
from evenly.inputs.files.read import read
from evenly.report.result import reading_row

_SHAPES = (
    "decreasing, increasing, monotone, unimodal, log-concave, poisson, binomial, geometric, zipf."
)


@click.command("test", cls=Answering)
@click.argument("files", nargs=-1, required=True)
@options.together(options.domain, options.prefix, options.weights, options.budget)
@options.together(options.method, options.scope, options.allow_even, options.order, options.tuples)
@options.together(options.by, options.seed, options.reading, options.outputs)
def _test(
    files: tuple[str, ...], weights: object, allow_even: bool, rng: int | None, **given: Any
) -> object:
    """Test whether the samples in FILES are uniform, or match weights. - is standard input."""
    domain = options.take_domain(given)
    source = read(files, **options.take_reading(given, domain))
    if weights is None:
        return evenly.uniformity(source, domain, allow_even=allow_even, **given)
    method, scope, tuples = map(given.pop, ("method", "scope", "tuples"))
    if domain or (method, scope, tuples) != ("auto", "whole", 1):
        raise InputError("--weights does not go with --domain, --method, --scope or --tuples")
    return evenly.identity(source, weights, rng=rng, **given)


@click.command("compare", cls=Answering)
@click.argument("first")
@click.argument("second", required=False)
@options.together(options.domain, options.prefix, options.budget, options.compared_scope)
@options.together(options.by, options.reading, options.outputs)
def _compare(first: str, second: str | None, **given: Any) -> object:
    """Test whether two files of samples come from the same source.

    They may differ in size, and either may be a counts file, or - for standard input. With --by
    and one file, each of its groups is compared with the rest. Two tables with no --column are
    compared in every column that they share.
    """
    if first == second == STANDARD_INPUT:
        raise InputError("only one of the two samples can come from standard input")
    domain = options.take_domain(given)
    reading = options.take_reading(given, domain)
    one, other = read(first, **reading), None if second is None else read(second, **reading)
    return evenly.closeness(one, other, domain, **given)


@click.command("independence", cls=Answering)
@click.argument("files", nargs=-1, required=True)
@options.together(options.budget, options.compared_scope, options.reading, options.outputs)
def _independence(files: tuple[str, ...], **given: Any) -> object:
    """Test whether two columns of FILES are independent. Name each with --column."""
    return evenly.independence(read(files, **options.take_reading(given)), **given)


@click.command("shape", cls=Answering)
@click.argument("files", nargs=-1, required=True)
@click.option("--is", "shape", required=True, metavar="SHAPE", help=_SHAPES)
@click.option("--domain", help="A range of integers, such as 0..999. Poisson needs none.")
@options.together(options.budget, options.seed, options.reading, options.outputs)
def _shape(files: tuple[str, ...], **given: Any) -> object:
    """Test whether the integers in FILES have a shape, or follow any law of a family."""
    domain = options.take_domain(given)
    return evenly.shape(read(files, **options.take_reading(given, domain)), domain=domain, **given)


@click.command("watch", cls=Answering)
@click.argument("files", nargs=-1)
@options.together(options.domain, options.prefix, options.weights, options.budget)
@options.together(options.scope, options.allow_even, options.order)
@options.together(options.until_fail, options.max_samples, options.reading, options.outputs)
def _watch(files: tuple[str, ...], **given: Any) -> object:
    """Read FILES, or standard input, until there is a verdict. Samples must be in the order drawn.

    The end of the input, or Ctrl-C, gives the result so far.
    """
    if given["unit"] is not None:
        raise InputError("--unit reads the whole input first, so it is for evenly test")
    domain = options.take_domain(given)
    source = read(files or STANDARD_INPUT, **options.take_reading(given, domain))
    with warnings.catch_warnings(action="always", category=evenly.NoPassWarning):
        warnings.showwarning = lambda message, *_, **__: remark(f"Note: {message}")
        return evenly.watch(source, domain, **given)


@click.command("plan", cls=Answering)
@options.domain
@click.option("--epsilon", type=float, help="The distance to rule out.  [default: 0.1]")
@options.together(options.samples, options.weights)
@click.option("--compare", is_flag=True, help="Plan each side of a comparison of two samples.")
@options.together(options.delta, options.power, options.method, options.scope, options.json)
def _plan(**given: Any) -> object:
    """How many samples a test needs; or, with --samples, the distance that they can find."""
    return evenly.plan(options.take_domain(given), **given)


@click.command("power", cls=Answering)
@options.together(options.domain, options.epsilon, options.delta, options.power, options.samples)
@click.option("--simulate", is_flag=True, help="Also measure the error rates.")
@click.option("--runs", type=int, default=1000, show_default=True, help="Of the simulation.")
@click.option("--seed", "rng", type=click.IntRange(0), default=0, help="Of the simulation.")
@options.outputs
def _power(domain: str | None, **given: Any) -> object:
    """The testers side by side: the samples that each needs, and its error rates."""
    if domain is None:
        raise InputError("power needs a --domain, such as 10000 or 2^32")
    return evenly.power(domain, **given)


@dataclass(frozen=True)
class _Saved:
    output: str
    samples: int
    distinct: int
    read: Reading

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        _, how = reading_row(self.read, self.samples)
        return (
            f"Saved the counts of {self.read.name} to {words.printable(self.output)}\n"
            f"  read        {how}\n"
            f"  distinct    {words.counted(self.distinct, 'value')}"
        )


@click.command("count", cls=Answering)
@click.argument("files", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="FILE", help="The counts file to write.")
@click.option("--whole-rows", is_flag=True, help="Each row is one sample: an ordering or a draw.")
@options.together(options.reading, options.json)
def _count(files: tuple[str, ...], output: str, **given: Any) -> _Saved:
    """Save how often each value in FILES occurs, to merge or test later.

    The other commands take counts files in place of samples, and so does this one.
    """
    source = read(files, **options.take_reading(given))
    check_output(target := Path(output))
    for path in set(files) - {STANDARD_INPUT}:
        with suppress(OSError):
            if target.samefile(path) and not is_counts_file(target):
                raise InputError(
                    f"the counts would replace the samples in {words.printable(str(target))}; "
                    "choose another --output"
                )
    counts = count(source)
    counts.save(output)
    return _Saved(output, counts.samples, len(counts), source.reading)


COMMANDS = (_test, _compare, _independence, _shape, _watch, _plan, _power, _count)
