"""Files as other programs write them: read whole and rightly, or refused with the cause."""

import bz2
import gzip
import json
import lzma
import subprocess
import sys
import tracemalloc
import unicodedata
from collections import Counter

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evenly

ROLLS = pd.Series([5, 6] * 300)


@pytest.mark.parametrize(
    "text",
    [
        ROLLS.to_json(),
        ROLLS.to_json(indent=2),
        json.dumps(ROLLS.to_dict()),
        ROLLS[ROLLS > 5].to_json(),
        ROLLS.sample(frac=1, random_state=0).to_json(),
        ROLLS.astype(float).to_json(),
        ROLLS.map({5: "a", 6: "b"}).to_json(),
    ],
    ids=range(7),
)
def test_a_series_is_not_taken_for_counts(saved, text):
    file = saved("t.json", text)
    for test in (
        lambda: evenly.closeness(file.source, [1] * 600),
        lambda: evenly.uniformity(file.source, 2**32),
    ):
        with pytest.raises(evenly.InputError, match=r"--count-column 2 for counts.*--column 2"):
            test()
    assert saved("t.json", text, column=2).values() == list(json.loads(text).values())


def test_counts_of_row_like_keys_are_still_read(saved):
    counts = {value: 1000 + value % 7 for value in range(256)}
    for text in (json.dumps(counts), pd.Series(counts).to_json()):
        assert evenly.uniformity(saved("t.json", text).source, 256).samples == sum(counts.values())
        result = evenly.identity(saved("t.json", text).source, list(counts.values()))
        assert result.samples == sum(counts.values())
        assert saved("t.json", text, count_column=2).counts() == counts
    seen = pd.Series(np.random.default_rng(0).integers(0, 100, 1000))
    assert saved("t.json", seen.value_counts().to_json()).counts() == Counter(seen)
    assert saved("t.json", json.dumps(Counter(seen.tolist()))).counts() == Counter(seen)


@pytest.mark.usefixtures("any_chunk_size")
@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("t.json", '{"a": 5, "b": 3, "total": 8}', {}),
        ("t.json", '{"a": 5, "_total": 8, "z": 3}', {}),
        ("t.jsonl", '["a", 5]\n["All", 8]\n["b", 3]\n', {"count_column": 2}),
        ("t.csv", "k,n\nA,5\nTotal,8\nZ,3\n", {"count_column": "n"}),
        ("t.txt", "5 a\n3 b\n8 total\n", {"format": "uniq"}),
        (
            "t.pq",
            pd.DataFrame({"k": ["a", "b", "Sum"], "n": [5, 3, 8]}).to_parquet,
            {"count_column": 2},
        ),
    ],
)
def test_totals_are_refused_in_any_format_and_place(saved, name, content, options):
    assert "row of totals" in saved(name, content, **options).refusal()


def test_a_label_named_total_that_is_no_sum_is_counted(saved):
    assert saved("t.json", '{"a": 5, "b": 3, "total": 9}').counts() == {"a": 5, "b": 3, "total": 9}


@pytest.mark.usefixtures("any_chunk_size")
def test_the_report_says_how_many_lines_a_quote_swallowed(saved):
    rows = [f"{row % 6},note" for row in range(300)]
    rows[100], rows[269] = '4,"note', '5,note"'
    file = saved("t.csv", "\n".join(["roll,note", *rows]), column="roll")
    report = " ".join(str(evenly.uniformity(file.source, 6)).split())
    assert "1 quoted cell spans 170 lines, from line 102" in report


def test_a_stray_quote_is_refused_in_a_large_file(saved):
    text = "n,x\n" + '1,"ab"\n' * 30_000 + '2,"a"b\n1,ab\n'
    assert "line 30002" in saved("t.csv", text, column="x").refusal()


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.lists(st.text('a1" ,\t\n', max_size=4), min_size=2, max_size=2), max_size=3))
def test_large_and_small_files_are_read_alike(saved, rows):
    text = "n,x\n" + "a,b\n" * 9 + "".join(",".join(row) + "\n" for row in rows)

    def outcome():
        try:
            return saved("t.csv", text, column="x").values()
        except evenly.InputError as error:
            return str(error)

    small = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evenly.inputs.files.ahead._LARGE_BLOCK", 0)
        assert outcome() == small


def test_accents_are_composed_in_a_large_file(saved):
    text = "caf\u00e9\ncafe\u0301\n" * 20_000
    assert evenly.count(saved("t.txt", text).source) == {"caf\u00e9": 40_000}
    assert unicodedata.is_normalized("NFC", "".join(saved("t.txt", text).values()))


COMPRESSORS = {
    "xz": lzma.compress,
    "bz2": bz2.compress,
    "gz": gzip.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_no_later_stream_is_dropped(saved, suffix):
    first, second = map(COMPRESSORS[suffix], (b"1\n" * 99, b"2\n" * 99))
    name = f"t.txt.{suffix}"
    for padding in (0,) if suffix == "zst" else (0, 4, 1 << 17):
        data = first + bytes(padding) + second + bytes(padding)
        assert saved(name, data).counts() == {1: 99, 2: 99}
    for damaged in (b"?" + second[1:], second[:-3], second[:2]):
        assert "damaged or cut short" in saved(name, first + damaged).refusal()


def sheet(*rows, styled=None):
    def write(path):
        book = openpyxl.Workbook()
        book.create_sheet("other", 1)["XFD1048576"] = 1
        for row in rows:
            book.active.append(row)
        if styled:
            book.active[styled].font = openpyxl.styles.Font(bold=True)
        book.save(path)

    return write


@pytest.mark.parametrize("rows", [[[1], ["=1+1"], [3]], [[1], ["=1+1"]], [["=A1"], ["=A2"]]])
def test_a_formula_with_no_value_is_named(saved, rows):
    assert (
        "a formula with no saved value"
        in saved("t.xlsx", sheet(["x"], *rows), column="x").refusal()
    )


def test_cells_that_are_not_read_do_no_harm(saved):
    book = sheet(["x", "y"], [1, "=A2"], [2, "=A3"], styled="XFD1048576")
    assert saved("t.xlsx", book, column="x").values() == [1, 2]


@pytest.mark.parametrize("step", ["1D", "6h", "250ms"])
def test_a_workbook_spells_dates_as_a_csv_file_does(saved, step):
    frame = pd.DataFrame({"when": pd.date_range("2024-01-01", periods=9, freq=step)})
    frame["day"], frame["hour"] = frame["when"].dt.date, frame["when"].dt.floor("s").dt.time
    columns = list(frame)
    text = saved("t.csv", frame.to_csv(index=False), column=columns)
    assert saved("t.xlsx", frame.to_excel, column=columns).values() == text.values()


def test_a_part_with_no_rows_is_skipped(saved):
    full = saved("a.parquet", lambda path: pq.write_table(pa.table({"id": [1, 2]}), path))
    empty = saved("b.parquet", lambda path: pq.write_table(pa.table({"id": []}), path))
    source = evenly.read(empty.path, full.path, saved("c.csv", "id\n").path, column="id")
    assert evenly.count(source) == {1: 1, 2: 1}
    assert "skipped 2 empty files" in source.reading.notes
    assert "is empty" in empty.refusal()
    with pytest.raises(evenly.InputError, match="is empty"):
        evenly.count(evenly.read(full.path, saved("d.jsonl", "").path))


@pytest.mark.parametrize("name", ["t.parquet.gz", "t.parquet.gzip", "t.parquet.zst"])
def test_parquet_may_be_compressed_inside(saved, name):
    assert saved(name, pd.DataFrame({"id": [1, 2]}).to_parquet(compression="gzip")).values() == [
        1,
        2,
    ]


def test_periods_are_read_before_pandas_is_imported(saved):
    frame = pd.DataFrame({"month": pd.period_range("2024-01", periods=2, freq="M")})
    path = saved("t.parquet", frame.to_parquet).path
    script = "import evenly, sys; print(*evenly.count(evenly.read(sys.argv[1])))"
    printed = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    assert printed == "2024-01 2024-02\n"


def test_parquet_may_be_compressed_whole(saved):
    data = gzip.compress(pd.DataFrame({"id": [1, 2]}).to_parquet())
    assert saved("t.parquet.gz", data).values() == [1, 2]


@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
def test_a_field_of_an_array_may_have_any_name(saved):
    array = np.array([(1, 2), (3, 4)], [("a", int), ("значение", int)])
    assert saved("t.npy", lambda path: np.save(path, array), column="значение").values() == [2, 4]


def test_row_numbers_beside_counts_alone_are_the_values(saved):
    counts = pd.Series([5, 3, 2], name="count")
    assert saved("t.csv", counts.to_csv(), count_column="count").counts() == {0: 5, 1: 3, 2: 2}
    indexed = counts.set_axis([7, 1, 4]).to_frame().to_parquet()
    assert saved("t.parquet", indexed, count_column="count").counts() == {7: 5, 1: 3, 4: 2}


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
@pytest.mark.parametrize("depth", [40, 400, 901, 5000])
def test_deep_nesting_is_refused(saved, name, depth):
    assert "nests too deeply" in saved(name, "[" * depth + "1" + "]" * depth).refusal()


TEXTS = st.text('a,"\\[]{}é', min_size=1, max_size=4)
ITEMS = st.lists(TEXTS | st.integers() | st.lists(TEXTS, min_size=2, max_size=2), min_size=1)


@settings(derandomize=True)
@given(ITEMS | st.dictionaries(TEXTS, st.integers(1, 9), min_size=1), st.integers(2, 40))
def test_json_survives_any_cut_into_pieces(saved, document, size):
    file = saved("t.json", json.dumps(document, ensure_ascii=False, indent=size % 2 or None))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evenly.inputs.files.json_document._PIECE_BYTES", size)
        patch.setattr("evenly.inputs.files.lines.LONGEST_LINE", 10_000)
        found = file.counts()
    if isinstance(document, list):
        document = [tuple(item) if isinstance(item, list) else item for item in document]
    assert found == Counter(document)


@pytest.mark.parametrize(
    "text", ["[1,2,3,]", "[1,,2,3]", "[1,2],[3]", "[1,2,3", '[1,2,"3]', "[,1,2]"]
)
@pytest.mark.parametrize("size", range(2, 9))
def test_no_cut_hides_bad_json(saved, monkeypatch, text, size):
    monkeypatch.setattr("evenly.inputs.files.json_document._PIECE_BYTES", size)
    assert "not valid JSON" in saved("t.json", text).refusal()


def peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_json_list_is_not_held_as_objects(saved, monkeypatch):
    monkeypatch.setattr("evenly.inputs.files.json_document._PIECE_BYTES", 1 << 12)
    monkeypatch.setattr("evenly.inputs.files.streams.CHUNK_BYTES", 1 << 12)
    saved("t.json", "[1]").values()
    file = saved("t.json", "[" + "[1]," * 30_000 + "[1]]")
    assert peak_bytes(lambda: sum(map(len, file.source.batches()))) < 8 * file.path.stat().st_size


def test_a_long_line_takes_memory_in_proportion(saved):
    evenly.uniformity(saved("t.txt", "a" * 2000).source, 10)
    file = saved("t.txt", "a" * 10**6)
    assert peak_bytes(lambda: evenly.uniformity(file.source, 10)) < 40 * 10**6


def test_long_lines_are_counted_exactly(saved):
    values = [letter + "a" * 10_000 + last for letter in "ab" for last in "aab"]
    assert evenly.count(saved("t.txt", "\n".join(values)).source) == Counter(values)
