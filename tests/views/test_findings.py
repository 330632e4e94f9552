import datetime
import pickle

import numpy as np
import pytest

import evenly
from tests.support import fair_sources
from tests.support.faulty_sources import BASE62, FAULTS, HEX, spelled, words


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_fails_and_is_named_first(name):
    fault = FAULTS[name]
    result = fault.result(np.random.default_rng(0))
    assert result.verdict == "fail"
    assert fault.is_named_by(result.findings), result.findings


@pytest.mark.parametrize("claim", fair_sources.CLAIMS)
def test_claims_about_sources_with_clean_views(claim):
    assert claim(np.random.default_rng(0))


@pytest.mark.parametrize(
    "name",
    [
        "uint32 % 3e9",
        "top bit of 32 set 60%",
        "float32 for doubles",
        "byte % 62",
        "57 symbols, position 1",
        "swap with any position, 52",
        "single cycles, 52",
        "a dead shard of 1,000",
        "a heavy ball",
    ],
)
def test_one_fault_gives_one_finding(name):
    assert len(FAULTS[name].result(np.random.default_rng(1)).findings) == 1


def test_a_finding_gives_what_was_seen_and_expected():
    values = words(np.random.default_rng(0), 2000)
    values[:500] |= 2**31
    seen = int((values >> 31).sum())
    (finding,) = evenly.uniformity(values, 2**32, order=False).findings
    assert (finding.observed, finding.expected, finding.labels) == (seen, 1000, (31,))
    assert finding.text == f"bit 31 was set {seen:,} times, against 1,000 expected"


def test_a_slight_fault_does_not_hide_a_gross_one():
    values = words(np.random.default_rng(0), 5000)
    values[:700] |= 2**20
    values[-8:] = 123_456_789
    findings = evenly.uniformity(values, 2**32).findings
    assert {finding.labels for finding in findings} >= {(20,), (123_456_789,)}
    assert [f.pvalue for f in findings] == sorted(f.pvalue for f in findings)


def test_a_calendar_names_its_rarest_days():
    days = [datetime.date(2000, 1, 1) + datetime.timedelta(day) for day in range(366)]
    rng = np.random.default_rng(0)
    births = {(day.month, day.day): int(rng.normal(170_000, 5000)) for day in days}
    births |= {(2, 29): 42_000, (12, 25): 99_000}
    (finding,) = evenly.uniformity(births, list(births)).findings
    assert finding.labels[:2] == ((2, 29), (12, 25))


@pytest.mark.parametrize("tuples", [1, 2])
def test_a_repeated_token_is_not_shown_whole(tuples):
    tokens = spelled(np.random.default_rng(0).integers(0, 62, (3000, 24)), BASE62).astype(str)
    tokens = [f"sk_live_{token}" for token in tokens]
    tokens[:6] = [secret := tokens[0]] * 6
    result = evenly.uniformity(tokens, evenly.Tokens("base62", 24, "sk_live_"), tuples=tuples)
    shown = f"{result} {result.to_dict()} {result.findings}"
    assert secret[:16] in shown
    assert secret[:17] not in shown


def test_a_repeated_wide_integer_is_not_shown_whole():
    rng = np.random.default_rng(0)
    keys = [int.from_bytes(rng.bytes(16)) for _ in range(1000)]
    result = evenly.uniformity(keys + keys[:1] * 4, range(2**128))
    shown = f"{result} {result.to_dict()} {result.findings}"
    assert hex(keys[0])[:10] in shown
    assert hex(keys[0]) not in shown
    assert str(keys[0]) not in shown


def test_findings_survive_reordering_and_pickling():
    rng = np.random.default_rng(0)
    tokens = spelled(rng.integers(0, 15, (500, 8)), HEX)
    first, second = (evenly.uniformity(rng.permutation(tokens), "hex:8") for _ in range(2))
    assert first.findings
    assert pickle.loads(pickle.dumps(first)).findings == second.findings
