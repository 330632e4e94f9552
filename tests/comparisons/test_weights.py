from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import evenly
from evenly import InputError, Weights
from evenly.cli.options import parse_weights
from evenly.core.batch import Batch

SPLIT = {"a": 0.5, "b": 0.3, "c": 0.2}


def as_dict(weights):
    return dict(zip(weights.labels, weights.probabilities.tolist(), strict=True))


@pytest.mark.parametrize(
    "given",
    [
        {"a": 5, "b": 3, "c": 2},
        {"a": Fraction(1, 2), "b": Decimal("0.3"), "c": np.float64(0.2)},
        {"a": 1e308, "b": 6e307, "c": 4e307},
        {"a": 5 * 10**30, "b": 3 * 10**30, "c": 2 * 10**30},
        pd.Series([5, 3, 2], index=list("abc")),
        evenly.Counts({"a": 5, "b": 3, "c": 2}),
        Weights(SPLIT),
    ],
)
def test_weights_by_label(given):
    assert as_dict(Weights(given)) == pytest.approx(SPLIT)


@pytest.mark.parametrize(
    "given",
    [[5, 3, 2], np.array([5, 3, 2], np.uint8), pl.Series([5, 3, 2]), {"2": 2, 0: 5, "1": 3}],
)
def test_weights_by_position(given):
    assert as_dict(Weights(given)) == pytest.approx({0: 0.5, 1: 0.3, 2: 0.2})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("w.csv", "a,5\nb,3\nc,2\n"),
        ("w.csv", "\ufeffarm,weight\r\na,0.5\r\nb,0.3\r\nc,.2\r\n\r\n"),
        ("w.csv", '"arm";"share"\n"a";50%\n"b";30%\n"c";20%'),
        ("w.tsv", "a\t1/2\nb\t3e-1\nc\t1/5\n"),
        ("w.txt", "a 5\nb 3\nc 2\n"),
        ("w.txt", "a=5\nb = 3\nc=2\n"),
        ("w.csv", "# planned split\narm, weight\na, 5\nb, 3\nc, 2\n"),
        ("w.json", '{"a": 5, "b": 3, "c": 2}'),
        ("w.csv", ",0\na,5\nb,3\nc,2\n"),
        ("w.csv", '"","x"\n"a",5\n"b",3\n"c",2\n'),
        ("w.csv", ",arm,w\n0,a,5\n1,b,3\n2,c,2\n"),
        ("w.csv", "Planned split,,\n\narm,w,\na,5,\nb,3,\nc,2,\n"),
        ("w.txt", "arm weight\na 5\nb 3\nc 2\n"),
        ("w.csv", "arm;w\na;0,5\nb;30,0 %\nc;0,200\n"),
        ("w.csv", 'a,"5,000"\nb,"3,000"\nc,"2,000"\n'),
        ("w.csv", "a;1 500\nb;900\nc;600\n"),
        ("w.csv", "a,1.250\nb,0.75\nc,0.5\n"),
    ],
)
def test_files_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert as_dict(Weights(tmp_path / name)) == pytest.approx(SPLIT)
    assert as_dict(parse_weights(f"@{tmp_path / name}")) == pytest.approx(SPLIT)


def test_other_files(tmp_path):
    pl.DataFrame({"arm": list("abc"), "w": [0.5, 0.3, 0.2]}).write_parquet(tmp_path / "w.parquet")
    evenly.Counts({"a": 5, "b": 3, "c": 2}).save(tmp_path / "w.counts")
    for name in ("w.parquet", "w.counts"):
        assert as_dict(Weights(tmp_path / name)) == pytest.approx(SPLIT)
    (tmp_path / "bare.txt").write_text("3\n1\n")
    np.save(tmp_path / "bare.npy", [0.75, 0.25])
    for name in ("bare.txt", "bare.npy"):
        assert as_dict(Weights(tmp_path / name)) == {0: 0.75, 1: 0.25}
    (tmp_path / "faces.csv").write_text(",0\n1,3\n2,1\n")
    assert as_dict(Weights(tmp_path / "faces.csv")) == {1: 0.75, 2: 0.25}
    (tmp_path / "keys.csv").write_text("name,sex,n\nAl,F,1\nAl,M,3\n")
    assert as_dict(Weights(tmp_path / "keys.csv")) == {("Al", "F"): 0.25, ("Al", "M"): 0.75}
    (tmp_path / "ids.csv").write_text(f"{2**63 + 1},0.25\n{2**63 + 3},0.75\n")
    assert as_dict(Weights(tmp_path / "ids.csv")) == {2**63 + 1: 0.25, 2**63 + 3: 0.75}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("w.csv", "a,5\nb,x\n", "'x' at line 2"),
        ("w.csv", "a,5\nb,-1\n", "line 2"),
        ("w.csv", "a,nan\nb,1\nc,2\n", "line 1"),
        ("w.csv", "a,5\na,1\n", "'a' twice"),
        ("w.csv", "arm,weight\n", "empty"),
        ("w.csv", "a,\nb,3\nc,2\n", "line 1 .* missing value"),
        ("w.csv", "a;1.500\nb;900\n", "write 1500 or 1.5000"),
        ("w.csv", "a;1,500\nb;1,000,000\n", "thousands separator"),
        ("w.csv", "a,5\nb,3\nAll,8\n", "totals"),
        ("w.csv", "Total,100%\na,33%\nb,66%\n", "totals"),
        ("w.csv", "a,5\0\n", "not plain text; save the weights as UTF-8"),
        ("w.json", '{"a": 5, "a": 3}', "'a' twice"),
        ("w.json", '{"a": 5', "cannot read"),
    ],
)
def test_bad_files(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        Weights(tmp_path / name)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"a": 1, "b": -1}, "'b', -1, is negative"),
        ({"a": 1, "b": float("nan")}, "'b', nan, is not a number"),
        ({"a": 1, "b": None}, r"'b', None \(missing\), is not a number"),
        ({"a": 1, "b": "2"}, "is not a number"),
        (np.array([1, np.inf]), "too large"),
        ([1, 10**400], "too large"),
        ([0, 0], "every weight is 0"),
        ({}, "empty"),
        (np.ones((2, 2)), "1-D"),
        ({7: 1, "7": 2}, "7 twice"),
        ({1, 2}, "must be a mapping"),
        (3, "must be a mapping"),
        ("no-such-file.csv", "cannot read"),
        (stats.poisson, "parameters"),
        (stats.poisson(-1), "valid"),
        (stats.poisson([1, 2]), "single numbers"),
        (stats.poisson(1e30), "too wide"),
        (stats.norm(0, -1), "valid"),
        (stats.norm(1e15, 1), "too narrow"),
    ],
)
def test_bad_weights(given, message):
    with pytest.raises(InputError, match=message):
        Weights(given)


def test_the_option():
    assert as_dict(parse_weights("a=5, b=30e-1,c=2,")) == pytest.approx(SPLIT)
    assert as_dict(parse_weights("75%,1/4")) == {0: 0.75, 1: 0.25}
    assert parse_weights("x=y=1,z=3").labels == ("x=y", "z")
    for text in ("", "a=1,2", "a,b", "a=1,a=2", "a=", "=1", "a=1/0", "a=nan", "a=-1,b=2", "@"):
        with pytest.raises(InputError):
            parse_weights(text)


def test_positions_keep_the_order_and_refuse_unlisted_values():
    weights = Weights({"x": 1, 7: 2})
    assert weights.positions(Batch((["7", "x", 7],))).tolist() == [1, 0, 1]
    with pytest.raises(InputError, match=r"'y' at index 1 .* must list every value"):
        weights.positions(Batch((["x", "y"],)))


@pytest.mark.parametrize(
    "distribution",
    [
        stats.binom(12, 1 / 3),
        stats.binom(10**6, 0.5),
        stats.poisson(3, loc=-2),
        stats.poisson(1e7),
        stats.geom(0.01),
        stats.skellam(4, 9),
        stats.rv_discrete(values=([1, 5, 9], [0.5, 0.3, 0.2])),
    ],
)
def test_scipy_distributions(distribution):
    weights = Weights(distribution)
    listed = len(weights) - bool(weights.reference.lumped)
    chances = distribution.pmf(weights.labels[:listed])
    assert weights.probabilities[:listed] == pytest.approx(chances, rel=1e-6)
    assert weights.reference.lumped < 1e-8
    samples = distribution.rvs(size=3000, random_state=1)
    assert evenly.identity(samples, weights, delta=1e-4).verdict != "fail"


def test_a_wide_distributions_tails_keep_their_weight():
    weights = Weights(stats.poisson(1e9))
    low, high = weights.label(0) - 0.5, weights.label(len(weights) - 2) + 0.5
    normal = stats.norm(1e9, 1e9**0.5)
    assert weights.reference.lumped == pytest.approx(normal.cdf(low) + normal.sf(high), rel=0.02)


def test_a_distributions_tails_are_possible_but_its_outside_is_not():
    assert "outside 0.." in str(evenly.identity([2, 3, 4, 10**15], stats.poisson(3)).findings[0])
    with pytest.raises(InputError, match="-1 at index 1"):
        evenly.identity([2, -1], stats.poisson(3))


def test_a_weight_of_minus_zero_is_zero():
    weights = np.array([-0.0, *range(1, 20)])
    samples = np.repeat(np.arange(20), 10 * np.arange(20))
    assert evenly.identity(samples, weights).passed
    assert evenly.identity([*samples, 0], weights).findings[0].check == "weight 0"
