import itertools
import pickle
import random
import string
from collections import Counter
from datetime import UTC, date, datetime, timedelta, timezone
from uuid import UUID

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import evenly
from evenly import InputError, Monitor, closeness, uniformity, watch
from evenly.core.batch import Batch
from evenly.counting.coding import Coding
from evenly.summaries.spellings import forms
from evenly.summaries.spellings.selection import least_rows
from evenly.summaries.spellings.summary import Spellings
from evenly.testing import assert_same

BASE62 = string.ascii_letters + string.digits


def day(n):
    return date(1990, 1, 1) + timedelta(n)


def moment(n):
    return datetime(2024, 1, 1, 1, 30) + timedelta(seconds=61 * n)


def word(n):
    return "w" + "".join("abcdefghij"[int(digit)] for digit in f"{n:05}")


WAYS = {
    "point zero": (int, "{}.0".format),
    "padded": (int, "{:06}".format),
    "minus": (lambda n: -n, "-{}.0".format),
    "spaced": (lambda n: n + 1000, lambda n: f"{n + 1000:,}".replace(",", " ")),
    "commas": (lambda n: n + 1000, lambda n: f"{n + 1000:,}"),
    "two decimals": (lambda n: f"{n / 10 + 1.1:.1f}", lambda n: f"{n / 10 + 1.1:.2f}"),
    "decimal comma": ("{}.5".format, "{},5".format),
    "float as text": (lambda n: n + 0.25, "{}.25".format),
    "float32": (lambda n: n + 1 / 3, lambda n: float(np.float32(n + 1 / 3))),
    "case": (word, lambda n: word(n).title()),
    "invisible": (word, lambda n: word(n) + "\u200b"),
    "month first": (lambda n: str(day(n)), lambda n: "{0.month}/{0.day}/{0.year}".format(day(n))),
    "day first": (day, lambda n: f"{day(n):%d.%m.%Y}"),
    "month by name": (day, lambda n: f"{day(n):%b %d, %Y}"),
    "midnight": (lambda n: str(day(n)), lambda n: f"{day(n)} 00:00:00"),
    "date as text": (day, lambda n: str(day(n))),
    "time as text": (moment, lambda n: moment(n).isoformat(timespec="milliseconds")),
    "zoned": (lambda n: moment(n).replace(tzinfo=UTC), lambda n: f"{moment(n).isoformat()}Z"),
}


def refused():
    return pytest.raises(InputError, match="one value")


@pytest.mark.parametrize(("values", "times"), [(3, 100), (6000, 1)])
@pytest.mark.parametrize("ways", WAYS.values(), ids=WAYS)
def test_two_spellings_are_refused(ways, values, times):
    first, second = ([way(n) for n in range(values)] * times for way in ways)
    with refused():
        closeness(first + first[:1] if ways is WAYS["float32"] else first, second)
    with refused():
        uniformity(first + second, 2 * values)


@pytest.mark.parametrize("rows", [500, 20_000])
def test_the_rounding_of_floats_that_never_repeat_does_not_matter(rows):
    first, second = np.random.default_rng(0).normal(size=(2, rows))
    second = np.random.default_rng(1).permutation(np.unique(second.astype(np.float32)))
    result = closeness(first, second)
    assert result.verdict != "fail"
    assert closeness(Counter(first), Counter(second)).to_dict() == result.to_dict()


@pytest.mark.parametrize(
    "pair",
    [
        (True, "true"),
        ("True", "true"),
        (1, "TRUE"),
        ("0.0", "-0.0"),
        (100000, "1e+05"),
        (0.3, 0.1 + 0.2),
        ("\u00e9", "e\u0301"),
        (("a", 1), ("a", "1.0")),
        ("5%", "5 %"),
        ("$1,000", "$1000.00"),
        ("\uff11\uff12", 12),
        ("O'Neil", "O\u2019Neil"),
        ("red", '"red"'),
        ("red", "b'red'"),
        (UUID(int=2**128 // 3 * 2), UUID(int=2**128 // 3 * 2).hex),
    ],
)
def test_every_test_refuses_them(pair):
    first, second = ([label, "other"] * 50 for label in pair)
    for call in (
        lambda: closeness(first, second),
        lambda: closeness(first, second, 100),
        lambda: closeness(first + second, second),
        lambda: assert_same(first, second),
        lambda: uniformity(first + second, 4),
        lambda: uniformity(first + second, 4, tuples=2),
        lambda: watch(itertools.cycle([*pair, "other"]), 3),
    ):
        with refused():
            call()
    assert closeness(first + second, second + first).verdict != "fail"


def test_engines_and_spilled_files_refuse_them(tmp_path):
    whole, pointed = [str(n) for n in range(40_000)], [f"{n}.0" for n in range(40_000)]
    with refused():
        closeness(pl.LazyFrame({"x": whole}), pl.LazyFrame({"x": pointed}))
    with refused():
        uniformity(pl.LazyFrame({"x": whole + pointed}), 2**32)
    (tmp_path / "both.txt").write_text("\n".join(whole + pointed))
    with refused():
        uniformity(evenly.read(tmp_path / "both.txt", memory=2**20), 2**32)


def test_floats_rounded_by_a_format():
    exact = (np.arange(1, 200) / 7).tolist()
    for rounded in ([round(x, 10) for x in exact], [f"{x:.15g}" for x in exact]):
        with refused():
            closeness(exact * 3, rounded * 3)


def test_samples_that_share_few_values():
    first, second = np.random.default_rng(0).integers(0, 10**8, (2, 30_000))
    with refused():
        closeness(first, [f"{n}.0" for n in second])


def test_one_common_value_in_a_long_tail():
    tail = [word(n) for n in range(20_000)]
    with refused():
        closeness(tail + ["yellow"] * 50, tail + ["Yellow"] * 50)


def test_times_with_and_without_a_zone():
    local = [moment(n) for n in range(20)] * 20
    with refused():
        closeness(local, [each.replace(tzinfo=timezone(timedelta(hours=-5))) for each in local])


def test_digits_are_shown_as_text_beside_text():
    first = ["1101"] * 300 + ["0101"] * 100
    assert {move.label for move in closeness(first, first[200:]).moved} == {"1101", "0101"}
    assert "'1101'" in str(uniformity(first + ["0011", "0001"] * 100, 4, order=False))


def test_the_remedies_work():
    first, second = ["red", "blue"] * 500, ["Red", "blue"] * 500
    assert closeness(first, second, ["red", "Red", "blue"]).verdict == "fail"
    assert uniformity([1, "1.0"] * 2000, [1, "1.0"]).samples == 4000
    assert uniformity([1, "1.0", 2, "2.0"] * 100, range(1, 7)).verdict == "fail"
    assert uniformity(["NaN", "NA", "none"] * 9, ["NaN", "NA", "none"]).samples == 27


@pytest.mark.parametrize(
    ("alphabet", "length"),
    [
        *((BASE62 + "+/", length) for length in (1, 2, 3, 4, 12)),
        (string.ascii_letters, 1),
        (string.ascii_lowercase, 3),
        (string.hexdigits[:16], 4),
        (string.digits, 3),
        (string.printable[:95], 2),
        (string.printable[:95], 3),
    ],
)
def test_random_tokens_are_not_refused(alphabet, length):
    rng, size = random.Random(0), len(alphabet) ** length
    for samples in (30, 20_000):
        one, other = (
            ["".join(rng.choices(alphabet, k=length)) for _ in range(samples)] for _ in range(2)
        )
        assert uniformity(one, size).samples == samples
        assert closeness(one, other).distinct == len({*one, *other})


def test_tokens_in_the_other_case_are_other_tokens():
    rng = random.Random(0)
    tokens = ["".join(rng.choices(BASE62, k=8)) for _ in range(200)] * 10
    assert closeness(tokens, [token.swapcase() for token in tokens]).verdict == "fail"


@pytest.mark.parametrize(
    "labels",
    [
        ["00", *range(37)],
        [f"{month},{day}" for month in range(1, 13) for day in range(1, 29)],
        [f"{day(n):%d/%m/%Y}" for n in range(365)],
        [bytes(pair) for pair in itertools.product(b"aA 07", repeat=2)],
        [0.5 + n / 2**30 for n in range(500)],
        [1.7e9 + n / 1e6 for n in range(500)],
        [" ", "\t", "\n", "", "-", "?", "a"],
        ["NA", "FR", "DE"],
        [f"1.{minor}" for minor in range(30)],
        ["5%", "$5", 5, "5 kg"],
        ["none", "mild", "severe"],
        [float("inf"), 1e300, 5e-324, -(10**5000), 10**5000, "1e+99", "1/1/0000", "99:99"],
    ],
)
def test_labels_that_only_look_close(labels):
    assert uniformity(labels * 9, len(labels)).samples == 9 * len(labels)
    assert closeness(labels[::2] * 50, labels[1::2] * 50).verdict == "fail"


@pytest.mark.parametrize(
    "lines",
    [
        ["NA"] * 1100 + list("12345") * 1100,
        ["NA"] * 50,
        ["red", "green"] * 900 + ["NaN"],
        ["red", "green"] * 900 + ["nan"],
        ["red", "green"] * 900 + ["null"],
        ["FR", "DE"] * 900 + ["NULL"],
        ["red", "#N/A", "green"] * 900,
        ["red", "green", "#DIV/0!"] * 900,
        [*map(word, range(30_000)), "NaN"],
    ],
    ids=lambda lines: lines[-1],
)
def test_markers_of_missing_values(lines, tmp_path):
    (tmp_path / "values.txt").write_text("\n".join(lines))
    for source in (evenly.read(tmp_path / "values.txt"), lines, pl.LazyFrame({"x": lines})):
        with pytest.raises(InputError, match="missing value"):
            uniformity(source, len(set(lines)))
        with pytest.raises(InputError, match="missing value"):
            closeness(source, source)
    with pytest.raises(InputError, match="missing value"):
        Monitor(len(set(lines))).update(lines)


def test_a_monitor_carries_on_after_a_refusal():
    monitor = Monitor(6)
    monitor.update([1, 2, 3])
    monitor = pickle.loads(pickle.dumps(monitor))
    with refused():
        monitor.update(["a", "1.0"])
    assert monitor.update(["A", 1]).samples == 5
    assert Monitor(3).update(["none"]).samples == 1


def keep(spellings, labels, counts):
    for rows in Coding(None).split(Batch((labels,), counts)):
        spellings.keep(rows)


@settings(max_examples=3, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(2, 5))
def test_what_is_kept_depends_on_neither_order_nor_partition(seed, parts):
    rng = np.random.default_rng(seed)
    labels = [way(n) for n in range(2500) for way in (int, word, day, lambda n: (word(n), 1))]
    counts = rng.integers(0, 7, (2, len(labels)))
    whole, merged = Spellings(), Spellings()
    keep(whole, labels, counts)
    for rows in np.array_split(rng.permutation(len(labels)), parts):
        some = Spellings()
        keep(some, [labels[row] for row in rows], counts[:, rows])
        merged.merge(some)
    assert merged.kept() == whole.kept()
    assert len(whole.kept()) < len(labels)


@pytest.mark.parametrize("symbols", [b"aA", b"aA0\x00\xff-", bytes(range(256))])
def test_the_least_rows_are_those_that_sorting_finds(symbols):
    keys = np.random.default_rng(0).choice(np.frombuffer(symbols, np.uint8), (20_000, 4))
    expected = sorted(set(map(bytes, keys)), key=lambda key: (bytes(b | 32 for b in key), key))
    rows, ranks = least_rows(keys, 20)
    assert list(map(bytes, keys[rows])) == expected[:20]
    assert list(map(bytes, keys[least_rows(keys, 20, ranks[-1])[0]])) == expected[:20]


PIECES = [
    "a",
    "B",
    "e",
    "jan",
    "true",
    "7",
    "2024",
    "-",
    " ",
    ".",
    ",",
    "'",
    "b'",
    "abcdef12-0123-",
]


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
@example("Jan 7, 2024")
@example("7e+07")
@example("abcdef12-0123-4567-89ab-0123456789ab")
def test_plain_text_means_itself(text):
    if forms.is_plain(text):
        assert forms.meaning(text.encode()) == text


def test_plain_letters_fold_as_they_lower():
    letters = "".join(filter(forms.is_plain, map(chr, range(0x10000))))
    assert letters.lower() == letters.casefold()
    assert forms.meaning(letters.encode()) == letters


@pytest.mark.parametrize("late", ["Shard-7", "shard-7 ", "nan"])
@pytest.mark.parametrize("batches", [1, 300])
def test_a_clash_is_found_after_many_words_of_one_shape(late, batches):
    spellings = Spellings()
    for _ in range(batches):
        keep(spellings, [f"shard-{n}" for n in range(20)], None)
    spellings.check(None)
    keep(spellings, [late], None)
    with pytest.raises(InputError, match="If"):
        spellings.check(None)


def test_a_unit_is_not_counted_twice_for_a_decimal_point(tmp_path):
    def tested(*units):
        rows = (f"{unit},a\n" for unit in units)
        (tmp_path / "log.csv").write_text("user,arm\n" + "".join(rows))
        source = evenly.read(tmp_path / "log.csv")
        return evenly.uniformity(source, ["a", "b"], column="arm", unit="user")

    assert tested(1000, "1001.0", "07", 7).samples == 4
    with pytest.raises(evenly.InputError, match=r"both 1000 and the text '1000\.0'"):
        tested(1000, 1001, "1000.0")
