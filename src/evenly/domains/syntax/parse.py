"""The text that --domain takes."""

import re
from collections.abc import Hashable
from pathlib import Path

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.labels import integers_or_text
from evenly.domains import limits
from evenly.domains.base import Domain
from evenly.domains.floats import Floats
from evenly.domains.labels import listed
from evenly.domains.orderings import Draws, Permutations
from evenly.domains.reals import Interval
from evenly.domains.size import Size
from evenly.domains.syntax.arithmetic import evaluate, looks_like_arithmetic
from evenly.domains.syntax.label_files import from_top_of, labels_in
from evenly.domains.text.symbols import SymbolDomain
from evenly.domains.text.tokens import ALPHABETS, EncodedBytes, Tokens
from evenly.domains.text.uuids import RandomUuids

_EXAMPLES = {
    **{name: f"{name}:32" for name in ALPHABETS},
    "chars": "chars:ABC:8",
    "bytes": "bytes:16:base64url",
    "uuid4": "uuid4",
    "floats": "floats:53",
    "real": "real:0..1",
    "perm": "perm:52",
    "draws": "draws:6:1..49",
}
_REAL = r" *[+-]?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)? *"
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+")


def parse_domain(text: str, prefix: str = "") -> Domain:
    """The domain that text such as 2^32, 1..6, red,green, @file or hex:32 names."""
    if len(text) > limits.DOMAIN_TEXT:
        raise InputError(
            f"a domain may take at most {limits.DOMAIN_TEXT:,} characters; put labels in an @file"
        )
    text = text.strip()
    kind, colon, arguments = text.partition(":")
    if kind.lower() in _EXAMPLES and (colon or "," not in text):
        domain = _named(kind.lower(), arguments, prefix)
    elif text.startswith("@"):
        domain = from_top_of(words.printable(text[1:]), listed(labels_in(Path(text[1:]))))
    else:
        values = _values(text)
        domain = Size(values) if isinstance(values, int) else listed(values)
    if prefix and not isinstance(domain, SymbolDomain):
        raise InputError(f"a prefix applies to tokens, encoded bytes and UUIDs, not to {domain}")
    return domain


def _named(kind: str, arguments: str, prefix: str) -> Domain:
    first, _, rest = arguments.partition(":")
    match kind:
        case "uuid4" if not arguments:
            return RandomUuids(prefix)
        case "floats":
            return Floats(evaluate(arguments)) if arguments else Floats()
        case "real" if ends := re.fullmatch(rf"({_REAL})\.\.({_REAL})", arguments):
            return Interval(*map(float, ends.groups()))
        case "chars" if ":" in arguments:
            symbols, _, length = arguments.rpartition(":")
            return Tokens(list(symbols), evaluate(length), prefix)
        case "bytes" if rest:
            return EncodedBytes(evaluate(first), rest.lower(), prefix)
        case "perm" if arguments:
            return Permutations(_items(arguments))
        case "draws" if rest:
            return Draws(evaluate(first), _items(rest))
        case _ if kind in ALPHABETS and arguments:
            return Tokens(kind, evaluate(arguments), prefix)
    raise InputError(f"the domain {kind} is written like {_EXAMPLES[kind]}")


def _items(text: str) -> int | range | list[Hashable]:
    return list(text) if text.isalpha() else _values(text)


def _values(text: str) -> int | range | list[Hashable]:
    """A size, a range or labels."""
    if text.startswith("@"):
        return labels_in(Path(text[1:]))
    if "," in text:
        return integers_or_text(_labels(text))
    if ".." in text:
        return _range(text)
    if ends := re.fullmatch(r"([0-9]+)-([0-9]+)", text):
        raise InputError(
            f"a range is written with two dots: {words.label('..'.join(ends.groups()))}"
        )
    if looks_like_arithmetic(text):
        return evaluate(text)
    raise InputError(
        f"{words.label(text)} is not a domain. Give a size (1000, 2^64, 52!), a range (1..6), "
        "labels (red,green or @file), or one like hex:32, base62:21, chars:ABC:8, "
        "bytes:16:base64url, uuid4, floats:53, real:0..1, perm:52 or draws:6:1..49"
    )


def _labels(text: str) -> list[str]:
    # 200,404,500 is a likely list, but 1,000 and 65,536 are likely sizes.
    if _THOUSANDS.fullmatch(text) and (",0" in text or text.index(",") < 3):
        raise InputError(
            f"{words.label(text)} could be a size or a list of labels: write a size without "
            "commas, or end a list with one"
        )
    labels = [label.strip() for label in text.removesuffix(",").split(",")]
    if "" in labels:
        raise InputError(f"label {labels.index('') + 1} of {words.label(text)} is empty")
    for label in labels:
        if re.fullmatch(r"-?[0-9]+\.\.-?[0-9]+|\.\.\.?", label):
            raise InputError(f"a list of labels cannot hold {words.label(label)}: list each value")
    return labels


def _range(text: str) -> range:
    parts = text.split("..")
    if len(parts) > 3 or not all(map(looks_like_arithmetic, parts)):
        raise InputError(
            f"{words.label(text)} is not a range of integers such as 1..6 or 0..90..10"
        )
    first, last, step = (*map(evaluate, parts), 1)[:3]
    if step < 1 or last < first:
        raise InputError(f"the range {words.label(text)} must ascend, in steps of 1 or more")
    return range(first, last + 1, step)
