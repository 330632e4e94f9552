"""A file of labels, one a line, and what to do if its first line could be a header."""

import re
import unicodedata
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path

from evenly.core import words
from evenly.core.errors import InputError
from evenly.core.headings import could_be_heading, is_comment, is_usual_name
from evenly.core.labels import integers_or_text
from evenly.domains import limits
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels

_FEW_LABELS = 2


def labels_in(path: Path) -> list[Hashable]:
    name = words.printable(str(path))
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(limits.LABEL_FILE_BYTES + 1)
        lines = data[: limits.LABEL_FILE_BYTES].decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"the labels in {name} are not UTF-8 text") from None
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"cannot read the labels in {name}: {cause}") from None
    if len(data) > limits.LABEL_FILE_BYTES:
        raise InputError(
            f"{name} is past the limit of {limits.LABEL_FILE_BYTES >> 20} MiB of labels"
        )
    # As the samples' text is read. Files joined with cat have byte-order marks in their middle.
    lines = unicodedata.normalize("NFC", lines.replace("\n\ufeff", "\n"))
    found = [line.strip() for line in re.split(r"[\r\n]+", lines)]
    found = [line for line in found if line == "#" or not is_comment(line)]
    named_by_r = found[:1] == ['"x"']
    if path.suffix.lower() == ".csv":
        found = list(map(_only_cell, found))
    labels = list(filter(None, found))
    if not labels:
        raise InputError(f"{name} is empty: it holds no labels")
    if len(labels) > 1 and (named_by_r or _is_header(labels[0], labels[1:])):
        raise header_among_labels(labels[0], name)
    return integers_or_text(labels)


def from_top_of(name: str, domain: Integers | Labels) -> Integers | Labels:
    """The same domain, knowing that its first label was the first line of a file."""
    if isinstance(domain, Labels) and could_be_heading(domain.labels[0], domain.labels[1:]):
        return replace(domain, top_of=name)
    return domain


def header_among_labels(label: object, name: str, sign: str = "") -> InputError:
    """Taken for a label, a header would never come up, and so fail any source."""
    return InputError(
        f"{words.label(label)} at the top of {name} {sign}looks like a header: remove it or, if "
        "it is a label, move it lower down"
    )


def _only_cell(line: str) -> str:
    """Without the quotes and trailing separators of a CSV file."""
    line = line.rstrip(",;")
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', line)
    return quoted[1].replace('""', '"').strip() if quoted else line


def _is_header(first: str, rest: list[str]) -> bool:
    if first == "0":  # What pandas calls a column with no name.
        return all(label[0].isalpha() for label in rest)
    if first[0].isalpha() and len(rest) > _FEW_LABELS and all(map(str.isdecimal, rest)):
        return True
    return is_usual_name(first) and not any(map(is_usual_name, rest))
