import json
import math

import numpy as np
import pytest
from scipy.stats import binom

import evenly
from evenly import InputError, plan
from evenly.questions.uniformity.methods import METHODS, SCORES, score_miss
from evenly.tails import critical_values
from evenly.tails.worst_case import worst_miss


@pytest.mark.parametrize(
    ("size", "epsilon", "delta", "least"),
    [
        (10**4, 0.1, 0.01, 17_150),
        (10**6, 0.1, 0.01, 167_000),
        (10**6, 0.1, 1e-6, 342_000),
        (2**32, 0.1, 0.01, 10_920_000),
        (2**32, 0.25, 0.001, 2_437_000),
        (2**32, 0.5, 0.01, 531_000),
    ],
)
def test_collisions_need_the_reference_sizes(size, epsilon, delta, least):
    found = plan(size, epsilon=epsilon, delta=delta, method="collisions")
    assert least <= found.samples <= 1.03 * least
    back = plan(size, samples=found.samples, delta=delta, method="collisions")
    assert back.epsilon == pytest.approx(epsilon, rel=0.003)


@pytest.mark.parametrize(("epsilon", "delta"), [(0.1, 0.01), (0.3, 0.05), (0.45, 1e-6)])
def test_every_outcome_of_a_coin_keeps_the_promises(epsilon, delta):
    least = plan(2, epsilon=epsilon, delta=delta).samples
    for tosses in (least // 2, *range(least, least + 12)):
        heads = np.arange(tosses + 1)
        verdicts = np.array(
            [
                evenly.uniformity(
                    {"h": h, "t": tosses - h}, 2, epsilon=epsilon, delta=delta
                ).verdict
                for h in heads.tolist()
            ]
        )
        assert binom.pmf(heads, tosses, 0.5) @ np.isin(verdicts, ["fail", "too_even"]) <= delta
        assert binom.pmf(heads, tosses, 0.5 + epsilon) @ (verdicts == "pass") <= delta
        assert tosses < least or "inconclusive" not in verdicts


@pytest.mark.parametrize(
    ("method", "size", "epsilon"),
    [
        ("collisions", 3, 0.15),
        ("collisions", 6, 0.4),
        ("collisions", 2**24, 0.75),
        ("huber", 100, 0.3),
        ("total_variation", 365, 0.2),
        ("distinct", 5000, 0.3),
        ("distinct", 10**6, 0.3),
        ("singletons", 10**6, 0.5),
    ],
)
def test_whatever_is_accepted_above_the_plan_passes(method, size, epsilon):
    found = plan(size, epsilon=epsilon, method=method)
    sizes = {*range(found.samples, found.samples + 6), found.max_samples or 3 * found.samples}
    for samples in sizes | {round(found.samples * (1 + step / 50)) for step in range(12)}:
        score = SCORES[method](size, samples)
        assert worst_miss(
            score, critical_values.highest_accepted(score, 0.009), epsilon
        ) <= score_miss(0.01)


@pytest.mark.parametrize(
    ("size", "epsilon", "delta"),
    [(2, 0.01, 0.05), (6, 0.01, 0.05), (100, 0.5, 1e-12), (1000, 0.5, 1e-5), (2**64, 0.1, 0.01)],
)
def test_auto_is_close_to_the_best_method(size, epsilon, delta):
    table = evenly.power(size, epsilon=epsilon, delta=delta)
    best = min(row.samples_needed or math.inf for row in table.methods.values())
    assert table.lower_bound <= plan(size, epsilon=epsilon, delta=delta).samples <= 1.1 * best


@pytest.mark.parametrize("method", ["singletons", "distinct"])
def test_sparse_methods_refuse_a_dense_plan_and_state_their_limit(method):
    with pytest.raises(InputError, match="sparse"):
        plan(100, method=method)
    found = plan(10**6, method=method)
    assert found.samples < found.max_samples < 10**8
    result = evenly.uniformity(evenly.Counts([45, 55] * 50), 100, method=method)
    assert result.verdict != "fail"
    assert "sparser" in str(result)


@pytest.mark.parametrize("method", METHODS)
def test_a_vast_domain_is_planned(method):
    found = plan(evenly.Permutations(52), method=method)
    assert found.samples > math.isqrt(math.factorial(52))
    assert "feasible" in str(found)
    back = plan(evenly.Permutations(52), samples=found.samples, method=method)
    assert back.epsilon == pytest.approx(0.1, rel=0.01)


def test_a_plan_past_any_float_is_still_json():
    assert json.loads(json.dumps(plan("perm:10000").to_dict()))["samples"].startswith("2^")


def test_views_need_few_samples():
    found = plan(evenly.UUID4, scope="views")
    assert found.samples < 10_000
    assert "symbol position" in str(found)
    assert plan(evenly.UUID4, scope="views", samples=found.samples).epsilon == pytest.approx(
        0.1, rel=0.01
    )


def test_too_few_samples_rule_out_nothing():
    assert plan(2**64, samples=1000).epsilon == 1
    assert plan(1).samples == 1
    assert plan(1, samples=5).epsilon == 0


def test_less_power_needs_fewer_samples():
    assert plan(10**6, power=0.8).samples < 0.7 * plan(10**6).samples


def test_comparisons_are_planned():
    weights = {"a": 5, "b": 3, "c": 2}
    found = plan(weights=weights)
    assert plan(weights=weights, samples=found.samples).epsilon == pytest.approx(0.1, rel=0.02)
    assert plan(3, compare=True).samples > found.samples
    assert plan(weights=[1] * 6).samples == plan(6).samples


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"epsilon": 0.1, "samples": 5}, "not both"),
        ({"samples": 0}, "samples must be"),
        ({"samples": 10**400}, "samples must be"),
        ({"method": "chi"}, "method must be one of"),
        ({"method": "huber", "scope": "views"}, "no views"),
        ({"weights": [1, 2]}, "either"),
    ],
)
def test_bad_requests_name_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        plan(1000, **options)


def test_measured_error_rates_agree_with_the_computed_ones():
    table = evenly.power(1000, epsilon=0.25, delta=0.1, simulate=True, runs=1500)
    for method in "collisions", "distinct", "total_variation", "huber":
        row = table.methods[method]
        # Four standard errors of a rate near 0.1.
        assert row.measured_false_alarm.rate == pytest.approx(row.false_alarm, abs=0.031)
        assert row.measured_miss.rate == pytest.approx(row.miss, abs=0.031)
    assert table.methods["learning"].measured_miss.rate <= table.methods["learning"].miss
    assert "Paninski" in str(table)


@pytest.mark.parametrize("target", [{"domain": 6, "compare": True}, {"weights": [1, 2]}])
def test_a_comparison_of_more_samples_than_floats_hold_is_refused(target):
    with pytest.raises(evenly.InputError, match="samples"):
        evenly.plan(**target, samples=2**2048)


def test_a_plan_for_a_vast_domain_has_a_repr():
    assert "domain_size='2^131072'" in repr(evenly.plan(2**131072))
