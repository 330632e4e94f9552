"""evenly count: save how often each value occurs."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import click

from evenly.cli import report
from evenly.cli.answers import Answering
from evenly.cli.reading import reading_options, take_reading
from evenly.core import words
from evenly.core.batch import Reading
from evenly.core.errors import InputError
from evenly.inputs.counts import count as count_samples
from evenly.inputs.counts_file import is_counts_file
from evenly.inputs.files.read import read
from evenly.report.result import reading_row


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


@click.command(cls=Answering)
@click.argument("files", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="FILE", help="The counts file to write.")
@click.option("--whole-rows", is_flag=True, help="Each row is one sample: an ordering or a draw.")
@reading_options
def count(files: tuple[str, ...], output: str, **given: Any) -> _Saved:
    """Save how often each value in FILES occurs, to merge or test later.

    The other commands take counts files in place of samples, and so does this one.
    """
    source = read(files, **take_reading(given))
    _check_output(Path(output), files)
    counts = count_samples(source)
    counts.save(output)
    return _Saved(output, counts.samples, len(counts), source.reading)


def _check_output(output: Path, files: tuple[str, ...]) -> None:
    report.check_output(output)
    name = words.printable(str(output))
    for path in set(files) - {"-"}:
        with suppress(OSError):
            if output.samefile(path) and not is_counts_file(output):
                raise InputError(
                    f"the counts would replace the samples in {name}; choose another --output"
                )
