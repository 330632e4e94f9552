"""What calamine cannot tell of an .xlsx sheet: its reach before it is loaded, and its formulas."""

import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from evenly.core.errors import InputError
from evenly.inputs.files.file import File
from evenly.inputs.files.streams import CHUNK_BYTES

_MOST_CELLS = 10**8
_CELL = rb'<(?:\w+:)?c (?:[^<>]* )?r="([A-Z]{1,3})(\d{1,9})"'
_FILLED = re.compile(_CELL + rb"[^<>]*(?<!/)>\s*<(?!/)")
# A text formula with an empty value has been computed: it gave empty text.
_UNCOMPUTED = re.compile(
    _CELL + rb'(?![^<>]*t="str")[^<>]*>\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</[\w:]+>)\s*'
    rb"(?:<(?:\w+:)?v ?(?:/>|></[\w:]+>)\s*)?</"
)


def uncomputed_cells(file: File, stream: Any, sheet: str) -> list[tuple[int, int]]:
    """The 1-based row and column of each formula with no value. Too large a sheet is refused."""
    found, letters, height = list[tuple[int, int]](), b"A", 1
    for text in _whole_rows(stream, sheet):
        if filled := _FILLED.findall(text):
            columns, rows = zip(*filled, strict=True)
            letters = max({letters, *columns}, key=_number_of)
            height = max(height, *map(int, rows))
        # calamine holds a sheet's whole rectangle, and aborts the process if that does not fit.
        if height * _number_of(letters) > _MOST_CELLS:
            raise InputError(
                f"a sheet of {file.name} reaches to cell {letters.decode()}{height}, over the "
                f"limit of {_MOST_CELLS:,} cells; delete any stray cells, or save the sheet as CSV"
            )
        if b"f>" in text:
            found += [(int(row), _number_of(column)) for column, row in _UNCOMPUTED.findall(text)]
    return found


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    entry = {each.get("name"): each for each in book.iterfind(".//{*}sheet")}[sheet]
    link = {key.rpartition("}")[2]: value for key, value in entry.items()}["id"]
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    return "xl/" + target.lstrip("/").removeprefix("xl/")


def _whole_rows(stream: Any, sheet: str) -> Iterator[bytes]:
    """The sheet's XML in pieces, or nothing for a spreadsheet that is not .xlsx."""
    if not zipfile.is_zipfile(stream):
        return
    with zipfile.ZipFile(stream) as archive:
        if "xl/workbook.xml" in archive.namelist():
            part, unfinished = archive.open(_part_of(archive, sheet)), b""
            while chunk := part.read(CHUNK_BYTES):
                rows, _, unfinished = (unfinished[-CHUNK_BYTES:] + chunk).rpartition(b"row>")
                yield rows


def _number_of(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
