import math
import pickle
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenly import UUID4, Draws, EncodedBytes, Floats, InputError, Permutations, Tokens
from evenly.domains.coerce import as_domain
from evenly.domains.integers import Integers
from evenly.domains.labels import Labels
from evenly.domains.size import Size
from evenly.domains.syntax.parse import parse_domain

DOMAINS = {
    "1000": Size(1000),
    "1_000": Size(1000),
    "2^64": Size(2**64),
    "2**64": Size(2**64),
    "2^3^2": Size(512),
    "1e30": Size(10**30),
    "2.5e3": Size(2500),
    "52!": Size(math.factorial(52)),
    " 3 * (2^4 - 1) ": Size(45),
    "1..6": Integers(range(1, 7)),
    "-3..3": Integers(range(-3, 4)),
    "0..2^32-1": Integers(range(2**32)),
    "-2^7..2^7-1": Integers(range(-128, 128)),
    "0..90..10": Integers(range(0, 100, 10)),
    "1,2,3": Integers(range(1, 4)),
    "red, green": Labels(("red", "green")),
    "red,": Labels(("red",)),
    "hex,uuid4": Labels(("hex", "uuid4")),
    "200,404,500": Labels((200, 404, 500)),
    "1,000,": Labels((1, "000")),
    "hex:32": Tokens("hex", 32),
    "base62:21": Tokens("base62", 21),
    "chars:A:,:8": Tokens("A:,", 8),
    "chars:hex:8": Tokens(["h", "e", "x"], 8),
    "bytes:16:base64url": EncodedBytes(16, "base64url"),
    "UUID4": UUID4,
    "floats:24": Floats(24),
    "perm:52": Permutations(52),
    "perm:1..52": Permutations(range(1, 53)),
    "perm:ABC": Permutations(["A", "B", "C"]),
    "draws:6:1..49": Draws(6, range(1, 50)),
    "draws:2:a,b,c": Draws(2, "abc"),
}


@pytest.mark.parametrize("text", DOMAINS)
def test_text_names_the_domain(text):
    domain = parse_domain(text)
    assert domain == DOMAINS[text] == as_domain(text) == pickle.loads(pickle.dumps(domain))
    assert hash(domain) == hash(DOMAINS[text])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *[(text, "too large") for text in ("9^9^9", "99999999!", "1e999999999", "0..2^2^99")],
        *[(text, "size or a list") for text in ("1,000", "65,536", "100,000")],
        *[(text, "whole number") for text in ("1.5", "2^-1", "2^", "(3", "3!!", "hex:0")],
        *[(text, "not a domain") for text in ("", "red", "uuid7", "__import__('os')")],
        ("0", "at least 1"),
        ("1-6", r"1\.\.6"),
        ("6..1", "ascend"),
        ("a..z", "range of integers"),
        ("a,,b", "empty"),
        ("1..3,7", "list each value"),
        ("hex", "hex:32"),
        ("bytes:16:base62", "encoding"),
        ("floats:64", "1 to 53"),
        ("perm:1e9", "10,000"),
        ("draws:7:1..6", "1 to 6"),
        ("draws:2:0..2^64", "1,000,000"),
        ("@no such file", "cannot read"),
        pytest.param("(" * 99 + "1" + ")" * 99, "brackets", id="deep"),
        pytest.param("a," * 10**5, "100,000 characters", id="long"),
    ],
)
def test_bad_text_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_domain(text)


PIECES = [*"0129^*!-+(),:e._ a", "..", "99999", "hex:", "chars:", "bytes:", "perm:", "draws:"]


@settings(max_examples=1000)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_gives_a_domain_or_a_printable_error(text):
    try:
        domain = parse_domain(text)
    except InputError as error:
        assert str(error).isprintable()
    else:
        assert domain.size >= 1
        assert str(domain).isprintable()


def test_a_label_file_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "labels, final.txt"
    path.write_bytes("\ufeffZ\xfcrich\r\n\r\n New York, NY \r\n007\r\n".encode())
    assert parse_domain(f"@{path}") == Labels(("Z\xfcrich", "New York, NY", "007"))
    path.write_bytes("Z\xfcrich".encode("utf-16"))
    with pytest.raises(InputError, match="not UTF-8"):
        parse_domain(f"@{path}")


def test_a_prefix_is_for_text_alone():
    assert parse_domain("hex:8", "id_") == Tokens("hex", 8, prefix="id_")
    with pytest.raises(InputError, match="prefix"):
        parse_domain("1..6", "id_")


@pytest.mark.parametrize(
    ("spec", "domain"),
    [
        (np.uint64(2**64 - 1), Size(2**64 - 1)),
        (1e6, Size(10**6)),
        (np.arange(5), Integers(range(5))),
        ({3, 1, 2}, Integers(range(1, 4))),
        ({"b", 1, "a"}, Labels((1, "a", "b"))),
        ({"b": 1, "a": 2}.keys(), Labels(("b", "a"))),
        (np.array(["b", "a"]), Labels(("b", "a"))),
        (pa.array(["b", "a"]), Labels(("b", "a"))),
        ([False, True], Labels((False, True))),
    ],
)
def test_python_values_name_the_domain(spec, domain):
    assert as_domain(spec) == domain


@pytest.mark.parametrize(
    "spec", [True, np.True_, 2.5, 1e30, math.nan, 0, -1, None, b"ab", range(0), {"a": 1}, Floats]
)
def test_what_is_no_domain_is_refused(spec):
    with pytest.raises(InputError, match="domain"):
        as_domain(spec)


def test_small_batches_load_neither_numba_nor_pandas():
    script = """
import io, sys, pyarrow.csv
from evenly.domains.syntax.parse import parse_domain
from evenly.core.batch import Batch

cells = {"1..6": "3", "a,b": "a", "hex:2": "ff", "floats": ".5", "perm:2": "1 0"}
for domain, cell in cells.items():
    options = pyarrow.csv.ConvertOptions(column_types={"x": "string"})
    table = pyarrow.csv.read_csv(io.BytesIO(f"x\\n{cell}\\n".encode()), convert_options=options)
    parse_domain(domain).encode(Batch((table["x"].chunk(0),)))
print({"numba", "pandas"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize("text", ["# arms\na\n# new\n#\n", "sep=;\na;\n#;\n;\n", '"a"\n"#"\n'])
def test_comments_and_csv_marks_are_no_labels(tmp_path, text):
    (tmp_path / "labels.csv").write_text(text)
    assert parse_domain(f"@{tmp_path / 'labels.csv'}") == Labels(("a", "#"))


@pytest.mark.parametrize(
    "text", ["arm\na\nb\n", "status\n200\n404\n500\n", "0\na\nb\n", '"x"\n"a"\n"b"\n']
)
def test_a_header_is_not_taken_for_a_label(tmp_path, text):
    path = tmp_path / "labels.txt"
    path.write_text(text)
    with pytest.raises(InputError, match="looks like a header"):
        parse_domain(f"@{path}")
    path.write_text("\n".join(reversed(text.split())))
    assert parse_domain(f"@{path}").size == text.count("\n")
