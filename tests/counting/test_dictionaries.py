"""The kernels that number strings, against the strings themselves."""

import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenly.counting import dictionaries

TEXTS = st.lists(st.text("a\0é", max_size=20), min_size=2, max_size=40)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(TEXTS)
def test_equal_strings_and_no_others_share_a_number(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dictionaries, "worth_compiling", lambda _: True)
        encoded = dictionaries.dictionary_encoded(pa.array(texts)[1:])
    assert encoded.to_pylist() == texts[1:]
    assert len(encoded.dictionary) == len(set(texts[1:]))
    views = pl.Series(texts).to_arrow(compat_level=pl.CompatLevel.newest())[1:]
    if found := dictionaries.numbered_views(views):
        assert [texts[1 + found[1][number]] for number in found[0].to_pylist()] == texts[1:]
    else:
        assert max(len(text.encode()) for text in texts) > 12


def test_many_distinct_strings_are_left_to_arrow(monkeypatch):
    monkeypatch.setattr(dictionaries, "worth_compiling", lambda _: True)
    texts = list(map(str, range(20_000)))
    assert dictionaries.dictionary_encoded(pa.array(texts)).to_pylist() == texts
