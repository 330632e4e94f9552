"""The formats' names, and what a name alone says."""

from pathlib import PurePath

import numpy as np

from evenly.core import words
from evenly.core.errors import InputError
from evenly.inputs.counts_file import is_counts_file

STANDARD_INPUT = "-"

RAW = {"u8": np.dtype("u1")} | {
    f"u{bits}{suffix}": np.dtype(f"{order}u{bits // 8}")
    for bits in (16, 32, 64)
    for suffix, order in (("", "<"), ("le", "<"), ("be", ">"))
}
RADIXES = {"bits": 2, "digits": 10}
DOMAINS = RADIXES | {name: 256**dtype.itemsize for name, dtype in RAW.items()}
COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bzip2", ".xz": "xz"}

_BY_EXTENSION = ("csv", "tsv", "json", "jsonl", "parquet", "npy", "xlsx", "counts")
_ALIASES = {
    "txt": "text",
    "ndjson": "jsonl",
    "pq": "parquet",
    "xls": "xlsx",
    "xlsm": "xlsx",
    "ods": "xlsx",
    "uniq-c": "uniq",
    "bytes": "u8",
} | {name.replace("u", "uint"): name for name in RAW}
_PARQUET_CODECS = tuple(f".parquet.{codec}" for codec in ("gzip", "snappy", "br", "brotli", "lz4"))
_ARCHIVES = (".zip", ".npz", ".tar", ".tgz", ".7z")
FORMATS = ("text", "lines", *_BY_EXTENSION, "uniq", *RADIXES, *RAW)


def choose(path: str, name: str | None, byte_order: str | None) -> str:
    if {*map(str.lower, PurePath(path).suffixes[-2:])} & {*_ARCHIVES}:
        raise InputError(f"{words.printable(path)} is an archive; unpack it, and give its files")
    if path != STANDARD_INPUT and is_counts_file(path):
        return "counts"
    format = _of_path(PurePath(path)) if name is None else _ALIASES.get(name.lower(), name.lower())
    if format not in FORMATS:
        raise InputError(f"unknown format {words.label(name)}; choose from {', '.join(FORMATS)}")
    if byte_order is None:
        return format
    suffix = {"little": "le", "big": "be"}.get(byte_order)
    if suffix is None:
        raise InputError(f"the byte order must be little or big, not {words.label(byte_order)}")
    if format != "u8" and not format.endswith(suffix):
        format += suffix
    if format not in RAW:
        raise InputError("--byte-order goes with --format u16, u32 or u64")
    return format


def _of_path(path: PurePath) -> str:
    if path.suffix.lower() in COMPRESSIONS or path.name.lower().endswith(_PARQUET_CODECS):
        path = PurePath(path.stem)
    extension = path.suffix.lower().removeprefix(".")
    format = _ALIASES.get(extension, extension)
    return format if format in (*_BY_EXTENSION, *RAW) else "text"
