"""Text such as NaN or NA, which is a missing value in one column and a label in another."""

import re
from collections.abc import Collection, Hashable

import numpy as np

from evenly.core import words
from evenly.core.arrays import Array, IntArray
from evenly.core.errors import InputError
from evenly.inputs.files.cells import means_missing
from evenly.summaries.spellings.forms import look_random, meaning

_LONGEST_WORD = 4
_ORDINARY_WORDS = {"na", "none", "nil"}
_MANY_TOKENS = 20
_SHORT = "na nan nat n/a -nan <na> null none nil \\n - ? #n/a"
"""The markers of up to four bytes. Longer ones are the errors of spreadsheets."""


def marker_rows(text: Array) -> IntArray:
    """Which rows of bytes are worth asking `is_marker` about."""
    if (width := text.shape[1]) > _LONGEST_WORD:
        rows = np.flatnonzero(text[:, 0] == ord("#"))
        return rows.compress((text[rows, -1] == ord("!")) | (text[rows, -1] == ord("?")))
    short = [word for word in _SHORT.encode().split() if len(word) == width]
    lower = np.bitwise_or(text, 0x20, order="C").view(f"S{width}" if width == 3 else f"u{width}")
    sought = np.frombuffer(bytes(byte | 0x20 for byte in b"".join(short)), lower.dtype)
    return np.flatnonzero(np.logical_or.reduce([lower[:, 0] == word for word in sought]))


def is_marker(label: Hashable) -> bool:
    return isinstance(label, str) and bool(label == "NaT" or means_missing(label))


def refuse_markers(labels: Collection[Hashable], early: bool) -> None:
    texts = [label for label in labels if isinstance(label, str)]
    markers = {t for t in texts if (len(t) <= _LONGEST_WORD or t[0] == "#") and is_marker(t)}
    if not markers or (early and len(labels) == 1 and _is_ordinary(min(markers))):
        return
    if strays := out_of_place(markers, texts):
        raise InputError(
            f"the text {words.label(min(strays))} is among the samples. If it marks a missing "
            "value, leave those rows out, or make it null for missing= (--missing, which takes "
            "NaN, N/A and NULL in CSV); if it is a label, list the values as the domain"
        )


def out_of_place(markers: set[str], texts: Collection[str]) -> set[str]:
    """The markers that are no labels, beside these texts."""
    others = [text for text in texts if text not in markers and isinstance(meaning(text), str)]
    return {marker for marker in markers if not _belongs(marker, others)}


def _is_ordinary(marker: str) -> bool:
    return len(marker) == 1 or marker in ("Nan", "Null") or marker.lower() in _ORDINARY_WORDS


def _belongs(marker: str, others: list[str]) -> bool:
    """NA belongs beside FR, and none beside mild. NaN belongs only among many tokens like it."""
    if len(marker) == 1:
        return bool(others)
    case = _letter_case(marker)
    if _is_ordinary(marker) and case in map(_letter_case, others):
        return True
    alike = [other for other in others if len(other) == len(marker)]
    if len(alike) < _MANY_TOKENS:
        return False
    if marker.isalpha():
        return _is_ordinary(marker) or look_random(alike) or case in map(_letter_case, alike)
    return all(symbol.isalnum() or symbol in "".join(alike) for symbol in marker)


def _letter_case(text: str) -> str:
    """Of its first word: "A", "a", "Aa", "AaA" and so on."""
    word = re.search("[A-Za-z]+", text)
    return re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", word[0] if word else ""))
