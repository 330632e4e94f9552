"""Options that the commands share."""

import inspect
import re
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from evenly.core import words
from evenly.core.arrays import Array
from evenly.core.errors import InputError
from evenly.core.settings import DELTA, EPSILON
from evenly.domains.base import Domain
from evenly.domains.labels import Labels
from evenly.domains.orderings import Draws, Permutations
from evenly.domains.syntax.arithmetic import evaluate
from evenly.domains.syntax.label_files import header_among_labels
from evenly.domains.syntax.parse import parse_domain
from evenly.inputs.files.read import read
from evenly.inputs.files.weights import parse_weight
from evenly.inputs.missing import MISSING, MIXED
from evenly.questions.uniformity.methods import METHODS
from evenly.questions.uniformity.plan import SCOPES

if TYPE_CHECKING:
    from evenly.questions.identity.weights import Weights

Decorator = Callable[[Any], Any]
_WEIGHT_FORMS = (
    "write weights as a=5,b=3,c=2, as 5,3,2 for the values 0, 1, 2, or as @file; "
    "or name a law, as in norm(0,1) or benford"
)


def together(*options: Decorator) -> Decorator:
    """Several options as one, in the order that the help lists them."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def _parsed(name: str, metavar: str, parse: Callable[[str], object], help: str) -> Decorator:
    def callback(_: click.Context, __: click.Parameter, text: str | None) -> object:
        return None if text is None else parse(text)

    return click.option(name, metavar=metavar, callback=callback, help=help)


def _rows_in(path: Path) -> Array | None:
    """Weights for each draw, unless the file lists labels: distinct integers beside weights."""
    if path.suffix != ".npy":
        return None
    try:
        rows = np.asarray(np.load(path.expanduser(), mmap_mode="r"))
    except (OSError, ValueError, EOFError, RuntimeError):  # The reader of weights names the fault.
        return None
    if rows.ndim != 2 or rows.shape[1] < 2 or rows.dtype.kind not in "iuf":
        return None
    labels = rows[:, 0]
    are_labels = (labels == labels.round()).all() and len(np.unique(labels)) == len(rows)
    return None if rows.shape[1] == 2 and are_labels else rows


def parse_weights(text: str) -> "Weights | Array":
    from evenly.questions.identity.weights import Benford, Weights
    from evenly.questions.laws.names import CALL, distribution_named

    if text.strip().lower() == "benford":
        return Benford
    if call := CALL.fullmatch(text.strip()):
        return Weights(distribution_named(*call.groups()))
    if text.startswith("@") and (rows := _rows_in(Path(text[1:]))) is not None:
        return rows
    if text.startswith("@"):
        return Weights(Path(text[1:]).expanduser() if text.startswith("@~/") else text[1:])
    entries = [entry.rpartition("=") for entry in text.strip().removesuffix(",").split(",")]
    labelled = "=" in text
    for label, sign, weight in entries:
        if parse_weight(weight) is None or labelled != bool(label.strip()):
            raise InputError(f"cannot read {words.label(label + sign + weight)}: {_WEIGHT_FORMS}")
    weights = [parse_weight(weight) for _, _, weight in entries]
    if not labelled:
        return Weights(weights)
    return Weights.of_pairs([label.strip() for label, _, _ in entries], weights)


domain = click.option(
    "--domain",
    help="The possible values: 1000, 2^64, 1..6, red,green, @file, hex:32, uuid4, real:0..1, ...",
)
epsilon = click.option(
    "--epsilon",
    type=float,
    default=EPSILON,
    show_default=True,
    help="The total variation distance that a pass rules out.",
)
delta = click.option(
    "--delta", type=float, default=DELTA, show_default=True, help="The bound on each error rate."
)
power = click.option(
    "--power", type=float, help="The chance that a source at distance epsilon does not pass."
)
tolerance = click.option(
    "--tolerance", type=float, help="Fail only a distance shown to exceed this."
)
budget = together(epsilon, delta, power, tolerance)
prefix = click.option("--prefix", default="", help="A fixed start of every token, to skip.")
method = click.option(
    "--method",
    type=click.Choice(["auto", *METHODS]),
    default="auto",
    metavar="METHOD",
    help=f"auto (the best test, with the domain's views), or one alone: {', '.join(METHODS)}.",
)
scope = click.option(
    "--scope",
    type=click.Choice(SCOPES),
    default="whole",
    help="With views, a pass speaks for each single bit, symbol or position alone.",
)
compared_scope = click.option(
    "--scope",
    type=click.Choice(SCOPES),
    help="With views, a pass speaks for each interval alone, as it may for floats by default.",
)
allow_even = click.option(
    "--allow-even", is_flag=True, help="Accept a sample more even than chance, as for shards."
)
order = click.option(
    "--order/--no-order",
    default=None,
    help="Check that the samples are independent.  [default: where they are in the order drawn]",
)
tuples = click.option(
    "--tuples", type=int, default=1, metavar="K", help="Test runs of K samples as single values."
)
seed = click.option(
    "--seed",
    "rng",
    type=click.IntRange(0),
    metavar="N",
    help="For the test's own random choices.  [default: a hash of the data]",
)
json = click.option("--json", is_flag=True, help="Print one JSON object.")
_PAGE = "Also write the result, with pictures, as one HTML page."
outputs = together(json, click.option("--report", metavar="FILE.html", help=_PAGE))
until_fail = click.option("--until-fail", is_flag=True, help="Keep watching past a pass.")
samples = _parsed("--samples", "N", evaluate, "A number of samples, such as 5000, 1e6 or 2^20.")
max_samples = _parsed(
    "--max-samples",
    "N",
    evaluate,
    "Stop here, whatever the verdict.  [default: what fits in --memory, or in 2 GiB]",
)
weights = _parsed(
    "--weights",
    "WEIGHTS",
    parse_weights,
    "The intended weights, in place of a domain: a=5,b=3,c=2, @file, norm(0,1) or benford.",
)


def take_domain(given: dict[str, Any]) -> Domain | None:
    """Takes --domain and --prefix out of a command's options."""
    text, prefix = given.pop("domain"), given.pop("prefix", "")
    if text is None:
        if prefix:
            raise InputError("--prefix needs a --domain of tokens, such as hex:32")
        return None
    parsed = parse_domain(text, prefix)
    if text.startswith("@") and isinstance(parsed, Labels) and isinstance(parsed.labels[0], str):
        columns = given.get("column", ())
        if parsed.labels[0].casefold() in map(str.casefold, columns):
            raise header_among_labels(parsed.labels[0], words.printable(text[1:]))
    return parsed


by = click.option(
    "--by",
    multiple=True,
    metavar="COLUMN",
    help="Test each group that this column makes, under one delta. Repeat it to join several.",
)
reading = together(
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
        "--missing",
        type=click.Choice(MISSING),
        help="Refuse a missing value, count it as one more value, or drop its row.",
    ),
    click.option(
        "--mixed",
        type=click.Choice(MIXED),
        default="refuse",
        help="Refuse a --unit that is seen with two values, or drop it.",
    ),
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
    taken = {name: given.pop(name) for name in given.keys() & inspect.signature(read).parameters}
    taken.setdefault("whole_rows", isinstance(domain, Permutations | Draws))
    # A comma before a space is part of a name, as in "Revenue, EUR".
    for role in taken.keys() & {"column", "by"}:
        taken[role] = [key for keys in taken[role] for key in re.split(",(?! )", keys)]
    return taken
