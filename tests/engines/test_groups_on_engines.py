"""Groups, missing values and mixed units come out as they do in memory."""

import numpy as np
import pyarrow as pa
import pytest

import evenly

pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")


def test_each_engine_gives_what_a_frame_gives(frame_of):
    rng = np.random.default_rng(0)
    columns = {
        "country": rng.choice(np.array(["FR", "DE", "USA", None]), 900).tolist(),
        "arm": rng.choice(np.array(["a", "bb", None]), 900, p=[0.6, 0.3, 0.1]).tolist(),
        "user": rng.integers(700, size=900),
    }
    frame, table = frame_of(columns), pa.table(columns)
    by = {"column": "arm", "by": "country"}
    units = {"unit": "user", "mixed": "drop", "missing": "drop"}
    for ask in (
        lambda data: evenly.closeness(data, missing="value", **by),
        lambda data: evenly.closeness(table.slice(450), data),
        lambda data: evenly.identity(data, {"a": 1, "bb": 1}, **by, **units),
        lambda data: evenly.closeness(table.slice(450), data, column="arm", **units),
    ):
        found, expected = ask(frame), ask(table)
        assert found.to_dict() == expected.to_dict()
        assert dropped(found) == dropped(expected)


def dropped(result):
    return [note for _, text in result.rows() for note in text.split("; ") if "dropped" in note]
