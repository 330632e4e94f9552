"""A group against the rest is answered as those two samples would be by themselves."""

import numpy as np
import pandas as pd
import pytest

import evenly
from evenly.summaries.spellings import clashes

GROUPS, ROWS = 6, 200
LABELS = {
    "integers": lambda n: n,
    "floats": lambda n: n / 7,
    "prices": lambda n: f"{n / 100:.2f}",
    "times": lambda n: f"{np.datetime64(n, 's')}",
    "words": lambda n: f"item {n}",
    "mixed": lambda n: (n, f"k{n}", n + 0.5)[n % 3],
    "pairs": lambda n: (n % 5, f"{n / 8}"),
}


def table(write, values, odd=None):
    numbers = np.random.default_rng(0).integers(values, size=GROUPS * ROWS).tolist()
    cells = [*map(write, numbers[:-ROWS]), *map(odd or write, numbers[-ROWS:])]
    return pd.DataFrame({"group": np.arange(GROUPS).repeat(ROWS), "value": cells})


def as_two_samples(frame, group):
    own = frame.group == group
    return evenly.closeness(frame.value[~own].tolist(), frame.value[own].tolist())


@pytest.mark.parametrize("values", [30, 10**9])
@pytest.mark.parametrize("write", LABELS.values(), ids=LABELS)
def test_each_group_has_the_pvalue_of_two_samples(write, values):
    frame = table(write, values)
    result = evenly.closeness(frame, column="value", by="group")
    for group in (0, GROUPS - 1):
        alone = as_two_samples(frame, group)
        assert result.parts[group].sizes == alone.sizes
        assert result.parts[group].pvalue == pytest.approx(alone.pvalue)


@pytest.mark.parametrize("write", [LABELS[name] for name in ("integers", "prices", "times")])
def test_a_shifted_group_is_found_by_the_ranks_of_two_samples(write):
    frame = table(write, 10**9, lambda n: write(n + 15 * 10**7))
    part = evenly.closeness(frame, column="value", by="group").parts[GROUPS - 1]
    assert part.verdict == "fail"
    assert part.pvalue == pytest.approx(as_two_samples(frame, GROUPS - 1).pvalue, abs=0, rel=1e-6)


@pytest.mark.parametrize("values", [300, 10**9])
def test_labels_that_all_differ_are_searched_once(values, monkeypatch):
    searches, search = [], clashes._look_alikes
    monkeypatch.setattr(clashes, "_look_alikes", lambda *a: searches.append(a[0]) or search(*a))
    evenly.closeness(table(LABELS["prices"], values), column="value", by="group")
    assert sum(len(labels) > GROUPS for labels in searches) == 1


@pytest.mark.parametrize(
    ("write", "odd", "values", "message"),
    [
        (str, "{}.0".format, 30, "where the second has"),
        (str, lambda n: "NaN" if n == 3 else str(n), 30, "marks a missing value"),
        (
            lambda n: f"2024-01-01T{n % 6:02}:{n // 6:02}:00",
            lambda n: f"2024-01-01 {n % 6 + 12}:{n // 6:02}:00+03:00",
            300,
            "none is written as in the other",
        ),
    ],
)
def test_a_group_that_is_written_another_way_is_refused(write, odd, values, message):
    with pytest.raises(evenly.InputError, match=message):
        evenly.closeness(table(write, values, odd), column="value", by="group")
