"""The options that say how to read files, which the commands share."""

import inspect
import re
from typing import Any

import click

from evenly.cli.options import together
from evenly.domains.base import Domain
from evenly.domains.orderings import Draws, Permutations
from evenly.inputs.files.read import read

reading_options = together(
    click.option(
        "--format",
        metavar="FORMAT",
        help="lines, csv, tsv, json, jsonl, parquet, npy, xlsx, uniq, bits, digits, u8, u16, u32 "
        "or u64.  [default: from the extension]",
    ),
    click.option(
        "--column",
        multiple=True,
        metavar="COLUMN",
        help="The column of samples, by name or 1-based position. Repeat it to join several.",
    ),
    click.option(
        "--count-column", metavar="COLUMN", help="A column of how often each value was seen."
    ),
    click.option("--unit", metavar="COLUMN", help="A column of users or keys: each counts once."),
    click.option(
        "--separator",
        "--delimiter",
        metavar="CHARACTER",
        help="What separates the columns: a character, tab or space.",
    ),
    click.option(
        "--header/--no-header", default=None, help="Whether the first row names the columns."
    ),
    click.option("--skip", type=int, default=0, metavar="N", help="Leave out the first N lines."),
    click.option("--encoding", metavar="NAME", help="The encoding of text.  [default: utf-8]"),
    click.option("--sheet", metavar="SHEET", help="A spreadsheet's sheet, by name or position."),
    click.option(
        "--byte-order",
        "--endian",
        type=click.Choice(["little", "big"]),
        help="Of raw integers.  [default: little]",
    ),
    click.option(
        "--memory", metavar="SIZE", help="Count on disk beyond this much memory, such as 500MB."
    ),
)


def take_reading(given: dict[str, Any], domain: Domain | None = None) -> dict[str, Any]:
    """Takes the keywords of `read` out of a command's options."""
    reading = {name: given.pop(name) for name in given.keys() & inspect.signature(read).parameters}
    reading.setdefault("whole_rows", isinstance(domain, Permutations | Draws))
    # A comma before a space is part of a name, as in "Revenue, EUR".
    reading["column"] = [key for keys in reading["column"] for key in re.split(",(?! )", keys)]
    return reading
