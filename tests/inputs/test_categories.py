"""Long categorical columns are read from their codes."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import evenly

NAMES = ["unused", "red", "green", "blue"]
COLUMNS = {
    "pandas": lambda cells: pd.Series(pd.Categorical(cells, NAMES)),
    "Enum": lambda cells: pl.Series(cells, dtype=pl.Enum(NAMES)),
    "Categorical": lambda cells: pl.Series(NAMES + cells, dtype=pl.Categorical)[len(NAMES) :],
}
CELLS = np.random.default_rng(0).choice(NAMES[1:], 20_000, p=[0.5, 0.3, 0.2]).tolist()


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
def test_a_slice_gives_the_result_of_its_labels(column):
    result, listed = (evenly.closeness(x[7::2], CELLS[:99]) for x in (column(CELLS), CELLS))
    assert result.to_dict() == listed.to_dict()


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
def test_a_missing_cell_is_refused_or_dropped(column):
    cells = column([*CELLS, None])
    with pytest.raises(evenly.InputError, match="missing value"):
        evenly.uniformity(cells, 3)
    assert evenly.uniformity(cells, 3, missing="drop").samples == len(CELLS)
