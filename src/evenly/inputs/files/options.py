"""How the user asked for files to be read."""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evenly.core import words
from evenly.core.errors import InputError
from evenly.domains.base import Domain
from evenly.inputs.missing import REFUSE, Rules
from evenly.inputs.roles import Roles

Key = str | int
"""A column or a sheet, by name or by 1-based position."""

DEFAULT_ENCODING = "utf-8-sig"

_MEMORY = re.compile(r"(\d{1,15}(?:\.\d+)?) ?(?:([kmgt])(i?))?b?")
_NO_COLUMNS = Roles[Any](())
_LEAST_MEMORY = 10**6
_SEPARATOR_NAMES = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "\\t": "\t",
    "pipe": "|",
    "space": " ",
}


@dataclass(frozen=True)
class Options:
    columns: Roles[Any] = _NO_COLUMNS
    separator: str | None = None
    header: bool | Callable[[list[str]], bool] | None = None
    """A function tells a header from its cells, for a table whose form is known."""
    skip: int = 0
    encoding: str = DEFAULT_ENCODING
    sheet: Key | None = None
    whole_rows: bool = False
    advice: str = ""
    """Given in place of advice about options, for a file that the user's options do not reach."""
    domain: Domain | None = None
    """What the samples are tested on, which may settle a doubt."""
    rules: Rules = REFUSE

    @property
    def reads_every_column(self) -> bool:
        """As when two whole tables are compared."""
        return self.rules.apart and not self.columns.values


def parse_separator(text: str) -> str:
    separator = _SEPARATOR_NAMES.get(text.lower(), text)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(
            "the separator must be one ASCII character, or comma, semicolon, tab, pipe or space, "
            f"not {words.label(text)}"
        )
    return separator


def parse_encoding(name: str | None) -> str:
    if name is None:
        return DEFAULT_ENCODING
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {words.label(name)}") from None
    return DEFAULT_ENCODING if codecs.lookup(name).name == "utf-8" else name


def parse_memory(amount: int | str) -> int:
    """Bytes, from 500000000, "500MB" or "2GiB"."""
    if found := _MEMORY.fullmatch(str(amount).strip().lower()):
        number, prefix, binary = found.groups()
        size = int(float(number) * (1024 if binary else 1000) ** " kmgt".index(prefix or " "))
        if size >= _LEAST_MEMORY:
            return size
    raise InputError(
        f"memory must be a size of at least 1MB, such as 500MB or 2GB, not {words.label(amount)}"
    )
