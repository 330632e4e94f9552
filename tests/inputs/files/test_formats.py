import bz2
import gzip
import json
import lzma
from collections import Counter

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import evenly


def lines(values, form="{}"):
    return "".join(form.format(value) + "\n" for value in values).encode()


def sheets(**rows_by_name):
    def write(path):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in rows_by_name.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(path)

    return write


def parquet(**columns):
    return lambda path: pq.write_table(pa.table(columns), path, row_group_size=150)


def npy(array):
    return lambda path: np.save(path, array)


def typed(values):
    return np.array(values, np.uint64 if isinstance(values[0], int) else str)


def counted(values, form):
    return "".join(form.format(*entry) + "\n" for entry in Counter(values).items())


ID = {"column": "id"}
ROUTES = {
    "t.txt": (lines, {}),
    "t.txt.gz": (lambda v: gzip.compress(lines(v[:9])) + gzip.compress(lines(v[9:])), {}),
    "t.txt.bz2": (lambda v: bz2.compress(lines(v)), {}),
    "t.txt.xz": (lambda v: lzma.compress(lines(v)), {}),
    "t.csv.zst": (lambda v: pa.compress(b"id\n" + lines(v), "zstd", asbytes=True), ID),
    "t.csv": (lambda v: b"day,id\n" + lines(v, 'mon,"{}"'), ID),
    "t.tsv": (lambda v: b"id\tday\n" + lines(v, "{}\tmon"), ID),
    "counted.csv": (lambda v: "id,n\n" + counted(v, "{},{}"), {"count_column": "n"}),
    "t.uniq": (lambda v: counted(v, "{1:7} {0}"), {"format": "uniq"}),
    "list.json": (json.dumps, {}),
    "objects.json": (lambda v: json.dumps([{"id": x, "day": 1} for x in v]), ID),
    "counts.json": (lambda v: json.dumps(Counter(v)), {}),
    "bare.jsonl": (lambda v: lines(map(json.dumps, v)), {}),
    "t.jsonl": (lambda v: lines(json.dumps({"id": x}) for x in v), {}),
    "t.npy": (lambda v: npy(typed(v)), {}),
    "t.parquet": (lambda v: parquet(id=typed(v), day=[1] * len(v)), ID),
    "t.xlsx": (lambda v: sheets(a=[["id"], *([str(x)] for x in v)]), ID),
    "t.counts": (lambda v: evenly.count(v).save, {}),
}
RNG = np.random.default_rng(0)
NEAR_THE_TOP = [2**64 - 1 - int(step) for step in RNG.integers(0, 3000, 400)]
LOOKALIKES = ["1e10", "007", "7", "10000000000", "1E10", "7.0", "0x7", "-0"]
SAMPLES = {
    "uint64": (NEAR_THE_TOP, range(2**64)),
    "uint64 as labels": (NEAR_THE_TOP, 2**64),
    "IDs": (RNG.choice(LOOKALIKES, 400).tolist(), 8),
    "hex": ([f"{x:03x}" for x in RNG.integers(0, 4096, 400)], evenly.Tokens("hex", 3)),
    "die": (RNG.integers(1, 7, 400).tolist(), range(1, 7)),
}


@pytest.fixture(scope="module", params=SAMPLES)
def sample(request):
    values, domain = SAMPLES[request.param]
    expected = evenly.uniformity(values, domain, order=False).to_dict()
    assert expected["distinct"] == len(set(values))
    return values, domain, expected


@pytest.mark.parametrize("name", ROUTES)
def test_every_format_gives_the_same_result(saved, monkeypatch, sample, name):
    values, domain, expected = sample
    content, options = ROUTES[name]
    file = saved(name, content(values), **options)
    assert evenly.uniformity(file.source, domain, order=False).to_dict() == expected
    monkeypatch.setattr("evenly.inputs.files.streams.CHUNK_BYTES", 700)
    monkeypatch.setattr("evenly.inputs.files.ahead._LARGE_BLOCK", 0)
    assert evenly.count(file.source) == evenly.count(values)


@pytest.mark.usefixtures("any_chunk_size")
@pytest.mark.parametrize(
    ("options", "dtype"),
    [
        ({"format": "u8"}, "u1"),
        ({"format": "uint16"}, "<u2"),
        ({"format": "u32be"}, ">u4"),
        ({"format": "u64"}, "<u8"),
        ({"format": "u64", "byte_order": "big"}, ">u8"),
    ],
)
def test_raw_integers_imply_their_domain(saved, options, dtype):
    top = np.iinfo(dtype).max
    values = [top, 1, top - 1, top, 0]
    file = saved("t.bin", np.array(values, dtype).tobytes(), **options)
    assert file.values() == values
    assert evenly.uniformity(file.source).to_dict() == evenly.uniformity(values, top + 1).to_dict()


def test_files_of_several_formats_are_one_sample(saved):
    paths = [
        saved("a.csv", "id;x\n1;a\n2;b\n").path,
        saved("b.parquet", parquet(ID=[2, 3])).path,
        saved("c.anything", evenly.count([3, 3]).save).path,
    ]
    assert evenly.count(evenly.read(paths, column="id")) == {1: 1, 2: 2, 3: 3}
    with pytest.raises(evenly.InputError, match="given twice"):
        evenly.read(paths[0], paths[0].parent / "." / "a.csv")


@pytest.mark.parametrize("memory", [None, "1MB"])
def test_batches_of_different_widths_are_counted_together(saved, monkeypatch, memory):
    monkeypatch.setattr("evenly.inputs.files.parquet._BATCH_ROWS", 100_000)
    small = np.arange(200_000)
    values = np.concatenate([small, small + 2**32, small[1:], [-1], small])
    file = saved(
        "t.parquet", lambda path: pq.write_table(pa.table({"id": values}), path), memory=memory
    )
    result = evenly.uniformity(file.source, 2**40, method="collisions")
    assert (result.distinct, result.pairs) == (400_001, 3 * 199_999 + 1)


def test_json_strings_are_read_like_cells(saved):
    file = saved("t.json", '{" e\u0301": "2", "\u00e9": 3.0, "01": 1, "01": 1}')
    assert file.counts() == {"\u00e9": 5, "01": 2}


def test_each_unit_counts_once(saved):
    log = "user,arm\n07,a\n7,b\n07,a\n"
    assert evenly.count(saved("t.csv", log, unit="user").source) == {"a": 1, "b": 1}
    assert "line 5" in saved("t.csv", log + "7,a\n", unit="user").refusal()


ORDERINGS = [(2, 0, 1), (0, 1, 2), (2, 1, 0)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "2 0 1\n0 1 2\n2 1 0\n"),
        ("t.txt", lines(map(list, ORDERINGS))),
        ("t.csv", "first,second,third\n2,0,1\n0,1,2\n2,1,0\n"),
        ("t.csv", ",0,1,2\n0,2,0,1\n1,0,1,2\n2,2,1,0\n"),
        ("t.json", json.dumps(ORDERINGS)),
        ("t.jsonl", lines(map(list, ORDERINGS))),
        ("t.npy", npy(np.array(ORDERINGS))),
        ("t.npy", npy(np.asfortranarray(ORDERINGS))),
        ("t.parquet", parquet(order=ORDERINGS)),
        ("t.xlsx", sheets(a=ORDERINGS)),
    ],
)
def test_orderings_come_in_any_format(saved, name, content):
    source, domain = saved(name, content, whole_rows=True).source, evenly.Permutations(3)
    expected = evenly.uniformity(ORDERINGS, domain).to_dict()
    assert evenly.uniformity(source, domain).to_dict() == expected


def test_a_sheet_is_chosen_by_name_or_position(saved):
    book = sheets(notes=[["read me"]], Rolls=[["May"], [], ["who", "roll"], ["a", 3], ["b", 4.0]])
    assert "--sheet" in saved("t.xlsx", book, column="roll").refusal()
    for sheet in ("rolls", 2):
        file = saved("t.xlsx", book, column="roll", sheet=sheet)
        assert (file.values(), file.places()[0][:5]) == ([3, 4], "row 4")


def stray_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)


@pytest.mark.parametrize(
    ("name", "content", "options", "expected"),
    [
        ("t.u32", bytes(9), {}, "after 2 values of 4 bytes, it has 1 byte left over"),
        ("t.u32", b"", {}, "is empty"),
        ("t.u32", bytes(8), ID, "no columns"),
        ("t.txt", lines(range(100)), {"format": "u16"}, "holds lines of text"),
        ("t.txt.gz", gzip.compress(lines(range(999)))[:-9], {}, "cut short"),
        ("t.txt.zst", pa.compress(lines(range(999)), "zstd", asbytes=True)[:-9], {}, "cut short"),
        ("t.json", "[1,\nnull]", {}, "index 1 of ? has a missing value"),
        ("t.json", "[1,\n2,]", {}, "line 2 of ? is not valid JSON"),
        ("t.json", "1\n2\n", {}, "--format jsonl"),
        ("t.json", '{"a": 1.5}', {}, "key 'a' of ? is not a whole number"),
        ("t.json", '[1, "n/a"]', {}, "index 1 of ? has a missing value"),
        ("t.json", '["a", " "]', {}, "index 1 of ? has a missing value"),
        ("t.json", "{}", {}, "is empty"),
        ("t.json", "[" * 10**5, {}, "nests too deeply"),
        ("t.jsonl", '{"id": 1}\n\n{"x": 1}\n', ID, "line 3 of ? has no value for column 'id'"),
        ("t.jsonl", "1\nNaN\n", {}, "line 2 of ? has a missing value"),
        ("t.jsonl", "[1, 2, 3]\n", {}, "--format json"),
        ("t.npy", npy(np.array([1.0, np.nan])), {}, "index 1 of ? has a missing value"),
        ("t.npy", npy(np.array([{}])), {}, "pickled"),
        ("t.parquet", parquet(id=[1, None]), {}, "row 2 of ? has a missing value"),
        ("t.parquet", parquet(a=[1], b=[2]), ID, "its columns are 'a' (1), 'b' (2)"),
        ("t.parquet", "id\n1\n", {}, "not a Parquet file"),
        ("t.xlsx", sheets(a=[["id"], [1], [2**60]]), ID, "row 3 of ? holds a number of more than"),
        ("t.xlsx", sheets(a=[["id"], ["#DIV/0!"]]), ID, "row 2 of ? holds the spreadsheet error"),
        ("t.xlsx", sheets(a=[]), {}, "is empty"),
        ("t.xlsx", stray_cell, {}, "reaches to cell XFD1048576"),
        ("t.counts", "1\n2\n", {}, "not a counts file"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause_and_the_place(saved, name, content, options, expected):
    file = saved(name, content, **options)
    assert expected.replace("?", str(file.path)) in file.refusal()


def test_a_document_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr("evenly.inputs.files.streams.MOST_BYTES_AT_ONCE", 1 << 20)
    assert "limit of 1 MiB" in saved("t.json", json.dumps([1] * 10**6)).refusal()


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("missing.txt", {}, "No such file"),
        ("", {}, "is a folder"),
        ("t.zip", {"format": "u8"}, "is an archive"),
        ("t.txt", {"format": "u24"}, "unknown format"),
        ("t.txt", {"byte_order": "big"}, "goes with --format"),
        ("t.txt", {"encoding": "hex"}, "unknown encoding"),
        ("t.txt", {"separator": "::"}, "one ASCII character"),
        ("t.txt", {"memory": "lots"}, "such as 500MB"),
        ("t.txt", {"skip": -1}, "0 or more"),
    ],
)
def test_bad_usage_is_refused_before_reading(tmp_path, name, options, expected):
    (tmp_path / "t.txt").touch()
    (tmp_path / "t.zip").touch()
    with pytest.raises(evenly.InputError, match=expected):
        evenly.read(tmp_path / name, **options)


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ('"a"', ['" a "', '"e\\u0301"', "7", '"7"', "true", '"\\udc00"', '""', "null", "[1]"]),
        ("5", ["5.0", "-3", str(2**64 - 1), str(2**70), '"5"', '"NA"', "0.5", "1e2", "null"]),
        ("0.5", [str(2**53 + 1), f"{2**53 + 1}.0", "3", "-0.0", "NaN", "1e400", '"x"']),
    ],
)
def test_json_lines_mean_the_same_at_any_size(saved, monkeypatch, usual, odd):
    def outcome(value, large_block):
        monkeypatch.setattr("evenly.inputs.files.ahead._LARGE_BLOCK", large_block)
        text = lines([usual] * 200 + [value] + [usual] * 50, '{{"id": {}, "day": [1]}}')
        try:
            return dict(evenly.count(saved("t.jsonl", text, column="id").source))
        except evenly.InputError as error:
            return str(error)

    monkeypatch.setattr("evenly.inputs.files.streams.CHUNK_BYTES", 700)
    for value in [usual, *odd, f'{usual}, "id": 9', f"{usual}}} {{"]:
        assert outcome(value, 0) == outcome(value, 2**30)
