"""Two columns give one result on every engine."""

import numpy as np
import pytest

import evenly
from evenly.questions.independence import reading


@pytest.mark.parametrize("missing", ["value", "drop"])
def test_an_engine_agrees_with_memory(frame_of, missing):
    rng = np.random.default_rng(0)
    spend = rng.normal(size=600)
    arms = np.array(["a", "b", "c", None])[(spend > 0) + rng.integers(3, size=600)].tolist()
    frame = frame_of({"arm": arms, "spend": spend})
    result = evenly.independence(frame, column=["arm", "spend"], missing=missing)
    assert result.verdict == "fail"
    assert result.to_dict() == evenly.independence(arms, spend, missing=missing).to_dict()


def test_too_many_distinct_pairs_are_refused(frame_of, monkeypatch):
    monkeypatch.setattr(reading, "DEFAULT_MEMORY", 1)
    monkeypatch.setattr(reading, "_FEW_PAIRS", 100)
    with pytest.raises(evenly.InputError, match=r"over 100 distinct pairs.*collect"):
        evenly.independence(frame_of({"a": range(101), "b": range(101)}))
