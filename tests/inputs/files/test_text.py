import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evenly
from evenly.inputs.files.kernels import parse_integers

CLEAN = "user,roll,n\nann,3,10\nbob,1,20\ncy,3,5\n"
VARIANTS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "padding": CLEAN.replace(",", " ,\u00a0 ").replace("\n", " \n"),
    "quotes": '"user","roll","n"\n"a,""n","3","10"\n"b\nob", "1", "20" \n"cy","3","5"\n',
    "names in capitals": CLEAN.upper(),
    "title": "Rolls,,\n,,\n" + CLEAN,
    "bare title": "Rolls of May\n\n" + CLEAN,
    "comments": "# from: a, b; c\n# by: d\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("bob", "\n,,\n  \nbob") + ",,\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "closing comment": CLEAN + "# 3 rows\n",
    "counts as floats": CLEAN.replace("10", "1e1").replace("20", "20.0"),
}


@pytest.mark.usefixtures("any_chunk_size")
@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("columns", [("roll", "n"), (2, 3)])
def test_a_variant_reads_like_the_clean_file(saved, variant, columns):
    file = saved("a [1] b.CSV", VARIANTS[variant], column=columns[0], count_column=columns[1])
    assert file.counts() == {3: 15, 1: 20}


@pytest.mark.usefixtures("any_chunk_size")
def test_places_are_true_line_numbers(saved):
    table = saved("t.csv", 'Title\n\nid,x\n1,a\n\n2,"b\nc"\n3,é\n', column="id")
    assert [place.split()[1] for place in table.places()] == ["4", "6", "8"]
    assert table.source.reading.notes == (
        "skipped 1 title or comment line",
        "line 3 is the header",
        "skipped 1 empty row",
    )
    plain = saved("t.txt", "junk\n# note\n5\r\n\r\n \r\n6", skip=1)
    assert [place.split()[1] for place in plain.places()] == ["3", "6"]


def test_ids_that_look_like_numbers_stay_text(saved):
    text = "1e10\n007\n7\n7.0\n0x10\n18446744073709551617\n"
    assert saved("t.txt", text).values() == ["1e10", "007", 7, "7.0", "0x10", 2**64 + 1]
    assert saved("t.txt", "007\n7\n").values() == ["007", 7]


def test_exponents_are_integers_in_an_integer_domain(saved):
    text = "3.000000000000000000e+00\n1e+05\n1.5e+00\n1e+30\n"
    assert saved("t.txt", text).values(numeric=True) == [3, 10**5, "1.5e+00", "1e+30"]


def test_a_count_may_be_grouped_where_that_has_one_meaning(saved):
    text = 'a,"1,200"\nb,1\u00a0200\nc,1.200.000\n'
    assert saved("t.csv", text, count_column=2).counts() == {"a": 1200, "b": 1200, "c": 1200000}


@pytest.mark.usefixtures("any_chunk_size")
def test_decimal_commas_are_read_as_points(saved):
    text = "id;size\n" + "0,0;-0,53\n1,0;1,500\n2,0;7\n3,0;2,5e-07\n" * 5
    assert saved("t.csv", text, column=2).values() == ["-0.53", "1.500", 7, "2.5e-07"] * 5


@pytest.mark.parametrize("cells", [["1,500", "900"], ["1,5", "2.5"], ["1,2", "1,2,3"]])
def test_commas_that_may_mean_something_else_stay(saved, cells):
    text = "id;size\n" + "".join(f"a;{cell}\n" for cell in cells)
    assert list(map(str, saved("t.csv", text, column="size").values())) == cells


def test_labels_keep_their_commas(saved):
    file = saved("t.csv", "id;pair\n" + "a;1,2\nb;2,1\n" * 5, column="pair")
    for domain in (["1,2", "2,1"], evenly.Permutations([1, 2])):
        assert evenly.uniformity(file.source, domain).samples == 10


def test_text_among_numbers_is_reported(saved):
    file = saved("t.txt", "1\n" * 1000 + "done\n")
    assert file.counts() == {1: 1000, "done": 1}
    assert file.source.reading.notes == ("line 1001 is text among numbers",)


def test_na_is_a_label_among_labels(saved):
    assert saved("t.txt", "NA\nFR\n7\nnull\n").values() == ["NA", "FR", 7, "null"]


def test_an_accent_has_one_spelling(saved):
    assert saved("t.txt", "e\u0301\n\u00e9\n").counts() == {"\u00e9": 2}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(saved, encoding):
    data = "thé\ncafé\nthé\n".encode(encoding)
    assert "--encoding" in saved("t.txt", data).refusal()
    assert saved("t.txt", data, encoding=encoding).counts() == {"thé": 2, "café": 1}


def test_a_line_can_be_one_ordering(saved):
    text = "3,1,2\n1,2,3\n"
    assert "'3' (1), '1' (2), '2' (3); choose with --column" in saved("t.txt", text).refusal()
    assert saved("t.txt", text, whole_rows=True).values() == [(3, 1, 2), (1, 2, 3)]
    assert saved("t.txt", text, format="lines").values() == ["3,1,2", "1,2,3"]
    assert saved("t.txt", "06 15\n01 02\n").values() == ["06 15", "01 02"]


def test_uniq_output_is_never_taken_for_labels(saved):
    text = "     12 dark red\n      3 7\n"
    assert "--format uniq" in saved("t.txt", text).refusal()
    assert saved("t.txt", text, format="uniq").counts() == {"dark red": 12, 7: 3}


@pytest.mark.usefixtures("any_chunk_size")
def test_bits_and_digits_ignore_spacing(saved):
    bits = saved("t.txt", "title\n  101\r\n1 0", format="bits", skip=1)
    assert (bits.values(), bits.source.implied_domain) == ([1, 0, 1, 1, 0], 2)
    assert saved("t.txt", "31415\n92", format="digits").values() == [3, 1, 4, 1, 5, 9, 2]


COUNTED = {"column": "a", "count_column": "n"}


@pytest.mark.usefixtures("any_chunk_size")
@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("", {}, "is empty"),
        ("a,n\n", {"column": "a"}, "is empty"),
        ("a,n\nx,1\n", {"column": "b"}, "no column 'b'; its columns are 'a' (1), 'n' (2)"),
        ("a,n\nx,1\n", {"column": 3}, "no column 3"),
        ("a,a\nx,1\n", {"column": "a"}, "2 columns named 'a'"),
        ("a,n\nx,1\n,2\n", COUNTED, "line 3 of ? has a missing value"),
        ('a\n1\n""\n2\n', {"column": "a"}, "line 3 of ? has a missing value"),
        ("a,n\nx,1\ny\n", COUNTED, "line 3 of ? has 1 cell, but the table has 2"),
        ("a,n\nx,1\ny,1\nz,1,5\n", COUNTED, "line 4 of ? has 3 cells"),
        ("a,n\nx,1\ny,-2\n", COUNTED, "'-2' at line 3 of ? is negative"),
        ("a,n\nx,1\ny,2.5\n", COUNTED, "'2.5' at line 3 of ? is not a whole number"),
        ("a,n\nx,1\ny,2.000\n", COUNTED, "thousands separator"),
        ("a;n\nx;1\ny;2,000\n", COUNTED, "thousands separator"),
        ("a,n\n1.84467E+19,1\n", COUNTED, "line 2 of ? has been rounded"),
        ("n,a\n1,x\nSum,\n", {"column": "a"}, "line 3 of ? has a missing value"),
        ("d,a,n\nmon,x,1\nTotal,,1\n", COUNTED, "line 3 of ? is a row of totals"),
        ("a,n\nx,1\ny,1e99\n", COUNTED, "too large"),
        ("a,n\nx,1\ny,2\nTotal,3\n", COUNTED, "line 4 of ? is a row of totals"),
        ('n,a\n1,x\n2,"y\n3,z\n', COUNTED, "line 3 of ? has a stray quote"),
        (b"1\n2\n\xff\n", {}, "line 3 of ? is not UTF-8"),
        (b"1\n2\0\n", {}, "line 2 of ? holds a NUL"),
        ("01\n0é1\n", {"format": "bits"}, "line 2 of ? holds 'é'"),
        ("2 a\n3\n", {"format": "uniq"}, "line 2 of ? is not a count and a value"),
    ],
)
def test_a_refusal_names_the_cause_and_the_place(saved, content, options, expected):
    file = saved("t.csv", content, **options)
    assert expected.replace("?", str(file.path)) in file.refusal()


@pytest.mark.parametrize("word", ["NaN", "NA", "n/a", "null", "#N/A"])
def test_a_missing_number_is_not_a_label(saved, word):
    assert "line 3" in saved("t.txt", f"1.5\n2\n{word}\n").refusal()
    assert "line 1" in saved("t.csv", f"{word}\n1\n2\n").refusal(numeric=True)


@pytest.mark.usefixtures("any_chunk_size")
@pytest.mark.parametrize("name", ["t.txt", "t.csv"])
def test_missing_labels_and_empty_rows_are_told_apart_in_any_block(saved, name):
    file = saved(name, "red\nblue\nNULL\nred\n\u00a0\n" * 30, missing="value", header=False)
    assert file.counts() == {"red": 60, "blue": 30, None: 30}
    assert file.source.reading.notes == ("skipped 30 empty rows",)


@pytest.mark.usefixtures("any_chunk_size")
def test_whole_tables_take_markers_for_missing_by_default(saved):
    def table(name, usual):
        return saved(
            name, "plan,day\n" + f"N/A,1\nfree,2\npaid,1\n{usual},2\n" * 80, header=True
        ).source

    result = evenly.closeness(table("a.csv", "free"), table("b.csv", "paid"))
    assert result.parts["plan"].verdict == "fail"


def test_the_files_of_a_whole_table_are_joined_by_name(saved):
    first = saved("a.csv", "qty,age\n" + "1,30\n2,40\n" * 400).path
    turned = saved("b.csv", "Age,qty\n" + "30,1\n40,2\n" * 400).path
    other = saved("c.csv", "qty,size\n1,30\n2,40\n").path
    assert evenly.closeness(evenly.read(first), evenly.read(first, turned)).verdict != "fail"
    with pytest.raises(evenly.InputError, match=r"c\.csv does not have the same columns"):
        evenly.closeness(evenly.read(first), evenly.read(first, other))


def test_a_late_key_of_a_whole_table_is_not_dropped(saved):
    text = '{"a": 1, "b": 2}\n' * 9000 + '{"a": 1, "b": 2, "c": 3}\n'
    source = saved("t.jsonl", text).source
    with pytest.raises(evenly.InputError, match=r"line 9001 .* has the key 'c'"):
        evenly.closeness(source, source)
    assert "the start of" in saved("t.jsonl", text, column="c").refusal()


def test_a_sample_that_was_all_dropped_says_so(saved):
    with pytest.raises(evenly.InputError, match="dropped 2 rows"):
        evenly.uniformity(saved("t.csv", "a,b\n,1\n,2\n", column="a", missing="drop").source, 2)


def test_markers_far_above_the_numbers_are_not_labels(saved):
    text = "day,score\n" + "1,{0}\n" * 1100 + "2,3\n2,4\n" * 20_000
    source = saved("t.csv", text.format("NA"), missing="drop").source
    with pytest.raises(evenly.InputError, match="starts with missing values"):
        evenly.independence(source, column=["day", "score"])
    file = saved("t.csv", text.format("NaN"), column="score", missing="drop")
    assert file.counts() == {3: 20_000, 4: 20_000}


def test_a_nested_object_is_one_value_in_any_order_of_its_keys(saved):
    text = '{"d": {"a": 1, "b": 2}}\n{"d": {"b": 2, "a": 1}}\n{"d": {"a": 2}}\n'
    assert saved("t.jsonl", text).counts() == {'{"a": 1, "b": 2}': 2, '{"a": 2}': 1}


def test_a_missing_first_value_is_not_skipped(saved):
    assert saved("t.csv", '""\n5\n', header=False, missing="value").values() == [None, 5]


def test_json_may_mark_missing_numbers_in_several_ways(saved):
    assert saved("t.json", '[1, "", 2, "NA", null]', missing="drop").values() == [1, 2]


def test_a_long_list_of_labels_drops_its_missing_ones(saved):
    file = saved("t.txt", "red\nblue\nNULL\n" * 10_000, missing="drop")
    assert file.counts() == {"red": 10_000, "blue": 10_000}


def test_a_row_of_totals_is_found_above_a_closing_comment(saved):
    file = saved("t.csv", "arm,n\na,1\nb,2\nTotal,3\n# exported\n", column="arm")
    assert "line 4" in file.refusal()


def test_one_odd_line_leaves_only_its_piece_to_python(saved):
    file = saved("t.csv", "a,b\n" + "1,xyz\n" * 200_000 + '2,"x\ny"\n\n3,z\n', column="a")
    batches = list(file.source.batches())
    assert sum(len(batch) for batch in batches if isinstance(batch.columns[0], list)) < 50_000
    assert sum(map(len, batches)) == 200_002
    assert batches[-1].place(len(batches[-1]) - 1).startswith("line 200005 ")


def test_an_endless_line_is_refused(saved):
    assert "line 2" in saved("t.txt", b"1\n" + b"7" * (9 << 20)).refusal()


CELLS = st.text('ab1 ,"\né', min_size=1, max_size=5).map("x{}x".format)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=20), st.integers(1, 80))
def test_any_table_survives_any_cut_into_blocks(saved, rows, chunk):
    text = io.StringIO()
    csv.writer(text).writerows([("left", "right"), *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evenly.inputs.files.streams.CHUNK_BYTES", chunk)
        patch.setattr("evenly.inputs.files.ahead._LARGE_BLOCK", 0)
        patch.setattr("evenly.inputs.files.ahead._PIECE_BYTES", 9)
        assert saved("t.csv", text.getvalue(), column=["left", "right"]).values() == rows


NEAR_LIMITS = st.sampled_from([10**19, 2**64, 2 * 10**19, 2**64 + 10**19]).flatmap(
    lambda limit: st.integers(limit - 2, limit + 2)
)


@given(st.lists((st.integers(0, 2**65) | NEAR_LIMITS).map(str) | st.text("019-. e", max_size=9)))
def test_the_integer_kernel_agrees_with_python(texts):
    def parse(lines):
        values = np.empty(len(lines), np.uint64)
        data = np.frombuffer("".join(f"{line}\n" for line in lines).encode(), np.uint8)
        return values.tolist() if parse_integers(data, values) else None

    plain = [t for t in texts if t.isdigit() and str(int(t)) == t and int(t) < 2**64]
    assert parse(plain) == list(map(int, plain))
    for text in set(texts) - set(plain):
        assert parse([*plain, text, *plain]) is None
