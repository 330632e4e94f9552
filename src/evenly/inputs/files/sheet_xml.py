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
_STATED_CORNER = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_CELL = rb'<(?:\w+:)?c (?:[^<>]* )?r="([A-Z]{1,3})(\d{1,9})"'
_FILLED = re.compile(_CELL + rb"[^<>]*(?<!/)>\s*<(?!/)")
# A text formula with an empty value has been computed: it gave empty text.
_UNCOMPUTED = re.compile(
    _CELL + rb'(?![^<>]*t="str")[^<>]*>\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</[\w:]+>)\s*'
    rb"(?:<(?:\w+:)?v ?(?:/>|></[\w:]+>)\s*)?</"
)


def uncomputed_cells(file: File, stream: Any, sheet: str) -> list[tuple[int, int]]:
    """The 1-based row and column of each formula with no value. Too large a sheet is refused."""
    if not zipfile.is_zipfile(stream):
        return []
    with zipfile.ZipFile(stream) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return []
        part = _part_of(archive, sheet)
        _check_reach(file, archive, part)
        return [
            (int(row), _number_of(letters))
            for text in _whole_rows(archive, part)
            if b"f>" in text
            for letters, row in _UNCOMPUTED.findall(text)
        ]


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    entry = {each.get("name"): each for each in book.iterfind(".//{*}sheet")}[sheet]
    link = {key.rpartition("}")[2]: value for key, value in entry.items()}["id"]
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    return "xl/" + target.lstrip("/").removeprefix("xl/")


def _whole_rows(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    with archive.open(part) as stream:
        unfinished = b""
        while chunk := stream.read(CHUNK_BYTES):
            rows, _, unfinished = (unfinished[-CHUNK_BYTES:] + chunk).rpartition(b"row>")
            yield rows


def _check_reach(file: File, archive: zipfile.ZipFile, part: str) -> None:
    """calamine holds a sheet's whole rectangle, and aborts the process if that does not fit."""
    with archive.open(part) as stream:
        stated = _STATED_CORNER.search(stream.read(4096))
    if stated and _number_of(stated[1]) * int(stated[2]) <= _MOST_CELLS:
        return
    # The stated corner may be a cell that has only a style, which takes no room.
    letters, height = b"A", 1
    for text in _whole_rows(archive, part):
        if cells := _FILLED.findall(text):
            columns, rows = zip(*cells, strict=True)
            letters = max({letters, *columns}, key=_number_of)
            height = max(height, *map(int, rows))
        if _number_of(letters) * height > _MOST_CELLS:
            raise InputError(
                f"a sheet of {file.name} reaches to cell {letters.decode()}{height}, over the "
                f"limit of {_MOST_CELLS:,} cells; delete any stray cells, or save the sheet as CSV"
            )


def _number_of(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
