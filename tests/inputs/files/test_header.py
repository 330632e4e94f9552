import pytest

ROLLS = "3\n1\n4\n"
COLOURS = "red\ngreen\nblue\n" * 10
TOKENS = "".join(f"{i * 0x9E3779B1 % 2**32:08x}\n" for i in range(1, 30))


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("t.csv", ROLLS, {}),
        ("t.csv", COLOURS, {}),
        ("t.csv", TOKENS, {}),
        ("t.txt", TOKENS, {}),
        ("t.txt", "ann\nbob\ncy\n", {}),
        ("t.txt", "#ff0000\n#00ff00\n", {}),
        ("t.txt", "a3\n12\n", {}),
        ("t.csv", "user9\nuser10\n", {}),
        ("t.txt", "Emma,F,19\nAva,F,16\n", {"column": [1, 2], "count_column": 3}),
        ("t.csv", "control group,48\ntest group,52\n", {"count_column": 2}),
        ("t.csv", "red,48\nblue,52\n", {"count_column": 2}),
        ("t.csv", "red,\nblue,dark\nred,light\nred,dark\n", {"column": 1}),
    ],
)
def test_a_first_row_of_data_is_kept(saved, name, text, options):
    assert len(saved(name, text, **options).values()) == text.count("\n")


@pytest.mark.parametrize(
    ("name", "text", "options", "numeric"),
    [
        ("t.txt", "roll\n" + ROLLS, {"column": "ROLL"}, False),
        ("t.csv", "pips\n" + ROLLS, {}, True),
        ("t.txt", "user_id\n" + ROLLS, {}, False),
        ("t.csv", ",0\n0,3\n1,1\n2,4\n", {}, False),
        ("t.csv", '"","x"\n"1","a"\n"2","b"\n"3","a"\n', {}, False),
        ("t.txt", '"roll"\n' + ROLLS, {"column": "roll"}, False),
        ("t.txt", "# roll\n" + ROLLS, {"column": "roll"}, False),
        ("t.csv", "arm,users\na,5\nb,6\nc,7\n", {"column": 1, "count_column": 2}, False),
        ("t.csv", "arm,x,y\na,5,1\nb,6,1\nc,7,1\n", {"column": 1}, False),
        ("t.csv", ",roll\n0,3\n1,1\n2,4\n", {"column": 2}, True),
        ("t.csv", "2016\n" + ROLLS, {"column": "2016"}, False),
    ],
)
def test_a_proven_header_is_dropped_and_reported(saved, name, text, options, numeric):
    file = saved(name, text, **options)
    assert len(file.values(numeric)) == 3
    assert "line 1 is the header" in file.source.reading.notes


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("t.csv", "pips\n" + ROLLS, {}),
        ("t.txt", "pips\n" + ROLLS, {}),
        ("t.txt", "My throws\npips\n" + ROLLS * 10, {}),
        ("t.txt", "name\nann\nbob\n", {}),
        ("t.csv", "name,2016\nann,5\nbob,6\n", {"count_column": 2}),
        ("t.csv", "colour\n" + COLOURS, {}),
        ("t.txt", "colour\n" + COLOURS, {}),
        ("t.txt", "secret\n" + TOKENS, {}),
        ("t.csv", "checksum\n" + TOKENS, {}),
        ("t.csv", "user,arm\nann,a\nbob,b\n", {"column": 2}),
    ],
)
def test_a_doubtful_first_row_is_left_to_the_user(saved, name, text, options):
    assert "pass --header or --no-header" in saved(name, text, **options).refusal()
    lines = text.count("\n")
    assert len(saved(name, text, header=True, **options).values()) == lines - 1
    assert len(saved(name, text, header=False, **options).values()) == lines


def test_a_bad_first_count_is_not_taken_for_a_header(saved):
    file = saved("t.csv", "Emma,F,many\nAva,F,16\n", column=[1, 2], count_column=3)
    assert "line 1" in file.refusal()


def test_a_value_given_as_a_column_name_drops_no_rows(saved):
    assert "--skip 2" in saved("t.csv", "a,red\nb,red\nc,blue\nd,red\n", column="blue").refusal()


def test_a_title_with_no_header_below_it_needs_skip(saved):
    text = "Births\nEmma,19\nAva,16\n"
    assert "--skip 1" in saved("t.csv", text, count_column=2).refusal()
    assert saved("t.csv", text, count_column=2, skip=1).counts() == {"Emma": 19, "Ava": 16}


@pytest.mark.parametrize("options", [{}, {"column": "roll"}, {"header": True}])
def test_a_title_above_a_single_column_is_skipped(saved, options):
    assert saved("t.csv", "May's throws\n\nroll\n" + ROLLS, **options).values() == [3, 1, 4]


@pytest.mark.parametrize("text", ["ann\nbob\ncy\n", "ann,2016\nbob,5\ncy,6\n"])
def test_a_first_word_that_nothing_vouches_for_is_reported(saved, text):
    file = saved("t.txt", text, column=1)
    assert len(file.values()) == 3
    assert file.source.reading.notes == ("line 1 is a value, not a header",)


def test_a_doubtful_token_is_not_shown(saved):
    assert "x9Qz" not in saved("t.csv", "x9Qz\n" + TOKENS).refusal()


@pytest.mark.usefixtures("any_chunk_size")
@pytest.mark.parametrize("part", ["user,arm\nann,a\nbob,b\n", "arm\n1\n2\n"])
def test_the_headers_of_joined_files_are_not_samples(saved, part):
    file = saved("t.csv", ("\ufeff" + part) * 3, column="arm")
    assert sorted(file.counts().values()) == [3, 3]
    assert "skipped 2 repeated headers" in file.source.reading.notes


@pytest.mark.usefixtures("any_chunk_size")
def test_a_lone_name_among_labels_is_in_doubt(saved):
    text = "word\nthe\nword\n"
    assert "--no-header --skip 1" in saved("t.csv", text, column="word").refusal()
    assert saved("t.csv", text, header=False, skip=1).values() == ["the", "word"]


@pytest.mark.parametrize("values", [COLOURS, "0.25\n0.5\n" * 10])
def test_the_name_that_pandas_gives_a_series_is_not_counted(saved, values):
    assert "--header or --no-header" in saved("t.csv", "0\n" + values).refusal()


@pytest.mark.parametrize("rows", ["a,5\nb,3\nAll,8\n", "Total,8\na,5\nb,3\n"])
def test_a_row_that_sums_the_counts_is_refused(saved, rows):
    assert "row of totals" in saved("t.csv", "arm,n\n" + rows, count_column="n").refusal()


def test_other_rows_of_counts_are_kept(saved):
    counts = saved("t.csv", "word;n\nthe;8,0\nof;3\nall;5\n", count_column="n").counts()
    assert counts == {"the": 8, "of": 3, "all": 5}
