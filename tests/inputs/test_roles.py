import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import evenly

LOG = {"User": ["u", "v", "u"], "arm": ["a", "b", "a"], "n": [1, 2, 3]}


@pytest.mark.parametrize("frame_of", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
@pytest.mark.parametrize(
    ("roles", "counts"),
    [
        ({"column": 2}, {"a": 2, "b": 1}),
        ({"column": "ARM", "count_column": 3}, {"a": 4, "b": 2}),
        ({"column": 2, "unit": "user"}, {"a": 1, "b": 1}),
        ({"column": [2, "1"]}, {("a", "u"): 2, ("b", "v"): 1}),
    ],
)
def test_frames_engines_and_files_choose_alike(tmp_path, frame_of, roles, counts):
    pd.DataFrame(LOG).to_csv(tmp_path / "log.csv", index=False)
    file = evenly.read(tmp_path / "log.csv", header=True, **roles)
    assert evenly.count(frame_of(LOG), **roles) == evenly.count(file) == counts


def test_a_frames_own_names_come_before_positions():
    numbered = pd.DataFrame(np.array([[5, 6]]))
    assert evenly.count(numbered, column=1) == {6: 1}
    assert evenly.count({"2": [5], "1": [6]}, column=1) == {6: 1}
    with pytest.raises(evenly.InputError, match=r"no column 2; its columns are 0, 1$"):
        evenly.count(numbered, column=2)


def test_columns_that_share_a_name_are_chosen_by_position():
    for frame in pd.DataFrame([[5, 6]], columns=["x", "x"]), pa.table([[5], [6]], ["x", "x"]):
        with pytest.raises(evenly.InputError, match="2 columns named 'x'"):
            evenly.count(frame, column="x")
        assert evenly.count(frame, column=2) == {6: 1}
