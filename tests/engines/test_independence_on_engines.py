"""Two columns give one result on every engine."""

import numpy as np
import pytest

import evenly


@pytest.mark.parametrize("missing", ["value", "drop"])
def test_an_engine_agrees_with_memory(frame_of, missing):
    rng = np.random.default_rng(0)
    spend = rng.normal(size=600)
    arms = np.array(["a", "b", "c", None])[(spend > 0) + rng.integers(3, size=600)].tolist()
    frame = frame_of({"arm": arms, "spend": spend})
    result = evenly.independence(frame, column=["arm", "spend"], missing=missing)
    assert result.verdict == "fail"
    assert result.to_dict() == evenly.independence(arms, spend, missing=missing).to_dict()
