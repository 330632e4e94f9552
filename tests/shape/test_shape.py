"""What `shape` takes and says."""

import json

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from scipy import stats

import evenly
from evenly.cli.main import main
from evenly.questions.shape.shapes import SHAPES
from tests.support import shapes

ARRIVALS = np.random.default_rng(0).poisson(10, 6000)


def counts_of(chances, samples=20_000):
    return evenly.Counts(np.round(chances * samples).astype(int))


@pytest.mark.parametrize(
    ("shape", "law", "domain", "parameter"),
    [
        ("poisson", stats.poisson(10), None, 10),
        ("poisson", stats.poisson(1000), range(500, 1500), 1000),
        ("binomial", stats.binom(12, 0.3, loc=-5), range(-5, 8), 0.3),
        ("geometric", stats.geom(0.2), range(1, 2**64), 0.2),
        ("zipf", stats.zipf(2.5), range(1, 10**12), 2.5),
    ],
)
def test_a_family_gives_its_parameter(shape, law, domain, parameter):
    result = evenly.shape(law.rvs(20_000, random_state=0), shape, domain)
    assert result.passed
    assert result.parameter == result.to_dict()["parameter"] == pytest.approx(parameter, rel=0.03)


@pytest.mark.parametrize(
    ("shape", "chances", "words"),
    [
        ("decreasing", np.repeat([1, 3], 32) / 128, "values 32 to 63 are 3 times as dense as 0 to"),
        ("increasing", np.repeat([3, 1], 32) / 128, "values 0 to 31 are 3 times as dense as 32 to"),
        ("decreasing", shapes.point(9, 8), "value 8 had 20,000 samples, and 0 to 7 none"),
        ("monotone", shapes.triangular(50), "a rise and a fall"),
        ("unimodal", shapes.two_modes(100), "a fall and a rise"),
        ("log-concave", shapes.zipf(100), "a log-concave law would give at least"),
        ("log-concave", np.array([0.5, 0, 0, 0.5]), "a fall and a rise"),
        ("unimodal", np.tile([2, 1, 1, 1, 1], 200) / 1200, "multiples of 5 are heaped"),
        ("unimodal", 2 * shapes.pairs(2000) - 1 / 2000, "the counts are too rough"),
        ("poisson", shapes.listed(stats.nbinom(18, 18 / 28), 80), "too wide for any Poisson law"),
        ("poisson", shapes.binomial(20), "too narrow for any Poisson law"),
        ("zipf", shapes.zipf(500, 4), "no Zipf law fits"),
    ],
)
def test_a_fail_names_its_witness(shape, chances, words):
    result = evenly.shape(
        counts_of(chances, 60_000 if "rough" in words else 20_000), shape, len(chances)
    )
    assert result.verdict == "fail"
    assert words in result.findings[0].text


@pytest.mark.parametrize(("mean", "outlier"), [(3, 500), (1000, 700)])
def test_one_impossible_value_fails_a_family(mean, outlier):
    samples = np.append(np.random.default_rng(0).poisson(mean, 5000), outlier)
    assert outlier in evenly.shape(samples, "poisson").findings[0].labels


def test_findings_are_in_the_users_own_values():
    start = 2**63 + 2
    counts = {start + 2 * at: 300 if at % 5 == 0 else 100 for at in range(100)}
    heaped, valley = evenly.shape(counts, "unimodal", range(0, 2**64, 2)).findings[:2]
    assert "multiples of 10 are heaped" in heaped.text
    assert set(valley.labels) <= set(counts)


def test_every_input_gives_one_result(tmp_path):
    frame = pd.DataFrame({"calls": ARRIVALS})
    frame.to_csv(path := tmp_path / "calls.csv", index=False)
    expected = evenly.shape(ARRIVALS, "poisson").to_dict()
    plain = [np.sort(ARRIVALS), iter(ARRIVALS.tolist()), ARRIVALS.astype(float), evenly.read(path)]
    for samples in [*plain, evenly.count(ARRIVALS), frame.calls.value_counts()]:
        assert evenly.shape(samples, "poisson").to_dict() == expected
    for table in (frame, pl.LazyFrame({"calls": ARRIVALS}), duckdb.read_csv(str(path))):
        assert evenly.shape(table, "poisson", column="calls").to_dict() == expected
    done = CliRunner().invoke(main, ["shape", str(path), "--is", "poisson", "--json"])
    assert done.exit_code == 0
    assert json.loads(done.stdout).items() >= expected.items()
    done = CliRunner().invoke(main, ["shape", str(path), "--is=poisson", "--seed=3", "--json"])
    seeded = evenly.shape(ARRIVALS, "poisson", rng=np.random.default_rng(3)).distance_at_most
    assert json.loads(done.stdout)["distance_at_most"] == seeded != expected["distance_at_most"]


@pytest.mark.parametrize("samples", [[3], {0: 2**62}, {5: 2**62}, dict.fromkeys(range(32), 2**55)])
def test_extreme_counts_give_the_same_keys_and_no_false_alarm(samples):
    results = {name: evenly.shape(samples, name, range(32)) for name in SHAPES}
    assert len({tuple(result.to_dict()) for result in results.values()}) == 1
    assert all(str(result) for result in results.values())
    assert "fail" not in (results["unimodal"].verdict, results["log-concave"].verdict)


@pytest.mark.parametrize("shape", ["decreasing", "geometric", "zipf"])
def test_values_far_into_a_vast_domain_fail_and_can_be_drawn(shape):
    result = evenly.shape({2**64 - 5000: 1000, 2**64 - 4990: 1000}, shape, 2**64)
    assert result.verdict == "fail"
    assert result.to_dict()["findings"]
    assert evenly.plot(result).axes


def test_an_inconclusive_result_says_what_would_do():
    rng = np.random.default_rng(0)
    needed = evenly.shape(rng.integers(5000, size=300), "unimodal", 5000).samples_needed
    assert needed < 50_000
    assert evenly.shape(rng.integers(5000, size=needed), "unimodal", 5000).passed


def test_a_tolerance_excuses_a_small_departure():
    counts = {0: 10**6, 1: 10**6 + 20_000, 2: 10**5}
    assert evenly.shape(counts, "decreasing", 3).verdict == "fail"
    assert evenly.shape(counts, "decreasing", 3, tolerance=0.02).passed
    assert evenly.shape(counts, "increasing", 3, tolerance=0.02).verdict == "fail"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a", "b"], "unimodal", ["a", "b"]), "needs values with an order"),
        ((["a", "b"], "unimodal", 2), "'a' at index 0 is not a whole number"),
        (([1], "bimodal", 5), "shape must be one of decreasing, .*, not 'bimodal'"),
        (([1], "unimodal"), "needs a domain"),
        (([1], "unimodal", range(5, 0, -1)), "ascending"),
        (([2, -1], "poisson"), "-1 at index 1 is outside"),
        (([1], "poisson", range(-3, 3)), "leave the domain out"),
        (([0, 2**24], "unimodal", 2**40), "span more than 16,777,216 values.*bin them"),
        (([0], "unimodal", 2**70), "bin the samples"),
        (([], "poisson"), "no samples|empty"),
    ],
)
def test_bad_input_gets_a_clear_message(arguments, message):
    with pytest.raises(evenly.InputError, match=message):
        evenly.shape(*arguments)


def test_an_engine_refuses_a_wide_span_too():
    with pytest.raises(evenly.InputError, match="bin them"):
        evenly.shape(pl.LazyFrame({"n": [0, 2**40]}), "poisson", column="n")


@pytest.mark.parametrize(
    ("shape", "chances", "titles"),
    [
        ("zipf", shapes.zipf(5000), ["How far off the source can be"]),
        ("unimodal", np.tile([2, 1], 99) / 297, ["The heaped values", "The witness, close up"]),
    ],
)
def test_the_picture_has_the_counts_the_fit_and_the_witness(shape, chances, titles):
    result = evenly.shape(
        shapes.draw(chances, 60_000, np.random.default_rng(0)), shape, len(chances)
    )
    assert [panel.title for panel in result.panels()[1:]] == titles
    labels = evenly.plot(result).axes[0].get_legend_handles_labels()[1]
    assert labels[0] == "seen"
    assert labels[1].lower() == f"fitted {shape}"
    assert ("witness" in labels) != result.passed
