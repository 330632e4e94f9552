import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenly.core.labels import canonical, sort_key


@pytest.mark.parametrize("label", [7, "7", 7.0, np.int8(7), np.float32(7), np.str_("7")])
def test_every_form_of_an_integer_is_the_integer(label):
    assert repr(canonical(label)) == "7"


@pytest.mark.parametrize(
    "text", ["07", "7.0", "+7", "-0", "1e3", " 7", "7\n", "\u0667", "9" * 5000]
)
def test_other_spellings_stay_text(text):
    assert canonical(text) == text


def test_containers_are_converted_cell_by_cell():
    assert canonical(["1", (2.0, "x"), np.array([3])]) == (1, (2, "x"), (3,))


LABELS = st.recursive(
    st.integers() | st.floats(allow_nan=False) | st.text() | st.binary() | st.uuids(),
    lambda cells: st.tuples(cells, cells),
)


@given(st.sets(LABELS.map(canonical), max_size=8), st.randoms())
def test_mixed_labels_sort_the_same_from_any_order(labels, random):
    shuffled = random.sample(list(labels), len(labels))
    assert sorted(shuffled, key=sort_key) == sorted(labels, key=sort_key)
