"""Whatever a file holds, the outcome is counts or an InputError."""

import gzip
import io
from contextlib import suppress

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evenly
from evenly.inputs.files.formats import FORMATS

PIECES = [*'\n\n\n\n,,,;\t "#.-e0123aé[]{}:\r\ufeff²٣', "id", "NA", "Total", "1e+400", "9" * 20]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text()
KEYS = st.sampled_from([1, 2, "2", 0, "id", "a", "", "²"])
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "column": KEYS,
        "count_column": KEYS,
        "unit": KEYS,
        "header": st.booleans(),
        "skip": st.integers(0, 2),
        "separator": st.sampled_from(", ;"),
        "encoding": st.sampled_from(["utf-16", "cp1252"]),
        "whole_rows": st.booleans(),
    },
)
JSON = st.recursive(
    st.sampled_from(["null", "true", "1", "-0.0", "2.5", "1e999", '"a"', '"\\ud800"', "9" * 30]),
    lambda item: (
        st.lists(item, max_size=3).map(lambda items: f"[{','.join(items)}]")
        | st.tuples(item, item).map(lambda pair: '{{"id":{},"a":{}}}'.format(*pair))
    ),
)


def outcome(saved, name, content, **options):
    """The counts, or None for a refusal."""
    with suppress(evenly.InputError):
        counts = evenly.count(saved(name, content, **options).source)
        assert all(count > 0 for count in counts.values())
        return counts
    return None


@given(TEXTS, st.sampled_from(["t.txt", "t.csv"]), OPTIONS)
def test_any_text(saved, text, name, options):
    outcome(saved, name, text, **options)


@given(st.binary() | TEXTS, st.sampled_from(FORMATS), st.sampled_from(["t", "t.gz", "t.zst"]))
def test_any_bytes_in_any_format(saved, data, format, name):
    outcome(saved, name, data, format=format)


@given(st.lists(JSON, min_size=1, max_size=3), st.sampled_from(["t.json", "t.jsonl"]), OPTIONS)
def test_any_json(saved, items, name, options):
    outcome(saved, name, "\n".join(items), **options)


def whole_files():
    files = {name: io.BytesIO() for name in ("t.npy", "t.parquet", "t.xlsx", "t.txt.gz")}
    np.save(files["t.npy"], np.arange(9))
    pq.write_table(pa.table({"id": list("abcabc")}), files["t.parquet"])
    book = openpyxl.Workbook()
    book.active.append([1])
    book.save(files["t.xlsx"])
    files["t.txt.gz"].write(gzip.compress(b"1\n2\n"))
    return [(name, file.getvalue()) for name, file in files.items()]


@given(st.sampled_from(whole_files()), st.integers(0, 9999), st.binary(max_size=2), st.booleans())
def test_any_damage(saved, file, place, damage, cut):
    name, data = file
    place %= len(data)
    outcome(saved, name, data[:place] + damage + (b"" if cut else data[place + len(damage) :]))


CELLS = st.sampled_from(
    ["1", "2", "07", "7.0", "1e+05", " 3", "é", "e\u0301", "NA", "id", "# a", ""]
)


@given(
    st.lists(st.tuples(CELLS, CELLS), max_size=4),
    st.sampled_from(
        [
            ("{0}", {"format": "lines"}),
            ("{0},{1}", {"column": 1}),
            ('{0},"{1}"', {"column": [1, 2]}),
            ("{0} {1}", {"column": 2, "missing": "value"}),
            ("{0}", {"missing": "drop", "header": True}),
            ("{0};{1}", {"count_column": 2}),
            ("{1} {0}", {"format": "uniq"}),
        ]
    ),
)
def test_the_fast_parsers_agree_with_the_plain_one(saved, rows, shape):
    form, options = shape
    header = [] if options.get("format") == "uniq" else [("id", "id")]
    text = "".join(form.format(*row) + "\n" for row in header + [("5", "6")] * 30 + rows)
    expected = outcome(saved, "t.txt", text, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evenly.inputs.files.ahead._LARGE_BLOCK", 0)
        assert outcome(saved, "t.txt", text, **options) == expected
