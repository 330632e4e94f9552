import io
import itertools
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evenly
from evenly.report.pictures.page import page_of

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
DIE, HEX = range(1, 7), evenly.Tokens("0123456789abcdef", 32)
LOADED = dict(zip(DIE, [500, 500, 500, 300, 500, 700], strict=True))


def rng():
    return np.random.default_rng(0)


def tokens(count, seed=0):
    draw = np.random.default_rng(seed)
    return [draw.bytes(16).hex() for _ in range(count)]


def shuffles(items, count):
    return rng().permuted(np.tile(np.arange(items), (count, 1)), axis=1)


def first_stays(items, count):
    return np.insert(shuffles(items - 1, count) + 1, 0, 0, axis=1)


def watched(draw, *domain, **options):
    source = rng()
    return evenly.watch(evenly.batched(lambda size: draw(source, size)), *domain, **options)


def marks(axes, marker):
    lines = [line for line in axes.lines if line.get_marker() == marker]
    return [tuple(point) for line in lines for point in line.get_xydata().tolist()]


def png(figure):
    figure.savefig(image := io.BytesIO(), format="png", dpi=40)
    return image.getvalue()


U = evenly.uniformity
LEADS = [
    ("Counts by value", lambda: U(rng().integers(1, 7, 2000), DIE)),
    ("Counts by value", lambda: U({"h": 5300, "t": 4700}, ["h", "t"])),
    ("Counts by value", lambda: U(LOADED, DIE, method="total_variation")),
    ("Colliding pairs", lambda: U(np.arange(5000) % 100, 100)),
    ("Colliding pairs", lambda: U(rng().integers(2**20, size=3000), 2**20)),
    ("Single bits", lambda: U(rng().integers(2**32, size=2000) | 256, 2**32)),
    (
        "Single bits",
        lambda: U([int(a + b, 16) | 1 for a, b in itertools.pairwise(tokens(300))], 2**256),
    ),
    ("Single bits", lambda: U(rng().random(500, np.float32).astype(float), evenly.Floats())),
    ("Counts along the range", lambda: U(rng().integers(2**32, size=4000) % 3000000000, 3 * 10**9)),
    ("Values modulo 7: the extremes", lambda: U(rng().integers(10**8, size=500) * 7, 7 * 10**8)),
    ("Symbols by position", lambda: U(["4" + token[1:] for token in tokens(500)], HEX)),
    ("Items by position", lambda: U(first_stays(8, 500), evenly.Permutations(8))),
    ("Counts by ball", lambda: U(shuffles(48, 2000)[:, :6], evenly.Draws(6, range(49)))),
    (
        "The values that moved most",
        lambda: evenly.identity(LOADED, dict(zip(DIE, DIE, strict=True))),
    ),
    ("The values that moved most", lambda: evenly.closeness(LOADED, dict.fromkeys(DIE, 400))),
    ("Evidence over time", lambda: watched(lambda r, n: r.integers(3, size=n), weights=[5, 4, 4])),
    ("Evidence over time", lambda: evenly.Monitor(DIE).update([])),
    ("Misses as the sample grows", lambda: evenly.power(2**32, samples=10**7)),
]


@pytest.mark.parametrize(("title", "make"), LEADS)
def test_the_first_picture_explains_the_result(title, make):
    figure = evenly.plot(make())
    assert figure.subfigs[0].get_suptitle() == title
    figure.draw_without_rendering()


def test_counts_beyond_chance_differ_in_shape():
    axes = evenly.plot(U(LOADED, DIE)).axes[0]
    assert (marks(axes, "^"), marks(axes, "v")) == ([(5, 700)], [(3, 300)])
    assert [label.get_text() for label in axes.get_xticklabels()] == list("123456")


def test_the_bars_of_pairs_match_enumeration():
    exact = Counter(
        sum(a == b for a, b in itertools.combinations(draws, 2))
        for draws in itertools.product(range(7), repeat=5)
    )
    axes = evenly.plot(U([0, 0, 1, 2, 3], 7)).axes[0]
    bars = {round(bar.get_center()[0]): bar.get_height() for bar in axes.containers[0]}
    assert bars == pytest.approx({pairs: exact[pairs] / 7**5 for pairs in range(11)}, abs=1e-6)
    assert marks(axes, "o")[0][0] == 1


def test_a_large_heat_map_keeps_a_single_faulty_cell():
    rows = shuffles(200, 2000)
    for row in rows[:60]:
        row[row == 77], row[130] = row[130], 77
    axes = evenly.plot(U(rows, evenly.Permutations(200))).axes[0]
    assert axes.images[0].get_array().shape == (50, 50)
    assert marks(axes, "+") == [(77 // 4, 130 // 4)]


def test_one_value_in_a_million_shows_on_a_small_page():
    counts = rng().poisson(10, 10**6)
    counts[77] = 410
    page = page_of(U(evenly.Counts(counts), 10**6))
    assert "up to 410" in page
    assert "410 against 10" in page
    assert len(page) < 300_000


def test_a_running_test_shows_its_history_and_its_fault():
    result = watched(lambda r, n: r.integers(2**32, size=n) | 256, 2**32)
    parts = {part.get_suptitle(): part for part in evenly.plot(result).subfigs}
    assert list(parts)[:2] == ["Single bits", "Evidence over time"]
    assert marks(parts["Evidence over time"].axes[0], "o") == list(result.history)


@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.dictionaries(st.text(max_size=80), st.integers(1, 10**6), min_size=1, max_size=5))
def test_any_labels_and_counts_can_be_drawn(counts):
    first = {f"_{label}": count for label, count in counts.items()}
    figure = evenly.plot(evenly.closeness(first, {"other": 1000}))
    figure.draw_without_rendering()
    assert all(text.get_text().isprintable() for text in figure.axes[0].texts)


def test_a_view_of_your_own_keeps_its_name():
    view = evenly.View("$\\bad{$ <i>", lambda x: int(x % 17 < 9), [8, 9])
    result = U([n for n in range(0, 7919 * 999, 7919) if n % 17 < 9], range(7919 * 999), views=view)
    evenly.plot(result).draw_without_rendering()
    assert "<h2>$\\bad{$ &lt;i&gt;</h2>" in page_of(result)


def test_labels_stay_text():
    labels = ["$x$", "$\\bad{$", "a\x1b", "中", "start" + "x" * 500 + "end"]
    with matplotlib.rc_context({"font.family": "DejaVu Sans"}):
        figure = evenly.plot(U(dict.fromkeys(labels, 9), labels, allow_even=True))
        figure.draw_without_rendering()
    ticks = figure.axes[0].get_xticklabels()
    assert [t.get_text() for t in ticks] == [*labels[:2], "a\\x1b", "\\u4e2d", "startxxx…xxxxend"]
    assert not any(tick.get_parse_math() for tick in ticks)


def test_tokens_are_not_shown_whole():
    first, second = tokens(200), tokens(200, seed=1)
    repeated = U(first + first[:3] * 5, HEX, order=False)
    results = repeated, evenly.closeness(first * 3, second[:2] + first * 3)
    for page in map(page_of, results):
        assert any(token[:8] in page for token in first + second)
        assert not any(token[:12] in page for token in first + second)


def test_eight_threads_draw_the_same_and_leave_the_settings_alone():
    result = evenly.identity(LOADED, dict(zip(DIE, DIE, strict=True)))

    def draw(_):
        return page_of(result), png(evenly.plot(result))

    alone, before = draw(0), matplotlib.rcParams.copy()
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(draw, range(8))) == {alone}
    assert matplotlib.rcParams.copy() == before


def test_no_home_no_pyplot_and_no_matplotlib_until_asked(tmp_path):
    (tmp_path / "home").touch()
    code = (
        "import sys, evenly, evenly.cli.main; result = evenly.uniformity([1, 2, 2], 2); "
        "result._repr_html_(); print('matplotlib' in sys.modules); "
        "print(evenly.plot(result)._repr_png_()[1:4], 'matplotlib.pyplot' in sys.modules)"
    )
    places = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", code], env=places, text=True)
    assert printed == "False\nb'PNG' False\n"
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


def test_only_results_can_be_drawn():
    with pytest.raises(evenly.InputError, match="result of a test or of power, not Plan"):
        evenly.plot(evenly.plan(6))


def test_notebooks_get_tables_in_which_labels_stay_text():
    shown = U({"<b>": 900, "$x$": 100, "c": 500}, ["<b>", "$x$", "c"])._repr_html_()
    assert all(part in shown for part in (">FAIL<", "&lt;b&gt;", "mathjax_ignore", ">finding<"))
    assert "<b>" not in shown
    assert f"{evenly.plan(1000).samples:,} samples" in evenly.plan(1000)._repr_html_()
    assert ">total_variation</th>" in evenly.power(2**32)._repr_html_()
