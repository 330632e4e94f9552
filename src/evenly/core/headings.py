"""What the lines above a file's values tend to look like."""

import re
from collections.abc import Hashable, Sequence

_USUAL_NAMES = """
    arm bucket category code count data digit draw face group guid hash id key label name nonce
    number outcome output result roll sample shard token user uuid value variant
""".split()  # noqa: SIM905
_LABELS_COMPARED = 1000

is_comment = re.compile(r"#+( |$)|sep=.?$|```\w*$").match
names_only_counts = re.compile(r"counts?|count(_star)?\(.*\)|freq(uency)?", re.IGNORECASE).fullmatch


def may_name_counts(name: str) -> bool:
    """As people and the group-bys of libraries name a last column."""
    return bool(names_only_counts(name)) or name.lower() in ("n", "size", "len", "0")


def could_be_heading(first: Hashable, rest: Sequence[Hashable]) -> bool:
    """Whether it is a word, and not one of a series such as a, b, c or shard-1, shard-2."""
    if not isinstance(first, str) or not any(map(str.isalpha, first)) or len(rest) < 2:
        return False
    below = [str(label) for label in rest[:_LABELS_COMPARED]]
    if len(first) <= 2 and len(first) in map(len, below):
        return False
    return without_digits(first) not in map(without_digits, below)


def without_digits(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def is_usual_name(cell: str) -> bool:
    """Whether its last word is one that often ends a column's name, as in user_id or Die roll."""
    last_word = re.sub(r".*[ _]|.*[a-z](?=I[dD]$)", "", cell[-40:]).lower()
    return last_word.removesuffix("s") in _USUAL_NAMES
