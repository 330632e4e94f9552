import copy
import io
import json
import math
import pickle
import pickletools
import sys
import tarfile
import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Flag, StrEnum
from fractions import Fraction
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from evenly import UUID4, Draws, InputError, Monitor, Permutations, Tokens, View
from tests.live.released_monitors.cases import CASES
from tests.live.released_monitors.user_code import LAST_DIGIT, Arm, Shop
from tests.live.with_order import make as with_order

RELEASED = Path(__file__).parent / "released_monitors"
FORMAT_1 = Path(__file__).parent / "format_1"
"""Some of the same monitors, loaded and saved. These files must never be written again."""
OWN_CODE = {"weights-enum", "enum", "enum-integers", "size-enum", "view", "view-fail"}
OWN_CODE |= {"view-lambda", "labels-objects"}
REVISED = {"findings", "effective_size", "samples_needed", "distance_at_most"}
"""Worked out by today's methods."""


@cache
def released():
    with tarfile.open(RELEASED / "pickles.tar.xz") as members:
        return {Path(each.name).stem: members.extractfile(each).read() for each in members}


def own_code(name):
    if name == "size-enum":
        return {"domain": Arm}
    arguments = CASES[name].arguments if name in OWN_CODE else {}
    return {key: arguments[key] for key in arguments.keys() & {"domain", "weights", "views"}}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "split.monitor"


@pytest.fixture
def loaded(path):
    def load(data, **given):
        path.write_bytes(data)
        return Monitor.load(path, **given)

    return load


def fed(case, **options):
    monitor = Monitor(**case.arguments, **options)
    for batch in case.saved_batches():
        monitor.update(batch)
    return monitor


def assert_as_released(result, expected):
    found = result.to_dict()
    # A tenth of delta has moved to the checks of change and order.
    assert found["threshold"] == pytest.approx(expected["threshold"] - math.log(0.9))
    assert found["pvalue"] == pytest.approx(expected["pvalue"], rel=0.112, abs=1e-20)
    assert found["distance_at_least"] == pytest.approx(expected["distance_at_least"], rel=0.01)
    for key in expected.keys() - REVISED - {"threshold", "pvalue", "distance_at_least"}:
        rounded = isinstance(value := expected[key], float)
        assert found[key] == (pytest.approx(value, rel=1e-6, abs=1e-9) if rounded else value), key
    assert bool(found["findings"]) == bool(expected["findings"])


def assert_go_on_alike(monitor, others, batch):
    before, after = monitor.result, monitor.update(batch)
    for other in others:
        assert other.result.to_dict() == before.to_dict()
        assert (str(other.result), other.result.history) == (str(before), before.history)
        assert other.result.findings == before.findings
        assert other.update(batch).to_dict() == after.to_dict()


@pytest.mark.parametrize("name", CASES)
def test_a_released_pickle_goes_on(name, loaded):
    expected = json.loads((RELEASED / f"{name}.json").read_text())
    monitor = loaded(released()[name], **own_code(name))
    assert_as_released(monitor.result, expected["saved"])
    fresh = fed(CASES[name], order=False)
    if fresh._run.schedule is monitor._run.schedule:
        assert monitor.result.distance_at_most == pytest.approx(fresh.result.distance_at_most)
    texts = [finding["text"] for finding in expected["saved"]["findings"]]
    assert [finding.text for finding in monitor.result.findings] == texts
    if name == "weights-array":  # Today's bound on the distance passes it sooner.
        expected["updated"] |= {"verdict": "pass", "passed": True, "decided_at": 548}
    assert_as_released(monitor.update(CASES[name].further_batch()), expected["updated"])


@pytest.mark.parametrize("name", CASES)
def test_a_stored_monitor_goes_on_as_if_it_had_not_been(name, path, loaded):
    case = CASES[name]
    monitor = fed(case)
    monitor.save(path)
    others = [Monitor.load(path, **own_code(name))]
    if name != "view-lambda":
        pickled = pickle.dumps(monitor)
        words = [text for _, text, _ in pickletools.genops(pickled) if isinstance(text, str)]
        assert [word for word in words if word.startswith("evenly")] == ["evenly"]
        others += [pickle.loads(pickled), loaded(pickled, **own_code(name))]
    assert_go_on_alike(monitor, others, case.further_batch())


@pytest.mark.parametrize("stored", sorted(FORMAT_1.glob("*.npz")), ids=lambda path: path.stem)
def test_files_of_format_1_go_on(stored):
    name = stored.stem
    expected = json.loads((RELEASED / f"{name}.json").read_text())
    monitor = Monitor.load(stored, **own_code(name))
    assert_as_released(monitor.result, expected["saved"])
    assert_as_released(monitor.update(CASES[name].further_batch()), expected["updated"])


@pytest.mark.parametrize("name", with_order.cases())
def test_files_with_order_and_periods_go_on(name):
    expected = json.loads((with_order.FOLDER / "expected.json").read_text())[name]
    monitor = Monitor.load(with_order.FOLDER / f"{name}.npz")
    assert with_order.facts(monitor.result) == expected["saved"]
    assert [finding.text for finding in monitor.result.findings] == expected["findings"]
    assert with_order.facts(monitor.update(with_order.cases()[name][2])) == expected["updated"]


class Access(Flag):
    READ = 1
    WRITE = 2


class Colour(StrEnum):
    RED = "red"


STANDARD = [
    *(7, -3, 2**63, 2**70, -(2**70), 2**5000, 0.5, float("inf"), 1j, True),
    *("", "07", "é", "\ud800", b"", b"\x00\xff", uuid.UUID(int=5)),
    *(Decimal("0.1"), Fraction(1, 3), (1, 2), (1, ("a", b"b")), (), frozenset({1, "a"})),
    *(date(2024, 1, 1), datetime(2024, 1, 1, 12), time(1, 2, 3), time(4, tzinfo=UTC)),
    *(datetime(2024, 7, 1, tzinfo=ZoneInfo("Europe/Paris")), timedelta(-1, 5), timedelta.max),
    *(pd.Timestamp(1), pd.Timestamp(1, tz="UTC"), pd.Timedelta(1), (date(2024, 1, 1), 1)),
]


@pytest.mark.parametrize("domain", [1000, STANDARD], ids=["size", "listed"])
def test_standard_values_need_nothing_given(domain, path):
    monitor = Monitor(domain)
    monitor.update(STANDARD)
    monitor.save(path)
    assert_go_on_alike(monitor, [Monitor.load(path), copy.deepcopy(monitor)], STANDARD)
    assert monitor.result.distinct == len(STANDARD)


@pytest.mark.parametrize(
    ("domain", "batch"),
    [
        (Permutations(Arm), [tuple(Arm)] * 30),
        (Permutations(25), [tuple(range(25))] * 3),
        (Draws(2, "abcd"), [("a", "c"), ("d", "b")]),
        (Tokens(["h", "e", "x"], 4), ["hexx", "eeeh"]),
        (UUID4, [uuid.UUID(int=7, version=4)]),
        (2**64, [f"key{number}" for number in range(3000)]),
        (range(-(2**70), 2**70, 3), [-(2**70)] * 2),
        ([Access.READ, Access.READ | Access.WRITE, Access(0), Colour.RED], [Access(3)] * 30),
        ([Shop("Ayr"), (Shop("Bath"), 1), Path("a")], [Shop("Ayr")] * 30),
    ],
)
def test_other_domains_go_on(domain, batch, path):
    monitor = Monitor(domain)
    monitor.update(batch)
    monitor.save(path)
    others = [Monitor.load(path, domain=domain), pickle.loads(pickle.dumps(monitor))]
    assert_go_on_alike(monitor, others, batch)


def test_objects_under_a_bare_size_are_pickled_but_not_saved(path):
    monitor = Monitor(10)
    monitor.update([Shop("Ayr")])
    with pytest.raises(InputError, match="cannot save the Shop"):
        monitor.save(path)
    assert not list(path.parent.iterdir())
    assert_go_on_alike(monitor, [pickle.loads(pickle.dumps(monitor))], [Shop("Ayr")])


def test_a_copy_keeps_a_lambda_and_its_own_counts():
    monitor = Monitor(range(100), views=View("odd", lambda x: x % 2, [1, 1]))
    monitor.update([1, 2, 3])
    assert_go_on_alike(monitor, [copy.deepcopy(monitor)], [1] * 40)


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("enum", {}, "your class Arm .* domain="),
        ("weights-enum", {}, "your class Arm .* weights="),
        ("size-enum", {"domain": 3}, "For a bare size"),
        ("view", {}, "give 'last digit' again as views="),
        ("view", {"views": View("last digit", abs, [1] * 9)}, "other cells or weights"),
        ("view", {"views": View("last digit", lambda x: x // 100, [1] * 10)}, "in other cells"),
        ("labels", {"views": LAST_DIGIT}, "give none as views="),
        ("labels", {"domain": ["red", "green"]}, "not what was given"),
        ("size-integers", {"domain": 999}, "not what was given"),
        ("weights-enum", {"domain": Arm}, "not what was given"),
        ("weights-mapping", {"weights": {"a": 5, "b": 2, "c": 3}}, "not what was given"),
    ],
)
def test_what_is_given_again_is_asked_for_and_checked(
    name, given, message, saved_again, path, loaded
):
    monitor = loaded(released()[name], **own_code(name))
    if saved_again:
        monitor.save(path)
    with pytest.raises(InputError, match=message):
        Monitor.load(path, **given)


def test_damage_is_refused_or_harmless(path, loaded):
    monitor = Monitor(["a", "b"])
    expected = monitor.update(list("abbab")).to_dict()
    monitor.save(path)
    data, refused = path.read_bytes(), 0
    for at in range(0, len(data), 5):
        try:
            other = loaded(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
        except InputError:
            refused += 1
        else:
            assert other.result.to_dict() == expected
    assert refused > len(data) / 10
    for whole in (data, released()["labels"]):
        for length in (0, 1, len(whole) // 2, len(whole) - 1):
            with pytest.raises(InputError, match="is damaged"):
                loaded(whole[:length])


def test_a_later_format_is_refused_and_a_new_member_is_not(path, loaded):
    Monitor(6).save(path)
    with np.load(path) as archive:
        state = json.loads(archive["monitor"].tobytes())

    def changed(**members):
        file = io.BytesIO()
        np.savez(file, monitor=np.frombuffer(json.dumps(state | members).encode(), np.uint8))
        return file.getvalue()

    assert loaded(changed(more=[1])).result.samples == 0
    with pytest.raises(InputError, match="format 2, from a later version"):
        loaded(changed(format=2))
    with pytest.raises(InputError, match="cannot read"):
        Monitor.load(path.with_name("absent"))


@pytest.mark.parametrize("before_a_monitor", [False, True])
@pytest.mark.parametrize("name", ["os.system", "os.mkdir", "planted.run"])
def test_a_pickle_is_never_run(name, before_a_monitor, tmp_path, loaded, monkeypatch):
    (tmp_path / "planted.py").write_text("run = print")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    call = "c{}\n{}\n(Vmkdir made\ntR".format(*name.split(".")).encode()
    with pytest.raises(InputError, match=f"it names {name}, which is no part of a monitor"):
        loaded(call + (b"0" + released()["labels"] if before_a_monitor else b"."))
    assert "planted" not in sys.modules
    assert not list(tmp_path.glob("*made"))
