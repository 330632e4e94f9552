import numpy as np
import pandas as pd
import pytest

import evenly


def test_a_short_series_is_not_taken_for_counts(saved):
    file = saved("t.json", pd.Series([500, 600] * 10).to_json())
    with pytest.raises(evenly.InputError, match="counts, or samples"):
        evenly.closeness(file.source, [100, 120] * 10)


def test_a_few_counts_are_still_read(saved):
    assert evenly.uniformity(saved("t.json", '{"0":500,"1":510}').source, 2).samples == 1010
    assert saved("t.json", '{"0":510,"1":500}').counts() == {0: 510, 1: 500}
    assert saved("t.json", '{"1":500,"2":510}').counts() == {1: 500, 2: 510}


@pytest.mark.parametrize("labels", [[1, 2, 3], [5, 7, 9]])
@pytest.mark.parametrize("weights", [[1, 1, 1], [2, 3, 4]])
def test_numbered_columns_above_integer_labels(saved, labels, weights):
    table = pd.DataFrame(zip(labels, weights, strict=True))
    path = saved("w.csv", table.to_csv(index=False)).path
    seen = np.repeat(labels, 1000 * np.array(weights))
    with pytest.raises(evenly.InputError, match=r"at the top of .* header"):
        evenly.identity(seen, path)
    with pytest.raises(evenly.InputError, match=r"at the top of .* header"):
        evenly.watch(np.random.default_rng(0).permutation(seen), weights=path)
    assert evenly.identity(np.append(seen, [0] * 1000), path).passed


@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
def test_a_field_name_outside_latin_1(tmp_path):
    np.save(tmp_path / "t.npy", np.array([(1,), (2,)], [("\u503c", "i8")]))
    assert evenly.count(evenly.read(tmp_path / "t.npy", column="\u503c")) == {1: 1, 2: 1}
